//! The form of inputs.
