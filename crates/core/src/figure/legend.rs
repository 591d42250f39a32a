//! The caption and the key under a picture.

use super::cells::{Cell, Fit, State};
use super::grid::MARGIN;
use super::{Align, Figure, Font, Rect, SMALL, TEXT, Theme, text_width};

pub fn legend(theme: &Theme, width: f32, caption: Option<&str>, key: bool) -> Figure {
    let mut figure = Figure { width, ..Figure::default() };
    if key {
        let cell = |state, text: &str, lit| Cell { state, lines: vec![text.into()], lit, ..Cell::default() };
        let entries = [
            (cell(State::Set, "7", false), "set"),
            (cell(State::Unchanged, "7", false), "unchanged"),
            (cell(State::Inactive, "", false), "lane is off"),
            (cell(State::Undefined, "?", false), "undefined"),
            (cell(State::Set, "7", true), "origin"),
            (Cell { marked: true, ..cell(State::Set, "7", false) }, "at fault"),
        ];
        let mut x = MARGIN;
        for (cell, name) in entries {
            cell.draw(&mut figure, Rect::new(x, 6.0, 26.0, 18.0), 0.3, Fit::Across(SMALL), theme);
            figure.text([x + 32.0, 15.0], Align::Start, name, (Font::Sans, SMALL), theme.text_dim);
            x += 44.0 + text_width(name, SMALL);
        }
        (figure.width, figure.height) = (width.max(x), 32.0);
    }
    let mut lines: Vec<String> = Vec::new();
    for word in caption.unwrap_or_default().split_whitespace() {
        match lines
            .last_mut()
            .filter(|line| text_width(line, TEXT + 1.0) + text_width(word, TEXT + 1.0) < figure.width - 2.0 * MARGIN)
        {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.into()),
        }
    }
    for line in lines {
        figure.text([MARGIN, figure.height + 10.0], Align::Start, line, (Font::Sans, TEXT + 1.0), theme.text);
        figure.height += 19.0;
    }
    figure
}
