//! Text in a figure: its fonts, its sizes, and how wide it is.

use super::geometry::Point;
use super::theme::Color;

/// The font size of labels, and of numbers that have enough space.
pub const NORMAL_SIZE: f32 = 12.0;
/// The font size of lane numbers, line numbers and remarks.
pub const SMALL_SIZE: f32 = 10.5;
/// The font size of array indices.
pub const INDEX_SIZE: f32 = 9.5;

/// The width of every character of the monospaced font, as a fraction of the font size.
const ADVANCE: f32 = 0.6;
/// A shortened text keeps at least its first character, the ellipsis and its last character.
const MIN_CHARACTERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Font {
    /// For code and numbers.
    Mono,
    /// For prose.
    Sans,
    /// The heavier weight of `Sans`.
    Bold,
}

/// Which part of a text lies on its anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Start,
    Middle,
    End,
}

/// One line of text.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub content: String,
    /// Its y is halfway up the line. `align` says what its x is.
    pub anchor: Point,
    pub align: Align,
    pub font: Font,
    pub size: f32,
    pub color: Color,
}

/// What a text looks like, wherever it stands.
#[derive(Clone, Copy)]
pub struct TextStyle {
    pub font: Font,
    pub size: f32,
    pub color: Color,
}

impl TextStyle {
    pub fn mono(size: f32, color: Color) -> Self {
        Self { font: Font::Mono, size, color }
    }

    pub fn sans(size: f32, color: Color) -> Self {
        Self { font: Font::Sans, size, color }
    }
}

/// The width of a text in the monospaced font. Prose in the other fonts is narrower than this.
pub fn text_width(text: &str, size: f32) -> f32 {
    text.chars().count() as f32 * size * ADVANCE
}

/// A close estimate of the width of a text in the font for prose.
pub fn prose_width(text: &str, size: f32) -> f32 {
    let advance = |character| match character {
        ' ' | ',' | '.' | ':' | '\'' | 'i' | 'j' | 'l' => 0.28,
        'f' | 'r' | 't' => 0.38,
        'm' | 'w' | 'M' | 'W' => 0.9,
        'A'..='Z' => 0.7,
        _ => ADVANCE,
    };
    text.chars().map(advance).sum::<f32>() * size
}

/// Cuts the middle out of a text that is wider than `max_width`.
pub fn shorten_to_width(text: &str, size: f32, max_width: f32) -> String {
    shorten(text, (max_width / (size * ADVANCE)) as usize)
}

/// Cuts the middle out of a text that has too many characters. Cut to seven, `histogram` becomes `his…ram`.
pub fn shorten(text: &str, max_characters: usize) -> String {
    let max_characters = max_characters.max(MIN_CHARACTERS);
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= max_characters {
        return text.into();
    }

    let start = &characters[..max_characters / 2];
    let end = &characters[characters.len() - (max_characters - 1) / 2..];
    start.iter().chain(&['…']).chain(end).collect()
}

#[cfg(test)]
mod tests {
    use super::shorten;

    #[test]
    fn a_long_text_loses_its_middle() {
        assert_eq!(shorten("histogram", 9), "histogram");
        assert_eq!(shorten("histogram", 7), "his…ram");
        assert_eq!(shorten("histogram", 6), "his…am");
        assert_eq!(shorten("histogram", 0), "h…m");
    }
}
