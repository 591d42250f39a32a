//! The report of a check: a table of its runs, each fault once, and a last line that says whether it passed.

mod table;

pub use self::table::Table;
use self::table::output_letter;
use super::labels::machine_options;
use super::text::{self, ReportOptions};
use crate::analysis::list_by_cause;
use crate::base::error::counted;
use crate::base::printable::printable;
use crate::run::{CheckResults, output_difference};
use crate::scenario::{Description, Outcome};
use crate::trace::Finding;

/// At most this many of the other outputs are compared with the first.
const MAX_COMPARED_OUTPUTS: usize = 5;

/// All that `lanescope check` prints. The command itself prints the three parts as they become known.
pub fn describe(results: &CheckResults, passed: bool, options: ReportOptions) -> String {
    let mut report = title(&results.runs[0].trace.about);
    let mut table = Table::new(results.runs.iter().map(|run| &run.options));
    for runs in results.runs.chunk_by(|a, b| a.options.wave_size == b.options.wave_size) {
        report += &table.row(runs);
    }
    report + &details(results, passed, options)
}

/// What comes above the table.
pub fn title(about: &Description) -> String {
    let mut title = printable(&about.title).into_owned();
    if about.title != about.file {
        title += &format!(" ({})", printable(&about.file));
    }
    if let Some(compiler) = about.compiler() {
        title += &format!(" · {compiler}");
    }
    title + "\n\n"
}

/// What comes below the table. The caller says whether the check `passed`, since options can ask for more than passing
/// runs.
pub fn details(results: &CheckResults, passed: bool, options: ReportOptions) -> String {
    let mut report = String::new();
    if results.runs[0].trace.verdict.outcome == Outcome::None && results.runs.iter().any(|run| run.output_group > 0) {
        report += &printable(&output_differences(results));
    }
    report += &faults(results, options);
    report += &cases(results, options);

    let mut notes = text::notes(&results.remarks);
    let left_out = results.with_cases().flat_map(CheckResults::claimed_runs).filter(|run| run.is_left_out).count();
    if left_out > 0 {
        notes += &text::notes(&[format!(
            "{left_out} of the runs took no simulation, since they cannot differ from another"
        )]);
    }
    if results.runs.iter().any(|run| !run.claimed && !run.trace.passed()) {
        notes += &text::notes(&["a size that is not claimed does not count: the file is not written for it".into()]);
    }
    notes += &text::unused_allowances(&results.unused_allowances());
    notes += &text::allowed_findings(&allowed_findings(results));
    if !notes.is_empty() {
        report += "\n";
        report += &notes;
    }
    report + &format!("\n{}\n", conclusion(results, passed))
}

/// A line for each case. If the scenario's own inputs pass, the faults of the first case that fails follow.
fn cases(results: &CheckResults, options: ReportOptions) -> String {
    if results.cases.is_empty() {
        return String::new();
    }
    let mut report = String::from("\n");
    for case in &results.cases {
        let title = if case.title.is_empty() { String::new() } else { format!(" ({})", printable(&case.title)) };
        let failed = case.results.claimed_runs().filter(|run| !run.trace.passed());
        let mut sizes: Vec<String> = failed.map(|run| run.trace.machine.wave_size.to_string()).collect();
        sizes.dedup();
        let outcome = if sizes.is_empty() { "ok".into() } else { format!("fails at wave {}", sizes.join(", ")) };
        report += &format!("case {}{title}: {outcome}\n", case.number);
    }
    if results.claimed_runs().all(|run| run.trace.passed())
        && let Some(case) = results.cases.iter().find(|case| !case.results.passed())
    {
        report += &faults(&case.results, options);
    }
    report
}

/// Each allowed finding of the claimed runs, once.
fn allowed_findings(results: &CheckResults) -> Vec<&Finding> {
    let mut allowed: Vec<&Finding> = Vec::new();
    for finding in results.with_cases().flat_map(CheckResults::claimed_runs).flat_map(|run| &run.trace.allowed) {
        if !allowed.iter().any(|earlier| is_same_fault(finding, earlier)) {
            allowed.push(finding);
        }
    }
    allowed
}

/// For each output after the first, a value in which it differs from the first.
fn output_differences(results: &CheckResults) -> String {
    let first = &results.runs[0].trace;
    let mut lines = String::from("\n");
    for group in 1..=MAX_COMPARED_OUTPUTS {
        let Some(run) = results.runs.iter().find(|run| run.output_group == group) else { break };
        let Some(difference) = output_difference(first, &run.trace) else { continue };
        let resource = &first.resources[difference.resource];
        let place = resource.layout.scalar_name(&resource.name, difference.offset);
        lines += &format!(
            "output {} differs from output A: `{place}` is {}, not {}\n",
            output_letter(group),
            difference.in_second,
            difference.in_first
        );
    }
    lines
}

/// Prints each finding, and the first wrong output, once: under the options of the first claimed run that has it.
fn faults(results: &CheckResults, mut options: ReportOptions) -> String {
    let mut report = String::new();
    let mut printed: Vec<&Finding> = Vec::new();
    let mut printed_wrong_output = false;

    for run in results.claimed_runs() {
        let trace = &run.trace;
        let mut new_findings = list_by_cause(trace);
        new_findings.retain(|listed| !printed.iter().any(|earlier| is_same_fault(listed.finding, earlier)));
        let explanation = text::explanation(trace, options.colour);
        let is_first_wrong_output = trace.verdict.outcome == Outcome::Fail && !printed_wrong_output;
        if new_findings.is_empty() && !is_first_wrong_output && explanation.is_empty() {
            continue;
        }

        let mut repeating = machine_options(&trace.machine);
        repeating.extend(run.options.overrides.case.map(|number| format!("--case {number}")));
        report += &format!("\nwith {}:\n", repeating.join(" "));
        if is_first_wrong_output {
            report += &text::verdict(trace);
            printed_wrong_output = true;
        }
        report += &text::findings(trace, &new_findings, options);
        if !explanation.is_empty() {
            report += "\n";
            report += &explanation;
        }
        // The limit on findings in full holds for the whole report.
        options.full_findings = options.full_findings.saturating_sub(new_findings.len());
        printed.extend(new_findings.iter().map(|listed| listed.finding));
    }
    report
}

/// Whether findings of two runs are about the same fault in the kernel.
pub(super) fn is_same_fault(a: &Finding, b: &Finding) -> bool {
    a.kind == b.kind && a.severity == b.severity && a.rule == b.rule && (a.involves_any(&b.lines) || a.lines == b.lines)
}

/// The last line of the report, such as "4 of 24 runs failed" or "24 of 24 runs passed".
fn conclusion(results: &CheckResults, passed: bool) -> String {
    let all_runs = || results.with_cases().flat_map(CheckResults::claimed_runs);
    let count = all_runs().count();
    let failed = all_runs().filter(|run| !run.trace.passed()).count();
    let runs = counted(count, "run");
    let mut line = if failed > 0 {
        format!("{failed} of {runs} failed")
    } else if passed {
        format!("{count} of {runs} passed")
    } else {
        return format!("the check failed, since the outputs of the {runs} differ");
    };

    let outputs_differ = results.outputs_differ();
    if outputs_differ && failed == 0 {
        line += "; their outputs differ";
    } else if !outputs_differ && results.runs[0].trace.verdict.outcome == Outcome::None {
        line += "; nothing is expected, and all give the same output";
    }
    line
}
