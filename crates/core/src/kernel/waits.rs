//! Finds the loops that may wait for another thread, and the state that decides whether any loop ends.
//!
//! ```text
//! seen = flag;                       a first look, before the loop
//! while seen == 0 {
//!     seen = flag;                   a poll: another thread may write `flag`, and it decides when the loop ends
//!     spins += 1;                    decides nothing, so two iterations that differ only in it are the same
//! }
//! ```

use super::Kernel;
use super::code::{Block, Construct, FunctionId, Instruction, Operation, ValueId};
use super::debug_info::{Location, SiteId, SiteKind, Space, VariableId};
use super::influence::{InfluenceGraph, Node, condition, data_operands, place, steering_operands};

/// A loop whose end depends on what it reads atomically, or from coherent memory.
#[derive(Debug)]
pub struct WaitingLoop {
    pub at: Location,
    /// Those reads.
    pub polls: Vec<SiteId>,
    /// The other reads of the same variables on which its end depends.
    pub first_looks: Vec<SiteId>,
}

/// The values and locals that can change what a kernel does within its loops.
#[derive(Default)]
pub struct LoopState {
    pub values: Vec<ValueId>,
    pub locals: Vec<VariableId>,
}

/// A loop, with the functions that it calls.
struct LoopBody<'k> {
    at: Location,
    header: Node,
    blocks: Vec<&'k Block>,
}

impl<'k> LoopBody<'k> {
    fn instructions(&self) -> impl Iterator<Item = &'k Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }
}

impl Kernel {
    /// The loops that may wait. They are found on first use.
    pub fn waiting_loops(&self) -> &[WaitingLoop] {
        self.waiting_loops.get_or_init(|| self.find_waiting_loops())
    }

    /// What steers the branches and addresses of all loops, and what those write for other threads to see.
    pub fn loop_state(&self) -> LoopState {
        let mut roots = Vec::new();
        for body in self.loop_bodies() {
            roots.extend(body.blocks.iter().filter_map(|block| condition(&block.terminator)));
            for Instruction { operation, .. } in body.instructions() {
                roots.extend(steering_operands(operation));
                if place(operation).is_some_and(|place| self.space_of(place.access.variable) != Space::Local) {
                    roots.extend(data_operands(operation));
                }
            }
        }

        let mut state = LoopState::default();
        let roots = roots.into_iter().map(Node::Value).collect();
        for node in InfluenceGraph::new(self).slice(roots, |variable| self.space_of(variable) == Space::Local) {
            match node {
                Node::Value(value) => state.values.push(value),
                Node::Variable(local) => state.locals.push(local),
                Node::Block(..) => {}
            }
        }
        state
    }

    fn find_waiting_loops(&self) -> Vec<WaitingLoop> {
        if !self.debug_info.sites.iter().any(|site| self.may_poll(&site.kind)) {
            return Vec::new();
        }
        let is_candidate = |instruction: &&Instruction| {
            instruction.site.is_some_and(|site| self.may_poll(&self.debug_info.sites[site].kind))
        };
        let mut bodies = self.loop_bodies();
        bodies.retain(|body| body.instructions().any(|instruction| is_candidate(&instruction)));
        if bodies.is_empty() {
            return Vec::new();
        }

        let graph = InfluenceGraph::new(self);
        let mut loops = Vec::new();
        for body in bodies {
            // What other threads compute for a buffer is their own matter, so the slice ends there.
            let slice = graph.slice(vec![body.header], |variable| self.space_of(variable) != Space::Buffer);
            let deciding_site = |instruction: &Instruction| {
                if slice.contains(&Node::Value(instruction.result?)) { instruction.site } else { None }
            };
            let polls: Vec<SiteId> = body.instructions().filter(is_candidate).filter_map(deciding_site).collect();
            if polls.is_empty() {
                continue;
            }

            let variable_of = |site: SiteId| self.debug_info.sites[site].kind.access().map(|access| access.variable);
            let all_blocks = self.functions.iter().flat_map(|function| &function.blocks);
            let mut first_looks: Vec<SiteId> =
                all_blocks.flat_map(|block| &block.instructions).filter_map(deciding_site).collect();
            first_looks.retain(|site| {
                !polls.contains(site) && polls.iter().any(|&poll| variable_of(poll) == variable_of(*site))
            });
            loops.push(WaitingLoop { at: body.at, polls, first_looks });
        }
        loops
    }

    /// Whether a site is sure to see what other threads write, in time.
    fn may_poll(&self, site: &SiteKind) -> bool {
        match site {
            SiteKind::Atomic(..) => true,
            SiteKind::Load(access) => {
                let usage = self.debug_info.variables[access.variable].usage;
                usage.coherent && !usage.uniform
            }
            _ => false,
        }
    }

    fn space_of(&self, variable: VariableId) -> Space {
        self.debug_info.variables[variable].space
    }

    fn loop_bodies(&self) -> Vec<LoopBody<'_>> {
        let mut bodies = Vec::new();
        for (index, function) in self.functions.iter().enumerate() {
            for (position, header) in function.blocks.iter().enumerate() {
                if let Some(Construct::Loop { merge, .. }) = header.construct {
                    let blocks = self.with_callees(function.blocks.get(position..merge.index()).unwrap_or_default());
                    bodies.push(LoopBody {
                        at: header.at,
                        header: Node::Block(FunctionId::new(index), position),
                        blocks,
                    });
                }
            }
        }
        bodies
    }

    /// Some blocks, and those of all the functions that they call.
    fn with_callees<'k>(&'k self, blocks: &'k [Block]) -> Vec<&'k Block> {
        let mut found: Vec<&Block> = blocks.iter().collect();
        let mut next = 0;
        while let Some(&block) = found.get(next) {
            for instruction in &block.instructions {
                if let Operation::Call(callee, _) = instruction.operation {
                    found.extend(&self.functions[callee].blocks);
                }
            }
            next += 1;
        }
        found
    }
}
