//! The Export dialog's preview. A picture of a long trace can take seconds, so a background job draws it.

use std::sync::{Arc, OnceLock, Weak};

use egui::accesskit::Role;
use egui::{Label, Sense, Ui, vec2};
use lanescope_core::base::error::Result;
use lanescope_core::figure::{Figure, Theme};
use lanescope_core::trace::Trace;

use super::dragging::Previewed;
use crate::app::paint::{Placement, paint};
use crate::app::panels::{describe_widget, tinted};
use crate::app::style::color;
use crate::app::{App, screenshot};
use crate::export::Picture;

/// The least distance between the figure and the edge of the preview.
const PADDING: f32 = 8.0;

/// The place where a job leaves its figure.
type Slot = Arc<OnceLock<Result<Figure>>>;

#[derive(Default)]
pub struct Preview {
    /// The picture and the trace that the latest job was started for, and that job's slot.
    requested: Option<Picture>,
    trace: Weak<Trace>,
    latest: Slot,
    /// The figure on show. It stays until the latest job is done, so that the preview does not flicker.
    finished: Slot,
}

impl Preview {
    /// Starts a job if the picture or the trace has changed, and takes the result of the latest job if it is done.
    pub fn update(&mut self, app: &App, trace: &Arc<Trace>, picture: &Picture) {
        if self.requested.as_ref() != Some(picture) || self.trace.as_ptr() != Arc::as_ptr(trace) {
            self.trace = Arc::downgrade(trace);
            self.requested = Some(picture.clone());
            self.latest = start_drawing(app, trace.clone(), picture.clone());
        }
        if self.latest.get().is_some() {
            self.finished = self.latest.clone();
        }
    }

    /// Returns the figure on show, if it is that of the latest options.
    pub fn show(&self, ui: &mut Ui, height: f32, theme: &Theme) -> Option<Previewed<'_>> {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK | Sense::DRAG);
        describe_widget(&response, Role::Image, "Preview");
        ui.painter().rect_filled(rect, 6.0, color(theme.control));
        match self.finished.get() {
            Some(Ok(figure)) => {
                let size = vec2(figure.width, figure.height);
                let scale = (rect.shrink(PADDING).size() / size).min_elem().min(1.0);
                let origin = rect.center() - size * scale / 2.0;
                let placement = Placement { origin, scale };
                paint(&ui.painter_at(rect), figure, placement);
                return self.latest.get().map(|_| Previewed { figure, placement, response });
            }
            Some(Err(error)) => {
                ui.put(rect, Label::new(tinted(error.to_string(), theme.bad)));
            }
            None => {}
        }
        None
    }
}

fn start_drawing(app: &App, trace: Arc<Trace>, picture: Picture) -> Slot {
    let slot = Slot::default();
    let result = slot.clone();
    let ctx = app.ctx.clone();
    app.jobs.background(move || {
        result.get_or_init(|| picture.still(&trace, Some(&mut screenshot(trace.clone(), &picture))));
        ctx.request_repaint();
        None
    });
    slot
}
