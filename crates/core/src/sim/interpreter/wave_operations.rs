//! Runs a wave operation. Shuffles are here, since they can be taint sources. The rest are in `collectives`.

use super::Interpreter;
use super::collectives::{
    all_equal, ballot, ballot_of, elect, match_values, partition_mask, query_ballot, scan_groups,
};
use crate::analysis::{TaintCause, Tracking, WaveOperation};
use crate::kernel::{Location, Operator, Scan, Shuffle, SiteId, WaveOp};
use crate::sim::program::WaveAction;
use crate::sim::registers::RegisterFile;
use crate::values::lanes::{Lane, LaneMask};

impl Interpreter<'_, '_> {
    pub(super) fn wave_operation(&mut self, action: &WaveAction, location: Location, site: Option<SiteId>) {
        let wave_size = self.pass.plan.settings.wave_size;
        if let Some(site) = site {
            let registers = &self.wave.registers;
            let mask = |lane| match action.op {
                WaveOp::InverseBallot => ballot_of(registers, action, lane, wave_size),
                _ => partition_mask(registers, action, lane),
            };
            let has_uniform_argument = matches!(action.argument[..], [slot] if is_uniform(registers.row(slot)));
            let operation =
                WaveOperation { step: self.current_step(), site, op: action.op, wave_size, mask, has_uniform_argument };
            self.pass.checks.report_wave_operation(&mut self.workgroup.checks, &operation);
        }

        let registers = &mut self.wave.registers;
        for &result in &action.result {
            registers.mark_scalar_defined(result);
        }

        match action.op {
            WaveOp::Shuffle(shuffle) => self.shuffle(shuffle, action, location),
            WaveOp::Arithmetic(operator, scan, _) => scan_groups(registers, action, operator, scan),
            WaveOp::All | WaveOp::QuadAll => scan_groups(registers, action, Operator::And, Scan::Reduce),
            WaveOp::Any | WaveOp::QuadAny => scan_groups(registers, action, Operator::Or, Scan::Reduce),
            WaveOp::MatrixMultiplyAdd => self.multiply_tiles(action, location),
            WaveOp::Elect => elect(registers, action),
            WaveOp::AllEqual => all_equal(registers, action),
            WaveOp::Match => match_values(registers, action),
            WaveOp::Ballot => ballot(registers, action),
            WaveOp::InverseBallot | WaveOp::BallotBitExtract | WaveOp::BallotBitCount(_) => {
                query_ballot(registers, action, wave_size);
            }
            WaveOp::BallotFindLsb | WaveOp::BallotFindMsb => self.search_ballot(action, location),
        }

        spread_argument_taints(&mut self.wave.registers, action);
        match self.tracking() {
            Tracking::NonFinite => self.follow_non_finite_in_wave(action, location),
            Tracking::Wrapped => self.follow_wraps_in_wave(action, location),
            _ => {}
        }
    }

    /// Finds the first or the last bit of each lane's ballot. That is undefined if it has none.
    fn search_ballot(&mut self, action: &WaveAction, location: Location) {
        let wave_size = self.pass.plan.settings.wave_size;
        let registers = &mut self.wave.registers;
        query_ballot(registers, action, wave_size);

        let result = action.result[0];
        let defined = registers.active & !registers.undefined_in(result);
        let empty: LaneMask =
            defined.lanes().filter(|&lane| ballot_of(registers, action, lane, wave_size).is_empty()).collect();
        if !empty.is_empty() && self.tracking().follows_domains() {
            self.taint_result(result, TaintCause::EmptyBallot, empty, location);
        }
    }

    /// Gives each active lane the operand of the lane that it asks for.
    fn shuffle(&mut self, shuffle: Shuffle, action: &WaveAction, location: Location) {
        let registers = &mut self.wave.registers;
        let active = registers.active;
        let wave_size = self.pass.plan.settings.wave_size;
        let operand_is_defined = action.operand.iter().all(|&operand| registers.is_defined(operand));

        let mut without_source = LaneMask::NONE;
        for lane in active.lanes() {
            let Some(source) = shuffle.source(lane, shuffle_argument(registers, action, lane), active, wave_size)
            else {
                without_source |= LaneMask::only(lane);
                continue;
            };
            for (&operand, &result) in action.operand.iter().zip(&action.result) {
                registers.set(result, lane, registers.get(operand, source));
                if !operand_is_defined {
                    for (from, to) in operand.slots().zip(result.slots()) {
                        registers.set_taint(to, lane, registers.taint(from, source));
                    }
                }
            }
        }

        if !without_source.is_empty() {
            self.shuffle_from_missing_lanes(shuffle, action, without_source, location);
        }
    }

    /// Gives an undefined value to `lanes`, which found no active lane to read.
    ///
    /// As on NVIDIA GPUs, a lane gets zero from a lane that is inactive, and its own value from outside the wave.
    fn shuffle_from_missing_lanes(
        &mut self,
        shuffle: Shuffle,
        action: &WaveAction,
        lanes: LaneMask,
        location: Location,
    ) {
        let taint = self.add_undefined_source(TaintCause::InactiveLane(shuffle), lanes, location);
        let registers = &mut self.wave.registers;
        let wave_size = self.pass.plan.settings.wave_size;

        for lane in lanes.lanes() {
            let wanted =
                shuffle.requested_lane(lane, shuffle_argument(registers, action, lane), registers.active, wave_size);
            let is_in_wave = (0..i64::from(wave_size)).contains(&wanted);
            let wanted_lane = if is_in_wave { Some(wanted as u32) } else { None };
            for (&operand, &result) in action.operand.iter().zip(&action.result) {
                let value = if is_in_wave { 0 } else { registers.get(operand, lane) };
                registers.set(result, lane, value);
                registers.set_scalar_taint(result, lane, taint.with_wanted_lane(wanted_lane));
            }
        }
    }
}

/// The lane, distance or mask that steers one lane of a shuffle. `BroadcastFirst` has none.
#[inline]
fn shuffle_argument(registers: &RegisterFile, action: &WaveAction, lane: Lane) -> u32 {
    action.argument.first().map_or(0, |&slot| registers.row(slot)[lane.index()])
}

/// Makes the whole result undefined in each lane that steered the operation with an undefined argument.
#[inline]
fn spread_argument_taints(registers: &mut RegisterFile, action: &WaveAction) {
    for &argument in &action.argument {
        if !registers.any_undefined([argument]) {
            continue;
        }
        for slot in action.result.iter().flat_map(|result| result.slots()) {
            registers.spread_taints(slot, argument, registers.active);
        }
    }
}

/// The loop has no branch, so that it is vectorized.
#[inline]
fn is_uniform(row: &[u32]) -> bool {
    row.iter().fold(0, |differences, word| differences | (word ^ row[0])) == 0
}
