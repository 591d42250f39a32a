//! Converts what the checks found.

use super::{load_all, store_all, stored};
use crate::scenario::PassId;
use crate::scenario::policy::Rule;
use crate::trace::{Finding, FindingKind, MadeUpInput, Moment, Severity, SourceLine, Witness};
use crate::values::lanes::LaneMask;

convert_enum! {
    stored::FindingKind = FindingKind;
    stored::FindingKind::StepLimit = FindingKind::StepLimit,
    stored::FindingKind::DivergentBarrier = FindingKind::DivergentBarrier,
    stored::FindingKind::DataRace = FindingKind::DataRace,
    stored::FindingKind::LockstepRace = FindingKind::LockstepRace,
    stored::FindingKind::UndefinedLaneRead = FindingKind::UndefinedLaneRead,
    stored::FindingKind::UninitializedRead = FindingKind::UninitializedRead,
    stored::FindingKind::OversizedShift = FindingKind::OversizedShift,
    stored::FindingKind::OutOfBounds = FindingKind::OutOfBounds,
    stored::FindingKind::BadPartition = FindingKind::BadPartition,
    stored::FindingKind::CaptureChangedResult = FindingKind::CaptureChangedResult,
    stored::FindingKind::NonFinite = FindingKind::NonFinite,
    stored::FindingKind::UndefinedArithmetic = FindingKind::UndefinedArithmetic,
    stored::FindingKind::UndefinedWaveOperation = FindingKind::UndefinedWaveOperation,
    stored::FindingKind::IntegerOverflow = FindingKind::IntegerOverflow,
    stored::FindingKind::UnorderedAtomics = FindingKind::UnorderedAtomics,
    stored::FindingKind::MissingCoherent = FindingKind::MissingCoherent,
    stored::FindingKind::CrossWorkgroupWait = FindingKind::CrossWorkgroupWait,
    stored::FindingKind::DeviceLimit = FindingKind::DeviceLimit,
    stored::FindingKind::DataInPadding = FindingKind::DataInPadding,
    stored::FindingKind::UnwrittenOutput = FindingKind::UnwrittenOutput,
}

convert_enum! {
    stored::Severity = Severity;
    stored::Severity::Error = Severity::Error,
    stored::Severity::Warning = Severity::Warning,
}

impl From<&Finding> for stored::Finding {
    fn from(finding: &Finding) -> Self {
        let witnessed = Finding::passes_of(&finding.witnesses);
        let mut other_passes = Vec::new();
        for (pass, moment) in finding.passes.iter().filter(|(pass, _)| !witnessed.contains_key(pass)) {
            other_passes.push(stored::Occurrence { pass: pass.0, moment: moment.map(stored::Moment::from) });
        }
        Self {
            kind: finding.kind.into(),
            severity: finding.severity.into(),
            headline: finding.headline.clone(),
            message: finding.message.clone(),
            why: finding.why.clone(),
            mend: finding.fix.clone(),
            witnesses: store_all(&finding.witnesses),
            lines: finding.lines.iter().map(|place| (place.file.clone(), place.line)).collect(),
            count: finding.count,
            simulated: finding.simulated,
            made_up_inputs: finding.made_up_inputs.iter().map(stored::MadeUpInput::from).collect(),
            rule: finding.rule.as_ref().map(stored::Rule::from),
            other_passes,
        }
    }
}

impl From<stored::Finding> for Finding {
    fn from(finding: stored::Finding) -> Self {
        let witnesses: Vec<Witness> = load_all(finding.witnesses);
        let mut passes = Self::passes_of(&witnesses);
        for other in finding.other_passes {
            passes.insert(PassId(other.pass), other.moment.map(Moment::from));
        }
        Self {
            kind: finding.kind.into(),
            severity: finding.severity.into(),
            headline: finding.headline,
            message: finding.message,
            why: finding.why,
            fix: finding.mend,
            witnesses,
            passes,
            lines: finding.lines.into_iter().map(|(file, line)| SourceLine { file, line }).collect(),
            count: finding.count,
            simulated: finding.simulated,
            made_up_inputs: finding.made_up_inputs.into_iter().map(MadeUpInput::from).collect(),
            rule: finding.rule.map(Rule::from),
        }
    }
}

impl From<&MadeUpInput> for stored::MadeUpInput {
    fn from(input: &MadeUpInput) -> Self {
        match input {
            MadeUpInput::Contents(name) => Self::Contents(name.clone()),
            MadeUpInput::Length(name) => Self::Length(name.clone()),
        }
    }
}

impl From<stored::MadeUpInput> for MadeUpInput {
    fn from(input: stored::MadeUpInput) -> Self {
        match input {
            stored::MadeUpInput::Contents(name) => Self::Contents(name),
            stored::MadeUpInput::Length(name) => Self::Length(name),
        }
    }
}

impl From<&Witness> for stored::Witness {
    fn from(witness: &Witness) -> Self {
        Self {
            file: witness.file.clone(),
            line: witness.line,
            span: witness.span.clone(),
            label: witness.label.clone(),
            moment: witness.moment.map(stored::Moment::from),
        }
    }
}

impl From<stored::Witness> for Witness {
    fn from(witness: stored::Witness) -> Self {
        Self {
            file: witness.file,
            line: witness.line,
            span: witness.span,
            label: witness.label,
            moment: witness.moment.map(Moment::from),
        }
    }
}

impl From<Moment> for stored::Moment {
    fn from(moment: Moment) -> Self {
        Self {
            pass: moment.pass.0,
            workgroup: moment.workgroup,
            wave: moment.wave,
            nth: moment.nth,
            lanes: moment.lanes.0,
        }
    }
}

impl From<stored::Moment> for Moment {
    fn from(moment: stored::Moment) -> Self {
        Self {
            pass: PassId(moment.pass),
            workgroup: moment.workgroup,
            wave: moment.wave,
            nth: moment.nth,
            lanes: LaneMask(moment.lanes),
        }
    }
}
