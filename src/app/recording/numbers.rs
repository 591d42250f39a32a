//! Writes the numbers of dispatches in the form that `--dispatch` reads.

use std::ops::Range;

/// For example, "3,5..8".
pub fn write(ranges: &[Range<u64>]) -> String {
    let text = |&Range { start, end }: &Range<u64>| match end {
        u64::MAX => format!("{start}.."),
        _ if end == start + 1 => start.to_string(),
        _ => format!("{start}..{end}"),
    };
    ranges.iter().map(text).collect::<Vec<_>>().join(",")
}

/// The fewest ranges that hold some rising numbers.
pub fn to_ranges(numbers: impl IntoIterator<Item = u64>) -> Vec<Range<u64>> {
    let mut ranges: Vec<Range<u64>> = Vec::new();
    for number in numbers {
        match ranges.last_mut() {
            Some(last) if last.end == number => last.end += 1,
            _ => ranges.push(number..number + 1),
        }
    }
    ranges
}
