//! Finds data races: two accesses to one address, by different threads, of which at least one writes, and neither of
//! which happens before the other.
//!
//! One access happens before another through the program order of a thread, through barriers, or through a release and
//! an acquire. Lanes of a wave that run in step are not ordered by that alone.
//!
//! # Barriers
//!
//! Each wave counts its steps. Each cell of memory has a shadow, which holds the stamp of its last write and of two
//! reads since: who made the access, and at which step. Each workgroup knows, for every wave, up to which step its
//! barriers have ordered that wave's accesses. Two waves share `tile`:
//!
//! ```text
//! wave 0                  wave 1                 last write of tile[0]    ordered up to step
//!                                                                         wave 0   wave 1
//! step 1  tile[0] = 7                            wave 0, step 1           0        0
//! step 2  barrier         step 1  barrier        wave 0, step 1           2        1
//!                         step 2  x = tile[0]    wave 0, step 1           2        1
//! ```
//!
//! The load finds a write by wave 0 at step 1. Wave 0 is ordered up to step 2, so the write happens before the load.
//! Without the barrier, wave 0 would be ordered up to step 0, and the two accesses would be a suspected race. That one
//! comparison clears nearly every access of a correct kernel. Only suspects go on to the slower rules.
//!
//! # Release and acquire
//!
//! Atomics can order accesses with no barrier, even between workgroups. For that, each thread has a vector clock: for
//! every other thread, the step up to which that thread's accesses happen before its own next one. A release leaves the
//! thread's clock at the atomic's address, and an acquire joins the clock that it finds there to its own:
//!
//! ```text
//! thread A                        thread B                        clock at `flag`    clock of B
//! step 1  data = 7                                                {}                 {}
//! step 2  release: flag = 1                                       {A: 2}             {}
//!                                 step 1  acquire: load flag      {A: 2}             {A: 2}
//!                                 step 2  x = data                {A: 2}             {A: 2}
//! ```
//!
//! No barrier orders A's store before B's load, so they are a suspect. But the store has step 1, and B's clock covers
//! A up to step 2, which clears it. Had the load of `flag` been relaxed, B's clock would be empty, and this a race.
//!
//! # The files
//!
//! Each uses only those above it.
//!
//! | File | What it holds |
//! |---|---|
//! | `tables`, `stamp` | Classes of memory, scopes, and the record of one access |
//! | `subgroup_barriers`, `fences`, `barrier_order` | The order that barriers give |
//! | `vector_clock`, `atomic_clocks`, `happens_before` | The order that releases and acquires give |
//! | `visibility` | What the Vulkan memory model asks for beyond order |
//! | `flags` | The plain loads and stores that stand in for atomics |
//! | `footprint`, `shadow` | The cells that an access touches, and the quick test that finds suspects |
//! | `shared_ownership`, `ownership` | A cheaper test that replaces the shadows while workgroups run on several cores |
//! | `description` | The words for a race |
//! | `same_value` | The races whose threads all store one value |
//! | `coherence`, `atomic_order` | Two faults that are no races, but are found by the same order |
//! | `verdict` | Whether a suspect is a fault, and which |
//! | `check` | The observer that drives all these |

mod atomic_clocks;
mod atomic_order;
mod barrier_order;
mod check;
mod coherence;
mod description;
mod fences;
mod flags;
mod footprint;
mod happens_before;
mod ownership;
mod same_value;
mod shadow;
mod shared_ownership;
mod stamp;
mod subgroup_barriers;
mod tables;
mod vector_clock;
mod verdict;
mod visibility;

pub use check::{RaceCheck, StepOrder};
pub use ownership::Ownership;
