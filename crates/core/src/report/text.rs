//! Reports for people.

use crate::base::error::counted;
use crate::scenario::{Mismatch, Outcome, ResourceId};
use crate::trace::{Finding, Trace};

/// The columns that a line of output may fill.
const WIDTH: usize = 110;
/// The lines that the outputs may take together, though each buffer has at least one.
const OUTPUT_LINES: usize = 4;
/// The findings that are told in full. Later ones are often their consequences.
pub const FULL_FINDINGS: usize = 3;

pub fn mismatch(trace: &Trace, mismatch: &Mismatch) -> String {
    let buffer = &trace.buffers[mismatch.buffer];
    format!(
        "`{}` is {}, expected {}",
        buffer.layout.spell(&buffer.name, mismatch.offset),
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
            // Beside an error, wrong values say little more.
            let (shown, lead) = if trace.errors().next().is_some() { (1, "; ") } else { (3, "\n  ") };
            let first: Vec<String> = verdict
                .mismatches
                .iter()
                .take(shown)
                .map(|found| format!("{lead}{}", mismatch(trace, found)))
                .collect();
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

/// `text` after `lead`, broken between words. Further lines start with `margin`.
fn wrap(lead: &str, margin: &str, text: &str) -> String {
    let (mut wrapped, mut column) = (lead.to_owned(), lead.chars().count());
    for (index, word) in text.split(' ').enumerate() {
        if index > 0 && column + 1 + word.chars().count() > WIDTH {
            wrapped += &format!("\n{margin}");
            column = margin.len();
        }
        wrapped += &format!(" {word}");
        column += 1 + word.chars().count();
    }
    wrapped
}

/// As a compiler would put it.
pub fn finding(trace: &Trace, finding: &Finding) -> String {
    let mut lines = vec![wrap(&format!("{}[{}]:", finding.severity, finding.kind), "   ", &finding.headline)];
    let mut last: Option<(&str, u32)> = None;
    for witness in &finding.witnesses {
        if last.is_none_or(|(file, _)| file != witness.file) {
            let pass = witness
                .moment
                .filter(|_| trace.passes.len() > 1)
                .map(|moment| format!(", in pass {} (`{}`)", moment.pass, trace.debug_info(moment.pass).entry));
            lines.push(format!("    --> {}:{}{}", witness.file, witness.line, pass.unwrap_or_default()));
        }
        if last.replace((&witness.file, witness.line)) != Some((&witness.file, witness.line)) {
            let text = trace.source(&witness.file).map_or("", |file| file.line(witness.line));
            lines.push(quote(witness.line, text, None));
        }
        lines.push(wrap("      | ^", "      |  ", &witness.label));
    }
    let (why, mend) = (format!("why: {}", finding.why), format!("mend: {}", finding.mend));
    lines.extend(repeats(finding).into_iter().chain([why, mend]).map(|note| wrap("      =", "       ", &note)));
    lines.join("\n") + "\n"
}

/// On one line.
pub fn brief(trace: &Trace, finding: &Finding) -> String {
    let first_file = &trace.kernels[0].files[0].name;
    let place = finding.witnesses.last().map(|witness| match trace.source(&witness.file) {
        Some(file) if file.name != *first_file => format!(" {}:{}", file.short_name(), witness.line),
        _ => format!(" line {}", witness.line),
    });
    let line = format!("{}[{}]{}: {}", finding.severity, finding.kind, place.unwrap_or_default(), finding.headline);
    match line.chars().count() > WIDTH {
        true => line.chars().take(WIDTH - 1).chain(['…', '\n']).collect(),
        false => line + "\n",
    }
}

/// The first `full` of the findings in full, and the others a line each.
pub fn findings(trace: &Trace, all: &[&Finding], full: usize) -> String {
    let (first, later) = all.split_at(full.min(all.len()));
    let mut parts: Vec<String> = first.iter().map(|found| finding(trace, found)).collect();
    if !later.is_empty() {
        let lines: String = later.iter().map(|found| brief(trace, found)).collect();
        let more = counted(later.len(), "more finding");
        parts.push(format!("{more}, which may follow from those above (--all-findings prints all in full):\n{lines}"));
    }
    parts.join("\n")
}

/// The start of a buffer's output, on at most so many lines.
fn output(trace: &Trace, id: ResourceId, max_lines: usize) -> String {
    let (declared, bytes) = (&trace.buffers[id], trace.output(id));
    let (layout, tail_len) = (&declared.layout, declared.layout.tail_len(bytes.len()));
    let (shown, total) = (layout.leaves(tail_len.min((WIDTH * max_lines) as u32)), layout.scalar_count(tail_len));
    let mut lines = vec![format!("{} =", declared.name)];
    for (index, (offset, scalar)) in (0..).zip(shown) {
        let (value, last) = (format!(" {}", scalar.read(bytes, offset as usize)), lines.len() - 1);
        let (rest, on_last_line) = (format!(" … and {} more", total - index), lines.len() == max_lines);
        let kept_free = if on_last_line && index + 1 < total { rest.chars().count() } else { 0 };
        match lines[last].len() + value.len() + kept_free > WIDTH {
            true if on_last_line => return lines.join("\n") + &rest + "\n",
            true => lines.push(format!("   {value}")),
            false => lines[last] += &value,
        }
    }
    lines.join("\n") + "\n"
}

pub fn notes<'n>(notes: impl IntoIterator<Item = &'n String>) -> String {
    notes.into_iter().map(|note| wrap("note:", "     ", note) + "\n").collect()
}

/// With so many findings in full.
pub fn run(trace: &Trace, full: usize) -> String {
    let (title, steps) = (&trace.about.title, counted(trace.len(), "step"));
    let written: Vec<ResourceId> = trace.resource_ids().filter(|&id| trace.buffers[id].output).collect();
    let outputs: String = written.iter().map(|&id| output(trace, id, (OUTPUT_LINES / written.len()).max(1))).collect();
    let parts = [
        format!("{title} · {} · {steps}\n{}", trace.machine, notes(trace.about.remarks.iter().chain(&trace.cut))),
        findings(trace, &Vec::from_iter(&trace.findings), full),
        format!("{outputs}{}\n", verdict(trace)),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The most characters of a source line that a message quotes.
const QUOTED_WIDTH: usize = 100;

/// A source line with its number, cut to a readable width around `column`, and a caret under that.
pub fn quote(line: u32, text: &str, column: Option<u32>) -> String {
    let characters: Vec<char> = text.trim_end().chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    let indent = characters.iter().take_while(|c| **c == ' ').count();
    let caret = column.map(|column| (column.saturating_sub(1) as usize).min(characters.len()));
    let start = caret.map_or(indent, |caret| indent.min(caret).max(caret.saturating_sub(QUOTED_WIDTH * 2 / 3)));
    let end = characters.len().min(start + QUOTED_WIDTH);
    let (before, after) = (if start > indent { "…" } else { "" }, if end < characters.len() { "…" } else { "" });
    let mut quoted = format!("{line:>5} | {before}{}{after}", String::from_iter(&characters[start..end]));
    if let Some(caret) = caret {
        quoted += &format!("\n      | {}^", " ".repeat(caret - start + before.chars().count()));
    }
    quoted
}
