//! Prints steps as tables that have a column for each lane.
//!
//! ```text
//! pass 0 · main in scan.wgsl · workgroup 0 · wave 0
//!   step  line           lane    0   1   2   3
//!      4     9  shuffle xor 1    1   3   2   4
//!                 operand        3   1   4   2
//!                 from lane      1   0   3   2
//! ```

use std::io::{self, Write};

use lanescope_core::base::printable::printable;
use lanescope_core::kernel::{Column, Role};
use lanescope_core::report;
use lanescope_core::trace::{Base, Step, Trace, format_value};
use lanescope_core::values::lanes::Lane;

/// A table is held in memory to measure its columns, so a long one is split after this many steps.
const MAX_STEPS: usize = 201;
const MIN_CELL_WIDTH: usize = 3;
/// A value wider than this pushes the rest of its row along, so that it does not widen every column.
const MAX_CELL_WIDTH: usize = 11;

const INACTIVE: &str = "·";
/// The cell of an active lane at a step that has no value.
const NO_VALUE: &str = "x";

/// A step with the rows that show it. The first row has its value, and the others have what went into that.
struct Entry<'t> {
    step: Step<'t>,
    rows: Vec<Row>,
}

struct Row {
    label: String,
    /// A cell for each lane, up to the last one that holds a thread.
    cells: Vec<String>,
}

/// Prints a table for each run of steps by one wave, and a legend under the last.
pub fn print_tables<'t>(
    out: &mut dyn Write,
    trace: &Trace,
    steps: impl Iterator<Item = Step<'t>>,
    base: Base,
) -> io::Result<()> {
    let mut table: Vec<Entry> = Vec::new();
    for step in steps {
        let is_other_wave = table.first().is_some_and(|first| first.step.wave_id != step.wave_id);
        if is_other_wave || table.len() == MAX_STEPS {
            print_table(out, trace, &table)?;
            table.clear();
        }
        table.push(Entry { step, rows: rows(&step, base) });
    }
    print_table(out, trace, &table)?;
    writeln!(out, "\n{INACTIVE} lane is off   ? undefined   {NO_VALUE} lane takes part")
}

fn print_table(out: &mut dyn Write, trace: &Trace, table: &[Entry]) -> io::Result<()> {
    let Some(first) = table.first() else { return Ok(()) };
    let all_rows = table.iter().flat_map(|entry| &entry.rows);
    let label_width = all_rows.clone().map(|row| row.label.chars().count()).max().unwrap_or(0);
    let widths = all_rows.flat_map(|row| &row.cells).map(|cell| cell.chars().count());
    let cell_width = widths.filter(|width| *width <= MAX_CELL_WIDTH).max().unwrap_or(0).max(MIN_CELL_WIDTH);

    writeln!(out, "\n{}", printable(&title(trace, &first.step)))?;
    write!(out, "{:>6} {:>5}  {:>label_width$} ", "step", "line", "lane")?;
    for lane in shown_lanes(&first.step) {
        write!(out, " {lane:>cell_width$}")?;
    }
    writeln!(out)?;

    for Entry { step, rows } in table {
        for (nth, row) in rows.iter().enumerate() {
            if nth == 0 {
                write!(out, "{:>6} {:>5}", step.index, step.site.at.line)?;
            } else {
                write!(out, "{:6} {:5}", "", "")?;
            }
            write!(out, "  {:label_width$} ", printable(&row.label))?;
            for cell in &row.cells {
                write!(out, " {:>cell_width$}", printable(cell))?;
            }
            writeln!(out)?;
        }
    }
    Ok(())
}

fn title(trace: &Trace, step: &Step) -> String {
    let pass = step.wave.pass;
    let entry = &step.debug_info.entry;
    let file = step.file().short_name();
    let workgroup = trace.passes[pass].workgroup_name(step.wave.workgroup);
    format!("pass {pass} · {entry} in {file} · workgroup {workgroup} · wave {}", step.wave.number)
}

fn rows(step: &Step, base: Base) -> Vec<Row> {
    let values = match step.site.column(Role::Value) {
        Some(column) => column_cells(step, column, base),
        None => cells(step, |_| NO_VALUE.into()),
    };
    let mut rows = vec![Row { label: report::label(step), cells: values }];

    let is_shuffle = step.shuffle().is_some();
    for column in &step.site.columns {
        let label = match column.role {
            Role::Value => continue,
            // The last row shows the lane that a shuffle's argument picks, which says more.
            Role::Argument if is_shuffle => continue,
            Role::Argument => "  argument",
            Role::Operand => "  operand",
            Role::Index => "  index",
        };
        rows.push(Row { label: label.into(), cells: column_cells(step, column, base) });
    }
    if is_shuffle {
        let sources = cells(step, |lane| step.source_lane(lane).map_or("none".into(), |source| source.to_string()));
        rows.push(Row { label: "  from lane".into(), cells: sources });
    }
    rows
}

fn column_cells(step: &Step, column: &Column, base: Base) -> Vec<String> {
    cells(step, |lane| format_value(&column.layout, &step.readings(column, lane), base))
}

/// The cells of a row, given the text of each active lane.
fn cells(step: &Step, text: impl Fn(Lane) -> String) -> Vec<String> {
    shown_lanes(step).map(|lane| if step.active.has(lane) { text(lane) } else { INACTIVE.into() }).collect()
}

fn shown_lanes(step: &Step) -> impl Iterator<Item = Lane> + use<> {
    let last = step.wave.lanes.highest().unwrap_or_default();
    (0..=last.index()).map(Lane::new)
}
