//! Runs one wave until it ends, waits or gives way.
//!
//! This file has the main loop. Each kind of instruction has a file of its own beside it.

mod addresses;
mod arithmetic;
mod atomics;
mod choice;
mod collectives;
mod control_flow;
mod domains;
mod matrix_product;
mod memory;
mod non_finite;
mod tracked_loads;
mod undefined;
mod wave_operations;
mod wraps;

use super::loops::WaitsFor;
use super::pass::PassState;
use super::program::{Action, Inspection, Instruction};
use super::shared_memory::SharedMemory;
use super::taint::TaintSources;
use super::wave::Wave;
use crate::analysis::{BarrierArrival, Tracking, WaveStep, WorkgroupChecks};
use crate::kernel::{Barrier, Location, SiteId};

/// Under a random schedule, one in this many accesses to written memory ends a wave's turn.
const PREEMPTION_ODDS: u128 = 4;
/// A wave's count of steps stops here, so that the checks can always number the step after it.
const MAX_STEP_COUNT: u32 = u32::MAX - 1;

/// Why the turn of a wave ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// It has reached the end of the kernel.
    Finished,
    /// It has reached a workgroup barrier.
    Barrier,
    /// A random schedule took its turn away.
    Preempted,
    /// It goes round a loop in which nothing will change until another wave writes to memory.
    Spinning { location: Location, waits_for: WaitsFor },
    /// A thread has used up its iteration budget, in the loop at this location.
    OutOfBudget(Location),
    /// It has run for a while, and is in the loop at this location. The scheduler may see whether the user has
    /// cancelled the run, and whether the loop gets anywhere.
    Yield(Location),
    /// It has made the atomic write after which its workgroup is to be held up.
    Stalled,
}

/// What the waves of one workgroup share.
pub struct WorkgroupState {
    pub memory: SharedMemory,
    pub taint_sources: TaintSources,
    pub checks: WorkgroupChecks,
    /// How many of its steps may have changed a buffer.
    pub buffer_changes: u64,
    /// How many have read a buffer that the kernel writes.
    pub buffer_polls: u64,
}

/// One wave, together with all that its instructions can touch. It lasts for one turn of the wave.
pub struct Interpreter<'turn, 'pass> {
    pub pass: &'turn mut PassState<'pass>,
    pub workgroup: &'turn mut WorkgroupState,
    pub wave: &'turn mut Wave,
}

impl Interpreter<'_, '_> {
    /// Runs instructions until the wave's turn ends.
    pub fn run(&mut self) -> Pause {
        let program = self.pass.plan.program;
        loop {
            let instruction = &program.instructions[self.wave.positions.active as usize];
            self.wave.positions.active += 1;

            let pause = self.execute(instruction);
            if let Some(site) = instruction.site {
                self.finish_step(site);
            }
            if let Some(pause) = pause {
                return pause;
            }
        }
    }

    /// The step that is under way, or that comes next.
    #[inline]
    pub fn current_step(&self) -> WaveStep {
        WaveStep { wave: self.wave.number as usize, nth: self.wave.step_count, active: self.wave.registers.active }
    }

    /// Runs one instruction for the active lanes. Returns a pause if that ends the wave's turn.
    #[inline(always)]
    fn execute(&mut self, instruction: &Instruction) -> Option<Pause> {
        let location = instruction.location;
        match &instruction.action {
            Action::Row(action) => self.compute_row(action),
            Action::PerLane(action) => self.compute_per_lane(action),
            Action::Select(select) => self.select(*select),
            Action::Inspect(inspection) => self.inspect(inspection, location),
            Action::NoteFloat(register) => self.note_float(*register),
            Action::Copy(copies) => self.copy_slots(copies),
            Action::Declare(slots) => self.wave.registers.mark_unwritten(slots.clone()),
            Action::Undefined(slots) => self.make_undefined(slots.clone(), location),
            Action::LoadLocal { copies, variable } => self.load_local(copies, *variable, location),
            Action::Load(action) => {
                self.load(action, location, instruction.site);
                return self.maybe_preempt(instruction);
            }
            Action::Store(action) => {
                self.store(action, location, instruction.site);
                return self.maybe_preempt(instruction);
            }
            Action::Atomic(action) => {
                self.atomic(action, location, instruction.site);
                if self.is_stalled_after(action) {
                    return Some(Pause::Stalled);
                }
                return self.maybe_preempt(instruction);
            }
            Action::Wave(action) => self.wave_operation(action, location, instruction.site),
            Action::Barrier(barrier) => return self.barrier(*barrier, instruction.site?),
            Action::Nothing => {}
            Action::Iterate => return self.start_iteration(location),
            Action::Jump(target) => self.jump(*target),
            Action::Branch(branch) => self.branch(*branch, location),
            Action::Choose(choice) => self.choose(*choice, location),
            Action::Merge(merge) => self.merge_choice(merge),
            Action::Switch(switch) => self.switch(switch, location),
            Action::End => return Some(Pause::Finished),
        }
        None
    }

    #[inline(never)]
    fn inspect(&mut self, inspection: &Inspection, location: Location) {
        match self.tracking() {
            Tracking::Undefined | Tracking::OutsideDomain => self.check_domain(inspection, location),
            Tracking::NonFinite => self.follow_non_finite(inspection, location),
            Tracking::Wrapped => self.follow_wraps(inspection, location),
            Tracking::Loaded => {}
        }
    }

    #[inline]
    fn tracking(&self) -> Tracking {
        self.pass.plan.program.tracking
    }

    /// Reports a barrier to the checks. Only a workgroup barrier makes the wave wait: its own lanes are in step already.
    #[inline]
    fn barrier(&mut self, barrier: Barrier, site: SiteId) -> Option<Pause> {
        let arrival = BarrierArrival { step: self.current_step(), site, barrier };
        self.pass.checks.report_barrier(&mut self.workgroup.checks, &arrival);

        let kind = &self.pass.plan.kernel.debug_info.sites[site].kind;
        if kind.is_workgroup_barrier() { Some(Pause::Barrier) } else { None }
    }

    /// Under a random schedule, may end the wave's turn after an access at which the order of waves could show.
    #[inline]
    fn maybe_preempt(&mut self, access: &Instruction) -> Option<Pause> {
        let random = self.pass.random.as_mut()?;
        // A long wait gives way by itself, and is always at one place when it does. That shows whether it can end.
        if self.wave.spin_detector.is_long_wait() {
            return None;
        }
        let order_could_show = matches!(access.action, Action::Atomic(_))
            || access.site.is_some_and(|site| self.pass.checks.is_written(site));
        if order_could_show && random.below(PREEMPTION_ODDS) == 0 { Some(Pause::Preempted) } else { None }
    }

    /// Counts the step that the wave has just made, and records it if the wave is recorded.
    #[inline]
    fn finish_step(&mut self, site: SiteId) {
        self.pass.checks.report_step(&self.workgroup.checks, site, self.current_step());
        self.wave.step_count = (self.wave.step_count + 1).min(MAX_STEP_COUNT);
        if let Some(wave) = self.wave.recorded_as
            && !self.pass.recorder.is_cut()
        {
            let slots = &self.pass.plan.program.recorded[site.index()];
            self.pass.recorder.record(site, wave, slots, &self.wave.registers);
        }
    }
}
