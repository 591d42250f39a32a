//! Turns shader source into SPIR-V with debug information, and that into a [`Kernel`].
//!
//! This crate is an inner part of the `lanescope` package, and changes with every release. The stable API is there.
//!
//! Each language has a front end, which keeps the quirks of its compiler to itself. To add a language, implement
//! `FrontEnd` in a new module, and give it an arm in `front_end_for`.

mod constants;
mod debug_strings;
mod external;
mod front_end;
mod glsl;
mod hlsl;
mod slang;
mod spirv;
mod wgsl;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::{FilePath, Files};
use lanescope_core::kernel::Kernel;
use lanescope_core::shader::{BufferLayout, Compile, Context, Language, Request, is_identifier};

pub use self::external::{Tool, supervisor};
use self::front_end::{FrontEnd, Job, no_such_entry_point};

fn front_end_for(request: &Request, files: &Files) -> Result<&'static dyn FrontEnd> {
    Ok(match request.language()? {
        Language::Wgsl => &wgsl::Wgsl,
        Language::Slang => &slang::Slang,
        Language::Hlsl => &hlsl::Hlsl,
        Language::Glsl => &glsl::Glsl,
        Language::SpirV if spirv::is_assembly(&request.shader, files) => &spirv::Assembly,
        Language::SpirV => &spirv::SpirV,
    })
}

/// The names of a shader's compute entry points.
pub fn entry_points(request: &Request, files: &Files) -> Result<Vec<String>> {
    let request = &with_language_settled(request, files);
    front_end_for(request, files)?.entry_points(request, files)
}

/// Some engines use the extension `.csh` for HLSL, and others for GLSL. Only GLSL has a `#version`.
fn with_language_settled(request: &Request, files: &Files) -> Request {
    let mut settled = request.clone();
    if request.language.is_none()
        && request.shader.extension() == "csh"
        && files.text(&request.shader).is_ok_and(|source| glsl::has_version(&source.text))
    {
        settled.language = Some(Language::Glsl);
    }
    settled
}

/// Compiles shaders, and keeps each kernel for as long as the files that it was made from stay the same.
pub struct Compiler {
    supervisor: Option<PathBuf>,
    cache: HashMap<Request, CachedKernel>,
}

struct CachedKernel {
    /// The shader and the files that it included.
    inputs: Vec<Snapshot>,
    kernel: Arc<Kernel>,
}

/// What a file held when a kernel was compiled from it.
struct Snapshot {
    path: FilePath,
    /// `None` if the file could not be read.
    bytes: Option<Vec<u8>>,
}

impl Snapshot {
    fn take(path: FilePath, files: &Files) -> Self {
        Self { bytes: files.bytes(&path).ok(), path }
    }

    fn is_current(&self, files: &Files) -> bool {
        files.bytes(&self.path).ok() == self.bytes
    }
}

impl Compiler {
    /// `supervisor` is a program that has the command [`supervisor::COMMAND`]. Without one, external compilers are
    /// started directly, and may outlive this process if it is killed.
    pub fn new(supervisor: Option<PathBuf>) -> Self {
        Self { supervisor, cache: HashMap::new() }
    }

    /// A compiler that gives the kernels which this one has already made, and fails at once for any other.
    pub fn cached_only(&self) -> impl Compile {
        CachedOnly(self)
    }

    fn cached(&self, request: &Request, files: &Files) -> Option<Arc<Kernel>> {
        let cached = self.cache.get(request)?;
        cached.inputs.iter().all(|input| input.is_current(files)).then(|| cached.kernel.clone())
    }
}

struct CachedOnly<'c>(&'c Compiler);

impl Compile for CachedOnly<'_> {
    fn kernel(&mut self, request: &Request, context: &Context) -> Result<Arc<Kernel>> {
        let kernel = self.0.cached(request, context.files);
        kernel.ok_or_else(|| Error::new(format!("{} has not been compiled", request.shader.name())))
    }
}

impl Compile for Compiler {
    fn kernel(&mut self, request: &Request, context: &Context) -> Result<Arc<Kernel>> {
        let files = context.files;
        if let Some(kernel) = self.cached(request, files) {
            log::debug!("{} has not changed since it was compiled", request.shader.name());
            return Ok(kernel);
        }

        context.progress.report(format!("Compiling {}", request.shader.short_name()));
        // The snapshot comes first, so that an edit that is saved during the compilation is noticed the next time.
        let mut inputs = vec![Snapshot::take(request.shader.clone(), files)];
        let settled = &with_language_settled(request, files);
        let front_end = front_end_for(settled, files)?;
        let entry = choose_entry_point(front_end, settled, files)?;
        log::debug!("compiling {}, entry point {entry:?}", request.shader.name());
        let job = Job { request: settled, entry: entry.as_deref(), context, supervisor: self.supervisor.as_deref() };
        let mut compiled = front_end.compile(&job)?;
        if request.layout != BufferLayout::default() && !matches!(settled.language()?, Language::Hlsl | Language::Slang)
        {
            let shader = request.shader.short_name();
            compiled.kernel.remarks.push(format!("the layout has no effect on {shader}, which is not HLSL or Slang"));
        }

        for path in compiled.included {
            inputs.push(Snapshot::take(path, files));
        }
        let kernel = Arc::new(compiled.kernel);
        self.cache.insert(request.clone(), CachedKernel { inputs, kernel: kernel.clone() });
        Ok(kernel)
    }
}

/// The entry point that the request names, or else the only one. `None` if the shader seems to have none.
fn choose_entry_point(front_end: &dyn FrontEnd, request: &Request, files: &Files) -> Result<Option<String>> {
    let mut found = front_end.entry_points(request, files)?;
    if let Some(name) = &request.entry {
        // An entry point that a module exports as `main` is listed under the name of its function.
        let may_be_exported = name == "main" && request.language()? == Language::SpirV;
        let may_exist = may_be_exported || (front_end.may_miss_entry_points() && is_identifier(name));
        if !found.contains(name) && !may_exist {
            return Err(no_such_entry_point(request, name, &found));
        }
        return Ok(Some(name.clone()));
    }
    if found.len() > 1 {
        let shader = request.shader.name();
        return Err(Error::new(format!("{shader} has {} entry points: `{}`", found.len(), found.join("`, `")))
            .help("name one with --entry, or with \"entry\" in a scenario's pass"));
    }
    Ok(found.pop())
}
