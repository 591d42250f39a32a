//! Finds the first and the last lane that each lane's value came from, for colouring by origin.
//!
//! A value starts in the lane that loads it from a buffer, or computes it from built-ins alone. It is followed through
//! variables, wave operations and shared memory. All cells of a picture are traced in each frame, so this works on
//! whole waves and whole values: the components of a vector count together, and so do both sides of a select.

use std::collections::HashMap;
use std::rc::Rc;

use super::minor::is_uniform;
use crate::kernel::{DependencyKind, SiteId, SiteKind};
use crate::trace::{Region, Step, StepIndex, Trace};
use crate::values::lanes::{Lane, LaneMask};

/// A value is followed back for this many of its wave's steps, or for fewer if they have more values than this in all.
const HORIZON_STEPS: usize = 256;
const HORIZON_VALUES: usize = 4096;
/// The most steps that are traced for one picture, beyond those up to the horizon.
const BUDGET: usize = 400;

/// The first and the last of some lanes, which are numbered on through the waves of their workgroup.
#[derive(Clone, Copy)]
pub struct Origin {
    pub first: u32,
    pub last: u32,
}

impl Origin {
    pub fn of_lane(step: &Step, lane: Lane) -> Self {
        let number = step.wave.number * step.wave_size + lane.0;
        Self { first: number, last: number }
    }

    pub fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }
}

/// An element for each lane of a wave. A constant has no origin.
pub type LaneOrigins = Rc<[Option<Origin>]>;

pub struct OriginTracer<'t> {
    trace: &'t Trace,
    known: HashMap<StepIndex, LaneOrigins>,
    /// Steps that come before this position in their waves are not traced.
    horizon: usize,
    steps_left: usize,
    /// Whether some value has been taken to start in its own lane only because the search ended there.
    pub is_cut_short: bool,
}

impl<'t> OriginTracer<'t> {
    /// `first_position` is that of the first step that will be asked for, among the steps of its wave.
    pub fn new(trace: &'t Trace, first_position: usize, wave_size: u32) -> Self {
        let reach = HORIZON_STEPS.min(HORIZON_VALUES / wave_size as usize);
        let horizon = first_position.saturating_sub(reach);
        Self { trace, known: HashMap::new(), horizon, steps_left: reach + BUDGET, is_cut_short: false }
    }

    /// The origins of a step's value.
    pub fn of_value(&mut self, step: &Step) -> LaneOrigins {
        if let Some(known) = self.known.get(&step.index) {
            return known.clone();
        }
        let is_too_far = self.steps_left == 0 || self.trace.count_steps_until(step.wave_id, step.index) < self.horizon;
        let origins = if is_too_far {
            self.is_cut_short = true;
            own_lanes(step)
        } else {
            self.steps_left -= 1;
            self.trace_value(step)
        };
        self.known.insert(step.index, origins.clone());
        origins
    }

    fn trace_value(&mut self, step: &Step) -> LaneOrigins {
        match (&step.site.kind, self.trace.accessed_region(step)) {
            (SiteKind::Load(_), Some(region @ Region::Shared(_))) => self.of_shared_load(step, region),
            (SiteKind::Load(_) | SiteKind::Atomic(..), _) => own_lanes(step),
            (SiteKind::Wave(_), _) => combine(step, &self.of_inputs(step)),
            _ => self.of_inputs(step),
        }
    }

    /// The origins of what each lane brings to a step, such as the operand of a wave operation.
    pub fn of_inputs(&mut self, step: &Step) -> LaneOrigins {
        let mut origins: Vec<Option<Origin>> = vec![None; step.wave_size as usize];
        let mut unexplained = step.active;
        for feed in step.site.dependencies.iter().filter(|feed| feed.kind != DependencyKind::Steering) {
            let mut lanes = step.active;
            while let Some(earlier) = self.latest_run(step, &feed.sites, lanes) {
                let inputs = self.of_value(&earlier);
                for lane in (lanes & earlier.active).lanes() {
                    let origin = &mut origins[lane.index()];
                    *origin = origin.iter().copied().chain(inputs[lane.index()]).reduce(Origin::union);
                }
                unexplained = unexplained & !earlier.active;
                lanes = lanes & !earlier.active;
            }
        }
        // What differs from lane to lane and comes from no other step is made from built-ins.
        if step.wave_op().is_some() || !is_uniform(step) {
            for lane in unexplained.lanes() {
                origins[lane.index()] = Some(Origin::of_lane(step, lane));
            }
        }
        origins.into()
    }

    /// The last step before `step` at which any of some lanes ran any of some sites.
    fn latest_run(&self, step: &Step, sites: &[SiteId], lanes: LaneMask) -> Option<Step<'t>> {
        if lanes.is_empty() {
            return None;
        }
        let until = StepIndex(step.index.0.checked_sub(1)?);
        let latest = sites.iter().filter_map(|&site| self.trace.last_run(step.wave_id, site, lanes, until)).max()?;
        Some(self.trace.step(latest))
    }

    fn of_shared_load(&mut self, step: &Step, region: Region) -> LaneOrigins {
        let trace = self.trace;
        let memory = trace.memory(region, step.wave_id, step.index);
        by_lane(step, |lane| {
            let writer = memory.last_write(trace.address(step, lane)?)?;
            match self.known.get(&writer.step) {
                Some(known) => known[writer.lane.index()],
                None => self.of_value(&trace.step(writer.step))[writer.lane.index()],
            }
        })
    }
}

/// The origins of a wave operation's results. In a scan or a reduction, each lane builds on the result of the last.
fn combine(step: &Step, operands: &[Option<Origin>]) -> LaneOrigins {
    let mut included = LaneMask::NONE;
    let mut origin = None;
    by_lane(step, |lane| {
        let contributors = step.contributors(lane);
        if !(included & !contributors).is_empty() {
            included = LaneMask::NONE;
            origin = None;
        }
        let added = (contributors & !included).lanes().filter_map(|from| operands[from.index()]);
        origin = added.chain(origin).reduce(Origin::union);
        included = contributors;
        origin
    })
}

fn by_lane(step: &Step, mut origin_of: impl FnMut(Lane) -> Option<Origin>) -> LaneOrigins {
    (0..step.wave_size).map(Lane).map(|lane| if step.active.has(lane) { origin_of(lane) } else { None }).collect()
}

/// The origins of values that start at a step. A value that all lanes load from one address is no lane's own.
fn own_lanes(step: &Step) -> LaneOrigins {
    let is_shared = match step.site.kind.access() {
        Some(access) if matches!(step.site.kind, SiteKind::Load(_)) => {
            let is_same_index = |word: u32| step.row(word).iter().all(|index| *index == step.row(word)[0]);
            step.active.count() > 1 && (0..access.bounds.len() as u32).all(is_same_index)
        }
        _ => is_uniform(step),
    };
    by_lane(step, |lane| (!is_shared).then(|| Origin::of_lane(step, lane)))
}
