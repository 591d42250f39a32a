//! Lets the window change a scenario without the user opening its text.
//!
//! [`Controls`] lists what can be changed, and [`set`] makes one change. The text stays the only copy of the scenario,
//! so what the window saves is what ran.

mod controls;
mod text;

pub use self::controls::{BufferControl, ConstantControl, Controls, NamedFile, PassControl};
pub use self::text::{KeyPath, parse_numbers, set};
