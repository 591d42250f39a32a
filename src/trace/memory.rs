//! Shared memory and buffers at any step, rebuilt from the recorded writes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Reading, Step, StepIndex, Trace, WaveId};
use crate::kernel::{AtomicOp, Role, SiteId, SiteKind, Space, VariableId};
use crate::lanes::Lane;
use crate::scalar::Scalar;
use crate::scenario::BufferId;
use crate::shape::Shape;

/// A piece of memory that the threads of a workgroup see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    Buffer(BufferId),
    Shared(VariableId),
}

/// What one region holds.
pub struct Memory<'t> {
    /// As the pass found it; empty for shared memory.
    start: &'t [u8],
    zeroed: bool,
    pages: Pages,
}

const PAGE: u32 = 256;

#[derive(Clone, Copy, Debug, Default)]
struct Written {
    bits: u64,
    defined: bool,
    by: Option<(StepIndex, Lane)>,
}

/// What was written, by byte offset. States share the pages that did not change between them.
#[derive(Clone, Debug, Default)]
struct Pages(HashMap<u32, Arc<Vec<(u8, Written)>>>);

impl Pages {
    fn get(&self, offset: u32) -> Option<Written> {
        let page = self.0.get(&(offset / PAGE))?;
        page.binary_search_by_key(&(offset as u8), |(at, _)| *at).ok().map(|index| page[index].1)
    }

    fn set(&mut self, offset: u32, written: Written) {
        let page = Arc::make_mut(self.0.entry(offset / PAGE).or_default());
        match page.binary_search_by_key(&(offset as u8), |(at, _)| *at) {
            Ok(index) => page[index].1 = written,
            Err(index) => page.insert(index, (offset as u8, written)),
        }
    }
}

/// The writes to a region in one pass, with its state after every so many of them.
#[derive(Debug, Default)]
struct Timeline {
    writes: Vec<StepIndex>,
    spacing: usize,
    states: Vec<Pages>,
}

/// By region and pass, and by workgroup for shared memory.
#[derive(Debug, Default)]
pub struct Checkpoints(Mutex<HashMap<(Region, u32, u32), Arc<Timeline>>>);

const LEAST_SPACING: usize = 64;
const MOST_CHECKPOINTS: usize = 2048;

impl Memory<'_> {
    /// `None` for shared memory that nobody has written.
    pub fn read(&self, offset: u32, scalar: Scalar) -> Option<Reading> {
        match self.pages.get(offset) {
            Some(written) => Some(Reading { number: scalar.with(written.bits), defined: written.defined }),
            None => (self.zeroed || !self.start.is_empty())
                .then(|| Reading { number: scalar.read(self.start, offset as usize), defined: true }),
        }
    }

    /// The recorded step of this pass that wrote a place last.
    pub fn writer(&self, offset: u32) -> Option<(StepIndex, Lane)> {
        self.pages.get(offset)?.by
    }

    /// An atomic is applied to what the steps before it left, since the order among waves is ours, not the device's.
    fn apply(&mut self, trace: &Trace, step: &Step) {
        let Some(access) = step.site.kind.access() else { return };
        let (leaves, tail_len) = (access.shape.leaves(0), trace.tail_len(step.wave.pass, access.variable));
        for (lane, base) in step.active.lanes().filter_map(|lane| Some((lane, step.address(lane, tail_len)?))) {
            let by = Some((step.index, lane));
            if let (SiteKind::Atomic(atomic, _), &[(_, scalar)]) = (&step.site.kind, leaves.as_slice()) {
                let first = |role| step.values(role, lane).first().copied();
                let (old, operand) = (self.read(base, scalar), first(Role::Operand));
                let bits = |reading: Option<Reading>| reading.map_or(0, |reading| reading.number.bits);
                // Whether an exchange took place is known from what the device returned.
                let exchanged =
                    atomic.op == AtomicOp::CompareExchange && bits(first(Role::Value)) == bits(first(Role::Argument));
                let op = match atomic.op {
                    AtomicOp::CompareExchange if !exchanged => continue,
                    AtomicOp::CompareExchange | AtomicOp::Exchange => AtomicOp::Store,
                    op => op,
                };
                let defined = operand.is_some_and(|operand| operand.defined)
                    && (op == AtomicOp::Store || old.is_some_and(|old| old.defined));
                self.pages.set(base, Written { bits: op.apply(scalar, bits(old), bits(operand), 0), defined, by });
                continue;
            }
            let readings = step.values(Role::Value, lane);
            for (index, (offset, _)) in leaves.iter().enumerate() {
                let (bits, defined) =
                    readings.get(index).map_or((0, false), |reading| (reading.number.bits, reading.defined));
                self.pages.set(base + offset, Written { bits, defined, by });
            }
        }
    }
}

impl Trace {
    pub fn region(&self, pass: u32, variable: VariableId) -> Option<Region> {
        match self.outline(pass).variables[variable].space {
            Space::Local => None,
            Space::Shared => Some(Region::Shared(variable)),
            Space::Buffer => self.passes[pass as usize].buffer(variable).map(Region::Buffer),
        }
    }

    /// The region that a step reads or writes.
    pub fn touched(&self, step: &Step) -> Option<Region> {
        self.region(step.wave.pass, step.site.kind.access()?.variable)
    }

    /// A region's name, type and size in bytes.
    pub fn describe(&self, pass: u32, region: Region) -> (&str, &Shape, usize) {
        match region {
            Region::Buffer(buffer) => {
                (&self.buffers[buffer].name, &self.buffers[buffer].shape, self.output(buffer).len())
            }
            Region::Shared(variable) => {
                let variable = &self.outline(pass).variables[variable];
                (&variable.name, &variable.shape, variable.shape.size() as usize)
            }
        }
    }

    /// A region as `wave` sees it once the steps before `before` are done. It holds no write of a workgroup that was
    /// not recorded until the next pass.
    pub fn memory(&self, region: Region, wave: WaveId, before: StepIndex) -> Memory<'_> {
        let (pass, timeline) = (self.steps.waves[wave].pass, self.timeline(region, wave));
        let done = timeline.writes.partition_point(|&write| write < before);
        let mut memory = self.at_start(region, pass);
        memory.pages = timeline.states[done / timeline.spacing].clone();
        timeline.writes[done - done % timeline.spacing..done]
            .iter()
            .for_each(|&write| memory.apply(self, &self.step(write)));
        memory
    }

    /// The last recorded write to a place in a buffer, in the passes before `pass`. A later pass that changed the place
    /// without a recorded write ends the search: another workgroup, or the scenario, wrote it.
    pub fn write_before(&self, buffer: BufferId, offset: u32, pass: u32) -> Option<(StepIndex, Lane)> {
        for pass in (0..pass.min(self.passes.len() as u32)).rev() {
            let steps = self.pass_steps(pass);
            let last = steps.clone().next_back().map(|last| self.step(StepIndex::new(last)));
            let writer = last.and_then(|last| {
                self.memory(Region::Buffer(buffer), last.wave_id, StepIndex::new(steps.end)).writer(offset)
            });
            let byte = |pass| self.contents(buffer, pass).get(offset as usize..).map(|rest| &rest[..rest.len().min(4)]);
            if writer.is_some() || byte(pass) != byte(pass + 1) {
                return writer;
            }
        }
        None
    }

    pub fn final_write(&self, buffer: BufferId, offset: u32) -> Option<(StepIndex, Lane)> {
        self.write_before(buffer, offset, u32::MAX)
    }

    pub fn at_start(&self, region: Region, pass: u32) -> Memory<'_> {
        match region {
            Region::Buffer(buffer) => {
                Memory { start: self.contents(buffer, pass), zeroed: true, pages: Pages::default() }
            }
            Region::Shared(_) => {
                Memory { start: &[], zeroed: self.outline(pass).rules.zeroed_memory, pages: Pages::default() }
            }
        }
    }

    /// The steps of `wave`'s pass that write a region as it sees it.
    pub fn writes(&self, region: Region, wave: WaveId) -> Vec<StepIndex> {
        let pass = self.steps.waves[wave].pass;
        let writes_region =
            |kind: &SiteKind| kind.writes().is_some_and(|access| self.region(pass, access.variable) == Some(region));
        let sites: Vec<SiteId> = (0..)
            .map(SiteId)
            .zip(&self.outline(pass).sites)
            .filter(|(_, site)| writes_region(&site.kind))
            .map(|(id, _)| id)
            .collect();
        let waves: Vec<WaveId> = match region {
            Region::Shared(_) => self.siblings(wave).collect(),
            Region::Buffer(_) => (0..self.steps.waves.len())
                .map(WaveId::new)
                .filter(|&other| self.steps.waves[other].pass == pass)
                .collect(),
        };
        let mut writes: Vec<StepIndex> =
            waves.iter().flat_map(|&wave| sites.iter().flat_map(move |&site| self.runs(wave, site))).copied().collect();
        writes.sort_unstable();
        writes
    }

    fn timeline(&self, region: Region, wave: WaveId) -> Arc<Timeline> {
        let own = &self.steps.waves[wave];
        let key = (region, own.pass, if matches!(region, Region::Shared(_)) { own.workgroup } else { 0 });
        let build = || {
            let writes = self.writes(region, wave);
            let spacing = LEAST_SPACING.max(writes.len() / MOST_CHECKPOINTS);
            let (mut memory, mut states) = (self.at_start(region, own.pass), vec![Pages::default()]);
            for stretch in writes.chunks_exact(spacing) {
                stretch.iter().for_each(|&write| memory.apply(self, &self.step(write)));
                states.push(memory.pages.clone());
            }
            Arc::new(Timeline { writes, spacing, states })
        };
        self.paths()
            .checkpoints
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_insert_with(build)
            .clone()
    }
}
