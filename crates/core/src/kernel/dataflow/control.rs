//! What the control flow of a dataflow implies: when each node runs, and which branches decide that.

use std::collections::{HashMap, HashSet, VecDeque};

use super::{CellId, Node, NodeId};
use crate::kernel::SiteId;

/// A step after which a node runs, with no other step between them. So the trace tells when any node ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Trigger {
    /// `None` is the start of the thread.
    pub site: Option<SiteId>,
    /// For a branch: its fork, and the target that it must have taken.
    pub side: Option<(NodeId, NodeId)>,
    /// How many loops go back to their start between the step and the node.
    pub laps: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Control {
    pub steps: HashMap<SiteId, NodeId>,
    pub writes: HashMap<CellId, Vec<NodeId>>,
    /// For each read, write and fork.
    triggers: HashMap<NodeId, Vec<Trigger>>,
    /// For each node, the forks on which it is control dependent.
    guards: Vec<Vec<NodeId>>,
}

fn successors(nodes: &[Node], node: NodeId) -> Vec<NodeId> {
    match &nodes[node.index()] {
        Node::Jump(target) => vec![*target],
        Node::Fork { cases, default, .. } => {
            let mut targets: Vec<NodeId> = cases.iter().map(|(_, target)| *target).chain([*default]).collect();
            targets.sort_unstable();
            targets.dedup();
            targets
        }
        Node::End => Vec::new(),
        _ => vec![NodeId(node.0 + 1)],
    }
}

/// Whether a node is a fork whose decision the step before it records. A compiler's own helper has forks without one.
fn is_recorded_fork(nodes: &[Node], node: NodeId) -> bool {
    match nodes.get(node.index()) {
        Some(Node::Fork { condition, .. }) => {
            condition.0 + 1 == node.0 && matches!(nodes[condition.index()], Node::Step { .. })
        }
        _ => false,
    }
}

impl Control {
    pub(super) fn of(nodes: &[Node]) -> Self {
        let mut control = Self { guards: control_dependence(nodes), ..Self::default() };
        if !nodes.is_empty() {
            control.spread(nodes, NodeId(0), Trigger { site: None, side: None, laps: 0 });
        }
        for (id, node) in (0..).map(NodeId).zip(nodes) {
            match node {
                Node::Write { part, .. } => control.writes.entry(part.cell).or_default().push(id),
                Node::Step { site, .. } => {
                    control.steps.insert(*site, id);
                    let next = NodeId(id.0 + 1);
                    let trigger = Trigger { site: Some(*site), side: None, laps: 0 };
                    if is_recorded_fork(nodes, next) {
                        control.triggers.insert(next, vec![trigger]);
                        for target in successors(nodes, next) {
                            let laps = u32::from(target <= next);
                            control.spread(nodes, target, Trigger { side: Some((next, target)), laps, ..trigger });
                        }
                    } else {
                        control.spread(nodes, next, trigger);
                    }
                }
                _ => {}
            }
        }
        control
    }

    /// Gives a trigger to the nodes from `start` up to the next steps.
    fn spread(&mut self, nodes: &[Node], start: NodeId, trigger: Trigger) {
        let mut pending = VecDeque::from([(start, trigger.laps)]);
        let mut seen = HashSet::new();
        while let Some((node, laps)) = pending.pop_front() {
            if matches!(nodes[node.index()], Node::Step { .. }) || !seen.insert(node) {
                continue;
            }
            if matches!(nodes[node.index()], Node::Read(_) | Node::Write { .. } | Node::Fork { .. }) {
                self.triggers.entry(node).or_default().push(Trigger { laps, ..trigger });
            }
            for next in successors(nodes, node) {
                if next <= node {
                    pending.push_back((next, laps + 1));
                } else {
                    pending.push_front((next, laps));
                }
            }
        }
    }

    pub fn triggers(&self, node: NodeId) -> &[Trigger] {
        self.triggers.get(&node).map_or(&[], Vec::as_slice)
    }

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

    /// Whether a node surely ran after each of its triggers. It may not have if a fork with no site guards it.
    pub fn is_certain(&self, nodes: &[Node], node: NodeId) -> bool {
        self.guards(node).iter().all(|&guard| is_recorded_fork(nodes, guard))
    }
}

/// A node depends on a fork if one side of the fork surely leads to it, and the fork itself does not.
fn control_dependence(nodes: &[Node]) -> Vec<Vec<NodeId>> {
    let post_dominators = immediate_post_dominators(nodes);
    let mut guards = vec![Vec::new(); nodes.len()];
    for (fork, _) in (0..).map(NodeId).zip(nodes).filter(|(_, node)| matches!(node, Node::Fork { .. })) {
        for target in successors(nodes, fork) {
            let mut next = Some(target);
            while let Some(node) = next.filter(|&node| Some(node) != post_dominators[fork.index()]) {
                guards[node.index()].push(fork);
                next = post_dominators[node.index()];
            }
        }
    }
    guards
}

/// By the iterative method of Cooper, Harvey and Kennedy. The last node has none, nor has one that never leads to it.
fn immediate_post_dominators(nodes: &[Node]) -> Vec<Option<NodeId>> {
    let Some(exit) = nodes.len().checked_sub(1).map(NodeId::new) else { return Vec::new() };
    let following: Vec<Vec<NodeId>> = (0..nodes.len()).map(|node| successors(nodes, NodeId::new(node))).collect();
    let order = backward_postorder(&following, exit);
    let mut rank = vec![0; nodes.len()];
    for (position, node) in order.iter().enumerate() {
        rank[node.index()] = position;
    }
    let mut dominators: Vec<Option<NodeId>> = vec![None; nodes.len()];
    dominators[exit.index()] = Some(exit);
    let mut changed = true;
    while changed {
        changed = false;
        for &node in order.iter().rev().skip(1) {
            let meet = |mut a: NodeId, mut b: NodeId| {
                while a != b {
                    let lower = if rank[a.index()] < rank[b.index()] { &mut a } else { &mut b };
                    *lower = dominators[lower.index()].unwrap_or(exit);
                }
                a
            };
            let placed = following[node.index()].iter().copied().filter(|next| dominators[next.index()].is_some());
            let dominator = placed.reduce(meet);
            changed |= dominators[node.index()] != dominator;
            dominators[node.index()] = dominator;
        }
    }
    dominators[exit.index()] = None;
    dominators
}

/// The postorder of a depth-first search from `exit`, against the direction of the edges.
fn backward_postorder(following: &[Vec<NodeId>], exit: NodeId) -> Vec<NodeId> {
    let mut unvisited_edges = vec![Vec::new(); following.len()];
    for (node, targets) in following.iter().enumerate() {
        for target in targets {
            unvisited_edges[target.index()].push(NodeId::new(node));
        }
    }
    let mut order = Vec::new();
    let mut seen = vec![false; following.len()];
    let mut path = vec![exit];
    while let Some(node) = path.last() {
        match unvisited_edges[node.index()].pop() {
            Some(earlier) if !std::mem::replace(&mut seen[earlier.index()], true) => path.push(earlier),
            Some(_) => {}
            None => order.extend(path.pop()),
        }
    }
    order
}
