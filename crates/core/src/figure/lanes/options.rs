//! What the reader has chosen to see in the Lanes view.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// Whether a workgroup of two or three dimensions gets a row for each wave, rather than its own shape.
    pub by_wave: bool,
}
