//! Where Continue and Play stop.

use std::ops::Range;

use lanescope_core::debugger::Expression;
use lanescope_core::kernel::{DebugInfo, Loop, Role, Site, SiteId, SiteKind};
use lanescope_core::trace::{Step, StepIndex, Trace};
use lanescope_core::values::scalar::ScalarKind;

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

/// The sites at the end of a loop that advance its counters on its first line, such as the `i++` of a `for`.
/// The range is empty where there are none.
///
/// The last assignment counts as such, and so do those just before it whose variables start on that line too, as in
/// `for (int i = 0, j = 9; i < j; i++, j--)`. The test of a `do` loop may follow them.
fn counter_updates(debug_info: &DebugInfo, found: &Loop) -> Range<usize> {
    let first = found.sites.start.index();
    let end = found.sites.end.index();
    let assigned = |site: &Site| match &site.kind {
        SiteKind::Assign(access) if site.at == found.at => Some(access.variable),
        _ => None,
    };
    let initializers = || debug_info.sites[..first].iter().rev().take_while(|site| site.at == found.at);
    let mut start = end;
    let mut counters = 0;
    for index in (first + 1..end).rev() {
        let site = &debug_info.sites[index];
        if index + 1 == end && site.at == found.at && matches!(site.kind, SiteKind::Branch) {
            continue;
        }
        let Some(variable) = assigned(site) else { break };
        if counters > 0 && !initializers().any(|site| assigned(site) == Some(variable)) {
            break;
        }
        counters += 1;
        start = index;
    }
    start..end
}

fn advances_a_loop(debug_info: &DebugInfo, site: SiteId) -> bool {
    let innermost = debug_info.loops_around(site).next();
    innermost.is_some_and(|(_, found)| counter_updates(debug_info, found).contains(&site.index()))
}

/// Whether a step is the last of its line, this time round. The steps that advance a loop's counters begin the next
/// time round, so the first hit of `for (var i = 0; i < 3; i++) { sum += i; }` has the new `sum`, and `i` still at 0.
fn ends_line(trace: &Trace, step: &Step) -> bool {
    let steps = trace.wave_steps(step.wave_id);
    let Some(&next) = steps.get(trace.steps_until(step.wave_id, step.index)) else { return true };
    let next = trace.step(next);
    if next.site.at != step.site.at {
        return true;
    }
    if advances_a_loop(step.debug_info, step.site_id) {
        return false;
    }
    next.site_id <= step.site_id || advances_a_loop(step.debug_info, next.site_id)
}

impl Trigger {
    /// The sites of all kernels at which it may fire.
    pub fn sites<'t>(&self, trace: &'t Trace) -> Vec<(&'t DebugInfo, &'t Site)> {
        let mut sites = Vec::new();
        for debug_info in &trace.kernels {
            for site in &debug_info.sites {
                let may_fire = match self {
                    Self::Line(file, line) => site.at.line == *line && debug_info.files[site.at.file].name == *file,
                    Self::Write(..) => site.kind.writes().is_some(),
                    Self::Nan => true,
                };
                if may_fire {
                    sites.push((&**debug_info, site));
                }
            }
        }
        sites
    }

    fn fires(&self, trace: &Trace, step: &Step) -> bool {
        match self {
            Self::Line(file, line) => step.site.at.line == *line && step.file().name == *file && ends_line(trace, step),
            Self::Write(name, offset, _) => {
                step.site.kind.writes().zip(trace.touched(step)).is_some_and(|(access, region)| {
                    let covers = |start: u32| {
                        offset.checked_sub(start).is_some_and(|within| u64::from(within) < access.layout.size())
                    };
                    trace.describe(step.wave.pass, region).0 == name
                        && step.active.lanes().filter_map(|lane| trace.address(step, lane)).any(covers)
                })
            }
            Self::Nan => {
                let floats = step
                    .site
                    .column(Role::Value)
                    .is_some_and(|column| column.layout.holds(&|scalar| scalar.kind == ScalarKind::Float));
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
    /// The condition, if there is one. It is an error if it cannot be read, or if its names fit none of the sites at
    /// which the breakpoint may fire. The breakpoint then stops as if it had none.
    pub fn checked_condition(&self, trace: &Trace) -> Result<Option<Expression>, String> {
        if self.condition.is_empty() {
            return Ok(None);
        }
        let condition: Expression = self.condition.parse()?;
        let mut complaint = None;
        for (debug_info, site) in self.trigger.sites(trace) {
            match condition.check(debug_info, site) {
                Ok(()) => return Ok(Some(condition)),
                Err(cause) => complaint = Some(cause),
            }
        }
        complaint.map_or(Ok(Some(condition)), Err)
    }

    fn holds(&self, condition: Option<&Expression>, trace: &Trace, step: &Step) -> bool {
        let Some(condition) = condition else { return true };
        // A name may be known at only some of the sites, such as in one of two functions that write a buffer.
        let Ok(values) = condition.evaluate(trace, step, step.site.frame) else { return false };
        let mut truths = step.active.lanes().map(|lane| values[lane.index()].is_some_and(|value| value.is_true()));
        if self.all_lanes { truths.all(|truth| truth) } else { truths.any(|truth| truth) }
    }

    /// The positions among `within` of `track` at which it stops. A line is hit once each time round, at its last
    /// step, when its values are there to be seen.
    pub fn hits<'a>(
        &'a self,
        trace: &'a Trace,
        track: &'a [StepIndex],
        within: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = usize> + 'a {
        let condition = self.checked_condition(trace).unwrap_or(None);
        let is_hit = move |&position: &usize| {
            let step = trace.step(track[position]);
            self.trigger.fires(trace, &step) && self.holds(condition.as_ref(), trace, &step)
        };
        let mut start = within.start;
        if self.from_hit > 1 {
            let first = (0..within.end).filter(&is_hit).nth(self.from_hit as usize - 1);
            start = start.max(first.unwrap_or(within.end));
        }
        (start..within.end).filter(is_hit)
    }
}
