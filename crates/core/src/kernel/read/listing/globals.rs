//! Names and declares what is outside functions: structs, constants, resources, shared memory and built-ins.

use std::collections::HashSet;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass, Word};

use super::Listing;
use super::pointers::referenced_ids;
use super::terms::{Term, Terms, UNDEFINED};
use super::types::address_space;
use crate::kernel::Descriptor;
use crate::kernel::read::framing::is_constant_operation;
use crate::kernel::read::modes::{DeclaredSize, declared_size};
use crate::kernel::read::module::{RawFunction, Target};
use crate::kernel::read::names;
use crate::kernel::read::operands::Operands;

/// A type or a constant whose text is longer than this gets a name.
const MAX_INLINE_BYTES: usize = 56;
/// A table of constants has this many to a line.
const TABLE_COLUMNS: usize = 8;

/// The declarations that start a listing, as they are gathered.
struct Globals<'g, 'm> {
    listing: &'g mut Listing,
    terms: &'g mut Terms<'m>,
    structs: Vec<&'m Instruction>,
    /// The blocks whose variables are declared with the type of their only field.
    opened_blocks: HashSet<Word>,
    /// The lines that declare constants and aliases.
    constants: Vec<String>,
    variables: Vec<GlobalVariable>,
}

struct GlobalVariable {
    position: usize,
    /// What the declarations are sorted by.
    order: (Group, Option<(u32, u32)>),
    text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Resource,
    Shared,
    Private,
    BuiltIn,
}

/// Writes the declarations, and defines the term of each global and each function.
pub fn write(listing: &mut Listing, terms: &mut Terms, functions: &[&RawFunction]) {
    let module = terms.module;
    let mut globals = Globals {
        listing,
        terms,
        structs: Vec::new(),
        opened_blocks: HashSet::new(),
        constants: Vec::new(),
        variables: Vec::new(),
    };
    // Variables choose their names first, since scenarios and findings use those.
    for variable in module.globals(Op::Variable) {
        globals.name_variable(variable);
    }
    for entry in module.entry_points() {
        globals.name_function(entry.function, names::entry_point(module, &entry));
    }
    for (index, function) in functions.iter().enumerate() {
        let name = module.name(function.id).map(|_| names::function(module, function.id));
        globals.name_function(function.id, &name.unwrap_or_else(|| format!("function{index}")));
    }
    for (position, instruction) in module.preamble().iter().enumerate() {
        globals.add(position, instruction);
    }
    globals.write();
}

/// The line above the function of a compute entry point.
pub fn entry_point_attributes(terms: &Terms, function: Word) -> Option<String> {
    if !terms.compute_functions.contains(&function) {
        return None;
    }
    let sizes: Vec<String> = match declared_size(terms.module, function).ok()? {
        DeclaredSize::Literals(sizes) => sizes.iter().map(u32::to_string).collect(),
        DeclaredSize::Constants(mut ids) => {
            if let [vector] = ids[..] {
                ids = terms.module.find_definition(vector)?.ids_from(0);
            }
            ids.into_iter().map(|id| terms.length_text(id)).collect()
        }
    };
    Some(format!("@compute @workgroup_size({})", sizes.join(", ")))
}

impl<'m> Globals<'_, 'm> {
    fn take_name(&mut self, id: Word, wanted: &str) -> String {
        let name = self.terms.identifiers.take(wanted, None);
        self.listing.names.insert(id, name.clone());
        name
    }

    fn name_function(&mut self, id: Word, wanted: &str) {
        if self.listing.name(id).is_none() {
            let name = self.take_name(id, wanted);
            self.terms.define(id, Term::Value(name));
        }
    }

    fn name_variable(&mut self, variable: &Instruction) {
        let module = self.terms.module;
        let (Some(id), Some(class)) = (variable.result_id, variable.storage_class()) else { return };
        let own_name = match (class, module.decoration(id, Decoration::BuiltIn)) {
            (_, Some(&[Operand::BuiltIn(built_in)])) => Some(built_in_name(built_in)),
            (StorageClass::Private | StorageClass::Input, _) => module.name(id).map(String::from),
            _ => names::resource(module, id).into_iter().next(),
        };
        let wanted = match (own_name, module.descriptor(id)) {
            (Some(name), _) => name,
            (None, Some(Descriptor { set: 0, binding })) => format!("{}{binding}", self.resource_kind(id)),
            (None, Some(Descriptor { set, binding })) => format!("{}{set}_{binding}", self.resource_kind(id)),
            (None, None) if class == StorageClass::PushConstant => names::PUSH_CONSTANTS.into(),
            (None, None) if class == StorageClass::Workgroup => self.terms.identifiers.next_of_kind("shared"),
            (None, None) => self.terms.identifiers.next_of_kind("private"),
        };
        let name = self.take_name(id, &wanted);
        self.terms.define(id, Term::Place(name));
    }

    fn resource_kind(&self, variable: Word) -> &'static str {
        match self.terms.module.descriptor_type(variable).map(Operands::op) {
            Ok(Op::TypeSampler) => "sampler",
            Ok(Op::TypeImage | Op::TypeSampledImage) => "texture",
            _ if self.class_of(variable) == Some(StorageClass::Uniform) => "uniform",
            _ => "buffer",
        }
    }

    /// Before SPIR-V 1.3, a storage buffer is a `BufferBlock` in the storage class `Uniform`.
    fn class_of(&self, variable: Word) -> Option<StorageClass> {
        let module = self.terms.module;
        let block = module.descriptor_type(variable).ok()?.result_id?;
        if module.has_decoration(block, Decoration::BufferBlock) {
            return Some(StorageClass::StorageBuffer);
        }
        module.find_definition(variable)?.storage_class()
    }

    fn add(&mut self, position: usize, instruction: &'m Instruction) {
        let Some(id) = instruction.result_id else { return };
        let text = match instruction.op() {
            Op::Variable => return self.add_variable(position, id, instruction),
            Op::Undef => UNDEFINED.into(),
            Op::TypeStruct => self.add_struct(id, instruction),
            op if op.is_type() => self.add_type(instruction),
            op if op.is_constant() || is_constant_operation(op) => self.add_constant(id, instruction),
            _ => return,
        };
        self.terms.define(id, Term::Value(text));
    }

    fn add_struct(&mut self, id: Word, definition: &'m Instruction) -> String {
        if let Some(wrapped) = definition.optional_id(0)
            && self.terms.field_name(definition, 0).is_empty()
        {
            return self.terms.value(wrapped);
        }
        self.structs.push(definition);
        let mut name = names::struct_type(self.terms.module, id);
        if name.is_empty() {
            name = self.terms.identifiers.next_of_kind("Struct");
        }
        self.terms.identifiers.take(&name, None)
    }

    fn add_type(&mut self, definition: &Instruction) -> String {
        let text = self.terms.type_text(definition);
        // A pointer type is seldom written, and its text grows only by that of one other type.
        let is_plain_pointer = definition.op() == Op::TypePointer && text.matches("ptr<").count() == 1;
        if text.len() <= MAX_INLINE_BYTES || is_plain_pointer {
            return text;
        }
        let wanted = self.terms.identifiers.next_of_kind("Type");
        let name = self.terms.identifiers.take(&wanted, None);
        self.constants.push(format!("alias {name} = {text};"));
        name
    }

    fn add_constant(&mut self, id: Word, constant: &Instruction) -> String {
        let module = self.terms.module;
        let type_text = self.terms.value(constant.result_type.unwrap_or(0));
        if let Some(literal) = self.terms.literal_text(constant) {
            let Some(spec_id) = module.decorated_number(id, Decoration::SpecId) else { return literal };
            let name = self.take_name(id, module.name(id).unwrap_or(&format!("constant{spec_id}")));
            self.constants.push(format!("@id({spec_id}) override {name}: {type_text} = {literal};"));
            return name;
        }

        if is_constant_operation(constant.op()) {
            let name = self.name_constant(id, "derived");
            let expression = self.terms.expression(constant).into_value();
            self.constants.push(format!("const {name} = {expression};"));
            return name;
        }

        let text = self.terms.constructor(constant);
        if text.len() <= MAX_INLINE_BYTES {
            return text;
        }
        let name = self.name_constant(id, "table");
        self.constants.push(format!("const {name} = {type_text}("));
        let elements: Vec<String> = referenced_ids(constant).map(|element| self.terms.value(element)).collect();
        self.constants.extend(elements.chunks(TABLE_COLUMNS).map(|row| format!("    {},", row.join(", "))));
        self.constants.push(");".into());
        name
    }

    fn name_constant(&mut self, id: Word, kind: &'static str) -> String {
        let wanted = match self.terms.module.name(id) {
            Some(name) => name.into(),
            None => self.terms.identifiers.next_of_kind(kind),
        };
        self.take_name(id, &wanted)
    }

    fn add_variable(&mut self, position: usize, id: Word, variable: &Instruction) {
        let module = self.terms.module;
        let (Some(class), Some(held)) = (self.class_of(id), self.terms.pointee_of(id)) else { return };
        let name = self.terms.place(id);
        let mut type_id = held.result_id.unwrap_or(0);
        if held.op() == Op::TypeStruct
            && let [Operand::IdRef(only_field)] = held.operands[..]
            && self.terms.field_name(held, 0) == name
        {
            self.opened_blocks.insert(type_id);
            type_id = only_field;
        }

        let descriptor = module.descriptor(id);
        let mut text = String::new();
        if let Some(Descriptor { set, binding }) = descriptor {
            text += &format!("@group({set}) @binding({binding}) ");
        }
        let block = module.descriptor_type(id).ok().and_then(|block| block.result_id).unwrap_or(0);
        let first_member = Target::Member { struct_type: block, index: 0 };
        let has = |decoration| module.has_decoration(id, decoration) || module.has_decoration(first_member, decoration);
        if has(Decoration::Coherent) || has(Decoration::Volatile) {
            text += "@coherent ";
        }
        text += &match class {
            StorageClass::UniformConstant => "var".into(),
            StorageClass::StorageBuffer if has(Decoration::NonWritable) => "var<storage, read>".into(),
            StorageClass::StorageBuffer => "var<storage, read_write>".into(),
            _ => format!("var<{}>", address_space(class)),
        };
        text += &format!(" {name}: {}", self.terms.value(type_id));
        if let Some(initializer) = variable.optional_id(1) {
            text += &format!(" = {}", self.terms.value(initializer));
        }
        text.push(';');

        let group = match class {
            StorageClass::Workgroup => Group::Shared,
            StorageClass::Private => Group::Private,
            StorageClass::Input => Group::BuiltIn,
            _ => Group::Resource,
        };
        let order = (group, descriptor.map(|Descriptor { set, binding }| (set, binding)));
        self.variables.push(GlobalVariable { position, order, text });
    }

    fn write(mut self) {
        for definition in std::mem::take(&mut self.structs) {
            self.write_struct(definition);
        }
        if !self.constants.is_empty() {
            self.listing.write_line(0, "");
        }
        for line in &self.constants {
            self.listing.write_line(0, line);
        }
        if !self.variables.is_empty() {
            self.listing.write_line(0, "");
        }
        self.variables.sort_by_key(|variable| variable.order);
        for variable in &self.variables {
            let line = self.listing.write_line(0, &variable.text);
            self.listing.lines.insert(variable.position, line);
        }
    }

    fn write_struct(&mut self, definition: &Instruction) {
        let struct_type = definition.result_id.unwrap_or(0);
        if self.opened_blocks.contains(&struct_type) {
            return;
        }
        self.listing.write_line(0, "");
        self.listing.write_line(0, &format!("struct {} {{", self.terms.value(struct_type)));
        for (index, member) in (0..).zip(referenced_ids(definition)) {
            let offset = self.terms.module.decorated_number(Target::Member { struct_type, index }, Decoration::Offset);
            let attribute = offset.map_or(String::new(), |offset| format!("@offset({offset}) "));
            let name = self.terms.field_name(definition, index);
            self.listing.write_line(1, &format!("{attribute}{name}: {},", self.terms.value(member)));
        }
        self.listing.write_line(0, "}");
    }
}

/// The name that WGSL has for a built-in, or would have.
fn built_in_name(built_in: BuiltIn) -> String {
    if built_in == BuiltIn::SubgroupLocalInvocationId {
        return "subgroup_invocation_id".into();
    }
    let mut name = String::new();
    for character in format!("{built_in:?}").chars() {
        if character.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(character.to_ascii_lowercase());
    }
    name
}
