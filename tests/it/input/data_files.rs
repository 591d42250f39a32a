//! Buffers from `.bin`, `.npy` and `.csv` files.

use serde_json::json;

use super::common::npy;
use super::one_buffer::{OneBuffer, file_entry};

#[test]
fn raw_bytes_are_the_buffer_with_its_padding() {
    let bytes = [1u32, 2, 3, 99].map(u32::to_le_bytes).concat();
    let padded = OneBuffer::of("array<vec3u>").with_file("data/V.BIN", bytes);
    padded.assert_reads(&file_entry("data/V.BIN"), json!([1, 2, 3]));
    padded.assert_reads(r#"{ "file": "data\\V.BIN", "count": 2, "fill": 7 }"#, json!([1, 2, 3, 7, 7, 7]));
    let keys = r#""buffers": { "b": [1, 2, 4, 5, 5, 5] }, "expect": { "b": { "file": "data/V.BIN" } }"#;
    assert_eq!(padded.run(keys, "--json").json()["mismatch_count"], 1);

    let words = OneBuffer::of("array<u32>").with_file("v.bin", [0; 7]);
    words.assert_refuses(&file_entry("v.bin"), &["s.json:2", "v.bin: its 7 bytes do not make up a whole"]);
    words.assert_refuses(&file_entry("gone.bin"), &["s.json:2", "cannot read gone.bin"]);
}

#[test]
fn numpy_arrays_of_any_type_and_order_are_read() {
    for array in [
        npy("'<i8'", "False", "(6,)", &[1i64, -2, 3, 4, 5, 6].map(i64::to_le_bytes).concat()),
        npy("'>i2'", "False", "(2, 3)", &[1i16, -2, 3, 4, 5, 6].map(i16::to_be_bytes).concat()),
        npy("'<f8'", "True", "(2, 3)", &[1f64, 4.0, -2.0, 5.0, 3.0, 6.0].map(f64::to_le_bytes).concat()),
        npy("'|i1'", "True", "(3, 2)", &[1, 3, 5, 254, 4, 6]),
    ] {
        let integers = OneBuffer::of("array<i32>").with_file("v.npy", array);
        integers.assert_reads(&file_entry("v.npy"), json!([1, -2, 3, 4, 5, 6]));
    }
}

#[test]
fn the_fields_of_numpy_records_are_matched_by_name() {
    let entry = file_entry("v.npy");
    let pairs = OneBuffer::of("array<Pair>");

    let in_order = "[('key', '|u1'), ('weight', '<f4')]";
    let record = [[7].as_slice(), &0.5f32.to_le_bytes()].concat();
    pairs.folder.write("v.npy", npy(in_order, "False", "(1,)", &record));
    pairs.assert_reads(&entry, json!([7, 0.5]));

    // The padding bytes hold 9.
    let reversed_and_padded = "[('weight', '<f4'), ('', '|V1'), ('key', '|u1'), ('', '|V2')]";
    let records = [0.5f32.to_le_bytes(), [9, 7, 9, 9], 2f32.to_le_bytes(), [9, 8, 9, 9]].concat();
    pairs.folder.write("v.npy", npy(reversed_and_padded, "False", "(2,)", &records));
    pairs.assert_reads(&entry, json!([7, 0.5, 8, 2.0]));
}

#[test]
fn a_numpy_array_that_does_not_fit_is_refused_with_the_cause() {
    for (array, cause) in [
        (npy("'<i8'", "False", "(1,)", &(1i64 << 40).to_le_bytes()), "value 0: 1099511627776 does not fit i32"),
        (npy("'<f4'", "False", "(1,)", &0.5f32.to_le_bytes()), "0.5 is not a whole number"),
        (npy("'<i4'", "False", "(999999999999,)", &[0; 8]), "cut short"),
        (npy("'<i4'", "False", "(4294967296, 4294967296, 0)", &[]), "cut short"),
        (npy("'<i4'", "False", "(1,)", &[0; 8]), "goes on after its 1 element"),
        (npy(&"[".repeat(40), "False", "(1,)", &[0; 4]), "nests too deep"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "header is cut short"),
        (npy("'<c8'", "False", "(1,)", &[0; 8]), "not an integer, float or bool"),
        (npy("'|O'", "False", "(1,)", &[0; 8]), "v.npy"),
        (b"1,2,3".to_vec(), "not a NumPy array"),
    ] {
        let integers = OneBuffer::of("array<i32>").with_file("v.npy", array);
        integers.assert_refuses(&file_entry("v.npy"), &[cause]);
    }
    let pairs = OneBuffer::of("array<Pair, 2>").with_file("v.npy", npy("'|u1'", "False", "(3,)", &[1, 2, 3]));
    pairs.assert_refuses(&file_entry("v.npy"), &["its 3 values do not make up a whole"]);
    pairs.folder.write("v.npy", npy("'|u1'", "False", "(2,)", &[1, 2]));
    pairs.assert_reads(r#"{ "file": "v.npy", "fill": 9 }"#, json!([1, 2.0, 9, 9.0]));
}

#[test]
fn tables_are_read_as_spreadsheets_save_them() {
    for table in [
        "1,0.5\n2000,-1.125\n",
        "1 0.5\n2.000000e+03   -1.125",
        "\u{feff}key,weight\r\n1,0.5\r\n2000,-1.125\r\n",
        "Weight;Note;KEY\n0,5;a;1\n-1,125;b;2000\n",
        "sep=;\n1;0.5\n2000;-1.125\n",
        "Results, May\n\nkey\tweight\n\"1\"\t\"0.5\"\n\n2000\t-1.125\n\t\n",
        ",a,b\n0,1,0.5\n1,2000,-1.125\n",
        "# from a script\nkey,,weight\nno.,,kg\n1,,0.5\n2000,,-1.125\n",
    ] {
        let pairs = OneBuffer::of("array<Pair>").with_file("t.csv", table);
        assert_eq!(
            pairs.run_entry(&file_entry("t.csv")).json()["buffers"]["b"],
            json!([1, 0.5, 2000, -1.125]),
            "{table}"
        );
    }
    let words = OneBuffer::of("array<u32>").with_file("t.CSV", "name,size\na,3\nb,4\n");
    words.assert_reads(r#"{ "file": "t.CSV", "column": "size" }"#, json!([3, 4]));
    words.assert_refuses(r#"{ "file": "t.CSV", "column": "sise" }"#, &["did you mean `size`?"]);
}

#[test]
fn tables_that_could_be_misread_are_refused() {
    for (table, cause) in [
        ("1\n#N/A\n3\n", ["t.csv:2", "`#N/A` is not a number"]),
        ("1,2\n#DIV/0!,4\n", ["t.csv:2", "`#DIV/0!` is not a number"]),
        ("size\nNA\n3\n", ["t.csv:2", "`NA` is not a number"]),
        ("1;2\n3.000;4\n", ["t.csv:2", "could mark decimals or thousands"]),
        ("1,2\n\"3,000\",4\n", ["t.csv:2", "could mark decimals or thousands"]),
        ("size\n1,5\n2,5\n", ["t.csv:1", "decimal commas"]),
        ("1,2,3\n4,,6\n", ["t.csv:2", "empty"]),
        ("1\n2\ntotal\n", ["t.csv:3", "`total` is not a number"]),
        ("1O\n2\n", ["t.csv:1", "`1O` is not a number"]),
        ("size\n1\n\"\"\n3\n", ["t.csv:3", "is not a number"]),
        ("1,2\n3,\n5,6\n", ["t.csv:2", "this row has 1 cell, and the first has 2"]),
        ("1\n2,5\n", ["t.csv:2", "write decimals with a point"]),
        ("1,000\n2,500\n", ["t.csv:1", "`1,000` could be one number or two"]),
        ("1 250\n12 050\n", ["t.csv:2", "`12 050` could be one number or two"]),
        ("size\n1 250\n2 500\n", ["t.csv:1", "the spaces could separate thousands"]),
        ("size\n-\n2\n", ["t.csv:2", "`-` is not a number"]),
        ("size\n1\n2\nTotal 3\n", ["t.csv:4", "remove the row with `Total`"]),
        ("size\n", ["--> s.json:2:", "t.csv holds no numbers"]),
    ] {
        let floats = OneBuffer::of("array<f32>").with_file("t.csv", table);
        floats.assert_refuses(&file_entry("t.csv"), &cause);
    }
    let floats = OneBuffer::of("array<f32>").with_file("t.xlsx", "PK");
    floats.assert_refuses(&file_entry("t.xlsx"), &["save a workbook as CSV"]);
}

#[test]
fn names_that_would_put_a_column_in_the_wrong_field_are_refused() {
    let reversed = npy("[('wt', '|u1'), ('key', '|u1')]", "False", "(1,)", &[1, 5]);
    for (name, contents, cause) in [
        ("t.csv", b"wieght,key\n1,5\n".to_vec(), "there is no column `weight`"),
        ("t.csv", b"key,weight,Key\n1,5,2\n".to_vec(), "the heading `key` is given twice"),
        ("v.npy", reversed.clone(), "there is no column `weight`"),
        ("v.bin", reversed, "end its name in .npy"),
    ] {
        let pairs = OneBuffer::of("array<Pair>").with_file(name, contents);
        pairs.assert_refuses(&file_entry(name), &[cause]);
    }
    let pairs = OneBuffer::of("array<Pair>").with_file("t.csv", "key,wt\n1,5\n");
    pairs.assert_reads(&file_entry("t.csv"), json!([1, 5.0]));
}
