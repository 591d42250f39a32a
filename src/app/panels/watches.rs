//! The Watch tab: each watch with its values at the current step, a field for a new one, and the breakpoints.

use std::mem::discriminant;

use egui::{Button, Label, Response, Ui};
use lanescope_core::debugger::{Expression, LaneValue, Unknown};
use lanescope_core::figure::variables::{evaluate_watch, watch_text};
use lanescope_core::trace::Step;
use lanescope_core::values::lanes::{Lane, LaneMask};

use super::Panels;
use super::widgets::{SMALL_TEXT, TextField, align_right, name_widget, tinted};
use crate::app::action::Inspect;
use crate::app::shown::Shown;

pub(super) const WATCH_HINT: &str = "watch, such as tile[t + 1]";
const HOW_TO_WATCH: &str =
    "A watch has a value in each lane. It can read locals, shared memory, buffers, uniforms and constants.";

const LINE_GAP: f32 = 4.0;
const SECTION_GAP: f32 = 12.0;

impl Panels<'_> {
    pub(super) fn watch_tab(&mut self, ui: &mut Ui, shown: &Shown) {
        ui.spacing_mut().item_spacing.y = LINE_GAP;
        self.section_title(ui, "Watches");
        self.watches(ui, shown);
        self.new_watch_field(ui, TextField::new("Add a watch", "").hint(WATCH_HINT).width(f32::INFINITY));
        if shown.session.watches.is_empty() {
            ui.label(self.caption(HOW_TO_WATCH));
        }

        ui.add_space(SECTION_GAP);
        self.section_title(ui, "Breakpoints");
        self.breakpoints(ui, shown);
    }

    pub(super) fn new_watch_field(&mut self, ui: &mut Ui, field: TextField) {
        if let Some(typed) = self.text_field(ui, field)
            && !typed.trim().is_empty()
        {
            self.queue(Inspect::AddWatch(typed.trim().into()));
        }
    }

    /// The controls edit a copy of the list, which is queued if it ends up different. An emptied watch is removed.
    fn watches(&mut self, ui: &mut Ui, shown: &Shown) {
        let mut edited = shown.session.watches.clone();
        for (index, watch) in shown.session.watches.iter().enumerate() {
            let name = format!("Watch {}", index + 1);
            ui.horizontal(|ui| {
                align_right(ui, |ui| {
                    let is_removed = remove_button(ui, &format!("Remove {watch}")).clicked();
                    if let Some(typed) = self.text_field(ui, TextField::new(&name, watch).width(f32::INFINITY)) {
                        edited[index] = typed.trim().into();
                    }
                    if is_removed {
                        edited[index].clear();
                    }
                });
            });
            if let Some(step) = shown.step() {
                self.watch_values(ui, shown, &step, watch);
            }
            ui.add_space(LINE_GAP);
        }
        edited.retain(|watch| !watch.is_empty());
        if edited != shown.session.watches {
            self.queue_first(Inspect::Watches(edited));
        }
    }

    /// A mistake in the text is a warning. A name that is not in scope at this step is no mistake, and is quiet.
    fn watch_values(&self, ui: &mut Ui, shown: &Shown, step: &Step, watch: &str) {
        let options = &self.app.view_options;
        let values = match evaluate_watch(&shown.trace, step, options, watch) {
            Ok(values) => values,
            Err(cause) => {
                let tint = if watch.parse::<Expression>().is_err() { self.theme.warning } else { self.theme.text_dim };
                ui.label(self.prose(&cause, SMALL_TEXT, tint));
                return;
            }
        };

        let in_threads: Vec<LaneValue> = step.wave.lanes.lanes().map(|lane| values[lane.index()]).collect();
        let texts: Vec<String> = in_threads.iter().map(|&value| watch_text(value, options.base)).collect();
        if in_threads.iter().any(Result::is_ok) {
            let is_uniform = texts.iter().all(|text| *text == texts[0]);
            let text = if is_uniform { format!("{} in every lane", texts[0]) } else { texts.join(" ") };
            ui.add(Label::new(tinted(text, self.theme.text).monospace()).truncate());
        }
        for UnknownLanes { reason, lanes } in unknown_lanes(&values) {
            let is_fault = matches!(reason, Unknown::OutOfBounds { .. });
            let others = if is_fault && lanes.count() > 1 { " in the first" } else { "" };
            let tint = if is_fault { self.theme.bad } else { self.theme.text_dim };
            ui.label(tinted(format!("{}: {reason}{others}", lanes.in_words()), tint).size(SMALL_TEXT));
        }
    }
}

/// A small cross. `name` is what screen readers say.
pub(super) fn remove_button(ui: &mut Ui, name: &str) -> Response {
    let response = ui.add(Button::new("×").frame_when_inactive(false)).on_hover_text("Remove");
    name_widget(&response, name);
    response
}

/// The lanes that lack a value for one kind of reason.
struct UnknownLanes {
    /// That of the first lane.
    reason: Unknown,
    lanes: LaneMask,
}

fn unknown_lanes(values: &[LaneValue]) -> Vec<UnknownLanes> {
    let mut groups: Vec<UnknownLanes> = Vec::new();
    for (index, value) in values.iter().enumerate() {
        let Some(reason) = value.err().filter(|&reason| reason != Unknown::NoThread) else { continue };
        let lanes = LaneMask::only(Lane::new(index));
        match groups.iter_mut().find(|group| discriminant(&group.reason) == discriminant(&reason)) {
            Some(group) => group.lanes |= lanes,
            None => groups.push(UnknownLanes { reason, lanes }),
        }
    }
    groups
}
