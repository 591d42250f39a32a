//! The commands that one command buffer holds.

use ash::vk;

use super::arena::Arena;
use super::effect::Effect;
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
    /// Its own dispatches, and those of the secondary command buffers that it executes.
    pub dispatch_count: u64,
}

impl Log {
    pub fn reset(&mut self) {
        self.commands.clear();
        self.arena.reset();
        self.dispatch_count = 0;
    }

    /// Every pointer that `record` and `effect` hold must lead into the arena.
    #[inline]
    pub unsafe fn push(&mut self, effect: Effect, record: impl Fn(&Next, vk::CommandBuffer) + Copy + 'static) {
        match effect {
            Effect::Dispatch(_) => self.dispatch_count += 1,
            Effect::Execute(secondaries) => {
                for secondary in secondaries.iter().filter_map(|&handle| super::find_command_buffer(handle)) {
                    self.dispatch_count += unsafe { secondary.log() }.dispatch_count;
                }
            }
            _ => {}
        }
        self.commands.push(Command { record: unsafe { self.arena.hold(record) }, effect });
    }
}
