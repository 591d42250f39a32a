//! Exchanges a scenario's device addresses for those that the device chose, and back.
//!
//! An address is known by its value: two consecutive words that point into a buffer.

use serde::{Deserialize, Serialize};

/// A buffer of `bytes` bytes that moves from one address to another.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Relocation {
    pub from: u64,
    pub to: u64,
    pub bytes: u64,
}

impl Relocation {
    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, bytes: self.bytes }
    }

    /// The address just past the end counts too.
    fn apply(self, address: u64) -> Option<u64> {
        let offset = address.checked_sub(self.from)?;
        (offset <= self.bytes).then_some(self.to + offset)
    }
}

fn relocated(pair: &[u32], relocations: &[Relocation]) -> Option<u64> {
    let address = u64::from(pair[1]) << u32::BITS | u64::from(pair[0]);
    relocations.iter().find_map(|relocation| relocation.apply(address))
}

pub fn has_address(words: &[u32], relocations: &[Relocation]) -> bool {
    !relocations.is_empty() && words.windows(2).any(|pair| relocated(pair, relocations).is_some())
}

pub fn relocate(words: &mut [u32], relocations: &[Relocation]) {
    let mut index = 0;
    while !relocations.is_empty()
        && let Some(pair) = words.get_mut(index..index + 2)
    {
        index += 1;
        if let Some(address) = relocated(pair, relocations) {
            pair.copy_from_slice(&[address as u32, (address >> u32::BITS) as u32]);
            index += 1;
        }
    }
}
