//! The text that `lanescope diff` prints.

use std::io::{self, Write};
use std::path::Path;

use lanescope_core::analysis::Comparison;
use lanescope_core::base::diagnostic::Excerpt;
use lanescope_core::base::error::counted;
use lanescope_core::base::printable::printable;
use lanescope_core::trace::{EngineKind, Trace};

use crate::cli::output::stdout_colour;

/// Says where each trace comes from, and then either that they agree or where they first differ.
pub fn print_report(
    out: &mut dyn Write,
    comparison: &Comparison,
    traces: [&Trace; 2],
    files: [&Path; 2],
) -> io::Result<()> {
    let names = side_names(traces);
    for (side, trace) in traces.into_iter().enumerate() {
        let source = format!("{} · {}", files[side].display(), trace.machine);
        writeln!(out, "{}: {}", names[side], printable(&source))?;
    }
    for remark in &comparison.remarks {
        writeln!(out, "note: {}", printable(remark))?;
    }
    print_difference(out, comparison, traces)
}

/// Prints what each trace has at the first difference, with its source line if it is at a step, or else that they agree.
fn print_difference(out: &mut dyn Write, comparison: &Comparison, traces: [&Trace; 2]) -> io::Result<()> {
    let Some(difference) = &comparison.first else {
        return writeln!(out, "The traces agree in all {}, and in their outputs.", counted(comparison.steps, "step"));
    };
    writeln!(out, "\nThey first differ in {}.", printable(&difference.what))?;
    let names = side_names(traces);
    for (side_index, trace) in traces.into_iter().enumerate() {
        let side = &difference.sides[side_index];
        write!(out, "  {}: {}", names[side_index], printable(&side.text))?;
        if let Some(spot) = side.step
            && let Some(place) = difference.place(side_index, trace)
        {
            let step = trace.step(spot.step);
            let excerpt = Excerpt::statement(step.file(), step.site.at.line);
            write!(out, ", at {}\n{}", printable(&place), excerpt.render(stdout_colour()))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// The traces are called by their engines if those differ.
fn side_names([a, b]: [&Trace; 2]) -> [&'static str; 2] {
    match (a.machine.engine, b.machine.engine) {
        (EngineKind::Gpu, EngineKind::Sim) => ["GPU", "simulator"],
        (EngineKind::Sim, EngineKind::Gpu) => ["simulator", "GPU"],
        _ => ["A", "B"],
    }
}
