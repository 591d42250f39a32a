//! Changes values in a scenario's text, and leaves the rest as it was, comments included.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, Scanner, ScannerOptions, ast};
use serde_json::{Value, json};

use super::typed;
use crate::base::error::{Result, bail};
use crate::scenario::json;

/// A new value is laid out as if it stood at the depth of a buffer's entry, where most changes are made.
const NEW_VALUE_INDENT: usize = 4;

/// The keys and list indices that lead from the top of a scenario to a value, such as `passes`, `0`, `workgroups`.
pub type KeyPath = Vec<String>;

/// One change to a scenario's text.
#[derive(Clone, Debug)]
pub enum Change {
    Set(KeyPath, Value),
    /// Removes a property of an object, if it is there.
    Remove(KeyPath),
    /// Turns a buffer's bare values, such as `[1, 2]`, into `{ "data": [1, 2] }`, so that other keys can join them.
    WrapInData(KeyPath),
}

/// New text for a range of bytes. If the range is empty, the text is inserted there.
struct Replacement {
    range: Range<usize>,
    text: String,
}

/// Returns the text with each of the changes made in turn.
pub fn apply(text: &str, changes: &[Change]) -> Result<String> {
    let mut text = text.to_owned();
    for change in changes {
        if let Some(replacement) = replacement_for(&text, change)? {
            text.replace_range(replacement.range, &replacement.text);
        }
    }
    Ok(text)
}

/// Returns the text with `value` at `path`. Any objects that are missing on the way there are added.
pub fn set(text: &str, path: &[String], value: &Value) -> Result<String> {
    apply(text, &[Change::Set(path.to_vec(), value.clone())])
}

/// A scenario's text as a value, which has none of its comments.
pub fn to_value(text: &str) -> Result<Value> {
    Ok(typed::to_value(&typed::parse(text)?))
}

/// A path that goes on through more keys.
pub fn extended(path: &[String], keys: &[&str]) -> KeyPath {
    path.iter().map(String::as_str).chain(keys.iter().copied()).map(String::from).collect()
}

fn replacement_for(text: &str, change: &Change) -> Result<Option<Replacement>> {
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &json::parse_options());
    let Ok(Some(root)) = parsed.map(|parsed| parsed.value) else {
        bail!("the scenario must be valid JSON before it can be changed here");
    };
    let find = |path: &[String]| path.iter().try_fold(&root, |node, key| child(node, key));
    Ok(match change {
        Change::Set(path, value) => Some(set_value(text, &root, path, value)),
        Change::Remove(path) => path.split_last().and_then(|(key, outer)| remove_property(text, find(outer)?, key)),
        Change::WrapInData(path) => find(path).map(|node| {
            let range = node.start()..node.end();
            Replacement { text: format!("{{ \"data\": {} }}", &text[range.clone()]), range }
        }),
    })
}

fn set_value(text: &str, root: &ast::Value, path: &[String], value: &Value) -> Replacement {
    let mut node = root;
    let mut missing_keys = path;
    while let [key, rest @ ..] = missing_keys
        && let Some(inner) = child(node, key)
    {
        node = inner;
        missing_keys = rest;
    }

    match (node, missing_keys) {
        (ast::Value::Object(object), [key, rest @ ..]) => {
            append_property(text, object, &format!("{}: {}", json!(key), nested_text(rest, value)))
        }
        _ => Replacement { range: node.start()..node.end(), text: nested_text(missing_keys, value) },
    }
}

/// Removes a property with one comma. Comments stay, unless they stand between the property and its comma.
fn remove_property(text: &str, node: &ast::Value, key: &str) -> Option<Replacement> {
    let ast::Value::Object(object) = node else { return None };
    let properties = &object.properties;
    let index = properties.iter().position(|property| property.name.as_str() == key)?;
    let mut range = properties[index].start()..properties[index].end();

    let next_start = properties.get(index + 1).map_or(object.end() - 1, Ranged::start);
    let gap = &text[range.end..next_start];
    if let Some(after_comma) = gap.trim_start().strip_prefix(',') {
        range.end = next_start - after_comma.trim_start().len();
    } else if has_comma(gap) {
        range.end = next_start;
    } else if let Some(previous) = properties[..index].last()
        && text[previous.end()..range.start].trim() == ","
    {
        range.start = previous.end();
    }
    Some(Replacement { range, text: String::new() })
}

/// Whether the text between two tokens has a comma outside its comments.
fn has_comma(gap: &str) -> bool {
    let mut scanner = Scanner::new(gap, &ScannerOptions::default());
    std::iter::from_fn(|| scanner.scan().ok()?).any(|token| token == Token::Comma)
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
    fn a_property_is_removed_with_one_comma() {
        for (before, after) in [
            (r#"{ "a": 1, "b": 2 }"#, r#"{ "b": 2 }"#),
            (r#"{ "b": 2, "a": 1 }"#, r#"{ "b": 2 }"#),
            (r#"{ "a": 1 /* one */, "b": 2 }"#, r#"{ "b": 2 }"#),
            ("{ \"b\": 2, // two,\n\"a\": 1 }", "{ \"b\": 2, // two,\n }"),
            ("{ \"b\": 2, \"a\": 1 // rows, not columns\n}", "{ \"b\": 2 // rows, not columns\n}"),
            (r#"{"a": 1,}"#, "{}"),
            (r#"{ "b": 2 }"#, r#"{ "b": 2 }"#),
        ] {
            assert_eq!(apply(before, &[Change::Remove(vec!["a".into()])]).unwrap(), after);
        }
    }
}
