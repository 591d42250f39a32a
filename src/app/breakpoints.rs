//! Where Continue stops.

use crate::analysis::Expression;
use crate::kernel::Role;
use crate::scalar::ScalarKind;
use crate::trace::{Step, StepIndex, Trace};

#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    Line(String, u32),
    /// A write to a byte offset of the buffer or shared array of that name, with the place as source code.
    Write(String, u32, String),
    /// Any value that is NaN.
    Nan,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Breakpoint {
    pub trigger: Trigger,
    /// Empty for none.
    pub condition: String,
    /// The condition must hold in every active lane, and not just in one.
    pub all_lanes: bool,
    /// It stops from this hit on, counted from the start.
    pub from_hit: u32,
}

impl From<Trigger> for Breakpoint {
    fn from(trigger: Trigger) -> Self {
        Self { trigger, condition: String::new(), all_lanes: false, from_hit: 1 }
    }
}

impl Trigger {
    fn fires(&self, trace: &Trace, step: &Step) -> bool {
        match self {
            Self::Line(file, line) => step.site.at.line == *line && step.file().name == *file,
            Self::Write(name, offset, _) => {
                step.site.kind.writes().zip(trace.touched(step)).is_some_and(|(access, region)| {
                    let covers = |start: u32| {
                        offset.checked_sub(start).is_some_and(|within| u64::from(within) < access.shape.size())
                    };
                    trace.describe(step.wave.pass, region).0 == name
                        && step.active.lanes().filter_map(|lane| trace.address(step, lane)).any(covers)
                })
            }
            Self::Nan => {
                let floats = step
                    .site
                    .column(Role::Value)
                    .is_some_and(|column| column.shape.holds(&|scalar| scalar.kind == ScalarKind::Float));
                floats
                    && step
                        .active
                        .lanes()
                        .flat_map(|lane| step.values(Role::Value, lane))
                        .any(|value| value.defined && value.number.to_f64().is_nan())
            }
        }
    }
}

impl Breakpoint {
    fn holds(&self, condition: Option<&Expression>, trace: &Trace, step: &Step) -> bool {
        let Some(condition) = condition else { return true };
        let Ok(values) = condition.evaluate(trace, step, step.site.frame) else { return false };
        let mut truths = step.active.lanes().map(|lane| values[lane.index()].is_some_and(|value| value.is_true()));
        if self.all_lanes { truths.all(|truth| truth) } else { truths.any(|truth| truth) }
    }

    /// The positions in `track` at which it stops. A line is hit once each time round, at its last step, when its
    /// values are there to be seen.
    pub fn hits<'a>(&'a self, trace: &'a Trace, track: &'a [StepIndex]) -> impl Iterator<Item = usize> + 'a {
        let condition: Option<Expression> = self.condition.parse().ok();
        let ends_visit = move |step: &Step| {
            let next = trace
                .wave_steps(step.wave_id)
                .get(trace.steps_until(step.wave_id, step.index))
                .map(|&next| trace.step(next));
            !matches!(self.trigger, Trigger::Line(..))
                || next.is_none_or(|next| next.site.at != step.site.at || next.site_id <= step.site_id)
        };
        let stops = move |&position: &usize| {
            let step = trace.step(track[position]);
            self.trigger.fires(trace, &step) && ends_visit(&step) && self.holds(condition.as_ref(), trace, &step)
        };
        (0..track.len()).filter(stops).skip(self.from_hit.saturating_sub(1) as usize)
    }
}
