//! The finding for wrong values that no kernel wrote.

use std::collections::BTreeSet;

use super::writes::{KernelSite, WatchedBuffer, bytes_of_value, store_witness};
use crate::base::error::counted;
use crate::kernel::SiteId;
use crate::scenario::{PassId, ResourceId};
use crate::trace::{Finding, FindingKind, Severity, Trace, Witness};
use crate::values::layout::Layout;

/// A finding shows this many of the lines that write the rest of its buffer.
const MAX_WITNESSES: usize = 3;

/// The wrong values of one buffer that have no writer.
pub struct Unwritten<'a> {
    trace: &'a Trace,
    watched: &'a WatchedBuffer,
    pub buffer: ResourceId,
    /// Their byte offsets in rising order. There is at least one.
    pub offsets: Vec<u32>,
}

/// A pass that writes some of the unwritten values when it gets one more workgroup along an axis.
pub struct ShortDispatch {
    pub pass: PassId,
    pub axis: usize,
    /// How many of the values it then writes.
    pub gained: usize,
}

impl<'a> Unwritten<'a> {
    /// Those of a buffer's `wrong` values that the run of `trace` did not write, if there are any.
    pub fn among(trace: &'a Trace, buffer: ResourceId, watched: &'a WatchedBuffer, wrong: &[u32]) -> Option<Self> {
        let layout = &trace.resources[buffer].layout;
        let offsets: Vec<u32> =
            wrong.iter().copied().filter(|&offset| !watched.is_written(bytes_of_value(layout, offset))).collect();
        if offsets.is_empty() { None } else { Some(Self { trace, watched, buffer, offsets }) }
    }

    /// How many of the values are different at the end of another run.
    pub fn changed_in(&self, other: &Trace) -> usize {
        let is_changed = |offset: &&u32| {
            let bytes = bytes_of_value(&self.trace.resources[self.buffer].layout, **offset);
            let bytes = bytes.start as usize..bytes.end as usize;
            self.trace.output(self.buffer).get(bytes.clone()) != other.output(self.buffer).get(bytes)
        };
        self.offsets.iter().filter(is_changed).count()
    }

    /// The passes whose code can write the buffer.
    pub fn writing_passes(&self) -> Vec<PassId> {
        (0..self.trace.passes.len()).map(PassId::new).filter(|&pass| self.stores_of(pass).next().is_some()).collect()
    }

    /// The sites of a pass that write the buffer if they run.
    fn stores_of(&self, pass: PassId) -> impl Iterator<Item = SiteId> {
        let sites = (0..).map(SiteId).zip(&self.trace.debug_info(pass).sites);
        sites.filter_map(move |(id, site)| {
            (self.trace.passes[pass].resource(site.kind.writes()?.variable) == Some(self.buffer)).then_some(id)
        })
    }

    pub fn finding(&self, short_dispatch: Option<&ShortDispatch>) -> Finding {
        let name = &self.trace.resources[self.buffer].name;
        let headline = match self.offsets[..] {
            [only] => format!("`{}` is never written", self.name_of(only)),
            _ => format!("{} of `{name}` are never written: {}", counted(self.offsets.len(), self.noun()), self.list()),
        };

        let mut witnesses = self.witnesses();
        let lines: BTreeSet<_> = witnesses.iter().map(Witness::source_line).collect();
        witnesses.truncate(MAX_WITNESSES);

        let mut why =
            "An output that no thread writes keeps what it held before, which is not what is expected.".to_owned();
        let fix = if let Some(short) = short_dispatch {
            why = format!("The dispatch is too small. {}", self.describe_dispatch(short));
            "Dispatch more workgroups. If their number comes from a division, round it up.".to_owned()
        } else if witnesses.is_empty() {
            format!("No pass has code that writes `{name}`. Check which buffer is bound to the kernel's output.")
        } else {
            "Check the index of the store, the conditions around it, and the number of workgroups.".to_owned()
        };
        Finding {
            kind: FindingKind::UnwrittenOutput,
            severity: Severity::Warning,
            message: headline.clone(),
            headline,
            why,
            fix,
            passes: Finding::passes_of(&witnesses),
            witnesses,
            lines: lines.into_iter().collect(),
            count: 1,
            simulated: false,
            made_up_inputs: BTreeSet::new(),
            rule: None,
        }
    }

    fn name_of(&self, offset: u32) -> String {
        let resource = &self.trace.resources[self.buffer];
        resource.layout.scalar_name(&resource.name, offset)
    }

    /// Scalars are what is counted, and those are the elements only of a plain array.
    fn noun(&self) -> &'static str {
        match self.trace.resources[self.buffer].layout.main_array() {
            Some(array) if matches!(*array.list.element, Layout::Scalar(_)) => "element",
            _ => "value",
        }
    }

    /// "`a[4]` to `a[9]`" if nothing between them was written, and otherwise "`a[1]`, `a[3]`, … `a[9]`".
    fn list(&self) -> String {
        let quoted = |offset: u32| format!("`{}`", self.name_of(offset));
        match self.offsets[..] {
            [first, _, .., last] if !self.watched.is_written(first..last) => {
                format!("{} to {}", quoted(first), quoted(last))
            }
            [first, second, _, .., last] => format!("{}, {}, … {}", quoted(first), quoted(second), quoted(last)),
            _ => self.offsets.iter().map(|&offset| quoted(offset)).collect::<Vec<_>>().join(", "),
        }
    }

    /// A witness for each line that can write the buffer. The lines that did come first.
    fn witnesses(&self) -> Vec<Witness> {
        let mut witnesses = Vec::new();
        let mut writes: Vec<_> = self.watched.sites.values().collect();
        writes.sort_by_key(|write| std::cmp::Reverse(write.offset));
        for write in writes {
            let action = format!("writes `{}`, the highest on this line", self.name_of(write.offset));
            witnesses.push(write.witness(self.trace, &action));
        }

        let mut seen: BTreeSet<KernelSite> = self.watched.sites.keys().copied().collect();
        for pass in self.writing_passes() {
            for site in self.stores_of(pass) {
                if seen.insert(KernelSite { kernel: self.trace.passes[pass].kernel, site }) {
                    let label = "this line writes nothing in this run".to_owned();
                    witnesses.push(store_witness(self.trace.debug_info(pass), site, label, None));
                }
            }
        }

        let mut lines = BTreeSet::new();
        witnesses.retain(|witness| lines.insert(witness.source_line()));
        witnesses
    }

    fn describe_dispatch(&self, short: &ShortDispatch) -> String {
        let pass = &self.trace.passes[short.pass];
        let subject = if self.trace.passes.len() > 1 { format!("Pass {}", short.pass) } else { "It".to_owned() };
        let workgroups = match pass.workgroups {
            [count, 1, 1] => counted(count, "workgroup"),
            [x, y, z] => format!("{x}×{y}×{z} workgroups"),
        };
        let threads = counted(self.trace.debug_info(short.pass).threads(), "thread");
        let gained = match self.offsets.len() {
            1 => "it".to_owned(),
            all if all == short.gained => "all of them".to_owned(),
            _ => format!("{} of them", short.gained),
        };
        let axis = ["x", "y", "z"][short.axis];
        format!("{subject} has {workgroups} of {threads}, and one more along {axis} would write {gained}.")
    }
}
