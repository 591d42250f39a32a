//! What the Radix view shows of one buffer of keys.

use std::ops::Range;

use super::sort::Sort;
use crate::figure::arrays::MainArray;
use crate::figure::cells::{Cell, State};
use crate::figure::hit::Hit;
use crate::figure::scene::Scene;
use crate::kernel::SiteKind;
use crate::scenario::ResourceId;
use crate::trace::{Memory, Region};
use crate::values::lanes::Lane;

/// If a buffer has more keys than this, only the stretch around the step's keys is shown.
const MAX_SHOWN_KEYS: u32 = 1024;

/// The key that one lane reads or writes.
#[derive(Clone, Copy)]
pub struct KeyAccess {
    pub lane: Lane,
    /// The index of the key in its buffer.
    pub index: u32,
}

/// One buffer of keys, after the current step.
pub struct Keys<'s> {
    pub sort: &'s Sort<'s>,
    pub name: &'s str,
    pub array: MainArray<'s>,
    /// The indices of the keys to show.
    pub shown: Range<u32>,
    /// What the step's lanes access in this buffer. It is empty if the step is about something else.
    pub accesses: Vec<KeyAccess>,
    region: Region,
    memory: Memory<'s>,
    /// Whether the current pass stores into the buffer and never reads it.
    is_destination: bool,
}

impl<'s> Keys<'s> {
    /// Returns `None` if the buffer is not an array.
    pub fn new(sort: &'s Sort<'s>, buffer: ResourceId) -> Option<Self> {
        let scene = sort.scene;
        let region = Region::Buffer(buffer);
        let array = sort.main_array(buffer)?;

        let accesses = key_accesses(scene, region, &array);
        let first = accesses.first().map_or(0, |access| access.index - access.index % MAX_SHOWN_KEYS);
        Some(Self {
            sort,
            name: scene.region_info(region).name,
            array,
            shown: first..array.len.min(first + MAX_SHOWN_KEYS),
            accesses,
            region,
            memory: scene.memory_after(region, scene.step.index),
            is_destination: is_only_stored_to(scene, region),
        })
    }

    /// The cell of a key, in the colour of its digit.
    ///
    /// If the reader has picked a digit, its keys are lit. A key is faint, which is [`State::Unchanged`], if it has
    /// another digit than the picked one, or is left over from an earlier pass.
    pub fn cell(&self, index: u32) -> Cell {
        let Sort { scene, radix, .. } = self.sort;
        let offset = self.array.offset_of(index) + radix.key_offset;
        let Some(key) = self.memory.read(offset, radix.key) else { return Cell::default() };
        let digit = self.sort.digit(key);

        let mut cell = Cell::of(&[key], scene.options.base);
        cell.group = Some(digit as usize);
        cell.hit = Some(Hit::Memory(self.region, offset));

        let is_other_digit = scene.options.radix.bucket.is_some_and(|picked| picked != digit);
        if is_other_digit || (cell.state == State::Set && self.is_left_over(offset)) {
            cell.state = State::Unchanged;
        } else {
            cell.lit = scene.options.radix.bucket == Some(digit);
        }
        cell
    }

    /// Whether a slot of the destination still holds what it held before this pass. That is not a key being sorted.
    fn is_left_over(&self, offset: u32) -> bool {
        if !self.is_destination {
            return false;
        }
        let Scene { trace, step, .. } = self.sort.scene;
        self.memory.last_write(offset).is_none_or(|write| trace.step(write.step).wave.pass != step.wave.pass)
    }
}

fn key_accesses(scene: &Scene, region: Region, array: &MainArray) -> Vec<KeyAccess> {
    let Scene { trace, step, grid, .. } = scene;
    if trace.accessed_region(step) != Some(region) {
        return Vec::new();
    }
    let access = |lane| Some(KeyAccess { lane, index: array.index_at(trace.address(step, lane)?)? });
    grid.lanes().filter_map(access).collect()
}

/// Whether the current kernel has a store to a region, and no other kind of access to it.
fn is_only_stored_to(scene: &Scene, region: Region) -> bool {
    let Scene { trace, step, .. } = scene;
    let mut has_store = false;
    for site in &step.debug_info.sites {
        let Some(access) = site.kind.access() else { continue };
        if trace.region(step.wave.pass, access.variable) != Some(region) {
            continue;
        }
        if !matches!(site.kind, SiteKind::Store(_)) {
            return false;
        }
        has_store = true;
    }
    has_store
}
