//! The Value tab: the selected value, where it came from, and the thread that computed it.

mod origins;
mod thread;

use egui::{Label, RichText, Ui};
use lanescope_core::base::error::counted;
use lanescope_core::figure::{Color, Font};
use lanescope_core::kernel::Role;
use lanescope_core::report;
use lanescope_core::trace::{Step, Trace};

pub use self::thread::ThreadVariables;
use super::Panels;
use super::widgets::{align_left, align_right, tinted};
use crate::app::shown::{Selection, Shown};
use crate::app::style::font;
use crate::app::tooltip;

const TITLE_TEXT: f32 = 17.0;
/// A title with more characters than this gets the smaller size.
const MAX_LARGE_TITLE: usize = 24;
const LONG_TITLE_TEXT: f32 = 13.5;
const ROW_HEIGHT: f32 = 17.0;
const ROW_GAP: f32 = 3.0;
const SECTION_GAP: f32 = 12.0;

const HOW_TO_SELECT: &str =
    "Click a value in the view or among the variables, to see what it comes from and which inputs reach it.";

impl Panels<'_> {
    pub(super) fn value_tab(&mut self, ui: &mut Ui, shown: &Shown) {
        ui.spacing_mut().item_spacing.y = ROW_GAP;
        if let Some(selection) = &shown.selection {
            self.selected_value(ui, &shown.trace, selection);
            self.origins(ui, &shown.trace, selection);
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

    fn current_step(&self, ui: &mut Ui, trace: &Trace, step: &Step) {
        title(ui, report::label(step), self.theme.text);
        ui.label(self.caption(format!("step {} · wave {} · line {}", step.index, step.wave.number, step.site.at.line)));

        ui.add_space(SECTION_GAP);
        self.section_title(ui, "This step");
        let pass = &trace.passes[step.wave.pass];
        let lanes = counted(step.wave.lanes.count() as usize, "lane");
        self.fact(ui, "Active", format!("{} of {lanes}", step.active.count()));
        self.fact(ui, "Function", step.debug_info.frames[step.site.frame].function.clone());
        self.fact(ui, "Workgroup", pass.workgroup_name(step.wave.workgroup));
        self.fact(ui, "Pass", format!("{}: {}", step.wave.pass.index(), step.debug_info.entry));

        ui.add_space(SECTION_GAP);
        ui.label(self.caption(HOW_TO_SELECT));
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
