//! Works out which declarations are one buffer.
//!
//! A shader may declare one binding several times, to see the same memory as different types. So declarations with the
//! same descriptor and kind are taken to be one buffer. But compilers also give one number to buffers that the author
//! meant to be distinct, and only the source text shows that:
//!
//! - HLSL's `register(t0)` and `register(u0)` both become binding 0.
//! - glslang puts an unused declaration on binding 0 if the source gives it no binding.

use std::collections::{BTreeSet, HashSet};

use rspirv::dr::Instruction;
use rspirv::spirv::{Decoration, Op, SourceLanguage, StorageClass, Word};

use super::descriptors::DescriptorId;
use super::module::{Module, Target};
use super::operands::Operands;
use super::reader::Reader;
use crate::base::error::Result;
use crate::files::SourceFile;
use crate::files::syntax::{self, Dialect, Token};
use crate::kernel::{Binding, BindingKind, DeclaredSampler, Descriptor, TextureAccess, VariableId};

/// The `OpVariable` of a buffer, where it is bound, and as what.
struct Declaration {
    id: DescriptorId,
    descriptor: Option<Descriptor>,
    kind: BindingKind,
}

impl Declaration {
    fn belongs_to(&self, binding: &Binding) -> bool {
        let has_same_place = self.descriptor == binding.descriptor && self.id.element == binding.element;
        let is_buffer = !matches!(self.kind, BindingKind::Texture(_) | BindingKind::Sampler(_));
        is_buffer && self.descriptor.is_some() && has_same_place && self.kind == binding.kind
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
    /// Groups the declarations of resources. The code must have been read, so that those it uses are declared.
    pub(super) fn read_bindings(&mut self) -> Result<Vec<Binding>> {
        let module = self.module;
        let mut files = if self.source_map.listing.is_some() { Vec::new() } else { self.debug_info.files.clone() };
        files.extend_from_slice(self.input.headers);
        let source = Source::new(module, &files);

        let mut bindings = Vec::new();
        let mut unused = Vec::new();
        for variable in module.globals(Op::Variable) {
            let id = variable.result()?;
            let descriptor = self.module.descriptor(id);
            let is_referenced = self.referenced_ids.contains(&id) || self.globals.contains_key(&id);
            for element in self.elements_in_use(id) {
                if is_referenced && variable.storage_class() == Some(StorageClass::UniformConstant) {
                    self.declare_opaque_in_use(element)?;
                }
                let Some(kind) = self.binding_kind(element, variable, &source) else { continue };
                let declaration = Declaration { id: element, descriptor, kind };
                if is_referenced {
                    self.add_declaration(&mut bindings, &declaration);
                } else if element.element.is_none() {
                    unused.push(declaration);
                }
            }
        }
        self.add_addressed_buffers(&mut bindings);
        // Another entry point of the module may use the same number for a different buffer.
        if module.entry_points().count() == 1 {
            for declaration in &unused {
                self.add_unused_declaration(&mut bindings, declaration, &source);
            }
        }

        // glslang declares variables in the order of their first use, so only the text gives the order of the source.
        for binding in &mut bindings {
            binding.variables.sort_by_key(|&id| source.first_mention(self.debug_info.variables[id].scenario_name()));
        }
        bindings.sort_by_key(|binding| binding.variables.iter().min().copied());

        self.drop_ambiguous_aliases(&bindings);
        if self.source_map.listing.is_some() {
            self.remark_on_guessed_registers(&bindings);
        }
        Ok(bindings)
    }

    /// The descriptors of a variable. Of an array, only those count that the code can pick, or else the first.
    fn elements_in_use(&self, variable: Word) -> Vec<DescriptorId> {
        let declared = self.buffers.keys().chain(self.images.keys()).chain(self.samplers.keys());
        let mut elements: BTreeSet<DescriptorId> = declared.filter(|id| id.variable == variable).copied().collect();
        if elements.is_empty() {
            let is_array = matches!(self.module.descriptor_array(variable), Ok(Some(_)));
            elements.insert(DescriptorId { variable, element: is_array.then_some(0) });
        }
        elements.into_iter().collect()
    }

    /// A device wants a texture or a sampler even if the code only names it, so it is declared now at the latest.
    fn declare_opaque_in_use(&mut self, id: DescriptorId) -> Result<()> {
        let op = self.module.descriptor_type(id.variable)?.op();
        if op != Op::TypeSampler
            && self.image_type(id).is_ok_and(|declared| declared.dimension.is_some())
            && let Err(error) = self.image(id)
        {
            log::debug!("ignoring the unused texture %{}: {}", id.variable, error.message());
        }
        if op == Op::TypeSampler || self.samplers.contains_key(&id) {
            self.sampler(id)?;
            let names = self.descriptor_names(id);
            self.declared_samplers.push(DeclaredSampler { names, is_combined: op != Op::TypeSampler });
        }
        Ok(())
    }

    /// Adds a declaration that the entry point refers to, and starts a binding for it if there is none yet.
    fn add_declaration(&self, bindings: &mut Vec<Binding>, declaration: &Declaration) {
        let &Declaration { id, descriptor, kind } = declaration;
        // There is no variable for a sampler, or for a buffer that only unreachable code uses.
        let variable = self.buffers.get(&id).copied().or(self.images.get(&id).map(|image| image.variable));
        if let Some(binding) = bindings.iter_mut().find(|binding| declaration.belongs_to(binding)) {
            binding.variables.extend(variable);
            binding.ids.push(id.variable);
        } else {
            let variables = variable.into_iter().collect();
            bindings.push(Binding {
                descriptor,
                element: id.element,
                kind,
                variables,
                unused: Vec::new(),
                ids: vec![id.variable],
            });
        }
    }

    fn add_addressed_buffers(&self, bindings: &mut Vec<Binding>) {
        for view in &self.addressed_views {
            let kind = BindingKind::Addressed(view.resource);
            if let Some(binding) = bindings.iter_mut().find(|binding| binding.kind == kind) {
                binding.variables.push(view.variable);
            } else {
                let variables = vec![view.variable];
                bindings.push(Binding {
                    descriptor: None,
                    element: None,
                    kind,
                    variables,
                    unused: Vec::new(),
                    ids: Vec::new(),
                });
            }
        }
    }

    /// Adds a declaration that the entry point does not refer to, if it is another view of a buffer that is used.
    fn add_unused_declaration(&mut self, bindings: &mut [Binding], declaration: &Declaration, source: &Source) {
        let Some(binding) = bindings.iter_mut().find(|binding| declaration.belongs_to(binding)) else { return };
        let variable = match self.describe_buffer(declaration.id) {
            Ok(variable) => variable,
            Err(error) => {
                // It may have a type that is not supported, which does no harm to the kernel.
                log::debug!("ignoring the unused buffer %{}: {}", declaration.id.variable, error.message());
                return;
            }
        };

        let is_on_default_binding = declaration.descriptor.is_some_and(|descriptor| descriptor.binding == 0);
        let has_explicit_binding = variable
            .aliases
            .iter()
            .map(String::as_str)
            .chain([variable.scenario_name()])
            .any(|name| source.gives_binding_to(name));
        if has_explicit_binding || !is_on_default_binding {
            binding.unused.push(variable);
        }
    }

    /// What a descriptor is bound as, or `None` if its variable is no resource.
    fn binding_kind(
        &mut self,
        descriptor: DescriptorId,
        variable: &Instruction,
        source: &Source,
    ) -> Option<BindingKind> {
        if let Some(image) = self.images.get(&descriptor)
            && let Some(mut texture) = image.texture
        {
            if self.debug_info.variables[image.variable].usage.atomic {
                texture.access = TextureAccess::Atomic;
            }
            return Some(BindingKind::Texture(texture));
        }
        if let Some(&sampler) = self.samplers.get(&descriptor) {
            return Some(BindingKind::Sampler(sampler));
        }

        let id = descriptor.variable;
        let type_id = self.module.descriptor_type(id).ok()?.result_id?;
        let is_buffer_block = self.module.has_decoration(type_id, Decoration::BufferBlock);
        let kind = match variable.storage_class()? {
            StorageClass::PushConstant => BindingKind::PushConstants,
            StorageClass::UniformConstant => match self.image_type(descriptor) {
                Ok(declared) if declared.is_sampled => BindingKind::ReadOnlyTexels,
                _ => BindingKind::Texels,
            },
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
        let uses_registers = self.source_map.listing.is_some() || source.first_mention("register").is_some();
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
                     registers are, unless \"bind\" gives both the same"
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
                names.insert(buffer.scenario_name().into());
                names.extend(buffer.aliases.iter().cloned());
            }
        }
        names
    }
}
