//! What every language's front end provides, and the steps that they share.

use std::path::Path;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::files::{FilePath, Files, SourceFile};
use lanescope_core::kernel::{self, Kernel, LanguageRules, TexelWidth};
use lanescope_core::shader::{Context, Request};
use serde::{Deserialize, Serialize};

use crate::{constants, debug_strings};

/// The way from the files of one language to a kernel.
pub trait FrontEnd {
    /// The names of the shader's compute entry points.
    fn entry_points(&self, request: &Request, files: &Files) -> Result<Vec<String>>;

    /// Whether the shader can have entry points that [`FrontEnd::entry_points`] does not find. If so, any name that
    /// the user gives is passed on to the compiler.
    fn may_miss_entry_points(&self) -> bool {
        false
    }

    fn compile(&self, job: &Job) -> Result<Compiled>;
}

/// One compilation.
pub struct Job<'a> {
    pub request: &'a Request,
    /// The entry point that was asked for or found. `None` if the shader seems to have none.
    pub entry: Option<&'a str>,
    pub context: &'a Context<'a>,
    /// The program through which external compilers are started.
    pub supervisor: Option<&'a Path>,
}

/// The result of a compilation.
pub struct Compiled {
    pub kernel: Kernel,
    /// The files that the shader included. A change to one of them makes the kernel stale.
    pub included: Vec<FilePath>,
}

/// The SPIR-V that a compiler wrote, with what is known about it from elsewhere.
#[derive(Default, Serialize, Deserialize)]
pub struct Module {
    pub words: Vec<u32>,
    /// The file name that the module's debug information gives the shader. It may be that of a temporary copy.
    pub main_name: String,
    pub included: Vec<FilePath>,
    /// The included files of which the compiler was given copies.
    pub copies: Vec<CopiedFile>,
    /// The number of components in an element of each typed buffer.
    pub texel_widths: Vec<TexelWidth>,
}

#[derive(Serialize, Deserialize)]
pub struct CopiedFile {
    /// The full path of the copy.
    pub name: String,
    pub original: FilePath,
}

/// The user's file that a compiler means by `name`. Compilers differ in how much of a copy's path they give.
pub fn original_of(name: &str, copies: &[CopiedFile]) -> FilePath {
    match copies.iter().find(|copy| Path::new(&copy.name).file_name() == Path::new(name).file_name()) {
        Some(copy) => copy.original.clone(),
        None => FilePath::Disk(name.into()),
    }
}

/// The ways in which a language's modules are to be read differently from plain SPIR-V.
#[derive(Default)]
pub struct Semantics {
    pub rules: LanguageRules,
    /// The front end stores each local's initial value again where the source declares it.
    pub repeats_initializers: bool,
}

impl Job<'_> {
    /// The text of the shader, with any unsaved edits.
    pub fn source(&self) -> Result<SourceFile> {
        self.context.files.text(&self.request.shader)
    }

    /// Reads a module that was just compiled from `source`, and so has a single entry point.
    pub fn read_kernel(&self, module: &Module, source: &SourceFile, semantics: Semantics) -> Result<Kernel> {
        let mut file_names: Vec<String> = module.included.iter().map(FilePath::name).collect();
        file_names.extend(module.copies.iter().map(|copy| copy.name.clone()));
        file_names.push(module.main_name.clone());
        let find_source = |name: &str, _embedded_text: Option<String>| {
            if name == module.main_name || name.strip_prefix("./") == Some(&module.main_name) {
                return Some(source.clone());
            }
            self.context.files.text(&original_of(name, &module.copies)).ok()
        };
        let headers: Vec<SourceFile> =
            module.included.iter().filter_map(|path| self.context.files.text(path).ok()).collect();
        let mut kernel = kernel::read(&kernel::ReadRequest {
            words: &debug_strings::repair(&module.words, &file_names),
            original_words: &module.words,
            name: &self.request.shader.name(),
            entry: None,
            rules: semantics.rules,
            repeats_initializers: semantics.repeats_initializers,
            constants: &self.request.constants,
            texel_widths: &module.texel_widths,
            headers: &headers,
            resources: &self.request.resources,
            max_instructions: self.context.limits.instructions,
            max_value_steps: self.context.limits.value_steps,
            find_source: &find_source,
        })?;
        constants::add_from_source(&mut kernel, self, source, &module.included);
        Ok(kernel)
    }
}

/// The error for an entry point that the shader lacks. `found` are those that it has.
pub fn no_such_entry_point(request: &Request, name: &str, found: &[String]) -> Error {
    let message = format!("{} has no compute entry point `{name}`", request.shader.name());
    Error::of_kind(ErrorKind::NoEntryPoint, message).suggest(name, found)
}
