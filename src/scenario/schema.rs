//! The JSON Schema of scenarios, generated from the tables that the reader goes by.

use serde_json::{Value, json};

use super::keys::{self, Form, Key};

fn object(keys: &[Key]) -> Value {
    let property = |key: &Key| {
        let mut schema = form(key.form);
        schema["description"] = key.about.into();
        (key.name, schema)
    };
    json!({ "type": "object", "properties": keys.iter().map(property).collect::<Value>(), "additionalProperties": false })
}

fn form(wanted: Form) -> Value {
    match wanted {
        Form::Any => json!({}),
        Form::Text => json!({ "type": "string" }),
        Form::Count => json!({ "type": ["integer", "string"], "minimum": 0 }),
        Form::Number => json!({ "type": ["number", "string", "boolean"] }),
        Form::Object(keys) => object(keys),
        Form::Map(values) => json!({ "type": "object", "additionalProperties": form(*values) }),
        Form::Some(item) => json!({ "anyOf": [form(*item), { "type": "array", "items": form(*item) }] }),
        Form::Either(first, second) => json!({ "anyOf": [form(*first), form(*second)] }),
        Form::Pass => json!({ "$ref": "#/definitions/pass" }),
    }
}

pub fn schema() -> Value {
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Lanescope scenario",
        "allowComments": true,
        "allowTrailingCommas": true,
        "definitions": { "pass": object(keys::PASS) },
    });
    for (key, value) in object(keys::SCENARIO).as_object().into_iter().flatten() {
        schema[key] = value.clone();
    }
    schema
}
