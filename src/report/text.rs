//! Reports for people.

use crate::error::{counted, quote};
use crate::scenario::{Mismatch, Outcome};
use crate::trace::{Finding, Trace};

/// The columns that a line of output may fill.
const WIDTH: usize = 110;
/// The lines that each buffer may take.
const BUFFER_LINES: usize = 2;

pub fn mismatch(trace: &Trace, mismatch: &Mismatch) -> String {
    let buffer = &trace.buffers[mismatch.buffer];
    format!(
        "`{}` is {}, expected {}",
        buffer.shape.spell(&buffer.name, mismatch.offset),
        mismatch.actual,
        mismatch.expected
    )
}

pub fn verdict(trace: &Trace) -> String {
    let verdict = &trace.verdict;
    match verdict.outcome {
        Outcome::None => "expect: none given".into(),
        Outcome::Pass => format!("expect: pass, in all {}", counted(verdict.compared, "value")),
        Outcome::Fail => {
            let first: Vec<String> =
                verdict.mismatches.iter().take(3).map(|found| format!("\n  {}", mismatch(trace, found))).collect();
            format!(
                "expect: FAIL, in {} of {}{}",
                verdict.wrong,
                counted(verdict.compared.max(verdict.wrong), "value"),
                first.concat()
            )
        }
    }
}

/// What is wrong, in a few words.
pub fn summary(trace: &Trace) -> String {
    let wrong = (trace.verdict.outcome == Outcome::Fail).then(|| "the output is not as expected".into());
    let errors = Some(trace.errors().count())
        .filter(|errors| *errors > 0)
        .map(|errors| format!("the run has {}", counted(errors, "error")));
    wrong.into_iter().chain(errors).collect::<Vec<String>>().join(", and ")
}

/// "12 more times, on lines 3, 5", if it happened more than once.
pub fn repeats(finding: &Finding) -> Option<String> {
    let lines: Vec<String> = finding.lines.iter().map(|(_, line)| line.to_string()).collect();
    let others = finding.lines.iter().any(|(_, line)| finding.witnesses.iter().all(|witness| witness.line != *line));
    let places = if others { format!(", on lines {}", lines.join(", ")) } else { String::new() };
    (finding.count > 1).then(|| format!("seen {} times{places}", finding.count))
}

/// As a compiler would put it.
pub fn finding(trace: &Trace, finding: &Finding) -> String {
    let mut lines = vec![format!("{}[{}]: {}", finding.severity, finding.kind, finding.message)];
    let mut last: Option<(&str, u32)> = None;
    for witness in &finding.witnesses {
        if last.is_none_or(|(file, _)| file != witness.file) {
            lines.push(format!("    --> {}:{}", witness.file, witness.line));
        }
        if last.replace((&witness.file, witness.line)) != Some((&witness.file, witness.line)) {
            lines.push(quote(
                witness.line,
                trace.source(&witness.file).map_or("", |file| file.line(witness.line)),
                None,
            ));
        }
        lines.push(format!("      | ^ {}", witness.label));
    }
    lines.extend(repeats(finding).map(|repeats| format!("      = {repeats}")));
    lines.extend([format!("      = why: {}", finding.why), format!("      = mend: {}\n", finding.mend)]);
    lines.join("\n")
}

fn outputs(trace: &Trace) -> String {
    let buffer = |id| {
        let (declared, bytes) = (&trace.buffers[id], trace.output(id));
        let (shape, tail_len) = (&declared.shape, declared.shape.tail_len(bytes.len()));
        let (shown, total) = (shape.leaves(tail_len.min(WIDTH as u32)), shape.scalar_count(tail_len));
        let mut lines = vec![format!("{} =", declared.name)];
        for (index, (offset, scalar)) in shown.into_iter().enumerate() {
            let (value, last) = (format!(" {}", scalar.read(bytes, offset as usize)), lines.len() - 1);
            match lines[last].len() + value.len() > WIDTH {
                true if lines.len() == BUFFER_LINES => {
                    return format!("{} … and {} more\n", lines.join("\n"), total - index as u64);
                }
                true => lines.push(format!("   {value}")),
                false => lines[last] += &value,
            }
        }
        lines.join("\n") + "\n"
    };
    trace.buffer_ids().filter(|&id| trace.buffers[id].output).map(buffer).collect()
}

pub fn run(trace: &Trace) -> String {
    let notes = trace.about.remarks.iter().chain(&trace.cut).map(|note| format!("note: {note}\n"));
    let findings = trace.findings.iter().map(|found| format!("\n{}", finding(trace, found)));
    let (title, steps) = (&trace.about.title, counted(trace.len(), "step"));
    let (notes, findings): (String, String) = (notes.collect(), findings.collect());
    format!("{title} · {} · {steps}\n{notes}{findings}\n{}{}\n", trace.machine, outputs(trace), verdict(trace))
}
