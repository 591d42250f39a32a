//! Parses JSON with comments into [`JsonNode`]s.

use std::collections::HashSet;
use std::sync::Arc;

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions, ast};

use super::node::{JsonKind, JsonNode, Property};
use crate::base::error::{Error, Result, bail};
use crate::files::SourceFile;

/// The quotes that a word processor puts in place of straight ones.
const CURLY_QUOTES: [char; 5] = ['“', '”', '‘', '’', '„'];

/// Comments and trailing commas are allowed. A missing comma is not, because `[1 -2]` could be one value or two.
pub fn parse_options() -> ParseOptions {
    ParseOptions { allow_missing_commas: false, ..ParseOptions::default() }
}

/// Parses a whole file. An object may not have the same key twice.
pub fn parse(file: SourceFile) -> Result<JsonNode> {
    let file = Arc::new(file);
    let parsed = jsonc_parser::parse_to_ast(&file.text, &CollectOptions::default(), &parse_options())
        .map_err(|cause| syntax_error(&cause, &file))?;
    let Some(root) = parsed.value else { bail!("{} is empty", file.name) };
    convert(root, &file)
}

fn syntax_error(cause: &ParseError, file: &SourceFile) -> Error {
    let offset = cause.range().start;
    let message = format!("this is not valid JSON: {}", cause.kind().to_string().to_lowercase());
    let error = Error::new(message).at_offset(file, offset);
    if file.text.get(offset..).is_some_and(|rest| rest.starts_with(CURLY_QUOTES)) {
        return error.help("use straight quotes: \"");
    }
    error
}

fn convert(value: ast::Value, file: &Arc<SourceFile>) -> Result<JsonNode> {
    let span = value.start()..value.end();
    let kind = match value {
        ast::Value::NullKeyword(_) => JsonKind::Null,
        ast::Value::BooleanLit(truth) => JsonKind::Bool(truth.value),
        ast::Value::NumberLit(number) => JsonKind::Number(number.value.into()),
        ast::Value::StringLit(text) => JsonKind::Text(text.value.into()),
        ast::Value::Array(list) => {
            let items = list.elements.into_iter().map(|item| convert(item, file));
            JsonKind::List(items.collect::<Result<_>>()?)
        }
        ast::Value::Object(object) => JsonKind::Object(convert_properties(object, file)?.into()),
    };
    Ok(JsonNode::new(kind, file, span))
}

fn convert_properties(object: ast::Object, file: &Arc<SourceFile>) -> Result<Vec<Property>> {
    let mut seen = HashSet::new();
    let mut properties = Vec::new();
    for property in object.properties {
        let span = property.name.start()..property.name.end();
        let name = property.name.into_string();
        let key = JsonNode::new(JsonKind::Text(name.as_str().into()), file, span);
        if seen.contains(&name) {
            return Err(key.error(format!("`{name}` is given twice")));
        }
        seen.insert(name);
        properties.push(Property { key, value: convert(property.value, file)? });
    }
    Ok(properties)
}
