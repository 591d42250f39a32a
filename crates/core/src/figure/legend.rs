//! What can stand under an exported picture: a key to the kinds of cell, and a caption.

use super::cells::{Cell, Fit, NEUTRAL_SHADE, State, draw_cell};
use super::drawing::{Figure, MARGIN};
use super::geometry::Rect;
use super::text::{Align, SMALL_SIZE, TextStyle, text_width};
use super::theme::Theme;

const LEGEND_HEIGHT: f32 = 32.0;
/// The first sample cell. The others differ only in x.
const FIRST_SAMPLE: Rect = Rect { x: MARGIN, y: 6.0, width: 26.0, height: 18.0 };
/// The distance from the left edge of a sample to its meaning.
const MEANING_OFFSET: f32 = 32.0;
/// The width of an entry without the text of its meaning: the sample, and the gaps on both sides of that text.
const ENTRY_WIDTH: f32 = 44.0;

const CAPTION_SIZE: f32 = 13.0;
const CAPTION_LINE_HEIGHT: f32 = 19.0;
/// The y of a caption's text, from the top of its line.
const CAPTION_TEXT_Y: f32 = 10.0;

struct Entry {
    sample: Cell,
    meaning: &'static str,
}

fn entries() -> [Entry; 6] {
    let seven = || Cell::with_text("7");
    [
        Entry { sample: seven(), meaning: "set" },
        Entry { sample: Cell { state: State::Unchanged, ..seven() }, meaning: "unchanged" },
        Entry { sample: Cell::empty(State::Inactive), meaning: "lane is off" },
        Entry { sample: Cell::undefined(), meaning: "undefined" },
        Entry { sample: Cell { lit: true, ..seven() }, meaning: "origin" },
        Entry { sample: Cell { marked: true, ..seven() }, meaning: "at fault" },
    ]
}

/// One line with a sample of each kind of cell, and its meaning.
pub fn legend(theme: &Theme) -> Figure {
    let style = TextStyle::sans(SMALL_SIZE, theme.text_dim);
    let [_, text_y] = FIRST_SAMPLE.center();

    let mut figure = Figure::new(0.0, LEGEND_HEIGHT);
    let mut x = FIRST_SAMPLE.x;
    for Entry { sample, meaning } in entries() {
        let rect = Rect { x, ..FIRST_SAMPLE };
        draw_cell(&mut figure, &sample, rect, NEUTRAL_SHADE, Fit::Horizontal { size: SMALL_SIZE }, theme);
        figure.text([x + MEANING_OFFSET, text_y], Align::Start, meaning, style);
        x += ENTRY_WIDTH + text_width(meaning, SMALL_SIZE);
    }
    figure.width = x;
    figure
}

/// A text, broken into lines that fit a picture of the given width.
pub fn caption(text: &str, width: f32, theme: &Theme) -> Figure {
    let style = TextStyle::sans(CAPTION_SIZE, theme.text);
    let mut figure = Figure::new(width, 0.0);
    for line in wrap(text, width - 2.0 * MARGIN) {
        figure.text([MARGIN, figure.height + CAPTION_TEXT_Y], Align::Start, line, style);
        figure.height += CAPTION_LINE_HEIGHT;
    }
    figure
}

/// Breaks a caption between words.
fn wrap(text: &str, max_width: f32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if text_width(line, CAPTION_SIZE) + text_width(word, CAPTION_SIZE) < max_width => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}
