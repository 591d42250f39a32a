//! Follows the handles of textures and samplers through the code, and picks the elements of descriptor arrays.
//!
//! Each element of an array becomes a variable of its own, with a name such as `inputs[2]`.

use std::sync::Arc;

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::errors::wrong_operands;
use super::names;
use super::operands::Operands;
use super::reader::{Reader, Symbol};
use super::switch::{EmitCase, Missing, Switch};
use crate::base::error::{Result, bail, counted};
use crate::base::limits;
use crate::kernel::{ValueId, VariableKind};
use crate::values::layout::Layout;
use crate::values::scalar::Scalar;

/// An array that a scenario gives no element of has this many, unless it is declared shorter.
const DEFAULT_ELEMENTS: u32 = 4;

/// A descriptor, or an element of an array of them that may be chosen at run time.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Handle {
    /// The id of the `OpVariable`.
    pub variable: Word,
    /// A `u32`.
    pub index: Option<ValueId>,
}

/// One descriptor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DescriptorId {
    pub variable: Word,
    pub element: Option<u32>,
}

/// An image, a sampler or both. It also stands for a pointer to them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Opaque {
    pub image: Option<Handle>,
    pub sampler: Option<Handle>,
}

impl Opaque {
    pub fn handles(&mut self) -> impl Iterator<Item = &mut Handle> {
        self.image.iter_mut().chain(&mut self.sampler)
    }
}

impl<'m> Reader<'m> {
    /// What a global variable of the storage class `UniformConstant` stands for.
    pub(super) fn declare_opaque(&mut self, variable: Word) -> Result<Symbol> {
        let handle = Some(Handle { variable, index: None });
        let opaque = match self.module.descriptor_type(variable)?.op() {
            Op::TypeImage => Opaque { image: handle, sampler: None },
            Op::TypeSampler => Opaque { image: None, sampler: handle },
            Op::TypeSampledImage => Opaque { image: handle, sampler: handle },
            op => {
                let name = names::name_or_id(self.module, variable);
                bail!(Unsupported, "`{name}` is a resource of the type Op{op:?}, which is not supported")
            }
        };
        Ok(Symbol::Opaque(opaque))
    }

    /// Reads an access chain into an array of images or samplers.
    pub(super) fn index_opaque(&mut self, mut opaque: Opaque, indices: &[ValueId]) -> Result<Symbol> {
        let &[index] = indices else { return Err(wrong_operands(Op::AccessChain)) };
        let index = self.convert(index, Scalar::U32)?;
        for handle in opaque.handles() {
            handle.index = Some(index);
        }
        Ok(Symbol::Opaque(opaque))
    }

    pub(super) fn opaque(&mut self, id: Word) -> Result<Opaque> {
        match self.symbol(id)? {
            Symbol::Opaque(opaque) => Ok(opaque),
            _ => bail!(Unsupported, "a texture or a sampler that is chosen by a branch is not supported"),
        }
    }

    pub(super) fn read_sampled_image(&mut self, instruction: &Instruction) -> Result<()> {
        let image = self.opaque(instruction.id(0)?)?.image;
        let sampler = self.opaque(instruction.id(1)?)?.sampler;
        self.define(instruction, Symbol::Opaque(Opaque { image, sampler }))
    }

    /// The length that an array of descriptors is declared with. A runtime array has no limit.
    fn declared_length(&self, variable: Word) -> Result<u32> {
        match self.module.descriptor_array(variable)? {
            Some(array) if array.op() == Op::TypeArray => self.constant_u32(array.id(1)?),
            Some(_) => Ok(u32::MAX),
            None => Err(wrong_operands(Op::AccessChain)),
        }
    }

    /// The element that a handle names, if its index is a constant within the array.
    pub(super) fn known_element(&self, handle: Handle) -> Result<Option<u32>> {
        let Some(constant) = handle.index.and_then(|index| self.known_word(index)) else { return Ok(None) };
        Ok((constant < self.declared_length(handle.variable)?).then_some(constant))
    }

    /// Emits code for the descriptor that a handle names, or a switch with such code for each that it may name.
    pub(super) fn for_descriptor(
        &mut self,
        handle: Handle,
        result: Option<Arc<Layout>>,
        emit: EmitCase<'_, 'm, DescriptorId>,
    ) -> Result<Option<ValueId>> {
        let variable = handle.variable;
        let element = self.known_element(handle)?;
        let (Some(selector), None) = (handle.index, element) else {
            return emit(self, DescriptorId { variable, element });
        };

        let names = self.descriptor_names(DescriptorId { variable, element: None });
        let given = names.iter().find_map(|name| self.input.resources.array_lengths.get(name).copied());
        let case_count = given.unwrap_or(DEFAULT_ELEMENTS).min(self.declared_length(variable)?).max(1);
        if case_count > limits::DESCRIPTOR_ELEMENTS {
            bail!(Limit, "`{}` has more than the limit of {} elements", names[0], limits::DESCRIPTOR_ELEMENTS);
        }

        let explanation = format!("`{}` has {}", names[0], counted(case_count, "element"));
        let otherwise = Some(Missing { kind: VariableKind::NoDescriptor, explanation, index: selector });
        let switch = Switch { selector, case_count, result, otherwise };
        self.emit_switch(switch, &mut |reader, element| emit(reader, DescriptorId { variable, element: Some(element) }))
    }
}
