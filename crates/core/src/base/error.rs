//! The one error type: what went wrong, where, and how to fix it.

use std::fmt;
use std::ops::Range;

use super::diagnostic::{Colour, Diagnostic, Excerpt, Footnote};
use super::source_file::SourceFile;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How alike two names must be, from 0 to 1, for one to be taken as a misspelling of the other.
const MIN_SIMILARITY: f64 = 0.6;

/// What sort of thing went wrong. Code that handles an error looks at this, and never at the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A file or an option has a mistake.
    Invalid,
    /// The shader has no compute entry point of the name that was asked for.
    NoEntryPoint,
    /// A WGSL override that the kernel needs has no default, and was given no value.
    NoOverrideValue,
    /// The input is valid, but uses something that Lanescope cannot run.
    Unsupported,
    /// The job is larger, or takes longer, than a limit allows.
    Limit,
    /// A file could not be read or written.
    Io,
    /// A compiler is missing or crashed.
    Tool,
    /// The GPU is missing, lacks a feature, or failed.
    Device,
    /// The user stopped the job.
    Cancelled,
}

/// Why a file could not be run. It prints like a compiler's error.
#[derive(Clone)]
pub struct Error(Box<Details>);

/// The parts of an error are boxed, which keeps every `Result` small.
#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    excerpt: Option<Excerpt>,
    help: Option<String>,
}

impl Error {
    /// An error of the kind [`ErrorKind::Invalid`], which is the commonest.
    pub fn new(message: impl Into<String>) -> Self {
        Self::of_kind(ErrorKind::Invalid, message)
    }

    pub fn of_kind(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), excerpt: None, help: None }))
    }

    /// Places the error on a line, or on the token at a column of it. An error that has a place keeps that one.
    pub fn at(mut self, file: &SourceFile, line: u32, column: Option<u32>) -> Self {
        self.0.excerpt.get_or_insert_with(|| match column {
            Some(column) => Excerpt::token(file, line, column),
            None => Excerpt::line(file, line),
        });
        self
    }

    /// Places the error on the token that starts at a byte offset.
    pub fn at_offset(self, file: &SourceFile, offset: usize) -> Self {
        self.at(file, file.line_number(offset), Some(file.column(offset)))
    }

    /// Places the error on a range of bytes, such as those of an expression.
    pub fn at_span(mut self, file: &SourceFile, span: Range<usize>) -> Self {
        self.0.excerpt.get_or_insert_with(|| Excerpt::span(file, span));
        self
    }

    /// Starts the message with the name of a file, for an error that belongs to no line.
    pub fn about(mut self, file: &str) -> Self {
        self.0.message = format!("{file}: {}", self.0.message);
        self
    }

    /// Removes the place, for an error in text that the user did not write.
    pub fn unplaced(mut self) -> Self {
        self.0.excerpt = None;
        self
    }

    /// Adds a line that says how to fix the error.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Adds help for a name that is not known: the most similar of the known names, or else all of them.
    pub fn suggest<S: AsRef<str>>(self, wrong: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
        match nearest_name(wrong, &known) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if known.is_empty() => self,
            None => self.help(format!("choose from `{}`", known.join("`, `"))),
        }
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The name of the file and the number of the line.
    pub fn place(&self) -> Option<(&str, u32)> {
        self.0.excerpt.as_ref().map(|excerpt| (excerpt.file.as_str(), excerpt.line))
    }

    /// The message alone, without the place or the help.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The whole error, as it is printed.
    pub fn render(&self, colour: Colour) -> String {
        let mut diagnostic = Diagnostic { title: self.0.message.clone(), ..Diagnostic::default() };
        diagnostic.excerpts.extend(self.0.excerpt.clone());
        if let Some(help) = &self.0.help {
            diagnostic.footnotes.push(Footnote { name: "help", text: help.clone() });
        }
        diagnostic.render(colour)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Colour::Off))
    }
}

/// A test that fails with `?` prints this, so it is the same readable text.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// The message is that of the cause, which should therefore say what failed and name the file.
impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::of_kind(ErrorKind::Io, cause.to_string())
    }
}

/// Returns early with a formatted [`Error`]. A kind may come first: `bail!(Limit, "{count} is too many")`.
#[macro_export]
macro_rules! bail {
    ($kind:ident, $($format:tt)*) => {
        return Err($crate::base::error::Error::of_kind($crate::base::error::ErrorKind::$kind, format!($($format)*)))
    };
    ($($format:tt)*) => {
        return Err($crate::base::error::Error::new(format!($($format)*)))
    };
}

pub use bail;

/// The known name that is most like a wrong one, unless none is enough like it to be what was meant.
pub fn nearest_name<'k, S: AsRef<str>>(wrong: &str, known: &'k [S]) -> Option<&'k str> {
    let wrong = wrong.to_lowercase();
    let similarity = |name: &str| strsim::normalized_damerau_levenshtein(&wrong, &name.to_lowercase());
    let nearest = known.iter().map(S::as_ref).max_by(|a, b| similarity(a).total_cmp(&similarity(b)))?;
    (similarity(nearest) >= MIN_SIMILARITY).then_some(nearest)
}

/// A count with its noun, for messages: "1 lane", "2 lanes", "3 passes".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    if count == 1 {
        return format!("1 {noun}");
    }
    let ending = if noun.ends_with('s') || noun.ends_with("ch") { "es" } else { "s" };
    format!("{count} {noun}{ending}")
}
