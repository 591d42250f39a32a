//! Follows the origins of a stored value back to the loads that it was computed from.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::graph::Across;
use crate::analysis::origins::{ATOMIC_RESULT, ATOMIC_WRITE, Follow, Input, SpotScalar, Tracer, scalar_count};
use crate::kernel::{DebugInfo, SiteKind};
use crate::trace::{Region, Step, Trace};

/// The most nodes of the kernel's dataflow that are looked at for one graph.
const MAX_NODES: usize = 6_000_000;
/// The most values that are visited for one graph. A value counts again for each version that it goes into.
const MAX_VISITS: usize = 4_000_000;

/// A load that a stored value was computed from.
#[derive(Clone, Copy)]
pub struct Source {
    /// The load, or the atomic that read memory.
    pub read: SpotScalar,
    /// The recorded write that it saw, if there was one.
    pub write: Option<SpotScalar>,
}

/// Finds the sources of many stores, and keeps what they have in common.
pub struct SourceFinder<'t> {
    trace: &'t Trace,
    across: Across,
    tracer: Tracer<'t>,
    direct_inputs: HashMap<SpotScalar, Rc<[Input]>>,
    /// For each kernel that has been met, the result of [`may_hold_data`].
    holds_data: HashMap<usize, Vec<bool>>,
    visits_left: usize,
}

impl<'t> SourceFinder<'t> {
    pub fn new(trace: &'t Trace, across: Across) -> Self {
        let tracer = Tracer::new(trace, MAX_NODES, Follow::Data);
        Self {
            trace,
            across,
            tracer,
            direct_inputs: HashMap::new(),
            holds_data: HashMap::new(),
            visits_left: MAX_VISITS,
        }
    }

    /// Whether it has reached its limit, so that some sources were not found.
    pub fn is_exhausted(&self) -> bool {
        self.visits_left == 0 || self.tracer.is_exhausted()
    }

    /// Whether the trace left open which of several values went into some store, so that all of them are sources.
    pub fn is_approximate(&self) -> bool {
        self.tracer.is_approximate()
    }

    /// The loads that the values of some writes were computed from.
    pub fn of_values(&mut self, writes: &[SpotScalar]) -> Vec<Source> {
        self.follow(writes.to_vec())
    }

    /// The loads that the indices of some writes were computed from.
    pub fn of_indices(&mut self, writes: &[SpotScalar]) -> Vec<Source> {
        let mut starts = Vec::new();
        for write in writes {
            for input in self.tracer.index_inputs(write.spot) {
                starts.extend(self.scalars_of(input));
            }
        }
        self.follow(starts)
    }

    fn follow(&mut self, mut pending: Vec<SpotScalar>) -> Vec<Source> {
        let mut seen: HashSet<SpotScalar> = pending.iter().copied().collect();
        let mut sources = Vec::new();
        while let Some(value) = pending.pop()
            && !self.is_exhausted()
        {
            for &input in self.inputs(value).iter() {
                self.visits_left = self.visits_left.saturating_sub(1);
                if input.spot().is_none() {
                    sources.push(Source { read: value, write: None });
                }
                for earlier in self.scalars_of(input) {
                    if self.stops_at(earlier, value) {
                        sources.push(Source { read: value, write: Some(earlier) });
                    } else if seen.insert(earlier) {
                        pending.push(earlier);
                    }
                }
            }
        }
        sources
    }

    fn inputs(&mut self, value: SpotScalar) -> Rc<[Input]> {
        let step = self.trace.step(value.spot.step);
        let kernel = self.trace.passes[step.wave.pass].kernel;
        if !self.holds_data.entry(kernel).or_insert_with(|| may_hold_data(step.debug_info))[step.site_id.index()] {
            return Rc::default();
        }
        let found = self.direct_inputs.entry(value);
        found.or_insert_with(|| self.tracer.inputs(value.spot, value.scalar).into()).clone()
    }

    /// The scalars of an earlier step that an input stands for.
    fn scalars_of(&self, input: Input) -> impl Iterator<Item = SpotScalar> + use<> {
        let (spot, scalars) = match input {
            Input::Value { spot, scalar: Some(scalar), .. } => (Some(spot), scalar..scalar + 1),
            Input::Value { spot, scalar: None, .. } => match self.trace.step(spot.step) {
                step if matches!(step.site.kind, SiteKind::Atomic(..)) => (Some(spot), ATOMIC_RESULT..ATOMIC_WRITE),
                step => (Some(spot), 0..scalar_count(&step)),
            },
            _ => (None, 0..0),
        };
        scalars.filter_map(move |scalar| Some(SpotScalar { spot: spot?, scalar }))
    }

    /// Whether `earlier` is a write that the graph shows. The way back leads through any other.
    fn stops_at(&self, earlier: SpotScalar, reader: SpotScalar) -> bool {
        let step = self.trace.step(earlier.spot.step);
        if !is_write(&step, earlier.scalar) {
            return false;
        }
        match self.across {
            Across::Waves => true,
            Across::Workgroups => matches!(self.trace.accessed_region(&step), Some(Region::Buffer(_))),
            Across::Passes => step.wave.pass != self.trace.step(reader.spot.step).wave.pass,
        }
    }
}

/// For each site, whether anything but constants, built-ins and uniforms may go into its value. The search stops at
/// the others, or it would follow the counter of a loop back through every iteration.
fn may_hold_data(debug_info: &DebugInfo) -> Vec<bool> {
    let sites = &debug_info.sites;
    let mut users = vec![Vec::new(); sites.len()];
    let mut pending = Vec::new();
    for (index, site) in sites.iter().enumerate() {
        for source in site.dependencies.iter().flat_map(|dependency| &dependency.sites) {
            users[source.index()].push(index);
        }
        match &site.kind {
            SiteKind::Assign(_) => {}
            SiteKind::Load(access) if debug_info.variables[access.variable].usage.uniform => {}
            _ => pending.push(index),
        }
    }

    let mut holds_data = vec![false; sites.len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut holds_data[index], true) {
            pending.extend(&users[index]);
        }
    }
    holds_data
}

fn is_write(step: &Step, scalar: u32) -> bool {
    match step.site.kind {
        SiteKind::Store(_) => true,
        SiteKind::Atomic(..) => scalar == ATOMIC_WRITE,
        _ => false,
    }
}
