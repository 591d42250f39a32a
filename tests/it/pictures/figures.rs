//! Figures for documents: marks, the source beside them, sizes, print, outlines, PDF, and those that a scenario saves.

use std::process::Command;

use regex::Regex;
use resvg::{tiny_skia, usvg};
use serde_json::{Value, json};

use super::drawing::{Drawing, is_near};
use super::{has, render, svg};
use crate::support::{Folder, finish};

const KERNEL: &str = "@group(0) @binding(0) var<storage, read_write> sums: array<u32, 8>;
@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
\tvar sum = lane + 10u; // <b>bold</b>
  for (var d = 1u; d < 4u; d *= 2u) {
    let below = subgroupShuffleUp(sum, d);
    if lane >= d { sum += below; }
  }
  sums[lane] = sum;
}";

fn folder(mut keys: Value) -> Folder {
    keys["wave_size"] = 8.into();
    keys["buffers"] = json!({ "sums": { "fill": 0 } });
    Folder::with_scenario("k.wgsl", KERNEL, keys)
}

/// The texts inside each highlight of a picture.
fn highlighted(picture: &str) -> Vec<Vec<String>> {
    let outline = Regex::new(r#"<rect x="(.*?)" y="(.*?)" width="(.*?)" height="(.*?)".*stroke-width="1.8""#).unwrap();
    let drawing = Drawing::parse(picture);
    let mut contents = Vec::new();
    for found in outline.captures_iter(picture) {
        let [x, y, width, height] = found.extract().1.map(|number: &str| number.parse::<f32>().unwrap());
        let inside = drawing
            .texts
            .iter()
            .filter(|text| (x..x + width).contains(&text.at.x) && (y..y + height).contains(&text.at.y));
        contents.push(inside.map(|text| text.content.clone()).collect());
    }
    contents
}

#[test]
fn a_highlight_surrounds_just_the_cells_that_it_names() {
    let folder = folder(json!({}));
    // The rounds give 10 21 23 25 27 29 31 33, and then 10 21 33 46 50 54 58 62.
    for (options, cells) in [
        ("--highlight @7", &["62"][..]),
        ("--highlight 7@2..4#1", &["23", "25"]),
        ("--highlight +=@1..4", &["21", "33", "46"]),
        ("--highlight @3 --line += --turn 1", &["25"]),
        ("--highlight sums@4..6 --view memory", &["50", "54"]),
        ("--highlight sums@3 --view dataflow", &["46"]),
        ("--highlight @6.. --view lanes", &["58", "62"]),
    ] {
        let mut highlights = highlighted(&svg(&folder, &format!("s.json {options}")));
        // Memory draws an element under the step's access, and again in its array.
        highlights.dedup();
        assert_eq!(highlights, [cells], "{options}");
    }
}

#[test]
fn a_label_stands_level_with_its_row_and_clear_of_the_others() {
    let picture = svg(&folder(json!({})), "s.json --label 7@1#1 <first> --label 9@1 second --label 9@5 third");
    let drawing = Drawing::parse(&picture);
    assert!(is_near(drawing.find("<first>").y, drawing.find("31").y));
    assert!(drawing.find("<first>").x > drawing.find("17").x);
    assert!((drawing.find("second").y - drawing.find("third").y).abs() > 12.0);
}

#[test]
fn a_clean_picture_has_no_cursor_and_the_command_says_what_its_footer_would() {
    let folder = folder(json!({}));
    let marks = ["Not shown", r##"stroke="#1a6fd6""##];
    assert!(marks.iter().all(|mark| svg(&folder, "s.json").contains(mark)));
    assert!(marks.iter().all(|mark| !svg(&folder, "s.json --clean").contains(mark)));
    assert!(folder.run("render s.json --clean -o a.svg").stdout.starts_with("note: Not shown: "));
}

#[test]
fn rows_can_be_chosen_by_their_lines() {
    let picture = svg(&folder(json!({})), "s.json --rows 4 --rows +=");
    assert!(has(&picture, "sum += below") && has(&picture, "17") && !picture.contains("subgroupShuffleUp"));
}

#[test]
fn the_source_stands_to_the_left_as_text() {
    let picture = svg(&folder(json!({})), "s.json --source-lines 4..6");
    let drawing = Drawing::parse(&picture);
    assert!(drawing.find("// <b>bold</b>").x < drawing.find("sum += below").x);
    assert!(drawing.has("for") && !drawing.has("fn"));
}

#[test]
fn the_palette_for_print_has_only_greys_and_they_tell_parts_apart() {
    let picture = svg(&Folder::with(&[]), "partitioned_scan --theme print --legend --source");
    for found in Regex::new(r##""#(..)(..)(..)""##).unwrap().captures_iter(&picture) {
        assert!(found[1] == found[2] && found[2] == found[3], "{}", &found[0]);
    }
    let drawing = Drawing::parse(&picture);
    let lightness = |letter| {
        let at = drawing.find_all(letter)[0];
        let cell = drawing
            .rects
            .iter()
            .find(|rect| rect.is_filled && is_near(rect.center.x, at.x) && (rect.center.y - at.y).abs() < 8.0);
        i32::from_str_radix(&cell.unwrap().fill[1..3], 16).unwrap()
    };
    let [a, b, c] = ["A", "B", "C"].map(lightness);
    assert!([a - b, a - c, b - c].iter().all(|difference| difference.abs() >= 40), "{a} {b} {c}");
}

fn pixels(png: &[u8]) -> tiny_skia::Pixmap {
    tiny_skia::Pixmap::decode_png(png).unwrap()
}

/// The share of pixels whose green differs clearly between two pictures of one size.
fn difference(left: &tiny_skia::Pixmap, right: &tiny_skia::Pixmap) -> f32 {
    assert_eq!((left.width(), left.height()), (right.width(), right.height()));
    let pairs = left.pixels().iter().zip(right.pixels());
    pairs.filter(|(left, right)| left.green().abs_diff(right.green()) > 128).count() as f32 / left.pixels().len() as f32
}

#[test]
fn sizes_are_those_of_a_slide_a_page_and_a_column() {
    let folder = folder(json!({}));
    let size = |fit: &str| {
        let picture = pixels(&render(&folder, &format!("s.json --fit {fit}"), "png"));
        (picture.width(), picture.height())
    };
    assert_eq!(size("slide"), (1920, 1080));
    for (fit, millimetres) in [("page", 170.0), ("column", 84.0)] {
        assert!((size(fit).0 as f32 / 300.0 * 25.4 - millimetres).abs() < 0.3, "{fit}");
    }
    assert!(folder.run("render uneven_parts --fit column -o a.pdf").stdout.contains("the numbers are only"));
}

#[test]
fn outlines_look_like_the_text_with_no_font_at_hand() {
    let folder = folder(json!({}));
    let picture = svg(&folder, "s.json --outlines --scale 2");
    assert!(!picture.contains("<text") && !picture.contains("font-family"));

    let expected = pixels(&render(&folder, "s.json --scale 2", "png"));
    let draw = |picture: &str| {
        let mut drawn = tiny_skia::Pixmap::new(expected.width(), expected.height()).unwrap();
        let tree = usvg::Tree::from_str(picture, &usvg::Options::default()).unwrap();
        resvg::render(&tree, tiny_skia::Transform::identity(), &mut drawn.as_mut());
        difference(&drawn, &expected)
    };
    assert!(draw(&picture) * 10.0 < draw(&svg(&folder, "s.json --scale 2")));
}

#[test]
fn poppler_reads_the_text_of_a_pdf_and_draws_it_as_the_png_is() {
    let folder = folder(json!({}));
    let poppler = |program: &str, arguments: &str| {
        let output = finish(Command::new(program).args(arguments.split(' ')).current_dir(folder.path("")));
        assert_eq!((output.status, output.stderr.as_str()), (0, ""));
        output.stdout
    };
    let expected = pixels(&render(&folder, "s.json --caption (é)\\ --scale 3", "png"));
    render(&folder, "s.json --caption (é)\\", "pdf");
    let text = poppler("pdftotext", "-layout picture.pdf -");
    assert!(text.contains("(é)\\") && Regex::new(r"10 +21 +33 +46 +50 +54 +58 +62").unwrap().is_match(&text), "{text}");

    poppler("pdftoppm", "-png -r 288 -singlefile picture.pdf drawn");
    let difference = difference(&pixels(&std::fs::read(folder.path("drawn.png")).unwrap()), &expected);
    assert!(difference < 0.004, "{difference}");
}

#[test]
fn saved_figures_are_those_of_the_same_options_on_the_command_line() {
    let folder = folder(json!({ "figures": {
        "out/round.svg": { "line": "+=", "turn": 1, "clean": true, "legend": false, "label": { "@3": "-a" }, "theme": "print" },
        "wide.pdf": { "wave_size": 16, "view": "memory", "highlight": ["sums@1", "sums@5"] },
    } }));
    let output = folder.run("figures s.json");
    assert_eq!(output.status, 0, "{}", output.stderr);
    let saved = |name| std::fs::read(folder.path(name)).unwrap();
    assert!(
        saved("out/round.svg")
            == render(&folder, "s.json --line += --turn 1 --clean --label @3 -a --theme print", "svg")
    );
    assert!(
        saved("wide.pdf")
            == render(&folder, "s.json --wave-size 16 --view memory --highlight sums@1 --highlight sums@5", "pdf")
    );

    assert_eq!(folder.run("figures s.json -o book").status, 0);
    assert!(saved("book/wide.pdf") == saved("wide.pdf"));
    assert!(folder.run("figures s.json s.json").refusal().contains("would both be"));
}

#[test]
fn a_mistake_in_one_figure_is_named_and_the_others_are_drawn() {
    let mixed =
        folder(json!({ "figures": { "a.svg": { "lanes": "3" }, "b.svg": { "highlight": "nothing" }, "c.svg": {} } }));
    let output = mixed.run("figures s.json");
    for part in ["s.json:1", "expected A..B", "b.svg", "no cells at `nothing`"] {
        assert!(output.refusal().contains(part), "{part}: {}", output.stderr);
    }
    assert!(mixed.path("c.svg").exists());

    for name in ["../a.svg", "/a.svg", "..\\a.svg"] {
        assert!(folder(json!({ "figures": { name: {} } })).run("figures s.json").refusal().contains("must lie within"));
    }
}

#[test]
fn the_scenarios_picture_holds_unless_the_command_asks_for_other_contents() {
    let folder = folder(json!({ "picture": { "caption": "Mine", "label": { "@7": "total" }, "wave_size": 8 } }));
    for (options, holds) in [
        ("", true),
        ("--theme dark --base hex", true),
        ("--lanes 0..4", false),
        ("--wave-size 4", false),
        ("--schedule reverse", false),
        ("-D N=1", false),
    ] {
        let picture = svg(&folder, &format!("s.json {options}"));
        assert_eq!([has(&picture, "Mine"), has(&picture, "total")], [holds; 2], "{options}");
    }
}

#[test]
fn each_key_of_a_figure_is_an_option_of_render_and_the_reverse() {
    let folder = Folder::with(&[]);
    let schema: Value = serde_json::from_str(&folder.run("schema").stdout).unwrap();
    let keys = schema["properties"]["figures"]["additionalProperties"]["properties"].as_object().unwrap();
    let help = folder.run("render --help").stdout;
    for key in keys.keys() {
        assert!(help.contains(&format!("--{}", key.replace('_', "-"))), "{key}");
    }
    let picture_help = &help[help.find("The picture:\n").unwrap()..help.find("Running:").unwrap()];
    for found in Regex::new(r"(?m)^      --([a-z-]+)").unwrap().captures_iter(picture_help) {
        // A scenario cannot ask for a picture of the window, which is all that has a size.
        assert!(keys.contains_key(&found[1].replace('-', "_")) || &found[1] == "size", "{}", &found[1]);
    }
}

#[test]
fn places_and_steps_that_the_run_lacks_are_refused() {
    let folder = folder(json!({}));
    for (options, message) in [
        ("--line nowhere", "no line of the source matches"),
        ("--rows nowhere", "no line of the source matches"),
        ("--line 2", "has no step"),
        ("--line += --turn 3", "the line runs 2 times"),
        ("--wave 1", "no recorded wave"),
        ("--highlight @9", "no cells at `@9`"),
        ("--label 7#0 text", "counted from 1"),
        ("--source-lines 50..60", "has lines 1 to 10"),
        ("--view window --highlight @1", "highlights and labels go on"),
    ] {
        let output = folder.run(&format!("render s.json -o a.svg {options}"));
        assert!(output.refusal().contains(message), "{options}: {}", output.stderr);
    }
}
