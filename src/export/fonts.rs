//! The fonts of the window and of pictures. Their licences are beside them in `assets/fonts`.
//!
//! They are subsets, and the code font has no ligatures. A picture shows a box for a character that they lack. The
//! window first looks for that character among the system's fonts.

pub const SANS: &[u8] = include_bytes!("../../assets/fonts/Inter-Regular.otf");
pub const BOLD: &[u8] = include_bytes!("../../assets/fonts/Inter-SemiBold.otf");
pub const MONO: &[u8] = include_bytes!("../../assets/fonts/JetBrainsMono-Regular.ttf");
