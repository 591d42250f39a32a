//! Fits a label into the space before the columns.
//!
//! A label that is too wide gets a smaller font and more lines. If that is not enough, it loses what stands in its
//! innermost brackets, then in the next, and at last its middle: `tile[at(t + 1)]`, `tile[at(…)]`, `tile[…]`.

use crate::figure::drawing::Figure;
use crate::figure::text::{Align, SMALL_SIZE, TextStyle, shorten, text_width};
use crate::figure::theme::Color;

/// Where labels start. The line number stands before them.
pub const LABEL_X: f32 = 47.0;
const ONE_LINE_SIZE: f32 = 11.5;
const LINE_HEIGHT: f32 = 12.0;
/// Labels get this many characters on a line, even where they then reach into the columns.
const MIN_CHARACTERS: usize = 6;
/// Shorter lines than this break most names.
const MIN_READABLE_CHARACTERS: usize = 14;

/// A label, broken into lines.
pub struct Label {
    lines: Vec<String>,
    size: f32,
    /// The width that it would take on one line.
    pub full_width: f32,
    /// Whether it has lost some of its text, or is broken into lines too short to read.
    pub is_cramped: bool,
}

impl Label {
    pub fn fit(text: &str, space: f32, max_lines: usize) -> Self {
        let full_width = text_width(text, ONE_LINE_SIZE);
        if full_width <= space {
            return Self { lines: vec![text.into()], size: ONE_LINE_SIZE, full_width, is_cramped: false };
        }
        let line_length = ((space / text_width(" ", SMALL_SIZE)) as usize).max(MIN_CHARACTERS);
        let needed_lines = wrap(text, line_length).len();
        let is_cramped = needed_lines > if line_length < MIN_READABLE_CHARACTERS { 1 } else { max_lines };
        Self { lines: fitted_lines(text, line_length, max_lines), size: SMALL_SIZE, full_width, is_cramped }
    }

    pub fn height(&self) -> f32 {
        self.lines.len() as f32 * LINE_HEIGHT
    }

    /// The y of its first line, if its middle is at `middle`.
    pub fn first_line_y(&self, middle: f32) -> f32 {
        middle - (self.height() - LINE_HEIGHT) / 2.0
    }

    pub fn draw(&self, figure: &mut Figure, middle: f32, color: Color) {
        for (nth, line) in self.lines.iter().enumerate() {
            let y = self.first_line_y(middle) + nth as f32 * LINE_HEIGHT;
            figure.text([LABEL_X, y], Align::Start, line, TextStyle::mono(self.size, color));
        }
    }
}

fn fitted_lines(text: &str, line_length: usize, max_lines: usize) -> Vec<String> {
    let mut lines = wrap(text, line_length);
    let mut text = text.to_owned();
    while lines.len() > max_lines
        && let Some(shorter) = without_innermost(&text)
    {
        text = shorter;
        lines = wrap(&text, line_length);
    }
    if lines.len() > max_lines {
        let rest = lines.split_off(max_lines - 1).join(" ");
        lines.push(shorten(&rest, line_length));
    }
    lines
}

/// Puts an ellipsis into the deepest pair of brackets that holds more than one character. Of several it takes the
/// last, so the target of an assignment stays longest.
fn without_innermost(text: &str) -> Option<String> {
    let mut openings = Vec::new();
    let mut deepest = None;
    let mut greatest_depth = 0;
    for (offset, character) in text.char_indices() {
        if matches!(character, '(' | '[') {
            openings.push(offset + 1);
        } else if matches!(character, ')' | ']')
            && let Some(start) = openings.pop()
            && text[start..offset].chars().count() > 1
            && openings.len() >= greatest_depth
        {
            greatest_depth = openings.len();
            deepest = Some(start..offset);
        }
    }
    let inside = deepest?;
    Some(format!("{}…{}", &text[..inside.start], &text[inside.end..]))
}

/// Breaks a text into lines of at most `line_length` characters.
fn wrap(text: &str, line_length: usize) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let mut rest = &characters[..];
    let mut lines = Vec::new();
    while rest.len() > line_length {
        let (line, after) = rest.split_at(break_position(rest, line_length));
        lines.push(line.iter().collect::<String>().trim_end().into());
        rest = after.strip_prefix(&[' ']).unwrap_or(after);
    }
    lines.push(rest.iter().collect());
    lines
}

/// The last place for a break: after a comma or an `=` if the rest then fits a line, or else between tokens, or else
/// between the words of a name, or else anywhere.
fn break_position(text: &[char], line_length: usize) -> usize {
    let is_between_tokens = |&at: &usize| {
        let is_after_call = at > 1 && text[at - 1] == '(' && text[at - 2].is_alphanumeric();
        matches!(text[at], ' ' | '.' | '[') || text[at - 1] == ',' || (is_after_call && !matches!(text[at], '…' | ')'))
    };
    let is_between_words =
        |&at: &usize| text[at - 1] == '_' || (text[at - 1].is_lowercase() && text[at].is_uppercase());
    let mut places = (1..=line_length).rev();
    let is_between_operands = |&at: &usize| text[at] == ' ' && matches!(text[at - 1], ',' | '=');
    let ends_text = |&at: &usize| text.len() - at - 1 <= line_length;
    if let Some(at) = places.clone().find(is_between_operands).filter(ends_text) {
        return at;
    }
    // `id.x` stays whole, unless that leaves half of the line empty.
    let keeps_members = |&at: &usize| text[at] != '.' && 2 * at > line_length;
    let mut token_breaks = places.clone().filter(is_between_tokens);
    let between_tokens = token_breaks.clone().find(keeps_members).or(token_breaks.next());
    // A name that is longer than a line must be broken anyway, so it may as well start on this one.
    let next_fits = |&at: &usize| {
        let last = at + line_length + usize::from(text[at] == ' ');
        last >= text.len() || (at + 1..=last).any(|next| is_between_tokens(&next))
    };
    between_tokens.filter(next_fits).or(places.find(is_between_words)).or(between_tokens).unwrap_or(line_length)
}

#[cfg(test)]
mod tests {
    use super::fitted_lines;

    #[test]
    fn a_long_label_is_broken_between_tokens_and_then_between_words() {
        assert_eq!(fitted_lines("below = subgroupShuffleUp(sum, d)", 26, 3), ["below =", "subgroupShuffleUp(sum, d)"]);
        assert_eq!(fitted_lines("s = subgroupInclusiveAdd(x)", 14, 3), ["s = subgroup", "InclusiveAdd(", "x)"]);
        assert_eq!(fitted_lines("c[g.y * p.n + g.x] = acc", 17, 3), ["c[g.y * p.n +", "g.x] = acc"]);
    }

    #[test]
    fn a_label_with_too_few_lines_loses_its_innermost_brackets_and_then_its_middle() {
        let text = "tile[t] = tile[at(t + 1)]";
        assert_eq!(fitted_lines(text, 22, 1), ["tile[t] = tile[at(…)]"]);
        assert_eq!(fitted_lines(text, 18, 1), ["tile[t] = tile[…]"]);
        assert_eq!(fitted_lines(text, 11, 1), ["tile[…le[…]"]);
    }
}
