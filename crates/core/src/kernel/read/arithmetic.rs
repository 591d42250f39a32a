//! Emits the arithmetic that the reader adds by itself, where it turns a texture, a pointer or a matrix into plain code.

use std::sync::Arc;

use rspirv::spirv::{GlslStd450Op, Op};

use super::errors::malformed;
use super::reader::Reader;
use crate::base::error::Result;
use crate::kernel::{Operation, ValueId};
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

impl Reader<'_> {
    pub(super) fn float_constant(&mut self, value: f64) -> ValueId {
        self.scalar_constant(Scalar::F32.with_bits(Scalar::F32.encode_float(value)))
    }

    pub(super) fn int_constant(&mut self, value: i64) -> ValueId {
        self.scalar_constant(Scalar::I32.with_bits(value as u64))
    }

    /// The bits of a value, if it is a constant of one word.
    pub(super) fn known_word(&self, value: ValueId) -> Option<u32> {
        match self.values[value].constant.as_deref() {
            Some(&[word]) => Some(word),
            _ => None,
        }
    }

    /// The type of a value that must be a scalar.
    pub(super) fn scalar_type_of(&self, value: ValueId) -> Result<Scalar> {
        match *self.values[value].layout {
            Layout::Scalar(scalar) => Ok(scalar),
            _ => Err(malformed("an operand is not a scalar")),
        }
    }

    /// An operation whose result has the type of its left operand.
    pub(super) fn emit_binary(&mut self, op: Op, left: ValueId, right: ValueId) -> ValueId {
        self.emit_compute(op, vec![left, right], self.values[left].layout.clone())
    }

    /// The same, for an integer and a constant of its type.
    pub(super) fn emit_with_constant(&mut self, op: Op, left: ValueId, right: u64) -> ValueId {
        let scalar = self.values[left].layout.as_components().map_or(Scalar::U32, |components| components.scalar);
        let right = self.scalar_constant(scalar.with_bits(right));
        self.emit_binary(op, left, right)
    }

    /// An operation on two scalars whose result is a bool.
    pub(super) fn emit_test(&mut self, op: Op, left: ValueId, right: ValueId) -> ValueId {
        self.emit_compute(op, vec![left, right], Layout::Scalar(Scalar::BOOL))
    }

    pub(super) fn emit_select(&mut self, condition: ValueId, if_true: ValueId, if_false: ValueId) -> ValueId {
        self.emit_compute(Op::Select, vec![condition, if_true, if_false], self.values[if_true].layout.clone())
    }

    /// A function whose result has the type of its first argument.
    pub(super) fn emit_function(&mut self, function: GlslStd450Op, arguments: &[ValueId]) -> ValueId {
        self.emit_value(Operation::Glsl(function, arguments.into()), self.values[arguments[0]].layout.clone())
    }

    pub(super) fn emit_conversion(&mut self, op: Op, value: ValueId, to: Scalar) -> ValueId {
        self.emit_compute(op, vec![value], Layout::Scalar(to))
    }

    /// Converts an integer to another integer type, or a float to another float type. Between two types of one width,
    /// the bits stay as they are.
    pub(super) fn convert(&mut self, value: ValueId, to: Scalar) -> Result<ValueId> {
        let from = self.scalar_type_of(value)?;
        if from == to {
            return Ok(value);
        }
        if from.bits == to.bits {
            return Ok(match self.known_word(value) {
                Some(word) => self.scalar_constant(to.with_bits(word.into())),
                None => self.emit_conversion(Op::Bitcast, value, to),
            });
        }
        let op = match from.kind {
            ScalarKind::Float => Op::FConvert,
            ScalarKind::Int => Op::SConvert,
            ScalarKind::Uint | ScalarKind::Bool => Op::UConvert,
        };
        let resized = self.emit_conversion(op, value, Scalar { bits: to.bits, ..from });
        self.convert(resized, to)
    }

    /// The components of a vector, or a scalar by itself.
    pub(super) fn split(&mut self, value: ValueId) -> Vec<ValueId> {
        let layout = self.values[value].layout.clone();
        if let Layout::Scalar(_) = *layout {
            return vec![value];
        }
        let members = (0..).zip(layout.members());
        members.map(|(index, member)| self.emit_extract(value, index, member.layout.clone())).collect()
    }

    /// The vector of some scalars, or the only one.
    pub(super) fn join(&mut self, components: Vec<ValueId>) -> Result<ValueId> {
        if let [only] = components[..] {
            return Ok(only);
        }
        let layout = Layout::vector(self.scalar_type_of(components[0])?, components.len() as u32);
        Ok(self.emit_compute(Op::CompositeConstruct, components, layout))
    }

    /// Builds a value of any type from its scalars, in declaration order.
    pub(super) fn assemble(&mut self, layout: &Arc<Layout>, scalars: &mut impl Iterator<Item = ValueId>) -> ValueId {
        if let Layout::Scalar(_) = **layout
            && let Some(scalar) = scalars.next()
        {
            return scalar;
        }
        let members = layout.members().map(|member| self.assemble(member.layout, scalars)).collect();
        self.emit_compute(Op::CompositeConstruct, members, layout.clone())
    }

    /// The reverse of [`Self::assemble`].
    pub(super) fn disassemble(&mut self, value: ValueId) -> Vec<ValueId> {
        if let Layout::Scalar(_) = *self.values[value].layout {
            return vec![value];
        }
        self.split(value).into_iter().flat_map(|member| self.disassemble(member)).collect()
    }
}
