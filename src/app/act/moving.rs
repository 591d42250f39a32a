//! Stepping and playing. The debugger's `Session` knows where each move ends.

use lanescope_core::base::progress::Progress;
use lanescope_core::debugger::{Direction, Follow, Session, Stop};
use lanescope_core::trace::{Step, StepIndex};

use crate::app::App;
use crate::app::action::Move;
use crate::app::jobs::Reply;

const SEARCHING: &str = "Searching";
const STILL_ALIGNING: &str = "The steps of the two runs have not been matched yet.";
const NOTHING_TO_COMPARE: &str = "There is no other run to compare with. Choose one from the File menu.";
/// A shuffle is played at this share of the speed, so that its values can be seen to travel.
const SHUFFLE_PACE: f32 = 0.5;
/// A frame that took longer counts as this many seconds of playing.
const MAX_FRAME_SECONDS: f32 = 0.25;

impl App {
    pub(super) fn make_move(&mut self, action: Move) {
        let Some(shown) = &mut self.shown else { return };
        let Some(current) = shown.step().map(|step| step.index) else { return };
        match action {
            Move::To(step) => self.move_to(step),
            Move::Next(direction, stop) => {
                let session = shown.session.clone();
                self.find_stop(session, direction, stop);
            }
            Move::Finding(direction) => self.choose_adjacent_finding(direction),
            Move::Difference(direction) => {
                let session = shown.session.clone();
                self.find_difference(session, direction);
            }
            Move::Wave(direction) => {
                let step = shown.session.in_adjacent_wave(direction).unwrap_or(current);
                self.move_to(step);
            }
            Move::TogglePlay if self.playing.is_some() => {
                self.playing = None;
                self.move_to(current);
            }
            Move::TogglePlay => {
                let is_at_end = shown.session.end(Direction::Forward) == Some(current);
                let first = if is_at_end { shown.session.track()[0] } else { current };
                self.playing = Some(0.0);
                self.move_to(first);
            }
            Move::Follow(follow) => {
                shown.session.set_follow(follow);
                self.follow = follow;
                self.move_to(current);
            }
        }
    }

    /// Goes to a step that the user asked for, which takes down the notice.
    pub(super) fn move_to(&mut self, step: StepIndex) {
        self.notice = None;
        self.go_to(step);
    }

    /// Makes a step the current one, and shows the trace as it is at that step.
    pub(super) fn go_to(&mut self, step: StepIndex) {
        if let Some(shown) = &mut self.shown {
            shown.session.go_to(step);
        }
        self.leave_step();
        self.view_options.at_end = false;
        if !self.editing {
            self.source = None;
        }
    }

    /// Drops what makes sense only at the step that was current: a search from it, what a note lit, and how
    /// its views were scrolled.
    pub(super) fn leave_step(&mut self) {
        self.jobs.cancel_query();
        self.scroll = 0;
        self.view_options.frame = None;
        self.view_options.highlights.clear();
        self.view_options.flow.lines.clear();
    }

    fn find_stop(&mut self, session: Session, direction: Direction, stop: Stop) {
        let is_instant = matches!(stop, Stop::Step | Stop::End);
        let search = move |progress: &Progress| {
            let found = session.find(direction, &stop, progress)?;
            Ok(found.map_or(Reply::NoStop(direction, stop), Reply::Step))
        };
        if is_instant {
            self.apply_reply(search(&Progress::default()));
        } else {
            self.query(SEARCHING, search);
        }
    }

    fn find_difference(&mut self, session: Session, direction: Direction) {
        let Some(alignment) = self.comparison.as_ref().and_then(|comparison| comparison.alignment.clone()) else {
            return self.tell(if self.comparison.is_some() { STILL_ALIGNING } else { NOTHING_TO_COMPARE });
        };
        self.query(SEARCHING, move |progress| {
            let differs = |step: &Step| alignment.differs_at(step.index);
            let found = session.find_step(direction, progress, differs)?;
            Ok(found.map_or(Reply::NoDifference(direction), Reply::Step))
        });
    }

    pub(super) fn handle_missing_stop(&mut self, direction: Direction, stop: Stop) {
        match stop {
            Stop::Step | Stop::Over | Stop::End => {}
            Stop::Breakpoint => self.continue_to_end(direction),
            Stop::Line(place) => {
                self.tell(format!("The lanes that are followed make no step on line {}.", place.line));
            }
            Stop::Out => self.tell_there_is_no("step in a calling function", direction),
            Stop::WaveOperation => self.tell_there_is_no("wave operation", direction),
            Stop::Barrier => self.tell_there_is_no("barrier", direction),
            Stop::Pass => self.tell_there_is_no("pass", direction),
        }
    }

    pub(super) fn tell_there_is_no(&mut self, thing: &str, direction: Direction) {
        self.tell(format!("There is no {thing} {}.", further(direction)));
    }

    /// Where Continue finds no breakpoint, it goes all the way, and says why.
    fn continue_to_end(&mut self, direction: Direction) {
        let Some(end) = self.shown.as_ref().and_then(|shown| shown.session.end(direction)) else { return };
        self.move_to(end);
        if self.breakpoints().is_empty() {
            return;
        }
        let followed = match self.follow {
            Follow::Wave => "wave",
            Follow::Workgroup => "workgroup",
        };
        self.tell(format!("No breakpoint stops this {followed} {}.", further(direction)));
    }

    /// If the trace is playing, moves on by `seconds` of it. Playing pauses at a breakpoint, and at the end.
    pub(in crate::app) fn play(&mut self, seconds: f32) {
        let Some(share_of_step) = self.playing else { return };
        let Some(shown) = &self.shown else { return };
        let Some(step) = shown.step() else {
            self.playing = None;
            return;
        };
        self.ctx.request_repaint();
        // Playing waits for a search, since a move would cancel it.
        if self.jobs.has_query() {
            return;
        }

        let pace = if step.shuffle().is_some() { SHUFFLE_PACE } else { 1.0 };
        let steps = share_of_step + seconds.min(MAX_FRAME_SECONDS) * self.settings.speed * pace;
        self.playing = Some(steps.fract());
        if steps >= 1.0 {
            let session = shown.session.clone();
            self.play_steps(session, steps as usize);
        }
    }

    fn play_steps(&mut self, session: Session, count: usize) {
        let position = session.position();
        let last = session.track().len() - 1;
        if position == last {
            self.playing = None;
            return;
        }
        let wanted = position.saturating_add(count);
        let target = wanted.min(last);
        // Hits are counted from the start of the track, so with a hit count even one step can be slow.
        let counts_hits = session.breakpoints.iter().any(|breakpoint| breakpoint.from_hit > 1);
        let search = move |progress: &Progress| {
            Ok(match session.find_breakpoint(position + 1..target + 1, Direction::Forward, progress)? {
                Some(hit) => Reply::PauseAt(hit),
                None if wanted > last => Reply::PauseAt(session.track()[last]),
                None => Reply::PlayOn(session.track()[target]),
            })
        };
        if counts_hits {
            self.query(SEARCHING, search);
        } else {
            self.apply_reply(search(&Progress::default()));
        }
    }
}

fn further(direction: Direction) -> &'static str {
    match direction {
        Direction::Forward => "further on",
        Direction::Back => "further back",
    }
}
