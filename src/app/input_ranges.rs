//! Names the inputs that reach a value in a few words, such as "items 0 to 9" or "b 3, 19, … 243".

use std::collections::{BTreeMap, BTreeSet, HashSet};

use lanescope_core::analysis::BufferOffset;
use lanescope_core::base::error::counted;
use lanescope_core::trace::Trace;

/// A line lists at most this many runs of indices.
const MAX_RUNS: usize = 6;
/// Fewer evenly spaced indices are simply listed.
const MIN_CONSECUTIVE: usize = 3;
const MIN_STRIDED: usize = 4;

/// Some elements of an array, or one scalar that is in no array.
pub struct InputRange {
    /// Such as `items`, `pairs[].key` or `params.scale`.
    pub name: String,
    /// The indices in words. It is empty if there is no array.
    pub indices: String,
    /// How many elements those are.
    pub count: usize,
}

pub fn input_ranges(trace: &Trace, given: &HashSet<BufferOffset>) -> Vec<InputRange> {
    let mut by_name: BTreeMap<String, BTreeSet<u32>> = BTreeMap::new();
    for at in given {
        let buffer = &trace.resources[at.buffer];
        let Some(array) = buffer.layout.main_array().filter(|array| at.offset >= array.offset) else {
            by_name.entry(buffer.layout.scalar_name(&buffer.name, at.offset)).or_default();
            continue;
        };
        let offset = at.offset - array.offset;
        let stride = array.list.stride.max(1);
        let member = array.list.element.path_to(offset % stride);
        let name = if member.is_empty() { buffer.name.clone() } else { format!("{}[]{member}", buffer.name) };
        by_name.entry(name).or_default().insert(offset / stride);
    }

    let mut ranges = Vec::new();
    for (name, indices) in by_name {
        let indices: Vec<u32> = indices.into_iter().collect();
        ranges.push(InputRange { name, indices: in_words(&indices), count: indices.len() });
    }
    ranges
}

/// `indices` are in rising order.
fn in_words(mut indices: &[u32]) -> String {
    let mut runs = Vec::new();
    while !indices.is_empty() && runs.len() < MAX_RUNS {
        let (run, rest) = indices.split_at(first_run_length(indices));
        runs.push(match *run {
            [first, second, .., last] if second == first + 1 => format!("{first} to {last}"),
            [first, second, .., last] => format!("{first} to {last} in steps of {}", second - first),
            _ => run[0].to_string(),
        });
        indices = rest;
    }
    if !indices.is_empty() {
        runs.push(format!("and {}", counted(indices.len(), "other")));
    }
    runs.join(", ")
}

/// How many of the first indices are evenly spaced. It is 1 if they are too few to be worth a range.
fn first_run_length(indices: &[u32]) -> usize {
    let [first, second, ..] = *indices else { return 1 };
    let stride = second - first;
    let length = 1 + indices.windows(2).take_while(|pair| pair[1] - pair[0] == stride).count();
    let shortest = if stride == 1 { MIN_CONSECUTIVE } else { MIN_STRIDED };
    if length >= shortest { length } else { 1 }
}

#[cfg(test)]
mod tests {
    use super::in_words;

    #[test]
    fn evenly_spaced_indices_become_ranges() {
        assert_eq!(in_words(&[7]), "7");
        assert_eq!(in_words(&[0, 1]), "0, 1");
        assert_eq!(in_words(&[0, 1, 2, 3, 9, 20, 21, 22]), "0 to 3, 9, 20 to 22");
        assert_eq!(in_words(&[3, 19, 35, 51]), "3 to 51 in steps of 16");
    }

    #[test]
    fn indices_that_are_left_out_are_counted() {
        assert_eq!(in_words(&[1, 2, 4, 8, 16, 32, 64, 128]), "1, 2, 4, 8, 16, 32, and 2 others");
    }
}
