//! Reports the recorded steps of a GPU capture to the checks, as the simulator would have reported them live.
//!
//! In a trace the steps of a workgroup stand together, and no wave goes past a workgroup barrier before the others have
//! reached it. So two events that are not recorded can be inferred: a workgroup ends when a step of another one comes,
//! and a barrier is complete when a wave that is waiting at it takes its next step.

use super::undefined_marks::UndefinedTracker;
use crate::analysis::checks::{Checks, WorkgroupChecks};
use crate::analysis::findings::Findings;
use crate::analysis::observer::{
    Addresses, BarrierArrival, MemoryAccess, OUT_OF_BOUNDS, OutOfBounds, WaveLanes, WaveOperation, WaveStep,
};
use crate::kernel::{Access, Atomic, AtomicOp, Role, SiteKind, WaveOp};
use crate::scenario::Dispatch;
use crate::trace::{Step, StepIndex, Trace, UndefinedMark, WaveId};
use crate::values::lanes::{LaneMask, MAX_LANES};

/// How the recording of a pass ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureEnd {
    /// Every recorded wave ran to its end, and all its steps are there.
    Complete,
    /// The steps were cut short, or a loop was stopped. A wave that seems to miss the last barrier may have reached it.
    Truncated,
}

/// Checks the steps of one pass, which run from `first_step` to the end of the trace. It also marks the recorded values
/// that those steps show to be undefined.
pub fn replay_capture(
    dispatch: &Dispatch,
    trace: &mut Trace,
    first_step: usize,
    end: CaptureEnd,
    findings: &mut Findings,
) {
    log::debug!("checking {} captured steps of pass {}", trace.len() - first_step, dispatch.pass_id);
    let mut replay = Replay {
        checks: Checks::captured(dispatch, findings),
        workgroup: WorkgroupChecks::default(),
        first_wave: None,
        waves: Vec::new(),
        wave_size: trace.machine.wave_size,
        end,
        marks: Vec::new(),
    };
    for index in first_step..trace.len() {
        replay.step(trace, &trace.step(StepIndex::new(index)));
    }
    replay.end_workgroup();

    for mark in replay.marks {
        trace.steps.mark_undefined(mark);
    }
}

/// The state of a replay.
struct Replay<'a> {
    checks: Checks<'a>,
    workgroup: WorkgroupChecks,
    /// The first wave of the workgroup that is being replayed, if there is one.
    first_wave: Option<WaveId>,
    /// The waves of that workgroup.
    waves: Vec<ReplayedWave>,
    wave_size: u32,
    end: CaptureEnd,
    /// The undefined values found so far. They go into the trace at the end, because its steps are borrowed until then.
    marks: Vec<UndefinedMark>,
}

#[derive(Default)]
struct ReplayedWave {
    steps_taken: u32,
    undefined: UndefinedTracker,
}

impl Replay<'_> {
    fn step(&mut self, trace: &Trace, step: &Step) {
        let first_wave = match self.first_wave {
            Some(first_wave) if trace.steps.waves[first_wave].shares_workgroup_with(step.wave) => first_wave,
            _ => {
                self.end_workgroup();
                self.start_workgroup(trace, step)
            }
        };
        let position = step.wave_id.index() - first_wave.index();
        if self.workgroup.is_waiting(position) {
            self.checks.complete_barrier(&mut self.workgroup);
        }

        let nth = self.waves[position].steps_taken;
        self.report(step, WaveStep { wave: position, nth, active: step.active });

        let wave = &mut self.waves[position];
        wave.steps_taken += 1;
        wave.undefined.follow(step, wave.steps_taken, &mut self.marks);
    }

    /// Starts the workgroup that a step belongs to, and returns its first wave.
    fn start_workgroup(&mut self, trace: &Trace, step: &Step) -> WaveId {
        let ids = trace.workgroup_waves(step.wave_id);
        let first_wave = ids.clone().next().unwrap_or(step.wave_id);
        self.first_wave = Some(first_wave);
        self.waves = ids.clone().map(|_| ReplayedWave::default()).collect();

        let waves = ids.map(|id| &trace.steps.waves[id]);
        let waves = waves.map(|wave| WaveLanes { number: wave.number, lanes: wave.lanes });
        self.checks.start_workgroup(&mut self.workgroup, step.wave.workgroup, waves);
        first_wave
    }

    /// Ends the workgroup that is being replayed, if there is one.
    fn end_workgroup(&mut self) {
        if self.first_wave.take().is_none() {
            return;
        }
        // A barrier may be the last step of a kernel, and then no later step shows that it completed.
        if self.end == CaptureEnd::Complete {
            self.checks.complete_barrier(&mut self.workgroup);
        }
        self.checks.end_workgroup(&mut self.workgroup);
    }

    /// Reports the events of one step.
    fn report(&mut self, recorded: &Step, step: WaveStep) {
        let site = recorded.site_id;
        match &recorded.site.kind {
            &SiteKind::Barrier(barrier) => {
                self.checks.report_barrier(&mut self.workgroup, &BarrierArrival { step, site, barrier });
            }
            &SiteKind::Wave(op) => {
                let column =
                    recorded.site.column(if op == WaveOp::InverseBallot { Role::Operand } else { Role::Argument });
                let words = column.map_or(0..0, |column| column.word..column.word + column.layout.words());
                let mask = |lane| LaneMask::from_words(words.clone().map(|word| recorded.word(word, lane)));
                let operation =
                    WaveOperation { step, site, op, wave_size: self.wave_size, mask, has_uniform_argument: false };
                self.checks.report_wave_operation(&mut self.workgroup, &operation);
            }
            SiteKind::Assign(access) if !access.bounds.is_empty() => {
                let located = LocatedLanes::new(recorded, access, self.checks.tail_len(access.variable));
                self.report_out_of_bounds(recorded, step.with_lanes(located.out_of_bounds), access);
            }
            SiteKind::Load(access) | SiteKind::Store(access) | SiteKind::Atomic(_, access) => {
                self.report_access(recorded, step, access);
            }
            _ => {}
        }
    }

    fn report_access(&mut self, recorded: &Step, step: WaveStep, access: &Access) {
        let located = LocatedLanes::new(recorded, access, self.checks.tail_len(access.variable));
        self.report_out_of_bounds(recorded, step.with_lanes(located.out_of_bounds), access);

        let event = MemoryAccess {
            step,
            site: recorded.site_id,
            addresses: Addresses { region: self.checks.region_of(access.variable), offsets: &located.offsets },
            last_indices: &located.last_indices,
            failed: failed_lanes(recorded),
            stores_same: &|_, _| false,
        };
        self.checks.report_access(&mut self.workgroup, &event);
    }

    /// Reports the lanes of `step` as out of bounds, if there are any.
    fn report_out_of_bounds(&mut self, recorded: &Step, step: WaveStep, access: &Access) {
        if step.active.is_empty() {
            return;
        }
        let kind = &recorded.site.kind;
        let event = OutOfBounds {
            step,
            location: recorded.site.at,
            access,
            writes: matches!(kind, SiteKind::Assign(_)) || kind.writes().is_some(),
            index: &|nth, lane| recorded.word(nth as u32, lane),
        };
        self.checks.report_out_of_bounds(&mut self.workgroup, &event);
    }
}

/// Where the lanes of a recorded access went, worked out from the indices that they recorded.
struct LocatedLanes {
    /// For each lane, its byte offset or [`OUT_OF_BOUNDS`].
    offsets: [u32; MAX_LANES],
    /// For each lane, its last run-time index.
    last_indices: [u32; MAX_LANES],
    out_of_bounds: LaneMask,
}

impl LocatedLanes {
    #[inline]
    fn new(recorded: &Step, access: &Access, tail_len: u32) -> Self {
        let mut located =
            Self { offsets: [OUT_OF_BOUNDS; MAX_LANES], last_indices: [0; MAX_LANES], out_of_bounds: LaneMask::NONE };

        // The indices are the first words of a step. A row holds one index, with an entry for each active lane.
        let rows: Vec<&[u32]> = (0..access.bounds.len() as u32).map(|nth| recorded.row(nth)).collect();
        for (rank, lane) in recorded.active.lanes().enumerate() {
            match access.byte_offset(tail_len, |nth| rows[nth][rank]) {
                Some(offset) => located.offsets[lane.index()] = offset,
                None => located.out_of_bounds |= LaneMask::only(lane),
            }
            if let Some(last_row) = rows.last() {
                located.last_indices[lane.index()] = last_row[rank];
            }
        }
        located
    }
}

/// If a step is a compare-exchange, the lanes that found a value other than the one they compared with.
fn failed_lanes(recorded: &Step) -> LaneMask {
    if !matches!(recorded.site.kind, SiteKind::Atomic(Atomic { op: AtomicOp::CompareExchange, .. }, _)) {
        return LaneMask::NONE;
    }
    let lanes = recorded.active.lanes();
    lanes.filter(|&lane| recorded.values(Role::Value, lane) != recorded.values(Role::Argument, lane)).collect()
}
