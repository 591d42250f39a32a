//! Prints an error or a finding as a compiler would: a title, source lines with the fault underlined, and notes.
//!
//! Any of that text may come from a user's file. The renderer passes escape codes through in file names, labels and
//! footnotes, so all text is made [`printable`] first.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Padding, Renderer, Snippet};

use super::printable::printable;
use super::source_file::SourceFile;

/// The columns that a printed line may fill. A label that would go beyond them is put under its underline, and a wider
/// source line is cut around the underlined part.
pub const TEXT_WIDTH: usize = 110;
/// The columns that are allowed for the line number and the bar at the start of each line of an excerpt.
pub const GUTTER_WIDTH: usize = 8;
/// A tab is printed as this many spaces.
const TAB_WIDTH: usize = 4;

/// Whether printed text has a terminal's colour codes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colour {
    #[default]
    Off,
    On,
}

/// One line of a source file, with a part of it underlined.
#[derive(Clone, Debug)]
pub struct Excerpt {
    pub file: String,
    /// The number of the line, from 1.
    pub line: u32,
    text: String,
    /// The bytes of `text` that are underlined.
    span: Range<usize>,
    /// The words that are printed beside the underline, or under it with a line for each label.
    pub labels: Vec<String>,
}

impl Excerpt {
    /// Underlines a whole line, without its indentation.
    pub fn line(file: &SourceFile, line: u32) -> Self {
        let text = printable(file.line(line).trim_end()).into_owned();
        let indent = text.len() - text.trim_start().len();
        let span = indent..text.len();
        Self { file: file.name.clone(), line, text, span, labels: Vec::new() }
    }

    /// Underlines a line of a shader, without its indentation or a comment at its end.
    pub fn statement(file: &SourceFile, line: u32) -> Self {
        let mut excerpt = Self::line(file, line);
        if let Some((code, _comment)) = excerpt.text.split_once("//")
            && !code.trim().is_empty()
        {
            excerpt.span.end = code.trim_end().len();
        }
        excerpt
    }

    /// Underlines some bytes of a line of a shader. If the line has no such bytes, its statement is underlined.
    pub fn part_of_line(file: &SourceFile, line: u32, span: Range<usize>) -> Self {
        let mut excerpt = Self::statement(file, line);
        let text = file.line(line);
        if let Some(before) = text.get(..span.start)
            && let Some(part) = text.get(span)
        {
            // Printing can change the length of a character, so bytes are counted again.
            let column = before.chars().count() as u32 + 1;
            excerpt.span = excerpt.byte_of_column(column)..excerpt.byte_of_column(column + part.chars().count() as u32);
        }
        excerpt
    }

    /// Underlines the name, number, string or symbol that starts at a column. Columns count characters from 1.
    pub fn token(file: &SourceFile, line: u32, column: u32) -> Self {
        let mut excerpt = Self::line(file, line);
        let start = excerpt.byte_of_column(column);
        excerpt.span = start..start + token_len(&excerpt.text[start..]);
        excerpt
    }

    /// Underlines a range of the file's bytes, or its first line if it has several.
    pub fn span(file: &SourceFile, span: Range<usize>) -> Self {
        let line = file.line_number(span.start);
        let mut excerpt = Self::line(file, line);
        let start = excerpt.byte_of_column(file.column(span.start));
        let ends_on_line = file.line_number(span.end) == line;
        let end = if ends_on_line { excerpt.byte_of_column(file.column(span.end)) } else { excerpt.text.len() };
        excerpt.span = start..end.max(start);
        excerpt
    }

    /// The columns that a label under the underline may fill.
    pub fn label_width(&self) -> usize {
        let indent = max_width(&self.text[..self.span.start]);
        TEXT_WIDTH - GUTTER_WIDTH - indent.min(TEXT_WIDTH / 2)
    }

    /// Prints the excerpt alone, under no title. The text has no line break at its end.
    pub fn render(&self, colour: Colour) -> String {
        render_groups(&[Group::with_level(Level::ERROR).element(self.snippet())], colour)
    }

    fn snippet(&self) -> Snippet<'_, Annotation<'_>> {
        let snippet = Snippet::source(&self.text).path(printable(&self.file)).line_start(self.line as usize);
        let underline = AnnotationKind::Primary.span(self.span.clone());
        let underline_end = GUTTER_WIDTH + max_width(&self.text[..self.span.end]);
        if let [label] = &self.labels[..]
            && underline_end + 1 + max_width(label) <= TEXT_WIDTH
        {
            return snippet.annotation(underline.label(printable(label)));
        }
        // The label of a part that other underlines overlap is printed below them.
        let start = self.span.start..self.text.ceil_char_boundary(self.span.start + 1);
        let labels =
            self.labels.iter().map(|label| AnnotationKind::Primary.span(start.clone()).label(printable(label)));
        snippet.annotation(underline).annotations(labels)
    }

    fn byte_of_column(&self, column: u32) -> usize {
        let found = self.text.char_indices().nth(column.saturating_sub(1) as usize);
        found.map_or(self.text.len(), |(offset, _)| offset)
    }
}

/// The most columns that text can fill. Any character outside ASCII may be a wide one.
fn max_width(text: &str) -> usize {
    let width = |character: char| match character {
        '\t' => TAB_WIDTH,
        _ if character.is_ascii() => 1,
        _ => 2,
    };
    text.chars().map(width).sum()
}

fn token_len(text: &str) -> usize {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    match text.chars().next() {
        None => 0,
        Some('"') => text[1..].find('"').map_or(1, |inner| inner + 2),
        Some(first) if in_word(first) => text.find(|c| !in_word(c)).unwrap_or(text.len()),
        Some(symbol) => symbol.len_utf8(),
    }
}

/// A line under the excerpts, printed as `= help: text`.
#[derive(Clone, Debug)]
pub struct Footnote {
    pub name: &'static str,
    pub text: String,
}

/// Everything that is printed about one error or finding.
#[derive(Clone, Debug, Default)]
pub struct Diagnostic {
    /// It is printed as a warning, and not as an error.
    pub is_warning: bool,
    /// The kind of finding, which is printed in brackets: `error[race]`.
    pub code: Option<String>,
    pub title: String,
    pub excerpts: Vec<Excerpt>,
    pub footnotes: Vec<Footnote>,
}

impl Diagnostic {
    /// The text has no line break at its end.
    pub fn render(&self, colour: Colour) -> String {
        let level = if self.is_warning { Level::WARNING } else { Level::ERROR };
        let mut title = level.clone().primary_title(printable(&self.title));
        if let Some(code) = &self.code {
            title = title.id(code);
        }

        // Each excerpt has a group of its own, since only the first of a group gets an arrow before its file's name.
        let mut groups = Vec::new();
        let mut group = Group::with_title(title);
        for (index, excerpt) in self.excerpts.iter().enumerate() {
            if index > 0 {
                groups.push(group);
                group = Group::with_level(level.clone());
            }
            group = group.element(excerpt.snippet());
            // The renderer leaves a blank line under the first excerpt only.
            if index > 0 {
                group = group.element(Padding);
            }
        }
        for footnote in &self.footnotes {
            group = group.element(Level::HELP.with_name(footnote.name).message(printable(&footnote.text)));
        }
        groups.push(group);
        render_groups(&groups, colour)
    }
}

fn render_groups(groups: &[Group], colour: Colour) -> String {
    let renderer = match colour {
        Colour::Off => Renderer::plain(),
        Colour::On => Renderer::styled(),
    };
    renderer.term_width(TEXT_WIDTH).render(groups)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(text: &str) -> SourceFile {
        SourceFile { name: "k.wgsl".into(), text: text.into() }
    }

    fn underlined(excerpt: &Excerpt) -> &str {
        &excerpt.text[excerpt.span.clone()]
    }

    #[test]
    fn the_right_part_of_a_line_is_underlined() {
        let file = file("fn f() {\n    let größe = \"a b\" + sum(1,\n 2);\n}");
        assert_eq!(underlined(&Excerpt::line(&file, 2)), "let größe = \"a b\" + sum(1,");
        assert_eq!(underlined(&Excerpt::token(&file, 2, 9)), "größe");
        assert_eq!(underlined(&Excerpt::token(&file, 2, 15)), "=");
        assert_eq!(underlined(&Excerpt::token(&file, 2, 17)), "\"a b\"");
        let call = file.text.find("sum").unwrap()..file.text.find(';').unwrap();
        assert_eq!(underlined(&Excerpt::span(&file, call)), "sum(1,");
    }

    #[test]
    fn a_statement_is_underlined_without_its_comment() {
        let file = file("\tx = 1; // Why.\n  // Only a comment.");
        assert_eq!(underlined(&Excerpt::statement(&file, 1)), "x = 1;");
        assert_eq!(underlined(&Excerpt::statement(&file, 2)), "// Only a comment.");
    }

    #[test]
    fn a_part_of_a_line_is_underlined_only_if_the_line_has_it() {
        let file = file("\u{1b}ä = b[0];");
        assert_eq!(underlined(&Excerpt::part_of_line(&file, 1, 6..10)), "b[0]");
        for damaged in [2..4, 6..99] {
            assert_eq!(underlined(&Excerpt::part_of_line(&file, 1, damaged)), "␛ä = b[0];");
        }
    }

    #[test]
    fn a_label_that_does_not_fit_beside_its_underline_goes_below() {
        let mut excerpt = Excerpt::statement(&file("x = 1;"), 1);
        excerpt.labels = vec!["short".into()];
        assert!(excerpt.render(Colour::Off).ends_with("1 | x = 1;\n  | ^^^^^^ short"));

        let long = "l".repeat(100);
        excerpt.labels = vec![long.clone()];
        assert!(excerpt.render(Colour::Off).ends_with(&format!("  | ^^^^^^\n  | |\n  | {long}")));
    }

    #[test]
    fn a_place_outside_the_file_still_prints() {
        let file = file("a\n");
        for excerpt in [Excerpt::token(&file, 1, 90), Excerpt::token(&file, 7, 1), Excerpt::span(&file, 50..60)] {
            let diagnostic = Diagnostic { title: "cut short".into(), excerpts: vec![excerpt], ..Diagnostic::default() };
            assert!(diagnostic.render(Colour::Off).contains("--> k.wgsl:"));
        }
    }

    #[test]
    fn a_long_line_is_cut_around_the_fault() {
        let file = file(&format!("{} fault {}", "界é\t".repeat(500), "x ".repeat(500)));
        let excerpts = vec![Excerpt::token(&file, 1, 1502)];
        let printed = Diagnostic { title: "here".into(), excerpts, ..Diagnostic::default() }.render(Colour::Off);
        assert!(printed.contains("fault") && printed.contains("^^^^^"), "{printed}");
        assert!(printed.lines().all(|line| line.chars().count() <= TEXT_WIDTH), "{printed}");
    }

    #[test]
    fn an_underline_stays_in_place_after_tabs_wide_characters_and_controls() {
        let file = file("\t界\u{1b} fault x");
        let start = file.text.find("fault").unwrap();
        let printed = Excerpt::span(&file, start..start + "fault".len()).render(Colour::Off);
        assert!(printed.ends_with("1 |     界␛ fault x\n  |         ^^^^^"), "{printed}");
    }

    #[test]
    fn the_only_escape_codes_are_those_of_colours() {
        let text = "a \u{1b}[2J \u{9b}2J b";
        let mut excerpt = Excerpt::line(&SourceFile { name: text.into(), text: text.into() }, 1);
        excerpt.labels = vec![text.into()];
        let footnotes = vec![Footnote { name: "help", text: text.into() }];
        let diagnostic = Diagnostic { title: text.into(), excerpts: vec![excerpt], footnotes, ..Diagnostic::default() };

        assert!(!diagnostic.render(Colour::Off).contains(['\u{1b}', '\u{9b}']));
        let coloured = diagnostic.render(Colour::On);
        assert!(coloured.starts_with('\u{1b}'));
        assert_eq!(coloured.matches("a ␛[2J \u{fffd}2J b").count(), 5, "{coloured}");
    }
}
