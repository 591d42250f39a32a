//! Tests of the whole simulator, on modules that are built by hand. This file runs them.

mod atomics;
mod iteration_budget;
mod reconvergence;
mod scheduler;
mod undefined_values;
mod wave_operations;

use std::collections::BTreeMap;
use std::sync::Arc;

use rspirv::spirv::{Op, Word};
use serde_json::json;

use super::{LaneOrder, Programs, Schedule, Settings, Simulator};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::progress::Progress;
use crate::files::{FilePath, Files};
use crate::kernel::test_module::{Array, TestModule, plain_input};
use crate::kernel::{self, Kernel, LanguageRules};
use crate::run::{Options, execute};
use crate::scenario::{self, Overrides, Scenario};
use crate::shader::{Compile, Context, Request};
use crate::trace::{FindingKind, Trace};

const SCHEDULES: [Schedule; 4] = [Schedule::Forward, Schedule::Reverse, Schedule::Random(1), Schedule::Random(2)];

/// How a module is run.
#[derive(Clone, Copy)]
struct Setup {
    wave_size: u32,
    lane_order: LaneOrder,
    schedule: Schedule,
    workgroups: u32,
    /// Each buffer starts as this many zeros.
    buffer_len: usize,
    iteration_budget: u32,
    rules: LanguageRules,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            wave_size: 4,
            lane_order: LaneOrder::Linear,
            schedule: Schedule::Forward,
            workgroups: 1,
            buffer_len: 4,
            iteration_budget: 1000,
            rules: LanguageRules::default(),
        }
    }
}

impl Setup {
    fn run(self, module: TestModule) -> Trace {
        let kernel = kernel::read(&kernel::ReadRequest { rules: self.rules, ..plain_input(&module.finish()) }).unwrap();
        let scenario = self.scenario(kernel);

        let Self { wave_size, lane_order, schedule, .. } = self;
        let settings = Settings { wave_size, live_lanes: wave_size, lane_order, schedule };
        let programs = Programs::new(&scenario).unwrap();
        let mut simulator = Simulator::new(&programs, settings);
        let limits = Limits { iterations: self.iteration_budget, ..Limits::default() };
        execute(&mut simulator, &scenario, &Options { limits, ..Options::default() }, &Progress::default()).unwrap()
    }

    /// A scenario with one pass of the kernel.
    fn scenario(self, kernel: Kernel) -> Scenario {
        let mut text = json!({ "shader": "k.spv", "workgroups": self.workgroups, "buffers": {} });
        for (_, buffer) in kernel.debug_info.buffers() {
            text["buffers"][&buffer.name] = json!(vec![0; self.buffer_len]);
        }

        let path = FilePath::BuiltIn("s.json".into());
        let texts = BTreeMap::from([(path.clone(), text.to_string()), (path.sibling("k.spv"), String::new())]);
        let files = Files::with_edits(texts);
        let context = Context { files: &files, limits: &Limits::default(), progress: &Progress::default() };
        scenario::load(&path, &Overrides::default(), &mut Precompiled(Arc::new(kernel)), &context).unwrap()
    }
}

/// A compiler that answers every request with one kernel.
struct Precompiled(Arc<Kernel>);

impl Compile for Precompiled {
    fn kernel(&mut self, _: &Request, _: &Context) -> Result<Arc<Kernel>> {
        Ok(self.0.clone())
    }
}

/// What a buffer holds after the run.
fn output(trace: &Trace, name: &str) -> Vec<u32> {
    let view = trace.views().into_iter().find(|view| view.name == name).unwrap();
    let (words, _) = trace.output(view.buffer).as_chunks();
    words.iter().copied().map(u32::from_le_bytes).collect()
}

fn findings(trace: &Trace) -> Vec<FindingKind> {
    trace.findings.iter().map(|finding| finding.kind).collect()
}

/// Adds `out[thread] = value`, where `out` is a new buffer.
fn store_output(module: &TestModule, value: Word) {
    module.store(module.element(module.buffer("out"), module.thread()), value);
}

/// Adds a loop that polls an element until it is not zero.
fn wait_for_flag(module: &TestModule, flags: Array) {
    let is_clear = || module.equals(module.atomic(Op::AtomicLoad, module.element(flags, module.uint(0)), &[]), 0);
    module.while_loop(is_clear, |_| {});
}

/// Ends the loop of [`wait_for_flag`].
fn set_flag(module: &TestModule, flags: Array) {
    module.atomic(Op::AtomicExchange, module.element(flags, module.uint(0)), &[module.uint(1)]);
}
