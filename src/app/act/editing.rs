//! Changes to the source and the scenario. Each one starts a run, and is stored so that it outlasts the window.

use std::time::Duration;

use lanescope_core::base::error::{Result, bail};
use lanescope_core::scenario::{Outcome, edit, template};
use lanescope_core::trace::Trace;
use serde_json::{Map, Value, json};

use crate::app::App;
use crate::app::action::Edit;
use crate::app::document::ScenarioText;
use crate::app::drafts::Draft;
use crate::app::jobs::Goal;

/// A run starts this long after the last keystroke in the source.
const TYPING_DELAY: Duration = Duration::from_millis(250);

impl App {
    pub(super) fn edit(&mut self, action: Edit) {
        if let Err(error) = self.try_edit(action) {
            self.report(&error);
        }
    }

    fn try_edit(&mut self, action: Edit) -> Result<()> {
        let mut delay = Duration::ZERO;
        match action {
            Edit::Text(file, text) => {
                self.document.set_text(file, text);
                delay = TYPING_DELAY;
            }
            Edit::Set { path, value, input: true } => self.set_input(&path, &value)?,
            Edit::Set { path, value, input: false } => self.set_in_scenario(&path, &value)?,
            Edit::ExpectOutput => {
                let Some(shown) = &self.shown else { return Ok(()) };
                self.set_in_scenario(&expectation_path(), &outputs_as_json(&shown.trace))?;
            }
            Edit::Undo => {
                self.document.undo();
                self.notice = None;
            }
            Edit::Redo => {
                self.document.redo();
                self.notice = None;
            }
            Edit::Discard(file) => {
                if self.document.draft == Draft::unedited(self.document.opened.clone()) {
                    self.tell("There are no unsaved edits.");
                    return Ok(());
                }
                self.document.discard(file.as_ref());
                self.tell("The edits are discarded. Undo brings them back.");
            }
        }
        self.start_run_after(delay, Goal::SamePlace);
        self.store_draft();
        Ok(())
    }

    fn set_in_scenario(&mut self, path: &[String], value: &Value) -> Result<()> {
        let ScenarioText { file, text } = self.scenario_text()?;
        self.document.set_scenario(file, edit::set(&text, path, value)?);
        Ok(())
    }

    /// Sets an input of the kernel, and in the same step of the history removes any expected output.
    fn set_input(&mut self, path: &[String], value: &Value) -> Result<()> {
        let has_expectation = self.shown.as_ref().is_some_and(|shown| shown.trace.verdict.outcome != Outcome::None);
        if !has_expectation {
            return self.set_in_scenario(path, value);
        }
        let ScenarioText { file, text } = self.scenario_text()?;
        let text = edit::set(&text, path, value)?;
        let text = edit::set(&text, &expectation_path(), &json!({}))?;
        self.document.set_scenario(file, text);
        self.tell("The expectation was for the old inputs, so it is gone. Undo brings both back.");
        Ok(())
    }

    /// The scenario that runs. For a bare shader, one is generated that does the same.
    pub(super) fn scenario_text(&self) -> Result<ScenarioText> {
        let file = &self.document.draft.main_file;
        if file.is_scenario()
            && let Some(text) = self.document.text(file)
        {
            return Ok(ScenarioText { file: file.clone(), text: text.into() });
        }
        let Some(scenario) = self.shown.as_ref().and_then(|shown| shown.scenario.as_deref()) else {
            bail!("only a file that has run can be made a scenario")
        };
        let shader_name = file.short_name();
        let generated = template::scenario(&shader_name, std::slice::from_ref(scenario), &self.options.overrides);
        let file = file.sibling(&format!("{shader_name}.json"));
        Ok(ScenarioText { file, text: template::pretty(&generated, 0) + "\n" })
    }
}

/// Where a scenario has its expected output.
fn expectation_path() -> edit::KeyPath {
    vec!["expect".into()]
}

/// The numbers that each output buffer holds at the end, by the buffer's name.
fn outputs_as_json(trace: &Trace) -> Value {
    let mut outputs = Map::new();
    for id in trace.resource_ids() {
        let buffer = &trace.resources[id];
        if buffer.is_output {
            let numbers = buffer.layout.numbers(trace.output(id));
            outputs.insert(buffer.name.clone(), numbers.into_iter().map(|number| number.to_json()).collect());
        }
    }
    Value::Object(outputs)
}
