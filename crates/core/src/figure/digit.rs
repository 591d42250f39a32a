//! The bits of a key by which a round sorts.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digit {
    /// The position of the lowest bit.
    pub shift: u32,
    pub bits: u32,
}

impl Digit {
    pub const MAX_SHIFT: u32 = u64::BITS - 1;
    pub const MAX_BITS: u32 = 8;

    pub fn of(self, key: u64) -> usize {
        key.unbounded_shr(self.shift) as usize % self.buckets()
    }

    /// The number of values that the digit can have.
    pub fn buckets(self) -> usize {
        1 << self.bits
    }

    /// The position just above the highest bit.
    pub fn end(self) -> u32 {
        self.shift + self.bits
    }

    /// Such as `bit 3` or `bits 4–7`.
    pub fn name(self) -> String {
        match self.bits {
            1 => format!("bit {}", self.shift),
            _ => format!("bits {}–{}", self.shift, self.end() - 1),
        }
    }

    /// A value of the digit in binary, with its leading zeros.
    pub fn binary(self, value: usize) -> String {
        format!("{value:0width$b}", width = self.bits as usize)
    }
}
