//! Seeded damage to each kind of file that Lanescope parses. Any answer will do, but no panic, crash or hang.
//!
//! `LANESCOPE_MUTATIONS=N` tries N times as many.

use fastrand::Rng;
use regex::Regex;
use serde_json::Value;

use super::faults::{saved, spirv};
use crate::support::{Folder, finish};

/// Makes `count` files, and gives them to each command: all at once to `run`, and one by one to others, in place of
/// `FILE`, if `run` took them.
fn survives(folder: &Folder, extension: &str, count: u64, commands: &[&str], mutant: impl Fn(&mut Rng) -> Vec<u8>) {
    let rounds = std::env::var("LANESCOPE_MUTATIONS").map_or(1, |rounds| rounds.parse().unwrap());
    for round in 0..rounds {
        let name = |seed| format!("{seed}.{extension}");
        let seeds = round * count..(round + 1) * count;
        seeds.clone().for_each(|seed| folder.write(&name(seed), mutant(&mut Rng::with_seed(seed))));
        let attempt = |arguments: String| {
            let mut command =
                folder.command(&format!("{arguments} --engine sim --max-iterations 200 --max-buffer-mib 4"));
            // Directives are read before the compiler is looked for.
            let output = finish(command.env("LANESCOPE_SLANGC", "none"));
            assert!(output.status <= 2 && !(output.stdout.is_empty() && output.stderr.is_empty()), "{arguments}");
            output
        };
        let all = attempt(format!("run --json {}", seeds.clone().map(name).collect::<Vec<_>>().join(" ")));
        let refusals = all.stderr.lines().filter(|line| line.starts_with("error: ")).count();
        assert_eq!(refusals + all.stdout.lines().count(), count as usize, "{}", all.stderr);
        let taken = seeds.clone().map(name).filter(|name| !all.stderr.contains(&format!("error: {name}")));
        taken.for_each(|name| commands.iter().for_each(|command| drop(attempt(command.replace("FILE", &name)))));
        seeds.for_each(|seed| std::fs::remove_file(folder.path(&name(seed))).unwrap());
    }
}

const NUMBERS: [&str; 12] =
    ["0", "1", "2", "3", "7", "64", "129", "255", "65536", "1073741823", "2147483647", "4294967295"];

/// Replaces a few words or strings with others of the text, with edge cases, or with nothing.
fn mutate_text(text: &str, random: &mut Rng) -> Vec<u8> {
    let odd =
        ["", "[]", "{}", "null", "true", "-1", "1e999", "0.5", "\"\"", "\"é\"", "é", "[[0]]", "\"0x\"", "{{", "("];
    let words: Vec<_> = Regex::new(r#""[^"]*"|\[[^\[\]{]*\]|[\w.-]+"#).unwrap().find_iter(text).collect();
    let mut chosen = random.choose_multiple(words.iter(), 2);
    chosen.truncate(random.usize(1..=2));
    chosen.sort_by_key(|word| std::cmp::Reverse(word.start()));
    let mut text = text.to_owned();
    for word in chosen {
        let choices = [random.choice(odd), random.choice(NUMBERS), random.choice(&words).map(|word| word.as_str())];
        text.replace_range(word.range(), random.choice(choices).flatten().unwrap());
    }
    text.into()
}

const SHADER: &str = "struct Pair { key: u32, at: vec2f }
struct Params { shift: u32, mask: vec4u }
@group(0) @binding(0) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(1) var<uniform> params: Params;
@group(0) @binding(2) var<storage> parts: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> counts: array<atomic<u32>, 4>;
@group(0) @binding(4) var<storage> noise: array<f32>;
override STEP: u32 = 1;
var<workgroup> tile: array<u32, 4>;
fn left(value: u32) -> u32 { return subgroupShuffleUp(value, STEP); }
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
    for (var i = 0u; i < 2u; i++) { tile[t] += parts[t].x; workgroupBarrier(); }
    atomicAdd(&counts[t], subgroupInclusiveAdd(tile[3u - t]));
    pairs[t].key = left(params.shift) + u32(noise[t]);
}";

const SCENARIO: &str = r#"{ "version": 1, "shader": "k.wgsl", "wave_size": [4, 32],
"constants": { "STEP": { "value": "one", "choices": { "one": 1, "two": 2 } } },
"buffers": { "pairs": { "data": [{ "key": 1, "at": [2, 3] }, 4, 5, 6], "count": 4, "fill": 1 },
  "params": { "shift": 2 }, "parts": { "partition": ["0-1", [2, 3]] }, "counts": { "iota": { "start": 1, "step": 2 } },
  "other": { "random": { "seed": 1, "min": 0, "max": 9 }, "count": 4 } },
"passes": [{ "for": { "params.shift": [0, 4] }, "bind": { "noise": "other" },
  "passes": [{ "entry": "main", "set": { "pairs[1].at": [1, 2] } }] }],
"expect": { "pairs": [0, 2, 3], "counts": { "mask": "0-8" } }, "tolerance": 0.1,
"radix": { "keys": "pairs", "field": "key", "bits": 2, "shift": "params.shift", "counts": "counts" },
"notes": [{ "line": "atomicAdd", "text": "Counts." }], "picture": { "view": "flow", "line": 12 } }"#;

fn sample() -> Folder {
    Folder::with(&[("k.wgsl", SHADER), ("s.json", SCENARIO)])
}

#[test]
fn scenarios() {
    survives(&sample(), "json", 1000, &[], |random| mutate_text(SCENARIO, random));
}

#[test]
fn slang_directives() {
    let directives =
        "//TEST(compute):COMPARE_COMPUTE_EX(filecheck-buffer=BUF):-vk -entry go -compute-dispatch 2,1,1 -xslang -DA=1
        //TEST_INPUT:ubuffer(data=[1 -2 0x3 4.5], stride=4, count=8):out,name output
        //TEST_INPUT:set params = cbuffer(data=[1.0f, 2u])
        // BUF: 1.5
        // BUF-NEXT: {{[0-9]+}} x
        // BUF-COUNT-3: 7";
    survives(&sample(), "slang", 600, &[], |random| mutate_text(directives, random));
}

/// What a `.lanes` file holds after its twelve bytes of header.
pub fn sections(file: &[u8]) -> Vec<Vec<u8>> {
    let unpacked = zstd::decode_all(&file[12..]).unwrap();
    let mut rest = &unpacked[..];
    let next = || {
        let length = u64::from_le_bytes(rest.split_off(..8)?.try_into().unwrap());
        rest.split_off(..length as usize).map(Vec::from)
    };
    std::iter::from_fn(next).collect()
}

/// The pointer to every value inside `value`.
fn pointers(value: &Value, own: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (format!("{own}/{index}"), item)).collect(),
        Value::Object(entries) => entries.iter().map(|(key, item)| (format!("{own}/{key}"), item)).collect(),
        _ => Vec::new(),
    };
    children.into_iter().flat_map(|(pointer, child)| pointers(child, &pointer).into_iter().chain([pointer])).collect()
}

/// Keeps the type of what it changes, so that most mutants get past the JSON reader.
fn mutate_json(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut root: Value = serde_json::from_slice(bytes).unwrap();
    let mut all = pointers(&root, "");
    all.retain(|pointer| root.pointer(pointer).is_some_and(|value| value.is_number() || value.is_array()));
    match root.pointer_mut(&random.choice(all).unwrap()).unwrap() {
        Value::Array(items) if random.bool() => items.extend(items.last().cloned()),
        Value::Array(items) => items.truncate(random.usize(..=items.len() / 2)),
        number => *number = random.choice(NUMBERS).unwrap().parse().unwrap(),
    }
    root.to_string().into()
}

fn mutate_words(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut words = bytes.as_chunks::<4>().0.to_vec();
    let Some(at) = random.choice(0..words.len()) else { return vec![0; 4] };
    match random.u8(..8) {
        0 => drop(words.remove(at)),
        1 | 2 => words[at] = random.choice(NUMBERS).unwrap().parse::<u32>().unwrap().to_le_bytes(),
        3 | 4 => words[at][0] = random.u8(..80),
        _ => words[at][0] ^= 1 << random.u8(..3),
    }
    words.concat()
}

/// The damage is done under the checksum, where only the reader's own checks can catch it.
#[test]
fn traces() {
    let folder = sample();
    let file = saved(&folder);
    let commands = ["run FILE", "steps FILE", "steps FILE --json", "diff FILE t.lanes"];
    survives(&folder, "lanes", 200, &commands, |random| {
        let mut sections = sections(&file);
        let at = if random.u8(..3) > 0 { 0 } else { random.usize(..sections.len()) };
        sections[at] = if at < 2 { mutate_json(&sections[at], random) } else { mutate_words(&sections[at], random) };
        let framed = sections.iter().flat_map(|section| [&(section.len() as u64).to_le_bytes()[..], section].concat());
        [&file[..12], &zstd::encode_all(&framed.collect::<Vec<u8>>()[..], 1).unwrap()].concat()
    });
}

#[test]
fn spirv_modules() {
    let module = spirv();
    survives(&sample(), "spv", 1500, &[], |random| mutate_words(&module, random));
}
