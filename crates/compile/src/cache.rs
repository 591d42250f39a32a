//! Keeps what `slangc` made from one process to the next, since it takes half a second just to start.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::slang::OPTIONS;
use super::{Compiled, Request};
use lanescope_core::files::syntax;
use lanescope_core::files::{SourceFile, make_folder, write_whole};

/// A result pushes out the one before it in its slot, so the cache needs no cleaning.
const SLOTS: u64 = 256;
/// With one of these, a result may depend on which other files exist.
const READS_OTHER_FILES: [&str; 6] = ["include", "__include", "__has_include", "import", "__import", "implementing"];

/// Where the system looks for a library before, or after, the folders beside the program.
const LIBRARY_PATH: &str = if cfg!(windows) {
    "PATH"
} else if cfg!(target_os = "macos") {
    "DYLD_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// Tells one version of a file from another.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Stamp {
    path: PathBuf,
    size: u64,
    modified: SystemTime,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { path: path.canonicalize().ok()?, size: metadata.len(), modified: metadata.modified().ok()? })
    }
}

/// The files that make up the compiler: `slangc`, which is only a launcher, and the libraries that do the work.
///
/// `None` for a wrapper script or a shim, which may start another compiler, or add other options, each time. The real
/// launcher is known by naming one of the libraries, as a program does that is linked to it.
fn compiler_files(program: &Path) -> Option<Vec<Stamp>> {
    let program = Stamp::of(program)?;
    let beside = program.path.parent()?;
    let mut folders = vec![beside.into(), beside.join("../lib")];
    folders.extend(std::env::var_os(LIBRARY_PATH).iter().flat_map(std::env::split_paths));
    let mut files = Vec::new();
    let mut linked_names = Vec::new();
    for entry in folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with("libslang") || name.starts_with("slang") && name.ends_with(".dll") {
            files.extend(Stamp::of(&entry.path()));
            linked_names.push(regex::escape(&name) + r"\x00");
        }
    }
    if linked_names.is_empty() {
        return None;
    }
    let any_library = regex::bytes::Regex::new(&linked_names.join("|")).ok()?;
    if !any_library.is_match(&std::fs::read(&program.path).ok()?) {
        return None;
    }
    files.push(program);
    files.sort();
    Some(files)
}

/// The place of one result. Its file has the whole key, so two results are never taken for each other.
pub struct Slot {
    file: PathBuf,
    key: String,
}

impl Slot {
    /// `None` unless the source and the compiler alone decide the result.
    pub fn of(compiler: &Path, source: &SourceFile, request: &Request, entry: &str) -> Option<Self> {
        if syntax::code(&source.text, false).iter().any(|token| READS_OTHER_FILES.contains(&token.text)) {
            return None;
        }
        let tools = (env!("CARGO_PKG_VERSION"), OPTIONS, compiler_files(compiler)?, std::env::var_os(LIBRARY_PATH));
        let input = (request.shader.extension(), entry, &request.defines, request.allow_glsl, &source.text);
        let (key, mut hasher) = (format!("{tools:?}{input:?}"), DefaultHasher::new());
        key.hash(&mut hasher);
        Some(Self { file: dirs::cache_dir()?.join(format!("lanescope/slang-{}", hasher.finish() % SLOTS)), key })
    }

    pub fn read(&self) -> Option<Compiled> {
        let bytes = zstd::decode_all(std::fs::File::open(&self.file).ok()?).ok()?;
        let (key, compiled): (&str, Compiled) = postcard::from_bytes(&bytes).ok()?;
        (key == self.key).then_some(compiled)
    }

    /// A result that cannot be kept is only made again, so a failure is not told.
    pub fn write(&self, compiled: &Compiled) {
        let pack = |out: &mut dyn std::io::Write| {
            let mut packer = zstd::Encoder::new(out, 1)?;
            packer.include_checksum(true)?;
            postcard::to_io(&(&self.key, compiled), packer).map_err(std::io::Error::other)?.finish().map(drop)
        };
        if let Some(folder) = self.file.parent().filter(|_| compiled.included.is_empty()) {
            let _ = make_folder(folder).and_then(|()| write_whole(&self.file, pack));
        }
    }
}
