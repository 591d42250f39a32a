//! The built-in lessons, with the files that they come from.

use serde_json::Value;

use crate::support::{Folder, project};

pub const WAVE_SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];

pub struct Lesson {
    pub name: String,
    /// Its scenario, with the output from `tests/lesson_outputs.json` as its `expect`, in place of its reference and cases.
    pub scenario: Value,
    /// The shader's path from the root of the repository.
    pub shader: String,
    /// The text of the shader.
    pub source: String,
    /// Whether it is wrong on purpose. Such a lesson is followed by its fix, whose name ends in `_mended`.
    pub is_bug_hunt: bool,
}

impl Lesson {
    /// Whether the kernel is written for waves of this size.
    pub fn is_written_for(&self, wave_size: u32) -> bool {
        self.scenario["wave_size"].as_array().is_none_or(|sizes| sizes.contains(&wave_size.into()))
    }
}

/// The lessons that `lanescope lessons` lists, in its order.
pub fn lessons() -> Vec<Lesson> {
    let listing = Folder::with(&[]).run("lessons").stdout;
    let names: Vec<&str> = listing.lines().filter_map(|line| line.split_whitespace().next()).collect();
    assert!(names.len() >= 20, "{listing}");

    // These were worked out without Lanescope.
    let outputs = read_json("tests/lesson_outputs.json");
    let mut lessons = Vec::new();
    for &name in &names {
        let mut scenario = read_json(&format!("scenarios/{name}.json"));
        scenario.as_object_mut().unwrap().retain(|key, _| key != "reference" && key != "cases");
        scenario["expect"] = outputs[name].clone();
        let shader = scenario["shader"].as_str().unwrap().strip_prefix("../").unwrap().to_owned();
        let is_bug_hunt = names.contains(&format!("{name}_mended").as_str());
        lessons.push(Lesson { name: name.into(), source: read(&shader), scenario, shader, is_bug_hunt });
    }
    lessons
}

/// The lessons that are not bug hunts.
pub fn correct_lessons() -> Vec<Lesson> {
    lessons().into_iter().filter(|lesson| !lesson.is_bug_hunt).collect()
}

pub fn read_json(path: &str) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}
