//! Files of each released format, which must always open. They are never made again.

use lanescope::{Scenario, Trace, Value};
use serde_json::Value as Json;

use crate::support::{Folder, project, sections};

fn fixture(name: &str) -> std::path::PathBuf {
    project("tests/fixtures/version_1").join(name)
}

fn integers<const N: usize>(numbers: [i128; N]) -> Vec<Value> {
    numbers.map(Value::Integer).into()
}

/// The values follow from `scenario.json` by hand, and `spare` from SplitMix64.
fn assert_outputs(trace: &Trace) {
    assert!(trace.is_sound() && trace.cut().is_none(), "{trace}");
    assert_eq!(trace.buffer("counts").unwrap(), integers([5, 6, 3, 2]));
    assert_eq!(trace.buffer("sums").unwrap(), [4.0, 7.5, 10.5, -1.0, -1.0, 12.0, -1.0, -1.0].map(Value::Float));
    assert_eq!(trace.buffer("totals").unwrap(), integers([3116, 3226, 3354, 3464]));
    assert_eq!(trace.buffer("spare").unwrap(), integers([392, 19, 912, 594]));
    let scan = trace.steps().find(|step| step.kind() == "wave").unwrap();
    assert_eq!((scan.pass(), scan.line()), (2, 30));
    let sums = [Some(4.0), Some(7.5), Some(10.5), None, None, Some(12.0), None, None];
    assert_eq!([0, 1, 2, 3, 4, 5, 6, 7].map(|lane| scan.values(lane)), sums.map(|sum| Some(vec![Value::Float(sum?)])));
}

#[test]
fn a_scenario_of_version_1() {
    let scenario = Scenario::load(fixture("scenario.json")).unwrap();
    assert_outputs(&scenario.simulate(8, 0..1).unwrap());
    assert!(scenario.check().unwrap().passes());
}

#[test]
fn a_captured_trace_of_version_1() {
    let trace = Trace::open(fixture("captured.lanes")).unwrap();
    assert_eq!((trace.is_captured(), trace.wave_size(), trace.steps().count()), (true, 8, 40));
    assert_outputs(&trace);
}

/// The items are 3, 1, 4, -1, -5, 9, 2, 6, and each positive one reads its neighbour.
#[test]
fn a_simulated_trace_of_version_1_with_a_finding() {
    let trace = Trace::open(fixture("simulated.lanes")).unwrap();
    assert_eq!((trace.is_captured(), trace.is_sound(), trace.steps().count()), (false, false, 8));
    let shuffle = trace.steps().find(|step| step.kind() == "wave").unwrap();
    let read = [1, 2, 3].map(|lane| shuffle.values(lane));
    assert_eq!(read, [Some(integers([3])), Some(vec![Value::Undefined]), None]);
    let found: Vec<_> = trace.findings().map(|found| (found.kind(), found.lines().collect::<Vec<_>>())).collect();
    assert_eq!(found, [("undefined-lane-read".into(), vec![("inactive_lane.wgsl", 9), ("inactive_lane.wgsl", 10)])]);
}

fn description(trace: &std::path::Path) -> Json {
    serde_json::from_slice(&sections(trace)[0]).unwrap()
}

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
fn traces_of_version_1_lose_no_field_and_are_drawn() {
    let folder = Folder::with(&[]);
    for (name, views) in [("captured.lanes", &["flow", "lanes", "memory", "radix"][..]), ("simulated.lanes", &["flow"])]
    {
        Trace::open(fixture(name)).unwrap().save(folder.path("again.lanes")).unwrap();
        assert!(holds_all(&description(&folder.path("again.lanes")), &description(&fixture(name))), "{name}");
        folder.write("old.lanes", std::fs::read(fixture(name)).unwrap());
        for view in views {
            let output = folder.run(&format!("render old.lanes --view {view} -o {view}.svg"));
            assert_eq!(output.status, 0, "{}", output.stderr);
        }
    }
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
