//! Describes one declaration of a buffer: its layout, its descriptor, and the names that a scenario may use for it.

use rspirv::spirv::{Decoration, Op, SourceLanguage, StorageClass, Word};

use super::descriptors::DescriptorId;
use super::module::Target;
use super::names;
use super::operands::Operands;
use super::packing::Packing;
use super::reader::Reader;
use crate::base::error::{Result, bail};
use crate::kernel::{Descriptor, Space, Usage, Variable, VariableId};
use crate::values::layout::Layout;

/// The name of a buffer that has no name and no descriptor.
const PUSH_CONSTANTS_NAME: &str = "push_constants";

/// How the names of HLSL's types of buffer end.
const TYPE_NAME_ENDINGS: [&str; 3] = ["StructuredBuffer", "ByteAddressBuffer", "ACSBuffer.counter"];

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
        let type_id = self.descriptor_type(id)?.result()?;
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
                self.descriptor_names(descriptor)?[0]
            );
        };

        let mut aliases = self.descriptor_names(descriptor)?;
        let name = aliases.remove(0);
        let usage = Usage {
            uniform: !is_typed && !is_storage,
            image: is_typed,
            coherent: self.is_coherent(id, type_id, &layout),
            ..Usage::default()
        };
        Ok(Variable { aliases, usage, ..Variable::new(name, Space::Buffer, layout) })
    }

    /// The set and binding of a variable. Push constants have none.
    pub(super) fn descriptor(&self, id: Word) -> Option<Descriptor> {
        let binding = self.module.decorated_number(id, Decoration::Binding)?;
        let set = self.module.decorated_number(id, Decoration::DescriptorSet).unwrap_or(0);
        Some(Descriptor { set, binding })
    }

    /// The names of a resource, best first: those of its variable, its only field and its block, and `SET:BINDING`.
    ///
    /// So GLSL's `layout(binding = 2) buffer Keys { uint keys[]; };` has the names `keys`, `Keys` and `0:2`.
    pub(super) fn descriptor_names(&mut self, descriptor: DescriptorId) -> Result<Vec<String>> {
        let id = descriptor.variable;
        let mut names = names::buffer_variable(self.module, id);
        let declared = self.descriptor_type(id)?;
        if declared.op() == Op::TypeStruct
            && let Layout::Struct { name: block_name, fields } = &*self.layout(declared.result()?, Packing::BUFFER)?
        {
            // The name of a global pointer in Slang stands for the buffer that it points to.
            let first_type = declared.optional_id(0).and_then(|id| self.module.find_definition(id));
            let is_global_pointer = self.module.is_written_in(SourceLanguage::Slang)
                && first_type.is_some_and(|first| first.op() == Op::TypePointer);
            if let [only_field] = fields.as_slice()
                && !is_global_pointer
            {
                names.push(only_field.name.clone());
            }
            // Slang and DXC name the block after the buffer's type, which tells no buffer from another.
            if !TYPE_NAME_ENDINGS.iter().any(|ending| block_name.ends_with(ending)) {
                names.push(block_name.clone());
            }
        }
        if let Some(Descriptor { set, binding }) = self.descriptor(id) {
            names.push(format!("{set}:{binding}"));
        }
        names.retain(|name| !name.is_empty());
        if names.is_empty() {
            names.push(PUSH_CONSTANTS_NAME.into());
        }
        if let Some(element) = descriptor.element {
            names = names.iter().map(|name| format!("{name}[{element}]")).collect();
        }
        Ok(names)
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
