//! Finds the buffers that each pointer of a kernel can reach.
//!
//! A buffer that only pointers reach has no declaration. It is created when the first access is found that can reach
//! it, with the type that the pointer has there. It may hold further addresses, so the search goes on until nothing new
//! turns up.

use std::collections::BTreeSet;

use super::address_book::{Target, TargetId};
use super::binder::{Binder, BufferRequest};
use crate::base::error::Result;
use crate::files::SourceFile;
use crate::kernel::{Kernel, PointerAccess, PointerHolder, PointerSource, PointerTarget, Space, Usage, Variable};
use crate::scenario::contents::PlacedAddress;
use crate::scenario::json;
use crate::scenario::model::{BoundResource, MadeUpAddress, ResourceId};
use crate::scenario::parse::UnboundPass;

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
        let mut reached: Vec<BTreeSet<ResourceId>> = vec![BTreeSet::new(); self.sources.len()];
        // An address that a kernel has stored may be any. That is left for last, so that it types no buffer needlessly.
        for includes_stored in [false, true] {
            let mut has_grown = true;
            while has_grown {
                self.binder.note_waiting_writes();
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

    /// Adds to the buffers that one access reaches. Returns whether there was a new one.
    fn extend(&mut self, index: usize, reached: &mut [BTreeSet<ResourceId>], includes_stored: bool) -> Result<bool> {
        let access = &self.kernel.pointer_accesses[index];
        let mut targets: BTreeSet<TargetId> = BTreeSet::new();
        for PointerSource { holder, position, is_wide } in &self.sources[index] {
            let resources = &self.binder.table.resources;
            let holders: Vec<ResourceId> = match *holder {
                PointerHolder::Buffer(variable) => {
                    self.bound.iter().filter(|bound| bound.variable == variable).map(|bound| bound.resource).collect()
                }
                PointerHolder::Pointee(earlier) => reached[earlier].iter().copied().collect(),
            };
            if includes_stored && *is_wide && holders.iter().any(|&holder| resources[holder].is_output) {
                targets.extend(0..self.binder.addresses.targets.len());
                continue;
            }
            for buffer in holders {
                // In a buffer that has another type than the pointer says, the position means nothing.
                let is_cast = matches!(*holder, PointerHolder::Pointee(earlier)
                    if resources[buffer].layout != self.kernel.pointer_accesses[earlier].buffer_layout);
                let position = if includes_stored && is_cast { None } else { Some(position) };
                targets.extend(self.binder.addresses.holder(&resources[buffer].name).targets_at(position));
            }
        }
        if includes_stored && targets.is_empty() {
            targets.extend(self.make_up_address(index)?);
        }

        let count_before = reached[index].len();
        for target in targets {
            let target = self.binder.addresses.targets[target].clone();
            let buffer = self.find_or_create(&target, access)?;
            self.binder.table.resources[buffer].is_output |= access.writes;
            reached[index].insert(buffer);
        }
        Ok(reached[index].len() > count_before)
    }

    /// Where a pointer lies in parameters that nobody gave, has it point to a buffer that is named after it. The
    /// scenario may give that buffer, under the name of the pointer's field.
    fn make_up_address(&mut self, index: usize) -> Result<Option<TargetId>> {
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
            let holder_name = holder.name.clone();

            let target = self.create(&name, &self.kernel.pointer_accesses[index])?;
            self.binder.made_up[nth].addresses.push(MadeUpAddress { offset, target });
            let node = json::parse(SourceFile { name: String::new(), text: format!("\"&{name}\"") })?;
            return Ok(Some(self.binder.add_first_address(
                bound.resource,
                &holder_name,
                PlacedAddress { offset, node },
            )));
        }
        Ok(None)
    }

    fn find_or_create(&mut self, Target { name, node }: &Target, access: &PointerAccess) -> Result<ResourceId> {
        let binder = &*self.binder;
        if let Some(buffer) = binder.table.lookup(name) {
            if binder.table.resources[buffer].texture().is_some() {
                return Err(node.error(format!("`{name}` is a texture, which has no address")));
            }
            return Ok(buffer);
        }
        if binder.given(name).is_none() {
            let known = binder.given_buffers.iter().map(|given| given.name());
            return Err(node.error(format!("the scenario has no buffer `{name}`")).suggest(name, known));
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
