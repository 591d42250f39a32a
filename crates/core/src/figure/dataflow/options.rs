//! What the reader has chosen to see in the Dataflow view.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {}
