//! The report of one run: a heading, notes, findings, outputs and the verdict.

use super::allowances::{allowed_findings, unused_allowances};
use super::explanation::explanation;
use super::findings::{ReportOptions, findings};
use super::outputs::outputs;
use super::verdict::verdict;
use super::wrap::wrap;
use crate::analysis::list_by_cause;
use crate::base::diagnostic::TEXT_WIDTH;
use crate::base::error::counted;
use crate::base::printable::printable;
use crate::trace::{self, Trace};

/// What `lanescope run` prints.
pub fn run(trace: &Trace, options: ReportOptions) -> String {
    let mut text = format!("{} · {}\n", heading(trace), counted(trace.len(), "step"));
    text += &notes(trace.about.remarks.iter().chain(&trace.cut));
    text += &unused_allowances(&trace::unused_allowances(&[trace]));
    text += &allowed_findings(&trace.allowed.iter().collect::<Vec<_>>());

    if !trace.findings.is_empty() {
        text += "\n";
        text += &findings(trace, &list_by_cause(trace), options);
    }
    let explanation = explanation(trace, options.colour);
    if !explanation.is_empty() {
        text += "\n";
        text += &explanation;
    }

    text += "\n";
    text += &outputs(trace);
    text += &verdict(trace);
    text
}

/// Says what ran, and on what: "Prefix sum · Simulated · wave 32". For HLSL it also names the compiler.
pub fn heading(trace: &Trace) -> String {
    let mut parts = vec![trace.about.title.clone()];
    parts.extend(trace.about.compiler());
    parts.push(trace.machine.to_string());
    printable(&parts.join(" · ")).into_owned()
}

/// Starts each note with `note:`, and indents its further lines to match.
pub fn notes<'n>(notes: impl IntoIterator<Item = &'n String>) -> String {
    const LABEL: &str = "note: ";
    let line_break = format!("\n{}", " ".repeat(LABEL.len()));

    let mut text = String::new();
    for note in notes {
        let lines = wrap(&printable(note), TEXT_WIDTH - LABEL.len());
        text += &format!("{LABEL}{}\n", lines.join(&line_break));
    }
    text
}
