//! Sets up a window that has no display, so that a screenshot can be taken of it.

use std::sync::Arc;

use lanescope_core::debugger::Follow;
use lanescope_core::figure::dataflow::Chart;
use lanescope_core::figure::{Theme, View};
use lanescope_core::files::FilePath;
use lanescope_core::trace::{StepIndex, StepLane, Trace};
use lanescope_core::values::lanes::Lane;

use super::App;
use super::arrangement::Tab;
use super::document::Document;
use super::jobs::CostJob;
use super::shown::{Selection, Shown};
use super::store::Store;
use crate::export::{Picture, Subject};
use crate::lessons;

/// A window that shows one trace, and takes no input.
pub struct PosedWindow {
    app: App,
}

impl PosedWindow {
    /// The window has the theme and the view options of `picture`.
    pub fn new(trace: Arc<Trace>, picture: &Picture) -> Self {
        let mut app = App::new(&egui::Context::default(), Store::default(), None, Default::default());
        app.settings.dark = picture.style.theme().dark;
        app.apply_theme();
        app.ctx.all_styles_mut(|style| {
            style.animation_time = 0.0;
            style.scroll_animation = egui::style::ScrollAnimation::none();
        });
        app.view = Subject::preferred(&trace).view().unwrap_or_default();
        if lessons::file(&trace.about.file) == Some(&*trace.about.text) {
            app.document = Document::new(FilePath::BuiltIn(trace.about.file.clone()));
        }
        app.panel_state.radix.must_wait = true;
        app.view_options = picture.view_options();
        if picture.banks {
            app.view = View::Memory;
            app.bring_forward(Tab::Cost);
        }
        let cost = Arc::new(CostJob::finished(&trace));
        app.shown = Some(Shown { cost, ..Shown::new(trace, None, Follow::Wave) });
        Self { app }
    }

    pub fn theme(&self) -> &'static Theme {
        self.app.theme()
    }

    /// Goes to a step, and lights the origins of the value in `origins_lane`. `travel` is how far the step's values
    /// have moved along their arrows, from 0 to 1.
    pub fn pose(&mut self, step: StepIndex, origins_lane: Option<Lane>, travel: Option<f32>) {
        if let Some(shown) = &mut self.app.shown {
            shown.session.go_to(step);
            shown.selection = origins_lane.map(|lane| Selection::new(&shown.trace, StepLane { step, lane }, None));
        }
        if let Some(Shown { trace, .. }) = &self.app.shown
            && self.app.view == View::Dataflow
            && self.app.charts.find(trace, &trace.step(step), &self.app.view_options).is_none()
        {
            self.app.charts.add(trace, Chart::new(trace, step, &self.app.view_options));
        }
        self.app.playing = travel;
    }

    /// Runs one pass of egui, and returns what it drew.
    pub fn draw(&mut self, size: egui::Vec2) -> Vec<egui::epaint::ClippedShape> {
        let screen = egui::Rect::from_min_size(egui::Pos2::ZERO, size);
        let input = egui::RawInput { screen_rect: Some(screen), ..Default::default() };
        let mut output = self.app.ctx.clone().run_ui(input, |ui| _ = self.app.draw(ui));
        output.textures_delta.clear();
        output.shapes
    }
}
