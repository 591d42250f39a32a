//! Says which findings were allowed, and which allowances have no effect.

use super::run::notes;
use crate::base::printable::printable;
use crate::trace::{Finding, FindingKind, UnusedAllowance};

/// A note that counts the allowed findings, with a line for each. It is empty if there are none.
pub fn allowed_findings(findings: &[&Finding]) -> String {
    let mut text = match findings.len() {
        0 => return String::new(),
        1 => "note: 1 finding was allowed:\n".to_owned(),
        count => format!("note: {count} findings were allowed:\n"),
    };
    for finding in findings {
        text += &format!("  {}\n", printable(&allowed_finding(finding)));
    }
    if findings.iter().any(|finding| finding.kind == FindingKind::StepLimit) {
        text += &notes([&"a loop did not end, so the rest of its run was neither done nor checked".to_owned()]);
    }
    text
}

/// An allowed finding in brief: "data-race on lines 7, 9, by the comment at k.wgsl:6: Both store one value."
pub fn allowed_finding(finding: &Finding) -> String {
    let mut text = finding.kind.to_string();
    let lines: Vec<String> = finding.line_numbers().map(|line| line.to_string()).collect();
    match &lines[..] {
        [] => {}
        [line] => text += &format!(" on line {line}"),
        _ => text += &format!(" on lines {}", lines.join(", ")),
    }
    if let Some(rule) = &finding.rule {
        text += &format!(", by {rule}");
        if let Some(reason) = rule.reason() {
            text += &format!(": {reason}");
        }
    }
    text
}

/// What is wrong with an allowance, after its file and line if it has those.
pub fn unused_allowance(unused: &UnusedAllowance) -> String {
    match unused.source.place() {
        Some((file, line)) => format!("{file}:{line}: {}", unused.message),
        None => unused.message.clone(),
    }
}

/// A note for each of these allowances. No line is broken, so that a search of a log finds the place with its message.
pub fn unused_allowances(unused: &[UnusedAllowance]) -> String {
    unused.iter().map(|unused| format!("note: {}\n", printable(&unused_allowance(unused)))).collect()
}
