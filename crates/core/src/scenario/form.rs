//! The types of the scenario format. Each says what the reader takes and what the JSON Schema allows, side by side.

use serde_json::{Value, json};

use super::json::{Kind, Node};
use super::{keys, pattern};
use crate::base::error::Result;
use crate::values::lanes::WAVE_SIZES;

pub struct Key {
    pub name: &'static str,
    pub form: Form,
    pub required: bool,
    pub about: &'static str,
}

/// What a key takes.
#[derive(Clone, Copy)]
pub enum Form {
    /// Values, whose form only the shader can tell.
    Data,
    /// The same, or an object of [`keys::BUFFER`].
    Contents,
    /// Anything but a list or an object.
    Scalar,
    Text,
    /// Of a file or folder on this machine.
    Path,
    Word(&'static [&'static str]),
    /// A number, or text that spells one.
    Number,
    /// The same if it is whole, from the first to the second.
    Whole(u32, u32),
    WaveSize,
    Object(&'static [Key]),
    /// An object with these keys and those of [`keys::DISPATCH`].
    Group(&'static [Key]),
    /// The group of [`keys::PASS`], which may hold itself.
    Pass,
    /// An object with keys of the user's choosing.
    Map(&'static Form),
    /// A list, or its only item.
    Some(&'static Form),
    /// The same, with at least one item and at most so many.
    UpTo(usize, &'static Form),
    /// The first if the value is an object, else the second.
    Either(&'static Form, &'static Form),
}

/// A URL, or a share, which Windows would open over the network.
const REMOTE: &str = r"^([\\/]{2}[^?]|[\\/]{2}\?[\\/][Uu][Nn][Cc]|[A-Za-z]{2,}://)";
/// Loosely, what [`crate::values::scalar::Scalar::parse`] takes.
const NUMERAL: &str = r"^\s*[-+−_]*([.\d]|[Nn][Aa][Nn]|[Ii][Nn][Ff]|[Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee])";

impl Form {
    pub fn keys(self) -> impl Iterator<Item = &'static Key> + Clone {
        let (own, shared): (&[Key], &[Key]) = match self {
            Self::Object(own) => (own, &[]),
            Self::Group(own) => (own, keys::DISPATCH),
            _ => (&[], &[]),
        };
        own.iter().chain(shared)
    }

    /// `name` is the key that `node` stands under.
    pub fn check(self, node: &Node, name: &str) -> Result<()> {
        match self {
            Self::Scalar if !node.is_scalar() => Err(node.expected("a single value")),
            Self::Data | Self::Contents | Self::Scalar => Ok(()),
            Self::Path if pattern!(REMOTE).is_match(node.text()?) => {
                Err(node.error("a scenario cannot name a place on the network").help("copy it beside the scenario"))
            }
            Self::Path if node.loses_backslash() => {
                Err(node.error("in JSON, a single backslash starts an escape").help(r"part folders with / or \\"))
            }
            Self::Path if node.text()?.contains(char::REPLACEMENT_CHARACTER) => {
                Err(node.error("this path has a character that is not UTF-8").help("save the scenario as UTF-8"))
            }
            Self::Word(words) if !words.contains(&node.text()?) => {
                Err(node.error(format!("there is no {name} `{}`", node.key())).suggest(node.key(), words))
            }
            Self::Text | Self::Path | Self::Word(_) => node.text().map(drop),
            Self::Number => node.f64().map(drop),
            Self::Whole(..) | Self::WaveSize if matches!(node.kind, Kind::Bool(_)) => Err(node.expected("a number")),
            Self::Whole(least, most) if !(least..=most).contains(&node.u32()?) => {
                Err(node.error(format!("{} is outside the limit of {least} to {most} for `{name}`", node.u32()?)))
            }
            Self::WaveSize if !WAVE_SIZES.contains(&node.u32()?) => {
                Err(node.error(format!("a wave has 4, 8, 16, 32, 64 or 128 lanes, not {}", node.u32()?)))
            }
            Self::Whole(..) | Self::WaveSize => Ok(()),
            Self::Object(_) | Self::Group(_) => {
                node.allow(self.keys().map(|key| key.name))?;
                let mut present = self.keys().filter(|key| key.required || node.get(key.name).is_some());
                present.try_for_each(|key| key.form.check(node.required(key.name)?, key.name))
            }
            Self::Pass => Self::Group(keys::PASS).check(node, name),
            Self::Map(form) => node.entries()?.iter().try_for_each(|(key, value)| form.check(value, key.key())),
            Self::UpTo(..) if node.items().is_empty() => Err(node.error(format!("`{name}` is empty"))),
            Self::UpTo(most, _) if node.items().len() > most => {
                Err(node.error(format!("`{name}` takes at most {most} values")))
            }
            Self::Some(form) | Self::UpTo(_, form) => node.items().iter().try_for_each(|item| form.check(item, name)),
            Self::Either(object, other) => if node.entries().is_ok() { object } else { other }.check(node, name),
        }
    }

    fn schema(self) -> Value {
        let numeral = json!({ "type": "string", "pattern": NUMERAL });
        let list = |item: &Form, least: usize, most: usize| {
            let mut list = json!({ "type": "array", "items": item.schema(), "minItems": least });
            if most < usize::MAX {
                list["maxItems"] = most.into();
            }
            json!({ "anyOf": [item.schema(), list] })
        };
        match self {
            Self::Data => json!({}),
            Self::Contents => json!({ "$ref": "#/definitions/contents" }),
            Self::Scalar => json!({ "type": ["number", "string", "boolean", "null"] }),
            Self::Text => json!({ "type": "string" }),
            Self::Path => json!({ "type": "string", "not": { "pattern": REMOTE } }),
            Self::Word(words) => json!({ "enum": words }),
            Self::Number => json!({ "anyOf": [{ "type": ["number", "boolean"] }, numeral] }),
            Self::Whole(least, most) => {
                json!({ "anyOf": [{ "type": "integer", "minimum": least, "maximum": most }, numeral] })
            }
            Self::WaveSize => json!({ "anyOf": [{ "enum": WAVE_SIZES }, numeral] }),
            Self::Object(_) | Self::Group(_) => {
                let property = |key: &Key| {
                    let mut schema = key.form.schema();
                    schema["description"] = key.about.into();
                    (key.name, schema)
                };
                json!({
                    "type": "object",
                    "properties": self.keys().map(property).collect::<Value>(),
                    "required": self.keys().filter(|key| key.required).map(|key| key.name).collect::<Value>(),
                    "additionalProperties": false,
                })
            }
            Self::Pass => json!({ "$ref": "#/definitions/pass" }),
            Self::Map(form) => json!({ "type": "object", "additionalProperties": form.schema() }),
            Self::Some(item) => list(item, 0, usize::MAX),
            Self::UpTo(most, item) => list(item, 1, most),
            Self::Either(object, other) => json!({ "anyOf": [object.schema(), other.schema()] }),
        }
    }
}

pub fn schema() -> Value {
    let buffer = json!({ "$ref": "#/definitions/buffer" });
    let own: Value = Form::Object(keys::BUFFER).keys().map(|key| key.name).collect();
    let mut schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Lanescope scenario",
        "allowComments": true,
        "allowTrailingCommas": true,
        "definitions": {
            "pass": Form::Group(keys::PASS).schema(),
            "buffer": Form::Object(keys::BUFFER).schema(),
            // Any other key may be a field of the shader's struct. `anyOf` has editors offer a buffer's keys anyway.
            "contents": { "anyOf": [buffer, {}], "if": { "type": "object", "propertyNames": { "enum": own } }, "then": buffer },
        },
    });
    for (key, value) in Form::Group(keys::SCENARIO).schema().as_object().into_iter().flatten() {
        schema[key] = value.clone();
    }
    schema
}
