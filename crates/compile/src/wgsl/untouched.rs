//! Describes the author's WGSL so that wgpu can compile it directly, with none of this front end's changes.

use lanescope_core::base::error::Result;
use lanescope_core::kernel::{BindingKind, Descriptor, Original, WgslBinding, WgslModule};
use naga::back::PipelineConstants;
use naga::{AddressSpace, StorageAccess};

use super::assemble::Program;
use super::parse::{parse, validate};

/// The result is [`Original::Unusable`] if wgpu would refuse the text.
pub fn describe(program: &Program, entry: &str, overrides: &PipelineConstants) -> Original {
    let text = program.for_wgpu.text.clone();
    match bindings(program, entry) {
        Ok(bindings) => {
            let overrides = overrides.clone().into_iter().collect();
            Original::Wgsl(WgslModule { text, entry: entry.into(), overrides, bindings })
        }
        Err(error) => {
            let place = error.place().map(|(file, line)| format!(" at {file}:{line}")).unwrap_or_default();
            Original::Unusable(format!("wgpu refuses the WGSL{place}: {}", error.message()))
        }
    }
}

/// Every buffer that wgpu counts as used, even if only by `_ = &buffer`.
fn bindings(program: &Program, entry: &str) -> Result<Vec<WgslBinding>> {
    let module = if program.with_elect.is_some() { parse(&program.for_wgpu)? } else { program.module.clone() };
    let info = validate(&module, &program.for_wgpu)?;
    let position = module.entry_points.iter().position(|found| found.name == entry).unwrap_or(0);
    let mut bindings = Vec::new();
    for (handle, global) in module.global_variables.iter() {
        let is_unused = info.get_entry_point(position)[handle].is_empty();
        if is_unused {
            continue;
        }
        let kind = match global.space {
            AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => BindingKind::Storage,
            AddressSpace::Storage { .. } => BindingKind::ReadOnlyStorage,
            AddressSpace::Uniform => BindingKind::Uniform,
            AddressSpace::Immediate => BindingKind::PushConstants,
            _ => continue,
        };
        let descriptor = global.binding.map(|found| Descriptor { set: found.group, binding: found.binding });
        let least_bytes = module.types[global.ty].inner.size(module.to_ctx()).into();
        bindings.push(WgslBinding { descriptor, kind, min_bytes: least_bytes });
    }
    Ok(bindings)
}
