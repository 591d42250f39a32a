//! Controls that change the scenario: choices, masks, partitions, data, constants and the sizes of dispatches.
//!
//! Each control edits the scenario's JSON text at a path of keys, such as `buffers`, `items`. The kernel then runs again.

mod lane_strip;

use egui::{Align, Label, Layout, Ui, Vec2, vec2};
use lanescope_core::scenario::edit::{self, Controls, PassControl};
use lanescope_core::scenario::{Outcome, PassId, Resource};
use serde_json::{Value, json};

use self::lane_strip::Brush;
use super::Panels;
use super::widgets::{TextField, spaced};
use crate::app::action::Edit;
use crate::app::shown::Shown;

/// The values of a larger buffer are not written out in its field.
const MAX_SHOWN_BYTES: usize = 2048;
const LABEL_SIZE: Vec2 = vec2(104.0, 22.0);

#[derive(Default)]
pub struct InputsState {
    brush: Brush,
}

impl Panels<'_> {
    pub(super) fn inputs(&mut self, ui: &mut Ui, shown: &Shown) {
        self.choices(ui, shown);
        self.lane_strips(ui, shown);
        self.buffer_fields(ui, shown);
        self.constant_fields(ui, &shown.controls);
        self.workgroup_fields(ui, shown);
        self.new_constant_field(ui);
        if shown.trace.verdict.outcome == Outcome::None && shown.scenario.is_some() {
            self.button(ui, "Expect this output", Edit::ExpectOutput);
        }
    }

    fn set_input(&mut self, keys: &[impl AsRef<str>], value: Value) {
        let path = keys.iter().map(|key| key.as_ref().to_owned()).collect();
        self.queue(Edit::Set { path, value, input: true });
    }

    /// A row of buttons for each constant whose values the scenario lists.
    fn choices(&mut self, ui: &mut Ui, shown: &Shown) {
        for choice in &shown.trace.about.guide.choices {
            ui.horizontal_wrapped(|ui| {
                ui.label(self.caption(&choice.constant));
                for (index, label) in choice.labels.iter().enumerate() {
                    if ui.selectable_label(choice.chosen == Some(index), label).clicked() {
                        self.set_input(&["constants", &choice.constant, "value"], label.as_str().into());
                    }
                }
            });
        }
    }

    /// A field for each buffer, except those that have a strip of lanes and the outputs that start as zeros.
    fn buffer_fields(&mut self, ui: &mut Ui, shown: &Shown) {
        for id in shown.trace.resource_ids() {
            let buffer = &shown.trace.resources[id];
            let control = shown.controls.buffers.iter().find(|control| control.name == buffer.name);
            let bytes = match &shown.scenario {
                Some(scenario) => &scenario.contents[id.index()],
                None => shown.trace.contents(id, PassId(0)),
            };
            let has_strip = control.is_some_and(|control| control.mask.is_some() || control.partition.is_some());
            let is_blank_output = buffer.is_output && bytes.iter().take(MAX_SHOWN_BYTES).all(|&byte| byte == 0);
            if !has_strip && !is_blank_output {
                self.buffer_field(ui, buffer, bytes, control.and_then(|control| control.count));
            }
        }
    }

    /// `count` is the number of elements that the scenario gives the buffer, if it gives one.
    fn buffer_field(&mut self, ui: &mut Ui, buffer: &Resource, bytes: &[u8], count: Option<u32>) {
        let text = if bytes.len() <= MAX_SHOWN_BYTES { spaced(&buffer.layout.numbers(bytes)) } else { String::new() };
        let name = format!("Data of {}", buffer.name);
        let field = TextField::new(&name, &text).hint("too many to show; paste to replace");
        let Some(typed) = self.labelled_field(ui, &buffer.name, field) else { return };

        // The buffer keeps its size if the typed numbers fit in it. Otherwise they set its size.
        let mut entry = json!({ "data": edit::parse_numbers(&typed) });
        if let Some(count) = count
            && let Some(numbers) = entry["data"].as_array()
            && numbers.len() as u64 <= buffer.layout.scalar_count(count)
        {
            entry["count"] = count.into();
        }
        self.set_input(&["buffers", &buffer.name], entry);
    }

    fn constant_fields(&mut self, ui: &mut Ui, controls: &Controls) {
        for constant in &controls.plain_constants {
            let name = format!("Value of {}", constant.name);
            if let Some(typed) = self.labelled_field(ui, &constant.name, TextField::new(&name, &constant.value)) {
                self.set_input(&["constants", &constant.name], first_number(&typed));
            }
        }
    }

    /// A name that is typed with no value gets the value 1, as with `-D`.
    fn new_constant_field(&mut self, ui: &mut Ui) {
        let field = TextField::new("New constant", "").hint("NAME = VALUE");
        if let Some(typed) = self.labelled_field(ui, "new constant", field) {
            let (name, value) = typed.split_once('=').unwrap_or((&typed, "1"));
            self.set_input(&["constants", name.trim()], first_number(value));
        }
    }

    fn workgroup_fields(&mut self, ui: &mut Ui, shown: &Shown) {
        let passes = &shown.controls.passes;
        if passes.is_empty() {
            // A bare shader has no scenario yet. The first edit makes one that has a single pass.
            let key_path = ["passes", "0", "workgroups"].map(String::from).into();
            let pass = PassControl { key_path, name: String::new(), workgroups: shown.trace.passes[0].workgroups };
            self.workgroup_field(ui, "workgroups", 0, &pass);
        }
        for (index, pass) in passes.iter().enumerate() {
            let is_named = passes.len() > 1 && !pass.name.is_empty();
            let label = if is_named { format!("{} groups", pass.name) } else { "workgroups".into() };
            self.workgroup_field(ui, &label, index, pass);
        }
    }

    fn workgroup_field(&mut self, ui: &mut Ui, label: &str, index: usize, pass: &PassControl) {
        let name = format!("Workgroups of pass {}", index + 1);
        let text = spaced(&pass.workgroups);
        if let Some(typed) = self.labelled_field(ui, label, TextField::new(&name, &text).hint("x y z")) {
            self.set_input(&pass.key_path, edit::parse_numbers(&typed));
        }
    }

    /// A label, and a field that fills the rest of the row. It returns what [`Self::text_field`] does.
    fn labelled_field(&mut self, ui: &mut Ui, label: &str, field: TextField) -> Option<String> {
        let row = ui.horizontal(|ui| {
            ui.allocate_ui_with_layout(LABEL_SIZE, Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_width(LABEL_SIZE.x);
                ui.add(Label::new(self.caption(label)).truncate());
            });
            self.text_field(ui, field.width(ui.available_width()))
        });
        row.inner
    }
}

fn first_number(typed: &str) -> Value {
    edit::parse_numbers(typed).get(0).cloned().unwrap_or_default()
}
