//! Describes one declaration of a buffer: its layout, its descriptor, and the names that a scenario may use for it.

use rspirv::spirv::{Decoration, Op, StorageClass, Word};

use super::descriptors::DescriptorId;
use super::module::Target;
use super::names;
use super::operands::Operands;
use super::packing::Packing;
use super::reader::Reader;
use crate::base::error::{Result, bail};
use crate::kernel::{Descriptor, Space, Usage, Variable, VariableId};
use crate::values::layout::Layout;

impl Reader<'_> {
    /// Finds or declares the variable of a buffer.
    pub(super) fn buffer_variable(&mut self, descriptor: DescriptorId) -> Result<VariableId> {
        if let Some(&variable) = self.buffers.get(&descriptor) {
            return Ok(variable);
        }
        let mut buffer = self.describe_buffer(descriptor)?;
        self.move_into_range(&mut buffer)?;
        let variable = self.add_variable(buffer, "");
        self.buffers.insert(descriptor, variable);
        Ok(variable)
    }

    /// The variable of a buffer, which is not added to the kernel.
    pub(super) fn describe_buffer(&mut self, descriptor: DescriptorId) -> Result<Variable> {
        let module = self.module;
        let id = descriptor.variable;
        let definition = module.definition(id)?;
        let type_id = self.module.descriptor_type(id)?.result()?;
        let is_typed = definition.storage_class() == Some(StorageClass::UniformConstant);
        // Before SPIR-V 1.3, a storage buffer is a `BufferBlock` in the storage class `Uniform`.
        let is_storage = definition.storage_class() == Some(StorageClass::StorageBuffer)
            || module.has_decoration(type_id, Decoration::BufferBlock);

        let layout = if is_typed {
            self.typed_buffer_layout(descriptor)?
        } else if module.definition(type_id)?.op() == Op::TypeStruct {
            self.layout(type_id, Packing::BUFFER)?
        } else {
            bail!(
                Unsupported,
                "`{}` is a nested array of buffers, which is not supported",
                self.descriptor_names(descriptor)[0]
            );
        };

        let mut aliases = self.descriptor_names(descriptor);
        let name = aliases.remove(0);
        let usage = Usage {
            uniform: !is_typed && !is_storage,
            image: is_typed,
            coherent: self.is_coherent(id, type_id, &layout),
            ..Usage::default()
        };
        let variable = Variable { aliases, usage, ..Variable::new(name, Space::Buffer, layout) };
        Ok(self.with_listed_name(variable, id, descriptor.element))
    }

    /// The names of a resource, best first: those of its variable, its only field and its block, and `SET:BINDING`.
    ///
    /// So GLSL's `layout(binding = 2) buffer Keys { uint keys[]; };` has the names `keys`, `Keys` and `0:2`.
    pub(super) fn descriptor_names(&self, descriptor: DescriptorId) -> Vec<String> {
        let id = descriptor.variable;
        let mut names = names::resource(self.module, id);
        if let Some(Descriptor { set, binding }) = self.module.descriptor(id) {
            names.push(format!("{set}:{binding}"));
        }
        if names.is_empty() {
            names.push(names::PUSH_CONSTANTS.into());
        }
        if let Some(element) = descriptor.element {
            names = names.iter().map(|name| format!("{name}[{element}]")).collect();
        }
        names
    }

    /// Whether the buffer, or any member of its block, is declared coherent or volatile.
    fn is_coherent(&self, id: Word, struct_type: Word, layout: &Layout) -> bool {
        // Under the Vulkan memory model each access says how visible it is. Coherent memory is at least as strong.
        if self.module.uses_vulkan_memory_model() {
            return true;
        }
        let members = (0..layout.member_count()).map(|index| Target::Member { struct_type, index });
        members.chain([Target::Id(id)]).any(|target| {
            self.module.has_decoration(target, Decoration::Coherent)
                || self.module.has_decoration(target, Decoration::Volatile)
        })
    }
}
