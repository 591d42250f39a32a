//! `lanescope render`: what is in its pictures, and what it refuses.

use regex::Regex;

use crate::support::{Folder, finish};

const GATHER: &str = "
@group(0) @binding(0) var<storage, read_write> results: array<u32>;
@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine = 100u + lane;
  let other = subgroupShuffle(mine, (lane * 3u + 1u) % 8u);
  results[lane] = other;
}";

/// The bytes of a picture, drawn with no display and no Vulkan driver.
fn render(folder: &Folder, arguments: &str, extension: &str) -> Vec<u8> {
    let mut command = folder.command(&format!("render {arguments} -o picture.{extension}"));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    let output =
        finish(command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, folder.path("none.json")))));
    assert_eq!(output.status, 0, "{arguments}: {}", output.stderr);
    std::fs::read(folder.path(&format!("picture.{extension}"))).unwrap()
}

fn svg(folder: &Folder, arguments: &str) -> String {
    String::from_utf8(render(folder, arguments, "svg")).unwrap()
}

/// Each text, with its x and y. Fails unless the document is well-formed.
fn texts(svg: &str) -> Vec<(String, f32, f32)> {
    let document = resvg::usvg::roxmltree::Document::parse(svg).unwrap();
    let text = |node: resvg::usvg::roxmltree::Node| {
        let [x, y] = ["x", "y"].map(|name| node.attribute(name).unwrap().parse().unwrap());
        (node.text().unwrap_or_default().to_owned(), x, y)
    };
    document.descendants().filter(|node| node.has_tag_name("text")).map(text).collect()
}

fn has(svg: &str, wanted: &str) -> bool {
    texts(svg).iter().any(|(text, ..)| text == wanted)
}

#[test]
fn every_lesson_has_a_picture() {
    let folder = Folder::with(&[]);
    let lessons = folder.run("lessons").stdout;
    assert!(lessons.lines().count() >= 20);
    for name in lessons.lines().filter_map(|line| line.split_whitespace().next()) {
        assert!(texts(&svg(&folder, name)).len() > 16, "{name}");
    }
}

#[test]
fn a_trace_always_gives_the_same_bytes() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run("run shuffle --engine sim --save saved.lanes").status, 0);
    for extension in ["svg", "png", "gif"] {
        let [first, second, fresh] =
            ["saved.lanes", "saved.lanes", "shuffle"].map(|file| render(&folder, file, extension));
        assert!(first == second && first == fresh, "{extension}");
    }
}

#[test]
fn markup_stays_text() {
    const CAPTION: &str = "<script>a&b</script>\"]]>";
    let folder = Folder::with(&[]);
    let picture = svg(&folder, &format!("compaction --view memory --caption {CAPTION}"));
    assert!(has(&picture, CAPTION) && has(&picture, "array<i32> · buffer"));
    assert!(!picture.contains("<script"));
}

#[test]
#[cfg(feature = "gui")]
fn masks_that_divide_the_wave_show_as_parts() {
    let kernel = "
@group(0) @binding(0) var<storage, read_write> results: array<vec4<u32>>;
@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let evens = vec4(0x55u << (lane % 2u), 0u, 0u, 0u);
  let below = vec4((2u << lane) - 1u, 0u, 0u, 0u);
  results[lane] = evens + below;
}";
    let picture = svg(&Folder::with(&[("parts.wgsl", kernel)]), "parts.wgsl --wave-size 8 --view window");
    let letters: String =
        texts(&picture).into_iter().map(|(text, ..)| text).filter(|text| text == "A" || text == "B").collect();
    assert_eq!(letters, "ABABABAB");
    assert!(picture.contains("evens as parts") && picture.contains("below.x"));
}

#[test]
#[cfg(feature = "gui")]
fn markup_in_a_title_stays_text_in_the_window() {
    let scenario = r#"{ "version": 1, "title": "<b>bold</b> & co", "shader": "gather.wgsl" }"#;
    let folder = Folder::with(&[("gather.wgsl", GATHER), ("gather.json", scenario)]);
    assert!(has(&svg(&folder, "gather.json --wave-size 8 --view window"), "<b>bold</b> & co"));
}

#[test]
fn arrows_join_the_columns_of_a_shuffle() {
    let picture = svg(&Folder::with(&[("gather.wgsl", GATHER)]), "gather.wgsl --wave-size 8");
    let texts = texts(&picture);
    // The lanes' numbers are the first texts.
    let column = |x: &str| {
        let above = texts.iter().find(|(_, own, _)| (own - x.parse::<f32>().unwrap()).abs() < 0.1);
        above.unwrap().0.parse::<u32>().unwrap()
    };
    let curve = Regex::new(r#"<path d="M([\d.]+),\S+ C\S+ \S+ ([\d.]+),"#).unwrap();
    let arrows: Vec<(u32, u32)> =
        curve.captures_iter(&picture).map(|ends| (column(&ends[1]), column(&ends[2]))).collect();
    assert_eq!(arrows, (0..8).map(|lane| ((lane * 3 + 1) % 8, lane)).collect::<Vec<_>>());
    for (source, lane) in arrows {
        let mut cells = texts
            .iter()
            .filter(|(text, ..)| *text == (100 + source).to_string())
            .map(|(_, x, _)| column(&x.to_string()));
        assert_eq!([cells.next(), cells.next()], [Some(source), Some(lane)]);
    }
}

#[test]
fn minor_steps_have_rows_only_on_request() {
    let folder = Folder::with(&[]);
    for (lesson, label) in [("hillis_steele", "if"), ("items_reduction", "call combine")] {
        assert!(!has(&svg(&folder, lesson), label), "{lesson}");
        assert!(has(&svg(&folder, &format!("{lesson} --every-step")), label), "{lesson}");
    }
}

#[test]
fn the_size_of_a_png_follows_the_scale() {
    let size = |scale: u32| {
        let png = render(&Folder::with(&[]), &format!("shuffle --scale {scale}"), "png");
        [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap()))
    };
    assert_eq!(size(3), size(1).map(|side| side * 3));
}

#[test]
fn a_gif_has_a_frame_for_each_step() {
    let bytes = render(&Folder::with(&[]), "divergence --steps 2..7 --every-step --scale 0.5", "gif");
    let frames = gif::Decoder::new(&bytes[..]).unwrap().into_iter().map(|frame| frame.unwrap().buffer);
    let frames: Vec<_> = frames.collect();
    assert_eq!(frames.len(), 5);
    assert!(frames.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn an_animated_flow_skips_minor_steps() {
    // Four rows and three shuffles, whose values travel for four more frames.
    let bytes = render(&Folder::with(&[]), "hillis_steele --scale 0.25", "gif");
    assert_eq!(gif::Decoder::new(&bytes[..]).unwrap().into_iter().count(), 4 + 3 * 5);
}

#[test]
fn what_cannot_be_drawn_is_refused() {
    let folder = Folder::with(&[]);
    for (arguments, message) in [
        ("-o a.svg --step 999", "there is no step 999"),
        ("-o a.svg --steps 999..1000", "there is no step 999"),
        ("-o a.svg --steps 5..2", "expected A..B"),
        ("-o a.svg --steps 5..8 --step 1", "comes before"),
        ("-o a.svg --lanes 8..16", "there is no lane 8"),
        ("-o a.svg --lanes 3", "expected A..B"),
        ("-o a.svg --origins 8", "there is no lane 8"),
        ("-o a.svg --variables mien", "there is no variable `mien`"),
        ("-o a.svg --scale 0", "the scale must be"),
        ("-o a.svg --view radix", "where the keys are"),
        ("-o a.jpg", ".svg, .png or .gif"),
    ] {
        let output = folder.run(&format!("render shuffle {arguments}"));
        assert!(output.refusal().contains(message), "{arguments}: {}", output.stderr);
    }
    assert!(!folder.path("a.svg").exists() && !folder.path("a.jpg").exists());
}
