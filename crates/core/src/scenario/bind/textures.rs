//! Chooses the texture behind each texture binding of a pass, and creates those that are new.

use serde_json::{Value, json};

use super::binder::Binder;
use super::bindings::names_of;
use super::lenient::{Fault, FaultPlace};
use crate::base::error::{Error, Result, counted};
use crate::base::named::Named;
use crate::kernel::{BindingKind, Kernel, TextureAccess, TextureBinding, Variable};
use crate::scenario::contents::defaults::DefaultContents;
use crate::scenario::contents::texture::{TextureValues, picture_of, size_of_array};
use crate::scenario::json::JsonNode;
use crate::scenario::model::{ResourceId, ResourceKind};
use crate::scenario::parse::{GivenContents, UnboundPass};
use crate::texture::picture::Picture;
use crate::texture::{Format, MAX_EXTENT, Texture, TextureView, level_number};
use crate::values::scalar::ScalarKind;

/// A texture variable of a pass's kernel.
#[derive(Clone, Copy)]
pub struct TextureUse<'k> {
    pub pass: &'k UnboundPass,
    pub kernel: &'k Kernel,
    pub variable: &'k Variable,
    pub binding: TextureBinding,
}

/// What a variable is bound to, by name.
struct Target<'k> {
    name: &'k str,
    level: Option<u32>,
    /// Where the pass's `bind` says so.
    named_at: Option<&'k JsonNode>,
}

impl<'k> TextureUse<'k> {
    pub fn all(pass: &'k UnboundPass, kernel: &'k Kernel) -> impl Iterator<Item = Self> {
        kernel.bindings.iter().filter_map(move |binding| {
            let BindingKind::Texture(texture) = binding.kind else { return None };
            let variable = &kernel.debug_info.variables[*binding.variables.first()?];
            Some(Self { pass, kernel, variable, binding: texture })
        })
    }

    /// The texture that `bind` names, or else the one that is given under a name of the variable.
    fn target(&self, binder: &Binder) -> Target<'k> {
        let names = || names_of(self.variable);
        let Some(bound) = self.pass.bind.iter().find(|property| names().any(|name| name == property.name())) else {
            let name = binder.given_names(self.variable).next().unwrap_or(self.variable.scenario_name());
            return Target { name, level: None, named_at: None };
        };
        let text = bound.value.text_or_empty();
        let with_level = text.rsplit_once('.').and_then(|(name, level)| Some((name, level_number(level)?)));
        let name = with_level.map_or(text, |(name, _)| name);
        Target { name, level: with_level.map(|(_, level)| level), named_at: Some(&bound.value) }
    }

    /// The threads of the dispatch along each of the texture's axes.
    fn default_size(&self) -> [u32; 3] {
        let mut size = [1; 3];
        for (axis, extent) in size.iter_mut().enumerate().take(self.binding.view.texture.dimension.axes()) {
            *extent =
                self.pass.workgroups[axis].saturating_mul(self.kernel.debug_info.workgroup_size[axis]).min(MAX_EXTENT);
        }
        size
    }
}

/// Remembers the format that each texture gets unless its entry has one. All passes have a say, since a pass that only
/// samples a texture does not know its format.
pub fn note_declared_formats(binder: &mut Binder, uses: &[TextureUse]) {
    for used in uses {
        let name = used.target(binder).name;
        let rank = |binding: &TextureBinding| {
            (binding.required_format().is_some(), binding.view.texture.format.channel_count())
        };
        let known = binder.texture_declarations.entry(name.into()).or_insert(used.binding);
        if rank(&used.binding) > rank(known) {
            *known = used.binding;
        }
    }
}

/// Finds or creates the texture of a variable, and checks that it suits the declaration.
pub fn bind(binder: &mut Binder, used: &TextureUse) -> Result<(ResourceId, TextureView)> {
    let Target { name, level, named_at } = used.target(binder);
    let resource = match (binder.table.created_as(name), named_at) {
        (Some(resource), _) => resource,
        (None, Some(node)) if binder.given(name).is_none() => {
            let known = binder.given_buffers.iter().map(|given| given.name());
            return Err(node.error(format!("the scenario has no texture `{name}`")).suggest(name, known));
        }
        (None, _) => create(binder, name, used)?,
    };

    let place = |error: Error| match named_at.or(binder.given(name).map(|given| &given.key)) {
        Some(node) => node.locate(error),
        None => used.pass.locate_at_shader(error),
    };
    let Some(texture) = binder.table.resources[resource].texture() else {
        return Err(place(Error::new(format!("`{name}` is a buffer, but `{}` is a texture", used.variable.name))));
    };
    let view = TextureView { texture, level };
    if let Some(mismatch) = mismatch(name, view, used) {
        return Err(place(Error::new(mismatch)));
    }

    if named_at.is_none() {
        let layout = binder.table.resources[resource].layout.clone();
        for alias in names_of(used.variable) {
            binder.table.add_alias(resource, alias, &layout);
        }
    }
    binder.table.resources[resource].is_output |= used.variable.usage.written;
    Ok((resource, view))
}

/// Why a view cannot be bound to a declaration, if it cannot.
fn mismatch(name: &str, view: TextureView, used: &TextureUse) -> Option<String> {
    let Texture { dimension, levels, format, .. } = view.texture;
    let declared = &used.variable.name;
    let wanted_dimension = used.binding.view.texture.dimension;
    let scalar = used.binding.scalar;
    if dimension != wanted_dimension {
        Some(format!(
            "`{name}` is a {} texture, but `{declared}` is declared {}",
            dimension.name(),
            wanted_dimension.name()
        ))
    } else if view.base_level() >= levels {
        Some(format!("`{name}` has {}", counted(levels, "mip level")))
    } else if let Some(required) = used.binding.required_format()
        && required != format
    {
        Some(format!("`{name}` has the format {format}, but `{declared}` is declared with {required}"))
    } else if format.scalar().kind != scalar.kind || (format.scalar().bits == 64) != (scalar.bits == 64) {
        Some(format!("`{name}` has the format {format}, but `{declared}` is declared to hold `{scalar}`"))
    } else if used.binding.access == TextureAccess::Atomic
        && (format.channel_count() > 1 || format.width(0) < u32::BITS)
    {
        Some(format!("`{declared}` has atomics, which need one channel of 32 or 64 bits, and not {format}"))
    } else {
        None
    }
}

fn create(binder: &mut Binder, name: &str, used: &TextureUse) -> Result<ResourceId> {
    let declared = binder.texture_declarations.get(name).copied().unwrap_or(used.binding);
    let built = match binder.given(name).map(|given| (&given.key, &given.contents)) {
        Some((_, GivenContents::Json(entry))) => build(binder, name, entry, used, declared),
        Some((key, GivenContents::TestInput { .. })) => {
            Err(key.error(format!("`{name}` is a texture, and not a buffer")))
        }
        None => {
            let default = default_contents(used, declared.view.texture.format, binder.made_up.len() + 1);
            binder.note_made_up(name, &default);
            build(binder, name, &default.entry_node()?, used, declared).map_err(Error::unplaced)
        }
    };
    let (texture, contents) = match (built, &mut binder.faults) {
        (Ok(built), _) => built,
        (Err(error), None) => return Err(error),
        (Err(error), Some(faults)) => {
            faults.push(Fault::new(FaultPlace::Buffer, name, &error));
            let texture = Texture { format: declared.view.texture.format, ..used.binding.view.texture };
            (texture, vec![0; texture.bytes() as usize])
        }
    };
    let resource = binder.add_buffer(name, texture.layout().into(), contents);
    binder.table.resources[resource].kind = ResourceKind::Texture(texture);
    Ok(resource)
}

/// An input gets noise, in which every texel can be told from its neighbours, and from those of other textures.
fn default_contents(used: &TextureUse, format: Format, seed: usize) -> DefaultContents {
    let texture = Texture { size: used.default_size(), format, ..used.binding.view.texture };
    let size: Value = texture.size[..texture.dimension.axes()].into();
    let mut entry = json!({ "size": size, "format": format.to_string() });
    let usage = used.variable.usage;
    let mut values = "zeros";
    if usage.read && !usage.atomic {
        let is_float = format.scalar().kind == ScalarKind::Float;
        entry["random"] =
            if is_float { json!({ "seed": seed }) } else { json!({ "seed": seed, "min": 0, "max": i8::MAX }) };
        values = "random values";
    }
    DefaultContents { entry, description: format!("{values} in {texture}, a texel for each thread") }
}

fn build(
    binder: &mut Binder,
    name: &str,
    entry: &JsonNode,
    used: &TextureUse,
    declared: TextureBinding,
) -> Result<(Texture, Vec<u8>)> {
    let picture = picture_of(entry, &binder.context)?;
    let mut texture = used.binding.view.texture;
    texture.format = read_format(entry, picture.as_ref(), declared)?;
    texture.size = match (entry.get("size"), &picture) {
        (Some(size), _) => read_size(size, texture)?,
        (None, Some(picture)) if texture.dimension.axes() > 1 => [picture.size()[0], picture.size()[1], 1],
        (None, Some(picture)) => [picture.size()[0], 1, 1],
        (None, None) if let Some(size) = size_of_array(entry, texture.dimension.axes(), &binder.context)? => size,
        (None, None) if !entry.is_object() || entry.has("data") || entry.has("file") => {
            let error = entry.error(format!("`{name}` is a texture, and its values do not tell its size"));
            return Err(error
                .help("write it as { \"size\": [WIDTH, HEIGHT], \"data\": […] }, or as { \"file\": \"NAME.png\" }"));
        }
        (None, None) => used.default_size(),
    };
    texture.levels = entry.u32_of("mip_levels")?.unwrap_or(1);
    if !texture.has_valid_size() {
        let levels = counted(texture.max_levels(), "mip level");
        return Err(entry.error(format!(
            "a texture has 1 to {MAX_EXTENT} texels each way, and one of {texture} has 1 to {levels}"
        )));
    }
    binder.context.budget.check(texture.bytes()).map_err(|error| entry.locate(error))?;

    let mut values = TextureValues::read(entry, texture, picture.as_ref(), &binder.context)?;
    if !entry.has("random") && picture.is_none() {
        values.check_range().map_err(|error| entry.locate(error))?;
    }
    binder.remarks.append(&mut values.remarks);
    Ok((texture, values.into_contents(&texture)))
}

fn read_format(entry: &JsonNode, picture: Option<&Picture>, declared: TextureBinding) -> Result<Format> {
    let Some(node) = entry.get("format") else {
        let components = declared.view.texture.format.channel_count();
        let of_picture = picture.map(|picture| picture.natural_format(declared.scalar.kind, components));
        return Ok(declared.required_format().or(of_picture).unwrap_or(declared.view.texture.format));
    };
    let name = node.text()?;
    Format::from_name(name).ok_or_else(|| {
        node.error(format!("the format `{name}` is not supported"))
            .suggest(name, Format::all().map(|format| format.to_string()))
    })
}

/// Fails if an expectation names another size or format than its texture has.
pub fn check_expected(entry: &JsonNode, texture: Texture) -> Result<()> {
    if let Some(size) = entry.get("size")
        && read_size(size, texture)? != texture.size
    {
        return Err(size.error(format!("the texture is {texture}")));
    }
    if let Some(format) = entry.get("format")
        && Format::from_name(format.text()?) != Some(texture.format)
    {
        return Err(format.error(format!("the texture is {texture}")));
    }
    Ok(())
}

/// Axes that are left out have one texel, and so must those that the texture lacks.
fn read_size(node: &JsonNode, texture: Texture) -> Result<[u32; 3]> {
    let mut size = [1; 3];
    for (axis, item) in node.items().iter().enumerate() {
        let extent = item.u32()?;
        if axis < texture.dimension.axes() {
            size[axis] = extent;
        } else if extent != 1 {
            let axes = counted(texture.dimension.axes(), "number");
            return Err(
                item.error(format!("the shader declares a {} texture, whose size is {axes}", texture.dimension.name()))
            );
        }
    }
    Ok(size)
}

/// The name in the scenario of the texture that is bound to the variable with this name.
pub fn target_name<'k>(binder: &Binder, pass: &'k UnboundPass, kernel: &'k Kernel, variable: &str) -> Option<&'k str> {
    Some(TextureUse::all(pass, kernel).find(|used| used.variable.name == variable)?.target(binder).name)
}
