//! Mends the debug strings of older glslang, which sign-extends each byte outside ASCII over the rest of its word.

use rspirv::spirv::Op;

use lanescope_core::kernel::HEADER_WORDS;

fn pack(text: &str, widen: fn(u8) -> u32) -> Vec<u32> {
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, byte| word << 8 | widen(*byte));
    [text.as_bytes(), &[0]].concat().chunks(4).map(word).collect()
}

/// No UTF-8 has this byte.
fn is_damaged(string: &[u32]) -> bool {
    string.iter().any(|word| word.to_le_bytes().contains(&0xff))
}

/// A damaged file name becomes the one of `files` that it stands for. Damaged source text is left out.
pub fn mend(words: &[u32], files: &[String]) -> Vec<u32> {
    let (header, mut rest) = words.split_at(HEADER_WORDS.min(words.len()));
    let (mut mended, mut text_left_out) = (header.to_vec(), false);
    while let Some((&[first, ref operands @ ..], after)) =
        rest.first().and_then(|first| rest.split_at_checked((first >> 16) as usize))
    {
        let is = |op: Op| first & 0xffff == op as u32;
        let operands = match operands {
            [id, name @ ..] if is(Op::String) && is_damaged(name) => {
                let file = files.iter().find(|file| pack(file, |byte| byte as i8 as u32) == name);
                [vec![*id], pack(file.map_or("?", String::as_str), u32::from)].concat()
            }
            [_, _, _, text @ ..] if is(Op::Source) => {
                text_left_out = is_damaged(text);
                operands[..if text_left_out { 3 } else { operands.len() }].to_vec()
            }
            text if is(Op::SourceContinued) && (text_left_out || is_damaged(text)) => {
                text_left_out = true;
                vec![0]
            }
            _ => operands.to_vec(),
        };
        mended.push((operands.len() as u32 + 1) << 16 | first & 0xffff);
        mended.extend(operands);
        rest = after;
    }
    mended.extend(rest);
    mended
}
