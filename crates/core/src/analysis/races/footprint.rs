//! The cells of memory that each site touches, worked out once for a pass.
//!
//! An access gives one address for each lane, but may touch several cells there. With cells of four bytes:
//!
//! ```text
//! a store of a u32              the cells at  0
//! a store of a vec3<f32>        the cells at  0, 1, 2
//! in WGSL, a store to v.y       the cells at -1, 0, 1      because it may rewrite the whole vec3
//! ```

use super::tables::MemoryClass;
use super::visibility::coherent_scope;
use crate::analysis::observer::{MemoryAccess, OUT_OF_BOUNDS, RegionId, Regions};
use crate::kernel::{Access, DebugInfo, Scope, Site, SiteId, SiteKind, Space, Variable};
use crate::values::lanes::{Lane, LaneMask};
use crate::values::layout::{Layout, ListKind, PlacedScalar};

/// What one site does to memory, relative to the address of a lane.
pub struct Footprint {
    /// The class of the variable through which it accesses the memory.
    pub class: MemoryClass,
    /// The base-2 logarithm of the bytes in a cell.
    pub cell_shift: u32,
    /// The cells that it touches, counted from the address.
    cells: Vec<i32>,
    /// If a run-time index picks a component and the whole vector is touched, the bytes from one component to the next.
    /// `cells` is then counted from the start of the vector.
    component_stride: Option<u32>,
    pub writes: bool,
    pub atomic: bool,
    /// Two accesses to this memory may race even with a barrier between them, or even though both are atomic. So every
    /// pair from two threads is a suspect.
    pub strict: bool,
}

impl Footprint {
    /// Returns `None` for a site that cannot race: it accesses no memory that other threads see, or none that is written.
    fn new(site: &Site, debug_info: &DebugInfo, regions: &Regions) -> Option<Self> {
        let access = site.kind.access()?;
        let variable = &debug_info.variables[access.variable];
        let class = match variable.space {
            Space::Local => return None,
            Space::Shared => MemoryClass::Shared,
            Space::Buffer if variable.usage.image => MemoryClass::Image,
            Space::Buffer => MemoryClass::Buffer,
        };
        let region = &regions[regions.of(access.variable)];
        if !region.written {
            return None;
        }

        let mut footprint = Self {
            class,
            cell_shift: region.cell_shift,
            cells: cells_of(&access.layout, 0, region.cell_shift),
            component_stride: None,
            writes: site.kind.writes().is_some(),
            atomic: matches!(site.kind, SiteKind::Atomic(..)),
            strict: false,
        };
        if footprint.writes && !footprint.atomic && debug_info.rules.whole_vector_writes {
            footprint.widen_to_vector(variable, access);
        }
        Some(footprint)
    }

    /// If the access is to one component of a vector, makes the footprint cover all of them.
    fn widen_to_vector(&mut self, variable: &Variable, access: &Access) {
        let Some(vector) = enclosing_vector(variable, access) else {
            return;
        };
        let component_offset = vector.component.unwrap_or(0) * vector.stride;
        self.cells = cells_of(vector.layout, component_offset, self.cell_shift);
        if vector.component.is_none() {
            self.component_stride = Some(vector.stride);
        }
    }

    /// Whether each lane touches just the cell at its address, as nearly all accesses do.
    #[inline]
    pub fn is_one_cell(&self) -> bool {
        self.component_stride.is_none() && matches!(self.cells[..], [0])
    }

    /// Calls `visit` with each of `lanes` that is in bounds, and the index of each cell that the lane touches.
    #[inline(always)]
    pub fn for_each_cell(&self, access: &MemoryAccess, lanes: LaneMask, mut visit: impl FnMut(Lane, usize)) {
        let shift = self.cell_shift;
        let cells = self.cells.as_slice();
        let offsets = access.addresses.offsets;
        for range in lanes.ranges() {
            let run = (range.start..).zip(&offsets[range]);
            let in_bounds = run.filter(|(_, offset)| **offset != OUT_OF_BOUNDS);
            if self.is_one_cell() {
                for (lane, offset) in in_bounds {
                    visit(Lane::new(lane), (offset >> shift) as usize);
                }
                continue;
            }
            for (lane, offset) in in_bounds {
                let into_vector = self.component_stride.map_or(0, |stride| stride * access.last_indices[lane]);
                let base = (offset - into_vector) >> shift;
                for &relative in cells {
                    visit(Lane::new(lane), base.wrapping_add_signed(relative) as usize);
                }
            }
        }
    }
}

/// The cells that hold the scalars of a value, counted from the cell at byte `base` of that value. Padding has none.
fn cells_of(layout: &Layout, base: u32, cell_shift: u32) -> Vec<i32> {
    let mut cells = Vec::new();
    for PlacedScalar { offset, scalar } in layout.fixed_scalars() {
        for byte in (offset..offset + scalar.bytes()).step_by(1 << cell_shift) {
            cells.push((byte.cast_signed() - base.cast_signed()) >> cell_shift);
        }
    }
    cells
}

/// The vector that an access picks a component from.
pub struct EnclosingVector<'v> {
    layout: &'v Layout,
    /// The bytes from one component to the next.
    stride: u32,
    /// The component, unless a run-time index picks it.
    component: Option<u32>,
}

/// Returns `None` unless the access is to one component of a vector.
pub fn enclosing_vector<'v>(variable: &'v Variable, access: &Access) -> Option<EnclosingVector<'v>> {
    let (&component, outer_path) = access.path.split_last()?;
    let mut layout: &Layout = &variable.layout;
    for part in outer_path {
        // All the elements of an array have one layout, so the first can stand for a run-time index.
        layout = layout.member(part.unwrap_or(0))?.layout;
    }
    match layout {
        Layout::List(list) if list.kind == ListKind::Vector => {
            Some(EnclosingVector { layout, stride: list.stride, component })
        }
        _ => None,
    }
}

/// The footprints of all the sites that can race.
pub struct Footprints {
    by_site: Vec<Option<Footprint>>,
}

impl Footprints {
    pub fn new(debug_info: &DebugInfo, regions: &Regions) -> Self {
        let mut by_site: Vec<_> =
            debug_info.sites.iter().map(|site| Footprint::new(site, debug_info, regions)).collect();

        let mut usages = vec![RegionUsage::default(); regions.iter().len()];
        for (site, footprint) in debug_info.sites.iter().zip(&by_site) {
            if let Some(footprint) = footprint {
                usages[region_of(site, regions).index()].add(site, footprint);
            }
        }
        for (site, footprint) in debug_info.sites.iter().zip(&mut by_site) {
            if let Some(footprint) = footprint {
                footprint.strict = usages[region_of(site, regions).index()].strict;
            }
        }
        Self { by_site }
    }

    /// The footprint of a site, unless it cannot race.
    #[inline]
    pub fn get(&self, site: SiteId) -> Option<&Footprint> {
        self.by_site[site.index()].as_ref()
    }

    /// The class of memory that a site accesses. The site must be one that can race.
    pub fn class_of(&self, site: SiteId) -> MemoryClass {
        self.get(site).expect("only a site with a footprint leaves a stamp").class
    }

    /// Whether any access to shared memory is [strict](Footprint::strict).
    pub fn any_strict_in_shared_memory(&self) -> bool {
        self.by_site.iter().flatten().any(|footprint| footprint.class == MemoryClass::Shared && footprint.strict)
    }
}

fn region_of(site: &Site, regions: &Regions) -> RegionId {
    regions.of(site.kind.access().expect("only an access has a footprint").variable)
}

/// Goes through the sites that access one region, to decide whether it is [strict](Footprint::strict).
#[derive(Clone, Default)]
struct RegionUsage {
    strict: bool,
    /// The class through which the first site sees the region.
    first_class: Option<MemoryClass>,
    /// How many cells the first atomic touches.
    first_atomic_size: Option<usize>,
}

impl RegionUsage {
    fn add(&mut self, site: &Site, footprint: &Footprint) {
        // An access that is not coherent among all the threads which can touch the region needs more than a barrier.
        let all_threads = if footprint.class == MemoryClass::Shared { Scope::Workgroup } else { Scope::Device };
        self.strict |= coherent_scope(site.coherence) < all_threads;

        // If the region is both a storage buffer and a typed buffer, a barrier for one class is not enough.
        self.strict |= *self.first_class.get_or_insert(footprint.class) != footprint.class;

        // Atomics race with each other if their scopes are too narrow, or if their sizes differ.
        if let SiteKind::Atomic(atomic, _) = &site.kind {
            let size = footprint.cells.len();
            self.strict |= atomic.ordering.scope < all_threads;
            self.strict |= *self.first_atomic_size.get_or_insert(size) != size;
        }
    }
}
