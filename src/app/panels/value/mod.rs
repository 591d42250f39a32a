//! The Value tab: the selected value, where it came from, and the thread that computed it.

mod origins;
mod thread;

use egui::accesskit::Role as WidgetRole;
use egui::{CursorIcon, Label, RichText, Sense, Ui};
use lanescope_core::base::error::counted;
use lanescope_core::figure::tooltip;
use lanescope_core::figure::{Color, Font};
use lanescope_core::kernel::Role;
use lanescope_core::report;
use lanescope_core::trace::{Step, StepLane, Trace};

pub use self::thread::ThreadVariables;
use super::Panels;
use super::pass_name;
use super::widgets::{align_left, align_right, describe_widget, tinted};
use crate::app::action::Inspect;
use crate::app::shown::{Selection, Shown};
use crate::app::style::font;

const TITLE_TEXT: f32 = 17.0;
/// A title with more characters than this gets the smaller size.
const MAX_LARGE_TITLE: usize = 24;
const LONG_TITLE_TEXT: f32 = 13.5;
const ROW_HEIGHT: f32 = 17.0;
const ROW_GAP: f32 = 3.0;
const SECTION_GAP: f32 = 12.0;
const MAX_LISTED_LANES: usize = 8;

const HOW_TO_SELECT: &str = "Click a value, here or in the view, to see where it comes from.";

/// The texts of a row that links to a value.
struct ValueLink {
    /// Such as `tree[11] = 31`.
    value: String,
    /// Such as "line 20".
    place: String,
    /// A whole phrase, for the tooltip and for screen readers.
    description: String,
}

impl Panels<'_> {
    pub(super) fn value_tab(&mut self, ui: &mut Ui, shown: &Shown) {
        ui.spacing_mut().item_spacing.y = ROW_GAP;
        if let Some(selection) = &shown.selection {
            self.selected_value(ui, &shown.trace, selection);
            let StepLane { step, lane } = selection.spot;
            if shown.trace.step(step).active.has(lane) {
                self.origins(ui, &shown.trace, selection);
            } else {
                ui.add_space(SECTION_GAP);
                ui.label(self.caption(format!("Lane {lane} is inactive at this step, so it has no value.")));
                self.button(ui, "Clear", Inspect::Clear);
            }
            self.thread_variables(ui, shown, selection.spot);
        } else if let Some(step) = shown.step() {
            self.current_step(ui, &shown.trace, &step);
        }
        if shown.scenario.is_some() {
            divider(ui);
            self.section_title(ui, "On other GPUs").on_hover_text("The same file, simulated at each wave size");
            self.wave_size_chips(ui, shown);
        }
    }

    fn selected_value(&self, ui: &mut Ui, trace: &Trace, selection: &Selection) {
        let spot = selection.spot;
        let step = trace.step(spot.step);
        title(ui, tooltip::scalar_text(trace, spot, selection.origins.scalar), self.theme.origin);

        let mut facts = Vec::from_iter(type_name(&step, selection.origins.scalar));
        if let Some(thread) = step.wave.thread(spot.lane) {
            facts.push(format!("thread {thread}"));
        }
        facts.push(format!("wave {}, lane {}", step.wave.number, spot.lane));
        facts.push(format!("line {}", step.site.at.line));
        ui.label(self.caption(facts.join(" · ")));
    }

    fn current_step(&mut self, ui: &mut Ui, trace: &Trace, step: &Step) {
        title(ui, report::label(step), self.theme.text);
        ui.label(self.caption(format!("step {} · wave {} · line {}", step.index, step.wave.number, step.site.at.line)));

        ui.add_space(SECTION_GAP);
        self.section_title(ui, "This step");
        let pass = &trace.passes[step.wave.pass];
        let lanes = counted(step.wave.lanes.count() as usize, "lane");
        self.fact(ui, "Active", format!("{} of {lanes}", step.active.count()));
        self.fact(ui, "Function", step.debug_info.frames[step.site.frame].function.clone());
        self.fact(ui, "Workgroup", pass.workgroup_name(step.wave.workgroup));
        self.fact(ui, "Pass", format!("{}: {}", step.wave.pass.index(), pass_name(trace, step.wave.pass)));

        if step.site.column(Role::Value).is_some() {
            ui.add_space(SECTION_GAP);
            self.section_title(ui, "Values");
            self.lane_links(ui, trace, step);
        }
        ui.add_space(SECTION_GAP);
        ui.label(self.caption(HOW_TO_SELECT));
    }

    /// Links to a step's values in its first active lanes.
    fn lane_links(&mut self, ui: &mut Ui, trace: &Trace, step: &Step) {
        let name = format!("{} = ", report::label(step));
        for lane in step.active.lanes().take(MAX_LISTED_LANES) {
            let spot = StepLane { step: step.index, lane };
            let value = tooltip::scalar_text(trace, spot, None);
            let description = format!("Select lane {lane}: {value}");
            // The title has the name, unless that is a place with an index.
            let value = value.strip_prefix(&name).unwrap_or(&value).to_owned();
            self.value_link(ui, ValueLink { value, place: format!("lane {lane}"), description }, Inspect::Visit(spot));
        }
        self.count_the_rest(ui, step.active.count() as usize, MAX_LISTED_LANES);
    }

    fn value_link(&mut self, ui: &mut Ui, link: ValueLink, action: Inspect) {
        let label = Label::new(tinted(link.value, self.theme.accent).monospace())
            .truncate()
            .show_tooltip_when_elided(false)
            .sense(Sense::click());
        let response = row(ui, self.caption(link.place), |ui| ui.add(label));
        describe_widget(&response, WidgetRole::Link, &link.description);
        if response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(link.description).clicked() {
            self.queue(action);
        }
    }

    fn count_the_rest(&self, ui: &mut Ui, total: usize, listed: usize) {
        if total > listed {
            ui.label(self.caption(format!("and {} more", total - listed)));
        }
    }

    fn fact(&self, ui: &mut Ui, name: &str, value: String) {
        ui.horizontal(|ui| {
            ui.label(self.caption(name));
            align_right(ui, |ui| ui.add(Label::new(RichText::new(value).monospace()).truncate()));
        });
    }
}

fn title(ui: &mut Ui, text: String, tint: Color) {
    let size = if text.chars().count() > MAX_LARGE_TITLE { LONG_TITLE_TEXT } else { TITLE_TEXT };
    ui.add(Label::new(tinted(text, tint).font(font(Font::Mono, size))).wrap().selectable(true));
    ui.spacing_mut().interact_size.y = ROW_HEIGHT;
}

/// The type of one scalar of a step's value, or with `None` of the whole.
fn type_name(step: &Step, scalar: Option<u32>) -> Option<String> {
    let layout = &step.site.column(Role::Value)?.layout;
    match scalar.and_then(|index| layout.fixed_scalars().get(index as usize).copied()) {
        Some(placed) => Some(placed.scalar.to_string()),
        None => Some(layout.to_string()),
    }
}

fn divider(ui: &mut Ui) {
    ui.add(egui::Separator::default().spacing(2.0 * SECTION_GAP - ROW_GAP));
}

/// A row with a short text at its right. `left` gets the width that remains.
fn row<R>(ui: &mut Ui, right: RichText, left: impl FnOnce(&mut Ui) -> R) -> R {
    let contents = |ui: &mut Ui| {
        ui.label(right);
        align_left(ui, left)
    };
    ui.horizontal(|ui| align_right(ui, contents)).inner
}
