//! Finds and runs the compilers that are programs of their own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait_timeout::ChildExt;

use super::{Compiled, Context, Request, spirv_words, supervisor};
use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::base::progress::POLL;
use lanescope_core::files::{FilePath, SourceFile, decode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Slangc,
    Glslang,
}

/// The Slang team's own wheel holds slangc, and needs none of Lanescope's source, as `scripts/setup` would.
const INSTALL_SLANGC: &str = "run `python3 -m pip install --no-deps --target ~/.local/share/lanescope slangtorch==1.3.22 \
    && chmod +x ~/.local/share/lanescope/slangtorch/bin/slangc`, or install the Vulkan SDK";

impl Tool {
    fn programs(self) -> &'static [&'static str] {
        match self {
            Self::Slangc => &["slangc"],
            Self::Glslang => &["glslang", "glslangValidator"],
        }
    }

    pub fn name(self) -> &'static str {
        self.programs()[0]
    }

    fn variable(self) -> String {
        format!("LANESCOPE_{}", self.name().to_uppercase())
    }

    pub fn languages(self) -> &'static str {
        if self == Self::Slangc { "Slang and HLSL" } else { "GLSL" }
    }

    pub fn how_to_install(self) -> String {
        let command = match self {
            _ if cfg!(windows) => "run `winget install KhronosGroup.VulkanSDK`",
            Self::Slangc if cfg!(target_os = "macos") => "install the Vulkan SDK",
            Self::Glslang if cfg!(target_os = "macos") => "run `brew install glslang`",
            Self::Slangc => INSTALL_SLANGC,
            Self::Glslang => "run `sudo apt-get install glslang-tools`, or install the Vulkan SDK",
        };
        format!("{command}, or set {} to its path", self.variable())
    }

    /// By its variable, then on `PATH`, in the Vulkan SDK, and where `scripts/setup` or [`INSTALL_SLANGC`] puts it.
    pub fn find(self) -> Result<PathBuf> {
        if let Some(named) = std::env::var_os(self.variable()).filter(|named| !named.is_empty()) {
            let missing = format!("{} is set to {}, which is not a program", self.variable(), named.display());
            return which::which(&named).map_err(|_| Error::new(missing).help(self.how_to_install()));
        }
        let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
        let sdk = std::env::var_os("VULKAN_SDK").map(|sdk| Path::new(&sdk).join("bin"));
        let set_up = std::env::home_dir().map(|home| home.join(".local/share/lanescope"));
        let set_up = set_up.iter().flat_map(|folder| [folder.join("bin"), folder.join("slangtorch/bin")]);
        let folders = std::env::join_paths(on_path.into_iter().chain(sdk).chain(set_up)).ok();
        self.programs().iter().find_map(|program| which::which_in(program, folders.as_ref(), ".").ok()).ok_or_else(
            || {
                Error::new(format!("{} needs {}, which was not found", self.languages(), self.name()))
                    .help(self.how_to_install())
            },
        )
    }
}

/// One run of a compiler, on a clean copy of the shader in a folder of its own.
pub struct Invocation<'a> {
    tool: Tool,
    source: &'a SourceFile,
    folder: tempfile::TempDir,
    pub command: Command,
    pub input: PathBuf,
    pub output: PathBuf,
    pub dependencies: PathBuf,
    /// Where Slang describes the shader's parameters.
    pub reflection: PathBuf,
}

/// A compiler's complaint.
pub struct Complaint<'t> {
    pub message: String,
    pub file: &'t str,
    pub line: u32,
    pub column: Option<u32>,
}

/// Reads what the compiler should have left in its folder.
fn read_result(tool: Tool, path: &Path) -> Result<Vec<u8>> {
    let failed =
        |cause| Error::new(format!("cannot read {}, which {} was to write: {cause}", path.display(), tool.name()));
    std::fs::read(path).map_err(failed)
}

fn scratch_error(cause: std::io::Error) -> Error {
    let variable = if cfg!(windows) { "TEMP" } else { "TMPDIR" };
    Error::new(format!("cannot write the compiler's files in {}: {cause}", std::env::temp_dir().display()))
        .help(format!("make room there, or set {variable} to another folder"))
}

impl<'a> Invocation<'a> {
    pub fn new(
        tool: Tool,
        source: &'a SourceFile,
        request: &Request,
        extension: &str,
        supervisor: Option<&Path>,
    ) -> Result<Self> {
        let program = tool.find()?;
        let folder = tempfile::Builder::new().prefix(supervisor::FOLDER_PREFIX).tempdir().map_err(scratch_error)?;
        let mut command = Command::new(supervisor.unwrap_or(&program));
        if supervisor.is_some() {
            supervisor::set_apart(&mut command).args([supervisor::COMMAND, "--"]).args([folder.path(), &program]);
        }
        let input = folder.path().join("lanescope_kernel").with_extension(extension);
        std::fs::write(&input, &source.text).map_err(scratch_error)?;
        let beside = if let FilePath::Disk(path) = &request.shader { path.parent() } else { None };
        for include in beside.into_iter().chain(request.includes.iter().map(PathBuf::as_path)) {
            // An absolute path cannot pass for an option.
            let absolute = std::path::absolute(Path::new(".").join(include)).map_err(|cause| {
                Error::new(format!("cannot find the folder {}: {cause}", Path::new(".").join(include).display()))
            })?;
            command.arg(OsString::from_iter(["-I".as_ref(), absolute.as_os_str()]));
        }
        command.args(request.defines.iter().map(|define| format!("-D{}={}", define.name(), define.value())));
        let (output, dependencies) = (folder.path().join("kernel.spv"), folder.path().join("kernel.d"));
        let reflection = folder.path().join("kernel.json");
        Ok(Self { tool, source, folder, command, input, output, dependencies, reflection })
    }

    /// Puts a file beside the input, or in its place.
    pub fn write(&self, path: &Path, text: &str) -> Result<()> {
        std::fs::write(self.folder.path().join(path), text).map_err(scratch_error)
    }

    /// `complaint` picks the first error out of what the compiler printed.
    pub fn run(mut self, context: &Context, complaint: impl Fn(&str) -> Option<Complaint<'_>>) -> Result<Compiled> {
        let log_path = self.folder.path().join("log.txt");
        let log = std::fs::File::create(&log_path).map_err(scratch_error)?;
        self.command.stdin(Stdio::piped()).stdout(log.try_clone().map_err(scratch_error)?).stderr(log);
        let succeeded = self.wait(context)?;
        let main_name = self.input.display().to_string();
        if !succeeded {
            let log = decode(&read_result(self.tool, &log_path)?);
            let Some(Complaint { message, file, line, column }) = complaint(&log) else {
                bail!(
                    "{} failed on {}\n{}",
                    self.tool.name(),
                    self.source.name,
                    log.replace(&main_name, &self.source.name).trim()
                );
            };
            let ours = Path::new(file).file_name() == self.input.file_name();
            let file = if ours { Ok(self.source.clone()) } else { context.files.text(&FilePath::Disk(file.into())) };
            return Err(Error::new(message).at(file.as_ref().unwrap_or(self.source), line, column));
        }
        let words = spirv_words(&read_result(self.tool, &self.output)?)?;
        let rule = decode(&std::fs::read(&self.dependencies).unwrap_or_default());
        let included = prerequisites(&rule).filter(|path| !path.starts_with(self.folder.path()) && path.is_file());
        let texel_widths = super::slang::texel_widths(&std::fs::read(&self.reflection).unwrap_or_default());
        let included = included.map(FilePath::Disk).collect();
        Ok(Compiled { words, main_name, included, specialized: Vec::new(), texel_widths })
    }

    fn wait(&mut self, context: &Context) -> Result<bool> {
        let program = PathBuf::from(self.command.get_program());
        let io_error = |cause: std::io::Error| Error::new(format!("cannot run {}: {cause}", program.display()));
        let mut child = self.command.spawn().map_err(io_error)?;
        let start = Instant::now();
        let lifeline = child.stdin.take();
        while start.elapsed() < context.limits.timeout && context.progress.check().is_ok() {
            if let Some(status) = child.wait_timeout(POLL).map_err(io_error)? {
                return Ok(status.success());
            }
        }
        drop(lifeline);
        if child.wait_timeout(POLL * 20).map_err(io_error)?.is_none() {
            child.kill().and_then(|()| child.wait()).map_err(io_error)?;
        }
        context.progress.check()?;
        let (tool, seconds) = (self.tool.name(), context.limits.timeout.as_secs());
        Err(Error::new(format!("{tool} did not finish {} in {seconds} s and was stopped", self.source.name))
            .help("--timeout allows more"))
    }
}

/// The files that a Makefile rule depends on.
fn prerequisites(rule: &str) -> impl Iterator<Item = PathBuf> {
    let files = rule.split_once(": ").map_or("", |(_, files)| files).replace("\\ ", "\0");
    let unescape =
        |file: &str| file.replace('\0', " ").replace("\\:", ":").replace("\\#", "#").replace("$$", "$").into();
    files.split_whitespace().map(unescape).collect::<Vec<_>>().into_iter()
}
