//! The state of one wave, and the inputs that it starts with.
//!
//! A wave is reused for many workgroups. [`Wave::new`] fills in what is the same for all of them, and
//! [`Wave::restart`] the rest.

use rspirv::spirv::BuiltIn;

use super::loops::{IterationCounts, SpinDetector};
use super::pass::{PassState, Plan};
use super::program::{Input, InputSlot, Slot};
use super::reconvergence::LanePositions;
use super::registers::RegisterFile;
use crate::scenario::unflatten;
use crate::trace::{self, WaveId};
use crate::values::lanes::{Lane, LaneMask};

/// One wave of a running workgroup.
pub struct Wave {
    /// The wave's position in its workgroup, which the kernel sees as `SubgroupId`.
    pub number: u32,
    pub registers: RegisterFile,
    pub positions: LanePositions,
    pub iterations: IterationCounts,
    pub spin_detector: SpinDetector,
    /// How many steps the wave has made.
    pub step_count: u32,
    /// The wave's place in the trace, if its steps are recorded.
    pub recorded_as: Option<WaveId>,
    /// For each live lane, the `LocalInvocationIndex` of its thread.
    threads: Vec<u16>,
    /// For each live lane, the `LocalInvocationId` of its thread.
    local_ids: Vec<[u32; 3]>,
}

impl Wave {
    /// Makes the wave that has this `number` among the `wave_count` waves of a workgroup, and runs these `threads`.
    pub fn new(pass: &PassState, number: u32, wave_count: u32, threads: Vec<u16>) -> Self {
        let plan = &pass.plan;
        let workgroup_size = plan.kernel.debug_info.workgroup_size;
        let mut wave = Self {
            number,
            registers: RegisterFile::new(plan.program.slot_count, LaneMask::first(threads.len() as u32)),
            positions: LanePositions::default(),
            iterations: IterationCounts::default(),
            spin_detector: SpinDetector::default(),
            step_count: 0,
            recorded_as: None,
            local_ids: threads.iter().map(|&thread| unflatten(thread.into(), workgroup_size)).collect(),
            threads,
        };

        for &InputSlot { slot, input } in &plan.program.inputs {
            match input {
                Input::Constant(word) => wave.registers.row_mut(slot).fill(word),
                Input::ArrayLength(variable) => wave.registers.row_mut(slot).fill(pass.checks.tail_len(variable)),
                Input::BuiltIn(built_in) => {
                    for lane in wave.registers.live().lanes() {
                        wave.set_fixed_built_in(plan, wave_count, built_in, slot, lane);
                    }
                }
            }
        }
        wave
    }

    /// Sets one lane of a built-in variable, if that is the same in every workgroup.
    fn set_fixed_built_in(&mut self, plan: &Plan, wave_count: u32, built_in: BuiltIn, first_slot: Slot, lane: Lane) {
        let all_lanes = LaneMask::first(plan.settings.wave_size);
        let this_lane = LaneMask::only(lane);
        let lower_lanes = LaneMask::range(0..lane.index() as u32);

        let words: &[u32] = match built_in {
            BuiltIn::NumWorkgroups => &plan.workgroups,
            BuiltIn::LocalInvocationId => &self.local_ids[lane.index()],
            BuiltIn::LocalInvocationIndex => &[self.threads[lane.index()].into()],
            BuiltIn::SubgroupSize => &[plan.settings.wave_size],
            BuiltIn::NumSubgroups => &[wave_count],
            BuiltIn::SubgroupId => &[self.number],
            BuiltIn::SubgroupLocalInvocationId => &[lane.index() as u32],
            BuiltIn::SubgroupEqMask => &this_lane.words(),
            BuiltIn::SubgroupLtMask => &lower_lanes.words(),
            BuiltIn::SubgroupLeMask => &(lower_lanes | this_lane).words(),
            BuiltIn::SubgroupGtMask => &(all_lanes & !(lower_lanes | this_lane)).words(),
            BuiltIn::SubgroupGeMask => &(all_lanes & !lower_lanes).words(),
            _ => &[],
        };
        for (slot, &word) in (first_slot..).zip(words) {
            self.registers.row_mut(slot)[lane.index()] = word;
        }
    }

    /// Puts the wave at the start of the kernel, as part of the workgroup with this index and this `WorkgroupId`.
    pub fn restart(&mut self, pass: &mut PassState, workgroup: u32, workgroup_id: [u32; 3]) {
        let plan = &pass.plan;
        self.registers.restart();
        if plan.kernel.debug_info.rules.zeroed_memory {
            self.registers.zero_first_slots(plan.program.local_slot_count);
        } else {
            self.registers.mark_unwritten(0..plan.program.local_slot_count);
        }
        self.set_workgroup_built_ins(plan, workgroup_id);

        self.positions.restart_at(0);
        self.iterations = IterationCounts::default();
        self.spin_detector = SpinDetector::default();
        self.step_count = 0;

        self.recorded_as = None;
        if plan.recorded.contains(&workgroup) && !pass.recorder.is_cut() {
            self.recorded_as = Some(pass.recorder.add_wave(trace::Wave {
                pass: plan.pass,
                workgroup,
                number: self.number,
                lanes: self.registers.live(),
                threads: self.threads.clone(),
            }));
        }
    }

    /// Sets the built-in variables that differ from one workgroup to the next.
    fn set_workgroup_built_ins(&mut self, plan: &Plan, workgroup_id: [u32; 3]) {
        let workgroup_size = plan.kernel.debug_info.workgroup_size;

        if let Some(first_slot) = plan.program.workgroup_id_slot {
            for (slot, coordinate) in (first_slot..).zip(workgroup_id) {
                self.registers.row_mut(slot).fill(coordinate);
            }
        }

        if let Some(first_slot) = plan.program.global_id_slot {
            for (slot, axis) in (first_slot..).zip(0..workgroup_id.len()) {
                let corner = workgroup_id[axis] * workgroup_size[axis];
                for (word, local_id) in self.registers.row_mut(slot).iter_mut().zip(&self.local_ids) {
                    *word = corner + local_id[axis];
                }
            }
        }
    }
}
