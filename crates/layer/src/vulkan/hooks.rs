//! Finds the hook for the name of a device's function.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::next::without_suffix;
use super::{commands, descriptors, device, images, kernels, memory, names, samplers, submit};

pub type Function = unsafe extern "system" fn();

/// A hook is named after the function that it replaces, as `create_buffer` is after `vkCreateBuffer`.
pub struct Hook {
    pub name: &'static str,
    pub function: Function,
}

/// Makes a list of [`Hook`]s from the names of functions.
macro_rules! hooks {
    ($($name:ident),* $(,)?) => {
        vec![$($crate::vulkan::hooks::Hook {
            name: stringify!($name),
            function: unsafe { $crate::vulkan::hooks::erase($name as *const ()) },
        }),*]
    };
}
pub(super) use hooks;

/// Vulkan passes every function under one type, and the caller casts it back.
pub unsafe fn erase(function: *const ()) -> Function {
    unsafe { std::mem::transmute::<*const (), Function>(function) }
}

/// The hooks, by their names in lower case with no prefix, suffix or underscore.
static HOOKS: LazyLock<FxHashMap<String, Function>> = LazyLock::new(|| {
    let lists = [
        commands::hooks(),
        descriptors::hooks(),
        device::hooks(),
        images::hooks(),
        kernels::hooks(),
        memory::hooks(),
        names::hooks(),
        samplers::hooks(),
        submit::hooks(),
    ];
    let mut hooks = FxHashMap::default();
    for Hook { name, function } in lists.into_iter().flatten() {
        hooks.insert(name.trim_end_matches("_khr").trim_end_matches("_ext").replace('_', ""), function);
    }
    hooks
});

pub fn find(name: &str) -> Option<Function> {
    HOOKS.get(&without_suffix(name.strip_prefix("vk")?).to_ascii_lowercase()).copied()
}
