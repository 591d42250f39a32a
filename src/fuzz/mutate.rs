//! Ways to damage text and bytes.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

/// Those at which sizes, counts and offsets tend to go wrong.
pub fn edge(random: &mut Rng) -> u32 {
    match random.u8(..3) {
        0 => random.u32(..10),
        1 => (1u32 << random.u32(..32)).wrapping_add_signed(random.i32(-1..=1)),
        _ => u32::MAX - random.u32(..4),
    }
}

/// Most cases have one change, so that they get far.
pub fn changes(random: &mut Rng) -> usize {
    random.choice([1, 1, 1, 2, 2, 3, 6]).unwrap()
}

const ODD: [&str; 24] = [
    "",
    "[]",
    "{}",
    "null",
    "true",
    "-1",
    "1e999",
    "0.5",
    "\"\"",
    "\"é\"",
    "é",
    "[[0]]",
    "\"0x\"",
    "{{",
    "(",
    "\n",
    "\"nan\"",
    "\"-inf\"",
    "1e-999",
    "18446744073709551616",
    "\u{0}",
    "\"",
    "-0",
    "1e38",
];

/// Swaps words, strings and bracketed groups for others of the text or of `words`, for edge cases, or for nothing.
pub fn text(text: &str, words: &[&str], random: &mut Rng) -> Vec<u8> {
    static PIECES: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [r#""[^"\n]*"|[\w.-]+"#, r"\d+", r#"\[[^\[\]]*\]|\{[^{}]*\}|\([^()]*\)|"\w+": "#, r"\w+|\W"]
            .map(|pattern| Regex::new(pattern).unwrap())
    });
    let mut text = text.to_owned();
    for _ in 0..changes(random) {
        let pieces: Vec<_> = random.choice(&*PIECES).unwrap().find_iter(&text).collect();
        let Some((old, other)) = random.choice(&pieces).zip(random.choice(&pieces)) else { continue };
        let new = match random.u8(..8) {
            0 => random.choice(ODD).unwrap().into(),
            1 | 2 => edge(random).to_string(),
            3 | 4 => random.choice(words).map_or("", |word| word).into(),
            5 => old.as_str().repeat(random.usize(..4)),
            _ => other.as_str().into(),
        };
        text.replace_range(old.range(), &new);
    }
    text.into()
}

/// Changes, drops and repeats bytes and 32-bit words.
pub fn bytes(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..changes(random) {
        let Some(at) = random.choice(0..bytes.len()) else { return vec![0; 4] };
        let word = at / 4 * 4..bytes.len().min(at / 4 * 4 + 4);
        match random.u8(..10) {
            0 => bytes.truncate(at),
            1 => drop(bytes.drain(word)),
            2 => bytes.extend_from_within(word),
            3..6 => drop(bytes.splice(word, edge(random).to_le_bytes())),
            6 => bytes[at] = random.u8(..),
            _ => bytes[word.start] ^= 1 << random.u8(..4),
        }
    }
    bytes
}
