//! Follows the variables in which DXC keeps a resource before it has legalized a module.
//!
//! HLSL can pass a buffer to a function, or give it a local name. DXC then stores the resource in a variable, its
//! *alias*. An alias that is assigned once stands for that resource wherever it is loaded, and needs no code.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, SourceLanguage, StorageClass, Word};

use super::names;
use super::operands::Operands;
use super::reader::{Reader, Symbol};
use crate::base::error::{Error, ErrorKind, Result};

impl Reader<'_> {
    /// Reads an instruction if it declares, assigns or loads an alias. Returns whether it did.
    pub(super) fn read_use_of_alias(&mut self, instruction: &Instruction) -> Result<bool> {
        if instruction.op() == Op::Variable && self.holds_resource(instruction) {
            self.define(instruction, Symbol::Alias(None))?;
            return Ok(true);
        }
        if !matches!(instruction.op(), Op::Load | Op::Store) {
            return Ok(false);
        }

        let variable = instruction.id(0)?;
        if self.is_counter_alias(variable) {
            // DXC passes a counter along with every structured buffer. Only a function that uses it is refused.
            if instruction.op() == Op::Load {
                self.define(instruction, Symbol::Refused(unsupported("counting in a buffer under another name")))?;
            }
            return Ok(true);
        }
        match (instruction.op(), self.body.symbols.get(&variable).cloned()) {
            (Op::Store, Some(Symbol::Alias(None))) => {
                let resource = self.symbol(instruction.id(1)?)?;
                self.body.symbols.insert(variable, Symbol::Alias(Some(resource.into())));
            }
            (Op::Load, Some(Symbol::Alias(Some(resource)))) => self.define(instruction, *resource)?,
            (_, Some(Symbol::Alias(_))) => return Err(unsupported("choosing a resource at run time")),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Whether the `OpVariable` of a local is that of an alias.
    fn holds_resource(&self, variable: &Instruction) -> bool {
        let Ok(held) = self.module.variable_type(variable).and_then(|id| self.module.definition(id)) else {
            return false;
        };
        let is_resource = match held.op() {
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => true,
            Op::TypePointer => {
                matches!(
                    held.operands.first(),
                    Some(Operand::StorageClass(StorageClass::StorageBuffer | StorageClass::Uniform))
                )
            }
            _ => false,
        };
        is_resource && self.module.is_written_in(SourceLanguage::HLSL)
    }

    fn is_counter_alias(&self, id: Word) -> bool {
        let class = self.module.find_definition(id).and_then(Operands::storage_class);
        class == Some(StorageClass::Private)
            && self.module.name(id).is_some_and(|name| name.starts_with(names::DXC_COUNTER_PREFIX))
    }
}

fn unsupported(what: &str) -> Error {
    Error::of_kind(ErrorKind::Unsupported, format!("{what} is not supported"))
}
