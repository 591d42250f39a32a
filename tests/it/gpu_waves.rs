//! Masks, operands, results and source lanes of every wave operation, on both engines.

use crate::engines::Machine::{self, Lavapipe, Simulator};
use crate::engines::{assert_simulator_agrees, kernels, source};
use crate::wave_model::{Numbers, Visit, differences, mask};

const NATIVE: [Machine; 3] = [Lavapipe(4, "native"), Lavapipe(8, "native"), Lavapipe(16, "native")];
const REBUILT: [Machine; 3] = [Lavapipe(4, "rebuilt"), Lavapipe(8, "rebuilt"), Lavapipe(16, "rebuilt")];
const PORTABLE: [Machine; 3] = [Lavapipe(4, "portable"), Lavapipe(8, "portable"), Lavapipe(16, "portable")];
const SIMULATED: [Machine; 6] =
    [Simulator(4), Simulator(8), Simulator(16), Simulator(32), Simulator(64), Simulator(128)];

/// `threads` gives the size of the workgroup and the options that make it so.
fn check(
    kernel: &str,
    machines: &[Machine],
    threads: impl Fn(Machine) -> (usize, &'static str),
    visits: impl Fn(usize, &[usize]) -> Vec<Visit>,
) {
    let folder = kernels();
    for &machine in machines {
        let (threads, options) = threads(machine);
        let (_, steps) = machine.capture(&folder, &format!("{kernel} {options}"));
        let found = differences(&steps, &source(kernel), (threads, machine.wave_size() as usize), &visits);
        assert!(found.is_empty(), "{kernel} on {machine:?}:\n{}", found[..found.len().min(12)].join("\n"));
        if let Lavapipe(..) = machine {
            assert_simulator_agrees(&folder, kernel);
        }
    }
}

/// Text on the line, the operation's name, the bits of its result, its operand and its argument.
type Row = (&'static str, &'static str, i32, Numbers, Numbers);

macro_rules! rows {
    ($($text:literal $name:literal $bits:literal [$($operand:expr),*] [$($argument:expr),*];)*) => {
        vec![$(($text, $name, $bits, vec![$(i128::from($operand)),*], vec![$(i128::from($argument)),*])),*]
    };
}

/// The mask of the lanes that are on, and whose `x` passes a test.
type Ballot<'a> = &'a dyn Fn(&dyn Fn(i128) -> bool) -> Numbers;

/// The `x` with which a thread of the `operations` kernels calls `every` in a turn, if it does.
fn x_of(t: usize, turn: usize) -> Option<i128> {
    let (returned, broke) = (t % 11 == 10, turn >= 2 && t % 4 == 1);
    let skipped = [false, t.is_multiple_of(3), t.is_multiple_of(5), t % 2 == 1][turn];
    (!returned && !broke && !skipped).then_some(((t * 7 + turn * 5) % 23) as i128)
}

fn check_operations(kernel: &str, machines: &[Machine], rows: fn(i128, Ballot) -> Vec<Row>) {
    let threads = |machine: Machine| if machine.wave_size() > 16 { (19 * 9, "-D HEIGHT=9") } else { (19 * 2, "") };
    check(kernel, machines, threads, |thread, wave| {
        let mut visits = Vec::new();
        for (turn, x) in (0..4).filter_map(|turn| Some((turn, x_of(thread, turn)?))) {
            let ballot =
                |test: &dyn Fn(i128) -> bool| mask((0..wave.len()).filter(|&n| x_of(wave[n], turn).is_some_and(test)));
            visits.extend(rows(x, &ballot).into_iter().map(|(text, name, bits, operand, argument)| Visit {
                text: text.into(),
                name,
                when: vec![turn as u32],
                operand,
                bits,
                argument,
            }));
        }
        visits
    });
}

fn in_wgsl_and_glsl(x: i128) -> Vec<Row> {
    let s = x - 11;
    rows! {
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

fn wgsl(x: i128, _: Ballot) -> Vec<Row> {
    let own = rows! {
        "Shuffle(s" "shuffle" -32 [x - 11] [x.pow(6)];
        "quadSwapX(" "quad_swap" 32 [x] [0];
        "quadSwapY(" "quad_swap" 32 [x] [1];
        "subgroupAdd(" "add" -32 [x, x - 11] [];
    };
    [in_wgsl_and_glsl(x), own].concat()
}

fn glsl(x: i128, ballot: Ballot) -> Vec<Row> {
    let (s, odd, part) = (x - 11, ballot(&|other| other % 2 == 1), ballot(&|other| other % 3 == x % 3));
    let own = rows! {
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
        ("InverseBallot(", "inverse_ballot", 1, odd.clone(), vec![]),
        ("BitExtract(", "ballot_bit_extract", 1, odd.clone(), vec![x % 4]),
        ("BallotBitCount(", "ballot_bit_count", 32, odd.clone(), vec![]),
        ("InclusiveBitCount(", "ballot_inclusive_bit_count", 32, odd.clone(), vec![]),
        ("ExclusiveBitCount(", "ballot_exclusive_bit_count", 32, odd, vec![]),
        ("AddNV(", "partitioned_add", 32, vec![x], part.clone()),
        ("MaxNV(", "partitioned_inclusive_max", -32, vec![s], part.clone()),
        ("MulNV(", "partitioned_exclusive_mul", 32, vec![x | 1], part),
    ];
    [in_wgsl_and_glsl(x), own, with_masks].concat()
}

fn slang(x: i128, ballot: Ballot) -> Vec<Row> {
    let (s, part) = (x - 11, ballot(&|other| other % 3 == x % 3));
    let own = rows! {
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
    [own, vec![("let u ", "partitioned_exclusive_add", -32, vec![s, 1], part)]].concat()
}

/// Follows `control_flow.wgsl` for one thread.
fn control_flow(thread: usize, _: &[usize]) -> Vec<Visit> {
    let (t, mut visits) = (thread as u32, Vec::new());
    let mut add = |number: u32, when: &[u32]| {
        let (text, operand) = (format!("subgroupAdd(t + {number})"), vec![(t + number).into()]);
        visits.push(Visit { text, name: "add", when: when.into(), operand, bits: 32, argument: Vec::new() });
    };
    if t % 2 == 0 {
        add(if t % 3 == 0 { 3 } else { 4 }, &[]);
        add(5, &[]);
    }
    match t % 5 {
        0 => add(6, &[]),
        3 if t % 2 == 0 => {}
        3 => add(7, &[]),
        _ => add(8, &[]),
    }
    for i in 0..=t % 4 {
        if (t + i) % 3 != 0 {
            (0..t % 3).for_each(|j| add(9, &[i, j]));
            if t % 7 == i {
                add(10, &[i]);
                break;
            }
        }
        add(11, &[i]);
    }
    if t % 4 < 3 {
        add(if t % 3 == 0 { 1 } else { 2 }, &[t % 4]);
    }
    add(12, &[]);
    if t % 4 != 2 {
        add(13, &[]);
    }
    visits
}

#[test]
fn wgsl_operations() {
    check_operations("operations.wgsl", &[&SIMULATED[..], &NATIVE].concat(), wgsl);
}

#[test]
fn wgsl_operations_on_the_portable_path() {
    check_operations("operations.wgsl", &PORTABLE, wgsl);
}

#[test]
fn glsl_operations() {
    check_operations("operations.comp", &[&SIMULATED[..], &NATIVE, &REBUILT[2..]].concat(), glsl);
}

#[test]
fn slang_operations_on_every_type() {
    check_operations("operations.slang", &[&SIMULATED[..], &NATIVE, &REBUILT[..1]].concat(), slang);
}

#[test]
fn lanes_part_and_meet_as_the_source_says() {
    check("control_flow.wgsl", &[&SIMULATED[..], &NATIVE, &PORTABLE].concat(), |_| (150, ""), control_flow);
}
