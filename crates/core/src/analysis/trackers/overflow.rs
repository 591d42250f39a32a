//! Reports a sum or a product that wrapped, if it led to an index out of bounds or to a wrong output.
//!
//! Wrapping is defined, and hashes live on it, so it is no finding by itself. `sim::interpreter::wraps` says which
//! results are followed. This check remembers which words of the buffers they end up in, from one pass to the next.

use std::collections::HashMap;

use crate::analysis::checks::sink_witness;
use crate::analysis::findings::{Description, FindingKey, Findings};
use crate::analysis::observer::{
    Context, LoadedScalar, MemoryAccess, OUT_OF_BOUNDS, TaintCause, TaintSink, TaintSource, TaintedUse, Tracker,
    Tracking,
};
use crate::kernel::{AtomicOp, SiteKind};
use crate::scenario::{BufferOffset, ResourceId, Scenario, Verdict};
use crate::trace::{FindingKind, Severity, Witness};
use crate::values::lanes::LaneMask;
use crate::values::scalar::{ScalarKind, WORD_BYTES};

/// An index that is less than this below zero is an ordinary mistake, which `out-of-bounds` tells well enough.
const MAX_PLAIN_UNDERRUN: u32 = 1 << 24;

#[derive(Default)]
pub struct OverflowCheck {
    /// One for each line that wraps and each line that stores the result.
    flows: Vec<Flow>,
    /// For each buffer and each of its words, the position in `flows` of what it holds.
    words: HashMap<ResourceId, Vec<Option<u32>>>,
    /// The byte offsets of the lanes in the latest write to a buffer.
    offsets: Vec<u32>,
}

/// The first time that a line wrapped.
#[derive(Clone)]
struct Wrap {
    key: FindingKey,
    /// Such as "`65536 * 65536` wraps to 0".
    text: String,
    witness: Witness,
    is_right_as_signed: bool,
}

/// A wrapped value on its way into a buffer.
struct Flow {
    wrap: Wrap,
    key_of_store: FindingKey,
    store: Witness,
}

impl Tracker for OverflowCheck {
    fn tracking(&self) -> Tracking {
        Tracking::Wrapped
    }

    fn memory_access(&mut self, context: &Context, event: &MemoryAccess) {
        let kind = &context.pass.debug_info.sites[event.site].kind;
        let Some(access) = kind.writes() else { return };
        let Some(buffer) = context.pass.pass.resource(access.variable) else { return };
        self.offsets.clear();
        self.offsets.extend(event.addresses.offsets);

        let keeps_old_value =
            matches!(kind, SiteKind::Atomic(atomic, _) if !matches!(atomic.op, AtomicOp::Store | AtomicOp::Exchange));
        if !keeps_old_value && let Some(words) = self.words.get_mut(&buffer) {
            for address in event.step.active.lanes().filter_map(|lane| event.addresses.of(lane)) {
                let count = access.layout.size().div_ceil(WORD_BYTES.into()) as usize;
                for word in words.iter_mut().skip((address.offset / WORD_BYTES) as usize).take(count) {
                    *word = None;
                }
            }
        }
    }

    fn pick_load(&mut self, context: &Context, load: &LoadedScalar) -> Option<usize> {
        if self.flows.is_empty() {
            return None;
        }
        self.flow_into(context.pass.pass.resource(load.variable)?, load.offset?)
    }

    fn tainted_use(&mut self, context: &mut Context, event: &TaintedUse) {
        match event.sink {
            TaintSink::BadAddress(_) => self.report_bad_index(context, event),
            TaintSink::Stored { buffer, offset } => {
                if let Some(buffer) = context.pass.pass.resource(buffer) {
                    self.remember_store(context, event, buffer, offset);
                }
            }
            TaintSink::Address(_) | TaintSink::Branch => {}
        }
    }
}

impl OverflowCheck {
    /// Reports each line whose wrapped results end up in more wrong outputs than right ones. If most are right, the
    /// wrapping is meant.
    pub fn report_wrong_outputs(&self, findings: &mut Findings, scenario: &Scenario, verdict: &Verdict) {
        let mut wrong: HashMap<FindingKey, usize> = HashMap::new();
        let mut first_flows = Vec::new();
        for mismatch in &verdict.mismatches {
            let Some(flow) = self.flow_into(mismatch.resource, mismatch.offset) else { continue };
            let count = wrong.entry(self.flows[flow].wrap.key).or_default();
            if *count == 0 {
                first_flows.push((&self.flows[flow], mismatch));
            }
            *count += 1;
        }

        let mut right: HashMap<FindingKey, usize> = HashMap::new();
        // Once the list of mismatches is cut, a value that is not in it need not be right.
        if !wrong.is_empty() && verdict.wrong == verdict.mismatches.len() {
            scenario.for_each_expected_place(|BufferOffset { buffer, offset }| {
                if let Some(flow) = self.flow_into(buffer, offset)
                    && verdict.mismatch(buffer, offset).is_none()
                {
                    *right.entry(self.flows[flow].wrap.key).or_default() += 1;
                }
            });
        }

        for (Flow { wrap, store, .. }, mismatch) in first_flows {
            if right.get(&wrap.key).is_none_or(|right| *right <= wrong[&wrap.key]) && !findings.contains(&wrap.key) {
                let buffer = &scenario.resources[mismatch.resource];
                let element = buffer.layout.scalar_name(&buffer.name, mismatch.offset);
                findings.add(wrap.key, describe(wrap, &format!("`{element}` is wrong"), store.clone()));
            }
        }
    }

    fn flow_into(&self, buffer: ResourceId, offset: u32) -> Option<usize> {
        let flow = (*self.words.get(&buffer)?.get((offset / WORD_BYTES) as usize)?)?;
        Some(flow as usize)
    }

    fn report_bad_index(&self, context: &mut Context, event: &TaintedUse) {
        let Some(wrap) = self.wrap_of(context, event.source) else { return };
        let is_near_zero = (event.value.bits as u32).cast_signed().unsigned_abs() < MAX_PLAIN_UNDERRUN;
        if !(wrap.is_right_as_signed && is_near_zero) {
            context
                .report(wrap.key, |context| describe(&wrap, "an index is out of bounds", sink_witness(context, event)));
        }
    }

    fn remember_store(&mut self, context: &Context, event: &TaintedUse, buffer: ResourceId, offset: u32) {
        let key_of_wrap = match &event.source.cause {
            TaintCause::Wrapped(computation) => {
                if computation.is_right_as_signed() && event.value.scalar.kind == ScalarKind::Int {
                    return;
                }
                key_of_line(context, event.source)
            }
            &TaintCause::Loaded(flow) => self.flows[flow].wrap.key,
            _ => return,
        };
        let key_of_store = context.key(FindingKind::IntegerOverflow, [event.location; 2]);
        let known =
            self.flows.iter().position(|flow| flow.wrap.key == key_of_wrap && flow.key_of_store == key_of_store);
        let flow = known.unwrap_or(self.flows.len());
        if known.is_none() {
            let Some(wrap) = self.wrap_of(context, event.source) else { return };
            self.flows.push(Flow { wrap, key_of_store, store: sink_witness(context, event) });
        }

        let words = self.words.entry(buffer).or_default();
        for address in event.step.active.lanes().map(|lane| self.offsets[lane.index()]) {
            if address != OUT_OF_BOUNDS {
                let word = ((address + offset) / WORD_BYTES) as usize;
                words.resize(words.len().max(word + 1), None);
                words[word] = Some(flow as u32);
            }
        }
    }

    fn wrap_of(&self, context: &Context, source: &TaintSource) -> Option<Wrap> {
        match &source.cause {
            TaintCause::Wrapped(computation) => {
                let step = source.step.with_lanes(LaneMask::only(source.step.active.lowest()?));
                let result = computation.result;
                let rest = format!("{computation}, which wraps to {result} in {}", result.scalar);
                Some(Wrap {
                    key: key_of_line(context, source),
                    text: format!("{computation} wraps to {result}"),
                    witness: context.witness(source.location, step, "compute", &rest),
                    is_right_as_signed: computation.is_right_as_signed(),
                })
            }
            &TaintCause::Loaded(flow) => Some(self.flows[flow].wrap.clone()),
            _ => None,
        }
    }
}

fn key_of_line(context: &Context, source: &TaintSource) -> FindingKey {
    context.key(FindingKind::IntegerOverflow, [source.location; 2])
}

fn describe(wrap: &Wrap, effect: &str, sink: Witness) -> Description {
    let fix = if wrap.is_right_as_signed {
        "Compute with signed integers, or test first that the result cannot go below zero or past the top."
    } else {
        "Compute in a wider type, or divide before the values grow that large."
    };
    Description {
        severity: Severity::Warning,
        subject: String::new(),
        headline: format!("{}, and {effect}", wrap.text),
        message: Some(format!("{} on line {}, and {effect}", wrap.text, wrap.witness.line)),
        why: "An integer that passes the end of its type starts again at the other end, with no error.".into(),
        fix: fix.into(),
        witnesses: vec![wrap.witness.clone(), sink],
    }
}
