//! An independent witness: random programs whose values are worked out without SPIR-V, and without Lanescope.
//!
//! `generate` makes a syntax `tree` from a seed, and `print` writes it as WGSL, GLSL or Slang for Lanescope to run.
//! `interpret` runs the tree itself, and `compare` holds Lanescope's steps to the assignments that it made.
//!
//! `PROGRAMS=20000` sets how many programs each test tries, and `FIRST_PROGRAM=7` the seed of the first.

pub mod compare;
mod compiled;
pub mod generate;
pub mod interpret;
mod interpreter_checks;
mod names;
mod numbers;
pub mod print;
pub mod tree;

use std::panic::{AssertUnwindSafe, catch_unwind};

use lanescope::{Scenario, Trace, Value};
use rayon::prelude::*;

use self::compare::{Comparison, Shown};
use self::print::Source;
use self::tree::{Language, Program, THREADS};
use crate::support::Folder;

/// The threads fill one wave of this size, and half of another.
const WAVE_SIZE: u32 = 4;

/// How many failing programs are printed in full, shortest first.
const FAILURES_PRINTED: usize = 3;

#[derive(Clone, Copy)]
enum Engine {
    Simulator,
    Lavapipe,
}

/// Returns `None` for an undefined value.
fn defined_number(value: Value) -> Option<f64> {
    match value {
        Value::Bool(value) => Some(u8::from(value).into()),
        Value::Integer(value) => Some(value as f64),
        Value::Float(value) => Some(value),
        _ => None,
    }
}

/// Runs the scenario `program.json`.
fn run_in_lanescope(folder: &Folder, engine: Engine) -> Result<Trace, String> {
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
fn steps_by_thread(trace: &Trace) -> Vec<Vec<Shown>> {
    let mut threads: Vec<Vec<Shown>> = (0..THREADS).map(|_| Vec::new()).collect();
    for step in trace.steps().filter(|step| matches!(step.kind(), "assign" | "store")) {
        for lane in 0..trace.wave_size() {
            if let Some(thread) = step.thread(lane)
                && let Some(place) = step.place(lane)
                && let Some(values) = step.values(lane)
            {
                let values = values.into_iter().map(defined_number).collect();
                threads[thread as usize].push(Shown { place, line: step.line(), values });
            }
        }
    }
    threads
}

/// Holds the outputs of a trace to the interpreter's, and returns its run of each thread.
fn check_results(program: &Program, trace: &Trace) -> Result<Vec<interpret::Run>, String> {
    let outputs: Vec<Option<f64>> = trace.buffer("outputs").unwrap().into_iter().map(defined_number).collect();
    let runs: Vec<interpret::Run> =
        (0..THREADS).map(|thread| interpret::run(program, thread, &program.inputs[thread]).unwrap()).collect();
    let expected: Vec<Option<f64>> =
        runs.iter().flat_map(|run| &run.output).map(|number| Some(number.to_f64())).collect();
    if outputs != expected {
        return Err(format!("wrong output\nexpected {expected:?}\n but got {outputs:?}"));
    }
    match trace.findings().next() {
        Some(finding) => Err(format!("a finding in a correct program\n{finding}")),
        None => Ok(runs),
    }
}

fn check(program: &Program, source: &Source, engine: Engine) -> Result<(), String> {
    let folder = Folder::with(&[(source.file, &source.text), ("program.json", &source.scenario(program))]);
    let trace = run_in_lanescope(&folder, engine)?;
    let runs = check_results(program, &trace)?;
    for (thread, steps) in steps_by_thread(&trace).iter().enumerate() {
        let comparison = Comparison { program, source, thread };
        let result = comparison.check(&runs[thread].assignments, steps);
        result.map_err(|difference| format!("wrong steps in thread {thread}\n{difference}"))?;
    }
    Ok(())
}

/// A way to run a program and to judge what Lanescope shows of it.
type Check = fn(&Program, &Source, Engine) -> Result<(), String>;

struct Failure {
    seed: u64,
    problem: String,
    text: String,
}

fn try_program(language: Language, engine: Engine, check: Check, seed: u64) -> Result<(), Failure> {
    let program = generate::program(language, seed);
    let source = print::source(&program, seed);
    // A panic is caught so that its seed is printed, and so that the other programs still run.
    let problem = match catch_unwind(AssertUnwindSafe(|| check(&program, &source, engine))) {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(problem)) => problem,
        Err(_) => "a panic".into(),
    };
    Err(Failure { seed, problem, text: source.with_line_numbers() })
}

fn try_programs(language: Language, engine: Engine, check: Check, usual_count: u64) {
    let seeds = generate::seeds(usual_count);
    let count = seeds.end - seeds.start;
    let mut failures: Vec<Failure> =
        seeds.into_par_iter().filter_map(|seed| try_program(language, engine, check, seed).err()).collect();
    for failure in &failures {
        println!("seed {}: {}", failure.seed, failure.problem);
    }
    failures.sort_by_key(|failure| failure.text.len());
    for Failure { seed, problem, text } in failures.iter().take(FAILURES_PRINTED) {
        println!("\nFIRST_PROGRAM={seed} PROGRAMS=1: {problem}\n{text}");
    }
    assert!(failures.is_empty(), "{} of {count} programs in {language:?} failed", failures.len());
}

#[test]
fn wgsl_on_the_simulator() {
    try_programs(Language::Wgsl, Engine::Simulator, check, 200);
}

#[test]
fn glsl_on_the_simulator() {
    try_programs(Language::Glsl, Engine::Simulator, check, 30);
}

#[test]
fn slang_on_the_simulator() {
    try_programs(Language::Slang, Engine::Simulator, check, 16);
}

#[test]
fn wgsl_on_the_gpu() {
    try_programs(Language::Wgsl, Engine::Lavapipe, check, 8);
}

#[test]
fn glsl_on_the_gpu() {
    try_programs(Language::Glsl, Engine::Lavapipe, check, 4);
}

#[test]
fn slang_on_the_gpu() {
    try_programs(Language::Slang, Engine::Lavapipe, check, 4);
}
