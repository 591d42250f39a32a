//! Works out which declarations are one buffer.
//!
//! A shader may declare one binding several times, to see the same memory as different types. So declarations with the
//! same descriptor and kind are taken to be one buffer. But compilers also give one number to buffers that the author
//! meant to be distinct, and only the source text shows that:
//!
//! - HLSL's `register(t0)` and `register(u0)` both become binding 0.
//! - glslang puts an unused declaration on binding 0 if the source gives it no binding.

use std::collections::HashSet;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op, SourceLanguage, StorageClass, Word};

use super::module::{Module, Target};
use super::operands::Operands;
use super::reader::{Reader, Symbol};
use crate::base::error::Result;
use crate::files::SourceFile;
use crate::files::syntax::{self, Dialect, Token};
use crate::kernel::{Binding, BindingKind, Descriptor, VariableId};

/// The `OpVariable` of a buffer, where it is bound, and as what.
struct Declaration {
    id: Word,
    descriptor: Option<Descriptor>,
    kind: BindingKind,
}

impl Declaration {
    fn belongs_to(&self, binding: &Binding) -> bool {
        self.descriptor.is_some() && self.descriptor == binding.descriptor && self.kind == binding.kind
    }
}

/// The tokens of all the source text that there is.
struct Source<'t> {
    tokens: Vec<Token<'t>>,
}

impl<'t> Source<'t> {
    fn new(module: &'t Module, files: &'t [SourceFile]) -> Self {
        // A header that only declares buffers has no line of code, and is found only among the module's strings.
        let strings = module.globals(Op::String).filter_map(|string| string.text(0).ok());
        let texts = files.iter().map(|file| file.text.as_str()).chain(strings);
        Self { tokens: texts.flat_map(|text| syntax::code(text, Dialect::C)).collect() }
    }

    fn first_mention(&self, word: &str) -> Option<usize> {
        self.tokens.iter().position(|token| token.text == word)
    }

    /// Whether a statement with this name in it has `binding = 1` or `binding(1)`, as GLSL and HLSL write it.
    fn gives_binding_to(&self, name: &str) -> bool {
        let mut statements = self.tokens.split(|token| matches!(token.text, ";" | "{" | "}"));
        statements.any(|statement| {
            statement.iter().any(|token| token.text == name)
                && statement.windows(2).any(|pair| pair[0].text == "binding" && matches!(pair[1].text, "=" | "("))
        })
    }
}

impl Reader<'_> {
    /// Groups the declarations of buffers. The code must have been read, so that the buffers it uses are declared.
    pub(super) fn read_bindings(&mut self, entry_function: Word) -> Result<Vec<Binding>> {
        let module = self.module;
        let mut files = if self.source_map.is_disassembly { Vec::new() } else { self.debug_info.files.clone() };
        files.extend_from_slice(self.input.headers);
        let source = Source::new(module, &files);
        let referenced = self.ids_referenced_from(entry_function);

        let mut bindings = Vec::new();
        let mut unused = Vec::new();
        for variable in module.globals(Op::Variable) {
            let id = variable.result()?;
            let Some(kind) = self.binding_kind(id, variable, &source) else { continue };
            let declaration = Declaration { id, descriptor: self.descriptor(id), kind };
            if referenced.contains(&id) {
                self.add_declaration(&mut bindings, &declaration);
            } else {
                unused.push(declaration);
            }
        }
        // Another entry point of the module may use the same number for a different buffer.
        if module.entry_points().count() == 1 {
            for declaration in &unused {
                self.add_unused_declaration(&mut bindings, declaration, &source);
            }
        }

        // glslang declares variables in the order of their first use, so only the text gives the order of the source.
        for binding in &mut bindings {
            binding.variables.sort_by_key(|&id| source.first_mention(&self.debug_info.variables[id].name));
        }
        bindings.sort_by_key(|binding| binding.variables.iter().min().copied());

        self.drop_ambiguous_aliases(&bindings);
        if self.source_map.is_disassembly {
            self.remark_on_guessed_registers(&bindings);
        }
        Ok(bindings)
    }

    /// Every id that a function and its callees name, even in unreachable blocks.
    fn ids_referenced_from(&self, entry_function: Word) -> HashSet<Word> {
        let mut referenced: HashSet<Word> = self.globals.keys().copied().collect();
        let mut pending = vec![entry_function];
        while let Some(function) = pending.pop() {
            let Some(function) = self.module.functions.get(&function) else { continue };
            for instruction in self.module.body_of(function) {
                for id in instruction.operands.iter().filter_map(Operand::id_ref_any) {
                    if referenced.insert(id) && instruction.op() == Op::FunctionCall {
                        pending.push(id);
                    }
                }
            }
        }
        referenced
    }

    /// Adds a declaration that the entry point refers to, and starts a binding for it if there is none yet.
    fn add_declaration(&self, bindings: &mut Vec<Binding>, declaration: &Declaration) {
        let &Declaration { id, descriptor, kind } = declaration;
        let variables = match self.globals.get(&id) {
            Some(Symbol::Pointer(place)) => vec![place.access.variable],
            Some(Symbol::TexelBuffer(variable)) => vec![*variable],
            // Only unreachable code uses it.
            _ => Vec::new(),
        };
        if let Some(binding) = bindings.iter_mut().find(|binding| declaration.belongs_to(binding)) {
            binding.variables.extend(variables);
            binding.ids.push(id);
        } else {
            bindings.push(Binding { descriptor, kind, variables, unused: Vec::new(), ids: vec![id] });
        }
    }

    /// Adds a declaration that the entry point does not refer to, if it is another view of a buffer that is used.
    fn add_unused_declaration(&mut self, bindings: &mut [Binding], declaration: &Declaration, source: &Source) {
        let Some(binding) = bindings.iter_mut().find(|binding| declaration.belongs_to(binding)) else { return };
        let variable = match self.describe_buffer(declaration.id) {
            Ok(variable) => variable,
            Err(error) => {
                // It may have a type that is not supported, which does no harm to the kernel.
                log::debug!("ignoring the unused buffer %{}: {}", declaration.id, error.message());
                return;
            }
        };

        let is_on_default_binding = declaration.descriptor.is_some_and(|descriptor| descriptor.binding == 0);
        let has_explicit_binding =
            variable.aliases.iter().chain([&variable.name]).any(|name| source.gives_binding_to(name));
        if has_explicit_binding || !is_on_default_binding {
            binding.unused.push(variable);
        }
    }

    /// What a global variable is bound as, or `None` if it is not a buffer.
    fn binding_kind(&self, id: Word, variable: &Instruction, source: &Source) -> Option<BindingKind> {
        let type_id = self.module.variable_type(variable).ok()?;
        let is_buffer_block = self.module.has_decoration(type_id, Decoration::BufferBlock);
        let kind = match variable.storage_class()? {
            StorageClass::PushConstant => BindingKind::PushConstants,
            StorageClass::UniformConstant if self.is_sampled_image(type_id) => BindingKind::ReadOnlyTexels,
            StorageClass::UniformConstant => BindingKind::Texels,
            StorageClass::Uniform if !is_buffer_block => BindingKind::Uniform,
            StorageClass::Uniform | StorageClass::StorageBuffer => {
                // A read-only declaration stays one buffer with a writable one, unless it is on a `t` register.
                if self.is_read_only(id, type_id) && self.is_on_hlsl_register(id, source) {
                    BindingKind::ReadOnlyStorage
                } else {
                    BindingKind::Storage
                }
            }
            _ => return None,
        };
        Some(kind)
    }

    fn is_read_only(&self, id: Word, struct_type: Word) -> bool {
        self.module.has_decoration(id, Decoration::NonWritable)
            || self.module.has_decoration(Target::Member { struct_type, index: 0 }, Decoration::NonWritable)
    }

    /// Whether a declaration is bound by HLSL's `register(..)`, as opposed to `[[vk::binding(..)]]`. Without the source,
    /// every declaration of an HLSL or Slang module is taken to be.
    fn is_on_hlsl_register(&self, id: Word, source: &Source) -> bool {
        if !self.module.is_written_in(SourceLanguage::HLSL) && !self.module.is_written_in(SourceLanguage::Slang) {
            return false;
        }
        let uses_registers = self.source_map.is_disassembly || source.first_mention("register").is_some();
        uses_registers && !source.gives_binding_to(self.module.name(id).unwrap_or_default())
    }

    /// Tells the user where two declarations were taken for a `t` and a `u` register without a source to show it.
    fn remark_on_guessed_registers(&mut self, bindings: &[Binding]) {
        for read_only in bindings.iter().filter(|binding| binding.kind == BindingKind::ReadOnlyStorage) {
            let collides =
                |other: &&Binding| other.kind == BindingKind::Storage && other.descriptor == read_only.descriptor;
            if let Some(writable) = bindings.iter().find(collides)
                && let Some(&read) = read_only.variables.first()
                && let Some(&written) = writable.variables.first()
            {
                let read = &self.debug_info.variables[read].name;
                let written = &self.debug_info.variables[written].name;
                self.remarks.push(format!(
                    "`{read}` and `{written}` have one binding, and are taken for two buffers, as HLSL's `t` and `u` \
                     registers are; \"bind\" can make them one"
                ));
            }
        }
    }

    /// Removes each alias that another buffer also answers to, so that it names neither.
    fn drop_ambiguous_aliases(&mut self, bindings: &[Binding]) {
        let names_of_others: Vec<HashSet<String>> =
            bindings.iter().map(|binding| self.buffer_names_except(&binding.variables)).collect();
        for (binding, taken) in bindings.iter().zip(names_of_others) {
            for &id in &binding.variables {
                self.debug_info.variables[id].aliases.retain(|alias| !taken.contains(alias));
            }
        }
    }

    /// The names and aliases of all buffers but these.
    fn buffer_names_except(&self, excluded: &[VariableId]) -> HashSet<String> {
        let mut names = HashSet::new();
        for (id, buffer) in self.debug_info.buffers() {
            if !excluded.contains(&id) {
                names.insert(buffer.name.clone());
                names.extend(buffer.aliases.iter().cloned());
            }
        }
        names
    }
}
