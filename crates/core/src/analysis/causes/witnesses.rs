//! Tells from the witnesses of two findings whether one is the cause of the other. It needs no recorded steps.

use std::collections::HashSet;

use crate::kernel::{DebugInfo, DependencyKind, SiteId, SiteKind};
use crate::trace::{Finding, FindingKind, Moment, Trace, Witness};

/// Whether the first occurrences of two findings show that one leads to the other.
pub fn leads_to(trace: &Trace, cause: &Finding, effect: &Finding) -> bool {
    use FindingKind::*;

    // A finding about a value has its source as the first witness, and its use as the last.
    let source = cause.witnesses.first();
    let usage = cause.witnesses.last();
    let is_on_effect = |witness: &Witness| effect.lines.contains(&witness.source_line());
    match (cause.kind, effect.kind) {
        (DataInPadding, UnwrittenOutput) => true,
        (OutOfBounds, UnwrittenOutput) => source.is_some_and(|access| is_on_effect(access) && is_store(trace, access)),
        (IntegerOverflow, OutOfBounds | UnwrittenOutput) => usage.is_some_and(is_on_effect),
        (UndefinedArithmetic, NonFinite) if are_on_one_line(source, effect.witnesses.first()) => true,
        (
            UndefinedArithmetic | UndefinedWaveOperation | UndefinedLaneRead | UninitializedRead | OversizedShift,
            OutOfBounds | NonFinite,
        ) => is_one_event(usage, effect.witnesses.last()),
        (UndefinedWaveOperation | BadPartition, UndefinedLaneRead) => are_on_one_line(source, effect.witnesses.first()),
        (DataRace | LockstepRace | UnorderedAtomics, UninitializedRead) => {
            cause.witnesses.iter().any(|access| is_one_expression(access, effect.witnesses.first()))
        }
        (DivergentBarrier, DataRace | LockstepRace | UnorderedAtomics) => {
            cause.witnesses.iter().any(|barrier| stands_between(trace, barrier, &effect.witnesses))
        }
        (CrossWorkgroupWait, StepLimit) => is_in_one_pass(source, effect.witnesses.first()),
        (kind, CaptureChangedResult) => kind.is_race() || kind == OutOfBounds,
        _ => false,
    }
}

/// Whether the code computes the index of an access that is out of bounds from a load that a finding spoils.
///
/// This stands in for the search through the steps, where those are not recorded.
pub fn may_give_index(trace: &Trace, cause: &Finding, effect: &Finding) -> bool {
    if effect.kind != FindingKind::OutOfBounds || !(cause.kind.is_race() || cause.kind == FindingKind::OutOfBounds) {
        return false;
    }
    let Some(access) = effect.witnesses.first() else { return false };
    let Some(debug_info) = kernel_of(trace, access) else { return false };
    let mut loads = HashSet::new();
    for witness in &cause.witnesses {
        if is_in_one_pass(Some(witness), Some(access)) && witness.line != access.line {
            loads.extend(sites_on(debug_info, witness).filter(|&site| is_marked_load(debug_info, site, witness)));
        }
    }

    let mut pending = Vec::new();
    for site in sites_on(debug_info, access).filter(|&site| is_marked(debug_info, site, access)) {
        let indices = debug_info.sites[site].dependencies.iter().filter(|input| input.kind == DependencyKind::Steering);
        pending.extend(indices.flat_map(|index| &index.sites));
    }
    let mut seen = HashSet::new();
    while let Some(site) = pending.pop() {
        if loads.contains(&site) {
            return true;
        }
        if seen.insert(site) {
            pending.extend(debug_info.sites[site].dependencies.iter().flat_map(|input| &input.sites));
        }
    }
    false
}

fn are_on_one_line(one: Option<&Witness>, other: Option<&Witness>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one.file == other.file && one.line == other.line)
}

fn is_one_expression(one: &Witness, other: Option<&Witness>) -> bool {
    let spans = one.span.as_ref().zip(other.and_then(|other| other.span.as_ref()));
    are_on_one_line(Some(one), other) && spans.is_none_or(|(one, other)| one == other)
}

/// Whether two witnesses are one step, with a lane in common.
fn is_one_event(one: Option<&Witness>, other: Option<&Witness>) -> bool {
    let moments = one.and_then(|one| one.moment).zip(other.and_then(|other| other.moment));
    moments.is_some_and(|(one, other)| {
        one == Moment { lanes: one.lanes, ..other } && !(one.lanes & other.lanes).is_empty()
    })
}

fn is_in_one_pass(one: Option<&Witness>, other: Option<&Witness>) -> bool {
    let moments = one.and_then(|one| one.moment).zip(other.and_then(|other| other.moment));
    moments.is_some_and(|(one, other)| one.pass == other.pass)
}

fn kernel_of<'t>(trace: &'t Trace, witness: &Witness) -> Option<&'t DebugInfo> {
    Some(trace.debug_info(witness.moment?.pass))
}

/// The sites on the line of a witness, in program order.
fn sites_on<'a>(debug_info: &'a DebugInfo, witness: &'a Witness) -> impl Iterator<Item = SiteId> + 'a {
    (0..debug_info.sites.len()).map(SiteId::new).filter(|&site| {
        let at = debug_info.sites[site].at;
        at.line == witness.line && debug_info.files[at.file].name == witness.file
    })
}

/// Whether a site accesses the variable that a witness underlines. If that underlines no one, any access will do.
fn is_marked(debug_info: &DebugInfo, site: SiteId, witness: &Witness) -> bool {
    let site = &debug_info.sites[site];
    let Some(access) = site.kind.access() else { return false };
    let line = debug_info.files[site.at.file].line(site.at.line);
    let text = witness.span.clone().and_then(|span| line.get(span));
    text.is_none_or(|text| text.starts_with(&debug_info.variables[access.variable].name))
}

fn is_marked_load(debug_info: &DebugInfo, site: SiteId, witness: &Witness) -> bool {
    matches!(debug_info.sites[site].kind, SiteKind::Load(_)) && is_marked(debug_info, site, witness)
}

fn is_store(trace: &Trace, witness: &Witness) -> bool {
    kernel_of(trace, witness).is_some_and(|debug_info| {
        let writes = |site: SiteId| debug_info.sites[site].kind.writes().is_some();
        sites_on(debug_info, witness).any(|site| writes(site) && is_marked(debug_info, site, witness))
    })
}

/// Whether a barrier comes between two accesses of one workgroup in the code.
fn stands_between(trace: &Trace, barrier: &Witness, accesses: &[Witness]) -> bool {
    let [one, other] = accesses else { return false };
    let Some(debug_info) = kernel_of(trace, barrier) else { return false };
    let workgroup = |access: &Witness| access.moment.map(|moment| moment.workgroup);
    if !is_in_one_pass(Some(barrier), Some(one)) || workgroup(one) != workgroup(other) {
        return false;
    }
    let mut sites: Vec<SiteId> = sites_on(debug_info, one).chain(sites_on(debug_info, other)).collect();
    sites.sort();
    let (Some(&first), Some(&last)) = (sites.first(), sites.last()) else { return false };
    sites_on(debug_info, barrier).any(|site| (first..last).contains(&site))
}
