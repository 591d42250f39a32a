//! Makes the JSON Schema of the format from the tables of keys. Editors use it to complete and check scenarios.

use serde_json::{Map, Value, json};

use super::form::{Form, Key};
use super::keys;
use super::paths::REMOTE_PATTERN;
use crate::base::named::Named;
use crate::scenario::model::PictureView;
use crate::values::lanes::WAVE_SIZES;

/// Matches the start of any text that [`crate::values::scalar::Scalar::parse`] takes, and of some that it does not.
const NUMBER_PATTERN: &str = r"^\s*[-+−_]*([.\d]|[Nn][Aa][Nn]|[Ii][Nn][Ff]|[Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee])";

/// The schema that `lanescope schema` prints.
pub fn schema() -> Value {
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Lanescope scenario",
        "allowComments": true,
        "allowTrailingCommas": true,
        // Without passes of its own, the scenario is the one pass, and must name the shader.
        "anyOf": [{ "required": ["shader"] }, { "required": ["passes"] }],
        "definitions": {
            "pass": object_schema(keys::pass_keys()),
            "buffer": object_schema(keys::buffer_keys().chain(keys::COMPARISON)),
            "texture": object_schema(keys::texture_keys().chain(keys::COMPARISON)),
            "contents": contents_schema(),
        },
    });
    if let Value::Object(top_level) = object_schema(keys::scenario_keys()) {
        for (keyword, value) in top_level {
            schema[keyword] = value;
        }
    }
    schema
}

/// An object is held to the schema of a buffer only if all its keys are a buffer's, because any other key may be a
/// field of the shader's struct. The `anyOf` allows everything, but makes editors offer the keys of buffers,
/// textures and samplers. Keys such as `bytes` count as a buffer's only beside `file` or `fill`.
fn contents_schema() -> Value {
    let buffer = json!({ "$ref": "#/definitions/buffer" });
    let buffer_keys: Value = keys::BUFFER.iter().map(|key| key.name).collect();
    let all_keys: Value = keys::buffer_keys().chain(keys::COMPARISON).map(|key| key.name).collect();
    let has_source = json!([{ "required": ["file"] }, { "required": ["fill"] }]);
    json!({
        "anyOf": [buffer, { "$ref": "#/definitions/texture" }, {}],
        "if": {
            "type": "object",
            "anyOf": [
                { "propertyNames": { "enum": buffer_keys } },
                { "propertyNames": { "enum": all_keys }, "anyOf": has_source },
            ],
        },
        "then": buffer,
    })
}

fn form_schema(form: Form) -> Value {
    let number_in_text = json!({ "type": "string", "pattern": NUMBER_PATTERN });
    match form {
        Form::Data => json!({}),
        Form::Contents => json!({ "$ref": "#/definitions/contents" }),
        Form::Scalar => json!({ "type": ["number", "string", "boolean"] }),
        Form::ScalarOrNull => json!({ "type": ["number", "string", "boolean", "null"] }),
        Form::Flag => json!({ "type": "boolean" }),
        Form::Text => json!({ "type": "string" }),
        Form::Path => json!({ "type": "string", "not": { "pattern": REMOTE_PATTERN } }),
        Form::Choice(names) => json!({ "enum": names() }),
        Form::View => {
            let names: Value = PictureView::NAMES.iter().map(|(_, name)| *name).collect();
            json!({ "enum": names })
        }
        Form::Number => json!({ "anyOf": [{ "type": ["number", "boolean"] }, number_in_text] }),
        Form::Integer { min, max } => {
            json!({ "anyOf": [{ "type": "integer", "minimum": min, "maximum": max }, number_in_text] })
        }
        Form::WaveSize => json!({ "anyOf": [{ "enum": WAVE_SIZES }, number_in_text] }),
        Form::Object(keys) => object_schema(keys.iter()),
        Form::Joined(tables) => object_schema(tables.iter().copied().flatten()),
        Form::Pass => json!({ "$ref": "#/definitions/pass" }),
        Form::Map(form) => json!({ "type": "object", "additionalProperties": form_schema(*form) }),
        Form::List(item) => list_schema(*item, 0, None),
        Form::NonEmptyList { item, max_len } => list_schema(*item, 1, max_len),
        Form::Either { object, other } => json!({ "anyOf": [form_schema(*object), form_schema(*other)] }),
    }
}

fn object_schema(keys: impl Iterator<Item = &'static Key>) -> Value {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for key in keys {
        let mut property = form_schema(key.form);
        property["description"] = key.description.into();
        properties.insert(key.name.into(), property);
        if key.is_required {
            required.push(key.name);
        }
    }
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// A list of one may be written as just its item.
fn list_schema(item: Form, min_len: usize, max_len: Option<usize>) -> Value {
    let item = form_schema(item);
    // The lengths stand outside the `anyOf`, since an item that may be anything would also match a list that is empty.
    let mut schema = json!({ "anyOf": [item, { "type": "array", "items": item }], "minItems": min_len });
    if let Some(max_len) = max_len {
        schema["maxItems"] = max_len.into();
    }
    schema
}
