//! Keeps track of which buffers hold the addresses of which, as a scenario goes from pass to pass.
//!
//! A buffer may be named here before it is created, so buffers go by name. A pointer that `set` or a transfer replaces
//! is forgotten. Otherwise each of a thousand passes would get code for the buffers of all those before it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use super::recorded_addresses::ADDRESS_BYTES;
use crate::kernel::Position;
use crate::scenario::contents::PlacedAddress;
use crate::scenario::json::{JsonNode, Property};
use crate::scenario::model::ResourceId;
use crate::values::scalar::WORD_BYTES;

/// An index into [`AddressBook::targets`].
pub type TargetId = usize;

/// A buffer whose address the scenario gives.
#[derive(Clone)]
pub struct Target {
    pub name: String,
    /// The first place that names it.
    pub node: JsonNode,
}

/// An address that is written out in the first contents of a buffer.
pub struct FirstAddress {
    pub holder: ResourceId,
    pub address: PlacedAddress,
}

#[derive(Default)]
pub struct AddressBook<'a> {
    /// Every buffer that has been pointed to so far.
    pub targets: Vec<Target>,
    target_ids: HashMap<String, TargetId>,
    holders: HashMap<String, Holder>,
    /// These are still to be written into their buffers.
    pub to_write: Vec<FirstAddress>,
    /// The buffers whose first contents still have their recorded addresses.
    pub to_relocate: Vec<ResourceId>,
    /// The properties of `set` and `for` whose buffers have not been created yet.
    pub waiting_writes: Vec<&'a Property>,
}

/// A pointer, by its byte offset in the buffer that holds it.
#[derive(Clone, Copy)]
pub struct HeldPointer {
    pub offset: u32,
    pub target: TargetId,
}

/// The pointers in one buffer.
#[derive(Default)]
pub struct Holder {
    /// These count for every pass, whatever is written over them.
    lasting: Vec<HeldPointer>,
    /// By byte offset, those that count until they are replaced.
    current: BTreeMap<u32, TargetId>,
    /// The results of [`Self::targets_at`] since the last change.
    answers: Vec<(Option<Position>, BTreeSet<TargetId>)>,
}

impl AddressBook<'_> {
    pub fn target(&mut self, name: &str, node: &JsonNode) -> TargetId {
        if let Some(&id) = self.target_ids.get(name) {
            return id;
        }
        self.target_ids.insert(name.into(), self.targets.len());
        self.targets.push(Target { name: name.into(), node: node.clone() });
        self.targets.len() - 1
    }

    pub fn is_target(&self, name: &str) -> bool {
        self.target_ids.contains_key(name)
    }

    pub fn has_holder(&self, name: &str) -> bool {
        self.holders.contains_key(name)
    }

    pub fn holder(&mut self, name: &str) -> &mut Holder {
        self.holders.entry(name.into()).or_default()
    }
}

impl Holder {
    pub fn add_lasting(&mut self, pointer: HeldPointer) {
        self.lasting.push(pointer);
        self.answers.clear();
    }

    /// Forgets the pointers that start in a range of bytes, and adds others.
    pub fn replace(&mut self, bytes: Range<u32>, pointers: &[HeldPointer]) {
        let forgotten = self.current.extract_if(bytes, |_, _| true).count();
        self.current.extend(pointers.iter().map(|pointer| (pointer.offset, pointer.target)));
        if forgotten + pointers.len() > 0 {
            self.answers.clear();
        }
    }

    /// The pointers that lie wholly in a range of bytes.
    pub fn pointers_in(&self, bytes: Range<u32>) -> Vec<HeldPointer> {
        let lasting = self.lasting.iter().copied().filter(|pointer| bytes.contains(&pointer.offset));
        let current = self.current.range(bytes.clone()).map(|(&offset, &target)| HeldPointer { offset, target });
        lasting.chain(current).filter(|pointer| pointer.offset + ADDRESS_BYTES as u32 <= bytes.end).collect()
    }

    /// The targets of the pointers that have a word at a position, or with `None` of all pointers.
    pub fn targets_at(&mut self, position: Option<&Position>) -> &BTreeSet<TargetId> {
        let known = self.answers.iter().position(|(asked, _)| asked.as_ref() == position);
        let index = known.unwrap_or_else(|| {
            let mut targets = BTreeSet::new();
            for HeldPointer { offset, target } in self.pointers_in(0..u32::MAX) {
                if position.is_none_or(|position| position.can_be(offset) || position.can_be(offset + WORD_BYTES)) {
                    targets.insert(target);
                }
            }
            self.answers.push((position.cloned(), targets));
            self.answers.len() - 1
        });
        &self.answers[index].1
    }
}
