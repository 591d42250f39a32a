//! Checks what the interpreter records about where values come from, since the tests of origins rely on it.

use fastrand::Rng;

use super::generate;
use super::interpret::{self, Run};
use super::tree::Language;

/// Compares two runs whose inputs differ in one scalar, as far as they make the same decisions. Returns how many of the
/// assigned scalars differ.
fn assert_differences_come_from(changed_input: usize, original: &Run, changed: &Run) -> usize {
    let mut differences = 0;
    for (before, after) in original.assignments.iter().zip(&changed.assignments) {
        if original.decisions[..before.decisions_before] != changed.decisions[..after.decisions_before] {
            break;
        }
        assert_eq!(before.occasion, after.occasion);
        for &scalar in &before.written {
            let cell = before.cells[scalar].unwrap();
            if cell.number != after.cells[scalar].unwrap().number {
                assert_ne!(cell.sources & (1 << changed_input), 0, "input {changed_input} changes {before:?}");
                differences += 1;
            }
        }
    }
    differences
}

#[test]
fn with_the_same_decisions_an_input_changes_only_the_values_that_list_it_as_a_source() {
    let mut differences = 0;
    for seed in generate::seeds(20) {
        let program = generate::program(Language::Wgsl, seed);
        let original = interpret::run(&program, 0, &program.inputs[0]).unwrap();
        let mut random = Rng::with_seed(seed);
        for (index, scalar) in program.record.scalars().into_iter().enumerate() {
            let mut input = program.inputs[0].clone();
            input[index] = generate::number(&mut random, scalar);
            if let Ok(changed) = interpret::run(&program, 0, &input) {
                differences += assert_differences_come_from(index, &original, &changed);
            }
        }
    }
    assert!(differences > 0);
}
