//! Finds the recorded modules that a file is the source of.

use std::collections::BTreeSet;

use lanescope_core::base::error::{Error, Result, counted};
use lanescope_core::files::FilePath;
use lanescope_core::kernel::{Kernel, SiteKind};
use serde_json::Value;

use super::constants::{RecordedPass, SourceCompiler};
use super::interface::{Basis, Pairing};
use super::module::{Likeness, ModuleFacts};
use super::{Source, Written};
use crate::keys::USUAL_ENTRY;

/// An error lists this many modules, and counts the rest.
const MAX_LISTED: usize = 20;

/// One entry point of a recorded module, and the passes that run it.
pub struct Module {
    pub shader: String,
    entry: String,
    pub facts: ModuleFacts,
    pub passes: Vec<PassPlace>,
}

#[derive(Clone, Copy)]
pub struct PassPlace {
    /// Which of the recording's scenarios has the pass.
    pub scenario: usize,
    pub pass: usize,
}

/// A module, and the entry point of the source that replaces it.
pub struct Choice {
    pub module: Module,
    pub entry: Option<String>,
    evidence: Evidence,
    /// How the two differ, if the user has chosen the module all the same.
    pub differences: Vec<String>,
}

/// What speaks for an entry point being the source of a module. The earlier fields count for more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Evidence {
    fits: bool,
    likeness: Likeness,
    is_file_named: bool,
    has_same_entry: bool,
    has_same_names: bool,
    has_same_operations: bool,
    basis: Basis,
}

struct Comparison {
    entry: Option<String>,
    evidence: Evidence,
    differences: Vec<String>,
}

impl Module {
    pub fn pass<'a>(&'a self, scenarios: &'a [Written], place: PassPlace) -> RecordedPass<'a> {
        let Written { json, loaded, .. } = &scenarios[place.scenario];
        let kernel = &loaded.kernels[loaded.passes[place.pass].kernel];
        RecordedPass { kernel, json: &json["passes"][place.pass], facts: &self.facts }
    }

    /// The name of its file, which is unique in a recording.
    pub fn name(&self) -> &str {
        let file = self.shader.rsplit(['/', '\\']).next().unwrap_or_default();
        file.strip_suffix(".spv").unwrap_or(file)
    }

    fn in_words(&self, scenarios: &[Written]) -> String {
        let first = self.pass(scenarios, self.passes[0]);
        let label = first.json["label"].as_str().unwrap_or(&self.entry);
        match self.passes.len() - 1 {
            0 => format!("{} ({label})", self.name()),
            more => format!("{} ({label}, and {more} more)", self.name()),
        }
    }

    fn is_called(&self, text: &str, scenarios: &[Written]) -> bool {
        let is_in_label = |&place: &PassPlace| {
            self.pass(scenarios, place).json["label"].as_str().is_some_and(|label| label.contains(text))
        };
        self.name().contains(text) || self.entry.contains(text) || self.passes.iter().any(is_in_label)
    }
}

fn modules_of(scenarios: &[Written]) -> Vec<Module> {
    let mut modules: Vec<Module> = Vec::new();
    for (scenario, Written { json, loaded, .. }) in scenarios.iter().enumerate() {
        for (pass, bound) in loaded.passes.iter().enumerate() {
            let kernel = &loaded.kernels[bound.kernel];
            let shader = json["passes"][pass].get("shader").and_then(Value::as_str).unwrap_or_default();
            let entry = &kernel.debug_info.entry;
            let place = PassPlace { scenario, pass };
            if let Some(known) = modules.iter_mut().find(|known| known.shader == shader && known.entry == *entry) {
                known.passes.push(place);
            } else {
                let facts = ModuleFacts::of(kernel);
                modules.push(Module { shader: shader.into(), entry: entry.clone(), facts, passes: vec![place] });
            }
        }
    }
    modules
}

/// Fails unless there is at least one module, and no doubt about any.
pub fn choose(scenarios: &[Written], source: &Source, compiler: &mut SourceCompiler) -> Result<Vec<Choice>> {
    let file = FilePath::Disk(source.file.clone());
    let mut modules = modules_of(scenarios);
    if let Some(text) = &source.kernel {
        let all: Vec<String> = modules.iter().map(|module| module.in_words(scenarios)).collect();
        modules.retain(|module| module.is_called(text, scenarios));
        if modules.is_empty() {
            return Err(Error::new(format!("no recorded kernel has `{text}` in its name; there are:{}", list(&all))));
        }
    } else {
        // The passes of another source are left alone. Those of this one may be getting other options.
        let recording = FilePath::Disk(scenarios[0].path.clone());
        let is_this_file = |shader: &str| recording.sibling(shader).canonical() == file.canonical();
        modules.retain(|module| module.shader.ends_with(".spv") || is_this_file(&module.shader));
    }

    let text = compiler.text()?;
    let entries = compiler.entries()?;
    let mut choices = Vec::new();
    let mut rejections = Vec::new();
    let mut compile_error = None;
    for module in modules {
        let pass = module.pass(scenarios, module.passes[0]);
        let mut comparisons = Vec::new();
        let mut failure = None;
        for entry in &entries {
            match compare(pass, entry.as_deref(), &text, compiler) {
                Ok(comparison) => comparisons.push(comparison),
                Err(error) => failure = Some(error),
            }
        }
        comparisons.sort_by_key(|comparison| (comparison.evidence, std::cmp::Reverse(comparison.differences.len())));
        let is_chosen = |best: &Comparison| best.evidence.fits || (source.kernel.is_some() && failure.is_none());
        match comparisons.pop() {
            Some(best) if is_chosen(&best) => {
                if let Some(second) = comparisons.last().filter(|second| second.evidence == best.evidence) {
                    let [first, second] = [second, &best].map(|found| found.entry.as_deref().unwrap_or_default());
                    let message = format!("`{first}` and `{second}` both fit {}", module.in_words(scenarios));
                    return Err(Error::new(message).about(&file.name()).help(format!(
                        "name the two, as in `--source {}={} --entry {first}`",
                        file.name(),
                        module.name()
                    )));
                }
                let Comparison { entry, evidence, differences } = best;
                choices.push(Choice { module, entry, evidence, differences });
            }
            best => {
                compile_error = compile_error.or(failure);
                let reason = best.iter().flat_map(|best| best.differences.first());
                rejections.extend(reason.map(|reason| format!("{}: {reason}", module.in_words(scenarios))));
            }
        }
    }

    if choices.is_empty() {
        return Err(compile_error.unwrap_or_else(|| no_module(&file, &rejections)));
    }
    if source.kernel.is_none() {
        keep_the_best(&mut choices, scenarios, &file, compiler.is_wgsl())?;
    }
    Ok(choices)
}

fn no_module(file: &FilePath, rejections: &[String]) -> Error {
    let name = file.name();
    if rejections.is_empty() {
        return Error::new("every recorded module has been replaced by another source")
            .help(format!("to replace such a source, name its kernel with `--source {name}=KERNEL`"));
    }
    Error::new(format!("{name} is the source of no recorded module:{}", list(rejections))).help(format!(
        "give it the -D, --layout and other options of its build, or name a module with `--source {name}=KERNEL`"
    ))
}

/// Leaves each entry point only the modules that it fits best.
///
/// Modules that fit alike may be different kernels, or one that was built with different macros. Only those that carry
/// the same WGSL are known to differ in nothing but their overrides.
fn keep_the_best(choices: &mut Vec<Choice>, scenarios: &[Written], file: &FilePath, is_wgsl: bool) -> Result<()> {
    let entries: BTreeSet<Option<String>> = choices.iter().map(|choice| choice.entry.clone()).collect();
    for entry in entries {
        let of_entry = |choice: &&Choice| choice.entry == entry;
        let Some(best) = choices.iter().filter(of_entry).map(|choice| choice.evidence).max() else { continue };
        choices.retain(|choice| choice.entry != entry || choice.evidence == best);

        let rivals: Vec<&Module> = choices.iter().filter(of_entry).map(|choice| &choice.module).collect();
        if rivals.len() > 1 && !(is_wgsl && best.likeness == Likeness::Same) {
            let name = file.name();
            let listed: Vec<String> = rivals.iter().map(|module| module.in_words(scenarios)).collect();
            return Err(Error::new(format!(
                "{name} could be the source of {} modules:{}",
                rivals.len(),
                list(&listed)
            ))
            .help(format!("choose one, as in `--source {name}={}`", rivals[0].name())));
        }
    }
    Ok(())
}

fn list(items: &[String]) -> String {
    let mut text: String = items.iter().take(MAX_LISTED).map(|item| format!("\n  {item}")).collect();
    if items.len() > MAX_LISTED {
        text += &format!("\n  and {}", counted(items.len() - MAX_LISTED, "other"));
    }
    text
}

/// `text` is that of the source.
fn compare(pass: RecordedPass, entry: Option<&str>, text: &str, compiler: &mut SourceCompiler) -> Result<Comparison> {
    let kernel = compiler.compile_for(entry, pass)?.kernel;
    let recorded = &pass.kernel.debug_info;
    let source = &kernel.debug_info;
    let likeness = pass.facts.likeness_to(text);
    let pairing = Pairing::find(pass.kernel, pass.facts.has_names, &kernel);

    let mut differences = Vec::new();
    if likeness == Likeness::Unlike {
        differences.push("the module carries another source".into());
    }
    if recorded.entry != source.entry && recorded.entry != USUAL_ENTRY && source.entry != USUAL_ENTRY {
        differences.push(format!("the module's entry point is `{}`", recorded.entry));
    }
    if recorded.workgroup_size != source.workgroup_size {
        let [recorded, source] =
            [recorded, source].map(|kernel| kernel.workgroup_size.map(|n| n.to_string()).join("×"));
        differences.push(format!("the workgroup is {recorded} in the module, and {source} in the source"));
    }
    differences.extend(pairing.differences());

    let evidence = Evidence {
        fits: differences.is_empty(),
        likeness,
        is_file_named: pass.facts.names_file(&FilePath::Disk(compiler.file.into()).short_name()),
        has_same_entry: recorded.entry == source.entry,
        has_same_names: pairing.basis == Basis::Names,
        has_same_operations: operations(pass.kernel) == operations(&kernel),
        basis: pairing.basis,
    };
    Ok(Comparison { entry: entry.map(String::from), evidence, differences })
}

/// The kinds of wave operation, atomic and barrier that a kernel has. An optimizer seldom changes those.
fn operations(kernel: &Kernel) -> BTreeSet<String> {
    let debug_info = &kernel.debug_info;
    let mut names = BTreeSet::new();
    for site in &debug_info.sites {
        if let SiteKind::Wave(_) | SiteKind::Atomic(..) | SiteKind::Barrier(_) = site.kind {
            names.insert(debug_info.site_name(site));
        }
    }
    names
}
