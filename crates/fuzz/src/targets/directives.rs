//! The `//TEST` directives in the comments of Slang's own tests.

use std::sync::Arc;

use fastrand::Rng;
use lanescope_core::base::error::Result;
use lanescope_core::kernel::Kernel;
use lanescope_core::shader::{Compile, Context, Request};

use super::samples::SHADER;
use crate::mutate;
use crate::sandbox::{self, Sandbox, simulate_and_report};
use crate::target::Target;

const DIRECTIVES: [&str; 2] = [
    "//TEST(compute):COMPARE_COMPUTE_EX(filecheck-buffer=BUF):-vk -compute-dispatch 2,1,1 -xslang -DA=1 -output-using-type
//TEST_INPUT:ubuffer(data=[1 -2 0x3 4.5], stride=4, count=8):out,name pairs
//TEST_INPUT:set params = cbuffer(data=[1.0f, 2u])
// BUF: 1.5
// BUF-NEXT: {{[0-9]+}} x
// BUF-COUNT-3: 7
// BUF-DAG: 0
// BUF-NOT: 9",
    "//TEST:COMPARE_COMPUTE:-cpu -entry go -D B
//TEST_INPUT: set counts = out ubuffer(data=[0], stride=1, count=17)
//TEST_INPUT: ubuffer(stride=2, count=9):name=noise,out",
];

const WORDS: [&str; 12] =
    ["-entry", "-D", "-allow-glsl", "out", "name", "{{", "}}", "{{(a*)*}}", "Texture2D", "STEP", ":", "//"];

/// Answers every request with one kernel. Running `slangc` for each case would take a thousand times as long.
struct FixedKernel(Arc<Kernel>);

impl Compile for FixedKernel {
    fn kernel(&mut self, _request: &Request, _context: &Context) -> Result<Arc<Kernel>> {
        Ok(self.0.clone())
    }
}

pub struct Directives {
    sandbox: Sandbox,
    compiler: FixedKernel,
}

impl Directives {
    pub fn new() -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.write("k.wgsl", SHADER);
        sandbox.write("t.slang.expected.txt", "type: uint\n1\nFF\n");
        let scenario = sandbox.load("k.wgsl").expect("the sample shader compiles");
        Self { sandbox, compiler: FixedKernel(scenario.kernels[0].clone()) }
    }
}

impl Target for Directives {
    fn samples(&self) -> Vec<Vec<u8>> {
        DIRECTIVES.map(Vec::from).into()
    }

    fn mutate(&self, input: &[u8], random: &mut Rng) -> Vec<u8> {
        mutate::text(input, &WORDS, random)
    }

    fn run(&mut self, input: &[u8]) -> Result<()> {
        self.sandbox.write("t.slang", input);
        simulate_and_report(&sandbox::load(&self.sandbox.path("t.slang"), &mut self.compiler)?)
    }
}
