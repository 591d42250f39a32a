//! The state of one debugging session, and everything that a user interface can do with it.

use std::ops::Range;
use std::sync::Arc;

use super::breakpoint::{Breakpoint, Trigger};
use super::counterpart::{self, MapLine};
use super::expression::{Expression, LaneValues};
use super::stepping::{Direction, Stop, ends_step_out, ends_step_over, scan};
use super::track::{Follow, track_through};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::kernel::SiteKind;
use crate::trace::{SourceLine, Step, StepIndex, Trace};

/// A trace, a current step in it, and the user's breakpoints and watches.
///
/// A move has two parts. [`find`](Self::find) searches for the step to stop at, which can take seconds in a long
/// trace, and [`go_to`](Self::go_to) makes that step the current one. A session is cheap to clone, so the caller can
/// search a clone on another thread.
#[derive(Clone)]
pub struct Session {
    trace: Arc<Trace>,
    follow: Follow,
    /// The steps of the waves that are followed. It is empty only if the trace is.
    track: Arc<[StepIndex]>,
    /// The index of the current step in `track`.
    position: usize,
    pub breakpoints: Vec<Breakpoint>,
    /// The text of each [`Expression`] that is shown at every step.
    pub watches: Vec<String>,
}

impl Session {
    /// Starts at the first step of a trace.
    pub fn new(trace: Arc<Trace>, follow: Follow) -> Self {
        let mut session =
            Self { trace, follow, track: Arc::default(), position: 0, breakpoints: Vec::new(), watches: Vec::new() };
        if session.trace.last_step().is_some() {
            session.go_to(StepIndex(0));
        }
        session
    }

    /// Takes over from the session of an earlier run: its breakpoints, its watches and, as nearly as possible, its
    /// place. The source may have been edited in between, so `map_line` says where each line went.
    pub fn resume(&mut self, earlier: &Self, map_line: MapLine) {
        self.watches = earlier.watches.clone();
        self.breakpoints = earlier.breakpoints.clone();
        for breakpoint in &mut self.breakpoints {
            if let Trigger::Line(place) = &mut breakpoint.trigger
                && let Some(before) = earlier.trace.source_file(&place.file)
                && let Some(after) = self.trace.source_file(&place.file)
            {
                place.line = map_line(&before.text, &after.text, place.line);
            }
        }

        self.set_follow(earlier.follow);
        if let Some(step) = earlier.step()
            && let Some(same_place) = counterpart::in_other_trace(&earlier.trace, &step, &self.trace, map_line)
        {
            self.go_to(same_place);
        }
    }

    pub fn trace(&self) -> &Arc<Trace> {
        &self.trace
    }

    /// The steps that stepping goes through: those of one wave, or of one workgroup, in every pass.
    pub fn track(&self) -> &[StepIndex] {
        &self.track
    }

    /// The index of the current step in the [`track`](Self::track).
    pub fn position(&self) -> usize {
        self.position
    }

    /// The current step. There is none if the trace is empty.
    pub fn step(&self) -> Option<Step<'_>> {
        let index = self.track.get(self.position)?;
        Some(self.trace.step(*index))
    }

    /// The steps of the track from the current one back to the first.
    pub fn history(&self) -> impl Iterator<Item = StepIndex> {
        self.track.iter().take(self.position + 1).rev().copied()
    }

    /// Makes a step the current one. If it is not on the track, its wave is followed from now on.
    pub fn go_to(&mut self, step: StepIndex) {
        if self.track.binary_search(&step).is_err() {
            self.track = track_through(&self.trace, self.trace.step(step).wave_id, self.follow);
        }
        self.position = self.track.partition_point(|&other| other < step);
    }

    /// Changes which waves are followed, and stays at the current step.
    pub fn set_follow(&mut self, follow: Follow) {
        if follow == self.follow {
            return;
        }
        self.follow = follow;
        let Some(&current) = self.track.get(self.position) else { return };
        self.track = track_through(&self.trace, self.trace.step(current).wave_id, follow);
        self.go_to(current);
    }

    /// The nearest stop of a kind in one direction, if there is one. It fails only if it is cancelled.
    pub fn find(&self, direction: Direction, stop: &Stop, progress: &Progress) -> Result<Option<StepIndex>> {
        let Some(current) = self.step() else { return Ok(None) };
        match stop {
            Stop::Step => self.find_step(direction, progress, |_| true),
            Stop::Over => self.find_step(direction, progress, |step| ends_step_over(&current, step)),
            Stop::Out => self.find_step(direction, progress, |step| ends_step_out(&current, step)),
            Stop::WaveOperation => self.find_step(direction, progress, |step| step.wave_op().is_some()),
            Stop::Barrier => self.find_step(direction, progress, |step| matches!(step.site.kind, SiteKind::Barrier(_))),
            Stop::Pass => self.search(self.ahead(direction), direction, progress, |at| self.starts_pass(at)),
            Stop::Breakpoint => self.find_breakpoint(self.ahead(direction), direction, progress),
            Stop::Line(line) => self.find_line(line, direction, progress),
            Stop::End => Ok(self.end(direction)),
        }
    }

    /// The nearest step in one direction that passes a test. It fails only if it is cancelled.
    pub fn find_step(
        &self,
        direction: Direction,
        progress: &Progress,
        test: impl Fn(&Step) -> bool,
    ) -> Result<Option<StepIndex>> {
        self.search(self.ahead(direction), direction, progress, |position| test(&self.step_at(position)))
    }

    /// Searches the positions `within` the track in one direction, for the first step at which a breakpoint stops. It
    /// fails only if it is cancelled.
    pub fn find_breakpoint(
        &self,
        mut within: Range<usize>,
        direction: Direction,
        progress: &Progress,
    ) -> Result<Option<StepIndex>> {
        let mut nearest = None;
        for breakpoint in &self.breakpoints {
            let stop = breakpoint.find_stop(&self.trace, &self.track, within.clone(), direction, progress)?;
            let Some(position) = stop else { continue };
            nearest = Some(self.track[position]);

            // The remaining breakpoints matter only if they stop sooner.
            match direction {
                Direction::Forward => within.end = position,
                Direction::Back => within.start = position + 1,
            }
        }
        Ok(nearest)
    }

    /// The last step of the track in one direction.
    pub fn end(&self, direction: Direction) -> Option<StepIndex> {
        match direction {
            Direction::Forward => self.track.last().copied(),
            Direction::Back => self.track.first().copied(),
        }
    }

    /// The same place in the next or previous wave of the workgroup. The first wave follows the last.
    pub fn in_adjacent_wave(&self, direction: Direction) -> Option<StepIndex> {
        let step = self.step()?;
        let waves: Vec<_> = self.trace.workgroup_waves(step.wave_id).collect();
        let current = waves.iter().position(|&wave| wave == step.wave_id)?;
        let adjacent = match direction {
            Direction::Forward => current + 1,
            Direction::Back => current + waves.len() - 1,
        };
        counterpart::in_other_wave(&self.trace, &step, waves[adjacent % waves.len()])
    }

    /// Removes the breakpoints that have a trigger, or adds one if there are none.
    pub fn toggle_breakpoint(&mut self, trigger: Trigger) {
        if self.has_breakpoint(&trigger) {
            self.breakpoints.retain(|breakpoint| breakpoint.trigger != trigger);
        } else {
            self.breakpoints.push(trigger.into());
        }
    }

    pub fn has_breakpoint(&self, trigger: &Trigger) -> bool {
        self.breakpoints.iter().any(|breakpoint| breakpoint.trigger == *trigger)
    }

    /// The value of a watch, or of any other expression, in each lane once the current step is done.
    pub fn evaluate(&self, text: &str) -> Result<LaneValues, String> {
        let expression: Expression = text.parse()?;
        let step = self.step().ok_or("the trace has no steps")?;
        expression.evaluate(&self.trace, &step, step.site.frame)
    }

    fn step_at(&self, position: usize) -> Step<'_> {
        self.trace.step(self.track[position])
    }

    /// The positions of the track that lie in one direction from the current step.
    fn ahead(&self, direction: Direction) -> Range<usize> {
        match direction {
            Direction::Forward => self.position + 1..self.track.len(),
            Direction::Back => 0..self.position,
        }
    }

    /// The step at the first of `positions`, taken in one direction, that passes a test.
    fn search(
        &self,
        positions: Range<usize>,
        direction: Direction,
        progress: &Progress,
        test: impl Fn(usize) -> bool,
    ) -> Result<Option<StepIndex>> {
        let found = scan(positions, direction, progress, test)?;
        Ok(found.map(|position| self.track[position]))
    }

    fn starts_pass(&self, position: usize) -> bool {
        position == 0 || self.step_at(position - 1).wave.pass != self.step_at(position).wave.pass
    }

    fn find_line(&self, line: &SourceLine, direction: Direction, progress: &Progress) -> Result<Option<StepIndex>> {
        let is_on_line = |position: usize| line.has_step(&self.step_at(position));
        let found = self.search(self.ahead(direction), direction, progress, is_on_line)?;
        if found.is_none() && direction == Direction::Forward {
            return self.search(0..self.position + 1, direction, progress, is_on_line);
        }
        Ok(found)
    }
}
