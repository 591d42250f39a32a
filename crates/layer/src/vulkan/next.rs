//! The functions of whatever comes after this layer: another layer, or the driver.

use std::ffi::{CStr, CString, c_void};

use ash::{ext, khr, vk};

/// The endings by which a function of an extension differs from its twin in a later version of Vulkan.
pub const SUFFIXES: [&str; 2] = ["KHR", "EXT"];

pub fn without_suffix(name: &str) -> &str {
    SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}

macro_rules! tables {
    ($($table:ident: $functions:ty,)*) => {
        /// A program is given a hook only if the function behind it is there.
        pub struct Next {
            pub device: ash::Device,
            $(pub $table: $functions,)*
        }

        impl Next {
            /// `find` gives the function that has exactly some name.
            pub unsafe fn load(device: vk::Device, find: impl Fn(&CStr) -> vk::PFN_vkVoidFunction) -> Self {
                let load = |name: &CStr| find_under_any_name(name, &find);
                Self { device: unsafe { ash::Device::load_with(load, device) }, $($table: <$functions>::load(load),)* }
            }
        }
    };
}

tables! {
    v1_0: ash::DeviceFnV1_0,
    v1_1: ash::DeviceFnV1_1,
    v1_2: ash::DeviceFnV1_2,
    v1_3: ash::DeviceFnV1_3,
    conditional_rendering: ext::conditional_rendering::DeviceFn,
    debug_marker: ext::debug_marker::DeviceFn,
    debug_utils: ext::debug_utils::DeviceFn,
    descriptor_buffer: ext::descriptor_buffer::DeviceFn,
    maintenance5: khr::maintenance5::DeviceFn,
    maintenance6: khr::maintenance6::DeviceFn,
    mesh_shader: ext::mesh_shader::DeviceFn,
    push_descriptor: khr::push_descriptor::DeviceFn,
    shader_object: ext::shader_object::DeviceFn,
    swapchain: khr::swapchain::DeviceFn,
}

/// A name with a suffix is found only if the program has enabled its extension, so those are tried first.
fn find_under_any_name(name: &CStr, find: impl Fn(&CStr) -> vk::PFN_vkVoidFunction) -> *const c_void {
    let name = name.to_string_lossy();
    for suffix in SUFFIXES.into_iter().chain([""]) {
        if let Ok(candidate) = CString::new(format!("{}{suffix}", without_suffix(&name)))
            && let Some(function) = find(&candidate)
        {
            return function as *const c_void;
        }
    }
    std::ptr::null()
}
