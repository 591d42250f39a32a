//! Goes to findings, to the steps that explain a wrong output, and to the runs that the check made at other wave sizes.

use lanescope_core::analysis::CauseGroup;
use lanescope_core::debugger::Direction;
use lanescope_core::figure::View;
use lanescope_core::run::{EngineChoice, Options, Recorded};
use lanescope_core::trace::{Finding, Machine, Moment, StepLane};

use crate::app::App;
use crate::app::action::ExplainedRun;
use crate::app::arrangement::Tab;
use crate::app::jobs::Goal;

/// Recorded workgroups are one range. If those of a finding span more than this, only the last is recorded.
const MAX_RECORDED_WORKGROUPS: u32 = 64;

impl App {
    /// Goes through the findings in the order of their list. The first follows the last.
    pub(super) fn choose_adjacent_finding(&mut self, direction: Direction) {
        let Some(shown) = &self.shown else { return };
        let listed: Vec<usize> = shown.causes.iter().flat_map(CauseGroup::findings).collect();
        let count = listed.len();
        if count == 0 {
            return self.tell("There are no findings.");
        }
        let chosen = listed.iter().position(|&finding| Some(finding) == shown.chosen_finding);
        let position = match direction {
            Direction::Forward => chosen.map_or(0, |chosen| chosen + 1),
            Direction::Back => chosen.unwrap_or(0) + count - 1,
        };
        self.choose_finding(listed[position % count]);
    }

    /// Goes to the last step of a finding. If the trace lacks its steps, this first makes a run that has them.
    pub(super) fn choose_finding(&mut self, index: usize) {
        self.bring_forward(Tab::Findings);
        let Some(shown) = &mut self.shown else { return };
        let Some(finding) = shown.findings.get(index).cloned() else { return };
        shown.chosen_finding = Some(index);

        let mut options = self.options.clone();
        if let Some(workgroups) = workgroups_of(&finding) {
            options.recorded = workgroups;
        }
        if finding.simulated {
            let wave_size = shown.trace.machine.wave_size;
            options.engine = EngineChoice::Sim;
            options.wave_size = Some(wave_size);
            options.schedule = shown.checked(wave_size).and_then(|run| run.options.schedule);
            return self.rerun_with(options, Goal::Finding(Box::new(finding)));
        }

        let moments = finding.witnesses.iter().filter(|witness| witness.moment.is_some()).count();
        let lacks_steps = shown.moments_of(index).count() < moments;
        let can_record_more = shown.scenario.is_some() && options.recorded != self.options.recorded;
        if lacks_steps && can_record_more {
            return self.rerun_with(options, Goal::Finding(Box::new(finding)));
        }

        shown.selection = None;
        if let Some(&last) = shown.moments_of(index).last() {
            self.show_view(View::Flow);
            self.go_to(last.step);
        }
    }

    /// Goes to a step of the explanation. If the trace on show lacks it, this first makes the run that has it.
    pub(super) fn go_to_explained_step(&mut self, run: ExplainedRun, moment: Moment) {
        let Some(shown) = &self.shown else { return };
        let Some(explanation) = &shown.explanation else { return };
        if shown.explained_step(run, &moment).is_some() {
            return self.go_to_moment(moment);
        }

        let recorded = Recorded::Indices(moment.workgroup..moment.workgroup + 1);
        let mut options = Options { recorded, ..self.options.clone() };
        let machine = match run {
            ExplainedRun::Wrong if explanation.simulated => Some(&shown.trace.machine),
            ExplainedRun::Wrong => None,
            ExplainedRun::Right => explanation.right_run.as_ref(),
        };
        if let Some(&Machine { wave_size, lane_order, schedule, .. }) = machine {
            let wave_size = Some(wave_size);
            options =
                Options { engine: EngineChoice::Sim, wave_size, live_lanes: None, lane_order, schedule, ..options };
        }
        self.rerun_with(options, Goal::Moment(moment));
    }

    /// Goes to the step of a moment, and selects the value of its first lane.
    pub(super) fn go_to_moment(&mut self, moment: Moment) {
        let Some(step) = self.shown.as_ref().and_then(|shown| shown.trace.find_step(&moment)) else {
            return self.tell("That step does not fit in the trace.");
        };
        self.show_view(View::Flow);
        self.visit(StepLane { step, lane: moment.lanes.lowest().unwrap_or_default() }, None);
    }

    /// Repeats the run that the check made at a wave size, and goes to its fault if it has one.
    pub(super) fn show_checked_run(&mut self, wave_size: u32) {
        let checked = self.shown.as_ref().and_then(|shown| shown.checked(wave_size));
        let failed = checked.is_some_and(|run| !run.trace.passed());
        self.rerun_with(self.options_of_checked_run(wave_size), if failed { Goal::Fault } else { Goal::SamePlace });
    }

    pub(super) fn options_of_checked_run(&self, wave_size: u32) -> Options {
        let checked = self.shown.as_ref().and_then(|shown| shown.checked(wave_size));
        Options {
            engine: EngineChoice::Sim,
            wave_size: Some(wave_size),
            live_lanes: None,
            lane_order: None,
            schedule: checked.and_then(|run| run.options.schedule),
            ..self.options.clone()
        }
    }
}

/// The workgroups to record in order to see a finding, if it says where it happened.
fn workgroups_of(finding: &Finding) -> Option<Recorded> {
    let workgroups = finding.witnesses.iter().filter_map(|witness| witness.moment).map(|moment| moment.workgroup);
    let first = workgroups.clone().min()?;
    let last = workgroups.max()?;
    let start = if last - first < MAX_RECORDED_WORKGROUPS { first } else { last };
    Some(Recorded::Indices(start..last + 1))
}
