//! Draws what is around the values of a chart: the bands, the indices, the labels, the barriers and the current line.

use super::bands::Band;
use super::canvas::Canvas;
use super::chart::Place;
use super::layout::{BAND_TITLE_HEIGHT, INDEX_HEIGHT, label_text_width};
use crate::analysis::stores::Across;
use crate::figure::drawing::{Figure, MARGIN, Stroke};
use crate::figure::geometry::Rect;
use crate::figure::hit::Hit;
use crate::figure::text::{Align, INDEX_SIZE, NORMAL_SIZE, SMALL_SIZE, TextStyle, shorten_to_width, text_width};

/// The space before a band's title, and between two indices.
const TITLE_INDENT: f32 = 4.0;
const INDEX_GAP: f32 = 10.0;
/// How far the indices stand above the first line.
const INDEX_RISE: f32 = 13.0;
/// The distance between the two texts of a label.
const LABEL_SPACING: f32 = 13.0;
/// The height of the frame around the current line, and how far it stands from the edges of the figure.
const FRAME_HEIGHT: f32 = 32.0;
const FRAME_INSET: f32 = 7.0;
const FRAME_RADIUS: f32 = 7.0;
/// A barrier is drawn this far above the middle of the line that follows it, at most.
const MAX_BARRIER_RISE: f32 = 36.0;

impl Canvas<'_> {
    pub(super) fn draw_bands(&self, figure: &mut Figure) {
        let theme = self.scene.theme;
        for (nth, band) in self.chart.bands.iter().enumerate() {
            let x = self.layout.left + band.span.start * self.layout.span;
            let width = (band.span.end - band.span.start) * self.layout.span;
            if nth % 2 == 1 {
                figure.fill(Rect::new(x, self.sight.y, width, self.sight.height), 0.0, theme.stripe);
            }
        }
        if self.lines.contains(&0) {
            self.draw_band_titles(figure);
            if self.chart.across() != Across::Workgroups {
                self.draw_indices(figure);
            }
        }
    }

    /// Where the bands are too narrow for their titles, only every second, fourth and so on has one.
    fn draw_band_titles(&self, figure: &mut Figure) {
        let bands = &self.chart.bands;
        let Some(last) = bands.last() else { return };
        let needed_width = |title: &str| text_width(title, SMALL_SIZE) + TITLE_INDENT;
        let width_of = |band: &Band| (band.span.end - band.span.start) * self.layout.span;
        let spacing = ((needed_width(&last.title) / width_of(last)).ceil() as usize).clamp(1, bands.len());

        let style = TextStyle::sans(SMALL_SIZE, self.scene.theme.text_dim);
        for titled in bands.chunks(spacing.next_power_of_two()) {
            let width: f32 = titled.iter().map(width_of).sum();
            let band = &titled[0];
            let title = match &band.long_title {
                Some(long) if titled.len() == 1 && needed_width(long) <= width => long,
                _ => &band.title,
            };
            if needed_width(title) <= width {
                let x = self.layout.left + band.span.start * self.layout.span + TITLE_INDENT;
                figure.text([x, BAND_TITLE_HEIGHT / 2.0 + 1.0], Align::Start, title, style);
            }
        }
    }

    /// Writes the indices of the first line over it. Where they are crowded, it writes every second, fourth and so on.
    fn draw_indices(&self, figure: &mut Figure) {
        let slots = self.slots_in_sight(0);
        let versions = &self.chart.graph.versions;
        let Some(last) = slots.last() else { return };
        let line = &self.layout.lines[0];
        let width = text_width(&versions[last.version].index.to_string(), INDEX_SIZE) + INDEX_GAP;
        let spacing = ((width / line.pitch).ceil() as u32).next_power_of_two();
        let spacing = if line.is_strip() { spacing * 2 } else { spacing };

        let style = TextStyle::mono(INDEX_SIZE, self.scene.theme.text_faint);
        let mut free_from = f32::MIN;
        for (nth, slot) in slots.iter().enumerate() {
            let x = self.layout.x(Place { line: 0, column: slot.column });
            // A line that has only a few values may have none in such a column.
            let is_start = nth == 0 && self.sight.x == 0.0;
            if x < free_from || !(is_start || slot.column.is_multiple_of(spacing)) {
                continue;
            }
            free_from = x + width - INDEX_GAP / 2.0;
            let index = versions[slot.version].index.to_string();
            figure.text([x, line.top - INDEX_RISE], Align::Middle, index, style);
        }
    }

    /// Draws the labels at the left edge of what is in sight.
    pub(super) fn draw_labels(&self, figure: &mut Figure) {
        let theme = self.scene.theme;
        if self.sight.x > 0.0 {
            figure.fill(Rect { width: self.layout.left - 1.0, ..self.sight }, 0.0, theme.canvas);
        }
        if self.lines.contains(&0) {
            let heading = if self.chart.across() == Across::Passes { "pass" } else { "line" };
            let y = self.layout.line_y(0) - INDEX_HEIGHT - 1.0;
            figure.text(
                [self.sight.x + MARGIN, y],
                Align::Start,
                heading,
                TextStyle::sans(INDEX_SIZE, theme.text_faint),
            );
        }
        for line in self.lines.clone() {
            self.draw_label(figure, line);
            if self.chart.lines[line].follows_barrier {
                self.draw_barrier(figure, line);
            }
        }

        if let Some(line) = self.current_line.filter(|line| self.lines.contains(line)) {
            let right = self.layout.width().min(self.sight.right()) - FRAME_INSET;
            let x = self.sight.x + FRAME_INSET;
            let frame = Rect::new(x, self.layout.line_y(line) - FRAME_HEIGHT / 2.0, right - x, FRAME_HEIGHT);
            figure.outline(frame, FRAME_RADIUS, Stroke::current_row(theme));
        }
    }

    fn draw_label(&self, figure: &mut Figure, index: usize) {
        let theme = self.scene.theme;
        let line = &self.chart.lines[index];
        let label = &line.label;
        let middle = self.layout.line_y(index);
        let y = if label.detail.is_empty() { middle } else { middle - LABEL_SPACING / 2.0 };
        let x = self.sight.x + self.layout.name_x;
        let width = label_text_width(self.layout);

        let is_current = self.current_line == Some(index);
        let name_color = if line.is_repeat {
            theme.text_faint
        } else if is_current {
            theme.text
        } else {
            theme.text_dim
        };
        let name = shorten_to_width(&label.array, NORMAL_SIZE, width);
        figure.text([x, y], Align::Start, name, TextStyle::mono(NORMAL_SIZE, name_color));
        let small = TextStyle::mono(SMALL_SIZE, if is_current { theme.text_dim } else { theme.text_faint });
        if !label.number.is_empty() {
            figure.text([self.sight.x + MARGIN, y], Align::Start, &label.number, small);
        }
        if !label.detail.is_empty() {
            figure.text(
                [x, y + LABEL_SPACING],
                Align::Start,
                shorten_to_width(&label.detail, SMALL_SIZE, width),
                small,
            );
        }

        // A click stays in the current wave, if that wave wrote the line.
        let steps = &self.chart.graph.rows[line.row].steps;
        let own = steps.iter().rfind(|&&step| self.scene.trace.step(step).wave_id == self.scene.step.wave_id);
        if let Some(&step) = own.or(steps.last()) {
            let area = Rect::new(self.sight.x, middle - FRAME_HEIGHT / 2.0, self.layout.left - 1.0, FRAME_HEIGHT);
            figure.add_target(area, Hit::Step(step));
        }
    }

    /// Draws a dashed line in the margin, above a line and above the values that are repeated for it.
    fn draw_barrier(&self, figure: &mut Figure, line: usize) {
        let Some(above) = line.checked_sub(1) else { return };
        let below_y = self.layout.line_y(line);
        let y = below_y - ((below_y - self.layout.line_y(above)) / 2.0).min(MAX_BARRIER_RISE).round() + 0.5;
        let ends = [[self.sight.x + MARGIN, y], [self.sight.x + self.layout.left - MARGIN, y]];
        figure.line(ends, Stroke::dashed(self.scene.theme.arrow));
    }
}
