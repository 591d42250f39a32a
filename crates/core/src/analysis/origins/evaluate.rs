//! Works out the indices and conditions that no step recorded, from the values that steps did record.
//!
//! The results only choose among origins, and are never shown. To evaluate a read of a local, its last write must be
//! found, and to find that, the indices of the writes must be evaluated. So this and `locals` call each other's methods.

use rspirv::spirv::BuiltIn;

use super::arithmetic::compute;
use super::operands::{Source, Sources, gathered_from, sources_of};
use super::thread::{Thread, Use};
use crate::kernel::Role;
use crate::kernel::dataflow::{CellSlice, Computation, Node};
use crate::scenario::unflatten;
use crate::values::lanes::LaneMask;

/// The longest chain of unrecorded values that is worked out. It keeps the recursion within the stack.
const MAX_DEPTH: usize = 200;

/// What one scalar of a computation was made from, in one run of it.
pub struct ResolvedSources {
    pub data: Vec<Source>,
    /// The condition or index that chose the data.
    pub selector: Option<Use>,
    /// The trace does not tell what was chosen, so `data` has every alternative.
    pub approximate: bool,
}

impl Thread<'_> {
    /// The bits of a scalar, if the trace tells them.
    pub fn evaluate(&mut self, used: Use) -> Option<u64> {
        if let Some(known) = self.evaluated.get(&used) {
            return *known;
        }
        if self.evaluation_depth >= MAX_DEPTH || !self.spend() {
            return None;
        }

        self.evaluation_depth += 1;
        let bits = self.evaluate_node(used);
        self.evaluation_depth -= 1;

        // The other nodes are cheap. And if the budget ran out, a later search may yet find the value.
        if matches!(self.node(used.node), Node::Compute(_) | Node::Read(_)) && self.budget > 0 {
            self.evaluated.insert(used, bits);
        }
        bits
    }

    /// Finds the sources of one scalar of a computation. If it chooses among several, this evaluates its selector.
    pub fn resolve_sources(&mut self, computation: &Computation, result: Use) -> ResolvedSources {
        match sources_of(self.nodes, computation, result) {
            Sources::All(data) => ResolvedSources { data, selector: None, approximate: false },
            Sources::OneOf { selector, alternatives } => {
                let value = self.evaluate(selector);
                let chosen = value.and_then(|value| alternatives.iter().find(|alternative| alternative.matches(value)));
                let data = match chosen {
                    Some(chosen) => vec![chosen.source],
                    None => alternatives.iter().map(|alternative| alternative.source).collect(),
                };
                ResolvedSources { data, selector: Some(selector), approximate: chosen.is_none() }
            }
        }
    }

    fn evaluate_node(&mut self, used: Use) -> Option<u64> {
        let scalar = used.scalar as usize;
        match self.node(used.node) {
            Node::Constant(scalars) => scalars.get(scalar).copied(),
            Node::BuiltIn(number) => {
                let words = self.built_in(BuiltIn::from_u32(*number)?)?;
                words.get(scalar).map(|&word| word.into())
            }
            Node::Length(variable) => {
                let pass = self.trace.steps.waves[self.wave].pass;
                Some(self.trace.runtime_array_len(pass, *variable).into())
            }
            Node::Gather(slices) => self.evaluate(gathered_from(slices, used)?),
            Node::Step { site, .. } => {
                let step = self.trace.step(self.last_step(*site, used.time)?);
                let reading = *step.values(Role::Value, self.lane).get(scalar)?;
                reading.defined.then_some(reading.number.bits)
            }
            Node::Read(part) => self.evaluate_read(part, used),
            Node::Compute(computation) => self.evaluate_computation(computation, used),
            _ => None,
        }
    }

    /// A read has a known value only if it is certain which scalar it read, and which write set that.
    fn evaluate_read(&mut self, part: &CellSlice, used: Use) -> Option<u64> {
        let time = self.last_run(used.node, used.time)?;
        let [cell_scalar] = self.scalars_read(part, used.scalar, time)[..] else {
            return None;
        };
        let write = self.last_writes(part.cell, cell_scalar, time).certain()?;
        let Node::Write { value: Some(value), .. } = self.node(write.node) else {
            return None;
        };
        self.evaluate(Use { node: *value, ..write })
    }

    fn evaluate_computation(&mut self, computation: &Computation, used: Use) -> Option<u64> {
        let sources = self.resolve_sources(computation, used);
        if sources.approximate {
            return None;
        }
        let mut operands = Vec::new();
        for source in sources.data {
            operands.push(source.scalar_type.with_bits(self.evaluate(source.used)?));
        }
        compute(computation, &operands, self.trace.machine.engine)
    }

    /// The components of a built-in input in this thread.
    fn built_in(&self, built_in: BuiltIn) -> Option<Vec<u32>> {
        let wave = &self.trace.steps.waves[self.wave];
        let pass = &self.trace.passes[wave.pass];
        let size = self.debug_info.workgroup_size;
        let thread = wave.thread(self.lane)?;
        let local = unflatten(thread, size);
        let workgroup = pass.workgroup_at(wave.workgroup);
        let all = LaneMask::first(self.trace.machine.wave_size);
        let below = LaneMask::first(self.lane.0);
        let own = LaneMask::only(self.lane);
        Some(match built_in {
            BuiltIn::LocalInvocationIndex => vec![thread],
            BuiltIn::LocalInvocationId => local.into(),
            BuiltIn::WorkgroupId => workgroup.into(),
            BuiltIn::NumWorkgroups => pass.workgroups.into(),
            BuiltIn::GlobalInvocationId => {
                (0..3).map(|axis| workgroup[axis].wrapping_mul(size[axis]).wrapping_add(local[axis])).collect()
            }
            BuiltIn::SubgroupSize => vec![self.trace.machine.wave_size],
            BuiltIn::SubgroupId => vec![wave.number],
            BuiltIn::SubgroupLocalInvocationId => vec![self.lane.0],
            BuiltIn::SubgroupEqMask => own.words().into(),
            BuiltIn::SubgroupLtMask => below.words().into(),
            BuiltIn::SubgroupLeMask => (below | own).words().into(),
            BuiltIn::SubgroupGtMask => (all & !(below | own)).words().into(),
            BuiltIn::SubgroupGeMask => (all & !below).words().into(),
            _ => return None,
        })
    }
}
