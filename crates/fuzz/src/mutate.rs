//! Mutations of text and of bytes, which the targets share.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

/// Text that parsers tend to get wrong.
#[rustfmt::skip]
const AWKWARD_TEXT: [&str; 24] = [
    "", "[]", "{}", "[[0]]", "{{", "(", "null", "true", "\n", "\u{0}", "é",
    "\"", "\"\"", "\"é\"", "\"0x\"", "\"nan\"", "\"-inf\"",
    "-0", "-1", "0.5", "1e38", "1e999", "1e-999", "18446744073709551616",
];

/// The ways to cut a text into pieces, one of which is then replaced.
static PIECES: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    let strings_and_words = r#""[^"\n]*"|[\w.-]+"#;
    let numbers = r"\d+";
    let brackets_and_keys = r#"\[[^\[\]]*\]|\{[^{}]*\}|\([^()]*\)|"\w+": "#;
    let tokens = r"\w+|\W";
    [strings_and_words, numbers, brackets_and_keys, tokens].map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

/// One of the items, of which there must be at least one.
pub fn pick<T: Clone>(items: &[T], random: &mut Rng) -> T {
    items[random.usize(..items.len())].clone()
}

/// A number at which sizes, counts and offsets tend to go wrong: small, next to a power of two, or near the largest.
pub fn edge_number(random: &mut Rng) -> u32 {
    match random.u8(..3) {
        0 => random.u32(..10),
        1 => (1u32 << random.u32(..32)).wrapping_add_signed(random.i32(-1..=1)),
        _ => u32::MAX - random.u32(..4),
    }
}

/// How many changes to make. It is most often one, since an input with many is refused early.
pub fn change_count(random: &mut Rng) -> usize {
    pick(&[1, 1, 1, 2, 2, 3, 6], random)
}

/// Replaces words, strings and bracketed groups: by others from the text, by one of `words`, or by something awkward.
pub fn text(input: &[u8], words: &[&str], random: &mut Rng) -> Vec<u8> {
    let mut text = String::from_utf8_lossy(input).into_owned();
    for _ in 0..change_count(random) {
        let pattern = &PIECES[random.usize(..PIECES.len())];
        let pieces: Vec<_> = pattern.find_iter(&text).collect();
        if pieces.is_empty() {
            continue;
        }
        let old = pick(&pieces, random);
        let new = match random.u8(..8) {
            0 => pick(&AWKWARD_TEXT, random).into(),
            1 | 2 => edge_number(random).to_string(),
            3 | 4 => pick(words, random).into(),
            5 => old.as_str().repeat(random.usize(..4)),
            _ => pick(&pieces, random).as_str().into(),
        };
        text.replace_range(old.range(), &new);
    }
    text.into()
}

/// Changes, drops and repeats bytes and 32-bit words.
pub fn bytes(input: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = input.to_vec();
    for _ in 0..change_count(random) {
        if bytes.is_empty() {
            return vec![0; 4];
        }
        let offset = random.usize(..bytes.len());
        let word_start = offset - offset % 4;
        let word = word_start..bytes.len().min(word_start + 4);
        match random.u8(..10) {
            0 => bytes.truncate(offset),
            1 => drop(bytes.drain(word)),
            2 => bytes.extend_from_within(word),
            3..6 => drop(bytes.splice(word, edge_number(random).to_le_bytes())),
            6 => bytes[offset] = random.u8(..),
            _ => bytes[word_start] ^= 1 << random.u8(..4),
        }
    }
    bytes
}
