//! The machine that is simulated, and how it deals the threads of a workgroup to waves.

use crate::kernel::Kernel;
use crate::trace::{LaneOrder, Machine, Schedule};

/// The lanes of a quad.
const QUAD_SIZE: u32 = 4;

/// The choices that Vulkan leaves to a device, and that a kernel may wrongly depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The size that a wave reports to the kernel.
    pub wave_size: u32,
    /// How many lanes of each wave are given a thread. It is at most the wave size.
    pub live_lanes: u32,
    pub lane_order: LaneOrder,
    pub schedule: Schedule,
}

impl Settings {
    pub(crate) fn machine(self) -> Machine {
        Machine::simulated(self.wave_size, self.live_lanes, self.lane_order, self.schedule)
    }

    /// For each wave of a workgroup, the indices of its threads in order of lane.
    ///
    /// With four live lanes, a workgroup of six threads is dealt as `[0, 1, 2, 3], [4, 5]` in linear order, and as
    /// `[0, 2, 4], [1, 3, 5]` in interleaved order. Where the kernel says which threads make a quad, those stay
    /// together in either order.
    pub(super) fn threads_of_waves(&self, kernel: &Kernel) -> Vec<Vec<u16>> {
        let thread_count = kernel.debug_info.threads();
        let wave_count = thread_count.div_ceil(self.live_lanes);
        let quads = kernel.requirements.quads;
        let dealt_together = if quads.is_some() && self.live_lanes.is_multiple_of(QUAD_SIZE) { QUAD_SIZE } else { 1 };

        let mut waves = vec![Vec::new(); wave_count as usize];
        for nth in 0..thread_count {
            let wave = match self.lane_order {
                LaneOrder::Linear => nth / self.live_lanes,
                LaneOrder::Interleaved => nth / dealt_together % wave_count,
            };
            let thread = match quads {
                Some(quads) => quads.thread(nth, kernel.debug_info.workgroup_size[0]),
                None => nth,
            };
            waves[wave as usize].push(thread as u16);
        }
        waves
    }
}
