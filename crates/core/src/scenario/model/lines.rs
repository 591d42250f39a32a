//! The ways in which a scenario or a command refers to lines of a shader.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use crate::files::SourceFile;

/// Some lines of a shader, as the user names them.
#[derive(Clone, Debug, PartialEq)]
pub struct LineQuery {
    /// The only file to look in, by its whole name or its short one.
    pub file: Option<String>,
    pub pattern: LinePattern,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LinePattern {
    Numbered(Vec<u32>),
    /// Every line that contains this text. Such a reference still holds after the shader is edited.
    Containing(String),
}

/// Lines of one file.
#[derive(Clone, Debug, Default)]
pub struct FoundLines {
    pub file: String,
    pub lines: Vec<u32>,
}

impl LinePattern {
    pub fn matches(&self, number: u32, text: &str) -> bool {
        match self {
            Self::Numbered(numbers) => numbers.contains(&number),
            Self::Containing(piece) => text.contains(piece),
        }
    }
}

impl LineQuery {
    pub fn numbered(file: &str, lines: Vec<u32>) -> Self {
        Self { file: Some(file.into()), pattern: LinePattern::Numbered(lines) }
    }

    /// The lines that match, in the first file that has any.
    pub fn find<'f>(&self, files: impl IntoIterator<Item = &'f SourceFile>) -> Option<FoundLines> {
        for file in files {
            if self.file.as_ref().is_some_and(|name| file.name != *name && file.short_name() != name) {
                continue;
            }
            let numbered = (1..).zip(file.text.lines());
            let matching = numbered.filter(|&(number, text)| self.pattern.matches(number, text));
            let lines: Vec<u32> = matching.map(|(number, _)| number).collect();
            if !lines.is_empty() {
                return Some(FoundLines { file: file.name.clone(), lines });
            }
        }
        None
    }
}

/// Text that holds a number, such as `12`, is that number.
impl From<&str> for LinePattern {
    fn from(text: &str) -> Self {
        match text.trim().parse() {
            Ok(number) => Self::Numbered(vec![number]),
            Err(_) => Self::Containing(text.into()),
        }
    }
}

impl FromStr for LineQuery {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self { file: None, pattern: text.into() })
    }
}

impl fmt::Display for LineQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.pattern {
            LinePattern::Numbered(numbers) => {
                f.write_str(&numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(", "))
            }
            LinePattern::Containing(piece) => f.write_str(piece),
        }
    }
}
