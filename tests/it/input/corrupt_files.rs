//! A trace or a SPIR-V module that is damaged gets a message that names it.

use super::common::{RUN, assert_refused, double_folder, read, spirv_module};

/// A trace starts with eight bytes of magic and four of version. The rest is compressed.
const VERSION_OFFSET: usize = 8;
const HEADER_BYTES: usize = 12;

/// The first word of an `OpTypeInt`, which has the opcode 21 and a length of four words.
const OP_TYPE_INT: [u8; 4] = [21, 0, 4, 0];

fn with_byte(bytes: &[u8], offset: usize, byte: u8) -> Vec<u8> {
    let mut changed = bytes.to_vec();
    changed[offset] = byte;
    changed
}

#[test]
fn a_trace_that_is_cut_short_or_corrupt_or_newer_is_refused() {
    let folder = double_folder();
    assert_eq!(folder.run(&format!("{RUN} --save t.lanes")).status, 0);
    let whole = read(&folder, "t.lanes");
    let middle = whole.len() / 2;
    let last = whole.len() - 1;
    let section_of_2_gib_with_no_data = zstd::encode_all(&(2u64 << 30).to_le_bytes()[..], 1).unwrap();
    for (bytes, cause) in [
        (Vec::new(), "not a Lanescope trace"),
        (with_byte(&whole, 0, b'{'), "not a Lanescope trace"),
        (whole[..middle].to_vec(), "cut short or corrupt"),
        (whole[..last].to_vec(), "cut short or corrupt"),
        (with_byte(&whole, middle, !whole[middle]), "corrupt"),
        (with_byte(&whole, last, !whole[last]), "corrupt"),
        ([&whole[..HEADER_BYTES], &section_of_2_gib_with_no_data].concat(), "cut short or corrupt"),
        (with_byte(&whole, VERSION_OFFSET, 2), "version 2, and this Lanescope reads up to version 1"),
    ] {
        folder.write("t.lanes", bytes);
        assert_refused(&folder.run("run t.lanes"), &["t.lanes", cause]);
    }
}

#[test]
fn spirv_that_is_cut_short_or_corrupt_is_refused() {
    let folder = double_folder();
    let whole = spirv_module();
    folder.write("k.spv", &whole);
    assert_eq!(folder.run("run k.spv --engine sim --json").json()["buffers"]["items"][1], 30);

    for bytes in [&whole[..0], &whole[..20], &whole[..101], &whole[..whole.len() - 4], &whole[4..], b"#version 450"] {
        folder.write("k.spv", bytes);
        assert_refused(&folder.run("run k.spv --engine sim"), &["k.spv"]);
    }

    // The third word of an `OpTypeInt` is its width in bits.
    let width_word = whole.chunks(4).position(|word| word == OP_TYPE_INT).unwrap() + 2;
    folder.write("k.spv", with_byte(&whole, width_word * 4, 33));
    assert_refused(&folder.run("run k.spv --engine sim"), &["k.spv", "corrupt"]);
}
