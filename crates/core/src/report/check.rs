//! The runs of a check, as a table and a list of faults.

use std::collections::HashSet;
use std::fmt::Write;

use crate::report;
use crate::run::{Checked, CheckedRun, output_difference};
use crate::scenario::Outcome;
use crate::trace::{Finding, Schedule};

/// Outputs are told apart by letters.
fn letter(output: usize) -> char {
    char::from_u32('A' as u32 + output as u32).filter(char::is_ascii_uppercase).unwrap_or('*')
}

fn heading(run: &CheckedRun) -> String {
    let machine = &run.trace.machine;
    if machine.unusual_live_lanes().is_some() && run.options.schedule.is_none() {
        "short waves".into()
    } else if let Some(schedule) = machine.unusual_schedule() {
        schedule.to_string()
    } else if let Some(order) = machine.unusual_lane_order() {
        order.to_string()
    } else if let Some(live_lanes) = machine.unusual_live_lanes() {
        format!("{live_lanes} live lanes")
    } else {
        Schedule::Forward.to_string()
    }
}

fn cell(run: &CheckedRun, lettered: bool) -> String {
    let mut seen = HashSet::new();
    let kinds = run.trace.errors().map(|finding| finding.kind).filter(|kind| seen.insert(*kind));
    let mut parts: Vec<String> = kinds.map(|kind| kind.to_string()).collect();
    parts.splice(0..0, (run.trace.verdict.outcome == Outcome::Fail).then(|| "wrong output".into()));
    let more = if parts.len() > 1 { format!(" +{}", parts.len() - 1) } else { String::new() };
    let verdict = parts.first().map_or("ok".into(), |first| format!("{first}{more}"));
    if lettered { format!("{verdict} ({})", letter(run.output)) } else { verdict }
}

fn table(checked: &Checked, lettered: bool, text: &mut String) -> std::fmt::Result {
    let mut headings: Vec<String> = Vec::new();
    for heading in checked.runs.iter().rev().map(heading) {
        headings.splice(0..0, (!headings.contains(&heading)).then_some(heading));
    }
    let column = |name: &String| {
        checked
            .runs
            .iter()
            .filter(|run| heading(run) == *name)
            .map(|run| cell(run, lettered).len())
            .fold(name.len(), usize::max)
            + 3
    };
    let line = |cells: &dyn Fn(&String) -> String| {
        headings.iter().map(|name| format!("{:width$}", cells(name), width = column(name))).collect::<String>()
    };
    writeln!(text, "  wave   {}", line(&String::clone).trim_end())?;
    for runs in checked.runs.chunk_by(|a, b| a.trace.machine.wave_size == b.trace.machine.wave_size) {
        let cells =
            line(&|name| runs.iter().find(|run| heading(run) == *name).map_or("-".into(), |run| cell(run, lettered)));
        let row = format!(
            "{:>6}   {cells}{}",
            runs[0].trace.machine.wave_size,
            if runs[0].claimed { "" } else { "(not claimed)" }
        );
        writeln!(text, "{}", row.trim_end())?;
    }
    Ok(())
}

/// Each fault once, under the first claimed run that has it. The first `full` findings are told in full.
fn faults(checked: &Checked, mut full: usize, text: &mut String) -> std::fmt::Result {
    let (mut seen, mut wrong_output) = (Vec::<&Finding>::new(), false);
    for CheckedRun { trace, .. } in checked.runs.iter().filter(|run| run.claimed) {
        let known = |found: &Finding, other: &Finding| {
            (found.kind, found.severity) == (other.kind, other.severity)
                && found.lines.iter().any(|line| other.lines.contains(line))
        };
        let new: Vec<&Finding> =
            trace.findings.iter().filter(|found| !seen.iter().any(|other| known(found, other))).collect();
        let first_wrong = trace.verdict.outcome == Outcome::Fail && !std::mem::replace(&mut wrong_output, true);
        if first_wrong || !new.is_empty() {
            let verdict = if first_wrong { report::text::verdict(trace) + "\n" } else { String::new() };
            let options = report::machine_options(&trace.machine).join(" ");
            write!(text, "\nwith {options}:\n{verdict}{}", report::text::findings(trace, &new, full))?;
        }
        full = full.saturating_sub(new.len());
        seen.extend(new);
    }
    Ok(())
}

pub fn describe(checked: &Checked, passes: bool, full: usize) -> Result<String, std::fmt::Error> {
    let (first, mut text) = (&checked.runs[0].trace, String::new());
    let lettered = first.verdict.outcome == Outcome::None && checked.runs.iter().any(|run| run.output > 0);
    let (title, file) = (&first.about.title, &first.about.file);
    writeln!(text, "{title}{}\n", if title == file { String::new() } else { format!(" ({file})") })?;
    table(checked, lettered, &mut text)?;
    for output in
        (1..).take_while(|_| lettered).map_while(|output| checked.runs.iter().find(|run| run.output == output)).take(5)
    {
        let Some((buffer, offset)) = output_difference(first, &output.trace) else { continue };
        let declared = &first.buffers[buffer];
        let value = |trace: &crate::trace::Trace| {
            declared
                .layout
                .scalar_at(offset)
                .map(|scalar| scalar.read(trace.output(buffer), offset as usize).to_string())
        };
        let (place, ours, theirs) = (
            declared.layout.spell(&declared.name, offset),
            value(first).unwrap_or_default(),
            value(&output.trace).unwrap_or_default(),
        );
        write!(text, "\noutput {} differs from output A: `{place}` is {theirs}, not {ours}", letter(output.output))?;
    }
    text += if lettered { "\n" } else { "" };

    faults(checked, full, &mut text)?;
    let remarks = first.about.remarks.iter().filter(|remark| !remark.starts_with("the file is not written for"));
    let notes = report::text::notes(remarks);
    write!(text, "{}{notes}", if notes.is_empty() { "" } else { "\n" })?;
    let (claimed, failed) = checked
        .runs
        .iter()
        .filter(|run| run.claimed)
        .fold((0, 0), |(all, failed), run| (all + 1, failed + usize::from(!run.trace.is_sound())));
    let outputs = match (first.verdict.outcome, checked.outputs_differ()) {
        (_, true) if failed == 0 => "; their outputs differ",
        (Outcome::None, false) => "; nothing is expected, and all give the same output",
        _ => "",
    };
    writeln!(
        text,
        "\n{}: {} of {claimed} runs are sound{outputs}",
        if passes { "passed" } else { "FAILED" },
        claimed - failed
    )?;
    Ok(text)
}
