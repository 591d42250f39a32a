//! Notices when `@publish import` statements lead in a circle, which the `wesl` crate would follow for ever.

use std::collections::HashMap;

use lanescope_core::base::error::{Result, bail};
use wesl::syntax::{ImportContent, ImportStatement, ModulePath, PathOrigin};

/// For each item that a module publishes, the item that it stands for. An item's name is the last part of its path.
#[derive(Default)]
pub struct Reexports(HashMap<ModulePath, ModulePath>);

impl Reexports {
    pub fn add(&mut self, module: &ModulePath, imports: &[ImportStatement]) -> Result<()> {
        for import in imports {
            if import.attributes.iter().any(|attribute| attribute.is_publish()) {
                let from = import.path.as_ref().map(|path| module.join_path(path));
                self.add_content(module, from, &import.content)?;
            }
        }
        Ok(())
    }

    /// `from` is `None` until the statement has named a package, as in `import {a::b, c::d};`.
    fn add_content(&mut self, module: &ModulePath, from: Option<ModulePath>, content: &ImportContent) -> Result<()> {
        match content {
            ImportContent::Collection(imports) => {
                for import in imports {
                    let from = import.path.iter().fold(from.clone(), |path, name| Some(child(path, name)));
                    self.add_content(module, from, &import.content)?;
                }
            }
            ImportContent::Item(item) => {
                let name = item.rename.as_ref().unwrap_or(&item.ident).to_string();
                let published = child(Some(module.clone()), &name);
                let target = child(from, &item.ident.to_string());
                // What has been added so far has no circle, so this ends.
                if std::iter::successors(Some(&target), |item| self.0.get(item)).any(|item| *item == published) {
                    bail!("`{name}` is published in a circle of imports, and declared nowhere");
                }
                self.0.insert(published, target);
            }
        }
        Ok(())
    }
}

fn child(parent: Option<ModulePath>, name: &str) -> ModulePath {
    match parent {
        Some(parent) => parent.join([name.to_string()]),
        None => ModulePath::new(PathOrigin::Package(name.into()), Vec::new()),
    }
}
