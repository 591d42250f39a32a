//! The post-dominator tree of a dataflow, by the iterative algorithm of Cooper, Harvey and Kennedy.
//!
//! A node post-dominates another if every path from the other to the exit passes through it. The exit is the last node.

use super::nodes::{Node, NodeId};

/// For each node, its nearest post-dominator. The exit has none, and neither has a node that never leads to the exit.
pub(super) fn immediate_post_dominators(nodes: &[Node]) -> Vec<Option<NodeId>> {
    if nodes.is_empty() {
        return Vec::new();
    }
    let exit = NodeId::new(nodes.len() - 1);
    let successors: Vec<Vec<NodeId>> = (0..).map(NodeId).zip(nodes).map(|(id, node)| node.successors(id)).collect();
    let postorder = backward_postorder(&successors, exit);

    let mut tree = Tree { exit, parents: vec![None; nodes.len()], ranks: vec![0; nodes.len()] };
    tree.parents[exit.index()] = Some(exit);
    for (rank, node) in postorder.iter().enumerate() {
        tree.ranks[node.index()] = rank;
    }

    let mut changed = true;
    while changed {
        changed = false;
        // The exit is last in postorder, and is skipped.
        for node in postorder.iter().rev().skip(1) {
            let parent = tree.common_ancestor_of_all(&successors[node.index()]);
            changed |= tree.parents[node.index()] != parent;
            tree.parents[node.index()] = parent;
        }
    }

    tree.parents[exit.index()] = None;
    tree.parents
}

/// The post-dominator tree as far as it is known.
struct Tree {
    /// The root, which is its own parent while the tree is being built.
    exit: NodeId,
    /// The parent of each node that is in the tree so far.
    parents: Vec<Option<NodeId>>,
    /// The position of each node in postorder. An ancestor has a higher rank than its descendants.
    ranks: Vec<usize>,
}

impl Tree {
    /// The nearest common ancestor of those of the nodes that are in the tree so far.
    fn common_ancestor_of_all(&self, nodes: &[NodeId]) -> Option<NodeId> {
        let in_tree = nodes.iter().copied().filter(|node| self.parents[node.index()].is_some());
        in_tree.reduce(|a, b| self.common_ancestor(a, b))
    }

    fn common_ancestor(&self, mut a: NodeId, mut b: NodeId) -> NodeId {
        while a != b {
            if self.ranks[a.index()] < self.ranks[b.index()] {
                a = self.parents[a.index()].unwrap_or(self.exit);
            } else {
                b = self.parents[b.index()].unwrap_or(self.exit);
            }
        }
        a
    }
}

/// The postorder of a depth-first search from `exit`, against the direction of the edges.
fn backward_postorder(successors: &[Vec<NodeId>], exit: NodeId) -> Vec<NodeId> {
    let mut unvisited_predecessors = vec![Vec::new(); successors.len()];
    for (node, targets) in successors.iter().enumerate() {
        for target in targets {
            unvisited_predecessors[target.index()].push(NodeId::new(node));
        }
    }

    let mut postorder = Vec::new();
    let mut seen = vec![false; successors.len()];
    let mut path = vec![exit];
    while let Some(&node) = path.last() {
        let Some(predecessor) = unvisited_predecessors[node.index()].pop() else {
            postorder.push(node);
            path.pop();
            continue;
        };
        if !seen[predecessor.index()] {
            seen[predecessor.index()] = true;
            path.push(predecessor);
        }
    }
    postorder
}
