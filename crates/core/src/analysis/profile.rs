//! Counts how often each site ran, and how many lanes were active when it did.

use std::collections::HashMap;
use std::ops::{AddAssign, Range};

use crate::kernel::{Site, SiteId, SiteKind};
use crate::trace::{Step, Trace};

/// What the recorded steps of some sites add up to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Activity {
    pub steps: u64,
    /// The lanes that were active, summed over those steps.
    pub active_lanes: u64,
    /// The lanes that held a thread, summed likewise.
    pub lanes: u64,
}

impl Activity {
    pub(super) fn of(step: &Step) -> Self {
        Self { steps: 1, active_lanes: step.active.count().into(), lanes: step.wave.threads.len() as u64 }
    }

    /// The fraction of the lanes that were active, from 0 to 1.
    pub fn busy_fraction(self) -> f32 {
        self.active_lanes as f32 / self.lanes.max(1) as f32
    }
}

impl AddAssign for Activity {
    fn add_assign(&mut self, other: Self) {
        self.steps += other.steps;
        self.active_lanes += other.active_lanes;
        self.lanes += other.lanes;
    }
}

/// Whether a site is an assignment, an access or a wave operation.
pub(super) fn does_work(site: &Site) -> bool {
    site.kind.access().is_some() || matches!(site.kind, SiteKind::Wave(_))
}

/// The activity of a trace's sites and lines, over all of its passes and recorded waves.
pub struct Profile {
    /// For each kernel, the activity of each site.
    sites: Vec<Vec<Activity>>,
    /// For the name of each file, the activity of each line.
    lines: HashMap<String, HashMap<u32, Activity>>,
}

impl Profile {
    /// Reads every step once.
    pub fn of(trace: &Trace) -> Self {
        let mut sites: Vec<_> =
            trace.kernels.iter().map(|kernel| vec![Activity::default(); kernel.sites.len()]).collect();
        for step in trace.all_steps() {
            let kernel = trace.passes[step.wave.pass].kernel;
            sites[kernel][step.site_id.index()] += Activity::of(&step);
        }

        let mut lines: HashMap<String, HashMap<u32, Activity>> = HashMap::new();
        for (kernel, activities) in trace.kernels.iter().zip(&sites) {
            for (site, &activity) in kernel.sites.iter().zip(activities) {
                if does_work(site) && activity.steps > 0 {
                    let file = lines.entry(kernel.files[site.at.file].name.clone()).or_default();
                    *file.entry(site.at.line).or_default() += activity;
                }
            }
        }
        Self { sites, lines }
    }

    /// The activity of a line's assignments, accesses and wave operations, if it has any that ran.
    ///
    /// Tests do not count, so `if lane == 0 { total = sum; }` has one busy lane.
    pub fn line(&self, file: &str, line: u32) -> Option<Activity> {
        self.lines.get(file)?.get(&line).copied()
    }

    /// The fraction of a kernel's steps that are at some of its sites.
    pub(super) fn share(&self, kernel: usize, sites: &Range<SiteId>) -> f64 {
        let steps = |activities: &[Activity]| activities.iter().map(|activity| activity.steps).sum::<u64>();
        let all = &self.sites[kernel];
        steps(&all[sites.start.index()..sites.end.index()]) as f64 / steps(all).max(1) as f64
    }
}
