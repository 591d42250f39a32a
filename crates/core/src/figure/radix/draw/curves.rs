//! The curves that lead keys to the bars of their digits.

use super::Sheet;
use crate::figure::drawing::{Figure, Item, Stroke};
use crate::figure::geometry::Point;
use crate::figure::radix::options::Side;
use crate::figure::radix::sort::spread;

/// With more keys than this, curves start from the keys that the step loads, or else from evenly spaced ones.
const MAX_CURVES: u32 = 64;
/// Curves with less height than this run together, so there are fewer.
const LOW_HEIGHT: f32 = 40.0;
const MAX_LOW_CURVES: u32 = 16;
const STRENGTH: f32 = 0.42;
const CURRENT_WIDTH: f32 = 2.4;

/// `tops` has the point at which the curves of each digit end.
pub fn draw(figure: &mut Figure, sheet: &Sheet, tops: &[Point]) {
    let Sheet { round, layout, .. } = sheet;
    // The curves turn above the tallest bar and drop from there, so that they cross no bar.
    let turn_y = tops.iter().map(|[_, y]| *y).fold(f32::INFINITY, f32::min);
    let start_y = layout.input.whole().bottom();
    let middle_y = (start_y + turn_y) / 2.0;
    let mut curve = |index: u32, width: f32, strength: f32| {
        let digit = round.digit.of(round.input[index as usize].bits);
        let start_x = layout.middle(index);
        let [x, end_y] = tops[digit];
        let stroke = Stroke { width, color: sheet.tint(digit, strength) };
        let points = [[start_x, start_y], [start_x, middle_y], [x, middle_y], [x, turn_y]];
        figure.items.push(Item::Curve { points, stroke });
        if end_y > turn_y {
            figure.line([[x, turn_y], [x, end_y]], stroke);
        }
    };

    let max_curves = if turn_y - start_y < LOW_HEIGHT { MAX_LOW_CURVES } else { MAX_CURVES };
    let mut faint: Vec<u32> = sheet.touched(Side::Input).collect();
    if faint.is_empty() || layout.key_count <= max_curves {
        faint = spread(layout.key_count, max_curves).collect();
    }
    for index in faint {
        curve(index, 1.0, STRENGTH);
    }
    if let Some(index) = sheet.current.as_ref().and_then(|current| current.index) {
        curve(index, CURRENT_WIDTH, 1.0);
    }
}
