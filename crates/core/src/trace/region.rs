//! Regions: the buffers and shared variables that steps load from and store to.

use super::Trace;
use super::reading::Reading;
use super::step::Step;
use crate::kernel::{Space, VariableId};
use crate::scenario::{PassId, ResourceId};
use crate::texture::Texture;
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

/// A piece of memory that several threads can access. An address is a region and a byte offset into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    /// A buffer is one region, through whichever of its declarations it is accessed.
    Buffer(ResourceId),
    /// A variable in workgroup memory. Each workgroup has its own copy.
    Shared(VariableId),
}

/// How a region is declared.
#[derive(Clone, Copy)]
pub struct RegionInfo<'t> {
    pub name: &'t str,
    pub layout: &'t Layout,
    /// The size in bytes.
    pub size: usize,
}

impl Trace {
    /// The region that a variable stands for in a pass. A local variable has none.
    pub fn region(&self, pass: PassId, variable: VariableId) -> Option<Region> {
        let declared = &self.debug_info(pass).variables[variable];
        match declared.space {
            Space::Local => None,
            Space::Shared => Some(Region::Shared(declared.owner(variable))),
            Space::Buffer => self.passes[pass].resource(variable).map(Region::Buffer),
        }
    }

    /// The region that a step reads or writes.
    pub fn accessed_region(&self, step: &Step) -> Option<Region> {
        self.region(step.wave.pass, step.site.kind.access()?.variable)
    }

    /// The shape of a region, if it is a texture.
    pub fn texture(&self, region: Region) -> Option<Texture> {
        let Region::Buffer(buffer) = region else { return None };
        self.resources[buffer].texture()
    }

    pub fn region_info(&self, pass: PassId, region: Region) -> RegionInfo<'_> {
        match region {
            Region::Buffer(buffer) => {
                let resource = &self.resources[buffer];
                RegionInfo { name: &resource.name, layout: &resource.layout, size: self.output(buffer).len() }
            }
            Region::Shared(variable) => {
                let variable = &self.debug_info(pass).variables[variable];
                RegionInfo { name: &variable.name, layout: &variable.layout, size: variable.layout.size() as usize }
            }
        }
    }

    /// A scalar of a region at the start of a pass. Shared memory has no value then, unless it is zeroed.
    pub(super) fn initial_value(&self, region: Region, pass: PassId, offset: u32, scalar: Scalar) -> Option<Reading> {
        let number = match region {
            Region::Buffer(buffer) => scalar.read(self.contents(buffer, pass), offset as usize),
            Region::Shared(variable) if self.debug_info(pass).starts_as_zeros(variable) => scalar.with_bits(0),
            Region::Shared(_) => return None,
        };
        Some(Reading { number, defined: true })
    }
}
