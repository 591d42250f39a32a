//! Follows a value back through the code between steps, as far as the nearest steps of the same thread.

use std::collections::HashSet;

use super::input::Input;
use super::operands::gathered_from;
use super::thread::{Thread, Time, Use};
use crate::kernel::dataflow::{CellId, CellSlice, Computation, Node, NodeId};
use crate::trace::StepLane;

/// Which inputs of a value to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Follow {
    Data,
    DataAndSteering,
}

/// How an input bears on a value. Whatever goes into a steering input steers too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Influence {
    Data,
    Steering,
}

/// A scalar that the value depends on, and whose own inputs are to be found.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Lead {
    used: Use,
    influence: Influence,
}

/// The time between the making of a value and its use.
#[derive(Clone, Copy)]
pub struct Interval {
    /// `None` stands for the start of the thread.
    pub since: Option<Time>,
    pub until: Time,
}

/// A search in one thread. The `add` methods say where it starts, and [`Self::run`] carries it out.
pub struct Search<'s, 't> {
    thread: &'s mut Thread<'t>,
    follow: Follow,
    pending: Vec<Lead>,
    seen: HashSet<Lead>,
    /// The trace does not tell which way some data went, so the search went every way.
    pub approximate: bool,
}

impl<'s, 't> Search<'s, 't> {
    pub fn new(thread: &'s mut Thread<'t>, follow: Follow) -> Self {
        Self { thread, follow, pending: Vec::new(), seen: HashSet::new(), approximate: false }
    }

    pub fn add(&mut self, used: Use, influence: Influence) {
        if influence == Influence::Steering && self.follow == Follow::Data {
            return;
        }
        let lead = Lead { used, influence };
        if self.seen.insert(lead) {
            self.pending.push(lead);
        }
    }

    /// Adds the condition of whichever of `forks` ran last before `time`.
    pub fn add_last_fork(&mut self, forks: &[NodeId], time: Time) {
        if self.follow == Follow::Data {
            return;
        }
        if let Some(run) = forks.iter().filter_map(|&fork| self.thread.last_run(fork, time)).max() {
            self.add_condition(run);
        }
    }

    /// Adds the branches that could have led to another write of a scalar during an interval, and did not.
    pub fn add_branches_around_writes(&mut self, cell: CellId, scalar: u64, interval: Interval) {
        if self.follow == Follow::Data {
            return;
        }
        let writes = self.thread.writes_to(cell, scalar);
        self.add_branches_around(&writes, interval);
    }

    /// Adds the indices of the thread's own stores that could have hit a scalar of memory during an interval.
    pub fn add_stores_that_missed(&mut self, cell: CellId, scalar: u64, interval: Interval) {
        if self.follow == Follow::Data {
            return;
        }
        for write in self.thread.writes_to(cell, scalar) {
            for run in self.runs_during(write, interval) {
                self.add_indices_of_write(run);
            }
        }
    }

    /// Adds the branches that could have led to any of `nodes` during an interval. For a value that is made in a loop
    /// and used after it, those are the ones that ended the loop.
    fn add_branches_around(&mut self, nodes: &[NodeId], interval: Interval) {
        if self.follow == Follow::Data {
            return;
        }
        for fork in self.thread.control.all_guards(nodes) {
            self.thread.spend();
            for run in self.runs_during(fork, interval) {
                self.add_condition(run);
            }
        }
    }

    /// Adds the condition of one run of a fork.
    fn add_condition(&mut self, run: Time) {
        if let Node::Fork { condition, .. } = self.thread.node(run.node()) {
            self.add(Use { node: *condition, scalar: 0, time: run }, Influence::Steering);
        }
    }

    fn add_indices_of_write(&mut self, run: Time) {
        if let Node::Write { part, .. } = self.thread.node(run.node()) {
            self.add_indices(part, run);
        }
    }

    fn add_indices(&mut self, part: &CellSlice, time: Time) {
        for index in &part.indices {
            self.add(Use { node: index.node, scalar: 0, time }, Influence::Steering);
        }
    }

    /// The runs of a node during an interval, latest first.
    fn runs_during(&mut self, node: NodeId, interval: Interval) -> Vec<Time> {
        let mut runs = Vec::new();
        let mut until = interval.until;
        while let Some(run) = self.thread.last_run(node, until)
            && interval.since.is_none_or(|since| run > since)
            && self.thread.spend()
        {
            runs.push(run);
            until = run;
        }
        runs
    }

    /// Follows all that has been added, and pushes each scalar of a step that it reaches to `inputs`.
    pub fn run(&mut self, inputs: &mut Vec<Input>) {
        while let Some(lead) = self.pending.pop()
            && self.thread.spend()
        {
            let Lead { used, influence } = lead;
            match self.thread.node(used.node) {
                Node::Step { site, .. } => {
                    let Some(step) = self.thread.last_step(*site, used.time) else { continue };
                    let steers = influence == Influence::Steering;
                    let spot = StepLane { step, lane: self.thread.lane };
                    inputs.push(Input::Value { spot, scalar: Some(used.scalar), steers });
                    let interval = Interval { since: Some(Time::after(step)), until: used.time };
                    self.add_branches_around(&[used.node], interval);
                }
                Node::Gather(slices) => {
                    if let Some(source) = gathered_from(slices, used) {
                        self.add(source, influence);
                    }
                }
                Node::Compute(computation) => self.follow_computation(computation, lead),
                Node::Read(part) => self.follow_read(part, lead),
                _ => {}
            }
        }
    }

    fn follow_computation(&mut self, computation: &Computation, lead: Lead) {
        let sources = self.thread.resolve_sources(computation, lead.used);
        self.approximate |= sources.approximate && lead.influence == Influence::Data;
        for source in sources.data {
            self.add(source.used, lead.influence);
        }
        if let Some(selector) = sources.selector {
            self.add(selector, Influence::Steering);
        }
    }

    fn follow_read(&mut self, part: &CellSlice, lead: Lead) {
        let Lead { used, influence } = lead;
        let Some(read_at) = self.thread.last_run(used.node, used.time) else {
            return;
        };
        self.add_indices(part, read_at);
        self.add_branches_around(&[used.node], Interval { since: Some(read_at), until: used.time });

        let scalars = self.thread.scalars_read(part, used.scalar, read_at);
        self.approximate |= scalars.len() > 1 && influence == Influence::Data;
        for scalar in scalars {
            if !self.thread.spend() {
                return;
            }
            let writes = self.thread.last_writes(part.cell, scalar, read_at);
            self.approximate |= writes.approximate && influence == Influence::Data;
            for write in writes.candidates {
                self.follow_write(write, influence);
            }
            for run in writes.missed {
                self.add_indices_of_write(run);
            }
            self.add_branches_around_writes(part.cell, scalar, Interval { since: writes.since, until: read_at });
        }
    }

    fn follow_write(&mut self, write: Use, influence: Influence) {
        let Node::Write { part, value: Some(value) } = self.thread.node(write.node) else {
            return;
        };
        self.add(Use { node: *value, ..write }, influence);

        // An assignment is a step, so its indices and its branch are inputs of that step. Those of a write that no step
        // shows become inputs of the read.
        let is_assignment =
            value.index() + 1 == write.node.index() && matches!(self.thread.node(*value), Node::Step { .. });
        if !is_assignment {
            self.add_indices(part, write.time);
            self.add_last_fork(self.thread.control.guards(write.node), write.time);
        }
    }
}
