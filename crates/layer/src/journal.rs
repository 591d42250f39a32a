//! What the layer writes down. A journal lasts only until its scenario is written, so its format is free to change.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Data is stored in chunks of this size, and each distinct chunk once.
pub const CHUNK_BYTES: usize = 64 << 10;

/// Twelve hexadecimal digits that tell one module or file of data from another, and that are the same in every run.
pub fn content_id(bytes: &[u8]) -> String {
    format!("{:012x}", xxh3_64(bytes) >> u16::BITS)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Entry {
    /// The program has created a device.
    Device {
        name: String,
    },
    Listed(Heading),
    /// A dispatch is about to run.
    Started(Box<Dispatch>),
    /// A dispatch has run. It has an output for each of its resources, unless that could not change.
    Finished {
        number: u64,
        outputs: Vec<Option<Contents>>,
    },
    /// A chosen dispatch cannot be recorded. This cancels its `Started`, if it has one.
    LeftOut {
        heading: Heading,
        reason: String,
    },
    /// A limit has ended the recording, and this dispatch is the first that is missing.
    Full {
        number: u64,
        limit: Limit,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Limit {
    Bytes,
    Dispatches,
}

/// What tells a dispatch from the others.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Heading {
    pub number: u64,
    /// The kernel's names, best first. The last is the id of its module.
    pub kernel_names: Vec<String>,
    /// The debug labels that are open, outermost first.
    pub labels: Vec<String>,
    /// An indirect dispatch has none.
    pub workgroups: Option<[u32; 3]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dispatch {
    pub heading: Heading,
    pub kernel: Kernel,
    pub push_constants: Vec<u8>,
    /// The descriptors that the entry point refers to.
    pub bindings: Vec<Binding>,
    /// What the bindings lead to, and the buffers that device addresses may reach.
    pub resources: Vec<Resource>,
    /// For an indirect dispatch, the index of the resource that holds its three counts.
    pub indirect: Option<usize>,
    /// What the device has copied and filled since the dispatch that was recorded before.
    pub transfers: Vec<Transfer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Kernel {
    /// The id of the module, which is a hash of its code.
    pub module: String,
    pub entry: String,
    pub constants: Vec<Constant>,
    /// The size that the pipeline requires, or else the device's own.
    pub wave_size: Option<u32>,
    pub is_wave_size_required: bool,
}

/// The value of a specialization constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Constant {
    pub id: u32,
    pub bytes: Vec<u8>,
}

/// One descriptor. A combined image and sampler has both a resource and a sampler, and a null descriptor has neither.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    pub element: u32,
    /// An index into the resources of the dispatch.
    pub resource: Option<usize>,
    pub sampler: Option<Sampler>,
    /// The format of a texel buffer.
    pub texel_format: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Resource {
    pub view: View,
    /// The debug name of the buffer or image.
    pub name: Option<String>,
    /// The device address of its first byte, if the program has asked for the buffer's.
    pub address: Option<u64>,
    pub contents: Contents,
}

/// The part of a buffer or an image that a dispatch sees.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum View {
    Buffer {
        buffer: u64,
        span: Span,
    },
    Image(ImageView),
    /// An inline uniform block, whose bytes are in the descriptor set.
    Inline,
}

/// A range of bytes in one allocation of device memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub memory: u64,
    pub start: u64,
    pub bytes: u64,
}

impl Span {
    pub fn end(self) -> u64 {
        self.start + self.bytes
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let start = self.start.max(other.start);
        let end = self.end().min(other.end());
        if self.memory != other.memory || start >= end {
            return None;
        }
        Some(Self { memory: self.memory, start, bytes: end - start })
    }
}

/// Its contents are its mip levels one after another, each with all its layers and with no padding.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ImageView {
    pub image: u64,
    /// It tells the planes of a video frame apart.
    pub aspect: u32,
    /// The format, under its name in WebGPU.
    pub format: String,
    /// The texels of its first level along each axis that it has. Layers come last.
    pub size: Vec<u32>,
    pub first_level: u32,
    pub levels: u32,
    pub first_layer: u32,
}

/// A sampler, in the words of a scenario.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    pub filter: String,
    pub mip_filter: String,
    pub address: [String; 3],
    pub border: String,
    pub compare: Option<String>,
    /// The last mip level that it reaches.
    pub highest_level: u32,
    /// Something about it that a scenario cannot say.
    pub unsupported: Option<String>,
    /// Something that a scenario cannot say, but that matters only for a texture with mip levels.
    pub unsupported_with_levels: Option<String>,
}

/// A copy, or else a fill or an update.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Transfer {
    pub from: Option<Span>,
    pub to: Span,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Contents {
    pub bytes: u64,
    /// Where each chunk starts in the file of chunks. A chunk of zeros is not stored.
    pub chunks: Vec<Option<u64>>,
}
