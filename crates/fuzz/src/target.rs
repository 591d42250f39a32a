//! What a fuzzer needs to know about one kind of input.

use fastrand::Rng;
use lanescope_core::base::error::Result;

pub trait Target {
    /// Valid inputs to start from.
    fn samples(&self) -> Vec<Vec<u8>>;

    /// Changes an input in a way that suits its format, so that the result often gets past the first checks. The
    /// input may be any bytes at all.
    fn mutate(&self, input: &[u8], random: &mut Rng) -> Vec<u8>;

    /// Gives an input to Lanescope. An error is a refusal, which is a correct answer. A panic is a bug.
    fn run(&mut self, input: &[u8]) -> Result<()>;
}
