//! Changes to the source and the scenario. Each one starts a run, and is stored so that it outlasts the window.

use std::path::Path;
use std::time::Duration;

use lanescope_core::base::error::{Result, bail};
use lanescope_core::files::FilePath;
use lanescope_core::run::saved_trace;
use lanescope_core::scenario::Outcome;
use lanescope_core::scenario::edit::{self, Change, Entry, Form, Section};
use serde_json::Map;

use crate::app::App;
use crate::app::action::Edit;
use crate::app::document::{ScenarioText, UndoStep};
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
            Edit::Inputs(changes) => self.change_inputs(changes, UndoStep::Own)?,
            Edit::MoreInputs(changes) => self.change_inputs(changes, UndoStep::Last)?,
            Edit::Scenario(changes) => self.change_scenario(&changes, UndoStep::Own)?,
            Edit::FillInputs(kind) => self.change_inputs(self.form.fill_inputs(kind), UndoStep::Own)?,
            Edit::GrowBuffers => self.grow_buffers()?,
            Edit::DataFile { section, buffer, path } => self.use_data_file(section, &buffer, &path)?,
            Edit::ExpectOutput if self.is_stale => {
                if self.jobs.running {
                    self.goal = Goal::ExpectOutput;
                } else {
                    self.start_run(Goal::ExpectOutput);
                }
                return Ok(());
            }
            Edit::ExpectOutput => {
                let Some(shown) = &self.shown else { return Ok(()) };
                let changes = self.form.set_expectations(Form::outputs_of(&shown.trace)?);
                self.change_scenario(&changes, UndoStep::Own)?;
            }
            Edit::SaveFigure(name, picture) => self.save_figure(&name, &picture)?,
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
        // While the user types in the source, the form waits for the run.
        if delay.is_zero() {
            self.refresh_form();
        }
        self.start_run_after(delay, Goal::SamePlace);
        self.store_draft();
        Ok(())
    }

    pub(super) fn change_scenario(&mut self, changes: &[Change], step: UndoStep) -> Result<()> {
        let ScenarioText { file, text } = self.scenario_text()?;
        self.document.set_scenario(file, edit::apply(&text, changes)?, step);
        Ok(())
    }

    /// Changes inputs, and in the same step of the history removes any expected output. That stays if the change may be
    /// what fixes a scenario that has yet to run.
    fn change_inputs(&mut self, mut changes: Vec<Change>, step: UndoStep) -> Result<()> {
        // The form has the scenario's own inputs, and a case would hide the change.
        self.options.overrides.case = None;
        let has_expectation = self.form.has_expectation() || self.has_expectation_of_test();
        if !has_expectation || self.error.is_some() {
            return self.change_scenario(&changes, step);
        }
        changes.splice(0..0, self.form.set_expectations(Map::new()));
        self.change_scenario(&changes, step)?;
        self.tell(if self.form.has_reference {
            "The expected numbers were for the old inputs, so only the reference judges now. Undo brings them back."
        } else {
            "The expectation was for the old inputs, so it is gone. Undo brings both back."
        });
        Ok(())
    }

    /// Whether the open file is a Slang test that expects an output. The scenario that is generated for it does not.
    pub(in crate::app) fn has_expectation_of_test(&self) -> bool {
        let was_judged = self.shown.as_ref().is_some_and(|shown| shown.trace.verdict.outcome != Outcome::None);
        was_judged && !self.document.draft.main_file.is_scenario()
    }

    fn grow_buffers(&mut self) -> Result<()> {
        let mut changes = Vec::new();
        let mut changes_input = false;
        for entry in &self.form.buffers {
            if let Some(len) = self.needed_len(entry) {
                changes.extend(entry.set_len(len, &self.options.limits).map_err(|error| error.about(&entry.name))?);
                changes_input |= entry.is_input;
            }
        }
        if changes_input {
            self.change_inputs(changes, UndoStep::Own)
        } else {
            self.change_scenario(&changes, UndoStep::Own)
        }
    }

    /// The length that a buffer would need for every access of the last run, if it is shorter now.
    pub(in crate::app) fn needed_len(&self, entry: &Entry) -> Option<u32> {
        entry.len_for(self.shown.as_ref()?.needed_size(&entry.name)?)
    }

    /// A file within the scenario's folder is named by a relative path, so that the two can be moved together.
    fn use_data_file(&mut self, section: Section, buffer: &str, mut path: &Path) -> Result<()> {
        let Some(entry) = self.form.entry(section, buffer) else { bail!("the scenario no longer has `{buffer}`") };
        if let FilePath::Disk(scenario) = &self.document.draft.main_file
            && let Some(folder) = scenario.parent()
        {
            path = path.strip_prefix(folder).unwrap_or(path);
        }
        let changes = entry.set_file(&path.to_string_lossy())?;
        match section {
            Section::Buffers => self.change_inputs(changes, UndoStep::Own),
            Section::Expect => self.change_scenario(&changes, UndoStep::Own),
        }
    }

    /// Takes the form from a run that has loaded its file.
    pub(super) fn take_form(&mut self, form: Form) {
        if let Some(loaded) = &form.loaded
            && self.document.draft.main_file.is_scenario()
        {
            self.document.learn_main_file(&loaded.scenario.about.text);
        }
        self.form = form;
        self.show_needed_inputs();
    }

    /// Reads the form anew from the scenario's text, with the types that the last load found.
    pub(super) fn refresh_form(&mut self) {
        let text = self.scenario_text().map(|scenario| scenario.text).unwrap_or_default();
        self.form = Form::of(&text, self.form.loaded.take());
    }

    /// The scenario that runs. For a bare shader, one is generated that does the same.
    pub(super) fn scenario_text(&self) -> Result<ScenarioText> {
        let file = &self.document.draft.main_file;
        if saved_trace(file).is_some() {
            bail!("a saved trace cannot be made a scenario");
        }
        if file.is_scenario() {
            let Some(text) = self.document.text(file) else { bail!("{} has not been read", file.short_name()) };
            return Ok(ScenarioText { file: file.clone(), text: text.into() });
        }
        // After an undo, the last load may be that of a scenario which is gone.
        let loaded = self.form.loaded.as_ref().map(|loaded| &*loaded.scenario);
        let shader = loaded.filter(|scenario| scenario.about.file == file.name());
        Ok(ScenarioText::generated(file, shader, &self.options))
    }
}
