//! An independent witness: random programs whose values are worked out without SPIR-V, and without Lanescope.
//!
//! `PROGRAMS=20000` sets how many programs each test tries, and `FIRST_PROGRAM=7` the seed of the first.

mod compare;
mod generate;
mod interpret;
mod names;
mod numbers;
mod print;
mod tree;

use std::panic::{AssertUnwindSafe, catch_unwind};

use lanescope::{Scenario, Trace, Value};
use rayon::prelude::*;

use self::compare::{Comparison, Shown};
use self::print::Source;
use self::tree::{Language, Program, THREADS};
use crate::support::Folder;

/// The threads fill one wave of this size, and half of another.
const WAVE_SIZE: u32 = 4;
const FAILURES_PRINTED: usize = 3;

#[derive(Clone, Copy)]
enum Engine {
    Simulator,
    Lavapipe,
}

fn widened(value: Value) -> Option<f64> {
    match value {
        Value::Bool(value) => Some(u8::from(value).into()),
        Value::Integer(value) => Some(value as f64),
        Value::Float(value) => Some(value),
        _ => None,
    }
}

fn trace(program: &Program, source: &Source, engine: Engine) -> Result<Trace, String> {
    let folder = Folder::with(&[(source.file, &source.text), ("program.json", &source.scenario(program))]);
    let trace = match engine {
        Engine::Simulator => {
            Scenario::load(folder.path("program.json")).and_then(|scenario| scenario.simulate(WAVE_SIZE, 0..1))
        }
        Engine::Lavapipe => {
            let output = folder.on_lavapipe(WAVE_SIZE, "run program.json --save program.lanes");
            if output.status > 1 {
                return Err(output.stderr);
            }
            Trace::open(folder.path("program.lanes"))
        }
    };
    trace.map_err(|error| error.to_string())
}

/// For each thread, its assignments and stores.
fn shown(trace: &Trace) -> Vec<Vec<Shown>> {
    let mut threads: Vec<Vec<Shown>> = (0..THREADS).map(|_| Vec::new()).collect();
    for step in trace.steps().filter(|step| matches!(step.kind(), "assign" | "store")) {
        for lane in 0..trace.wave_size() {
            if let (Some(thread), Some(place), Some(values)) = (step.thread(lane), step.place(lane), step.values(lane))
            {
                let values = values.into_iter().map(widened).collect();
                threads[thread as usize].push(Shown { place, line: step.line(), values });
            }
        }
    }
    threads
}

fn check(program: &Program, source: &Source, engine: Engine) -> Result<(), String> {
    let trace = trace(program, source, engine)?;
    let outputs: Vec<Option<f64>> = trace.buffer("outputs").unwrap().into_iter().map(widened).collect();
    let runs: Vec<interpret::Run> =
        (0..THREADS).map(|thread| interpret::run(program, thread, &program.inputs[thread]).unwrap()).collect();
    let expected: Vec<Option<f64>> =
        runs.iter().flat_map(|run| &run.output).map(|number| Some(number.widened())).collect();
    if outputs != expected {
        return Err(format!("wrong output\nexpected {expected:?}\n but got {outputs:?}"));
    }
    for (thread, steps) in shown(&trace).iter().enumerate() {
        let comparison = Comparison { program, source, thread };
        let result = comparison.check(&runs[thread].assignments, steps);
        result.map_err(|difference| format!("wrong steps in thread {thread}\n{difference}"))?;
    }
    match trace.findings().next() {
        Some(finding) => Err(format!("a finding in a correct program\n{finding}")),
        None => Ok(()),
    }
}

struct Failure {
    seed: u64,
    problem: String,
    text: String,
}

fn try_programs(language: Language, engine: Engine, usual_count: u64) {
    let seeds = generate::seeds(usual_count);
    let count = seeds.end - seeds.start;
    let failure = |seed: u64| {
        let program = generate::program(language, seed);
        let source = print::source(&program, seed);
        let outcome = catch_unwind(AssertUnwindSafe(|| check(&program, &source, engine)));
        let problem = outcome.unwrap_or_else(|_| Err("a panic".into())).err()?;
        Some(Failure { seed, problem, text: source.with_line_numbers() })
    };
    let failures: Vec<Failure> = seeds.into_par_iter().filter_map(failure).collect();
    for failure in &failures {
        println!("seed {}: {}", failure.seed, failure.problem);
    }
    let mut shortest: Vec<&Failure> = failures.iter().collect();
    shortest.sort_by_key(|failure| failure.text.len());
    for Failure { seed, problem, text } in shortest.into_iter().take(FAILURES_PRINTED) {
        println!("\nFIRST_PROGRAM={seed} PROGRAMS=1: {problem}\n{text}");
    }
    assert!(failures.is_empty(), "{} of {count} programs in {language:?} failed", failures.len());
}

#[test]
fn wgsl_on_the_simulator() {
    try_programs(Language::Wgsl, Engine::Simulator, 200);
}

#[test]
fn glsl_on_the_simulator() {
    try_programs(Language::Glsl, Engine::Simulator, 30);
}

#[test]
fn slang_on_the_simulator() {
    try_programs(Language::Slang, Engine::Simulator, 16);
}

#[test]
fn wgsl_on_the_gpu() {
    try_programs(Language::Wgsl, Engine::Lavapipe, 8);
}

#[test]
fn glsl_on_the_gpu() {
    try_programs(Language::Glsl, Engine::Lavapipe, 4);
}

#[test]
fn slang_on_the_gpu() {
    try_programs(Language::Slang, Engine::Lavapipe, 4);
}
