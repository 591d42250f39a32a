//! The HTML file that steps through a figure.

use regex::Regex;
use serde_json::{Value, json};

use super::drawing::Drawing;
use super::render;
use crate::support::Folder;

fn page(folder: &Folder, arguments: &str) -> String {
    String::from_utf8(render(folder, arguments, "html")).unwrap()
}

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// Puts a frame together, as the page's script does.
fn markup(data: &Value, frame: &Value) -> String {
    let runs: Vec<usize> = serde_json::from_value(frame["runs"].clone()).unwrap();
    let elements = runs.chunks(2).flat_map(|run| &data["elements"].as_array().unwrap()[run[0]..run[0] + run[1]]);
    let elements: String = elements.map(|element| element.as_str().unwrap()).collect();
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg"><g>{elements}</g></svg>"#)
}

#[test]
fn a_page_has_a_frame_for_each_row_with_its_line_and_its_tooltips() {
    let data = data(&page(&Folder::with(&[]), "hillis_steele"));
    let frames = data["pages"][0]["frames"].as_array().unwrap();
    let lines: Vec<&Value> = frames.iter().map(|frame| &frame["line"]).collect();
    assert_eq!(lines, [7, 9, 10, 9, 10, 9, 10, 12]);

    let last = markup(&data, &frames[7]);
    let drawing = Drawing::parse(&last);
    assert_eq!(drawing.row_contents(drawing.find("sums[lane] = sum")), ["3", "4", "8", "9", "14", "23", "25", "31"]);
    assert!(last.contains(r#"data-tip="sums[7] = 31"#) && last.contains("read from lane 3") && !last.contains("Click"));
    assert!(data["pages"][0]["run"].as_str().unwrap().starts_with("Simulated"));
}

#[test]
fn a_page_loads_nothing_and_users_text_stays_text() {
    const ATTACK: &str = "</script><!--<script><img src=x onerror=alert(1)>\"'&";
    let kernel = format!("// {ATTACK}
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {{ let next = t + 1u; /* {ATTACK} */ }}");
    let note = json!({
        "line": 2, "title": ATTACK, "text": ATTACK, "show": { "label": { "@1": ATTACK } },
        "term": { "name": ATTACK, "meaning": ATTACK, "CUDA": ATTACK },
    });
    let scenario = json!({ "title": ATTACK, "about": ATTACK, "try": ATTACK, "notes": [note] });
    let page = page(&Folder::with_scenario("<i>.wgsl", &kernel, scenario), "s.json");

    assert_eq!(page.matches("<script").count(), 2);
    assert!(!page.contains("<img") && !page.contains("<!--") && !page.contains("<i>"));
    assert!(!Regex::new(r#"https?:|(src|href)="[^d]|url\([^d#]|@import"#).unwrap().is_match(&page));
    assert!(page.contains("default-src 'none'"));

    let data = data(&page);
    let shown = &data["pages"][0];
    assert_eq!([&shown["title"], &shown["notes"][0]["text"], &shown["notes"][0]["term"]["name"]], [ATTACK; 3]);
    let figure = markup(&data, &shown["notes"][0]["frame"]);
    assert!(!figure.contains("<img") && Drawing::parse(&figure).texts.iter().any(|text| text.content.contains("<img")));
}

#[test]
fn a_page_says_which_steps_it_lacks_and_what_went_wrong() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> out: array<u32, 2>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
            for (var i = 0u; i < 300u; i++) { out[t] += i; }
        }";
    let folder = Folder::with(&[("k.wgsl", kernel)]);
    assert!(folder.run("render k.wgsl -o a.html").stdout.contains("The page has 200 of the wave's"));
    let data = data(&page(&folder, "k.wgsl"));
    assert!(data["pages"][0]["remarks"][0].as_str().unwrap().contains("200 of"));
    assert!(data["pages"][0]["faults"][0].as_str().unwrap().starts_with("out-of-bounds warning, line 3"));
    assert!(folder.run("render k.wgsl --view window -o a.html").refusal().contains("not of the window"));
}
