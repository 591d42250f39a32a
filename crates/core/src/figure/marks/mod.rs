//! The highlights and labels that an author puts on a figure.
//!
//! They are laid over a finished figure. `place` finds their cells among its targets, so no view knows of them.

mod place;

pub use self::place::Place;
use super::drawing::{Figure, Item, MARGIN, Stroke};
use super::flow::Coloring;
use super::geometry::Rect;
use super::legend::wrap;
use super::scene::Scene;
use super::text::{Align, NORMAL_SIZE, TextStyle, prose_width};
use super::theme::Color;

/// How far a highlight reaches beyond its cells.
const PADDING: f32 = 2.0;
const RADIUS: f32 = 5.0;
const OUTLINE_WIDTH: f32 = 1.8;
const LEADER_WIDTH: f32 = 0.9;
/// A leader leaves its highlight this far above the top edge, where it passes between two rows.
const LEADER_RISE: f32 = 0.5;
/// The space between the figure and its labels, in which a leader bends towards its text.
const BEND_WIDTH: f32 = 14.0;
const TEXT_INDENT: f32 = 5.0;
const MAX_TEXT_WIDTH: f32 = 170.0;
const LINE_HEIGHT: f32 = 15.0;
const LABEL_GAP: f32 = 7.0;

/// A text that points at a place.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub place: Place,
    pub text: String,
}

/// Outlines the cells of each place that `figure` has. The result is to be laid over that.
pub fn highlights<'p>(scene: &Scene, figure: &Figure, places: impl IntoIterator<Item = &'p Place>) -> Figure {
    let mut overlay = Figure::default();
    for place in places {
        for area in place.areas(scene, figure) {
            overlay.outline(area.grown(PADDING), RADIUS, Stroke { width: OUTLINE_WIDTH, color: color(scene) });
        }
    }
    overlay
}

/// Marks have the colour of origins, unless the cells have hues among which that would be lost.
fn color(scene: &Scene) -> Color {
    if scene.options.flow.coloring == Coloring::Value { scene.theme.origin } else { scene.theme.text }
}

/// Writes the labels in a margin to the right of `figure`, each level with its place. The result is to be laid over it.
pub fn labels(scene: &Scene, figure: &Figure, labels: &[Label]) -> Figure {
    let mut placed: Vec<(Rect, &Label)> = Vec::new();
    for label in labels {
        placed.extend(label.place.areas(scene, figure).first().map(|area| (area.grown(PADDING), label)));
    }
    placed.sort_by(|(left, _), (right, _)| left.y.total_cmp(&right.y).then(right.x.total_cmp(&left.x)));

    let color = color(scene);
    let stroke = Stroke { width: LEADER_WIDTH, color };
    let text_x = figure.width + BEND_WIDTH + TEXT_INDENT;
    let mut overlay = highlights(scene, figure, labels.iter().map(|label| &label.place));
    let mut free_y = LINE_HEIGHT / 2.0;
    for (area, label) in placed {
        let [_, middle] = area.center();
        let mut y = middle.max(free_y);
        let end = [text_x - TEXT_INDENT, y];
        // A leader must not cross the numbers of its own row.
        let is_last_in_row = area.right() > figure.width - 2.0 * MARGIN;
        let start = if is_last_in_row { [area.right(), middle] } else { [area.right() - RADIUS, area.y - LEADER_RISE] };
        overlay.items.push(Item::Line { points: vec![start, [figure.width - TEXT_INDENT, start[1]], end], stroke });

        for line in wrap(&label.text, NORMAL_SIZE, MAX_TEXT_WIDTH) {
            overlay.width = overlay.width.max(text_x + prose_width(&line, NORMAL_SIZE) + MARGIN);
            overlay.text([text_x, y], Align::Start, line, TextStyle::sans(NORMAL_SIZE, scene.theme.text));
            y += LINE_HEIGHT;
        }
        overlay.height = y;
        free_y = y + LABEL_GAP;
    }
    overlay
}
