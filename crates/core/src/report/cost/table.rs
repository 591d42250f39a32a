//! A table with a row for each line of source: some counts, and then the line's text.

use annotate_snippets::renderer::{AnsiColor, Style};

use super::wording::grouped;
use crate::analysis::cost::{LineCost, Unit};
use crate::base::diagnostic::Colour;
use crate::base::printable::printable;

const HEADINGS: [&str; COLUMNS] = ["line", "steps", "active", "bank ways", "cache lines"];
const COLUMNS: usize = 5;
const GAP: &str = "  ";
/// A longer line of source is cut.
const MAX_SOURCE_WIDTH: usize = 100;
const LOUD: Style = AnsiColor::Yellow.on_default().bold();

pub struct Cell {
    pub text: String,
    /// It counts a wasteful access.
    pub is_loud: bool,
}

impl Cell {
    fn quiet(text: String) -> Self {
        Self { text, is_loud: false }
    }
}

pub struct Row<'c> {
    /// The rows of one file are neighbours, and stand under its name.
    pub file: &'c str,
    /// The character at its start.
    pub mark: char,
    pub cells: [Cell; COLUMNS],
    pub text: &'c str,
}

/// The number of a line, and its counts.
pub fn cells_of(line: &LineCost) -> [Cell; COLUMNS] {
    let traffic = |unit| match line.traffic(unit) {
        Some(traffic) => Cell { text: traffic.most.to_string(), is_loud: traffic.is_wasteful() },
        None => Cell::quiet("·".into()),
    };
    [
        Cell::quiet(line.line.to_string()),
        Cell::quiet(grouped(line.steps)),
        Cell::quiet(format!("{}%", line.active_percent())),
        traffic(Unit::BankWays),
        traffic(Unit::CacheLines),
    ]
}

pub fn table(rows: &[Row], colour: Colour) -> String {
    let mut widths = HEADINGS.map(str::len);
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(&row.cells) {
            *width = cell.text.chars().count().max(*width);
        }
    }

    let mut text = String::new();
    for rows in rows.chunk_by(|a, b| a.file == b.file) {
        text += &format!("\n{}\n ", printable(rows[0].file));
        for (heading, width) in HEADINGS.iter().zip(widths) {
            text += &format!("{GAP}{heading:>width$}");
        }
        text += "\n";
        for row in rows {
            let mut line = row.mark.to_string();
            for (cell, width) in row.cells.iter().zip(widths) {
                let style = if cell.is_loud && colour == Colour::On { LOUD } else { Style::new() };
                line += &format!("{GAP}{style}{:>width$}{style:#}", cell.text);
            }
            line += &format!("{GAP}{}", cut(row.text, MAX_SOURCE_WIDTH));
            text += line.trim_end();
            text += "\n";
        }
    }
    text
}

/// Source text that is safe to print, and has at most `width` characters.
fn cut(source: &str, width: usize) -> String {
    let text = printable(source).replace('\t', " ");
    if text.chars().count() <= width {
        return text;
    }
    text.chars().take(width - 1).chain(['…']).collect()
}
