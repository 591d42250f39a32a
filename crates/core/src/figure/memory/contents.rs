//! What a table holds in a scene, and which of its scalars are accessed, lit or wrong.

use std::rc::Rc;
use std::sync::Arc;

use super::cache::Cache;
use super::row_width::is_written_in;
use super::table::{Slot, Table};
use crate::figure::cells::{Cell, brief};
use crate::figure::hit::Hit;
use crate::figure::scene::Scene;
use crate::figure::text::shorten;
use crate::scenario::Mismatch;
use crate::texture::Texture;
use crate::trace::{Base, Memory, Reading, Region};
use crate::values::layout::PlacedScalar;
use crate::values::scalar::Scalar;

const MAX_EXPECTED_CHARACTERS: usize = 20;
/// The heat map of an array that has no rows is at least this many elements wide.
const MIN_MAP_WIDTH: usize = 16;

pub struct Contents<'s> {
    pub scene: &'s Scene<'s>,
    pub table: Arc<Table>,
    /// The number of elements in a row. Without one, the table is wrapped to fit wherever it is drawn.
    pub row_width: Option<usize>,
    /// The tables of a region share this, since it keeps the pages that it has rebuilt.
    pub memory: Rc<Memory<'s>>,
    /// Whether the steps of the pass on show write the table.
    pub is_changing: bool,
    /// The byte offsets that the current step accesses, in order.
    pub accessed: Vec<u32>,
    /// The byte offsets that hold an origin of the selected value, in order.
    pub lit: Vec<u32>,
    /// The wrong values of the whole region, if the end of the run is shown.
    pub wrong: &'s [Mismatch],
}

impl<'s> Contents<'s> {
    /// The contents of each table of a region.
    pub fn all_of(scene: &'s Scene<'s>, region: Region, cache: &mut Cache) -> Vec<Self> {
        let Scene { trace, step, options, .. } = scene;
        let memory = Rc::new(scene.shown_memory(region));
        let is_changing = !options.at_end && is_written_in(trace, step.wave.pass, region);
        let accessed = accessed_offsets(scene, region);
        let lit = match scene.origins {
            Some(origins) => cache.trail(trace, origins).lit_offsets(scene, region, &memory),
            None => Vec::new(),
        };

        let mut all = Vec::new();
        for natural in cache.tables(trace, step.wave.pass, region) {
            let table = natural.table.clone();
            let chosen_width = options.memory.row_widths.get(&table.name).filter(|_| table.is_flat());
            let row_width = chosen_width.map(|&width| width.clamp(1, table.len)).or(natural.row_width);
            let own = |offsets: &[u32]| offsets.iter().copied().filter(|&at| table.slot_at(at).is_some()).collect();
            let accessed = own(&accessed);
            let lit = own(&lit);
            let wrong = wrong_values(scene, region);
            all.push(Self { scene, table, row_width, memory: memory.clone(), is_changing, accessed, lit, wrong });
        }
        all
    }

    /// The number of elements in a row of the heat map, which is about square unless the table has rows of its own.
    pub fn map_width(&self) -> usize {
        let square = (self.table.len - 1).isqrt() + 1;
        self.row_width.unwrap_or(square.next_power_of_two().max(MIN_MAP_WIDTH).min(self.table.len))
    }

    /// The texture that the table is a mip level of.
    pub fn texture(&self) -> Option<Texture> {
        self.scene.trace.texture(self.table.region)
    }

    pub fn read(&self, slot: Slot) -> Option<Reading> {
        let PlacedScalar { offset, scalar } = self.table.placed(slot);
        self.memory.read(offset, scalar)
    }

    pub fn cell(&self, slot: Slot) -> Cell {
        let offset = self.table.placed(slot).offset;
        let mut cell = match self.read(slot) {
            Some(reading) => Cell::of(&[reading], self.scene.options.base),
            None => Cell::undefined(),
        };
        cell.lit = self.lit.binary_search(&offset).is_ok();
        cell.index = Some(slot.element as u32);
        cell.hit = Some(Hit::Memory(self.table.region, offset));
        if let Some(expected) = self.scene.expected_instead(self.table.region, offset) {
            let expected = in_base(expected, self.table.placed(slot).scalar, self.scene.options.base);
            cell.lines.push(format!("≠{}", shorten(&expected, MAX_EXPECTED_CHARACTERS)));
            cell.marked = true;
        }
        cell
    }

    pub fn is_accessed(&self, slot: Slot) -> bool {
        self.accessed.binary_search(&self.table.placed(slot).offset).is_ok()
    }

    /// The scalars at some byte offsets of the table.
    pub fn slots_at(&self, offsets: &[u32]) -> impl Iterator<Item = Slot> {
        offsets.iter().filter_map(|&offset| self.table.slot_at(offset))
    }

    /// The wrong values that lie between the table's first scalar and its last.
    pub fn own_wrong(&self) -> &'s [Mismatch] {
        let range = self.table.byte_range();
        let start = self.wrong.partition_point(|wrong| wrong.offset < range.start);
        let end = self.wrong.partition_point(|wrong| wrong.offset < range.end);
        self.wrong.get(start..end).unwrap_or_default()
    }

    pub fn wrong_slots(&self) -> impl Iterator<Item = Slot> {
        self.own_wrong().iter().filter_map(|wrong| self.table.slot_at(wrong.offset))
    }

    /// The number of the table's values that are known to be wrong.
    pub fn wrong_count(&self) -> usize {
        // Only a record can have other tables between its scalars.
        if self.table.axes.is_empty() { self.wrong_slots().count() } else { self.own_wrong().len() }
    }

    /// `3 wrong`, or `3+ wrong` if the verdict has not kept the places of all wrong values.
    pub fn wrong_text(&self) -> Option<String> {
        let verdict = &self.scene.trace.verdict;
        let more = if verdict.wrong > verdict.mismatches.len() { "+" } else { "" };
        let count = self.wrong_count();
        (count > 0).then(|| format!("{count}{more} wrong"))
    }
}

fn wrong_values<'s>(scene: &Scene<'s>, region: Region) -> &'s [Mismatch] {
    let all = &scene.trace.verdict.mismatches;
    match region {
        Region::Buffer(buffer) if scene.options.at_end => {
            let rest = &all[all.partition_point(|wrong| wrong.resource < buffer)..];
            &rest[..rest.partition_point(|wrong| wrong.resource == buffer)]
        }
        _ => &[],
    }
}

/// The byte offset of every scalar of a region that the current step reads or writes, in order.
fn accessed_offsets(scene: &Scene, region: Region) -> Vec<u32> {
    let Scene { trace, step, .. } = scene;
    let mut offsets = Vec::new();
    if let Some(access) = step.site.kind.access()
        && !scene.options.at_end
        && trace.accessed_region(step) == Some(region)
    {
        for address in step.active.lanes().filter_map(|lane| trace.address(step, lane)) {
            access.layout.for_each_fixed_scalar(&mut |placed| offsets.push(address + placed.offset));
        }
    }
    offsets.sort_unstable();
    offsets.dedup();
    offsets
}

/// An expected value. One that is given as the bits of a word, as in Slang's tests, is written as the cells are.
fn in_base(expected: &str, scalar: Scalar, base: Base) -> String {
    if let Some(digits) = expected.strip_prefix("0x")
        && let Ok(bits) = u32::from_str_radix(digits, 16)
        && u32::from(scalar.bits) == u32::BITS
    {
        return brief(Reading { number: scalar.with_bits(bits.into()), defined: true }, base);
    }
    expected.into()
}
