//! Turns a file into the resources, passes and expectations of a run. This module knows nothing of engines.
//!
//! The file may be a scenario in JSON, a test in the style of Slang's own, or a bare shader. A buffer's type comes
//! from the shader that uses it, so [`load`] takes two steps:
//!
//! 1. `parse` reads what can be read without a compiler: the shaders to compile, and the passes in order.
//! 2. `bind` compiles the kernels, gives each binding a resource, and builds the resources' `contents`.
//!
//! The result is a [`Scenario`], whose types are in `model`. `format` lists the keys that a scenario may have, and
//! `json` keeps the place of every value for error messages. [`edit`] and [`template`] go the other way, and write
//! scenarios. [`guess`] makes up the inputs of a bare shader. [`policy`] says which findings are allowed or denied.

mod bind;
mod contents;
pub mod edit;
mod format;
pub mod guess;
mod json;
mod load;
mod model;
mod parse;
mod pattern;
pub mod policy;
pub mod template;

pub use self::bind::{Fault, FaultPlace, Loaded};
pub use self::contents::{COMPONENT_NAMES, DATA_FILE_EXTENSIONS};
pub use self::format::schema;
pub use self::load::{Overrides, load, load_leniently, test_request};
pub use self::model::{
    BoundResource, BufferOffset, ConstantChoices, Description, Dispatch, FoundLines, Guide, Highlight, HostWrite,
    Indirect, LinePattern, LineQuery, Mismatch, Note, Outcome, Pass, PassId, Picture, PictureOptions, PictureView,
    Provenance, Radix, RawFile, Resource, ResourceId, ResourceKind, Scenario, Shift, Spelling, Term, Transfer,
    TransferSource, Verdict, WrongValues, unflatten,
};
pub use self::parse::{Exercise, SavedFigure, read_exercise, read_figures};
