//! The Inputs pane: a form for the scenario's masks, parameters, constants, dispatches, buffers and expected output.
//!
//! It draws the app's [`Form`], which also checks what is typed and turns it into changes of the scenario's text.
//! Whatever is dragged over comes first, where nothing that appears or grows can move it.

mod buffer;
mod dispatch;
mod field;
mod lane_drag;
mod lane_squares;
mod lane_strip;
mod members;
mod paging;
mod sizes;

use std::collections::{HashMap, HashSet};

use egui::text::LayoutJob;
use egui::{Align, Button, FontSelection, Label, RichText, Ui, vec2};
use lanescope_core::base::named::Named;
use lanescope_core::run::saved_trace;
use lanescope_core::scenario::edit::{Change, ContentsKind, Entry, Form};
use lanescope_core::values::scalar::ScalarKind;

use self::field::{Field, TypedTexts};
use self::lane_strip::StripState;
use super::Panels;
use super::widgets::{SMALL_TEXT, align_right, name_widget, tinted};
use crate::app::action::Edit;

const SECTION_GAP: f32 = 12.0;
/// The gap between the buffers or the passes of a section.
const ITEM_GAP: f32 = 5.0;
const ITEM_SPACING: egui::Vec2 = vec2(4.0, 4.0);

#[derive(Default)]
pub struct InputsState {
    typed: TypedTexts,
    strips: StripState,
    /// The entries for which File has been chosen, but no file yet, by the name of their field for it.
    awaiting_file: HashSet<String>,
    /// The first item on show of each long section, by what its items are called.
    page_starts: HashMap<&'static str, usize>,
}

impl Panels<'_> {
    pub(super) fn inputs(&mut self, ui: &mut Ui) {
        let app = self.app;
        let form = &app.form;
        if let Some(reason) = self.why_no_form() {
            ui.label(self.caption(reason));
            return;
        }
        ui.push_id("inputs", |ui| {
            ui.spacing_mut().item_spacing = ITEM_SPACING;
            self.lane_strips(ui, form);
            self.parameters(ui, form);
            self.constants(ui, form);
            self.dispatches(ui, form);
            self.buffers(ui, form);
            self.strays(ui, form);
            self.expected_output(ui, form);
        });
    }

    fn why_no_form(&self) -> Option<&'static str> {
        let app = self.app;
        if saved_trace(&app.document.draft.main_file).is_some() {
            Some("A saved trace cannot be run again. Open its scenario to change the inputs.")
        } else if !app.entries.is_empty() && app.form.loaded.is_none() && app.options.overrides.entry.is_none() {
            Some("Choose an entry point to see its inputs.")
        } else if app.form.is_readable {
            None
        } else if app.error.is_some() {
            Some("The inputs can be changed here once the scenario is valid JSON.")
        } else {
            Some("The inputs appear once the file is loaded.")
        }
    }

    fn parameters(&mut self, ui: &mut Ui, form: &Form) {
        let entries: Vec<&Entry> = form.buffers.iter().filter(|entry| entry.is_parameters()).collect();
        if !entries.is_empty() {
            self.form_heading(ui, "Parameters");
        }
        for (index, entry) in entries[self.page(ui, "blocks", entries.len())].iter().enumerate() {
            if index > 0 {
                ui.add_space(ITEM_GAP);
            }
            self.buffer(ui, entry);
        }
    }

    fn buffers(&mut self, ui: &mut Ui, form: &Form) {
        let entries: Vec<&Entry> = form.buffers.iter().filter(|entry| !entry.is_parameters()).collect();
        if entries.is_empty() {
            return;
        }
        ui.add_space(ITEM_GAP);
        ui.horizontal(|ui| {
            self.section_title(ui, "Buffers");
            align_right(ui, |ui| self.grow_button(ui, form));
        });
        ui.horizontal_wrapped(|ui| self.fill_buttons(ui, form));
        for entry in &entries[self.page(ui, "buffers", entries.len())] {
            ui.add_space(ITEM_GAP);
            self.buffer(ui, entry);
        }
    }

    fn fill_buttons(&mut self, ui: &mut Ui, form: &Form) {
        ui.label(self.caption("Fill all inputs"));
        let inputs: Vec<&str> = form.plain_inputs().map(|entry| entry.name.as_str()).collect();
        for (kind, values) in [(ContentsKind::Random, "new random numbers"), (ContentsKind::Range, "1, 2, 3, …")] {
            let response = ui.add_enabled(!inputs.is_empty(), Button::new(kind.name()));
            name_widget(&response, format_args!("Fill all inputs: {}", kind.name()));
            if response.on_hover_text(format!("Fill {} with {values}", inputs.join(", "))).clicked() {
                self.queue(Edit::FillInputs(kind));
            }
        }
    }

    /// With nothing to do, the button is disabled and not hidden, so that the form keeps still when a run arrives.
    fn grow_button(&mut self, ui: &mut Ui, form: &Form) {
        let is_any_short = form.buffers.iter().any(|entry| self.app.needed_len(entry).is_some());
        let label = "Grow to fit";
        let button = if is_any_short { self.tinted_button(label, self.theme.warning) } else { Button::new(label) };
        let response = ui
            .add_enabled(is_any_short, button)
            .on_hover_text("Lengthen each buffer up to the last element that the kernel tried to access")
            .on_disabled_hover_text("No buffer was accessed past its end");
        if response.clicked() {
            self.queue(Edit::GrowBuffers);
        }
    }

    fn strays(&mut self, ui: &mut Ui, form: &Form) {
        for stray in &form.strays {
            ui.add_space(ITEM_GAP);
            self.fault_message(ui, &stray.message);
            let label = format!("Remove {}", stray.key_path.join("."));
            self.button(ui, label, Edit::Scenario(vec![Change::Remove(stray.key_path.clone())]));
        }
    }

    fn expected_output(&mut self, ui: &mut Ui, form: &Form) {
        if form.expected.is_empty() {
            return;
        }
        self.form_heading(ui, "Expected output");
        if form.has_reference {
            let remark =
                "The scenario's reference kernel computes it, for any inputs. Numbers given here take its place.";
            ui.add(Label::new(self.caption(remark)).wrap());
        }
        let has_output = self.app.shown.is_some() && self.app.error.is_none();
        let response = ui
            .add_enabled(has_output, Button::new("Expect this output"))
            .on_hover_text("Expect later runs to give what this run gave")
            .on_disabled_hover_text("These inputs have not given an output");
        if response.clicked() {
            self.queue(Edit::ExpectOutput);
        }
        for entry in &form.expected[self.page(ui, "outputs", form.expected.len())] {
            ui.add_space(ITEM_GAP);
            self.buffer(ui, entry);
        }

        let has_floats = |entry: &Entry| entry.layout.any_scalar(&|scalar| scalar.kind == ScalarKind::Float);
        if form.expected.iter().any(has_floats) || !form.tolerance.is_empty() {
            self.tolerance(ui, form);
        }
        if form.has_printout {
            let remark = "This scenario expects a printout, which only its text shows.";
            ui.add(Label::new(self.caption(remark)).wrap());
        }
        if self.app.has_expectation_of_test() {
            let remark = "This Slang test has an expectation of its own. The first change in this form makes a \
                          scenario without it. Expect this output keeps the present output instead.";
            ui.add(Label::new(self.caption(remark)).wrap());
        }
    }

    fn tolerance(&mut self, ui: &mut Ui, form: &Form) {
        ui.add_space(ITEM_GAP);
        let default = Form::DEFAULT_TOLERANCE.to_string();
        let field = Field::new("Tolerance".into(), &form.tolerance).label("tolerance of floats").hint(&default);
        self.fields(ui, &[field], |typed| form.set_tolerance(&typed[0]).map(Edit::Scenario));
    }

    fn form_heading(&self, ui: &mut Ui, title: &str) {
        if ui.min_rect().height() > 0.0 {
            ui.add_space(SECTION_GAP);
        }
        self.section_title(ui, title);
    }

    /// A name, and after it a remark such as its type. Either is cut short if the line is too narrow.
    fn name_line(&self, ui: &mut Ui, name: &str, remark: RichText) {
        let mut job = LayoutJob::default();
        let name = tinted(format!("{name} "), self.theme.text).monospace();
        for text in [name, remark] {
            text.append_to(&mut job, ui.style(), FontSelection::Default, Align::Center);
        }
        ui.add(Label::new(job).truncate());
    }

    /// A type, or another fact that is seldom needed.
    fn faint_remark(&self, text: impl ToString) -> RichText {
        tinted(text.to_string(), self.theme.text_faint).size(SMALL_TEXT)
    }

    fn fault_message(&self, ui: &mut Ui, message: &str) {
        ui.add(Label::new(tinted(message, self.theme.bad).size(SMALL_TEXT)).wrap());
    }
}
