//! Records a wrong run and a right one, a few workgroups at a time, until the step at which they part is among them.

use std::ops::Range;

use super::Inquiry;
use super::reruns::STEP_BUDGET;
use crate::analysis::BufferOffset;
use crate::analysis::outputs::{Earlier, WriteWatcher, Writes, find_parting};
use crate::base::error::Result;
use crate::kernel::SiteKind;
use crate::run::Options;
use crate::scenario::WrongValues;
use crate::trace::{Moment, Parting};

/// A round watches one run and records two. These are the fewest and the most rounds that a search is given.
const RUNS_IN_ROUND: u64 = 3;
const MIN_ROUNDS: u64 = 2;
const MAX_ROUNDS: u64 = 16;
/// The workgroups that have atomics on one place are recorded in batches of this many threads.
const THREADS_AT_ONCE: u32 = 8192;

/// A place in a buffer whose value differs between the runs.
struct Target {
    place: BufferOffset,
    writes: Writes,
    /// The writes are those of the wrong run. If that has none, they are those of the right run.
    is_in_wrong_run: bool,
    /// The workgroups with atomics on the place that are still to be compared. It is empty after a plain store.
    remaining: Range<u32>,
}

struct Search<'a> {
    inquiry: &'a Inquiry<'a>,
    /// The options of the right run.
    right: &'a Options,
}

/// `writes` are those of the wrong run to the place, if it has any.
pub fn find(
    inquiry: &Inquiry,
    right: &Options,
    place: BufferOffset,
    writes: Option<&Writes>,
    notes: &mut Vec<String>,
) -> Result<Option<Parting>> {
    let search = Search { inquiry, right };
    let rounds = (STEP_BUDGET / (RUNS_IN_ROUND * inquiry.watcher.steps).max(1)).clamp(MIN_ROUNDS, MAX_ROUNDS);
    let mut next = search.target(place, writes.cloned(), None)?;
    let mut found = None;
    for _ in 0..rounds {
        let Some(mut target) = next.take() else { break };
        let (parting, earlier) = search.compare(&mut target)?.unzip();
        found = parting.or(found);
        next = match earlier {
            Some(Earlier::OtherWorkgroups) | None if !target.remaining.is_empty() => Some(target),
            Some(Earlier::None | Earlier::OtherWorkgroups) => return Ok(found),
            Some(Earlier::Writer { place, before }) => {
                let writes = search.writes_to(&inquiry.options, place, Some(before))?;
                search.target(place, writes, Some(before))?
            }
            Some(Earlier::Unknown) | None => None,
        };
    }
    notes.push(match found {
        Some(_) => "the search ended at its limit, so the runs may part at an earlier step".into(),
        None => "the search ended at its limit, before it found where the runs part".into(),
    });
    Ok(found)
}

impl Search<'_> {
    /// `read` is the moment at which the wrong run reads the place, unless the place is the output.
    fn target(&self, place: BufferOffset, writes: Option<Writes>, read: Option<Moment>) -> Result<Option<Target>> {
        let is_in_wrong_run = writes.is_some();
        let writes = if is_in_wrong_run { writes } else { self.writes_to(self.right, place, None)? };
        let Some(writes) = writes.filter(|writes| read.is_none_or(|read| writes.last.moment.pass <= read.pass)) else {
            return Ok(None);
        };
        let site = &self.inquiry.trace.debug_info(writes.last.moment.pass).sites[writes.last.site];
        let is_atomic = matches!(site.kind, SiteKind::Atomic(..));
        let remaining = if is_atomic { *writes.workgroups.start()..writes.workgroups.end() + 1 } else { 0..0 };
        Ok(Some(Target { place, writes, is_in_wrong_run, remaining }))
    }

    fn writes_to(&self, options: &Options, place: BufferOffset, until: Option<Moment>) -> Result<Option<Writes>> {
        let reruns = &self.inquiry.reruns;
        let wanted = WrongValues::from([(place.buffer, vec![place.offset])]);
        let mut watcher = WriteWatcher::new(self.inquiry.trace, &wanted, &reruns.progress);
        watcher.until = until;
        reruns.watch(options, &mut watcher)?;
        Ok(watcher.buffers.remove(&place.buffer).and_then(|buffer| buffer.lowest))
    }

    /// Records the workgroup that wrote a target, or the next batch of those that have atomics on it.
    fn compare(&self, target: &mut Target) -> Result<Option<(Parting, Earlier)>> {
        let moment = target.writes.last.moment;
        let mut workgroups = moment.workgroup..moment.workgroup + 1;
        let mut write = if target.is_in_wrong_run { Some(moment) } else { None };
        if !target.remaining.is_empty() {
            let batch = THREADS_AT_ONCE / self.inquiry.trace.debug_info(moment.pass).threads();
            workgroups = target.remaining.start..target.remaining.end.min(target.remaining.start + batch);
            target.remaining.start = workgroups.end;
            write = None;
        }
        let wrong = self.inquiry.reruns.record(&self.inquiry.options, workgroups.clone())?;
        let right = self.inquiry.reruns.record(self.right, workgroups)?;
        Ok(find_parting([&wrong, &right], target.place, moment.pass, write))
    }
}
