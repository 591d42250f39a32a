//! Builds the bytes of a buffer from what a scenario says about it and from the type that its shader declares.
//!
//! `build` reads an entry such as `{ "iota": 1, "count": 64 }`. The values come from one source: `place` for values
//! that are written out, `generate` for rising and random numbers, `masks` for sets of lanes, or `files`.

mod budget;
mod build;
mod data;
pub mod defaults;
mod files;
mod generate;
pub mod masks;
mod member_path;
mod place;
pub mod texture;

pub use self::budget::{BUFFER_SIZE_LIMIT, BufferBudget};
pub use self::build::{BuildContext, BuiltContents, build, has_pointers, is_buffer_entry, is_uninitialized};
pub use self::data::{COMPONENT_NAMES, RawSource, buffer_size, element_type};
pub use self::files::{DATA_FILE_EXTENSIONS, is_raw, without_suffix};
pub use self::member_path::{Subobject, follow_path};
pub use self::place::{PlacedAddress, PlacedValues, place};
