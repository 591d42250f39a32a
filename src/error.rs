//! The one error type: a message, where it applies, and how to mend it.

use std::fmt;

use crate::source::SourceFile;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be run. It prints like a compiler's error.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    spot: Option<Spot>,
    help: Option<String>,
}

#[derive(Clone, Debug)]
struct Spot {
    file: String,
    line: u32,
    /// In characters, from 1.
    column: Option<u32>,
    text: String,
}

/// The most characters of a source line that a message quotes.
const QUOTED_WIDTH: usize = 100;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), spot: None, help: None }))
    }

    /// Places the error, unless it has a place already.
    pub(crate) fn at(mut self, file: &SourceFile, line: u32, column: Option<u32>) -> Self {
        self.0.spot.get_or_insert_with(|| Spot { file: file.name.clone(), line, column, text: file.line(line).into() });
        self
    }

    pub(crate) fn at_offset(self, file: &SourceFile, offset: usize) -> Self {
        let (line, column) = file.position(offset);
        self.at(file, line, Some(column))
    }

    /// Starts the message with the name of a file that has no lines.
    pub(crate) fn about(mut self, file: &str) -> Self {
        self.0.message = format!("{file}: {}", self.0.message);
        self
    }

    pub(crate) fn unplaced(mut self) -> Self {
        self.0.spot = None;
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Adds the closest of `known` as a mend, or else lists them.
    pub(crate) fn suggest<S: AsRef<str>>(self, wrong: &str, known: impl IntoIterator<Item = S>) -> Self {
        let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let likeness =
            |name: &String| strsim::normalized_damerau_levenshtein(&wrong.to_lowercase(), &name.to_lowercase());
        match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(name) if likeness(name) >= 0.6 => self.help(format!("did you mean `{name}`?")),
            Some(_) => self.help(format!("choose from `{}`", known.join("`, `"))),
            None => self,
        }
    }

    /// The file and line.
    pub(crate) fn place(&self) -> Option<(&str, u32)> {
        self.0.spot.as_ref().map(|spot| (spot.file.as_str(), spot.line))
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }
}

/// A source line with its number, cut to a readable width around `column`, and a caret under that.
pub fn quote(line: u32, text: &str, column: Option<u32>) -> String {
    let characters: Vec<char> = text.trim_end().chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    let indent = characters.iter().take_while(|c| **c == ' ').count();
    let caret = column.map(|column| (column.saturating_sub(1) as usize).min(characters.len()));
    let start = caret.map_or(indent, |caret| indent.min(caret).max(caret.saturating_sub(QUOTED_WIDTH * 2 / 3)));
    let end = characters.len().min(start + QUOTED_WIDTH);
    let (before, after) = (if start > indent { "…" } else { "" }, if end < characters.len() { "…" } else { "" });
    let mut quoted = format!("{line:>5} | {before}{}{after}", String::from_iter(&characters[start..end]));
    if let Some(caret) = caret {
        quoted += &format!("\n      | {}^", " ".repeat(caret - start + before.chars().count()));
    }
    quoted
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error: {}", self.0.message)?;
        if let Some(Spot { file, line, column, text }) = &self.0.spot {
            let column_text = column.map(|column| format!(":{column}")).unwrap_or_default();
            write!(f, "\n    --> {file}:{line}{column_text}\n{}", quote(*line, text, *column))?;
        }
        self.0.help.iter().try_for_each(|help| write!(f, "\n      = help: {help}"))
    }
}

/// A test that fails with `?` prints this.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// The message is that of the cause, which should therefore say what failed, and name the file.
impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::new(cause.to_string())
    }
}

/// Returns early with a formatted [`Error`].
macro_rules! bail {
    ($($format:tt)*) => { return Err($crate::error::Error::new(format!($($format)*))) };
}

pub(crate) use bail;

/// "1 lane", "2 lanes".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    let ending = if noun.ends_with('s') { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { ending })
}
