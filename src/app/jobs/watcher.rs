//! Notices when files change on disk, go away, or come back.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

#[derive(Default)]
pub struct FileWatcher {
    /// The paths at which a change counts, with their links followed.
    paths: BTreeSet<PathBuf>,
    watcher: Option<RecommendedWatcher>,
}

impl FileWatcher {
    /// Watches these files and no others. `on_change` is called on another thread, for each change or failure.
    pub fn watch(
        &mut self,
        files: &BTreeSet<PathBuf>,
        on_change: impl Fn(notify::Result<()>) + Send + 'static,
    ) -> notify::Result<()> {
        let mut paths = BTreeSet::new();
        for file in files {
            paths.extend(directory_entry(file));
            // If the file is a link, what it leads to may change too.
            if let Ok(target) = file.canonicalize() {
                paths.insert(target);
            }
        }
        let watcher = match &mut self.watcher {
            Some(watcher) if paths == self.paths => watcher,
            slot => slot.insert(new_watcher(paths.clone(), on_change)?),
        };
        self.paths = paths;

        // Editors save by renaming, so it is the folders that are watched. They are named even to a watcher that has
        // had them before, since one may have been removed and made again. One that fails does not stop the others.
        let folders: BTreeSet<&Path> = self.paths.iter().filter_map(|path| path.parent()).collect();
        let mut result = Ok(());
        for folder in folders {
            result = result.and(watcher.watch(folder, RecursiveMode::NonRecursive));
        }
        result
    }
}

/// A file's path, with the links among its folders followed. If folders are missing, it is the path of the outermost
/// missing one, whose return is the first thing that can be noticed.
fn directory_entry(file: &Path) -> Option<PathBuf> {
    for path in file.ancestors() {
        if let Some(name) = path.file_name()
            && let Some(folder) = path.parent()
            && let Ok(folder) = folder.canonicalize()
        {
            return Some(folder.join(name));
        }
    }
    None
}

fn new_watcher(
    paths: BTreeSet<PathBuf>,
    on_change: impl Fn(notify::Result<()>) + Send + 'static,
) -> notify::Result<RecommendedWatcher> {
    notify::recommended_watcher(move |event: notify::Result<Event>| match event {
        Ok(event) if may_change_any(&event, &paths) => on_change(Ok(())),
        Ok(_) => {}
        Err(cause) => on_change(Err(cause)),
    })
}

fn may_change_any(event: &Event, paths: &BTreeSet<PathBuf>) -> bool {
    if event.kind.is_access() {
        return false;
    }
    event.need_rescan() || event.paths.iter().any(|changed| paths.iter().any(|path| path.starts_with(changed)))
}
