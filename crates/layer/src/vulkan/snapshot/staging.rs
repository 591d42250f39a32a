//! Copies buffers and images to memory that the host can read. Their own memory may be local to the device.

use ash::prelude::VkResult;
use ash::vk;

use super::Failure;
use super::image_source::ImageRegions;
use super::sources::{Location, Source};
use crate::vulkan::device::Device;
use crate::vulkan::raw;
use crate::vulkan::submit::Stream;

/// Each source starts at a multiple of this, which suits the texels of every format.
const ALIGNMENT: u64 = 16;
const MIN_BYTES: u64 = 1 << 20;

/// A buffer that stays mapped. It grows to the most that one dispatch has needed.
pub struct Staging {
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    bytes: u64,
    mapped_at: usize,
}

impl Staging {
    unsafe fn create(device: &Device, bytes: u64) -> VkResult<Self> {
        let info = vk::BufferCreateInfo::default().size(bytes).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let buffer = unsafe { device.next.device.create_buffer(&info, None) }?;
        let mut staging = Self { buffer, memory: vk::DeviceMemory::null(), bytes, mapped_at: 0 };
        if let Err(error) = unsafe { staging.give_memory(device) } {
            unsafe { staging.destroy(device) };
            return Err(error);
        }
        Ok(staging)
    }

    unsafe fn give_memory(&mut self, device: &Device) -> VkResult<()> {
        let next = &device.next.device;
        unsafe {
            let needs = next.get_buffer_memory_requirements(self.buffer);
            let kind =
                readable_memory_type(device, needs.memory_type_bits).ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED)?;
            let request = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
            self.memory = next.allocate_memory(&request, None)?;
            next.bind_buffer_memory(self.buffer, self.memory, 0)?;
            self.mapped_at = next.map_memory(self.memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())? as usize;
        }
        Ok(())
    }

    pub unsafe fn destroy(self, device: &Device) {
        unsafe {
            device.next.device.destroy_buffer(self.buffer, None);
            device.next.device.free_memory(self.memory, None);
        }
    }
}

/// Memory that the host caches is many times faster to read.
unsafe fn readable_memory_type(device: &Device, allowed_types: u32) -> Option<u32> {
    let properties = unsafe { device.instance.next.get_physical_device_memory_properties(device.physical) };
    let with_flags = |flags| {
        (0..properties.memory_type_count).find(|&index| {
            allowed_types >> index & 1 == 1 && properties.memory_types[index as usize].property_flags.contains(flags)
        })
    };
    let readable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
    with_flags(readable | vk::MemoryPropertyFlags::HOST_CACHED).or_else(|| with_flags(readable))
}

/// Calls `take` with the contents of each source in turn. The queue must have finished its work.
pub unsafe fn read(
    stream: &mut Stream,
    sources: &[&Source],
    mut take: impl FnMut(&[u8]) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let device = stream.device;
    let mut starts = Vec::new();
    let mut bytes = 0;
    for source in sources {
        starts.push(bytes);
        bytes += source.bytes.next_multiple_of(ALIGNMENT);
    }

    let mut slot = device.staging.lock();
    if let Some(too_small) = slot.take_if(|staging| staging.bytes < bytes) {
        unsafe { too_small.destroy(device) };
    }
    let staging = match &mut *slot {
        Some(staging) => staging,
        None => slot.insert(
            unsafe { Staging::create(device, bytes.max(MIN_BYTES)) }
                .map_err(|error| format!("there is no memory to copy its {bytes} bytes to ({error:?})"))?,
        ),
    };
    unsafe { copy(stream, sources, &starts, staging.buffer) }.map_err(Failure::Queue)?;

    for (source, &start) in sources.iter().zip(&starts) {
        match &source.location {
            Location::Host(data) => take(data)?,
            _ => take(unsafe { raw::slice((staging.mapped_at + start as usize) as *const u8, source.bytes) })?,
        }
    }
    Ok(())
}

unsafe fn copy(stream: &mut Stream, sources: &[&Source], starts: &[u64], staging: vk::Buffer) -> VkResult<()> {
    let copier = Copier { next: &stream.device.next.device, commands: unsafe { stream.commands() }?, staging };
    unsafe {
        copier.barrier(&[]);
        for (source, &start) in sources.iter().zip(starts) {
            match &source.location {
                &Location::Buffer { buffer, offset } if source.bytes > 0 => {
                    let region = vk::BufferCopy { src_offset: offset, dst_offset: start, size: source.bytes };
                    copier.next.cmd_copy_buffer(copier.commands, buffer, staging, &[region]);
                }
                Location::Image(image) => copier.copy_image(image, start),
                _ => {}
            }
        }
        copier.barrier(&[]);
        stream.finish()
    }
}

struct Copier<'d> {
    next: &'d ash::Device,
    commands: vk::CommandBuffer,
    staging: vk::Buffer,
}

impl Copier<'_> {
    /// Puts all earlier work before all later work, and before the host's reads.
    unsafe fn barrier(&self, images: &[vk::ImageMemoryBarrier]) {
        let any_access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(any_access | vk::AccessFlags::HOST_READ);
        let before = vk::PipelineStageFlags::ALL_COMMANDS;
        let after = before | vk::PipelineStageFlags::HOST;
        let flags = vk::DependencyFlags::empty();
        unsafe { self.next.cmd_pipeline_barrier(self.commands, before, after, flags, &[memory], &[], images) };
    }

    unsafe fn change_layout(&self, image: &ImageRegions, from: vk::ImageLayout, to: vk::ImageLayout) {
        if from == to {
            return;
        }
        let change = vk::ImageMemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(image.image)
            .subresource_range(image.range);
        unsafe { self.barrier(&[change]) };
    }

    unsafe fn copy_image(&self, image: &ImageRegions, start: u64) {
        let mut regions = image.regions.clone();
        for region in &mut regions {
            region.buffer_offset += start;
        }
        let layout =
            if image.layout == vk::ImageLayout::GENERAL { image.layout } else { vk::ImageLayout::TRANSFER_SRC_OPTIMAL };
        unsafe {
            self.change_layout(image, image.layout, layout);
            self.next.cmd_copy_image_to_buffer(self.commands, image.image, layout, self.staging, &regions);
            self.change_layout(image, layout, image.layout);
        }
    }
}
