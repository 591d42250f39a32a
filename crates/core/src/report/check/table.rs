//! The table of a check, which has a row for each wave size and a column for each way of running it.
//!
//! ```text
//!   wave   forward        reverse
//!      4   data-race +1   wrong output
//!      8   ok             ok             (not claimed)
//! ```

use crate::run::CheckedRun;
use crate::scenario::Outcome;
use crate::trace::Schedule;

/// The spaces between two columns.
const GAP: usize = 3;
/// The width of the column of wave sizes.
const SIZE_WIDTH: usize = 6;

/// Whether each cell ends with a letter that names its run's output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputLetters {
    Shown,
    Hidden,
}

/// The letter of a group of runs that gave the same output. Those after the 26th all get `*`.
pub fn output_letter(group: usize) -> char {
    ('A'..='Z').nth(group).unwrap_or('*')
}

struct Column {
    heading: String,
    /// The width of its widest text.
    width: usize,
}

/// Prints runs that are in order of wave size.
pub fn table(runs: &[CheckedRun], letters: OutputLetters) -> String {
    let columns = columns(runs, letters);
    let mut text = row("wave", &columns, |column| column.heading.clone(), "");

    for runs in runs.chunk_by(|a, b| a.trace.machine.wave_size == b.trace.machine.wave_size) {
        let wave_size = runs[0].trace.machine.wave_size.to_string();
        let remark = if runs[0].claimed { "" } else { "(not claimed)" };
        let cell_in = |column: &Column| match runs.iter().find(|run| heading(run) == column.heading) {
            Some(run) => cell(run, letters),
            None => "-".into(),
        };
        text += &row(&wave_size, &columns, cell_in, remark);
    }
    text
}

fn columns(runs: &[CheckedRun], letters: OutputLetters) -> Vec<Column> {
    // Only the largest wave size is sure to have every column, so its runs, which come last, set their order.
    let mut columns: Vec<Column> = Vec::new();
    for run in runs.iter().rev() {
        let heading = heading(run);
        let width = heading.len().max(cell(run, letters).len());
        match columns.iter_mut().find(|column| column.heading == heading) {
            Some(column) => column.width = column.width.max(width),
            None => columns.push(Column { heading, width }),
        }
    }
    columns.reverse();
    columns
}

fn row(label: &str, columns: &[Column], text_in: impl Fn(&Column) -> String, remark: &str) -> String {
    let gap = " ".repeat(GAP);
    let mut line = format!("{label:>SIZE_WIDTH$}{gap}");
    for column in columns {
        line += &format!("{:width$}{gap}", text_in(column), width = column.width);
    }
    line += remark;
    format!("{}\n", line.trim_end())
}

/// Names a run's column after the setting that sets it apart.
fn heading(run: &CheckedRun) -> String {
    let machine = &run.trace.machine;
    // The short waves of a strict check have another number of live lanes at each size, and share one column.
    if machine.unusual_live_lanes().is_some() && run.options.schedule.is_none() {
        "short waves".into()
    } else if let Some(schedule) = machine.unusual_schedule() {
        schedule.to_string()
    } else if let Some(order) = machine.unusual_lane_order() {
        order.to_string()
    } else if let Some(live_lanes) = machine.unusual_live_lanes() {
        format!("{live_lanes} live lanes")
    } else {
        Schedule::default().to_string()
    }
}

/// A run's first kind of failure and the number of other kinds, or "ok".
fn cell(run: &CheckedRun, letters: OutputLetters) -> String {
    let mut failures = Vec::new();
    if run.trace.verdict.outcome == Outcome::Fail {
        failures.push("wrong output".to_owned());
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
