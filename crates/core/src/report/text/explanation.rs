//! Prints the explanation of a wrong output.
//!
//! ```text
//! note: `total` is 130, expected 255; line 13 wrote it
//!   --> k.wgsl:13:22
//!    |
//! 13 |   if thread == 0u { total = totals[0] + totals[1]; }
//!    |                     ^^^^^ lane 0 of wave 0 writes it
//!
//! note: the output is right with --engine sim --wave-size 32
//! note: the two runs part on line 11: ...
//! ```

use super::findings::excerpts;
use super::run::notes;
use super::verdict::mismatch;
use crate::base::diagnostic::Colour;
use crate::report::machine_options;
use crate::trace::{Explanation, Trace, Witness};

/// What is said of a capture whose explanation comes from the simulator.
pub const SIMULATED_EXPLANATION: &str = "the steps below are from a simulation, which has the same wrong value";

/// It is empty if the trace has no explanation, and otherwise ends with a line break.
pub fn explanation(trace: &Trace, colour: Colour) -> String {
    let Some(explanation) = &trace.explanation else { return String::new() };
    let mut paragraphs = Vec::new();
    let mut remarks = Vec::new();
    if explanation.simulated && explanation.witnesses().next().is_some() {
        remarks.push(SIMULATED_EXPLANATION.to_owned());
    }

    if let Some(writer) = &explanation.writer {
        let wrong = mismatch(trace, &trace.verdict.mismatches[explanation.mismatch]);
        remarks.push(format!("{wrong}; {} wrote it", line_of(trace, writer)));
        paragraphs.push(notes(&std::mem::take(&mut remarks)) + &source(trace, std::slice::from_ref(writer), colour));
    }
    if let Some(machine) = &explanation.right_run {
        remarks.push(format!("the output is right with {}", machine_options(machine).join(" ")));
    }
    if let Some(headline) = parting_headline(trace, explanation) {
        remarks.push(headline);
        paragraphs.push(notes(&std::mem::take(&mut remarks)) + &source(trace, &sides(explanation), colour));
    }

    remarks.extend(explanation.notes.iter().cloned());
    if !remarks.is_empty() {
        paragraphs.push(notes(&remarks));
    }
    paragraphs.join("\n")
}

/// For example, "the two runs part on line 11: the branch goes another way".
pub fn parting_headline(trace: &Trace, explanation: &Explanation) -> Option<String> {
    let parting = explanation.parting.as_ref()?;
    Some(format!("the two runs part on {}: {}", line_of(trace, parting.main_witness()?), parting.summary))
}

/// "line 7", or "line 7 of scan.wgsl" if the kernels have several files.
fn line_of(trace: &Trace, witness: &Witness) -> String {
    let has_one_file = trace.kernels.iter().flat_map(|kernel| &kernel.files).all(|file| file.name == witness.file);
    match trace.source_file(&witness.file) {
        Some(file) if !has_one_file => format!("line {} of {}", witness.line, file.short_name()),
        _ => format!("line {}", witness.line),
    }
}

/// The witnesses of the parting, each labelled with its run.
fn sides(explanation: &Explanation) -> Vec<Witness> {
    let Some(parting) = &explanation.parting else { return Vec::new() };
    let mut sides = Vec::new();
    for (run, witness) in [("wrong run", &parting.wrong), ("right run", &parting.right)] {
        if let Some(witness) = witness {
            sides.push(Witness { label: format!("{run}: {}", witness.label), ..witness.clone() });
        }
    }
    sides
}

fn source(trace: &Trace, witnesses: &[Witness], colour: Colour) -> String {
    excerpts(trace, witnesses).iter().map(|excerpt| excerpt.render(colour) + "\n").collect()
}
