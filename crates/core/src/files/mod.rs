//! Reading and writing files, and splitting shader source into tokens.

mod path;
mod reading;
mod saving;
pub mod syntax;

pub use self::path::FilePath;
pub use self::reading::{BuiltInFiles, Files, decode};
pub use self::saving::{make_folder, write_whole};
pub use crate::base::source_file::SourceFile;
