//! Loads the modules that the linker asks for.

use std::collections::HashMap;
use std::ops::Range;

use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::FilePath;
use wesl::syntax::{ModulePath, PathOrigin, Span, Spanned, TranslationUnit};

use super::import_paths::ImportPaths;
use super::reexports::Reexports;
use super::{constants, features, names, packages};
use crate::wgsl::mapped::{MappedText, Origin};
use crate::wgsl::preprocess::{self, Macros, Preprocessed, Unit};
use crate::wgsl::sources::Sources;
use crate::wgsl::{missing, parse, text};

pub struct Module {
    /// `None` for the package of constants.
    pub path: Option<FilePath>,
    /// Its text, with all directives and conditions carried out, and with the imports first.
    pub text: MappedText,
}

/// Where a declaration is written.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Written {
    pub module: usize,
    pub span: Range<usize>,
}

pub struct Library<'a, 's> {
    pub sources: &'a mut Sources<'s>,
    import_paths: &'a mut ImportPaths,
    /// The shader's macros, which its modules start with.
    macros: Macros,
    /// The shader comes first.
    pub modules: Vec<Module>,
    /// The module that each path leads to. Several may lead to one, as `package::a` and `super::a` do.
    pub indices: HashMap<ModulePath, usize>,
    /// The linker does not say which module a declaration came from. So the span that each is given is an index here.
    pub declarations: Vec<Written>,
    reexports: Reexports,
}

impl<'a, 's> Library<'a, 's> {
    pub fn new(shader: Preprocessed, sources: &'a mut Sources<'s>, import_paths: &'a mut ImportPaths) -> Self {
        let root = Module { path: Some(sources.request.shader.clone()), text: imports_first(&shader.text) };
        Self {
            indices: HashMap::from([(Self::root_path(), 0)]),
            sources,
            import_paths,
            macros: shader.macros,
            modules: vec![root],
            declarations: Vec::new(),
            reexports: Reexports::default(),
        }
    }

    /// The shader's path is relative, so that `super::` leads to the folders around it, wherever its package starts.
    pub fn root_path() -> ModulePath {
        ModulePath::new(PathOrigin::Relative(0), vec!["<shader>".into()])
    }

    pub fn parse(&mut self, path: &ModulePath) -> Result<TranslationUnit> {
        let index = self.load(path)?;
        let text = &self.modules[index].text;
        self.sources.work.add_include(&text.text).map_err(|error| text.place(error, &(0..0)))?;
        parse::refuse_long_chains(text)?;
        features::refuse_deep_blocks(text, &text.tokens())?;
        let mut unit: TranslationUnit = match text.text.parse() {
            Ok(unit) => unit,
            Err(cause) => {
                missing::refuse_stand_ins(text, &self.sources.skipped)?;
                return Err(text.place(Error::new(cause.error.to_string()), &cause.span.range()));
            }
        };
        self.reexports.add(path, &unit.imports).map_err(|error| error.about(&text.name))?;

        for declaration in std::mem::take(&mut unit.global_declarations) {
            let index_as_span = Span::new(self.declarations.len()..self.declarations.len());
            self.declarations.push(Written { module: index, span: declaration.span().range() });
            unit.global_declarations.push(Spanned::new(declaration.into_inner(), index_as_span));
        }
        Ok(unit)
    }

    fn load(&mut self, path: &ModulePath) -> Result<usize> {
        if let Some(&index) = self.indices.get(path) {
            return Ok(index);
        }
        let file = match self.find(path)? {
            Some(found) => Some(self.sources.read(&found)?),
            None if spelled(path) == constants::PACKAGE => None,
            None => return Err(self.not_found(path)),
        };
        let file_path = file.as_ref().map(|file| file.path.clone());
        let index = self.modules.iter().position(|module| module.path == file_path).unwrap_or(self.modules.len());
        if index == self.modules.len() {
            let text = match &file {
                Some(file) => {
                    let unit = Unit { file, forced_includes: &[], macros: &self.macros };
                    let text = preprocess::run(&unit, self.sources, self.import_paths)?.text;
                    imports_first(&features::apply(text, self.sources)?)
                }
                None => constants::text(self.sources.request),
            };
            self.modules.push(Module { path: file_path, text });
        }
        self.indices.insert(path.clone(), index);
        Ok(index)
    }

    fn find(&mut self, path: &ModulePath) -> Result<Option<FilePath>> {
        let PathOrigin::Package(chain) = &path.origin else {
            return packages::find_module(path, self.sources);
        };
        let name = spelled(path);
        if packages::package_name(chain) != ImportPaths::PREFIX {
            let found = packages::find_module(path, self.sources)?;
            if found.is_some() || name == constants::PACKAGE {
                return Ok(found);
            }
        } else if let Some(found) = self.import_paths.find(&name, self.sources) {
            return Ok(Some(found));
        }
        // A module with no `#define_import_path` is looked for by its folders.
        let by_folders =
            || self.sources.find_include(&(name.replace("::", "/") + ".wgsl"), &self.sources.request.shader);
        Ok(self.import_paths.find(&name, self.sources).or_else(by_folders))
    }

    /// The name of the file of a module that has been loaded.
    pub fn file_name(&self, path: &ModulePath) -> &str {
        &self.modules[self.indices.get(path).copied().unwrap_or(0)].text.name
    }

    fn not_found(&self, path: &ModulePath) -> Error {
        let name = spelled(path);
        let last_part = name.rsplit("::").next().unwrap_or_default();
        let error = Error::new(format!("cannot find the module `{name}`"));
        self.at_mention(error, last_part).help("give -I the folder that holds its package, or add a wesl.toml")
    }

    /// Where a module first has this word, which is most often in an import.
    fn mention(&self, word: &str) -> Option<Origin> {
        self.modules.iter().find_map(|Module { text, .. }| {
            let tokens = text.tokens();
            text.origin(&tokens.iter().find(|token| token.text == word)?.span)
        })
    }

    pub fn at_mention(&self, error: Error, word: &str) -> Error {
        match self.mention(word) {
            Some(origin) => error.at_span(&origin.file, origin.span),
            None => error.about(&self.modules[0].text.name),
        }
    }

    /// Declares `name` in the package of constants, which has the index `module`, so that linking can go on and show
    /// what else is missing.
    pub fn add_stand_in(&mut self, module: usize, name: &str) -> Result<()> {
        if let Some(value) = constants::given(self.sources.request).get(name) {
            return Err(self.at_mention(Error::new(format!("`{value}` is no value for `{name}`")), name));
        }
        let origin = self.mention(name);
        self.modules[module].text.write(&constants::declaration(name, &missing::stand_in(name)), origin);
        Ok(())
    }

    /// Records which of the given constants the linked text uses.
    pub fn note_constants(&mut self, linked: &MappedText) {
        let Some(module) = self.modules.iter().position(|module| module.path.is_none()) else { return };
        for name in constants::given(self.sources.request).into_keys() {
            if linked.text.contains(&names::mangle(name, module)) {
                self.sources.consulted.insert(name.into());
            }
        }
    }
}

/// WESL wants imports before WGSL's directives, and those before all else. An include may have mixed them up.
fn imports_first(source: &MappedText) -> MappedText {
    text::move_to_start(&text::move_to_start(source, &text::DIRECTIVES), &["import"])
}

/// A module's path as the author would write it.
fn spelled(path: &ModulePath) -> String {
    let first = match &path.origin {
        PathOrigin::Absolute => vec!["package"],
        PathOrigin::Relative(levels) => vec!["super"; levels + 1],
        PathOrigin::Package(chain) if packages::package_name(chain) == ImportPaths::PREFIX => Vec::new(),
        PathOrigin::Package(chain) => vec![packages::package_name(chain)],
    };
    let parts: Vec<&str> = first.into_iter().chain(path.components.iter().map(String::as_str)).collect();
    parts.join("::")
}
