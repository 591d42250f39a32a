//! Reads numbers as people type or paste them. Their types are checked by the code that loads scenarios.

use serde_json::Value;

use crate::base::error::{Result, bail};
use crate::files::SourceFile;
use crate::scenario::contents::without_suffix;
use crate::scenario::json::{self, JsonKind, JsonNode};
use crate::scenario::pattern::pattern;

const SEPARATORS: &str = ",;|[](){}\"'";

/// Cuts text into its numbers. They may come from a spreadsheet, or from source code such as `vec2(1.5f, 2u)`.
pub fn words(typed: &str) -> Vec<String> {
    let around_numbers = pattern!(
        r"(?x)
          //.* | \#\x20.*                                   # a comment
        | \b[A-Za-z_][A-Za-z0-9_.]* (?: <[^(]*> )? \(       # a constructor
        | \bdtype=[A-Za-z0-9_.]+                            # the type that NumPy and PyTorch print"
    );
    let cleaned = around_numbers.replace_all(typed, " ");
    let pieces = cleaned.split(|c: char| c.is_whitespace() || SEPARATORS.contains(c));
    pieces.filter(|piece| !piece.is_empty()).map(|piece| without_suffix(piece).to_owned()).collect()
}

/// A word in JSON. A number that JSON would round, or has no syntax for, stays text.
pub(super) fn number(word: &str) -> Value {
    if let Ok(truth) = word.parse::<bool>() {
        return truth.into();
    }
    match word.parse::<serde_json::Number>() {
        Ok(number) if number.to_string() == word => Value::Number(number),
        _ => word.into(),
    }
}

pub(super) fn to_value(node: &JsonNode) -> Value {
    match &node.kind {
        JsonKind::Null => Value::Null,
        JsonKind::Bool(truth) => (*truth).into(),
        JsonKind::Number(text) => number(text),
        JsonKind::Text(text) => (**text).into(),
        JsonKind::List(items) => items.iter().map(to_value).collect(),
        JsonKind::Object(properties) => {
            properties.iter().map(|property| (property.name(), to_value(&property.value))).collect()
        }
    }
}

pub(super) fn list(words: &[String]) -> Value {
    words.iter().map(|word| number(word)).collect()
}

/// The number in a field that takes one. It is `None` if the field is empty.
pub(super) fn single(typed: &str) -> Result<Option<Value>> {
    match words(typed).as_slice() {
        [] => Ok(None),
        [word] => Ok(Some(number(word))),
        _ => bail!("this takes one number, with a point for decimals and no mark between thousands"),
    }
}

/// Parses a scenario's text, or a part of one.
pub(super) fn parse(text: &str) -> Result<JsonNode> {
    json::parse(SourceFile { name: String::new(), text: text.into() })
}

/// A value as the loader will see it, once it is written into a scenario.
pub(super) fn node(value: &Value) -> Result<JsonNode> {
    parse(&value.to_string())
}

/// The items of a flat list as they are written. Any other value but an object counts as a list of one.
pub(super) fn literals(node: &JsonNode) -> Option<Vec<String>> {
    node.items().iter().map(|item| item.literal().ok().map(String::from)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn typed_numbers_keep_every_digit() {
        let typed = "[1, -2.5; 0xFF\t18446744073709551615 nan]";
        assert_eq!(list(&words(typed)), json!([1, -2.5, "0xFF", u64::MAX, "nan"]));
    }

    #[test]
    fn numbers_are_found_in_pasted_code() {
        for (pasted, numbers) in [
            ("array([[1., 2.],\n [3., 4.]], dtype=float32)", "1. 2. 3. 4."),
            ("array<vec2<f32>, 1>(vec2(1.5f, -2.0))", "1.5 -2.0"),
            ("{ 7u, 0x1F, // two\r\n 9 } # three", "7 0x1F 9"),
            ("1 two #N/A", "1 two #N/A"),
        ] {
            assert_eq!(words(pasted).join(" "), numbers);
        }
    }
}
