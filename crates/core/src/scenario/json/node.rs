//! A JSON value that remembers where it was written, so that errors can underline it.

use std::ops::Range;
use std::sync::Arc;

use crate::base::error::{Error, ErrorKind, Result};
use crate::files::SourceFile;
use crate::values::scalar::{Number, Scalar};

/// How many characters of a wrong value a message quotes.
const MAX_QUOTED_CHARS: usize = 40;

/// A value, and the bytes of the file that it was read from.
///
/// The readers of tables and of Slang tests make nodes too, so that their numbers are checked in the same way.
#[derive(Clone, Debug)]
pub struct JsonNode {
    pub kind: JsonKind,
    file: Arc<SourceFile>,
    /// An empty range stands for the token that starts there.
    span: Range<usize>,
}

/// The value itself. Lists and objects are shared, since each round of a `for` has its own copy of them.
#[derive(Clone, Debug)]
pub enum JsonKind {
    Null,
    Bool(bool),
    /// A number is kept as it was written, until its type is known.
    Number(Box<str>),
    Text(Box<str>),
    List(Arc<[JsonNode]>),
    Object(Arc<[Property]>),
}

/// One `"key": value` of an object.
#[derive(Clone, Debug)]
pub struct Property {
    /// This is always text. It is a node so that an error can point at it.
    pub key: JsonNode,
    pub value: JsonNode,
}

impl Property {
    pub fn name(&self) -> &str {
        self.key.text_or_empty()
    }
}

/// Making nodes, and making errors about them.
impl JsonNode {
    pub fn new(kind: JsonKind, file: &Arc<SourceFile>, span: Range<usize>) -> Self {
        Self { kind, file: file.clone(), span }
    }

    /// Makes the object `{ key: self }`, at the place of this value.
    pub fn wrapped_in(&self, key: &str) -> Self {
        let key = Self { kind: JsonKind::Text(key.into()), ..self.clone() };
        let property = Property { key, value: self.clone() };
        Self { kind: JsonKind::Object([property].into()), ..self.clone() }
    }

    /// The same object, with only those of its properties whose keys pass a test.
    pub fn with_only_keys(&self, keep: impl Fn(&str) -> bool) -> Self {
        let kept = self.properties().unwrap_or_default().iter().filter(|property| keep(property.name()));
        Self { kind: JsonKind::Object(kept.cloned().collect()), ..self.clone() }
    }

    /// The same object, with these properties in place of any that have their keys.
    pub fn with_properties(&self, replacements: &[Property]) -> Self {
        let mut properties = self.properties().unwrap_or_default().to_vec();
        for replacement in replacements {
            match properties.iter_mut().find(|property| property.name() == replacement.name()) {
                Some(property) => *property = replacement.clone(),
                None => properties.push(replacement.clone()),
            }
        }
        Self { kind: JsonKind::Object(properties.into()), ..self.clone() }
    }

    /// The value exactly as the file has it, with any quotes and escapes.
    pub fn source_text(&self) -> &str {
        self.file.text.get(self.span.clone()).unwrap_or_default()
    }

    /// The byte offset at which the value starts in its file.
    pub fn start(&self) -> usize {
        self.span.start
    }

    pub fn file_name(&self) -> &str {
        &self.file.name
    }

    /// The line on which the value starts.
    pub fn line(&self) -> u32 {
        self.file.line_number(self.span.start)
    }

    /// The place of the value as `FILE:LINE`, for a remark.
    pub fn file_and_line(&self) -> String {
        format!("{}:{}", self.file.short_name(), self.line())
    }

    /// Places an error at this value, unless it has a place already.
    pub fn locate(&self, error: Error) -> Error {
        if self.span.is_empty() {
            error.at_offset(&self.file, self.span.start)
        } else {
            error.at_span(&self.file, self.span.clone())
        }
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        self.locate(Error::new(message))
    }

    pub fn error_of_kind(&self, kind: ErrorKind, message: impl Into<String>) -> Error {
        self.locate(Error::of_kind(kind, message))
    }

    /// The error "expected `wanted`, found ...".
    pub fn type_error(&self, wanted: &str) -> Error {
        let found = match &self.kind {
            JsonKind::Null => "null".into(),
            JsonKind::Bool(truth) => format!("`{truth}`"),
            JsonKind::Number(text) | JsonKind::Text(text) => {
                format!("`{}`", text.chars().take(MAX_QUOTED_CHARS).collect::<String>())
            }
            JsonKind::List(_) => "a list".into(),
            JsonKind::Object(_) => "an object".into(),
        };
        self.error(format!("expected {wanted}, found {found}"))
    }
}

/// Reading single values.
impl JsonNode {
    pub fn is_scalar(&self) -> bool {
        !self.is_list() && !self.is_object()
    }

    pub fn text(&self) -> Result<&str> {
        match &self.kind {
            JsonKind::Text(text) => Ok(text),
            _ => Err(self.type_error("text in quotes")),
        }
    }

    pub fn flag(&self) -> Result<bool> {
        match self.kind {
            JsonKind::Bool(truth) => Ok(truth),
            _ => Err(self.type_error("`true` or `false`")),
        }
    }

    /// The text of a node that is known to be text, such as a key.
    pub fn text_or_empty(&self) -> &str {
        match &self.kind {
            JsonKind::Text(text) => text,
            _ => "",
        }
    }

    /// A number, a bool or text, as it was written but without quotes.
    pub fn literal(&self) -> Result<&str> {
        match &self.kind {
            JsonKind::Bool(true) => Ok("true"),
            JsonKind::Bool(false) => Ok("false"),
            JsonKind::Number(text) | JsonKind::Text(text) => Ok(text),
            _ => Err(self.type_error("a number")),
        }
    }

    /// Reads the value as a number of the given type. Text counts too, since JSON has no `0xFF` and no `nan`.
    pub fn number(&self, scalar: Scalar) -> Result<Number> {
        scalar.parse(self.literal()?).map_err(|cause| self.error(cause))
    }

    pub fn u32(&self) -> Result<u32> {
        self.number(Scalar::U32).map(|number| number.bits as u32)
    }

    pub fn f64(&self) -> Result<f64> {
        self.number(Scalar::F64).map(Number::to_f64)
    }
}

/// Reading lists and objects.
impl JsonNode {
    pub fn is_list(&self) -> bool {
        matches!(self.kind, JsonKind::List(_))
    }

    pub fn is_object(&self) -> bool {
        matches!(self.kind, JsonKind::Object(_))
    }

    /// The items of a list. Any other value counts as a list of one.
    pub fn items(&self) -> &[JsonNode] {
        match &self.kind {
            JsonKind::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn properties(&self) -> Result<&[Property]> {
        match &self.kind {
            JsonKind::Object(properties) => Ok(properties),
            _ => Err(self.type_error("an object in braces")),
        }
    }

    /// Fails unless this is an object that has no keys but the `allowed` ones.
    pub fn check_keys<'k>(&self, allowed: impl Iterator<Item = &'k str> + Clone) -> Result<()> {
        for property in self.properties()? {
            let name = property.name();
            if !allowed.clone().any(|known| known == name) {
                return Err(property.key.error(format!("unknown key `{name}`")).suggest(name, allowed));
            }
        }
        Ok(())
    }

    /// The value under a key, if this is an object that has the key.
    pub fn get(&self, key: &str) -> Option<&JsonNode> {
        let JsonKind::Object(properties) = &self.kind else { return None };
        properties.iter().find(|property| property.name() == key).map(|property| &property.value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn required(&self, key: &str) -> Result<&JsonNode> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    /// The properties of the object under a key. There are none if the key is absent.
    pub fn properties_of(&self, key: &str) -> Result<&[Property]> {
        self.get(key).map_or(Ok(&[]), Self::properties)
    }

    /// The items of the list under a key. There are none if the key is absent.
    pub fn items_of(&self, key: &str) -> &[JsonNode] {
        self.get(key).map_or(&[], Self::items)
    }

    /// The text under a key that may be absent.
    pub fn text_of(&self, key: &str) -> Result<Option<&str>> {
        self.get(key).map(Self::text).transpose()
    }

    /// The whole number under a key that may be absent.
    pub fn u32_of(&self, key: &str) -> Result<Option<u32>> {
        self.get(key).map(Self::u32).transpose()
    }
}
