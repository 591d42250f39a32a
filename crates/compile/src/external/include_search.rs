//! Finds the file that an `#include` means, as the shader's own build would.

use std::path::{Path, PathBuf};

/// How the paths start that Unity takes from the top of a project, and not from the including file.
const UNITY_ROOTS: [&str; 2] = ["Assets/", "Packages/"];
/// How a path starts that Godot takes from the top of a project.
const GODOT_ROOT: &str = "res://";

/// Looks for `name` in `folders`, in order. It has `/` or `\` between its parts.
///
/// Windows and macOS ignore the case of letters, so shaders from there often get it wrong. A file whose name differs
/// only in that is taken if no folder has the exact name.
pub fn find(name: &str, folders: &[&Path]) -> Option<PathBuf> {
    let name = name.replace('\\', "/");
    let places = places(&name, folders);
    let exact = places.iter().map(|(folder, name)| folder.join(name)).find(|path| path.is_file());
    exact.or_else(|| places.iter().find_map(|(folder, name)| find_in_any_case(folder, name)))
}

/// Each folder in which the file may be, with its path from there.
fn places<'n>(name: &'n str, folders: &[&Path]) -> Vec<(PathBuf, &'n str)> {
    let mut places: Vec<(PathBuf, &str)> = folders.iter().map(|&folder| (folder.into(), name)).collect();

    // Unreal gives each folder of shaders a virtual name, so `/Engine/Public/A.ush` is `Public/A.ush` in one of them.
    if let Some(rooted) = name.strip_prefix('/') {
        let below_root = rooted.split_once('/').map(|(_, rest)| rest);
        for name in [rooted].into_iter().chain(below_root) {
            places.extend(folders.iter().map(|&folder| (folder.into(), name)));
        }
    }

    let is_in_unity_project = UNITY_ROOTS.iter().any(|root| name.starts_with(root));
    let from_project = if is_in_unity_project { Some(name) } else { name.strip_prefix(GODOT_ROOT) };
    if let Some(name) = from_project {
        for folder in folders.iter().filter_map(|folder| Path::new(".").join(folder).canonicalize().ok()) {
            places.extend(folder.ancestors().map(|ancestor| (ancestor.into(), name)));
        }
    }
    places
}

fn find_in_any_case(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for part in name.split('/').filter(|part| !part.is_empty()) {
        if path.join(part).exists() {
            path.push(part);
            continue;
        }
        let wanted = part.to_lowercase();
        let names = Path::new(".").join(&path).read_dir().ok()?.flatten().map(|entry| entry.file_name());
        path.push(names.filter(|found| found.to_string_lossy().to_lowercase() == wanted).min()?);
    }
    path.is_file().then_some(path)
}
