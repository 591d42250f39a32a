//! The commands that one command buffer holds.

use ash::vk;

use super::arena::Arena;
use super::effect::Effect;
use crate::vulkan::kernels::KernelHandle;
use crate::vulkan::next::Next;

#[derive(Clone, Copy)]
pub struct Command {
    /// Records the command in any command buffer.
    pub record: &'static dyn Fn(&Next, vk::CommandBuffer),
    pub effect: Effect,
}

// SAFETY: A command points only into its arena, where nothing changes once it is there.
unsafe impl Send for Command {}

#[derive(Default)]
pub struct Log {
    pub arena: Arena,
    pub commands: Vec<Command>,
    // These cover the secondary command buffers that it executes too. With them, most submissions need not look at
    // the commands.
    pub dispatch_count: u64,
    pub has_labels: bool,
    /// The kernels that it binds. One may be listed several times.
    pub kernels: Vec<KernelHandle>,
}

impl Log {
    pub fn reset(&mut self) {
        self.commands.clear();
        self.arena.reset();
        self.dispatch_count = 0;
        self.has_labels = false;
        self.kernels.clear();
    }

    /// Every pointer that `record` and `effect` hold must lead into the arena.
    #[inline(always)]
    pub unsafe fn push(&mut self, effect: Effect, record: impl Fn(&Next, vk::CommandBuffer) + Copy + 'static) {
        match effect {
            Effect::Dispatch(_) => self.dispatch_count += 1,
            Effect::BeginLabel(_) | Effect::EndLabel => self.has_labels = true,
            Effect::BindKernel(kernel) if self.kernels.last() != Some(&kernel) => self.kernels.push(kernel),
            Effect::Execute(secondaries) => unsafe { self.include(secondaries) },
            _ => {}
        }
        self.commands.push(Command { record: unsafe { self.arena.hold(record) }, effect });
    }

    unsafe fn include(&mut self, secondaries: &[vk::CommandBuffer]) {
        for secondary in secondaries.iter().filter_map(|&handle| super::find_command_buffer(handle)) {
            let log = unsafe { secondary.log() };
            self.dispatch_count += log.dispatch_count;
            self.has_labels |= log.has_labels;
            self.kernels.extend(&log.kernels);
        }
    }
}
