//! Watch expressions. One that is taken is worked out at some step.

use super::{fuzz, mutate, run};
use lanescope_core::analysis::Expression;
use lanescope_core::base::error::Error;
use crate::run::Runner;
use lanescope_core::files::{FilePath, decode};
use lanescope_core::trace::StepIndex;

const SHADER: &str = "struct Pair { key: u64, at: vec2f }
fn twice(x: i32) -> i32 { return 2 * x; }
@compute @workgroup_size(6) fn main(@builtin(local_invocation_index) t: u32) {
    var pairs = array(Pair(u64(t) << 61u, vec2(1.0 / f32(t), 0.5)), Pair());
    let left = subgroupShuffleUp(twice(-i32(t)), 1u);
    if t > 2u { let odd = t % 2u == 1u; }
}";

const SAMPLES: [&str; 4] = [
    "lane == 5 && !odd || (left + x) * -2 <= 0xFFu",
    "max(pairs[0].at.x, abs(-1.5e-3f)) / min(t, 2) % 3 != value.x + value",
    "popcount(pairs[0].key >> thread) ^ 1 << 126 | wave & workgroup",
    "isnan(0.0 / t) > true",
];

const WORDS: [&str; 16] =
    ["(", ")", "-", "!", "<<", ">>", "%", "/", "*", "abs(", "pairs", "[1]", ".", "127", "(-1 << 126) * 2", "1e"];

#[test]
fn expressions() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.wgsl"), SHADER).unwrap();
    let trace = run(&mut Runner::new(None), &FilePath::Disk(folder.path().join("k.wgsl"))).unwrap();
    fuzz(
        "watch.txt",
        &[],
        10_000,
        |random| mutate::text(random.choice(SAMPLES).unwrap(), &WORDS, random),
        |path, random| {
            let expression: Expression = decode(&std::fs::read(path)?).parse().map_err(Error::new)?;
            let step = trace.step(StepIndex(random.u32(..trace.len() as u32)));
            let values = expression.evaluate(&trace, &step, step.site.frame).map_err(Error::new)?;
            assert_eq!(values.len(), 8);
            assert!(values.iter().flatten().all(|value| !value.to_string().is_empty()));
            Ok(())
        },
    );
}
