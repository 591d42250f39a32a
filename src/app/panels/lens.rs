//! Shows the lens over the pointer, wherever a figure has cells that are too narrow for their numbers.

use egui::{LayerId, Order, Response, Stroke, StrokeKind, Ui, pos2};
use lanescope_core::figure::{Figure, Lens};

use super::Panels;
use crate::app::paint::{Placement, paint};
use crate::app::style::color;

/// The space between the lens and the row that it magnifies, and the least between it and the edge of the window.
const GAP: f32 = 8.0;
const FRAME_RADIUS: f32 = 2.0;
const FRAME_WIDTH: f32 = 1.5;

impl Panels<'_> {
    /// The lens stands above the row, since the tooltip stands below the pointer.
    pub(super) fn lens(&self, ui: &Ui, figure: &Figure, response: &Response, placement: Placement) {
        let Some(pointer) = response.hover_pos() else { return };
        let in_figure = (pointer - placement.origin) / placement.scale;
        let Some(lens) = Lens::at(figure, [in_figure.x, in_figure.y], self.theme) else { return };

        let source = placement.rect(lens.source);
        let frame = Stroke::new(FRAME_WIDTH, color(self.theme.text));
        ui.painter().rect_stroke(source, FRAME_RADIUS, frame, StrokeKind::Outside);

        let window = ui.ctx().content_rect().shrink(GAP);
        let x = (source.center().x - lens.figure.width / 2.0).min(window.right() - lens.figure.width);
        let y = source.top() - GAP - lens.figure.height;
        let origin = pos2(x, y).max(window.min).round();
        let painter = ui.ctx().layer_painter(LayerId::new(Order::Foreground, response.id.with("lens")));
        paint(&painter, &lens.figure, Placement { origin, scale: 1.0 });
    }
}
