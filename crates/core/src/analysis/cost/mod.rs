//! What each line of a kernel costs, in counts from a model of a GPU. `docs/cost.md` states the model.
//!
//! | File | What it holds |
//! |---|---|
//! | `banks`, `cache_lines` | The model of shared memory, and that of buffers |
//! | `padding` | Where a device puts the elements of shared memory |
//! | `access` | The cost of one access by one wave. The views use it too |
//! | `traffic` | The sum of many accesses, and the worst of them |
//! | `lines` | The costs of a run, line by line |
//! | `counter` | Adds those up, from a simulation as it runs or from the steps of a trace |
//! | `comparison` | Matches the lines of two runs |

mod access;
mod banks;
mod cache_lines;
mod comparison;
mod counter;
mod lines;
mod padding;
mod traffic;

pub use self::access::{AccessCost, StepAccess, Unit};
pub use self::banks::{BANK_COUNT, BankRequest, Turn};
pub use self::cache_lines::CACHE_LINE_BYTES;
pub use self::comparison::{FilePair, LinePair, pair_lines};
pub use self::counter::Counter;
pub use self::lines::{Costs, LineCost, Totals, Waste};
pub use self::traffic::{Traffic, WorstAccess};
