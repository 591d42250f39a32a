//! Reads the arrays, strings and chains of structures that Vulkan passes as pointers.

use std::ffi::{CStr, c_char, c_void};

use ash::vk::{self, Handle, TaggedStructure};

/// Vulkan allows any pointer for an array with no elements.
pub unsafe fn slice<'a, T>(start: *const T, len: impl TryInto<usize>) -> &'a [T] {
    let len = len.try_into().unwrap_or(0);
    if start.is_null() || len == 0 {
        return &[];
    }
    unsafe { std::slice::from_raw_parts(start, len) }
}

pub unsafe fn text(start: *const c_char) -> String {
    if start.is_null() {
        return String::new();
    }
    unsafe { CStr::from_ptr(start) }.to_string_lossy().into_owned()
}

/// The structures that a `pNext` leads to.
pub unsafe fn chain<'a>(next: *const c_void) -> impl Iterator<Item = &'a vk::BaseInStructure<'a>> {
    let first = unsafe { next.cast::<vk::BaseInStructure>().as_ref() };
    std::iter::successors(first, |structure| unsafe { structure.p_next.as_ref() })
}

pub unsafe fn find<'a, T: TaggedStructure>(next: *const c_void) -> Option<&'a T> {
    let found = unsafe { chain(next) }.find(|structure| structure.s_type == T::STRUCTURE_TYPE)?;
    Some(unsafe { &*std::ptr::from_ref(found).cast() })
}

/// The first word of a dispatchable object, which points to the loader's table of functions. An instance shares it with
/// its physical devices, and a device with its queues and command buffers.
pub unsafe fn dispatch_key(object: impl Handle) -> usize {
    unsafe { *(object.as_raw() as *const usize) }
}

/// Gives an object that the layer has created the key that the loader would have, which later layers need.
pub unsafe fn set_dispatch_key(object: impl Handle, key: usize) {
    unsafe { *(object.as_raw() as *mut usize) = key }
}
