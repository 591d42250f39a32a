//! Declarations of locals, shared memory and buffers.

use std::sync::Arc;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, MemoryModel, Op, StorageClass, Word};

use super::module::{Operands, malformed};
use super::types::Layout;
use super::{Entry, Reader, names};
use crate::error::{Result, bail};
use crate::kernel::{Access, Operation, Place, Space, Usage, Variable, VariableId};
use crate::shape::Shape;

impl Reader<'_> {
    pub(super) fn new_variable(&mut self, space: Space, shape: Arc<Shape>, label: &str) -> VariableId {
        let frame = (space == Space::Local).then_some(self.body.frame);
        let variable =
            Variable { name: String::new(), aliases: Vec::new(), space, shape, frame, usage: Usage::default() };
        self.outline.variables.push(variable);
        self.labels.push(label.into());
        VariableId::new(self.labels.len() - 1)
    }

    pub(super) fn name_local(&mut self, variable: VariableId, name: String) {
        let variable = &mut self.outline.variables[variable];
        if variable.name.is_empty() {
            (variable.name, variable.frame) = (name, Some(self.body.frame));
        }
    }

    pub(super) fn whole(&self, variable: VariableId) -> Place {
        let shape = self.outline.variables[variable].shape.clone();
        Place {
            access: Access { variable, path: Vec::new(), bounds: Vec::new(), offset: 0, shape },
            indices: Vec::new(),
        }
    }

    /// In disassembly, what has no name goes by its id.
    pub(super) fn local_label(&self, id: Word) -> Option<String> {
        self.module.name(id, None).map(Into::into).or_else(|| self.map.disassembled.then(|| format!("%{id}")))
    }

    pub(super) fn local_variable(&mut self, instruction: &Instruction) -> Result<()> {
        let shape = self.shape(self.module.pointee(instruction.ty()?)?)?;
        let label = self.local_label(instruction.result()?).unwrap_or_default();
        let variable = self.new_variable(Space::Local, shape, &label);
        if !self.body.hidden && !self.map.declares_locals && label != names::ARGUMENT {
            self.name_local(variable, label);
        }
        match instruction.id(1) {
            Ok(initializer) => {
                let value = self.value(initializer)?;
                self.store(self.whole(variable), value)?;
            }
            Err(_) if self.body.depth > 0 && !self.outline.rules.zeroed_memory => {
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
        let variable = match class {
            StorageClass::Input => return self.built_in(id),
            StorageClass::UniformConstant => {
                let shape = self.texel_buffer(id, ty)?;
                let variable = self.buffer(id, ty, shape, false);
                self.outline.variables[variable].usage.image = true;
                return Ok(Entry::Texels(variable));
            }
            StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::PushConstant => {
                if module.definition(ty)?.op() != Op::TypeStruct {
                    bail!("`{name}` is an array of buffers, which is not supported");
                }
                let storage = class == StorageClass::StorageBuffer
                    || module.decoration(ty, None, Decoration::BufferBlock).is_some();
                let shape = self.shape_in(ty, Layout::BUFFER)?;
                self.buffer(id, ty, shape, !storage)
            }
            StorageClass::Workgroup | StorageClass::Private => {
                if module.decoration(ty, None, Decoration::Block).is_some() && class == StorageClass::Workgroup {
                    bail!("`{name}` is a block of shared memory with an explicit layout, which is not supported");
                }
                let private = class == StorageClass::Private;
                let (space, layout) =
                    if private { (Space::Local, Layout::Registers) } else { (Space::Shared, Layout::Packed) };
                let shape = self.shape_in(ty, layout)?;
                let variable = self.new_variable(space, shape, "");
                let seen = !private || self.local_label(id).is_some();
                self.outline.variables[variable].name = if seen { name } else { String::new() };
                self.outline.variables[variable].frame = None;
                match definition.id(1) {
                    Ok(_) if !private && !self.outline.rules.zeroed_memory => {
                        bail!("initializers on shared memory are not supported")
                    }
                    Ok(initializer) if private => self.initializers.push((variable, initializer)),
                    _ => {}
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

    fn buffer(&mut self, id: Word, ty: Word, shape: Arc<Shape>, uniform: bool) -> VariableId {
        let module = self.module;
        let number = |decoration| module.decorated_number(id, None, decoration);
        let binding = number(Decoration::Binding)
            .map(|binding| format!("{}:{binding}", number(Decoration::DescriptorSet).unwrap_or(0)));
        let mut names: Vec<String> = module.name(id, None).map(String::from).into_iter().collect();
        if let Shape::Struct { name, fields } = &*shape {
            names.extend(fields.first().filter(|_| fields.len() == 1).map(|field| field.name.clone()));
            names.extend((!name.ends_with("StructuredBuffer")).then(|| name.clone()));
        }
        names.extend(binding);
        names.retain(|name| !name.is_empty());
        let members = (0..shape.parts().count() as u32).map(|member| (ty, Some(member)));
        let marked = members.chain([(id, None)]).any(|(target, member)| {
            [Decoration::Coherent, Decoration::Volatile]
                .iter()
                .any(|mark| module.decoration(target, member, *mark).is_some())
        });
        // Under the Vulkan memory model each access says how visible it is. Coherent memory is at least as strong.
        let per_access =
            module.globals(Op::MemoryModel).any(|i| i.operands.contains(&Operand::MemoryModel(MemoryModel::Vulkan)));

        let variable = self.new_variable(Space::Buffer, shape, "");
        let declared = &mut self.outline.variables[variable];
        declared.name = if names.is_empty() { "push_constants".into() } else { names.remove(0) };
        declared.aliases = names;
        declared.usage = Usage { uniform, coherent: marked || per_access, ..Usage::default() };
        variable
    }

    /// An alias that two buffers answer to names neither.
    pub(super) fn drop_ambiguous_aliases(&mut self) {
        let all = self.outline.variables.clone();
        for (index, variable) in self.outline.variables.iter_mut().enumerate() {
            let others =
                all.iter().enumerate().filter(|(other, buffer)| *other != index && buffer.space == Space::Buffer);
            variable.aliases.retain(|alias| {
                !others.clone().any(|(_, other)| other.name == *alias || other.aliases.contains(alias))
            });
        }
    }
}
