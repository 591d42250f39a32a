//! Colours shader source. One set of words serves all languages.

use std::ops::Range;
use std::sync::Arc;

use egui::text::{LayoutJob, TextFormat};
use lanescope_core::figure::{Color, Font, Theme};
use lanescope_core::files::syntax::{self, Dialect, Token, TokenKind};

use crate::app::style::{CODE_SIZE, color, font};

pub const LINE_HEIGHT: f32 = 20.0;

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

/// Keeps the colours of the last text, so that it is not split into tokens again in each frame.
#[derive(Default)]
pub struct Cache {
    last: Option<Arc<Listing>>,
}

impl Cache {
    pub fn listing(&mut self, text: &str, dialect: Dialect, theme: &Theme) -> Arc<Listing> {
        self.last.take_if(|last| last.is_dark != theme.dark || last.dialect != dialect || last.text != text);
        self.last.get_or_insert_with(|| Arc::new(Listing::new(text, dialect, theme))).clone()
    }
}

/// A text, with its lines and its colours.
pub struct Listing {
    pub text: String,
    /// The bytes of each line, without its line break. There is at least one.
    pub lines: Vec<Range<usize>>,
    /// They cover the text, in order.
    runs: Vec<Run>,
    dialect: Dialect,
    is_dark: bool,
}

/// Text in one colour, from the end of the run before.
struct Run {
    end: usize,
    color: Color,
}

impl Listing {
    fn new(text: &str, dialect: Dialect, theme: &Theme) -> Self {
        let mut runs = Vec::new();
        for token in syntax::tokens(text, dialect) {
            let end = token.span.end;
            runs.push(Run { end, color: token_color(&token, &text[end..], theme) });
        }
        runs.push(Run { end: text.len(), color: theme.text });

        let mut lines = Vec::new();
        let mut start = 0;
        for line in text.split('\n') {
            lines.push(start..start + line.len());
            start += line.len() + 1;
        }
        Self { text: text.into(), lines, runs, dialect, is_dark: theme.dark }
    }

    /// Some bytes of the text in their colours, ready to be laid out.
    pub fn job(&self, bytes: Range<usize>) -> LayoutJob {
        let mut job = LayoutJob { keep_trailing_whitespace: true, ..LayoutJob::default() };
        let mut done = bytes.start;
        for run in &self.runs[self.runs.partition_point(|run| run.end < bytes.start)..] {
            let end = run.end.min(bytes.end);
            if end > done || bytes.is_empty() {
                job.append(&self.text[done..end], 0.0, text_format(run.color));
            }
            done = end;
            if done == bytes.end {
                break;
            }
        }
        job
    }

    /// The bytes of a line, counted from 1.
    pub fn line(&self, line: u32) -> Option<Range<usize>> {
        self.lines.get(line.checked_sub(1)? as usize).cloned()
    }
}

pub fn text_format(text_color: Color) -> TextFormat {
    TextFormat {
        font_id: font(Font::Mono, CODE_SIZE),
        color: color(text_color),
        line_height: Some(LINE_HEIGHT),
        valign: egui::Align::Center,
        ..TextFormat::default()
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_text_is_coloured_again_in_another_dialect() {
        // Block comments nest only in WGSL.
        let text = "/* /* */ x";
        let theme = &Theme::DARK;
        let mut cache = Cache::default();
        let mut color_of_x = |dialect| cache.listing(text, dialect, theme).job(9..10).sections[0].format.color;
        assert_eq!(color_of_x(Dialect::C), color(theme.text));
        assert_eq!(color_of_x(Dialect::Wgsl), color(theme.comment));
    }
}
