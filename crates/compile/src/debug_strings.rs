//! Repairs the debug strings that older versions of glslang write.
//!
//! A SPIR-V string has four bytes in each word. glslang sign-extends each byte that is outside ASCII, which fills the
//! rest of its word with ones: "éab" should be the bytes `c3 a9 61 62`, and comes out as `c3 ff ff ff`. That is not
//! UTF-8, so the module could not be read at all.

use lanescope_core::kernel::HEADER_WORDS;
use rspirv::spirv::Op;

/// The first word of an instruction has its opcode in the low half, and its length in words in the high half.
const OPCODE_BITS: u32 = 16;
const OPCODE_MASK: u32 = (1 << OPCODE_BITS) - 1;

/// The operands of `OpSource` that come before its text: the language, the version and the file.
const SOURCE_HEADER_WORDS: usize = 3;

/// Returns the module with readable strings.
///
/// A damaged file name is replaced by the one of `file_names` that glslang would have damaged in the same way. Damaged
/// source text is left out. Whatever cannot be split into instructions is passed on, for the reader to refuse.
pub fn repair(words: &[u32], file_names: &[String]) -> Vec<u32> {
    let (header, mut rest) = words.split_at(HEADER_WORDS.min(words.len()));
    let mut repaired = header.to_vec();
    let mut dropping_text = false;
    while let Some(&first_word) = rest.first() {
        let length = (first_word >> OPCODE_BITS) as usize;
        if length == 0 || length > rest.len() {
            break;
        }
        let opcode = first_word & OPCODE_MASK;
        let mut operands = rest[1..length].to_vec();
        rest = &rest[length..];

        match Op::from_u32(opcode) {
            Some(Op::String) if operands.len() > 1 && is_damaged(&operands[1..]) => {
                let damaged = operands.split_off(1);
                let original = file_names.iter().find(|name| pack(name, sign_extend) == damaged);
                operands.extend(pack(original.map_or("?", String::as_str), u32::from));
            }
            Some(Op::Source) if operands.len() >= SOURCE_HEADER_WORDS => {
                dropping_text = is_damaged(&operands[SOURCE_HEADER_WORDS..]);
                if dropping_text {
                    operands.truncate(SOURCE_HEADER_WORDS);
                }
            }
            Some(Op::SourceContinued) if dropping_text || is_damaged(&operands) => {
                dropping_text = true;
                operands = pack("", u32::from);
            }
            _ => {}
        }
        repaired.push((operands.len() as u32 + 1) << OPCODE_BITS | opcode);
        repaired.extend(operands);
    }
    repaired.extend(rest);
    repaired
}

/// The byte 0xff never occurs in UTF-8.
fn is_damaged(string: &[u32]) -> bool {
    string.iter().any(|word| word.to_le_bytes().contains(&0xff))
}

fn sign_extend(byte: u8) -> u32 {
    byte as i8 as u32
}

/// The words of a string with its terminating zero, where `widen` turns each byte into a word before it is shifted.
fn pack(text: &str, widen: fn(u8) -> u32) -> Vec<u32> {
    let mut words = vec![0; text.len() / 4 + 1];
    for (index, byte) in text.bytes().enumerate() {
        words[index / 4] |= widen(byte) << (index % 4 * 8);
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_file_name_is_restored() {
        let header = [0x0723_0203, 0x0001_0000, 0, 2, 0];
        let string_of_four_words = 4 << 16 | 7;
        let damaged = [&header[..], &[string_of_four_words, 1, 0xffff_ffc3, 0]].concat();
        let restored = [&header[..], &[string_of_four_words, 1, 0x6261_a9c3, 0]].concat();
        assert_eq!(repair(&damaged, &["other".into(), "éab".into()]), restored);
        assert_eq!(repair(&restored, &[]), restored);
    }
}
