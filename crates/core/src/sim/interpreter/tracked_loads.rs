//! Taints the loaded values that a tracker picks, and those of buffers that nobody has written.

use super::Interpreter;
use super::addresses::Offsets;
use crate::analysis::{LoadedScalar, TaintCause, Tracking};
use crate::kernel::{Location, SiteId};
use crate::sim::program::{MemoryAction, Storage};
use crate::sim::taint::Taint;
use crate::values::lanes::LaneMask;

/// A load or an atomic whose values are in their registers.
pub(super) struct Loaded<'a> {
    pub action: &'a MemoryAction,
    pub offsets: &'a Offsets,
    pub in_bounds: LaneMask,
    pub location: Location,
    pub site: Option<SiteId>,
}

impl Interpreter<'_, '_> {
    #[inline]
    pub(super) fn taint_loaded(&mut self, loaded: &Loaded) {
        if self.tracking() != Tracking::Undefined {
            self.taint_picked(loaded);
        } else if self.pass.unwritten.is_some() && matches!(loaded.action.storage, Storage::Buffer) {
            self.taint_unwritten(loaded);
        }
    }

    #[cold]
    fn taint_picked(&mut self, loaded: &Loaded) {
        let Loaded { action, offsets, in_bounds, location, site } = *loaded;
        let active = self.wave.registers.active;
        for scalar in &action.scalars {
            for lane in (active & !self.wave.registers.undefined_in(scalar.register)).lanes() {
                let load = LoadedScalar {
                    location,
                    site,
                    variable: action.access.variable,
                    offset: in_bounds.has(lane).then(|| offsets[lane.index()] + scalar.offset),
                    value: self.wave.registers.number(scalar.register, lane),
                };
                if let Some(number) = self.pass.checks.pick_load(&self.workgroup.checks, &load) {
                    self.taint_result(scalar.register, TaintCause::Loaded(number), LaneMask::only(lane), location);
                }
            }
        }

        // An index that has wrapped to some other element gives a wrong value.
        if self.tracking() == Tracking::Wrapped {
            for &index in &action.indices {
                let mut lanes = self.wave.registers.undefined_in_slot(index);
                lanes = lanes.lanes().filter(|&lane| !self.is_hash(index, lane)).collect();
                for slot in action.scalars.iter().flat_map(|scalar| scalar.register.slots()) {
                    self.wave.registers.spread_taints(slot, index, lanes);
                }
            }
        }
    }

    #[cold]
    fn taint_unwritten(&mut self, loaded: &Loaded) {
        let Some(unwritten) = &self.pass.unwritten else { return };
        let buffer = self.pass.plan.buffer_index(loaded.action.access.variable);
        for scalar in &loaded.action.scalars {
            for lane in loaded.in_bounds.lanes() {
                if unwritten.contains(buffer, loaded.offsets[lane.index()] + scalar.offset, scalar.register.scalar) {
                    self.wave.registers.set_scalar_taint(scalar.register, lane, Taint::UNWRITTEN);
                }
            }
        }
    }

    /// Notes that `lanes` have stored to a buffer.
    #[inline]
    pub(super) fn note_stored(&mut self, action: &MemoryAction, offsets: &Offsets, lanes: LaneMask) {
        let Some(unwritten) = &mut self.pass.unwritten else { return };
        let buffer = self.pass.plan.buffer_index(action.access.variable);
        for scalar in &action.scalars {
            for lane in lanes.lanes() {
                unwritten.remove(buffer, offsets[lane.index()] + scalar.offset, scalar.register.scalar);
            }
        }
    }
}
