//! Adds up the costs of each site, and in the end gathers the sites into lines.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::access::{Transfer, Unit, read_offsets};
use super::lines::{Costs, LineCost, Totals, Waste};
use super::traffic::{Traffic, WorstAccess};
use crate::analysis::observer::{Context, MemoryAccess, OUT_OF_BOUNDS, Watcher, WaveStep};
use crate::analysis::profile::{Activity, does_work};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::kernel::{DebugInfo, FrameId, Site, SiteId};
use crate::scenario::{Pass, Resource, Scenario};
use crate::trace::{FindingKind, Trace};
use crate::values::lanes::{LaneMask, MAX_LANES};

/// Counting the steps of a trace looks this often whether it was cancelled.
const STEPS_BETWEEN_CHECKS: usize = 1 << 14;

/// What one site has cost so far.
struct SiteCost {
    transfer: Option<Transfer>,
    activity: Activity,
    traffic: Option<Traffic>,
}

/// Counts the steps and accesses of one run.
pub struct Counter {
    /// For each kernel, the cost of each site.
    sites: Vec<Vec<SiteCost>>,
    scratch: Vec<Range<u32>>,
}

impl Counter {
    /// A counter that is to watch a simulation of a scenario.
    pub fn for_scenario(scenario: &Scenario) -> Self {
        Self::new(scenario.kernels.iter().map(|kernel| &*kernel.debug_info), &scenario.passes, &scenario.resources)
    }

    fn new<'k>(kernels: impl Iterator<Item = &'k DebugInfo>, passes: &[Pass], resources: &[Resource]) -> Self {
        let mut sites = Vec::new();
        for (kernel, debug_info) in kernels.enumerate() {
            // A variable is a texture in all passes or in none, so any pass will do.
            let pass = passes.iter().find(|pass| pass.kernel == kernel);
            let site_cost = |site| SiteCost {
                transfer: pass.and_then(|pass| Transfer::of(site, debug_info, pass, resources)),
                activity: Activity::default(),
                traffic: None,
            };
            sites.push(debug_info.sites.iter().map(site_cost).collect());
        }
        Self { sites, scratch: Vec::new() }
    }

    /// The costs of the run that it has watched, which left `trace`.
    pub fn finish_watching(self, trace: &Trace) -> Costs {
        let mut costs = self.finish(trace);
        costs.counted_workgroups = costs.workgroups();
        costs
    }

    fn finish(self, trace: &Trace) -> Costs {
        let lines = self.lines(trace);
        let mut totals = Totals::default();
        for site in self.sites.iter().flatten() {
            totals.activity += site.activity;
        }

        let mut wastes = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            if let Some(traffic) = line.shared {
                totals.bank_transactions += traffic.transactions;
                totals.bank_transactions_needed += traffic.needed;
            }
            if let Some(traffic) = line.buffers {
                totals.line_transactions += traffic.transactions;
                totals.line_transactions_needed += traffic.needed;
            }
            let wasteful = [line.shared, line.buffers].into_iter().flatten().filter(Traffic::is_wasteful);
            wastes.extend(wasteful.map(|traffic| Waste { line: index, traffic }));
        }
        wastes.sort_by_key(|waste| Reverse(waste.traffic.extra()));

        let mut costs = Costs {
            about: trace.about.clone(),
            machine: trace.machine.clone(),
            counted_workgroups: 0,
            notes: self.notes(trace, totals.activity),
            lines,
            wastes,
            totals,
            passes: trace.passes.clone(),
            kernels: trace.kernels.clone(),
            wasteful_sites: Vec::new(),
        };
        costs.wasteful_sites = self.wasteful_sites(&costs);
        costs
    }

    fn lines(&self, trace: &Trace) -> Vec<LineCost> {
        let mut by_line: BTreeMap<(&str, u32), Vec<SiteOfLine>> = BTreeMap::new();
        let mut texts: HashMap<&str, Vec<&str>> = HashMap::new();
        for (kernel, (debug_info, costs)) in trace.kernels.iter().zip(&self.sites).enumerate() {
            for (site, cost) in debug_info.sites.iter().zip(costs).filter(|(_, cost)| cost.activity.steps > 0) {
                let file = &debug_info.files[site.at.file];
                texts.entry(&file.name).or_insert_with(|| file.text.lines().collect());
                by_line.entry((&file.name, site.at.line)).or_default().push(SiteOfLine { kernel, site, cost });
            }
        }

        let mut lines = Vec::new();
        for ((file, line), sites) in by_line {
            let text = line.checked_sub(1).and_then(|index| texts[file].get(index as usize));
            lines.push(line_cost(file, line, text.map_or("", |text| text.trim()), &sites));
        }
        lines
    }

    fn wasteful_sites(&self, costs: &Costs) -> Vec<HashMap<SiteId, usize>> {
        let mut by_kernel = Vec::new();
        for (debug_info, site_costs) in costs.kernels.iter().zip(&self.sites) {
            let mut wasteful = HashMap::new();
            for traffic in site_costs.iter().filter_map(|cost| cost.traffic).filter(Traffic::is_wasteful) {
                let WorstAccess { site, cost, .. } = traffic.worst;
                let at = debug_info.sites[site].at;
                let line = costs.index_of(&debug_info.files[at.file].name, at.line);
                let is_its_waste =
                    |waste: &Waste| Some(waste.line) == line && waste.traffic.worst.cost.unit == cost.unit;
                if let Some(index) = costs.wastes.iter().position(is_its_waste) {
                    wasteful.insert(site, index);
                }
            }
            by_kernel.push(wasteful);
        }
        by_kernel
    }

    fn notes(&self, trace: &Trace, activity: Activity) -> Vec<String> {
        let mut notes = Vec::new();
        if trace.findings.iter().any(|finding| finding.kind == FindingKind::StepLimit) {
            notes.push("the kernel did not end, so the counts stop where it was stopped".into());
        } else if let Some(error) = trace.errors().next() {
            notes.push(format!("the run has an error ({}), and fixing it may change the counts", error.kind));
        }
        let all_lanes = activity.steps * u64::from(trace.machine.wave_size);
        if activity.lanes < all_lanes {
            let percent = activity.lanes * 100 / all_lanes;
            notes.push(format!("only {percent}% of the waves' lanes hold a thread, and the active share is of those"));
        }
        if trace.resources.iter().any(|resource| resource.texture().is_some()) {
            notes.push("textures have no count of cache lines, since only the device knows where texels lie".into());
        }
        notes
    }
}

impl Watcher for Counter {
    fn step(&mut self, context: &Context, site: SiteId, step: WaveStep) {
        let lanes = context.workgroup.waves[step.wave].lanes.count().into();
        self.sites[context.pass.pass.kernel][site.index()].activity +=
            Activity { steps: 1, active_lanes: step.active.count().into(), lanes };
    }

    fn memory_access(&mut self, context: &Context, event: &MemoryAccess) {
        let site = &mut self.sites[context.pass.pass.kernel][event.site.index()];
        let Some(transfer) = &site.transfer else { return };
        let offsets = event.addresses.offsets;
        let mut lanes = event.step.active;
        if offsets.contains(&OUT_OF_BOUNDS) {
            lanes = lanes.lanes().filter(|lane| offsets[lane.index()] != OUT_OF_BOUNDS).collect::<LaneMask>();
        }
        if let Some(cost) = transfer.cost(lanes, offsets, &mut self.scratch) {
            let moment = context.moment(event.step);
            Traffic::of(WorstAccess { cost, site: event.site, moment }).add_to(&mut site.traffic);
        }
    }
}

impl Costs {
    /// Counts the steps that a trace has, which are only those of its recorded workgroups. It fails if it is cancelled.
    pub fn of_trace(trace: &Trace, progress: &Progress) -> Result<Self> {
        let mut counter = Counter::new(trace.kernels.iter().map(|kernel| &**kernel), &trace.passes, &trace.resources);
        let mut offsets = [0; MAX_LANES];
        for step in trace.all_steps() {
            if step.index.index().is_multiple_of(STEPS_BETWEEN_CHECKS) {
                progress.check()?;
            }
            let site = &mut counter.sites[trace.passes[step.wave.pass].kernel][step.site_id.index()];
            site.activity += Activity::of(&step);
            let Some(transfer) = &site.transfer else { continue };
            let lanes = read_offsets(trace, &step, &mut offsets);
            if let Some(cost) = transfer.cost(lanes, &offsets, &mut counter.scratch) {
                let moment = trace.moment(&step, step.active);
                Traffic::of(WorstAccess { cost, site: step.site_id, moment }).add_to(&mut site.traffic);
            }
        }

        let mut costs = counter.finish(trace);
        costs.counted_workgroups = trace.steps.waves.chunk_by(|a, b| a.shares_workgroup_with(b)).count() as u64;
        costs.notes.extend(trace.cut.clone());
        Ok(costs)
    }
}

/// A site that ran.
struct SiteOfLine<'a> {
    kernel: usize,
    site: &'a Site,
    cost: &'a SiteCost,
}

/// Tests do not count beside other work, so `if lane == 0 { total = sum; }` has one active lane, and a loop of four
/// iterations that is written on one line runs four times.
fn line_cost(file: &str, line: u32, text: &str, sites: &[SiteOfLine]) -> LineCost {
    let mut sum = LineCost {
        file: file.into(),
        line,
        text: text.into(),
        steps: 0,
        all_steps: 0,
        activity: Activity::default(),
        does_work: sites.iter().any(|own| does_work(own.site)),
        shared: None,
        buffers: None,
    };
    let mut steps_by_frame: HashMap<(usize, FrameId), u64> = HashMap::new();
    for SiteOfLine { kernel, site, cost } in sites {
        sum.all_steps += cost.activity.steps;
        if does_work(site) == sum.does_work {
            sum.activity += cost.activity;
            let steps = steps_by_frame.entry((*kernel, site.frame)).or_default();
            *steps = cost.activity.steps.max(*steps);
        }
        if let Some(traffic) = cost.traffic {
            traffic.add_to(match traffic.worst.cost.unit {
                Unit::BankWays => &mut sum.shared,
                Unit::CacheLines => &mut sum.buffers,
            });
        }
    }
    sum.steps = steps_by_frame.values().sum();
    sum
}
