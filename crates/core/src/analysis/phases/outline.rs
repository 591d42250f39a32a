//! Divides the sites of a kernel into phases.
//!
//! Sites are in program order, so a phase is a range of them. Each outermost loop is a phase, and so is each call that
//! does more than compute within a lane. The statements between are divided at barriers and at comments. A call that
//! is most of the run would say nothing, so its own statements are divided instead.

use std::ops::Range;

use super::names::Namer;
use crate::analysis::profile::Profile;
use crate::kernel::{DebugInfo, FrameId, Loop, Site, SiteId, SiteKind, VariableId};
use crate::trace::Trace;

/// A call or a loop with more than this fraction of its kernel's steps is divided.
const MAIN_SHARE: f64 = 0.6;
/// A call stays whole if it would have more parts than this, since their names would have no room.
const MAX_PARTS_OF_CALL: usize = 16;

pub(super) struct Outline {
    pub phases: Vec<Phase>,
    /// For each site, an index into `phases`.
    pub phase_of_site: Vec<usize>,
    pub main_loop: Option<MainLoop>,
}

pub(super) struct Phase {
    pub name: String,
}

/// The loop that has most of a kernel's steps.
pub(super) struct MainLoop {
    pub phase: usize,
    pub counter: VariableId,
    pub counter_name: String,
}

/// Sites that follow each other, and what they are in the source.
pub(super) struct Part<'k> {
    pub sites: Range<usize>,
    /// The function call whose statements they are.
    pub frame: FrameId,
    pub kind: PartKind<'k>,
}

#[derive(Clone, Copy)]
pub(super) enum PartKind<'k> {
    Statements,
    Loop(&'k Loop),
    Call(FrameId),
}

/// The fraction of a kernel's steps that are at some of its sites.
type Share<'a> = &'a dyn Fn(&Range<SiteId>) -> f64;

impl Outline {
    pub fn of_kernel(trace: &Trace, profile: &Profile, kernel: usize) -> Self {
        let debug_info = &trace.kernels[kernel];
        Self::new(debug_info, Namer::new(debug_info, &trace.about.guide.notes), &|sites| profile.share(kernel, sites))
    }

    pub fn new(kernel: &DebugInfo, namer: Namer, share: Share) -> Self {
        let mut divider = Divider { kernel, namer, share, parts: Vec::new() };
        divider.divide(0..kernel.sites.len(), FrameId(0));

        let mut outline = Self { phases: Vec::new(), phase_of_site: Vec::new(), main_loop: None };
        for part in &divider.parts {
            // A part with no name, such as a barrier on its own, joins the phase before it, or else the first.
            outline.phases.extend(divider.namer.name(part).map(|name| Phase { name }));
            let phase = outline.phases.len().saturating_sub(1);
            outline.phase_of_site.resize(part.sites.end, phase);

            if let PartKind::Loop(repeated) = part.kind
                && divider.is_main(&part.sites)
                && let Some(counter) = divider.namer.counter(repeated, part.frame)
            {
                let counter_name = kernel.variables[counter].name.clone();
                outline.main_loop = Some(MainLoop { phase, counter, counter_name });
            }
        }
        if outline.phases.is_empty() {
            outline.phases.push(Phase { name: kernel.entry.clone() });
        }
        outline
    }
}

struct Divider<'k> {
    kernel: &'k DebugInfo,
    namer: Namer<'k>,
    share: Share<'k>,
    /// They cover the sites that have been divided so far, in order.
    parts: Vec<Part<'k>>,
}

impl<'k> Divider<'k> {
    /// Adds the parts of some sites, which are in `frame` or in the functions that it calls.
    fn divide(&mut self, sites: Range<usize>, frame: FrameId) {
        let mut statements_start = sites.start;
        let mut next = sites.start;
        while next < sites.end {
            let Some(mut part) = self.loop_or_call(next..sites.end, frame) else {
                next += 1;
                continue;
            };
            next = part.sites.end;
            if let PartKind::Call(callee) = part.kind {
                if !self.is_substantial(&part.sites) {
                    continue;
                }
                if self.is_main(&part.sites) {
                    let known = self.parts.len();
                    self.add_statements(statements_start..part.sites.start, frame);
                    self.divide(part.sites.clone(), callee);
                    if self.parts.len() - known <= MAX_PARTS_OF_CALL {
                        statements_start = next;
                        continue;
                    }
                    self.parts.truncate(known);
                }
            }
            self.widen_to_line(&mut part, statements_start..sites.end);
            self.add_statements(statements_start..part.sites.start, frame);
            next = part.sites.end;
            statements_start = next;
            self.parts.push(part);
        }
        self.add_statements(statements_start..sites.end, frame);
    }

    /// The longest loop or call that starts at the first of some sites.
    fn loop_or_call(&self, sites: Range<usize>, frame: FrameId) -> Option<Part<'k>> {
        let kernel = self.kernel;
        let callee = self.callee_of(&kernel.sites[sites.start], frame);
        let in_call = |site: &&Site| callee.is_some() && self.callee_of(site, frame) == callee;
        let call_end = sites.start + kernel.sites[sites.clone()].iter().take_while(in_call).count();

        let starting = kernel.loops.iter().filter(|repeated| repeated.sites.start.index() == sites.start);
        if let Some(outermost) = starting.max_by_key(|repeated| repeated.sites.end)
            && outermost.sites.end.index() > call_end
        {
            let end = outermost.sites.end.index().min(sites.end);
            return Some(Part { sites: sites.start..end, frame, kind: PartKind::Loop(outermost) });
        }
        Some(Part { sites: sites.start..call_end, frame, kind: PartKind::Call(callee?) })
    }

    /// The function that `frame` calls and that a site is in, however deeply, or is the call of.
    fn callee_of(&self, site: &Site, frame: FrameId) -> Option<FrameId> {
        let innermost = if let SiteKind::Call(callee) = site.kind { callee } else { site.frame };
        let frames = &self.kernel.frames;
        self.kernel.stack(innermost).find(|&inner| frames[inner].caller.is_some_and(|caller| caller.frame == frame))
    }

    fn is_substantial(&self, sites: &Range<usize>) -> bool {
        let reaches_other_lanes =
            |site: &Site| site.kind.writes().is_some() || matches!(site.kind, SiteKind::Wave(_) | SiteKind::Barrier(_));
        let has_loop = self.kernel.loops.iter().any(|repeated| sites.contains(&repeated.sites.start.index()));
        has_loop || self.kernel.sites[sites.clone()].iter().any(reaches_other_lanes)
    }

    fn is_main(&self, sites: &Range<usize>) -> bool {
        (self.share)(&(SiteId::new(sites.start)..SiteId::new(sites.end))) > MAIN_SHARE
    }

    /// Gives a loop the start of its counter, and a call its arguments and its result, which are on the same line.
    fn widen_to_line(&self, part: &mut Part, within: Range<usize>) {
        let sites = &self.kernel.sites;
        let line = match part.kind {
            PartKind::Loop(repeated) => Some(repeated.at),
            PartKind::Call(callee) => self.kernel.frames[callee].caller.map(|caller| caller.at),
            PartKind::Statements => None,
        };
        let belongs = |index: &usize| {
            Some(sites[*index].at) == line && self.loop_or_call(*index..within.end, part.frame).is_none()
        };
        let before = (within.start..part.sites.start).rev().take_while(belongs).count();
        let after = (part.sites.end..within.end).take_while(belongs).count();
        part.sites = part.sites.start - before..part.sites.end + after;
    }

    /// Adds statements. A new part starts after each barrier, and at each line that has a comment above it.
    fn add_statements(&mut self, sites: Range<usize>, frame: FrameId) {
        let mut start = sites.start;
        let mut last_line = None;
        for index in sites.clone() {
            let site = &self.kernel.sites[index];
            if site.frame != frame {
                continue;
            }
            let is_new_line = last_line < Some(site.at);
            last_line = last_line.max(Some(site.at));
            if index == start {
                continue;
            }
            let follows_barrier = self.kernel.sites[index - 1].kind.is_workgroup_barrier();
            if follows_barrier || (is_new_line && self.namer.heading(site.at).is_some()) {
                self.parts.push(Part { sites: start..index, frame, kind: PartKind::Statements });
                start = index;
            }
        }
        if start < sites.end {
            self.parts.push(Part { sites: start..sites.end, frame, kind: PartKind::Statements });
        }
    }
}
