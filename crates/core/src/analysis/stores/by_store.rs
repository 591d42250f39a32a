//! Builds a graph with a row for each store, across the waves of a workgroup or across the workgroups of a pass.

use std::collections::{BTreeMap, HashMap};

use super::arrays::ArrayId;
use super::builder::{Builder, Element, Write};
use super::graph::{Across, RowId, RowKind, StoreGraph, VersionId};
use super::groups::{Group, groups, page_at, steps_of_page};
use super::sources::Source;
use crate::analysis::origins::SpotScalar;
use crate::kernel::Role;
use crate::trace::{Reading, Region, Step, StepIndex, Trace, WaveId};

/// A graph across workgroups has about this many threads, and between two and [`MAX_WORKGROUPS`] workgroups.
const MAX_THREADS: u32 = 8192;
const MAX_WORKGROUPS: u32 = 64;

pub fn build(trace: &Trace, step: &Step, across: Across) -> StoreGraph {
    let mut stores = Stores::new(trace, across);
    let waves = stores.choose_waves(step, across);
    let groups = groups(trace, &waves, across);
    let page = page_at(trace, &groups, step);

    let graph = &mut stores.builder.graph;
    graph.steps = steps_of_page(trace, &waves, &groups, &page);
    if page.len() < groups.len() {
        let shown = format!("{} to {} of {}", page.start + 1, page.end, groups.len());
        graph.omissions.push(format!("These are stores {shown}. Go to a later or an earlier step for the others."));
    }

    let is_buffer_atomic = |group: &Group| {
        let first = trace.step(group.steps[0]);
        first.is_atomic() && matches!(trace.accessed_region(&first), Some(Region::Buffer(_)))
    };
    if groups[page.clone()].iter().any(is_buffer_atomic) && !trace.records_all_of(step.wave.pass) {
        graph.omissions.push("What atomics read and leave in buffers counts only the recorded workgroups.".into());
    }

    for group in &groups[page] {
        stores.add(group);
    }
    stores.link();
    stores.builder.finish()
}

/// A write, and the loads that its value came from.
struct TracedWrite {
    write: Write,
    sources: Vec<Source>,
}

/// Names a version. Each workgroup has versions of its own.
#[derive(PartialEq, Eq, Hash)]
struct VersionKey {
    row: RowId,
    index: u32,
    workgroup: u32,
}

struct Stores<'t> {
    builder: Builder<'t>,
    versions: HashMap<VersionKey, VersionId>,
    /// The version that each write went into.
    written: HashMap<SpotScalar, VersionId>,
    /// Every write so far. A source can be the write of a later row, so sources are looked up only at the end.
    traced: Vec<TracedWrite>,
    latest_rows: HashMap<ArrayId, RowId>,
}

impl<'t> Stores<'t> {
    fn new(trace: &'t Trace, across: Across) -> Self {
        Self {
            builder: Builder::new(trace, across),
            versions: HashMap::new(),
            written: HashMap::new(),
            traced: Vec::new(),
            latest_rows: HashMap::new(),
        }
    }

    /// The waves of the step's workgroup, or of the recorded workgroups around it.
    fn choose_waves(&mut self, step: &Step, across: Across) -> Vec<WaveId> {
        let trace = self.builder.trace;
        let count = match across {
            Across::Waves => 1,
            _ => (MAX_THREADS / step.debug_info.threads()).clamp(2, MAX_WORKGROUPS),
        };
        let first = step.wave.workgroup / count * count;

        let graph = &mut self.builder.graph;
        let mut waves = Vec::new();
        for (index, wave) in trace.steps.waves.iter().enumerate() {
            if wave.pass == step.wave.pass && (first..first.saturating_add(count)).contains(&wave.workgroup) {
                waves.push(WaveId::new(index));
                graph.workgroups.push(wave.workgroup);
            }
        }
        graph.workgroups.sort();
        graph.workgroups.dedup();

        let shown = graph.workgroups.len();
        let total = trace.passes[step.wave.pass].workgroup_count() as usize;
        if across == Across::Workgroups && shown < total {
            graph.omissions.push(format!("This shows {shown} of the {total} workgroups of the pass."));
        }
        waves
    }

    /// Adds one store. It is part of several rows if it writes several fields.
    fn add(&mut self, group: &Group) {
        let mut by_array: BTreeMap<ArrayId, Vec<TracedWrite>> = BTreeMap::new();
        for &index in &group.steps {
            for write in self.builder.writes_of(&self.builder.trace.step(index)) {
                let sources = self.builder.finder.of_values(&[write.by]);
                by_array.entry(write.element.array).or_default().push(TracedWrite { write, sources });
            }
        }

        let first = self.builder.trace.step(group.steps[0]);
        let kind = RowKind::Stores { barriers: group.key.barriers };
        for (array, mut writes) in by_array {
            let row = match self.latest_rows.get(&array) {
                Some(&row) if self.builder.graph.rows[row].kind == kind && self.can_join(row, &first, &writes) => row,
                _ => self.builder.add_row(array, first.wave.pass, kind),
            };
            self.latest_rows.insert(array, row);
            self.builder.graph.rows[row].steps.extend(&group.steps);

            writes.sort_by_key(|traced| traced.write.by.spot);
            for same_step in writes.chunk_by(|left, right| left.write.by.spot.step == right.write.by.spot.step) {
                self.add_versions(row, same_step);
            }
            self.traced.extend(writes);
        }
    }

    /// A store can join a row if it reads nothing from there on, and replaces none of the row's values. But atomics
    /// may go on counting in a row of the same atomic, or in one that already counts.
    fn can_join(&self, row: RowId, store: &Step, writes: &[TracedWrite]) -> bool {
        let trace = self.builder.trace;
        let graph = &self.builder.graph;
        let is_same_site = graph.rows[row].steps.last().is_some_and(|&last| trace.step(last).site_id == store.site_id);
        let is_count = || graph.rows[row].versions.iter().any(|&version| graph.versions[version].writes.len() > 1);
        let may_replace = store.is_atomic() && (is_same_site || is_count());

        for TracedWrite { write, sources } in writes {
            let workgroup = trace.step(write.by.spot.step).wave.workgroup;
            if !may_replace && self.versions.contains_key(&VersionKey { row, index: write.element.index, workgroup }) {
                return false;
            }
            for source in sources {
                let is_old_count = may_replace && source.read == write.by;
                let version = source.write.and_then(|earlier| self.written.get(&earlier));
                if !is_old_count && version.is_some_and(|&version| graph.versions[version].row >= row) {
                    return false;
                }
            }
        }
        true
    }

    /// Adds the writes of one step to a row.
    fn add_versions(&mut self, row: RowId, writes: &[TracedWrite]) {
        let trace = self.builder.trace;
        let step = trace.step(writes[0].write.by.spot.step);
        let workgroup = step.wave.workgroup;
        let array = &self.builder.graph.arrays[writes[0].write.element.array];
        let scalar = array.scalar;
        let memory = trace.memory(array.region, step.wave_id, StepIndex(step.index.0 + 1));

        for &TracedWrite { write: Write { by, element }, .. } in writes {
            let key = VersionKey { row, index: element.index, workgroup };
            let id =
                *self.versions.entry(key).or_insert_with(|| self.builder.add_version(row, element, workgroup, None));
            self.written.insert(by, id);

            let version = &mut self.builder.graph.versions[id];
            let position = version.writes.partition_point(|earlier| earlier.spot < by.spot);
            if position == version.writes.len() {
                // What an atomic leaves is not among its values. Reading memory gives it, but takes longer.
                version.reading = match step.values(Role::Value, by.spot.lane).get(by.scalar as usize) {
                    Some(&stored) if !step.is_atomic() => Some(stored),
                    _ => memory.read(element.offset, scalar),
                };
            }
            version.writes.insert(position, by);
        }
    }

    /// Gives each version its sources.
    fn link(&mut self) {
        let written_count = self.builder.graph.versions.len();
        for TracedWrite { write, sources } in std::mem::take(&mut self.traced) {
            let found = self.versions_read(&sources);
            self.builder.graph.versions[self.written[&write.by]].sources.extend(found);
        }
        for id in (0..written_count).map(VersionId::new) {
            if self.builder.depends_only_on_index(id) {
                let sources = self.builder.finder.of_indices(&self.builder.graph.versions[id].writes);
                self.builder.graph.versions[id].index_sources = self.versions_read(&sources);
            }
        }
    }

    fn versions_read(&mut self, sources: &[Source]) -> Vec<VersionId> {
        let mut found = Vec::new();
        for source in sources {
            let written = source.write.and_then(|write| self.written.get(&write).copied());
            found.extend(written.or_else(|| self.input(source.read)));
        }
        found
    }

    /// The version that a load saw, if no row wrote it.
    fn input(&mut self, read: SpotScalar) -> Option<VersionId> {
        let step = self.builder.trace.step(read.spot.step);
        let element = self.builder.accessed_element(read)?;
        let row = self.builder.input_row(element.array, step.wave.pass);
        let key = VersionKey { row, index: element.index, workgroup: step.wave.workgroup };
        if let Some(&known) = self.versions.get(&key) {
            return Some(known);
        }

        let reading = self.value_read(&step, read, element);
        let id = self.builder.add_version(row, element, step.wave.workgroup, reading);
        self.builder.graph.versions[id].read = Some(read);
        self.versions.insert(key, id);
        Some(id)
    }

    /// What a load returned. An atomic that writes gets what the recorded steps had left, so that its row adds up.
    fn value_read(&self, step: &Step, read: SpotScalar, element: Element) -> Option<Reading> {
        if step.site.kind.writes().is_none()
            && let Some(&reading) = step.values(Role::Value, read.spot.lane).get(read.scalar as usize)
        {
            return Some(reading);
        }
        let array = &self.builder.graph.arrays[element.array];
        self.builder.trace.memory(array.region, step.wave_id, step.index).read(element.offset, array.scalar)
    }
}
