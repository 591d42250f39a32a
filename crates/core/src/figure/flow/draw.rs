//! Draws the bands of the Flow view, and what surrounds them.

use super::band::{Band, ROW_GAP};
use super::coloring::color_bands;
use super::label::LABEL_X;
use super::layout::{Extent, Layout};
use super::links::{self, LinkArea};
use super::strip::label_space;
use crate::base::error::counted;
use crate::figure::backdrop::{self, HEADER_HEIGHT};
use crate::figure::drawing::{Figure, Item, MARGIN, Stroke};
use crate::figure::fold::Fold;
use crate::figure::geometry::Rect;
use crate::figure::hit::Hit;
use crate::figure::legend::Swatch;
use crate::figure::scene::Scene;
use crate::figure::text::{Align, SMALL_SIZE, TextStyle, prose_width, shorten_to_width};
use crate::figure::theme::{Color, Theme};
use crate::kernel::SiteKind;
use crate::report;
use crate::trace::Step;
use crate::values::lanes::Lane;

/// Where the first band starts. A band begins with a gap, so it can reach a little into the header.
const FIRST_BAND_Y: f32 = HEADER_HEIGHT - 2.0;

/// The space between the last band and the footer, which holds the note on hidden steps.
const BOTTOM_GAP: f32 = 6.0;
const FOOTER_HEIGHT: f32 = 22.0;
/// The note is left out if a window has less space than this under its last band.
const MIN_NOTE_SPACE: f32 = 20.0;

// The steps that are still to come. Their shapes fade, and their text only a little, so that it stays readable.
const FUTURE_OPACITY: f32 = 0.45;
const FUTURE_TEXT_DIMMING: f32 = 0.6;

/// A shorter gap between an operand and its result has no space for the name of the operation.
const MIN_NAMED_LINKS_HEIGHT: f32 = 24.0;

// The frame around the current row.
const FRAME_X: f32 = MARGIN - 1.0;
/// How much narrower it is than the figure without its left margin.
const FRAME_SHORTFALL: f32 = 5.0;
const FRAME_PADDING: f32 = ROW_GAP / 2.0;
const FRAME_RADIUS: f32 = 6.0;

/// A barrier is a double line. These are the distances of its two lines from the middle of the row.
const BARRIER_OFFSETS: [f32; 2] = [-1.5, 1.5];

// The bars in the left margin, one for each loop and call that a step is in.
const MAX_FOLD_BARS: usize = 3;
const FOLD_BAR_X: f32 = 2.0;
const FOLD_BAR_PITCH: f32 = 4.0;
const FOLD_BAR_WIDTH: f32 = 2.0;
const CALL_BAR_OPACITY: f32 = 0.6;

/// Draws a layout in the scene's columns.
pub fn draw_bands(scene: &Scene, layout: Layout, extent: &Extent) -> Figure {
    let Layout { mut bands, hidden_steps } = layout;
    let bottom = FIRST_BAND_Y + bands.iter().map(Band::height).sum::<f32>();
    let height = match extent {
        Extent::Window { height, .. } => height.max(bottom + BOTTOM_GAP),
        Extent::Steps(_) | Extent::Last(_) => bottom + BOTTOM_GAP + FOOTER_HEIGHT,
    };
    let mut figure = backdrop::numbered(scene, (height - FOOTER_HEIGHT).min(bottom + BOTTOM_GAP));
    figure.height = if scene.options.is_clean { height - FOOTER_HEIGHT } else { height };
    let color_entries = color_bands(scene, &mut bands);

    let mut pen = Pen { scene, figure, y: FIRST_BAND_Y };
    let mut first_future_item = None;
    for band in &bands {
        if band.entry.step.index > scene.step.index {
            first_future_item.get_or_insert(pen.figure.items.len());
        }
        pen.draw_band(band);
    }
    let mut figure = pen.figure;
    if let Some(first) = first_future_item {
        fade(&mut figure.items[first..], scene.theme);
        figure.explain(Swatch::Fill(paled(scene.theme.shade(0.5), scene.theme)), "still to come");
    }
    // In a fixed order, the entries do not change places as the rows scroll.
    figure.notes.legend.sort_by(|left, right| left.meaning.cmp(&right.meaning));
    figure.notes.legend.splice(..0, color_entries);

    draw_wave_number(&mut figure, scene);
    if hidden_steps > 0 && height >= bottom + MIN_NOTE_SPACE {
        draw_hidden_note(&mut figure, scene, hidden_steps);
    }
    figure
}

fn fade(items: &mut [Item], theme: &Theme) {
    for item in items {
        match item {
            Item::Text(text) if text.color == theme.text => {
                text.color = theme.text.towards(theme.text_dim, FUTURE_TEXT_DIMMING);
            }
            Item::Text(text) if text.color == theme.text_dim => text.color = theme.text_faint,
            // Outlines mark faults and origins, which matter wherever they are.
            Item::Rect { fill, .. } | Item::Polygon { fill, .. } => *fill = paled(*fill, theme),
            Item::Line { stroke, .. } | Item::DashedLine { stroke, .. } | Item::Curve { stroke, .. } => {
                stroke.color = stroke.color.faded(FUTURE_OPACITY)
            }
            _ => {}
        }
    }
}

/// A fill that has faded into the background. It is no more transparent than before, since some fills overlap.
fn paled(fill: Color, theme: &Theme) -> Color {
    Color { alpha: fill.alpha, ..theme.canvas.towards(fill, FUTURE_OPACITY) }
}

fn draw_wave_number(figure: &mut Figure, scene: &Scene) {
    let text = format!("wave {}", scene.step.wave.number);
    figure.text([MARGIN, HEADER_HEIGHT / 2.0], Align::Start, text, TextStyle::sans(SMALL_SIZE, scene.theme.text_dim));
}

fn draw_hidden_note(figure: &mut Figure, scene: &Scene, hidden_steps: usize) {
    // A choice of variables or lines also hides steps that are not minor.
    let noun =
        if scene.options.variables.is_empty() && scene.options.flow.lines.is_empty() { "minor step" } else { "step" };
    let text = format!("Not shown: {}", counted(hidden_steps, noun));
    if scene.options.is_clean {
        return figure.notes.omissions.push(text + ".");
    }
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
        let Scene { grid, theme, .. } = self.scene;
        let top = self.y;
        if let Some(operand) = &band.operand {
            if !operand.is_shown_above {
                operand.strip.draw(&mut self.figure, grid, self.y + ROW_GAP, theme.text_faint, theme);
                self.y += ROW_GAP + operand.strip.height();
            }
            links::draw(&mut self.figure, &LinkArea::new(self.scene, band, operand, self.y));
            if operand.links_height >= MIN_NAMED_LINKS_HEIGHT && !band.is_labelled_by_operation {
                self.draw_operation_name(&band.entry.step, self.y + operand.links_height / 2.0);
            }
            self.y += operand.links_height;
        } else {
            self.y += ROW_GAP;
        }

        self.draw_main_strip(band);
        self.draw_fold_bars(&band.entry.step, top);
    }

    /// Says beside the links what they are, with any distance that the source has only as a variable: `shuffle up 4`.
    fn draw_operation_name(&mut self, step: &Step, y: f32) {
        let Scene { grid, theme, .. } = self.scene;
        let space = label_space(grid);
        let mut name = report::label(step);
        // Colours show the parts, so that word goes first.
        if prose_width(&name, SMALL_SIZE) > space {
            name = shorten_to_width(name.trim_start_matches("partitioned "), SMALL_SIZE, space);
        }
        let style = TextStyle::sans(SMALL_SIZE, theme.wave_call);
        self.figure.text([LABEL_X + label_space(grid), y], Align::End, name, style);
    }

    fn draw_main_strip(&mut self, band: &Band) {
        let Scene { grid, theme, .. } = self.scene;
        let step = &band.entry.step;
        let height = band.main.height();

        let label_area = Rect::new(MARGIN, self.y, grid.left - MARGIN, height);
        self.figure.add_target(label_area, band.entry.fold().map_or(Hit::Step(step.index), Hit::Fold));
        let is_clean = self.scene.options.is_clean;
        let label_color = if band.is_current || is_clean { theme.text } else { theme.text_dim };
        band.main.draw(&mut self.figure, grid, self.y, label_color, theme);
        if band.main.rows.is_empty() {
            self.draw_rule(band, band.main.middle(self.y));
        }

        band.main.draw_line_number(&mut self.figure, self.y, band.entry.destination().site.at.line, theme);

        if band.is_current && !is_clean {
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
