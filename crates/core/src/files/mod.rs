//! Reading and writing files, and splitting shader source into tokens and statements.

mod path;
mod reading;
mod saving;
pub mod statements;
pub mod syntax;

pub use self::path::{FilePath, relative_path};
pub use self::reading::{BuiltInFiles, Files, decode};
pub use self::saving::{make_folder, write_whole};
pub use crate::base::source_file::SourceFile;
