//! Finds the file of a WESL module.
//!
//! A `wesl.toml` says where a package's modules are. Most projects have none, and tell their build script instead. So
//! without one, the include folders and the folders around the shader are tried.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::FilePath;
use serde::Deserialize;
use wesl::syntax::{ModulePath, PathOrigin};

use crate::wgsl::sources::{self, Sources};

const MANIFEST: &str = "wesl.toml";
const EXTENSIONS: [&str; 2] = ["wesl", "wgsl"];
/// Where the modules of a package with no manifest may be, within its folder.
const USUAL_ROOTS: [&str; 4] = ["", "src", "shaders", "src/shaders"];
/// The files that hold the items which lie directly in a package.
const ROOT_MODULES: [&str; 2] = ["package", "lib"];

#[derive(Deserialize)]
struct Manifest {
    #[serde(skip)]
    folder: PathBuf,
    root: Option<PathBuf>,
    dependencies: Option<Dependencies>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Dependencies {
    Listed(HashMap<String, Dependency>),
    /// It is `"auto"`, which leaves them to a package manager.
    Other(serde::de::IgnoredAny),
}

#[derive(Deserialize)]
struct Dependency {
    path: Option<PathBuf>,
}

impl Manifest {
    /// Reads the manifest of the first of the folders that has one.
    fn find(folders: &[PathBuf], sources: &mut Sources) -> Result<Option<Self>> {
        let Some(path) = sources.find_in(folders, MANIFEST) else {
            return Ok(None);
        };
        let source = &sources.read(&path)?.source;
        match toml::from_str(&source.text) {
            Ok(manifest) => Ok(Some(Self { folder: sources::folder_of(&path), ..manifest })),
            Err(cause) => Err(source.place(Error::new(cause.message()), &cause.span().unwrap_or_default())),
        }
    }

    fn root(&self) -> PathBuf {
        join(&self.folder, self.root.as_deref().unwrap_or(Path::new("shaders")))
    }

    fn folder_of_dependency(&self, name: &str) -> Option<PathBuf> {
        let Some(Dependencies::Listed(listed)) = &self.dependencies else { return None };
        Some(join(&self.folder, listed.get(name)?.path.as_ref()?))
    }
}

/// Joins two paths without leaving `./` in the names that the user sees.
fn join(folder: &Path, relative: &Path) -> PathBuf {
    folder.join(relative.strip_prefix(".").unwrap_or(relative))
}

pub fn find_module(module: &ModulePath, sources: &mut Sources) -> Result<Option<FilePath>> {
    let roots = match &module.origin {
        PathOrigin::Relative(levels) => {
            let own_folder = sources::folder_of(&sources.request.shader);
            vec![(0..*levels).fold(own_folder, |folder, _| sources::folder_above(&folder))]
        }
        PathOrigin::Absolute => own_roots(sources)?,
        PathOrigin::Package(chain) => package_roots(chain, sources)?,
    };
    let nested = module.components.join("/");
    let stems = if nested.is_empty() { ROOT_MODULES.to_vec() } else { vec![nested.as_str()] };
    for root in &roots {
        for stem in &stems {
            if let Some(path) = find_stem(root, stem, sources) {
                return Ok(Some(path));
            }
        }
    }

    // A package may be a single file.
    if let PathOrigin::Package(chain) = &module.origin
        && nested.is_empty()
    {
        return Ok(search_folders(sources).iter().find_map(|folder| find_stem(folder, package_name(chain), sources)));
    }
    Ok(None)
}

fn find_stem(folder: &Path, stem: &str, sources: &Sources) -> Option<FilePath> {
    EXTENSIONS.iter().find_map(|extension| sources.find_in(&[folder.into()], &format!("{stem}.{extension}")))
}

/// The linker calls a package `a/b` if the package `a` imports it as `b`.
pub fn package_name(chain: &str) -> &str {
    chain.rsplit('/').next().unwrap_or(chain)
}

fn search_folders(sources: &Sources) -> Vec<PathBuf> {
    [sources.request.includes.clone(), sources.enclosing_folders()].concat()
}

/// The folders that `package::` may stand for.
fn own_roots(sources: &mut Sources) -> Result<Vec<PathBuf>> {
    let enclosing = sources.enclosing_folders();
    if let Some(manifest) = Manifest::find(&enclosing, sources)? {
        return Ok(vec![manifest.root()]);
    }
    // An include folder that holds the shader is the best guess. One that does not is the worst.
    let canonical = |folder: &Path| folder.join(".").canonicalize().unwrap_or_else(|_| folder.into());
    let own_folder = canonical(&sources::folder_of(&sources.request.shader));
    let includes = sources.request.includes.iter().cloned();
    let (around, elsewhere) = includes.partition(|folder| own_folder.starts_with(canonical(folder)));
    Ok([around, enclosing, elsewhere].concat())
}

/// The folders in which the modules of another package may be.
fn package_roots(chain: &str, sources: &mut Sources) -> Result<Vec<PathBuf>> {
    let mut listed_folder = None;
    let mut manifest_folders = sources.enclosing_folders();
    for name in chain.split('/') {
        let manifest = Manifest::find(&manifest_folders, sources)?;
        listed_folder = manifest.and_then(|manifest| manifest.folder_of_dependency(name));
        manifest_folders = listed_folder.iter().cloned().collect();
    }
    let folders = match listed_folder {
        Some(folder) => vec![folder],
        None => search_folders(sources).iter().map(|folder| folder.join(package_name(chain))).collect(),
    };

    let mut roots = Vec::new();
    for folder in folders {
        match Manifest::find(std::slice::from_ref(&folder), sources)? {
            Some(manifest) => roots.push(manifest.root()),
            None => roots.extend(USUAL_ROOTS.iter().map(|usual| folder.join(usual))),
        }
    }
    Ok(roots)
}
