//! Converts the paths in a draft to and from their stored form.

use lanescope_core::files::FilePath;

use super::v1;

impl From<&FilePath> for v1::Origin {
    fn from(file: &FilePath) -> Self {
        match file {
            FilePath::Disk(path) => Self::Disk(path.clone()),
            FilePath::BuiltIn(name) => Self::BuiltIn(name.clone()),
        }
    }
}

impl From<v1::Origin> for FilePath {
    fn from(stored: v1::Origin) -> Self {
        match stored {
            v1::Origin::Disk(path) => Self::Disk(path),
            v1::Origin::BuiltIn(name) => Self::BuiltIn(name),
        }
    }
}
