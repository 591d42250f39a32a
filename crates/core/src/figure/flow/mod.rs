//! The Flow view: one wave over time, with a column for each lane and a row for each step.
//!
//! ```text
//!  wave 0                 lane   0   1   2   3
//!  10  sum                      [3] [1] [4] [1]     a band with one row
//!                                 ╲   ╲   ╲
//!  11  below ← shuffle up 1     [?] [3] [1] [4]     a band with links from the operand to the result
//! ```
//!
//! It is made in four stages:
//!
//! 1. `entries` groups the wave's steps into entries, each of which can get a row, and `minor` leaves out the dull ones.
//! 2. `band` reads an entry's cells and its label, and measures its height.
//! 3. `layout` takes as many bands as the [`Extent`] asks for.
//! 4. `draw` draws them from top to bottom, and `links` draws the arrows and brackets of wave operations.

mod band;
mod draw;
mod entries;
mod label;
mod layout;
mod links;
mod minor;
mod options;
mod parts;
mod results;

pub use self::draw::flow;
pub use self::layout::{Extent, row_steps};
pub use self::options::Options;
