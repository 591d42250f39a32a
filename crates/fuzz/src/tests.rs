//! A short, seeded run of each target.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use lanescope_core::base::error::ErrorKind;

fn try_mutants(name: &str, count: u64) {
    let mut target = crate::target(name).unwrap();
    let samples = target.samples();
    let mut accepted = 0;
    for seed in 0..count {
        let mut random = Rng::with_seed(seed);
        let sample = random.choice(&samples).unwrap();
        let mutant = target.mutate(sample, &mut random);
        match catch_unwind(AssertUnwindSafe(|| target.run(&mutant))) {
            Ok(Ok(())) => accepted += 1,
            Ok(Err(refusal)) => {
                // The WGSL front end turns a panic into this kind of error.
                assert_ne!(refusal.kind(), ErrorKind::Tool, "seed {seed}: {refusal}");
                assert!(refusal.to_string().starts_with("error: "), "seed {seed}: {refusal}");
            }
            Err(_) => panic!("seed {seed} panics:\n{}", String::from_utf8_lossy(&mutant)),
        }
    }
    assert!(0 < accepted && accepted < count, "the mutations must be such that some are accepted and some refused");
}

#[test]
fn scenarios() {
    try_mutants("scenarios", 3000);
}

#[test]
fn tables() {
    try_mutants("tables", 1000);
}

#[test]
fn arrays() {
    try_mutants("arrays", 1000);
}

#[test]
fn directives() {
    try_mutants("directives", 2000);
}

#[test]
fn expressions() {
    try_mutants("expressions", 10_000);
}

#[test]
fn wgsl() {
    try_mutants("wgsl", 2000);
}

#[test]
fn preprocessor() {
    try_mutants("preprocessor", 3000);
}

#[test]
fn modules() {
    try_mutants("modules", 2000);
}

#[test]
fn traces() {
    try_mutants("traces", 1000);
}
