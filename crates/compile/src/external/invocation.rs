//! One run of an external compiler.
//!
//! The compiler gets a copy of the shader in a temporary folder, and never the user's own file. The copy is plain
//! UTF-8, has any unsaved edits, and has a name that cannot be taken for an option.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::base::progress::POLL;
use lanescope_core::files::{FilePath, decode};
use wait_timeout::ChildExt;

use super::edited_includes::EditedIncludes;
use super::missing_defines;
use super::sources::Sources;
use super::supervisor;
use super::tool::Tool;
use crate::front_end::{CopiedFile, Job, Module, original_of};
use crate::spirv;

/// How long the supervisor is given to stop a compiler, before it is killed itself.
const GRACE_PERIOD: Duration = Duration::from_millis(500);

/// The file that gets what the compiler prints.
const LOG_FILE: &str = "log.txt";

/// A compiler that is ready to run. The front end adds its own options to `command`.
pub struct Invocation<'a> {
    tool: Tool,
    job: &'a Job<'a>,
    sources: &'a Sources,
    folder: tempfile::TempDir,
    edited_includes: EditedIncludes,
    /// It has the include folders and the defines already.
    pub command: Command,
    /// The copy of the shader.
    pub input: PathBuf,
    /// Where the compiler is to write the SPIR-V.
    pub output: PathBuf,
    /// Where the compiler is to list the files that it read, as a Makefile rule.
    pub dependencies: PathBuf,
}

/// What a compiler printed when it rejected a shader.
pub struct Failure {
    pub log: String,
}

/// One error in a compiler's log.
pub struct LoggedError<'log> {
    pub message: String,
    pub file: &'log str,
    pub line: u32,
    pub column: Option<u32>,
}

impl<'a> Invocation<'a> {
    /// `extension` is that of the shader's copy, from which the compiler tells its language.
    pub fn new(tool: Tool, job: &'a Job<'a>, sources: &'a Sources, extension: &str) -> Result<Self> {
        let program = tool.find()?;
        let folder = tempfile::Builder::new().prefix(supervisor::FOLDER_PREFIX).tempdir().map_err(cannot_write)?;
        let input = folder.path().join("lanescope_kernel").with_extension(extension);
        fs::write(&input, sources.input_text()).map_err(cannot_write)?;
        for (name, header) in sources.copies() {
            fs::write(folder.path().join(name), format!("{}\n", header.text)).map_err(cannot_write)?;
        }

        let mut command = match job.supervisor {
            Some(supervisor) => supervisor::command(supervisor, folder.path(), &program),
            None => Command::new(program),
        };
        let include_folders = include_folders(job, sources);
        // Only Slang has a way to read a file that is not an `#include`.
        let edited_includes = if tool == Tool::Slangc {
            EditedIncludes::find(&sources.original.text, &include_folders, job.context.files)
        } else {
            EditedIncludes::default()
        };
        if tool != Tool::SpirvAs {
            let mirror = folder.path().join("included");
            for include_folder in edited_includes.write(&mirror, &include_folders).map_err(cannot_write)? {
                command.arg(include_option(&include_folder)?);
            }
            for define in job.request.defines.iter().filter(|define| define.parameters().is_none()) {
                command.arg(format!("-D{}={}", define.name(), define.value()));
            }
        }

        let output = folder.path().join("kernel.spv");
        let dependencies = folder.path().join("kernel.d");
        Ok(Self { tool, job, sources, folder, edited_includes, command, input, output, dependencies })
    }

    /// The path of a file in the temporary folder.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Reads a file that the compiler should have written.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        fs::read(path).map_err(|cause| {
            let message = format!("cannot read {}, which {} was to write: {cause}", path.display(), self.tool.name());
            Error::of_kind(ErrorKind::Tool, message)
        })
    }

    /// Runs the compiler. Returns what it printed if it failed, and `None` if it succeeded.
    pub fn run(&mut self) -> Result<Option<Failure>> {
        let log = File::create(self.path(LOG_FILE)).map_err(cannot_write)?;
        self.command.stdin(Stdio::piped()).stdout(log.try_clone().map_err(cannot_write)?).stderr(log);
        log::debug!("running {:?}", self.command);
        if self.spawn_and_wait()? {
            return Ok(None);
        }
        Ok(Some(Failure { log: self.log()? }))
    }

    /// What the compiler printed.
    pub fn log(&self) -> Result<String> {
        Ok(decode(&self.read(&self.path(LOG_FILE))?))
    }

    /// The result of a run that succeeded.
    pub fn module(&self) -> Result<Module> {
        let words = spirv::words_of(&self.read(&self.output)?)?;
        let rule = decode(&fs::read(&self.dependencies).unwrap_or_default());
        let mut included = Vec::new();
        for path in prerequisites(&rule) {
            if !path.starts_with(self.folder.path()) && path.is_file() {
                included.push(FilePath::Disk(path));
            }
        }
        let was_missed = |path: &&FilePath| **path != self.job.request.shader && self.job.context.files.is_edited(path);
        if let Some(missed) = included.iter().find(was_missed) {
            let message = format!("{} read {} from disk, without its unsaved edits", self.tool.name(), missed.name());
            return Err(Error::new(message).help("save the file, or include it by a relative path in quotation marks"));
        }
        included.extend(self.edited_includes.paths());
        included.extend(self.sources.headers.iter().map(|header| header.path.clone()));
        Ok(Module {
            words,
            main_name: self.input.display().to_string(),
            included,
            copies: self.copies(),
            texel_widths: Vec::new(),
        })
    }

    /// An error from the compiler's log, placed in the user's own file and not in our copy.
    pub fn placed_error(&self, logged: LoggedError) -> Error {
        let is_in_shader = Path::new(logged.file).file_name() == self.input.file_name();
        let included = if is_in_shader {
            None
        } else {
            self.job.context.files.text(&original_of(logged.file, &self.copies())).ok()
        };
        let file = included.as_ref().unwrap_or(&self.sources.original);
        let error = Error::new(logged.message).at(file, logged.line, logged.column);
        if self.tool == Tool::SpirvAs {
            return error;
        }
        missing_defines::ask_for(error, file.line(logged.line), self.sources, &self.job.request.defines)
    }

    /// An error that quotes the whole log, for when the front end finds no line number in it.
    pub fn unplaced_error(&self, failure: &Failure) -> Error {
        let mut log = failure.log.replace(&self.input.display().to_string(), &self.sources.original.name);
        for copy in self.copies() {
            log = log.replace(&copy.name, &copy.original.name());
        }
        let log = if log.trim().is_empty() { "It printed nothing, so it has probably crashed." } else { log.trim() };
        let message = format!("{} failed on {}\n{log}", self.tool.name(), self.sources.original.name);
        Error::of_kind(ErrorKind::Tool, message)
    }

    fn copies(&self) -> Vec<CopiedFile> {
        let mut copies = Vec::new();
        for (name, header) in self.sources.copies() {
            copies.push(CopiedFile { name: self.path(name).display().to_string(), original: header.path.clone() });
        }
        copies
    }

    /// Returns whether the compiler succeeded. It is stopped if the job is cancelled or takes too long.
    fn spawn_and_wait(&mut self) -> Result<bool> {
        let context = self.job.context;
        let program = PathBuf::from(self.command.get_program());
        let cannot_run =
            |cause: io::Error| Error::of_kind(ErrorKind::Tool, format!("cannot run {}: {cause}", program.display()));

        let mut child = self.command.spawn().map_err(cannot_run)?;
        // The supervisor lets the compiler run for as long as this pipe is open.
        let pipe = child.stdin.take();
        let start = Instant::now();
        while start.elapsed() < context.limits.timeout && context.progress.check().is_ok() {
            if let Some(status) = child.wait_timeout(POLL).map_err(cannot_run)? {
                return Ok(status.success());
            }
        }

        drop(pipe);
        if child.wait_timeout(GRACE_PERIOD).map_err(cannot_run)?.is_none() {
            child.kill().map_err(cannot_run)?;
            child.wait().map_err(cannot_run)?;
        }
        context.progress.check()?;
        let seconds = context.limits.timeout.as_secs();
        let message = format!(
            "{} did not finish {} in {seconds} s and was stopped",
            self.tool.name(),
            self.sources.original.name
        );
        Err(Error::of_kind(ErrorKind::Limit, message).help("--timeout allows more"))
    }
}

fn cannot_write(cause: io::Error) -> Error {
    let variable = if cfg!(windows) { "TEMP" } else { "TMPDIR" };
    let message = format!("cannot write the compiler's files in {}: {cause}", std::env::temp_dir().display());
    Error::of_kind(ErrorKind::Io, message).help(format!("make room there, or set {variable} to another folder"))
}

/// The folders in which included files are looked for: the shader's own, and then those of the request.
///
/// Those of the headers come last. A header's copy lies elsewhere, and may name a file beside it through a macro.
fn include_folders(job: &Job, sources: &Sources) -> Vec<PathBuf> {
    let own = if let FilePath::Disk(shader) = &job.request.shader { shader.parent() } else { None };
    let given = job.request.includes.iter().map(PathBuf::as_path);
    // The folder of a bare file name is empty, which the system does not take for a path.
    let mut folders: Vec<PathBuf> = own.into_iter().chain(given).map(|folder| Path::new(".").join(folder)).collect();
    for header in &sources.headers {
        if let FilePath::Disk(path) = &header.path
            && let Some(folder) = path.parent().map(|folder| Path::new(".").join(folder))
            && !folders.contains(&folder)
        {
            folders.push(folder);
        }
    }
    folders
}

/// `-I` with the folder's absolute path, which cannot be taken for another option.
fn include_option(folder: &Path) -> Result<OsString> {
    let absolute = std::path::absolute(folder).map_err(|cause| {
        Error::of_kind(ErrorKind::Io, format!("cannot find the folder {}: {cause}", folder.display()))
    })?;
    let mut option = OsString::from("-I");
    option.push(absolute);
    Ok(option)
}

/// The files that a Makefile rule depends on: `a b.h` and `c.h` in `kernel.spv: a\ b.h c.h`.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let Some((_target, list)) = rule.split_once(": ") else {
        return Vec::new();
    };
    // No path holds a zero byte, so one can stand for an escaped space while the list is split.
    let list = list.replace("\\ ", "\0");
    let mut paths = Vec::new();
    for escaped in list.split_whitespace() {
        paths.push(escaped.replace('\0', " ").replace("\\:", ":").replace("\\#", "#").replace("$$", "$").into());
    }
    paths
}
