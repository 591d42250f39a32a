//! Notices the commands that the layer cannot record again, such as those of ray tracing or of newer extensions.
//!
//! A command buffer that has one must go to the driver whole, or the command would be lost. The layer does not know the
//! parameters of such a command, so its hook passes on more words than any command takes. In the calling conventions of
//! 64-bit systems the caller removes the arguments, so those that the command lacks are read and ignored.

use std::sync::OnceLock;

use ash::vk;
use parking_lot::Mutex;

use super::buffers::with_command_buffer;
use crate::vulkan::device::Device;
use crate::vulkan::hooks::{Function, erase};

/// Each unknown command that a program asks for takes a slot. Vulkan has about half as many outside the table.
const SLOTS: usize = 400;

/// The name of the command in each slot.
static NAMES: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// A device's own function for each slot.
pub struct UnknownCommands(Vec<OnceLock<Function>>);

impl Default for UnknownCommands {
    fn default() -> Self {
        Self(vec![OnceLock::new(); SLOTS])
    }
}

macro_rules! hook_with_words {
    ($($word:ident)*) => {
        unsafe extern "system" fn hook<const SLOT: usize>(handle: vk::CommandBuffer, $($word: usize),*) -> usize {
            type Wide = unsafe extern "system" fn(vk::CommandBuffer, $($word: usize),*) -> usize;
            unsafe { std::mem::transmute::<Function, Wide>(note_use(handle, SLOT))(handle, $($word),*) }
        }
    };
}

hook_with_words!(a b c d e f g h i j k l m n o p);

macro_rules! twenty_by_twenty {
    ($($number:literal)*) => { twenty_by_twenty!(@rows [$($number)*] $($number)*) };
    (@rows $columns:tt $($row:literal)*) => { [$(twenty_by_twenty!(@row $row $columns)),*] };
    (@row $row:literal [$($column:literal)*]) => { [$(hook::<{ 20 * $row + $column }> as *const ()),*] };
}

/// Marks the command buffer, and returns the device's function.
#[inline(never)]
unsafe fn note_use(handle: vk::CommandBuffer, slot: usize) -> Function {
    unsafe {
        with_command_buffer(handle, |device, log| {
            log.arena.obstacle.get_or_init(|| format!("the command {}", NAMES.lock()[slot]));
            *device.unknown_commands.0[slot].get().expect("a hook is given out only after its function is known")
        })
    }
}

/// `next` is the function that the hook is to call on this device.
pub unsafe fn hook_for_unknown(device: &Device, name: &str, next: Function) -> Function {
    let hooks = twenty_by_twenty!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
    let mut names = NAMES.lock();
    let slot = names.iter().position(|known| known == name).unwrap_or(names.len());
    let Some(&hook) = hooks.as_flattened().get(slot) else { return next };
    if slot == names.len() {
        names.push(name.into());
    }
    device.unknown_commands.0[slot].get_or_init(|| next);
    unsafe { erase(hook) }
}
