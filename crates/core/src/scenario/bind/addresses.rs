//! Device addresses such as `"&items[4]"`: which buffers each pointer of a kernel can reach, and what the addresses are.
//!
//! A buffer that only pointers reach has no declaration. It is created when the first access is found that can reach
//! it, with the type that the pointer has there. It may hold further addresses, so the search goes on until nothing new
//! turns up. An address can be worked out only once its buffer has a type, so all of them are written at the end.

use super::binder::{Binder, BufferRequest};
use super::resource_table::split_name;
use crate::base::error::Result;
use crate::files::SourceFile;
use crate::kernel::{
    Kernel, PointerAccess, PointerHolder, PointerSource, PointerTarget, Space, Usage, Variable, device_address,
};
use crate::scenario::contents::{PlacedAddress, follow_path, place};
use crate::scenario::json;
use crate::scenario::model::{BoundResource, MadeUpAddress, PlacedNumber, ResourceId};
use crate::scenario::parse::UnboundPass;
use crate::values::scalar::{Scalar, WORD_BYTES};

/// An address that a scenario puts into a buffer.
pub struct HeldAddress {
    pub holder: ResourceId,
    pub address: PlacedAddress,
    /// It is among the buffer's first contents, and is not written before a pass.
    pub is_initial: bool,
}

/// The search for the buffers that the pointers of one pass reach.
pub struct PointerSearch<'p, 'a> {
    pub binder: &'p mut Binder<'a>,
    pub pass: &'p UnboundPass,
    pub kernel: &'p Kernel,
    pub sources: &'p [Vec<PointerSource>],
    pub bound: &'p [BoundResource],
}

impl PointerSearch<'_, '_> {
    /// For each pointer access of the kernel, the buffers that it may reach.
    pub fn run(mut self) -> Result<Vec<Vec<PointerTarget>>> {
        let mut reached: Vec<Vec<ResourceId>> = vec![Vec::new(); self.sources.len()];
        // An address that a kernel has stored may be any. That is left for last, so that it types no buffer needlessly.
        for includes_stored in [false, true] {
            let mut has_grown = true;
            while has_grown {
                self.add_host_writes();
                has_grown = false;
                for index in 0..reached.len() {
                    has_grown |= self.extend(index, &mut reached, includes_stored)?;
                }
            }
        }

        let resources = &self.binder.table.resources;
        let target = |id: ResourceId| PointerTarget {
            name: resources[id].name.clone(),
            resource: id.index(),
            layout: resources[id].layout.clone(),
        };
        Ok(reached.into_iter().map(|ids| ids.into_iter().map(target).collect()).collect())
    }

    /// Notes the addresses that the pass's `set` and `for` write. Their mistakes are reported with the other writes.
    fn add_host_writes(&mut self) {
        for write in &self.pass.writes {
            let Ok(target) = self.binder.table.follow(&write.key) else { continue };
            let Ok(values) = place(&write.value, target.layout, target.offset) else { continue };
            let holder = target.buffer;
            for address in values.addresses {
                let is_same = |held: &HeldAddress| held.holder == holder && held.address == address;
                if !self.binder.addresses.iter().any(is_same) {
                    self.binder.addresses.push(HeldAddress { holder, address, is_initial: false });
                }
            }
        }
    }

    /// Adds to the buffers that one access reaches. Returns whether there was a new one.
    fn extend(&mut self, index: usize, reached: &mut [Vec<ResourceId>], includes_stored: bool) -> Result<bool> {
        let access = &self.kernel.pointer_accesses[index];
        let mut addresses: Vec<PlacedAddress> = Vec::new();
        for PointerSource { holder, position, is_wide } in &self.sources[index] {
            let resources = &self.binder.table.resources;
            let mut holders: Vec<ResourceId> = Vec::new();
            // In a buffer that has another type than the pointer says, the position means nothing.
            let mut cast_holders: Vec<ResourceId> = Vec::new();
            match *holder {
                PointerHolder::Buffer(variable) => {
                    let bound = self.bound.iter().filter(|bound| bound.variable == variable);
                    holders.extend(bound.map(|bound| bound.resource));
                }
                PointerHolder::Pointee(earlier) => {
                    let declared = &self.kernel.pointer_accesses[earlier].buffer_layout;
                    holders.extend(&reached[earlier]);
                    cast_holders.extend(holders.iter().filter(|&&holder| resources[holder].layout != *declared));
                }
            }
            let may_be_any = includes_stored && *is_wide && holders.iter().any(|&holder| resources[holder].is_output);
            let is_at_source = |held: &&HeldAddress| {
                let words = [held.address.offset, held.address.offset + WORD_BYTES];
                may_be_any
                    || (includes_stored && cast_holders.contains(&held.holder))
                    || (holders.contains(&held.holder) && words.into_iter().any(|word| position.can_be(word)))
            };
            addresses.extend(self.binder.addresses.iter().filter(is_at_source).map(|held| held.address.clone()));
        }
        if includes_stored && addresses.is_empty() {
            addresses.extend(self.make_up_address(index)?);
        }

        let count_before = reached[index].len();
        for address in addresses {
            let buffer = self.find_or_create(&address, access)?;
            self.binder.table.resources[buffer].is_output |= access.writes;
            if !reached[index].contains(&buffer) {
                reached[index].push(buffer);
            }
        }
        Ok(reached[index].len() > count_before)
    }

    /// Where a pointer lies in parameters that nobody gave, has it point to a buffer that is named after it. The
    /// scenario may give that buffer, under the name of the pointer's field.
    fn make_up_address(&mut self, index: usize) -> Result<Option<PlacedAddress>> {
        for PointerSource { holder, position, is_wide } in &self.sources[index] {
            let PointerHolder::Buffer(variable) = *holder else { continue };
            if !is_wide || !position.strides.is_empty() {
                continue;
            }
            let offset = position.offset;
            let Some(bound) = self.bound.iter().find(|bound| bound.variable == variable) else { continue };
            let Some(nth) = self.binder.made_up.iter().position(|made_up| made_up.resource == bound.resource) else {
                continue;
            };
            let holder = &self.binder.table.resources[bound.resource];
            let path = holder.layout.scalar_name(&holder.name, offset);
            let given_field = path.rsplit('.').next().filter(|field| self.binder.given(field).is_some());
            let name = given_field.unwrap_or(&path).replace(|c: char| !c.is_alphanumeric(), "_");

            let target = self.create(&name, &self.kernel.pointer_accesses[index])?;
            self.binder.made_up[nth].addresses.push(MadeUpAddress { offset, target });
            let node = json::parse(SourceFile { name: String::new(), text: format!("\"&{name}\"") })?;
            let address = PlacedAddress { offset, node };
            self.binder.addresses.push(HeldAddress {
                holder: bound.resource,
                address: address.clone(),
                is_initial: true,
            });
            return Ok(Some(address));
        }
        Ok(None)
    }

    fn find_or_create(&mut self, address: &PlacedAddress, access: &PointerAccess) -> Result<ResourceId> {
        let binder = &*self.binder;
        let (name, _) = split_name(address.path(), |name| binder.given(name).is_some());
        if let Ok(buffer) = binder.table.find(name, &address.node) {
            if binder.table.resources[buffer].texture().is_some() {
                return Err(address.node.error(format!("`{name}` is a texture, which has no address")));
            }
            return Ok(buffer);
        }
        if binder.given(name).is_none() {
            let known = binder.given_buffers.iter().map(|given| given.name());
            return Err(address.node.error(format!("the scenario has no buffer `{name}`")).suggest(name, known));
        }
        self.create(name, access)
    }

    fn create(&mut self, name: &str, access: &PointerAccess) -> Result<ResourceId> {
        let usage = Usage { read: !access.writes, ..Usage::default() };
        let variable = Variable { usage, ..Variable::new(name.into(), Space::Buffer, access.buffer_layout.clone()) };
        let threads = self.pass.threads(self.kernel);
        self.binder.find_or_create(BufferRequest { name, variable: &variable, threads })
    }
}

/// The number that an address stands for. It is null if no kernel can follow it, and its buffer was never created.
fn resolve(binder: &Binder, address: &PlacedAddress) -> Result<PlacedNumber> {
    let node = &address.node;
    let (name, members) = split_name(address.path(), |name| binder.given(name).is_some());
    let mut bits = 0;
    if binder.table.created_as(name).is_some() || binder.given(name).is_none() {
        let buffer = binder.table.find(name, node)?;
        let offset = follow_path(binder.table.layout_as(buffer, name), members, node)?.offset;
        bits = device_address(buffer.index()) + u64::from(offset);
    }
    Ok(PlacedNumber { offset: address.offset, number: Scalar::U64.with_bits(bits) })
}

pub fn resolve_all(binder: &Binder, addresses: &[PlacedAddress]) -> Result<Vec<PlacedNumber>> {
    addresses.iter().map(|address| resolve(binder, address)).collect()
}

/// Writes the addresses into the first contents of their buffers.
pub fn write_all(binder: &mut Binder) -> Result<()> {
    for held in std::mem::take(&mut binder.addresses) {
        let (name, _) = split_name(held.address.path(), |name| binder.given(name).is_some());
        binder.addressed_names.insert(name.into());
        if held.is_initial {
            let PlacedNumber { offset, number } = resolve(binder, &held.address)?;
            number.write(&mut binder.table.contents[held.holder.index()], offset as usize);
        }
    }
    Ok(())
}
