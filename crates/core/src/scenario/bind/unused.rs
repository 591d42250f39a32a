//! Deals with the buffers and constants that a file gives, but that no kernel uses.
//!
//! Compilers drop whatever an entry point does not use, so a name may be right and yet be missing from every kernel.
//! A name that appears in a shader's source therefore gets a remark. Any other is misspelt, and is an error.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::binder::Binder;
use super::recorded_addresses::recorded_address;
use crate::base::error::Result;
use crate::files::syntax::{self, Dialect};
use crate::kernel::Kernel;
use crate::scenario::parse::{GivenBuffer, UnboundPass};
use crate::shader::Language;

/// Whether the name appears in the source of any of the kernels, outside comments.
pub fn is_in_source(name: &str, kernels: &[Arc<Kernel>]) -> bool {
    // An element of an array of descriptors goes by the name of the array.
    let name = name.split('[').next().unwrap_or(name);
    let mut files = kernels.iter().flat_map(|kernel| &kernel.debug_info.files);
    files.any(|file| syntax::code(&file.text, Dialect::C).iter().any(|token| token.text == name))
}

/// Checks the given buffers that no pass has bound.
pub fn check_buffers(binder: &mut Binder, kernels: &[Arc<Kernel>]) -> Result<()> {
    for given in binder.given_buffers {
        check_buffer(binder, given, kernels)?;
    }
    Ok(())
}

pub fn check_buffer(binder: &mut Binder, given: &GivenBuffer, kernels: &[Arc<Kernel>]) -> Result<()> {
    let name = given.name();
    if binder.table.created_as(name).is_some() || binder.sampler_names.contains(name) {
        return Ok(());
    }
    // A recording has every buffer that a pointer might have led to.
    if recorded_address(given).is_some() {
        return Ok(());
    }
    if !binder.unused_names.contains(name) && !binder.addresses.is_target(name) && !is_in_source(name, kernels) {
        let variables = kernels.iter().flat_map(|kernel| kernel.debug_info.buffers());
        let known = variables.map(|(_, variable)| &variable.name);
        return Err(given.key.error(format!("no pass uses a buffer `{name}`")).suggest(name, known));
    }

    if given.is_printed() {
        // A Slang test prints its outputs even if the kernel never touches them.
        binder.create_as_words(name)?;
    } else {
        binder.remarks.push(format!("`{name}` is given, but no pass uses it"));
    }
    Ok(())
}

/// Checks the constants that specialize no kernel.
pub fn check_constants(passes: &[UnboundPass], kernels: &[Arc<Kernel>], remarks: &mut Vec<String>) -> Result<()> {
    let used: HashSet<&str> = kernels.iter().flat_map(|kernel| &kernel.specialized_keys).map(String::as_str).collect();
    let is_used = |name: &str| used.contains(name);
    let mut unused = BTreeSet::new();
    for key in passes.iter().flat_map(|pass| &pass.constant_keys) {
        let name = key.text()?;
        if is_used(name) || unused.contains(name) {
            continue;
        }
        // A program may specialize any id, and a listing does not show the constants that were optimized away.
        let may_be_dropped = name.parse::<u32>().is_ok() && kernels.iter().any(|kernel| kernel.is_listed);
        if !is_in_source(name, kernels) && !may_be_dropped {
            return Err(key.error(format!("no shader has an override or specialization constant `{name}`")));
        }
        unused.insert(name);
    }

    // In a language without a preprocessor, a define can only be meant as a constant.
    if !passes.iter().any(has_preprocessor) {
        let defines = passes.iter().flat_map(|pass| &pass.request.defines);
        unused.extend(defines.map(|define| define.name()).filter(|name| !is_used(name)));
    }

    for name in unused {
        remarks
            .push(format!("`{name}` has no effect: no pass uses an override or specialization constant of that name"));
    }
    Ok(())
}

fn has_preprocessor(pass: &UnboundPass) -> bool {
    !matches!(pass.request.language(), Ok(Language::Wgsl | Language::SpirV))
}
