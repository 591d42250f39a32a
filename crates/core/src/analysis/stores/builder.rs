//! What both ways to build a store graph need: its arrays, its inputs, and the elements that steps access.

use std::collections::HashMap;

use super::arrays::{Array, ArrayId, position_of};
use super::graph::{Across, Row, RowId, RowKind, StoreGraph, Version, VersionId};
use super::sources::SourceFinder;
use crate::analysis::origins::{ATOMIC_WRITE, SpotScalar, offset_of_scalar, scalar_count};
use crate::scenario::PassId;
use crate::trace::{Reading, Region, Step, StepLane, Trace};

/// One scalar of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Element {
    pub array: ArrayId,
    pub index: u32,
    /// Its byte offset in its region.
    pub offset: u32,
}

/// One scalar that one lane wrote.
#[derive(Clone, Copy)]
pub struct Write {
    pub by: SpotScalar,
    pub element: Element,
}

#[derive(PartialEq, Eq, Hash)]
struct ArrayKey {
    region: Region,
    first_offset: u32,
}

pub struct Builder<'t> {
    pub trace: &'t Trace,
    pub graph: StoreGraph,
    pub finder: SourceFinder<'t>,
    array_ids: HashMap<ArrayKey, ArrayId>,
    input_rows: HashMap<ArrayId, RowId>,
}

impl<'t> Builder<'t> {
    pub fn new(trace: &'t Trace, across: Across) -> Self {
        Self {
            trace,
            graph: StoreGraph::default(),
            finder: SourceFinder::new(trace, across),
            array_ids: HashMap::new(),
            input_rows: HashMap::new(),
        }
    }

    /// The element at a byte offset of a region, if a scalar starts there.
    pub fn element(&mut self, pass: PassId, region: Region, offset: u32) -> Option<Element> {
        let info = self.trace.region_info(pass, region);
        let position = position_of(info.layout, offset)?;
        let key = ArrayKey { region, first_offset: position.first_offset };
        let array = *self.array_ids.entry(key).or_insert_with(|| {
            self.graph.arrays.push(Array::at(region, &info, offset, position.scalar));
            ArrayId::new(self.graph.arrays.len() - 1)
        });
        Some(Element { array, index: position.index, offset })
    }

    /// The element that one scalar of a load, a store or an atomic accesses. Uniforms are not data, and have none.
    pub fn accessed_element(&mut self, access_by: SpotScalar) -> Option<Element> {
        let step = self.trace.step(access_by.spot.step);
        let access = step.site.kind.access()?;
        if step.debug_info.variables[access.variable].usage.uniform {
            return None;
        }
        let within = if step.is_atomic() { 0 } else { offset_of_scalar(&access.layout, access_by.scalar)? };
        let offset = self.trace.address(&step, access_by.spot.lane)? + within;
        self.element(step.wave.pass, self.trace.accessed_region(&step)?, offset)
    }

    /// Every scalar that a store or an atomic writes. A lane that is out of bounds writes none.
    pub fn writes_of(&mut self, step: &Step) -> Vec<Write> {
        let scalars = if step.is_atomic() { ATOMIC_WRITE..ATOMIC_WRITE + 1 } else { 0..scalar_count(step) };
        let mut writes = Vec::new();
        for lane in step.active.lanes() {
            for scalar in scalars.clone() {
                let by = SpotScalar { spot: StepLane { step: step.index, lane }, scalar };
                if let Some(element) = self.accessed_element(by) {
                    writes.push(Write { by, element });
                }
            }
        }
        writes
    }

    pub fn add_row(&mut self, array: ArrayId, pass: PassId, kind: RowKind) -> RowId {
        self.graph.rows.push(Row { array, pass, kind, steps: Vec::new(), versions: Vec::new() });
        RowId::new(self.graph.rows.len() - 1)
    }

    /// The row of an array's inputs, which is added on first use.
    pub fn input_row(&mut self, array: ArrayId, pass: PassId) -> RowId {
        if let Some(&row) = self.input_rows.get(&array) {
            return row;
        }
        let row = self.add_row(array, pass, RowKind::Input);
        self.input_rows.insert(array, row);
        row
    }

    /// Adds a version that has no writes and no sources yet.
    pub fn add_version(&mut self, row: RowId, element: Element, workgroup: u32, reading: Option<Reading>) -> VersionId {
        let id = VersionId::new(self.graph.versions.len());
        self.graph.rows[row].versions.push(id);
        self.graph.versions.push(Version {
            row,
            index: element.index,
            offset: element.offset,
            workgroup,
            reading,
            writes: Vec::new(),
            read: None,
            sources: Vec::new(),
            index_sources: Vec::new(),
        });
        id
    }

    /// Whether only its index ties a version to other elements: it is a constant, or a count that atomics keep.
    pub fn depends_only_on_index(&self, id: VersionId) -> bool {
        let version = &self.graph.versions[id];
        let is_own_element = |&source: &VersionId| {
            let source = &self.graph.versions[source];
            source.index == version.index && self.graph.rows[source.row].array == self.graph.rows[version.row].array
        };
        let is_count = version.writes.last().is_some_and(|last| self.trace.step(last.spot.step).is_atomic());
        version.sources.is_empty() || (is_count && version.sources.iter().all(is_own_element))
    }

    /// Names each source once, and notes what the search for them left out.
    pub fn finish(mut self) -> StoreGraph {
        for (index, version) in self.graph.versions.iter_mut().enumerate() {
            for sources in [&mut version.sources, &mut version.index_sources] {
                sources.sort();
                sources.dedup();
                // The atomics that make a version together read each other's writes.
                sources.retain(|source| source.index() != index);
            }
        }

        let omissions = &mut self.graph.omissions;
        if self.finder.is_exhausted() {
            omissions.push("The search for origins reached its limit, so the last rows lack arrows.".into());
        }
        if self.finder.is_approximate() {
            omissions.push("Where the trace cannot tell which of several values was used, each has an arrow.".into());
        }
        self.graph
    }
}
