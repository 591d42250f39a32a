//! What the reader has chosen to see in the Lanes view.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {}
