//! Decides which wave of which workgroup runs next.
//!
//! A wave runs until it ends, reaches a barrier, or is found to be in a spin wait. Then the next wave of its
//! workgroup has a turn. A workgroup runs until it ends, or until all its waves wait and one of them polls a buffer.
//! Then the next *resident* workgroup has a turn: that is one which has started and not yet ended. If all of those
//! wait, more are started. So waves and workgroups that wait for one another make progress under every schedule.
//!
//! # An example
//!
//! Three workgroups of two waves each run this kernel under the forward schedule:
//!
//! ```text
//! workgroupBarrier();
//! if workgroup == 0 && wave == 0 { while atomicLoad(&flag) == 0 {} }
//! if workgroup == 2 && wave == 1 { atomicStore(&flag, 1); }
//! ```
//!
//! | Workgroup | Wave | What happens |
//! |---|---|---|
//! | 0 | 0 | It reaches the barrier. |
//! | 0 | 1 | It reaches the barrier too, which lets both go on. |
//! | 0 | 0 | It reads the same zero three times. That is a spin wait, so it goes to the back of the queue. |
//! | 0 | 1 | It ends. |
//! | 0 | 0 | It still spins, and now all waves that are left do. No resident can run, so workgroup 1 starts. |
//! | 1 | both | They pass the barrier and end. |
//! | 0 | 0 | It still spins. But a workgroup has finished since its last turn, so its iteration budget resets. |
//! | 2 | both | They pass the barrier, wave 1 sets the flag, and they end. |
//! | 0 | 0 | It reads a one, leaves the loop and ends. |
//!
//! # The iteration budget
//!
//! Each thread has a budget of loop iterations for the pass (`--max-iterations`). A thread that uses it up stops the
//! pass with a `step-limit` finding. Waiting costs iterations too, and in a long chain of workgroups the last may wait
//! for thousands of others. So the budget of a waiting workgroup resets whenever another workgroup has finished.
//!
//! If nothing set the flag in the example, no workgroup would finish after workgroup 2, and the budget would not reset
//! again. Long before wave 0 ran out of it, `cycles` would prove that the wait can never end.
//!
//! # Other schedules
//!
//! The reverse schedule starts from the last workgroup and the last wave. A random schedule shuffles both, keeps
//! several workgroups resident, and also preempts a wave now and then after it accesses memory that is written.

mod cycles;
mod parallel;
mod residents;
mod stall;
mod workgroup;

pub use self::parallel::{is_worth_cores, run_in_parallel};
pub use self::residents::{Outcome, run_workgroups};
pub use self::stall::try_stalls;
pub use self::workgroup::Stop;
