//! Converts between the program's own types and those of [`stored`].
//!
//! To *store* a value is to make its stored form, which borrows the value. To *load* one is the reverse, and consumes
//! the stored form. Both are `From` implementations, except that a type with a shape in it is stored by a function,
//! which takes the [`types::Layouts`] that were converted so far.

/// Implements `From` in both directions between two enums whose variants have no fields.
///
/// The first line names the two enums, and each further line pairs a stored variant with the program's own.
macro_rules! convert_enum {
    ($stored:ty = $inner:ty; $($stored_variant:path = $inner_variant:path,)+) => {
        impl From<$inner> for $stored {
            fn from(value: $inner) -> Self {
                match value {
                    $($inner_variant => $stored_variant,)+
                }
            }
        }

        impl From<$stored> for $inner {
            fn from(value: $stored) -> Self {
                match value {
                    $($stored_variant => $inner_variant,)+
                }
            }
        }
    };
}

mod dataflow;
mod explanation;
mod findings;
mod guide;
mod kernel;
mod operations;
mod policy;
mod scenario;
mod sites;
mod trace;
mod types;

use super::stored;

pub fn store_all<'a, Inner, Stored: From<&'a Inner>>(items: &'a [Inner]) -> Vec<Stored> {
    items.iter().map(Stored::from).collect()
}

pub fn load_all<Stored, Inner: From<Stored>>(items: Vec<Stored>) -> Vec<Inner> {
    items.into_iter().map(Inner::from).collect()
}
