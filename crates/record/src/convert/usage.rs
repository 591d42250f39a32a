//! What one dispatch does with each of its resources.

use std::sync::Arc;

use lanescope_core::kernel::{BindingKind, Variable};
use lanescope_core::values::layout::Layout;

use super::addresses::{self, Pointers};
use super::bindings::{Usable, Used};
use super::overlaps::{self, Seen};

/// A *resource* is an index into `seen`.
pub struct Usage<'u, 'j> {
    pub usable: &'u Usable<'j>,
    /// The dispatch's own resources, and then the unions of those that overlap.
    pub seen: Vec<Seen<'j>>,
    pub bindings: Vec<Used<'u>>,
    pub pointers: Pointers,
}

impl<'u, 'j> Usage<'u, 'j> {
    /// `stored` is the journal's file of chunks.
    pub fn new(usable: &'u Usable<'j>, stored: &'j [u8]) -> Self {
        let recorded = usable.recorded;
        let mut seen = Vec::new();
        for (index, resource) in recorded.dispatch.resources.iter().enumerate() {
            seen.push(Seen::new(resource, recorded.outputs.as_ref().and_then(|outputs| outputs.get(index)), stored));
        }
        let bindings = usable.bindings();
        let pointers = addresses::follow(usable, &bindings, &seen);
        let mut usage = Self { usable, seen, bindings, pointers };
        usage.join_overlaps();
        usage
    }

    fn join_overlaps(&mut self) {
        let can_be_joined = |&resource: &usize| {
            let is_used = self.uses_of(resource).next().is_some() || self.pointers.targets.contains(&resource);
            is_used && self.uses_of(resource).all(|used| used.texels().is_none())
        };
        let candidates: Vec<usize> = (0..self.seen.len()).filter(can_be_joined).collect();
        for group in overlaps::groups(&self.seen, &candidates) {
            let Some(union) = overlaps::union(&self.seen, &group) else { continue };
            let joined = self.seen.len();
            for used in &mut self.bindings {
                if let Some(member) = used.resource
                    && group.contains(&member)
                    && let Some(part) = self.seen[member].span()
                    && let Some(whole) = union.span()
                {
                    used.resource = Some(joined);
                    used.range = Some(overlaps::within(part, whole));
                }
            }
            for set in [&mut self.pointers.targets, &mut self.pointers.holders] {
                if set.extract_if(.., |resource| group.contains(resource)).count() > 0 {
                    set.insert(joined);
                }
            }
            self.seen.push(union);
        }
    }

    pub fn uses_of(&self, resource: usize) -> impl Iterator<Item = &Used<'u>> {
        self.bindings.iter().filter(move |used| used.resource == Some(resource))
    }

    pub fn holds_counts(&self, resource: usize) -> bool {
        self.usable.recorded.dispatch.indirect == Some(resource)
    }

    /// Whether the dispatch reaches it other than through a descriptor.
    pub fn is_reached_otherwise(&self, resource: usize) -> bool {
        self.pointers.targets.contains(&resource) || self.holds_counts(resource)
    }

    pub fn is_read(&self, resource: usize) -> bool {
        self.uses_of(resource).any(Used::is_read) || self.is_reached_otherwise(resource)
    }

    /// Which of its targets a pointer is written through is known only from what has changed.
    pub fn is_written(&self, resource: usize) -> bool {
        let writes_through_pointers = self.usable.read.kernel.pointer_accesses.iter().any(|access| access.writes);
        self.uses_of(resource).any(Used::is_written)
            || (self.pointers.targets.contains(&resource)
                && writes_through_pointers
                && self.seen[resource].has_changed())
    }

    /// Whether a descriptor binds its bytes as they are, with no texels to convert.
    pub fn is_bound_as_bytes(&self, resource: usize) -> bool {
        self.uses_of(resource).any(|used| used.texels().is_none_or(|texels| texels.are_plain()))
    }

    pub fn is_only_uniform(&self, resource: usize) -> bool {
        self.uses_of(resource).all(|used| used.declared.kind == BindingKind::Uniform)
    }

    /// The declaration that a new buffer for it is named after.
    pub fn declaration(&self, resource: usize) -> Option<&'u Variable> {
        self.uses_of(resource).next()?.variables.first().copied()
    }

    /// The type that a scenario gives a new buffer for it, if that is certain.
    pub fn first_type(&self, resource: usize) -> Option<Arc<Layout>> {
        let layout = &self.declaration(resource)?.layout;
        let has_one_type = self.types_of(resource).into_iter().all(|other| other == layout);
        let is_whole = self.uses_of(resource).all(|used| used.range.is_none());
        if has_one_type && is_whole { Some(layout.clone()) } else { None }
    }

    /// The types in which the kernel sees it.
    pub fn types_of(&self, resource: usize) -> Vec<&'u Arc<Layout>> {
        let variables = self.uses_of(resource).flat_map(|used| &used.variables);
        let mut types: Vec<_> = variables.map(|variable| &variable.layout).collect();
        if self.pointers.targets.contains(&resource) {
            types.extend(self.usable.read.kernel.pointer_accesses.iter().map(|access| &access.buffer_layout));
        }
        types
    }
}
