//! State at the steps of a trace that is long enough to need its indexes, against the kernel worked out in Rust.

use crate::run::{EngineChoice, Options, Runner};
use lanescope_core::base::progress::Progress;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::scenario::PassId;
use lanescope_core::trace::Step;
use lanescope_core::values::lanes::Lane;
use lanescope_core::values::scalar::Scalar;

const ROUNDS: u32 = 3000;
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

#[test]
fn memory_and_variables_are_right_in_every_round() {
    let origin = FilePath::Disk("k.wgsl".into());
    let options = Options { engine: EngineChoice::Sim, wave_size: Some(4), ..Options::default() };
    let files = Files::with_edits([(origin.clone(), KERNEL.into())].into());
    let trace = Runner::new(None).open(&origin, &files, &options, &Progress::default()).unwrap();
    let variable = |name: &str| trace.debug_info(PassId(0)).variables().find(|(_, own)| own.name == name).unwrap().0;
    let barriers: Vec<Step> = trace.all_steps().filter(|step| step.site.kind.is_workgroup_barrier()).collect();
    assert_eq!(barriers.len(), ROUNDS as usize);

    let (mut cells, mut total, mut slots, mut rare) = ([0; 200], 0, [[9; 4]; 4], [1; 4]);
    for (step, round) in barriers.iter().zip(0u64..) {
        for t in 0..4 {
            cells[((round * 7 + t * 50) % 200) as usize] = round;
            total += round + t;
            slots[t as usize][if round == 5 && t == 0 { 3 } else { round as usize % 3 }] = round + t;
            if round == 5 || t > 0 {
                rare[t as usize] = round * t + 2;
            }
        }
        let read = |name: &str, words: u32| -> Vec<u64> {
            let memory = trace.memory(trace.region(PassId(0), variable(name)).unwrap(), step.wave_id, step.index);
            (0..words).map(|word| memory.read(word * 4, Scalar::U32).unwrap().number.bits).collect()
        };
        assert_eq!((read("cells", 200), read("total", 1)), (cells.into(), vec![total]), "round {round}");
        let held = |name: &str, leaf: usize| {
            let local = trace.local(step.wave_id, variable(name), step.index);
            [0, 1, 2, 3].map(|lane| local.get(Lane(lane), leaf).unwrap().0.number.bits)
        };
        assert_eq!(held("rare", 0), rare, "round {round}");
        (0..4).for_each(|slot| assert_eq!(held("slots", slot), slots.map(|own| own[slot]), "round {round}"));
    }
}
