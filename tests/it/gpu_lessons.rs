//! Every lesson does what it says, on both engines.

use std::collections::BTreeSet;

use lanescope::Trace;
use serde_json::{Value, json};

use crate::engines::{LAVAPIPE_SIZES, Machine};
use crate::lesson_files::{Lesson, WAVE_SIZES, correct_lessons, lessons};
use crate::support::{Folder, project};

/// Whether its steps depend on which wave or workgroup reaches an atomic first.
fn is_order_dependent(lesson: &Lesson) -> bool {
    ["aggregated_atomics", "look_back", "look_back_fallback"].contains(&lesson.name.as_str())
}

/// How a lesson that is wrong on purpose fails.
struct BugHunt {
    name: &'static str,
    /// The wave sizes at which it fails.
    fails_at: &'static [u32],
    /// The kind of its finding. Without one, only its output is wrong.
    finding: Option<&'static str>,
    /// What the note on how it fails must say.
    note: &'static str,
}

const BUG_HUNTS: [BugHunt; 5] = [
    BugHunt {
        name: "assumed_wave_size",
        fails_at: &[4, 8, 16, 64, 128],
        finding: None,
        note: "every wave size but 32",
    },
    BugHunt { name: "short_ballot", fails_at: &[64, 128], finding: None, note: "wave sizes 64 and 128" },
    BugHunt {
        name: "inactive_lane",
        fails_at: &WAVE_SIZES,
        finding: Some("undefined-lane-read"),
        note: "every wave size",
    },
    BugHunt { name: "missing_barrier", fails_at: &[4, 8], finding: Some("data-race"), note: "wave sizes 4 and 8" },
    BugHunt { name: "lockstep", fails_at: &[8, 16, 32, 64, 128], finding: Some("lockstep-race"), note: "size from 8" },
];

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

fn finding_kinds(report: &Value) -> BTreeSet<&str> {
    list(&report["findings"]).iter().map(|finding| text(&finding["kind"])).collect()
}

fn is_clean(report: &Value) -> bool {
    report["expect"] == "pass" && finding_kinds(report).is_empty()
}

fn lesson_named(name: &str) -> Lesson {
    lessons().into_iter().find(|lesson| lesson.name == name).unwrap()
}

/// The number of the only line of the lesson's shader that has this piece of text.
fn line_of(lesson: &Lesson, piece: &str) -> u32 {
    let numbered = lesson.source.lines().zip(1..);
    let lines: Vec<u32> = numbered.filter(|(line, _)| line.contains(piece)).map(|(_, number)| number).collect();
    assert_eq!(lines.len(), 1, "{}: `{piece}` is on lines {lines:?}", lesson.name);
    lines[0]
}

/// The wave sizes of lavapipe that a lesson is written for.
fn lavapipe_sizes(lesson: &Lesson) -> impl Iterator<Item = u32> {
    LAVAPIPE_SIZES.into_iter().filter(|size| lesson.is_written_for(*size))
}

/// Runs `check`, which must exit with this status. Returns its runs at the wave sizes that the lesson is written for.
fn check(lesson: &Lesson, status: i32) -> Vec<Value> {
    let output = Folder::with(&[]).run(&format!("check {} --json", lesson.name));
    assert_eq!(output.status, status, "{}: {}", lesson.name, output.stdout);
    let runs: Vec<Value> = list(&output.json()["runs"]).iter().filter(|run| run["claimed"] == true).cloned().collect();
    for size in WAVE_SIZES {
        assert_eq!(
            runs.iter().any(|run| run["wave_size"] == size),
            lesson.is_written_for(size),
            "{} at {size}",
            lesson.name
        );
    }
    runs
}

#[test]
fn every_file_belongs_to_a_listed_lesson() {
    let used: BTreeSet<_> = lessons()
        .iter()
        .flat_map(|lesson| [project(&format!("scenarios/{}.json", lesson.name)), project(&lesson.shader)])
        .collect();
    let files = ["scenarios", "shaders"].into_iter().flat_map(|folder| project(folder).read_dir().unwrap());
    assert_eq!(files.map(|file| file.unwrap().path()).collect::<BTreeSet<_>>(), used);
}

#[test]
fn every_lesson_has_its_guide() {
    for lesson in lessons() {
        let Lesson { name, scenario, .. } = &lesson;
        assert!(["title", "about", "try"].iter().all(|key| !text(&scenario[key]).is_empty()), "{name}");
        assert!(list(&scenario["notes"]).len() >= 2, "{name}");
        for note in list(&scenario["notes"]) {
            line_of(&lesson, text(&note["line"]));
            assert!(!text(&note["title"]).is_empty() && !text(&note["text"]).is_empty(), "{name}");
        }
    }
}

#[test]
fn the_lines_of_notes_and_pictures_are_stepped_through() {
    for lesson in lessons() {
        let name = &lesson.name;
        let picture = &lesson.scenario["picture"];
        assert!(
            WAVE_SIZES.into_iter().any(|size| picture["wave_size"] == size && lesson.is_written_for(size)),
            "{name}"
        );
        let steps = Folder::with(&[]).run(&format!("steps {name} --engine sim --workgroup all --json")).json_lines();
        assert_eq!(picture["wave_size"], list(&steps[0]["active"]).len(), "{name}");
        for place in list(&lesson.scenario["notes"]).iter().chain([picture]) {
            let line = line_of(&lesson, text(&place["line"]));
            assert!(steps.iter().any(|step| step["line"] == line), "{name}: no step is on line {line}");
        }
    }
}

#[test]
fn correct_lessons_are_clean_in_the_simulator_and_under_check() {
    for lesson in correct_lessons() {
        let report = Folder::with(&[]).run(&format!("run {} --engine sim --json", lesson.name)).json();
        assert!(is_clean(&report), "{report}");
        for run in check(&lesson, 0) {
            assert!(is_clean(&run), "{run}");
        }
    }
}

/// One size is enough for a lesson that is also compared with the simulator at every size.
#[test]
fn correct_lessons_are_clean_on_lavapipe() {
    let lessons = correct_lessons();
    for size in LAVAPIPE_SIZES {
        let is_smallest =
            |lesson: &Lesson| WAVE_SIZES.into_iter().find(|size| lesson.is_written_for(*size)) == Some(size);
        let names: Vec<&str> = lessons
            .iter()
            .filter(|lesson| is_smallest(lesson) || (is_order_dependent(lesson) && lesson.is_written_for(size)))
            .map(|lesson| lesson.name.as_str())
            .collect();
        let reports = Folder::with(&[]).on_lavapipe(size, &format!("run {} --json", names.join(" "))).json_lines();
        assert_eq!(reports.len(), names.len());
        for report in reports {
            assert!(is_clean(&report) && report["engine"] == "gpu" && report["wave_size"] == size, "{report}");
        }
    }
}

#[test]
fn lavapipe_and_the_simulator_agree_step_by_step() {
    for lesson in correct_lessons().iter().filter(|lesson| !is_order_dependent(lesson)) {
        for size in lavapipe_sizes(lesson) {
            let report = Folder::with(&[]).on_lavapipe(size, &format!("diff {} --json", lesson.name)).json();
            assert!(report["same"] == true && report["a"]["wave_size"] == size, "{report}");
            assert!(report["steps_compared"].as_u64() > Some(0), "{report}");
        }
    }
}

#[test]
fn every_bug_hunt_is_described_here() {
    let hunts = lessons().into_iter().filter(|lesson| lesson.is_bug_hunt);
    assert_eq!(hunts.map(|lesson| lesson.name).collect::<Vec<_>>(), BUG_HUNTS.map(|hunt| hunt.name));
}

/// A bug hunt's note on how it fails, which stands on the line of its finding.
fn failure_note(lesson: &Lesson) -> &Value {
    list(&lesson.scenario["notes"]).iter().find(|note| note["title"] == "How it fails").unwrap()
}

#[test]
fn bug_hunts_fail_as_their_notes_say() {
    for hunt in BUG_HUNTS {
        let lesson = lesson_named(hunt.name);
        let note = failure_note(&lesson);
        let says = |words| text(&note["text"]).contains(words);
        assert!(says(hunt.note) && says(hunt.finding.unwrap_or("no finding")), "{note}");

        let line = line_of(&lesson, text(&note["line"])).into();
        for run in check(&lesson, 1) {
            let fails = hunt.fails_at.iter().any(|size| run["wave_size"] == *size);
            let expected_finding = if fails { hunt.finding } else { None };
            assert_eq!(is_clean(&run), !fails, "{run}");
            assert!(finding_kinds(&run).into_iter().eq(expected_finding), "{run}");
            assert!(list(&run["findings"]).iter().all(|finding| list(&finding["lines"]).contains(&line)), "{run}");
        }
    }
}

/// A capture has no finding for an undefined lane, so `inactive_lane` has a test of its own below.
#[test]
fn bug_hunts_fail_on_lavapipe_too() {
    for hunt in BUG_HUNTS.iter().filter(|hunt| hunt.name != "inactive_lane") {
        let lesson = lesson_named(hunt.name);
        let line = line_of(&lesson, text(&failure_note(&lesson)["line"])).into();
        for size in lavapipe_sizes(&lesson) {
            let report = Folder::with(&[]).on_lavapipe(size, &format!("run {} --json", hunt.name)).json();
            if !hunt.fails_at.contains(&size) {
                assert!(is_clean(&report), "{report}");
            } else if let Some(kind) = hunt.finding {
                let is_expected = |finding: &Value| finding["kind"] == kind && list(&finding["lines"]).contains(&line);
                assert!(list(&report["findings"]).iter().any(is_expected), "{report}");
            } else {
                assert_eq!(report["expect"], "fail", "{report}");
            }
        }
    }
}

/// The lessons with undefined lanes have one workgroup of this many threads.
const THREADS: usize = 8;

/// For each thread, the values that it assigns or stores on one line, in order. `None` is an undefined value.
type Writes = [Vec<Option<i128>>; THREADS];

/// A lesson that was captured on lavapipe.
struct Captured<'a> {
    lesson: &'a Lesson,
    report: Value,
    trace: Trace,
}

impl<'a> Captured<'a> {
    fn new(lesson: &'a Lesson, wave_size: u32) -> Self {
        let folder = Folder::with(&[]);
        let report = folder.on_lavapipe(wave_size, &format!("run {} --json --save t.lanes", lesson.name)).json();
        let trace = Trace::open(folder.path("t.lanes")).unwrap();
        assert!(trace.is_captured() && trace.wave_size() == wave_size, "{report}");
        Self { lesson, report, trace }
    }

    /// Checks what the threads write on the line that has this piece of text.
    fn assert_writes(&self, piece: &str, expected: &Writes) {
        let line = line_of(self.lesson, piece);
        let mut writes = Writes::default();
        for step in self.trace.steps().filter(|step| step.line() == line && ["assign", "store"].contains(&step.kind()))
        {
            for lane in 0..self.trace.wave_size() {
                let written = match step.values(lane).as_deref() {
                    None => continue,
                    Some([lanescope::Value::Integer(number)]) => Some(*number),
                    Some([lanescope::Value::Undefined]) => None,
                    Some(other) => panic!("{other:?} is not one integer"),
                };
                writes[step.thread(lane).unwrap() as usize].push(written);
            }
        }
        assert_eq!(&writes, expected, "`{piece}` in {} at wave {}", self.lesson.name, self.trace.wave_size());
    }
}

fn items_of(lesson: &Lesson) -> [i128; THREADS] {
    serde_json::from_value(lesson.scenario["buffers"]["items"]["data"].clone()).unwrap()
}

/// A sum is undefined if either of its terms is.
fn add(a: Option<i128>, b: Option<i128>) -> Option<i128> {
    Some(a? + b?)
}

#[test]
fn a_capture_marks_what_is_read_from_an_inactive_lane_and_the_store_that_the_simulator_reports() {
    let lesson = lesson_named("inactive_lane");
    let items = items_of(&lesson);
    let mut others = Writes::default();
    let mut sums = Writes::default();
    for thread in (0..THREADS).filter(|&thread| items[thread] > 0) {
        let other = if items[thread ^ 1] > 0 { Some(items[thread ^ 1]) } else { None };
        others[thread].push(other);
        sums[thread].push(add(Some(items[thread]), other));
    }
    let undefined_threads: Vec<usize> = (0..THREADS).filter(|&thread| sums[thread] == [None]).collect();
    assert_eq!(undefined_threads, [2, 5], "the lesson's note names these");

    for size in LAVAPIPE_SIZES {
        let captured = Captured::new(&lesson, size);
        captured.assert_writes("let other", &others);
        captured.assert_writes("sums[thread] =", &sums);

        // What the device stores for an undefined sum may be anything, and may differ between its two runs.
        let report = &captured.report;
        assert!(finding_kinds(report).iter().all(|kind| *kind == "capture-changed-result"), "{report}");
        for thread in (0..THREADS).filter(|thread| !undefined_threads.contains(thread)) {
            let stored = sums[thread].first().copied().flatten().unwrap_or(0);
            assert_eq!(report["buffers"]["sums"][thread], json!(stored), "{report}");
        }

        let simulated = Machine::Simulator(size).run(&Folder::with(&[]), "run inactive_lane --json").json();
        let [finding] = list(&simulated["findings"]) else { panic!("{simulated}") };
        assert_eq!(finding["kind"], "undefined-lane-read");
        assert!(list(&finding["lines"]).contains(&line_of(&lesson, "sums[thread] =").into()), "{finding}");
    }
}

#[test]
fn a_capture_marks_the_lanes_at_the_ends_of_a_shift_and_not_the_sums_that_avoid_them() {
    let lesson = lesson_named("shuffle_up_down");
    let items = items_of(&lesson);
    let left = |lane: usize| items[..lane].last().copied();
    let right = |lane: usize| items.get(lane + 1).copied();
    let sum = |lane: usize| left(lane).unwrap_or(0) + items[lane] + right(lane).unwrap_or(0);

    for size in lavapipe_sizes(&lesson) {
        let captured = Captured::new(&lesson, size);
        captured.assert_writes("let left", &std::array::from_fn(|lane| vec![left(lane)]));
        captured.assert_writes("let right", &std::array::from_fn(|lane| vec![right(lane)]));
        captured.assert_writes("sums[lane] =", &std::array::from_fn(|lane| vec![Some(sum(lane))]));
        assert!(is_clean(&captured.report), "{}", captured.report);
    }
}

#[test]
fn a_capture_follows_undefined_sums_through_the_rounds_of_a_reduction() {
    let lesson = lesson_named("tree_reduction");
    let mut sums = items_of(&lesson).map(Some);
    let mut shuffled = Writes::default();
    let mut added = Writes::default();
    for distance in [4, 2, 1] {
        let before = sums;
        for lane in 0..THREADS {
            let above = before.get(lane + distance).copied().flatten();
            sums[lane] = add(before[lane], above);
            shuffled[lane].push(above);
            added[lane].push(sums[lane]);
        }
    }
    assert_eq!(sums, [Some(31), None, None, None, None, None, None, None]);

    for size in lavapipe_sizes(&lesson) {
        let captured = Captured::new(&lesson, size);
        captured.assert_writes("let above", &shuffled);
        captured.assert_writes("sum += above", &added);
        assert!(is_clean(&captured.report), "{}", captured.report);
    }
}

#[test]
fn look_back_falls_back_only_when_earlier_workgroups_have_not_run() {
    let fallback = line_of(&lesson_named("look_back"), "return sum * 10u");
    for (schedule, falls_back) in [("forward", false), ("reverse", true)] {
        let command = format!("steps look_back --engine sim --workgroup 3 --schedule {schedule} --json");
        let steps = Folder::with(&[]).run(&command).json_lines();
        assert_eq!(steps.iter().any(|step| step["line"] == fallback), falls_back, "{schedule}");
    }
}

/// A choice for the constant `OPERATOR` of the items-per-lane kernel.
struct Operator {
    label: &'static str,
    identity: u32,
    combine: fn(u32, u32) -> u32,
}

const OPERATORS: [Operator; 7] = [
    Operator { label: "add", identity: 0, combine: u32::wrapping_add },
    Operator { label: "multiply", identity: 1, combine: u32::wrapping_mul },
    Operator { label: "min", identity: u32::MAX, combine: u32::min },
    Operator { label: "max", identity: 0, combine: u32::max },
    Operator { label: "and", identity: u32::MAX, combine: |a, b| a & b },
    Operator { label: "or", identity: 0, combine: |a, b| a | b },
    Operator { label: "xor", identity: 0, combine: |a, b| a ^ b },
];

/// Each lane has space for this many items, of which it uses the first `ITEMS`.
const MAX_ITEMS: usize = 4;

/// What an entry point of the items-per-lane kernel must give, by the definitions of scan and reduction.
fn by_definition(entry: &str, lanes: &[[u32; MAX_ITEMS]], items_per_lane: usize, operator: &Operator) -> Value {
    let mut total = operator.identity;
    let mut inclusive = vec![0; lanes.len() * MAX_ITEMS];
    let mut exclusive = inclusive.clone();
    for (lane, items) in lanes.iter().enumerate() {
        for (index, &item) in items[..items_per_lane].iter().enumerate() {
            exclusive[lane * MAX_ITEMS + index] = total;
            total = (operator.combine)(total, item);
            inclusive[lane * MAX_ITEMS + index] = total;
        }
    }
    match entry {
        "inclusive" => json!({ "scans": inclusive }),
        "exclusive" => json!({ "scans": exclusive }),
        _ => json!({ "total": [total] }),
    }
}

#[test]
fn items_per_lane_are_right_for_every_choice() {
    for entry in ["inclusive", "exclusive", "reduction"] {
        let lesson = lesson_named(&format!("items_{entry}"));
        let lanes: Vec<[u32; MAX_ITEMS]> =
            serde_json::from_value(lesson.scenario["buffers"]["items"]["data"].clone()).unwrap();
        let folder = Folder::with(&[(&lesson.shader, &lesson.source)]);

        let mut files = Vec::new();
        for operator in &OPERATORS {
            for items_per_lane in 1..=MAX_ITEMS {
                for method in ["native", "shuffles"] {
                    let mut scenario = lesson.scenario.clone();
                    scenario["constants"]["OPERATOR"]["value"] = operator.label.into();
                    scenario["constants"]["ITEMS"]["value"] = items_per_lane.into();
                    scenario["constants"]["NATIVE"]["value"] = method.into();
                    scenario["expect"] = by_definition(entry, &lanes, items_per_lane, operator);
                    let file = format!("scenarios/{entry}_{}_{items_per_lane}_{method}.json", operator.label);
                    folder.write(&file, scenario.to_string());
                    files.push(file);
                }
            }
        }

        let reports = folder.run(&format!("run {} --engine sim --json", files.join(" "))).json_lines();
        assert_eq!(reports.len(), files.len());
        for report in reports {
            assert!(is_clean(&report), "{report}");
        }
    }
}
