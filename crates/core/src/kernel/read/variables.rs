//! Declares variables: locals and built-in inputs, and each kind of global on its first use.

use std::sync::Arc;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, StorageClass, Word};

use super::descriptors::DescriptorId;
use super::errors::malformed;
use super::module::Target;
use super::names;
use super::operands::Operands;
use super::packing::Packing;
use super::reader::{PendingStore, Reader, Symbol};
use crate::base::error::{Result, bail};
use crate::kernel::{Access, Operation, Place, Space, Usage, Variable, VariableId};
use crate::values::layout::Layout;

/// The operand of an `OpVariable` that gives its first value, if it has one.
const INITIALIZER: usize = 1;

const SUPPORTED_BUILT_INS: &[BuiltIn] = &[
    BuiltIn::NumWorkgroups,
    BuiltIn::WorkgroupId,
    BuiltIn::LocalInvocationId,
    BuiltIn::GlobalInvocationId,
    BuiltIn::LocalInvocationIndex,
    BuiltIn::SubgroupSize,
    BuiltIn::NumSubgroups,
    BuiltIn::SubgroupId,
    BuiltIn::SubgroupLocalInvocationId,
    BuiltIn::SubgroupEqMask,
    BuiltIn::SubgroupGeMask,
    BuiltIn::SubgroupGtMask,
    BuiltIn::SubgroupLeMask,
    BuiltIn::SubgroupLtMask,
];

impl Reader<'_> {
    pub(super) fn add_variable(&mut self, variable: Variable, op_name: &str) -> VariableId {
        self.debug_info.variables.push(variable);
        self.op_names.push(op_name.into());
        VariableId::new(self.op_names.len() - 1)
    }

    /// Adds a local to the current frame. It is hidden from the user until [`Self::name_local`] gives it a name.
    pub(super) fn new_local(&mut self, layout: Arc<Layout>, op_name: &str) -> VariableId {
        let local = Variable { frame: Some(self.body.frame), ..Variable::new(String::new(), Space::Local, layout) };
        self.add_variable(local, op_name)
    }

    /// Makes a local a named one of the current frame, unless it already has a name.
    pub(super) fn name_local(&mut self, variable: VariableId, name: &str) {
        let variable = &mut self.debug_info.variables[variable];
        if variable.name.is_empty() {
            variable.name = name.into();
            variable.frame = Some(self.body.frame);
        }
    }

    /// The place that covers all of a variable.
    pub(super) fn whole_variable(&self, variable: VariableId) -> Place {
        let layout = self.debug_info.variables[variable].layout.clone();
        let access = Access { variable, path: Vec::new(), bounds: Vec::new(), offset: 0, layout };
        Place { access, indices: Vec::new() }
    }

    /// The `OpName` of a local or a parameter. A listing has its own names for them.
    pub(super) fn local_op_name(&self, id: Word) -> Option<String> {
        if self.source_map.listing.is_some() {
            return self.listed_name(id);
        }
        self.module.name(id).map(String::from)
    }

    /// Reads an `OpVariable` inside a function.
    pub(super) fn read_local_variable(&mut self, instruction: &Instruction) -> Result<()> {
        let id = instruction.result()?;
        let type_id = self.module.variable_type(instruction)?;
        let layout = self.layout(type_id, Packing::Registers)?;
        let op_name = self.local_op_name(id).unwrap_or_default();
        let variable = self.new_local(layout, &op_name);
        let is_made_up = self.body.is_hidden || self.source_map.temporaries.contains(&id);
        let has_debug_locals = self.source_map.has_debug_locals;
        if self.source_map.listing.is_some() {
            self.name_local(variable, &op_name);
            if is_made_up || (has_debug_locals && self.module.name(id).is_none()) {
                self.named_temporaries.insert(variable);
            }
        } else if !is_made_up && !has_debug_locals {
            self.name_local(variable, &op_name);
        }

        let place = self.whole_variable(variable);
        if let Some(initializer) = instruction.optional_id(INITIALIZER) {
            let value = self.value(initializer)?;
            if self.input.repeats_initializers {
                self.emit_store_without_site(place.clone(), value)?;
            } else {
                self.emit_store(place.clone(), value)?;
            }
        } else if !self.body.is_entry_point() && !self.debug_info.rules.zeroed_memory {
            // A call in a loop runs many times, and its locals are uninitialized again each time.
            self.emit(Operation::Declare(variable), None);
        }
        self.define(instruction, Symbol::Pointer(place))
    }

    /// Declares a global variable. That happens on its first use, so those of other entry points never count.
    pub(super) fn declare_global(&mut self, id: Word) -> Result<Symbol> {
        let definition = self.module.definition(id)?;
        let Some(class) = definition.storage_class() else {
            return Err(malformed(format_args!("%{id} is used before it is defined")));
        };
        let type_id = self.module.variable_type(definition)?;
        let initializer = definition.optional_id(INITIALIZER);
        self.check_decorations(Target::Id(id))?;

        let variable = match class {
            StorageClass::Input => return self.built_in_input(id),
            StorageClass::UniformConstant => return self.declare_opaque(id),
            StorageClass::StorageBuffer | StorageClass::Uniform if self.module.descriptor_array(id)?.is_some() => {
                return Ok(Symbol::BufferArray(id));
            }
            StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::PushConstant => {
                self.buffer_variable(DescriptorId { variable: id, element: None })?
            }
            StorageClass::Workgroup => self.declare_shared(id, type_id, initializer)?,
            StorageClass::Private if self.holds_resource(definition) => return Ok(Symbol::Alias(None)),
            StorageClass::Private => self.declare_private(id, type_id, initializer)?,
            class => {
                let name = names::name_or_id(self.module, id);
                bail!(Unsupported, "`{name}` is in the storage class {class:?}, which is not supported")
            }
        };
        Ok(Symbol::Pointer(self.whole_variable(variable)))
    }

    pub(super) fn built_in_input(&self, id: Word) -> Result<Symbol> {
        let Some(&[Operand::BuiltIn(built_in)]) = self.module.decoration(id, Decoration::BuiltIn) else {
            bail!(Unsupported, "inputs other than built-ins are not supported in a compute shader");
        };
        if !SUPPORTED_BUILT_INS.contains(&built_in) {
            bail!(Unsupported, "the built-in {built_in:?} is not supported");
        }
        Ok(Symbol::BuiltIn { built_in, component: None })
    }

    /// Declares a variable that is outside all functions, and of which each thread has its own copy.
    fn declare_private(&mut self, id: Word, type_id: Word, initializer: Option<Word>) -> Result<VariableId> {
        let is_made_up = names::is_made_up_by_dxc(self.module, id) || self.source_map.temporaries.contains(&id);
        let name = if is_made_up && self.source_map.listing.is_none() { None } else { self.local_op_name(id) };
        let usage = Usage { coherent: self.module.has_decoration(id, Decoration::Volatile), ..Usage::default() };
        let layout = self.layout(type_id, Packing::Registers)?;
        let private = Variable { usage, ..Variable::new(name.unwrap_or_default(), Space::Local, layout) };
        let variable = self.add_variable(private, "");
        if is_made_up {
            self.named_temporaries.insert(variable);
        }
        if let Some(value) = initializer {
            self.initializers.push(PendingStore { variable, value });
        }
        Ok(variable)
    }
}
