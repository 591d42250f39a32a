//! The nodes for operations that have no effect but their result.

use rspirv::spirv::Op;

use super::builder::{Builder, Subvalue};
use super::scalars;
use crate::kernel::dataflow::{Computation, Node, Opcode, Operand, ValueSlice};
use crate::kernel::{Operation, ValueId};
use crate::values::layout::{Layout, ListKind};

impl Builder<'_> {
    pub(super) fn expression(&mut self, operation: &Operation, result: ValueId) -> Node {
        match operation {
            Operation::BuiltIn(built_in) => Node::BuiltIn(*built_in as u32),
            Operation::Length(variable) => Node::Length(*variable),
            Operation::Compute { op, arguments, literals } => match self.gather(*op, arguments, literals, result) {
                Some(slices) => Node::Gather(slices),
                None => self.computation(Opcode::Core(*op as u32), arguments, result),
            },
            Operation::Glsl(function, arguments) => self.computation(Opcode::Glsl(*function as u32), arguments, result),
            Operation::Sample(sample) => Node::Gather(vec![self.whole_value(sample.computed)]),
            _ => Node::Opaque,
        }
    }

    fn computation(&mut self, opcode: Opcode, arguments: &[ValueId], result: ValueId) -> Node {
        Node::Compute(Computation {
            opcode,
            operands: arguments.iter().map(|&argument| self.operand(argument)).collect(),
            scalar: scalars::first_type(self.layout_of(result)),
            count: self.scalar_count_of(result).max(1),
        })
    }

    fn operand(&mut self, value: ValueId) -> Operand {
        let layout = self.layout_of(value);
        let count = scalars::count(layout).max(1);
        let rows = match layout {
            Layout::List(list) if list.kind == ListKind::Matrix => scalars::count(&list.element),
            _ => count,
        };
        Operand { node: self.node_of(value), scalar: scalars::first_type(layout), count, rows }
    }

    /// The slices that make up the result, if the operation only moves scalars.
    fn gather(&mut self, op: Op, arguments: &[ValueId], literals: &[u32], result: ValueId) -> Option<Vec<ValueSlice>> {
        let slices = match (op, arguments) {
            (Op::CompositeConstruct, _) => self.construct(arguments, result),
            (Op::CompositeExtract, &[composite]) => self.extract(composite, literals, result),
            (Op::CompositeInsert, &[object, composite]) => self.insert(object, composite, literals, result),
            (Op::VectorShuffle, &[left, right]) => self.shuffle(left, right, literals),
            (Op::Transpose, &[matrix]) => self.transpose(matrix, result),
            _ => return None,
        };
        Some(slices)
    }

    fn construct(&mut self, constituents: &[ValueId], result: ValueId) -> Vec<ValueSlice> {
        self.constituents.insert(result, constituents.into());
        constituents.iter().map(|&constituent| self.whole_value(constituent)).collect()
    }

    fn extract(&mut self, composite: ValueId, path: &[u32], result: ValueId) -> Vec<ValueSlice> {
        let first = scalars::first_at_path(self.layout_of(composite), path);
        self.extracted_from.insert(result, Subvalue { whole: composite, first });
        vec![ValueSlice { node: self.node_of(composite), first, count: self.scalar_count_of(result) }]
    }

    fn insert(&mut self, object: ValueId, composite: ValueId, path: &[u32], result: ValueId) -> Vec<ValueSlice> {
        let inserted = self.whole_value(object);
        let start = scalars::first_at_path(self.layout_of(composite), path);
        let end = start.saturating_add(inserted.count);

        let node = self.node_of(composite);
        let before = ValueSlice { node, first: 0, count: start };
        let after = ValueSlice { node, first: end, count: self.scalar_count_of(result).saturating_sub(end) };
        vec![before, inserted, after]
    }

    /// The `components` of a shuffle are numbered through the left vector and on into the right one.
    fn shuffle(&mut self, left: ValueId, right: ValueId, components: &[u32]) -> Vec<ValueSlice> {
        let left = self.whole_value(left);
        let right = self.whole_value(right);
        let source = |&component: &u32| match component.checked_sub(left.count) {
            Some(first) => ValueSlice { node: right.node, first, count: 1 },
            None => ValueSlice { node: left.node, first: component, count: 1 },
        };
        components.iter().map(source).collect()
    }

    /// Matrices are numbered column by column, so the result lists the rows of `matrix`.
    fn transpose(&mut self, matrix: ValueId, result: ValueId) -> Vec<ValueSlice> {
        let matrix = self.operand(matrix);
        let columns = (matrix.count / matrix.rows).max(1);
        let mut slices = Vec::new();
        for index in 0..self.scalar_count_of(result) {
            let row = index / columns;
            let column = index % columns;
            slices.push(ValueSlice { node: matrix.node, first: column * matrix.rows + row, count: 1 });
        }
        slices
    }
}
