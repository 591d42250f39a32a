//! Explains a wrong output: which line wrote it, or that none did, and where the run parted from a right one.
//!
//! This module only looks at runs. [`run::explain_outputs`](crate::run::explain_outputs) makes the ones that it needs.
//!
//! Two runs at different wave sizes differ in most of their steps, and nearly all of those differences are as the
//! author meant them. So only the history of the wrong value is compared, in two ways:
//!
//! 1. An input may go into the right value and never into the wrong one. A sum that reads 32 bits of a ballot loses
//!    the other items in this way. The runs part at the step that such an input fails to reach.
//! 2. Otherwise both values are followed back together, as long as something that they come from differs too.
//!
//! | File | What it holds |
//! |---|---|
//! | `writes` | The watcher that finds the writers of some values in a whole run |
//! | `unwritten` | The finding for values that have no writer |
//! | `wording` | The words for a step at which two runs part |
//! | `pairs`, `walk` | The second way |
//! | `lost_input`, `loss` | The first way |
//! | `parting` | Starts both from a place in a buffer |

mod loss;
mod lost_input;
mod pairs;
mod parting;
mod unwritten;
mod walk;
mod wording;
mod writes;

pub(crate) use self::parting::{Earlier, find_parting};
pub(crate) use self::unwritten::{ShortDispatch, Unwritten};
pub(crate) use self::wording::captured_writer;
pub(crate) use self::writes::{WriteWatcher, Writes, bytes_of_value};
