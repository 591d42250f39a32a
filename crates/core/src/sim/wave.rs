//! Wave operations.

use super::program::{Cell, Instruction, WaveAction};
use super::registers::{Registers, TaintSource};
use super::runner::Runner;
use crate::analysis::Cause;
use crate::kernel::{Group, Operator, Scan, Shuffle, WaveOp};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::scalar::Scalar;

fn mask_in(registers: &Registers, slots: impl IntoIterator<Item = u32>, lane: Lane) -> LaneMask {
    LaneMask::from_words(slots.into_iter().map(|slot| registers.row(slot)[lane.index()]))
}

fn equal(registers: &Registers, cells: &[Cell], a: Lane, b: Lane) -> bool {
    cells.iter().all(|&cell| {
        let [a, b] = [a, b].map(|lane| cell.scalar.with(registers.get(cell, lane)));
        if cell.scalar.kind == crate::values::scalar::ScalarKind::Float { a.to_f64() == b.to_f64() } else { a == b }
    })
}

/// The origin of the first of `cells` that is undefined in any of `lanes`.
fn first_origin(registers: &Registers, cells: impl IntoIterator<Item = Cell>, lanes: LaneMask) -> TaintSource {
    let undefined = cells.into_iter().find_map(|cell| Some((cell, (registers.undefined_in(cell) & lanes).lowest()?)));
    undefined.map_or(TaintSource::DEFINED, |(cell, lane)| registers.origin_of(cell, lane))
}

impl Runner<'_, '_> {
    pub fn wave_operation(&mut self, action: &WaveAction, instruction: &Instruction) {
        let registers = &mut self.wave.registers;
        action.result.iter().flat_map(|cell| cell.slots()).for_each(|slot| registers.define(slot, registers.active));
        match action.op {
            WaveOp::Shuffle(shuffle) => self.shuffle(shuffle, action, instruction),
            WaveOp::Arithmetic(operator, scan, group) => {
                if let (Group::Partition, Some(site)) = (group, instruction.site) {
                    let (at, registers) = (self.at(), &self.wave.registers);
                    self.world.checks.partition(&self.shared.checks, at, site, |lane| {
                        mask_in(registers, action.argument.iter().copied(), lane)
                    });
                }
                scan_groups(&mut self.wave.registers, action, operator, scan);
            }
            WaveOp::All | WaveOp::QuadAll => scan_groups(registers, action, Operator::And, Scan::Reduce),
            WaveOp::Any | WaveOp::QuadAny => scan_groups(registers, action, Operator::Or, Scan::Reduce),
            WaveOp::Ballot => ballot(registers, action),
            WaveOp::AllEqual | WaveOp::Match => compare(registers, action),
            _ => each_lane(registers, action, self.world.wave_size),
        }
        // What steers an operation makes its result undefined too.
        let registers = &mut self.wave.registers;
        for (result, &argument) in action
            .result
            .iter()
            .flat_map(|cell| cell.slots())
            .flat_map(|slot| action.argument.iter().map(move |argument| (slot, argument)))
        {
            registers.taint(result, argument, registers.active);
        }
    }

    /// A lane with nobody to read gets a value that is marked undefined: zero from a lane that is off, and its own
    /// from outside the wave, as on NVIDIA GPUs.
    fn shuffle(&mut self, shuffle: Shuffle, action: &WaveAction, instruction: &Instruction) {
        let (registers, wave_size, mut lost) = (&mut self.wave.registers, self.world.wave_size, LaneMask::NONE);
        let active = registers.active;
        let argument = |registers: &Registers, lane: Lane| {
            action.argument.first().map_or(0, |&slot| registers.row(slot)[lane.index()])
        };
        let carries_marks = action.operand.iter().any(|&cell| !registers.undefined_in(cell).is_empty());
        for lane in active.lanes() {
            let source = shuffle.source(lane, argument(registers, lane), active, wave_size);
            let outside =
                || !(0..wave_size.into()).contains(&shuffle.wanted(lane, argument(registers, lane), active, wave_size));
            let read = source.or_else(|| outside().then_some(lane));
            for (&from, &to) in action.operand.iter().zip(&action.result) {
                registers.set(to, lane, read.map_or(0, |read| registers.get(from, read)));
                if let Some(source) = source.filter(|_| carries_marks) {
                    for (to, from) in to.slots().zip(from.slots()) {
                        registers.set_origin(to, lane, registers.origin(from, source));
                    }
                }
            }
            if source.is_none() {
                lost |= LaneMask::only(lane);
            }
        }
        if !lost.is_empty() {
            let (event, registers) = (self.arise(Cause::Lane(shuffle), instruction.at, lost), &mut self.wave.registers);
            for lane in lost.lanes() {
                let wanted = u32::try_from(shuffle.wanted(lane, argument(registers, lane), active, wave_size))
                    .ok()
                    .filter(|wanted| *wanted < wave_size);
                action
                    .result
                    .iter()
                    .for_each(|&cell| registers.set_origin_of(cell, lane, TaintSource::new(event, wanted)));
            }
        }
    }
}

/// Scans each group of lanes in order. Lanes that name the same group share one scan.
fn scan_groups(registers: &mut Registers, action: &WaveAction, operator: Operator, scan: Scan) {
    let active = registers.active;
    let group_of = |registers: &Registers, lane| {
        action.op.group(lane, mask_in(registers, action.argument.iter().copied(), lane), active).unwrap_or(active)
    };
    let mut rest = active;
    while let Some(first) = rest.lowest() {
        let group = group_of(registers, first);
        let served: LaneMask = if action.argument.is_empty() {
            group
        } else {
            rest.lanes().filter(|&lane| group_of(registers, lane) == group).collect()
        };
        for (&from, &to) in action.operand.iter().zip(&action.result) {
            let (scalar, mut total) = (from.scalar, operator.identity(from.scalar));
            for lane in (group | served).lanes() {
                let before = total;
                if group.has(lane) {
                    total = operator.apply(scalar, total, registers.get(from, lane));
                }
                if scan != Scan::Reduce && served.has(lane) {
                    registers.set(to, lane, if scan == Scan::Inclusive { total } else { before });
                }
            }
            served.lanes().filter(|_| scan == Scan::Reduce).for_each(|lane| registers.set(to, lane, total));
            for lane in served.lanes().take(if registers.undefined_in(from).is_empty() { 0 } else { usize::MAX }) {
                let contributors = group & scan.lanes(lane);
                // One defined vote can settle `all` or `any`.
                let settles = |other: Lane| {
                    scalar == Scalar::BOOL
                        && operator != Operator::Xor
                        && registers.get(from, other) != operator.identity(scalar)
                };
                if !(contributors & !registers.undefined_in(from)).lanes().any(settles) {
                    registers.set_origin_of(to, lane, first_origin(registers, [from], contributors));
                }
            }
        }
        rest = rest & !served;
    }
}

fn ballot(registers: &mut Registers, action: &WaveAction) {
    let (vote, active) = (action.operand[0], registers.active);
    for ((&cell, word), first) in action.result.iter().zip(registers.truths(vote.low).words()).zip([0, 32, 64, 96]) {
        let undefined_votes = registers.undefined_in(vote).words()[first as usize / 32];
        let origin = first_origin(registers, [vote], LaneMask::range(first..first + 32)).with_bits(undefined_votes);
        for lane in active.lanes() {
            registers.set(cell, lane, word.into());
            registers.set_origin_of(cell, lane, origin);
        }
    }
}

fn compare(registers: &mut Registers, action: &WaveAction) {
    let (active, origin) = (registers.active, first_origin(registers, action.operand.iter().copied(), LaneMask::ALL));
    let mut rest = active;
    while let Some(first) = rest.lowest() {
        let alike: LaneMask = active.lanes().filter(|&lane| equal(registers, &action.operand, first, lane)).collect();
        let (served, words) = match action.op {
            WaveOp::Match => (alike | LaneMask::only(first), alike.words()),
            _ => (active, [u32::from(alike == active); 4]),
        };
        for (lane, (&cell, word)) in
            served.lanes().flat_map(|lane| action.result.iter().zip(words).map(move |pair| (lane, pair)))
        {
            registers.set(cell, lane, word.into());
            registers.set_origin_of(cell, lane, origin);
        }
        rest = rest & !served;
    }
}

/// Elect, and the operations on a ballot. Only the bits of lanes that the wave has count.
fn each_lane(registers: &mut Registers, action: &WaveAction, wave_size: u32) {
    let (active, result) = (registers.active, action.result[0]);
    for lane in active.lanes() {
        let mask = mask_in(registers, action.operand.iter().map(|cell| cell.low), lane) & LaneMask::first(wave_size);
        let found = |lane: Option<Lane>| lane.map_or(u32::MAX, |lane| lane.0);
        let bits = match action.op {
            WaveOp::InverseBallot => mask.has(lane).into(),
            WaveOp::BallotBitExtract => mask.has(Lane(registers.row(action.argument[0])[lane.index()])).into(),
            WaveOp::BallotBitCount(scan) => (mask & scan.lanes(lane)).count(),
            WaveOp::BallotFindLsb => found(mask.lowest()),
            WaveOp::BallotFindMsb => found(mask.highest()),
            _ => u32::from(active.lowest() == Some(lane)),
        };
        registers.set(result, lane, bits.into());
        let words = action.operand.iter().copied().take(wave_size.div_ceil(32) as usize);
        registers.set_origin_of(result, lane, first_origin(registers, words, LaneMask::only(lane)));
    }
}
