//! Seeded random numbers.
//!
//! Saved scenarios and schedules depend on the exact sequence, so the generator is fixed here, and does not come from
//! a library that may change it. It is SplitMix64, with that algorithm's constants.

/// A generator, which is made from its seed: `Random(seed)`.
#[derive(Clone, Debug)]
pub struct Random(pub u64);

impl Random {
    fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = self.0;
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number in `0..count`. The count may be as large as 2⁶⁴.
    pub fn below(&mut self, count: u128) -> u64 {
        ((u128::from(self.next_u64()) * count) >> u64::BITS) as u64
    }

    /// A number in `0.0..1.0`.
    pub fn fraction(&mut self) -> f64 {
        let mantissa = self.next_u64() >> (u64::BITS - f64::MANTISSA_DIGITS);
        mantissa as f64 / (1u64 << f64::MANTISSA_DIGITS) as f64
    }

    /// The Fisher-Yates shuffle.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u128 + 1) as usize);
        }
    }
}
