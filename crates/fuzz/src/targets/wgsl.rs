//! WGSL source, which goes through our own passes over the text before naga parses it.

use fastrand::Rng;
use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::files::decode;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::samples::SHADER;
use crate::mutate;
use crate::sandbox::{Sandbox, project_path, simulate_and_report};
use crate::target::Target;

const LESSON_SHADERS: [&str; 4] = ["hillis_steele", "aggregated_atomics", "divergence", "blelloch"];

/// The constructs that the text passes look for, in the places where they are easiest to get wrong.
const DECLARATIONS: &str = "/* a /* nested */ comment; let x */ var<private> outer = 1;
fn twice(x: i32, p: ptr<function, i32>) -> i32 { var<function> y: i32; *p += y; return 2 * x; }
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
    var sum = 0; // let z = 1;
    for (var i = 0; i < 3; i++) { for (let k = i; sum < k; sum++) {} }
    loop { let p = &sum; const c = 2; continuing { let done = *p > c; sum += twice(1, p); break if done; } }
    switch t { case 1, 2: { let größe = array<u32, 2>(t, 1); } default {} }
    if t == 0 { let a = subgroupShuffle(sum, 1); } else if t == 1 { var b = vec2(outer); } else { return; }
}";

#[rustfmt::skip]
const WORDS: [&str; 20] = [
    "let", "var", "var<function>", "for", "for (let q = 1; false;) {}", "let t = t;", "else", "{", "}", ";", "<", ">",
    "/*", "*/", "//", "\u{2028}", "enable subgroups, f16;", "requires", "subgroupElect", "lanescope_marker",
];

pub struct Shaders {
    sandbox: Sandbox,
}

impl Shaders {
    pub fn new() -> Self {
        Self { sandbox: Sandbox::new() }
    }
}

impl Target for Shaders {
    fn samples(&self) -> Vec<Vec<u8>> {
        let mut samples = vec![Vec::from(SHADER), Vec::from(DECLARATIONS)];
        for name in LESSON_SHADERS {
            samples.push(std::fs::read(project_path(&format!("shaders/{name}.wgsl"))).expect("the lesson exists"));
        }
        samples
    }

    fn mutate(&self, input: &[u8], random: &mut Rng) -> Vec<u8> {
        mutate::text(input, &WORDS, random)
    }

    fn run(&mut self, input: &[u8]) -> Result<()> {
        self.sandbox.write("k.wgsl", input);
        let scenario = self.sandbox.load("k.wgsl").inspect_err(|refusal| check_refusal(refusal, &decode(input)))?;
        simulate_and_report(&scenario)
    }
}

/// Our passes must never turn a valid shader into an invalid one. So if a line is blamed for a mistake, naga must find
/// one in the untouched text too.
fn check_refusal(refusal: &Error, text: &str) {
    // A zero byte is refused in any file, though WGSL allows one in a comment.
    if refusal.kind() != ErrorKind::Invalid || refusal.place().is_none() || text.contains('\0') {
        return;
    }
    let Ok(module) = naga::front::wgsl::parse_str(text) else {
        return;
    };
    let is_valid = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).is_ok();
    // A mistake that depends on the values of overrides shows only after validation.
    assert!(!is_valid || !module.overrides.is_empty(), "naga accepts this shader, and we do not: {refusal}");
}
