//! Watches a whole run for the stores and atomics on some values of its buffers.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use crate::analysis::findings::witness;
use crate::analysis::observer::{Context, MemoryAccess, Watcher, WaveStep};
use crate::analysis::spans::{Mention, access_span};
use crate::base::progress::Progress;
use crate::kernel::{DebugInfo, SiteId};
use crate::scenario::{ResourceId, WrongValues};
use crate::trace::{Moment, Trace, Witness};
use crate::values::lanes::LaneMask;
use crate::values::layout::Layout;
use crate::values::scalar::WORD_BYTES;

/// The flags of a byte: it is part of a value that is asked about, and a kernel has written it.
const WANTED: u8 = 1;
const WRITTEN: u8 = 2;

/// The watcher looks at its limit, and at whether the user has cancelled, once in this many steps.
const STEPS_BETWEEN_CHECKS: u64 = 1024;

/// One lane's store or atomic.
#[derive(Clone, Copy)]
pub struct Write {
    pub site: SiteId,
    pub moment: Moment,
    /// The byte offset in the buffer.
    pub offset: u32,
}

impl Write {
    /// A witness that says "lane 3 of wave 1", and then `action`.
    pub fn witness(&self, trace: &Trace, action: &str) -> Witness {
        let Moment { pass, workgroup, wave, lanes, .. } = self.moment;
        let mut label = format!("{} of wave {wave}", lanes.in_words());
        if workgroup > 0 {
            label += &format!(" in workgroup {}", trace.passes[pass].workgroup_name(workgroup));
        }
        store_witness(trace.debug_info(pass), self.site, format!("{label} {action}"), Some(self.moment))
    }
}

/// A witness that marks what a site writes.
pub fn store_witness(debug_info: &DebugInfo, site: SiteId, label: String, moment: Option<Moment>) -> Witness {
    let site = &debug_info.sites[site];
    let span = site.kind.writes().and_then(|access| access_span(debug_info, site.at, access.variable, Mention::Write));
    Witness { span, ..witness(debug_info, site.at, label, moment) }
}

/// All the writes to one byte.
#[derive(Clone)]
pub struct Writes {
    pub last: Write,
    pub count: u64,
    /// From the lowest workgroup that made one to the highest.
    pub workgroups: RangeInclusive<u32>,
}

/// What the kernels have done to one buffer.
pub struct WatchedBuffer {
    /// For each byte, its flags.
    flags: Vec<u8>,
    /// The writes to the lowest wanted byte that has any.
    pub lowest: Option<Writes>,
    /// For each site that wrote to the buffer, its write to the highest address. The kernel's position is in the key.
    pub sites: BTreeMap<KernelSite, Write>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct KernelSite {
    pub kernel: usize,
    pub site: SiteId,
}

impl WatchedBuffer {
    /// Whether a kernel wrote any of some bytes.
    pub fn is_written(&self, bytes: Range<u32>) -> bool {
        self.flags.iter().take(bytes.end as usize).skip(bytes.start as usize).any(|flags| flags & WRITTEN != 0)
    }

    fn add(&mut self, write: Write, size: u32) {
        let mut lowest_wanted = None;
        for byte in (write.offset..write.offset + size).rev() {
            let Some(flags) = self.flags.get_mut(byte as usize) else { continue };
            *flags |= WRITTEN;
            if *flags & WANTED != 0 {
                lowest_wanted = Some(byte);
            }
        }
        let Some(offset) = lowest_wanted else { return };

        let last = Write { offset, ..write };
        let workgroup = write.moment.workgroup;
        match &mut self.lowest {
            Some(writes) if writes.last.offset < offset => {}
            Some(writes) if writes.last.offset == offset => {
                writes.last = last;
                writes.count += 1;
                writes.workgroups = workgroup.min(*writes.workgroups.start())..=workgroup.max(*writes.workgroups.end());
            }
            _ => self.lowest = Some(Writes { last, count: 1, workgroups: workgroup..=workgroup }),
        }
    }
}

/// The bytes of the value at an offset. A Slang test may print padding, which it does in words.
pub fn bytes_of_value(layout: &Layout, offset: u32) -> Range<u32> {
    offset..offset + layout.scalar_at(offset).map_or(WORD_BYTES, |scalar| scalar.bytes())
}

pub struct WriteWatcher {
    pub buffers: BTreeMap<ResourceId, WatchedBuffer>,
    /// The steps of the run so far.
    pub steps: u64,
    /// The watcher cancels its run after this many steps.
    pub max_steps: u64,
    /// Writes from this access on are ignored.
    pub until: Option<Moment>,
    has_ended: bool,
    /// The handle to give to the watched run.
    pub run: Progress,
    /// The handle of the job that the run is part of.
    job: Progress,
}

impl WriteWatcher {
    /// `trace` is of any run of the scenario, and gives the types and sizes of its buffers.
    pub fn new(trace: &Trace, wanted: &WrongValues, job: &Progress) -> Self {
        let mut buffers = BTreeMap::new();
        for (&buffer, offsets) in wanted {
            let mut flags = vec![0; trace.output(buffer).len()];
            for byte in offsets.iter().flat_map(|&offset| bytes_of_value(&trace.resources[buffer].layout, offset)) {
                if let Some(flags) = flags.get_mut(byte as usize) {
                    *flags = WANTED;
                }
            }
            buffers.insert(buffer, WatchedBuffer { flags, lowest: None, sites: BTreeMap::new() });
        }
        Self {
            buffers,
            steps: 0,
            max_steps: u64::MAX,
            until: None,
            has_ended: false,
            run: Progress::default(),
            job: job.clone(),
        }
    }
}

impl Watcher for WriteWatcher {
    fn step(&mut self, _: &Context, _: SiteId, _: WaveStep) {
        self.steps += 1;
        if self.steps.is_multiple_of(STEPS_BETWEEN_CHECKS) && (self.steps > self.max_steps || self.job.check().is_err())
        {
            self.run.cancel();
        }
    }

    fn memory_access(&mut self, context: &Context, event: &MemoryAccess) {
        let moment = context.moment(event.step);
        self.has_ended |= self.until.is_some_and(|until| until == Moment { lanes: until.lanes, ..moment });
        if self.has_ended {
            return;
        }
        let pass = context.pass.pass;
        let Some(access) = context.pass.debug_info.sites[event.site].kind.writes() else { return };
        let Some(buffer) = pass.resource(access.variable).and_then(|id| self.buffers.get_mut(&id)) else { return };

        let scalars = access.layout.fixed_scalars();
        let mut highest: Option<Write> = None;
        for lane in (event.step.active & !event.failed).lanes() {
            let Some(address) = event.addresses.of(lane) else { continue };
            let moment = Moment { lanes: LaneMask::only(lane), ..moment };
            for placed in &scalars {
                let write = Write { site: event.site, moment, offset: address.offset + placed.offset };
                buffer.add(write, placed.scalar.bytes());
                if highest.is_none_or(|highest| highest.offset <= write.offset) {
                    highest = Some(write);
                }
            }
        }
        if let Some(write) = highest {
            let kept = buffer.sites.entry(KernelSite { kernel: pass.kernel, site: event.site }).or_insert(write);
            if kept.offset <= write.offset {
                *kept = write;
            }
        }
    }
}
