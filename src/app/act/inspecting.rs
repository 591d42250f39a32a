//! Clicks on values, findings and breakpoints.

use super::Goal;
use crate::app::App;
use crate::app::action::Inspect;
use crate::app::breakpoints::Trigger;
use crate::run::{EngineChoice, Options, Recorded};
use lanescope_core::analysis::{Input, Spot, operand_source, origins_of_scalar, writer_of, written_before};
use lanescope_core::base::error::Result;
use lanescope_core::figure::{Hit, View};
use lanescope_core::scenario::PassId;
use lanescope_core::trace::{Region, StepIndex};

fn toggle<T: Ord>(set: &mut std::collections::BTreeSet<T>, item: T) {
    if !set.remove(&item) {
        set.insert(item);
    }
}

impl App {
    pub(super) fn inspect(&mut self, action: Inspect) -> Result<()> {
        let Some(shown) = &mut self.shown else { return Ok(()) };
        match action {
            Inspect::Click(hit) => return self.click(hit),
            Inspect::Visit(spot) => self.visit(spot, None),
            Inspect::Follow(input) => return self.follow(input, true),
            Inspect::Finding(index) => return self.choose_finding(index),
            Inspect::WalkToOrigin => {
                return match shown.selection.as_ref().map(|(_, origins)| origins.next(&shown.trace)) {
                    Some(Some(input)) => self.follow(input, true),
                    Some(None) => self.tell("This value starts here: it comes from constants and built-ins alone."),
                    None => self.tell("Click a value first, to see where it came from."),
                };
            }
            Inspect::Clear => {
                (shown.selection, shown.chosen_finding, self.look.bucket, self.notice, self.editing) =
                    (None, None, None, None, false)
            }
            Inspect::Size(size) => {
                let checked = shown.checked(size);
                let (schedule, goal) = (
                    checked.and_then(|run| run.options.schedule),
                    if checked.is_some_and(|run| !run.trace.is_sound()) { Goal::Fault } else { Goal::SamePlace },
                );
                return self.rerun_with(
                    Options {
                        engine: EngineChoice::Sim,
                        wave_size: Some(size),
                        live_lanes: None,
                        lane_order: None,
                        schedule,
                        ..self.options.clone()
                    },
                    goal,
                );
            }
            Inspect::Output => {
                (self.view, self.look.at_end) = (View::Memory, true);
                self.look.pages.clear();
            }
            Inspect::ToggleBreakpoint(line) => {
                let Some((file, line)) =
                    line.or_else(|| shown.step().map(|step| (step.file().name.clone(), step.site.at.line)))
                else {
                    return Ok(());
                };
                let (trigger, before) = (Trigger::Line(file, line), self.breakpoints.len());
                self.breakpoints.retain(|breakpoint| breakpoint.trigger != trigger);
                self.breakpoints.extend((self.breakpoints.len() == before).then(|| trigger.into()));
            }
            Inspect::Breakpoints(breakpoints) => self.breakpoints = breakpoints,
        }
        Ok(())
    }

    /// Selects one scalar of a value, or with `None` the whole.
    fn select(&mut self, spot: Spot, scalar: Option<u32>) {
        if let Some(shown) = &mut self.shown {
            shown.selection = Some((spot, origins_of_scalar(&shown.trace, spot, scalar)));
        }
        self.notice = None;
    }

    fn visit(&mut self, spot: Spot, scalar: Option<u32>) {
        self.view = if self.look.at_end { View::Flow } else { self.view };
        self.go(spot.0);
        self.select(spot, scalar);
    }

    /// With `record`, a write that was not recorded is looked for by running again.
    pub(super) fn follow(&mut self, input: Input, record: bool) -> Result<()> {
        let Some(trace) = self.shown.as_ref().map(|shown| shown.trace.clone()) else { return Ok(()) };
        let spelled = |buffer: lanescope_core::scenario::ResourceId, offset| {
            trace.buffers[buffer].layout.spell(&trace.buffers[buffer].name, offset)
        };
        let all_recorded = || {
            trace.passes.iter().zip(0..).all(|(pass, index)| {
                (0..pass.workgroup_count()).all(|workgroup| trace.find_wave(PassId(index), workgroup, 0).is_some())
            })
        };
        match input {
            Input::Value { spot, scalar, .. } => self.visit(spot, scalar),
            Input::Unrecorded(buffer, offset, pass) if record => {
                return self.rerun_with(self.options.clone(), Goal::Writer(buffer, offset, pass));
            }
            Input::Given(buffer, offset)
                if record && trace.buffers[buffer].output && !all_recorded() && self.look.at_end =>
            {
                return self.rerun_with(self.options.clone(), Goal::Writer(buffer, offset, trace.end()));
            }
            Input::Unrecorded(buffer, offset, _) => {
                return self.tell(format!("No step that fits in a trace wrote {}.", spelled(buffer, offset)));
            }
            Input::Given(buffer, offset) => {
                return self.tell(format!(
                    "No recorded step wrote {}: it holds what the scenario gave it.",
                    spelled(buffer, offset)
                ));
            }
            Input::Unwritten => return self.tell("No step had written that place in shared memory."),
        }
        Ok(())
    }

    fn click(&mut self, hit: Hit) -> Result<()> {
        let Some((trace, now)) = self.shown.as_ref().and_then(|shown| Some((&shown.trace, shown.step()?))) else {
            return Ok(());
        };
        match hit {
            Hit::Value(spot) if spot.0 > now.index => self.visit(spot, None),
            Hit::Value(spot) => self.select(spot, None),
            Hit::Operand(spot) => self.select(operand_source(trace, spot).unwrap_or(spot), None),
            Hit::Step(step) => self.go(step),
            Hit::Lane(_) => {}
            Hit::Fold(fold) => toggle(&mut self.look.folds, fold),
            Hit::Unfold(variable) => toggle(&mut self.look.unfolded, now.debug_info.variables[variable].name.clone()),
            Hit::Watch(index) => _ = self.look.watches.remove(index),
            Hit::Page(region, start) => {
                _ = self.look.pages.insert(trace.describe(now.wave.pass, region).0.into(), start)
            }
            Hit::Bucket(bucket) => self.look.bucket = Some(bucket).filter(|_| self.look.bucket != Some(bucket)),
            Hit::Memory(region, offset) => {
                let at_end = self.look.at_end && self.view == View::Memory;
                let writer = Some(())
                    .filter(|()| !at_end)
                    .and_then(|()| trace.memory(region, now.wave_id, StepIndex(now.index.0 + 1)).writer(offset));
                let input = match (writer, region) {
                    (Some(spot), _) => writer_of(trace, spot, offset),
                    (None, Region::Buffer(buffer)) => {
                        written_before(trace, buffer, offset, if at_end { trace.end() } else { now.wave.pass })
                    }
                    (None, Region::Shared(_)) => Input::Unwritten,
                };
                return self.follow(input, true);
            }
        }
        Ok(())
    }

    /// Goes to a finding, first recording its workgroup, or simulating, if that is what it takes.
    pub(super) fn choose_finding(&mut self, index: usize) -> Result<()> {
        let Some(shown) = &mut self.shown else { return Ok(()) };
        let Some(finding) = shown.findings.get(index).cloned() else { return Ok(()) };
        let moments: Vec<_> = finding.witnesses.iter().filter_map(|witness| witness.moment).collect();
        let recorded: Vec<StepIndex> =
            shown.moments.iter().filter(|(own, ..)| *own == index).map(|(_, step, _)| *step).collect();
        shown.chosen_finding = Some(index);
        let mut options = self.options.clone();
        if let Some((first, last)) =
            moments.iter().map(|moment| moment.workgroup).min().zip(moments.iter().map(|moment| moment.workgroup).max())
        {
            // Two workgroups far apart would bring all between them.
            options.recorded = Recorded::Indices(if last - first < 64 { first } else { last }..last + 1);
        }
        if finding.simulated {
            let (wave_size, schedule) = (
                shown.trace.machine.wave_size,
                shown.checked(shown.trace.machine.wave_size).and_then(|run| run.options.schedule),
            );
            return self.rerun_with(
                Options { engine: EngineChoice::Sim, wave_size: Some(wave_size), schedule, ..options },
                Goal::Finding(finding.kind, finding.lines),
            );
        }
        if recorded.len() < moments.len() && options.recorded != self.options.recorded && shown.scenario.is_some() {
            return self.rerun_with(options, Goal::Finding(finding.kind, finding.lines));
        }
        shown.selection = None;
        if let Some(&step) = recorded.last() {
            self.view = View::Flow;
            self.go(step);
        }
        Ok(())
    }
}
