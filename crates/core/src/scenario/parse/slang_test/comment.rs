//! The line comments of a shader, any of which may be a test directive.

use std::sync::Arc;

use regex::Regex;
use serde_json::Value;

use crate::base::error::{Error, ErrorKind};
use crate::files::SourceFile;
use crate::scenario::json::{JsonKind, JsonNode, Property};

/// A `//` comment.
pub struct Comment<'f> {
    /// What follows the slashes. It is a slice of the file's text.
    pub text: &'f str,
    file: &'f Arc<SourceFile>,
}

impl<'f> Comment<'f> {
    pub fn all_in(file: &'f Arc<SourceFile>) -> Vec<Self> {
        let mut comments = Vec::new();
        for line in file.text.lines() {
            if let Some((_, text)) = line.split_once("//") {
                comments.push(Self { text: text.trim_start_matches('/').trim(), file });
            }
        }
        comments
    }

    /// Makes a node at the place of `part`, which must be a slice of the comment's text.
    pub fn node(&self, kind: JsonKind, part: &str) -> JsonNode {
        let start = part.as_ptr().addr() - self.file.text.as_ptr().addr();
        JsonNode::new(kind, self.file, start..start + part.len())
    }

    /// Makes a node for a number, so that it is read and checked as those of a scenario are.
    pub fn number(&self, part: &str) -> JsonNode {
        self.node(JsonKind::Number(part.into()), part)
    }

    /// Makes a node for a value that the comment stands for, so that an error in it is placed at the comment.
    pub fn value(&self, value: &Value) -> JsonNode {
        let kind = match value {
            Value::Null => JsonKind::Null,
            Value::Bool(truth) => JsonKind::Bool(*truth),
            Value::Number(number) => JsonKind::Number(number.to_string().into()),
            Value::String(text) => JsonKind::Text(text.as_str().into()),
            Value::Array(items) => JsonKind::List(items.iter().map(|item| self.value(item)).collect()),
            Value::Object(fields) => {
                let property = |(key, inner): (&String, &Value)| Property {
                    key: self.value(&key.as_str().into()),
                    value: self.value(inner),
                };
                JsonKind::Object(fields.iter().map(property).collect())
            }
        };
        self.node(kind, self.text)
    }

    /// Places an error at a slice of the comment's text.
    pub fn locate(&self, error: Error, part: &str) -> Error {
        self.node(JsonKind::Null, part).locate(error)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        self.error_of_kind(ErrorKind::Invalid, message)
    }

    pub fn error_of_kind(&self, kind: ErrorKind, message: impl Into<String>) -> Error {
        self.locate(Error::of_kind(kind, message), self.text)
    }
}

/// The part of `text` that the first group of `pattern` captures.
pub fn capture<'t>(pattern: &Regex, text: &'t str) -> Option<&'t str> {
    Some(pattern.captures(text)?.get(1)?.as_str())
}
