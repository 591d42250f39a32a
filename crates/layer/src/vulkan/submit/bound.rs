//! What a command buffer has bound and pushed for compute, at some point in its commands.

use std::collections::BTreeMap;

use ash::vk;

use crate::reflection::BindingNumber;
use crate::vulkan::commands::Effect;
use crate::vulkan::descriptors::{Descriptor, DescriptorSet};
use crate::vulkan::device::Device;

#[derive(Default)]
pub struct Bound {
    pub push_constants: Vec<u8>,
    sets: BTreeMap<u32, BoundSet>,
}

enum BoundSet {
    /// Its descriptors are read when a dispatch runs, since some may be updated after binding.
    Allocated {
        handle: vk::DescriptorSet,
        dynamic_offsets: &'static [u32],
    },
    Pushed(DescriptorSet),
}

impl Bound {
    pub unsafe fn follow(&mut self, device: &Device, effect: &Effect) {
        match *effect {
            Effect::PushConstants { offset, bytes, .. } => {
                let end = offset as usize + bytes.len();
                self.push_constants.resize(end.max(self.push_constants.len()), 0);
                self.push_constants[offset as usize..end].copy_from_slice(bytes);
            }
            Effect::BindSets { first, sets, dynamic_offsets: mut remaining } => {
                let descriptors = device.descriptors.lock();
                for (number, &handle) in (first..).zip(sets) {
                    let count = descriptors.sets.get(&handle).map_or(0, |set| set.layout.dynamic_offset_count);
                    let dynamic_offsets = remaining.split_off(..count).unwrap_or_default();
                    self.sets.insert(number, BoundSet::Allocated { handle, dynamic_offsets });
                }
            }
            Effect::PushDescriptors { layout, set: number, writes } => {
                let descriptors = device.descriptors.lock();
                let layouts = descriptors.pipeline_layouts.get(&layout);
                let Some(Some(layout)) = layouts.and_then(|layouts| layouts.get(number as usize)) else { return };
                // A push adds to the pushes before it.
                let mut set = match self.sets.remove(&number) {
                    Some(BoundSet::Pushed(set)) if set.layout == *layout => set,
                    _ => DescriptorSet::new(layout.clone()),
                };
                for &write in writes {
                    unsafe { set.write(write) };
                }
                self.sets.insert(number, BoundSet::Pushed(set));
            }
            _ => {}
        }
    }

    /// Returns `None` if no set is bound there.
    pub fn descriptors(
        &self,
        device: &Device,
        BindingNumber { set, binding }: BindingNumber,
    ) -> Option<Vec<Descriptor>> {
        match self.sets.get(&set)? {
            BoundSet::Allocated { handle, dynamic_offsets } => {
                Some(device.descriptors.lock().sets.get(handle)?.bound(binding, dynamic_offsets))
            }
            BoundSet::Pushed(set) => Some(set.bound(binding, &[])),
        }
    }
}
