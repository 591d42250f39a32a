//! Scenario files.

use std::sync::Arc;

use fastrand::Rng;
use lanescope_core::base::error::Result;
use lanescope_core::scenario::Loaded;
use lanescope_core::scenario::edit::{self, Form};

use super::samples::{NUMPY_HEADERS, SHADER, TABLES, numpy_file};
use crate::mutate;
use crate::sandbox::{Sandbox, simulate_and_report};
use crate::target::Target;

const SCENARIOS: [&str; 2] = [
    r#"{ "version": 1, "shader": "k.wgsl", "wave_size": [4, 32],
"constants": { "STEP": { "value": "one", "choices": { "one": 1, "two": 2 } } },
"buffers": { "pairs": { "data": [{ "key": 1, "at": [2, 3] }, 4, 5, 6], "count": 4, "fill": 1 },
  "params": { "shift": 2 }, "parts": { "partition": ["0-1", [2, 3]] }, "counts": { "iota": { "start": 1, "step": 2 } },
  "other": { "random": { "seed": 1, "min": 0, "max": 9 }, "count": 4 } },
"passes": [{ "for": { "params.shift": [0, 4] }, "bind": { "noise": "other" },
  "passes": [{ "entry": "main", "set": { "pairs[1].at": [1, 2] } }] }],
"expect": { "pairs": [0, 2, 3], "counts": { "mask": "0-8" } }, "tolerance": 0.1,
"radix": { "keys": "pairs", "field": "key", "bits": 2, "shift": "params.shift", "counts": "counts" },
"notes": [{ "line": "atomicAdd", "text": "Counts." }], "picture": { "view": "flow", "line": 12 } }"#,
    r#"{ "shader": "k.wgsl", "defines": ["STEP=2"], /* A comment */ "title": "Größe",
"buffers": { "0:0": { "file": "t.csv" }, "counts": { "file": "t.csv", "column": "key" }, "parts": { "mask": "0x1FF" },
  "noise": { "data": { "count": -1, "data": [1e3, "nan"] } }, "params": [1, { "x": 2 }, [[1, 0], [0, 1]]], },
"passes": { "set": { "noise.data[1]": 0.5, "params.turn[1].y": 2, "counts": [1, 2] } },
"expect": { "params": { "file": "t.npy" }, "pairs": { "iota": 1, "count": 1 }, "noise": { "data": [1] } } }"#,
];

const WORDS: [&str; 14] = [
    "\"fill\"",
    "\"iota\"",
    "\"random\"",
    "\"passes\"",
    "\"include\"",
    "\"offsets\"",
    "\"t.npy\"",
    "\"t.bin\"",
    "\"parts[4294967295]\"",
    "\"noise.data\"",
    "\"0-127\"",
    "{ \"count\": 3 }",
    "{ \"iota\": { \"step\": 1e30 }, \"count\": 9 }",
    "{ \"random\": { \"min\": -9223372036854775808 }, \"count\": 1 }",
];

pub struct Scenarios {
    sandbox: Sandbox,
}

impl Scenarios {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("k.wgsl", SHADER);
        sandbox.write("t.csv", TABLES[0]);
        sandbox.write("t.npy", numpy_file(NUMPY_HEADERS[0].as_bytes()));
        sandbox.write("t.bin", [1; 16]);
        Self { sandbox }
    }
}

impl Target for Scenarios {
    fn samples(&self) -> Vec<Vec<u8>> {
        SCENARIOS.map(Vec::from).into()
    }

    fn mutate(&self, input: &[u8], random: &mut Rng) -> Vec<u8> {
        mutate::text(input, &WORDS, random)
    }

    fn run(&mut self, input: &[u8]) -> Result<()> {
        self.sandbox.write("s.json", input);
        let scenario = Arc::new(self.sandbox.load("s.json")?);
        // The window reads the text a second time, to find the inputs that it can edit.
        edit::named_files(&scenario.about.text);
        Form::of(&scenario.about.text, Some(Loaded { scenario: scenario.clone(), faults: Vec::new() }));
        simulate_and_report(&scenario)
    }
}
