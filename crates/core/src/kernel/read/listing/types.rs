//! Writes types and constants as WGSL does, which is also how the rest of Lanescope prints them.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Dim, ImageFormat, Op, StorageClass, Word};

use super::identifiers::lower_camel_case;
use super::terms::Terms;
use crate::kernel::read::operands::Operands;
use crate::kernel::read::types::number_type;
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// From this on, an unsigned number is more likely a pattern of bits than a count.
const FIRST_HEXADECIMAL: u64 = 1 << 16;

/// The operands of an `OpTypeImage`.
mod image_type {
    pub const DIMENSION: usize = 1;
    pub const ARRAYED: usize = 3;
    pub const SAMPLED: usize = 5;
    pub const FORMAT: usize = 6;
    /// The value of `SAMPLED` for a storage image.
    pub const STORAGE: u32 = 2;
}

impl Terms<'_> {
    /// The text of any type but a struct. The types that it is made of must have been defined.
    pub fn type_text(&self, definition: &Instruction) -> String {
        let part = |position: usize| self.value(definition.optional_id(position).unwrap_or(0));
        let length = |position: usize| self.length_text(definition.optional_id(position).unwrap_or(0));
        let count = definition.optional_literal(1).unwrap_or(0);
        match (definition.op(), definition.operands.first()) {
            (Op::TypeBool, _) => "bool".into(),
            (Op::TypeInt | Op::TypeFloat, _) if let Ok(scalar) = number_type(definition) => scalar.to_string(),
            (Op::TypeVector, _) => format!("vec{count}<{}>", part(0)),
            (Op::TypeMatrix, _) => format!("mat{count}x{}", part(0).trim_start_matches("vec")),
            (Op::TypeArray, _) => format!("array<{}, {}>", part(0), length(1)),
            (Op::TypeRuntimeArray, _) => format!("array<{}>", part(0)),
            (Op::TypePointer, Some(&Operand::StorageClass(class))) => {
                format!("ptr<{}, {}>", address_space(class), part(1))
            }
            (Op::TypeCooperativeMatrixKHR, _) => format!("tile<{}, {}, {}>", part(0), length(2), length(3)),
            (Op::TypeImage, _) => texture_type(definition, &part(0)),
            (Op::TypeSampledImage, _) => format!("sampled_{}", part(0)),
            _ => lower_camel_case(definition.class.opname.trim_start_matches("Type")),
        }
    }

    /// A length or an index, without the suffix of its type.
    pub fn length_text(&self, id: Word) -> String {
        self.constant(id).map_or_else(|| self.value(id), |length| length.to_string())
    }

    /// The type of the components of a scalar or a vector type.
    pub fn scalar_of(&self, type_definition: &Instruction) -> Option<Scalar> {
        let mut definition = type_definition;
        if definition.op() == Op::TypeVector {
            definition = self.module.find_definition(definition.optional_id(0)?)?;
        }
        match definition.op() {
            Op::TypeBool => Some(Scalar::BOOL),
            Op::TypeInt | Op::TypeFloat => number_type(definition).ok(),
            _ => None,
        }
    }

    /// The text of a constant that is no composite of others, or `None` for any other instruction.
    pub fn literal_text(&self, constant: &Instruction) -> Option<String> {
        let bits = match constant.op() {
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull => 0,
            Op::Constant | Op::SpecConstant => constant.wide_literal(0).ok()?,
            _ => return None,
        };
        let type_id = constant.result_type?;
        let definition = self.module.find_definition(type_id)?;
        Some(match self.scalar_of(definition) {
            Some(scalar) if definition.op() != Op::TypeVector => number_text(scalar.with_bits(bits)),
            _ if bits == 0 => format!("{}()", self.value(type_id)),
            _ => format!("bitcast<{}>({bits:#x})", self.value(type_id)),
        })
    }
}

pub fn number_text(number: Number) -> String {
    let Number { scalar, bits } = number;
    let is_pattern = scalar.kind == ScalarKind::Uint && bits >= FIRST_HEXADECIMAL && !bits.is_multiple_of(1000);
    let digits = if is_pattern { format!("{bits:#x}") } else { number.to_string() };
    match (scalar.kind, scalar.bits) {
        (ScalarKind::Bool, _) | (ScalarKind::Int | ScalarKind::Float, 32) => digits,
        (ScalarKind::Uint, 32) => format!("{digits}u"),
        _ => format!("{scalar}({digits})"),
    }
}

pub fn address_space(class: StorageClass) -> String {
    match class {
        StorageClass::StorageBuffer => "storage".into(),
        StorageClass::PhysicalStorageBuffer => "device".into(),
        StorageClass::PushConstant => "push_constant".into(),
        StorageClass::Input => "builtin".into(),
        other => format!("{other:?}").to_lowercase(),
    }
}

fn texture_type(image: &Instruction, texel: &str) -> String {
    let is_storage = image.optional_literal(image_type::SAMPLED) == Some(image_type::STORAGE);
    let storage = if is_storage { "_storage" } else { "" };
    let dimension = match image.operands.get(image_type::DIMENSION) {
        Some(Operand::Dim(Dim::Dim1D)) => "1d",
        Some(Operand::Dim(Dim::Dim3D)) => "3d",
        Some(Operand::Dim(Dim::DimCube)) => "cube",
        Some(Operand::Dim(Dim::DimBuffer)) => "buffer",
        _ => "2d",
    };
    let array = if image.optional_literal(image_type::ARRAYED) == Some(1) { "_array" } else { "" };
    let format = match image.operands.get(image_type::FORMAT) {
        Some(Operand::ImageFormat(format)) if *format != ImageFormat::Unknown => format!("{format:?}").to_lowercase(),
        _ => texel.into(),
    };
    format!("texture{storage}_{dimension}{array}<{format}>")
}
