//! Reads descriptors from the forms in which a program writes them: `VkWriteDescriptorSet`, or a template and its data.

use std::ffi::c_void;

use ash::vk;

use crate::vulkan::raw;

#[derive(Clone, Copy, Default)]
pub enum Descriptor {
    /// Nothing has been written, or something that no scenario can hold.
    #[default]
    Empty,
    Buffer {
        range: vk::DescriptorBufferInfo,
        is_storage: bool,
    },
    Texels {
        view: vk::BufferView,
        is_storage: bool,
    },
    /// An image, a sampler or both. The other handle is null.
    Image {
        info: vk::DescriptorImageInfo,
        is_storage: bool,
    },
    /// One byte of an inline uniform block.
    Byte(u8),
}

/// The C type that describes one descriptor.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    BufferInfo,
    BufferView,
    ImageInfo,
    Byte,
    /// A handle of something else, such as an acceleration structure.
    Other,
}

impl Source {
    pub fn of(kind: vk::DescriptorType) -> Self {
        use vk::DescriptorType as Type;
        match kind {
            Type::UNIFORM_BUFFER
            | Type::STORAGE_BUFFER
            | Type::UNIFORM_BUFFER_DYNAMIC
            | Type::STORAGE_BUFFER_DYNAMIC => Self::BufferInfo,
            Type::UNIFORM_TEXEL_BUFFER | Type::STORAGE_TEXEL_BUFFER => Self::BufferView,
            Type::SAMPLER
            | Type::COMBINED_IMAGE_SAMPLER
            | Type::SAMPLED_IMAGE
            | Type::STORAGE_IMAGE
            | Type::INPUT_ATTACHMENT => Self::ImageInfo,
            Type::INLINE_UNIFORM_BLOCK => Self::Byte,
            _ => Self::Other,
        }
    }

    fn bytes(self) -> usize {
        match self {
            Self::BufferInfo => size_of::<vk::DescriptorBufferInfo>(),
            Self::ImageInfo => size_of::<vk::DescriptorImageInfo>(),
            Self::BufferView | Self::Other => size_of::<u64>(),
            Self::Byte => 1,
        }
    }
}

/// A run of descriptors in the program's memory, and where they go in a set.
#[derive(Clone, Copy)]
pub struct Write {
    pub binding: u32,
    pub element: u32,
    pub count: u32,
    kind: vk::DescriptorType,
    start: *const c_void,
    stride: usize,
}

impl Write {
    pub unsafe fn new(write: &vk::WriteDescriptorSet) -> Self {
        let source = Source::of(write.descriptor_type);
        let start = match source {
            Source::BufferInfo => write.p_buffer_info.cast(),
            Source::BufferView => write.p_texel_buffer_view.cast(),
            Source::ImageInfo => write.p_image_info.cast(),
            Source::Byte => unsafe { raw::find::<vk::WriteDescriptorSetInlineUniformBlock>(write.p_next) }
                .map_or(std::ptr::null(), |block| block.p_data),
            Source::Other => std::ptr::null(),
        };
        Self {
            binding: write.dst_binding,
            element: write.dst_array_element,
            count: write.descriptor_count,
            kind: write.descriptor_type,
            start,
            stride: source.bytes(),
        }
    }

    pub unsafe fn descriptor(&self, index: usize) -> Descriptor {
        use vk::DescriptorType as Type;
        if self.start.is_null() {
            return Descriptor::Empty;
        }
        let is_storage = matches!(
            self.kind,
            Type::STORAGE_BUFFER | Type::STORAGE_BUFFER_DYNAMIC | Type::STORAGE_TEXEL_BUFFER | Type::STORAGE_IMAGE
        );
        unsafe {
            let at = self.start.byte_add(index * self.stride);
            match Source::of(self.kind) {
                Source::BufferInfo => {
                    Descriptor::Buffer { range: at.cast::<vk::DescriptorBufferInfo>().read_unaligned(), is_storage }
                }
                Source::BufferView => {
                    Descriptor::Texels { view: at.cast::<vk::BufferView>().read_unaligned(), is_storage }
                }
                Source::ImageInfo => {
                    // The fields that a type does not use may hold anything.
                    let mut info = at.cast::<vk::DescriptorImageInfo>().read_unaligned();
                    match self.kind {
                        Type::COMBINED_IMAGE_SAMPLER => {}
                        Type::SAMPLER => info.image_view = vk::ImageView::null(),
                        _ => info.sampler = vk::Sampler::null(),
                    }
                    Descriptor::Image { info, is_storage }
                }
                Source::Byte => Descriptor::Byte(at.cast::<u8>().read()),
                Source::Other => Descriptor::Empty,
            }
        }
    }
}

pub struct Template {
    entries: Vec<vk::DescriptorUpdateTemplateEntry>,
    /// The bind point of a template that pushes descriptors.
    pub pushed_to: Option<vk::PipelineBindPoint>,
}

impl Template {
    pub unsafe fn new(info: &vk::DescriptorUpdateTemplateCreateInfo) -> Self {
        let mut entries =
            unsafe { raw::slice(info.p_descriptor_update_entries, info.descriptor_update_entry_count) }.to_vec();
        entries.retain(|entry| entry.descriptor_count > 0);
        for entry in &mut entries {
            if Source::of(entry.descriptor_type) == Source::Byte {
                entry.stride = 1;
            }
        }
        let pushes = info.template_type == vk::DescriptorUpdateTemplateType::PUSH_DESCRIPTORS_KHR;
        Self { entries, pushed_to: pushes.then_some(info.pipeline_bind_point) }
    }

    /// How far into its data the template reads.
    pub fn data_bytes(&self) -> usize {
        let end = |entry: &vk::DescriptorUpdateTemplateEntry| {
            let last = entry.offset + (entry.descriptor_count as usize - 1) * entry.stride;
            last + Source::of(entry.descriptor_type).bytes()
        };
        self.entries.iter().map(end).max().unwrap_or(0)
    }

    pub fn writes(&self, data: *const c_void) -> impl ExactSizeIterator<Item = Write> {
        self.entries.iter().map(move |entry| Write {
            binding: entry.dst_binding,
            element: entry.dst_array_element,
            count: entry.descriptor_count,
            kind: entry.descriptor_type,
            start: data.wrapping_byte_add(entry.offset),
            stride: entry.stride,
        })
    }
}
