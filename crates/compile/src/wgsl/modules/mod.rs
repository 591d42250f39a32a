//! Links a shader with the modules that it imports, as WESL defines it. naga_oil's imports take the same way.
//!
//! The `wesl` crate decides which declarations the entry point needs, and what each name refers to. Only those
//! declarations are compiled, so the rest of a module may need files and defines that are not there.

mod constants;
pub mod features;
mod import_paths;
mod library;
pub mod names;
mod packages;
mod reexports;
mod write;

use std::borrow::Cow;
use std::cell::RefCell;

use lanescope_core::base::error::{Error, Result};
use wesl::syntax::{ModulePath, TranslationUnit};
use wesl::{CompileOptions, Diagnostic, ImportError, Mangler, ResolveError, Resolver};

pub use self::import_paths::{ImportPaths, import_path_of};
use self::library::Library;
use super::mapped::MappedText;
use super::preprocess::Preprocessed;
use super::scan;
use super::sources::Sources;

/// Whether the text has an `import` or a path, neither of which WGSL allows.
pub fn has_imports(text: &MappedText) -> bool {
    let tokens = text.tokens();
    let has_path = (0..tokens.len()).any(|index| scan::is_path_separator(&tokens, index));
    has_path || !scan::global_statements(&tokens, &["import"]).is_empty()
}

/// Gives plain WGSL with the entry point and all that it uses.
pub fn link(
    shader: Preprocessed,
    entry: &str,
    sources: &mut Sources,
    import_paths: &mut ImportPaths,
) -> Result<MappedText> {
    let library = RefCell::new(Library::new(shader, sources, import_paths));
    let host = Host { library, failure: RefCell::new(None) };
    // naga finds the mistakes that the linker's own validation would, and places them better.
    let options = CompileOptions {
        condcomp: false,
        validate: false,
        keep: Some(vec![entry.into()]),
        ..CompileOptions::default()
    };
    loop {
        let outcome = wesl::compile(&Library::root_path(), &host, &host, &options);
        let mut library = host.library.borrow_mut();
        if let Some(failure) = host.failure.take() {
            return Err(failure);
        }
        match outcome {
            Ok(linked) => {
                let text = write::linked_text(&linked.syntax.global_declarations, &library)?;
                library.note_constants(&text);
                return Ok(text);
            }
            Err(cause) => supply_or_explain(*Diagnostic::from(cause).error, &mut library)?,
        }
    }
}

/// A constant that was not given gets a stand-in, and linking is tried again. Any other failure is final.
fn supply_or_explain(cause: wesl::Error, library: &mut Library) -> Result<()> {
    match cause {
        wesl::Error::ImportError(ImportError::MissingDecl(path, name)) => {
            if let Some(&module) = library.indices.get(&path)
                && library.modules[module].path.is_none()
            {
                return library.add_stand_in(module, &name);
            }
            let error = library.at_mention(Error::new(format!("{} has no `{name}`", library.file_name(&path))), &name);
            Err(match library.sources.skipped.advice(&name) {
                Some(advice) => error.help(advice),
                None => error,
            })
        }
        wesl::Error::ImportError(ImportError::Private(name, path)) => {
            let error = Error::new(format!("{} imports `{name}`, but does not publish it", library.file_name(&path)));
            Err(library.at_mention(error, &name).help("import it from the module that declares it"))
        }
        other => Err(Error::new(other.to_string()).about(&library.modules[0].text.name)),
    }
}

/// Answers the linker, whose traits allow neither changes nor errors of our type.
struct Host<'a, 's> {
    library: RefCell<Library<'a, 's>>,
    failure: RefCell<Option<Error>>,
}

impl Resolver for Host<'_, '_> {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        Ok(self.resolve_module(path)?.to_string().into())
    }

    fn resolve_module(&self, path: &ModulePath) -> Result<TranslationUnit, ResolveError> {
        self.library.borrow_mut().parse(path).map_err(|error| {
            let refusal = ResolveError::ModuleNotFound(path.clone(), error.message().into());
            self.failure.replace(Some(error));
            refusal
        })
    }
}

impl Mangler for Host<'_, '_> {
    /// The shader's own declarations keep their names.
    fn mangle(&self, path: &ModulePath, item: &str) -> String {
        match self.library.borrow().indices.get(path) {
            None | Some(0) => item.into(),
            Some(&module) => names::mangle(item, module),
        }
    }
}
