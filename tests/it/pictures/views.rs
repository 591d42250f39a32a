//! What each view says, compared with what the same kernel gives when it is worked out in Rust.

use serde_json::{Value, json};

use super::drawing::{Drawing, is_near};
use super::svg;
use crate::support::{Folder, project};

pub const WAVE_SIZES: [usize; 3] = [4, 32, 128];

/// Draws a kernel of one wave, whose body can use `lane`, `SIZE`, and the buffer `out`.
pub fn draw_wave(size: usize, body: &str, options: &str) -> Drawing {
    let kernel = format!(
        "const SIZE = {size}u;
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(SIZE)
fn main(@builtin(subgroup_invocation_id) lane: u32) {{
{body}
}}"
    );
    let folder = Folder::with(&[("kernel.wgsl", &kernel)]);
    Drawing::parse(&svg(&folder, &format!("kernel.wgsl --wave-size {size} {options}")))
}

/// Draws a scenario for a kernel.
pub fn draw_scenario(kernel: &str, mut scenario: Value, options: &str) -> Drawing {
    scenario["version"] = json!(1);
    scenario["shader"] = json!("kernel.wgsl");
    let folder = Folder::with(&[("kernel.wgsl", kernel), ("kernel.json", &scenario.to_string())]);
    Drawing::parse(&svg(&folder, &format!("kernel.json {options}")))
}

pub fn strings(values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string()).collect()
}

#[test]
fn every_lesson_is_pictured_in_the_view_and_at_the_line_that_its_scenario_names() {
    let folder = Folder::with(&[]);
    let lessons = folder.run("lessons").stdout;
    assert!(lessons.lines().count() >= 20);

    for name in lessons.lines().filter_map(|line| line.split_whitespace().next()) {
        let read = |path: &str| std::fs::read_to_string(project("scenarios").join(path)).unwrap();
        let scenario: Value = serde_json::from_str(&read(&format!("{name}.json"))).unwrap();
        let wanted = scenario["picture"]["line"].as_str().unwrap();
        let shader = read(scenario["shader"].as_str().unwrap());
        let line = shader.lines().position(|line| line.contains(wanted)).unwrap() + 1;

        let drawing = Drawing::parse(&svg(&folder, name));
        assert!(drawing.texts.len() > 16, "{name}");
        let has_remark =
            |remark: &str| drawing.texts.iter().any(|text| text.content.split(" · ").any(|part| part == remark));
        match scenario["picture"]["view"].as_str().unwrap() {
            "flow" => assert_eq!(last_line_number(&drawing), line, "{name}"),
            // A row of this figure is a whole pass, and has no line.
            "dataflow" if scenario["picture"]["across"] == "passes" => assert!(drawing.arrows.len() > 8, "{name}"),
            "dataflow" => assert!(drawing.has(&line.to_string()) && drawing.arrows.len() > 1, "{name}"),
            "radix" => assert!(has_remark("start + rank") && !drawing.arrows.is_empty(), "{name}"),
            _ => assert!(has_remark(&format!("line {line}")), "{name}"),
        }
    }
}

/// The line number of the lowest row of Flow. Line numbers are the leftmost numbers in the picture.
fn last_line_number(drawing: &Drawing) -> usize {
    let numbers = drawing.texts.iter().filter(|text| text.content.parse::<usize>().is_ok());
    let left = numbers.clone().map(|text| text.at.x).fold(f32::INFINITY, f32::min);
    let lowest =
        numbers.filter(|text| is_near(text.at.x, left)).max_by(|above, below| above.at.y.total_cmp(&below.at.y));
    lowest.unwrap().content.parse().unwrap()
}

/// For each lane, the lanes from which arrows lead to it.
pub fn arrow_sources(drawing: &Drawing, size: usize) -> Vec<Vec<usize>> {
    let columns = drawing.lane_columns();
    let mut sources = vec![Vec::new(); size];
    for arrow in &drawing.arrows {
        sources[columns.of(arrow.to)].push(columns.of(arrow.from));
    }
    sources
}
