//! The costs of a run, line by line.

use std::collections::HashMap;
use std::sync::Arc;

use super::access::Unit;
use super::traffic::{Traffic, WorstAccess};
use crate::analysis::profile::Activity;
use crate::kernel::{DebugInfo, SiteId};
use crate::scenario::{Description, Pass};
use crate::trace::Machine;

/// What one line of source cost, over all passes.
#[derive(Clone, Debug)]
pub struct LineCost {
    pub file: String,
    pub line: u32,
    /// Its source, without the indentation.
    pub text: String,
    /// How often a wave ran it: the steps of its busiest site, added up over the places that its function is called from.
    pub steps: u64,
    /// The steps of all its sites.
    pub all_steps: u64,
    /// The activity of its assignments, accesses and wave operations, or of its other sites if none of those ran.
    /// `steps` goes by the same sites.
    pub activity: Activity,
    /// Whether an assignment, an access or a wave operation ran.
    pub does_work: bool,
    pub shared: Option<Traffic>,
    pub buffers: Option<Traffic>,
}

impl LineCost {
    pub fn traffic(&self, unit: Unit) -> Option<&Traffic> {
        match unit {
            Unit::BankWays => self.shared.as_ref(),
            Unit::CacheLines => self.buffers.as_ref(),
        }
    }

    /// The most ways or lines of one of its accesses, or 0 if it has none.
    pub fn most(&self, unit: Unit) -> u32 {
        self.traffic(unit).map_or(0, |traffic| traffic.most)
    }

    /// The fraction of its waves' threads that were active, from 0 to 1.
    pub fn active_share(&self) -> f64 {
        self.activity.active_lanes as f64 / self.activity.lanes.max(1) as f64
    }

    /// That share in whole percent. It is 100 only if every thread was active, and never 0.
    pub fn active_percent(&self) -> u32 {
        if self.activity.active_lanes == self.activity.lanes {
            return 100;
        }
        ((self.active_share() * 100.0).round() as u32).clamp(1, 99)
    }
}

/// The traffic of a line that has a wasteful access.
#[derive(Clone, Copy, Debug)]
pub struct Waste {
    /// An index into [`Costs::lines`].
    pub line: usize,
    pub traffic: Traffic,
}

/// The sums over all lines.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    /// The activity of all sites.
    pub activity: Activity,
    pub bank_transactions: u64,
    pub bank_transactions_needed: u64,
    pub line_transactions: u64,
    pub line_transactions_needed: u64,
}

/// What the lines of a run cost.
#[derive(Debug)]
pub struct Costs {
    pub about: Description,
    /// What made the steps that were counted.
    pub machine: Machine,
    /// The workgroups that were counted, over all passes.
    pub counted_workgroups: u64,
    /// What a reader must know in order to judge the counts.
    pub notes: Vec<String>,
    /// The lines that ran, in the order of their files' names and of their numbers.
    pub lines: Vec<LineCost>,
    /// Those with the most extra transactions come first.
    pub wastes: Vec<Waste>,
    pub totals: Totals,
    pub passes: Vec<Pass>,
    pub(super) kernels: Vec<Arc<DebugInfo>>,
    /// For each kernel, the sites that made a wasteful access, with their lines' indices in `wastes`.
    pub(super) wasteful_sites: Vec<HashMap<SiteId, usize>>,
}

impl Costs {
    /// The position of a line in `lines`, if it ran.
    pub fn index_of(&self, file: &str, line: u32) -> Option<usize> {
        self.lines.binary_search_by(|cost| (cost.file.as_str(), cost.line).cmp(&(file, line))).ok()
    }

    pub fn line(&self, file: &str, line: u32) -> Option<&LineCost> {
        Some(&self.lines[self.index_of(file, line)?])
    }

    /// The position in `wastes` of a site's line, if that very site made a wasteful access.
    pub fn waste_at(&self, kernel: usize, site: SiteId) -> Option<usize> {
        self.wasteful_sites.get(kernel)?.get(&site).copied()
    }

    /// The workgroups of all passes, counted or not.
    pub fn workgroups(&self) -> u64 {
        self.passes.iter().map(|pass| u64::from(pass.workgroup_count())).sum()
    }

    /// Whether lines of more than one file ran.
    pub fn has_several_files(&self) -> bool {
        self.lines.first().map(|line| &line.file) != self.lines.last().map(|line| &line.file)
    }

    /// What an access does, and to which variable: "load tile".
    pub fn name_access(&self, access: &WorstAccess) -> String {
        let debug_info = &self.kernels[self.passes[access.moment.pass].kernel];
        let kind = &debug_info.sites[access.site].kind;
        let variable = kind.access().map_or("", |access| &debug_info.variables[access.variable].name);
        format!("{} {variable}", kind.name())
    }
}
