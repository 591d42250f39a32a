//! Declares the variables of shared memory.
//!
//! Blocks with an explicit layout (`SPV_KHR_workgroup_memory_explicit_layout`) all start at the same byte, so they are
//! views of one piece of memory. The largest of them owns it.

use rspirv::dr::Instruction;
use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use super::names;
use super::operands::Operands;
use super::packing::Packing;
use super::reader::{Reader, Symbol};
use crate::base::error::{Result, bail};
use crate::base::limits;
use crate::kernel::{Space, Usage, Variable, VariableId, VariableKind};
use crate::values::layout::Layout;

impl<'m> Reader<'m> {
    pub(super) fn declare_shared(&mut self, id: Word, type_id: Word, initializer: Option<Word>) -> Result<VariableId> {
        if let Some(initializer) = initializer
            && self.module.definition(initializer)?.op() != Op::ConstantNull
        {
            bail!(Unsupported, "shared memory can start only as zeros, and not with other values");
        }
        let is_block = self.module.has_decoration(type_id, Decoration::Block);
        let layout = self.layout(type_id, if is_block { Packing::BUFFER } else { Packing::Scalar })?;
        if layout.size() > limits::VARIABLE_BYTES || layout.runtime_array().is_some() {
            let max = limits::VARIABLE_BYTES / limits::MIB;
            bail!(Limit, "`{layout}` is larger than the limit of {max} MiB for a variable");
        }

        // A block without a name goes by that of its only field, or by that of its type.
        let name = match (&*layout, self.module.name(id)) {
            (Layout::Struct { fields, .. }, None) if is_block && fields.len() == 1 && !fields[0].name.is_empty() => {
                fields[0].name.clone()
            }
            (Layout::Struct { name, .. }, None) if is_block && !name.is_empty() => name.clone(),
            _ => names::name_or_id(self.module, id),
        };
        let kind = if is_block { VariableKind::Overlay(self.owner_of_block(id)?) } else { VariableKind::Ordinary };
        let coherent = self.module.has_decoration(id, Decoration::Volatile);
        let usage = Usage { coherent, zeroed: initializer.is_some(), ..Usage::default() };
        let variable = Variable { usage, kind, ..Variable::new(name, Space::Shared, layout) };
        Ok(self.add_variable(self.with_listed_name(variable, id, None), ""))
    }

    /// The `OpVariable` of each block of shared memory that the entry point refers to.
    pub(super) fn shared_blocks(&self) -> impl Iterator<Item = &'m Instruction> {
        let module = self.module;
        module.globals(Op::Variable).filter(move |variable| {
            variable.storage_class() == Some(StorageClass::Workgroup)
                && variable.result_id.is_some_and(|id| self.referenced_ids.contains(&id))
                && module.variable_type(variable).is_ok_and(|id| module.has_decoration(id, Decoration::Block))
        })
    }

    /// The largest block, which is declared before the others. If that is the block `id`, it is the next variable.
    fn owner_of_block(&mut self, id: Word) -> Result<VariableId> {
        let mut largest = id;
        let mut largest_size = 0;
        for block in self.shared_blocks().collect::<Vec<_>>() {
            let size = self.layout(self.module.variable_type(block)?, Packing::BUFFER)?.size();
            if size > largest_size {
                largest = block.result()?;
                largest_size = size;
            }
        }
        if largest != id
            && let Symbol::Pointer(place) = self.symbol(largest)?
        {
            return Ok(place.access.variable);
        }
        Ok(VariableId::new(self.debug_info.variables.len()))
    }
}
