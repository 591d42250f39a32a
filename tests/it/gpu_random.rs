//! Random WGSL kernels, on which the GPU and the simulator must agree step for step.
//!
//! `RANDOM_KERNELS=500` tries more seeds than the usual few.

use fastrand::Rng;
use lanescope_core::run::GpuPath;

use crate::engines::{LAVAPIPE_SIZES, Machine, disagreement};
use crate::support::Folder;

const DEFAULT_KERNEL_COUNT: usize = 12;

const PRELUDE: &str = "enable subgroups;
@group(0) @binding(0) var<storage, read_write> results: array<vec4u, 21>;
var<workgroup> tile: array<u32, 21>;
var<private> t: u32;
// A shuffle that is always defined.
fn peer(value: u32, lane: u32) -> u32 {
    let got = subgroupShuffle(value, lane % 16);
    return select(value, got, (subgroupBallot(true).x >> (lane % 16) & 1) == 1);
}
";

/// Every function has a variable of each type, whose name is that type's letter, and an array.
const LOCALS: &str = "var s = i32(u) - 9; var f = f32(u % 7); var b = u % 2 == 0; var v = vec2(u, t); \
                      var w = u64(u) << 30; var a = array(u, t, 3);\n";

/// The expressions of one type. Both lists have "; " between their entries.
struct Expressions {
    letter: char,
    leaves: &'static str,
    /// In a form, `$` and a type's letter stand for another expression of that type.
    forms: &'static str,
}

/// Floats stay small multiples of a quarter, so that no order of operations changes them.
const EXPRESSIONS: [Expressions; 6] = [
    Expressions {
        letter: 'u',
        leaves: "u; t; v.x; v.y; tile[t]; a[t % 3]",
        forms: "($u + $u); ($u * $u); ($u - 5); ($u ^ $u); ($u / $u); ($u % $u); ($u << $u); ($u >> ($u % 4)); u32($s); \
         u32(abs($f)); u32($w >> 20); countOneBits($u); firstLeadingBit($u); countTrailingZeros($u); reverseBits($u); \
         extractBits($u, $u % 40, $u % 40); insertBits($u, $u, $u % 40, $u % 40); dot($v, $v); a[$u % 3]; \
         select($u, $u, $b); subgroupAdd($u); subgroupExclusiveAdd($u); subgroupInclusiveMul($u); subgroupXor($u); \
         subgroupBroadcastFirst($u); subgroupBallot($b).x; peer($u, $u); subgroupOr($u); $v[$u % 2]",
    },
    Expressions {
        letter: 's',
        leaves: "s; i32(t)",
        forms: "($s - $s); ($s * $s); ($s / $s); ($s % $s); (- $s); ($s >> $u); i32($u); i32($f); abs($s); sign($s); \
         min($s, $s); clamp($s, -4, 9); firstLeadingBit($s); subgroupMin($s); subgroupMax($s); subgroupInclusiveAdd($s)",
    },
    Expressions {
        letter: 'f',
        leaves: "f; f32(t)",
        forms: "($f - $f); (f32($s % 50) * 0.25); floor($f); max($f, $f); fract($f); select($f, $f, $b); subgroupMax($f); \
         subgroupExclusiveAdd(f32($u % 9)); subgroupAdd(fract($f))",
    },
    Expressions {
        letter: 'b',
        leaves: "b; (t % 3 == 0); (u % 2 == 1); (t > 6)",
        forms: "($u % 3 == 1); ($u % 5 != 0); ($s < $s); ($f >= $f); ($b && $b); ($b || $b); (!$b); ($b != $b); \
         any($v < $v); subgroupAny($b); subgroupAll($b); subgroupElect()",
    },
    Expressions {
        letter: 'v',
        leaves: "v; v.yx",
        forms: "vec2($u, $u); ($v + $v); ($v * $u); select($v, $v, $b); subgroupMax($v); subgroupAdd($v)",
    },
    Expressions {
        letter: 'w',
        leaves: "w; u64(t)",
        forms: "($w * $w); ($w + u64($u)); ($w << ($u % 64)); max($w, $w); subgroupAdd($w)",
    },
];

const ASSIGNMENTS: &str =
    "u = $u; u += $u; s = $s; f = clamp($f, -99, 99); b = $b; v = $v; v.y = $u; w = $w; tile[t] = $u; a[$u % 3] = $u";

/// Writes the body of one function.
struct Writer<'r> {
    random: &'r mut Rng,
    /// How many helper functions it may call.
    helpers: usize,
    return_statement: &'static str,
}

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Nesting {
    /// How many more blocks may be nested inside it.
    depth: u32,
    in_loop: bool,
}

impl Writer<'_> {
    /// Picks one of the forms, and puts an expression in the place of each `$`.
    fn fill(&mut self, forms: &str, depth: u32) -> String {
        let form = self.random.choice(forms.split("; ").collect::<Vec<_>>()).unwrap();
        let mut pieces = form.split('$');
        let mut text = String::from(pieces.next().unwrap());
        for piece in pieces {
            let mut characters = piece.chars();
            text += &self.expression(characters.next().unwrap(), depth);
            text += characters.as_str();
        }
        text
    }

    fn expression(&mut self, letter: char, depth: u32) -> String {
        let Expressions { leaves, forms, .. } = EXPRESSIONS.iter().find(|of_type| of_type.letter == letter).unwrap();
        if depth == 0 || self.random.u32(..4) == 0 { self.fill(leaves, 0) } else { self.fill(forms, depth - 1) }
    }

    /// The statements of a block inside one that stands at `outer`.
    fn block(&mut self, outer: Nesting) -> String {
        let nesting = Nesting { depth: outer.depth - 1, ..outer };
        (0..self.random.u32(1..=3)).map(|_| self.statement(nesting) + "\n").collect()
    }

    fn statement(&mut self, nesting: Nesting) -> String {
        let condition = self.expression('b', 2);
        let number = self.expression('u', 1);
        let counter = format!("i{}", nesting.depth);
        let as_loop = Nesting { in_loop: true, ..nesting };

        // The first four kinds have blocks inside them.
        let first_kind = if nesting.depth == 0 { 4 } else { 0 };
        match self.random.u32(first_kind..10) {
            0 => format!("if {condition} {{\n{}}} else {{\n{}}}", self.block(nesting), self.block(nesting)),
            1 => {
                let body = self.block(as_loop);
                format!("for (var {counter} = {number} % 3; {counter} < 3; {counter}++) {{\n{body}}}")
            }
            2 => {
                let body = self.block(as_loop);
                let continuing = format!("continuing {{ {counter}++; break if {counter} > 2 || {condition}; }}");
                format!("{{ var {counter} = 0; loop {{\n{body}{continuing} }} }}")
            }
            3 => {
                let case = self.block(nesting);
                let default = self.block(nesting);
                format!("switch {number} % 3 {{ case 1 {{\n{case}}} default {{\n{default}}} }}")
            }
            4 if nesting.in_loop => format!("if {condition} {{ break; }}"),
            5 if nesting.in_loop => format!("if {condition} {{ continue; }}"),
            6 if self.random.bool() => format!("if {condition} && t % 3 == 1 {{ {} }}", self.return_statement),
            7 if self.helpers > 0 && nesting.depth == 0 => {
                format!("u += helper{}({number});", self.random.usize(..self.helpers))
            }
            _ => self.fill(ASSIGNMENTS, 3) + ";",
        }
    }
}

fn kernel(seed: u64) -> String {
    let random = &mut Rng::with_seed(seed);
    let mut writer = Writer { random, helpers: 0, return_statement: "return u;" };
    let helper = writer.statement(Nesting { depth: 1, in_loop: false }) + "\n";
    let mut writer = Writer { random, helpers: 1, return_statement: "return;" };
    let main: String = (0..4).map(|_| writer.statement(Nesting { depth: 2, in_loop: false }) + "\n").collect();
    format!(
        "{PRELUDE}fn helper0(given: u32) -> u32 {{\nvar u = given; {LOCALS}{helper}return u + v.y;\n}}\n\
         @compute @workgroup_size(21) fn main(@builtin(local_invocation_index) thread: u32) {{\n\
         t = thread; var u = t * 7 + 1; {LOCALS}{main}\
         results[t] = vec4(u + v.x + a[1], u32(s) + v.y, u32(abs(f)) + u32(b), u32(w >> 16) + tile[t]);\n}}\n"
    )
}

#[test]
fn the_engines_agree_on_random_kernels() {
    let count = std::env::var("RANDOM_KERNELS").map_or(DEFAULT_KERNEL_COUNT, |count| count.parse().unwrap());
    let paths = [GpuPath::Native, GpuPath::Portable].into_iter();
    let machines = paths.flat_map(|path| LAVAPIPE_SIZES.map(|wave_size| Machine::Lavapipe { wave_size, path }));

    let mut failures = Vec::new();
    for (seed, machine) in (0..).zip(machines.cycle()).take(count) {
        let shader = kernel(seed);
        let folder = Folder::with(&[("random.wgsl", &shader)]);
        machine.record(&folder, "random.wgsl");
        if let Some(difference) = disagreement(&folder, "random.wgsl") {
            let kept_copy = format!("{}/random_{seed}.wgsl", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&kept_copy, shader).unwrap();
            failures.push(format!("{kept_copy} on {machine:?}:\n{difference}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
