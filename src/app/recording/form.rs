//! What the user has typed in the Record dialog, and the request and the command line that it stands for.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::base::limits::MIB;
use lanescope_record::{DEFAULT_MAX_BYTES, Request, Selection, parse_numbers};

/// The texts are kept as they were typed. An empty one means the default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordForm {
    pub program: String,
    pub arguments: String,
    pub working_folder: String,
    pub folder: String,
    pub choice: Choice,
    pub numbers: String,
    pub kernel: String,
    pub label: String,
    pub starts_paused: bool,
    pub count: String,
    pub max_mib: String,
}

/// How the dispatches to record are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Choice {
    #[default]
    All,
    Numbers,
    Kernel,
    Label,
}

/// A field whose path the system's file dialog can give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathField {
    Program,
    WorkingFolder,
    Folder,
}

impl RecordForm {
    pub fn path_mut(&mut self, field: PathField) -> &mut String {
        match field {
            PathField::Program => &mut self.program,
            PathField::WorkingFolder => &mut self.working_folder,
            PathField::Folder => &mut self.folder,
        }
    }

    /// The program's file name, without its folder and its extension.
    pub fn program_name(&self) -> Option<String> {
        Some(typed_path(&self.program)?.file_stem()?.to_string_lossy().into_owned())
    }

    /// The request that only lists the program's dispatches, all of them.
    pub fn listing_request(&self) -> Result<Request> {
        let Some(mut program) = typed_path(&self.program) else { bail!("Choose a program to run.") };
        // A bare name is looked for on the PATH.
        if program.components().count() > 1 {
            program = self.in_working_folder(&program);
        }
        let Some(arguments) = shlex::split(&self.arguments) else {
            bail!("The arguments have a quote that is not closed, or end with a backslash.");
        };
        Ok(Request {
            program: program.into(),
            arguments: arguments.into_iter().map(OsString::from).collect(),
            working_folder: typed_path(&self.working_folder),
            folder: None,
            selection: Selection::default(),
            max_bytes: DEFAULT_MAX_BYTES,
            output_file: None,
        })
    }

    pub fn recording_request(&self, default_folder: &Path) -> Result<Request> {
        let request = self.listing_request()?;
        let folder = typed_path(&self.folder).map_or(default_folder.into(), |folder| self.in_working_folder(&folder));
        let max_mib = positive_number(&self.max_mib, "The size limit")?;
        Ok(Request {
            folder: Some(folder),
            selection: self.selection()?,
            max_bytes: max_mib.map_or(DEFAULT_MAX_BYTES, |mib| mib.saturating_mul(MIB)),
            ..request
        })
    }

    fn selection(&self) -> Result<Selection> {
        let count = positive_number(&self.count, "The number of dispatches to record")?;
        let mut selection = Selection { count, starts_paused: self.starts_paused, ..Selection::default() };
        match self.choice {
            Choice::All => {}
            Choice::Numbers => {
                let numbers = required(self.numbers.trim_matches([',', ' ']), "the numbers of the dispatches")?;
                selection.numbers = parse_numbers(numbers)?;
            }
            Choice::Kernel => selection.kernels.push(required(&self.kernel, "a part of the kernel's name")?.into()),
            Choice::Label => selection.labels.push(required(&self.label, "a part of the debug label")?.into()),
        }
        Ok(selection)
    }

    /// A relative path starts at the working folder, as it does in the command line after `cd`.
    fn in_working_folder(&self, path: &Path) -> PathBuf {
        let path = typed_path(&self.working_folder).unwrap_or_default().join(path);
        std::path::absolute(&path).unwrap_or(path)
    }
}

/// The words of the `lanescope record` command that makes a request, once it is in the request's working folder.
pub fn command_words(request: &Request) -> Vec<String> {
    let mut words = Vec::from(["lanescope", "record"].map(String::from));
    match &request.folder {
        Some(folder) => words.extend(["-o".into(), folder.display().to_string()]),
        None => words.push("--list".into()),
    }
    let selection = &request.selection;
    if !selection.numbers.is_empty() {
        words.push(format!("--dispatch={}", super::numbers::write(&selection.numbers)));
    }
    words.extend(selection.kernels.iter().map(|text| format!("--kernel={text}")));
    words.extend(selection.labels.iter().map(|text| format!("--label={text}")));
    if selection.starts_paused {
        words.push("--on-key".into());
    }
    if let Some(count) = selection.count {
        words.push(format!("--count={count}"));
    }
    if request.max_bytes != DEFAULT_MAX_BYTES {
        words.push(format!("--max-recording-mib={}", request.max_bytes / MIB));
    }
    words.push("--".into());
    words.push(request.program.to_string_lossy().into_owned());
    words.extend(request.arguments.iter().map(|argument| argument.to_string_lossy().into_owned()));
    words
}

/// Reads a path as people type or paste it: it may have spaces or quotes around it, and start with `~`.
fn typed_path(text: &str) -> Option<PathBuf> {
    let mut text = text.trim();
    for quote in ['"', '\''] {
        text = text.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)).unwrap_or(text);
    }
    if text.is_empty() {
        return None;
    }
    if let Ok(rest) = Path::new(text).strip_prefix("~")
        && let Some(home) = dirs::home_dir()
    {
        return Some(home.join(rest));
    }
    Some(text.into())
}

fn positive_number(text: &str, subject: &str) -> Result<Option<u64>> {
    match text.trim() {
        "" => Ok(None),
        text => match text.parse() {
            Ok(0) | Err(_) => bail!("{subject} must be a whole number above 0, which `{text}` is not."),
            Ok(number) => Ok(Some(number)),
        },
    }
}

fn required<'t>(text: &'t str, what: &str) -> Result<&'t str> {
    match text.trim() {
        "" => Err(Error::new(format!("Type {what}, or choose All."))),
        text => Ok(text),
    }
}
