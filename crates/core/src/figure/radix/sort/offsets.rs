//! The table in which a kernel keeps the start of each digit's keys, beside the true starts.

use std::cmp::Reverse;

use super::counts::sum;
use super::keys::Key;
use super::stable::{Stable, count_digits};
use super::table::DigitTable;
use crate::figure::digit::Digit;

pub struct Offsets {
    pub table: DigitTable,
    /// How many of a digit's entries are judged: one for each workgroup, or else only the first.
    pub judged: usize,
    /// The number of keys that each of those stands for.
    pub tile_len: u32,
    /// Whether the entries are where the keys end, as an inclusive scan gives.
    pub holds_ends: bool,
    /// The entries that differ from the truth, as indices into `starts`.
    pub wrong: Vec<usize>,
    /// The true start for each judged entry, digit by digit, and then the number of keys.
    starts: Vec<u64>,
}

/// The keys of a round, and how they are shared among workgroups.
pub struct Tiles<'r> {
    pub keys: &'r [Key],
    pub digit: Digit,
    pub stable: &'r Stable,
    pub workgroups: usize,
    pub tile_len: u32,
}

impl Offsets {
    /// The table that is nearest to the true starts. Ends are accepted in their place if `may_hold_ends`, which is for
    /// a round that comes out right: in any other, an inclusive scan is the likely fault.
    pub fn nearest(tables: impl Iterator<Item = DigitTable>, tiles: &Tiles, may_hold_ends: bool) -> Option<Self> {
        let of_digits = [&tiles.stable.starts[..], &[tiles.keys.len() as u64]].concat();
        let mut of_tiles = None;
        let candidates = tables.filter(uses_its_last_group).map(|table| {
            let (judged, starts) = if table.groups == tiles.workgroups && table.groups > 1 {
                (table.groups, of_tiles.get_or_insert_with(|| tiles.starts()).clone())
            } else {
                (1, of_digits.clone())
            };
            let tile_len = if judged > 1 { tiles.tile_len } else { u32::MAX };
            let mut offsets = Self { table, judged, tile_len, holds_ends: may_hold_ends, wrong: Vec::new(), starts };
            offsets.holds_ends = may_hold_ends && offsets.wrong_entries().is_empty();
            offsets.wrong = offsets.wrong_entries();
            offsets
        });
        candidates.min_by_key(Self::error)
    }

    /// Where a stable sort starts the keys that a workgroup has of a digit.
    pub fn start(&self, digit: usize, group: usize) -> u64 {
        self.starts[digit * self.judged + group]
    }

    /// What an entry should be.
    pub fn expected(&self, digit: usize, group: usize) -> u64 {
        self.start(digit, group + usize::from(self.holds_ends))
    }

    /// The groups whose entries for a digit are wrong.
    pub fn wrong_groups(&self, digit: usize) -> impl Iterator<Item = usize> {
        let first = self.wrong.partition_point(|&entry| entry < digit * self.judged);
        let entries = self.wrong[first..].iter().take_while(move |&&entry| entry / self.judged == digit);
        entries.map(|entry| entry % self.judged)
    }

    fn wrong_entries(&self) -> Vec<usize> {
        let is_wrong = |entry: &usize| {
            let digit = entry / self.judged;
            let group = entry % self.judged;
            self.table.row(digit)[group] != self.expected(digit, group)
        };
        (0..self.starts.len() - 1).filter(is_wrong).collect()
    }

    fn error(&self) -> Misfit {
        let digits = 0..self.table.values.len() / self.table.groups;
        let first_entries = sum(digits.map(|digit| self.table.row(digit)[0].abs_diff(self.expected(digit, 0))));
        Misfit { first_entries, judged: Reverse(self.judged), wrong: self.wrong.len() }
    }
}

/// How badly a table fits. The fields are compared in order, and the least is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Misfit {
    /// How far off the first entries of the digits are, which tables of all sizes have.
    first_entries: u64,
    judged: Reverse<usize>,
    wrong: usize,
}

/// A table that is larger than it needs to be is not one with an entry for each workgroup.
fn uses_its_last_group(table: &DigitTable) -> bool {
    table.values.chunks(table.groups).any(|row| row.last() != Some(&0))
}

impl Tiles<'_> {
    /// The start of each workgroup's keys of each digit, digit by digit, and then the number of keys.
    fn starts(&self) -> Vec<u64> {
        let mut starts = vec![self.keys.len() as u64; self.digit.buckets() * self.workgroups + 1];
        let mut next = self.stable.starts.clone();
        let mut tiles = self.keys.chunks(self.tile_len as usize);
        for group in 0..self.workgroups {
            let counts = count_digits(tiles.next().unwrap_or_default(), self.digit);
            for (digit, count) in counts.into_iter().enumerate() {
                starts[digit * self.workgroups + group] = next[digit];
                next[digit] += count;
            }
        }
        starts
    }
}
