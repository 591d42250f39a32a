//! Where the lines and columns of a chart lie at a given size.

use std::ops::Range;

use super::chart::{Chart, Line, Place};
use crate::figure::drawing::MARGIN;
use crate::figure::geometry::{Point, Rect};
use crate::figure::text::{NORMAL_SIZE, SMALL_SIZE, text_width};

/// The width of the labels, with the margin before them and the gap after them.
const LABEL_WIDTHS: Range<f32> = 96.0..190.0;
const MAX_LABEL_FRACTION: f32 = 0.3;
const LABEL_GAP: f32 = 12.0;
/// The space between a label's number and its array.
const NUMBER_GAP: f32 = 8.0;

pub const BAND_TITLE_HEIGHT: f32 = 18.0;
pub const INDEX_HEIGHT: f32 = 24.0;
const BOTTOM_MARGIN: f32 = 12.0;

/// Few columns do not spread farther apart than this.
const MAX_FITTED_PITCH: f32 = 84.0;
/// At the greatest zoom, the most crowded line has columns at least this far apart.
const FULL_ZOOM_PITCH: f32 = 90.0;
const MAX_CELL_WIDTH: f32 = 46.0;
/// Below this pitch, cells touch and arrows are straight lines.
const MIN_SEPARATE_PITCH: f32 = 7.0;
const MIN_FONT_SIZE: f32 = 8.5;
/// The space beside the number in a cell, on both sides together.
const TEXT_PADDING: f32 = 4.0;

const CELL_HEIGHT: f32 = 22.0;
const STRIP_HEIGHT: f32 = 11.0;
/// The distance from a line to the next, which stretches to fill the height.
const LINE_PITCHES: Range<f32> = 42.0..72.0;
const PICTURE_LINE_PITCH: f32 = 54.0;
/// A line that no arrow ends in follows the one above it this closely.
const CLOSE_LINE_PITCH: f32 = 38.0;
/// Arrows that cross much of the width get this many times the height, so that they are not nearly level.
const CROSSING_STRETCH: f32 = 2.0;
/// An arrow between two values of one line needs this many times the height.
const ARC_STRETCH: f32 = 1.4;
const MIN_CROSSING_ARROWS: usize = 24;
/// The mean distance of such arrows, as a fraction of the width.
const MIN_CROSSING_DISTANCE: f32 = 0.08;
const SAMPLED_ARROWS: usize = 32;

// The width of a picture's columns, which is what their numbers need unless that is too much.
const PICTURE_PITCH: f32 = 44.0;
const PICTURE_WIDTHS: Range<f32> = 480.0..1700.0;
const CROWDED_PICTURE_WIDTH: f32 = 1100.0;

/// The space that a chart is drawn in.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    /// The size that the chart fills if it can.
    pub width: f32,
    pub height: f32,
    /// How much wider than that the columns are, from 1 to `max_zoom`.
    pub zoom: f32,
    pub max_zoom: f32,
}

#[derive(Debug)]
pub struct Layout {
    /// The x of the arrays' names.
    pub(super) name_x: f32,
    /// The x at which the columns start.
    pub left: f32,
    /// The width of the columns together.
    pub span: f32,
    pub(super) lines: Vec<LineLayout>,
    pub height: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LineLayout {
    pub top: f32,
    pub height: f32,
    pub pitch: f32,
    pub cell_width: f32,
    /// The size of its numbers, if they fit.
    pub font_size: Option<f32>,
}

impl LineLayout {
    fn new(line: &Line, span: f32) -> Self {
        let pitch = span / line.column_count.max(1) as f32;
        let unit_width = text_width("0", 1.0) * line.longest_number as f32;
        let gap = if pitch < MIN_SEPARATE_PITCH { 0.0 } else { (pitch / 8.0).clamp(1.0, 6.0) };
        let cell_width = (pitch - gap).min(MAX_CELL_WIDTH.max(unit_width * NORMAL_SIZE + 3.0 * TEXT_PADDING));

        let size = (((cell_width - TEXT_PADDING) / unit_width).min(NORMAL_SIZE) * 2.0).floor() / 2.0;
        let font_size = (size >= MIN_FONT_SIZE).then_some(size);
        let height = if font_size.is_some() { CELL_HEIGHT } else { STRIP_HEIGHT };
        Self { top: 0.0, height, pitch, cell_width, font_size }
    }

    pub fn bottom(&self) -> f32 {
        self.top + self.height
    }

    pub fn middle(&self) -> f32 {
        self.top + self.height / 2.0
    }

    /// Whether its cells touch, and so make one strip.
    pub fn is_strip(&self) -> bool {
        self.pitch < MIN_SEPARATE_PITCH
    }
}

impl Layout {
    /// The layout in a pane of the window.
    pub fn fitting(chart: &Chart, viewport: &Viewport) -> Self {
        let left = label_width(chart).min((viewport.width * MAX_LABEL_FRACTION).max(LABEL_WIDTHS.start));
        let columns = most_columns(chart);
        let fitted = (viewport.width - left - MARGIN).min(columns * MAX_FITTED_PITCH).max(1.0);

        // Thousands of columns need more than the greatest zoom before they have numbers, so they grow faster.
        let exponent = (columns * FULL_ZOOM_PITCH / fitted).log(viewport.max_zoom).max(1.0);
        let growth = if viewport.zoom > 1.0 { viewport.zoom.powf(exponent) } else { viewport.zoom };
        Self::new(chart, left, fitted * growth, Some(viewport.height))
    }

    /// The layout of an exported picture.
    pub(super) fn for_picture(chart: &Chart, is_narrow: bool) -> Self {
        let needed_at = |font_size: f32, min_pitch: f32| {
            let pitch = |line: &Line| text_width("0", font_size) * line.longest_number as f32 + 2.5 * TEXT_PADDING;
            chart.lines.iter().map(|line| pitch(line).max(min_pitch) * line.column_count as f32).fold(0.0, f32::max)
        };
        let narrowest = if is_narrow { 0.0 } else { PICTURE_WIDTHS.start.min(most_columns(chart) * MAX_FITTED_PITCH) };
        let span = if needed_at(MIN_FONT_SIZE, 0.0) <= PICTURE_WIDTHS.end {
            needed_at(NORMAL_SIZE, PICTURE_PITCH).clamp(narrowest, PICTURE_WIDTHS.end)
        } else {
            CROWDED_PICTURE_WIDTH
        };
        Self::new(chart, label_width(chart), span, None)
    }

    /// The lines stretch to fill `height`, if there is one.
    fn new(chart: &Chart, left: f32, span: f32, height: Option<f32>) -> Self {
        let mut lines: Vec<LineLayout> = chart.lines.iter().map(|line| LineLayout::new(line, span)).collect();
        let stretches: Vec<f32> = chart.lines.iter().map(|line| stretch(chart, line)).collect();
        let top = INDEX_HEIGHT + if chart.bands.is_empty() { 0.0 } else { BAND_TITLE_HEIGHT };

        let close_lines = stretches.iter().skip(1).filter(|&&stretch| stretch == 0.0).count();
        let fixed_height = top + CELL_HEIGHT + BOTTOM_MARGIN + close_lines as f32 * CLOSE_LINE_PITCH;
        let fitted_pitch = |height: f32| (height - fixed_height) / stretches.iter().sum::<f32>().max(1.0);
        let pitch = height.map_or(PICTURE_LINE_PITCH, fitted_pitch).clamp(LINE_PITCHES.start, LINE_PITCHES.end);

        let mut middle = top + CELL_HEIGHT / 2.0;
        for (index, line) in lines.iter_mut().enumerate() {
            if index > 0 {
                middle += (pitch * stretches[index]).max(CLOSE_LINE_PITCH).floor();
            }
            line.top = middle - line.height / 2.0;
        }
        Self {
            name_x: MARGIN + number_width(chart),
            left,
            span,
            lines,
            height: middle + CELL_HEIGHT / 2.0 + BOTTOM_MARGIN,
        }
    }

    pub fn width(&self) -> f32 {
        self.left + self.span + MARGIN
    }

    /// The y of the middle of a line.
    pub fn line_y(&self, line: usize) -> f32 {
        self.lines[line].middle()
    }

    /// Whether every line has space for its numbers.
    pub(super) fn has_numbers(&self) -> bool {
        self.lines.iter().all(|line| line.font_size.is_some())
    }

    pub(super) fn x(&self, place: Place) -> f32 {
        self.left + (place.column as f32 + 0.5) * self.lines[place.line].pitch
    }

    pub(super) fn cell(&self, place: Place) -> Rect {
        let line = &self.lines[place.line];
        Rect::centered_on([self.x(place), line.middle()], line.cell_width, line.height)
    }

    /// The area in which the pointer is at a place. That of a thin line is as high as a full cell.
    pub(super) fn reach_of(&self, place: Place) -> Rect {
        let line = &self.lines[place.line];
        Rect::centered_on([self.x(place), line.middle()], line.pitch, CELL_HEIGHT)
    }

    /// The columns of a line that lie between two x, or partly so.
    pub(super) fn columns_between(&self, line: usize, left: f32, right: f32) -> Range<u32> {
        let column = |x: f32| (x - self.left) / self.lines[line].pitch;
        column(left) as u32..column(right).ceil() as u32
    }

    /// The line and the column at a point.
    pub(super) fn place_at(&self, [x, y]: Point) -> Option<Place> {
        let line = self.lines.iter().position(|line| (line.middle() - y).abs() <= CELL_HEIGHT / 2.0)?;
        let is_in_columns = (self.left..self.left + self.span).contains(&x);
        is_in_columns.then(|| Place { line, column: self.columns_between(line, x, x).start })
    }
}

fn most_columns(chart: &Chart) -> f32 {
    chart.lines.iter().map(|line| line.column_count).max().unwrap_or(1) as f32
}

/// The width of the labels' numbers, with the gap after them.
fn number_width(chart: &Chart) -> f32 {
    chart.lines.iter().map(|line| text_width(&line.label.number, SMALL_SIZE)).fold(0.0, f32::max) + NUMBER_GAP
}

fn label_width(chart: &Chart) -> f32 {
    let width =
        |line: &Line| text_width(&line.label.array, NORMAL_SIZE).max(text_width(&line.label.detail, SMALL_SIZE));
    let needed = MARGIN + number_width(chart) + chart.lines.iter().map(width).fold(0.0, f32::max) + LABEL_GAP;
    needed.ceil().clamp(LABEL_WIDTHS.start, LABEL_WIDTHS.end)
}

/// How many line pitches the arrows above a line get.
fn stretch(chart: &Chart, line: &Line) -> f32 {
    if line.links.is_empty() {
        return 0.0;
    }
    let plain = if line.has_arcs { ARC_STRETCH } else { 1.0 };
    if line.links.len() < MIN_CROSSING_ARROWS {
        return plain;
    }

    let fraction = |column: u32, line: &Line| (column as f32 + 0.5) / line.column_count as f32;
    let sample = line.links.iter().step_by((line.links.len() / SAMPLED_ARROWS) | 1);
    let distances = sample
        .clone()
        .map(|link| (fraction(link.from.column, &chart.lines[link.from.line]) - fraction(link.to_column, line)).abs());
    if distances.sum::<f32>() / sample.count() as f32 >= MIN_CROSSING_DISTANCE { CROSSING_STRETCH } else { plain }
}

/// The width that a label's texts may take.
pub(super) fn label_text_width(layout: &Layout) -> f32 {
    layout.left - layout.name_x - LABEL_GAP + 1.0
}
