//! Finds the other half of a shader that its program puts together from files, as in `code: kernel + common`.
//!
//! WGSL has no includes, so that is how many programs share code. Nothing in the shader says so, except that it uses
//! names which it does not declare.

use lanescope_core::files::syntax::{self, Dialect};
use lanescope_core::files::{FilePath, Files};

use super::scan;
use super::sources::{self, Sources};

/// The file beside the shader that declares `name` and has no entry point, if there is exactly one.
pub fn declaring(name: &str, sources: &Sources) -> Option<FilePath> {
    let FilePath::Disk(_) = sources.request.shader else { return None };
    // The job's own `Files` would have the window watch every file that is looked at.
    let unwatched = Files::default();
    let mut found = Vec::new();
    for path in sources::list(&sources::folder_of(&sources.request.shader)) {
        if !sources::is_wgsl_file(&path) {
            continue;
        }
        let path = FilePath::Disk(path);
        let Ok(file) = unwatched.text(&path) else { continue };
        let tokens = syntax::code(&file.text, Dialect::Wgsl);
        if scan::global_names(&tokens).contains(&name)
            && scan::entry_points(&tokens).is_empty()
            && !sources.has_read(&path)
        {
            found.push(path);
        }
    }
    if found.len() == 1 { found.pop() } else { None }
}
