//! Tells which undefined values do harm. Most do none: a scan shuffles from before the first lane, and ignores that.
//!
//! A finding names where an undefined value arose and where it was used. The sites on the way from one to the other
//! are the ones whose undefined cells are loud.

use std::collections::{BTreeMap, BTreeSet};

use crate::kernel::{DebugInfo, SiteId, SiteKind};
use crate::trace::{FindingKind, SourceLine, Trace};

const UNDEFINED_USES: [FindingKind; 5] = [
    FindingKind::UndefinedLaneRead,
    FindingKind::UninitializedRead,
    FindingKind::OversizedShift,
    FindingKind::UndefinedArithmetic,
    FindingKind::UndefinedWaveOperation,
];

/// The sites of a kernel through which some finding's undefined value passes.
pub fn harmful_sites(trace: &Trace, debug_info: &DebugInfo) -> BTreeSet<SiteId> {
    let mut harmful = BTreeSet::new();
    for finding in trace.findings.iter().filter(|finding| UNDEFINED_USES.contains(&finding.kind)) {
        let sites_on = |lines: &[SourceLine]| -> BTreeSet<SiteId> {
            let is_on = |site: &SiteId| lines.iter().any(|line| line.has_site(debug_info, &debug_info.sites[*site]));
            (0..debug_info.sites.len()).map(SiteId::new).filter(is_on).collect()
        };
        let named = sites_on(&finding.lines);
        let Some(source) = finding.witnesses.first() else { continue };

        // Walk back from the named sites to all that feed them, and then forward among those from the source.
        let mut users: BTreeMap<SiteId, Vec<SiteId>> = BTreeMap::new();
        let mut seen = named.clone();
        let mut pending: Vec<SiteId> = named.iter().copied().collect();
        while let Some(to) = pending.pop() {
            for from in inputs(debug_info, to) {
                users.entry(from).or_default().push(to);
                if seen.insert(from) {
                    pending.push(from);
                }
            }
        }
        let mut reached = sites_on(&[source.source_line()]);
        pending.extend(&reached);
        while let Some(from) = pending.pop() {
            pending.extend(users.remove(&from).into_iter().flatten().filter(|&to| reached.insert(to)));
        }
        harmful.extend(reached.into_iter().chain(named));
    }
    harmful
}

/// The sites whose values may go into a site's. For a load, those include all writes to its variable.
fn inputs(debug_info: &DebugInfo, id: SiteId) -> Vec<SiteId> {
    let site = &debug_info.sites[id];
    let mut found: Vec<SiteId> = site.dependencies.iter().flat_map(|feed| feed.sites.iter().copied()).collect();
    if let SiteKind::Load(from) = &site.kind {
        let writes = |id: &SiteId| debug_info.sites[*id].kind.writes().is_some_and(|to| to.variable == from.variable);
        found.extend((0..debug_info.sites.len()).map(SiteId::new).filter(writes));
    }
    found
}
