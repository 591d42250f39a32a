//! Finds the buffers that a dispatch's pointers lead to.
//!
//! The layer takes every 64-bit value for a possible address. Here the kernel's code says which buffers it loads
//! addresses from, so that other data is not mistaken for them.

use std::collections::BTreeSet;

use lanescope_core::kernel::{BindingKind, PointerHolder};
use lanescope_core::values::scalar::{Scalar, ScalarKind};

use super::bindings::{Usable, Used};
use super::data::Data;
use super::overlaps::Seen;

/// Both sets hold indices of the dispatch's resources.
#[derive(Default)]
pub struct Pointers {
    pub targets: BTreeSet<usize>,
    pub holders: BTreeSet<usize>,
}

/// The one of the candidates that an address points into. Of several ranges of one buffer, that is the whole.
pub fn target_of(seen: &[Seen], candidates: impl Iterator<Item = usize>, address: u64) -> Option<usize> {
    let contains = |&index: &usize| {
        let Seen { address: start, before, .. } = &seen[index];
        start.is_some_and(|start| (start..start + before.len() as u64).contains(&address))
    };
    candidates.filter(contains).max_by_key(|&index| seen[index].before.len())
}

pub fn follow(usable: &Usable, bindings: &[Used], seen: &[Seen]) -> Pointers {
    let mut pointers = Pointers::default();
    let sources = &usable.read.pointer_sources;
    let dispatch = &usable.recorded.dispatch;
    if usable.read.kernel.pointer_accesses.is_empty() {
        return pointers;
    }
    let targets_in = |data: &Data| -> BTreeSet<usize> {
        data.wide_values().filter_map(|value| target_of(seen, 0..seen.len(), value)).collect()
    };

    let mut pending = Vec::new();
    for used in bindings {
        let holds = |holder| matches!(holder, PointerHolder::Buffer(id) if used.declared.variables.contains(&id));
        let is_wide = |scalar: Scalar| scalar.bits == 64 && scalar.kind != ScalarKind::Float;
        let may_hold = sources.iter().any(|source| holds(source.holder))
            || used.variables.iter().any(|variable| variable.layout.any_scalar(&is_wide));
        if used.declared.kind == BindingKind::PushConstants {
            pointers.targets.extend(targets_in(&Data::of_bytes(&dispatch.push_constants)));
        } else if may_hold {
            pending.extend(used.resource);
        }
    }

    let targets_hold_pointers = sources.iter().any(|source| matches!(source.holder, PointerHolder::Pointee(_)));
    let mut scanned = BTreeSet::new();
    loop {
        if targets_hold_pointers {
            pending.extend(pointers.targets.difference(&scanned));
        }
        if pending.is_empty() {
            return pointers;
        }
        for holder in pending.drain(..).filter(|&holder| scanned.insert(holder)) {
            let targets = targets_in(&seen[holder].before);
            if !targets.is_empty() {
                pointers.holders.insert(holder);
            }
            pointers.targets.extend(targets);
        }
    }
}
