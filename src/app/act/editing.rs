//! Changes to the source and the scenario.

use std::time::Duration;

use serde_json::{Value, json};

use super::Goal;
use crate::app::App;
use crate::app::action::Edit;
use crate::app::drafts::Draft;
use lanescope_core::base::error::{Result, bail};
use lanescope_core::files::FilePath;
use lanescope_core::scenario::{Outcome, ResourceId, edit, template};

/// A run waits so long for the next keystroke.
const TYPING: Duration = Duration::from_millis(250);

impl App {
    /// The scenario and its text. For a bare shader, one is made that does the same.
    pub(super) fn scenario_text(&self) -> Result<(FilePath, String)> {
        let origin = &self.document.draft.origin;
        if let Some(text) = self.document.text(origin).filter(|_| origin.is_scenario()) {
            return Ok((origin.clone(), text.into()));
        }
        let Some(scenario) = self.shown.as_ref().and_then(|shown| shown.scenario.as_deref()) else {
            bail!("only a file that has run can be made a scenario")
        };
        let made = template::scenario(&origin.short_name(), std::slice::from_ref(scenario), &self.options.overrides);
        Ok((origin.sibling(&format!("{}.json", origin.short_name())), template::pretty(&made, 0) + "\n"))
    }

    fn change_scenario(&mut self, changes: Vec<(edit::Path, Value)>) -> Result<()> {
        let (origin, text) = self.scenario_text()?;
        let text = changes.iter().try_fold(text, |text, (path, value)| edit::set(&text, path, value))?;
        self.document.set_scenario(origin, text);
        Ok(())
    }

    pub(super) fn edit(&mut self, action: Edit) -> Result<()> {
        let trace = self.shown.as_ref().map(|shown| shown.trace.clone());
        let mut delay = Duration::ZERO;
        match action {
            Edit::Text(origin, text) => {
                self.document.set_text(origin, text);
                delay = TYPING;
            }
            Edit::Set { path, value, input } => {
                let stale = input && trace.is_some_and(|trace| trace.verdict.outcome != Outcome::None);
                self.change_scenario(
                    [(path, value)].into_iter().chain(stale.then(|| (vec!["expect".into()], json!({})))).collect(),
                )?;
                if stale {
                    self.tell("The expectation was for the old inputs, so it is gone. Undo brings both back.")?;
                }
            }
            Edit::ExpectOutput => {
                let Some(trace) = trace else { return Ok(()) };
                let output = |id: ResourceId| {
                    (
                        &trace.buffers[id].name,
                        trace.buffers[id]
                            .layout
                            .numbers(trace.output(id))
                            .into_iter()
                            .map(|number| number.to_json())
                            .collect::<Value>(),
                    )
                };
                self.change_scenario(vec![(
                    vec!["expect".into()],
                    trace.resource_ids().filter(|&id| trace.buffers[id].output).map(output).collect(),
                )])?;
            }
            Edit::Undo | Edit::Redo => {
                self.document.travel(matches!(action, Edit::Undo));
                self.notice = None;
            }
            Edit::Discard(_) if self.document.draft == Draft::unedited(self.document.opened.clone()) => {
                return self.tell("There are no unsaved edits.");
            }
            Edit::Discard(file) => {
                self.document.discard(file.as_ref());
                self.tell("The edits are discarded. Undo brings them back.")?;
            }
        }
        self.start(Goal::SamePlace, delay);
        self.keep_draft();
        Ok(())
    }
}
