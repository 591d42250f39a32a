//! Random WGSL kernels, on which the GPU and the simulator must agree step for step.
//!
//! `RANDOM_KERNELS=500` tries more seeds than the usual few.

use fastrand::Rng;

use crate::engines::Machine::Lavapipe;
use crate::engines::disagreement;
use crate::support::Folder;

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

const LOCALS: &str = "var s = i32(u) - 9; var f = f32(u % 7); var b = u % 2 == 0; var v = vec2(u, t); \
                      var w = u64(u) << 30; var a = array(u, t, 3);\n";

/// By type, the leaves and then the forms of an expression. `$` and a type's letter stand for another expression.
/// Floats stay small multiples of a quarter, so that no order of operations changes them.
const EXPRESSIONS: [(char, &str, &str); 6] = [
    (
        'u',
        "u; t; v.x; v.y; tile[t]; a[t % 3]",
        "($u + $u); ($u * $u); ($u - 5); ($u ^ $u); ($u / $u); ($u % $u); ($u << $u); ($u >> ($u % 4)); u32($s); \
         u32(abs($f)); u32($w >> 20); countOneBits($u); firstLeadingBit($u); countTrailingZeros($u); reverseBits($u); \
         extractBits($u, $u % 40, $u % 40); insertBits($u, $u, $u % 40, $u % 40); dot($v, $v); a[$u % 3]; \
         select($u, $u, $b); subgroupAdd($u); subgroupExclusiveAdd($u); subgroupInclusiveMul($u); subgroupXor($u); \
         subgroupBroadcastFirst($u); subgroupBallot($b).x; peer($u, $u); subgroupOr($u); $v[$u % 2]",
    ),
    (
        's',
        "s; i32(t)",
        "($s - $s); ($s * $s); ($s / $s); ($s % $s); (- $s); ($s >> $u); i32($u); i32($f); abs($s); sign($s); \
         min($s, $s); clamp($s, -4, 9); firstLeadingBit($s); subgroupMin($s); subgroupMax($s); subgroupInclusiveAdd($s)",
    ),
    (
        'f',
        "f; f32(t)",
        "($f - $f); (f32($s % 50) * 0.25); floor($f); max($f, $f); fract($f); select($f, $f, $b); subgroupMax($f); \
         subgroupExclusiveAdd(f32($u % 9)); subgroupAdd(fract($f))",
    ),
    (
        'b',
        "b; (t % 3 == 0); (u % 2 == 1); (t > 6)",
        "($u % 3 == 1); ($u % 5 != 0); ($s < $s); ($f >= $f); ($b && $b); ($b || $b); (!$b); ($b != $b); \
         any($v < $v); subgroupAny($b); subgroupAll($b); subgroupElect()",
    ),
    ('v', "v; v.yx", "vec2($u, $u); ($v + $v); ($v * $u); select($v, $v, $b); subgroupMax($v); subgroupAdd($v)"),
    ('w', "w; u64(t)", "($w * $w); ($w + u64($u)); ($w << ($u % 64)); max($w, $w); subgroupAdd($w)"),
];

const ASSIGNMENTS: &str =
    "u = $u; u += $u; s = $s; f = clamp($f, -99, 99); b = $b; v = $v; v.y = $u; w = $w; tile[t] = $u; a[$u % 3] = $u";

struct Writer {
    random: Rng,
    /// The functions that may be called.
    functions: usize,
    /// The statement that leaves the function.
    leave: &'static str,
}

impl Writer {
    fn fill(&mut self, forms: &str, depth: u32) -> String {
        let mut parts = self.random.choice(forms.split("; ").collect::<Vec<_>>()).unwrap().split('$');
        let first = String::from(parts.next().unwrap());
        parts.fold(first, |text, part| text + &self.expression(part.as_bytes()[0].into(), depth) + &part[1..])
    }

    fn expression(&mut self, ty: char, depth: u32) -> String {
        let (_, leaves, forms) = EXPRESSIONS.iter().find(|(letter, ..)| *letter == ty).unwrap();
        if depth == 0 || self.random.u32(..4) == 0 { self.fill(leaves, 0) } else { self.fill(forms, depth - 1) }
    }

    fn block(&mut self, depth: u32, in_loop: bool) -> String {
        (0..self.random.u32(1..=3)).map(|_| self.statement(depth, in_loop) + "\n").collect()
    }

    fn statement(&mut self, depth: u32, in_loop: bool) -> String {
        let (test, number, i) = (self.expression('b', 2), self.expression('u', 1), format!("i{depth}"));
        let (kind, functions) = (self.random.u32(if depth == 0 { 4..10 } else { 0..10 }), self.functions);
        let mut inner = |in_loop| self.block(depth - 1, in_loop);
        match kind {
            0 => format!("if {test} {{\n{}}} else {{\n{}}}", inner(in_loop), inner(in_loop)),
            1 => format!("for (var {i} = {number} % 3; {i} < 3; {i}++) {{\n{}}}", inner(true)),
            2 => format!(
                "{{ var {i} = 0; loop {{\n{}continuing {{ {i}++; break if {i} > 2 || {test}; }} }} }}",
                inner(true)
            ),
            3 => format!("switch {number} % 3 {{ case 1 {{\n{}}} default {{\n{}}} }}", inner(in_loop), inner(in_loop)),
            4 if in_loop => format!("if {test} {{ break; }}"),
            5 if in_loop => format!("if {test} {{ continue; }}"),
            6 if self.random.bool() => format!("if {test} && t % 3 == 1 {{ {} }}", self.leave),
            7 if functions > 0 && depth == 0 => format!("u += helper{}({number});", self.random.usize(..functions)),
            _ => self.fill(ASSIGNMENTS, 3) + ";",
        }
    }
}

fn kernel(seed: u64) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), functions: 0, leave: "return u;" };
    let helper = writer.statement(1, false) + "\n";
    (writer.functions, writer.leave) = (1, "return;");
    let main: String = (0..4).map(|_| writer.statement(2, false) + "\n").collect();
    format!(
        "{PRELUDE}fn helper0(given: u32) -> u32 {{\nvar u = given; {LOCALS}{helper}return u + v.y;\n}}\n\
         @compute @workgroup_size(21) fn main(@builtin(local_invocation_index) thread: u32) {{\n\
         t = thread; var u = t * 7 + 1; {LOCALS}{main}\
         results[t] = vec4(u + v.x + a[1], u32(s) + v.y, u32(abs(f)) + u32(b), u32(w >> 16) + tile[t]);\n}}\n"
    )
}

#[test]
fn the_engines_agree_on_random_kernels() {
    let count = std::env::var("RANDOM_KERNELS").map_or(12, |count| count.parse().unwrap());
    let differs = |seed: u64| {
        let machine = Lavapipe([4, 8, 16][seed as usize % 3], ["native", "portable"][seed as usize / 3 % 2]);
        let folder = Folder::with(&[("random.wgsl", &kernel(seed))]);
        machine.capture(&folder, "random.wgsl");
        disagreement(&folder, "random.wgsl").map(|how| {
            let kept = format!("{}/random_{seed}.wgsl", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&kept, kernel(seed)).unwrap();
            format!("{kept} on {machine:?}:\n{how}")
        })
    };
    let failures: Vec<String> = (0..count).filter_map(differs).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
