//! Follows a value back through the code between steps, as far as the nearest steps of the same thread.

use std::collections::HashSet;

use super::operands::{gathered, route};
use super::thread::{Thread, Time, Use};
use crate::kernel::dataflow::{CellId, Node, NodeId, Part};
use crate::trace::StepIndex;

/// One scalar of an earlier step.
#[derive(Clone, Copy, Debug)]
pub struct Reached {
    pub step: StepIndex,
    pub scalar: u32,
    pub steers: bool,
}

pub struct Search<'s, 't> {
    thread: &'s mut Thread<'t>,
    /// Whether to look for what steers the value, too.
    with_steering: bool,
    /// Each has a flag for whether it only steers.
    pending: Vec<(Use, bool)>,
    seen: HashSet<(Use, bool)>,
    /// The data has more than the value came from, since the trace does not tell which way it went.
    unsure: bool,
}

impl<'s, 't> Search<'s, 't> {
    pub fn new(thread: &'s mut Thread<'t>, with_steering: bool) -> Self {
        Self { thread, with_steering, pending: Vec::new(), seen: HashSet::new(), unsure: false }
    }

    pub fn add(&mut self, used: Use, steers: bool) {
        if (self.with_steering || !steers) && self.seen.insert((used, steers)) {
            self.pending.push((used, steers));
        }
    }

    fn add_indices(&mut self, part: &Part, time: Time) {
        for index in &part.indices {
            self.add(Use { node: index.node, scalar: 0, time }, true);
        }
    }

    /// Adds the condition of a fork, as it was when the fork ran.
    fn add_condition(&mut self, ran: Time, fork: NodeId) {
        if let Node::Fork { condition, .. } = self.thread.node(fork) {
            self.add(Use { node: *condition, scalar: 0, time: ran }, true);
        }
    }

    /// Adds the last of `forks` that ran before `time`.
    pub fn add_last_fork(&mut self, forks: &[NodeId], time: Time) {
        if !self.with_steering {
            return;
        }
        let runs = forks.iter().filter_map(|&fork| Some((self.thread.last_run(fork, time)?, fork)));
        if let Some((ran, fork)) = runs.max() {
            self.add_condition(ran, fork);
        }
    }

    /// Adds the branches that could have led to another write of a scalar between two times, and did not.
    pub fn add_writes_passed_by(&mut self, cell: CellId, scalar: u64, since: Option<Time>, until: Time) {
        if self.with_steering {
            let writes = self.thread.writes_to(cell, scalar);
            self.add_passed_by(&writes, since, until);
        }
    }

    /// Adds the branches that could have led to any of `nodes` between two times. For a value that is made in a loop
    /// and used after it, those are the ones that ended the loop.
    fn add_passed_by(&mut self, nodes: &[NodeId], since: Option<Time>, until: Time) {
        if !self.with_steering {
            return;
        }
        for fork in self.thread.control.all_guards(nodes) {
            self.thread.spend();
            for ran in self.runs_between(fork, since, until) {
                self.add_condition(ran, fork);
            }
        }
    }

    /// Adds the indices of the thread's own stores that could have hit a scalar of memory between two times.
    pub fn add_stores_that_missed(&mut self, cell: CellId, scalar: u64, since: Option<Time>, until: Time) {
        if !self.with_steering {
            return;
        }
        for write in self.thread.writes_to(cell, scalar) {
            if let Node::Write { part, .. } = self.thread.node(write) {
                for ran in self.runs_between(write, since, until) {
                    self.add_indices(part, ran);
                }
            }
        }
    }

    fn runs_between(&mut self, node: NodeId, since: Option<Time>, mut until: Time) -> Vec<Time> {
        let mut runs = Vec::new();
        while let Some(ran) = self.thread.last_run(node, until)
            && Some(ran) > since
            && self.thread.spend()
        {
            runs.push(ran);
            until = ran;
        }
        runs
    }

    /// Gives the steps that were reached, and whether the data among them may be more than the value came from.
    pub fn finish(mut self) -> (Vec<Reached>, bool) {
        let mut reached = Vec::new();
        while let Some((used, steers)) = self.pending.pop()
            && self.thread.spend()
        {
            match self.thread.node(used.node) {
                Node::Step { site, .. } => {
                    if let Some(step) = self.thread.last_step(*site, used.time) {
                        reached.push(Reached { step, scalar: used.scalar, steers });
                        self.add_passed_by(&[used.node], Some(Time::after(step)), used.time);
                    }
                }
                Node::Gather(runs) => {
                    if let Some(source) = gathered(runs, used) {
                        self.add(source, steers);
                    }
                }
                Node::Compute(computation) => {
                    let route = route(self.thread, computation, used);
                    self.unsure |= route.unsure && !steers;
                    for (_, operand) in route.data {
                        self.add(operand, steers);
                    }
                    if let Some(chooser) = route.chooser {
                        self.add(chooser, true);
                    }
                }
                Node::Read(part) => self.read(part, used, steers),
                _ => {}
            }
        }
        (reached, self.unsure)
    }

    fn read(&mut self, part: &Part, used: Use, steers: bool) {
        let Some(time) = self.thread.last_run(used.node, used.time) else { return };
        self.add_indices(part, time);
        self.add_passed_by(&[used.node], Some(time), used.time);
        let scalars = self.thread.scalars_read(part, used.scalar, time);
        self.unsure |= scalars.len() > 1 && !steers;
        for scalar in scalars {
            if !self.thread.spend() {
                return;
            }
            let writers = self.thread.writers(part.cell, scalar, time);
            self.unsure |= writers.unsure && !steers;
            for write in writers.candidates {
                let Node::Write { part: written, value: Some(value) } = self.thread.node(write.node) else { continue };
                self.add(Use { node: *value, ..write }, steers);
                // An assignment is a step, and has its own indices and guards. A write that no step shows lends them to
                // the read.
                if value.0 + 1 != write.node.0 || !matches!(self.thread.node(*value), Node::Step { .. }) {
                    self.add_indices(written, write.time);
                    self.add_last_fork(self.thread.control.guards(write.node), write.time);
                }
            }
            for (write, ran) in writers.missed {
                if let Node::Write { part: written, .. } = self.thread.node(write) {
                    self.add_indices(written, ran);
                }
            }
            self.add_writes_passed_by(part.cell, scalar, writers.since, time);
        }
    }
}
