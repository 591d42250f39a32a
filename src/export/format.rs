//! The file formats of pictures.

use std::path::Path;

use lanescope_core::base::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Png,
    /// An animation.
    Gif,
}

impl Format {
    pub fn all() -> [Self; 3] {
        [Self::Svg, Self::Png, Self::Gif]
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Gif => "gif",
        }
    }

    /// The format that a file's extension names, in upper or lower case.
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default();
        Self::all().into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension())).ok_or_else(|| {
            Error::new(format!("cannot tell what to write to {}", path.display()))
                .help("end its name in .svg, .png or .gif")
        })
    }
}
