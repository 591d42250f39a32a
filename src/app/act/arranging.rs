//! Decides which tabs are in front.

use lanescope_core::run::saved_trace;
use lanescope_core::trace::Trace;

use crate::app::App;
use crate::app::arrangement::Tab;

impl App {
    /// Shows a tab that the user has asked for, or that has what they asked for.
    pub(in crate::app) fn bring_forward(&mut self, tab: Tab) {
        self.tab_order.bring_forward(tab);
        if tab == Tab::Variables {
            self.hidden_variables.set(self.view, false);
        }
    }

    /// Shows the Value tab, unless that would take away the tab that the user is working in.
    pub(super) fn show_selected_value(&mut self) {
        if !self.panel_state.would_cover_pointed_tab(Tab::Value) {
            self.bring_forward(Tab::Value);
        }
    }

    /// Shows the inputs of a file that has no trace yet, if they are what it needs.
    pub(super) fn show_needed_inputs(&mut self) {
        if self.shown.is_none() && (self.is_bare_shader() || self.form.has_faults()) {
            self.bring_forward(Tab::Inputs);
        }
    }

    fn is_bare_shader(&self) -> bool {
        let file = &self.document.opened;
        !file.is_scenario() && saved_trace(file).is_none()
    }

    /// A shader without a scenario needs inputs before anything else. They also stay if editing them made the file run.
    /// A scenario that labels its passes, as a recording does, starts with their list, in which the findings are marked.
    pub(super) fn show_opening_tab(&mut self, trace: &Trace) {
        let shows_inputs = self.tab_order.front(&[Tab::Value, Tab::Findings, Tab::Inputs]) == Some(Tab::Inputs);
        let tab = if self.is_bare_shader() || shows_inputs && self.document.has_edits() {
            Tab::Inputs
        } else if trace.passes.iter().any(|pass| pass.label.is_some()) {
            Tab::Passes
        } else if trace.errors().next().is_some() {
            Tab::Findings
        } else {
            Tab::Value
        };
        self.bring_forward(tab);
    }
}
