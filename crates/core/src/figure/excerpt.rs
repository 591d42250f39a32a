//! Lines of source, drawn to stand beside a picture.

use super::drawing::{Figure, MARGIN};
use super::geometry::Rect;
use super::syntax_colors::{ColoredText, colored_lines};
use super::text::{Align, SMALL_SIZE, TextStyle, text_width};
use super::theme::Theme;
use crate::base::span::Span;
use crate::files::SourceFile;

const CODE_SIZE: f32 = 11.5;
const LINE_HEIGHT: f32 = 17.0;
/// The row with the file's name.
const HEADER_HEIGHT: f32 = 28.0;
const NUMBER_GAP: f32 = 10.0;
const BOTTOM_MARGIN: f32 = 10.0;
/// A longer line goes on in the next row.
const MAX_CHARACTERS: usize = 100;

/// Draws those of `lines` that the file has. The `current` line gets a background.
pub fn excerpt(file: &SourceFile, lines: Span, current: Option<u32>, theme: &Theme) -> Figure {
    let all = colored_lines(file, theme);
    let last_number = (all.len() as u32).min(lines.end - 1);
    let numbers_right = MARGIN + text_width(&last_number.to_string(), SMALL_SIZE);

    let mut code = Figure::new(0.0, HEADER_HEIGHT);
    let mut current_area = None;
    for (number, pieces) in (1..).zip(&all).filter(|&(number, _)| lines.contains(number)) {
        let top = code.height;
        let style = TextStyle::mono(SMALL_SIZE, theme.text_faint);
        code.text([numbers_right, top + LINE_HEIGHT / 2.0], Align::End, number.to_string(), style);
        code.place(draw_line(pieces), [numbers_right + NUMBER_GAP, top]);
        if current == Some(number) {
            current_area = Some(Rect::new(0.0, top, 0.0, code.height - top));
        }
    }

    let name = file.short_name();
    let width = code.width.max(MARGIN + text_width(name, SMALL_SIZE)) + MARGIN;
    let mut figure = Figure::new(width, code.height + BOTTOM_MARGIN);
    figure.fill(Rect::new(0.0, 0.0, width, figure.height), 0.0, theme.panel);
    if let Some(area) = current_area {
        figure.fill(Rect { width, ..area }, 0.0, theme.current_line);
    }
    figure.text([MARGIN, HEADER_HEIGHT / 2.0], Align::Start, name, TextStyle::sans(SMALL_SIZE, theme.text_dim));
    figure.overlay(code);
    figure
}

fn draw_line(pieces: &[ColoredText]) -> Figure {
    let advance = text_width(" ", CODE_SIZE);
    let mut figure = Figure::new(0.0, LINE_HEIGHT);
    let mut column = 0;
    for piece in pieces {
        let characters: Vec<char> = piece.text.chars().collect();
        for chunk in characters.chunks(MAX_CHARACTERS) {
            if column + chunk.len() > MAX_CHARACTERS {
                figure.height += LINE_HEIGHT;
                column = 0;
            }
            let indent = chunk.iter().take_while(|character| character.is_whitespace()).count();
            let anchor = [(column + indent) as f32 * advance, figure.height - LINE_HEIGHT / 2.0];
            figure.text(
                anchor,
                Align::Start,
                String::from_iter(&chunk[indent..]),
                TextStyle::mono(CODE_SIZE, piece.color),
            );
            column += chunk.len();
            figure.width = figure.width.max(column as f32 * advance);
        }
    }
    figure
}
