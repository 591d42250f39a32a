//! A lesson stays judged, and right, when its inputs, its mask or its partition are changed.

use serde_json::{Value, json};

use super::portable;
use crate::lesson_files::{correct_lessons, lessons};
use crate::support::Folder;

#[test]
fn each_reference_gives_the_output_that_was_worked_out_for_its_lesson() {
    for lesson in lessons() {
        // The reference takes the kernel's place, and is held to the numbers.
        let mut scenario = portable("scenarios", &lesson.name);
        let reference = scenario["reference"].take();
        let reference = if reference.is_string() { json!({ "shader": reference }) } else { reference };
        let folder = Folder::with(&[]);
        let report = folder.run(&format!("run {} --engine sim --json", lesson.name)).json();
        assert_ne!(report["expect"], "none", "{}", lesson.name);

        let source = std::fs::read_to_string(reference["shader"].as_str().unwrap()).unwrap();
        let is_used = |name: &String| source.contains(&format!(" {name}:"));
        let mut plain = reference;
        for (key, values) in [
            ("buffers", &scenario["buffers"]),
            ("constants", &scenario["constants"]),
            ("expect", &lesson.scenario["expect"]),
        ] {
            let mut values = values.as_object().cloned().unwrap_or_default();
            values.retain(|name, _| is_used(name));
            plain[key] = values.into();
        }
        folder.write("plain.json", plain.to_string());
        let report = folder.run("run plain.json --engine sim --json").json();
        assert_eq!(report["expect"], "pass", "{}: {report}", lesson.name);
    }
}

/// Replaces each number of some data with a small random one.
fn paint_values(data: &mut Value, random: &mut fastrand::Rng) {
    match data {
        Value::Array(items) => {
            for item in items {
                paint_values(item, random);
            }
        }
        _ => *data = random.u32(0..8).into(),
    }
}

fn lanes_text(lanes: impl Iterator<Item = usize>) -> String {
    lanes.map(|lane| lane.to_string()).collect::<Vec<_>>().join(",")
}

#[test]
fn correct_lessons_pass_with_other_inputs() {
    let mut random = fastrand::Rng::with_seed(18);
    for lesson in correct_lessons() {
        let mut scenario = portable("scenarios", &lesson.name);
        let lanes = scenario["buffers"]["items"]["data"].as_array().map_or(0, Vec::len);
        for (name, entry) in scenario["buffers"].as_object_mut().unwrap() {
            // An order must name each tile once.
            if entry["data"].is_array() && name != "order" {
                paint_values(&mut entry["data"], &mut random);
            } else if entry.get("iota").is_some() {
                *entry = json!({ "count": entry["count"], "random": { "seed": 1, "max": 99 } });
            } else if entry.get("partition").is_some() {
                let parts: Vec<usize> =
                    (0..lanes).map(|lane| if lane < 4 { lane } else { random.usize(0..4) }).collect();
                entry["partition"] =
                    (0..4).map(|part| lanes_text((0..lanes).filter(|&lane| parts[lane] == part))).collect();
            }
        }
        let folder = Folder::with(&[("s.json", &scenario.to_string())]);
        let report = folder.run("check s.json --json").json();
        assert!(
            report["passed"] == true && report["runs"].as_array().unwrap().last().unwrap()["expect"] == "pass",
            "{}: {}",
            lesson.name,
            folder.run("check s.json").stdout
        );
    }
}

#[test]
fn each_choice_that_a_lesson_offers_is_judged_right() {
    let mut count = 0;
    for lesson in correct_lessons() {
        for (name, constant) in lesson.scenario["constants"].as_object().into_iter().flatten() {
            let choices = &constant["choices"];
            for value in choices
                .as_array()
                .into_iter()
                .flatten()
                .chain(choices.as_object().into_iter().flat_map(|map| map.values()))
            {
                let report = Folder::with(&[])
                    .run(&format!("run {} --engine sim --json --constant {name}={value}", lesson.name))
                    .json();
                assert_eq!(report["expect"], "pass", "{} with {name}={value}", lesson.name);
                count += 1;
            }
        }
    }
    assert!(count > 50);

    let report = Folder::with(&[]).run("run butterfly_reduction --engine sim --json --constant CLUSTER=4").json();
    assert_eq!(report["buffers"]["totals"], json!([9, 9, 9, 9, 22, 22, 22, 22]));
}

#[test]
fn the_masked_scan_is_right_for_any_mask_at_every_wave_size() {
    let mut scenario = portable("scenarios", "masked_scan");
    let items: Vec<i32> = serde_json::from_value(scenario["buffers"]["items"]["data"].clone()).unwrap();
    let mut random = fastrand::Rng::with_seed(16);
    let masks =
        [0, 1, 0x8000, 0xFFFF, 0x0F0F, 0xAAAA].into_iter().chain(std::iter::repeat_with(|| random.u16(..)).take(40));

    let mut cases = Vec::new();
    for mask in masks {
        let is_on = |thread: &usize| mask >> thread & 1 == 1;
        let sum =
            |thread| if is_on(&thread) { (0..thread).filter(is_on).map(|earlier| items[earlier]).sum() } else { 0 };
        let sums: Vec<i32> = (0..items.len()).map(sum).collect();
        cases.push(json!({ "buffers": { "enabled": { "mask": format!("{mask:#x}") } }, "expect": { "sums": sums } }));
    }
    scenario["cases"] = cases.into();
    let output = Folder::with(&[("s.json", &scenario.to_string())]).run("check s.json --deny warnings");
    assert!(output.stdout.contains("1128 of 1128 runs passed"), "{}{}", output.stdout, output.stderr);
}
