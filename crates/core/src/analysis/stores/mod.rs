//! The store graph: which values in memory each stored value was computed from.
//!
//! ```text
//! tree[t] = items[t];                           items   3   1   4   1
//! workgroupBarrier();                                   |   |   |   |
//! if t % 2u == 1u {                             tree    3   1   4   1
//!     let left = tree[t - 1u];                           \  |    \  |
//!     tree[t] += left;                          tree        4       5
//! }
//! ```
//!
//! Each number on the right is a [`Version`] of an element, and each line of numbers is a [`Row`]. The sources of a
//! version are found by following its origins back through variables and wave operations, as far as the last loads.
//!
//! | File | What it holds |
//! |---|---|
//! | `graph`, `arrays` | The graph, and the arrays that its rows belong to |
//! | `sources` | The way back from a store to the loads that it was computed from |
//! | `builder` | What the two ways to build a graph share |
//! | `groups`, `by_store` | A graph with a row for each store, of one workgroup or of several |
//! | `by_pass` | A graph with a row for each buffer that a pass changes |

mod arrays;
mod builder;
mod by_pass;
mod by_store;
mod graph;
mod groups;
mod sources;

pub use self::arrays::{Array, ArrayId};
pub use self::graph::{Across, Row, RowId, RowKind, StoreGraph, Version, VersionId};
use crate::trace::{Step, Trace};

/// The graph of the part of a run that a step is in.
pub fn store_graph(trace: &Trace, step: &Step, across: Across) -> StoreGraph {
    match across {
        Across::Waves | Across::Workgroups => by_store::build(trace, step, across),
        Across::Passes => by_pass::build(trace, step),
    }
}
