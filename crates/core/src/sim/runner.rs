//! Runs one wave until it ends, waits or gives way.

use super::buffers::Buffers;
use super::control::{Iterations, Paths, Spin};
use super::program::{Action, Instruction, Program};
use super::registers::{Registers, TaintSource};
use super::workgroup::Shared;
use crate::analysis::{At, Cause, Checks, Undefined, Use};
use crate::base::random::Random;
use crate::kernel::{Kernel, Location, SiteId};
use crate::trace::{Mark, StepIndex, Steps, WaveId};
use crate::values::lanes::LaneMask;

pub struct Wave {
    pub registers: Registers,
    pub paths: Paths,
    pub spin: Spin,
    /// The steps that it has made.
    pub steps: u32,
    pub iterations: Iterations,
    /// Where its steps go, if they are recorded.
    pub id: Option<WaveId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    Ended,
    Barrier,
    /// A random schedule takes its turn away.
    Preempted,
    /// It goes round a loop in which nothing changes, until shared memory or a buffer does.
    Spinning {
        at: Location,
        on_buffer: bool,
    },
    OutOfBudget(Location),
    /// It has run for a while, and the job may have been cancelled meanwhile.
    Breath,
}

/// What all waves of a pass share.
pub struct World<'a> {
    pub kernel: &'a Kernel,
    pub program: &'a Program,
    pub wave_size: u32,
    pub contents: Buffers<'a>,
    /// For each variable, its buffer.
    pub buffers: Vec<usize>,
    pub checks: Checks<'a>,
    pub steps: &'a mut Steps,
    /// The size that the steps may grow to.
    pub room: u64,
    pub cut: bool,
    pub budget: u32,
    pub random: Option<Random>,
}

pub struct Runner<'r, 'a> {
    pub world: &'r mut World<'a>,
    pub shared: &'r mut Shared,
    pub wave: &'r mut Wave,
    /// Of the wave, in its workgroup.
    pub position: usize,
}

/// One in so many memory accesses ends a wave's turn, under a random schedule.
const PREEMPTION: u128 = 4;

impl Runner<'_, '_> {
    pub fn run(&mut self) -> Pause {
        let program = self.world.program;
        loop {
            let instruction = &program.instructions[self.wave.paths.position as usize];
            self.wave.paths.position += 1;
            let pause = self.execute(instruction);
            if let Some(site) = instruction.site {
                self.step(site);
            }
            if let Some(pause) = pause {
                return pause;
            }
        }
    }

    #[inline(always)]
    pub fn execute(&mut self, instruction: &Instruction) -> Option<Pause> {
        let place = instruction.at;
        match &instruction.action {
            &Action::Row { function, out, a, b, special } => self.row(function, out, [a, b], special, place),
            Action::Lanes { function, out, inputs, special } => self.lanes(function, *out, inputs, *special, place),
            &Action::Select { out, condition, yes, no } => self.select(out, condition, yes, no),
            Action::Copy(pairs) => pairs.iter().for_each(|&(target, source)| self.wave.registers.copy(target, source)),
            Action::Forget { slots, arises } => {
                self.wave.registers.forget(slots.clone());
                if *arises {
                    self.read_unwritten(slots.clone(), None, place);
                }
            }
            Action::Recall(pairs, variable) => self.recall(pairs, *variable, place),
            Action::Load(transfer) => {
                self.load(transfer, instruction);
                return self.preempt(instruction);
            }
            Action::Store(transfer) => {
                self.store(transfer, instruction);
                return self.preempt(instruction);
            }
            Action::Atomic(transfer, op, inputs) => {
                self.atomic(transfer, *op, *inputs, instruction);
                return self.preempt(instruction);
            }
            Action::Wave(action) => self.wave_operation(action, instruction),
            Action::Barrier(barrier) => {
                let (at, site) = (self.at(), instruction.site?);
                self.world.checks.barrier(&mut self.shared.checks, at, site, *barrier);
                return self.world.kernel.debug_info.sites[site].kind.is_workgroup_barrier().then_some(Pause::Barrier);
            }
            Action::Nothing => {}
            Action::Iterate => return self.iterate(place),
            &Action::Jump(target) => self.jump(target),
            &Action::Branch { condition, then, otherwise } => self.branch(condition, then, otherwise, place),
            &Action::Choose(choice) => self.choose(choice, place),
            Action::Merge { condition, outcomes } => self.merge(*condition, outcomes),
            Action::Switch { selector, default, cases } => self.switch(*selector, *default, cases, place),
            Action::End => return Some(Pause::Ended),
        }
        None
    }

    /// Another thread may change the memory that an instruction accesses, so a loop may be waiting on it.
    #[inline]
    pub fn polls(&self, instruction: &Instruction) -> bool {
        instruction.site.is_some_and(|site| self.world.checks.is_written(site))
    }

    #[inline]
    fn preempt(&mut self, instruction: &Instruction) -> Option<Pause> {
        if self.world.random.is_none() || !(self.polls(instruction) || matches!(instruction.action, Action::Atomic(..)))
        {
            return None;
        }
        (self.world.random.as_mut()?.below(PREEMPTION) == 0).then_some(Pause::Preempted)
    }

    /// The step that is under way, or that comes next.
    #[inline]
    pub fn at(&self) -> At {
        At { wave: self.position, nth: self.wave.steps, active: self.wave.registers.active }
    }

    #[inline]
    fn step(&mut self, site: SiteId) {
        self.wave.steps = self.wave.steps.saturating_add(1).min(u32::MAX - 1);
        if let Some(id) = self.wave.id.filter(|_| !self.world.cut) {
            self.record(site, id);
        }
    }

    fn record(&mut self, site: SiteId, id: WaveId) {
        let (world, registers) = (&mut *self.world, &self.wave.registers);
        if world.steps.bytes() > world.room {
            return world.cut = true;
        }
        let (step, slots, active) =
            (StepIndex::new(world.steps.len()), &world.program.recorded[site.index()], registers.active);
        let words = world.steps.push(site, id, active);
        for &slot in slots {
            active
                .runs()
                .for_each(|(first, last)| words.extend_from_slice(&registers.row(slot)[first.index()..=last.index()]));
        }
        let marks = slots.iter().zip(0..).map(|(&slot, word)| Mark {
            step,
            word,
            lanes: registers.undefined[slot as usize] & active,
        });
        marks.filter(|mark| !mark.lanes.is_empty()).for_each(|mark| world.steps.mark(mark));
    }

    /// Notes that `lanes` get an undefined value here. Returns the number of the event.
    pub fn arise(&mut self, cause: Cause, place: Location, lanes: LaneMask) -> usize {
        let (at, events) = (At { active: lanes, ..self.at() }, &mut self.shared.events);
        events.truncate(TaintSource::MAX_EVENTS - 1);
        events.push(Undefined { cause, place, at });
        events.len() - 1
    }

    /// Reports the lanes in which a cell is undefined, since its value now matters.
    #[inline]
    pub fn matters(&mut self, cell: super::program::Cell, how: Use, place: Location, among: LaneMask) {
        let lanes = self.wave.registers.undefined_in(cell) & among;
        if !lanes.is_empty() {
            self.report(cell, how, place, lanes);
        }
    }

    #[cold]
    fn report(&mut self, cell: super::program::Cell, how: Use, place: Location, mut lanes: LaneMask) {
        let registers = &self.wave.registers;
        let event = |lane| registers.origin_of(cell, lane).event();
        // A branch's site comes just before it.
        let nth = self.wave.steps.saturating_sub(u32::from(matches!(how, Use::Branch)));
        while let Some(lane) = lanes.lowest() {
            let alike: LaneMask = lanes
                .lanes()
                .filter(|&other| event(other).map(|found| found.0) == event(lane).map(|found| found.0))
                .collect();
            if let Some((index, wanted)) = event(lane) {
                let here = (At { wave: self.position, nth, active: alike }, place);
                self.world.checks.undefined(
                    &self.shared.checks,
                    here,
                    how,
                    (self.shared.events[index], wanted),
                    &self.world.kernel.labels,
                );
            }
            lanes = lanes & !alike;
        }
    }
}
