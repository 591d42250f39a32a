//! Decides from the recorded steps whether a value is at fault because of a finding.

use crate::kernel::{Role, SiteKind};
use crate::trace::{Finding, FindingKind, Region, Step, StepIndex, StepLane, Trace};
use crate::values::lanes::Lane;

/// The search for the other side of a race looks at this many of the last writes to an address.
const MAX_WRITES: usize = 8;

/// A finding, with those of its witnesses that the trace has steps for.
pub struct Suspect<'t> {
    pub finding: &'t Finding,
    /// For each witness, its step and its first lane.
    pub witnesses: Vec<Option<StepLane>>,
}

impl<'t> Suspect<'t> {
    pub fn new(trace: &Trace, finding: &'t Finding) -> Self {
        let mut witnesses = Vec::new();
        for witness in &finding.witnesses {
            // What happens between two steps, such as a read of a local, has the moment of the next one.
            witnesses.push(witness.moment.and_then(|moment| {
                let step = trace.step(trace.find_step(&moment)?);
                let lane = (moment.lanes & step.active).lowest()?;
                (step.site.at.line == witness.line).then_some(StepLane { step: step.index, lane })
            }));
        }
        Self { finding, witnesses }
    }

    pub fn is_race(&self) -> bool {
        matches!(self.finding.kind, FindingKind::DataRace | FindingKind::LockstepRace)
    }

    /// The steps of the witnesses that have one.
    pub fn steps(&self, trace: &'t Trace) -> impl Iterator<Item = Step<'t>> {
        self.witnesses.iter().flatten().map(move |spot| trace.step(spot.step))
    }

    /// Whether a lane's value at a step is itself an occurrence of the finding. Being on one of its lines is not enough.
    pub fn spoils(&self, trace: &'t Trace, step: &Step, lane: Lane) -> bool {
        if !self.has_line_of(step) {
            return false;
        }
        let is_undefined = || step.values(Role::Value, lane).iter().any(|reading| !reading.defined);
        match self.finding.kind {
            FindingKind::DataRace | FindingKind::LockstepRace => self.races_at(trace, step, lane),
            FindingKind::UndefinedLaneRead => step.shuffle().is_some() && step.source_lane(lane).is_none(),
            FindingKind::UninitializedRead | FindingKind::OversizedShift => {
                self.finding.witnesses.first().is_some_and(|source| source.line == step.site.at.line) && is_undefined()
            }
            FindingKind::OutOfBounds => trace.is_out_of_bounds(step, lane),
            FindingKind::BadPartition => step.is_in_bad_part(lane),
            _ => false,
        }
    }

    fn has_line_of(&self, step: &Step) -> bool {
        self.finding.lines_in(&step.file().name).any(|line| line == step.site.at.line)
    }

    /// An access takes part in the race if it is a witness, or if it is to the same memory, and another thread writes
    /// its very address on one of the race's lines. A store spoils its value only if it races with another store.
    fn races_at(&self, trace: &'t Trace, step: &Step, lane: Lane) -> bool {
        let Some(region) = trace.accessed_region(step) else { return false };
        let is_store = |step: &Step| matches!(step.site.kind, SiteKind::Store(_));
        let is_alike =
            |witness: Step| witness.wave.pass == step.wave.pass && trace.accessed_region(&witness) == Some(region);
        if !self.steps(trace).any(is_alike) {
            return false;
        }
        if is_store(step) && (self.witnesses.contains(&None) || !self.steps(trace).all(|witness| is_store(&witness))) {
            return false;
        }
        let spot = StepLane { step: step.index, lane };
        self.witnesses.contains(&Some(spot)) || self.has_rival_write(trace, step, lane, region)
    }

    fn has_rival_write(&self, trace: &Trace, step: &Step, lane: Lane, region: Region) -> bool {
        let Some(offset) = trace.address(step, lane) else { return false };
        let write_before = |before: StepIndex| trace.memory(region, step.wave_id, before).last_write(offset);
        let is_rival = |write: StepLane| {
            let writer = trace.step(write.step);
            let is_other_lane = self.finding.kind == FindingKind::LockstepRace && write.lane != lane;
            self.has_line_of(&writer) && (writer.wave_id != step.wave_id || is_other_lane)
        };

        let last = write_before(StepIndex::new(trace.pass_steps(step.wave.pass).end));
        let latest_first = std::iter::successors(last, |write| write_before(write.step));
        write_before(step.index).into_iter().chain(latest_first.take(MAX_WRITES)).any(is_rival)
    }

    /// Whether this is a barrier that threads missed, and it stands between the two accesses of a race.
    pub fn fails_to_order(&self, trace: &'t Trace, race: &Self) -> bool {
        if self.finding.kind != FindingKind::DivergentBarrier || !race.is_race() {
            return false;
        }
        let accesses: Vec<Step> = race.steps(trace).collect();
        let [first, second] = accesses.as_slice() else { return false };
        let between = first.site_id.min(second.site_id)..first.site_id.max(second.site_id);
        self.steps(trace).any(|barrier| {
            between.contains(&barrier.site_id)
                && accesses.iter().all(|access| access.wave.shares_workgroup_with(barrier.wave))
        })
    }
}
