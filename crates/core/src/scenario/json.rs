//! JSON that remembers where each value stood, and keeps every digit of its numbers.

use std::sync::Arc;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;

use super::pattern;
use crate::base::error::{Error, Result};
use crate::files::SourceFile;
use crate::values::scalar::{Number, Scalar};

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    file: Arc<SourceFile>,
    offset: usize,
}

/// Lists and objects are shared, since each round of a `for` has its own copy of them.
#[derive(Clone, Debug)]
pub enum Kind {
    Null,
    Bool(bool),
    Number(String),
    Text(String),
    List(Arc<[Node]>),
    /// Each key is a `Text` node.
    Object(Arc<[(Node, Node)]>),
}

/// Comments and trailing commas are fine. A missing comma is not: `[1 -2]` could mean either of two things.
pub fn options() -> jsonc_parser::ParseOptions {
    jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() }
}

impl Node {
    pub fn parse(file: SourceFile) -> Result<Self> {
        let file = Arc::new(file);
        let parsed = jsonc_parser::parse_to_ast(&file.text, &Default::default(), &options()).map_err(|cause| {
            let error = Error::new(format!("this is not valid JSON: {}", cause.kind().to_string().to_lowercase()));
            let curly =
                file.text.get(cause.range().start..).is_some_and(|rest| rest.starts_with(['“', '”', '‘', '’', '„']));
            let error = if curly { error.help("use straight quotes: \"") } else { error };
            error.at_offset(&file, cause.range().start)
        })?;
        Self::convert(parsed.value.ok_or_else(|| Error::new(format!("{} is empty", file.name)))?, &file)
    }

    fn convert(value: ast::Value, file: &Arc<SourceFile>) -> Result<Self> {
        let offset = value.start();
        let kind = match value {
            ast::Value::NullKeyword(_) => Kind::Null,
            ast::Value::BooleanLit(truth) => Kind::Bool(truth.value),
            ast::Value::NumberLit(number) => Kind::Number(number.value.into()),
            ast::Value::StringLit(text) => Kind::Text(text.value.into()),
            ast::Value::Array(list) => {
                Kind::List(list.elements.into_iter().map(|item| Self::convert(item, file)).collect::<Result<_>>()?)
            }
            ast::Value::Object(object) => {
                let mut seen = std::collections::HashSet::new();
                let entry = |property: ast::ObjectProp| {
                    let (offset, name) = (property.start(), property.name.into_string());
                    let key = Self { kind: Kind::Text(name.clone()), file: file.clone(), offset };
                    if !seen.insert(name) {
                        return Err(key.error(format!("`{}` is given twice", key.key())));
                    }
                    Ok((key, Self::convert(property.value, file)?))
                };
                Kind::Object(object.properties.into_iter().map(entry).collect::<Result<_>>()?)
            }
        };
        Ok(Self { kind, file: file.clone(), offset })
    }

    /// A value that stands at a byte offset of a file which is not JSON.
    pub fn at(kind: Kind, file: &Arc<SourceFile>, offset: usize) -> Self {
        Self { kind, file: file.clone(), offset }
    }

    /// An object that has this value under `key`.
    pub fn under(&self, key: &str) -> Self {
        let here = |kind| Self::at(kind, &self.file, self.offset);
        here(Kind::Object([(here(Kind::Text(key.into())), self.clone())].into()))
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        self.blame(Error::new(message))
    }

    pub fn blame(&self, error: Error) -> Error {
        error.at_offset(&self.file, self.offset)
    }

    /// Whether it is text with a backslash that stands before a letter, as in `"data\test.csv"`, and so is lost.
    pub fn loses_backslash(&self) -> bool {
        let lone = pattern!(r#"^"(?:[^"\\]|\\["\\/u])*\\[^"\\/u]"#);
        self.file.text.get(self.offset..).is_some_and(|written| lone.is_match(written))
    }

    /// `FILE:LINE`
    pub fn place(&self) -> String {
        format!("{}:{}", self.file.short_name(), self.file.position(self.offset).0)
    }

    pub fn expected(&self, wanted: &str) -> Error {
        let found = match &self.kind {
            Kind::Null => "null".into(),
            Kind::Bool(truth) => format!("`{truth}`"),
            Kind::Number(text) | Kind::Text(text) => format!("`{}`", text.chars().take(40).collect::<String>()),
            Kind::List(_) => "a list".into(),
            Kind::Object(_) => "an object".into(),
        };
        self.error(format!("expected {wanted}, found {found}"))
    }

    pub fn key(&self) -> &str {
        self.text().unwrap_or_default()
    }

    pub fn text(&self) -> Result<&str> {
        if let Kind::Text(text) = &self.kind { Ok(text) } else { Err(self.expected("text in quotes")) }
    }

    /// A number, a bool or text, as it was written.
    pub fn spelling(&self) -> Result<&str> {
        match &self.kind {
            Kind::Bool(truth) => Ok(if *truth { "true" } else { "false" }),
            Kind::Number(text) | Kind::Text(text) => Ok(text),
            _ => Err(self.expected("a number")),
        }
    }

    pub fn number(&self, scalar: Scalar) -> Result<Number> {
        scalar.parse(self.spelling()?).map_err(|cause| self.error(cause))
    }

    pub fn u32(&self) -> Result<u32> {
        self.number(Scalar::U32).map(|number| number.bits as u32)
    }

    pub fn f64(&self) -> Result<f64> {
        self.number(Scalar::F64).map(Number::to_f64)
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self.kind, Kind::List(_) | Kind::Object(_))
    }

    /// A list's items, or else the value as the only one.
    pub fn items(&self) -> &[Node] {
        if let Kind::List(items) = &self.kind { items } else { std::slice::from_ref(self) }
    }

    pub fn entries(&self) -> Result<&[(Node, Node)]> {
        if let Kind::Object(entries) = &self.kind { Ok(entries) } else { Err(self.expected("an object in braces")) }
    }

    /// Fails unless this is an object with none but these keys.
    pub fn allow<S: AsRef<str>>(&self, keys: impl IntoIterator<Item = S> + Clone) -> Result<&Self> {
        let unknown = |key: &&Node| !keys.clone().into_iter().any(|known| known.as_ref() == key.key());
        match self.entries()?.iter().map(|(key, _)| key).find(unknown) {
            Some(key) => Err(key.error(format!("unknown key `{}`", key.key())).suggest(key.key(), keys)),
            None => Ok(self),
        }
    }

    pub fn get(&self, wanted: &str) -> Option<&Node> {
        self.entries().ok()?.iter().find(|(key, _)| key.key() == wanted).map(|(_, value)| value)
    }

    pub fn required(&self, key: &str) -> Result<&Node> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    /// The entries of the object under `key`, which may be absent.
    pub fn entries_of(&self, key: &str) -> Result<&[(Node, Node)]> {
        self.get(key).map_or(Ok(&[]), Self::entries)
    }

    pub fn items_of(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Self::items)
    }

    pub fn text_of(&self, key: &str) -> Result<Option<String>> {
        self.get(key).map(|value| value.text().map(String::from)).transpose()
    }
}
