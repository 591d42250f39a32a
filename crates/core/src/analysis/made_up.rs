//! Says which made-up inputs a finding rests on. Such a finding may not happen with the inputs that the kernel is for.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::FindingKey;
use crate::kernel::{Access, Influence, InfluenceGraph, Operands, VariableId};
use crate::scenario::{BufferOffset, Pass, Provenance, ResourceId, Scenario};
use crate::trace::{FindingKind, MadeUpInput};

/// The inputs of one pass that no file gave.
pub(super) struct MadeUpInputs<'a> {
    scenario: &'a Scenario,
    pass: &'a Pass,
    graph: InfluenceGraph<'a>,
}

impl<'a> MadeUpInputs<'a> {
    pub fn new(scenario: &'a Scenario, pass: &'a Pass) -> Self {
        Self { scenario, pass, graph: InfluenceGraph::new(&scenario.kernels[pass.kernel]) }
    }

    /// Those that can decide whether the lines of a finding run, and which addresses they use.
    ///
    /// `needed_sizes` has the buffers that were too short. No length would help an index that has gone below zero.
    pub fn behind(&self, key: &FindingKey, needed_sizes: &BTreeMap<ResourceId, u64>) -> BTreeSet<MadeUpInput> {
        let subject = if key.kind == FindingKind::OutOfBounds { key.subject.map(VariableId::new) } else { None };
        let mut inputs = BTreeSet::new();
        if let Some(variable) = subject
            && let Some(resource) = self.pass.resource(variable)
            && (needed_sizes.contains_key(&resource) || self.scenario.resources[resource].texture().is_some())
        {
            inputs.extend(self.length(variable));
        }
        let operands = match key.kind {
            FindingKind::NonFinite | FindingKind::UndefinedArithmetic | FindingKind::IntegerOverflow => Operands::All,
            _ => Operands::Steering,
        };
        for influence in self.graph.on_lines(&key.locations, subject, operands) {
            inputs.extend(match influence {
                Influence::Contents(access) => self.contents(access),
                Influence::Length(variable) => self.length(variable),
            });
        }
        inputs
    }

    fn made_up_buffer(&self, variable: VariableId) -> Option<ResourceId> {
        let resource = self.pass.resource(variable)?;
        self.scenario.made_up_buffer(resource).map(|buffer| buffer.resource)
    }

    fn length(&self, variable: VariableId) -> Option<MadeUpInput> {
        let resource = self.made_up_buffer(variable)?;
        Some(MadeUpInput::Length(self.scenario.resources[resource].name.clone()))
    }

    /// Names a field, or else the whole of the first array on the way to it.
    fn contents(&self, access: &Access) -> Option<MadeUpInput> {
        let resource = self.made_up_buffer(access.variable)?;
        if self.is_set_by_host(resource, access) {
            return None;
        }
        let debug_info = &self.scenario.kernels[self.pass.kernel].debug_info;
        let variable = &debug_info.variables[access.variable];
        let text = debug_info.access_text(access, |_| String::new());
        let mut name = text.replacen(&variable.name, variable.scenario_name(), 1);
        name.truncate(name.find('[').unwrap_or(name.len()));
        Some(MadeUpInput::Contents(name))
    }

    /// Whether the scenario's `set`, `for`, fills and files give every scalar that an access reads.
    fn is_set_by_host(&self, resource: ResourceId, access: &Access) -> bool {
        let is_set = |offset| {
            let place = BufferOffset { buffer: resource, offset };
            self.scenario.passes.iter().any(|pass| pass.provenance(place) == Provenance::Set)
        };
        access.bounds.is_empty()
            && access.layout.fixed_scalars().iter().all(|placed| is_set(access.offset + placed.offset))
    }
}
