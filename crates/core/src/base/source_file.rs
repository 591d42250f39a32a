//! The text of a shader or scenario, with the name that messages give it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SourceFile {
    /// The file's path as messages show it.
    pub name: String,
    /// The contents, in which every line ends with `\n` alone.
    pub text: String,
}

impl SourceFile {
    /// The text of a line, counted from 1. It is empty if there is no such line.
    pub fn line(&self, line: u32) -> &str {
        let Some(index) = line.checked_sub(1) else {
            return "";
        };
        self.text.lines().nth(index as usize).unwrap_or_default()
    }

    /// The number of the line that holds a byte offset, from 1.
    pub fn line_number(&self, offset: usize) -> u32 {
        self.text_before(offset).matches('\n').count() as u32 + 1
    }

    /// The column of a byte offset, in characters from 1.
    pub fn column(&self, offset: usize) -> u32 {
        let start_of_line = self.text_before(offset).rsplit('\n').next().unwrap_or_default();
        start_of_line.chars().count() as u32 + 1
    }

    /// The name without its folders.
    pub fn short_name(&self) -> &str {
        without_folders(&self.name)
    }

    fn text_before(&self, offset: usize) -> &str {
        &self.text[..self.text.floor_char_boundary(offset)]
    }
}

/// The last part of a file's name, whichever system wrote it.
pub fn without_folders(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or_default()
}
