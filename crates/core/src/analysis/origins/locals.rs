//! Which write a read of a local variable saw.
//!
//! The search goes back in time through the writes that could have set the scalar, until one surely did:
//!
//! ```text
//! c[0] = x;      it surely set c[0], and the search ends here
//! c[f(y)] = y;   its index cannot be worked out, so it is a candidate too, and the result is approximate
//! c[i] = z;      `i` was 1, so it missed; but `i` steers, since with another value it would have hit
//! let r = c[0];
//! ```

use std::collections::BinaryHeap;

use super::thread::{Thread, Time, Use};
use crate::kernel::dataflow::{CellId, CellSlice, Node, NodeId};

/// What a search for the last write to one scalar of a local found.
#[derive(Default)]
pub struct LastWrites {
    /// Each write that may have been the last, with the scalar of its value and the time at which it ran. Mostly there
    /// is just one.
    pub candidates: Vec<Use>,
    /// The runs of later writes whose indices led elsewhere.
    pub missed: Vec<Time>,
    /// When the earliest candidate ran, if that surely wrote the scalar.
    pub since: Option<Time>,
    /// The trace does not tell whether one of the candidates wrote the scalar.
    pub approximate: bool,
}

impl LastWrites {
    /// The last write, if there is no doubt about it.
    pub fn certain(&self) -> Option<Use> {
        match self.candidates[..] {
            [only] if !self.approximate => Some(only),
            _ => None,
        }
    }
}

impl Thread<'_> {
    /// The scalars of its cell that one scalar of a read may be. There are several if an index is not known.
    pub fn scalars_read(&mut self, part: &CellSlice, scalar: u32, time: Time) -> Vec<u64> {
        let mut scalars = vec![u64::from(part.first) + u64::from(scalar)];
        for (index, value) in part.indices.iter().zip(self.index_values(part, time)) {
            let elements = match value {
                Some(value) => value..value + 1,
                None => 0..u64::from(index.len),
            };
            let offsets = elements.map(|element| element * u64::from(index.stride));
            let moved = scalars.iter().flat_map(|base| offsets.clone().map(|offset| base.wrapping_add(offset)));
            scalars = moved.take(self.budget).collect();
        }
        scalars
    }

    /// The writes that could set a scalar of a cell, given the right indices.
    pub fn writes_to(&mut self, cell: CellId, scalar: u64) -> Vec<NodeId> {
        let writes = self.control.writes.get(&cell).map_or(&[][..], Vec::as_slice);
        self.budget = self.budget.saturating_sub(writes.len());
        let can_set_it = |&write: &NodeId| match self.node(write) {
            Node::Write { part, .. } => part.position_of(scalar).is_some(),
            _ => false,
        };
        writes.iter().copied().filter(can_set_it).collect()
    }

    /// Goes back through the writes to a local, from `time` to the first that surely set the scalar.
    pub fn last_writes(&mut self, cell: CellId, scalar: u64, time: Time) -> LastWrites {
        let mut runs = BinaryHeap::new();
        for write in self.writes_to(cell, scalar) {
            // A loop in a compiler's own helper has no steps. It may have gone round unseen, so that a write which
            // stands after the read came before it.
            let until = if self.control.is_certain(self.nodes, write) { time } else { time.until_next_step() };
            runs.extend(self.last_run(write, until));
        }

        let mut found = LastWrites::default();
        while let Some(run) = runs.pop() {
            let write = run.node();
            let Node::Write { part, .. } = self.node(write) else { continue };
            let Some(position) = part.position_of(scalar) else { continue };
            if !self.spend() {
                found.approximate = true;
                break;
            }

            let candidate = Use { node: write, scalar: position.scalar, time: run };
            if !self.control.is_certain(self.nodes, write) {
                found.candidates.push(candidate);
                found.approximate = true;
                continue;
            }

            let indices = self.recorded_indices(write, part, run).unwrap_or_else(|| self.index_values(part, run));
            let mut pairs = indices.iter().zip(position.indices);
            if pairs.any(|(index, needed)| index.is_some_and(|index| index != needed)) {
                found.missed.push(run);
            } else if indices.contains(&None) {
                found.candidates.push(candidate);
                found.approximate = true;
            } else {
                found.candidates.push(candidate);
                found.since = Some(run);
                break;
            }
            runs.extend(self.last_run(write, run));
        }
        found
    }

    /// The dynamic indices of an access, as far as they are known. They are clamped, as both engines do for a local.
    fn index_values(&mut self, part: &CellSlice, time: Time) -> Vec<Option<u64>> {
        let mut values = Vec::new();
        for index in &part.indices {
            let value = self.evaluate(Use { node: index.node, scalar: 0, time });
            values.push(value.map(|value| value.min(u64::from(index.len) - 1)));
        }
        values
    }

    /// The same for a write that is an assignment. Its step is the node before it, and has recorded the indices.
    fn recorded_indices(&self, write: NodeId, part: &CellSlice, time: Time) -> Option<Vec<Option<u64>>> {
        let Node::Step { site, part: Some(_), .. } = &self.nodes[write.index().checked_sub(1)?] else {
            return None;
        };
        let step = self.trace.step(self.last_step(*site, time)?);
        let is_same_variable = step.site.kind.access()?.variable.index() == part.cell.index();
        if !is_same_variable || (step.site.words() as usize) < part.indices.len() {
            return None;
        }

        // The indices are the first words of a step.
        let values = (0..).zip(&part.indices).map(|(word, index)| step.word(word, self.lane).min(index.len - 1));
        Some(values.map(|value| Some(value.into())).collect())
    }
}
