//! Colours shader source. One set of words serves all languages.

use std::sync::Arc;

use egui::text::{LayoutJob, TextFormat};
use egui::{Galley, Ui};
use lanescope_core::figure::{Color, Font, Theme};
use lanescope_core::files::syntax::{self, Dialect, Token, TokenKind};

use crate::app::style::{CODE_SIZE, color, font};

const LINE_HEIGHT: f32 = 19.0;

/// The words are separated by spaces.
const KEYWORDS: &str = "fn let var const override struct alias enable requires if else for while do loop continuing \
    switch case default break continue return true false void bool int uint float half double static groupshared \
    shared uniform buffer layout cbuffer in out inout typedef import define include i32 u32 f32 f16 i64 u64 array \
    atomic ptr";

/// A word that goes on with a digit after one of these is a type, such as `vec4` or `float3x3`.
const TYPE_PREFIXES: [&str; 9] = ["vec", "uvec", "ivec", "mat", "uint", "int", "float", "half", "bool"];

/// The names of wave operations, atomics and barriers start with one of these.
const WAVE_CALL_PREFIXES: [&str; 10] = [
    "subgroup",
    "quad",
    "Wave",
    "Quad",
    "atomic",
    "Interlocked",
    "workgroupBarrier",
    "storageBarrier",
    "GroupMemoryBarrier",
    "barrier",
];
/// The wave operations of SPIR-V assembly start with this.
const SPIRV_WAVE_PREFIX: &str = "OpGroup";

/// Keeps the colours of the last text, so that it is not split into tokens again in each frame.
#[derive(Default)]
pub struct Cache {
    last: Option<Coloured>,
}

struct Coloured {
    /// The text, with its colours.
    job: LayoutJob,
    is_dark: bool,
}

impl Cache {
    /// Lays out a text in the colours of its syntax.
    pub fn lay_out(&mut self, ui: &Ui, text: &str, dialect: Dialect, theme: &Theme) -> Arc<Galley> {
        self.last.take_if(|last| last.is_dark != theme.dark || last.job.text != text);
        let coloured =
            self.last.get_or_insert_with(|| Coloured { job: coloured_job(text, dialect, theme), is_dark: theme.dark });
        ui.ctx().fonts_mut(|fonts| fonts.layout_job(coloured.job.clone()))
    }
}

fn coloured_job(text: &str, dialect: Dialect, theme: &Theme) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut done = 0;
    for token in syntax::tokens(text, dialect) {
        // The blanks before a token go into its section.
        let end = token.span.end;
        job.append(&text[done..end], 0.0, text_format(token_color(&token, &text[end..], theme)));
        done = end;
    }
    job.append(&text[done..], 0.0, text_format(theme.text));
    job
}

fn text_format(text_color: Color) -> TextFormat {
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
