//! Finds bank conflicts in an access to shared memory.
//!
//! Consecutive words of shared memory lie in consecutive banks, and a bank serves one word at a time. If the lanes of a
//! wave access `tile[2 * lane]`, lanes 0 and 16 want the words 0 and 32, which are both in bank 0. That is a 2-way
//! conflict. Lanes that want the same word do not conflict.

use std::collections::{BTreeMap, BTreeSet};

/// The number of banks on NVIDIA and AMD GPUs.
const BANK_COUNT: u32 = 32;
const BYTES_PER_WORD: u32 = 4;

/// The words that one access touches, sorted into their banks.
#[derive(Default)]
pub struct Banks {
    words_by_bank: BTreeMap<u32, BTreeSet<u32>>,
}

impl Banks {
    pub fn of(byte_offsets: &[u32]) -> Self {
        let mut banks = Self::default();
        for &offset in byte_offsets {
            banks.words_by_bank.entry(bank(offset)).or_default().insert(offset / BYTES_PER_WORD);
        }
        banks
    }

    /// Whether the access touches several words in the bank of a byte offset.
    pub fn has_conflict_at(&self, offset: u32) -> bool {
        self.words_by_bank.get(&bank(offset)).is_some_and(|words| words.len() > 1)
    }

    /// A few words on the worst conflict, or `None` if no bank is touched.
    pub fn summary(&self) -> Option<String> {
        match self.words_by_bank.values().map(BTreeSet::len).max()? {
            1 => Some("no bank conflict".into()),
            ways => Some(format!("{ways}-way bank conflict, of {BANK_COUNT} banks")),
        }
    }
}

fn bank(byte_offset: u32) -> u32 {
    byte_offset / BYTES_PER_WORD % BANK_COUNT
}

#[cfg(test)]
mod tests {
    use super::Banks;

    /// The summary for 32 lanes that access the words `0`, `stride`, `2 * stride` and so on.
    fn summary(stride: u32) -> String {
        let offsets: Vec<u32> = (0..32).map(|lane| lane * stride * 4).collect();
        Banks::of(&offsets).summary().unwrap()
    }

    #[test]
    fn only_different_words_of_one_bank_conflict() {
        for stride in [0, 1, 33] {
            assert_eq!(summary(stride), "no bank conflict");
        }
        assert_eq!(summary(2), "2-way bank conflict, of 32 banks");
        assert_eq!(summary(32), "32-way bank conflict, of 32 banks");
    }
}
