//! Checks memory and variables throughout a trace that is long enough to need its indexes, against a model in Rust.

use lanescope_core::base::progress::Progress;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::kernel::VariableId;
use lanescope_core::run::{EngineChoice, Options};
use lanescope_core::trace::{Step, Trace};
use lanescope_core::values::lanes::Lane;
use lanescope_core::values::scalar::Scalar;

use crate::run::Runner;

const ROUNDS: usize = 3000;
/// Lane 0 sets `rare` and `slots[3]` only in round 5, so those must be found far back.
const KERNEL: &str = "@group(0) @binding(0) var<storage, read_write> cells: array<u32, 200>;
var<workgroup> total: atomic<u32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
    var slots = array(9u, 9u, 9u, 9u);
    var rare = 1u;
    for (var round = 0u; round < 3000; round++) {
        cells[(round * 7 + t * 50) % 200] = round;
        atomicAdd(&total, round + t);
        slots[select(round % 3, 3u, round == 5 && t == 0)] = round + t;
        if round == 5 || t > 0 { rare = round * t + 2; }
        workgroupBarrier();
    }
}";

/// The kernel's variables. A local has a value for each thread.
struct Model {
    cells: [usize; 200],
    total: usize,
    slots: [[usize; 4]; 4],
    rare: [usize; 4],
}

impl Model {
    fn run_round(&mut self, round: usize) {
        for t in 0..4 {
            self.cells[(round * 7 + t * 50) % 200] = round;
            self.total += round + t;
            let slot = if round == 5 && t == 0 { 3 } else { round % 3 };
            self.slots[slot][t] = round + t;
            if round == 5 || t > 0 {
                self.rare[t] = round * t + 2;
            }
        }
    }
}

fn simulate() -> Trace {
    let file = FilePath::Disk("k.wgsl".into());
    let options = Options { engine: EngineChoice::Sim, wave_size: Some(4), ..Options::default() };
    let files = Files::with_edits([(file.clone(), KERNEL.into())].into());
    Runner::new(None).open(&file, &files, &options, &Progress::default()).unwrap()
}

fn variable(step: &Step, name: &str) -> VariableId {
    let position = step.debug_info.variables.iter().position(|variable| variable.name == name);
    VariableId::new(position.unwrap())
}

fn words_in_memory(trace: &Trace, step: &Step, name: &str, count: u32) -> Vec<usize> {
    let region = trace.region(step.wave.pass, variable(step, name)).unwrap();
    let memory = trace.memory(region, step.wave_id, step.index);
    (0..count).map(|word| memory.read(word * 4, Scalar::U32).unwrap().number.bits as usize).collect()
}

fn scalar_in_each_lane(trace: &Trace, step: &Step, name: &str, nth: usize) -> Vec<usize> {
    let local = trace.local(step.wave_id, variable(step, name), step.index);
    (0..4).map(|lane| local.value(Lane(lane), nth).unwrap().reading.number.bits as usize).collect()
}

#[test]
fn memory_and_variables_are_right_in_every_round() {
    let trace = simulate();
    let barriers: Vec<Step> = trace.all_steps().filter(|step| step.site.kind.is_workgroup_barrier()).collect();
    assert_eq!(barriers.len(), ROUNDS);

    let mut model = Model { cells: [0; 200], total: 0, slots: [[9; 4]; 4], rare: [1; 4] };
    for (round, step) in barriers.iter().enumerate() {
        model.run_round(round);
        assert_eq!(words_in_memory(&trace, step, "cells", 200), model.cells, "round {round}");
        assert_eq!(words_in_memory(&trace, step, "total", 1), [model.total], "round {round}");
        assert_eq!(scalar_in_each_lane(&trace, step, "rare", 0), model.rare, "round {round}");
        for (slot, expected) in model.slots.iter().enumerate() {
            assert_eq!(scalar_in_each_lane(&trace, step, "slots", slot), expected, "round {round}");
        }
    }
}
