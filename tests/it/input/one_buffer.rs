//! Shows how a scenario's data is read, with a kernel that leaves its only buffer as it finds it.

use serde_json::{Value, json};

use super::common::{RUN, assert_refused};
use crate::support::{Folder, Output};

/// The structs that a buffer's type may use.
const STRUCTS: &str = "
    struct Pair { key: u32, weight: f32 }
    struct Padded { flag: u32, at: vec3f, pair: Pair }
    struct Counted { count: u32, data: array<i32> }
    struct Count { count: u32 }
    struct Sizes { höhe: u32, größe: u32 }";

/// A folder with such a kernel. Its buffer is called `b`, and is binding 2 of set 1.
pub struct OneBuffer {
    pub folder: Folder,
}

impl OneBuffer {
    /// `ty` is the buffer's type in WGSL.
    pub fn of(ty: &str) -> Self {
        // The kernel must read the buffer, and WGSL cannot load a runtime array whole.
        let read = match ty {
            "Counted" => "b.count",
            _ if ty.starts_with("array") => "b[0]",
            _ => "b",
        };
        let shader = format!(
            "enable f16; {STRUCTS}
            @group(1) @binding(2) var<storage, read_write> b: {ty};
            @compute @workgroup_size(1) fn main() {{ let kept = {read}; }}"
        );
        Self { folder: Folder::with(&[("k.wgsl", &shader)]) }
    }

    pub fn with_file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.folder.write(name, contents);
        self
    }

    /// Runs a scenario that has `keys` on its second line.
    pub fn run(&self, keys: &str, options: &str) -> Output {
        self.folder.write("s.json", format!("{{ \"shader\": \"k.wgsl\",\n{keys} }}"));
        self.folder.run(&format!("{RUN} {options}"))
    }

    /// Runs a scenario that gives the buffer this entry, and asks for a report in JSON.
    pub fn run_entry(&self, entry: &str) -> Output {
        self.run(&format!(r#""buffers": {{ "b": {entry} }}"#), "--json")
    }

    #[track_caller]
    pub fn assert_reads(&self, entry: &str, expected: Value) {
        assert_eq!(self.run_entry(entry).json()["buffers"]["b"], expected, "{entry}");
    }

    #[track_caller]
    pub fn assert_refuses(&self, entry: &str, parts: &[&str]) {
        assert_refused(&self.run_entry(entry), parts);
    }
}

/// The entry of a buffer whose data is in a file.
pub fn file_entry(name: &str) -> String {
    json!({ "file": name }).to_string()
}
