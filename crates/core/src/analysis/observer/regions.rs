//! The separate pieces of memory that a pass can address.
//!
//! A region is not the same as a variable. A kernel may declare one binding twice, as floats and as words, or a
//! scenario may bind one buffer to two variables. Accesses through either name then touch the same region.

use crate::base::index::index;
use crate::kernel::{Space, Variable, VariableId};
use crate::scenario::{Dispatch, ResourceId};

index!(
    /// A region of one pass.
    RegionId => Region
);

/// The base-2 logarithm of the bytes in a 32-bit word.
const WORD_SHIFT: u32 = 2;

/// A buffer, or a variable in shared or local memory.
pub struct Region {
    /// The first variable that refers to the region. Findings use its name.
    pub variable: VariableId,
    pub space: Space,
    /// The buffer of the scenario, if the region is one.
    buffer: Option<ResourceId>,
    /// The size in bytes.
    size: usize,
    /// The base-2 logarithm of the bytes in a cell. A cell is the unit in which accesses are tracked: it is as large
    /// as the region's smallest scalar, up to a word.
    pub cell_shift: u32,
    /// The kernel has a store or an atomic that may change the region.
    pub written: bool,
    /// The kernel has an atomic on the region.
    pub atomic: bool,
}

impl Region {
    /// The length of a table that has an entry for every cell.
    pub fn cell_count(&self) -> usize {
        (self.size >> self.cell_shift) + 1
    }

    /// Whether the region holds 8-bit or 16-bit scalars.
    pub fn has_narrow_cells(&self) -> bool {
        self.cell_shift < WORD_SHIFT
    }

    /// Takes account of what the kernel does to the region through one of its variables.
    fn add_variable(&mut self, variable: &Variable) {
        self.written |= variable.usage.written;
        self.atomic |= variable.usage.atomic;
        for shift in 0..self.cell_shift {
            if variable.layout.any_scalar(&|scalar| scalar.bytes() == 1 << shift) {
                self.cell_shift = shift;
                break;
            }
        }
    }
}

/// All the regions of a pass.
pub struct Regions {
    regions: Vec<Region>,
    /// For each variable, the region that it refers to.
    by_variable: Vec<RegionId>,
}

impl Regions {
    pub fn new(dispatch: &Dispatch) -> Self {
        let mut regions = Self { regions: Vec::new(), by_variable: Vec::new() };
        for (id, variable) in dispatch.kernel().debug_info.variables() {
            let region = regions.find_or_add(dispatch, id, variable);
            regions.regions[region].add_variable(variable);
            regions.by_variable.push(region);
        }
        regions
    }

    /// The region of a variable: a new one, unless an earlier variable has the same memory.
    fn find_or_add(&mut self, dispatch: &Dispatch, id: VariableId, variable: &Variable) -> RegionId {
        if variable.owner(id) != id {
            return self.of(variable.owner(id));
        }
        let buffer = dispatch.pass().resource(id);
        if buffer.is_some()
            && let Some(position) = self.regions.iter().position(|region| region.buffer == buffer)
        {
            return RegionId::new(position);
        }

        let size = match buffer {
            Some(buffer) => dispatch.contents[buffer.index()].len(),
            None => variable.layout.size() as usize,
        };
        self.regions.push(Region {
            variable: id,
            space: variable.space,
            buffer,
            size,
            cell_shift: WORD_SHIFT,
            written: false,
            atomic: false,
        });
        RegionId::new(self.regions.len() - 1)
    }

    #[inline]
    pub fn of(&self, variable: VariableId) -> RegionId {
        self.by_variable[variable.index()]
    }

    /// The regions, in the order of their ids.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Region> {
        self.regions.iter()
    }
}

impl std::ops::Index<RegionId> for Regions {
    type Output = Region;

    fn index(&self, id: RegionId) -> &Region {
        &self.regions[id]
    }
}
