//! Colours shader source. One set of words serves all languages.

use super::theme::{Color, Theme};
use crate::files::SourceFile;
use crate::files::syntax::{self, Dialect, Token, TokenKind};

/// The words are separated by spaces.
const KEYWORDS: &str = "fn let var const override struct alias enable requires if else for while do loop continuing \
    switch case default break continue return true false void bool int uint float half double static groupshared \
    shared uniform buffer layout cbuffer in out inout typedef import define include i32 u32 f32 f16 i64 u64 array \
    atomic ptr pragma kernel template typename namespace unsigned globallycoherent row_major column_major \
    unless goto fallthrough unreachable undefined i8 u8 i16 u16 f64";

/// A word that goes on with a digit after one of these is a type, such as `vec4` or `float3x3`.
const TYPE_PREFIXES: [&str; 9] = ["vec", "uvec", "ivec", "mat", "uint", "int", "float", "half", "bool"];

/// The names of wave operations, atomics and barriers start with one of these.
const WAVE_CALL_PREFIXES: [&str; 13] = [
    "subgroup",
    "quad",
    "Wave",
    "Quad",
    "atomic",
    "Interlocked",
    "workgroupBarrier",
    "storageBarrier",
    "textureBarrier",
    "controlBarrier",
    "memoryBarrier",
    "GroupMemoryBarrier",
    "barrier",
];
/// The wave operations of SPIR-V assembly start with this.
const SPIRV_WAVE_PREFIX: &str = "OpGroup";

const TAB: &str = "    ";

/// Text in one colour, from the end of the run before.
pub struct ColorRun {
    pub end: usize,
    pub color: Color,
}

/// A piece of one line.
pub struct ColoredText {
    pub text: String,
    pub color: Color,
}

/// The runs cover the text, in order.
pub fn color_runs(text: &str, dialect: Dialect, theme: &Theme) -> Vec<ColorRun> {
    let mut runs = Vec::new();
    for token in syntax::tokens(text, dialect) {
        let end = token.span.end;
        runs.push(ColorRun { end, color: token_color(&token, &text[end..], theme) });
    }
    runs.push(ColorRun { end: text.len(), color: theme.text });
    runs
}

/// The pieces of each line of a file, with spaces for its tabs.
pub fn colored_lines(file: &SourceFile, theme: &Theme) -> Vec<Vec<ColoredText>> {
    let text = file.text.trim_end();
    let mut lines = Vec::new();
    let mut line: Vec<ColoredText> = Vec::new();
    let mut start = 0;
    for ColorRun { end, color } in color_runs(text, Dialect::of_file(&file.name), theme) {
        for (index, piece) in text[start..end].split('\n').enumerate() {
            if index > 0 {
                lines.push(std::mem::take(&mut line));
            }
            let piece = piece.replace('\t', TAB);
            match line.last_mut() {
                Some(last) if last.color == color => last.text += &piece,
                _ if piece.is_empty() => {}
                _ => line.push(ColoredText { text: piece, color }),
            }
        }
        start = end;
    }
    lines.push(line);
    lines
}

/// `rest` is the source after the token.
fn token_color(token: &Token, rest: &str, theme: &Theme) -> Color {
    match token.kind {
        TokenKind::Comment => theme.comment,
        TokenKind::Number | TokenKind::String => theme.number,
        TokenKind::Symbol => theme.text_dim,
        TokenKind::Word if is_keyword(token.text) || is_sized_type(token.text) => theme.keyword,
        TokenKind::Word if is_wave_call(token.text, rest) => theme.wave_call,
        TokenKind::Word => theme.text,
    }
}

fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == word)
}

fn is_sized_type(word: &str) -> bool {
    let mut suffixes = TYPE_PREFIXES.iter().filter_map(|prefix| word.strip_prefix(prefix));
    suffixes.any(|suffix| suffix.starts_with(|character: char| character.is_ascii_digit()))
}

fn is_wave_call(word: &str, rest: &str) -> bool {
    let is_called = rest.starts_with('(');
    word.starts_with(SPIRV_WAVE_PREFIX)
        || (is_called && WAVE_CALL_PREFIXES.iter().any(|prefix| word.starts_with(prefix)))
}
