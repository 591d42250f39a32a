//! Breakpoints: what triggers one, its condition, and the steps at which it stops.

use std::ops::Range;

use super::expression::{Expression, Viewpoint};
use super::line_end::ends_line;
use super::stepping::{Direction, scan};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::kernel::{DebugInfo, Role, Site, SiteId};
use crate::trace::{SourceLine, Step, StepIndex, Trace};
use crate::values::scalar::ScalarKind;

/// The event that makes a breakpoint test its condition.
#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    /// A line has run. It triggers once in each iteration, at its last step, when its values are there to be seen.
    Line(SourceLine),
    /// Some lane writes to an address.
    Write(WatchedAddress),
    /// Some lane's value is NaN.
    Nan,
}

/// A byte of a buffer or of a shared array.
#[derive(Clone, Debug, PartialEq)]
pub struct WatchedAddress {
    /// The name of the buffer or shared array.
    pub region: String,
    pub offset: u32,
    /// The address as source code, such as `pairs[3].key`.
    pub label: String,
}

/// In which of a step's active lanes a condition has to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneRule {
    Any,
    All,
}

/// A place where continuing and playing stop. A *hit* is a step at which it triggers and its condition holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Breakpoint {
    pub trigger: Trigger,
    /// The text of an [`Expression`]. It is empty if there is no condition.
    pub condition: String,
    pub lanes: LaneRule,
    /// The breakpoint stops at this hit and at every later one. The first hit on the track is number 1.
    pub from_hit: u32,
}

impl From<Trigger> for Breakpoint {
    fn from(trigger: Trigger) -> Self {
        Self { trigger, condition: String::new(), lanes: LaneRule::Any, from_hit: 1 }
    }
}

impl Trigger {
    /// Whether any kernel of a trace has a site at which this could trigger.
    pub fn has_site_in(&self, trace: &Trace) -> bool {
        trace.kernels.iter().any(|debug_info| debug_info.sites.iter().any(|site| self.applies_to(debug_info, site)))
    }

    fn applies_to(&self, debug_info: &DebugInfo, site: &Site) -> bool {
        match self {
            Self::Line(line) => line.has_site(debug_info, site),
            Self::Write(_) => site.kind.writes().is_some(),
            Self::Nan => true,
        }
    }

    fn fires_at(&self, trace: &Trace, step: &Step) -> bool {
        match self {
            Self::Line(line) => line.has_step(step) && ends_line(trace, step),
            Self::Write(address) => address.is_written_by(trace, step),
            Self::Nan => has_nan(step),
        }
    }
}

impl WatchedAddress {
    fn is_written_by(&self, trace: &Trace, step: &Step) -> bool {
        let Some(access) = step.site.kind.writes() else { return false };
        let Some(region) = trace.accessed_region(step) else { return false };
        if trace.region_info(step.wave.pass, region).name != self.region {
            return false;
        }

        let size = access.layout.size();
        let mut starts = step.active.lanes().filter_map(|lane| trace.address(step, lane));
        starts.any(|start| start <= self.offset && u64::from(self.offset - start) < size)
    }
}

/// Whether the value of a step is defined and NaN in some active lane.
fn has_nan(step: &Step) -> bool {
    let Some(column) = step.site.column(Role::Value) else { return false };
    if !column.layout.any_scalar(&|scalar| scalar.kind == ScalarKind::Float) {
        return false;
    }
    let mut readings = step.active.lanes().flat_map(|lane| step.values(Role::Value, lane));
    readings.any(|reading| reading.defined && reading.number.to_f64().is_nan())
}

impl Breakpoint {
    /// Whether it stops every time that it triggers.
    pub fn is_unconditional(&self) -> bool {
        self.condition.is_empty() && self.from_hit <= 1
    }

    /// Parses the condition, if there is one.
    ///
    /// It is an error if the text is not an expression, or if its names are known at none of the sites at which the
    /// breakpoint can trigger. The breakpoint then stops as if it had no condition.
    pub fn checked_condition(&self, trace: &Trace) -> Result<Option<Expression>, String> {
        if self.condition.is_empty() {
            return Ok(None);
        }
        let condition: Expression = self.condition.parse()?;

        let mut last_error = None;
        for (debug_info, scopes) in trace.kernels.iter().zip(trace.all_scopes()) {
            let sites = (0..).map(SiteId).zip(&debug_info.sites);
            for (id, site) in sites.filter(|(_, site)| self.trigger.applies_to(debug_info, site)) {
                match condition.check(&Viewpoint { debug_info, scopes, site: id, frame: site.frame }) {
                    Ok(()) => return Ok(Some(condition)),
                    Err(error) => last_error = Some(error),
                }
            }
        }
        match last_error {
            Some(error) => Err(error),
            None => Ok(Some(condition)),
        }
    }

    /// Searches the positions `within` a track in one direction, and returns the first at which the breakpoint stops.
    pub(super) fn find_stop(
        &self,
        trace: &Trace,
        track: &[StepIndex],
        mut within: Range<usize>,
        direction: Direction,
        progress: &Progress,
    ) -> Result<Option<usize>> {
        let condition = self.checked_condition(trace).unwrap_or_else(|error| {
            log::debug!("the condition `{}` is ignored: {error}", self.condition);
            None
        });
        let is_hit = |position: usize| self.is_hit(condition.as_ref(), trace, &trace.step(track[position]));

        // Hits are counted from the start of the track, whichever way the search goes.
        if self.from_hit > 1 {
            let mut hits = 0;
            let first_stop = scan(0..within.end, Direction::Forward, progress, |position| {
                hits += u32::from(is_hit(position));
                hits == self.from_hit
            })?;
            let Some(first_stop) = first_stop else { return Ok(None) };
            within.start = within.start.max(first_stop);
        }
        scan(within, direction, progress, is_hit)
    }

    fn is_hit(&self, condition: Option<&Expression>, trace: &Trace, step: &Step) -> bool {
        if !self.trigger.fires_at(trace, step) {
            return false;
        }
        let Some(condition) = condition else { return true };
        // A name may be known at only some of the sites, such as in one of two functions that write a buffer.
        let Ok(values) = condition.evaluate(trace, step, step.site.frame) else { return false };

        let mut lanes = step.active.lanes().map(|lane| values[lane.index()].is_ok_and(|value| value.is_true()));
        match self.lanes {
            LaneRule::Any => lanes.any(|holds| holds),
            LaneRule::All => lanes.all(|holds| holds),
        }
    }
}
