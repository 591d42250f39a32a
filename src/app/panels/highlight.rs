//! Colours source text.

use std::sync::Arc;

use egui::text::{LayoutJob, TextFormat};
use egui::{Galley, Ui};

use crate::app::style::{CODE, color, font};
use lanescope_core::figure::{Color, Font, Theme};
use lanescope_core::files::syntax::{self, Dialect, Token, TokenKind};

const KEYWORDS: &str = "fn let var const override struct alias enable requires if else for while do loop continuing switch case default \
    break continue return true false void bool int uint float half double static groupshared shared uniform buffer layout \
    cbuffer in out inout typedef import define include i32 u32 f32 f16 i64 u64 array atomic ptr";
const TYPES: [&str; 9] = ["vec", "uvec", "ivec", "mat", "uint", "int", "float", "half", "bool"];
const WAVE_CALLS: [&str; 10] = [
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

/// The last text that was laid out, and whether its theme was dark.
#[derive(Default)]
pub struct Cache(Option<(bool, LayoutJob)>);

fn tint(token: &Token, after: &str, theme: &Theme) -> Color {
    let sized_type = |prefix: &&str| {
        token.text.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    match token.kind {
        TokenKind::Comment => theme.comment,
        TokenKind::Number | TokenKind::String => theme.number,
        TokenKind::Symbol => theme.text_dim,
        TokenKind::Word if KEYWORDS.split(' ').any(|keyword| keyword == token.text) || TYPES.iter().any(sized_type) => {
            theme.keyword
        }
        TokenKind::Word
            if token.text.starts_with("OpGroup")
                || after.starts_with('(') && WAVE_CALLS.iter().any(|prefix| token.text.starts_with(prefix)) =>
        {
            theme.wave_call
        }
        TokenKind::Word => theme.text,
    }
}

impl Cache {
    pub fn galley(&mut self, ui: &Ui, text: &str, nested_comments: bool, theme: &Theme) -> Arc<Galley> {
        let known = self.0.take().filter(|(dark, job)| *dark == theme.dark && job.text == text);
        let (_, job) = self.0.insert(known.unwrap_or_else(|| {
            let format = |tint| TextFormat {
                font_id: font(Font::Mono, CODE),
                color: color(tint),
                line_height: Some(19.0),
                valign: egui::Align::Center,
                ..TextFormat::default()
            };
            let (mut job, mut end) = (LayoutJob::default(), 0);
            let dialect = if nested_comments { Dialect::Wgsl } else { Dialect::C };
            for token in syntax::tokens(text, dialect) {
                job.append(&text[end..token.span.end], 0.0, format(tint(&token, &text[token.span.end..], theme)));
                end = token.span.end;
            }
            job.append(&text[end..], 0.0, format(theme.text));
            (theme.dark, job)
        }));
        ui.ctx().fonts_mut(|fonts| fonts.layout_job(job.clone()))
    }
}
