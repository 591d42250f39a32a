//! Lets the window change a scenario without the user opening its text.
//!
//! A [`Form`] lists what can be changed. Its parts check what the user types and turn it into [`Change`]s, which
//! [`apply`] makes. The text stays the only copy of the scenario, so what the window saves is what ran.

mod constants;
mod entry;
mod form;
mod named_files;
mod passes;
mod text;
mod typed;

pub use self::constants::Constant;
pub use self::entry::{Contents, ContentsKind, Entry, Member, Section};
pub use self::form::{Form, Stray};
pub use self::named_files::{NamedFile, named_files};
pub use self::passes::{IndirectSource, PassWrite, WrittenPass};
pub use self::text::{Change, KeyPath, apply, extended, set, to_value};
pub use self::typed::words;
