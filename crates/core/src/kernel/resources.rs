//! What a kernel must know of the resources that are bound to it.
//!
//! The code for a texture depends on its size and format, and the code for a pointer on the buffers that it can lead
//! to. So such a kernel is read twice. The first time tells a scenario what the kernel declares, and the second gets
//! the scenario's answer as [`ResourceTypes`].

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::code::ValueId;
use super::pointer_sources::Position;
use crate::texture::{Format, Sampler, TextureView};
use crate::values::layout::Layout;
use crate::values::scalar::{Number, Scalar};

/// The high word of the device address of a scenario's first resource. Data is very unlikely to look like this.
const FIRST_ADDRESS_TAG: u64 = 0x5CA1_0000;

/// The address that the resource with this index has in a scenario. A device gets its own addresses in their place.
pub fn device_address(resource: usize) -> u64 {
    (FIRST_ADDRESS_TAG + resource as u64) << u32::BITS
}

/// Whether a number looks like an address in one of a scenario's resources.
pub fn is_device_address(number: Number) -> bool {
    number.scalar == Scalar::U64 && number.bits >> u32::BITS >> u16::BITS == FIRST_ADDRESS_TAG >> u16::BITS
}

/// The types of the resources of one pass. The maps go by the name of a variable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ResourceTypes {
    /// For an array of descriptors, how many of its elements are bound.
    pub array_lengths: BTreeMap<String, u32>,
    /// The bindings that see only a part of their buffer, by `SET:BINDING`.
    pub ranges: BTreeMap<String, ByteRange>,
    pub textures: BTreeMap<String, TextureView>,
    pub samplers: BTreeMap<String, Sampler>,
    /// For each [`PointerAccess`] of the kernel, the buffers that it may reach.
    pub pointer_targets: Vec<Vec<PointerTarget>>,
}

impl ResourceTypes {
    /// Nothing is known yet.
    pub const NONE: &Self = &Self {
        array_lengths: BTreeMap::new(),
        ranges: BTreeMap::new(),
        textures: BTreeMap::new(),
        samplers: BTreeMap::new(),
        pointer_targets: Vec::new(),
    };
}

/// Some of a buffer's bytes. It excludes its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ByteRange {
    pub start: u32,
    pub end: u32,
}

/// A buffer whose address a kernel is given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PointerTarget {
    pub name: String,
    /// Its index among the resources of the scenario.
    pub resource: usize,
    pub layout: Arc<Layout>,
}

/// A load, a store or an atomic through a device address.
#[derive(Debug)]
pub struct PointerAccess {
    pub address: ValueId,
    /// The value that it gives.
    pub result: Option<ValueId>,
    /// The type of a buffer that holds what the pointer is declared to point to.
    pub buffer_layout: Arc<Layout>,
    /// The type that it accesses, and where that is in such a buffer.
    pub pointee: Arc<Layout>,
    pub position: Position,
    pub writes: bool,
}

/// How a kernel declares a texture, and what is bound to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextureBinding {
    /// Until a scenario has answered, this is a single texel of a format that suits the declaration.
    pub view: TextureView,
    /// The type in which the kernel reads and writes a channel.
    pub scalar: Scalar,
    /// The format in the declaration, if it has one.
    pub declared_format: Option<Format>,
    /// The compiler chose that format, which the source does not name.
    pub is_format_guessed: bool,
    pub access: TextureAccess,
    pub is_depth: bool,
    /// Some instruction compares its texels with a reference value.
    pub is_compared: bool,
    /// The descriptor also holds a sampler, as GLSL's `sampler2D` does.
    pub has_sampler: bool,
}

impl TextureBinding {
    /// The format that the source names, which the texture must then have.
    pub fn required_format(&self) -> Option<Format> {
        if self.is_format_guessed { None } else { self.declared_format }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TextureAccess {
    Sampled,
    // The rest are storage images.
    Read,
    Write,
    ReadWrite,
    Atomic,
}

/// A sampler that a kernel uses, with the names that a scenario may give it under. The first is its own.
#[derive(Debug)]
pub struct DeclaredSampler {
    pub names: Vec<String>,
    /// It is a part of the texture that has the same names.
    pub is_combined: bool,
}
