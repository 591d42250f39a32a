//! Holds a scenario's JSON to the tables of keys.

use super::form::{Form, Key};
use super::keys::{self, VERSION};
use super::paths;
use crate::base::error::Result;
use crate::base::named::Named;
use crate::scenario::json::{JsonKind, JsonNode};
use crate::scenario::model::PictureView;
use crate::values::lanes::WAVE_SIZES;

/// Validates a whole file, except for the contents of buffers, whose form depends on the shaders.
pub fn validate_scenario(root: &JsonNode) -> Result<()> {
    // The version comes first, since a newer file may have keys that are not known here.
    if let Some(version) = root.get("version") {
        validate_version(version)?;
    }
    validate_object(root, keys::scenario_keys())
}

/// Validates an object that describes the contents of a buffer.
pub fn validate_buffer(node: &JsonNode) -> Result<()> {
    if let Some(misplaced) = node.properties()?.iter().find(|property| keys::is_comparison_key(property.name())) {
        return Err(misplaced
            .key
            .error(format!("`{}` goes under `expect`, and not under `buffers`", misplaced.name())));
    }
    validate_object(node, keys::buffer_keys())
}

/// Validates those keys of an entry under `expect` that say how it is compared.
pub fn validate_comparison(node: &JsonNode) -> Result<()> {
    validate_object(&node.with_only_keys(keys::is_comparison_key), keys::COMPARISON.iter())
}

pub fn validate_texture(node: &JsonNode) -> Result<()> {
    validate_object(node, keys::texture_keys())
}

pub fn validate_sampler(node: &JsonNode) -> Result<()> {
    validate_object(node, keys::SAMPLER.iter())
}

/// Validates the counts of workgroups along x, y and z.
pub fn validate_workgroups(node: &JsonNode) -> Result<()> {
    validate(node, keys::WORKGROUPS, "workgroups")
}

fn validate_version(node: &JsonNode) -> Result<()> {
    let version = node.u32()?;
    if version == VERSION {
        return Ok(());
    }
    let error = node.error(format!("this scenario has version {version}, and this Lanescope reads version {VERSION}"));
    Err(if version > VERSION { error.help("update Lanescope") } else { error })
}

/// Checks that a value has a form. `key` is the key that the value stands under, for messages.
fn validate(node: &JsonNode, form: Form, key: &str) -> Result<()> {
    match form {
        Form::Data | Form::Contents => Ok(()),
        Form::Scalar | Form::ScalarOrNull if !node.is_scalar() => Err(node.type_error("a single value")),
        Form::Scalar => node.literal().map(drop),
        Form::ScalarOrNull => Ok(()),
        Form::Flag => node.flag().map(drop),
        Form::Text => node.text().map(drop),
        Form::Path => paths::validate(node),
        Form::Choice(names) => validate_choice(node, &names(), key),
        Form::View => validate_view(node),
        Form::Number => node.f64().map(drop),
        Form::Integer { min, max } => {
            let value = integer(node)?;
            if !(min..=max).contains(&value) {
                return Err(node.error(format!("{value} is outside the limit of {min} to {max} for `{key}`")));
            }
            Ok(())
        }
        Form::WaveSize => {
            let size = integer(node)?;
            if !WAVE_SIZES.contains(&size) {
                return Err(node.error(format!("a wave has 4, 8, 16, 32, 64 or 128 lanes, not {size}")));
            }
            Ok(())
        }
        Form::Object(keys) => validate_object(node, keys.iter()),
        Form::Joined(tables) => validate_object(node, tables.iter().copied().flatten()),
        Form::Pass => validate_object(node, keys::pass_keys()),
        Form::Map(form) => {
            for property in node.properties()? {
                validate(&property.value, *form, property.name())?;
            }
            Ok(())
        }
        Form::List(item) => validate_items(node, *item, key),
        Form::NonEmptyList { item, max_len } => {
            validate_len(node, max_len, key)?;
            validate_items(node, *item, key)
        }
        Form::Either { object, .. } if node.is_object() => validate(node, *object, key),
        Form::Either { other, .. } => validate(node, *other, key),
    }
}

fn validate_object(node: &JsonNode, keys: impl Iterator<Item = &'static Key> + Clone) -> Result<()> {
    node.check_keys(keys.clone().map(|key| key.name))?;
    for key in keys {
        if key.is_required || node.has(key.name) {
            validate(node.required(key.name)?, key.form, key.name)?;
        }
    }
    Ok(())
}

fn validate_items(list: &JsonNode, form: Form, key: &str) -> Result<()> {
    for item in list.items() {
        validate(item, form, key)?;
    }
    Ok(())
}

fn validate_len(list: &JsonNode, max_len: Option<usize>, key: &str) -> Result<()> {
    let len = list.items().len();
    if len == 0 {
        return Err(list.error(format!("`{key}` is empty")));
    }
    if let Some(max_len) = max_len
        && len > max_len
    {
        return Err(list.error(format!("`{key}` takes at most {max_len} values")));
    }
    Ok(())
}

fn validate_choice(node: &JsonNode, names: &[&str], key: &str) -> Result<()> {
    let name = node.text()?;
    if !names.contains(&name) {
        return Err(node.error(format!("`{key}` cannot be `{name}`")).suggest(name, names));
    }
    Ok(())
}

fn validate_view(node: &JsonNode) -> Result<()> {
    let name = node.text()?;
    if PictureView::from_name(name).is_none() {
        let known = PictureView::NAMES.iter().map(|(_, known)| known);
        return Err(node.error(format!("there is no view `{name}`")).suggest(name, known));
    }
    Ok(())
}

/// Reads a count or a size. Among data, `true` stands for 1, but here it is a mistake.
fn integer(node: &JsonNode) -> Result<u32> {
    if let JsonKind::Bool(_) = node.kind {
        return Err(node.type_error("a number"));
    }
    node.u32()
}
