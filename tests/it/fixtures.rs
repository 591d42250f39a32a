//! Opens files of each released format, which must always work. The files are never made again.

use std::path::{Path, PathBuf};

use lanescope::{Scenario, Trace, Value};
use serde_json::Value as Json;

use crate::support::{Folder, project, sections};

fn fixture(name: &str) -> PathBuf {
    project("tests/fixtures/version_1").join(name)
}

fn integers<const N: usize>(numbers: [i128; N]) -> Vec<Value> {
    numbers.map(Value::Integer).into()
}

/// The values are worked out from `scenario.json`, and those of `spare` from SplitMix64.
fn assert_outputs(trace: &Trace) {
    assert!(trace.is_sound() && trace.cut().is_none(), "{trace}");
    assert_eq!(trace.buffer("counts").unwrap(), integers([5, 6, 3, 2]));
    assert_eq!(trace.buffer("sums").unwrap(), [4.0, 7.5, 10.5, -1.0, -1.0, 12.0, -1.0, -1.0].map(Value::Float));
    assert_eq!(trace.buffer("totals").unwrap(), integers([3116, 3226, 3354, 3464]));
    assert_eq!(trace.buffer("spare").unwrap(), integers([392, 19, 912, 594]));

    let scan = trace.steps().find(|step| step.kind() == "wave").unwrap();
    assert_eq!(scan.pass(), 2);
    assert_eq!(scan.line(), 30);
    let sums = [Some(4.0), Some(7.5), Some(10.5), None, None, Some(12.0), None, None];
    for (lane, sum) in (0..).zip(sums) {
        assert_eq!(scan.values(lane), sum.map(|sum| vec![Value::Float(sum)]), "lane {lane}");
    }
}

#[test]
fn a_scenario_of_version_1_runs() {
    let scenario = Scenario::load(fixture("scenario.json")).unwrap();
    assert_outputs(&scenario.simulate(8, 0..1).unwrap());
    assert!(scenario.check().unwrap().passes());
}

#[test]
fn a_captured_trace_of_version_1_opens() {
    let trace = Trace::open(fixture("captured.lanes")).unwrap();
    assert!(trace.is_captured());
    assert_eq!(trace.wave_size(), 8);
    assert_eq!(trace.steps().count(), 40);
    assert_outputs(&trace);
}

/// The items are 3, 1, 4, -1, -5, 9, 2, 6, and each positive one reads its neighbour.
#[test]
fn a_simulated_trace_of_version_1_keeps_its_finding() {
    let trace = Trace::open(fixture("simulated.lanes")).unwrap();
    assert!(!trace.is_captured());
    assert!(!trace.is_sound());
    assert_eq!(trace.steps().count(), 8);

    let shuffle = trace.steps().find(|step| step.kind() == "wave").unwrap();
    let read = [1, 2, 3].map(|lane| shuffle.values(lane));
    assert_eq!(read, [Some(integers([3])), Some(vec![Value::Undefined]), None]);

    let [finding] = Vec::from_iter(trace.findings()).try_into().unwrap();
    assert_eq!(finding.kind(), "undefined-lane-read");
    assert_eq!(Vec::from_iter(finding.lines()), [("inactive_lane.wgsl", 9), ("inactive_lane.wgsl", 10)]);
}

/// The first section of a `.lanes` file.
fn description(trace: &Path) -> Json {
    serde_json::from_slice(&sections(trace)[0]).unwrap()
}

/// Whether `new` has everything that `old` has. Its objects may have more fields.
fn holds_all(new: &Json, old: &Json) -> bool {
    match (new, old) {
        (Json::Object(_), Json::Object(old)) => old.iter().all(|(key, old)| holds_all(&new[key], old)),
        (Json::Array(new), Json::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds_all(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn traces_of_version_1_lose_no_field_when_saved_again() {
    let folder = Folder::with(&[]);
    let copy = folder.path("again.lanes");
    for name in ["captured.lanes", "simulated.lanes"] {
        Trace::open(fixture(name)).unwrap().save(&copy).unwrap();
        assert!(holds_all(&description(&copy), &description(&fixture(name))), "{name}");
    }
}

#[test]
fn traces_of_version_1_are_drawn() {
    let folder = Folder::with(&[]);
    let assert_drawn = |name: &str, view: &str| {
        folder.write(name, std::fs::read(fixture(name)).unwrap());
        let output = folder.run(&format!("render {name} --view {view} -o {view}.svg"));
        assert_eq!(output.status, 0, "{}", output.stderr);
    };
    for view in ["flow", "lanes", "memory", "radix"] {
        assert_drawn("captured.lanes", view);
    }
    assert_drawn("simulated.lanes", "flow");
}

/// This trace has a value other than the default in each field that was added to version 1 after its release.
#[test]
fn a_trace_with_the_added_fields_is_saved_again_byte_for_byte() {
    let folder = Folder::with(&[]);
    let original = fixture("added_fields/added_fields.lanes");
    let copy = folder.path("again.lanes");
    Trace::open(&original).unwrap().save(&copy).unwrap();

    let before = sections(&original);
    let after = sections(&copy);
    let header = str::from_utf8(&after[0]).unwrap();
    assert_eq!(header, str::from_utf8(&before[0]).unwrap());
    assert_eq!(after, before);

    let added_fields = [
        r#""dataflow":{"nodes":[{"#,
        r#""packs_round_up":true"#,
        r#""image":true"#,
        r#""zeroed":true"#,
        r#""coherence":{"NonPrivate":"Workgroup"}"#,
        r#""images":true"#,
        r#""makes_available":true"#,
        r#""makes_visible":true"#,
        r#""on_failure":{"#,
        r#""declarations":["words","signed_words"]"#,
        r#""stand_in_reasons":[]"#,
    ];
    for field in added_fields {
        assert!(header.contains(field), "the header lacks {field}");
    }
}

/// The sampler repeats, so it gives 0.5, 0, 0.5 and 1. Each element of the product is 4 × 2 × 3 + 1.
#[test]
fn a_scenario_and_a_trace_with_textures_pointers_and_tiles_open() {
    let simulated = Scenario::load(fixture("resources/resources.json")).unwrap().simulate(4, 0..1).unwrap();
    let original = fixture("resources/resources.lanes");
    let saved = Trace::open(&original).unwrap();
    for trace in [&simulated, &saved] {
        assert!(trace.is_sound(), "{trace}");
        assert_eq!(trace.buffer("result").unwrap(), [1.0, 0.0, 1.0, 1.0].map(Value::Float));
        assert_eq!(trace.buffer("parts[1]").unwrap(), [25.0; 16].map(Value::Float));
    }

    let folder = Folder::with(&[]);
    let copy = folder.path("again.lanes");
    saved.save(&copy).unwrap();
    assert!(holds_all(&description(&copy), &description(&original)));
}
