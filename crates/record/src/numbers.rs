//! Reads and prints lists of dispatch numbers, such as `3,5..8`.

use std::ops::Range;

use lanescope_core::base::error::{Error, Result};

/// A message names no more runs of numbers than this.
const MAX_PRINTED_RUNS: usize = 6;

/// Reads numbers and ranges that commas or spaces separate. A range excludes its end, and may leave out either bound.
pub fn parse_numbers(text: &str) -> Result<Vec<Range<u64>>> {
    let mut ranges = Vec::new();
    for item in text.split([',', ' ']).filter(|item| !item.is_empty()) {
        let Some(range) = parse_range(item) else {
            let error = Error::new(format!("`{item}` is neither the number of a dispatch nor a range such as 5..8"));
            return Err(error);
        };
        if range.is_empty() {
            return Err(Error::new(format!("the range `{item}` is empty, since a range excludes its end")));
        }
        ranges.push(range);
    }
    Ok(ranges)
}

fn parse_range(text: &str) -> Option<Range<u64>> {
    let Some((start, end)) = text.split_once("..") else {
        let number: u64 = text.parse().ok()?;
        return Some(number..number.checked_add(1)?);
    };
    let bound = |text: &str, default: u64| if text.is_empty() { Some(default) } else { text.parse().ok() };
    Some(bound(start, 0)?..bound(end, u64::MAX)?)
}

/// Names dispatches in a message: "dispatch 3", or "dispatches 3, 5 to 7". The numbers are in rising order.
pub fn name_dispatches(numbers: &[u64]) -> String {
    let mut runs = numbers.chunk_by(|earlier, later| earlier + 1 == *later);
    let mut parts = Vec::new();
    for run in runs.by_ref().take(MAX_PRINTED_RUNS) {
        match run {
            [first, _, .., last] => parts.push(format!("{first} to {last}")),
            _ => parts.extend(run.iter().map(u64::to_string)),
        }
    }
    let noun = if numbers.len() == 1 { "dispatch" } else { "dispatches" };
    match runs.map(<[u64]>::len).sum() {
        0 => format!("{noun} {}", parts.join(", ")),
        more => format!("{noun} {} and {more} more", parts.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_ranges_are_read() {
        assert_eq!(parse_numbers("3, 5..8,..2 40..").unwrap(), [3..4, 5..8, 0..2, 40..u64::MAX]);
        for wrong in ["5-8", "x", "8..5", "4..4", "-1", "18446744073709551615"] {
            assert!(parse_numbers(wrong).unwrap_err().message().contains(wrong), "{wrong}");
        }
    }

    #[test]
    fn runs_of_dispatches_are_named_briefly() {
        assert_eq!(name_dispatches(&[3]), "dispatch 3");
        assert_eq!(name_dispatches(&[0, 1, 3, 4, 5]), "dispatches 0, 1, 3 to 5");
        assert_eq!(name_dispatches(&[0, 2, 4, 6, 8, 10, 12, 13]), "dispatches 0, 2, 4, 6, 8, 10 and 2 more");
    }
}
