//! The timeline's horizontal axis: which part of the track is visible, and where each of its steps lies.

use egui::Rect;

/// The wheel zooms by a factor of e each time it turns by this many points.
const WHEEL_PER_ZOOM: f32 = 150.0;
/// Zooming in stops when this many steps are visible.
const MIN_VISIBLE_STEPS: f64 = 12.0;

/// A part of the track, in fractions of its length, so that it still makes sense after a run of another length.
/// The second half, for example, has `start` 0.5 and `span` 0.5.
#[derive(Clone, Copy)]
pub struct VisibleRange {
    start: f64,
    pub span: f64,
}

impl Default for VisibleRange {
    fn default() -> Self {
        Self { start: 0.0, span: 1.0 }
    }
}

/// Converts between positions in the track and x on the screen.
pub struct Axis {
    pub rect: Rect,
    /// The length of the track, which is not zero.
    pub steps: usize,
    pub visible: VisibleRange,
}

impl Axis {
    /// The left edge of the step at a position.
    pub fn x(&self, position: usize) -> f32 {
        let in_track = position as f64 / self.steps as f64;
        let in_rect = (in_track - self.visible.start) / self.visible.span;
        self.rect.left() + in_rect as f32 * self.rect.width()
    }

    /// The middle of the step at a position.
    pub fn middle(&self, position: usize) -> f32 {
        (self.x(position) + self.x(position + 1)) / 2.0
    }

    /// The position of the step that is nearest to an x.
    pub fn position_at(&self, x: f32) -> usize {
        let in_track = self.visible.start + self.fraction_of_width(x - self.rect.left()) * self.visible.span;
        let position = (in_track * self.steps as f64).max(0.0) as usize;
        position.min(self.steps - 1)
    }

    pub fn first_visible(&self) -> usize {
        self.position_at(self.rect.left())
    }

    pub fn last_visible(&self) -> usize {
        self.position_at(self.rect.right())
    }

    /// How many steps it takes to cover a width. It is at least one.
    pub fn steps_to_cover(&self, width: f32) -> usize {
        let visible_steps = (self.visible.span * self.steps as f64) as f32;
        (visible_steps * width / self.rect.width()).ceil().max(1.0) as usize
    }

    /// A pinch or the vertical wheel zooms, and the step under the pointer stays there. The horizontal wheel pans.
    pub fn zoom_and_pan(&mut self, pointer_x: f32, input: &egui::InputState) {
        let wheel = input.smooth_scroll_delta;
        let zoom = f64::from(input.zoom_delta() * (wheel.y / WHEEL_PER_ZOOM).exp());
        let min_span = (MIN_VISIBLE_STEPS / self.steps as f64).min(1.0);

        let old = self.visible;
        let span = (old.span / zoom).clamp(min_span, 1.0);
        let zoomed_start = old.start + (old.span - span) * self.fraction_of_width(pointer_x - self.rect.left());
        self.show(zoomed_start - self.fraction_of_width(wheel.x) * old.span, span);
    }

    /// Puts a position in the middle, if it is out of sight.
    pub fn reveal(&mut self, position: usize) {
        let VisibleRange { start, span } = self.visible;
        let middle_of_step = (position as f64 + 0.5) / self.steps as f64;
        if !(start..start + span).contains(&middle_of_step) {
            self.show(position as f64 / self.steps as f64 - span / 2.0, span);
        }
    }

    fn show(&mut self, start: f64, span: f64) {
        self.visible = VisibleRange { start: start.clamp(0.0, 1.0 - span), span };
    }

    fn fraction_of_width(&self, distance: f32) -> f64 {
        f64::from(distance / self.rect.width())
    }
}
