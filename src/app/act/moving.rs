//! Stepping and playing.

use std::ops::Range;

use crate::app::App;
use crate::app::action::{Direction, Move, Stop};
use crate::app::breakpoints::Breakpoint;
use crate::app::shown::Shown;
use lanescope_core::base::error::Result;
use lanescope_core::kernel::SiteKind;
use lanescope_core::trace::{Step, StepIndex};

impl App {
    pub(super) fn go(&mut self, step: StepIndex) {
        self.shown.iter_mut().for_each(|shown| shown.go(step, self.follow_wave));
        (self.scroll, self.look.frame, self.look.at_end) = (0, None, false);
        self.source = self.source.take().filter(|_| self.editing);
        self.look.pages.clear();
    }

    /// The first position among `within` at which a breakpoint stops.
    fn first_hit(&self, shown: &Shown, within: Range<usize>) -> Option<usize> {
        let first = |breakpoint: &Breakpoint| breakpoint.hits(&shown.trace, &shown.track, within.clone()).next();
        self.breakpoints.iter().filter_map(first).min()
    }

    fn last_hit(&self, shown: &Shown, within: Range<usize>) -> Option<usize> {
        let last = |breakpoint: &Breakpoint| breakpoint.hits(&shown.trace, &shown.track, within.clone()).next_back();
        self.breakpoints.iter().filter_map(last).max()
    }

    /// Where Continue finds no breakpoint, it goes all the way, and says why.
    fn continue_to_end(&mut self, direction: Direction) -> Result<()> {
        self.step(Move::Next(direction, Stop::End))?;
        if self.breakpoints.is_empty() {
            return Ok(());
        }
        let followed = if self.follow_wave { "wave" } else { "workgroup" };
        let way = if direction == Direction::Forward { "on" } else { "back" };
        self.tell(format!("No breakpoint stops this {followed} further {way}."))
    }

    /// The position in the track to stop at, if there is one that way.
    fn find(&self, shown: &Shown, direction: Direction, stop: &Stop) -> Option<usize> {
        let (trace, here, now) = (&shown.trace, shown.position, shown.step()?);
        let depth = |step: &Step| step.debug_info.stack(step.site.frame).count();
        let (own_depth, differences) = (
            depth(&now),
            self.comparison.as_ref().and_then(|other| other.alignment.as_ref()).map(|found| &found.differences[0]),
        );
        let stops = |&position: &usize| {
            let step = trace.step(shown.track[position]);
            let elsewhere = step.wave_id != now.wave_id;
            match stop {
                Stop::Over => {
                    elsewhere || depth(&step) <= own_depth && step.site.at != now.site.at || step.site_id == now.site_id
                }
                Stop::Out => step.wave.pass != now.wave.pass || !elsewhere && depth(&step) < own_depth,
                Stop::WaveOperation => step.wave_op().is_some(),
                Stop::Barrier => matches!(step.site.kind, SiteKind::Barrier(_)),
                Stop::Pass => position == 0 || trace.step(shown.track[position - 1]).wave.pass != step.wave.pass,
                Stop::Difference => {
                    differences.and_then(|lanes| lanes.get(step.index.index())).is_some_and(|lanes| !lanes.is_empty())
                }
                Stop::Line(file, line) => step.site.at.line == *line && step.file().name == *file,
                _ => true,
            }
        };
        match (direction, stop) {
            (Direction::Forward, Stop::End) => Some(shown.track.len() - 1),
            (Direction::Back, Stop::End) => Some(0),
            (Direction::Forward, Stop::Breakpoint) => self.first_hit(shown, here + 1..shown.track.len()),
            (Direction::Back, Stop::Breakpoint) => self.last_hit(shown, 0..here),
            (Direction::Forward, Stop::Line(..)) => (here + 1..shown.track.len()).chain(0..=here).find(stops),
            (Direction::Forward, _) => (here + 1..shown.track.len()).find(stops),
            (Direction::Back, _) => (0..here).rev().find(stops),
        }
    }

    pub(super) fn step(&mut self, action: Move) -> Result<()> {
        let Some((shown, now)) = self.shown.as_ref().and_then(|shown| Some((shown, shown.step()?))) else {
            return Ok(());
        };
        let target = match action {
            Move::To(step) => step,
            Move::Next(direction, Stop::Finding) => {
                let (count, chosen) = (shown.findings.len(), shown.chosen_finding);
                let next = if direction == Direction::Forward {
                    chosen.map_or(0, |chosen| chosen + 1)
                } else {
                    chosen.unwrap_or(0) + count.saturating_sub(1)
                };
                return if count == 0 {
                    self.tell("There are no findings.")
                } else {
                    self.choose_finding(next % count)
                };
            }
            Move::Next(direction, stop) => match (self.find(shown, direction, &stop), stop) {
                (Some(position), _) => shown.track[position],
                (None, Stop::Step | Stop::Over) => return Ok(()),
                (None, Stop::Breakpoint) => return self.continue_to_end(direction),
                (None, Stop::Line(_, line)) => {
                    return self.tell(format!("The lanes that are followed make no step on line {line}."));
                }
                (None, _) => {
                    return self.tell(if direction == Direction::Forward {
                        "There is none further on."
                    } else {
                        "There is none further back."
                    });
                }
            },
            Move::Wave(by) => {
                let (trace, waves) = (&shown.trace, shown.trace.siblings(now.wave_id).collect::<Vec<_>>());
                let wave =
                    waves[(now.wave_id.0 as i32 - waves[0].0 as i32 + by).rem_euclid(waves.len() as i32) as usize];
                let (nth, runs, steps) = (
                    trace.runs(now.wave_id, now.site_id).partition_point(|&run| run < now.index),
                    trace.runs(wave, now.site_id),
                    trace.wave_steps(wave),
                );
                *runs
                    .get(nth)
                    .or(runs.last())
                    .or(steps.get(trace.steps_until(now.wave_id, now.index) - 1))
                    .or(steps.last())
                    .unwrap_or(&now.index)
            }
            Move::TogglePlay => {
                self.playing = self.playing.is_none().then_some(0.0);
                shown.track
                    [if self.playing.is_some() && shown.position + 1 == shown.track.len() { 0 } else { shown.position }]
            }
            Move::FollowWave(follow) => {
                let (wave, step) = (now.wave_id, now.index);
                self.follow_wave = follow;
                self.shown.iter_mut().for_each(|shown| shown.lay_track(wave, follow));
                step
            }
        };
        self.notice = None;
        self.go(target);
        Ok(())
    }

    /// Moves on by so many seconds of playing, and pauses at a breakpoint. A shuffle takes twice as long, for its
    /// values to travel.
    pub(in crate::app) fn play(&mut self, seconds: f32) {
        let (Some(share), Some(shown)) = (self.playing, &self.shown) else { return };
        let pace = if shown.step().is_some_and(|step| step.shuffle().is_some()) { 0.5 } else { 1.0 };
        let share = share + seconds.min(0.25) * self.settings.speed * pace;
        let mut position = shown.position.saturating_add(share as usize);
        self.playing = Some(share.fract());
        if position >= shown.track.len() {
            position = shown.track.len().saturating_sub(1);
            self.playing = None;
        }
        if position > shown.position {
            if let Some(hit) = self.first_hit(shown, shown.position + 1..position + 1) {
                position = hit;
                self.playing = None;
            }
            self.go(shown.track[position]);
        }
        self.ctx.request_repaint();
    }
}
