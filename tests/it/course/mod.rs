//! The course: its exercises, and the lessons as a reader changes them. `gpu_lessons` tests them as they are.

mod exercises;
mod painting;
mod tours;

use serde_json::Value;

use crate::lesson_files::read_json;
use crate::support::project;

/// A scenario of the repository, with paths that hold from any folder.
fn portable(folder: &str, name: &str) -> Value {
    let mut scenario = read_json(&format!("{folder}/{name}.json"));
    for pointer in ["/shader", "/reference", "/reference/shader", "/exercise/solution"] {
        if let Some(Value::String(path)) = scenario.pointer_mut(pointer) {
            *path = project(folder).join(&path).to_str().unwrap().into();
        }
    }
    scenario
}
