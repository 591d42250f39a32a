//! The functions that the layer puts between a program and its driver. Each is called a *hook*.
//!
//! # Safety
//!
//! Every `unsafe` block in here rests on one thing: the program uses Vulkan validly. So its handles are alive, its
//! pointers lead to as many elements as it says, and it synchronizes what the specification tells it to. The layer's own
//! calls use those same handles while the program may not destroy them. A block that needs more says so.

mod commands;
mod descriptors;
mod device;
mod formats;
mod hooks;
mod images;
mod kernels;
mod loader;
mod memory;
mod names;
mod next;
mod raw;
mod samplers;
mod snapshot;
mod submit;
