//! Finds the parts of buffers and images that a dispatch can reach.

use ash::vk::{self, Handle};

use super::image_source::{self, ImageRegions};
use crate::journal::{Binding, View};
use crate::reflection::BindingNumber;
use crate::vulkan::descriptors::Descriptor;
use crate::vulkan::device::Device;
use crate::vulkan::formats;
use crate::vulkan::kernels::Kernel;
use crate::vulkan::submit::Bound;

/// A scenario's arrays of descriptors have no more elements than this.
const MAX_ELEMENTS: usize = 256;

/// Something to read.
#[derive(Clone)]
pub struct Source {
    pub view: View,
    pub name: Option<String>,
    pub address: Option<u64>,
    pub bytes: u64,
    pub is_writable: bool,
    pub location: Location,
}

#[derive(Clone)]
pub enum Location {
    Buffer { buffer: vk::Buffer, offset: u64 },
    Image(ImageRegions),
    Host(Vec<u8>),
}

/// The errors of its methods say why the dispatch cannot be recorded.
pub struct Sources<'d> {
    device: &'d Device,
    queue_family: u32,
    pub list: Vec<Source>,
}

impl<'d> Sources<'d> {
    pub fn new(device: &'d Device, queue_family: u32) -> Self {
        Self { device, queue_family, list: Vec::new() }
    }

    /// Returns the index of the source. Two descriptors of the same range share one.
    fn add(&mut self, source: Source) -> usize {
        if source.view != View::Inline
            && let Some(index) = self.list.iter().position(|known| known.view == source.view)
        {
            self.list[index].is_writable |= source.is_writable;
            return index;
        }
        self.list.push(source);
        self.list.len() - 1
    }

    pub fn add_bindings(&mut self, kernel: &Kernel, bound: &Bound) -> Result<Vec<Binding>, String> {
        let mut bindings = Vec::new();
        for &number in &kernel.reflection().bindings {
            let BindingNumber { set, binding } = number;
            let Some(descriptors) = bound.descriptors(self.device, number) else {
                return Err(format!("no descriptor set is bound as set {set}"));
            };
            let unbound = Binding { set, binding, ..Binding::default() };
            if let Some(bytes) = inline_bytes(&descriptors) {
                bindings.push(Binding { resource: Some(self.add_inline(bytes)), ..unbound });
                continue;
            }
            if descriptors.len() > MAX_ELEMENTS {
                return Err(format!("binding {set}:{binding} has more than the limit of {MAX_ELEMENTS} descriptors"));
            }
            for (element, descriptor) in (0..).zip(descriptors) {
                let mut described = Binding { element, ..unbound.clone() };
                self.add_descriptor(descriptor, &mut described)
                    .map_err(|what| format!("binding {set}:{binding} is {what}, which is not supported"))?;
                bindings.push(described);
            }
        }
        Ok(bindings)
    }

    fn add_inline(&mut self, bytes: Vec<u8>) -> usize {
        let len = bytes.len() as u64;
        let location = Location::Host(bytes);
        self.add(Source { view: View::Inline, name: None, address: None, bytes: len, is_writable: false, location })
    }

    /// A descriptor whose object is null or has been destroyed leads to nothing. An array may hold such descriptors.
    fn add_descriptor(&mut self, descriptor: Descriptor, binding: &mut Binding) -> Result<(), String> {
        match descriptor {
            Descriptor::Buffer { range, is_storage } => binding.resource = self.add_buffer(range, is_storage)?,
            Descriptor::Texels { view, is_storage } => {
                let Some(view) = self.device.buffers.lock().views.get(&view).copied() else { return Ok(()) };
                let format = formats::describe(view.format).map(|format| format.name);
                binding.texel_format = Some(format.unwrap_or_else(|| format!("{:?}", view.format)));
                binding.resource = self.add_buffer(view.range, is_storage)?;
            }
            Descriptor::Image { info, is_storage } => {
                binding.sampler = self.device.samplers.lock().get(&info.sampler).cloned();
                if !info.image_view.is_null()
                    && let Some(source) = image_source::describe(self.device, self.queue_family, info)?
                {
                    binding.resource = Some(self.add(Source { is_writable: is_storage, ..source }));
                }
            }
            Descriptor::Empty | Descriptor::Byte(_) => {}
        }
        Ok(())
    }

    fn add_buffer(&mut self, range: vk::DescriptorBufferInfo, is_writable: bool) -> Result<Option<usize>, String> {
        let device = self.device;
        let buffers = device.buffers.lock();
        let Some(buffer) = buffers.by_handle.get(&range.buffer) else { return Ok(None) };
        let Some(span) = buffers.span(range) else { return Ok(None) };
        if !buffer.can_be_copied {
            return Err("a buffer that cannot be copied from".into());
        }
        Ok(Some(self.add(Source {
            view: View::Buffer { buffer: buffer.id, span },
            name: buffer.name.clone(),
            address: buffer.address.map(|address| address + range.offset),
            bytes: span.bytes,
            is_writable,
            location: Location::Buffer { buffer: range.buffer, offset: range.offset },
        })))
    }

    pub fn add_indirect_counts(&mut self, buffer: vk::Buffer, offset: u64) -> Result<usize, String> {
        let range = vk::DescriptorBufferInfo { buffer, offset, range: size_of::<vk::DispatchIndirectCommand>() as u64 };
        self.add_buffer(range, false)?.ok_or_else(|| "its counts of workgroups are in no known buffer".into())
    }

    /// Adds the whole of each buffer that a 64-bit value in the data points into.
    pub fn add_addressed(&mut self, data: &[u8]) -> Result<(), String> {
        let mut reached = Vec::new();
        let buffers = self.device.buffers.lock();
        for &bytes in data.as_chunks().0 {
            if let Some(buffer) = buffers.at_address(u64::from_ne_bytes(bytes))
                && !reached.contains(&buffer)
            {
                reached.push(buffer);
            }
        }
        drop(buffers);
        for buffer in reached {
            self.add_buffer(vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }, true)
                .map_err(|what| format!("a device address leads to {what}"))?;
        }
        Ok(())
    }
}

/// The contents of a binding, if it is an inline uniform block.
fn inline_bytes(descriptors: &[Descriptor]) -> Option<Vec<u8>> {
    let Descriptor::Byte(_) = descriptors.last()? else { return None };
    Some(descriptors.iter().map(|descriptor| if let Descriptor::Byte(byte) = descriptor { *byte } else { 0 }).collect())
}
