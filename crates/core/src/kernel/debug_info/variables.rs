//! Variables, and the parts of them that instructions access.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::source::FrameId;
use crate::base::index::index;
use crate::values::layout::{Layout, PlacedScalar};
use crate::values::scalar::{Number, ScalarKind, WORD_BYTES};

index!(VariableId => Variable);

/// A local, a variable in shared memory, or one declaration of a buffer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    /// It is empty for a temporary that the compiler made up.
    pub name: String,
    /// If `name` is that of a listing, the name that it would have without one, such as `0:1`. A saved trace drops it.
    pub module_name: Option<String>,
    /// Other names that a scenario may use for a buffer: the name of its block, and `SET:BINDING`.
    pub aliases: Vec<String>,
    pub space: Space,
    pub layout: Arc<Layout>,
    /// The function call that a local belongs to. A variable that is declared outside functions has none.
    pub frame: Option<FrameId>,
    pub usage: Usage,
    pub kind: VariableKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum VariableKind {
    #[default]
    Ordinary,
    /// A block of shared memory with an explicit layout. All such blocks lie over the largest, which this names.
    Overlay(VariableId),
    // The rest stand in for what a kernel asks for in vain. Every access to one is out of bounds.
    NoBuffer,
    NoDescriptor,
    NoMipLevel,
}

impl Variable {
    /// A variable outside all functions, which no code uses yet.
    pub fn new(name: String, space: Space, layout: Arc<Layout>) -> Self {
        Self {
            name,
            module_name: None,
            aliases: Vec::new(),
            space,
            layout,
            frame: None,
            usage: Usage::default(),
            kind: VariableKind::Ordinary,
        }
    }

    /// Its first name in a scenario, under which its buffer is made and reported.
    pub fn scenario_name(&self) -> &str {
        self.module_name.as_ref().unwrap_or(&self.name)
    }

    /// The variable whose memory this one, which has the id `own`, is in.
    pub fn owner(&self, own: VariableId) -> VariableId {
        if let VariableKind::Overlay(largest) = self.kind { largest } else { own }
    }

    /// Whether it holds only unsigned integers, and its name ends in `mask`. The compiler may have dropped every use by
    /// which to tell that it is a mask.
    pub fn is_named_as_mask(&self) -> bool {
        self.name.to_lowercase().ends_with("mask") && !self.layout.any_scalar(&|scalar| scalar.kind != ScalarKind::Uint)
    }
}

/// A constant that has a name in the source. A specialization constant or an override has the value that it was given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NamedConstant {
    pub name: String,
    /// Its type, laid out as in registers.
    pub layout: Arc<Layout>,
    pub words: Vec<u32>,
}

impl NamedConstant {
    pub fn scalar(name: &str, number: Number) -> Self {
        Self { name: name.into(), layout: Layout::Scalar(number.scalar).into(), words: number.words().collect() }
    }

    /// One of the scalars of its layout.
    pub fn number(&self, PlacedScalar { offset, scalar }: PlacedScalar) -> Number {
        let words = self.words.iter().skip((offset / WORD_BYTES) as usize).take(scalar.words() as usize);
        scalar.with_bits(words.rev().fold(0, |high, &low| high << u32::BITS | u64::from(low)))
    }
}

/// The address space of a variable, which decides the threads that share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    /// Each thread has its own copy.
    Local,
    /// Each workgroup has its own copy.
    Shared,
    /// The scenario provides it. Storage buffers, typed buffers, textures, uniforms and push constants all count.
    Buffer,
}

/// How a variable is declared, and what the code does with it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    /// Some instruction reads it.
    pub read: bool,
    /// Some instruction writes it.
    pub written: bool,
    /// Some atomic operates on it.
    pub atomic: bool,
    /// It is declared as a uniform or as push constants.
    pub uniform: bool,
    /// It is declared coherent or volatile.
    pub coherent: bool,
    /// It is declared as a typed buffer or a texture. That is image memory, which has fences of its own.
    pub image: bool,
    /// It is shared memory that is declared to start as zeros.
    pub zeroed: bool,
}

/// A part of a variable, as an access chain names it. An index is *dynamic* if it is known only at run time.
///
/// Take `pairs[i].value`, where `pairs` has 16 structs of two `u32`s, `key` and `value`. Its `path` is
/// `[None, Some(1)]`, its `offset` is 4, and its one bound has the length 16 and the stride 8.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    pub variable: VariableId,
    /// The numbers of the fields and elements, outermost first. `None` stands for a dynamic index.
    pub path: Vec<Option<u32>>,
    /// For each dynamic index, the array that it goes into.
    pub bounds: Vec<Bound>,
    /// The byte offset of the part when every dynamic index is zero.
    pub offset: u32,
    /// The type of the part, laid out as it is in the variable.
    pub layout: Arc<Layout>,
}

/// The extent of the array, vector or matrix that a dynamic index goes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bound {
    /// The number of elements. It is `None` for a runtime array, whose length depends on the size of its buffer.
    pub len: Option<u32>,
    /// The distance between elements, in bytes.
    pub stride: u32,
}

impl Access {
    /// The byte offset of the part, or `None` if an index is out of bounds.
    ///
    /// `index_value(n)` gives the value of the n-th dynamic index.
    pub fn byte_offset(&self, runtime_array_len: u32, index_value: impl Fn(usize) -> u32) -> Option<u32> {
        let mut offset = self.offset;
        for (nth, bound) in self.bounds.iter().enumerate() {
            let index = index_value(nth);
            if index >= bound.len.unwrap_or(runtime_array_len) {
                return None;
            }
            offset += index * bound.stride;
        }
        Some(offset)
    }
}
