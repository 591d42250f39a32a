//! Changes one value in a scenario's text, and leaves the rest as it was, comments included.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ast};
use serde_json::{Value, json};

use crate::base::error::{Result, bail};
use crate::scenario::json;

/// A new value is laid out as if it stood at the depth of a buffer's entry, where most changes are made.
const NEW_VALUE_INDENT: usize = 4;

/// The keys and list indices that lead from the top of a scenario to a value, such as `passes`, `0`, `workgroups`.
pub type KeyPath = Vec<String>;

/// New text for a range of bytes. If the range is empty, the text is inserted there.
struct Replacement {
    range: Range<usize>,
    text: String,
}

/// Returns the text with `value` at `path`. Any objects that are missing on the way there are added.
pub fn set(text: &str, path: &[String], value: &Value) -> Result<String> {
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &json::parse_options());
    let Ok(Some(root)) = parsed.map(|parsed| parsed.value) else {
        bail!("the scenario must be valid JSON before it can be changed here");
    };

    let mut node = &root;
    let mut missing_keys = path;
    while let [key, rest @ ..] = missing_keys
        && let Some(inner) = child(node, key)
    {
        node = inner;
        missing_keys = rest;
    }

    let replacement = match (node, missing_keys) {
        (ast::Value::Object(object), [key, rest @ ..]) => {
            append_property(text, object, &format!("{}: {}", json!(key), nested_text(rest, value)))
        }
        _ => Replacement { range: node.start()..node.end(), text: nested_text(missing_keys, value) },
    };
    let mut changed = text.to_owned();
    changed.replace_range(replacement.range, &replacement.text);
    Ok(changed)
}

/// The value under a key of an object, or at an index of a list.
fn child<'n, 't>(node: &'n ast::Value<'t>, key: &str) -> Option<&'n ast::Value<'t>> {
    match node {
        ast::Value::Object(object) => {
            object.properties.iter().find(|property| property.name.as_str() == key).map(|property| &property.value)
        }
        ast::Value::Array(list) => list.elements.get(key.parse::<usize>().ok()?),
        _ => None,
    }
}

/// Prints `value` inside an object for each key. The keys `a`, `b` give `{ "a": { "b": value } }`.
fn nested_text(keys: &[String], value: &Value) -> String {
    let mut nested = value.clone();
    for key in keys.iter().rev() {
        nested = json!({ key: nested });
    }
    json::pretty(&nested, NEW_VALUE_INDENT)
}

/// Adds a property after an object's last. If the object has several lines, it gets a line with the same indentation.
fn append_property(text: &str, object: &ast::Object, property: &str) -> Replacement {
    let Some(last) = object.properties.last() else {
        let closing_brace = object.end() - 1;
        return Replacement { range: closing_brace..closing_brace, text: format!(" {property} ") };
    };

    let before_last = &text[object.start()..last.start()];
    let separator = match before_last.rsplit_once('\n') {
        Some((_, line)) => {
            let indentation = &line[..line.len() - line.trim_start().len()];
            format!(",\n{indentation}")
        }
        None => ", ".into(),
    };
    Replacement { range: last.end()..last.end(), text: separator + property }
}

/// Makes a JSON list of numbers as people type or paste them, with any of the usual separators and brackets.
pub fn parse_numbers(typed: &str) -> Value {
    let is_separator = |c: char| c.is_whitespace() || ",;[]()".contains(c);
    typed.split(is_separator).filter(|word| !word.is_empty()).map(number_or_text).collect()
}

/// A number that JSON would round, or has no syntax for, stays text.
fn number_or_text(word: &str) -> Value {
    match word.parse::<serde_json::Number>() {
        Ok(number) if number.to_string() == word => Value::Number(number),
        _ => word.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(path: &str, value: Value) -> String {
        let text = "{\n  // kept\n  \"a\": { \"b\": [1, {}] }, // too\n}";
        let path: KeyPath = path.split('/').map(String::from).collect();
        set(text, &path, &value).unwrap()
    }

    #[test]
    fn a_change_leaves_the_rest_as_it_was() {
        assert_eq!(changed("a/b/0", json!(5)), "{\n  // kept\n  \"a\": { \"b\": [5, {}] }, // too\n}");
        assert_eq!(
            changed("a/b/1/c", json!("\"")),
            "{\n  // kept\n  \"a\": { \"b\": [1, { \"c\": \"\\\"\" }] }, // too\n}"
        );
        assert_eq!(
            changed("x/y", json!([1, 2])),
            "{\n  // kept\n  \"a\": { \"b\": [1, {}] },\n  \"x\": { \"y\": [1, 2] }, // too\n}"
        );
    }

    #[test]
    fn typed_numbers_keep_every_digit() {
        assert_eq!(
            parse_numbers("[1, -2.5; 0xFF\t18446744073709551615 nan]"),
            json!([1, -2.5, "0xFF", u64::MAX, "nan"])
        );
    }
}
