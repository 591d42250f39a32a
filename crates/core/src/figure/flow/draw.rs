//! Draws the bands of the Flow view, and what surrounds them.

use super::band::{Band, Operand, ROW_GAP};
use super::label::LABEL_X;
use super::layout::{Extent, Layout};
use super::links::{self, LinkArea};
use crate::base::error::counted;
use crate::figure::backdrop::{self, HEADER_HEIGHT};
use crate::figure::drawing::{Figure, MARGIN, Stroke};
use crate::figure::fold::Fold;
use crate::figure::geometry::Rect;
use crate::figure::hit::Hit;
use crate::figure::scene::Scene;
use crate::figure::text::{Align, SMALL_SIZE, TextStyle};
use crate::kernel::SiteKind;
use crate::trace::Step;
use crate::values::lanes::Lane;

/// Where the first band starts. A band begins with a gap, so it can reach a little into the header.
const FIRST_BAND_Y: f32 = HEADER_HEIGHT - 2.0;
const LINE_NUMBER_RIGHT: f32 = LABEL_X - 10.0;

/// The space between the last band and the footer, which holds the note on hidden steps.
const BOTTOM_GAP: f32 = 6.0;
const FOOTER_HEIGHT: f32 = 22.0;
/// The note is left out if a window has less space than this under its last band.
const MIN_NOTE_SPACE: f32 = 20.0;

// The veil over the steps that are still to come.
const VEIL_OPACITY: f32 = 0.66;
/// The veil starts this far into its first band, clear of the current row's frame.
const VEIL_TOP_INSET: f32 = 4.0;
const VEIL_BOTTOM_OVERHANG: f32 = 2.0;

// The frame around the current row.
const FRAME_X: f32 = MARGIN + 1.0;
/// How much narrower it is than the figure without its left margin.
const FRAME_SHORTFALL: f32 = 10.0;
const FRAME_PADDING: f32 = ROW_GAP / 2.0;
const FRAME_RADIUS: f32 = 6.0;

/// A barrier is a double line. These are the distances of its two lines from the middle of the row.
const BARRIER_OFFSETS: [f32; 2] = [-1.5, 1.5];

// The bars in the left margin, one for each loop and call that a step is in.
const MAX_FOLD_BARS: usize = 3;
const FOLD_BAR_X: f32 = 3.0;
const FOLD_BAR_PITCH: f32 = 4.5;
const FOLD_BAR_WIDTH: f32 = 2.0;
const CALL_BAR_OPACITY: f32 = 0.6;

/// Draws the Flow view. It fills the height of an [`Extent::Window`], and otherwise is as tall as its rows need.
pub fn flow(scene: &Scene, extent: &Extent) -> Figure {
    let Layout { bands, hidden_steps } = Layout::new(scene, extent);

    let mut pen = Pen { scene, figure: Figure::default(), y: FIRST_BAND_Y };
    let mut future_top = None;
    for band in &bands {
        if future_top.is_none() && band.entry.step.index > scene.step.index {
            future_top = Some(pen.y + VEIL_TOP_INSET);
        }
        pen.draw_band(band);
    }
    let bottom = pen.y;

    let height = match extent {
        Extent::Window { height, .. } => height.max(bottom + BOTTOM_GAP),
        Extent::Steps(_) | Extent::Last(_) => bottom + BOTTOM_GAP + FOOTER_HEIGHT,
    };
    let mut figure = backdrop::numbered(scene, height - FOOTER_HEIGHT);
    figure.overlay(pen.figure);
    figure.height = height;

    if let Some(top) = future_top {
        let veil = Rect::new(0.0, top, scene.grid.width(), bottom + VEIL_BOTTOM_OVERHANG - top);
        figure.fill(veil, 0.0, scene.theme.canvas.faded(VEIL_OPACITY));
    }
    draw_wave_number(&mut figure, scene);
    if hidden_steps > 0 && height >= bottom + MIN_NOTE_SPACE {
        draw_hidden_note(&mut figure, scene, hidden_steps);
    }
    figure
}

fn draw_wave_number(figure: &mut Figure, scene: &Scene) {
    let text = format!("wave {}", scene.step.wave.number);
    figure.text([MARGIN, HEADER_HEIGHT / 2.0], Align::Start, text, TextStyle::sans(SMALL_SIZE, scene.theme.text_dim));
}

fn draw_hidden_note(figure: &mut Figure, scene: &Scene, hidden_steps: usize) {
    // A choice of variables also hides steps that are not minor.
    let noun = if scene.options.variables.is_empty() { "minor step" } else { "step" };
    let text = format!("Not shown: {}", counted(hidden_steps, noun));
    let y = figure.height - FOOTER_HEIGHT / 2.0;
    figure.text([MARGIN, y], Align::Start, text, TextStyle::sans(SMALL_SIZE, scene.theme.text_faint));
}

/// Draws bands one below the other.
struct Pen<'s> {
    scene: &'s Scene<'s>,
    figure: Figure,
    /// The top of the next thing to draw.
    y: f32,
}

impl Pen<'_> {
    fn draw_band(&mut self, band: &Band) {
        let top = self.y;
        let is_current = band.entry.has_step(|step| step.index == self.scene.step.index);

        if let Some(operand) = &band.operand {
            if !operand.is_shown_above {
                self.draw_operand_row(operand);
            }
            let area = LinkArea::new(self.scene, band.entry.step, self.y..self.y + operand.links_height, is_current);
            links::draw(&mut self.figure, &area);
            self.y += operand.links_height;
        } else {
            self.y += ROW_GAP;
        }

        self.draw_main_row(band, is_current);
        self.draw_fold_bars(&band.entry.step, top);
    }

    fn draw_operand_row(&mut self, operand: &Operand) {
        let Scene { grid, theme, .. } = self.scene;
        self.y += ROW_GAP;
        operand.row.draw(&mut self.figure, grid, self.y, theme);
        operand.label.draw(&mut self.figure, grid, self.y + operand.row.height / 2.0, theme.text_faint);
        self.y += operand.row.height;
    }

    fn draw_main_row(&mut self, band: &Band, is_current: bool) {
        let Scene { grid, theme, .. } = self.scene;
        let step = &band.entry.step;
        let height = band.main_row_height();
        let middle = self.y + height / 2.0;

        let label_area = Rect::new(MARGIN, self.y, grid.left - MARGIN, height);
        self.figure.add_target(label_area, band.entry.fold().map_or(Hit::Step(step.index), Hit::Fold));
        match &band.row {
            Some(row) => row.draw(&mut self.figure, grid, self.y, theme),
            None => self.draw_rule(band, middle),
        }

        let line_style = TextStyle::mono(SMALL_SIZE, theme.text_faint);
        self.figure.text([LINE_NUMBER_RIGHT, middle], Align::End, step.site.at.line.to_string(), line_style);
        band.label.draw(&mut self.figure, grid, middle, if is_current { theme.text } else { theme.text_dim });

        if is_current {
            let width = grid.width() - MARGIN - FRAME_SHORTFALL;
            let frame = Rect::new(FRAME_X, self.y - FRAME_PADDING, width, height + 2.0 * FRAME_PADDING);
            self.figure.outline(frame, FRAME_RADIUS, Stroke::current_row(theme));
        }
        self.y += height;
    }

    /// Draws a band that has no cells as a line across the lanes that take part.
    fn draw_rule(&mut self, band: &Band, y: f32) {
        let Scene { grid, theme, .. } = self.scene;
        let step = &band.entry.step;
        let is_barrier = matches!(step.site.kind, SiteKind::Barrier(_)) && band.entry.fold().is_none();
        let offsets: &[f32] = if is_barrier { &BARRIER_OFFSETS } else { &[0.0] };
        let color = if !self.scene.marked_lanes(step.index).is_empty() {
            theme.bad
        } else if is_barrier {
            theme.text_dim
        } else {
            theme.lane_inactive
        };

        let shown_lanes = step.active & grid.lanes().collect();
        let half_cell = grid.cell_width() / 2.0;
        for lanes in shown_lanes.ranges() {
            let left = grid.x(Lane::new(lanes.start)) - half_cell;
            let right = grid.x(Lane::new(lanes.end - 1)) + half_cell;
            for offset in offsets {
                self.figure.line([[left, y + offset], [right, y + offset]], Stroke::hairline(color));
            }
        }
    }

    /// Draws a bar beside the band that began at `top`, for each loop and call that its step is in. A click folds that.
    fn draw_fold_bars(&mut self, step: &Step, top: f32) {
        let theme = self.scene.theme;
        for (depth, fold) in Fold::around(step).into_iter().take(MAX_FOLD_BARS).enumerate() {
            let bar = Rect::new(FOLD_BAR_X + FOLD_BAR_PITCH * depth as f32, top, FOLD_BAR_WIDTH, self.y - top);
            let color = match fold {
                Fold::Loop(_) => theme.lane_inactive,
                Fold::Call(_) => theme.arrow.faded(CALL_BAR_OPACITY),
            };
            self.figure.fill(bar, 0.0, color);

            // The bar is too thin to hit, so the gaps beside it count too.
            let area = Rect { x: bar.x - (FOLD_BAR_PITCH - FOLD_BAR_WIDTH) / 2.0, width: FOLD_BAR_PITCH, ..bar };
            self.figure.add_target(area, Hit::Fold(fold));
        }
    }
}
