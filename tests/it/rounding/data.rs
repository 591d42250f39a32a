//! A number in a scenario or a data file becomes the float that is nearest to it.

use std::ops::Range;

use fastrand::Rng;
use serde_json::{Value, json};

use super::exact::{Exact, Format, HALF, SINGLE};
use super::integers_around_ties;
use crate::input::npy;
use crate::support::Folder;

/// The bits that a buffer of floats holds when a scenario gives it `contents`, which may name a file in the folder.
fn loaded_bits(folder: &Folder, format: Format, contents: Value) -> Vec<u64> {
    let shader = format!(
        "enable f16; @group(0) @binding(0) var<storage, read_write> b: array<f{}>;
        @compute @workgroup_size(1) fn main() {{ let kept = b[0]; }}",
        format.width()
    );
    folder.write("k.wgsl", shader);
    folder.write("s.json", json!({ "shader": "k.wgsl", "buffers": { "b": contents } }).to_string());
    folder.run("run s.json --engine sim --json --dump out").json();

    let bytes = std::fs::read(folder.path("out/b.bin")).unwrap();
    bytes.chunks(format.width() as usize / 8).map(from_little_endian).collect()
}

fn from_little_endian(bytes: &[u8]) -> u64 {
    let mut padded = [0; size_of::<u64>()];
    padded[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(padded)
}

/// Loads texts that are just below a tie, on it, and just beyond it. The ties follow random floats among `floats`.
#[track_caller]
fn assert_texts_around_ties(format: Format, floats: Range<u64>, random: &mut Rng) {
    let mut texts = Vec::new();
    let mut expected = Vec::new();
    for _ in 0..100 {
        let below = random.u64(floats.clone());
        let above = below + 1;
        // The tie is n × 2^-k, which is n × 5^k × 10^-k.
        let Exact { significand, exponent } = format.tie_above(below);
        let digits = significand * 5i128.pow(-exponent as u32);

        texts.push(format!("{}.{}e{exponent}", digits - 1, "9".repeat(30)));
        expected.push(below);
        texts.push(format!("0{digits}.000E{exponent}"));
        expected.push(if below.is_multiple_of(2) { below } else { above });
        texts.push(format!("-{digits}.{}1e{exponent}", "0".repeat(30)));
        expected.push(above | format.sign_bit());
    }
    assert_eq!(loaded_bits(&Folder::with(&[]), format, json!(texts)), expected);
}

#[test]
fn decimal_text_next_to_a_tie_is_rounded_once() {
    let mut random = Rng::with_seed(5);
    // In these ranges a tie is not a whole number, and its digits fit an `i128`.
    assert_texts_around_ties(HALF, 0..0x6400, &mut random);
    assert_texts_around_ties(SINGLE, 0x3C00_0000..0x4B00_0000, &mut random);

    let below_overflow_and_minus_zero = json!(["65519.99999999999999999", "-0.0"]);
    assert_eq!(loaded_bits(&Folder::with(&[]), HALF, below_overflow_and_minus_zero), [0x7BFF, 0x8000]);
}

#[test]
fn a_wide_integer_is_rounded_once_however_it_is_given() {
    let integers = integers_around_ties();
    let expected: Vec<u64> = integers.iter().map(|&integer| SINGLE.nearest(Exact::integer(integer))).collect();
    let folder = Folder::with(&[]);
    assert_eq!(loaded_bits(&folder, SINGLE, json!(integers)), expected);

    let hexadecimal: Vec<String> = integers.iter().map(|integer| format!("{integer:#x}")).collect();
    assert_eq!(loaded_bits(&folder, SINGLE, json!(hexadecimal)), expected);

    let shape = format!("({},)", integers.len());
    folder.write("v.npy", npy("'<u8'", "False", &shape, bytemuck::cast_slice(&integers)));
    assert_eq!(loaded_bits(&folder, SINGLE, json!({ "file": "v.npy" })), expected);
}
