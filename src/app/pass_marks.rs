//! Which passes have which findings, in the trace on show and in the runs of the background check.

use std::collections::BTreeMap;
use std::fmt;

use lanescope_core::scenario::PassId;
use lanescope_core::trace::{FindingKind, Moment, Severity, Trace};

/// A kind of finding that happened in a pass.
#[derive(Clone, Copy, Debug)]
pub struct PassMark {
    pub kind: FindingKind,
    pub severity: Severity,
    pub pass: PassId,
    /// The step that first shows it in that pass, if a step does.
    pub moment: Option<Moment>,
    pub seen_in: SeenIn,
}

/// The run that had a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeenIn {
    ShownRun,
    /// A simulation at the wave size of the run on show.
    Simulation,
    OtherWaveSize(u32),
}

/// For example, "✗ data-race at wave 8".
impl fmt::Display for PassMark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", sign(self.severity), self.kind)?;
        match self.seen_in {
            SeenIn::ShownRun => Ok(()),
            SeenIn::Simulation => write!(f, " (simulated)"),
            SeenIn::OtherWaveSize(size) => write!(f, " at wave {size}"),
        }
    }
}

pub fn sign(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "✗",
        Severity::Warning => "⚠",
    }
}

/// The marks of each pass that has any, with the errors first.
#[derive(Default)]
pub struct PassMarks(BTreeMap<PassId, Vec<PassMark>>);

impl PassMarks {
    pub fn of(trace: &Trace) -> Self {
        let mut marks = Self::default();
        marks.add(trace, SeenIn::ShownRun);
        marks
    }

    /// Adds what a run says of a pass, unless an earlier run has said as much.
    pub fn add(&mut self, run: &Trace, seen_in: SeenIn) {
        for finding in &run.findings {
            let seen_in = if finding.simulated && seen_in == SeenIn::ShownRun { SeenIn::Simulation } else { seen_in };
            for (&pass, &moment) in &finding.passes {
                let marks = self.0.entry(pass).or_default();
                if marks.iter().all(|known| known.kind != finding.kind || known.severity > finding.severity) {
                    marks.push(PassMark { kind: finding.kind, severity: finding.severity, pass, moment, seen_in });
                    marks.sort_by_key(|mark| mark.severity);
                }
            }
        }
    }

    pub fn in_pass(&self, pass: PassId) -> &[PassMark] {
        self.0.get(&pass).map_or(&[], Vec::as_slice)
    }

    /// How many passes have a mark.
    pub fn pass_count(&self) -> usize {
        self.0.len()
    }
}
