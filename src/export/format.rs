//! The file formats of pictures.

use std::path::Path;

use lanescope_core::base::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Png,
    /// An animation.
    Gif,
    Pdf,
    /// A page that steps through the picture.
    Html,
}

impl Format {
    pub fn all() -> [Self; 5] {
        [Self::Svg, Self::Pdf, Self::Png, Self::Gif, Self::Html]
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Gif => "gif",
            Self::Pdf => "pdf",
            Self::Html => "html",
        }
    }

    /// Whether it has a frame for each step.
    pub fn has_steps(self) -> bool {
        matches!(self, Self::Gif | Self::Html)
    }

    /// The format that a file's extension names, in upper or lower case.
    pub fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default();
        Self::all().into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension())).ok_or_else(|| {
            Error::new(format!("cannot tell what to write to {}", path.display()))
                .help("end its name in .pdf, .html, .svg, .png or .gif")
        })
    }
}
