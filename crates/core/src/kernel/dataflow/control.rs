//! What the control flow of a dataflow implies: when each node runs, and which branches decide that.

use std::collections::{HashMap, HashSet, VecDeque};

use super::dominators::immediate_post_dominators;
use super::nodes::{CellId, Node, NodeId};
use crate::kernel::SiteId;

/// A step after which a node runs, with no other step between them.
///
/// A trace records only steps. Triggers tell from those when the other nodes ran, such as a store to a temporary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Trigger {
    /// The site of the step. `None` stands for the start of the thread.
    pub site: Option<SiteId>,
    /// If the site is a branch, the way that it must have gone.
    pub edge: Option<Edge>,
    /// The number of times that control jumps back to the start of a loop between the step and the node.
    pub back_edges: u32,
}

impl Trigger {
    const THREAD_START: Self = Self { site: None, edge: None, back_edges: 0 };
}

/// An edge of the control-flow graph that leaves a fork.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub fork: NodeId,
    pub target: NodeId,
}

/// The results of analysing the control flow of a dataflow.
#[derive(Clone, Debug, Default)]
pub struct ControlAnalysis {
    /// The node of each site.
    pub steps: HashMap<SiteId, NodeId>,
    /// The nodes that write to each cell.
    pub writes: HashMap<CellId, Vec<NodeId>>,
    /// The triggers of each read, write and fork.
    triggers: HashMap<NodeId, Vec<Trigger>>,
    /// For each node, its guards: the forks on which it is control dependent.
    guards: Vec<Vec<NodeId>>,
}

impl ControlAnalysis {
    pub(super) fn of(nodes: &[Node]) -> Self {
        let mut control = Self { guards: control_dependence(nodes), ..Self::default() };
        if !nodes.is_empty() {
            control.propagate(nodes, NodeId(0), Trigger::THREAD_START);
        }
        for (id, node) in (0..).map(NodeId).zip(nodes) {
            match node {
                Node::Write { part, .. } => control.writes.entry(part.cell).or_default().push(id),
                Node::Step { site, .. } => control.add_step(nodes, id, *site),
                _ => {}
            }
        }
        control
    }

    /// Makes a step the trigger of the nodes that follow it. A branch is a different trigger on each of its sides.
    fn add_step(&mut self, nodes: &[Node], step: NodeId, site: SiteId) {
        self.steps.insert(site, step);
        let trigger = Trigger { site: Some(site), ..Trigger::THREAD_START };
        if !is_recorded_fork(nodes, step.next()) {
            self.propagate(nodes, step.next(), trigger);
            return;
        }

        let fork = step.next();
        self.triggers.insert(fork, vec![trigger]);
        for target in nodes[fork.index()].successors(fork) {
            let edge = Some(Edge { fork, target });
            self.propagate(nodes, target, Trigger { edge, back_edges: u32::from(target <= fork), ..trigger });
        }
    }

    /// Gives a trigger to the nodes from `start` up to the next steps.
    ///
    /// Forward edges are followed before back edges, so each node is reached over as few back edges as possible.
    fn propagate(&mut self, nodes: &[Node], start: NodeId, trigger: Trigger) {
        struct Visit {
            id: NodeId,
            trigger: Trigger,
        }

        let mut pending = VecDeque::from([Visit { id: start, trigger }]);
        let mut seen = HashSet::new();
        while let Some(Visit { id, trigger }) = pending.pop_front() {
            let node = &nodes[id.index()];
            if matches!(node, Node::Step { .. }) || !seen.insert(id) {
                continue;
            }
            if matches!(node, Node::Read(_) | Node::Write { .. } | Node::Fork { .. }) {
                self.triggers.entry(id).or_default().push(trigger);
            }
            for next in node.successors(id) {
                if next <= id {
                    pending.push_back(Visit {
                        id: next,
                        trigger: Trigger { back_edges: trigger.back_edges + 1, ..trigger },
                    });
                } else {
                    pending.push_front(Visit { id: next, trigger });
                }
            }
        }
    }

    /// The steps after which a read, a write or a fork runs.
    pub fn triggers(&self, node: NodeId) -> &[Trigger] {
        self.triggers.get(&node).map_or(&[], Vec::as_slice)
    }

    /// The forks on which a node is directly control dependent.
    pub fn guards(&self, node: NodeId) -> &[NodeId] {
        &self.guards[node.index()]
    }

    /// The guards of some nodes, the guards of those, and so on.
    pub fn all_guards(&self, nodes: &[NodeId]) -> Vec<NodeId> {
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = nodes.to_vec();
        while let Some(node) = pending.pop() {
            for &guard in self.guards(node) {
                if seen.insert(guard) {
                    found.push(guard);
                    pending.push(guard);
                }
            }
        }
        found
    }

    /// Whether a node is sure to have run after each of its triggers. It is not if a fork without a site guards it.
    pub fn is_certain(&self, nodes: &[Node], node: NodeId) -> bool {
        self.guards(node).iter().all(|&guard| is_recorded_fork(nodes, guard))
    }
}

/// Whether a node is a fork whose decision the step before it records. Forks in a compiler's own helper have no step.
fn is_recorded_fork(nodes: &[Node], node: NodeId) -> bool {
    let Some(Node::Fork { condition, .. }) = nodes.get(node.index()) else { return false };
    condition.next() == node && matches!(nodes[condition.index()], Node::Step { .. })
}

/// For each node, the forks on which it is control dependent.
///
/// A node depends on a fork if one side of the fork is sure to lead to it, while the fork itself is not. Those are the
/// nodes on the way up the post-dominator tree from that side, until the post-dominator of the fork.
fn control_dependence(nodes: &[Node]) -> Vec<Vec<NodeId>> {
    let post_dominators = immediate_post_dominators(nodes);
    let mut guards = vec![Vec::new(); nodes.len()];
    for (fork, node) in (0..).map(NodeId).zip(nodes) {
        if !matches!(node, Node::Fork { .. }) {
            continue;
        }
        let join = post_dominators[fork.index()];
        for target in node.successors(fork) {
            let mut next = Some(target);
            while next != join
                && let Some(dependent) = next
            {
                guards[dependent.index()].push(fork);
                next = post_dominators[dependent.index()];
            }
        }
    }
    guards
}
