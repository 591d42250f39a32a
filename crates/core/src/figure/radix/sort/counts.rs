//! The histogram that a kernel keeps, beside the true one.

use super::keys::Key;
use super::plan::tile_of;
use super::stable::count_digits;
use super::table::{DigitTable, Search};
use super::time::Time;
use crate::figure::digit::Digit;
use crate::trace::{Region, Trace};

/// With more counts for each digit than this, only those of one workgroup are followed while they are written.
const MAX_FOLLOWED_GROUPS: usize = 64;

pub struct Counts {
    pub table: DigitTable,
    /// Whether the table counts only the tile of its workgroup, while the round has more keys.
    pub is_partial: bool,
    /// The sum of each digit's entries in the complete table.
    pub totals: Vec<u64>,
    /// What those should be.
    pub expected: Vec<u64>,
}

impl Counts {
    /// The reading of an array that is nearest to the true counts of `keys`.
    pub fn find(search: &Search, name: &str, keys: &[Key], digit: Digit) -> Option<Self> {
        let of_all = count_digits(keys, digit);
        let candidates = search.tables(name).map(|table| {
            let pass = table.from.pass;
            let is_shared = matches!(table.region, Region::Shared(_));
            let is_partial = is_shared && search.workgroups > 1 && search.trace.passes[pass].workgroup_count() > 1;
            let expected = if is_partial {
                let tile = tile_of(search.trace, pass, table.workgroup, keys.len() as u32);
                count_digits(&keys[tile.start as usize..tile.end as usize], digit)
            } else {
                of_all.clone()
            };
            let totals = (0..digit.buckets()).map(|digit| sum(table.row(digit).iter().copied())).collect();
            Self { table, is_partial, totals, expected }
        });
        candidates.min_by_key(Self::error)
    }

    /// By how many keys the counts are off in all.
    pub fn error(&self) -> u64 {
        sum(self.totals.iter().zip(&self.expected).map(|(total, expected)| total.abs_diff(*expected)))
    }

    pub fn wrong_digits(&self) -> usize {
        self.totals.iter().zip(&self.expected).filter(|(total, expected)| total != expected).count()
    }

    /// The count of each digit at a time. `workgroup` is the one that is running then.
    pub fn totals_at(&self, trace: &Trace, now: Time, workgroup: u32) -> Vec<u64> {
        if now >= self.table.settled {
            return self.totals.clone();
        }
        let groups = self.table.groups;
        let own = (workgroup as usize).min(groups - 1);
        let followed = if groups <= MAX_FOLLOWED_GROUPS { 0..groups } else { own..own + 1 };
        let read = self.table.reader(trace, now);
        (0..self.totals.len()).map(|digit| sum(followed.clone().filter_map(|group| read(digit, group)))).collect()
    }
}

/// A faulty kernel can leave any number in a table, so sums saturate.
pub fn sum(numbers: impl Iterator<Item = u64>) -> u64 {
    numbers.fold(0, u64::saturating_add)
}
