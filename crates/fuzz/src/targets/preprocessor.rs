//! WGSL with directives, and WESL. An input is a shader and a second file, which the shader may include or import.

use fastrand::Rng;
use lanescope_core::base::error::Result;

use crate::mutate;
use crate::sandbox::{Sandbox, simulate_and_report};
use crate::target::Target;

/// It parts the shader from the second file.
const SEPARATOR: char = '~';

const DIRECTIVES: &str = "#include \"part.wgsl\"
#define JOIN(a, b) a ## b
#define CALL(f, ...) f(__VA_ARGS__)
#if defined(SIZE) && SIZE * 2 >= (1 << 3) ? 1 : 0
#define STEP JOIN(2, u)
#elif 0
#error too small
#else ifdef OTHER
#endif
@group(0) @binding(0) var<storage, read_write> o: array<u32>;
@compute @workgroup_size(#{SIZE}) fn main(@builtin(local_invocation_index) t: u32) {
    for (var i = 0u; i < SIZE; i++) { o[t] += CALL(max, twice(t), \
        STEP); }
}
~#pragma once
#ifndef SIZE
#define SIZE 4
#endif
enable subgroups;
fn twice(x: u32) -> u32 { let größe = 2 * x; return größe; }";

const WESL: &str = "import package::part::{twice as double, Pair};
@if(FAR) import far::away;
@if(!FAR) { const A = 1u; @group(0) @binding(0) var<storage, read_write> o: array<u32>; }
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
    @if(FAR && true) { let p = away(); } @elif(false) return; @else { let p = Pair(A); }
    switch t { @if(FAR) case 1: {} default: { o[t] = double(p.a) + super::part::A; } }
}
~@publish import package::k::A;
struct Pair { a: u32, @if(FAR) b: array<u32, 2> }
fn twice(@if(FAR) y: f32, x: u32) -> u32 { while x > 9 {} return 2 * x; }";

const NAGA_OIL: &str = "#import game::part::{
    twice, ONE as one }
#import \"part.wgsl\" as file
@group(0) @binding(0) var<storage, read_write> o: array<u32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) { o[t] = twice(one) + file::ONE; }
~#define_import_path game::part
const ONE = 1u;
fn twice(x: u32) -> u32 { return 2 * x; }";

const MATRICES: &str = "enable chromium_experimental_subgroup_matrix;
const N = 8;
var<workgroup> C: array<f32, 64>;
@compute @workgroup_size(8) fn main() {
    let m = subgroupMatrixLoad<subgroup_matrix_result<f32, N, N>>(&C, 0, false, N);
    subgroupMatrixStore(&C, 0, m, true, 8);
}";

#[rustfmt::skip]
const WORDS: [&str; 28] = [
    "#", "##", "\\\n", "\n#if ", "\n#else\n", "\n#endif\n", "\n#define t t t\n", "\n#undef SIZE\n", "defined", "JOIN(",
    "\n#include \"k.wgsl\"\n", "\n#import part\n", "#{X}", "@if(A)", "@else", "@", "import", "::", "super::", "constants::",
    "{", "}", ")", ",", ";", "<", ">", "/*",
];

pub struct Projects {
    sandbox: Sandbox,
}

impl Projects {
    pub fn new() -> Self {
        Self { sandbox: Sandbox::new() }
    }
}

impl Target for Projects {
    fn samples(&self) -> Vec<Vec<u8>> {
        [DIRECTIVES, WESL, NAGA_OIL, MATRICES].map(Vec::from).into()
    }

    fn mutate(&self, input: &[u8], random: &mut Rng) -> Vec<u8> {
        mutate::text(input, &WORDS, random)
    }

    fn run(&mut self, input: &[u8]) -> Result<()> {
        let text = String::from_utf8_lossy(input);
        let (shader, part) = text.split_once(SEPARATOR).unwrap_or((&text, ""));
        self.sandbox.write("k.wgsl", shader);
        self.sandbox.write("part.wgsl", part);
        // This marks the top of a project, so no module is looked for in the folders above.
        self.sandbox.write(".git", "");
        simulate_and_report(&self.sandbox.load("k.wgsl")?)
    }
}
