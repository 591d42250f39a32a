//! A stable sort by one digit, against which the kernel is judged.

use super::keys::Key;
use crate::figure::digit::Digit;

pub struct Stable {
    /// How many keys have each digit.
    pub counts: Vec<u64>,
    /// The place of each digit's first key.
    pub starts: Vec<u64>,
    /// For each key of the input, its place in the output.
    pub places: Vec<u32>,
    /// For each place in the output, the index of its key in the input.
    pub sources: Vec<u32>,
}

impl Stable {
    pub fn sort(keys: &[Key], digit: Digit) -> Self {
        let counts = count_digits(keys, digit);
        let mut starts = Vec::new();
        let mut total = 0;
        for count in &counts {
            starts.push(total);
            total += count;
        }

        let mut next = starts.clone();
        let mut places = Vec::with_capacity(keys.len());
        let mut sources = vec![0; keys.len()];
        for (index, key) in keys.iter().enumerate() {
            let place = &mut next[digit.of(key.bits)];
            places.push(*place as u32);
            sources[*place as usize] = index as u32;
            *place += 1;
        }
        Self { counts, starts, places, sources }
    }

    /// The places at which `output` differs from the sorted `input`.
    pub fn wrong_places(&self, input: &[Key], output: &[Key]) -> Vec<u32> {
        let mut wrong = Vec::new();
        for (place, (&source, key)) in self.sources.iter().zip(output).enumerate() {
            if input[source as usize] != *key {
                wrong.push(place as u32);
            }
        }
        wrong
    }
}

pub fn count_digits(keys: &[Key], digit: Digit) -> Vec<u64> {
    let mut counts = vec![0; digit.buckets()];
    for key in keys {
        counts[digit.of(key.bits)] += 1;
    }
    counts
}
