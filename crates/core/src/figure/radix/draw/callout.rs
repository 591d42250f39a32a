//! The box that says why the current key goes where it goes, and whether the kernel put it there.

use super::cards::Bits;
use super::{Sheet, bold};
use crate::figure::drawing::{Figure, MAX_HEAD_LENGTH, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::hit::Hit;
use crate::figure::radix::current::Current;
use crate::figure::text::{Align, NORMAL_SIZE, SMALL_SIZE, TextStyle, prose_width};

const SUM_SIZE: f32 = 12.5;
const PADDING: f32 = 14.0;
const RADIUS: f32 = 8.0;
/// The distance between its three lines, in the shortest view and in the tallest.
const MIN_LINE_PITCH: f32 = 14.0;
const MAX_LINE_PITCH: f32 = 18.0;
/// The space between the arrow and the row, in which the marks of the step's keys stand.
const TIP_GAP: f32 = 5.0;
const MAX_BITS: u32 = 32;
const BITS_GAP: f32 = 8.0;

/// What the kernel did with the key.
struct Outcome {
    text: String,
    is_wrong: bool,
}

pub fn draw(figure: &mut Figure, sheet: &Sheet) {
    let Sheet { layout, theme, round, current: Some(current), .. } = sheet else { return };
    let name = format!("key {}", sheet.number(current.key));
    let bits = Bits::new(current.key, round, MAX_BITS);
    let sum = sum(sheet, current);
    let outcome = outcome(sheet, current);

    let name_width = prose_width(&name, NORMAL_SIZE) * 1.08;
    let first_width = name_width + BITS_GAP + bits.width();
    let width =
        first_width.max(prose_width(&sum, SUM_SIZE)).max(prose_width(&outcome.text, SMALL_SIZE)) + 2.0 * PADDING;
    let space = layout.output.whole().y - layout.bands.bottom();
    let pitch = (space / 5.0).clamp(MIN_LINE_PITCH, MAX_LINE_PITCH);
    let height = 3.0 * pitch + (pitch - MIN_LINE_PITCH) + 3.0;
    let tip = [layout.middle(current.place), layout.output.whole().y - TIP_GAP];
    let left = (tip[0] - width / 2.0).min(layout.right() + RADIUS - width).max(layout.left - RADIUS);
    let rect = Rect::new(left, layout.bands.bottom() + ((space - height) * 0.3).floor() - 1.0, width, height);

    let color = if outcome.is_wrong { theme.bad } else { theme.text };
    let shaft = Stroke { width: 1.5, color };
    figure.line([[tip[0], rect.bottom() - RADIUS], [tip[0], tip[1] - MAX_HEAD_LENGTH]], shaft);
    figure.arrowhead(tip, MAX_HEAD_LENGTH, color);
    figure.fill(rect, RADIUS, theme.canvas);
    figure.outline(rect, RADIUS, Stroke { width: 1.2, color });

    let [x, y] = rect.center();
    let name_right = x - first_width / 2.0 + name_width;
    figure.text([name_right, y - pitch], Align::End, name, TextStyle::sans(NORMAL_SIZE, theme.text));
    bits.draw(figure, sheet, [name_right + BITS_GAP, y - pitch]);
    figure.text([x, y + 1.0], Align::Middle, sum, bold(SUM_SIZE, theme.text));
    let style = TextStyle::sans(SMALL_SIZE, if outcome.is_wrong { theme.bad } else { theme.text_dim });
    figure.text([x, y + pitch + 1.0], Align::Middle, outcome.text, style);

    if let Some(write) = current.slot.write.filter(|_| current.is_written) {
        figure.add_target(rect, Hit::Value(write));
    }
}

/// Where a stable sort puts the key. If the kernel has a start for each workgroup, the rank is within the workgroup.
fn sum(sheet: &Sheet, current: &Current) -> String {
    let round = sheet.round;
    let Some(index) = current.index else { return "is not one of the keys".into() };
    let digit = round.digit.of(current.key);
    let place = u64::from(round.stable.places[index as usize]);
    let (whose, start) = match round.offsets.as_ref().filter(|offsets| offsets.judged > 1) {
        Some(offsets) => {
            let group = (index / offsets.tile_len) as usize;
            (format!("workgroup {group}: "), offsets.start(digit, group))
        }
        None => (String::new(), round.stable.starts[digit]),
    };
    format!("{whose}start {start} + rank {} = place {place}", place - start)
}

fn outcome(sheet: &Sheet, current: &Current) -> Outcome {
    let Current { place, slot, .. } = current;
    let writer = slot.write.and_then(|write| sheet.scene.trace.step(write.step).wave.thread(write.lane));
    let writer = writer.map_or("an unrecorded workgroup".into(), |thread| format!("thread {thread}"));
    let text = match (current.is_written, slot.is_wrong, slot.key) {
        (true, false, _) if slot.write.is_none() => "it is there, but no recorded step wrote it".into(),
        (true, false, _) => format!("{writer} wrote it there"),
        (true, true, _) => format!("but {writer} wrote it to place {place}"),
        (false, true, Some(other)) if other == current.key => "but that place holds another element".into(),
        (false, true, Some(other)) => format!("but that place holds {}", sheet.number(other)),
        (false, true, None) => "but nothing was written there".into(),
        (false, false, _) if sheet.output.is_none() => "worked out; no pass writes the keys".into(),
        (false, false, _) => "worked out; not written yet".into(),
    };
    Outcome { text, is_wrong: slot.is_wrong }
}
