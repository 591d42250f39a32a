//! The scenario format: which keys there are, and what each takes.
//!
//! The tables in `keys` and `guide_keys` are the only definition of the format. `validate` holds a file to them, and `schema` makes the
//! JSON Schema from them, so the two cannot drift apart. To add a key, add it to its table and read it in `parse` or
//! `bind`.

mod form;
mod guide_keys;
mod keys;
pub mod paths;
mod schema;
mod validate;

pub use self::guide_keys::LANGUAGES;
pub use self::keys::{VERSION, is_buffer_key, is_comparison_key, is_memory_key};
pub use self::schema::schema;
pub use self::validate::{
    validate_buffer, validate_comparison, validate_sampler, validate_scenario, validate_texture, validate_workgroups,
};
