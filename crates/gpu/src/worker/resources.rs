//! The buffers and textures of one dispatch, and the bind groups that hold them.

use std::borrow::Cow;
use std::num::NonZero;

use lanescope_core::kernel::BindingKind;
use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages, ComputePipeline, TextureUsages};

use super::device::Device;
use super::textures::{self, Transfer};
use super::vulkan;
use crate::protocol::{AllocationKind, Blob, BufferRange, Failure, Slot, Submission};
use crate::relocation::{Relocation, relocate};

/// The size of every buffer is a multiple of this, and never zero.
const BUFFER_GRANULARITY: u64 = 16;

pub struct Resources<'s> {
    submission: &'s Submission,
    pub buffers: Vec<Buffer>,
    /// For each buffer, the texture whose texels it carries.
    textures: Vec<Option<wgpu::Texture>>,
    /// Where the buffers are that pointers lead to.
    pub relocations: Vec<Relocation>,
}

/// What one slot gets.
enum Bound<'r> {
    Buffer(wgpu::BufferBinding<'r>),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl<'s> Resources<'s> {
    pub fn create(device: &Device, submission: &'s Submission) -> Result<Self, Failure> {
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let mut resources = Self { submission, buffers: Vec::new(), textures: Vec::new(), relocations: Vec::new() };
        for (index, allocation) in submission.buffers.iter().enumerate() {
            let size = allocation.bytes.max(1).next_multiple_of(BUFFER_GRANULARITY);
            if let AllocationKind::Addressed(from) = allocation.kind {
                let (buffer, to) = vulkan::create_addressed_buffer(&device.raw, size, usage)
                    .map_err(|cause| Failure::Other(format!("cannot create a buffer with an address: {cause}")))?;
                resources.buffers.push(buffer);
                resources.relocations.push(Relocation { from, to, bytes: allocation.bytes });
            } else {
                resources.buffers.push(device.create_buffer(size, usage));
            }
            resources.textures.push(match &allocation.kind {
                AllocationKind::Texture(texture) => {
                    Some(textures::create_texture(device, texture, resources.texture_usage(index)))
                }
                _ => None,
            });
        }
        device.check_errors()?;
        Ok(resources)
    }

    fn slots(&self) -> impl Iterator<Item = (&'s Slot, &'s Option<BufferRange>)> {
        self.submission.pipeline.slots.iter().zip(&self.submission.bindings)
    }

    fn texture_usage(&self, buffer: usize) -> TextureUsages {
        let mut usage = TextureUsages::empty();
        for (slot, range) in self.slots() {
            if let (BindingKind::Texture(binding), Some(range)) = (slot.kind, range)
                && range.buffer == buffer
            {
                usage |= textures::usage(binding.access);
            }
        }
        usage
    }

    /// The same words, with the device's addresses in place of the scenario's.
    pub fn with_device_addresses<'w>(&self, words: &'w [u32]) -> Cow<'w, [u32]> {
        let mut words = Cow::Borrowed(words);
        if !self.relocations.is_empty() {
            relocate(words.to_mut(), &self.relocations);
        }
        words
    }

    /// Gives each buffer its first contents, and has the encoder fill the textures from those.
    pub fn upload(&self, device: &Device, encoder: &mut wgpu::CommandEncoder, contents: &[Blob]) {
        for (buffer, words) in self.buffers.iter().zip(contents) {
            if !words.is_empty() {
                device.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&self.with_device_addresses(words)));
            }
        }
        self.copy_textures(encoder, Transfer::ToTexture);
    }

    pub fn copy_textures(&self, encoder: &mut wgpu::CommandEncoder, way: Transfer) {
        for ((allocation, buffer), texture) in self.submission.buffers.iter().zip(&self.buffers).zip(&self.textures) {
            if let (AllocationKind::Texture(shape), Some(texture)) = (&allocation.kind, texture)
                && (allocation.read_back || matches!(way, Transfer::ToTexture))
            {
                textures::copy(encoder, way, shape, texture, buffer);
            }
        }
    }

    /// Creates a bind group for each descriptor set, in order.
    pub fn bind_groups(&self, device: &Device, pipeline: &ComputePipeline) -> Vec<BindGroup> {
        let mut groups = Vec::new();
        for set in 0..self.submission.pipeline.set_count() {
            let slots = self.slots().filter(|(slot, _)| slot.descriptor.set == set);
            let bound: Vec<(u32, Bound)> = slots
                .filter_map(|(slot, range)| Some((slot.descriptor.binding, self.bound(device, slot, range)?)))
                .collect();
            let mut entries = Vec::new();
            for (binding, bound) in &bound {
                let resource = match bound {
                    Bound::Buffer(buffer) => BindingResource::Buffer(buffer.clone()),
                    Bound::Texture(view) => BindingResource::TextureView(view),
                    Bound::Sampler(sampler) => BindingResource::Sampler(sampler),
                };
                entries.push(wgpu::BindGroupEntry { binding: *binding, resource });
            }
            let layout = &pipeline.get_bind_group_layout(set);
            groups.push(device.raw.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            }));
        }
        groups
    }

    fn bound(&self, device: &Device, slot: &Slot, range: &Option<BufferRange>) -> Option<Bound<'_>> {
        if let BindingKind::Sampler(sampler) = &slot.kind {
            return Some(Bound::Sampler(textures::create_sampler(device, sampler)));
        }
        let &BufferRange { buffer, bytes } = range.as_ref()?;
        Some(match &slot.kind {
            BindingKind::Texture(binding) => {
                Bound::Texture(textures::create_view(self.textures[buffer].as_ref()?, binding))
            }
            _ => Bound::Buffer(wgpu::BufferBinding {
                buffer: &self.buffers[buffer],
                offset: 0,
                size: NonZero::new(bytes),
            }),
        })
    }
}
