//! A table of counts or offsets, with an entry for each digit, or for each digit and workgroup.
//!
//! One array is often cleared, filled with counts, and scanned in place. So a table is an array *at a time*, and in some
//! order. A search lists every time and order, and its caller takes the one that is nearest to the truth.

use std::ops::Range;

use super::passes_in;
use super::time::Time;
use crate::kernel::{AtomicOp, Operator, Site, SiteId, SiteKind, Space};
use crate::scenario::PassId;
use crate::trace::{Region, StepIndex, Trace, WaveId};
use crate::values::layout::PlacedScalar;

/// The most elements of a runtime array that are read.
const MAX_ELEMENTS: u32 = 1 << 21;

pub struct DigitTable {
    pub name: String,
    pub region: Region,
    /// The workgroup whose shared memory has the table, or whose steps gave its time.
    pub workgroup: u32,
    /// The number of entries for each digit.
    pub groups: usize,
    /// The first time at which a write helps to fill the table.
    pub from: Time,
    /// The time at which it is complete.
    pub settled: Time,
    /// The entries then, digit by digit. Shared memory that was never written counts as 0.
    pub values: Vec<u64>,
    /// Where each of them is.
    entries: Vec<PlacedScalar>,
}

impl DigitTable {
    /// A digit's entries in the complete table.
    pub fn row(&self, digit: usize) -> &[u64] {
        &self.values[digit * self.groups..][..self.groups]
    }

    /// Reads entries, by digit and group, while the table is being filled. Those that are not written yet are `None`.
    pub fn reader<'a>(&'a self, trace: &'a Trace, now: Time) -> impl Fn(usize, usize) -> Option<u64> + 'a {
        let memory = (self.from <= now && now < self.settled).then(|| now.memory(trace, self.region));
        move |digit, group| {
            let index = digit * self.groups + group;
            if now >= self.settled {
                return Some(self.values[index]);
            }
            let PlacedScalar { offset, scalar } = self.entries[index];
            let memory = memory.as_ref()?;
            memory.last_write(offset).filter(|write| Some(write.step) >= self.from.step)?;
            Some(memory.read(offset, scalar)?.number.bits)
        }
    }
}

/// Where to look for tables.
pub struct Search<'t> {
    pub trace: &'t Trace,
    pub passes: Range<PassId>,
    pub steps: Range<StepIndex>,
    /// The workgroup whose shared memory is searched, if it was recorded.
    pub workgroup: u32,
    pub buckets: usize,
    /// The pass that moves the keys, and the number of workgroups among which it shares them.
    pub main_pass: PassId,
    pub workgroups: usize,
}

/// How a table lies in its array.
#[derive(Clone, Copy, PartialEq)]
struct Order {
    groups: usize,
    is_digit_major: bool,
}

impl Search<'_> {
    /// Every reading of the array with this name as a table, from the earliest. Those of all zeros are left out.
    pub fn tables(&self, name: &str) -> impl Iterator<Item = DigitTable> {
        passes_in(&self.passes).flat_map(move |pass| self.tables_in(name, pass))
    }

    /// The names of the arrays that the passes add to with atomics.
    pub fn tallies(&self) -> Vec<String> {
        let mut names = Vec::new();
        for pass in passes_in(&self.passes) {
            for site in self.trace.debug_info(pass).sites.iter().filter(|site| is_atomic_add(site)) {
                if let Some(region) = written_region(self.trace, pass, site) {
                    names.push(self.trace.region_info(pass, region).name.to_owned());
                }
            }
        }
        names.sort();
        names.dedup();
        names
    }

    fn tables_in(&self, name: &str, pass: PassId) -> Vec<DigitTable> {
        let trace = self.trace;
        let Some(region) = region_named(trace, pass, name) else { return Vec::new() };
        let wave = recorded_wave(trace, pass, self.workgroup);
        let workgroup = wave.map_or(self.workgroup, |wave| trace.steps.waves[wave].workgroup);
        let (from, times) = self.times(pass, region, wave);
        if times.is_empty() {
            return Vec::new();
        }

        let info = trace.region_info(pass, region);
        let scalars = info.layout.scalars(info.layout.runtime_array_len(info.size).min(MAX_ELEMENTS));
        let mut tables = Vec::new();
        for settled in times {
            let memory = settled.memory(trace, region);
            for order in self.orders(scalars.len()) {
                let entries: Vec<PlacedScalar> = order.indices(self.buckets).map(|index| scalars[index]).collect();
                let read = |entry: &PlacedScalar| memory.read(entry.offset, entry.scalar);
                let values: Vec<u64> =
                    entries.iter().map(|entry| read(entry).map_or(0, |read| read.number.bits)).collect();
                if values.iter().any(|&value| value != 0) {
                    let groups = order.groups;
                    let from = from.min(settled);
                    tables.push(DigitTable {
                        name: name.into(),
                        region,
                        workgroup,
                        groups,
                        from,
                        settled,
                        values,
                        entries,
                    });
                }
            }
        }
        tables
    }

    /// When a pass starts to fill a region, and each time at which it may have finished: after the last run of each
    /// site that writes it, and at the end of the pass.
    fn times(&self, pass: PassId, region: Region, wave: Option<WaveId>) -> (Time, Vec<Time>) {
        let trace = self.trace;
        let mut first_add: Option<StepIndex> = None;
        let mut times = Vec::new();
        for (index, site) in trace.debug_info(pass).sites.iter().enumerate() {
            if written_region(trace, pass, site) != Some(region) {
                continue;
            }
            if matches!(region, Region::Buffer(_)) {
                times.push(Time::end_of(pass));
            }
            let mut last = None;
            for wave in wave.into_iter().flat_map(|wave| trace.workgroup_waves(wave)) {
                let runs = trace.runs(wave, SiteId::new(index));
                let before = |end: StepIndex| runs.partition_point(|&run| run < end);
                let runs = &runs[before(self.steps.start)..before(self.steps.end.max(self.steps.start))];
                last = last.max(runs.last().copied());
                if is_atomic_add(site) && matches!(region, Region::Shared(_)) {
                    first_add = first_add.into_iter().chain(runs.first().copied()).min();
                }
            }
            times.extend(last.map(|step| Time { pass, step: Some(step) }));
        }
        times.sort();
        times.dedup();
        (Time { pass, step: first_add.or(Some(self.steps.start)) }, times)
    }

    /// The orders that fit an array, from the most likely.
    fn orders(&self, scalars: usize) -> Vec<Order> {
        let mut orders = Vec::new();
        for groups in [self.workgroups, scalars / self.buckets, 1] {
            for is_digit_major in [true, groups == 1] {
                let order = Order { groups, is_digit_major };
                if (1..=scalars / self.buckets).contains(&groups) && !orders.contains(&order) {
                    orders.push(order);
                }
            }
        }
        orders
    }
}

impl Order {
    /// The index in the array of each entry, digit by digit.
    fn indices(self, buckets: usize) -> impl Iterator<Item = usize> {
        let Self { groups, is_digit_major } = self;
        (0..buckets * groups).map(move |nth| if is_digit_major { nth } else { nth % groups * buckets + nth / groups })
    }
}

/// A wave of this workgroup, or else of the first workgroup that was recorded in the pass.
pub fn recorded_wave(trace: &Trace, pass: PassId, workgroup: u32) -> Option<WaveId> {
    let first = || trace.pass_steps(pass).next().map(|index| trace.step(StepIndex::new(index)).wave_id);
    trace.find_wave(pass, workgroup, 0).or_else(first)
}

/// The shared array of a pass's kernel with this name, or else the buffer with this name.
fn region_named(trace: &Trace, pass: PassId, name: &str) -> Option<Region> {
    for (id, variable) in trace.debug_info(pass).variables() {
        if variable.space == Space::Shared && variable.name == name {
            return Some(Region::Shared(id));
        }
    }
    trace.resource_ids().find(|&id| trace.resources[id].name == name).map(Region::Buffer)
}

fn written_region(trace: &Trace, pass: PassId, site: &Site) -> Option<Region> {
    trace.region(pass, site.kind.writes()?.variable)
}

fn is_atomic_add(site: &Site) -> bool {
    matches!(&site.kind, SiteKind::Atomic(atomic, _) if atomic.op == AtomicOp::Apply(Operator::Add))
}
