//! A file becomes buffers, passes and expectations. This module knows nothing of engines.
//!
//! Reading gives a [`Draft`]. A buffer's type comes from its shader, so compiling and binding come next, and give a
//! [`Scenario`].

mod bind;
mod contents;
mod data;
mod defaults;
mod dispatch;
pub mod edit;
mod expect;
mod form;
mod guide;
mod json;
mod keys;
mod numpy;
mod pass;
mod radix;
mod read;
mod resource;
mod slang_test;
mod spreadsheet;
mod tables;
pub mod template;
mod wave_sizes;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::dispatch::Dispatch;
pub use self::expect::{Mismatch, Outcome, Verdict};
pub use self::form::schema;
pub use self::guide::{Choice, Guide, Highlight, Note, Picture, PictureView};
use self::json::Node;
pub use self::pass::{BoundResource, HostWrite, Pass, PassId, unflatten};
pub use self::radix::{Radix, Shift};
pub use self::resource::{Resource, ResourceId, ResourceKind};
use crate::base::error::{Result, bail};
use crate::base::limits::Limits;
use crate::files::{FilePath, Files};
use crate::kernel::Kernel;
use crate::shader::{self, Compile, Define, Language, Request};

/// A fixed regular expression, compiled at its first use.
macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*PATTERN
    }};
}
use pattern;

pub const VERSION: u32 = 1;

/// Ready to run.
#[derive(Debug)]
pub struct Scenario {
    pub about: About,
    pub kernels: Vec<Arc<Kernel>>,
    // RENAME resources
    pub buffers: Vec<Resource>,
    /// For each buffer, what it holds at first.
    pub contents: Vec<Vec<u8>>,
    pub passes: Vec<Pass>,
    expectation: expect::Expectation,
}

/// What a trace keeps of its scenario, besides buffers and passes.
#[derive(Clone, Debug, Default)]
// RENAME Description
pub struct About {
    pub file: String,
    /// Of the scenario's own file; empty for a bare shader.
    pub text: String,
    pub title: String,
    /// What the kernel is written for. Empty means any.
    pub wave_sizes: Vec<u32>,
    pub radix: Option<Radix>,
    pub guide: Guide,
    /// What the user should know of how the file was read, such as default contents.
    pub remarks: Vec<String>,
}

impl About {
    // RENAME is_written_for
    pub fn claims(&self, wave_size: u32) -> bool {
        self.wave_sizes.is_empty() || self.wave_sizes.contains(&wave_size)
    }
}

/// What the command line changes about a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    pub entry: Option<String>,
    pub defines: Vec<Define>,
    pub includes: Vec<PathBuf>,
}

/// A scenario as written, before its shaders are compiled.
#[derive(Default)]
struct Draft {
    about: About,
    /// The scenario's JSON, if it has any.
    root: Option<Node>,
    /// Each with the node of its name.
    buffers: Vec<(Node, Source)>,
    passes: Vec<DraftPass>,
    test: Option<expect::Printout>,
}

enum Source {
    Json(Node),
    /// The bytes of a Slang test's input, and whether the test prints it.
    Test(Vec<u8>, bool),
}

#[derive(Clone)]
struct DraftPass {
    request: Request,
    workgroups: [u32; 3],
    /// What to blame when the shader cannot be had.
    node: Option<Node>,
    /// The same for its entry point.
    entry: Option<Node>,
    /// The keys under which its constants were given.
    constants: Vec<Node>,
    bind: Vec<(Node, Node)>,
    set: Vec<(Node, Node)>,
}

impl DraftPass {
    fn new(request: Request) -> Self {
        let (constants, bind, set) = Default::default();
        Self { request, workgroups: [1; 3], node: None, entry: None, constants, bind, set }
    }
}

fn read_test(shader: &FilePath, files: &Files, limits: &Limits) -> Result<Option<Draft>> {
    match Language::of(shader)? {
        Language::Slang | Language::Hlsl | Language::Glsl => slang_test::read(shader, files, limits),
        Language::Wgsl | Language::SpirV => Ok(None),
    }
}

/// How a shader's directives have it compiled, if it is a Slang test.
pub fn test_request(shader: &FilePath, files: &Files, limits: &Limits) -> Result<Option<Request>> {
    Ok(read_test(shader, files, limits)?.and_then(|mut test| test.passes.pop()).map(|pass| pass.request))
}

/// Reads a scenario, a Slang test or a bare shader, and compiles its kernels.
pub fn load(
    origin: &FilePath,
    overrides: &Overrides,
    compiler: &mut dyn Compile,
    context: &shader::Context,
) -> Result<Scenario> {
    let mut draft = if origin.is_scenario() {
        read::scenario(origin, context.files.text(origin)?, context.limits)?
    } else {
        let test = read_test(origin, context.files, context.limits)?;
        test.unwrap_or_else(|| Draft { passes: vec![DraftPass::new(Request::new(origin.clone()))], ..Draft::default() })
    };
    draft.about.file = origin.name();
    if draft.about.title.is_empty() {
        draft.about.title = origin.short_name();
    }
    if let Some(missing) = overrides.includes.iter().find(|folder| !folder.is_dir()) {
        bail!("-I names {}, but there is no such folder", missing.display());
    }
    let only_pass = draft.passes.len() == 1;
    if overrides.entry.is_some() && !only_pass && draft.passes.iter().all(|pass| pass.request.entry.is_some()) {
        draft.about.remarks.push("--entry has no effect, since every pass names its own".into());
    }
    for request in draft.passes.iter_mut().map(|pass| &mut pass.request) {
        if overrides.entry.is_some() && (only_pass || request.entry.is_none()) {
            request.entry.clone_from(&overrides.entry);
        }
        request.defines.retain(|define| !overrides.defines.iter().any(|other| other.name() == define.name()));
        request.defines.extend(overrides.defines.iter().cloned());
        request.includes.extend(overrides.includes.iter().cloned());
    }
    bind::bind(draft, origin, compiler, context)
}
