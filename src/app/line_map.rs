//! Says where each line of a text went in an edit, so that breakpoints and the current step stay with their code.
//!
//! ```text
//! before          after
//! 1  let a = 1;   1  // A sum.        1 -> 2   It is unchanged.
//! 2  let b = 2;   2  let a = 1;       2 -> 3   It goes to the line that replaced it.
//! 3  f(a, b);     3  let b = 20;      3 -> 4   Indentation does not count.
//! 4  g();         4      f(a, b);     4 -> 4   It was deleted, so it goes to the line above.
//! ```

use std::collections::HashMap;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

/// After this long, the diff takes whatever is left for one replaced block.
const MAX_DIFF_TIME: Duration = Duration::from_millis(50);

/// The default maps every line to itself.
#[derive(Default)]
pub struct LineMap {
    /// For each line of the old text, its index in the new text.
    new_indices: Vec<usize>,
    new_len: usize,
}

impl LineMap {
    pub fn new(before: &str, after: &str) -> Self {
        if before == after {
            return Self::default();
        }
        let old: Vec<&str> = before.lines().map(str::trim).collect();
        let new: Vec<&str> = after.lines().map(str::trim).collect();
        let blocks = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + MAX_DIFF_TIME));

        // A diff sees a line that moved as deleted in one place and added in another.
        let mut added = HashMap::new();
        for block in blocks.iter().filter(|block| block.tag() != DiffTag::Equal) {
            for index in block.new_range() {
                added.entry(new[index]).or_insert(index);
            }
        }

        let mut new_indices = Vec::with_capacity(old.len());
        for block in &blocks {
            for (offset, text) in old[block.old_range()].iter().enumerate() {
                new_indices.push(match added.get(text) {
                    Some(&moved) if block.tag() != DiffTag::Equal => moved,
                    _ => index_in_new_block(block, offset),
                });
            }
        }
        Self { new_indices, new_len: new.len() }
    }

    /// The number of a line after the edit. Lines are counted from 1.
    pub fn map(&self, line: u32) -> u32 {
        let Some(index) = (line as usize).checked_sub(1) else { return line };
        let new_index = match self.new_indices.get(index) {
            Some(&new_index) => new_index,
            None => self.new_len + (index - self.new_indices.len()),
        };
        new_index as u32 + 1
    }
}

/// The line at `offset` in the new side of a block. If the block is shorter, it is the last line before its end.
fn index_in_new_block(block: &DiffOp, offset: usize) -> usize {
    let lines = block.new_range();
    (lines.start + offset).min(lines.end.saturating_sub(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word stands for a line, and `_` for indentation.
    fn mapped(before: &str, after: &str) -> Vec<u32> {
        let text = |words: &str| words.replace(' ', "\n").replace('_', "    ");
        let map = LineMap::new(&text(before), &text(after));
        (1..=before.split(' ').count() as u32).map(|line| map.map(line)).collect()
    }

    #[test]
    fn lines_stay_with_their_code() {
        for (before, after, expected) in [
            ("a b c d", "a b c d", [1, 2, 3, 4]),
            ("a b c d", "new a changed _c", [2, 3, 4, 4]),
            ("a b c d", "a new b c new d", [1, 3, 4, 6]),
            ("a b c d", "b c d a", [4, 1, 2, 3]),
            ("a b c d", "a changed d", [1, 2, 2, 3]),
            ("a b c d", "c d", [1, 1, 1, 2]),
            ("a b c d", "", [1, 1, 1, 1]),
        ] {
            assert_eq!(mapped(before, after), expected, "`{before}` became `{after}`");
        }
    }

    #[test]
    fn a_repeated_line_between_two_edits_keeps_its_neighbours() {
        assert_eq!(mapped("a same b same c", "new new a same b same c new"), [3, 4, 5, 6, 7]);
    }

    #[test]
    fn a_line_past_the_end_stays_as_far_past_it() {
        assert_eq!(LineMap::new("a\nb", "new\na\nb").map(4), 5);
    }
}
