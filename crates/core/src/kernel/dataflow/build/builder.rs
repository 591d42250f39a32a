//! The state of building a dataflow, and the translation of values and places into nodes and slices.

use std::collections::{HashMap, HashSet};

use super::scalars;
use crate::kernel::dataflow::{CellId, CellSlice, DynamicIndex, Node, NodeId, ValueSlice};
use crate::kernel::{FunctionId, Kernel, Location, Place, SiteId, Value, ValueId, VariableId};
use crate::values::layout::Layout;

/// A constant with more words than this becomes [`Node::Opaque`], which keeps large tables out of traces.
const MAX_CONSTANT_WORDS: usize = 1024;

/// The nodes so far, and what is known about the values that they stand for.
pub(super) struct Builder<'k> {
    pub kernel: &'k Kernel,
    pub nodes: Vec<Node>,
    /// The node for each value. Once a value is assigned to a name, that is the step of the assignment.
    pub value_nodes: HashMap<ValueId, NodeId>,
    /// Where each result of an `OpCompositeExtract` came from.
    pub extracted_from: HashMap<ValueId, Subvalue>,
    /// What each result of an `OpCompositeConstruct` is made of.
    pub constituents: HashMap<ValueId, Vec<ValueId>>,
}

/// The scalars of a value from `first` on.
#[derive(Clone, Copy)]
pub(super) struct Subvalue {
    pub whole: ValueId,
    pub first: u32,
}

/// What has happened so far in a stretch of straight-line code, which may span several blocks.
///
/// A *hidden* local is one without a name, which the compiler made up. Stores to it have no site.
#[derive(Default)]
pub(super) struct StraightLine {
    /// The values that were computed here and have not been assigned to a name yet.
    pub unnamed: HashSet<ValueId>,
    /// For each hidden local, the values that parts of it are known to hold.
    pub hidden_contents: HashMap<VariableId, Vec<HeldValue>>,
    /// The last store to a hidden local, unless a site has come since.
    pub last_hidden_store: Option<HiddenStore>,
    /// The last assignment of each value.
    pub assignments: HashMap<ValueId, Assignment>,
}

/// A value that is in a part of a hidden local.
pub(super) struct HeldValue {
    pub value: ValueId,
    pub part: CellSlice,
}

/// A store to a hidden local.
#[derive(Clone, Copy)]
pub(super) struct HiddenStore {
    pub variable: VariableId,
    pub at: Location,
}

/// A store to a named local.
#[derive(Clone, Copy)]
pub(super) struct Assignment {
    pub variable: VariableId,
    pub step: NodeId,
}

impl<'k> Builder<'k> {
    pub fn new(kernel: &'k Kernel) -> Self {
        Self {
            kernel,
            nodes: Vec::new(),
            value_nodes: HashMap::new(),
            extracted_from: HashMap::new(),
            constituents: HashMap::new(),
        }
    }

    /// The id that the next node will get.
    pub fn next_id(&self) -> NodeId {
        NodeId::new(self.nodes.len())
    }

    pub fn push(&mut self, node: Node) -> NodeId {
        let id = self.next_id();
        self.nodes.push(node);
        id
    }

    /// Adds the step of a site, which accesses `part` if it accesses anything.
    pub fn push_step(&mut self, id: SiteId, part: Option<CellSlice>, line: &mut StraightLine) -> NodeId {
        let kernel = self.kernel;
        let site = &kernel.debug_info.sites[id];
        let mut inputs = Vec::new();
        for (column, &value) in site.columns.iter().zip(&kernel.site_values[id.index()]) {
            inputs.push(if site.produces(column) { None } else { Some(self.node_of(value)) });
        }
        line.last_hidden_store = None;
        self.push(Node::Step { site: id, inputs, part })
    }

    /// The node that stands for a value. A constant gets its node where it is first used.
    pub fn node_of(&mut self, value: ValueId) -> NodeId {
        if let Some(&node) = self.value_nodes.get(&value) {
            return node;
        }
        let Value { layout, constant, .. } = &self.kernel.values[value];
        let node = match constant {
            Some(words) if words.len() <= MAX_CONSTANT_WORDS => {
                let numbers = layout.numbers(bytemuck::cast_slice(words));
                Node::Constant(numbers.into_iter().map(|number| number.bits).collect())
            }
            _ => Node::Opaque,
        };
        let id = self.push(node);
        self.value_nodes.insert(value, id);
        id
    }

    pub fn layout_of(&self, value: ValueId) -> &'k Layout {
        &self.kernel.values[value].layout
    }

    pub fn scalar_count_of(&self, value: ValueId) -> u32 {
        scalars::count(self.layout_of(value))
    }

    /// All the scalars of a value.
    pub fn whole_value(&mut self, value: ValueId) -> ValueSlice {
        ValueSlice { node: self.node_of(value), first: 0, count: self.scalar_count_of(value) }
    }

    /// The scalars of a variable that a place covers.
    pub fn part_at(&mut self, place: &Place) -> CellSlice {
        let kernel = self.kernel;
        let access = &place.access;
        let mut part = CellSlice::whole(CellId::new(access.variable.index()), scalars::count(&access.layout));
        let mut layout: &Layout = &kernel.debug_info.variables[access.variable].layout;
        let mut dynamic_indices = place.indices.iter().zip(&access.bounds);
        for constant_index in &access.path {
            let member = scalars::member(layout, constant_index.unwrap_or(0));
            part.first = part.first.saturating_add(member.first);
            if constant_index.is_none()
                && let Some((&index, bound)) = dynamic_indices.next()
            {
                part.indices.push(DynamicIndex {
                    node: self.node_of(index),
                    len: bound.len.unwrap_or(DynamicIndex::UNBOUNDED),
                    stride: scalars::count(member.layout).max(1),
                });
            }
            layout = member.layout;
        }
        part
    }

    /// The cell in which a function leaves its result.
    pub fn result_part(&self, function: FunctionId, result: ValueId) -> CellSlice {
        let cell = CellId::new(self.kernel.debug_info.variables.len() + function.index());
        CellSlice::whole(cell, self.scalar_count_of(result))
    }
}
