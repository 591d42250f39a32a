//! Chooses the buffer behind each binding of a pass.
//!
//! A shader may declare one binding several times and in several types, as here:
//!
//! ```glsl
//! layout(binding = 0) buffer Words { uint words[]; };
//! layout(binding = 0) buffer Vectors { uvec4 vectors[]; };
//! ```
//!
//! That is one buffer, which a scenario may give under the name of either declaration.

use std::iter;
use std::sync::Arc;

use super::binder::{Binder, BufferRequest};
use super::ranges::{self, Target};
use super::resource_table::split_name;
use super::textures::{self, TextureUse};
use super::unused::is_in_source;
use crate::base::error::{Error, Result, counted};
use crate::kernel::{Binding, BindingKind, Descriptor, Kernel, Variable};
use crate::scenario::model::{BoundResource, ResourceId};
use crate::scenario::parse::{GivenBuffer, UnboundPass};
use crate::scenario::pattern::pattern;

/// What `bind` may call the push constants of any kernel.
const PUSH_CONSTANTS_KEY: &str = "push_constants";

/// The declarations of one binding.
struct Declarations<'k> {
    /// Those that the entry point uses. There is at least one.
    used: Vec<&'k Variable>,
    /// The used ones, and then the rest.
    all: Vec<&'k Variable>,
    /// The key of `bind` that names the binding by its place.
    place: Option<String>,
}

/// `SET:BINDING`, `SET:BINDING[ELEMENT]` or `push_constants`. The last gives way to a variable of that name.
fn place_key(binding: &Binding, kernel: &Kernel) -> Option<String> {
    if binding.kind == BindingKind::PushConstants {
        let mut names = kernel.debug_info.buffers().flat_map(|(_, variable)| names_of(variable));
        return if names.any(|name| name == PUSH_CONSTANTS_KEY) { None } else { Some(PUSH_CONSTANTS_KEY.into()) };
    }
    let Descriptor { set, binding: number } = binding.descriptor?;
    let element = binding.element.map(|element| format!("[{element}]")).unwrap_or_default();
    Some(format!("{set}:{number}{element}"))
}

/// Binds a resource to each variable that the pass's kernel uses, and creates those that are new.
pub fn bind_pass(binder: &mut Binder, pass: &UnboundPass, kernel: &Kernel) -> Result<Vec<BoundResource>> {
    let variables = &kernel.debug_info.variables;
    let mut pass_binder = PassBinder { binder, pass, kernel, threads: pass.threads(kernel) };

    let mut bound = Vec::new();
    for binding in kernel.bindings.iter().filter(|binding| !binding.variables.is_empty()) {
        let used: Vec<&Variable> = binding.variables.iter().map(|&id| &variables[id]).collect();
        let all = used.iter().copied().chain(&binding.unused).collect();
        let resource = match binding.kind {
            BindingKind::Texture(texture) => {
                let used = TextureUse { pass, kernel, variable: used[0], binding: texture };
                let (resource, _) = textures::bind(pass_binder.binder, &used)?;
                bound.push(BoundResource { variable: binding.variables[0], resource });
                continue;
            }
            BindingKind::Addressed(resource) => ResourceId::new(resource),
            _ => pass_binder.choose_buffer(&Declarations { used, all, place: place_key(binding, kernel) })?,
        };

        for &variable in &binding.variables {
            pass_binder.use_buffer(resource, &variables[variable])?;
            bound.push(BoundResource { variable, resource });
        }
    }
    bound.sort_unstable();
    Ok(bound)
}

/// Refuses a key of `bind` that no shader knows. One that only this kernel lacks may be meant for another pass, and a
/// place that it does not use may be in the layout of its pipeline.
pub fn check_bind_keys(
    binder: &mut Binder,
    pass: &UnboundPass,
    kernel: &Kernel,
    all_kernels: &[Arc<Kernel>],
) -> Result<()> {
    let mut known: Vec<&str> = kernel.debug_info.buffers().flat_map(|(_, variable)| names_of(variable)).collect();
    known.extend(kernel.samplers.iter().flat_map(|sampler| &sampler.names).map(String::as_str));
    for property in &pass.bind {
        let name = property.name();
        if known.contains(&name) {
            continue;
        }
        if name == PUSH_CONSTANTS_KEY || pattern!(r"^\d+:\d+(\[\d+\])?$").is_match(name) {
            let target = ranges::target(binder, property)?.buffer;
            let (entry, _) = split_name(target, |name| binder.given(name).is_some());
            let given = binder.given(target).or(binder.given(entry));
            binder.unused_names.extend(given.map(GivenBuffer::name));
        } else if !is_in_source(name, all_kernels) {
            let error = property.key.error(format!("`{}` uses no buffer `{name}`", kernel.debug_info.entry));
            return Err(error.suggest(name, known));
        }
    }
    Ok(())
}

/// Every name by which a scenario may refer to a declaration. That of a listing comes last.
pub fn names_of(variable: &Variable) -> impl Iterator<Item = &str> {
    let listed = if variable.module_name.is_some() { Some(&variable.name) } else { None };
    iter::once(variable.scenario_name()).chain(variable.aliases.iter().chain(listed).map(String::as_str))
}

fn declaration_called<'k>(wanted: &str, declarations: &[&'k Variable]) -> Option<&'k Variable> {
    declarations.iter().copied().find(|variable| names_of(variable).any(|name| name == wanted))
}

/// The state of binding one pass.
struct PassBinder<'p, 'a> {
    binder: &'p mut Binder<'a>,
    pass: &'p UnboundPass,
    kernel: &'p Kernel,
    /// The number of threads in the dispatch.
    threads: u32,
}

impl PassBinder<'_, '_> {
    /// Finds or creates the buffer of a binding. The first of these that applies decides:
    ///
    /// 1. The pass's `bind` names a buffer for it.
    /// 2. The file gives contents under one of its names.
    /// 3. An earlier pass has created a buffer of one of its names.
    /// 4. It gets a new buffer with default contents.
    fn choose_buffer(&mut self, declarations: &Declarations) -> Result<ResourceId> {
        // If a declaration in use is given, the name of an unused one may stand for another pass's buffer.
        let is_used_one_given = !self.given_under(&declarations.used).is_empty();
        let candidates = if is_used_one_given { &declarations.used } else { &declarations.all };
        if let Some(buffer) = self.buffer_from_bind(candidates, declarations.place.as_deref())? {
            return Ok(buffer);
        }

        let given = self.buffer_from_file(candidates)?;
        let earlier = || candidates.iter().find_map(|variable| self.binder.table.created_as(variable.scenario_name()));
        let buffer = match given.or_else(earlier) {
            Some(buffer) => buffer,
            None => self.create_default(&declarations.used)?,
        };
        self.record_names(buffer, declarations);
        Ok(buffer)
    }

    /// The buffer that the pass's `bind` gives to any of these declarations, or to their `place`.
    fn buffer_from_bind(&mut self, candidates: &[&Variable], place: Option<&str>) -> Result<Option<ResourceId>> {
        let mut matches = self.pass.bind.iter().filter_map(|property| {
            let by_place = if place == Some(property.name()) { Some(candidates[0]) } else { None };
            let variable = declaration_called(property.name(), candidates).or(by_place)?;
            Some((property, variable))
        });
        let Some((first, variable)) = matches.next() else { return Ok(None) };

        let Target { buffer: name, range } = ranges::target(self.binder, first)?;
        if let Some((other, _)) = matches.find(|(other, _)| other.value.text_or_empty() != first.value.text_or_empty())
        {
            let message =
                format!("`{}` and `{}` are one binding, and cannot be two buffers", first.name(), other.name());
            return Err(other.key.error(message));
        }
        if self.binder.given(name).is_none() && self.binder.table.created_as(name).is_none() {
            let known = self.binder.given_buffers.iter().map(|given| given.name());
            return Err(first.value.error(format!("the scenario has no buffer `{name}`")).suggest(name, known));
        }
        if let Some(range) = range {
            return ranges::find_or_create(self.binder, name, range, first, candidates).map(Some);
        }
        self.binder.find_or_create(BufferRequest { name, variable, threads: self.threads }).map(Some)
    }

    /// The buffer that the file gives for any of these declarations. If it gives several, they are merged.
    fn buffer_from_file(&mut self, candidates: &[&Variable]) -> Result<Option<ResourceId>> {
        let requests = self.given_under(candidates);
        let Some((&first, others)) = requests.split_first() else { return Ok(None) };
        let buffer = self.binder.find_or_create(first)?;
        for &other in others {
            self.binder.merge(buffer, other)?;
        }
        Ok(Some(buffer))
    }

    /// For each declaration, the first of its names that the file gives contents under. No name is taken twice.
    fn given_under<'k>(&self, declarations: &[&'k Variable]) -> Vec<BufferRequest<'k>> {
        let mut requests: Vec<BufferRequest> = Vec::new();
        for &variable in declarations {
            let is_taken = |name: &str| requests.iter().any(|request| request.name == name);
            if let Some(name) = self.binder.given_names(variable).find(|name| !is_taken(name)) {
                requests.push(BufferRequest { name, variable, threads: self.threads });
            }
        }
        requests
    }

    /// The declaration with the widest elements decides the contents, so that each has an element for every thread.
    fn create_default(&mut self, used: &[&Variable]) -> Result<ResourceId> {
        let stride = |variable: &Variable| variable.layout.runtime_array().map_or(0, |array| array.list.stride);
        let mut widest = used[0];
        for &variable in used {
            if stride(variable) > stride(widest) {
                widest = variable;
            }
        }

        let request = BufferRequest { name: widest.scenario_name(), variable: widest, threads: self.threads };
        let buffer = self.binder.find_or_create(request)?;
        for variable in used {
            self.binder.grow(buffer, variable.layout.size())?;
        }
        Ok(buffer)
    }

    /// Lets the rest of the scenario refer to the buffer by the name of any declaration.
    fn record_names(&mut self, buffer: ResourceId, declarations: &Declarations) {
        let table = &mut self.binder.table;
        if declarations.all.len() > 1 {
            for variable in &declarations.used {
                table.add_declaration(buffer, variable.scenario_name());
            }
        }
        for variable in &declarations.all {
            for name in names_of(variable) {
                table.add_alias(buffer, name, &variable.layout);
            }
        }
    }

    /// Checks that the buffer is large enough for a variable, and marks it as an output if the variable is written.
    fn use_buffer(&mut self, buffer: ResourceId, variable: &Variable) -> Result<()> {
        let table = &mut self.binder.table;
        if table.resources[buffer].texture().is_some() {
            let message =
                format!("`{}` is a texture, but `{}` is a buffer", table.resources[buffer].name, variable.name);
            return Err(self.pass.locate_at_shader(Error::new(message)));
        }
        let size = table.size(buffer);
        let needed = variable.layout.size();
        table.resources[buffer].is_output |= variable.usage.written;
        if (size as u64) < needed && self.binder.sized.contains(&buffer) {
            let name = table.resources[buffer].name.clone();
            self.binder.note_padding(&name, size, &variable.layout);
            self.binder.grow(buffer, needed).map_err(|error| self.pass.locate_at_shader(error))?;
        } else if (size as u64) < needed {
            let message = format!(
                "`{}` has {}, but `{}` takes it as `{}`, of {needed}",
                table.resources[buffer].name,
                counted(size, "byte"),
                self.kernel.debug_info.entry,
                variable.layout
            );
            return Err(self.pass.locate_at_shader(Error::new(message)));
        }
        Ok(())
    }
}
