//! Where a value in a trace came from: back through arithmetic, wave operations, memory and earlier passes.
//!
//! Each scalar has origins of its own. Its *data* is what it was computed or copied from. What *steers* it is every
//! index, lane number and condition that chose that data, and every branch that led to it or past another write.
//!
//! ```text
//! step 0   let i = t % 2u;
//! step 1   var pair = array(a, b);
//! step 2   let x = pair[i] + 1u;
//! ```
//!
//! A trace holds only the steps. What lies between them is in the kernel's [dataflow](crate::kernel::dataflow), so the
//! search for the inputs of `x` starts at the node of step 2 and goes back:
//!
//! 1. The addition leads to a constant, which has no origin, and to a read of `pair`.
//! 2. The index of that read leads to step 0, which therefore steers. In thread 3, that step recorded the value 1.
//! 3. So the read is of scalar 1 of `pair`. The last write to it leads to scalar 1 of step 1, which is the data.
//!
//! Those two are the direct inputs of `x`. Its whole history is their inputs, the inputs of those, and so on.
//!
//! # The files
//!
//! Each uses only those above it.
//!
//! | File | What it holds |
//! |---|---|
//! | `scalars`, `input` | How the scalars of a step are numbered, and what an input can be |
//! | `thread` | When each node of the dataflow ran in one thread |
//! | `operands`, `arithmetic` | Which scalars an operation uses, and what it computes from them |
//! | `locals`, `evaluate` | Which write a read of a local saw, and the values of indices that no step recorded |
//! | `search` | The way back from a node to the nearest steps of the same thread |
//! | `tracer` | The direct inputs of one scalar, also in other lanes and in memory |
//! | `history` | All the origins of a value, ordered for a reader |

mod arithmetic;
mod evaluate;
mod history;
mod input;
mod locals;
mod operands;
mod scalars;
mod search;
mod thread;
mod tracer;

pub use history::{Blame, Origins, operand_source, origins, origins_of_scalar};
pub use input::{BufferOffset, Input, writer_of, written_before};
pub use scalars::SpotScalar;
pub(super) use scalars::{ATOMIC_RESULT, ATOMIC_WRITE, offset_of_scalar, scalar_count};
pub use search::Follow;
pub use tracer::Tracer;
