//! The forms of a buffer's contents, and of its expected contents.

use super::*;

const PAIRS: &str = "struct Pair { key: u32, weight: f32 }
struct Bag { used: u32, items: array<i32> }
@group(0) @binding(0) var<storage> pairs: array<Pair>;
@group(0) @binding(1) var<storage> bag: Bag;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) t: u32) {
  out[t] = f32(pairs[t].key) * pairs[t].weight + f32(bag.items[t] * i32(bag.used));
}";

#[test]
fn a_buffer_takes_each_form_of_contents_and_keeps_its_length() {
    let mut window = scan_inputs();
    window.enter("Length of items", "8");
    window.enter("Start of items", "20");
    window.enter("Step of items", "-2");
    assert_eq!(window.output("sums")[..3], [20, 38, 54]);

    pick(&mut window, "Contents of items", "Values");
    assert_eq!(text_of(&window, "Data of items"), "20 18 16 14 12 10 8 6");
    window.enter("Data of items", "[1,\n 0x10;\t3u]");
    assert_eq!(input(&window, "items"), [1.0, 16.0, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(text_of(&window, "Data of items"), "1 0x10 3");

    pick(&mut window, "Contents of items", "Constant");
    window.enter("Constant of items", "5");
    assert_eq!(window.output("sums")[7], 40);

    pick(&mut window, "Contents of items", "Random");
    window.enter("Minimum of items", "200");
    window.assert_shows("`min` is 200, above `max`, which is 99");
    window.enter("Maximum of items", "210");
    let first = input(&window, "items");
    assert!(first.len() == 8 && first.iter().all(|value| (200.0..=210.0).contains(value)), "{first:?}");
    window.enter("Seed of items", "77");
    assert_ne!(input(&window, "items"), first);

    window.press_with(Modifiers::COMMAND, Key::S);
    assert!(window.read("scan.json").contains("// eight items"));
    assert!(window.read("scan.json").contains(r#""random": { "seed": 77, "min": 200, "max": 210 }"#));
}

#[test]
fn a_file_is_typed_or_chosen() {
    let mut window = scan_inputs();
    window.write("table.csv", "size,age\n1,10\n2,20\n3,30\n");
    window.write("more.txt", "4 4 4 4 4 4 4 4");
    pick(&mut window, "Contents of items", "File");
    window.enter("File of items", "tabel.csv");
    window.assert_shows("there is no file");
    assert!(!window.app().document.has_edits());

    window.enter("File of items", "\"table.csv\"");
    window.enter("Column of items", "age");
    assert_eq!(input(&window, "items"), [10.0, 20.0, 30.0]);
    window.enter("Column of items", "height");
    assert!(window.app().form.buffers[0].fault.as_ref().unwrap().contains("height"));

    window.app_mut().file_dialog = |_, opened| Some(opened.sibling("more.txt").name().into());
    window.click("Choice of file of items");
    assert_eq!(window.output("sums")[7], 32);
    assert_eq!(text_of(&window, "File of items"), "more.txt");
}

#[test]
fn a_lesson_takes_a_file_from_the_disk() {
    let mut window = Window::open(lesson("masked_scan"), simulated(16));
    window.write("ones.csv", &"1\n".repeat(16));
    window.choose(Purpose::DataFile(lanescope_core::scenario::edit::Section::Buffers, "items".into()), "ones.csv");
    assert_eq!(window.output("sums")[..4], [0, 1, 2, 3]);
}

#[test]
fn arrays_of_structs_and_arrays_after_a_header_are_edited() {
    let scenario = r#"{ "shader": "a.wgsl", "buffers": {
        "pairs": [{ "key": 3, "weight": 0.5 }, { "key": 4 }], "bag": { "iota": 5, "count": 2 }, "out": { "count": 2 } } }"#;
    let mut window = open_inputs(&[("a.json", scenario), ("a.wgsl", PAIRS)], 8);
    window.assert_shows("each element: key, weight");
    assert_eq!(text_of(&window, "Data of pairs"), "3 0.5\n4 0");
    window.enter("Length of pairs", "3");
    window.enter("Value of bag.used", "100");
    assert_eq!(output(&window, "out"), [1.5 + 600.0, 700.0]);
    assert!(scenario_text(&window).contains(r#"[{ "key": 3, "weight": 0.5 }, { "key": 4 }]"#));

    window.enter("Data of pairs", "{1, 2.5}, {2}");
    window.assert_shows("the last `Pair` is cut short");
    window.enter("Data of pairs", "{1, 2.5}, {2, 0.25}");
    window.enter("Data of bag.items", "-1 1 9");
    assert_eq!(output(&window, "out"), [2.5 - 100.0, 0.5 + 100.0]);
    assert_eq!(text_of(&window, "Length of bag"), "3");
}

#[test]
fn the_expected_output_is_typed_taken_from_the_run_and_removed() {
    let mut window = scan_inputs();
    assert_eq!(text_of(&window, "Expected data of sums"), "1 3 6 10 15 21 28 36");
    window.enter("Expected data of sums", "1 3 7");
    assert_eq!((window.shown().trace.verdict.compared, window.shown().trace.verdict.wrong), (3, 1));
    window.enter("Expected data of sums", &"0 ".repeat(17));
    window.assert_shows("`sums` has only 16 elements");

    // The second half of the buffer is never written.
    pick(&mut window, "Expected contents of sums", "Constant");
    assert_eq!((window.shown().trace.verdict.compared, window.shown().trace.verdict.wrong), (16, 8));
    window.click("Remove the expectation of sums");
    assert_eq!(outcome(&window), Outcome::None);

    window.click("Expect this output");
    window.enter("Length of sums", "20");
    assert_eq!(outcome(&window), Outcome::Pass);
    window.enter("Start of items", "2");
    assert_eq!(outcome(&window), Outcome::None);
    undo(&mut window);
    assert_eq!(outcome(&window), Outcome::Pass);
}

#[test]
fn the_tolerance_decides_whether_floats_match() {
    let mut window = open_inputs(&[("a.wgsl", PAIRS)], 8);
    window.enter("Expected data of out", "4.1 15");
    assert_eq!(output(&window, "out"), [1.0 * 2.0 + 2.0, 3.0 * 4.0 + 3.0]);
    assert_eq!(outcome(&window), Outcome::Fail);
    window.enter("Tolerance", "-1");
    window.assert_shows("a tolerance cannot be negative");
    window.enter("Tolerance", "0.05");
    assert_eq!(outcome(&window), Outcome::Pass);
}

#[test]
fn a_click_that_ends_the_typing_sees_what_was_typed() {
    let mut window = scan_inputs();
    window.type_in("Length of items", "24");
    window.click("Fill all inputs: Random");
    assert_eq!(input(&window, "items").len(), 24);

    window.type_in("Data of items", "2 2 2 2 2 2 2 2");
    window.click("Expect this output");
    assert_eq!(outcome(&window), Outcome::Pass);
    assert!(text_of(&window, "Expected data of sums").starts_with("2 4 6 8"));
}

#[test]
fn a_long_list_is_not_shown_and_stays_as_it_is() {
    let list = format!("{:?}", (0..5000).collect::<Vec<_>>());
    let scenario = format!(r#"{{ "shader": "scan.wgsl", "buffers": {{ "items": {list} }} }}"#);
    let mut window = open_inputs(&[("scan.json", &scenario), ("scan.wgsl", SCAN)], 8);
    assert_eq!(text_of(&window, "Data of items"), "");
    window.enter("Length of items", "100");
    window.assert_shows("the values fill 5000 elements");
    window.enter("Length of items", "6000");
    assert_eq!(input(&window, "items")[4999..5001], [4999.0, 0.0]);
    assert!(scenario_text(&window).contains(&list));
}

#[test]
fn saving_and_closing_take_what_is_being_typed() {
    let mut window = scan_inputs();
    window.type_in("Length of items", "24");
    window.press_with(Modifiers::COMMAND, Key::S);
    assert!(window.read("scan.json").contains(r#""count": 24"#));
    assert!(!window.app().document.has_edits());

    window.type_in("Start of items", "70");
    window.request_close();
    window.harness.step();
    assert_eq!(input(&window.reopen(), "items")[..2], [70.0, 71.0]);
}

#[test]
fn a_slang_test_keeps_its_defines_when_it_becomes_a_scenario() {
    let source = "//TEST:COMPARE_COMPUTE(filecheck-buffer=BUF):-vk -output-using-type -xslang -DTWICE
        //TEST_INPUT:ubuffer(data=[3 10], stride=4):out,name values
        RWStructuredBuffer<int> values;
        [numthreads(2, 1, 1)] void computeMain(uint t : SV_GroupIndex) {
            values[t] += 1;
        #ifdef TWICE
            values[t] *= 2;
        #endif
        }
        // BUF: 8";
    let mut window = open_inputs(&[("test.slang", source)], 8);
    window.assert_shows("This Slang test has an expectation of its own");
    window.enter("Data of values", "5 6");
    assert_eq!(output(&window, "values"), [12.0, 14.0]);
    assert!(!window.shows("This Slang test"));
}

#[test]
fn a_component_that_is_left_empty_may_be_anything() {
    let source = "@group(0) @binding(0) var<storage, read_write> at: vec3u;
        @compute @workgroup_size(1) fn main() { at = vec3(4, 5, 6); }";
    let mut window = open_inputs(&[("a.wgsl", source)], 8);
    window.enter("Expected value of at.y", "5");
    assert_eq!((outcome(&window), window.shown().trace.verdict.compared), (Outcome::Pass, 1));
    window.enter("Expected value of at.z", "7");
    assert_eq!((outcome(&window), window.shown().trace.verdict.compared), (Outcome::Fail, 2));
    assert_eq!(text_of(&window, "Expected value of at.x"), "");
}

#[test]
fn fields_whose_values_have_no_room_get_more_lines() {
    let mut window = scan_inputs();
    pick(&mut window, "Contents of items", "Random");
    let rects = |window: &Window| ["Seed of items", "Maximum of items"].map(|name| window.node(name).rect());
    let [seed, narrow] = rects(&window);
    assert_eq!(seed.top(), narrow.top());
    window.enter("Maximum of items", "4294967295");
    let [seed, wide] = rects(&window);
    assert!(wide.top() > seed.bottom() && wide.width() > 2.0 * narrow.width());
}

#[test]
fn after_a_cancelled_run_the_expectation_is_still_that_of_the_new_inputs() {
    let mut window = scan_inputs();
    let text = scenario_text(&window).replace("\"iota\": 1", "\"iota\": 5");
    let file = window.file("scan.json");
    window.app_mut().act(crate::app::action::Edit::Text(file, text).into());
    window.app_mut().jobs.cancel_run();
    window.settle();
    window.click("Expect this output");
    assert_eq!((outcome(&window), &output(&window, "sums")[..2]), (Outcome::Pass, &[5.0, 11.0][..]));
}
