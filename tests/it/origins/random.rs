//! Origins in the random programs of `tests/it/programs`, against what their interpreter knows.
//!
//! The interpreter runs one thread again with one scalar of its input changed. For each scalar that the thread assigns:
//!
//! - An input that changes it while every branch and index stays the same must be among its data.
//! - An input that changes it in any way must be reachable from it, through data and steering.
//! - Its data may hold only inputs that the interpreter computed it from, unless its origins are approximate.
//! - If it is a plain copy, its direct origin must hold the same number.

use std::collections::HashMap;

use fastrand::Rng;
use lanescope_core::analysis::{BufferOffset, Follow, Input, Origins, Tracer, origins_of_scalar};
use lanescope_core::kernel::Role;
use lanescope_core::trace::{StepLane, Trace};
use rayon::prelude::*;

use super::{assignments_and_stores, capture, simulate};
use crate::programs::compare::{Comparison, Shown};
use crate::programs::interpret::{self, Assignment, Run};
use crate::programs::tree::{Language, Program, THREADS};
use crate::programs::{generate, print};
use crate::support::Folder;

/// How many other values each scalar of the input is given.
const PERTURBATIONS: usize = 3;
/// At most one scalar in this many may have approximate origins.
const SCALARS_PER_APPROXIMATE: usize = 50;

/// A set of the scalars in a thread's input, with a bit for each.
type InputSet = u64;
/// Stands for the input of any other thread, on which no value may depend.
const OTHER_THREAD: InputSet = 1 << 63;

/// Runs a file in a folder on one of the engines.
type Engine = fn(&Folder, &str) -> Trace;

/// A run in which one scalar of the input was changed.
struct PerturbedRun {
    changed: InputSet,
    run: Run,
}

/// The inputs that were seen to change a scalar.
#[derive(Default)]
struct Causes {
    /// Every branch and index stayed the same.
    as_data: InputSet,
    in_any_way: InputSet,
}

/// How many scalars were checked, and how often each property had something to say.
#[derive(Debug, Default)]
struct Counts {
    scalars: usize,
    approximate: usize,
    copies: usize,
    changed_as_data: usize,
    changed_by_steering: usize,
}

impl Counts {
    fn add(&mut self, other: &Self) {
        self.scalars += other.scalars;
        self.approximate += other.approximate;
        self.copies += other.copies;
        self.changed_as_data += other.changed_as_data;
        self.changed_by_steering += other.changed_by_steering;
    }
}

/// One scalar of a step in the trace.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TracedScalar {
    spot: StepLane,
    scalar: u32,
}

/// One thread of one program, both as the trace shows it and as the interpreter ran it.
struct Case<'c> {
    trace: &'c Trace,
    program: &'c Program,
    thread: usize,
    run: &'c Run,
    perturbed_runs: Vec<PerturbedRun>,
    tracer: Tracer<'c>,
    /// The results of [`Self::reachable_inputs`] so far.
    reachable: HashMap<TracedScalar, InputSet>,
    counts: Counts,
}

impl Case<'_> {
    /// Checks one scalar of a step, which shows the scalar at `position` in the variable of an assignment.
    fn check(&mut self, traced: TracedScalar, assignment: &Assignment, position: usize) -> Result<(), String> {
        let origins = origins_of_scalar(self.trace, traced.spot, Some(traced.scalar));
        let data = origins.given.iter().fold(0, |set, &at| set | self.input_at(at));
        let reachable = self.reachable_inputs(traced);
        let Causes { as_data, in_any_way } = self.causes(assignment, position);

        self.counts.scalars += 1;
        self.counts.changed_as_data += usize::from(as_data != 0);
        self.counts.changed_by_steering += usize::from(in_any_way & !data != 0);
        if as_data & !data != 0 {
            return Err(format!("the inputs {as_data:b} change it, but its data is only {data:b}"));
        }
        if in_any_way & !reachable != 0 {
            return Err(format!("the inputs {in_any_way:b} change it, but only {reachable:b} can be reached"));
        }
        if origins.approximate {
            self.counts.approximate += 1;
            return Ok(());
        }

        let cell = assignment.cells[position].unwrap();
        if data & !cell.sources != 0 {
            return Err(format!("it is computed from the inputs {:b}, but its data is {data:b}", cell.sources));
        }
        if !cell.computed {
            self.check_copy(&origins, cell.number.to_f64())?;
        }
        Ok(())
    }

    fn check_copy(&mut self, origins: &Origins, number: f64) -> Result<(), String> {
        for input in origins.direct.iter().filter(|input| !input.steers()) {
            self.counts.copies += 1;
            let held: Vec<f64> = input.readings(self.trace).iter().map(|reading| reading.number.to_f64()).collect();
            if held != [number] {
                return Err(format!("it is a copy, but its origin {input:?} holds {held:?}"));
            }
        }
        Ok(())
    }

    /// The set of just the input at a byte offset of a buffer. It is empty for any buffer but that of the inputs.
    fn input_at(&self, at: BufferOffset) -> InputSet {
        let buffer = &self.trace.resources[at.buffer];
        if buffer.name != "inputs" {
            return 0;
        }
        let position =
            buffer.layout.scalars(THREADS as u32).iter().position(|scalar| scalar.offset == at.offset).unwrap();
        let per_thread = self.program.inputs[self.thread].len();
        if position / per_thread == self.thread { 1 << (position % per_thread) } else { OTHER_THREAD }
    }

    /// The inputs that can be reached from a scalar through data and steering.
    fn reachable_inputs(&mut self, traced: TracedScalar) -> InputSet {
        if let Some(known) = self.reachable.get(&traced) {
            return *known;
        }
        let mut set = 0;
        for input in self.tracer.inputs(traced.spot, traced.scalar) {
            set |= match input {
                Input::Value { spot, scalar, .. } => {
                    self.reachable_inputs(TracedScalar { spot, scalar: scalar.unwrap() })
                }
                Input::Given(at) | Input::Set { at, .. } => self.input_at(at),
                Input::Unrecorded { .. } | Input::Unwritten => panic!("{input:?} in a program that sets all it reads"),
            };
        }
        self.reachable.insert(traced, set);
        set
    }

    /// Looks for an assignment in each perturbed run, to see whether the scalar at `position` has changed.
    fn causes(&self, assignment: &Assignment, position: usize) -> Causes {
        let is_same_assignment = |other: &&Assignment| {
            other.occasion == assignment.occasion && other.name == assignment.name && other.cause == assignment.cause
        };
        // With another index, the assignment writes other positions, so scalars are matched by their order.
        let nth = assignment.written.iter().position(|&written| written == position).unwrap();
        let number_in = |assignment: &Assignment| assignment.cells[assignment.written[nth]].unwrap().number;

        let mut causes = Causes::default();
        for PerturbedRun { changed, run } in &self.perturbed_runs {
            if let Some(other) = run.assignments.iter().find(is_same_assignment)
                && number_in(other) != number_in(assignment)
            {
                causes.in_any_way |= changed;
                if run.decisions[..other.decisions_before] == self.run.decisions[..assignment.decisions_before] {
                    causes.as_data |= changed;
                }
            }
        }
        causes
    }
}

/// Runs a thread with other values for each scalar of its input. Runs that the interpreter rejects are left out.
fn perturbed_runs(program: &Program, thread: usize, random: &mut Rng) -> Vec<PerturbedRun> {
    let mut runs = Vec::new();
    for (index, scalar) in program.record.scalars().into_iter().enumerate() {
        for _ in 0..PERTURBATIONS {
            let mut input = program.inputs[thread].clone();
            input[index] = generate::number(random, scalar);
            if let Ok(run) = interpret::run(program, thread, &input) {
                runs.push(PerturbedRun { changed: 1 << index, run });
            }
        }
    }
    runs
}

/// The assignments and stores of one thread.
fn spots_of_thread(trace: &Trace, thread: usize) -> Vec<StepLane> {
    let mut spots = Vec::new();
    for step in assignments_and_stores(trace) {
        if let Some(lane) = step.active.lanes().find(|&lane| step.wave.thread(lane) == Some(thread as u32)) {
            spots.push(StepLane { step: step.index, lane });
        }
    }
    spots
}

fn shown_at(trace: &Trace, StepLane { step, lane }: StepLane) -> Shown {
    let step = trace.step(step);
    let readings = step.values(Role::Value, lane);
    let values = readings.iter().map(|reading| reading.defined.then_some(reading.number.to_f64())).collect();
    Shown { place: step.place(lane).unwrap(), line: step.site.at.line, values }
}

/// Checks every scalar that one thread of a program assigns. The seed picks the thread.
fn check_program(program: &Program, source: &print::Source, seed: u64, engine: Engine) -> Result<Counts, String> {
    let folder = Folder::with(&[("program.json", &source.scenario(program)), (source.file, &source.text)]);
    let trace = &engine(&folder, "program.json");
    let thread = seed as usize % THREADS;
    let run = &interpret::run(program, thread, &program.inputs[thread]).unwrap();

    let spots = spots_of_thread(trace, thread);
    let steps: Vec<Shown> = spots.iter().map(|&spot| shown_at(trace, spot)).collect();
    let matches = Comparison { program, source, thread }.check(&run.assignments, &steps)?;

    let mut case = Case {
        trace,
        program,
        thread,
        run,
        perturbed_runs: perturbed_runs(program, thread, &mut Rng::with_seed(seed)),
        tracer: Tracer::new(trace, usize::MAX, Follow::DataAndSteering),
        reachable: HashMap::new(),
        counts: Counts::default(),
    };
    for ((spot, step), matched) in spots.into_iter().zip(&steps).zip(matches) {
        for (scalar, position) in (0..).zip(matched.scalars) {
            if matched.assignment.written.contains(&position)
                && let Err(problem) = case.check(TracedScalar { spot, scalar }, matched.assignment, position)
            {
                return Err(format!("thread {thread}, at {spot:?}, scalar {scalar} of {step:?}: {problem}"));
            }
        }
    }
    Ok(case.counts)
}

fn check_programs(language: Language, engine: Engine, usual_count: u64) {
    let check_seed = |seed: u64| {
        let program = generate::program(language, seed);
        let source = print::source(&program, seed);
        let result = check_program(&program, &source, seed, engine);
        result.map_err(|problem| format!("FIRST_PROGRAM={seed} PROGRAMS=1: {problem}\n{}", source.with_line_numbers()))
    };
    let outcomes: Vec<Result<Counts, String>> = generate::seeds(usual_count).into_par_iter().map(check_seed).collect();

    let mut total = Counts::default();
    let mut failures = Vec::new();
    for outcome in &outcomes {
        match outcome {
            Ok(counts) => total.add(counts),
            Err(failure) => failures.push(failure.as_str()),
        }
    }
    assert!(failures.is_empty(), "{}\n{} of {} programs failed", failures.join("\n"), failures.len(), outcomes.len());

    // A few programs, as when one failure is tried again, need not put every property to the test.
    println!("{language:?}: {total:?}");
    if outcomes.len() as u64 >= usual_count {
        assert!(total.copies > 0 && total.changed_as_data > 0 && total.changed_by_steering > 0, "{total:?}");
        assert!(total.approximate * SCALARS_PER_APPROXIMATE < total.scalars, "{total:?}");
    }
}

#[test]
fn origins_in_wgsl_agree_with_the_interpreter() {
    check_programs(Language::Wgsl, simulate, 60);
}

#[test]
fn origins_in_glsl_agree_with_the_interpreter() {
    check_programs(Language::Glsl, simulate, 20);
}

#[test]
fn origins_in_slang_agree_with_the_interpreter() {
    check_programs(Language::Slang, simulate, 12);
}

#[test]
fn origins_in_captures_agree_with_the_interpreter() {
    check_programs(Language::Wgsl, capture, 4);
}
