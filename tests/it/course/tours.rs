//! The notes and the pictures of the lessons.

use serde_json::Value;

use crate::lesson_files::lessons;
use crate::support::Folder;

#[test]
fn every_note_has_its_picture_and_the_course_is_one_page() {
    let folder = Folder::with(&[]);
    let output = folder.run("course -o course.html");
    assert_eq!((output.status, output.stdout.as_str(), output.stderr.as_str()), (0, "", ""));

    let page = std::fs::read_to_string(folder.path("course.html")).unwrap();
    let listed = folder.run("lessons").stdout + &folder.run("exercises").stdout;
    for name in listed.lines().filter_map(|line| line.split_whitespace().next()) {
        assert!(page.contains(&format!(r#""name":"{name}","chapter""#)), "{name}");
    }
}

#[test]
fn every_note_picks_a_view_and_every_picture_has_a_caption() {
    for lesson in lessons() {
        let name = &lesson.name;
        assert!(
            lesson.scenario["notes"].as_array().unwrap().iter().all(|note| note["show"]["view"].is_string()),
            "{name}"
        );
        let folder = Folder::with(&[]);
        let output = folder.run(&format!("render {name} -o p.svg"));
        assert_eq!(output.status, 0, "{name}: {}", output.stderr);
        let caption = lesson.scenario["picture"]["caption"].as_str().unwrap();
        assert!(std::fs::read_to_string(folder.path("p.svg")).unwrap().contains(&caption[..12]), "{name}");
    }
}

#[test]
fn a_term_is_defined_in_the_first_lesson_that_uses_it() {
    let lessons = lessons();
    let notes = |scenario: &Value| scenario["notes"].as_array().unwrap().clone();
    for term in [
        "thread",
        "workgroup",
        "wave",
        "lane",
        "ballot",
        "shuffle",
        "scan",
        "shared memory",
        "barrier",
        "atomic",
        "partition",
    ] {
        let is_said = |text: &Value| text.as_str().unwrap().to_lowercase().contains(term);
        let uses =
            |scenario: &Value| is_said(&scenario["about"]) || notes(scenario).iter().any(|note| is_said(&note["text"]));
        let first = lessons.iter().find(|lesson| uses(&lesson.scenario)).unwrap();
        let definition = notes(&first.scenario).into_iter().find(|note| note["term"]["name"] == term);
        let definition = definition.unwrap_or_else(|| panic!("{} uses `{term}`, and does not define it", first.name));
        let has_names =
            ["WGSL", "CUDA", "HLSL", "GLSL", "Metal"].iter().all(|language| definition["term"][language].is_string());
        assert!(has_names || term == "partition", "{term}");
    }
}
