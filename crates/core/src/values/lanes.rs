//! Lanes, and sets of lanes.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range};

use serde::{Deserialize, Serialize};

use crate::base::index::index;

/// The wave sizes that Lanescope runs.
pub const WAVE_SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];
/// The lanes of the largest wave, which is as many as a ballot has bits.
pub const MAX_LANES: usize = 128;
/// The first lane of each of the four words of a ballot.
pub const BALLOT_WORD_STARTS: [u32; 4] = [0, 32, 64, 96];

index!(
    /// A position in a wave.
    Lane
);

/// A set of lanes. Bit `n` stands for lane `n`, as in a ballot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LaneMask(pub u128);

impl LaneMask {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u128::MAX);

    /// The lanes `0..count`.
    pub fn first(count: u32) -> Self {
        match 1u128.checked_shl(count) {
            Some(next_bit) => Self(next_bit - 1),
            None => Self::ALL,
        }
    }

    pub fn range(lanes: Range<u32>) -> Self {
        Self::first(lanes.end) & !Self::first(lanes.start)
    }

    /// The set of just `lane`. It is empty if no wave has such a lane.
    #[inline]
    pub fn only(lane: Lane) -> Self {
        Self(1u128.checked_shl(lane.0).unwrap_or(0))
    }

    /// Reads the words of a ballot, of which the lowest comes first.
    #[inline]
    pub fn from_words(words: impl IntoIterator<Item = u32>) -> Self {
        let mut bits = 0;
        for (word, first_lane) in words.into_iter().zip(BALLOT_WORD_STARTS) {
            bits |= u128::from(word) << first_lane;
        }
        Self(bits)
    }

    /// The words of the ballot that has these lanes, the lowest first.
    pub fn words(self) -> [u32; 4] {
        BALLOT_WORD_STARTS.map(|first_lane| (self.0 >> first_lane) as u32)
    }

    #[inline]
    pub fn has(self, lane: Lane) -> bool {
        !(self & Self::only(lane)).is_empty()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    #[inline]
    pub fn lowest(self) -> Option<Lane> {
        if self.is_empty() { None } else { Some(Lane(self.0.trailing_zeros())) }
    }

    pub fn highest(self) -> Option<Lane> {
        self.0.checked_ilog2().map(Lane)
    }

    /// How many lanes of the set come before `lane`.
    pub fn rank(self, lane: Lane) -> usize {
        (self & Self::first(lane.0)).count() as usize
    }

    /// The lanes in ascending order.
    #[inline]
    pub fn lanes(mut self) -> impl Iterator<Item = Lane> + Clone {
        std::iter::from_fn(move || {
            let lane = self.lowest()?;
            // This clears the lowest bit that is set.
            self.0 &= self.0 - 1;
            Some(lane)
        })
    }

    /// The unbroken runs of lanes, as ranges of indices. The lanes 0, 1, 2 and 5 give `0..3` and `5..6`.
    ///
    /// A loop over a slice of a row can be vectorized, where a loop over [`Self::lanes`] cannot.
    #[inline]
    pub fn ranges(mut self) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let Lane(start) = self.lowest()?;
            let end = start + (self.0 >> start).trailing_ones();
            self = self & !Self::first(end);
            Some(start as usize..end as usize)
        })
    }

    /// The set as a message names it: "lane 3" or "lanes 0-8,12".
    pub fn in_words(self) -> String {
        let noun = if self.count() == 1 { "lane" } else { "lanes" };
        format!("{noun} {self}")
    }
}

/// Whether each lane's value is `step` more than that of the lane before.
#[inline]
pub fn are_consecutive(row: &[u32], step: u32) -> bool {
    // The ends rule out most other rows. The loop has no early exit, so that it is vectorized.
    if let [first, .., last] = row
        && last.wrapping_sub(*first) != step.wrapping_mul(row.len() as u32 - 1)
    {
        return false;
    }
    let mut mismatches = 0;
    for (previous, value) in row.iter().zip(row.iter().skip(1)) {
        mismatches |= value.wrapping_sub(*previous) ^ step;
    }
    mismatches == 0
}

impl FromIterator<Lane> for LaneMask {
    fn from_iter<I: IntoIterator<Item = Lane>>(lanes: I) -> Self {
        lanes.into_iter().fold(Self::NONE, |mask, lane| mask | Self::only(lane))
    }
}

impl BitAnd for LaneMask {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for LaneMask {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for LaneMask {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Not for LaneMask {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// A set prints as ranges, the way that scenarios write it: `0-8,12`.
impl fmt::Display for LaneMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, range) in self.ranges().enumerate() {
            let separator = if index == 0 { "" } else { "," };
            write!(f, "{separator}{}", range.start)?;
            if range.len() > 1 {
                write!(f, "-{}", range.end - 1)?;
            }
        }
        Ok(())
    }
}

/// A set is read from ranges such as `0-8,12`, or from bits such as `0x1FF` and `0b101`.
impl std::str::FromStr for LaneMask {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Text that was pasted from a document may have an en dash in its ranges.
        let normalized = text.trim().to_ascii_lowercase().replace('_', "").replace('–', "-");

        for (prefix, radix) in [("0x", 16), ("0b", 2)] {
            if let Some(digits) = normalized.strip_prefix(prefix) {
                let bits = u128::from_str_radix(digits, radix);
                return bits.map(Self).map_err(|_| format!("`{text}` is not a mask of at most {MAX_LANES} bits"));
            }
        }

        let mut mask = Self::NONE;
        for range in normalized.split(',').filter(|range| !range.trim().is_empty()) {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let first = parse_lane(first, text)?;
            let last = parse_lane(last, text)?;
            if first > last {
                return Err(format!("the range {first}-{last} runs backwards"));
            }
            mask |= Self::range(first..last + 1);
        }
        Ok(mask)
    }
}

/// Reads one lane number of a list. An error quotes the `whole_list`.
fn parse_lane(number: &str, whole_list: &str) -> Result<u32, String> {
    match number.trim().parse::<u32>() {
        Ok(lane) if (lane as usize) < MAX_LANES => Ok(lane),
        Ok(lane) => Err(format!("there is no lane {lane}: lanes go from 0 to {}", MAX_LANES - 1)),
        Err(_) => Err(format!("`{whole_list}` is not a list of lanes such as \"0-8,12\", nor bits such as \"0x1FF\"")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_read_and_print_as_ranges() {
        for (text, bits) in [("0-8,12", 0x11ff), ("127", 1 << 127), ("0-127", u128::MAX), ("", 0)] {
            assert_eq!(text.parse(), Ok(LaneMask(bits)));
            assert_eq!(LaneMask(bits).to_string(), text);
        }
        assert_eq!(" 0X1_FF".parse(), Ok(LaneMask(511)));
        for bad in ["128", "5-3", "a", "0x", "1--2"] {
            assert!(bad.parse::<LaneMask>().is_err(), "{bad}");
        }
    }

    #[test]
    fn ranges_cross_words_and_reach_the_last_lane() {
        let mask = LaneMask(0b10_0111 | 0b11 << 63 | 1 << 127);
        assert_eq!(mask.ranges().collect::<Vec<_>>(), [0..3, 5..6, 63..65, 127..128]);
    }
}
