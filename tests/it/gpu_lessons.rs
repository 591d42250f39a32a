//! Every lesson does what it says, on both engines.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::lesson_files::{Lesson, WAVE_SIZES, lessons, sound_lessons};
use crate::support::{Folder, project};

const LAVAPIPE_SIZES: [u32; 3] = [4, 8, 16];

/// Whether its steps depend on which wave or workgroup reaches an atomic first.
fn is_order_dependent(lesson: &Lesson) -> bool {
    ["aggregated_atomics", "look_back"].contains(&lesson.name.as_str())
}

struct BugHunt {
    name: &'static str,
    fails_at: &'static [u32],
    /// Without one, only the output is wrong.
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
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}

fn kinds(report: &Value) -> BTreeSet<&str> {
    list(&report["findings"]).iter().map(|finding| text(&finding["kind"])).collect()
}

fn is_clean(report: &Value) -> bool {
    report["expect"] == "pass" && kinds(report).is_empty()
}

/// The number of the only line that has this piece of text.
fn line_of(lesson: &Lesson, piece: &Value) -> u32 {
    let numbered = lesson.source.lines().zip(1..);
    let lines: Vec<u32> = numbered.filter(|(line, _)| line.contains(text(piece))).map(|(_, number)| number).collect();
    assert_eq!(lines.len(), 1, "{}: {piece} is on lines {lines:?}", lesson.name);
    lines[0]
}

/// The runs of `check` at the sizes that the lesson claims, and the exit status.
fn check(lesson: &Lesson) -> (Vec<Value>, i32) {
    let output = Folder::with(&[]).run(&format!("check {} --json", lesson.name));
    let runs: Vec<Value> = list(&output.json()["runs"]).iter().filter(|run| run["claimed"] == true).cloned().collect();
    for size in WAVE_SIZES {
        assert_eq!(runs.iter().any(|run| run["wave_size"] == size), lesson.claims(size), "{} at {size}", lesson.name);
    }
    (runs, output.status)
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
        let (name, scenario) = (&lesson.name, &lesson.scenario);
        assert!(["title", "about", "try"].iter().all(|key| !text(&scenario[key]).is_empty()), "{name}");
        assert!(list(&scenario["notes"]).len() >= 2, "{name}");
        for note in list(&scenario["notes"]) {
            line_of(&lesson, &note["line"]);
            assert!(!text(&note["title"]).is_empty() && !text(&note["text"]).is_empty(), "{name}");
        }
    }
}

#[test]
fn the_lines_of_notes_and_pictures_are_stepped_through() {
    for lesson in lessons() {
        let (name, picture) = (&lesson.name, &lesson.scenario["picture"]);
        assert!(WAVE_SIZES.into_iter().any(|size| picture["wave_size"] == size && lesson.claims(size)), "{name}");
        let steps = Folder::with(&[]).run(&format!("steps {name} --engine sim --workgroup all --json")).json_lines();
        assert_eq!(picture["wave_size"], list(&steps[0]["active"]).len(), "{name}");
        for place in list(&lesson.scenario["notes"]).iter().chain([picture]) {
            let line = line_of(&lesson, &place["line"]);
            assert!(steps.iter().any(|step| step["line"] == line), "{name}: no step is on line {line}");
        }
    }
}

#[test]
fn sound_lessons_are_clean_in_the_simulator_and_under_check() {
    for lesson in sound_lessons() {
        let report = Folder::with(&[]).run(&format!("run {} --engine sim --json", lesson.name)).json();
        let (runs, status) = check(&lesson);
        for run in runs.iter().chain([&report]) {
            assert!(is_clean(run), "{run}");
        }
        assert_eq!(status, 0, "{}", lesson.name);
    }
}

/// One size is enough for a lesson that is also compared with the simulator at every size.
#[test]
fn sound_lessons_are_clean_on_lavapipe() {
    let lessons = sound_lessons();
    for size in LAVAPIPE_SIZES {
        let is_smallest = |lesson: &Lesson| WAVE_SIZES.into_iter().find(|size| lesson.claims(*size)) == Some(size);
        let names: Vec<&str> = lessons
            .iter()
            .filter(|lesson| is_smallest(lesson) || is_order_dependent(lesson) && lesson.claims(size))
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
    for lesson in sound_lessons().iter().filter(|lesson| !is_order_dependent(lesson)) {
        for size in LAVAPIPE_SIZES.into_iter().filter(|size| lesson.claims(*size)) {
            let report = Folder::with(&[]).on_lavapipe(size, &format!("diff {} --json", lesson.name)).json();
            assert!(report["same"] == true && report["a"]["wave_size"] == size, "{report}");
            assert!(report["steps_compared"].as_u64() > Some(0), "{report}");
        }
    }
}

/// Each with what is known of it.
fn bug_hunts() -> Vec<(Lesson, BugHunt)> {
    let hunts: Vec<Lesson> = lessons().into_iter().filter(|lesson| lesson.is_bug_hunt).collect();
    assert!(hunts.iter().map(|lesson| lesson.name.as_str()).eq(BUG_HUNTS.map(|hunt| hunt.name)));
    hunts.into_iter().zip(BUG_HUNTS).collect()
}

#[test]
fn bug_hunts_fail_as_their_notes_say() {
    for (lesson, hunt) in bug_hunts() {
        let note = list(&lesson.scenario["notes"]).iter().find(|note| note["title"] == "How it fails").unwrap();
        let says = |words| text(&note["text"]).contains(words);
        assert!(says(hunt.note) && says(hunt.finding.unwrap_or("no finding")), "{note}");
        let line = line_of(&lesson, &note["line"]).into();
        let (runs, status) = check(&lesson);
        assert_eq!(status, 1, "{}", hunt.name);
        for run in &runs {
            let fails = hunt.fails_at.iter().any(|size| run["wave_size"] == *size);
            assert_eq!(is_clean(run), !fails, "{run}");
            assert!(kinds(run).into_iter().eq(hunt.finding.filter(|_| fails)), "{run}");
            assert!(list(&run["findings"]).iter().all(|finding| list(&finding["lines"]).contains(&line)), "{run}");
        }
    }
}

#[test]
fn bug_hunts_fail_on_lavapipe_too() {
    for (lesson, hunt) in bug_hunts() {
        for size in LAVAPIPE_SIZES.into_iter().filter(|size| lesson.claims(*size)) {
            let report = Folder::with(&[]).on_lavapipe(size, &format!("run {} --json", hunt.name)).json();
            match hunt.finding {
                _ if !hunt.fails_at.contains(&size) => assert!(is_clean(&report), "{report}"),
                // What a device reads from a lane that is off may be right by luck.
                Some("undefined-lane-read") => assert_eq!(report["engine"], "gpu"),
                Some(kind) => assert!(kinds(&report).contains(kind), "{report}"),
                None => assert_eq!(report["expect"], "fail", "{report}"),
            }
        }
    }
}

#[test]
fn look_back_both_meets_a_prefix_and_does_without() {
    let lessons = lessons();
    let lesson = lessons.iter().find(|lesson| lesson.name == "look_back").unwrap();
    let fallback = line_of(lesson, &json!("return sum * 10u"));
    for (schedule, falls_back) in [("forward", false), ("reverse", true)] {
        let command = format!("steps look_back --engine sim --workgroup 3 --schedule {schedule} --json");
        let steps = Folder::with(&[]).run(&command).json_lines();
        assert_eq!(steps.iter().any(|step| step["line"] == fallback), falls_back, "{schedule}");
    }
}

/// A label, the identity, and the operation.
type Operator = (&'static str, u32, fn(u32, u32) -> u32);

const OPERATORS: [Operator; 7] = [
    ("add", 0, u32::wrapping_add),
    ("multiply", 1, u32::wrapping_mul),
    ("min", u32::MAX, u32::min),
    ("max", 0, u32::max),
    ("and", u32::MAX, |a, b| a & b),
    ("or", 0, |a, b| a | b),
    ("xor", 0, |a, b| a ^ b),
];

/// What an entry point of the items-per-lane kernel must give, by the definitions of scan and reduction.
fn by_definition(entry: &str, lanes: &[[u32; 4]], count: usize, (_, identity, combine): Operator) -> Value {
    let items: Vec<u32> = lanes.iter().flat_map(|lane| &lane[..count]).copied().collect();
    let first = |n: usize| items[..n].iter().copied().fold(identity, combine);
    if entry == "reduction" {
        return json!({ "total": [first(items.len())] });
    }
    let own = usize::from(entry == "inclusive");
    let place = |at: usize| if at % 4 < count { first(at / 4 * count + at % 4 + own) } else { 0 };
    json!({ "scans": (0..lanes.len() * 4).map(place).collect::<Vec<_>>() })
}

#[test]
fn items_per_lane_are_right_for_every_choice() {
    let lessons = lessons();
    for entry in ["inclusive", "exclusive", "reduction"] {
        let lesson = lessons.iter().find(|lesson| lesson.name == format!("items_{entry}")).unwrap();
        let lanes: Vec<[u32; 4]> = serde_json::from_value(lesson.scenario["buffers"]["items"]["data"].clone()).unwrap();
        let (folder, mut files) = (Folder::with(&[(&lesson.shader, &lesson.source)]), Vec::new());
        for operator in OPERATORS {
            for (count, built) in (1..=4).flat_map(|count| [(count, "native"), (count, "shuffles")]) {
                let mut scenario = lesson.scenario.clone();
                scenario["constants"]["OPERATOR"]["value"] = operator.0.into();
                scenario["constants"]["ITEMS"]["value"] = count.into();
                scenario["constants"]["NATIVE"]["value"] = built.into();
                scenario["expect"] = by_definition(entry, &lanes, count, operator);
                let file = format!("scenarios/{entry}_{}_{count}_{built}.json", operator.0);
                folder.write(&file, scenario.to_string());
                files.push(file);
            }
        }
        let reports = folder.run(&format!("run {} --engine sim --json", files.join(" "))).json_lines();
        assert_eq!(reports.len(), files.len());
        reports.iter().for_each(|report| assert!(is_clean(report), "{report}"));
    }
}
