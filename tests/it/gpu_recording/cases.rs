//! Each feature of Vulkan is recorded, and its scenario computes what the program's host did.

use super::programs::{case, script};
use super::results::printed;
use super::workspace::{Ended, IS_NEWER_LAVAPIPE, SCENARIO, Workspace, record};
use crate::engines::tool;
use crate::support::{finish, project};

/// The program's exit status when the device lacks a feature.
const UNSUPPORTED: i32 = 77;
/// No lavapipe has more than one queue or wave size. These cases are for running by hand on a GPU.
const ON_NO_LAVAPIPE: [&str; 3] = ["two_wave_sizes", "two_queues", "two_families"];
const ON_NEWER_LAVAPIPE: [&str; 2] = ["update_after_bind", "descriptor_buffers"];

/// Records a case, and fails unless that gives `passes` passes with the right results. Returns `None` if the case needs
/// a feature that this lavapipe is known to lack.
#[track_caller]
fn assert_recorded(workspace: &Workspace, name: &str, passes: usize) -> Option<Ended> {
    let recorded = workspace.record("", &case(name));
    if recorded.status.code() == Some(UNSUPPORTED) {
        let may_lack = ON_NO_LAVAPIPE.contains(&name) || (ON_NEWER_LAVAPIPE.contains(&name) && !*IS_NEWER_LAVAPIPE);
        assert!(may_lack, "{}", recorded.stdout);
        return None;
    }
    assert!(recorded.status.success(), "{recorded:?}");
    assert_eq!(workspace.passes(SCENARIO).len(), passes, "{}", recorded.stderr);
    workspace.assert_replays(SCENARIO, &printed(&recorded.stdout));
    assert!(workspace.assert_recording_is_valid(&case(name)).is_empty());
    Some(recorded)
}

/// Makes a test of each case, from its name and its number of dispatches.
macro_rules! plain_cases {
    ($($name:ident: $passes:expr,)*) => {
        const PLAIN_CASES: &[&str] = &[$(stringify!($name)),*];
        $(
            #[test]
            fn $name() {
                assert_recorded(&Workspace::new(), stringify!($name), $passes);
            }
        )*
    };
}

plain_cases! {
    constants: 3,
    indirect: 2,
    floats: 1,
    halves: 1,
    storage_images: 1,
    mip_views: 3,
    layers: 1,
    samplers: 1,
    texel_buffers: 1,
    transfers: 4,
    host_writes: 3,
    overlapping_ranges: 1,
    shared_memory: 1,
    overlap_in_turn: 3,
    device_local: 3,
    short_lived_buffers: 3,
    dynamic_offsets: 3,
    descriptor_arrays: 1,
    descriptor_copies: 2,
    update_after_bind: 2,
    inline_uniforms: 2,
    update_templates: 2,
    push_descriptors: 2,
    push_templates: 2,
    addresses: 2,
    linked_list: 1,
    secondary: 5,
    reused: 6,
    labels: 5,
    render_pass: 3,
    submit2: 3,
    binary_semaphores: 3,
    wait_before_signal: 2,
    two_wave_sizes: 1,
    two_queues: 2,
    two_families: 3,
    threads: 12,
    devices: 5,
    instances: 6,
}

#[test]
fn every_case_has_a_test() {
    let tests = [include_str!("cases.rs"), include_str!("choosing.rs"), include_str!("endings.rs")].concat();
    let names = Workspace::new().run(&case("--list")).stdout;
    assert!(names.lines().count() > PLAIN_CASES.len());
    for name in names.lines() {
        assert!(PLAIN_CASES.contains(&name) || tests.contains(&format!("\"{name}\"")), "{name}");
    }
}

#[test]
fn the_required_wave_size_is_kept() {
    for wave_size in [4, 8] {
        let workspace = Workspace { wave_size, ..Workspace::new() };
        let recorded = assert_recorded(&workspace, "wave_size", 1).unwrap();
        assert!(recorded.stdout.contains(&format!("wave size: {wave_size}\n")), "{}", recorded.stdout);
        // The sums would be wrong at any other size, so the scenario must not claim those.
        let checked = workspace.folder.run(&format!("check {SCENARIO}"));
        assert_eq!(checked.status, 0, "{}", checked.stdout);
    }
}

#[test]
fn dispatches_of_another_wave_size_get_a_scenario_of_their_own() {
    let workspace = Workspace { wave_size: 8, ..Workspace::new() };
    let program = script(r#""$@"; LP_NATIVE_VECTOR_WIDTH=128 "$@"; "$@""#, &case("wave_size"));
    workspace.record("", &program).assert_says(&["scenario_wave4.json", "dispatch 1", "recorded 3 of 3"]);
    for (scenario, wave_size, passes) in [(SCENARIO, 8, 2), ("out/scenario_wave4.json", 4, 1)] {
        assert_eq!(workspace.passes(scenario).len(), passes);
        let report = workspace.folder.run(&format!("run {scenario} --engine sim --json")).json();
        assert_eq!(report["wave_size"], wave_size);
        assert_eq!(report["expect"], "pass");
    }
}

#[test]
fn dispatches_of_no_workgroups_are_accounted_for() {
    let workspace = Workspace::new();
    let recorded = workspace.record("", &case("empty_dispatch"));
    let passes = workspace.passes(SCENARIO).len();
    recorded.assert_says(&[&format!("recorded {passes} of 4 dispatches")]);
    workspace.assert_replays(SCENARIO, &printed(&recorded.stdout));
    assert!(workspace.assert_recording_is_valid(&case("empty_dispatch")).is_empty());
}

#[test]
fn a_base_workgroup_is_named_and_the_rest_is_written() {
    let recorded = assert_recorded(&Workspace::new(), "dispatch_base", 1).unwrap();
    recorded.assert_says(&["dispatch 0", "vkCmdDispatchBase"]);
}

#[test]
fn dispatches_inside_a_query_are_named_and_the_rest_is_written() {
    let recorded = assert_recorded(&Workspace::new(), "queries", 1).unwrap();
    recorded.assert_says(&["dispatches 0, 1", "query"]);
}

#[test]
fn a_command_that_is_not_supported_is_named_and_the_rest_is_written() {
    let recorded = assert_recorded(&Workspace::new(), "rare_command", 1).unwrap();
    recorded.assert_says(&["dispatch 0", "vkCmdSetLineStippleEXT"]);
}

#[test]
fn descriptor_buffers_are_named_and_the_rest_is_written() {
    let workspace = Workspace::new();
    if let Some(recorded) = assert_recorded(&workspace, "descriptor_buffers", 2) {
        recorded.assert_says(&["dispatch 1", "descriptor buffer"]);
        let report = workspace.folder.run(&format!("run {SCENARIO} --engine sim --json")).json();
        assert!(report["notes"].to_string().contains("descriptor buffer"), "{}", report["notes"]);
    }
}

#[test]
fn a_buffer_that_does_not_change_is_stored_once() {
    const BUFFER_BYTES: u64 = 2 << 20;
    let workspace = Workspace::new();
    assert_recorded(&workspace, "large_buffer", 100);
    let usage = workspace.run(&["du", "--summarize", "--bytes", "out"].map(String::from)).stdout;
    let bytes: u64 = usage.split_whitespace().next().unwrap().parse().unwrap();
    assert!(bytes < BUFFER_BYTES * 3 / 2, "{bytes} bytes");

    // It also counts only once towards the limit.
    workspace.record("--max-recording-mib 3", &case("large_buffer"));
    assert_eq!(workspace.passes(SCENARIO).len(), 100);
}

#[test]
fn the_validation_layer_is_on_and_lies_below_ours() {
    let workspace = Workspace::new();
    let complaints = workspace.assert_recording_is_valid(&case("missing_barrier"));
    assert_eq!(Vec::from_iter(complaints), ["SYNC-HAZARD-WRITE-AFTER-WRITE"]);

    // The loader lists a device's layers from the program down to the driver.
    let environment = [("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"), ("VK_LOADER_DEBUG", "layer")];
    let log = workspace.run_with(&record("-o out", &case("transfers")), &environment).stderr.to_lowercase();
    let (_, stack) = log.split_once("vkcreatedevice layer callstack").expect(&log);
    let (above_validation, _) = stack.split_once("vk_layer_khronos_validation").expect(stack);
    assert!(above_validation.contains("vk_layer_lanescope"), "{stack}");
}

#[test]
fn a_recording_can_be_moved_and_simulated_with_no_driver() {
    let workspace = Workspace::new();
    let recorded = workspace.record("", &case("device_local"));
    std::fs::rename(workspace.folder.path("out"), workspace.folder.path("moved")).unwrap();
    let mut command = workspace.folder.command("run moved/scenario.json --engine sim --dump dump");
    let output = finish(command.env("VK_DRIVER_FILES", "no_such_driver.json"));
    assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
    assert!(printed(&recorded.stdout)[0].are_in(&workspace.folder.path("dump")));
}

#[test]
fn a_scenario_fails_when_its_kernel_computes_something_else() {
    let workspace = Workspace::new();
    workspace.record("", &case("floats"));
    let module = format!("out/{}", workspace.passes(SCENARIO)[0]["shader"].as_str().expect("the pass's module"));
    let source = std::fs::read_to_string(project("tests/recorded/vulkan/kernels/floats.comp")).unwrap();
    workspace.folder.write("k.comp", source.replace("target[i] = sum;", "target[i] = sum * 1.01;"));
    tool(&workspace.folder, &format!("glslangValidator -V k.comp -o {module}"));
    assert_eq!(workspace.folder.run(&format!("run {SCENARIO} --engine sim --json")).json()["expect"], "fail");
}

#[test]
fn the_work_of_the_benchmark_runs_with_nothing_chosen() {
    for name in ["bench_rerecorded", "bench_reused", "bench_job"] {
        let workspace = Workspace::new();
        assert!(workspace.record("--dispatch 4000000000", &case(name)).status.success());
        assert!(!workspace.folder.path(SCENARIO).exists());
    }
}
