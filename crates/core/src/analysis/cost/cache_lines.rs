//! The model of buffers: an access moves every cache line of which it touches a byte.
//!
//! Every buffer is taken to start at the start of a line.

use std::ops::Range;

pub const CACHE_LINE_BYTES: u32 = 128;

/// The lines that an access touches, and the fewest that could hold the same number of bytes.
pub(super) struct LineCount {
    pub touched: u32,
    pub needed: u32,
}

/// Counts the lines under some ranges of bytes, which must be in the order of their starts and may overlap.
pub(super) fn count_lines(ranges: impl Iterator<Item = Range<u32>>) -> LineCount {
    let mut bytes = 0;
    let mut touched = 0;
    // Everything below this has been counted.
    let mut end: u32 = 0;
    for range in ranges {
        if range.end > end {
            let start = range.start.max(end);
            let first_new_line = (start / CACHE_LINE_BYTES).max(end.div_ceil(CACHE_LINE_BYTES));
            touched += range.end.div_ceil(CACHE_LINE_BYTES) - first_new_line;
            bytes += range.end - start;
            end = range.end;
        }
    }
    LineCount { touched, needed: bytes.div_ceil(CACHE_LINE_BYTES) }
}
