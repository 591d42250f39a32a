//! Each exercise fails as it is handed out, passes with its solution, and cannot be passed by printing its output.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::{Value, json};

use super::portable;
use crate::lesson_files::read;
use crate::support::{Folder, project};

fn names() -> Vec<String> {
    let listing = Folder::with(&[]).run("exercises").stdout;
    let names: Vec<String> =
        listing.lines().filter_map(|line| line.split_whitespace().next()).map(String::from).collect();
    assert!(names.len() >= 15, "{listing}");
    names
}

/// A folder that has an exercise as a learner gets it, in `work`.
fn started(name: &str) -> Folder {
    let folder = Folder::with(&[]);
    let output = folder.run(&format!("exercise {name} --start work"));
    assert!(output.stdout.contains(&format!("lanescope check work/{name}.json")), "{}", output.stderr);
    folder
}

fn solved(name: &str) -> Folder {
    let folder = started(name);
    folder.write(&format!("work/{name}.wgsl"), folder.run(&format!("exercise {name} --solution")).stdout);
    folder
}

#[test]
fn every_file_belongs_to_a_listed_exercise_or_lesson() {
    let file_names =
        |folder| project(folder).read_dir().unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let expected =
        names().into_iter().flat_map(|name| ["json", "wgsl", "solution.wgsl"].map(|end| format!("{name}.{end}")));
    assert_eq!(file_names("exercises").collect::<BTreeSet<_>>(), expected.collect());

    let mut scenarios = String::new();
    let mut all = BTreeSet::new();
    for folder in ["scenarios", "shaders", "references", "exercises"] {
        for name in file_names(folder) {
            scenarios += &read(&format!("{folder}/{name}"));
            assert!(all.insert(name.clone()), "two built-in files are called {name}");
        }
    }
    for name in file_names("references") {
        assert!(scenarios.contains(&format!("references/{name}")), "{name} is not used");
    }
}

#[test]
fn each_fails_as_handed_out_and_says_where() {
    let names_a_lane = Regex::new(r"(lane|thread)s? \d").unwrap();
    for name in names() {
        let output = started(&name).run(&format!("check work/{name}.json"));
        assert_eq!(output.status, 1, "{name}: {}{}", output.stdout, output.stderr);
        assert!(
            output.stdout.contains("Not solved yet") && output.stdout.contains(&format!("--> work/{name}.wgsl:")),
            "{}",
            output.stdout
        );
        assert!(names_a_lane.is_match(&output.stdout), "{}", output.stdout);
        assert_eq!(Folder::with(&[]).run(&format!("check {name}")).status, 1, "{name}");
    }
}

#[test]
fn each_passes_with_its_solution_on_several_inputs() {
    for name in names() {
        let folder = solved(&name);
        let output = folder.run(&format!("check work/{name}.json"));
        assert!(output.status == 0 && output.stdout.ends_with("Solved.\n"), "{}{}", output.stdout, output.stderr);
        assert!(output.stdout.contains("case 2") && !output.stdout.contains("warning"), "{}", output.stdout);
    }
}

/// Lavapipe runs the untouched module, so it shares no code with the simulator that ran the reference.
#[test]
fn gpu_lavapipe_agrees_that_each_solution_is_right() {
    for name in names() {
        let report = solved(&name).on_lavapipe(16, &format!("run work/{name}.json --case 2 --json")).json();
        assert!(report["expect"] == "pass" && report["findings"] == json!([]), "{report}");
    }
}

/// A kernel with the declarations of `source`, which stores the given outputs whatever its inputs are.
fn printing_kernel(source: &str, outputs: &Value) -> String {
    let mut body = String::new();
    let declaration = Regex::new(r"var<storage, read_write> (\w+): (.*);").unwrap();
    for found in declaration.captures_iter(source) {
        let (_, [name, declared]) = found.extract();
        for (index, value) in outputs[name].as_array().unwrap().iter().enumerate() {
            body += &match declared {
                "array<vec4i>" => format!("{name}[{}][{}] = {value};\n", index / 4, index % 4),
                "atomic<u32>" => format!("atomicStore(&{name}, {value});\n"),
                _ if declared.starts_with("array") => format!("{name}[{index}] = {value};\n"),
                _ => format!("{name} = {value};\n"),
            };
        }
    }
    let (declarations, _) = source.split_once("@compute").unwrap();
    format!("{declarations}@compute @workgroup_size(1) fn main() {{\n{body}}}")
}

#[test]
fn none_is_passed_by_printing_the_output_of_its_sample() {
    for name in names() {
        let folder = solved(&name);
        let outputs = &folder.run(&format!("run work/{name}.json --engine sim --json")).json()["buffers"];
        folder.write(&format!("work/{name}.wgsl"), printing_kernel(&read(&format!("exercises/{name}.wgsl")), outputs));

        let report = folder.run(&format!("check work/{name}.json --json")).json();
        assert!(
            report["runs"].as_array().unwrap().iter().all(|run| run["expect"] == "pass"),
            "{name}: the sample must pass"
        );
        assert_eq!(report["passed"], false, "{name}");
    }
}

#[test]
fn the_references_compute_what_the_tasks_say() {
    let output = |name: &str, inputs: Value, buffer: &str| {
        let mut scenario = portable("exercises", name);
        scenario["shader"] = scenario["exercise"]["solution"].clone();
        scenario["buffers"].as_object_mut().unwrap().extend(inputs.as_object().unwrap().clone());
        let report = Folder::with(&[("s.json", &scenario.to_string())]).run("run s.json --engine sim --json").json();
        assert_eq!(report["expect"], "pass", "{report}");
        report["buffers"][buffer].clone()
    };
    assert_eq!(output("first_ballot", json!({ "items": [-1, 0, 2, -3, 4, 5, 6, -7] }), "mask"), json!([0b1000_1001]));
    let items = json!({ "items": [2, -1, 5, 5, 3, 7, 0, 1] });
    assert_eq!(output("running_max", items.clone(), "peaks"), json!([2, 2, 5, 5, 5, 7, 7, 7]));
    assert_eq!(output("differences", items, "steps"), json!([2, -3, 6, 0, -2, 4, -7, 1]));

    let mut keys: Vec<u32> = (0..32).map(|index| index * 37 % 61).collect();
    let moved = output("radix_pass", json!({ "keys": keys }), "moved");
    keys.sort_by_key(|key| key % 4);
    assert_eq!(moved, json!(keys));
}

#[test]
fn hints_come_one_at_a_time_and_work_is_not_overwritten() {
    let folder = started("first_ballot");
    folder.write("work/first_ballot.wgsl", "this does not compile");
    let hint = |options: &str| folder.run(&format!("exercise work/first_ballot.json {options}"));
    assert!(hint("--hint").stdout.starts_with("Hint 1 of 2") && !hint("--hint 1").stdout.contains("subgroupBallot"));
    assert!(hint("--hint 2").stdout.contains("subgroupBallot"));
    assert!(hint("--hint 3").refusal().contains("has 2 hints"));

    assert!(folder.run("exercise first_ballot --start work").refusal().contains("exists already"));
    assert_eq!(std::fs::read_to_string(folder.path("work/first_ballot.wgsl")).unwrap(), "this does not compile");
    assert!(folder.run("exercise shuffle").refusal().contains("not an exercise"));
}

#[test]
fn a_narrowed_check_does_not_solve_an_exercise() {
    let output = Folder::with(&[]).run("check fix_the_ballot --wave-size 32");
    assert!(output.status == 0 && output.stdout.contains("without these options"), "{}", output.stdout);
}

#[test]
fn a_teacher_needs_only_a_scenario_that_expects_something() {
    let shader = "@group(0) @binding(0) var<storage, read_write> out: u32;
        @compute @workgroup_size(1) fn main() { out = 1; }";
    let mut scenario =
        json!({ "about": "Store 2.", "exercise": { "hints": "Change the 1." }, "buffers": { "out": 0 } });
    assert!(
        Folder::with_scenario("k.wgsl", shader, scenario.clone())
            .run("check s.json")
            .refusal()
            .contains("any kernel would solve it")
    );

    scenario["expect"] = json!({ "out": 2 });
    let folder = Folder::with_scenario("k.wgsl", shader, scenario);
    assert!(folder.run("exercise s.json").stdout.contains("Store 2."));
    assert!(folder.run("exercise s.json --solution").refusal().contains("without a solution"));
    folder.write("k.wgsl", shader.replace("= 1;", "= 2;"));
    assert!(folder.run("check s.json").stdout.ends_with("Solved.\n"));
}
