//! Decides from the recorded steps whether a value is at fault because of a finding.

use crate::kernel::{Role, SiteKind};
use crate::trace::{Finding, FindingKind, Reading, Region, Step, StepIndex, StepLane, Trace, Witness};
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
            // The moments of a simulated finding are those of another run.
            witnesses.push(if finding.simulated { None } else { spot_of(trace, witness) });
        }
        Self { finding, witnesses }
    }

    /// Whether the trace has a step for any of its witnesses.
    pub fn is_recorded(&self) -> bool {
        self.witnesses.iter().any(Option::is_some)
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
        let is_at_source = self.finding.witnesses.first().is_some_and(|source| source.line == step.site.at.line);
        match self.finding.kind {
            FindingKind::DataRace
            | FindingKind::LockstepRace
            | FindingKind::UnorderedAtomics
            | FindingKind::MissingCoherent => self.races_at(trace, step, lane),
            FindingKind::UndefinedLaneRead => step.shuffle().is_some() && step.source_lane(lane).is_none(),
            FindingKind::UninitializedRead
            | FindingKind::OversizedShift
            | FindingKind::UndefinedArithmetic
            | FindingKind::UndefinedWaveOperation => is_at_source && (is_undefined() || self.is_source(step, lane)),
            FindingKind::IntegerOverflow => self.is_source(step, lane),
            FindingKind::NonFinite => {
                let is_non_finite = |reading: &Reading| !reading.number.to_f64().is_finite();
                is_at_source && step.values(Role::Value, lane).iter().any(is_non_finite)
            }
            FindingKind::OutOfBounds => trace.is_out_of_bounds(step, lane),
            FindingKind::BadPartition => step.is_in_bad_part(lane),
            // These are not about any one value.
            FindingKind::StepLimit
            | FindingKind::DivergentBarrier
            | FindingKind::CaptureChangedResult
            | FindingKind::CrossWorkgroupWait
            | FindingKind::DeviceLimit
            | FindingKind::DataInPadding
            | FindingKind::UnwrittenOutput => false,
        }
    }

    /// Whether a lane of a step is among those of the first witness.
    fn is_source(&self, step: &Step, lane: Lane) -> bool {
        let Some(Some(source)) = self.witnesses.first() else { return false };
        source.step == step.index && self.finding.witnesses[0].moment.is_some_and(|moment| moment.lanes.has(lane))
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
}

fn spot_of(trace: &Trace, witness: &Witness) -> Option<StepLane> {
    let moment = witness.moment?;
    let step = trace.step(trace.find_step(&moment)?);
    let lane = (moment.lanes & step.active).lowest()?;
    // What happens between two steps, such as a read of a local, has the moment of the next one.
    (step.site.at.line == witness.line).then_some(StepLane { step: step.index, lane })
}
