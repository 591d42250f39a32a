//! What `lanescope cost` prints, and the phrases that the window shares with it.

mod comparison;
pub mod json;
mod run;
mod table;
mod wording;

pub use self::comparison::compare;
pub use self::run::describe;
pub use self::wording::{DISCLAIMER, TotalRow, basis, change, counts_of, grouped, place_of_access, totals};
