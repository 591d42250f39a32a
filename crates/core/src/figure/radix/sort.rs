//! The sort at the current step: which bits make the digit, and which buffers hold keys.

use std::ops::RangeInclusive;

use crate::figure::arrays::MainArray;
use crate::figure::drawing::MARGIN;
use crate::figure::scene::Scene;
use crate::kernel::Space;
use crate::scenario::{Radix, ResourceId, Shift};
use crate::trace::{Reading, Region};

/// Where the columns of the Radix view start. The keys and the histogram line up on it.
pub const COLUMNS_LEFT: f32 = MARGIN + 40.0;

/// The scenario's description of a sort, applied to the current pass.
pub struct Sort<'s> {
    pub scene: &'s Scene<'s>,
    pub radix: &'s Radix,
    /// The lowest bit of the digit by which this pass sorts.
    shift: u32,
}

impl<'s> Sort<'s> {
    /// Returns `None` if the scenario describes no sort.
    pub fn new(scene: &'s Scene<'s>) -> Option<Self> {
        let radix = scene.trace.about.radix.as_ref()?;
        let shift = match radix.shift {
            Shift::Fixed(shift) => shift,
            Shift::Field { buffer, offset, scalar } => {
                let contents = scene.trace.contents(buffer, scene.step.wave.pass);
                scalar.read(contents, offset as usize).bits as u32
            }
        };
        Some(Self { scene, radix, shift })
    }

    /// The number of different digits. Each has a bucket in the histogram.
    pub fn bucket_count(&self) -> usize {
        1 << self.radix.bits
    }

    /// The bits of a key that make its digit.
    pub fn digit_bits(&self) -> RangeInclusive<u32> {
        self.shift..=self.shift.saturating_add(self.radix.bits - 1)
    }

    pub fn digit(&self, key: Reading) -> u32 {
        let mask = (1 << self.radix.bits) - 1;
        (key.number.bits.unbounded_shr(self.shift) & mask) as u32
    }

    /// The shared array of the current kernel with this name, or else the buffer with this name.
    pub fn region_named(&self, name: &str) -> Option<Region> {
        let Scene { trace, step, .. } = self.scene;
        for (id, variable) in step.debug_info.variables() {
            if variable.space == Space::Shared && variable.name == name {
                return Some(Region::Shared(id));
            }
        }
        trace.resource_ids().find(|&id| trace.resources[id].name == name).map(Region::Buffer)
    }

    /// The array that makes up the bulk of a buffer, or `None` if it has no such array.
    pub fn main_array(&self, buffer: ResourceId) -> Option<MainArray<'s>> {
        MainArray::of(&self.scene.region_info(Region::Buffer(buffer)))
    }

    /// The number of keys being sorted.
    pub fn key_count(&self) -> Option<u32> {
        let key_buffer = *self.radix.keys.first()?;
        let key_array = self.main_array(key_buffer)?;
        Some(key_array.len)
    }

    /// The buffers that the scenario names as keys, and then any others of the current pass that look like them.
    pub fn key_buffers(&self) -> Vec<ResourceId> {
        let named = &self.radix.keys;
        let mut buffers = named.clone();
        for bound in &self.scene.trace.passes[self.scene.step.wave.pass].resources {
            let buffer = bound.resource;
            if !named.contains(&buffer) && self.is_like_the_keys(buffer) {
                buffers.push(buffer);
            }
        }
        buffers
    }

    /// Whether a buffer has the size and the element type of the keys. Keys are scattered into such a buffer, so the
    /// scenario need not name it. Arrays of scalars, vectors or matrices do not count: they could hold anything.
    fn is_like_the_keys(&self, buffer: ResourceId) -> bool {
        let trace = self.scene.trace;
        let Some(&key_buffer) = self.radix.keys.first() else { return false };
        let Some(key_array) = self.main_array(key_buffer) else { return false };
        let Some(array) = self.main_array(buffer) else { return false };

        let is_numeric = array.element.as_components().is_some();
        !is_numeric
            && array.element == key_array.element
            && trace.output(buffer).len() == trace.output(key_buffer).len()
    }
}
