//! The Radix view.
