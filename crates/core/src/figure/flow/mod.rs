//! The Flow view: one wave over time, with a column for each lane and a row for each step.
//!
//! ```text
//!  wave 0                              lane   0   1   2   3
//!  10  sum = items[lane]                     [3] [1] [4] [1]     a band with one row
//!                             shuffle up 1     ╲   ╲   ╲
//!  11  below = subgroupShuffleUp(sum, 1u)    [?] [3] [1] [4]     a band with links from the operand to the result
//! ```
//!
//! It is made in five stages:
//!
//! 1. `entries` groups the wave's steps into entries, each of which can get a row, and `minor` leaves out the dull ones.
//! 2. `band` makes an entry's strips: `label` finds their words in the source, and `results` and `masks` their cells.
//! 3. `layout` takes as many bands as the [`Extent`] asks for.
//! 4. `coloring` colours their cells by origin, part or digit.
//! 5. `draw` draws them from top to bottom, and `links` draws the arrows and brackets of wave operations.

mod band;
mod coloring;
mod draw;
mod entries;
mod harm;
mod label;
mod layout;
mod links;
mod masks;
mod minor;
mod options;
mod origins;
mod parts;
mod picture;
mod results;
mod strip;

pub use self::label::statement_label;
pub use self::layout::{Extent, row_steps};
pub use self::masks::MaskColumn;
pub use self::options::{Coloring, Options, shown_digit};
pub use self::picture::{Needs, flow};
pub(super) use self::strip::{Component, Contents, Strip};
