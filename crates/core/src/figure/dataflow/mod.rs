//! The Dataflow view: how values pass through shared memory and buffers.
//!
//! Its columns are the elements of an array, its rows are stores, and its arrows join each stored value to those that
//! it was computed from. It is made in two stages. A [`Chart`] arranges a [store graph](crate::analysis::stores) in
//! lines and columns, which can take a second, and holds for many steps. [`draw`] then draws the part that is in sight.
//!
//! | File | What it holds |
//! |---|---|
//! | `chart` | The lines, slots and links of a chart |
//! | `arrays`, `columns`, `arrange` | Which arrays are shown, which column each value is in, and the order of the lines |
//! | `labels`, `bands`, `tints` | The names of the lines, the waves or workgroups over the columns, and the colours |
//! | `layout` | Where the lines and columns lie at a given size |
//! | `canvas`, `slots`, `links`, `frame` | The drawing of values, of arrows, and of all that is around them |

mod arrange;
mod arrays;
mod bands;
mod canvas;
mod chart;
mod columns;
mod frame;
mod labels;
mod layout;
mod links;
mod options;
mod part;
mod slots;
mod tints;

pub use self::canvas::{Drawn, draw, picture};
pub use self::chart::Chart;
pub use self::layout::{Layout, Viewport};
pub use self::options::{Coloring, Options, is_quick_to_record};
pub use self::part::Part;
