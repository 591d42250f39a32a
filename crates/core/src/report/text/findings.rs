//! Prints findings as a compiler prints errors.
//!
//! ```text
//! error[out-of-bounds]: `tile[16]` is out of bounds: the array has 16 elements
//!  --> k.wgsl:7:5
//!   |
//! 7 |     tile[t + 1u] = t;
//!   |     ^^^^^^^^^^^^ lane 7 of wave 1 writes `tile[16]`
//!   |
//!   = why: ...
//!   = fix: ...
//! ```

use super::wrap::wrap;
use crate::analysis::ListedFinding;
use crate::base::diagnostic::{Colour, Diagnostic, Excerpt, Footnote, GUTTER_WIDTH, TEXT_WIDTH};
use crate::base::error::counted;
use crate::base::printable::printable;
use crate::files::SourceFile;
use crate::trace::{Finding, Severity, Trace, Witness};

/// By default only this many findings are printed in full, since later ones are often consequences of the first.
const DEFAULT_FULL_FINDINGS: usize = 3;

/// A finding names this many of the made-up inputs that it rests on, and counts the rest.
const MAX_LISTED_INPUTS: usize = 8;

/// How a report prints its findings. The default has no colour.
#[derive(Clone, Copy, Debug)]
pub struct ReportOptions {
    /// The number of findings that are printed in full. Each further one takes a line.
    pub full_findings: usize,
    pub colour: Colour,
}

impl Default for ReportOptions {
    fn default() -> Self {
        Self { full_findings: DEFAULT_FULL_FINDINGS, colour: Colour::Off }
    }
}

/// Prints the first findings in full, with a blank line after each, and the others in brief.
pub fn findings(trace: &Trace, findings: &[ListedFinding], options: ReportOptions) -> String {
    let (in_full, in_brief) = findings.split_at(options.full_findings.min(findings.len()));
    let mut paragraphs: Vec<String> =
        in_full.iter().map(|&listed| in_full_with_cause(trace, listed, options.colour)).collect();

    if !in_brief.is_empty() {
        let more = counted(in_brief.len(), "more finding");
        let mut list = format!("{more}, which may follow from those above (--all-findings prints all in full):\n");
        for listed in in_brief {
            list += &printable(&brief(trace, listed.finding));
            list += "\n";
        }
        paragraphs.push(list);
    }
    paragraphs.join("\n")
}

/// Prints one finding in full, with its source lines. It ends with a line break.
pub fn finding(trace: &Trace, finding: &Finding, colour: Colour) -> String {
    in_full_with_cause(trace, ListedFinding { finding, cause: None }, colour)
}

fn in_full_with_cause(trace: &Trace, ListedFinding { finding, cause }: ListedFinding, colour: Colour) -> String {
    let mut footnotes = Vec::new();
    if let Some(cause) = cause {
        let line = cause.witnesses.first().map(|witness| format!(" on line {}", witness.line)).unwrap_or_default();
        footnotes.push(footnote("note", &format!("this probably follows from the {}{line}", cause.kind)));
    }
    if finding.simulated {
        footnotes.push(footnote("note", "this is from a simulation of the same run, and not from the capture"));
    }
    if let Some(repeats) = repeats(finding) {
        footnotes.push(footnote("note", &repeats));
    }
    if let Some(inputs) = made_up_inputs(finding) {
        footnotes.push(footnote("note", &format!("this rests on made-up inputs: {inputs}")));
    }
    if let Some(rule) = finding.denied_by() {
        footnotes.push(footnote("note", &format!("this is a warning, which {rule} makes an error")));
    }
    footnotes.push(footnote("why", &finding.why));
    footnotes.push(footnote("fix", &finding.fix));

    let title_indent = format!("{}[{}]: ", finding.severity, finding.kind).len();
    let diagnostic = Diagnostic {
        is_warning: finding.severity == Severity::Warning,
        code: Some(finding.kind.to_string()),
        title: wrap(&finding.headline, TEXT_WIDTH - title_indent).join("\n"),
        excerpts: excerpts(trace, &finding.witnesses),
        footnotes,
    };
    diagnostic.render(colour) + "\n"
}

fn footnote(name: &'static str, text: &str) -> Footnote {
    let width = TEXT_WIDTH - GUTTER_WIDTH - name.len() - ": ".len();
    Footnote { name, text: wrap(text, width).join("\n") }
}

/// The source line of each witness. Witnesses that follow each other on one expression share an excerpt.
pub(super) fn excerpts(trace: &Trace, witnesses: &[Witness]) -> Vec<Excerpt> {
    let mut excerpts = Vec::new();
    for witnesses in witnesses.chunk_by(|a, b| a.file == b.file && a.line == b.line && a.span == b.span) {
        let Witness { file, line, span, .. } = &witnesses[0];
        let missing = SourceFile { name: file.clone(), text: String::new() };
        let source = trace.source_file(file).unwrap_or(&missing);
        let mut excerpt = match span {
            Some(span) => Excerpt::part_of_line(source, *line, span.clone()),
            None => Excerpt::statement(source, *line),
        };
        for witness in witnesses {
            let lines = wrap(&witness_label(trace, witness), excerpt.label_width());
            excerpt.labels.extend(lines);
        }
        excerpts.push(excerpt);
    }
    excerpts
}

/// What happened at a witness, and in which pass if there are several or it has a label.
fn witness_label(trace: &Trace, witness: &Witness) -> String {
    match witness.moment {
        Some(moment) if trace.passes.len() > 1 || trace.passes[moment.pass].label.is_some() => {
            format!("{}, in {}", witness.label, trace.pass_in_words(moment.pass))
        }
        _ => witness.label.clone(),
    }
}

/// Says how often a finding happened, if more than once: "seen 12 times, on lines 3, 5".
///
/// The lines are listed only if the witnesses do not already show them all.
pub fn repeats(finding: &Finding) -> Option<String> {
    if finding.count <= 1 {
        return None;
    }
    let mut text = format!("seen {} times", finding.count);
    let has_witness = |line: u32| finding.witnesses.iter().any(|witness| witness.line == line);
    if !finding.line_numbers().all(has_witness) {
        let lines: Vec<String> = finding.line_numbers().map(|line| line.to_string()).collect();
        text += &format!(", on lines {}", lines.join(", "));
    }
    Some(text)
}

/// Lists the made-up inputs that a finding rests on, if there are any: "`params.n`, the length of `sums`".
pub fn made_up_inputs(finding: &Finding) -> Option<String> {
    if finding.made_up_inputs.is_empty() {
        return None;
    }
    let listed: Vec<String> = finding.made_up_inputs.iter().take(MAX_LISTED_INPUTS).map(ToString::to_string).collect();
    let mut text = listed.join(", ");
    let more = finding.made_up_inputs.len() - listed.len();
    if more > 0 {
        text += &format!(" and {more} more");
    }
    Some(text)
}

/// A finding on one line, which is cut short if need be: "error[data-race] line 11: two waves write `c[0]`".
fn brief(trace: &Trace, finding: &Finding) -> String {
    let mut line = format!("{}[{}]", finding.severity, finding.kind);
    if let Some(witness) = finding.witnesses.last() {
        // The file is named only if it is not the main one.
        line += &match trace.source_file(&witness.file) {
            Some(file) if file.name != trace.main_file().name => format!(" {}:{}", file.short_name(), witness.line),
            _ => format!(" line {}", witness.line),
        };
    }
    if !finding.made_up_inputs.is_empty() {
        line += " (made-up inputs)";
    }
    line += &format!(": {}", finding.headline);

    if line.chars().count() > TEXT_WIDTH {
        line = line.chars().take(TEXT_WIDTH - 1).collect();
        line.push('…');
    }
    line
}
