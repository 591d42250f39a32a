//! Lanes and sets of lanes.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use serde::{Deserialize, Serialize};

use crate::base::index::index;

pub const WAVE_SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];
pub const MAX_LANES: usize = 128;

index!(
    /// A position in a wave.
    Lane
);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LaneMask(pub u128);

impl LaneMask {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u128::MAX);

    /// The lanes `0..count`.
    pub fn first(count: u32) -> Self {
        Self(1u128.checked_shl(count).map_or(u128::MAX, |bit| bit - 1))
    }

    pub fn range(lanes: std::ops::Range<u32>) -> Self {
        Self::first(lanes.end) & !Self::first(lanes.start)
    }

    /// Only `lane`, or nothing if no wave has such a lane.
    pub fn only(lane: Lane) -> Self {
        Self(1u128.checked_shl(lane.0).unwrap_or(0))
    }

    /// From a ballot: the low word comes first.
    #[inline]
    pub fn from_words(words: impl IntoIterator<Item = u32>) -> Self {
        Self(words.into_iter().zip([0, 32, 64, 96]).fold(0, |mask, (word, shift)| mask | u128::from(word) << shift))
    }

    pub fn words(self) -> [u32; 4] {
        [0, 32, 64, 96].map(|shift| (self.0 >> shift) as u32)
    }

    pub fn has(self, lane: Lane) -> bool {
        !(self & Self::only(lane)).is_empty()
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn lowest(self) -> Option<Lane> {
        (!self.is_empty()).then(|| Lane(self.0.trailing_zeros()))
    }

    pub fn highest(self) -> Option<Lane> {
        self.0.checked_ilog2().map(Lane)
    }

    /// How many lanes of the set come before `lane`.
    pub fn rank(self, lane: Lane) -> usize {
        (self & Self::first(lane.0)).count() as usize
    }

    pub fn lanes(mut self) -> impl Iterator<Item = Lane> + Clone {
        std::iter::from_fn(move || {
            let lane = self.lowest()?;
            self.0 &= self.0 - 1;
            Some(lane)
        })
    }

    /// The unbroken runs of lanes, each as its first and last.
    pub fn runs(mut self) -> impl Iterator<Item = (Lane, Lane)> {
        std::iter::from_fn(move || {
            let first = self.lowest()?;
            let end = first.0 + (self.0 >> first.0).trailing_ones();
            self = self & !Self::first(end);
            Some((first, Lane(end - 1)))
        })
    }

    /// "lane 3" or "lanes 0-8,12".
    pub fn in_words(self) -> String {
        format!("{} {self}", if self.count() == 1 { "lane" } else { "lanes" })
    }
}

/// Whether each lane's value is `step` more than that of the lane before.
#[inline]
pub fn are_consecutive(row: &[u32], step: u32) -> bool {
    row.iter().zip(row.iter().skip(1)).fold(0, |odd, (before, value)| odd | (value.wrapping_sub(*before) ^ step)) == 0
}

impl FromIterator<Lane> for LaneMask {
    fn from_iter<I: IntoIterator<Item = Lane>>(lanes: I) -> Self {
        lanes.into_iter().fold(Self::NONE, |mask, lane| mask | Self::only(lane))
    }
}

impl BitAnd for LaneMask {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for LaneMask {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for LaneMask {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Not for LaneMask {
    type Output = Self;
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// Ranges, as scenarios write them: `0-8,12`.
impl fmt::Display for LaneMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range =
            |(first, last): (Lane, Lane)| if first == last { first.to_string() } else { format!("{first}-{last}") };
        f.write_str(&self.runs().map(range).collect::<Vec<_>>().join(","))
    }
}

/// Ranges such as `0-8,12`, or bits such as `0x1FF` and `0b101`.
impl std::str::FromStr for LaneMask {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = text.trim().to_ascii_lowercase().replace('_', "").replace('–', "-");
        for (prefix, radix) in [("0x", 16), ("0b", 2)] {
            if let Some(digits) = plain.strip_prefix(prefix) {
                let bits = u128::from_str_radix(digits, radix);
                return bits.map(Self).map_err(|_| format!("`{text}` is not a mask of at most {MAX_LANES} bits"));
            }
        }
        let lane = |number: &str| match number.trim().parse::<u32>() {
            Ok(lane) if (lane as usize) < MAX_LANES => Ok(lane),
            Ok(lane) => Err(format!("there is no lane {lane}: lanes go from 0 to {}", MAX_LANES - 1)),
            Err(_) => Err(format!("`{text}` is not a list of lanes such as \"0-8,12\", nor bits such as \"0x1FF\"")),
        };
        plain.split(',').filter(|range| !range.trim().is_empty()).try_fold(Self::NONE, |mask, range| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let (first, last) = (lane(first)?, lane(last)?);
            if first > last {
                return Err(format!("the range {first}-{last} runs backwards"));
            }
            Ok(mask | Self::first(last + 1) & !Self::first(first))
        })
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
}
