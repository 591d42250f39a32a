//! The recorded writes to one region in one pass, arranged so that any page can be had at any step in a short, fixed time.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{Region, Step, StepIndex, Trace, WaveId};
use crate::kernel::{AtomicOp, Role, Site, SiteKind};
use crate::scenario::PassId;
use crate::values::lanes::Lane;
use crate::values::layout::Leaf;

/// In bytes.
pub const PAGE: u32 = 256;
/// The steps that write a page between two of its checkpoints.
const SPACING: usize = 128;

#[derive(Clone, Copy, Debug)]
pub struct Written {
    pub bits: u64,
    pub step: StepIndex,
    pub lane: u8,
    pub defined: bool,
}

/// An entry for each cell, which is as large as the smallest scalar that is written. Empty until one is.
pub type Page = Vec<Option<Written>>;

#[derive(Debug, Default)]
struct History {
    writes: Vec<StepIndex>,
    /// The page after each [`SPACING`] of them.
    checkpoints: Vec<Page>,
}

#[derive(Debug)]
pub struct Timeline {
    region: Region,
    /// For each site that writes the region.
    stores: Vec<Option<Store>>,
    /// The log of the size of a cell.
    shift: u32,
    pages: HashMap<u32, History>,
}

/// What a site writes.
#[derive(Debug)]
struct Store {
    /// Each scalar's place in the access, and its word in the step if it was recorded.
    leaves: Vec<(Leaf, Option<u32>)>,
    /// Of the last scalar.
    last_offset: u32,
    tail_len: u32,
}

impl Store {
    fn new(trace: &Trace, pass: PassId, region: Region, site: &Site) -> Option<Self> {
        let access = site.kind.writes().filter(|access| trace.region(pass, access.variable) == Some(region))?;
        let column = site.column(if matches!(site.kind, SiteKind::Atomic(..)) { Role::Operand } else { Role::Value });
        let words = column.iter().flat_map(|column| {
            column.layout.leaves(0).into_iter().map(|(offset, scalar)| (column.word + offset / 4, scalar.words()))
        });
        let (leaves, mut words) = (access.layout.leaves(0), words.fuse());
        let recorded =
            |leaf: Leaf| (leaf, words.next().filter(|(_, count)| *count == leaf.1.words()).map(|(word, _)| word));
        Some(Self {
            last_offset: leaves.iter().map(|(offset, _)| *offset).max()?,
            leaves: leaves.into_iter().map(recorded).collect(),
            tail_len: trace.tail_len(pass, access.variable),
        })
    }

    /// The numbers of the pages that a step writes, in order.
    fn pages(&self, step: &Step, pages: &mut Vec<u32>) {
        pages.clear();
        step.each_address(self.tail_len, |_, _, base| {
            let (first, last) = (base / PAGE, (base + self.last_offset) / PAGE);
            if first != last || pages.last() != Some(&first) {
                pages.extend(first..=last);
            }
        });
        pages.sort_unstable();
        pages.dedup();
    }
}

impl Timeline {
    /// Of a shared variable, it holds the writes of `wave`'s workgroup.
    pub fn new(trace: &Trace, region: Region, wave: WaveId) -> Self {
        let own = &trace.steps.waves[wave];
        let stores: Vec<_> =
            trace.debug_info(own.pass).sites.iter().map(|site| Store::new(trace, own.pass, region, site)).collect();
        let sizes = stores.iter().flatten().flat_map(|store| &store.leaves).map(|((_, scalar), _)| scalar.bytes());
        let (shift, steps) = match (sizes.min(), region) {
            (None, _) => (0, 0..0),
            (Some(size), Region::Buffer(_)) => (size.min(4).ilog2(), trace.pass_steps(own.pass)),
            (Some(size), Region::Shared(_)) => (size.min(4).ilog2(), trace.workgroup_steps(wave)),
        };
        let mut timeline = Self { region, stores, shift, pages: HashMap::new() };
        let writes = steps.filter_map(|index| {
            let store = timeline.stores.get(trace.steps.site[index].index())?.as_ref()?;
            let step = trace.step(StepIndex::new(index));
            (matches!(region, Region::Buffer(_)) || step.wave.with_workgroup(own)).then_some((store, step))
        });
        let (mut histories, mut pages) = (HashMap::<u32, History>::new(), Vec::new());
        for (store, step) in writes {
            store.pages(&step, &mut pages);
            pages.iter().for_each(|&number| histories.entry(number).or_default().writes.push(step.index));
        }
        histories.par_iter_mut().for_each(|(&number, history)| {
            let mut page = Page::new();
            for stretch in history.writes.chunks_exact(SPACING) {
                timeline.replay(trace, stretch, number, &mut page);
                history.checkpoints.push(page.clone());
            }
            history.writes.shrink_to_fit();
        });
        timeline.pages = histories;
        timeline
    }

    /// A page once the steps before `before` are done.
    pub fn page(&self, trace: &Trace, number: u32, before: StepIndex) -> Page {
        let Some(History { writes, checkpoints }) = self.pages.get(&number) else { return Page::new() };
        let done = writes.partition_point(|&write| write < before);
        let mut page = checkpoints[..done / SPACING].last().cloned().unwrap_or_default();
        self.replay(trace, &writes[done - done % SPACING..done], number, &mut page);
        page
    }

    pub fn written(&self, page: &Page, offset: u32) -> Option<Written> {
        *page.get(self.cell(offset)).filter(|_| offset.trailing_zeros() >= self.shift)?
    }

    fn cell(&self, offset: u32) -> usize {
        ((offset % PAGE) >> self.shift) as usize
    }

    fn replay(&self, trace: &Trace, writes: &[StepIndex], number: u32, page: &mut Page) {
        page.resize((PAGE >> self.shift) as usize, None);
        for step in writes.iter().map(|&index| trace.step(index)) {
            let Some(store) = &self.stores[step.site_id.index()] else { continue };
            let (words, count) = (step.words(), step.active.count() as usize);
            for &((within, scalar), word) in &store.leaves {
                let undefined =
                    word.map_or(step.active, |word| step.undefined(word) | step.undefined(word + scalar.words() - 1));
                step.each_address(store.tail_len, |lane, rank, base| {
                    let offset = base + within;
                    if offset / PAGE != number {
                        return;
                    }
                    let at = |word: u32| u64::from(words[word as usize * count + rank]);
                    let bits = word.map_or(0, |word| at(word) | if scalar.bits == 64 { at(word + 1) << 32 } else { 0 });
                    let defined = undefined.is_empty() || !undefined.has(lane);
                    let (new, cell) =
                        (Written { bits, step: step.index, lane: lane.0 as u8, defined }, &mut page[self.cell(offset)]);
                    *cell = match step.site.kind {
                        SiteKind::Atomic(atomic, _) => {
                            self.atomic(trace, &step, atomic.op, (offset, scalar), *cell, new)
                        }
                        _ => Some(new),
                    };
                });
            }
        }
    }

    /// An atomic is applied to what the steps before it left, since the order among waves is ours, not the device's.
    fn atomic(
        &self,
        trace: &Trace,
        step: &Step,
        op: AtomicOp,
        (offset, scalar): Leaf,
        old: Option<Written>,
        operand: Written,
    ) -> Option<Written> {
        let recorded = |role| step.values(role, Lane(operand.lane.into())).first().map(|reading| reading.number.bits);
        match op {
            // Whether an exchange took place is known from what the device returned.
            AtomicOp::CompareExchange if recorded(Role::Value) != recorded(Role::Argument) => old,
            AtomicOp::CompareExchange | AtomicOp::Exchange | AtomicOp::Store => Some(operand),
            _ => {
                let found =
                    || trace.found(self.region, step.wave.pass, offset, scalar).map(|found| (found.number.bits, true));
                let (bits, defined) = old.map(|old| (old.bits, old.defined)).or_else(found).unwrap_or((0, false));
                let bits = scalar.with(op.apply(scalar, bits, operand.bits, 0)).bits;
                Some(Written { bits, defined: defined && operand.defined, ..operand })
            }
        }
    }
}
