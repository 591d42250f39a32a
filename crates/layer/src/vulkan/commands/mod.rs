//! Keeps a copy of the commands in each command buffer, so that they can be recorded again in pieces.
//!
//! Which dispatches are chosen is known only when they are submitted. So the program's own command buffers are left as
//! they are, and every command is kept in case it shares a command buffer with one that is.

mod arena;
mod buffers;
mod effect;
mod kept;
mod log;
mod pushes;
mod unknown;

pub use self::buffers::{find_command_buffer, forget_command_buffers};
pub use self::effect::{Effect, Size};
pub use self::log::Command;
pub use self::unknown::{UnknownCommands, hook_for_unknown};
use super::hooks::Hook;

pub fn hooks() -> Vec<Hook> {
    let lists = [buffers::hooks(), kept::hooks(), pushes::hooks()];
    lists.into_iter().flatten().collect()
}
