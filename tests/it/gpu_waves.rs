//! Every wave operation has the masks, operands, results and source lanes that `wave_model` works out, on both engines.

use lanescope_core::run::GpuPath;

use crate::engines::{LAVAPIPE_SIZES, Machine, assert_simulator_agrees, kernels, source};
use crate::lesson_files::WAVE_SIZES;
use crate::wave_model::{Numbers, Visit, Workgroup, differences, mask};

/// The `operations` kernels call their function `every` in a loop of this many turns.
const TURNS: usize = 4;
/// The width of their workgroups.
const WIDTH: usize = 19;

fn lavapipe(path: GpuPath) -> Vec<Machine> {
    LAVAPIPE_SIZES.map(|wave_size| Machine::Lavapipe { wave_size, path }).into()
}

/// The simulator and lavapipe, each at all its wave sizes.
fn both_engines() -> Vec<Machine> {
    [WAVE_SIZES.map(Machine::Simulator).into(), lavapipe(GpuPath::Native)].concat()
}

/// Runs a kernel with a workgroup of the given size, and compares its wave operations with the model's. `visits`
/// gives the operations that a thread reaches, from its index and those of its wave.
fn check(
    kernel: &str,
    options: &str,
    machine: Machine,
    threads: usize,
    visits: impl Fn(usize, &[usize]) -> Vec<Visit>,
) {
    let folder = kernels();
    let steps = machine.record(&folder, &format!("{kernel} {options}")).steps;
    let workgroup = Workgroup { threads, wave_size: machine.wave_size() as usize };
    let mut found = differences(&steps, &source(kernel), workgroup, visits);
    found.truncate(12);
    assert!(found.is_empty(), "{kernel} on {machine:?}:\n{}", found.join("\n"));
    if let Machine::Lavapipe { .. } = machine {
        assert_simulator_agrees(&folder, kernel);
    }
}

/// A visit outside any loop. [`Visit`] explains the parameters.
fn visit(text: &str, name: &'static str, bits: i32, operand: Numbers, argument: Numbers) -> Visit {
    Visit { text: text.into(), name, when: Vec::new(), operand, bits, argument }
}

/// A table of visits. A row has text on the line, the operation's name, the bits of its result, its operand and its
/// argument.
macro_rules! visits {
    ($($text:literal $name:literal $bits:literal [$($operand:expr),*] [$($argument:expr),*];)*) => {
        vec![$(visit($text, $name, $bits, vec![$(i128::from($operand)),*], vec![$(i128::from($argument)),*])),*]
    };
}

/// The `x` with which a thread of the `operations` kernels calls `every` in a turn, if it does.
fn x_of(thread: usize, turn: usize) -> Option<i128> {
    let has_returned = thread % 11 == 10;
    let has_left_the_loop = turn >= 2 && thread % 4 == 1;
    let skips_the_turn = match turn {
        0 => false,
        1 => thread.is_multiple_of(3),
        2 => thread.is_multiple_of(5),
        _ => thread % 2 == 1,
    };
    if has_returned || has_left_the_loop || skips_the_turn {
        return None;
    }
    Some(((thread * 7 + turn * 5) % 23) as i128)
}

/// The mask of the active lanes whose `x` passes a test. `wave` has the `x` of each lane that is active.
fn ballot(wave: &[Option<i128>], test: impl Fn(i128) -> bool) -> Numbers {
    mask((0..wave.len()).filter(|&lane| wave[lane].is_some_and(&test)))
}

/// Checks one of the `operations` kernels. `every` is the model of its function of that name.
fn check_operations(kernel: &str, machines: &[Machine], every: impl Fn(i128, &[Option<i128>]) -> Vec<Visit>) {
    let visits = |thread: usize, wave: &[usize]| {
        let mut visits = Vec::new();
        for turn in 0..TURNS {
            let Some(x) = x_of(thread, turn) else { continue };
            let wave: Vec<Option<i128>> = wave.iter().map(|&other| x_of(other, turn)).collect();
            visits.extend(every(x, &wave).into_iter().map(|visit| Visit { when: vec![turn as u32], ..visit }));
        }
        visits
    };
    for &machine in machines {
        // Large waves need a larger workgroup for there to be more than one of them.
        if machine.wave_size() > 16 {
            check(kernel, "-D HEIGHT=9", machine, WIDTH * 9, visits);
        } else {
            check(kernel, "", machine, WIDTH * 2, visits);
        }
    }
}

/// The operations that both `operations.wgsl` and `operations.comp` have. The variables are named as in the kernels.
fn in_wgsl_and_glsl(x: i128) -> Vec<Visit> {
    let s = x - 11;
    visits! {
        "subgroupElect(" "elect" 1 [] [];
        "subgroupAll(" "all" 1 [x > 2] [];
        "subgroupAny(" "any" 1 [x > 20] [];
        "subgroupBallot(" "ballot" 32 [x % 2] [];
        "BroadcastFirst(" "broadcast_first" 32 [x] [];
        "subgroupBroadcast(" "broadcast" 32 [x] [2];
        "Shuffle(x" "shuffle" 32 [x] [x % 9];
        "ShuffleUp(" "shuffle_up" 32 [x] [2];
        "ShuffleDown(" "shuffle_down" 32 [x] [3];
        "ShuffleXor(" "shuffle_xor" 32 [x] [5];
        "uadBroadcast(" "quad_broadcast" 32 [x] [1];
        "SwapDiagonal(" "quad_swap" 32 [x] [2];
        "subgroupMul(" "mul" 32 [x | 1] [];
        "subgroupMin(" "min" -32 [s] [];
        "subgroupMax(" "max" 32 [x] [];
        "subgroupAnd(" "and" 32 [x | 8] [];
        "subgroupOr(" "or" 32 [x] [];
        "subgroupXor(" "xor" 32 [x] [];
        "InclusiveAdd(" "inclusive_add" -32 [s] [];
        "InclusiveMul(" "inclusive_mul" 32 [x | 1] [];
        "ExclusiveAdd(" "exclusive_add" 32 [x] [];
        "ExclusiveMul(" "exclusive_mul" 32 [x | 1] [];
    }
}

fn wgsl(x: i128, _: &[Option<i128>]) -> Vec<Visit> {
    let own = visits! {
        "Shuffle(s" "shuffle" -32 [x - 11] [x.pow(6)];
        "quadSwapX(" "quad_swap" 32 [x] [0];
        "quadSwapY(" "quad_swap" 32 [x] [1];
        "subgroupAdd(" "add" -32 [x, x - 11] [];
    };
    [in_wgsl_and_glsl(x), own].concat()
}

fn glsl(x: i128, wave: &[Option<i128>]) -> Vec<Visit> {
    let s = x - 11;
    let odd = ballot(wave, |other| other % 2 == 1);
    let part = ballot(wave, |other| other % 3 == x % 3);
    let own = visits! {
        "AllEqual(" "all_equal" 1 [x / 20] [];
        "FindLSB(" "ballot_find_lsb" 32 [x % 7 * 2 + 2, 0, 0, 0] [];
        "FindMSB(" "ballot_find_msb" 32 [x % 7 + 1, 0, 0, 0] [];
        "SwapHorizontal(" "quad_swap" 32 [x] [0];
        "SwapVertical(" "quad_swap" 32 [x] [1];
        "subgroupAdd(" "add" 32 [x] [];
        "InclusiveMin(" "inclusive_min" 32 [x] [];
        "InclusiveMax(" "inclusive_max" -32 [s] [];
        "InclusiveXor(" "inclusive_xor" 32 [x] [];
        "ExclusiveMin(" "exclusive_min" -32 [s] [];
        "ExclusiveMax(" "exclusive_max" -32 [s] [];
        "ExclusiveAnd(" "exclusive_and" 32 [x | 8] [];
        "ExclusiveOr(" "exclusive_or" 32 [x] [];
        "ClusteredAdd(" "clustered_add 2" 32 [x] [];
        "ClusteredMin(" "clustered_min 4" -32 [s] [];
        "PartitionNV(" "match" 32 [x % 3] [];
    };
    let with_masks = vec![
        visit("InverseBallot(", "inverse_ballot", 1, odd.clone(), vec![]),
        visit("BitExtract(", "ballot_bit_extract", 1, odd.clone(), vec![x % 4]),
        visit("BallotBitCount(", "ballot_bit_count", 32, odd.clone(), vec![]),
        visit("InclusiveBitCount(", "ballot_inclusive_bit_count", 32, odd.clone(), vec![]),
        visit("ExclusiveBitCount(", "ballot_exclusive_bit_count", 32, odd, vec![]),
        visit("AddNV(", "partitioned_add", 32, vec![x], part.clone()),
        visit("MaxNV(", "partitioned_inclusive_max", -32, vec![s], part.clone()),
        visit("MulNV(", "partitioned_exclusive_mul", 32, vec![x | 1], part),
    ];
    [in_wgsl_and_glsl(x), own, with_masks].concat()
}

fn slang(x: i128, wave: &[Option<i128>]) -> Vec<Visit> {
    let s = x - 11;
    let part = ballot(wave, |other| other % 3 == x % 3);
    let own = visits! {
        "let a " "rotate" 32 [x] [3];
        "let b " "clustered_rotate 4" 32 [x] [1];
        "let c " "quad_any" 1 [x > 17] [];
        "let d " "quad_all" 1 [x > 4] [];
        "let e " "add" 8 [x * 9] [];
        "let f " "min" -8 [s] [];
        "let g " "exclusive_add" -16 [s * 2000] [];
        "let h " "max" 16 [x * 2900] [];
        "let i " "exclusive_add" 64 [x * 0x1_F000_0001] [];
        "let j " "min" -64 [s * 0x1_0000_0001] [];
        "let k " "add" -32 [s] [];
        "let l " "exclusive_add" -32 [s] [];
        "let m " "max" -32 [s] [];
        "let n " "shuffle" -32 [s] [x % 4];
        "let o " "broadcast_first" 1 [x > 9] [];
        "let p " "shuffle" -32 [s, 1, -s] [x % 4];
        "let q " "all_equal" 1 [1, x / 20] [];
        "let part " "match" 32 [(x % 3) << 32] [];
        "let v " "rotate" -64 [s * 0x1_0000_0001] [1];
    };
    [own, vec![visit("let u ", "partitioned_exclusive_add", -32, vec![s, 1], part)]].concat()
}

/// Follows `control_flow.wgsl` for one thread.
fn control_flow(thread: usize, _: &[usize]) -> Vec<Visit> {
    let t = thread as u32;
    let mut visits = Vec::new();
    let mut add = |number: u32, when: &[u32]| {
        let text = format!("subgroupAdd(t + {number})");
        visits.push(Visit { when: when.into(), ..visit(&text, "add", 32, vec![(t + number).into()], Vec::new()) });
    };
    if t.is_multiple_of(2) {
        add(if t.is_multiple_of(3) { 3 } else { 4 }, &[]);
        add(5, &[]);
    }
    match t % 5 {
        0 => add(6, &[]),
        3 if t.is_multiple_of(2) => {}
        3 => add(7, &[]),
        _ => add(8, &[]),
    }
    for i in 0..=t % 4 {
        if !(t + i).is_multiple_of(3) {
            for j in 0..t % 3 {
                add(9, &[i, j]);
            }
            if t % 7 == i {
                add(10, &[i]);
                break;
            }
        }
        add(11, &[i]);
    }
    if t % 4 < 3 {
        add(if t.is_multiple_of(3) { 1 } else { 2 }, &[t % 4]);
    }
    add(12, &[]);
    if t % 4 != 2 {
        add(13, &[]);
    }
    visits
}

#[test]
fn the_operations_of_wgsl_follow_the_model() {
    check_operations("operations.wgsl", &both_engines(), wgsl);
}

#[test]
fn the_operations_of_wgsl_follow_the_model_on_the_portable_path() {
    check_operations("operations.wgsl", &lavapipe(GpuPath::Portable), wgsl);
}

#[test]
fn the_operations_of_glsl_follow_the_model() {
    check_operations("operations.comp", &both_engines(), glsl);
    check_operations("operations.comp", &[Machine::Lavapipe { wave_size: 16, path: GpuPath::Rebuilt }], glsl);
}

#[test]
fn the_operations_of_slang_follow_the_model_for_every_type() {
    check_operations("operations.slang", &both_engines(), slang);
    check_operations("operations.slang", &[Machine::Lavapipe { wave_size: 4, path: GpuPath::Rebuilt }], slang);
}

#[test]
fn lanes_diverge_and_reconverge_as_the_source_says() {
    for machine in [both_engines(), lavapipe(GpuPath::Portable)].concat() {
        check("control_flow.wgsl", "", machine, 150, control_flow);
    }
}
