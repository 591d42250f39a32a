//! The table of variables, which stands under every view: a line for each watch and for each local that is in scope,
//! with a column for each lane. Uniforms and constants are the same in all lanes, so each is written once.
//!
//! `lines` chooses what to show, and `content` reads the values of one line, with the help of `masks`, `watches` and
//! `uniforms`. `table` draws the lines, and `markdown` writes them as text.

mod content;
mod lines;
mod markdown;
mod masks;
mod part;
mod table;
mod uniforms;
mod watches;

pub use self::markdown::markdown;
pub(super) use self::masks::{MaskRow, holds_ballot, mask_text};
pub use self::part::Part;
pub use self::table::{variables, variables_between};
pub use self::uniforms::Group;
pub use self::watches::{evaluate_watch, watch_text};
