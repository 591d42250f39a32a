//! Adds stores, and sees to it that later uses of a named value come from the step that assigned it.
//!
//! The user expects the `x` in `y = x * 2` to come from the last assignment to `x`. The compiled code often goes round
//! that assignment, in one of two ways.
//!
//! It may reuse the SSA value that was stored. So once a value has been assigned, the step stands for it.
//!
//! Or it may keep a *twin*. Slang has two copies of a local: a hidden one that the code computes with, and a named one
//! that exists only for debuggers.
//!
//! ```text
//! %5 = OpIAdd %3 %4
//!      OpStore %x_hidden %5      no site
//!      OpStore %x_named %5       the site of `x = a + b`
//! %6 = OpLoad %x_hidden          should come from that site
//! ```
//!
//! So the value of the step is also written to the twin. That changes no value, only where it is said to come from.

use super::builder::{Assignment, Builder, HeldValue, HiddenStore, StraightLine, Subvalue};
use crate::kernel::dataflow::{CellSlice, Node, NodeId, ValueSlice};
use crate::kernel::{Instruction, Location, Place, Space, ValueId, VariableId};

/// A value that has been assigned, and where its scalars start in the value that the step recorded.
struct AssignedPart {
    value: ValueId,
    first: u32,
}

impl Builder<'_> {
    pub(super) fn add_store(&mut self, store: &Instruction, place: &Place, value: ValueId, line: &mut StraightLine) {
        let variable = place.access.variable;
        let part = self.part_at(place);
        let source = self.node_of(value);
        line.hidden_contents.remove(&variable);
        let Some(site) = store.site else {
            self.add_hidden_store(HiddenStore { variable, at: store.at }, HeldValue { value, part }, line);
            return;
        };

        let previous_store = line.last_hidden_store;
        let step = self.push_step(site, Some(part.clone()), line);
        // A value that is too large to record has no column, but it is still an input.
        if let Node::Step { inputs, .. } = &mut self.nodes[step] {
            inputs.resize(place.indices.len() + 1, Some(source));
        }
        if self.kernel.debug_info.variables[variable].space != Space::Local {
            self.push(Node::Write { part, value: None });
            return;
        }

        self.push(Node::Write { part, value: Some(step) });
        self.redirect_uses(value, step, line);
        let assignment = Assignment { variable, step };
        line.assignments.insert(value, assignment);
        self.update_twins(assignment, value, store.at, previous_store, line);
    }

    /// Adds a store that has no site. If it repeats an assignment to the variable's twin, it stores that step.
    fn add_hidden_store(&mut self, store: HiddenStore, stored: HeldValue, line: &mut StraightLine) {
        let source = match line.assignments.get(&stored.value) {
            Some(assignment) if self.are_twins(store.variable, assignment.variable) => assignment.step,
            _ => self.node_of(stored.value),
        };
        self.push(Node::Write { part: stored.part.clone(), value: Some(source) });
        line.hidden_contents.insert(store.variable, vec![stored]);
        line.last_hidden_store = Some(store);
    }

    /// Makes later uses of a value come from the step that assigns it. A compiler may use the constituents of a
    /// composite in place of its parts, so those count as assigned too.
    fn redirect_uses(&mut self, assigned: ValueId, step: NodeId, line: &mut StraightLine) {
        let mut pending = vec![AssignedPart { value: assigned, first: 0 }];
        while let Some(AssignedPart { value, mut first }) = pending.pop() {
            if !line.unnamed.remove(&value) {
                continue;
            }
            let slice = ValueSlice { node: step, first, count: self.scalar_count_of(value) };
            let node = if value == assigned { step } else { self.push(Node::Gather(vec![slice])) };
            self.value_nodes.insert(value, node);

            for &constituent in self.constituents.get(&value).into_iter().flatten() {
                pending.push(AssignedPart { value: constituent, first });
                first = first.saturating_add(self.scalar_count_of(constituent));
            }
        }
    }

    /// Writes the step of an assignment to each twin that already holds the assigned value.
    ///
    /// A hidden local also counts as a twin if the `previous_store`, on the same source line, was to it.
    fn update_twins(
        &mut self,
        assignment: Assignment,
        value: ValueId,
        at: Location,
        previous_store: Option<HiddenStore>,
        line: &mut StraightLine,
    ) {
        let just_stored = |hidden| previous_store.is_some_and(|store| store.variable == hidden && store.at == at);
        let mut twins: Vec<VariableId> = line.hidden_contents.keys().copied().collect();
        twins.retain(|&hidden| self.are_twins(hidden, assignment.variable) || just_stored(hidden));
        twins.sort_unstable();

        for twin in twins {
            let Some(part) = self.part_holding(value, &line.hidden_contents[&twin]) else { continue };
            self.push(Node::Write { part, value: Some(assignment.step) });
            // A struct is assigned field by field, so the next assignment may belong to the same hidden store.
            if just_stored(twin) {
                line.last_hidden_store = previous_store;
            }
        }
    }

    /// Whether a hidden local is the other copy of a named one. Its `OpName` is then the name of that one.
    fn are_twins(&self, hidden: VariableId, named: VariableId) -> bool {
        self.kernel.op_names[hidden.index()] == self.kernel.debug_info.variables[named].name
    }

    /// The part of a hidden local that holds `value`, either by itself or inside the composite it was extracted from.
    fn part_holding(&self, value: ValueId, contents: &[HeldValue]) -> Option<CellSlice> {
        let itself = Subvalue { whole: value, first: 0 };
        for candidate in [itself].iter().chain(self.extracted_from.get(&value)) {
            if let Some(held) = contents.iter().rfind(|held| held.value == candidate.whole) {
                let first = held.part.first.saturating_add(candidate.first);
                return Some(CellSlice { first, count: self.scalar_count_of(value), ..held.part.clone() });
            }
        }
        None
    }
}
