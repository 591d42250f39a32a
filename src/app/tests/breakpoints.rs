//! A breakpoint stops where it should, or says why it cannot.

use lanescope_core::debugger::Trigger;
use lanescope_core::trace::SourceLine;

use super::*;

impl Window {
    fn break_on(&mut self, line: u32) {
        let file = self.step().file().name.clone();
        self.act(Inspect::ToggleBreakpoint(Trigger::Line(SourceLine { file, line })));
    }

    /// The value of a variable in lane 0, at the current step.
    fn value_of(&self, name: &str) -> String {
        let values = self.shown().session.evaluate(name).unwrap();
        values[0].map_or("?".into(), |value| value.to_string())
    }

    /// What `names` hold at each stop on a line, from the start.
    fn stops_on(&mut self, line: u32, names: [&str; 2]) -> Vec<String> {
        let mut stops = Vec::new();
        self.press(&[Key::Home, Key::F5]);
        while self.line() == line {
            stops.push(names.map(|name| self.value_of(name)).join(" "));
            self.press(&[Key::F5]);
        }
        stops
    }
}

/// Opens the same kernel in any language, with `statement` and a breakpoint on line 5.
fn with_loop(extension: &str, statement: &str) -> Window {
    let source = match extension {
        "wgsl" => format!(
            "@group(0) @binding(0) var<storage, read_write> o: array<u32>;\n@compute @workgroup_size(1)\n\
             fn main(@builtin(local_invocation_index) t: u32) {{\nvar k = t; var sum = t;\n{statement}\no[0] = sum;\n}}"
        ),
        "comp" => format!(
            "#version 450\nlayout(local_size_x = 1) in; layout(binding = 0) buffer Out {{ uint o[]; }};\n\
             void main() {{\nuint k = gl_LocalInvocationIndex; uint sum = k;\n{statement}\no[0] = sum;\n}}"
        ),
        _ => format!(
            "RWStructuredBuffer<uint> o;\n[numthreads(1, 1, 1)]\nvoid main(uint t : SV_GroupIndex) {{\n\
             uint k = t; uint sum = t;\n{statement}\no[0] = sum;\n}}"
        ),
    };
    let mut window = Window::with(&[(&format!("k.{extension}"), &source)], simulated(4));
    window.break_on(5);
    window
}

#[test]
fn a_loop_on_one_line_is_hit_in_every_iteration_and_once_as_it_ends() {
    let c_for = "for (uint i = 0u; i < 3u; i++) { sum += i + 10u; }";
    for (extension, statement, counter) in [
        ("wgsl", "for (var i = 0u; i < 3u; i++) { sum += i + 10u; }", "i"),
        ("wgsl", "for (var j = 5u; k < 3u; k++) { sum += k + 10u; }", "k"),
        ("wgsl", "while k < 3u { sum += k + 10u; k++; }", "k"),
        ("comp", c_for, "i"),
        ("comp", "for (uint i = 0u, j = 9u; i < 3u; i++, j--) { sum += i + 10u; }", "i"),
        ("comp", "do { sum += k + 10u; k++; } while (k < 3u);", "k"),
        ("slang", c_for, "i"),
    ] {
        let stops = with_loop(extension, statement).stops_on(5, [counter, "sum"]);
        assert_eq!(stops, ["0 10", "1 21", "2 33", "3 33"], "{extension}: {statement}");
    }
}

#[test]
fn the_head_of_a_longer_loop_is_hit_once_for_each_test() {
    let mut window = with_loop("wgsl", "for (var i = 0u; i < 3u; i++) {\nsum += i + 10u;\n}");
    assert_eq!(window.stops_on(5, ["i", "sum"]), ["0 0", "1 10", "2 21", "3 33"]);
}

#[test]
fn conditions_find_each_iteration_of_nested_loops_on_one_line() {
    let nested = "for (var i = 0u; i < 2u; i++) { for (var j = 0u; j < 2u; j++) { sum += 1u; } }";
    let mut window = with_loop("wgsl", nested);
    window.click("Watch");
    window.enter("Condition for line 5", "j == 0");
    assert_eq!(window.stops_on(5, ["i", "sum"]), ["0 1", "1 3"]);
}

#[test]
fn a_misspelt_name_in_a_condition_is_named_and_the_breakpoint_stops() {
    let mut window = Window::scan();
    window.break_on(10);
    for (condition, complaint) in [
        ("summ > 11", "there is no `summ` here; did you mean `sum`?"),
        ("lane == 0 || doubled > 1", "`doubled` is not in scope here"),
        ("pair.z == 1", "`pair` has no part `.z`: it is a `vec2<u32>`"),
        ("value.y == 1", "`value` has no part `.y`"),
    ] {
        window.click("Watch");
        window.enter("Condition for line 10", condition);
        window.press(&[Key::Home, Key::F5]);
        assert_eq!(window.line(), 10, "{condition}");
        window.assert_shows(&format!("The condition is ignored: {}", complaint.replace('`', "")));
    }
}

#[test]
fn a_breakpoint_that_never_stops_says_so() {
    let mut window = Window::scan();
    window.break_on(2);
    window.click("Watch");
    window.assert_shows("No step is on this line");
    window.press(&[Key::F5]);
    window.assert_shows("No breakpoint stops this wave further on");
}

#[test]
fn play_pauses_at_each_breakpoint_at_any_speed() {
    for speed in [5.0, 100.0] {
        let mut window = Window::scan();
        window.break_on(10);
        window.click("Watch");
        window.enter("Condition for line 10", "d > 1");
        window.press(&[Key::Home]);
        window.act(Show::Speed(speed));
        let mut stops = Vec::new();
        for _ in 0..3 {
            window.act(Move::TogglePlay);
            window.until(|window| window.app().playing.is_none());
            stops.push(format!(
                "line {}, sum = {}",
                window.line(),
                window.shown().session.evaluate("sum").unwrap()[7].unwrap()
            ));
        }
        assert_eq!(
            stops,
            ["line 10, sum = 15", "line 10, sum = 26", "line 14, sum = 36"],
            "lane 7 adds 7, 5 + 6, and 1 to 4"
        );
    }
}

#[test]
fn play_heeds_a_hit_count() {
    let mut window = Window::scan();
    window.break_on(10);
    window.click("Watch");
    window.node("First hit for line 10").increment_accesskit();
    window.act(Show::Speed(100.0));
    window.act(Move::TogglePlay);
    window.until(|window| window.app().playing.is_none());
    assert_eq!(window.line(), 10);
    assert_eq!(window.value_of("d"), "2");
}

#[test]
fn breakpoints_heed_conditions_and_hit_counts() {
    let mut window = Window::scan();
    window.press(&[Key::W, Key::F9, Key::Home, Key::F5]);
    window.assert_shows("Variables: d = 1 in lane 0");
    window.click("Watch");
    window.enter("Condition for line 10", "lane == 5 && sum > 11");
    window.press(&[Key::Home, Key::F5]);
    window.assert_shows("Variables: d = 4 in lane 0");

    window.enter("Condition for line 10", "sum > 1");
    window.click("any lane");
    window.press(&[Key::Home, Key::F5]);
    assert_eq!(window.line(), 14, "lane 0 never has more than 1");
    window.click("all lanes");
    window.node("First hit for line 10").increment_accesskit();
    window.settle();
    window.press(&[Key::Home, Key::F5]);
    window.assert_shows("Variables: d = 2 in lane 0");
}
