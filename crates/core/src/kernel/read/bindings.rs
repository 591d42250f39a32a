//! Works out which declarations are one buffer.

use std::collections::HashSet;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, SourceLanguage, StorageClass, Word};

use super::module::Operands;
use super::{Entry, Reader};
use crate::base::error::Result;
use crate::files::syntax::{self, Token};
use crate::kernel::{Binding, BindingKind, Descriptor, Space, VariableId};

/// Where a declaration is bound, and as what.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key {
    descriptor: Option<Descriptor>,
    kind: BindingKind,
}

impl Key {
    fn is_one_buffer_with(self, other: Self) -> bool {
        self == other && self.descriptor.is_some()
    }
}

/// Whether a statement with this name in it has `binding = 1` or `binding(1)`, as GLSL and HLSL write it.
fn names_its_binding(tokens: &[Token], name: &str) -> bool {
    let is_binding = |pair: &[Token]| pair[0].text == "binding" && ["=", "("].contains(&pair[1].text);
    let mut statements = tokens.split(|token| [";", "{", "}"].contains(&token.text));
    statements.any(|statement| statement.iter().any(|token| token.text == name) && statement.windows(2).any(is_binding))
}

impl Reader<'_> {
    /// Comes after the code is read, so that the buffers which it uses are declared.
    pub(super) fn read_bindings(&mut self, entry: Word) -> Result<Vec<Binding>> {
        let module = self.module;
        let referred = self.referred_to_from(entry);
        let files = if self.map.disassembled { Vec::new() } else { self.debug_info.files.clone() };
        // A header that only declares buffers has no line of code, and is found among the module's strings.
        let strings = module.globals(Op::String).filter_map(|string| string.text(0).ok());
        let texts = files.iter().map(|file| file.text.as_str()).chain(strings);
        let tokens: Vec<Token> = texts.flat_map(|text| syntax::code(text, false)).collect();
        let mut keys: Vec<Key> = Vec::new();
        let mut bindings: Vec<Binding> = Vec::new();
        let mut unused = Vec::new();
        for declaration in module.globals(Op::Variable) {
            let id = declaration.result()?;
            let Some(key) = self.key(declaration, &tokens) else { continue };
            if !referred.contains(&id) {
                // The entry points of one module may use a number for different buffers.
                if module.entry_points().count() == 1 {
                    unused.push((id, key));
                }
                continue;
            }
            let position = keys.iter().position(|known| known.is_one_buffer_with(key)).unwrap_or(keys.len());
            if position == keys.len() {
                keys.push(key);
                let Key { descriptor, kind } = key;
                bindings.push(Binding { descriptor, kind, variables: Vec::new(), unused: Vec::new(), ids: Vec::new() });
            }
            bindings[position].ids.push(id);
            bindings[position].variables.extend(self.declared_as(id));
        }
        for (id, key) in unused {
            // A declaration that the kernel does not use may have a type that is not supported.
            if let Some(position) = keys.iter().position(|known| known.is_one_buffer_with(key))
                && let Ok(variable) = self.describe_buffer(id)
            {
                // glslang puts an unused declaration on binding 0 if the source gives it none.
                let named =
                    variable.aliases.iter().chain([&variable.name]).any(|name| names_its_binding(&tokens, name));
                let on_zero = key.descriptor.is_some_and(|descriptor| descriptor.binding == 0);
                if named || !on_zero {
                    bindings[position].unused.push(variable);
                }
            }
        }
        for binding in bindings.iter_mut().filter(|binding| binding.variables.len() > 1) {
            // glslang declares its variables in the order of their first use.
            let variables = &self.debug_info.variables;
            binding.variables.sort_by_key(|&id| tokens.iter().position(|token| token.text == variables[id].name));
        }
        bindings.sort_by_key(|binding| binding.variables.iter().min().copied());
        self.drop_ambiguous_aliases(&bindings);
        if self.map.disassembled {
            self.remark_on_registers(&bindings);
        }
        Ok(bindings)
    }

    fn declared_as(&self, id: Word) -> Option<VariableId> {
        match self.globals.get(&id)? {
            Entry::Pointer(place) => Some(place.access.variable),
            Entry::Texels(variable) => Some(*variable),
            _ => None,
        }
    }

    /// Every id that a function and its callees name, in unreachable blocks too.
    fn referred_to_from(&self, entry: Word) -> HashSet<Word> {
        let mut referred: HashSet<Word> = self.globals.keys().copied().collect();
        let mut functions = vec![entry];
        while let Some(function) = functions.pop() {
            let Some(function) = self.module.functions.get(&function) else { continue };
            for instruction in function.blocks.iter().flat_map(|(_, range)| &self.module.instructions[range.clone()]) {
                for id in instruction.operands.iter().filter_map(Operand::id_ref_any) {
                    if referred.insert(id) && instruction.op() == Op::FunctionCall {
                        functions.push(id);
                    }
                }
            }
        }
        referred
    }

    /// `None` for a variable that is not a buffer.
    fn key(&self, declaration: &Instruction, tokens: &[Token]) -> Option<Key> {
        let module = self.module;
        let id = declaration.result_id?;
        let ty = module.pointee(declaration.result_type?).ok()?;
        let Operand::StorageClass(class) = declaration.operands.first()? else { return None };
        let kind = match class {
            StorageClass::PushConstant => BindingKind::PushConstants,
            StorageClass::UniformConstant if self.is_sampled(ty) => BindingKind::ReadOnlyTexels,
            StorageClass::UniformConstant => BindingKind::Texels,
            StorageClass::Uniform if module.decoration(ty, None, Decoration::BufferBlock).is_none() => {
                BindingKind::Uniform
            }
            StorageClass::Uniform | StorageClass::StorageBuffer => {
                let read_only = module.decoration(id, None, Decoration::NonWritable).is_some()
                    || module.decoration(ty, Some(0), Decoration::NonWritable).is_some();
                if read_only && self.is_on_a_register(id, tokens) {
                    BindingKind::ReadOnlyStorage
                } else {
                    BindingKind::Storage
                }
            }
            _ => return None,
        };
        Some(Key { descriptor: self.descriptor(id), kind })
    }

    fn is_sampled(&self, ty: Word) -> bool {
        const SAMPLED_OPERAND: usize = 5;
        let Ok(image) = self.module.definition(ty) else { return false };
        image.op() == Op::TypeSampledImage || image.literal(SAMPLED_OPERAND).is_ok_and(|sampled| sampled == 1)
    }

    pub(super) fn descriptor(&self, id: Word) -> Option<Descriptor> {
        let number = |decoration| self.module.decorated_number(id, None, decoration);
        Some(Descriptor { set: number(Decoration::DescriptorSet).unwrap_or(0), binding: number(Decoration::Binding)? })
    }

    /// HLSL's `register(t0)` and `register(u0)` are two buffers, although compilers give both binding 0. Two
    /// declarations with `[[vk::binding(0)]]` are one. Without the source, the first is taken to be the case.
    fn is_on_a_register(&self, id: Word, tokens: &[Token]) -> bool {
        let languages = [SourceLanguage::HLSL, SourceLanguage::Slang].map(Operand::SourceLanguage);
        let mut sources = self.module.globals(Op::Source);
        if !sources.any(|source| source.operands.first().is_some_and(|language| languages.contains(language))) {
            return false;
        }
        let uses_registers = self.map.disassembled || tokens.iter().any(|token| token.text == "register");
        uses_registers && !names_its_binding(tokens, self.module.name(id, None).unwrap_or_default())
    }

    fn remark_on_registers(&mut self, bindings: &[Binding]) {
        let of_kind = |kind| bindings.iter().filter(move |binding| binding.kind == kind);
        for read in of_kind(BindingKind::ReadOnlyStorage) {
            if let Some(written) = of_kind(BindingKind::Storage).find(|other| other.descriptor == read.descriptor)
                && let ([read, ..], [written, ..]) = (&read.variables[..], &written.variables[..])
            {
                let [read, written] = [read, written].map(|&id| &self.debug_info.variables[id].name);
                self.remarks.push(format!(
                    "`{read}` and `{written}` have one binding, and are taken for two buffers, as HLSL's `t` and `u` \
                     registers are; \"bind\" can make them one"
                ));
            }
        }
    }

    /// An alias that two buffers answer to names neither.
    fn drop_ambiguous_aliases(&mut self, bindings: &[Binding]) {
        let all = self.debug_info.variables.clone();
        for binding in bindings {
            let mut taken: Vec<&String> = Vec::new();
            for (other, id) in all.iter().zip((0..).map(VariableId)) {
                if other.space == Space::Buffer && !binding.variables.contains(&id) {
                    taken.push(&other.name);
                    taken.extend(&other.aliases);
                }
            }
            for &id in &binding.variables {
                self.debug_info.variables[id].aliases.retain(|alias| !taken.contains(&alias));
            }
        }
    }
}
