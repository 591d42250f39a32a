//! The way from a file to a [`Scenario`]: parse it, apply the command line's changes, and bind it.

use std::path::{Path, PathBuf};

use super::bind::{self, Loaded};
use super::model::Scenario;
use super::parse::{self, FileKind, UnboundScenario};
use super::policy::Effect;
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::base::limits::Limits;
use crate::base::named::Named;
use crate::files::{FilePath, Files, relative_path};
use crate::kernel::ConstantValue;
use crate::shader::{self, BufferLayout, Compile, Define, HlslCompiler, HlslOption, Language, Request};

/// What the command line changes about a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    /// The entry point of a file's only pass, or of those passes that name none.
    pub entry: Option<String>,
    /// Each of these replaces the file's value under the same name or id.
    pub constants: Vec<ConstantValue>,
    /// It comes from the options of a Slang test, for the scenario that is written from it.
    pub allow_glsl: bool,
    /// Each of these replaces the file's define of the same name.
    pub defines: Vec<Define>,
    /// These folders are searched after the file's own.
    pub includes: Vec<PathBuf>,
    /// These files are included after those that the file forces.
    pub forced_includes: Vec<PathBuf>,
    pub language: Option<Language>,
    pub compiler: Option<HlslCompiler>,
    pub layout: Option<BufferLayout>,
    /// These are added to the file's own.
    pub hlsl_options: Vec<HlslOption>,
    /// The values of `--allow` and `--deny`.
    pub policy: Vec<Effect>,
    /// The case whose inputs replace the scenario's own, counted from 1.
    pub case: Option<u32>,
}

impl Overrides {
    /// Adds the entry point, the defines and `-allow-glsl` of a [`test_request`]. Those that are here already win.
    pub fn add_test_options(&mut self, mut test: Request) {
        test.defines.retain(|define| self.defines.iter().all(|given| given.name() != define.name()));
        self.defines.extend(test.defines);
        self.allow_glsl |= test.allow_glsl;
        if self.entry.is_none() {
            self.entry = test.entry;
        }
        self.compiler = self.compiler.or(test.compiler);
    }

    /// The language, compiler and layout that were chosen, each under the name that its option and its key share.
    pub fn choices(&self) -> Vec<(&'static str, &'static str)> {
        let mut choices = Vec::new();
        choices.extend(self.language.map(|language| ("language", language.name())));
        choices.extend(self.compiler.map(|compiler| ("compiler", compiler.name())));
        choices.extend(self.layout.map(|layout| ("layout", layout.name())));
        choices
    }

    /// The same, with paths that start from the folder of a scenario.
    pub fn with_paths_from(mut self, scenario: &Path) -> Result<Self> {
        for include in self.includes.iter_mut().chain(&mut self.forced_includes) {
            *include = relative_path(scenario, include)?;
        }
        Ok(self)
    }

    /// How a bare shader is compiled with these changes.
    pub fn request_for(&self, shader: &FilePath) -> Request {
        let mut request = Request::new(shader.clone());
        self.apply_to(&mut request);
        request
    }

    fn apply(&self, scenario: &mut UnboundScenario) -> Result<()> {
        if let Some(missing) = self.includes.iter().find(|folder| !folder.is_dir()) {
            bail!(Io, "-I names {}, but there is no such folder", missing.display());
        }
        if let Some(missing) = self.forced_includes.iter().find(|file| !file.is_file()) {
            bail!(Io, "--force-include names {}, but there is no such file", missing.display());
        }
        scenario.about.policy.add_options(&self.policy);
        if let Some(entry) = &self.entry {
            override_entry(scenario, entry);
        }
        for pass in &mut scenario.passes {
            self.apply_to(&mut pass.request);
        }
        // A reference in a file of its own may be in another language.
        let for_other_file = Self { language: None, forced_includes: Vec::new(), ..self.clone() };
        for reference in &mut scenario.reference {
            let is_own_file = scenario.passes.iter().all(|pass| pass.request.shader != reference.request.shader);
            let overrides = if is_own_file { &for_other_file } else { self };
            overrides.apply_to(&mut reference.request);
        }
        Ok(())
    }

    fn apply_to(&self, request: &mut Request) {
        request.constants.retain(|constant| self.constants.iter().all(|given| given.key != constant.key));
        request.constants.extend_from_slice(&self.constants);
        request.defines.retain(|define| !self.replaces(define));
        request.defines.extend_from_slice(&self.defines);
        request.includes.extend_from_slice(&self.includes);
        request.forced_includes.extend(self.forced_includes.iter().cloned().map(FilePath::Disk));
        request.language = self.language.or(request.language);
        request.compiler = self.compiler.or(request.compiler);
        request.layout = self.layout.unwrap_or(request.layout);
        request.hlsl_options.extend_from_slice(&self.hlsl_options);
    }

    /// Refuses a constant that none of the scenario's kernels has.
    fn check_constants(&self, scenario: &Scenario) -> Result<()> {
        for ConstantValue { key, .. } in &self.constants {
            if !scenario.kernels.iter().any(|kernel| kernel.specialized_keys.contains(key)) {
                let declared = scenario.kernels.iter().flat_map(|kernel| &kernel.declared_constants);
                let error = Error::new(format!("--constant names `{key}`, but no kernel has such a constant"));
                return Err(error.suggest(key, declared.map(|constant| &constant.name)));
            }
        }
        Ok(())
    }

    fn replaces(&self, define: &Define) -> bool {
        self.defines.iter().any(|replacement| replacement.name() == define.name())
    }
}

fn override_entry(scenario: &mut UnboundScenario, entry: &str) {
    let is_only_pass = scenario.passes.len() == 1;
    let mut has_effect = false;
    for pass in &mut scenario.passes {
        if is_only_pass || pass.request.entry.is_none() {
            pass.request.entry = Some(entry.into());
            has_effect = true;
        }
    }
    if !has_effect {
        scenario.about.remarks.push("--entry has no effect, since every pass names its own".into());
    }
}

/// Reads a scenario, a Slang test or a bare shader, and compiles its kernels.
pub fn load(
    path: &FilePath,
    overrides: &Overrides,
    compiler: &mut dyn Compile,
    context: &shader::Context,
) -> Result<Scenario> {
    let mut unbound = parse::parse(path, overrides.case, context.files, context.limits)?;
    overrides.apply(&mut unbound)?;
    let made_up_constants = choose_constants(&mut unbound, compiler, context)?;
    log::debug!("parsed {}: {} passes, {} buffers given", path.name(), unbound.passes.len(), unbound.buffers.len());

    let scenario = Scenario { made_up_constants, ..bind::bind(unbound, path, compiler, context)? };
    overrides.check_constants(&scenario)?;
    log::debug!("bound {}: {} kernels, {} resources", path.name(), scenario.kernels.len(), scenario.resources.len());
    Ok(scenario)
}

/// Gives a bare shader the constants that a host would, such as the size of its workgroup, and returns them.
fn choose_constants(
    scenario: &mut UnboundScenario,
    compiler: &mut dyn Compile,
    context: &shader::Context,
) -> Result<Vec<ConstantValue>> {
    let (FileKind::BareShader, [pass]) = (&scenario.file_kind, scenario.passes.as_mut_slice()) else {
        return Ok(Vec::new());
    };
    let kernel = match compiler.kernel(&pass.request, context) {
        Err(error) if error.kind() == ErrorKind::NoOverrideValue => {
            compiler.kernel(&Request { guesses_overrides: true, ..pass.request.clone() }, context).map_err(|_| error)?
        }
        compiled => compiled?,
    };
    if kernel.suggested_constants.is_empty() {
        return Ok(Vec::new());
    }
    let mut request = pass.request.clone();
    request.constants.extend_from_slice(&kernel.suggested_constants);
    if let Err(error) = compiler.kernel(&request, context) {
        log::debug!("the constants keep their defaults, since {}", error.message());
        return Ok(Vec::new());
    }

    pass.request = request;
    for ConstantValue { key, text } in &kernel.suggested_constants {
        let remark = format!("the constant `{key}` was not given, so it is {text}; set it with --constant {key}=VALUE");
        scenario.about.remarks.push(remark);
    }
    Ok(kernel.suggested_constants.clone())
}

/// Loads as much as it takes to edit the inputs of a file that [`load`] refuses because of them.
pub fn load_leniently(
    path: &FilePath,
    overrides: &Overrides,
    compiler: &mut dyn Compile,
    context: &shader::Context,
) -> Result<Loaded> {
    let mut unbound = parse::parse(path, overrides.case, context.files, context.limits)?;
    overrides.apply(&mut unbound)?;
    bind::bind_leniently(unbound, path, compiler, context)
}

/// If the shader is a Slang test, returns how its directives ask for it to be compiled.
pub fn test_request(shader: &FilePath, files: &Files, limits: &Limits) -> Result<Option<Request>> {
    let Some(mut test) = parse::slang_test::parse(shader, files, limits)? else { return Ok(None) };
    Ok(test.passes.pop().map(|pass| pass.request))
}
