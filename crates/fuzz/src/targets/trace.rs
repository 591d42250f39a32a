//! Saved traces. One that opens is also reported, compared and drawn.
//!
//! The input is the contents of a `.lanes` file before compression. Damage to the compressed bytes would only test the
//! checksum, and never reach the reader's own checks.

use fastrand::Rng;
use lanescope_compile::Compiler;
use lanescope_core::analysis::{Phases, Profile, align, compare, group_by_cause, origins, step_span};
use lanescope_core::base::error::Result;
use lanescope_core::figure::{self, Extent, Grid, Scene, View, ViewOptions};
use lanescope_core::report;
use lanescope_core::trace::{StepIndex, StepLane, Trace};
use serde_json::Value;

use crate::mutate::{self, pick};
use crate::sandbox::{self, project_path, random_from, simulate, write_reports};
use crate::target::Target;

const LESSONS: [&str; 5] = ["masked_scan", "inactive_lane", "missing_barrier", "aggregated_atomics", "radix_split"];

/// The magic number and the version, which are not compressed.
const HEADER_BYTES: usize = 12;

const PICTURE_WIDTH: f32 = 1000.0;
const FLOW_ROWS: usize = 20;

pub struct Traces {
    /// The undamaged traces.
    originals: Vec<Trace>,
    header: Vec<u8>,
}

impl Traces {
    pub fn new() -> Self {
        let mut originals = Vec::new();
        for lesson in LESSONS {
            let path = project_path(&format!("scenarios/{lesson}.json"));
            let scenario = sandbox::load(&path, &mut Compiler::new(None)).expect("the lesson loads");
            originals.push(simulate(&scenario).expect("the lesson runs"));
        }
        let header = saved(&originals[0])[..HEADER_BYTES].into();
        Self { originals, header }
    }
}

impl Target for Traces {
    fn samples(&self) -> Vec<Vec<u8>> {
        let decompress = |trace: &Trace| zstd::decode_all(&saved(trace)[HEADER_BYTES..]).expect("we compressed it");
        self.originals.iter().map(decompress).collect()
    }

    /// Damages one section, and keeps the lengths right. It is most often the first, which describes the kernels.
    fn mutate(&self, input: &[u8], random: &mut Rng) -> Vec<u8> {
        let Some(mut sections) = split_sections(input) else {
            return mutate::bytes(input, random);
        };
        let index = if random.u8(..3) > 0 { 0 } else { random.usize(..sections.len()) };
        if let Ok(mut json) = serde_json::from_slice::<Value>(&sections[index]) {
            for _ in 0..mutate::change_count(random) {
                damage_json(&mut json, random);
            }
            sections[index] = json.to_string().into();
        } else {
            sections[index] = mutate::bytes(&sections[index], random);
        }

        let mut joined = Vec::new();
        for section in sections {
            joined.extend((section.len() as u64).to_le_bytes());
            joined.extend(section);
        }
        joined
    }

    fn run(&mut self, input: &[u8]) -> Result<()> {
        let file = [self.header.clone(), zstd::bulk::compress(input, 1)?].concat();
        let trace = Trace::read(&file[..], "t.lanes", sandbox::options().limits.saved_trace_bytes())?;
        write_reports(&trace);

        let original = self.originals.iter().find(|original| original.about.file == trace.about.file);
        let original = original.unwrap_or(&self.originals[0]);
        compare(&trace, original, 0.0);
        compare(original, &trace, 0.0);
        align(&trace, original, 0.0);
        align(original, &trace, 0.0);
        group_by_cause(&trace);
        report::varying_constants(&trace);
        inspect_steps(&trace, &mut random_from(input));
        Ok(())
    }
}

fn saved(trace: &Trace) -> Vec<u8> {
    let mut file = Vec::new();
    trace.write(&mut file).expect("a vector takes everything");
    file
}

/// Each section is its length in eight bytes, and then its contents. Returns `None` unless there is at least one.
fn split_sections(mut rest: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut sections = Vec::new();
    loop {
        let (length, after_length) = rest.split_first_chunk()?;
        let (section, after_section) = after_length.split_at_checked(u64::from_le_bytes(*length) as usize)?;
        sections.push(section.into());
        rest = after_section;
        if rest.is_empty() {
            return Some(sections);
        }
    }
}

/// Walks down to one value and changes it. Its type is mostly kept, so that the JSON can still be deserialized.
fn damage_json(value: &mut Value, random: &mut Rng) {
    match value {
        Value::Array(items) if items.is_empty() || random.u8(..8) == 0 => match random.u8(..3) {
            0 => items.extend(items.last().cloned()),
            1 => random.shuffle(items),
            _ => items.truncate(random.usize(..=items.len())),
        },
        Value::Array(items) => {
            let index = random.usize(..items.len());
            damage_json(&mut items[index], random);
        }
        Value::Object(entries) if !entries.is_empty() && random.u8(..30) > 0 => {
            // Most of a trace lies under a few keys, so of two keys the one with clearly more under it is taken.
            let keys: Vec<String> = entries.keys().cloned().collect();
            let first = pick(&keys, random);
            let second = pick(&keys, random);
            let magnitude = |key: &str| entries[key].to_string().len().ilog(8);
            let key = if magnitude(&first) > magnitude(&second) { first } else { second };
            damage_json(&mut entries[&key], random);
        }
        Value::Object(_) => *value = Value::Null,
        Value::Bool(truth) => *truth = !*truth,
        Value::String(text) => *text = pick(&["", "é", "\n", "Float", "Bool", "Matrix", "Shared"], random).into(),
        Value::Number(_) | Value::Null => *value = mutate::edge_number(random).into(),
    }
}

/// Does what `lanescope steps` does with a quarter of the steps, and what the window does with one of them.
fn inspect_steps(trace: &Trace, random: &mut Rng) {
    for step in trace.all_steps().skip(random.usize(..4)).step_by(4) {
        report::json::step(trace, &step);
        report::label(&step);
    }
    let Some(index) = random.choice(0..trace.len()).map(StepIndex::new) else {
        return;
    };
    let step = trace.step(index);
    let phases = Phases::of(trace, &Profile::of(trace));
    phases.name(phases.in_workgroup(trace, &step));
    step_span(trace, &step);

    let lane = step.active.lowest().expect("a step has an active lane");
    let origins = origins(trace, StepLane { step: index, lane });
    origins.next(trace);

    let watches = step.debug_info.variables.iter().map(|variable| format!("{}[lane]", variable.name)).collect();
    let options = ViewOptions { at_end: random.bool(), watches, ..ViewOptions::default() };
    let grid = Grid::fit(PICTURE_WIDTH, trace.machine.wave_size, 1.0);
    let scene = Scene { origins: Some(&origins), ..Scene::new(trace, index, &options, grid) };
    pick(&View::ALL, random).draw(&scene, &Extent::Last(FLOW_ROWS));
    figure::variables(&scene);
}
