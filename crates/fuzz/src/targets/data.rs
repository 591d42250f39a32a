//! Data files that fill a buffer: tables and NumPy arrays.

use fastrand::Rng;
use lanescope_core::base::error::Result;
use serde_json::json;

use super::samples::{NUMPY_DATA, NUMPY_HEADERS, NUMPY_MAGIC, SHADER, TABLES, numpy_file};
use crate::mutate;
use crate::sandbox::{Sandbox, random_from, simulate_and_report};
use crate::target::Target;

const TABLE_WORDS: [&str; 11] = [",", ";", "\t", " ", "|", "#", "\"", "1.000", "1,000", "#N/A", "KEY"];
const NUMPY_WORDS: [&str; 9] = ["f8", "b1", "U3", "V0", "()", "(0,)", "(4294967296, 4294967296)", "[]", "M8[s]"];

/// Reads a data file into one of the shader's buffers, which all have different types.
fn load_into_some_buffer(sandbox: &mut Sandbox, file_name: &str, input: &[u8]) -> Result<()> {
    let choices = [
        json!({ "pairs": { "file": file_name } }),
        json!({ "params": { "file": file_name } }),
        json!({ "noise": { "file": file_name } }),
        json!({ "counts": { "file": file_name, "column": "key" } }),
    ];
    let buffers = mutate::pick(&choices, &mut random_from(input));
    sandbox.write(file_name, input);
    sandbox.write("s.json", json!({ "shader": "k.wgsl", "buffers": buffers }).to_string());
    simulate_and_report(&sandbox.load("s.json")?)
}

fn sandbox_with_shader() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("k.wgsl", SHADER);
    sandbox
}

pub struct Tables {
    sandbox: Sandbox,
}

impl Tables {
    pub fn new() -> Self {
        Self { sandbox: sandbox_with_shader() }
    }
}

impl Target for Tables {
    fn samples(&self) -> Vec<Vec<u8>> {
        TABLES.map(Vec::from).into()
    }

    fn mutate(&self, input: &[u8], random: &mut Rng) -> Vec<u8> {
        mutate::text(input, &TABLE_WORDS, random)
    }

    fn run(&mut self, input: &[u8]) -> Result<()> {
        load_into_some_buffer(&mut self.sandbox, "t.csv", input)
    }
}

pub struct Arrays {
    sandbox: Sandbox,
}

impl Arrays {
    pub fn new() -> Self {
        Self { sandbox: sandbox_with_shader() }
    }
}

impl Target for Arrays {
    fn samples(&self) -> Vec<Vec<u8>> {
        NUMPY_HEADERS.map(|header| numpy_file(header.as_bytes())).into()
    }

    /// Most mutations change only the text of the header, and keep its stored length right.
    fn mutate(&self, input: &[u8], random: &mut Rng) -> Vec<u8> {
        let header_start = NUMPY_MAGIC.len() + size_of::<u16>();
        let header_end = input.len().saturating_sub(NUMPY_DATA.len());
        match input.get(header_start..header_end) {
            Some(header) if random.u8(..4) > 0 => numpy_file(&mutate::text(header, &NUMPY_WORDS, random)),
            _ => mutate::bytes(input, random),
        }
    }

    fn run(&mut self, input: &[u8]) -> Result<()> {
        load_into_some_buffer(&mut self.sandbox, "t.npy", input)
    }
}
