//! Watch expressions. One that parses is evaluated at some step of a trace.

use fastrand::Rng;
use lanescope_core::base::error::{Error, Result};
use lanescope_core::debugger::Expression;
use lanescope_core::files::decode;
use lanescope_core::trace::{StepIndex, Trace};

use crate::mutate;
use crate::sandbox::{Sandbox, WAVE_SIZE, random_from, simulate};
use crate::target::Target;

const SHADER: &str = "struct Pair { key: u64, at: vec2f }
const SIZE = 4;
var<workgroup> tile: array<vec2u, SIZE>;
fn twice(x: i32) -> i32 { return 2 * x; }
@compute @workgroup_size(6) fn main(@builtin(local_invocation_index) t: u32) {
    var pairs = array(Pair(u64(t) << 61u, vec2(1.0 / f32(t), 0.5)), Pair());
    let left = subgroupShuffleUp(twice(-i32(t)), 1u);
    if t < SIZE { tile[t] = vec2(t); }
    if t > 2u { let odd = t % 2u == 1u; }
}";

const SAMPLES: [&str; 5] = [
    "pairs[t % 3].at[lane - 1] + tile[tile[t].x + SIZE - 1].y",
    "lane == 5 && !odd || (left + x) * -2 <= 0xFFu",
    "max(pairs[0].at.x, abs(-1.5e-3f)) / min(t, 2) % 3 != value.x + value",
    "popcount(pairs[0].key >> thread) ^ 1 << 126 | wave & workgroup",
    "isnan(0.0 / t) > true",
];

const WORDS: [&str; 16] =
    ["(", ")", "-", "!", "<<", ">>", "%", "/", "*", "abs(", "pairs", "[1]", ".", "127", "(-1 << 126) * 2", "1e"];

pub struct Expressions {
    trace: Trace,
}

impl Expressions {
    pub fn new() -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.write("k.wgsl", SHADER);
        let scenario = sandbox.load("k.wgsl").expect("the sample shader compiles");
        Self { trace: simulate(&scenario).expect("the sample shader runs") }
    }
}

impl Target for Expressions {
    fn samples(&self) -> Vec<Vec<u8>> {
        SAMPLES.map(Vec::from).into()
    }

    fn mutate(&self, input: &[u8], random: &mut Rng) -> Vec<u8> {
        mutate::text(input, &WORDS, random)
    }

    fn run(&mut self, input: &[u8]) -> Result<()> {
        let expression: Expression = decode(input).parse().map_err(Error::new)?;
        let step = self.trace.step(StepIndex::new(random_from(input).usize(..self.trace.len())));
        let values = expression.evaluate(&self.trace, &step, step.site.frame).map_err(Error::new)?;
        assert_eq!(values.len(), WAVE_SIZE as usize);
        assert!(values.iter().flatten().all(|value| !value.to_string().is_empty()));
        Ok(())
    }
}
