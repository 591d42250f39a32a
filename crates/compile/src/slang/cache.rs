//! Keeps the modules that `slangc` made on disk, since `slangc` takes half a second just to start.
//!
//! A stale module would be a wrong result, so a shader is cached only if everything that decides its module is known.

use std::env;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use lanescope_core::base::error::Result;
use lanescope_core::files::syntax::{self, Dialect};
use lanescope_core::files::{make_folder, write_whole};
use lanescope_core::shader::Request;

use super::slangc::{Input, OPTIONS};
use crate::front_end::Module;

/// The number of files in the cache. A module replaces the one whose key hashed to the same file, so the cache needs
/// no cleaning.
const FILE_COUNT: u64 = 256;

/// It is part of every key, and must change whenever the fields of [`Module`] do.
const FORMAT: u32 = 3;

const ZSTD_LEVEL: i32 = 1;

/// The module of a shader with one of these words may depend on which other files exist.
const READS_OTHER_FILES: [&str; 6] = ["include", "__include", "__has_include", "import", "__import", "implementing"];

/// The environment variable that lists further folders in which the system looks for a program's libraries.
const LIBRARY_PATH: &str = if cfg!(windows) {
    "PATH"
} else if cfg!(target_os = "macos") {
    "DYLD_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// The place in the cache for one shader's module.
pub struct CacheEntry {
    file: PathBuf,
    /// Everything that decides the module. The file holds it in full, so two modules are never taken for each other.
    key: String,
}

impl CacheEntry {
    /// `None` unless the source, the request and the compiler alone decide the module.
    pub fn of(compiler: &Path, input: &Input, request: &Request, entry: &str) -> Option<Self> {
        let text = input.sources.input_text();
        if syntax::code(&text, Dialect::C).iter().any(|token| READS_OTHER_FILES.contains(&token.text)) {
            return None;
        }
        let lanescope = format!("{} {FORMAT} {OPTIONS:?}", env!("CARGO_PKG_VERSION"));
        let compiler = format!("{:?} {:?}", compiler_files(compiler)?, env::var_os(LIBRARY_PATH));
        let options = format!("{:?} {entry:?} {:?} {:?}", input.extension, request.defines, input.options(request));
        let key = format!("{lanescope}\n{compiler}\n{options}\n{text}");

        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        let file = dirs::cache_dir()?.join(format!("lanescope/slang-{}", hasher.finish() % FILE_COUNT));
        Some(Self { file, key })
    }

    /// `None` if the file is missing or damaged, or holds another shader's module.
    pub fn read(&self) -> Option<Module> {
        let bytes = zstd::decode_all(File::open(&self.file).ok()?).ok()?;
        let (key, module): (&str, Module) = postcard::from_bytes(&bytes).ok()?;
        if key == self.key { Some(module) } else { None }
    }

    /// A module that cannot be written is just compiled again, so a failure is only logged.
    pub fn write(&self, module: &Module) {
        if module.included.is_empty()
            && let Err(error) = self.try_write(module)
        {
            log::warn!("the compiled shader is not cached: {}", error.message());
        }
    }

    fn try_write(&self, module: &Module) -> Result<()> {
        if let Some(folder) = self.file.parent() {
            make_folder(folder)?;
        }
        write_whole(&self.file, |out: &mut dyn Write| {
            let mut encoder = zstd::Encoder::new(out, ZSTD_LEVEL)?;
            encoder.include_checksum(true)?;
            postcard::to_io(&(&self.key, module), encoder).map_err(io::Error::other)?.finish()?;
            Ok(())
        })
    }
}

/// What tells one version of a file from another, without reading it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct FileVersion {
    path: PathBuf,
    size: u64,
    modified: SystemTime,
}

impl FileVersion {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { path: path.canonicalize().ok()?, size: metadata.len(), modified: metadata.modified().ok()? })
    }
}

/// The files that make up the compiler: `slangc`, which is only a launcher, and the libraries that do the work.
///
/// Returns `None` for a wrapper script or a shim, which may start another compiler, or add other options, each time.
/// The real launcher is linked to one of the libraries, so it is known by having that library's name among its bytes.
fn compiler_files(program: &Path) -> Option<Vec<FileVersion>> {
    let program = FileVersion::of(program)?;
    let program_folder = program.path.parent()?;
    let mut folders = vec![program_folder.into(), program_folder.join("../lib")];
    if let Some(library_path) = env::var_os(LIBRARY_PATH) {
        folders.extend(env::split_paths(&library_path));
    }

    let mut files = Vec::new();
    let mut name_patterns = Vec::new();
    for folder in folders {
        let Ok(entries) = folder.read_dir() else { continue };
        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with("libslang") || name.starts_with("slang") && name.ends_with(".dll") {
                files.extend(FileVersion::of(&entry.path()));
                name_patterns.push(regex::escape(&name) + r"\x00");
            }
        }
    }
    if name_patterns.is_empty() {
        return None;
    }

    let any_library_name = regex::bytes::Regex::new(&name_patterns.join("|")).ok()?;
    if !any_library_name.is_match(&std::fs::read(&program.path).ok()?) {
        return None;
    }
    files.push(program);
    files.sort();
    Some(files)
}
