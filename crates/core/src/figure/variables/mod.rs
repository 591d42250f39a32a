//! The table of variables, which stands under every view: a line for each watch and local, and a column for each lane.
//!
//! `lines` chooses what to show, with the help of `masks`. `table` draws it, and `markdown` writes it as text.

mod lines;
mod markdown;
mod masks;
mod table;

pub use self::markdown::markdown;
pub use self::table::variables;
