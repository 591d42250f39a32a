//! Builds a graph with a row for each array that a pass changes.
//!
//! The values are those of the buffers between passes, so they include what workgroups wrote that were not recorded.
//! Only recorded writes have sources.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::arrays::ArrayId;
use super::builder::{Builder, Element};
use super::graph::{Across, RowId, RowKind, StoreGraph, VersionId};
use super::sources::Source;
use crate::analysis::origins::SpotScalar;
use crate::scenario::{BufferOffset, PassId, Provenance, ResourceId};
use crate::trace::{Reading, Region, Step, StepIndex, Trace, WaveId};

/// Of a longer array, only this many elements are in the graph.
const MAX_ELEMENTS: u32 = 8192;
/// A page ends with the pass that brings it to this many scalars in written buffers, or to this many passes.
const PAGE_SCALARS: u64 = 100_000;
const PAGE_PASSES: usize = 256;

pub fn build(trace: &Trace, step: &Step) -> StoreGraph {
    let page = page_at(trace, step.wave.pass);
    let mut passes = Passes {
        builder: Builder::new(trace, Across::Passes),
        first: PassId::new(page.start),
        latest: HashMap::new(),
        inputs: HashMap::new(),
        storage_buffers: storage_buffers(trace),
        has_every_step: trace.cut.is_none() && trace.records_every_workgroup(),
        is_cut: false,
    };
    let known_end = trace.known_end();
    for pass in page.clone().map(PassId::new).filter(|&pass| pass < known_end) {
        passes.add_host_writes(pass);
        passes.add(pass);
    }
    passes.complete_inputs();

    let graph = &mut passes.builder.graph;
    for (index, wave) in trace.steps.waves.iter().enumerate() {
        if page.contains(&wave.pass.index()) {
            graph.steps.insert(WaveId::new(index), 0..u32::MAX);
        }
    }
    if page.len() < trace.passes.len() {
        let shown = format!("{} to {}", page.start, page.end - 1);
        graph.omissions.push(format!("These are passes {shown}. Go to a later or an earlier pass for the others."));
    }
    if known_end.index() < page.end {
        graph.omissions.push(format!("The trace is cut, so it lacks the results of pass {known_end} and later ones."));
    }
    if passes.is_cut {
        graph.omissions.push(format!("Only the first {MAX_ELEMENTS} elements of each array are shown."));
    }
    if !trace.records_every_workgroup() {
        graph.omissions.push("Only what the recorded workgroups wrote has arrows.".into());
    }
    passes.builder.finish()
}

/// The indices of the passes that are on one page with a pass.
fn page_at(trace: &Trace, wanted: PassId) -> Range<usize> {
    let mut start = 0;
    let mut scalars = 0;
    for index in 0..trace.passes.len() {
        let transferred = trace.passes[index].transfers.iter().map(|transfer| transfer.to.buffer);
        for buffer in written_buffers(trace, PassId::new(index)).into_iter().chain(transferred) {
            scalars += trace.resources[buffer].layout.scalar_count(shown_len(trace, buffer));
        }
        let end = index + 1;
        if scalars >= PAGE_SCALARS || end - start >= PAGE_PASSES {
            if wanted.index() < end {
                return start..end;
            }
            start = end;
            scalars = 0;
        }
    }
    start..trace.passes.len()
}

fn written_buffers(trace: &Trace, pass: PassId) -> Vec<ResourceId> {
    let mut buffers = Vec::new();
    for bound in &trace.passes[pass].resources {
        let usage = trace.debug_info(pass).variables[bound.variable].usage;
        if (usage.written || usage.atomic) && !buffers.contains(&bound.resource) {
            buffers.push(bound.resource);
        }
    }
    buffers
}

/// All buffers but those that kernels use only as uniforms.
fn storage_buffers(trace: &Trace) -> HashSet<ResourceId> {
    let mut buffers: HashSet<ResourceId> = trace.resource_ids().collect();
    let mut data = Vec::new();
    for pass in &trace.passes {
        for bound in &pass.resources {
            if trace.kernels[pass.kernel].variables[bound.variable].usage.uniform {
                buffers.remove(&bound.resource);
            } else {
                data.push(bound.resource);
            }
        }
    }
    buffers.extend(data);
    buffers
}

/// How much of a buffer's runtime array is looked at. The one element more shows that the array was cut.
fn shown_len(trace: &Trace, buffer: ResourceId) -> u32 {
    trace.resources[buffer].layout.runtime_array_len(trace.output(buffer).len()).min(MAX_ELEMENTS + 1)
}

struct Passes<'t> {
    builder: Builder<'t>,
    /// The first pass of the page.
    first: PassId,
    /// For each element, the last version that a pass or the scenario made.
    latest: HashMap<Element, VersionId>,
    inputs: HashMap<Element, VersionId>,
    storage_buffers: HashSet<ResourceId>,
    has_every_step: bool,
    /// Some array has more than [`MAX_ELEMENTS`].
    is_cut: bool,
}

impl Passes<'_> {
    /// Adds what the scenario sets before a pass. Before the first pass of the page, that is a part of the inputs.
    fn add_host_writes(&mut self, pass: PassId) {
        if pass == self.first {
            return;
        }
        let mut rows: HashMap<ArrayId, RowId> = HashMap::new();
        let mut made = Vec::new();
        for element in self.set_by_host(pass) {
            let sources = self.copied_version(element, pass).into_iter().collect();
            let add_row = || self.builder.add_row(element.array, pass, RowKind::HostWrites);
            let row = *rows.entry(element.array).or_insert_with(add_row);
            let version = self.builder.add_version(row, element, 0, self.value_at_start(element, pass));
            self.builder.graph.versions[version].sources = sources;
            made.push((element, version));
        }
        self.latest.extend(made);
    }

    /// The version that is copied to an element before a pass, if one is.
    fn copied_version(&mut self, element: Element, pass: PassId) -> Option<VersionId> {
        let Region::Buffer(buffer) = self.builder.graph.arrays[element.array].region else { return None };
        let place = BufferOffset { buffer, offset: element.offset };
        let Provenance::Copied(from) = self.builder.trace.passes[pass].provenance(place) else { return None };
        let source = self.builder.element(pass, Region::Buffer(from.buffer), from.offset)?;
        if source.index >= MAX_ELEMENTS {
            self.is_cut = true;
            return None;
        }
        Some(self.latest.get(&source).copied().unwrap_or_else(|| self.input(source)))
    }

    /// The elements that the scenario sets or transfers to before a pass. Uniforms have none.
    fn set_by_host(&mut self, id: PassId) -> BTreeSet<Element> {
        let mut elements = BTreeSet::new();
        let Some(pass) = self.builder.trace.passes.get(id.index()) else { return elements };
        let mut buffers: BTreeSet<ResourceId> = pass.transfers.iter().map(|transfer| transfer.to.buffer).collect();
        buffers.retain(|buffer| self.storage_buffers.contains(buffer));
        for buffer in buffers {
            let is_changed = |element: &Element| {
                pass.transfers.iter().any(|transfer| transfer.covers(BufferOffset { buffer, offset: element.offset }))
            };
            elements.extend(self.elements(buffer).into_iter().filter(is_changed));
        }
        for write in pass.host_writes.iter().filter(|write| self.storage_buffers.contains(&write.resource)) {
            let element = self.builder.element(id, Region::Buffer(write.resource), write.offset);
            elements.extend(element.filter(|element| element.index < MAX_ELEMENTS));
        }
        elements
    }

    fn add(&mut self, pass: PassId) {
        let mut recorded = self.recorded_writes(pass);
        let overwritten = self.set_by_host(pass.following());
        let mut rows: HashMap<ArrayId, RowId> = HashMap::new();
        let mut made = Vec::new();
        for buffer in written_buffers(self.builder.trace, pass) {
            for element in self.elements(buffer) {
                let writes = recorded.remove(&element).unwrap_or_default();
                let is_overwritten = overwritten.contains(&element);
                let mut after = self.value_at_start(element, pass.following());
                if writes.is_empty() && (is_overwritten || after == self.value_at_start(element, pass)) {
                    continue;
                }
                if is_overwritten {
                    after = self.value_after_steps(element, pass);
                }
                let add_row = || self.builder.add_row(element.array, pass, RowKind::Pass);
                let row = *rows.entry(element.array).or_insert_with(add_row);
                made.push((element, self.add_version(row, element, after, writes)));
            }
        }
        self.latest.extend(made);

        for row in rows.into_values() {
            let steps = &mut self.builder.graph.rows[row].steps;
            steps.sort();
            steps.dedup();
        }
    }

    /// For each element of a buffer, the last store of a pass and the atomics after it.
    fn recorded_writes(&mut self, pass: PassId) -> HashMap<Element, Vec<SpotScalar>> {
        let trace = self.builder.trace;
        let mut recorded: HashMap<Element, Vec<SpotScalar>> = HashMap::new();
        for step in trace.pass_steps(pass).map(|index| trace.step(StepIndex::new(index))) {
            if step.site.kind.writes().is_none() || !matches!(trace.accessed_region(&step), Some(Region::Buffer(_))) {
                continue;
            }
            for write in self.builder.writes_of(&step) {
                if write.element.index >= MAX_ELEMENTS {
                    continue;
                }
                let writes = recorded.entry(write.element).or_default();
                if !step.is_atomic() {
                    writes.clear();
                }
                writes.push(write.by);
            }
        }
        recorded
    }

    /// The elements of a buffer that are shown.
    fn elements(&mut self, buffer: ResourceId) -> Vec<Element> {
        let trace = self.builder.trace;
        let mut elements = Vec::new();
        trace.resources[buffer].layout.for_each_scalar(shown_len(trace, buffer), &mut |placed| {
            let element = self.builder.element(self.first, Region::Buffer(buffer), placed.offset);
            match element {
                Some(element) if element.index < MAX_ELEMENTS => elements.push(element),
                _ => self.is_cut = true,
            }
        });
        elements
    }

    fn value_at_start(&self, element: Element, pass: PassId) -> Option<Reading> {
        let array = &self.builder.graph.arrays[element.array];
        self.builder.trace.memory_at_start(array.region, pass).read(element.offset, array.scalar)
    }

    /// What the steps of a pass leave in an element. It is unknown unless all of its workgroups were recorded.
    fn value_after_steps(&self, element: Element, pass: PassId) -> Option<Reading> {
        let trace = self.builder.trace;
        if !self.has_every_step {
            return None;
        }
        let array = &self.builder.graph.arrays[element.array];
        let end = trace.pass_steps(pass).end;
        let last = trace.step(StepIndex::new(end.checked_sub(1)?));
        trace.memory(array.region, last.wave_id, StepIndex::new(end)).read(element.offset, array.scalar)
    }

    fn add_version(
        &mut self,
        row: RowId,
        element: Element,
        reading: Option<Reading>,
        writes: Vec<SpotScalar>,
    ) -> VersionId {
        let workgroup = writes.last().map_or(0, |last| self.builder.trace.step(last.spot.step).wave.workgroup);
        let id = self.builder.add_version(row, element, workgroup, reading);
        self.builder.graph.rows[row].steps.extend(writes.iter().map(|write| write.spot.step));

        let sources = self.builder.finder.of_values(&writes);
        self.builder.graph.versions[id].sources = self.versions_read(&sources);
        self.builder.graph.versions[id].writes = writes;
        if self.builder.depends_only_on_index(id) {
            let sources = self.builder.finder.of_indices(&self.builder.graph.versions[id].writes);
            self.builder.graph.versions[id].index_sources = self.versions_read(&sources);
        }
        id
    }

    /// The versions that some loads saw, which are those at the start of the pass that is being added.
    fn versions_read(&mut self, sources: &[Source]) -> Vec<VersionId> {
        let mut found = Vec::new();
        for source in sources {
            let Some(element) = self.builder.accessed_element(source.read) else { continue };
            if matches!(self.builder.graph.arrays[element.array].region, Region::Shared(_)) {
                continue;
            }
            if element.index >= MAX_ELEMENTS {
                self.is_cut = true;
            } else if let Some(&version) = self.latest.get(&element) {
                found.push(version);
            } else {
                let input = self.input(element);
                self.builder.graph.versions[input].read.get_or_insert(source.read);
                found.push(input);
            }
        }
        found
    }

    fn input(&mut self, element: Element) -> VersionId {
        if let Some(&known) = self.inputs.get(&element) {
            return known;
        }
        let row = self.builder.input_row(element.array, self.first);
        let id = self.builder.add_version(row, element, 0, self.value_at_start(element, self.first));
        self.inputs.insert(element, id);
        id
    }

    /// Adds the elements of the input arrays that no recorded step read.
    fn complete_inputs(&mut self) {
        let input_rows = self.builder.graph.rows.iter().filter(|row| row.kind == RowKind::Input);
        let arrays: Vec<ArrayId> = input_rows.map(|row| row.array).collect();
        for array in arrays {
            let Region::Buffer(buffer) = self.builder.graph.arrays[array].region else { continue };
            for element in self.elements(buffer) {
                if element.array == array {
                    self.input(element);
                }
            }
        }
    }
}
