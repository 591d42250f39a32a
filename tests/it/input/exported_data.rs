//! Data files as NumPy, pandas, R, RenderDoc and C programs write them: read right, or met with a note or a message.

use serde_json::{Value, json};

use self::Outcome::{Noted, Refused, Values};
use super::common::{assert_contains, npy};
use super::one_buffer::{OneBuffer, file_entry};
use crate::support::Output;

const PAIRS: &str = "array<Pair>";
const WORDS: &str = "array<u32>";
const FLOATS: &str = "array<f32>";

/// What a file should lead to.
enum Outcome {
    /// The buffer gets these values, with no note.
    Values(Value),
    /// The buffer gets these values, with one note that contains this text.
    Noted(Value, &'static str),
    /// The file is refused with an error that contains this text.
    Refused(&'static str),
}

impl Outcome {
    fn matches(&self, output: &Output) -> bool {
        // A command that is refused prints no report.
        let report: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
        let buffer = &report["buffers"]["b"];
        let notes = report["notes"].as_array().map(Vec::as_slice);
        match (self, notes) {
            (Values(values), Some([])) => buffer == values,
            (Noted(values, text), Some([Value::String(note)])) => buffer == values && note.contains(text),
            (Refused(text), None) => output.status == 2 && output.stderr.contains(text),
            _ => false,
        }
    }
}

/// Each case has the buffer's type, the contents of the file `name`, and the outcome. All failures are listed.
#[track_caller]
fn check<T: AsRef<[u8]>>(name: &str, cases: impl IntoIterator<Item = (&'static str, T, Outcome)>) {
    let mut failures = Vec::new();
    for (ty, contents, outcome) in cases {
        let output = OneBuffer::of(ty).with_file(name, &contents).run_entry(&file_entry(name));
        if !outcome.matches(&output) {
            let contents = String::from_utf8_lossy(contents.as_ref());
            failures.push(format!("{contents:?} into {ty}: {}{}", output.stdout, output.stderr));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn headings_may_stand_in_a_comment() {
    let pairs = || Values(json!([1, 3.0, 2, 4.0]));
    check(
        "t.csv",
        [
            (PAIRS, "# weight,key\n3,1\n4,2\n", pairs()),
            (PAIRS, "# weight,key\n3.0e+00 1.0e+00\n4.0e+00 2.0e+00\n", pairs()),
            (PAIRS, "# weight,key,\n3,1,\n4,2,\n", pairs()),
            (PAIRS, "\"# weight\",\"key\"\n3,1\n4,2\n", pairs()),
            (PAIRS, "# weight key\n3,1\n4,2\n", pairs()),
            (PAIRS, "# Run 4\n#weight\tkey\n# kg\tno.\n3\t1\n4\t2\n", pairs()),
            (PAIRS, "# id, weight, key\n7,3,1\n8,4,2\n", pairs()),
            (PAIRS, "Results\n# weight,key\n3,1\n4,2\n", pairs()),
            (PAIRS, "# weight,key\nkey,weight\n1,3\n2,4\n", pairs()),
            (PAIRS, "# key,weight\n1\n2\n", Noted(json!([1, 2.0]), "this comment could be headings")),
            (PAIRS, "# two pairs\n1,3\n2,4\n", pairs()),
            (PAIRS, "# key weight\n1 3 2 4\n", pairs()),
            (PAIRS, "# the key and its weight\n1,3\n2,4\n", pairs()),
            (PAIRS, "# wieght,key\n3,1\n4,2\n", Refused("there is no column `weight`")),
            (PAIRS, "# columns: weight, then key\n1,3\n", Noted(json!([1, 3.0]), "names `weight` before `key`")),
            (WORDS, "# a test\n1 2\n3 4\n", Values(json!([1, 2, 3, 4]))),
            (WORDS, "#,value\n0,10\n1,20\n", Noted(json!([0, 10, 1, 20]), "t.csv:1: this comment could be headings")),
        ],
    );
    let words = OneBuffer::of(WORDS).with_file("t.csv", "# a,b\n1,2\n3,4\n");
    words.assert_reads(r#"{ "file": "t.csv", "column": "b" }"#, json!([2, 4]));
}

#[test]
fn text_in_a_file_of_raw_bytes_is_noticed() {
    let utf16: Vec<u8> = "\u{feff}1\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    check(
        "t.dat",
        [
            (WORDS, b"1\n2\n3\n4\n".as_slice(), Refused("t.dat: this file is text")),
            (WORDS, b"size\r\n1.5, 2\r\n", Refused("t.dat: this file is text")),
            (WORDS, &utf16, Refused("t.dat: this file is text")),
            (WORDS, b"ACGT", Values(json!([0x5447_4341]))),
            (WORDS, b"1\0\0\0\n\0\0\0", Values(json!([49, 10]))),
            (WORDS, b"a b\n", Noted(json!([0x0A62_2061]), "t.dat: this looks like text")),
        ],
    );
    check(
        "t.bin",
        [
            (WORDS, "1\n2\n", Noted(json!([0x0A32_0A31]), "t.bin: this looks like text")),
            (WORDS, "1\n2\n3\n", Refused("t.bin: this file is text")),
        ],
    );
}

#[test]
fn hexadecimal_without_its_prefix_is_noticed() {
    let hexadecimal = || Refused("looks like hexadecimal");
    check(
        "t.txt",
        [
            (WORDS, "DEADBEEF\n00000010\n00000020\n", hexadecimal()),
            (WORDS, "deadbeef\n10\n2\n", hexadecimal()),
            (WORDS, "FF\n10\n20\n", hexadecimal()),
            (WORDS, "ff ab\n10 20\n", hexadecimal()),
            (WORDS, "00000010\n0000001F\n", hexadecimal()),
            (WORDS, "0000001F\n00000010\n", hexadecimal()),
            (WORDS, "00000010\n000001E5\n", hexadecimal()),
            (WORDS, "DEADBEEF\nCAFEBABE\n", hexadecimal()),
            (WORDS, "00000010\n00000020\n", Noted(json!([10, 20]), "read as decimal")),
            (WORDS, "FF\n1\n20\n", Noted(json!([1, 20]), "`FF` is taken for a heading")),
            (WORDS, "a\n1\n2\n", Values(json!([1, 2]))),
            (WORDS, "c0\n10\n20\n", Noted(json!([10, 20]), "`c0` is taken for a heading")),
            (WORDS, "1000\n10e2\n", Values(json!([1000, 1000]))),
            (WORDS, "0xDEADBEEF\n0x00000010\n", Values(json!([0xDEAD_BEEFu32, 16]))),
        ],
    );
}

#[test]
fn a_first_value_that_is_taken_for_a_heading_gets_a_note() {
    let noted = Noted(json!([20, 30]), "t.csv:2: `about 10` is taken for a heading");
    check("t.csv", [(WORDS, "value\nabout 10\n20\n30\n", noted)]);
}

#[test]
fn a_shape_that_does_not_match_the_elements_gets_a_note() {
    let counting: Vec<u8> = (0..12).collect();
    let array = |shape: &str| npy("'|u1'", "False", shape, &counting);
    let twelve = || json!(counting);
    let floats = json!(counting.iter().map(|byte| f32::from(*byte)).collect::<Vec<_>>());
    check(
        "v.npy",
        [
            ("array<vec3u>", array("(3, 4)"), Noted(twelve(), "v.npy: its shape is (3, 4)")),
            ("array<vec3u, 4>", array("(3, 4)"), Noted(twelve(), "v.npy: its shape is (3, 4)")),
            ("array<mat2x3f>", array("(2, 3, 2)"), Noted(floats.clone(), "its shape is (2, 3, 2)")),
            ("array<mat2x3f>", array("(2, 2, 3)"), Values(floats.clone())),
            ("array<mat2x3f>", array("(2, 6)"), Values(floats)),
            ("array<vec3u>", array("(4, 3)"), Values(twelve())),
            ("array<vec3u>", array("(2, 2, 3)"), Values(twelve())),
            ("array<vec3u>", array("(12,)"), Values(twelve())),
            ("array<vec3u>", array("(12, 1)"), Values(twelve())),
            (WORDS, array("(3, 4)"), Values(twelve())),
        ],
    );
    check(
        "t.csv",
        [
            ("array<vec2u>", "1,2,3\n4,5,6\n", Noted(json!([1, 2, 3, 4, 5, 6]), "t.csv: its shape is (2, 3)")),
            ("array<vec2u>", "1,2,3,4\n", Values(json!([1, 2, 3, 4]))),
        ],
    );
}

#[test]
fn an_empty_row_among_the_values_gets_a_note() {
    check(
        "t.csv",
        [
            (WORDS, "value\n10\n\n30\n", Noted(json!([10, 30]), "t.csv:3: this empty row is skipped")),
            (WORDS, "value\r\n\r\n10\r\n30\r\n", Noted(json!([10, 30]), "t.csv:2: this empty row is skipped")),
            (WORDS, "10\n \n\n30\n", Noted(json!([10, 30]), "t.csv:2: this empty row and 1 more are skipped")),
            (PAIRS, "1,3\n,\n2,4\n", Noted(json!([1, 3.0, 2, 4.0]), "t.csv:2: this empty row")),
            (WORDS, "\nTitle\n\nvalue\n10\n# a remark\n30\n\n\n", Values(json!([10, 30]))),
        ],
    );
    let words = OneBuffer::of(WORDS).with_file("t.csv", "10\n\n30\n");
    let report = words.run(r#""buffers": { "b": [10, 30] }, "expect": { "b": { "file": "t.csv" } }"#, "--json").json();
    assert_contains(&report["notes"].to_string(), &["t.csv:2: this empty row"]);
}

#[test]
fn a_column_of_row_numbers_is_left_out() {
    let tens = || Values(json!([10, 20, 30]));
    check(
        "t.csv",
        [
            (WORDS, ",0\n0,10\n1,20\n2,30\n", tens()),
            (WORDS, ";0\n7;10\n3;20\n5;30\n", tens()),
            (WORDS, "Unnamed: 0,size\n0,10\n1,20\n2,30\n", tens()),
            (WORDS, "\"\",\"x\"\n\"1\",10\n\"2\",20\n\"3\",30\n", tens()),
            (WORDS, "Element, d\n0, 10\n1, 20\n2, 30\n", tens()),
            (PAIRS, ",0,1\n0,10,0.5\n1,20,0.25\n", Values(json!([10, 0.5, 20, 0.25]))),
            (WORDS, ",0\n,10\n", Values(json!([0, 10]))),
            (WORDS, ",5\n0,10\n1,20\n", Refused("a cell of this row is empty")),
            (WORDS, "Element,count\n8,10\n6,20\n", Refused("the table has 2 columns")),
            (PAIRS, "0,1\n10,0.5\n", Noted(json!([0, 1.0, 10, 0.5]), "t.csv:1: this row is read as values")),
            (WORDS, "0,1\n2,3\n", Values(json!([0, 1, 2, 3]))),
            // R's `write.table` gives the row numbers no heading.
            (PAIRS, "\"weight\" \"key\"\n\"1\" 3 1\n\"2\" 4 2\n", Refused("2 headings over 3 cells")),
            (WORDS, "x\n1 10\n2 20\n", Noted(json!([1, 10, 2, 20]), "first column")),
        ],
    );
}

#[test]
fn a_heading_may_be_the_path_to_a_field() {
    let pairs = || Values(json!([10, 0.5, 20, 0.25]));
    let padded = "Element, d.pair.key, d.pair.weight, d.flag, d.at.x, d.at.y, d.at.z\n0, 5, 6, 1, 2, 3, 4\n";
    check(
        "t.csv",
        [
            (PAIRS, "Element, d.key, d.weight\n0, 10, 0.5\n1, 20, 0.25\n", pairs()),
            (PAIRS, "d.weight,d.key\n0.5,10\n0.25,20\n", pairs()),
            (PAIRS, "old.key,key,weight\n1,10,0.5\n2,20,0.25\n", pairs()),
            (PAIRS, "a.key,b.key,a.weight\n1,2,3\n", Refused("`a.key` and `b.key` could both be `key`")),
            (PAIRS, "d.wieght,d.key\n3,1\n", Refused("there is no column `weight`")),
            (PAIRS, "a,b\n1,3\n", Noted(json!([1, 3.0]), "taken in order")),
            ("array<Padded>", padded, Values(json!([1, 2.0, 3.0, 4.0, 5, 6.0]))),
            ("array<Padded>", "flag,at,pair\n1,2,3\n4,5,6\n", Refused("3 columns, which do not make up")),
            ("array<vec2u>", "Element, d.x, d.y\n0, 1, 2\n", Values(json!([1, 2]))),
            ("array<vec2u>", "y,x\n1,2\n", Noted(json!([1, 2]), "taken in order")),
            ("array<array<u32, 2>>", "Element, d[0], d[1]\n0, 1, 2\n", Values(json!([1, 2]))),
        ],
    );
}

#[test]
fn literals_may_have_the_suffixes_of_c_and_of_shaders() {
    check(
        "t.txt",
        [
            (FLOATS, "1.0f, 2.5f, 3.0f,\n4.0f, 5.0f, 6.0f,\n", Values(json!([1.0, 2.5, 3.0, 4.0, 5.0, 6.0]))),
            (FLOATS, "1.F\n.5f\n-2.5e-1f\n1e+1f\n1.5h\n2.0lf\n", Values(json!([1.0, 0.5, -0.25, 10.0, 1.5, 2.0]))),
            (WORDS, "1u, 2U, 3ul, 4ULL, 5L, 0x1Fu, 0x1f\n", Values(json!([1, 2, 3, 4, 5, 31, 31]))),
            (WORDS, "10\n1f\n", Refused("looks like hexadecimal")),
            (FLOATS, "{1.0f, 2.0f},\n{3.0f, 4.0f},\n", Refused("remove the brackets")),
            (WORDS, "[1, 2, 3]\n", Refused("remove the brackets")),
        ],
    );
}

#[test]
fn a_record_may_have_more_fields_than_the_struct_but_not_fewer() {
    // `DataFrame.to_records` puts the index first.
    let indexed = "[('index', '|u1'), ('weight', '|u1'), ('key', '|u1')]";
    check(
        "v.npy",
        [
            (PAIRS, npy(indexed, "False", "(2,)", &[0, 3, 1, 1, 4, 2]), Values(json!([1, 3.0, 2, 4.0]))),
            (PAIRS, npy("[('key', '|u1')]", "False", "(2,)", &[1, 2]), Refused("its records have no field `weight`")),
        ],
    );
}

/// A `.npy` file with one record, whose first field is 1 and whose second is 2.
fn record(version: u8, fields: [&[u8]; 2]) -> Vec<u8> {
    let [first, second] = fields;
    let end = b"', '|u1')], 'fortran_order': False, 'shape': (1,), }\n";
    let header = [b"{'descr': [('", first, b"', '|u1'), ('", second, end].concat();
    let length = (header.len() as u32).to_le_bytes();
    let length = if version == 1 { &length[..2] } else { &length[..] };
    [b"\x93NUMPY".as_slice(), &[version, 0], length, &header, &[1, 2]].concat()
}

#[test]
fn numpy_headers_are_latin_1_before_version_3() {
    let latin_1 = [b"gr\xF6\xDFe".as_slice(), b"h\xF6he"];
    let utf_8 = ["größe".as_bytes(), "höhe".as_bytes()];
    let cases = [record(1, latin_1), record(2, latin_1), record(3, utf_8), record(1, utf_8)];
    check("v.npy", cases.map(|array| ("array<Sizes>", array, Values(json!([2, 1])))));
}
