//! Saved traces, damaged under the checksum, where only the reader's own checks can tell. One that opens is used too.

use fastrand::Rng;
use serde_json::Value;

use super::{fuzz, mutate, run, tell};
use lanescope_core::analysis::{compare, origins};
use lanescope_core::base::error::{Error, Result};
use crate::export::{Picture, Subject};
use crate::run::Runner;
use lanescope_core::files::FilePath;
use lanescope_core::trace::{StepIndex, Trace};
use crate::lessons;
use lanescope_core::report;

const HEADER: usize = 12;

struct Sample {
    trace: Trace,
    header: Vec<u8>,
    sections: Vec<Vec<u8>>,
}

fn sample(lesson: &str) -> Sample {
    let (trace, mut file) = (run(&mut Runner::new(None), &lessons::origin(lesson).unwrap()).unwrap(), Vec::new());
    trace.write(&mut file).unwrap();
    let unpacked = zstd::decode_all(&file[HEADER..]).unwrap();
    let mut rest = &unpacked[..];
    let next = || {
        let length = u64::from_le_bytes(rest.split_off(..8)?.try_into().unwrap());
        rest.split_off(..length as usize).map(Vec::from)
    };
    Sample { trace, header: file[..HEADER].into(), sections: std::iter::from_fn(next).collect() }
}

/// Goes down to one value, and mostly keeps its type, so that most mutants get past the JSON reader.
fn damage(value: &mut Value, random: &mut Rng) {
    match value {
        Value::Array(items) if items.is_empty() || random.u8(..8) == 0 => match random.u8(..3) {
            0 => items.extend(items.last().cloned()),
            1 => random.shuffle(items),
            _ => items.truncate(random.usize(..=items.len())),
        },
        Value::Array(items) => damage(random.choice(items).unwrap(), random),
        Value::Object(entries) if !entries.is_empty() && random.u8(..30) > 0 => {
            // Of two entries the larger, since most of a trace lies in a few of them.
            let picks = [(); 2].map(|()| random.choice(entries.iter()).unwrap());
            let key = picks.into_iter().max_by_key(|(_, value)| value.to_string().len().ilog2() / 3).unwrap().0.clone();
            damage(&mut entries[&key], random);
        }
        Value::Object(_) => *value = Value::Null,
        Value::Bool(truth) => *truth = !*truth,
        Value::String(text) => {
            *text = random.choice(["", "é", "\n", "Float", "Bool", "Matrix", "Shared"]).unwrap().into()
        }
        Value::Number(_) | Value::Null => *value = mutate::edge(random).into(),
    }
}

fn mutant(sample: &Sample, random: &mut Rng) -> Vec<u8> {
    let mut sections = sample.sections.clone();
    let at = if random.u8(..3) > 0 { 0 } else { random.usize(..sections.len()) };
    sections[at] = match serde_json::from_slice::<Value>(&sections[at]) {
        Ok(mut json) => {
            (0..mutate::changes(random)).for_each(|_| damage(&mut json, random));
            json.to_string().into()
        }
        Err(_) => mutate::bytes(&sections[at], random),
    };
    let framed: Vec<_> =
        sections.iter().map(|section| [&(section.len() as u64).to_le_bytes()[..], section].concat()).collect();
    [sample.header.clone(), zstd::bulk::compress(&framed.concat(), 1).unwrap()].concat()
}

/// What `steps`, `diff` and `render` do with a trace, and the window at one of its steps.
fn look_into(trace: &Trace, other: &Trace, random: &mut Rng) -> Result<()> {
    tell(trace);
    compare(trace, other, 0.0);
    compare(other, trace, 0.0);
    for step in trace.all_steps().skip(random.usize(..4)).step_by(4) {
        report::json::step(trace, &step);
        report::label(&step);
    }
    let Some(step) = random.choice(0..trace.len() as u32) else { return Ok(()) };
    let lane = trace.step(StepIndex(step)).active.lowest().unwrap();
    origins(trace, (StepIndex(step), lane)).next(trace);
    let radix = trace.about.radix.as_ref().map(|_| Subject::Radix);
    let picture = Picture {
        view: random.choice([Some(Subject::Flow), Some(Subject::Lanes), Some(Subject::Memory), radix]).unwrap(),
        step: random.bool().then_some(step),
        origins: random.bool().then_some(lane.0),
        at_end: random.bool(),
        ..Picture::default()
    };
    picture.frames(trace, false, &mut |_, _| Err(Error::new("no window is drawn"))).map(drop)
}

#[test]
fn traces() {
    let samples = ["masked_scan", "inactive_lane", "missing_barrier", "aggregated_atomics", "radix_split"].map(sample);
    let mut runner = Runner::new(None);
    fuzz(
        "t.lanes",
        &[],
        1000,
        |random| mutant(random.choice(&samples).unwrap(), random),
        |path, random| {
            let trace = run(&mut runner, &FilePath::Disk(path.into()))?;
            let sample = samples.iter().find(|sample| sample.trace.about.file == trace.about.file);
            look_into(&trace, &sample.unwrap_or(&samples[0]).trace, random)
        },
    );
}
