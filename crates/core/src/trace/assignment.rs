//! Works out which scalars of a local variable an assignment sets.
//!
//! With `var pairs: array<vec2u, 3>`, the variable has six scalars. `pairs[i] = ..` sets two of them, so in a lane
//! where `i` is 1 it sets the [`ScalarSet`] `0b001100`.

use super::step::Step;
use crate::kernel::{Access, DebugInfo, SiteId, SiteKind};
use crate::values::lanes::Lane;
use crate::values::layout::{Layout, PlacedScalar};

/// At most this many scalars of a local variable are tracked and shown, counted from its start.
pub const MAX_SCALARS: usize = 64;

/// Some of a variable's tracked scalars, with a bit for each in declaration order.
pub(super) type ScalarSet = u64;

/// The set of the first `count` scalars. For 3 it is `0b111`.
fn first_scalars(count: usize) -> ScalarSet {
    ScalarSet::MAX.unbounded_shr(MAX_SCALARS.saturating_sub(count) as u32)
}

/// The scalars of a variable that are tracked.
pub(super) fn tracked_scalars(layout: &Layout) -> Vec<PlacedScalar> {
    let mut scalars = layout.fixed_scalars();
    scalars.truncate(MAX_SCALARS);
    scalars
}

/// A site that assigns to a local variable, or to a part of one.
pub(super) struct Assignment<'t> {
    access: &'t Access,
    /// The tracked scalars of the whole variable.
    variable_scalars: Vec<PlacedScalar>,
    /// The scalars that it would set if the assigned part began at the variable's first scalar.
    part_at_start: ScalarSet,
}

impl<'t> Assignment<'t> {
    /// Returns `None` if the site is not an assignment.
    pub fn of(debug_info: &'t DebugInfo, site: SiteId) -> Option<Self> {
        let SiteKind::Assign(access) = &debug_info.sites[site].kind else { return None };
        Some(Self {
            access,
            variable_scalars: tracked_scalars(&debug_info.variables[access.variable].layout),
            part_at_start: first_scalars(access.layout.fixed_scalar_count() as usize),
        })
    }

    /// Whether an index is known only at run time, so that the scalars may differ by step and by lane.
    pub fn has_runtime_index(&self) -> bool {
        !self.access.bounds.is_empty()
    }

    /// Every scalar that the site could set, at any step and in any lane.
    pub fn may_set(&self) -> ScalarSet {
        if self.has_runtime_index() {
            first_scalars(self.variable_scalars.len())
        } else {
            self.scalars_set_at(self.access.offset)
        }
    }

    /// Calls `visit` with each lane of a step that is in bounds, and the scalars that the lane sets.
    pub fn for_each_lane(&self, step: &Step, mut visit: impl FnMut(Lane, ScalarSet)) {
        // A local variable cannot hold a runtime array.
        let runtime_array_len = 0;
        step.for_each_address(runtime_array_len, |address| visit(address.lane, self.scalars_set_at(address.offset)));
    }

    /// The scalars that are set if the assigned part begins at a byte offset.
    fn scalars_set_at(&self, offset: u32) -> ScalarSet {
        let first = self.variable_scalars.partition_point(|scalar| scalar.offset < offset);
        self.part_at_start.unbounded_shl(first as u32) & first_scalars(self.variable_scalars.len())
    }
}
