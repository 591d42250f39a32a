//! Compiles a source with the constants that the program gave its module.
//!
//! A recorded pass has specialization constants by id. WGSL's overrides are gone from it, since wgpu puts their values
//! into the module. They are known only if the module names them, or if they decide the size of the workgroup.

use std::path::Path;
use std::sync::Arc;

use lanescope_core::base::error::Result;
use lanescope_core::files::FilePath;
use lanescope_core::kernel::{ConstantValue, Kernel};
use lanescope_core::scenario::Overrides;
use lanescope_core::shader::{Compile, Context, Language, Request};
use lanescope_core::values::scalar::ScalarKind;
use serde_json::Value;

use super::module::ModuleFacts;

/// Compiles one source file with the options of the command line.
pub struct SourceCompiler<'a> {
    pub file: &'a Path,
    pub options: &'a Overrides,
    request: Request,
    compiler: &'a mut dyn Compile,
    context: &'a Context<'a>,
}

pub struct Compiled {
    pub kernel: Arc<Kernel>,
    /// The values that the kernel takes.
    pub constants: Vec<ConstantValue>,
}

/// A recorded pass, with its kernel and its item of `passes`.
#[derive(Clone, Copy)]
pub struct RecordedPass<'a> {
    pub kernel: &'a Kernel,
    pub json: &'a Value,
    pub facts: &'a ModuleFacts,
}

impl<'a> SourceCompiler<'a> {
    pub fn new(file: &'a Path, options: &'a Overrides, compiler: &'a mut dyn Compile, context: &'a Context) -> Self {
        Self { file, options, request: options.request_for(&FilePath::Disk(file.into())), compiler, context }
    }

    pub fn text(&self) -> Result<String> {
        Ok(self.context.files.text(&self.request.shader)?.text)
    }

    pub fn is_wgsl(&self) -> bool {
        matches!(self.request.language(), Ok(Language::Wgsl))
    }

    /// The entry points to try. `None` stands for one that only the compiler can find.
    pub fn entries(&self) -> Result<Vec<Option<String>>> {
        if self.options.entry.is_some() {
            return Ok(vec![self.options.entry.clone()]);
        }
        let found = lanescope_compile::entry_points(&self.request, self.context.files)?;
        Ok(if found.is_empty() { vec![None] } else { found.into_iter().map(Some).collect() })
    }

    /// Compiles an entry point to stand in for a recorded pass.
    pub fn compile_for(&mut self, entry: Option<&str>, pass: RecordedPass) -> Result<Compiled> {
        let mut request = Request { entry: entry.map(String::from), constants: Vec::new(), ..self.request.clone() };
        for (key, value) in pass.json["constants"].as_object().into_iter().flatten() {
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            request.constants.push(ConstantValue { key: key.clone(), text });
        }
        if self.is_wgsl() {
            request.constants.extend_from_slice(&pass.facts.named_constants);
        }
        self.add_given_constants(&mut request);
        if self.is_wgsl() {
            self.add_workgroup_size(&mut request, pass.kernel.debug_info.workgroup_size)?;
        }

        let kernel = self.compiler.kernel(&request, self.context)?;
        request.constants.retain(|constant| kernel.specialized_keys.contains(&constant.key));
        Ok(Compiled { kernel, constants: request.constants })
    }

    /// A value of `--constant` replaces the recorded one, whether it goes by name or by id.
    fn add_given_constants(&mut self, request: &mut Request) {
        let given = &self.options.constants;
        let mut replaced: Vec<String> = given.iter().map(|constant| constant.key.clone()).collect();
        if self.is_wgsl() {
            replaced.extend(self.options.defines.iter().map(|define| define.name().into()));
        }
        if !given.is_empty()
            && let Ok(kernel) = self.compiler.kernel(request, self.context)
        {
            for declared in &kernel.declared_constants {
                let keys: Vec<String> = declared.id.iter().map(u32::to_string).chain([declared.name.clone()]).collect();
                if keys.iter().any(|key| replaced.contains(key)) {
                    replaced.extend(keys);
                }
            }
        }
        request.constants.retain(|constant| !replaced.contains(&constant.key));
        request.constants.extend_from_slice(given);
    }

    /// Along each axis, gives the recorded size to the override that the workgroup's size follows.
    fn add_workgroup_size(&mut self, request: &mut Request, size: [u32; 3]) -> Result<()> {
        let mut trial = Request { guesses_overrides: true, ..request.clone() };
        for (axis, extent) in size.into_iter().enumerate() {
            let kernel = self.compiler.kernel(&trial, self.context)?;
            for declared in &kernel.declared_constants {
                let is_integer = matches!(declared.scalar.kind, ScalarKind::Uint | ScalarKind::Int);
                if !is_integer || is_given(&kernel, &declared.name, declared.id) {
                    continue;
                }
                let with_value = |value: u32| ConstantValue { key: declared.name.clone(), text: value.to_string() };
                let mut gives_size = |value: u32| {
                    let mut trial = trial.clone();
                    trial.constants.push(with_value(value));
                    let compiled = self.compiler.kernel(&trial, self.context);
                    compiled.is_ok_and(|kernel| kernel.debug_info.workgroup_size[axis] == value)
                };
                // A second value shows that the size follows the override, and does not just happen to be right.
                let other = if extent > 1 { extent / 2 } else { 2 };
                if gives_size(other) && gives_size(extent) {
                    trial.constants.push(with_value(extent));
                    break;
                }
            }
        }
        request.constants = trial.constants;
        Ok(())
    }
}

fn is_given(kernel: &Kernel, name: &str, id: Option<u32>) -> bool {
    kernel.specialized_keys.iter().any(|key| key == name || id.is_some_and(|id| *key == id.to_string()))
}

/// The names of the constants that keep their defaults.
pub fn defaulted(kernel: &Kernel) -> Vec<&str> {
    let declared = kernel.declared_constants.iter();
    declared.filter(|declared| !is_given(kernel, &declared.name, declared.id)).map(|declared| &*declared.name).collect()
}
