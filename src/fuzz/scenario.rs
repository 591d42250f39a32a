//! Damaged scenarios, data files and Slang directives, for [`crate::fuzz`]. One that is taken is simulated too.

use std::path::Path;

use fastrand::Rng;

use super::edit::Controls;
use super::{bind, slang_test};
use crate::lessons;
use lanescope_compile::{Compiler, Request};
use lanescope_core::base::error::{Error, Result};
use crate::fuzz::{fuzz, mutate, options, tell};
use lanescope_core::base::progress::Progress;
use crate::run::Runner;
use lanescope_core::files::{Files, FilePath};

const SHADER: &str = "enable f16;
struct Pair { key: u32, at: vec2f }
struct Params { shift: u32, mask: vec4u, turn: mat2x2f }
struct Noise { count: i64, data: array<f16> }
@group(0) @binding(0) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(1) var<uniform> params: Params;
@group(0) @binding(2) var<storage> parts: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> counts: array<atomic<u32>, 4>;
@group(0) @binding(4) var<storage> noise: Noise;
override STEP: u32 = 1;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
    atomicAdd(&counts[t], parts[t].x);
    pairs[t].key = subgroupShuffleUp(params.shift, STEP) + u32(noise.data[t]);
}";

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

const TABLES: [&str; 2] =
    ["# Pairs\nkey,x,y\n1,0.5,\"2\"\n\n2e3,-1.125,4\n", "sep=;\nTitle\n;key;a;b\n0;1;0,5;2\n1;7;3;4\n"];

const NUMPY_HEADERS: [&str; 2] = [
    "{'descr': '<u2', 'fortran_order': True, 'shape': (3, 3), }",
    "{'descr': [('key', '|u1'), ('at', '>i2', (2,))], 'fortran_order': False, 'shape': (3,), }",
];

fn numpy(header: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header, &[1; 18]].concat()
}

fn attempt(runner: &mut Runner, path: &Path) -> Result<()> {
    let (options, progress) = (options(), Progress::default());
    let scenario = runner.load(&FilePath::Disk(path.into()), &lessons::files(), &options, &progress)?;
    Controls::of(&scenario.about.text);
    simulate(runner, &scenario)
}

/// Unless it asks for much work, which is no fault.
fn simulate(runner: &mut Runner, scenario: &super::Scenario) -> Result<()> {
    if scenario.passes.iter().all(|pass| pass.workgroup_count() < 100) {
        tell(&runner.run(scenario, &options(), &Progress::default())?);
    }
    Ok(())
}

#[test]
fn scenarios() {
    let array = numpy(NUMPY_HEADERS[0].as_bytes());
    let others =
        [("k.wgsl", SHADER.as_bytes()), ("t.csv", TABLES[0].as_bytes()), ("t.npy", &array), ("t.bin", &[1; 16])];
    let mutant = |random: &mut Rng| mutate::text(random.choice(SCENARIOS).unwrap(), &WORDS, random);
    let mut runner = Runner::new(None);
    fuzz("s.json", &others, 3000, mutant, |path, _| attempt(&mut runner, path));
}

fn data_files(name: &str, mutant: impl Fn(&mut Rng) -> Vec<u8>) {
    let scenarios = [("pairs", ""), ("params", ""), ("noise", ""), ("counts", r#", "column": "key""#)]
        .map(|(buffer, more)| {
            (buffer, format!(r#"{{ "shader": "k.wgsl", "buffers": {{ "{buffer}": {{ "file": "{name}"{more} }} }} }}"#))
        })
        .map(|(buffer, text)| (format!("{buffer}.json"), text));
    let mut others: Vec<_> = scenarios.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect();
    others.push(("k.wgsl", SHADER.as_bytes()));
    let mut runner = Runner::new(None);
    fuzz(name, &others, 2000, mutant, |path, random| {
        attempt(&mut runner, &path.with_file_name(&random.choice(&scenarios).unwrap().0))
    });
}

#[test]
fn tables() {
    let words = [",", ";", "\t", " ", "|", "#", "\"", "1.000", "1,000", "#N/A", "KEY"];
    data_files("t.csv", |random| mutate::text(random.choice(TABLES).unwrap(), &words, random));
}

#[test]
fn arrays() {
    let words = ["f8", "b1", "U3", "V0", "()", "(0,)", "(4294967296, 4294967296)", "[]", "M8[s]"];
    data_files("t.npy", |random| {
        let file = numpy(&mutate::text(random.choice(NUMPY_HEADERS).unwrap(), &words, random));
        if random.u8(..4) == 0 { mutate::bytes(&file, random) } else { file }
    });
}

const DIRECTIVES: [&str; 2] = [
    "//TEST(compute):COMPARE_COMPUTE_EX(filecheck-buffer=BUF):-vk -compute-dispatch 2,1,1 -xslang -DA=1 -output-using-type
//TEST_INPUT:ubuffer(data=[1 -2 0x3 4.5], stride=4, count=8):out,name pairs
//TEST_INPUT:set params = cbuffer(data=[1.0f, 2u])
// BUF: 1.5
// BUF-NEXT: {{[0-9]+}} x
// BUF-COUNT-3: 7
// BUF-DAG: 0
// BUF-NOT: 9",
    "//TEST:COMPARE_COMPUTE:-cpu -entry go -D B
//TEST_INPUT: set counts = out ubuffer(data=[0], stride=1, count=17)
//TEST_INPUT: ubuffer(stride=2, count=9):name=noise,out",
];

/// The directives are tied to a kernel in WGSL, since a compiler of Slang would take a thousand times as long.
#[test]
fn directives() {
    let words = ["-entry", "-D", "-allow-glsl", "out", "name", "{{", "}}", "{{(a*)*}}", "Texture2D", "STEP", ":", "//"];
    let others = [("k.wgsl", SHADER.as_bytes()), ("t.slang.expected.txt", b"type: uint\n1\nFF\n")];
    let mutant = |random: &mut Rng| mutate::text(random.choice(DIRECTIVES).unwrap(), &words, random);
    let (mut compiler, mut runner, limits) = (Compiler::new(None), Runner::new(None), options().limits);
    fuzz("t.slang", &others, 2000, mutant, |path, _| {
        let (origin, files) = (FilePath::Disk(path.into()), &lessons::files());
        let mut draft = slang_test::read(&origin, files, &limits)?.ok_or_else(|| Error::new("no directive is left"))?;
        draft.passes[0].request = Request::new(origin.sibling("k.wgsl"));
        let context = lanescope_compile::Context { files, limits: &limits, progress: &Progress::default() };
        simulate(&mut runner, &bind::bind(draft, &origin, &mut compiler, &context)?)
    });
}
