//! Carries out `#include` and `#import`.
//!
//! `#import NAME` reads `NAME.wgsl` in its place, once. The other forms of `#import` are naga_oil's, which take items
//! from modules. Those become WESL's `import` statements, and are linked later.

use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::base::limits;
use lanescope_core::files::FilePath;
use lanescope_core::files::syntax::{Token, TokenKind};

use super::Preprocessor;
use super::directive::Directive;
use crate::wgsl::modules::{self, ImportPaths};
use crate::wgsl::scan::span_of;
use crate::wgsl::sources::File;

impl Preprocessor<'_, '_> {
    pub(super) fn include(&mut self, directive: &Directive, includer: &File) -> Result<()> {
        let name = file_name(directive, includer)?;
        let Some(path) = self.sources.find_include(name, &includer.path) else {
            return Err(not_found(name));
        };
        self.read_included(&path)
    }

    pub(super) fn import(&mut self, directive: &Directive, importer: &File) -> Result<()> {
        let has_items = directive.operands.iter().any(|token| [":", ",", "{", "as"].contains(&token.text));
        if has_items {
            return self.import_items(directive, importer);
        }
        let name = file_name(directive, importer)?;
        let file_name = if name.contains(".wgsl") { name.into() } else { format!("{name}.wgsl") };
        match self.sources.find_include(&file_name, &importer.path) {
            Some(path) => {
                let file = self.sources.read(&path)?;
                if modules::import_path_of(&file.source.text).is_some() {
                    return self.import_items(directive, importer);
                }
                if self.imported.insert(file.path.clone()) {
                    self.read_included(&path)?;
                }
                Ok(())
            }
            None if self.import_paths.find(name, self.sources).is_some() => self.import_items(directive, importer),
            None => Err(not_found(&file_name)),
        }
    }

    pub(super) fn read_included(&mut self, path: &FilePath) -> Result<()> {
        let file = self.sources.read(path)?;
        if self.read_once.contains(&file.path) {
            return Ok(());
        }
        if self.include_depth == limits::WGSL_NESTING {
            bail!(Limit, "includes are nested more deeply than the limit of {}", limits::WGSL_NESTING);
        }
        self.sources.work.add_include(&file.source.text)?;
        self.include_depth += 1;
        self.read_file(&file)?;
        self.include_depth -= 1;
        self.output.end_line();
        Ok(())
    }

    /// Turns `#import a::{b, c}` into `import PREFIX::{a::{b, c}};`. The prefix lets a module with a name of one word
    /// be imported and renamed, which WESL allows only within a package.
    fn import_items(&mut self, directive: &Directive, importer: &File) -> Result<()> {
        let mut items = String::new();
        for token in &directive.operands {
            match token.kind {
                TokenKind::String => items += &format!(" {}", self.module_for_file(token, importer)?),
                TokenKind::Word => items += &format!(" {}", token.text),
                _ if token.text == ";" => {}
                _ => items += token.text,
            }
        }
        let statement = format!("import {}::{{{items}}};", ImportPaths::PREFIX);
        self.output.write(&statement, importer.source.origin(&directive.span));
        Ok(())
    }

    /// A name for the module of `#import "folder/file.wgsl"::item`. Such a path starts at the folder of a game's
    /// assets, which is one of those around the shader.
    fn module_for_file(&mut self, quoted: &Token, importer: &File) -> Result<String> {
        let name = quoted.text.trim_matches('"');
        let near = self.sources.find_include(name, &importer.path);
        match near.or_else(|| self.sources.find_in(&self.sources.enclosing_folders(), name)) {
            Some(path) => Ok(self.import_paths.name_file(path)),
            None => Err(not_found(name)),
        }
    }
}

/// The name in a directive, which may stand in quotation marks, in angle brackets or alone.
fn file_name<'f>(directive: &Directive, file: &'f File) -> Result<&'f str> {
    let name = file.source.text[span_of(&directive.operands)].trim_matches(['"', '<', '>', ';']);
    if name.is_empty() {
        bail!("`#{}` needs the name of a file", directive.keyword);
    }
    Ok(name)
}

fn not_found(name: &str) -> Error {
    Error::new(format!("cannot find {name}")).help("name its folder with -I, or under \"include\" in a scenario")
}
