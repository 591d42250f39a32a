//! Declarations of locals, shared memory and buffers.

use std::sync::Arc;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, MemoryModel, Op, StorageClass, Word};

use super::module::{Operands, malformed};
use super::types::Packing;
use super::{Entry, Reader};
use crate::base::error::{Result, bail};
use crate::kernel::{Access, Descriptor, Operation, Place, Space, Usage, Variable, VariableId};
use crate::values::layout::Layout;

impl Reader<'_> {
    pub(super) fn new_variable(&mut self, space: Space, layout: Arc<Layout>, label: &str) -> VariableId {
        let frame = (space == Space::Local).then_some(self.body.frame);
        let variable =
            Variable { name: String::new(), aliases: Vec::new(), space, layout, frame, usage: Usage::default() };
        self.debug_info.variables.push(variable);
        self.labels.push(label.into());
        VariableId::new(self.labels.len() - 1)
    }

    pub(super) fn name_local(&mut self, variable: VariableId, name: String) {
        let variable = &mut self.debug_info.variables[variable];
        if variable.name.is_empty() {
            (variable.name, variable.frame) = (name, Some(self.body.frame));
        }
    }

    pub(super) fn whole(&self, variable: VariableId) -> Place {
        let layout = self.debug_info.variables[variable].layout.clone();
        Place {
            access: Access { variable, path: Vec::new(), bounds: Vec::new(), offset: 0, layout },
            indices: Vec::new(),
        }
    }

    /// In disassembly, what has no name goes by its id.
    pub(super) fn local_label(&self, id: Word) -> Option<String> {
        self.module.name(id, None).map(Into::into).or_else(|| self.map.disassembled.then(|| format!("%{id}")))
    }

    pub(super) fn local_variable(&mut self, instruction: &Instruction) -> Result<()> {
        let layout = self.layout(self.module.pointee(instruction.ty()?)?)?;
        let label = self.local_label(instruction.result()?).unwrap_or_default();
        let variable = self.new_variable(Space::Local, layout, &label);
        if !self.body.hidden && !self.map.declares_locals && !self.map.temporaries.contains(&instruction.result()?) {
            self.name_local(variable, label);
        }
        match instruction.id(1) {
            Ok(initializer) => {
                let value = self.value(initializer)?;
                if self.input.repeats_initializers {
                    self.store_unseen(self.whole(variable), value)?;
                } else {
                    self.store(self.whole(variable), value)?;
                }
            }
            Err(_) if self.body.depth > 0 && !self.debug_info.rules.zeroed_memory => {
                self.emit(Operation::Declare(variable), None)
            }
            Err(_) => {}
        }
        self.define(instruction, Entry::Pointer(self.whole(variable)))
    }

    /// Declares a global on its first use, so that those of other entry points never count.
    pub(super) fn global_variable(&mut self, id: Word) -> Result<Entry> {
        let module = self.module;
        let definition = module.definition(id)?;
        let (Op::Variable, Some(&Operand::StorageClass(class))) = (definition.op(), definition.operands.first()) else {
            return Err(malformed(format_args!("%{id} is used before it is defined")));
        };
        let ty = module.pointee(definition.ty()?)?;
        let name = module.name(id, None).map_or_else(|| format!("%{id}"), String::from);
        self.check_decorations(id, None)?;
        let variable = match class {
            StorageClass::Input => return self.built_in(id),
            StorageClass::UniformConstant => return self.buffer(id).map(Entry::Texels),
            StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::PushConstant => self.buffer(id)?,
            StorageClass::Workgroup | StorageClass::Private => {
                if module.decoration(ty, None, Decoration::Block).is_some() && class == StorageClass::Workgroup {
                    bail!("`{name}` is a block of shared memory with an explicit layout, which is not supported");
                }
                let private = class == StorageClass::Private;
                let (space, packing) =
                    if private { (Space::Local, Packing::Registers) } else { (Space::Shared, Packing::Packed) };
                let layout = self.layout_in(ty, packing)?;
                let variable = self.new_variable(space, layout, "");
                let seen = !private || self.local_label(id).is_some();
                self.debug_info.variables[variable].name = if seen { name } else { String::new() };
                self.debug_info.variables[variable].frame = None;
                self.debug_info.variables[variable].usage.coherent =
                    module.decoration(id, None, Decoration::Volatile).is_some();
                match definition.id(1) {
                    Ok(initializer) if private => self.initializers.push((variable, initializer)),
                    Ok(initializer) if module.definition(initializer)?.op() == Op::ConstantNull => {
                        self.debug_info.variables[variable].usage.zeroed = true;
                    }
                    Ok(_) => bail!("shared memory can start only as zeros, and not with other values"),
                    Err(_) => {}
                }
                variable
            }
            class => bail!("`{name}` is in the storage class {class:?}, which is not supported"),
        };
        Ok(Entry::Pointer(self.whole(variable)))
    }

    fn built_in(&self, id: Word) -> Result<Entry> {
        use BuiltIn::*;
        match self.module.decoration(id, None, Decoration::BuiltIn) {
            Some(&[Operand::BuiltIn(built_in)]) => match built_in {
                NumWorkgroups
                | WorkgroupId
                | LocalInvocationId
                | GlobalInvocationId
                | LocalInvocationIndex
                | SubgroupSize
                | NumSubgroups
                | SubgroupId
                | SubgroupLocalInvocationId
                | SubgroupEqMask
                | SubgroupGeMask
                | SubgroupGtMask
                | SubgroupLeMask
                | SubgroupLtMask => Ok(Entry::BuiltIn(built_in, None)),
                _ => bail!("the built-in {built_in:?} is not supported"),
            },
            _ => bail!("inputs other than built-ins are not supported in a compute shader"),
        }
    }

    fn buffer(&mut self, id: Word) -> Result<VariableId> {
        let declared = self.describe_buffer(id)?;
        let variable = self.new_variable(Space::Buffer, declared.layout.clone(), "");
        self.debug_info.variables[variable] = declared;
        Ok(variable)
    }

    pub(super) fn describe_buffer(&mut self, id: Word) -> Result<Variable> {
        let module = self.module;
        let definition = module.definition(id)?;
        let ty = module.pointee(definition.ty()?)?;
        let is_in = |class: StorageClass| definition.operands.first() == Some(&Operand::StorageClass(class));
        let image = is_in(StorageClass::UniformConstant);
        let storage =
            is_in(StorageClass::StorageBuffer) || module.decoration(ty, None, Decoration::BufferBlock).is_some();
        let layout = if image {
            self.texel_buffer(id, ty)?
        } else if module.definition(ty)?.op() == Op::TypeStruct {
            self.layout_in(ty, Packing::BUFFER)?
        } else {
            let name = module.name(id, None).map_or_else(|| format!("%{id}"), String::from);
            bail!("`{name}` is an array of buffers, which is not supported");
        };
        let binding = self.descriptor(id).map(|Descriptor { set, binding }| format!("{set}:{binding}"));
        let mut names: Vec<String> = module.name(id, None).map(String::from).into_iter().collect();
        if let Layout::Struct { name, fields } = &*layout {
            names.extend(fields.first().filter(|_| fields.len() == 1).map(|field| field.name.clone()));
            names.extend((!name.ends_with("StructuredBuffer")).then(|| name.clone()));
        }
        names.extend(binding);
        names.retain(|name| !name.is_empty());
        let members = (0..layout.parts().count() as u32).map(|member| (ty, Some(member)));
        let marked = members.chain([(id, None)]).any(|(target, member)| {
            [Decoration::Coherent, Decoration::Volatile]
                .iter()
                .any(|mark| module.decoration(target, member, *mark).is_some())
        });
        // Under the Vulkan memory model each access says how visible it is. Coherent memory is at least as strong.
        let per_access =
            module.globals(Op::MemoryModel).any(|i| i.operands.contains(&Operand::MemoryModel(MemoryModel::Vulkan)));

        let name = if names.is_empty() { "push_constants".into() } else { names.remove(0) };
        let usage = Usage { uniform: !image && !storage, image, coherent: marked || per_access, ..Usage::default() };
        Ok(Variable { name, aliases: names, space: Space::Buffer, layout, frame: None, usage })
    }
}
