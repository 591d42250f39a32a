//! Breaks long lines into rows, with a hanging indent.
//!
//! The font is monospaced, so this counts columns and lays nothing out. A line breaks after a space, a comma or an
//! opening bracket if it can, and otherwise in the middle of a word. Brackets at its end take a word with them.
//!
//! ```text
//!   let sum = tile[left] +
//!       tile[right];
//! ```

use std::ops::Range;
use std::sync::Arc;

use crate::app::panels::highlight::Listing;

/// How much further than its line a continuation is indented.
const HANGING_INDENT: usize = 4;
/// egui draws a tab as wide as this many spaces, wherever it stands.
const TAB_COLUMNS: usize = 4;
/// Characters from here on, such as Chinese ones, are taken to be two columns wide.
const FIRST_WIDE_CHARACTER: char = '\u{2e80}';

/// A line, or a part of one that fits the panel.
#[derive(Clone)]
pub struct Row {
    /// The first line is line 1.
    pub line: u32,
    /// Its place in the whole text.
    pub bytes: Range<usize>,
    /// The columns that are left empty before it.
    pub indent: usize,
}

/// The rows of a text. There is at least one for each line.
pub struct Wrapped {
    pub listing: Arc<Listing>,
    pub rows: Vec<Row>,
    columns: usize,
}

/// Keeps the rows of the last text, so that they are found again only when it or the width changes.
#[derive(Default)]
pub struct Cache {
    last: Option<Arc<Wrapped>>,
}

impl Cache {
    pub fn wrapped(&mut self, listing: Arc<Listing>, columns: usize) -> Arc<Wrapped> {
        self.last.take_if(|last| last.columns != columns || !Arc::ptr_eq(&last.listing, &listing));
        self.last.get_or_insert_with(|| Arc::new(Wrapped::new(listing, columns))).clone()
    }
}

impl Wrapped {
    fn new(listing: Arc<Listing>, columns: usize) -> Self {
        let mut rows = Vec::new();
        for (line, bytes) in (1..).zip(&listing.lines) {
            let text = &listing.text[bytes.clone()];
            let leading = &text[..text.len() - text.trim_start().len()];
            let hanging = (width(leading) + HANGING_INDENT).min(columns / 2);
            let mut row = Row { line, bytes: bytes.clone(), indent: 0 };
            while let Some(length) = first_row(&listing.text[row.bytes.clone()], columns - row.indent) {
                let end = row.bytes.start + length;
                rows.push(Row { bytes: row.bytes.start..end, ..row });
                // A row gives up some of its indent to keep its first word whole.
                let word = listing.text[end..bytes.end].split_inclusive(ends_word).next().unwrap_or_default();
                let available = columns.saturating_sub(width(word.trim_end()));
                row = Row {
                    line,
                    bytes: end..bytes.end,
                    indent: if available > 0 { hanging.min(available) } else { hanging },
                };
            }
            rows.push(row);
        }
        Self { listing, rows, columns }
    }

    /// The indices of a line's rows. A line that the text lacks gets those of the nearest.
    pub fn rows_of(&self, line: u32) -> Range<usize> {
        let line = line.clamp(1, self.listing.lines.len() as u32);
        self.rows.partition_point(|row| row.line < line)..self.rows.partition_point(|row| row.line <= line)
    }

    /// The index of the row that has a byte of the text.
    pub fn row_at(&self, byte: usize) -> usize {
        self.rows.partition_point(|row| row.bytes.start <= byte) - 1
    }
}

/// The number of columns that a text takes.
pub fn width(text: &str) -> usize {
    text.chars().map(character_width).sum()
}

fn character_width(character: char) -> usize {
    match character {
        '\t' => TAB_COLUMNS,
        FIRST_WIDE_CHARACTER.. => 2,
        _ => 1,
    }
}

fn ends_word(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | '(' | '[')
}

/// The length in bytes of the first row of a text, or `None` if all of it fits. Blanks may hang over the edge.
fn first_row(text: &str, columns: usize) -> Option<usize> {
    let mut used = 0;
    let mut last_break = None;
    let mut has_late_space = false;
    let mut has_code = false;
    let mut previous = ' ';
    let tail = text.trim_end_matches(|character: char| character.is_whitespace() || "{}();".contains(character)).len();
    for (offset, character) in text.char_indices() {
        used += character_width(character);
        if !character.is_whitespace() {
            // A space in the second half of the row is a better place than any bracket after it.
            if has_code && offset < tail && ends_word(previous) && (previous.is_whitespace() || !has_late_space) {
                last_break = Some(offset);
                has_late_space = previous.is_whitespace() && used > columns / 2;
            }
            if used > columns && offset > 0 {
                return last_break.or(Some(offset));
            }
            has_code = true;
        }
        previous = character;
    }
    None
}

#[cfg(test)]
mod tests {
    use lanescope_core::figure::Theme;
    use lanescope_core::files::syntax::Dialect;

    use super::*;
    use crate::app::panels::highlight;

    fn rows(text: &str, columns: usize) -> Vec<String> {
        let wrapped = Wrapped::new(highlight::Cache::default().listing(text, Dialect::C, &Theme::DARK), columns);
        wrapped.rows.iter().map(|row| " ".repeat(row.indent) + &text[row.bytes.clone()]).collect()
    }

    #[test]
    fn a_line_breaks_between_words_and_hangs_under_its_indent() {
        assert_eq!(rows("  sum = left + right;\n", 16), ["  sum = left + ", "      right;", ""]);
        assert_eq!(rows("f(first,second);", 14), ["f(first,", "    second);"]);
        assert_eq!(rows("x = WaveActiveSum(x);", 16), ["x = ", "  WaveActiveSum(", "    x);"]);
        assert_eq!(rows("total = a + f(second);", 16), ["total = a + ", "    f(second);"]);
        assert_eq!(rows("for (a; b; c++) {", 16), ["for (a; b; ", "    c++) {"]);
        assert_eq!(rows("sum = f( left );", 14), ["sum = f( ", "    left );"]);
        assert_eq!(rows("histogram[groups*x];", 16), ["histogram[", "    groups*x];"]);
        assert_eq!(rows("fits;      ", 8), ["fits;      "]);
    }

    #[test]
    fn a_word_that_is_too_long_is_cut_and_nothing_is_lost() {
        assert_eq!(rows("größenänderung", 8), ["größenän", "  derung"]);
        assert_eq!(rows("\t\t\tab", 4), ["\t\t\t", "  ab"]);
    }
}
