//! Compiles HLSL with `slangc`, which reads it as a dialect of Slang.

mod differences;
mod matrices;
mod repairs;

use lanescope_core::base::error::{ErrorKind, Result};
use lanescope_core::kernel::{LanguageRules, Standard};

use super::ends_the_job;
use crate::external::Sources;
use crate::front_end::{Compiled, Job, Module, Semantics};
use crate::slang::{self, Input};

pub fn compile(job: &Job, sources: &Sources) -> Result<Compiled> {
    let mut input = Input { sources: sources.clone(), extension: "hlsl", is_row_major: false };
    let mut remarks = Vec::from_iter(matrices::choose_packing(job, &mut input)?);

    let module = compile_with_repairs(job, &mut input)?;

    // HLSL takes the amount of a shift modulo the width. DXC writes that into the module, and `slangc` does not.
    let rules = LanguageRules { shifts_wrap: true, standard: Standard::Hlsl, ..LanguageRules::default() };
    let mut compiled = slang::read(job, &input, module, Semantics { rules, ..Semantics::default() })?;
    remarks.extend(differences::find(job.request, sources, &compiled.kernel));
    compiled.kernel.remarks.extend(remarks);
    Ok(compiled)
}

/// Repairs only what must be, since a shader that `slangc` takes may have its own meaning for what a repair changes.
fn compile_with_repairs(job: &Job, input: &mut Input) -> Result<Module> {
    let mut result = slang::compile_or_reuse(job, input);
    if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Invalid) {
        repairs::respell(input);
        result = slang::compile_or_reuse(job, input);
    }
    if result.as_ref().is_err_and(|error| error.message().contains("vector<")) {
        repairs::allow_truncation(input);
        match slang::compile_or_reuse(job, input) {
            Ok(module) => return Ok(module),
            Err(error) if ends_the_job(&error) => return Err(error),
            Err(error) => log::debug!("allowing vectors to be truncated does not help: {}", error.message()),
        }
    }
    result
}
