//! Goes to the start of a pass, or to a finding in it. If the trace lacks that step, a run that has it comes first.

use lanescope_core::figure::View;
use lanescope_core::run::{Options, Recorded};
use lanescope_core::scenario::PassId;
use lanescope_core::trace::Finding;

use crate::app::App;
use crate::app::arrangement::Tab;
use crate::app::jobs::Goal;
use crate::app::pass_marks::{PassMark, SeenIn};

impl App {
    pub(super) fn choose_pass(&mut self, pass: PassId) {
        let Some(shown) = &self.shown else { return };
        let lacks_recorded_workgroup = self.options.recorded.in_pass(&shown.trace.passes[pass]).is_empty();
        if lacks_recorded_workgroup && shown.scenario.is_some() && self.options.recorded != Recorded::default() {
            let options = Options { recorded: Recorded::default(), ..self.options.clone() };
            return self.rerun_with(options, Goal::Pass(pass));
        }
        self.go_to_pass(pass);
    }

    pub(super) fn go_to_pass(&mut self, pass: PassId) {
        match self.shown.as_ref().and_then(|shown| shown.first_step_of(pass)) {
            Some(step) => self.move_to(step),
            None => self.tell_steps_are_missing(pass),
        }
    }

    pub(super) fn choose_mark(&mut self, mark: PassMark) {
        let Some(shown) = &self.shown else { return };
        let mut options = match mark.seen_in {
            SeenIn::ShownRun => self.options.clone(),
            SeenIn::Simulation => self.options_of_checked_run(shown.trace.machine.wave_size),
            SeenIn::OtherWaveSize(size) => self.options_of_checked_run(size),
        };
        if let Some(moment) = mark.moment
            && shown.trace.find_step(&moment).is_none()
        {
            options.recorded = Recorded::Indices(moment.workgroup..moment.workgroup + 1);
        }
        if options == self.options || shown.scenario.is_none() {
            self.go_to_mark(mark);
        } else {
            self.rerun_with(options, Goal::Mark(mark));
        }
    }

    pub(super) fn go_to_mark(&mut self, mark: PassMark) {
        let Some(shown) = &mut self.shown else { return };
        let pass = mark.pass;
        let is_marked = |finding: &Finding| finding.kind == mark.kind && finding.passes.contains_key(&pass);
        let Some(index) = shown.findings.iter().position(is_marked) else {
            return self.tell(format!("The {} did not come up again in this run.", mark.kind));
        };
        shown.chosen_finding = Some(index);
        shown.selection = None;

        let finding = &shown.findings[index];
        let step = match finding.passes[&pass] {
            Some(moment) if !finding.simulated => shown.trace.find_step(&moment),
            _ => shown.first_step_of(pass),
        };
        self.bring_forward(Tab::Findings);
        let Some(step) = step else { return self.tell_steps_are_missing(pass) };
        self.show_view(View::Flow);
        self.move_to(step);
    }

    fn tell_steps_are_missing(&mut self, pass: PassId) {
        if self.shown.as_ref().is_some_and(|shown| pass >= shown.trace.known_end()) {
            self.tell(format!(
                "The trace is cut before pass {pass}. To step through it, run fewer passes or raise --max-trace-mib."
            ));
        } else {
            self.tell(format!("The trace does not have those steps of pass {pass}."));
        }
    }
}
