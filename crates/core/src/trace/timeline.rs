//! The recorded writes to one region in one pass, arranged so that memory can be read at any step in a short time.
//!
//! The region is divided into pages. Each page has a list of the steps that write it, and a checkpoint of its contents
//! after every 128 of those. To see a page after 300 of its writes, we copy the second checkpoint, which holds the
//! first 256, and replay the other 44. The cost is therefore the same anywhere in a trace, however long that is.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::Trace;
use super::region::Region;
use super::step::Step;
use super::steps::{StepIndex, WaveId};
use super::write_site::{WriteSite, WrittenScalar};
use crate::kernel::{AtomicOp, Role, SiteKind};
use crate::scenario::PassId;
use crate::values::lanes::Lane;
use crate::values::layout::PlacedScalar;

pub(super) const PAGE_BYTES: u32 = 256;
/// The number of steps that write a page between two of its checkpoints.
const WRITES_PER_CHECKPOINT: usize = 128;
/// A wider scalar has its entry in the first cell that it covers.
const MAX_CELL_BYTES: u32 = 4;

/// The last write to one scalar. Checkpoints hold many of these, so it is kept small.
#[derive(Clone, Copy, Debug)]
pub(super) struct Write {
    pub bits: u64,
    pub step: StepIndex,
    pub lane: u8,
    pub defined: bool,
}

/// The last write to each cell of a page. A page that nothing ever writes has no entries.
pub(super) type Page = Vec<Option<Write>>;

#[derive(Debug, Default)]
struct PageHistory {
    /// The steps that write the page, in order.
    writes: Vec<StepIndex>,
    /// The page after each [`WRITES_PER_CHECKPOINT`] of them.
    checkpoints: Vec<Page>,
}

/// The writes to a buffer by all recorded workgroups of a pass, or those to a shared variable by one workgroup.
#[derive(Debug)]
pub(super) struct Timeline {
    region: Region,
    /// For each site of the kernel, what it writes to the region, if anything.
    sites: Vec<Option<WriteSite>>,
    /// A cell has `1 << cell_shift` bytes, which is the size of the smallest scalar that is written.
    cell_shift: u32,
    /// The pages that are written, by number.
    pages: HashMap<u32, PageHistory>,
}

impl Timeline {
    /// Builds the timeline of a region as a wave sees it.
    fn new(trace: &Trace, region: Region, wave: WaveId) -> Self {
        let pass = trace.steps.waves[wave].pass;
        let all_sites = &trace.debug_info(pass).sites;
        let sites: Vec<_> = all_sites.iter().map(|site| WriteSite::new(trace, pass, region, site)).collect();
        let mut timeline = Self { region, sites, cell_shift: 0, pages: HashMap::new() };

        let written_scalars = timeline.sites.iter().flatten().flat_map(|site| &site.scalars);
        let Some(smallest) = written_scalars.map(|written| written.scalar.bytes()).min() else {
            // The kernel only reads the region.
            return timeline;
        };
        timeline.cell_shift = smallest.min(MAX_CELL_BYTES).ilog2();

        let mut pages = timeline.list_writes(trace, wave);
        pages.par_iter_mut().for_each(|(&number, history)| timeline.add_checkpoints(trace, number, history));
        timeline.pages = pages;
        timeline
    }

    /// For each page, lists the steps that write it as `wave` sees it.
    fn list_writes(&self, trace: &Trace, wave: WaveId) -> HashMap<u32, PageHistory> {
        let viewer = &trace.steps.waves[wave];
        let is_shared = matches!(self.region, Region::Shared(_));
        let steps = if is_shared { trace.workgroup_steps(wave) } else { trace.pass_steps(viewer.pass) };

        let mut pages: HashMap<u32, PageHistory> = HashMap::new();
        let mut numbers = Vec::new();
        for index in steps {
            let Some(Some(site)) = self.sites.get(trace.steps.site[index].index()) else { continue };
            let step = trace.step(StepIndex::new(index));
            if is_shared && !step.wave.shares_workgroup_with(viewer) {
                continue;
            }
            find_written_pages(site, &step, &mut numbers);
            for &number in &numbers {
                pages.entry(number).or_default().writes.push(step.index);
            }
        }
        pages
    }

    fn add_checkpoints(&self, trace: &Trace, number: u32, history: &mut PageHistory) {
        let mut page = Page::new();
        for writes in history.writes.chunks_exact(WRITES_PER_CHECKPOINT) {
            self.replay(trace, writes, number, &mut page);
            history.checkpoints.push(page.clone());
        }
        history.writes.shrink_to_fit();
    }

    /// Rebuilds a page as it is once the steps before `before` are done.
    pub fn page(&self, trace: &Trace, number: u32, before: StepIndex) -> Page {
        let Some(history) = self.pages.get(&number) else { return Page::new() };
        let done = history.writes.partition_point(|&write| write < before);
        let checkpoints_passed = done / WRITES_PER_CHECKPOINT;

        let mut page = history.checkpoints[..checkpoints_passed].last().cloned().unwrap_or_default();
        let since_checkpoint = &history.writes[checkpoints_passed * WRITES_PER_CHECKPOINT..done];
        self.replay(trace, since_checkpoint, number, &mut page);
        page
    }

    /// The last write of a scalar that starts at a byte offset. `page` must be the one that has the offset.
    pub fn write_at(&self, page: &Page, offset: u32) -> Option<Write> {
        if !offset.is_multiple_of(1 << self.cell_shift) {
            return None;
        }
        *page.get(self.cell(offset))?
    }

    /// The index in its page of the cell that has a byte offset.
    fn cell(&self, offset: u32) -> usize {
        ((offset % PAGE_BYTES) >> self.cell_shift) as usize
    }

    /// Applies steps to the page that has this number.
    fn replay(&self, trace: &Trace, writes: &[StepIndex], number: u32, page: &mut Page) {
        page.resize((PAGE_BYTES >> self.cell_shift) as usize, None);
        for &index in writes {
            let step = trace.step(index);
            let Some(site) = &self.sites[step.site_id.index()] else { continue };
            let rows = step.rows();

            for &WrittenScalar { scalar, offset: distance, word } in &site.scalars {
                // A value that was not recorded is shown as undefined.
                let undefined = word.map_or(step.active, |word| step.undefined_lanes(word, scalar));
                step.for_each_address(site.runtime_array_len, |address| {
                    let offset = address.offset + distance;
                    if offset / PAGE_BYTES != number {
                        return;
                    }
                    let write = Write {
                        bits: word.map_or(0, |word| rows.bits(word, scalar, address.rank)),
                        step: index,
                        lane: address.lane.index() as u8,
                        defined: undefined.is_empty() || !undefined.has(address.lane),
                    };
                    let cell = &mut page[self.cell(offset)];
                    *cell = match step.site.kind {
                        SiteKind::Atomic(atomic, _) => {
                            self.apply_atomic(trace, &step, atomic.op, PlacedScalar { offset, scalar }, *cell, write)
                        }
                        _ => Some(write),
                    };
                });
            }
        }
    }

    /// What a cell holds after one lane's atomic operation, given the `previous` write to it.
    ///
    /// The operation is applied to what the earlier steps left, and not to the value that the device returned. The
    /// trace puts waves in an order of its own, so the returned values need not follow each other in it.
    fn apply_atomic(
        &self,
        trace: &Trace,
        step: &Step,
        op: AtomicOp,
        target: PlacedScalar,
        previous: Option<Write>,
        operand: Write,
    ) -> Option<Write> {
        match op {
            AtomicOp::CompareExchange if !did_exchange(step, Lane(operand.lane.into())) => return previous,
            AtomicOp::CompareExchange | AtomicOp::Exchange | AtomicOp::Store => return Some(operand),
            _ => {}
        }

        let PlacedScalar { offset, scalar } = target;
        let mut old_bits = 0;
        let mut old_defined = false;
        if let Some(previous) = previous {
            old_bits = previous.bits;
            old_defined = previous.defined;
        } else if let Some(initial) = trace.initial_value(self.region, step.wave.pass, offset, scalar) {
            old_bits = initial.number.bits;
            old_defined = initial.defined;
        }
        let result = scalar.with_bits(op.apply(scalar, old_bits, operand.bits, 0));
        Some(Write { bits: result.bits, defined: old_defined && operand.defined, ..operand })
    }
}

/// A compare-exchange took place if the value that it returned is the one that it was to compare with.
fn did_exchange(step: &Step, lane: Lane) -> bool {
    let bits_of = |role| step.values(role, lane).first().map(|reading| reading.number.bits);
    bits_of(Role::Value) == bits_of(Role::Argument)
}

/// Sets `numbers` to the pages that a step writes, in order. The vector is reused to save an allocation at each step.
fn find_written_pages(site: &WriteSite, step: &Step, numbers: &mut Vec<u32>) {
    numbers.clear();
    step.for_each_address(site.runtime_array_len, |address| {
        let first = address.offset / PAGE_BYTES;
        let last = (address.offset + site.last_offset) / PAGE_BYTES;
        // Neighbouring lanes mostly write the same page, so this leaves little to sort.
        if first != last || numbers.last() != Some(&first) {
            numbers.extend(first..=last);
        }
    });
    numbers.sort_unstable();
    numbers.dedup();
}

/// Names a timeline.
#[derive(Debug, PartialEq, Eq, Hash)]
struct TimelineKey {
    region: Region,
    pass: PassId,
    /// This is `None` for a buffer, which all workgroups share.
    workgroup: Option<u32>,
}

/// The timelines of a trace that have been built so far.
#[derive(Debug, Default)]
pub(super) struct TimelineCache {
    built: Mutex<HashMap<TimelineKey, Arc<Timeline>>>,
}

impl TimelineCache {
    /// The timeline of a region as a wave sees it, which is built on first use.
    pub fn get(&self, trace: &Trace, region: Region, wave: WaveId) -> Arc<Timeline> {
        let viewer = &trace.steps.waves[wave];
        let workgroup = match region {
            Region::Buffer(_) => None,
            Region::Shared(_) => Some(viewer.workgroup),
        };
        let key = TimelineKey { region, pass: viewer.pass, workgroup };
        if let Some(timeline) = self.lock().get(&key) {
            return timeline.clone();
        }

        // The lock is not held meanwhile, so that several timelines can be built at once.
        let timeline = Arc::new(Timeline::new(trace, region, wave));
        self.lock().entry(key).or_insert(timeline).clone()
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<TimelineKey, Arc<Timeline>>> {
        self.built.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
