//! Notices when files change on disk, go away, or come back.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

#[derive(Default)]
pub struct FileWatcher {
    /// The paths at which a change counts, with their links followed.
    paths: BTreeSet<PathBuf>,
    watcher: Option<RecommendedWatcher>,
}

/// A file's path with the links among its folders followed. If folders are missing, it is that of the outermost.
fn entry_of(file: &Path) -> Option<PathBuf> {
    file.ancestors().find_map(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
}

impl FileWatcher {
    /// Watches these files and no others. Editors save by renaming, so it is their folders that are watched.
    pub fn watch(
        &mut self,
        files: &BTreeSet<PathBuf>,
        changed: impl Fn(notify::Result<()>) + Send + 'static,
    ) -> notify::Result<()> {
        let mut paths = BTreeSet::new();
        for file in files {
            paths.extend(entry_of(file));
            // What a link leads to may change too.
            paths.extend(file.canonicalize());
        }
        let watcher = match &mut self.watcher {
            Some(watcher) if paths == self.paths => watcher,
            slot => {
                let wanted = paths.clone();
                let concerns = move |path: &PathBuf| wanted.iter().any(|file| file.starts_with(path));
                let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| match event {
                    Ok(event) if event.kind.is_access() => {}
                    Ok(event) if !event.need_rescan() && !event.paths.iter().any(&concerns) => {}
                    event => changed(event.map(drop)),
                })?;
                self.paths = paths;
                slot.insert(watcher)
            }
        };
        // A folder that was removed and made again has to be named again. One that fails does not stop the others.
        let folders: BTreeSet<&Path> = self.paths.iter().filter_map(|path| path.parent()).collect();
        let mut result = Ok(());
        for folder in folders {
            result = result.and(watcher.watch(folder, RecursiveMode::NonRecursive));
        }
        result
    }
}
