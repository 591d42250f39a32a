//! Tests the public API, as another project's tests would use it.

use lanescope::{Error, Scenario, Trace, Value};

use crate::support::Folder;

/// It sums each group of 8 threads, and counts on a wave that holds them all.
const SUM: &str = "@group(0) @binding(0) var<storage, read_write> sums: array<i32>;
@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
    let total = subgroupAdd(-i32(id.x));
    let odd = id.x % 2 == 1;
    if id.x % 8 == 0 { sums[group.x] = total; }
}";

/// Loads a scenario for [`SUM`]. `more_fields` is empty, or starts with a comma.
fn load(more_fields: &str) -> Result<Scenario, Error> {
    let scenario = format!(
        r#"{{ "shader": "sum.wgsl", "workgroups": [2], "buffers": {{ "sums": {{ "count": 2 }} }},
        "expect": {{ "sums": [-28, -92] }} {more_fields} }}"#
    );
    Scenario::load(Folder::with(&[("sum.wgsl", SUM), ("sum.json", &scenario)]).path("sum.json"))
}

#[test]
fn a_check_names_the_wave_size_that_fails() -> Result<(), Error> {
    let check = load("")?.check()?;
    assert!(!check.passes());
    assert!(
        check.to_string().contains("--wave-size 4:\nexpect: FAIL, in 2 of 2 values\n  `sums[0]` is -6, expected -28"),
        "{check}"
    );
    assert!(load(r#", "wave_size": [8, 32]"#)?.check()?.passes());
    Ok(())
}

#[test]
fn a_trace_is_read_saved_and_opened() -> Result<(), Error> {
    let folder = Folder::with(&[]);
    load("")?.simulate(16, 1..2)?.save(folder.path("t.lanes"))?;
    let trace = Trace::open(folder.path("t.lanes"))?;
    assert_eq!(trace.wave_size(), 16);
    assert!(!trace.is_captured());
    assert!(trace.is_sound());
    assert_eq!(trace.cut(), None);
    assert_eq!(trace.buffer("sums")?, [-28, -92].map(Value::Integer));

    let odd = trace.steps().find(|step| step.name() == "odd").unwrap();
    assert_eq!(odd.kind(), "assign");
    assert_eq!(odd.line(), 5);
    assert_eq!(odd.pass(), 0);
    assert_eq!(odd.workgroup(), 1);
    assert_eq!(odd.wave(), 0);
    assert!(odd.file().ends_with("sum.wgsl"));
    let lanes = [0, 7, 8, 500].map(|lane| odd.values(lane));
    assert_eq!(lanes, [Some(vec![Value::Bool(false)]), Some(vec![Value::Bool(true)]), None, None]);
    Ok(())
}

#[test]
fn an_empty_range_of_workgroups_records_no_steps() -> Result<(), Error> {
    assert_eq!(load("")?.simulate(8, 0..0)?.steps().count(), 0);
    Ok(())
}

#[test]
fn a_finding_prints_its_line() -> Result<(), Error> {
    let trace = Scenario::load("inactive_lane")?.simulate(8, 0..1)?;
    let finding = trace.findings().next().unwrap();
    assert!(finding.is_error() && finding.to_string().contains("subgroupShuffleXor(mine, 1u)"), "{finding}");
    Ok(())
}

#[test]
fn errors_name_their_cause() {
    let scenario = load("").unwrap();
    for (error, cause) in [
        (load(r#", "titel": "Sum""#).unwrap_err(), "did you mean `title`?"),
        (Scenario::load("gone.json").unwrap_err(), "there is no such file"),
        (scenario.simulate(12, 0..1).unwrap_err(), "not 12"),
        (scenario.simulate(8, 2..3).unwrap_err(), "no pass has that workgroup"),
        (scenario.simulate(8, 0..1).unwrap().buffer("sum").unwrap_err(), "did you mean `sums`?"),
    ] {
        assert!(format!("{error:?}").contains(cause), "{error}");
    }
}
