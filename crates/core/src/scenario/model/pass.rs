//! A pass: one dispatch of one kernel, with the resources that it binds.

use std::sync::Arc;

use super::resource::ResourceId;
use super::transfer::{BufferOffset, Transfer, TransferSource};
use crate::base::index::index;
use crate::kernel::VariableId;
use crate::values::scalar::{Number, Scalar, WORD_BYTES};

index!(
    /// The place of a pass in its scenario, from 0.
    PassId => Pass
);

impl PassId {
    /// The pass that follows this one. After the last, it stands for the end of the run.
    pub fn following(self) -> Self {
        Self(self.0 + 1)
    }
}

/// One dispatch of a kernel. A scenario's loops are unrolled, so each round of a `for` is a pass of its own.
#[derive(Clone, Debug)]
pub struct Pass {
    /// What the scenario calls the pass, such as "dispatch 12: blur".
    pub label: Option<Arc<str>>,
    /// The index of the kernel among those of the scenario.
    pub kernel: usize,
    /// How many workgroups run along x, y and z. An indirect pass has ones here until it runs, and may then have none.
    pub workgroups: [u32; 3],
    /// Where the counts of workgroups are read from when the pass starts, if it is an indirect dispatch.
    pub indirect: Option<Indirect>,
    /// The resource behind each variable that the kernel uses, in order of variable.
    pub resources: Vec<BoundResource>,
    /// The copies and fills that come before the pass, in order.
    pub transfers: Arc<[Transfer]>,
    /// What the host writes after those.
    pub host_writes: Arc<[HostWrite]>,
}

/// Where a byte comes from that a pass finds in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// It is as the earlier passes left it.
    Kept,
    /// It is a copy of what the earlier passes left in this place.
    Copied(BufferOffset),
    /// The scenario gives it for this pass, with `set`, `for`, a fill or a file.
    Set,
}

/// A variable of a kernel, and the resource that a pass binds to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BoundResource {
    pub variable: VariableId,
    pub resource: ResourceId,
}

/// The place of three 32-bit counts of workgroups, as `vkCmdDispatchIndirect` takes them.
#[derive(Clone, Copy, Debug)]
pub struct Indirect {
    pub resource: ResourceId,
    /// The byte offset in the resource.
    pub offset: u32,
}

impl Indirect {
    pub const BYTES: u32 = 3 * WORD_BYTES;

    /// The counts along x, y and z. `contents` has the bytes of each resource.
    pub fn read(self, contents: &[Vec<u8>]) -> [u32; 3] {
        let bytes = &contents[self.resource.index()];
        [0, 1, 2].map(|axis| Scalar::U32.read(bytes, (self.offset + axis * WORD_BYTES) as usize).bits as u32)
    }
}

/// One scalar that a scenario's `set` or `for` writes before a pass.
#[derive(Clone, Copy, Debug)]
pub struct HostWrite {
    pub resource: ResourceId,
    /// The byte offset in the resource.
    pub offset: u32,
    pub value: Number,
}

impl HostWrite {
    fn covers(&self, place: BufferOffset) -> bool {
        let within = place.offset.checked_sub(self.offset);
        place.buffer == self.resource && within.is_some_and(|within| within < self.value.scalar.bytes())
    }
}

impl Pass {
    /// The resource that is bound to a variable of the kernel.
    pub fn resource(&self, variable: VariableId) -> Option<ResourceId> {
        self.resources.iter().find(|bound| bound.variable == variable).map(|bound| bound.resource)
    }

    pub fn workgroup_count(&self) -> u32 {
        self.workgroups.iter().product()
    }

    /// The x, y and z of a workgroup, from its flat index.
    pub fn workgroup_at(&self, index: u32) -> [u32; 3] {
        unflatten(index, self.workgroups)
    }

    /// How messages name a workgroup: `3` if the dispatch has one dimension, and otherwise `(3, 1, 0)`.
    pub fn workgroup_name(&self, index: u32) -> String {
        if let [_, 1, 1] = self.workgroups {
            return index.to_string();
        }
        let [x, y, z] = self.workgroup_at(index);
        format!("({x}, {y}, {z})")
    }

    /// What the transfers and the host's writes before this pass do to a byte.
    pub fn provenance(&self, mut place: BufferOffset) -> Provenance {
        if self.host_writes.iter().any(|write| write.covers(place)) {
            return Provenance::Set;
        }
        let mut provenance = Provenance::Kept;
        for transfer in self.transfers.iter().rev() {
            if !transfer.covers(place) {
                continue;
            }
            let TransferSource::Copy(from) = transfer.source else { return Provenance::Set };
            place = BufferOffset { buffer: from.buffer, offset: from.offset + (place.offset - transfer.to.offset) };
            provenance = Provenance::Copied(place);
        }
        provenance
    }

    /// The buffers that the transfers and the host's writes change. One may come several times.
    pub fn prepared_buffers(&self) -> impl Iterator<Item = ResourceId> {
        let transferred = self.transfers.iter().map(|transfer| transfer.to.buffer);
        transferred.chain(self.host_writes.iter().map(|write| write.resource))
    }
}

/// The x, y and z of a flat index in a grid of the given size. As in Vulkan, x varies fastest and z slowest.
pub fn unflatten(index: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [index % width, index / width % height, index / width / height]
}
