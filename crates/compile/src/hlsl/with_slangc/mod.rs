//! Compiles HLSL with `slangc`, which reads it as a dialect of Slang.

mod differences;
mod matrices;
mod repairs;

use lanescope_core::base::error::{ErrorKind, Result};
use lanescope_core::kernel::LanguageRules;

use crate::external::Sources;
use crate::front_end::{Compiled, Job, Semantics};
use crate::slang::{self, Input};

pub fn compile(job: &Job, sources: &Sources) -> Result<Compiled> {
    let mut input = Input { sources: sources.clone(), extension: "hlsl", is_row_major: false };
    let mut remarks = Vec::from_iter(matrices::choose_packing(job, &mut input)?);

    // A shader that `slangc` takes as it is may have its own meaning for the words that the repairs replace.
    let module = match slang::compile_or_reuse(job, &input) {
        Err(error) if error.kind() == ErrorKind::Invalid => {
            log::debug!("slangc does not take {} as it is: {}", sources.original.name, error.message());
            repairs::apply(&mut input);
            slang::compile_or_reuse(job, &input)?
        }
        result => result?,
    };

    // HLSL takes the amount of a shift modulo the width. DXC writes that into the module, and `slangc` does not.
    let rules = LanguageRules { shifts_wrap: true, ..LanguageRules::default() };
    let mut compiled = slang::read(job, &input, module, Semantics { rules, ..Semantics::default() })?;
    remarks.extend(differences::find(job.request, sources, &compiled.kernel));
    compiled.kernel.remarks.extend(remarks);
    Ok(compiled)
}
