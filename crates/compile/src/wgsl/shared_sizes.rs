//! The sizes of a kernel's shared variables as WGSL defines them, which is with padding and with `@size` and `@align`.

use lanescope_core::kernel::SharedSize;
use naga::AddressSpace;

use super::modules::names::unmangle;
use super::overrides::Specialized;

/// The variables that an entry point uses statically, in order of declaration.
pub fn of_entry_point(Specialized { module, info }: &Specialized, entry: &str) -> Vec<SharedSize> {
    let Some(index) = module.entry_points.iter().position(|point| point.name == entry) else { return Vec::new() };
    let uses = info.get_entry_point(index);
    let mut sizes = Vec::new();
    for (handle, variable) in module.global_variables.iter() {
        if variable.space == AddressSpace::WorkGroup && !uses[handle].is_empty() {
            let name = unmangle(variable.name.as_deref().unwrap_or_default()).into();
            let bytes = module.types[variable.ty].inner.try_size(module.to_ctx()).unwrap_or(u32::MAX);
            sizes.push(SharedSize { name, bytes: bytes.into() });
        }
    }
    sizes
}
