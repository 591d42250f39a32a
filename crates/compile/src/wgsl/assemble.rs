//! Makes one text that naga parses from a shader's files and defines.

use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::{FilePath, Files};
use lanescope_core::shader::Request;

use super::mapped::MappedText;
use super::modules::{self, ImportPaths, features};
use super::preprocess::{self, Macros, Preprocessed, Unit};
use super::sources::Sources;
use super::{missing, parse, siblings, text};

/// The most files that are added to a shader because it lacks their declarations.
const MAX_SIBLINGS: usize = 8;

/// A whole shader.
pub struct Program {
    /// The text as wgpu is to get it.
    pub for_wgpu: MappedText,
    /// The same with a declaration of `subgroupElect`, if it needs one.
    pub with_elect: Option<MappedText>,
    /// What naga makes of [`Program::parsed_text`].
    pub module: naga::Module,
    pub included: Vec<FilePath>,
    /// The defines and constants that the text depends on.
    pub used_names: Vec<String>,
    pub remarks: Vec<String>,
}

impl Program {
    pub fn parsed_text(&self) -> &MappedText {
        self.with_elect.as_ref().unwrap_or(&self.for_wgpu)
    }
}

/// Why there is no program.
struct Refusal {
    error: Error,
    /// A file that may hold what is missing.
    sibling: Option<Sibling>,
}

struct Sibling {
    path: FilePath,
    /// The unknown name that it declares.
    name: String,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { error, sibling: None }
    }
}

/// The shader's own text, with its directives and conditions carried out, but without the modules that it imports.
pub fn own_text(sources: &mut Sources, import_paths: &mut ImportPaths) -> Result<Preprocessed> {
    let request = sources.request;
    let file = sources.read(&request.shader)?;
    let unit =
        Unit { file: &file, forced_includes: &request.forced_includes, macros: &Macros::given(&request.defines) };
    let Preprocessed { text, macros } = preprocess::run(&unit, sources, import_paths)?;
    Ok(Preprocessed { text: features::apply(text, sources)?, macros })
}

/// Must run on a large stack.
pub fn program(request: &Request, files: &Files, entry: &str) -> Result<Program> {
    let refusal = match attempt(request, files, entry) {
        Ok(program) => return Ok(program),
        Err(refusal) => refusal,
    };
    let Some(sibling) = refusal.sibling else {
        return Err(refusal.error);
    };
    let help = format!("{0} declares it: add --force-include {0}", sibling.path.name());
    with_sibling(request.clone(), files, entry, sibling).ok_or_else(|| refusal.error.help(help))
}

/// The program that comes of adding `sibling`, and any further files that it then lacks.
fn with_sibling(mut request: Request, files: &Files, entry: &str, mut sibling: Sibling) -> Option<Program> {
    let mut remarks = Vec::new();
    for _ in 0..MAX_SIBLINGS {
        let Sibling { path, name } = sibling;
        remarks.push(format!(
            "{} does not declare `{name}`, so it was compiled together with {}, which does",
            request.shader.short_name(),
            path.short_name()
        ));
        request.forced_includes.push(path);
        match attempt(&request, files, entry) {
            Ok(mut program) => {
                program.remarks.extend(remarks);
                return Some(program);
            }
            Err(refusal) => sibling = refusal.sibling?,
        }
    }
    None
}

fn attempt(request: &Request, files: &Files, entry: &str) -> Result<Program, Refusal> {
    let mut sources = Sources::new(request, files);
    let mut import_paths = ImportPaths::default();
    let own = own_text(&mut sources, &mut import_paths)?;
    let is_linked = modules::has_imports(&own.text);
    // A shader that names the files which it needs has no unnamed ones.
    let names_no_files = !is_linked && sources.included().len() <= request.forced_includes.len();
    let whole = if is_linked {
        modules::link(own, entry, &mut sources, &mut import_paths)?
    } else if own.text.text == sources.read(&request.shader)?.source.text {
        own.text
    } else {
        text::move_to_start(&own.text, &text::DIRECTIVES)
    };
    missing::refuse_stand_ins(&whole, &sources.skipped)?;
    parse::refuse_long_chains(&whole)?;

    let for_wgpu =
        text::for_wgpu(&whole).map_err(|error| missing::ask_for_any(&whole, &sources.skipped).unwrap_or(error))?;
    let with_elect = text::with_elect(&for_wgpu);
    let parsed_text = with_elect.as_ref().unwrap_or(&for_wgpu);
    let module = parse::parse(parsed_text).map_err(|error| explain(error, parsed_text, &sources, names_no_files))?;
    let included = sources.included();
    let used_names = sources.consulted.into_iter().collect();
    Ok(Program { for_wgpu, with_elect, module, included, used_names, remarks: sources.remarks.into_iter().collect() })
}

/// Looks for a better answer than naga's to a name that is not declared.
fn explain(error: Error, text: &MappedText, sources: &Sources, may_have_sibling: bool) -> Refusal {
    let Some(span) = parse::find_unknown_name(text) else {
        return error.into();
    };
    let name = &text.text[span.clone()];
    let mut sibling = None;
    if may_have_sibling && sources.skipped.advice(name).is_none() {
        sibling = siblings::declaring(name, sources).map(|path| Sibling { path, name: name.into() });
    }
    Refusal { error: missing::explain_unknown(text, span, &sources.skipped).unwrap_or(error), sibling }
}
