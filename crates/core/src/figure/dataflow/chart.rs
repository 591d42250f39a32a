//! A store graph, arranged in lines and columns. It has no size and no theme, and holds for every step that it covers.

use std::ops::Range;

use super::arrange::{Arranged, arrange};
use super::arrays::{is_named, shown_arrays};
use super::bands::{Band, bands};
use super::labels::Label;
use super::tints::Tints;
use crate::analysis::stores::{Across, Array, RowId, RowKind, StoreGraph, VersionId, store_graph};
use crate::figure::scene::ViewOptions;
use crate::trace::{Base, Step, StepIndex, Trace};

#[derive(Debug)]
pub struct Chart {
    request: Request,
    /// The step for which it was made.
    step: StepIndex,
    pub(super) graph: StoreGraph,
    /// For each array of the graph, whether it has lines.
    is_shown: Vec<bool>,
    pub(super) lines: Vec<Line>,
    pub(super) bands: Vec<Band>,
    pub(super) tints: Tints,
    /// Some arrow joins two workgroups.
    pub(super) has_hand_offs: bool,
    /// For each version, the arrows that start at it.
    pub(super) uses: Vec<Vec<Use>>,
    /// Every step that wrote a line, in order.
    writes: Vec<LineStep>,
}

/// The options that a chart depends on.
#[derive(Debug, PartialEq)]
struct Request {
    across: Across,
    arrays: Vec<String>,
    base: Base,
}

impl Request {
    fn new(trace: &Trace, options: &ViewOptions) -> Self {
        Self { across: options.dataflow.across(trace), arrays: options.dataflow.arrays.clone(), base: options.base }
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct LineStep {
    step: StepIndex,
    line: usize,
}

/// The end of an arrow.
#[derive(Clone, Copy, Debug)]
pub(super) struct Use {
    pub line: usize,
    pub target: VersionId,
}

/// One line of values.
#[derive(Debug)]
pub(super) struct Line {
    pub row: RowId,
    /// It repeats values of a row far above, for the arrows of the next line to start from.
    pub is_repeat: bool,
    pub label: Label,
    /// A workgroup barrier lies between it and the store before it.
    pub follows_barrier: bool,
    pub column_count: u32,
    /// Its values, in order of column.
    pub slots: Vec<Slot>,
    /// The arrows that end in it, in order of the column at which they end.
    pub links: Vec<Link>,
    /// The lines that those arrows start from, end in or cross.
    pub reach: Range<usize>,
    /// Some arrow joins two of its own values.
    pub has_arcs: bool,
    /// The number of characters in its longest value.
    pub longest_number: usize,
}

/// A value in a line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub column: u32,
    pub version: VersionId,
    /// An earlier line made the value.
    pub is_kept: bool,
}

/// A place in the chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub line: usize,
    pub column: u32,
}

/// An arrow.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub source: VersionId,
    pub target: VersionId,
    pub from: Place,
    pub to_column: u32,
    /// The source went into the target's index, and not into its value.
    pub is_index: bool,
}

impl Chart {
    /// The chart of the part of a run that a step is in. This can take a second.
    pub fn new(trace: &Trace, step: StepIndex, options: &ViewOptions) -> Self {
        let request = Request::new(trace, options);
        let mut graph = store_graph(trace, &trace.step(step), request.across);
        let is_shown = shown_arrays(&graph, request.across, &request.arrays);
        let Arranged { lines, lacks_arrows } = arrange(trace, &graph, request.across, &is_shown, request.base);
        if lacks_arrows {
            graph.omissions.push("Too many arrows lead through hidden arrays, so the last values lack them.".into());
        }

        let mut writes = Vec::new();
        let mut uses = vec![Vec::new(); graph.versions.len()];
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_repeat) {
            writes.extend(graph.rows[line.row].steps.iter().map(|&step| LineStep { step, line: index }));
            for link in &line.links {
                uses[link.source.index()].push(Use { line: index, target: link.target });
            }
        }
        writes.sort();

        let bands = bands(trace, &graph, request.across, &lines);
        let tints = Tints::of(&graph, &lines);
        let mut chart =
            Self { request, step, graph, is_shown, lines, bands, tints, has_hand_offs: false, uses, writes };
        chart.has_hand_offs = chart.lines.iter().flat_map(|line| &line.links).any(|link| chart.is_hand_off(link));
        chart
    }

    /// Whether an arrow joins the columns of two workgroups.
    pub(super) fn is_hand_off(&self, link: &Link) -> bool {
        let versions = &self.graph.versions;
        self.across() == Across::Workgroups && versions[link.source].workgroup != versions[link.target].workgroup
    }

    /// Whether it is the chart for a step of its trace and for these options.
    pub fn suits(&self, trace: &Trace, step: &Step, options: &ViewOptions) -> bool {
        (step.index == self.step || self.graph.covers(step)) && self.request == Request::new(trace, options)
    }

    pub fn across(&self) -> Across {
        self.request.across
    }

    /// Whether nothing was stored in its part of the run.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// The names of all arrays that it could show.
    pub fn array_names(&self) -> impl Iterator<Item = &str> {
        self.graph.arrays.iter().map(|array| array.name.as_str())
    }

    /// Whether a name is that of one of those arrays, or of the variable that it is a field of.
    pub fn has_array(&self, name: &str) -> bool {
        self.graph.arrays.iter().any(|array| is_named(array, name))
    }

    /// The names of the arrays that have lines.
    pub fn shown_names(&self) -> Vec<String> {
        self.names_where(true)
    }

    fn names_where(&self, is_shown: bool) -> Vec<String> {
        let arrays = self.graph.arrays.iter().zip(&self.is_shown);
        arrays.filter(|(_, shown)| **shown == is_shown).map(|(array, _)| array.name.clone()).collect()
    }

    /// A sentence on each thing that it leaves out.
    pub fn omissions(&self) -> Vec<String> {
        let mut omissions = self.graph.omissions.clone();
        let hidden = self.names_where(false);
        if !hidden.is_empty() {
            omissions.push(format!("Not shown: {}.", hidden.join(", ")));
        }
        omissions
    }

    pub(super) fn array(&self, line: &Line) -> &Array {
        &self.graph.arrays[self.graph.rows[line.row].array]
    }

    /// The line of the store that a step's statement makes, or else that of the last store of its wave.
    pub fn current_line(&self, trace: &Trace, step: &Step) -> Option<usize> {
        if self.across() == Across::Passes {
            let is_of_pass = |line: &Line| {
                let row = &self.graph.rows[line.row];
                row.kind == RowKind::Pass && row.pass == step.wave.pass && !line.is_repeat
            };
            return self.lines.iter().position(is_of_pass);
        }

        let (done, to_come) = self.writes.split_at(self.writes.partition_point(|write| write.step < step.index));
        let is_own = |write: &&LineStep| trace.step(write.step).wave_id == step.wave_id;
        let next = to_come.iter().find(is_own).filter(|write| trace.step(write.step).site.at == step.site.at);
        next.or_else(|| done.iter().rev().find(is_own)).map(|write| write.line)
    }
}
