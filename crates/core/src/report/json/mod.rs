//! Reports for scripts. `docs/commands.md` promises that fields may be added, but are never changed or removed.

mod allowances;
mod buffers;
mod explanation;
mod run;
mod step;

pub use self::run::{check, write_run};
pub use self::step::step;
