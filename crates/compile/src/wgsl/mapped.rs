//! Text that was put together from the author's files, and that knows where each of its parts came from.
//!
//! Every pass over WGSL turns one [`MappedText`] into another. So however many passes there were, an offset in the last
//! text leads straight to a line that the author wrote.

use std::ops::Range;
use std::sync::Arc;

use lanescope_core::base::error::Error;
use lanescope_core::files::SourceFile;
use lanescope_core::files::syntax::{self, Dialect, Token};

/// Some bytes of one of the author's files.
#[derive(Clone)]
pub struct Origin {
    pub file: Arc<SourceFile>,
    pub span: Range<usize>,
}

#[derive(Clone)]
pub struct MappedText {
    /// The name of the shader, for errors that belong to no line.
    pub name: String,
    pub text: String,
    /// In the order of the text. Each piece ends where the next starts.
    pieces: Vec<Piece>,
}

#[derive(Clone)]
struct Piece {
    start: usize,
    /// `None` for text that is in no file, such as the value of a define.
    origin: Option<Origin>,
    /// It is the text of its origin, byte for byte. Otherwise it stands for its origin as a whole, as an expanded macro
    /// stands for the macro's name.
    is_copy: bool,
}

impl Piece {
    /// The origin of the bytes of this piece that lie in `span`.
    fn origin_of(&self, span: &Range<usize>) -> Option<Origin> {
        let mut origin = self.origin.clone()?;
        if self.is_copy {
            let in_file = |offset: usize| (origin.span.start + offset.saturating_sub(self.start)).min(origin.span.end);
            origin.span = in_file(span.start)..in_file(span.end);
        }
        Some(origin)
    }
}

impl MappedText {
    pub fn empty(name: &str) -> Self {
        Self { name: name.into(), text: String::new(), pieces: Vec::new() }
    }

    pub fn of(file: SourceFile) -> Self {
        let name = file.name.clone();
        let text = file.text.clone();
        let origin = Origin { span: 0..text.len(), file: Arc::new(file) };
        Self { name, text, pieces: vec![Piece { start: 0, origin: Some(origin), is_copy: true }] }
    }

    /// The tokens that are not comments.
    pub fn tokens(&self) -> Vec<Token<'_>> {
        syntax::code(&self.text, Dialect::Wgsl)
    }

    /// Appends a part of another text.
    pub fn copy(&mut self, from: &Self, span: Range<usize>) {
        for piece in from.pieces.iter().skip(from.piece_at(span.start)).take_while(|piece| piece.start < span.end) {
            let start = self.text.len() + piece.start.saturating_sub(span.start);
            self.pieces.push(Piece { start, origin: piece.origin_of(&span), is_copy: piece.is_copy });
        }
        self.text += &from.text[span];
    }

    /// Appends text that stands for `origin`.
    pub fn write(&mut self, text: &str, origin: Option<Origin>) {
        self.pieces.push(Piece { start: self.text.len(), origin, is_copy: false });
        self.text += text;
    }

    /// Appends a line break, which ends any comment and keeps tokens apart.
    pub fn end_line(&mut self) {
        self.text.push('\n');
    }

    fn piece_at(&self, offset: usize) -> usize {
        self.pieces.partition_point(|piece| piece.start <= offset).saturating_sub(1)
    }

    /// Where a span of this text came from. If it came from several files, this is its first part.
    pub fn origin(&self, span: &Range<usize>) -> Option<Origin> {
        let mut origin = self.pieces.get(self.piece_at(span.start))?.origin_of(span)?;
        if let Some(last) = self.pieces[self.piece_at(span.end.saturating_sub(1))].origin_of(span)
            && Arc::ptr_eq(&last.file, &origin.file)
        {
            origin.span.end = origin.span.end.max(last.span.end);
        }
        Some(origin)
    }

    /// Places an error at the origin of a span, or just names the shader if the span has none.
    pub fn place(&self, error: Error, span: &Range<usize>) -> Error {
        match self.origin(span) {
            Some(origin) => error.at_span(&origin.file, origin.span),
            None => error.about(&self.name),
        }
    }

    /// Makes edits, which may be in any order. They overlap only in text with a mistake, where the first one counts.
    pub fn edited(&self, mut edits: Vec<Edit>) -> Self {
        edits.sort_by_key(|edit| edit.span.start);
        let mut editor = Editor::new(self);
        for edit in edits {
            if edit.span.start >= editor.copied {
                editor.replace(edit.span, &edit.text);
            }
        }
        editor.finish()
    }
}

/// A replacement of some bytes of a text.
pub struct Edit {
    span: Range<usize>,
    text: String,
}

impl Edit {
    pub fn new(span: Range<usize>, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    /// Overwrites a span with spaces.
    pub fn blank(span: Range<usize>) -> Self {
        Self { text: " ".repeat(span.len()), span }
    }
}

/// Copies a text with replacements, which must be made from its start to its end.
pub struct Editor<'t> {
    source: &'t MappedText,
    /// The bytes of `source` that have been dealt with.
    copied: usize,
    result: MappedText,
}

impl<'t> Editor<'t> {
    pub fn new(source: &'t MappedText) -> Self {
        Self { source, copied: 0, result: MappedText::empty(&source.name) }
    }

    /// Text that replaces nothing belongs to the line of the byte before it.
    pub fn replace(&mut self, span: Range<usize>, with: &str) {
        let first = if span.is_empty() {
            self.source.text.floor_char_boundary(span.start.saturating_sub(1))
        } else {
            span.start
        };
        self.result.copy(self.source, self.copied..span.start);
        self.result.write(with, self.source.origin(&(first..span.end)));
        self.copied = span.end;
    }

    pub fn insert(&mut self, offset: usize, addition: &str) {
        self.replace(offset..offset, addition);
    }

    /// Where a token that has not been copied yet will be.
    pub fn span_of(&self, token: &Token) -> Range<usize> {
        let start = self.result.text.len() + token.span.start - self.copied;
        start..start + token.span.len()
    }

    pub fn finish(mut self) -> MappedText {
        if self.copied < self.source.text.len() {
            self.result.copy(self.source, self.copied..self.source.text.len());
        }
        self.result
    }
}
