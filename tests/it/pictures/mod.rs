//! `lanescope render`: its formats and options, and what it refuses. `views` tests what the pictures say.

mod dataflow;
mod drawing;
mod figures;
mod flow;
mod lanes;
mod memory;
mod pages;
mod radix;
mod variables;
mod views;

use self::drawing::Drawing;
use crate::support::{Folder, finish};

/// The bytes of a picture, drawn with no display and no Vulkan driver.
fn render(folder: &Folder, arguments: &str, extension: &str) -> Vec<u8> {
    let mut command = folder.command(&format!("render {arguments} -o picture.{extension}"));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command.env("VK_DRIVER_FILES", folder.path("none.json")).env("VK_ICD_FILENAMES", folder.path("none.json"));
    let output = finish(&mut command);
    assert_eq!(output.status, 0, "{arguments}: {}", output.stderr);
    std::fs::read(folder.path(&format!("picture.{extension}"))).unwrap()
}

fn svg(folder: &Folder, arguments: &str) -> String {
    String::from_utf8(render(folder, arguments, "svg")).unwrap()
}

fn has(svg: &str, text: &str) -> bool {
    Drawing::parse(svg).has(text)
}

#[test]
fn a_trace_always_gives_the_same_bytes() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run("run shuffle --engine sim --save saved.lanes").status, 0);
    for extension in ["svg", "png", "gif"] {
        let first = render(&folder, "saved.lanes", extension);
        assert!(first == render(&folder, "saved.lanes", extension), "{extension} of the same file");
        assert!(first == render(&folder, "shuffle", extension), "{extension} of a new run");
    }
}

#[test]
fn a_saved_trace_is_drawn_without_a_note_on_options_that_were_not_given() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.run("run look_back --engine sim --save saved.lanes").status, 0);
    let output = folder.run("render saved.lanes -o picture.svg");
    assert_eq!((output.status, output.stderr.as_str()), (0, ""));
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
    let drawing = Drawing::parse(&picture);
    assert_eq!(drawing.row_contents(drawing.find("▶ evens as parts")), ["A", "B", "A", "B", "A", "B", "A", "B"]);
    assert_eq!(drawing.row_contents(drawing.find("▶ below.x")), ["1", "3", "7", "15", "31", "63", "127", "255"]);
}

#[test]
#[cfg(feature = "gui")]
fn markup_in_a_title_stays_text_in_the_window() {
    let kernel =
        "@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) id: u32) { let next = id + 1u; }";
    let scenario = r#"{ "version": 1, "title": "<b>bold</b> & co", "shader": "kernel.wgsl" }"#;
    let folder = Folder::with(&[("kernel.wgsl", kernel), ("kernel.json", scenario)]);
    assert!(has(&svg(&folder, "kernel.json --wave-size 8 --view window"), "<b>bold</b> & co"));
}

#[test]
fn minor_steps_have_rows_only_on_request() {
    let folder = Folder::with(&[]);
    for (lesson, label) in [("hillis_steele", "if "), ("items_reduction", "call combine(")] {
        let has_row = |options: &str| {
            let drawing = Drawing::parse(&svg(&folder, &format!("{lesson} {options}")));
            drawing.texts.iter().any(|text| text.content.starts_with(label))
        };
        assert!(!has_row("") && has_row("--every-step"), "{lesson}");
    }
}

#[test]
fn the_size_of_a_png_follows_the_scale() {
    // The header of a PNG has its width and its height at these byte offsets.
    const SIZE_OFFSETS: [usize; 2] = [16, 20];
    let size = |scale: u32| {
        let png = render(&Folder::with(&[]), &format!("shuffle --scale {scale}"), "png");
        SIZE_OFFSETS.map(|offset| u32::from_be_bytes(png[offset..offset + 4].try_into().unwrap()))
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
fn an_animated_flow_skips_minor_steps_and_pauses_at_its_end() {
    // There is a load, and then three rounds of a shuffle and an addition. A shuffle's values travel for four frames.
    let round = [12, 12, 12, 12, 55, 55];
    let mut expected = [&[55][..], &round, &round, &round].concat();
    *expected.last_mut().unwrap() = 200;

    let bytes = render(&Folder::with(&[]), "hillis_steele --scale 0.25", "gif");
    let frames = gif::Decoder::new(&bytes[..]).unwrap().into_iter();
    assert_eq!(frames.map(|frame| frame.unwrap().delay).collect::<Vec<_>>(), expected);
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
        ("-o a.svg --digit 4..", "a digit has at most 8 bits"),
        ("-o a.svg --color destination", "Flow is coloured by"),
        ("-o a.svg --view dataflow --color part", "Dataflow is coloured by"),
        ("-o a.svg --color origin --digit 0..2", "only with --color digit"),
        ("-o a.svg --scale 0", "the scale must be"),
        ("-o a.svg --view radix", "where the keys are"),
        ("-o a.jpg", ".svg, .png or .gif"),
    ] {
        let output = folder.run(&format!("render shuffle {arguments}"));
        assert!(output.refusal().contains(message), "{arguments}: {}", output.stderr);
    }
    assert!(!folder.path("a.svg").exists() && !folder.path("a.jpg").exists());
}
