//! Origins in the random programs of `tests/it/programs`, against what their interpreter knows.

#[path = "../../../../tests/it/programs/compare.rs"]
mod compare;
#[path = "../../../../tests/it/programs/generate/mod.rs"]
mod generate;
#[path = "../../../../tests/it/programs/interpret/mod.rs"]
mod interpret;
#[path = "../../../../tests/it/programs/numbers.rs"]
mod numbers;
#[path = "../../../../tests/it/programs/print/mod.rs"]
mod print;
#[path = "../../../../tests/it/programs/tree.rs"]
mod tree;

use std::collections::HashMap;

use fastrand::Rng;
use lanescope_core::kernel::Role;
use lanescope_core::scenario::ResourceId;
use rayon::prelude::*;

use self::compare::{Comparison, Shown};
use self::interpret::{Assignment, Run};
use self::tree::{Language, Program, THREADS};
use crate::run::EngineChoice;
use lanescope_core::analysis::*;
use lanescope_core::kernel::SiteKind;
use lanescope_core::trace::*;

/// How many other values each scalar of the input is given.
const PERTURBATIONS: usize = 3;

/// A run in which one scalar of the input was changed.
struct Perturbed {
    /// The bit of that scalar.
    input: u64,
    run: Run,
}

/// One thread of one program.
struct Case<'c> {
    trace: &'c Trace,
    program: &'c Program,
    thread: usize,
    run: &'c Run,
    perturbed: Vec<Perturbed>,
    /// For each scalar of a step, the inputs that can be reached from it through data and steering.
    reached: HashMap<(Spot, u32), u64>,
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

fn perturbed(program: &Program, thread: usize, random: &mut Rng) -> Vec<Perturbed> {
    let mut runs = Vec::new();
    for (index, scalar) in program.record.scalars().into_iter().enumerate() {
        for _ in 0..PERTURBATIONS {
            let mut input = program.inputs[thread].clone();
            input[index] = generate::number(random, scalar);
            if let Ok(run) = interpret::run(program, thread, &input) {
                runs.push(Perturbed { input: 1 << index, run });
            }
        }
    }
    runs
}

/// The assignments and stores of one thread.
fn shown(trace: &Trace, thread: usize) -> (Vec<Spot>, Vec<Shown>) {
    let mut spots = Vec::new();
    let mut steps = Vec::new();
    for step in trace.all_steps().filter(|step| matches!(step.site.kind, SiteKind::Assign(_) | SiteKind::Store(_))) {
        if let Some(lane) = step.active.lanes().find(|&lane| step.wave.thread(lane) == Some(thread as u32)) {
            let readings = step.values(Role::Value, lane).into_iter();
            let values = readings.map(|reading| reading.defined.then(|| reading.number.to_f64())).collect();
            spots.push((step.index, lane));
            steps.push(Shown { place: step.place(lane).unwrap(), line: step.site.at.line, values });
        }
    }
    (spots, steps)
}

impl Case<'_> {
    /// The bit of a scalar of the thread's input. Those of other threads get one that no run can have.
    fn bit(&self, buffer: ResourceId, offset: u32) -> u64 {
        let declared = &self.trace.buffers[buffer];
        if declared.name != "inputs" {
            return 0;
        }
        let position = declared.layout.leaves(THREADS as u32).iter().position(|(own, _)| *own == offset).unwrap();
        let each = self.program.inputs[self.thread].len();
        if position / each == self.thread { 1 << (position % each) } else { 1 << 63 }
    }

    fn reach(&mut self, tracer: &mut Tracer, spot: Spot, scalar: u32) -> u64 {
        if let Some(known) = self.reached.get(&(spot, scalar)) {
            return *known;
        }
        let mut bits = 0;
        for input in tracer.inputs(spot, scalar) {
            bits |= match input {
                Input::Value { spot, scalar, .. } => self.reach(tracer, spot, scalar.unwrap()),
                Input::Given(buffer, offset) => self.bit(buffer, offset),
                Input::Unrecorded(..) | Input::Unwritten => panic!("{input:?} in a program that sets all it reads"),
            };
        }
        self.reached.insert((spot, scalar), bits);
        bits
    }

    /// The inputs that change a scalar of an assignment: with every decision as it was, and in any way.
    fn changed_by(&self, assignment: &Assignment, scalar: usize) -> (u64, u64) {
        let mut as_data = 0;
        let mut in_any_way = 0;
        let is_same = |other: &&Assignment| {
            other.occasion == assignment.occasion && other.name == assignment.name && other.cause == assignment.cause
        };
        let nth = assignment.written.iter().position(|&own| own == scalar).unwrap();
        let number = |found: &Assignment| found.cells[found.written[nth]].unwrap().number;
        for Perturbed { input, run } in &self.perturbed {
            if let Some(other) = run.assignments.iter().find(is_same)
                && number(other) != number(assignment)
            {
                in_any_way |= input;
                if run.decisions[..other.decisions] == self.run.decisions[..assignment.decisions] {
                    as_data |= input;
                }
            }
        }
        (as_data, in_any_way)
    }

    /// Checks one scalar of a step, which shows the scalar `own` of an assignment's variable.
    fn check(
        &mut self,
        tracer: &mut Tracer,
        (spot, scalar): (Spot, u32),
        assignment: &Assignment,
        own: usize,
        counts: &mut Counts,
    ) -> Result<(), String> {
        let origins = origins_of_scalar(self.trace, spot, Some(scalar));
        let cell = assignment.cells[own].unwrap();
        let given = origins.given.iter().fold(0, |bits, &(buffer, offset)| bits | self.bit(buffer, offset));
        let reached = self.reach(tracer, spot, scalar);
        let (as_data, in_any_way) = self.changed_by(assignment, own);
        counts.scalars += 1;
        counts.changed_as_data += usize::from(as_data != 0);
        counts.changed_by_steering += usize::from(in_any_way & !given != 0);
        if as_data & !given != 0 {
            return Err(format!("the inputs {as_data:b} change it, but its data is only {given:b}"));
        }
        if in_any_way & !reached != 0 {
            return Err(format!("the inputs {in_any_way:b} change it, but only {reached:b} can be reached"));
        }
        if origins.approximate {
            counts.approximate += 1;
            return Ok(());
        }
        if given & !cell.sources != 0 {
            return Err(format!("it is computed from the inputs {:b}, but its data is {given:b}", cell.sources));
        }
        if !cell.computed {
            for input in origins.direct.iter().filter(|input| !input.steers()) {
                counts.copies += 1;
                let held: Vec<f64> = input.readings(self.trace).iter().map(|reading| reading.number.to_f64()).collect();
                if held != [cell.number.widened()] {
                    return Err(format!("it is a copy, but its origin {input:?} holds {held:?}"));
                }
            }
        }
        Ok(())
    }
}

fn check_program(program: &Program, source: &print::Source, seed: u64, engine: EngineChoice) -> Result<Counts, String> {
    let trace = &super::run(&[("program.json", &source.scenario(program)), (source.file, &source.text)], engine);
    let thread = seed as usize % THREADS;
    let run = &interpret::run(program, thread, &program.inputs[thread]).unwrap();
    let (spots, steps) = shown(trace, thread);
    let matches = Comparison { program, source, thread }.check(&run.assignments, &steps)?;
    let perturbed = perturbed(program, thread, &mut Rng::with_seed(seed));
    let mut case = Case { trace, program, thread, run, perturbed, reached: HashMap::new() };
    let mut tracer = Tracer::new(trace, usize::MAX, true);
    let mut counts = Counts::default();
    for ((spot, step), found) in spots.into_iter().zip(&steps).zip(matches) {
        for (scalar, own) in (0..).zip(found.scalars).filter(|(_, own)| found.assignment.written.contains(own)) {
            let result = case.check(&mut tracer, (spot, scalar), found.assignment, own, &mut counts);
            result.map_err(|problem| {
                format!("thread {thread}, step {}, scalar {scalar} of {step:?}: {problem}", spot.0)
            })?;
        }
    }
    Ok(counts)
}

fn try_programs(language: Language, engine: EngineChoice, usual_count: u64) {
    let outcome = |seed: u64| {
        let program = generate::program(language, seed);
        let source = print::source(&program, seed);
        let result = check_program(&program, &source, seed, engine);
        result.map_err(|problem| format!("FIRST_PROGRAM={seed} PROGRAMS=1: {problem}\n{}", source.with_line_numbers()))
    };
    let outcomes: Vec<Result<Counts, String>> = generate::seeds(usual_count).into_par_iter().map(outcome).collect();
    let failures: Vec<&str> =
        outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).map(String::as_str).collect();
    assert!(failures.is_empty(), "{}\n{} of {} programs failed", failures.join("\n"), failures.len(), outcomes.len());

    let sum = |field: fn(&Counts) -> usize| outcomes.iter().flatten().map(field).sum();
    let all = Counts {
        scalars: sum(|counts| counts.scalars),
        approximate: sum(|counts| counts.approximate),
        copies: sum(|counts| counts.copies),
        changed_as_data: sum(|counts| counts.changed_as_data),
        changed_by_steering: sum(|counts| counts.changed_by_steering),
    };
    println!("{language:?}: {all:?}");
    if outcomes.len() as u64 >= usual_count {
        assert!(all.copies > 0 && all.changed_as_data > 0 && all.changed_by_steering > 0, "{all:?}");
        assert!(all.approximate * 50 < all.scalars, "{all:?}");
    }
}

#[test]
fn in_wgsl() {
    try_programs(Language::Wgsl, EngineChoice::Sim, 60);
}

#[test]
fn in_glsl() {
    try_programs(Language::Glsl, EngineChoice::Sim, 20);
}

#[test]
fn in_slang() {
    try_programs(Language::Slang, EngineChoice::Sim, 12);
}

#[test]
fn in_captures() {
    try_programs(Language::Wgsl, EngineChoice::Gpu, 4);
}
