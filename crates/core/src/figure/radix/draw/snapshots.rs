//! All rounds at a glance: a small chart of the keys after each, in which a bar is as tall as its key is large.

use super::labels::{LINE_PITCH, NAME_SIZE};
use super::layout::Layout;
use super::{RADIUS, Sheet, bold, digit_color, first_that_fits};
use crate::figure::drawing::{Figure, MARGIN, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::hit::Hit;
use crate::figure::radix::part::Part;
use crate::figure::radix::sort::{Level, Snapshot, Sort};
use crate::figure::text::{Align, SMALL_SIZE, TextStyle};

const MIN_PITCH: f32 = 56.0;
const MAX_PITCH: f32 = 300.0;
/// More charts than this are shown a page at a time.
const MAX_CHARTS: usize = 66;
/// The cross on a wrong chart stands this much lower than its corner, clear of the chart above.
const CROSS_DROP: f32 = 6.0;
/// All charts of a list together have at most this many bars.
const MAX_BARS: usize = 400;
const MIN_BAR_PITCH: f32 = 2.5;
const MIN_BAR_HEIGHT: f32 = 2.0;

/// The space above the first chart, that around each, and that for its label.
const TOP_GAP: f32 = 5.0;
const PADDING: f32 = 5.0;
const LABEL_HEIGHT: f32 = 14.0;

/// The height of all charts.
pub fn height(sort: &Sort, layout: &Layout) -> f32 {
    let rows = |list: &[Snapshot]| list.len().min(MAX_CHARTS).div_ceil(columns(list, layout));
    TOP_GAP + (rows(sort.tile_snapshots) + rows(sort.snapshots)) as f32 * row_height(layout)
}

fn columns(list: &[Snapshot], layout: &Layout) -> usize {
    ((layout.width / MIN_PITCH) as usize).min(list.len()).max(1)
}

fn row_height(layout: &Layout) -> f32 {
    LABEL_HEIGHT + layout.snapshot_bars_height + 2.0 * PADDING
}

/// Adds the charts at the bottom.
pub fn draw(figure: &mut Figure, sheet: &Sheet) {
    let Sheet { sort, layout, theme, .. } = sheet;
    if sort.snapshots.is_empty() && sort.tile_snapshots.is_empty() {
        return;
    }
    figure.line([[MARGIN, figure.height], [layout.right(), figure.height]], Stroke::hairline(theme.border));
    figure.height += TOP_GAP;
    draw_list(figure, sheet, sort.tile_snapshots, "Splits", format!("in workgroup {}", sort.workgroup));
    draw_list(figure, sheet, sort.snapshots, "All passes", "round by round".into());
}

fn draw_list(figure: &mut Figure, sheet: &Sheet, list: &[Snapshot], name: &str, mut remark: String) {
    let Sheet { layout, theme, round, .. } = sheet;
    if list.is_empty() {
        return;
    }
    let is_current = |snapshot: &Snapshot| {
        snapshot.round.is_some_and(|id| id == round.id || (id.level == Level::All && id.number == round.id.number))
    };
    let first = list.iter().position(is_current).unwrap_or(0) / MAX_CHARTS * MAX_CHARTS;
    let page = &list[first..list.len().min(first + MAX_CHARTS)];
    if page.len() < list.len() {
        remark = format!("{}–{} of {}", first.max(1), first + page.len() - 1, list.len() - 1);
    }
    let top = figure.height;
    let y = top + PADDING + LABEL_HEIGHT / 2.0 + 2.0;
    figure.text([MARGIN, y], Align::Start, name, bold(NAME_SIZE, theme.text));
    figure.text([MARGIN, y + LINE_PITCH + 2.0], Align::Start, remark, TextStyle::sans(SMALL_SIZE, theme.text_dim));

    let columns = columns(list, layout);
    let pitch = ((layout.width + 2.0 * PADDING) / columns as f32).min(MAX_PITCH);
    let values = page.iter().flat_map(|snapshot| &snapshot.samples).map(|&key| value(sheet, key));
    let scale = Scale {
        low: values.clone().fold(0.0, f64::min),
        high: values.fold(1.0, f64::max),
        bars: (MAX_BARS / page.len()).min((pitch / MIN_BAR_PITCH) as usize),
    };
    for (nth, snapshot) in page.iter().enumerate() {
        let x = layout.left - PADDING + (nth % columns) as f32 * pitch;
        let y = top + (nth / columns) as f32 * row_height(layout);
        let frame = Rect::new(x, y, pitch - (pitch * 0.06).floor(), row_height(layout) - 2.0);
        if is_current(snapshot) {
            figure.fill(frame, RADIUS, theme.current_line.faded(0.6));
        }
        draw_label(figure, sheet, snapshot, frame);
        draw_bars(figure, sheet, snapshot, frame, &scale);
        if snapshot.is_wrong {
            sheet.mark_wrong_at(figure, frame.grown(-1.0), frame.y + CROSS_DROP);
        }
        if let Some(step) = snapshot.step {
            figure.add_target(frame, Hit::RadixPart(Part::Snapshot { digit: snapshot.digit, step }));
        }
    }
    figure.height += list.len().min(MAX_CHARTS).div_ceil(columns) as f32 * row_height(layout);
}

/// What the charts of a list have in common.
struct Scale {
    low: f64,
    high: f64,
    /// The most bars in a chart.
    bars: usize,
}

fn value(sheet: &Sheet, key: u64) -> f64 {
    sheet.round.source.scalar.with_bits(key).to_f64()
}

fn draw_label(figure: &mut Figure, sheet: &Sheet, snapshot: &Snapshot, frame: Rect) {
    // Keys that a fault has lost may leave the rest in order.
    let has_fault = sheet.sort.snapshots.iter().chain(sheet.sort.tile_snapshots).any(|snapshot| snapshot.is_wrong);
    let verdict = if snapshot.is_sorted && !has_fault { ": sorted" } else { "" };
    let wordings = match snapshot.digit.map(|digit| digit.name()) {
        Some(bits) => {
            let bare = bits.trim_start_matches(char::is_alphabetic).trim().to_owned();
            [format!("after {bits}{verdict}"), format!("after {bits}"), bits, bare]
        }
        None => std::array::from_fn(|_| "input".to_owned()),
    };
    if let Some(label) = first_that_fits(wordings, SMALL_SIZE, frame.width - 2.0 * PADDING) {
        let anchor = [frame.x + PADDING, frame.y + PADDING + LABEL_HEIGHT / 2.0 - 2.0];
        figure.text(anchor, Align::Start, label, TextStyle::sans(SMALL_SIZE, sheet.theme.text_dim));
    }
}

fn draw_bars(figure: &mut Figure, sheet: &Sheet, snapshot: &Snapshot, frame: Rect, scale: &Scale) {
    let Sheet { theme, layout, .. } = sheet;
    let count = snapshot.samples.len().min(scale.bars);
    let pitch = (frame.width - 2.0 * PADDING) / count as f32;
    let bottom = frame.bottom() - PADDING + 1.0;
    for nth in 0..count {
        let key = snapshot.samples[nth * snapshot.samples.len() / count];
        let fraction = ((value(sheet, key) - scale.low) / (scale.high - scale.low)) as f32;
        let height = MIN_BAR_HEIGHT + fraction * (layout.snapshot_bars_height - MIN_BAR_HEIGHT);
        let color = snapshot.digit.map_or(theme.arrow, |digit| digit_color(theme, digit, digit.of(key)));
        let rect = Rect::new(frame.x + PADDING + nth as f32 * pitch, bottom - height, pitch * 0.86, height);
        figure.fill(rect, if pitch > 8.0 { 2.0 } else { 0.0 }, color);
    }
}
