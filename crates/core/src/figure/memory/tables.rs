//! The tables that a scene shows, the one that the reader is at, and the drawing of them all.

use super::cache::Cache;
use super::contents::Contents;
use super::drawn::Drawn;
use super::find::{Place, find, no_such_array};
use super::overview::{Entry, Overview};
use super::sheet::{Anchor, Sheet};
use super::table::Slot;
use super::{access, cost, record};
use crate::base::error::{Result, bail};
use crate::figure::drawing::Figure;
use crate::figure::hit::Hit;
use crate::figure::legend::Swatch;
use crate::figure::pane_size::PaneSize;
use crate::figure::scene::Scene;
use crate::trace::Region;

/// A texture, or an array of more scalars than this, is *large*: it gets a heat map, and has numbers only while it is open.
const MAX_SMALL_SCALARS: usize = 64;
/// If all tables together have no more scalars than this, none counts as large.
const MAX_SCALARS_WITHOUT_MAPS: usize = 224;
/// The part of the pane's height that the open array gives up to the small tables under it, at most.
const SMALL_TABLES_FRACTION: f32 = 0.1;
/// The access still counts as in sight if no more than this is cut off from it.
const MAX_OVERFLOW: f32 = 24.0;
/// The view follows the last access to a large array among this many steps of the current wave.
const FOLLOWED_STEPS: usize = 64;

/// The tables that a scene shows.
pub struct Tables<'s> {
    scene: &'s Scene<'s>,
    all: Vec<Contents<'s>>,
    /// The indices of the large ones.
    large: Vec<usize>,
    focus: Option<Place>,
    /// The large array whose numbers are shown, at the scalar that they follow.
    open: Option<Place>,
}

impl<'s> Tables<'s> {
    pub fn new(scene: &'s Scene<'s>, cache: &mut Cache) -> Self {
        let all: Vec<Contents> =
            regions(scene).into_iter().flat_map(|region| Contents::all_of(scene, region, cache)).collect();
        let scalars: usize = all.iter().map(|contents| contents.table.scalar_count()).sum();
        let mut large = Vec::new();
        for (index, contents @ Contents { table, .. }) in all.iter().enumerate() {
            let is_large = scalars > MAX_SCALARS_WITHOUT_MAPS && table.scalar_count() > MAX_SMALL_SCALARS;
            if (is_large && !table.axes.is_empty()) || contents.texture().is_some() {
                large.push(index);
            }
        }

        let mut tables = Self { scene, all, large, focus: None, open: None };
        tables.open = tables.followed();
        let focus = scene.options.memory.focus.as_ref();
        tables.focus = focus.and_then(|text| find(text, &tables.all, tables.current()).ok());
        if tables.focus.is_some_and(|focus| tables.large.contains(&focus.table)) {
            tables.open = tables.focus;
        }
        tables
    }

    /// The large array to open unless the reader chooses one: that with a wrong value, or the last that was accessed.
    fn followed(&self) -> Option<Place> {
        let Scene { trace, step, options, .. } = self.scene;
        let place = |table: usize, slot: Option<Slot>| Some(Place { table, slot: slot? });
        let wrong = self.large.iter().find_map(|&table| place(table, self.all[table].wrong_slots().next()));

        let done = &trace.wave_steps(step.wave_id)[..trace.count_steps_until(step.wave_id, step.index)];
        let mut recent = done.iter().rev().take(if options.at_end { 0 } else { FOLLOWED_STEPS });
        let accessed = recent.find_map(|&index| {
            let step = trace.step(index);
            let region = trace.accessed_region(&step)?;
            let offset = step.active.lanes().filter_map(|lane| trace.address(&step, lane)).min()?;
            let mut candidates = self.large.iter().filter(|&&table| self.all[table].table.region == region);
            candidates.find_map(|&table| place(table, self.all[table].table.slot_at(offset)))
        });

        let first = self.large.iter().min_by_key(|&&table| !self.is_output(table));
        wrong.or(accessed).or(first.map(|&table| Place { table, slot: Slot::default() }))
    }

    fn is_output(&self, table: usize) -> bool {
        matches!(self.all[table].table.region, Region::Buffer(buffer) if self.scene.trace.resources[buffer].is_output)
    }

    /// The array that the reader is at, to which a bare index and a row width apply.
    fn current(&self) -> Option<usize> {
        let mut arrays = (0..self.all.len()).filter(|&table| !self.all[table].table.axes.is_empty());
        let accessed = arrays.clone().find(|&table| !self.all[table].accessed.is_empty());
        let focused = arrays.clone().find(|&table| self.focus.is_some_and(|focus| focus.table == table));
        focused.or(self.open.map(|open| open.table)).or(accessed).or(arrays.next())
    }

    /// The array that the reader is at.
    pub fn current_array(&self) -> Option<CurrentArray<'_>> {
        let Contents { table, row_width, .. } = &self.all[self.current()?];
        Some(CurrentArray { name: &table.name, is_flat: table.is_flat(), row_width: *row_width })
    }

    /// The full name of the scalar that a typed text means.
    pub fn find(&self, text: &str) -> Result<String> {
        let Place { table, slot } = find(text, &self.all, self.current())?;
        Ok(self.all[table].table.scalar_name(slot))
    }

    /// Fails unless an array is on show, and can be given rows of a width.
    pub fn check_row_width(&self, name: &str, width: usize) -> Result<()> {
        let Some(Contents { table, .. }) = self.all.iter().find(|contents| contents.table.name == name) else {
            return Err(no_such_array(name, &self.all));
        };
        if !table.is_flat() {
            bail!("`{name}` has the shape of its type, {}", table.type_name);
        }
        if !(1..=table.len).contains(&width) {
            bail!("a row of `{name}` can have 1 to {} elements", table.len);
        }
        Ok(())
    }

    /// The name of the wrong value that is `distance` after the focus, going round. Before the first comes the last.
    pub fn wrong_value_at(&self, distance: isize) -> Option<String> {
        let trace = self.scene.trace;
        let all = &trace.verdict.mismatches;
        let focus = self.focus.and_then(|Place { table, slot }| match self.all[table].table.region {
            Region::Buffer(buffer) => Some((buffer, self.all[table].table.placed(slot).offset)),
            Region::Shared(_) => None,
        });
        let index = if distance > 0 {
            all.partition_point(|wrong| Some((wrong.resource, wrong.offset)) <= focus) as isize + distance - 1
        } else {
            all.partition_point(|wrong| Some((wrong.resource, wrong.offset)) < focus) as isize + distance
        };
        let wrong = &all[index.checked_rem_euclid(all.len() as isize)? as usize];
        let buffer = &trace.resources[wrong.resource];
        Some(buffer.layout.scalar_name(&buffer.name, wrong.offset))
    }

    /// Draws the heat maps and the open array, then the current access, and then the small tables.
    pub fn draw(&self, available: PaneSize, cache: &mut Cache) -> Drawn {
        let mut drawn = Drawn::new(available);
        if self.all.is_empty() {
            drawn.figure.heading("", "This kernel has no shared memory and no buffers.", self.scene.theme);
            return drawn;
        }
        drawn.figure.explain(Swatch::Shades, "low to high");

        let mut small = Drawn::new(available);
        for table in self.small() {
            self.draw_small(&mut small, table, available);
        }
        let options = self.scene.options;
        let mut access = Figure::default();
        if options.memory.shows_banks
            && !options.at_end
            && let Some(figure) = cost::draw(self.scene, available)
        {
            drawn.figure.stack(figure);
        } else {
            access = access::draw(self.scene, &self.all, available);
        }
        match self.open {
            Some(open) => {
                let height = available.height - small.figure.height.min(available.height * SMALL_TABLES_FRACTION);
                self.draw_large(&mut drawn, open, access, PaneSize { height, ..available }, cache);
            }
            None => drawn.figure.stack(access),
        }
        drawn.stack(small);
        drawn.keep_one_key_to_shades();
        if let Some(Place { table, slot }) = self.focus {
            let table = &self.all[table].table;
            let hit = Hit::Memory(table.region, table.placed(slot).offset);
            drawn.focus = drawn.figure.targets().find(|target| target.hit == hit).map(|target| target.area);
        }
        drawn
    }

    /// Draws the heat maps, the numbers of the open array, and the figure of the current access.
    fn draw_large(&self, drawn: &mut Drawn, open: Place, access: Figure, available: PaneSize, cache: &mut Cache) {
        let entry = |&table: &usize| {
            let field = if table == open.table { open.slot.field } else { 0 };
            Entry { contents: &self.all[table], field }
        };
        let overview = Overview::new(self.large.iter().map(entry).collect(), available);
        let height = available.height - drawn.figure.height - overview.height() - access.height;
        let sheet = Sheet::new(&self.all[open.table], self.anchor(open), PaneSize { height, ..available });
        drawn.maps = overview.draw(&mut drawn.figure, &sheet.sight, cache);

        // Where only one of the two is in sight, it is the access, unless the reader has gone to a place.
        if sheet.figure.height > height + MAX_OVERFLOW && self.focus != Some(open) {
            drawn.figure.stack(access);
            drawn.stack_sheet(sheet);
        } else {
            drawn.stack_sheet(sheet);
            drawn.figure.stack(access);
        }
    }

    /// The tables that are always shown as numbers: the wrong ones first, and then shared memory or the outputs.
    fn small(&self) -> Vec<usize> {
        let mut small: Vec<usize> = (0..self.all.len()).filter(|table| !self.large.contains(table)).collect();
        small.sort_by_key(|&table| {
            let is_shared = matches!(self.all[table].table.region, Region::Shared(_));
            let leads = if self.scene.options.at_end { self.is_output(table) } else { is_shared };
            (self.all[table].wrong_count() == 0, !leads)
        });
        small
    }

    fn draw_small(&self, drawn: &mut Drawn, table: usize, available: PaneSize) {
        let contents = &self.all[table];
        let focus = self.focus.filter(|focus| focus.table == table);
        if contents.table.axes.is_empty() {
            return drawn.figure.stack(record::draw(contents, focus.map(|focus| focus.slot), available));
        }
        let slot = contents.wrong_slots().chain(contents.slots_at(&contents.accessed)).next().unwrap_or_default();
        drawn.stack_sheet(Sheet::new(contents, self.anchor(focus.unwrap_or(Place { table, slot })), available));
    }

    fn anchor(&self, place: Place) -> Anchor {
        if self.focus == Some(place) { Anchor::Focus(place.slot) } else { Anchor::Followed(place.slot) }
    }
}

/// What the controls of the view need to know about the array that the reader is at.
pub struct CurrentArray<'t> {
    pub name: &'t str,
    /// Only a flat array can be given a row width.
    pub is_flat: bool,
    pub row_width: Option<usize>,
}

/// Every buffer at the end of the run, or else the buffers and then the shared variables of the current pass.
fn regions(scene: &Scene) -> Vec<Region> {
    let Scene { trace, step, .. } = scene;
    if scene.options.at_end {
        return trace.resource_ids().map(Region::Buffer).collect();
    }
    let mut regions = Vec::new();
    for (id, _) in step.debug_info.variables() {
        if let Some(region) = trace.region(step.wave.pass, id)
            && !regions.contains(&region)
        {
            regions.push(region);
        }
    }
    regions.sort_by_key(|region| match region {
        Region::Buffer(buffer) => buffer.index(),
        Region::Shared(_) => usize::MAX,
    });
    regions
}
