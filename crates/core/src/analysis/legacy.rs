//! The earlier entry points of the checks, until their callers report events.

#![allow(dead_code)]

use super::*;
use crate::kernel::*;
use crate::scenario::Dispatch;
use crate::trace::{Moment, Trace};
use crate::values::lanes::{Lane, LaneMask, MAX_LANES};

pub type At = WaveStep;
pub type GroupChecks = WorkgroupChecks;
pub type Claims = Ownership;
pub type Use = TaintSink;
pub const MISS: u32 = OUT_OF_BOUNDS;

pub enum Stream<'a> {
    Whole,
    Share(&'a Claims),
}

#[derive(Clone, Copy)]
pub struct Undefined {
    pub cause: Cause,
    pub place: Location,
    pub at: At,
}

#[derive(Clone, Copy)]
pub enum Cause {
    Lane(Shuffle),
    Unwritten(Option<VariableId>),
    Shift(u8),
}

pub fn check_capture(dispatch: &Dispatch, trace: &mut Trace, first_step: usize, whole: bool, findings: &mut Findings) {
    replay_capture(
        dispatch,
        trace,
        first_step,
        if whole { CaptureEnd::Complete } else { CaptureEnd::Truncated },
        findings,
    );
}

impl Findings {
    pub fn step_limit(
        &mut self,
        info: &DebugInfo,
        location: Location,
        moment: Option<Moment>,
        budget: u32,
        capped: bool,
    ) {
        let set_by = if capped { BudgetSource::Driver } else { BudgetSource::User };
        self.add_step_limit(info, StepLimit { location, moment, budget, set_by });
    }
}

impl Ownership {
    pub fn dispute(&self) {
        self.mark_conflict();
    }

    pub fn are_disputed(&self) -> bool {
        self.has_conflict()
    }
}

impl<'a> Checks<'a> {
    pub fn new(dispatch: &Dispatch<'a>, findings: &'a mut Findings, stream: Stream<'a>) -> Self {
        match stream {
            Stream::Whole => Self::sequential(dispatch, findings),
            Stream::Share(ownership) => Self::parallel(dispatch, findings, ownership),
        }
    }

    pub fn begin(&mut self, group: &mut GroupChecks, index: u32, waves: impl Iterator<Item = (u32, LaneMask)>) {
        self.end_workgroup(group);
        self.start_workgroup(group, index, waves.map(|(number, lanes)| WaveLanes { number, lanes }));
    }

    pub fn access(
        &mut self,
        group: &mut GroupChecks,
        step: At,
        site: SiteId,
        offsets: &[u32],
        last: impl Fn(Lane) -> u32,
    ) {
        let mut last_indices = [0; MAX_LANES];
        for lane in step.active.lanes() {
            last_indices[lane.index()] = last(lane);
        }
        let addresses = self.legacy_addresses(site, offsets);
        self.report_access(
            group,
            &MemoryAccess { step, site, addresses, last_indices: &last_indices, failed: LaneMask::NONE },
        );
    }

    pub fn atomic(&mut self, group: &mut GroupChecks, step: At, site: SiteId, offsets: &[u32], failed: LaneMask) {
        let addresses = self.legacy_addresses(site, offsets);
        self.report_access(group, &MemoryAccess { step, site, addresses, last_indices: &[], failed });
    }

    fn legacy_addresses<'e>(&self, site: SiteId, offsets: &'e [u32]) -> Addresses<'e> {
        let variable = self.pass.debug_info.sites[site].kind.access().expect("an access").variable;
        Addresses { region: self.region_of(variable), offsets }
    }

    pub fn out_of_bounds(
        &mut self,
        group: &GroupChecks,
        step: At,
        location: Location,
        (access, _): (&Access, &str),
        writes: bool,
        index: impl Fn(usize) -> u32,
    ) {
        self.report_out_of_bounds(
            &mut group.legacy_copy(),
            &OutOfBounds { step, location, access, writes, index: &index },
        );
    }

    pub fn barrier(&mut self, group: &mut GroupChecks, step: At, site: SiteId, barrier: Barrier) {
        self.report_barrier(group, &BarrierArrival { step, site, barrier });
    }

    pub fn release(&mut self, group: &mut GroupChecks) {
        self.complete_barrier(group);
    }

    pub fn partition(&mut self, group: &GroupChecks, step: At, site: SiteId, mask: impl Fn(Lane) -> LaneMask) {
        if let SiteKind::Wave(op) = self.pass.debug_info.sites[site].kind {
            self.report_wave_operation(&mut group.legacy_copy(), &WaveOperation { step, site, op, mask });
        }
    }

    pub fn undefined(
        &mut self,
        group: &GroupChecks,
        (step, location): (At, Location),
        sink: Use,
        (old, wanted_lane): (Undefined, Option<u32>),
        _: &[String],
    ) {
        let cause = match old.cause {
            Cause::Lane(shuffle) => UndefinedCause::InactiveLane(shuffle),
            Cause::Unwritten(variable) => UndefinedCause::Unwritten(variable),
            Cause::Shift(bits) => UndefinedCause::OversizedShift { bits },
        };
        let value = UndefinedValue { cause, location: old.place, step: old.at };
        self.report_undefined_use(&mut group.legacy_copy(), &UndefinedUse { step, location, sink, value, wanted_lane });
    }
}

impl WorkgroupChecks {
    fn legacy_copy(&self) -> Self {
        let mut copy = Self::default();
        copy.info.index = self.info.index;
        copy.info.waves.extend(self.info.waves.iter().map(|wave| observer::WaveInfo { ..*wave }));
        copy
    }
}
