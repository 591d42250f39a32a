//! Stepping, breakpoints and watches, driven through a `Session` with no window.

mod causes;
mod comparing;
mod constants;
mod listing;
mod scopes;
mod watches;

use std::sync::Arc;

use lanescope_compile::Compiler;
use lanescope_core::base::error::ErrorKind;
use lanescope_core::base::progress::Progress;
use lanescope_core::debugger::Direction::{Back, Forward};
use lanescope_core::debugger::{
    Breakpoint, Direction, Follow, LaneRule, Session, Stop, Trigger, Value, WatchedAddress,
};
use lanescope_core::files::{FilePath, Files};
use lanescope_core::run::{Options, load, simulate};
use lanescope_core::scenario::PassId;
use lanescope_core::sim::Programs;
use lanescope_core::trace::{SourceLine, Trace};

use crate::support::Folder;

/// A prefix sum of 1 to 8. Line 6 calls, line 7 is a barrier, line 9 shuffles and line 13 stores.
const SCAN: &str = "@group(0) @binding(0) var<storage, read_write> sums: array<u32, 8>;
fn twice(x: u32) -> u32 { let doubled = x * 2u; return doubled; }
@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) t: u32, @builtin(subgroup_invocation_id) lane: u32) {
  var sum = t + 1u;
  let pair = vec2(twice(sum), 7u);
  workgroupBarrier();
  for (var d = 1u; d < 8u; d *= 2u) {
    let below = subgroupShuffleUp(sum, d);
    if lane >= d { sum += below; }
  }
  let root = sqrt(f32(sum) - 2.0);
  sums[t] = sum;
}";

const TWO_PASSES: &str = r#"{ "shader": "k.wgsl", "passes": [{ "entry": "main" }, { "entry": "main" }] }"#;

/// Simulates `file`, which is either the shader `k.wgsl` or the scenario `twice.json` that runs it twice.
fn debug_file(file: &str, shader: &str, wave_size: u32) -> Session {
    // Built-in files have no folder, so the names in the trace are just these.
    let path = |name: &str| FilePath::BuiltIn(name.into());
    let files = Files::with_edits([(path("k.wgsl"), shader.into()), (path("twice.json"), TWO_PASSES.into())].into());
    Session::new(Arc::new(simulate_file(&path(file), &files, &at_wave(wave_size))), Follow::Wave)
}

fn at_wave(wave_size: u32) -> Options {
    Options { wave_size: Some(wave_size), ..Options::default() }
}

fn simulate_file(file: &FilePath, files: &Files, options: &Options) -> Trace {
    let progress = Progress::default();
    let scenario = load(file, files, options, &mut Compiler::new(None), &progress).unwrap();
    simulate(&scenario, &Programs::new(&scenario).unwrap(), options, &progress).unwrap()
}

/// Writes files, each given as its name and its text, and simulates the first.
fn trace_of(files: &[(&str, &str)], options: &Options) -> Trace {
    let folder = Folder::with(files);
    simulate_file(&FilePath::Disk(folder.path(files[0].0)), &Files::default(), options)
}

/// A session that is at the last step that the first wave takes on a line.
fn at_line(trace: &Arc<Trace>, line: u32) -> Session {
    let mut session = Session::new(trace.clone(), Follow::Wave);
    let on_line = session.track().iter().rfind(|&&step| trace.step(step).site.at.line == line);
    session.go_to(*on_line.unwrap_or_else(|| panic!("no step is on line {line}")));
    session
}

/// The value of an expression in each lane, or why it has none there.
fn values(session: &Session, expression: &str) -> Vec<String> {
    let values = session.evaluate(expression).unwrap_or_else(|cause| panic!("{expression}: {cause}"));
    values.iter().map(|value| value.map_or_else(|unknown| unknown.to_string(), |known| known.to_string())).collect()
}

fn debug(shader: &str, wave_size: u32) -> Session {
    debug_file("k.wgsl", shader, wave_size)
}

fn line(line: u32) -> SourceLine {
    SourceLine { file: "k.wgsl".into(), line }
}

/// Moves to a stop and returns its line, or stays put if there is none.
fn go(session: &mut Session, direction: Direction, stop: Stop) -> Option<u32> {
    let step = session.find(direction, &stop, &Progress::default()).unwrap()?;
    session.go_to(step);
    Some(session.step().unwrap().site.at.line)
}

fn value_in(session: &Session, lane: usize, expression: &str) -> String {
    session.evaluate(expression).unwrap()[lane].map_or("?".into(), |value| value.to_string())
}

/// The value of an expression in lane 0 at each breakpoint, from one end of the track to the other.
fn at_each_stop(session: &mut Session, direction: Direction, expression: &str) -> Vec<String> {
    go(session, if direction == Forward { Back } else { Forward }, Stop::End);
    let mut values = Vec::new();
    while go(session, direction, Stop::Breakpoint).is_some() {
        values.push(value_in(session, 0, expression));
    }
    values
}

#[test]
fn steps_go_into_over_and_out_of_a_call_in_both_directions() {
    let mut session = debug(SCAN, 8);
    assert_eq!(go(&mut session, Back, Stop::Step), None);
    assert_eq!(go(&mut session, Forward, Stop::Line(line(6))), Some(6));
    assert_eq!(go(&mut session, Forward, Stop::Step), Some(2));
    assert_eq!(go(&mut session, Forward, Stop::Out), Some(6));
    assert_eq!(go(&mut session, Back, Stop::Step), Some(2));
    assert_eq!(go(&mut session, Back, Stop::Out), Some(6));
    assert_eq!(go(&mut session, Forward, Stop::Over), Some(7));
    assert_eq!(go(&mut session, Forward, Stop::WaveOperation), Some(9));
    assert_eq!(go(&mut session, Forward, Stop::Barrier), None);
    assert_eq!(go(&mut session, Back, Stop::Barrier), Some(7));
    assert_eq!(go(&mut session, Forward, Stop::End), Some(13));
    assert_eq!(go(&mut session, Forward, Stop::Line(line(5))), Some(5), "the search goes on from the start");
    assert_eq!(go(&mut session, Forward, Stop::Line(line(1))), None);
}

#[test]
fn the_track_goes_through_every_pass() {
    let mut session = debug_file("twice.json", SCAN, 8);
    go(&mut session, Forward, Stop::Pass);
    assert_eq!(session.step().unwrap().wave.pass, PassId(1));
    assert_eq!(session.position(), session.track().len() / 2);
    assert_eq!(go(&mut session, Forward, Stop::Pass), None);
    go(&mut session, Back, Stop::Pass);
    assert_eq!(session.position(), 0);
}

#[test]
fn another_wave_is_entered_in_the_same_iteration() {
    let mut session = debug(SCAN, 4);
    go(&mut session, Forward, Stop::WaveOperation);
    go(&mut session, Forward, Stop::WaveOperation);
    session.go_to(session.in_adjacent_wave(Back).unwrap());
    assert_eq!(value_in(&session, 0, "thread"), "4");
    assert_eq!(value_in(&session, 0, "d"), "2");

    let one_wave = session.track().len();
    session.set_follow(Follow::Workgroup);
    assert_eq!(session.track().len(), 2 * one_wave);
    assert_eq!(value_in(&session, 0, "thread"), "4");
}

#[test]
fn breakpoints_heed_conditions_lanes_and_hit_counts() {
    let mut session = debug(SCAN, 8);
    for (condition, lanes, from_hit, mut expected) in [
        ("", LaneRule::Any, 1, vec!["1", "2", "4"]),
        ("", LaneRule::Any, 2, vec!["2", "4"]),
        ("", LaneRule::Any, 4, vec![]),
        // Lane 5 holds 6, 11 and 18 in turn, and lane 0 always holds 1.
        ("lane == 5 && sum > 6", LaneRule::Any, 1, vec!["2", "4"]),
        ("lane == 5 && sum > 6", LaneRule::Any, 2, vec!["4"]),
        ("sum > 1", LaneRule::All, 1, vec![]),
        ("sum >= 1", LaneRule::All, 3, vec!["4"]),
        ("misspelt > 1", LaneRule::Any, 1, vec!["1", "2", "4"]),
    ] {
        let trigger = Trigger::Line(line(9));
        session.breakpoints = vec![Breakpoint { trigger, condition: condition.into(), lanes, from_hit }];
        assert_eq!(at_each_stop(&mut session, Forward, "d"), expected, "{condition} from hit {from_hit}");
        expected.reverse();
        assert_eq!(at_each_stop(&mut session, Back, "d"), expected, "{condition} from hit {from_hit}, backwards");
    }
}

#[test]
fn the_nearest_of_several_breakpoints_stops_first() {
    let mut session = debug(SCAN, 8);
    let address = WatchedAddress { region: "sums".into(), offset: 8, label: "sums[2]".into() };
    session.toggle_breakpoint(Trigger::Nan);
    session.toggle_breakpoint(Trigger::Line(line(7)));
    session.toggle_breakpoint(Trigger::Write(address));
    for expected in [Some(7), Some(12), Some(13), None] {
        assert_eq!(go(&mut session, Forward, Stop::Breakpoint), expected);
    }
    assert_eq!(go(&mut session, Back, Stop::Breakpoint), Some(12));

    session.toggle_breakpoint(Trigger::Line(line(7)));
    assert_eq!(go(&mut session, Back, Stop::Breakpoint), None);
}

#[test]
fn a_search_can_be_cancelled() {
    let progress = Progress::default();
    progress.cancel();
    let error = debug(SCAN, 8).find(Forward, &Stop::Barrier, &progress).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}

#[test]
fn a_new_run_keeps_the_place_the_breakpoints_and_the_watches() {
    let mut earlier = debug(SCAN, 8);
    earlier.toggle_breakpoint(Trigger::Line(line(10)));
    earlier.watches.push("sum + d".into());
    go(&mut earlier, Forward, Stop::WaveOperation);
    go(&mut earlier, Forward, Stop::WaveOperation);

    let mut session = debug(&format!("// Moved down.\n\n{SCAN}"), 4);
    session.resume(&earlier, |_, _, line| line + 2);
    assert_eq!(SourceLine::of(&session.step().unwrap()), line(11));
    assert_eq!(value_in(&session, 1, &session.watches[0]), "5", "lane 1 holds 1 + 2, and `d` is 2");
    assert!(session.has_breakpoint(&Trigger::Line(line(12))));
}

#[test]
fn a_path_is_followed_or_refused() {
    let shader =
        "@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) t: u32) { let v = vec2(t, t + 7); }";
    let mut session = debug(shader, 4);
    go(&mut session, Forward, Stop::End);
    for (text, expected) in [("value", Some(1)), ("value.y", Some(8)), ("v.y", Some(8)), ("value.z", None)] {
        assert_eq!(session.evaluate(text).unwrap()[1].ok(), expected.map(Value::Integer), "{text}");
    }
    assert_eq!(session.evaluate("lane.x"), Err("`lane` has no part `.x`".into()));
}
