//! Shader source in its colours, as egui lays it out.

use std::ops::Range;
use std::sync::Arc;

use egui::text::{LayoutJob, TextFormat};
use lanescope_core::figure::{Color, ColorRun, Font, Theme, color_runs};
use lanescope_core::files::syntax::Dialect;

use crate::app::style::{CODE_SIZE, color, font};

pub const LINE_HEIGHT: f32 = 20.0;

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
    runs: Vec<ColorRun>,
    dialect: Dialect,
    is_dark: bool,
}

impl Listing {
    fn new(text: &str, dialect: Dialect, theme: &Theme) -> Self {
        let runs = color_runs(text, dialect, theme);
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
