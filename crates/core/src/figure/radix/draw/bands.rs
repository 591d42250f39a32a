//! The third stage: a band for each digit, over the places of the output that its keys go to.
//!
//! A band lies where a stable sort puts it, and its text is what the kernel wrote. A funnel joins it to its bar.

use super::{MAX_GROUP_BITS, RADIUS, Sheet, bold, first_that_fits, histogram, ink_on};
use crate::figure::drawing::{Figure, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::hit::Hit;
use crate::figure::radix::part::Part;
use crate::figure::radix::sort::Offsets;
use crate::figure::text::{Align, INDEX_SIZE, text_width};

const TEXT_SIZE: f32 = 11.5;
const SMALLEST_TEXT_SIZE: f32 = 8.5;
const TEXT_INSET: f32 = 8.0;
const GAP: f32 = 3.0;
/// Narrower bands have no gaps between them and no outlines.
const MIN_DETAILED_WIDTH: f32 = 8.0;
/// With more bands than this, few would have room for words, so all have just a number.
const MAX_WORDED_BANDS: usize = 8;
const MAX_DIVIDED_GROUPS: usize = 16;
/// The height of a notch, as a fraction of that of its band.
const NOTCH_FRACTION: f32 = 0.18;

/// How much of a digit's colour each part has.
const FUNNEL_STRENGTH: f32 = 0.16;
const LANE_STRENGTH: f32 = 0.08;
const WORKED_OUT_STRENGTH: f32 = 0.4;
/// A curved funnel is made of this many slices. They overlap, so that no seams show.
const FUNNEL_SLICES: u8 = 10;
const SLICE_OVERLAP: f32 = 0.8;

/// What is known of a digit's offset.
#[derive(Clone, Copy, PartialEq)]
enum Offset {
    /// The kernel keeps no table of offsets that the view knows.
    WorkedOut,
    Unwritten,
    Right,
    Wrong {
        group: usize,
        written: u64,
    },
}

pub fn draw(figure: &mut Figure, sheet: &Sheet) {
    let Sheet { round, layout, now, scene, .. } = sheet;
    let table = round.offsets.as_ref().map(|offsets| (offsets, offsets.table.reader(scene.trace, *now)));
    let mut wrong = Vec::new();
    let mut has_narrow_blanks = false;
    for digit in 0..round.digit.buckets() {
        let offset = match &table {
            None => Offset::WorkedOut,
            Some((offsets, read)) => {
                // While a scan is under way, an entry counts as written once it has its final value.
                let entry = |group| read(digit, group).filter(|&value| value == offsets.table.row(digit)[group]);
                let mut wrong_groups = offsets.wrong_groups(digit);
                let fault = wrong_groups.next().and_then(|group| Some(Offset::Wrong { group, written: entry(group)? }));
                fault.unwrap_or(if entry(0).is_some() { Offset::Right } else { Offset::Unwritten })
            }
        };

        let start = round.stable.starts[digit];
        let left = layout.edge(start);
        let width = layout.edge(start + round.stable.counts[digit]) - left;
        let gap = if width >= MIN_DETAILED_WIDTH { GAP.min(width / 8.0) } else { 0.0 };
        let rect = Rect { x: left + gap / 2.0, width: width - gap, ..layout.bands };
        if width > 0.0 {
            draw_funnel(figure, sheet, digit, rect);
            draw_band(figure, sheet, digit, rect, offset);
            figure.add_target(rect, target(sheet, digit, offset));
            has_narrow_blanks |= offset == Offset::Unwritten && rect.width < MIN_DETAILED_WIDTH;
        }
        if matches!(offset, Offset::Wrong { .. }) {
            wrong.push((rect, target(sheet, digit, offset)));
        }
    }
    if has_narrow_blanks && round.digit.bits > MAX_GROUP_BITS {
        figure.outline(layout.bands, 0.0, Stroke::dashed(sheet.theme.arrow));
    }
    for (rect, hit) in wrong {
        sheet.mark_wrong(figure, rect);
        figure.add_target(rect.grown(1.0), hit);
    }
}

/// What a digit's entry for a group should be.
fn expected(sheet: &Sheet, digit: usize, group: usize) -> u64 {
    sheet.round.offsets.as_ref().map_or(sheet.round.stable.starts[digit], |offsets| offsets.expected(digit, group))
}

fn target(sheet: &Sheet, digit: usize, offset: Offset) -> Hit {
    let (group, written) = match offset {
        Offset::WorkedOut | Offset::Unwritten => (0, None),
        Offset::Right => (0, Some(expected(sheet, digit, 0))),
        Offset::Wrong { group, written } => (group, Some(written)),
    };
    let has_groups = sheet.round.offsets.as_ref().is_some_and(|offsets| offsets.judged > 1);
    let workgroup = has_groups.then_some(group as u32);
    Hit::RadixPart(Part::Offset { digit: digit as u32, workgroup, written, expected: expected(sheet, digit, group) })
}

/// Draws the funnel from a digit's bar to its band, and the lane from there down to the output.
fn draw_funnel(figure: &mut Figure, sheet: &Sheet, digit: usize, band: Rect) {
    let Sheet { layout, round, .. } = sheet;
    let overhang = if layout.output.strip.is_some() { 0.0 } else { GAP };
    let lane_height = layout.output.whole().bottom() + overhang - band.y;
    let lane = Rect { height: lane_height, ..band };
    figure.fill(lane, radius(band), sheet.tint(digit, LANE_STRENGTH));

    let bar_width = histogram::bar_width(sheet);
    let bar_left = layout.left + layout.width * (digit as f32 + 0.5) / round.digit.buckets() as f32 - bar_width / 2.0;
    let top = layout.funnels_top;
    let height = band.y - top;
    let edges = |y: f32| {
        let fraction = ((y - top) / height).min(1.0);
        let eased = fraction * fraction * (3.0 - 2.0 * fraction);
        let left = bar_left + (band.x - bar_left) * eased;
        [[left, y], [left + bar_width + (band.width - bar_width) * eased, y]]
    };
    let slices = if round.digit.bits > MAX_GROUP_BITS { 1 } else { FUNNEL_SLICES };
    for slice in 0..slices {
        let y = |slice: u8| top + height * f32::from(slice) / f32::from(slices);
        let [top_left, top_right] = edges(y(slice));
        let [bottom_left, bottom_right] = edges(y(slice + 1) + SLICE_OVERLAP);
        figure.polygon([top_left, top_right, bottom_right, bottom_left], sheet.tint(digit, FUNNEL_STRENGTH));
    }
}

fn radius(band: Rect) -> f32 {
    if band.width >= MIN_DETAILED_WIDTH { RADIUS.min(band.width / 4.0) } else { 0.0 }
}

fn draw_band(figure: &mut Figure, sheet: &Sheet, digit: usize, rect: Rect, offset: Offset) {
    let Sheet { theme, round, .. } = sheet;
    let (strength, ink) = match offset {
        Offset::Unwritten => {
            if rect.width >= MIN_DETAILED_WIDTH {
                figure.outline(rect, radius(rect), Stroke::dashed(theme.arrow));
            }
            return;
        }
        Offset::WorkedOut => (WORKED_OUT_STRENGTH, theme.text),
        Offset::Right => (1.0, ink_on(sheet.color(digit))),
        Offset::Wrong { .. } => (FUNNEL_STRENGTH, theme.bad),
    };
    figure.fill(rect, radius(rect), sheet.tint(digit, strength));
    if rect.width < MIN_DETAILED_WIDTH {
        return;
    }
    if let Some(offsets) = &round.offsets {
        draw_dividers(figure, sheet, offsets, digit, rect);
    }

    let style = bold(TEXT_SIZE, ink);
    let wordings = wordings(sheet, digit, offset);
    let bare = wordings.last().cloned();
    if let Some(text) = first_that_fits(wordings, TEXT_SIZE, rect.width - 2.0 * TEXT_INSET) {
        figure.text([rect.x + TEXT_INSET, rect.center()[1]], Align::Start, text, style);
    } else if let Some(text) = bare {
        // Digits are about as wide in bold prose as in the code font.
        let fits = |&size: &f32| text_width(&text, size) + 3.0 <= rect.width;
        if let Some(size) = [TEXT_SIZE, INDEX_SIZE, SMALLEST_TEXT_SIZE].into_iter().find(fits) {
            figure.text(rect.center(), Align::Middle, text, bold(size, ink));
        }
    }
}

/// What a band says, from the longest wording to the bare number.
fn wordings(sheet: &Sheet, digit: usize, offset: Offset) -> Vec<String> {
    let round = sheet.round;
    let holds_ends = round.offsets.as_ref().is_some_and(|offsets| offsets.holds_ends);
    let verb = if holds_ends { "ends" } else { "starts" };
    if let Offset::Wrong { group, written } = offset {
        let expected = expected(sheet, digit, group);
        let whose = if group > 0 { format!("workgroup {group} ") } else { String::new() };
        let long = format!("{whose}{verb} at {written}, not {expected}");
        return vec![long, format!("{written}, not {expected}"), format!("{written}≠{expected}"), written.to_string()];
    }

    let value = expected(sheet, digit, 0);
    let medium = format!("{verb} at {value}");
    if round.digit.buckets() > MAX_WORDED_BANDS && !holds_ends {
        return vec![value.to_string()];
    }
    let long = match digit.checked_sub(1).filter(|_| !holds_ends) {
        Some(below) => format!("{medium} = {} + {}", round.stable.starts[below], round.stable.counts[below]),
        None => medium.clone(),
    };
    vec![long, medium, if holds_ends { format!("to {value}") } else { value.to_string() }]
}

/// Notches a band where each workgroup's keys start.
fn draw_dividers(figure: &mut Figure, sheet: &Sheet, offsets: &Offsets, digit: usize, band: Rect) {
    if offsets.judged > MAX_DIVIDED_GROUPS {
        return;
    }
    for group in 1..offsets.judged {
        let x = sheet.layout.edge(offsets.start(digit, group));
        if band.x < x && x < band.right() {
            let stroke = Stroke { width: 1.5, color: sheet.theme.canvas };
            figure.line([[x, band.bottom() - band.height * NOTCH_FRACTION], [x, band.bottom()]], stroke);
        }
    }
}
