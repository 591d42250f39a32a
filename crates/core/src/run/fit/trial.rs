//! Short simulated runs of a bare shader, which show how well a guess at its inputs suits it.

use std::collections::BTreeSet;

use crate::base::error::Result;
use crate::base::limits::{Limits, MIB};
use crate::files::FilePath;
use crate::kernel::{SiteKind, Space};
use crate::run::{Options, simulate_once};
use crate::scenario::Scenario;
use crate::scenario::guess::Guess;
use crate::shader::Context;
use crate::sim::Programs;
use crate::trace::{FindingKind, MadeUpInput, Trace};

/// The loop iterations that the threads of a trial may run together.
const ITERATIONS_OF_ALL_THREADS: u32 = 1 << 18;
/// The most iterations that one thread may run, however few threads there are.
const MAX_ITERATIONS: u32 = 1 << 13;
/// A kernel whose loops no input shortens gets this many times more iterations in its last trial.
const LONG_LOOP_FACTOR: u32 = 8;
/// A trial whose steps take more than this is too long to read.
const MAX_TRACE_BYTES: u64 = 32 * MIB;
/// No buffer is lengthened to more than this. An index beyond it comes from a poor guess.
const MAX_BUFFER_BYTES: u64 = 4 * MIB;
/// Longer buffers hold other values, which may lead further still. They are lengthened only this often.
const MAX_GROWTH_ROUNDS: usize = 4;

/// The work that all trials may do together, in steps.
const WORK_BUDGET: usize = 2_000_000;
/// Starting a run costs about as much as this many steps.
const STEPS_PER_RUN: usize = 2000;
/// Filling and copying this many bytes of buffers costs about as much as one step.
const BYTES_PER_STEP: usize = 128;

/// What is wrong with a guess. The fields are in order of weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Faults {
    /// The kernel did not end within the limits of a trial.
    pub is_long: bool,
    /// The kernel has an output, and wrote nothing to it.
    pub is_idle: bool,
    /// The number of arrays that were indexed out of bounds, and of shifts that were too far.
    pub overruns: usize,
    pub races: usize,
}

impl Faults {
    /// Fewer races count only after a change of strides. Any other change may just hide a race that the kernel has.
    pub fn is_better_than(self, other: Self, counts_races: bool) -> bool {
        if counts_races { self < other } else { Self { races: 0, ..self } < Self { races: 0, ..other } }
    }
}

/// What came of a guess.
pub struct Trial {
    pub guess: Guess,
    /// The same guess, with its buffers lengthened.
    pub fitted: Guess,
    pub faults: Faults,
    /// The names of the buffers and fields that the faults rest on.
    pub suspects: BTreeSet<String>,
    /// The loop iterations that each thread was allowed.
    pub iterations: u32,
    /// A loop that rests on made-up inputs used up those iterations.
    pub may_be_endless: bool,
    /// The steps that all waves recorded for each of those iterations. It is at least 1.
    pub steps_per_iteration: u32,
}

/// Runs the trials of one shader.
pub struct Bench<'a> {
    scenario: &'a mut Scenario,
    programs: Programs,
    file: &'a FilePath,
    context: &'a Context<'a>,
    options: Options,
    work: usize,
}

impl<'a> Bench<'a> {
    pub fn new(scenario: &'a mut Scenario, programs: Programs, file: &'a FilePath, context: &'a Context) -> Self {
        let iterations = (ITERATIONS_OF_ALL_THREADS / scenario.kernels[0].debug_info.threads()).min(MAX_ITERATIONS);
        let limits = Limits { iterations, trace_bytes: MAX_TRACE_BYTES, ..Limits::default() };
        Self { scenario, programs, file, context, options: Options { limits, ..Options::default() }, work: 0 }
    }

    pub fn scenario(&self) -> &Scenario {
        self.scenario
    }

    pub fn has_work_left(&self) -> bool {
        self.work < WORK_BUDGET
    }

    pub fn allow_long_loops(&mut self) {
        self.options.limits.iterations *= LONG_LOOP_FACTOR;
    }

    pub fn try_guess(&mut self, guess: Guess) -> Result<Trial> {
        let mut fitted = guess.clone();
        let mut trace = self.run(&fitted)?;
        for _ in 0..MAX_GROWTH_ROUNDS {
            let Some(longer) = self.lengthened(&fitted, &trace) else { break };
            fitted = longer;
            if is_long(&trace) {
                break;
            }
            trace = self.run(&fitted)?;
        }

        let mut faults = Faults { is_long: is_long(&trace), is_idle: is_idle(&trace), ..Faults::default() };
        let mut suspects = BTreeSet::new();
        for finding in &trace.findings {
            match finding.kind {
                FindingKind::OutOfBounds | FindingKind::OversizedShift => faults.overruns += 1,
                FindingKind::DataRace | FindingKind::LockstepRace => faults.races += 1,
                FindingKind::StepLimit => {}
                _ => continue,
            }
            for input in &finding.made_up_inputs {
                if let MadeUpInput::Contents(name) = input {
                    suspects.insert(name.clone());
                }
            }
        }
        // No finding says why a kernel wrote nothing, or why it took so many steps.
        if faults.is_idle || trace.cut.is_some() {
            suspects.extend(trace.resources.iter().map(|resource| resource.name.clone()));
        }

        let iterations = self.options.limits.iterations;
        let mut stopped_loops = trace.findings.iter().filter(|finding| finding.kind == FindingKind::StepLimit);
        let may_be_endless = stopped_loops.any(|finding| !finding.made_up_inputs.is_empty());
        let steps_per_iteration = trace.len() as u32 / iterations + 1;
        Ok(Trial { guess, fitted, faults, suspects, iterations, may_be_endless, steps_per_iteration })
    }

    fn run(&mut self, guess: &Guess) -> Result<Trace> {
        guess.apply(self.scenario, self.file, self.context.files, self.context.limits)?;
        let trace = simulate_once(self.scenario, &self.programs, &self.options, &self.context.progress.silenced())?;
        let bytes: usize = self.scenario.contents.iter().map(Vec::len).sum();
        self.work += STEPS_PER_RUN + trace.len() + bytes / BYTES_PER_STEP;
        Ok(trace)
    }

    /// The guess with each buffer as long as a run needed it to be, unless none can be made longer.
    fn lengthened(&self, guess: &Guess, trace: &Trace) -> Option<Guess> {
        let max_bytes = MAX_BUFFER_BYTES.min(self.context.limits.buffer_bytes / trace.resources.len() as u64);
        let mut longer = guess.clone();
        let mut has_grown = false;
        for buffer in &mut longer.buffers {
            if let Some(&needed) = trace.needed_sizes.get(&buffer.resource)
                && let Some(array) = trace.resources[buffer.resource].layout.runtime_array()
                && needed <= max_bytes
            {
                let len = needed.div_ceil(array.list.stride.into()) as u32;
                has_grown |= len > buffer.len;
                buffer.len = buffer.len.max(len);
            }
        }
        has_grown.then_some(longer)
    }
}

fn is_long(trace: &Trace) -> bool {
    trace.cut.is_some() || trace.findings.iter().any(|finding| finding.kind == FindingKind::StepLimit)
}

fn is_idle(trace: &Trace) -> bool {
    let variables = &trace.kernels[0].variables;
    let writes_buffer = |kind: &SiteKind| match kind {
        SiteKind::Store(access) | SiteKind::Atomic(_, access) => variables[access.variable].space == Space::Buffer,
        _ => false,
    };
    let has_output = trace.kernels[0].sites.iter().any(|site| writes_buffer(&site.kind));
    has_output && !is_long(trace) && !trace.all_steps().any(|step| writes_buffer(&step.site.kind))
}
