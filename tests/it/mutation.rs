//! Every barrier and lane guard in the lessons is needed, and `check` notices when one is gone.

use std::collections::BTreeMap;

use crate::lesson_files::{Lesson, sound_lessons};
use crate::support::Folder;

/// The line without its barrier.
fn without_barrier(line: &str) -> Option<String> {
    line.trim().ends_with("Barrier();").then(String::new)
}

/// The line with its guard letting every lane through. An `if` that tests a named constant picks a variant or a stage
/// for the whole wave; every other one is taken for a lane guard.
fn without_guard(line: &str) -> Option<String> {
    let (condition, body) = line.trim().strip_prefix("if ")?.split_once(" {")?;
    let is_constant = |word: &str| word.len() > 1 && word.chars().all(|letter| letter.is_ascii_uppercase());
    (!condition.split_whitespace().any(is_constant)).then(|| format!("if true {{{body}"))
}

/// Whether `check` passes all these lessons when their shader has this text.
fn passes(lessons: &[Lesson], source: &str) -> bool {
    lessons.iter().all(|lesson| {
        let scenario = lesson.scenario.to_string();
        let folder = Folder::with(&[("scenarios/lesson.json", &scenario), (&lesson.shader, source)]);
        // A mutant that does not compile proves nothing: `json` fails on it.
        let output = folder.run("check scenarios/lesson.json --json --max-iterations 10000");
        assert_eq!(output.json()["passed"], output.status == 0);
        output.status == 0
    })
}

/// Changes one line at a time, wherever `mutate` applies.
fn every_mutant_is_caught(mutate: fn(&str) -> Option<String>, at_least: usize) {
    let mut by_shader = BTreeMap::<String, Vec<Lesson>>::new();
    for lesson in sound_lessons() {
        by_shader.entry(lesson.shader.clone()).or_default().push(lesson);
    }
    let (mut mutants, mut survivors) = (0, Vec::new());
    for (shader, lessons) in &by_shader {
        let lines: Vec<&str> = lessons[0].source.lines().collect();
        let changes: Vec<_> = lines.iter().enumerate().filter_map(|(at, line)| Some((at, mutate(line)?))).collect();
        assert!(changes.is_empty() || passes(lessons, &lines.join("\n")), "{shader} fails as it is");
        for (at, changed) in &changes {
            let mut mutant = lines.clone();
            mutant[*at] = changed;
            if passes(lessons, &mutant.join("\n")) {
                survivors.push(format!("{shader}:{}: {}", at + 1, lines[*at].trim()));
            }
        }
        mutants += changes.len();
    }
    println!("{mutants} mutants");
    assert!(survivors.is_empty(), "`check` passes without these:\n{}", survivors.join("\n"));
    assert!(mutants >= at_least, "only {mutants} mutants were made");
}

#[test]
fn check_catches_each_removed_barrier() {
    every_mutant_is_caught(without_barrier, 12);
}

#[test]
fn check_catches_each_removed_lane_guard() {
    every_mutant_is_caught(without_guard, 30);
}
