//! The files that the window keeps between runs have structs of their own, so that no rename elsewhere changes them.

mod arrangement;
mod convert;
mod record;
pub mod v1;
