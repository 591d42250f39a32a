//! Adds the nodes for each kind of instruction.

use super::builder::{Builder, HeldValue, StraightLine};
use super::scalars;
use crate::kernel::dataflow::{CellId, CellSlice, Node, NodeId};
use crate::kernel::{FunctionId, Instruction, Operation, Place, ValueId, VariableId};

impl Builder<'_> {
    pub(super) fn add_instruction(&mut self, instruction: &Instruction, line: &mut StraightLine) {
        let node = match (&instruction.operation, instruction.site) {
            (Operation::Store(place, value) | Operation::Show(place, value), _) => {
                return self.add_store(instruction, place, *value, line);
            }
            (Operation::Declare(variable), _) => return self.add_declaration(*variable),
            (Operation::Load(place), None) => self.add_local_load(place, instruction.result, line),
            (Operation::Load(place) | Operation::Atomic { place, .. }, Some(site)) => {
                let part = self.part_at(place);
                self.push_step(site, Some(part), line)
            }
            (Operation::Mark | Operation::Wave { .. } | Operation::Barrier(_), Some(site)) => {
                self.push_step(site, None, line)
            }
            (Operation::Call(callee, arguments), _) => {
                self.inline_call(*callee, arguments);
                // The callee may have written to the caller's locals.
                line.hidden_contents.clear();
                let Some(result) = instruction.result else { return };
                self.push(Node::Read(self.result_part(*callee, result)))
            }
            (operation, _) => {
                let Some(result) = instruction.result else { return };
                let node = self.expression(operation, result);
                self.push(node)
            }
        };

        if let Some(result) = instruction.result {
            self.value_nodes.insert(result, node);
            line.unnamed.insert(result);
        }
    }

    /// Starts the lifetime of a local with a write that has no value.
    fn add_declaration(&mut self, variable: VariableId) {
        let count = scalars::count(&self.kernel.debug_info.variables[variable].layout);
        self.push(Node::Write { part: CellSlice::whole(CellId::new(variable.index()), count), value: None });
    }

    fn add_local_load(&mut self, place: &Place, result: Option<ValueId>, line: &mut StraightLine) -> NodeId {
        let variable = place.access.variable;
        let part = self.part_at(place);
        if let Some(value) = result
            && self.kernel.debug_info.variables[variable].name.is_empty()
        {
            line.hidden_contents.entry(variable).or_default().push(HeldValue { value, part: part.clone() });
        }
        self.push(Node::Read(part))
    }

    fn inline_call(&mut self, callee: FunctionId, arguments: &[ValueId]) {
        let kernel = self.kernel;
        for (&parameter, &argument) in kernel.functions[callee].parameters.iter().zip(arguments) {
            let node = self.node_of(argument);
            self.value_nodes.insert(parameter, node);
        }
        self.add_function(callee);
    }
}
