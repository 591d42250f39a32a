//! The table of a check, which has a row for each wave size and a column for each way of running it.
//!
//! ```text
//!   wave   forward        reverse
//!      4   data-race +1   wrong output
//!      8   ok             ok             (not claimed)
//! ```
//!
//! A row is printed as soon as its runs are done, so the widths of the columns cannot wait for the later rows.

use crate::run::{CheckPlan, CheckedRun, Options};
use crate::scenario::Outcome;
use crate::trace::{LaneOrder, Schedule};

/// The spaces between two columns. A long cell may take one of them.
const GAP: usize = 3;
/// The width of the column of wave sizes.
const SIZE_WIDTH: usize = 6;
const WRONG_OUTPUT: &str = "wrong output";

/// Whether each cell ends with a letter that names its run's output.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OutputLetters {
    Shown,
    Hidden,
}

/// The letter of a group of runs that gave the same output. Those after the 26th all get `*`.
pub fn output_letter(group: usize) -> char {
    ('A'..='Z').nth(group).unwrap_or('*')
}

/// A table that is printed row by row.
pub struct Table {
    headings: Vec<String>,
    /// The width of every column. It is `None` until the headings have been printed.
    width: Option<usize>,
    has_one_run: bool,
}

impl Table {
    pub fn of_plan(plan: &CheckPlan) -> Self {
        Self::new(plan.variations.iter())
    }

    /// `variations` are the options of all runs, in order of wave size.
    pub fn new<'o>(variations: impl DoubleEndedIterator<Item = &'o Options> + ExactSizeIterator) -> Self {
        let has_one_run = variations.len() == 1;
        // Only the largest wave size is sure to have every column, so its runs, which come last, set their order.
        let mut headings = Vec::new();
        for heading in variations.rev().map(heading) {
            if !headings.contains(&heading) {
                headings.push(heading);
            }
        }
        headings.reverse();
        Self { headings, width: None, has_one_run }
    }

    /// The row of the runs at one wave size. The headings come before the first, and again if the columns must widen.
    pub fn row(&mut self, runs: &[CheckedRun]) -> String {
        // Where nothing is expected, the only sign of a wrong output is that runs disagree.
        let has_letters = runs[0].trace.verdict.outcome == Outcome::None && !self.has_one_run;
        let letters = if has_letters { OutputLetters::Shown } else { OutputLetters::Hidden };
        let mut cells = Vec::new();
        for column in &self.headings {
            let run = runs.iter().find(|run| heading(&run.options) == *column);
            cells.push(run.map_or("-".into(), |run| cell(run, letters)));
        }

        let widest = cells.iter().chain(&self.headings).map(String::len).fold(WRONG_OUTPUT.len(), usize::max);
        let mut text = String::new();
        if self.width.is_none_or(|width| widest > width + 1) {
            self.width = Some(widest);
            text += &self.line("wave", &self.headings, "");
        }
        let remark = if runs[0].claimed { "" } else { "(not claimed)" };
        text + &self.line(&runs[0].trace.machine.wave_size.to_string(), &cells, remark)
    }

    fn line(&self, label: &str, cells: &[String], remark: &str) -> String {
        let pitch = self.width.unwrap_or(0) + GAP;
        let mut line = format!("{label:>SIZE_WIDTH$}{:GAP$}", "");
        for cell in cells {
            line += &format!("{cell:pitch$}");
        }
        line += remark;
        format!("{}\n", line.trim_end())
    }
}

/// Names a run's column after the setting that sets it apart.
fn heading(options: &Options) -> String {
    let live_lanes = options.live_lanes.filter(|&live_lanes| Some(live_lanes) != options.wave_size);
    // The short waves of a strict check have another number of live lanes at each size, and share one column.
    if live_lanes.is_some() && options.schedule.is_none() {
        "short waves".into()
    } else if let Some(schedule) = options.schedule.filter(|&schedule| schedule != Schedule::default()) {
        schedule.to_string()
    } else if let Some(order) = options.lane_order.filter(|&order| order != LaneOrder::default()) {
        order.to_string()
    } else if let Some(live_lanes) = live_lanes {
        format!("{live_lanes} live lanes")
    } else {
        Schedule::default().to_string()
    }
}

/// A run's first kind of failure and the number of other kinds, or "ok".
fn cell(run: &CheckedRun, letters: OutputLetters) -> String {
    let mut failures = Vec::new();
    if run.trace.verdict.outcome == Outcome::Fail {
        failures.push(WRONG_OUTPUT.to_owned());
    }
    let mut kinds = Vec::new();
    for error in run.trace.errors() {
        if !kinds.contains(&error.kind) {
            kinds.push(error.kind);
            failures.push(error.kind.to_string());
        }
    }

    let mut text = match &failures[..] {
        [] => "ok".to_owned(),
        [only] => only.clone(),
        [first, others @ ..] => format!("{first} +{}", others.len()),
    };
    if letters == OutputLetters::Shown {
        text += &format!(" ({})", output_letter(run.output_group));
    }
    text
}
