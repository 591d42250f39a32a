//! The label at the left of a row, such as `sum += below`, and how it is fitted into its space.

mod fit;
mod sources;
mod syntax;
mod wording;

pub use self::fit::{LABEL_X, Label};
pub use self::sources::{Sources, statement_label};
