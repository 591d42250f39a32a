//! Keeps what `slangc` made from one process to the next, since it takes half a second just to start.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::{Compiled, Request};
use crate::source::{SourceFile, make_folder, write_whole};
use crate::syntax;

/// A result pushes out the one before it in its slot, so the cache needs no cleaning.
const SLOTS: u64 = 256;
/// With one of these, a result may depend on which other files exist.
const READS_OTHER_FILES: [&str; 6] = ["include", "__include", "__has_include", "import", "__import", "implementing"];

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
        let (compiler, program) = (compiler.canonicalize().ok()?, compiler.metadata().ok()?);
        let tools = (env!("CARGO_PKG_VERSION"), compiler, program.len(), program.modified().ok()?);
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
