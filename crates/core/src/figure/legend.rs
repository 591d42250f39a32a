//! What can stand under a picture: a legend that says what its colours and marks mean, and a caption.

use super::cells::{Cell, Fit, MAX_CELL_RADIUS, NEUTRAL_SHADE, State, draw_cell};
use super::dashes::Pen;
use super::drawing::{Figure, MARGIN, Stroke};
use super::geometry::Rect;
use super::text::{Align, SMALL_SIZE, TextStyle, prose_width};
use super::theme::{Color, Theme};

/// The height of each line of a legend.
pub const LEGEND_LINE_HEIGHT: f32 = 22.0;
const MEANING_SIZE: f32 = 11.0;
const SWATCH_WIDTH: f32 = 22.0;
const SWATCH_HEIGHT: f32 = 15.0;
/// A swatch of several colours has at most this many, and each is a strip of this width.
const MAX_STRIPS: usize = 8;
const STRIP_WIDTH: f32 = 6.0;
const SHADE_STRIPS: usize = 4;
/// The space between a swatch and its meaning, and that between two entries.
const MEANING_GAP: f32 = 6.0;
const ENTRY_GAP: f32 = 16.0;

const CAPTION_SIZE: f32 = 13.0;
const CAPTION_LINE_HEIGHT: f32 = 19.0;
/// The y of a caption's text, from the top of its line.
const CAPTION_TEXT_Y: f32 = 10.0;

/// A sample of something that a figure holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Swatch {
    /// A cell in a state.
    State(State),
    /// A cell that the selected value was computed from.
    Lit,
    /// A cell that is at fault.
    Marked,
    /// An undefined cell that is used.
    Harmful,
    /// A cell with a NaN or an infinity.
    NotFinite,
    /// The shades of cells, from the lowest value to the highest.
    Shades,
    /// The colours of the first so many groups.
    Groups(usize),
    /// The colours of [`Theme::spectrum_fill`].
    Spectrum,
    Fill(Color),
    Line(Stroke),
    Dashes(Stroke),
}

/// A swatch, and what it means.
#[derive(Clone, Debug, PartialEq)]
pub struct LegendEntry {
    pub swatch: Swatch,
    pub meaning: String,
}

impl LegendEntry {
    pub fn new(swatch: Swatch, meaning: impl Into<String>) -> Self {
        Self { swatch, meaning: meaning.into() }
    }
}

/// The entries side by side, on as many lines as they need in `width`. A figure has its own in
/// [`Notes::legend`](super::Notes::legend).
pub fn legend(entries: &[LegendEntry], width: f32, theme: &Theme) -> Figure {
    let style = TextStyle::sans(MEANING_SIZE, theme.text_dim);
    let mut figure = Figure::new(width, 0.0);
    let mut x = MARGIN;
    for LegendEntry { swatch, meaning } in entries {
        let sample = sample(*swatch, theme);
        let meaning_offset = sample.width + MEANING_GAP;
        let entry_width = meaning_offset + prose_width(meaning, MEANING_SIZE);
        if figure.height == 0.0 || x + entry_width > width - MARGIN {
            figure.height += LEGEND_LINE_HEIGHT;
            x = MARGIN;
        }

        let y = figure.height - LEGEND_LINE_HEIGHT / 2.0;
        figure.place(sample, [x, y - SWATCH_HEIGHT / 2.0]);
        figure.text([x + meaning_offset, y], Align::Start, meaning, style);
        figure.width = figure.width.max(x + entry_width);
        x = (x + entry_width + ENTRY_GAP).round();
    }
    figure
}

fn sample(swatch: Swatch, theme: &Theme) -> Figure {
    let rect = Rect::new(0.0, 0.0, SWATCH_WIDTH, SWATCH_HEIGHT);
    let [_, y] = rect.center();
    let in_state = |state| match state {
        State::Undefined => Cell::undefined(),
        State::Unchanged => Cell { state, ..Cell::with_text("7") },
        _ => Cell::empty(state),
    };

    let mut figure = Figure::new(SWATCH_WIDTH, SWATCH_HEIGHT);
    let mut cell = |cell: Cell, fit| draw_cell(&mut figure, &cell, rect, NEUTRAL_SHADE, fit, theme);
    let with_text = Fit::Horizontal { size: SMALL_SIZE };
    match swatch {
        Swatch::State(state) => cell(in_state(state), with_text),
        Swatch::Lit => cell(Cell { lit: true, ..Cell::empty(State::Set) }, with_text),
        Swatch::Marked => cell(Cell { marked: true, ..Cell::empty(State::Set) }, with_text),
        Swatch::Harmful => cell(Cell { harmful: true, ..Cell::undefined() }, with_text),
        Swatch::NotFinite => cell(Cell { not_finite: true, ..Cell::empty(State::Set) }, Fit::NoText),
        Swatch::Shades => return strips(SHADE_STRIPS, |nth| theme.shade(nth as f32 / (SHADE_STRIPS - 1) as f32)),
        Swatch::Groups(count) => return strips(count.min(MAX_STRIPS), |nth| theme.group_fill(nth)),
        Swatch::Spectrum => return strips(MAX_STRIPS, |nth| theme.spectrum_fill(nth as f32 / (MAX_STRIPS - 1) as f32)),
        Swatch::Fill(color) => figure.fill(rect, MAX_CELL_RADIUS.min(SWATCH_HEIGHT / 4.0), color),
        Swatch::Line(stroke) => figure.line([[0.0, y], [SWATCH_WIDTH, y]], stroke),
        Swatch::Dashes(stroke) => figure.line([[0.0, y], [SWATCH_WIDTH, y]], Pen { stroke, is_dashed: true }),
    }
    figure
}

/// A swatch of several colours, side by side.
fn strips(count: usize, color_of: impl Fn(usize) -> Color) -> Figure {
    let width = STRIP_WIDTH.max((SWATCH_WIDTH / count.max(1) as f32).round());
    let mut figure = Figure::new(width * count as f32, SWATCH_HEIGHT);
    for nth in 0..count {
        figure.fill(Rect::new(nth as f32 * width, 0.0, width, SWATCH_HEIGHT), 0.0, color_of(nth));
    }
    figure
}

/// A text, broken into lines that fit a picture of the given width.
pub fn caption(text: &str, width: f32, theme: &Theme) -> Figure {
    paragraph(text, width, TextStyle::sans(CAPTION_SIZE, theme.text))
}

/// Like a caption, but quieter. It is for what a picture says about itself.
pub(super) fn remark(text: &str, width: f32, theme: &Theme) -> Figure {
    paragraph(text, width, TextStyle::sans(MEANING_SIZE, theme.text_dim))
}

fn paragraph(text: &str, width: f32, style: TextStyle) -> Figure {
    let mut figure = Figure::new(width, 0.0);
    for line in wrap(text, style.size, width - 2.0 * MARGIN) {
        figure.text([MARGIN, figure.height + CAPTION_TEXT_Y], Align::Start, line, style);
        figure.height += CAPTION_LINE_HEIGHT;
    }
    figure
}

/// Breaks prose between words.
pub(super) fn wrap(text: &str, size: f32, max_width: f32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if prose_width(&format!("{line} {word}"), size) < max_width => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}
