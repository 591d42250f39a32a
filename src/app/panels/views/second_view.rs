//! A second view next to the first: of the other trace of a comparison, or of the other wave of a finding.

use egui::{Frame, Label, Margin, Panel, Ui};
use lanescope_core::figure::threads::{OtherRun, by_thread};
use lanescope_core::figure::{Scene, View, ViewOptions};
use lanescope_core::trace::{Reference, Step, StepIndex, Trace};

use super::{column_count, lanes_at};
use crate::app::action::File;
use crate::app::keys::Command;
use crate::app::panels::Panels;
use crate::app::panels::canvas::{Pane, figure_scroll_area};
use crate::app::panels::widgets::{SMALL_TEXT, align_left, align_right, tinted};
use crate::app::shown::Shown;
use crate::app::{App, Comparison};

/// How many steps back to look for one that the other trace has too.
const MAX_TWIN_DISTANCE: usize = 1000;
/// Two waves stand side by side only if they have few columns and the window is wide.
const MAX_SIDE_BY_SIDE_COLUMNS: u32 = 8;
const MIN_SIDE_BY_SIDE_WIDTH: f32 = 800.0;
/// The height of the second view's title.
const TITLE_HEIGHT: f32 = 29.0;
const TITLE_MARGIN: Margin = Margin { left: 16, right: 14, top: 4, bottom: 0 };

pub struct SecondView<'a> {
    pane: Pane,
    title: String,
    trace: &'a Trace,
    step: Step<'a>,
}

impl<'a> SecondView<'a> {
    /// The view that goes with the current step, if one does.
    pub fn of(app: &'a App, shown: &'a Shown, current: &Step) -> Option<Self> {
        match &app.comparison {
            Some(comparison) => Self::other_trace(comparison, shown),
            None if app.view == View::Flow => Self::other_wave(shown, current),
            None => None,
        }
    }

    /// The other trace at the latest step that both traces have, or else at its first step.
    fn other_trace(comparison: &'a Comparison, shown: &Shown) -> Option<Self> {
        let trace = &*comparison.trace;
        if trace.is_empty() {
            return None;
        }
        let twin_of = |step: StepIndex| comparison.alignment.as_ref()?.twin_step(step);
        let twin = shown.session.history().take(MAX_TWIN_DISTANCE).find_map(twin_of);

        let mut title = format!("Other run: {} · {}", trace.machine, trace.about.title);
        if trace.reference() == Some(Reference::Rewritten) {
            title += " · rewritten";
        }
        Some(Self { pane: Pane::OtherTrace, title, trace, step: trace.step(twin.unwrap_or(StepIndex(0))) })
    }

    /// While the current step is one side of the chosen finding, such as a race, the side that is in another wave.
    fn other_wave(shown: &'a Shown, current: &Step) -> Option<Self> {
        if !shown.chosen_moments().any(|moment| moment.step == current.index) {
            return None;
        }
        let trace = &*shown.trace;
        let mut sides = shown.chosen_moments().map(|moment| trace.step(moment.step));
        let step = sides.find(|side| side.wave_id != current.wave_id)?;
        Some(Self {
            pane: Pane::OtherWave,
            title: format!("The other side, in wave {}", step.wave.number),
            trace,
            step,
        })
    }
}

impl Panels<'_> {
    /// The second view usually goes under the first, so that they share columns. Another run always does.
    pub(super) fn two_views(&mut self, ui: &mut Ui, shown: &Shown, scene: &Scene, second: &SecondView) {
        let size = ui.available_size();
        let columns = column_count(&second.step).max(scene.grid.count);
        let side_by_side =
            second.pane == Pane::OtherWave && columns <= MAX_SIDE_BY_SIDE_COLUMNS && size.x > MIN_SIDE_BY_SIDE_WIDTH;
        let pane_width = if side_by_side { size.x / 2.0 } else { size.x };

        let comparison = self.app.comparison.as_ref();
        let marked = |step| match comparison {
            Some(Comparison { alignment, .. }) => {
                lanes_at(alignment.as_ref().map_or(&[][..], |alignment| &alignment.differences[1]), step)
            }
            None => shown.marked(step),
        };
        // Folds and the chosen call refer to the first trace's kernel, which may not be the second's.
        let options = ViewOptions { folds: Default::default(), frame: None, ..scene.options.clone() };
        let second_scene = Scene {
            trace: second.trace,
            step: second.step,
            options: &options,
            grid: self.fit_grid(pane_width, &second.step),
            origins: None,
            marked: &marked,
            travel: None,
            ..*scene
        };

        let panel = if side_by_side {
            Panel::right("other beside").exact_size(pane_width)
        } else {
            Panel::bottom("other below").exact_size(size.y / 2.0)
        };
        panel.resizable(false).frame(Frame::new()).show(ui, |ui| {
            let alignment = comparison.and_then(|comparison| comparison.alignment.as_deref());
            let other_run = alignment.map(|alignment| OtherRun { trace: second.trace, alignment });
            Frame::new().inner_margin(TITLE_MARGIN).show(ui, |ui| {
                ui.horizontal(|ui| self.second_view_title(ui, second));
                if let Some(other_run) = &other_run {
                    self.comparison_summary(ui, other_run, &scene.step);
                }
            });
            match other_run {
                Some(other_run) if self.needs_lining_up(&scene.step, &second.step) => {
                    let figure = by_thread(scene, &other_run, ui.available_height());
                    let area = figure_scroll_area("by thread");
                    self.lane_figure(ui, area, second.pane, &second_scene, &figure);
                }
                _ => self.view(ui, &second_scene, second.pane),
            }
        });

        if side_by_side {
            ui.add_space(TITLE_HEIGHT);
        }
        self.view(ui, &Scene { grid: self.fit_grid(pane_width, &scene.step), ..*scene }, Pane::Main);
    }

    /// Whether the view has a column for each lane, and the two runs put the threads in different lanes.
    fn needs_lining_up(&self, step: &Step, twin: &Step) -> bool {
        let has_same_threads = step.wave.lanes == twin.wave.lanes && step.wave.threads == twin.wave.threads;
        matches!(self.app.view, View::Flow | View::Lanes) && !has_same_threads
    }

    fn second_view_title(&mut self, ui: &mut Ui, second: &SecondView) {
        align_right(ui, |ui| {
            if second.pane == Pane::OtherTrace {
                self.button(ui, "Stop comparing", File::Compare(None));
                self.command_button(ui, Command::NextDifference);
            }
            align_left(ui, |ui| ui.add(Label::new(self.dim(&second.title)).truncate()));
        });
    }

    fn comparison_summary(&self, ui: &mut Ui, other_run: &OtherRun, step: &Step) {
        let tint = if other_run.alignment.differs_at(step.index) { self.theme.bad } else { self.theme.text_dim };
        ui.add(Label::new(tinted(other_run.summary(step), tint).size(SMALL_TEXT)).truncate());
    }
}
