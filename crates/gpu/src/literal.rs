//! How SPIR-V writes a number in an instruction.

use lanescope_core::values::scalar::{Number, ScalarKind};

/// The words of a numeric literal, low word first. A narrow signed integer is sign-extended to fill its word.
pub fn literal_words(number: Number) -> Vec<u32> {
    if number.scalar.kind == ScalarKind::Int && u32::from(number.scalar.bits) < u32::BITS {
        return vec![number.to_integer() as u32];
    }
    number.words().collect()
}
