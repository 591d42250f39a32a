//! Outlines of kernels whose sites are listed by hand. The window's tests cover compiled kernels and their spans.

use std::sync::Arc;

use super::names::Namer;
use super::outline::Outline;
use crate::files::SourceFile;
use crate::kernel::{
    Access, CallSite, DebugInfo, FileId, Frame, FrameId, Location, Loop, Site, SiteId, SiteKind, Space, Variable,
    VariableId,
};
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

const SOURCE: &str = "fn fill() {
  // Clear the tile.
  tile = 0;
  // out = 1;
  out = 2;
}
fn main() {
  sum = 0;
  for (d = 1; d < 8; d *= 2) {
    sum += d;
  }
  fill();
  { // Publish
    out = sum;
  }
  // This comment has two lines,
  // so it is no name.
  tile = sum;
}";
const VARIABLES: [&str; 4] = ["sum", "d", "tile", "out"];
const MAIN: FrameId = FrameId(0);
const FILL: FrameId = FrameId(1);

fn kernel() -> DebugInfo {
    let layout = Arc::new(Layout::Scalar(Scalar::U32));
    let at = |line| Location { file: FileId(0), line };
    let access = |name| {
        let variable = VariableId::new(VARIABLES.iter().position(|&other| other == name).unwrap());
        Access { variable, path: Vec::new(), bounds: Vec::new(), offset: 0, layout: layout.clone() }
    };
    let site = |line, frame, kind| Site {
        kind,
        at: at(line),
        frame,
        columns: Vec::new(),
        dependencies: Vec::new(),
        coherence: Default::default(),
    };
    let variable = |name: &str| Variable {
        kind: Default::default(),
        name: name.into(),
        module_name: None,
        aliases: Vec::new(),
        space: Space::Local,
        layout: layout.clone(),
        frame: None,
        usage: Default::default(),
    };
    DebugInfo {
        files: vec![SourceFile { name: "k".into(), text: SOURCE.into() }],
        variables: VARIABLES.map(variable).into(),
        frames: vec![
            Frame { function: "main".into(), caller: None },
            Frame { function: "fill".into(), caller: Some(CallSite { frame: MAIN, at: at(12) }) },
        ],
        sites: vec![
            site(8, MAIN, SiteKind::Assign(access("sum"))),
            site(9, MAIN, SiteKind::Assign(access("d"))),
            site(9, MAIN, SiteKind::Branch),
            site(10, MAIN, SiteKind::Assign(access("sum"))),
            site(9, MAIN, SiteKind::Assign(access("d"))),
            site(12, MAIN, SiteKind::Call(FILL)),
            site(3, FILL, SiteKind::Store(access("tile"))),
            site(5, FILL, SiteKind::Store(access("out"))),
            site(14, MAIN, SiteKind::Store(access("out"))),
            site(18, MAIN, SiteKind::Store(access("tile"))),
        ],
        loops: vec![Loop { at: at(9), sites: SiteId(2)..SiteId(5) }],
        ..DebugInfo::default()
    }
}

/// The outline of the kernel, if nearly all of its steps are at one site.
fn outline_with_hot_site(hot: u32) -> Outline {
    let kernel = kernel();
    Outline::new(&kernel, Namer::new(&kernel, &[]), &|sites| if sites.contains(&SiteId(hot)) { 0.9 } else { 0.0 })
}

fn names(outline: &Outline) -> Vec<&str> {
    outline.phases.iter().map(|phase| phase.name.as_str()).collect()
}

#[test]
fn loops_calls_and_commented_statements_are_phases() {
    let outline = outline_with_hot_site(0);
    assert_eq!(names(&outline), ["set sum", "loop over d", "fill()", "Publish"]);
    assert_eq!(outline.phase_of_site, [0, 1, 1, 1, 1, 2, 2, 2, 3, 3]);
    assert!(outline.main_loop.is_none());
}

#[test]
fn a_loop_that_is_most_of_the_run_is_counted() {
    let main_loop = outline_with_hot_site(3).main_loop.unwrap();
    assert_eq!((main_loop.phase, main_loop.counter_name.as_str()), (1, "d"));
}

#[test]
fn a_call_that_is_most_of_the_run_is_divided() {
    let outline = outline_with_hot_site(6);
    assert_eq!(names(&outline), ["set sum", "loop over d", "Clear the tile", "Publish"]);
    assert_eq!(outline.phase_of_site[6..], [2, 2, 3, 3]);
}
