//! The second stage: a bar for each digit, which grows as the kernel counts.
//!
//! A bar is a stack of bricks, one for each key, if they are few. If they are many, it has a piece for each workgroup.

use super::chart::{Bar, Chart};
use super::{MAX_GROUP_BITS, Sheet, bold, bricks, curves, first_that_fits};
use crate::base::error::counted;
use crate::figure::drawing::{Figure, Stroke};
use crate::figure::geometry::{Point, Rect};
use crate::figure::hit::Hit;
use crate::figure::radix::part::Part;
use crate::figure::radix::sort::{Counts, Time};
use crate::figure::text::{Align, SMALL_SIZE, TextStyle, prose_width, text_width};

const BAR_WIDTH_PER_PITCH: f32 = 0.78;
const MAX_BAR_WIDTH: f32 = 84.0;
/// Bricks are no taller than the first height, and need the second in order to be drawn.
const MAX_BRICK_HEIGHT: f32 = 36.0;
const MIN_BRICK_HEIGHT: f32 = 5.0;
pub const BRICK_GAP: f32 = 1.5;
/// Narrower bars are plain: they have no pieces and no dashed outline.
const MIN_DETAILED_WIDTH: f32 = 8.0;
const MAX_PIECES: usize = 8;
/// How much colour a bar has that is worked out and not written, and how much the track of a narrow bar has.
const WORKED_OUT_STRENGTH: f32 = 0.4;
const TRACK_STRENGTH: f32 = 0.15;

const COUNT_SIZE: f32 = 12.0;
/// The distance of a count from the top of its bar, and of a digit from the bottom.
const LABEL_DISTANCE: f32 = 9.0;
/// The least space between two labels.
const LABEL_GAP: f32 = 4.0;

struct Histogram<'h> {
    sheet: &'h Sheet<'h>,
    /// The kernel's table, unless the counts are worked out.
    source: Option<&'h Counts>,
    expected: &'h [u64],
    /// Whether the counts are final.
    is_complete: bool,
    chart: Chart,
}

/// The table to show now. That is a workgroup's own tally, from when it starts until the whole table is there.
pub fn shown_counts<'s>(sheet: &Sheet<'s>) -> Option<&'s Counts> {
    let counts = sheet.round.counts.as_ref()?;
    let is_counting = |tally: &&Counts| tally.table.from <= sheet.now && sheet.now < counts.table.settled;
    Some(sheet.round.tally.as_ref().filter(is_counting).unwrap_or(counts))
}

pub fn bar_width(sheet: &Sheet) -> f32 {
    (sheet.layout.width / sheet.round.digit.buckets() as f32 * BAR_WIDTH_PER_PITCH).min(MAX_BAR_WIDTH)
}

/// The count of a bar of full height. It comes from the final counts, so that bars grow against a fixed scale. A count
/// that is far above most others is cut off, so that it does not flatten them.
fn full_height(expected: &[u64], source: Option<&Counts>) -> f64 {
    let tallest = expected.iter().copied().max().unwrap_or(0);
    let mut written = source.map_or(expected, |counts| &counts.totals).to_vec();
    written.sort_unstable();
    let limit = tallest.max(written[written.len() / 2]).saturating_mul(2);
    written[written.len() - 1].clamp(tallest, limit) as f64
}

pub fn draw(figure: &mut Figure, sheet: &Sheet) -> Chart {
    let Sheet { scene, round, layout, now, .. } = sheet;
    let source = shown_counts(sheet);
    let expected = source.map_or(&round.stable.counts, |counts| &counts.expected);
    let counts =
        source.map_or(expected.clone(), |counts| counts.totals_at(scene.trace, *now, scene.step.wave.workgroup));

    let max = full_height(expected, source).max((layout.bars.height / MAX_BRICK_HEIGHT).into());
    let bar_width = f64::from(bar_width(sheet) * counts.len() as f32 / layout.width);
    let chart = Chart { area: layout.bars, max, bar_width, counts, bars: Vec::new() };
    let is_complete = source.is_none_or(|counts| *now >= counts.table.settled);

    let mut histogram = Histogram { sheet, source, expected, is_complete, chart };
    histogram.chart.bars = (0..expected.len()).flat_map(|digit| histogram.pieces(digit)).collect();
    let tops: Vec<Point> = (0..expected.len()).map(|digit| histogram.top(digit)).collect();
    curves::draw(figure, sheet, &tops);
    let before = histogram.counts_before_step();
    for digit in 0..expected.len() {
        histogram.draw_bar(figure, digit, before.as_ref().map(|counts| counts[digit]));
        let is_partial = source.is_some_and(|counts| counts.is_partial);
        if !is_partial && histogram.chart.counts[digit] == round.stable.counts[digit] {
            bricks::draw(figure, sheet, &histogram.chart, digit);
        }
    }
    histogram.draw_digits(figure);
    histogram.draw_scale(figure);
    histogram.chart
}

impl Histogram<'_> {
    fn has_bricks(&self) -> bool {
        self.chart.key_height() >= MIN_BRICK_HEIGHT && self.is_detailed()
    }

    fn is_detailed(&self) -> bool {
        bar_width(self.sheet) >= MIN_DETAILED_WIDTH
    }

    /// The room that a digit takes: its bar, or the bar that it should have if that is taller.
    fn extent(&self, digit: usize) -> Rect {
        self.chart.rect(digit, 0.0, self.chart.counts[digit].max(self.expected[digit]) as f64)
    }

    /// The point over a bar and its count.
    fn top(&self, digit: usize) -> Point {
        let extent = self.extent(digit);
        [extent.center()[0], extent.y - if self.is_detailed() { 2.0 * LABEL_DISTANCE } else { 0.0 }]
    }

    fn pieces(&self, digit: usize) -> Vec<Bar> {
        let count = self.chart.counts[digit].min(self.chart.max.ceil() as u64);
        let of_groups = self.source.filter(|counts| self.is_complete && counts.table.groups <= MAX_PIECES);
        let heights = match of_groups {
            _ if self.has_bricks() => vec![1; count as usize],
            Some(counts) if self.is_detailed() => counts.table.row(digit).to_vec(),
            _ => vec![count],
        };

        let fill = self.sheet.tint(digit, if self.source.is_some() { 1.0 } else { WORKED_OUT_STRENGTH });
        let gap = f64::from(BRICK_GAP / self.chart.key_height());
        let mut bars = Vec::new();
        let mut base = 0.0;
        for height in heights.into_iter().filter(|&height| height > 0).map(|height| height as f64) {
            let gap = if base > 0.0 || self.has_bricks() { gap.min(height / 2.0) } else { 0.0 };
            bars.push(Bar { digit, base: base + gap, height: height - gap, fill });
            base += height;
        }
        bars
    }

    /// The counts before the current step, if it writes them.
    fn counts_before_step(&self) -> Option<Vec<u64>> {
        let scene = self.sheet.scene;
        let step = &scene.step;
        let counts = self.source?;
        let writes =
            step.site.kind.writes().is_some() && scene.trace.accessed_region(step) == Some(counts.table.region);
        let before = Time::before(scene.trace, step);
        (writes && before < counts.table.settled).then(|| counts.totals_at(scene.trace, before, step.wave.workgroup))
    }

    /// Draws what goes around a bar: the part that is still missing, what the step added, and the count.
    fn draw_bar(&self, figure: &mut Figure, digit: usize, before: Option<u64>) {
        let Self { sheet, chart, .. } = self;
        let count = chart.counts[digit];
        let expected = self.expected[digit];
        let missing = chart.rect(digit, count as f64, expected as f64);
        if count < expected && self.is_detailed() {
            figure.outline(missing, 0.0, Stroke::dashed(sheet.theme.arrow));
        } else if count < expected {
            figure.fill(missing, 0.0, sheet.tint(digit, TRACK_STRENGTH));
        }
        if let Some(before) = before.filter(|&before| before < count) {
            let stroke = Stroke { width: if self.is_detailed() { 2.0 } else { 1.0 }, color: sheet.theme.accent };
            figure.outline(chart.rect(digit, before as f64, count as f64), 1.0, stroke);
        }

        let extent = self.extent(digit);
        let is_wrong = self.is_complete && count != expected;
        let mut wordings = vec![count.to_string()];
        let mut color = if count == 0 { sheet.theme.text_faint } else { sheet.theme.text };
        if is_wrong {
            wordings = vec![format!("{count}, not {expected}"), format!("{count}≠{expected}"), count.to_string()];
            color = sheet.theme.bad;
        } else if count < expected {
            wordings.insert(0, format!("{count} of {expected}"));
        }
        let label = first_that_fits(wordings, COUNT_SIZE, chart.pitch() - LABEL_GAP);
        if let Some(label) = label.filter(|_| self.is_detailed()) {
            figure.text([extent.center()[0], extent.y - LABEL_DISTANCE], Align::Middle, label, bold(COUNT_SIZE, color));
        }
        if is_wrong {
            figure.outline(extent.grown(1.0), 2.0, sheet.wrong_stroke());
        }

        let written = self.source.filter(|_| self.is_complete).map(|_| count);
        let column = Rect::centered_on([extent.center()[0], chart.area.center()[1]], chart.pitch(), chart.area.height);
        let area = Rect { height: column.height + 2.0 * LABEL_DISTANCE, ..column };
        figure.add_target(area, Hit::RadixPart(Part::Count { digit: digit as u32, written, expected }));
    }

    /// Names the digits under their bars, or every so many of them.
    fn draw_digits(&self, figure: &mut Figure) {
        let Self { sheet, chart, .. } = self;
        let digit = sheet.round.digit;
        let name = |value: usize| if digit.bits > MAX_GROUP_BITS { value.to_string() } else { digit.binary(value) };
        let needed = text_width(&name(digit.buckets() - 1), SMALL_SIZE) + LABEL_GAP;
        let stride = ((needed / chart.pitch()).ceil() as usize).next_power_of_two();
        let prefix = if chart.pitch() > 2.0 * (needed + text_width("digit", SMALL_SIZE)) { "digit " } else { "" };

        let style = TextStyle::mono(SMALL_SIZE, sheet.theme.text_dim);
        let y = chart.area.bottom() + LABEL_DISTANCE;
        for value in (0..digit.buckets()).step_by(if stride > 2 { 2 * stride } else { stride }) {
            figure.text([self.extent(value).center()[0], y], Align::Middle, format!("{prefix}{}", name(value)), style);
        }
    }

    /// Bars that are too narrow for their counts get a line at the height of the tallest, which gives the scale.
    fn draw_scale(&self, figure: &mut Figure) {
        let Sheet { layout, theme, .. } = self.sheet;
        let tallest = self.expected.iter().copied().max().unwrap_or(0);
        if prose_width(&tallest.to_string(), COUNT_SIZE) <= self.chart.pitch() - LABEL_GAP && self.is_detailed() {
            return;
        }
        let y = self.chart.rect(0, 0.0, tallest as f64).y;
        figure.line([[layout.left, y], [layout.right(), y]], Stroke::hairline(theme.border));
        let style = TextStyle::sans(SMALL_SIZE, theme.text_dim);
        let label = counted(tallest as usize, "key");
        let width = prose_width(&label, SMALL_SIZE) + LABEL_GAP;
        let center = [layout.right() - width / 2.0, y - LABEL_DISTANCE];
        figure.fill(Rect::centered_on(center, width, SMALL_SIZE + LABEL_GAP), 0.0, theme.canvas);
        figure.text(center, Align::Middle, label, style);
    }
}
