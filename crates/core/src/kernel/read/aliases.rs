//! Follows the variables that hold a resource: a texture, a sampler or, in DXC's draft of a module, a buffer.
//!
//! A shader can pass a resource to a function, or give it another name. The compiler then stores it in a variable, its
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
        let Ok(Symbol::Alias(held)) = self.symbol(variable) else { return Ok(false) };
        if instruction.op() == Op::Store {
            self.assign_alias(variable, held.is_some(), instruction.id(1)?)?;
        } else {
            let resource = held.ok_or_else(|| unsupported("using a resource's variable before it is assigned"))?;
            self.define(instruction, *resource)?;
        }
        Ok(true)
    }

    /// An alias that is assigned twice is refused only where it is used, since debug information makes ones that never are.
    fn assign_alias(&mut self, variable: Word, is_assigned: bool, resource: Word) -> Result<()> {
        let mut resource = self.symbol(resource)?;
        let is_global = !self.body.symbols.contains_key(&variable);
        if is_assigned || (is_global && !resource.values().is_empty()) {
            resource = Symbol::Refused(unsupported("choosing a resource at run time, other than from an array,"));
        }
        let symbols = if is_global { &mut self.globals } else { &mut self.body.symbols };
        symbols.insert(variable, Symbol::Alias(Some(resource.into())));
        Ok(())
    }

    /// Whether an `OpVariable` is that of an alias.
    pub(super) fn holds_resource(&self, variable: &Instruction) -> bool {
        let Ok(held) = self.module.variable_type(variable).and_then(|id| self.module.definition(id)) else {
            return false;
        };
        match (held.op(), held.operands.first()) {
            (Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage, _) => true,
            (Op::TypePointer, Some(Operand::StorageClass(StorageClass::StorageBuffer | StorageClass::Uniform))) => {
                self.module.is_written_in(SourceLanguage::HLSL)
            }
            _ => false,
        }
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
