//! Prints an error or a finding as a compiler would: a title, source lines with the fault underlined, and notes.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::source_file::SourceFile;

/// A source line that is wider than this is cut around the underlined part.
const MAX_WIDTH: usize = 120;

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
    /// The words that are printed beside the underline.
    pub label: Option<String>,
}

impl Excerpt {
    /// Underlines a whole line, without its indentation.
    pub fn line(file: &SourceFile, line: u32) -> Self {
        let text = file.line(line).trim_end();
        let indent = text.len() - text.trim_start().len();
        Self { file: file.name.clone(), line, text: text.into(), span: indent..text.len(), label: None }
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
        let mut excerpt = Self::line(file, file.line_number(span.start));
        let start = excerpt.byte_of_column(file.column(span.start));
        excerpt.span = start..excerpt.text.floor_char_boundary(start + span.len());
        excerpt
    }

    fn byte_of_column(&self, column: u32) -> usize {
        let found = self.text.char_indices().nth(column.saturating_sub(1) as usize);
        found.map_or(self.text.len(), |(offset, _)| offset)
    }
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
        let mut title = level.primary_title(&self.title);
        if let Some(code) = &self.code {
            title = title.id(code);
        }
        let mut group = Group::with_title(title);
        for excerpt in &self.excerpts {
            let underline = AnnotationKind::Primary.span(excerpt.span.clone()).label(excerpt.label.as_deref());
            let snippet = Snippet::source(&excerpt.text).path(&excerpt.file).line_start(excerpt.line as usize);
            group = group.element(snippet.annotation(underline));
        }
        for footnote in &self.footnotes {
            group = group.element(Level::HELP.with_name(footnote.name).message(&footnote.text));
        }
        let renderer = match colour {
            Colour::Off => Renderer::plain(),
            Colour::On => Renderer::styled(),
        };
        renderer.term_width(MAX_WIDTH).render(&[group])
    }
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
        assert!(printed.lines().all(|line| line.chars().count() <= MAX_WIDTH), "{printed}");
    }

    #[test]
    fn only_coloured_text_has_escape_codes() {
        let diagnostic = Diagnostic { title: "a \u{1b}[2J b".into(), ..Diagnostic::default() };
        assert!(!diagnostic.render(Colour::Off).contains('\u{1b}'));
        assert!(diagnostic.render(Colour::On).starts_with('\u{1b}'));
    }
}
