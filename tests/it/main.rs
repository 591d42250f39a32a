//! Tests that drive the binary and the library as a user would. They are one program, since each takes a while to link.

mod allowances;
mod compile_errors;
mod cost;
mod course;
mod debugger;
mod dialects;
mod engines;
mod findings;
mod fixtures;
mod gpu_bindings;
mod gpu_declarations;
mod gpu_functions;
mod gpu_languages;
mod gpu_lessons;
mod gpu_limits;
mod gpu_matrices;
mod gpu_modes;
mod gpu_pointers;
mod gpu_random;
#[cfg(target_os = "linux")]
mod gpu_recording;
mod gpu_textures;
mod gpu_undefined;
mod gpu_untouched;
mod gpu_waves;
mod input;
mod lesson_files;
mod library;
#[cfg(target_os = "linux")]
mod lost_device;
mod mutation;
mod origins;
mod parallel;
mod pictures;
mod programs;
mod reference;
mod rounding;
mod simulator;
#[cfg(unix)]
mod slang_cache;
mod specialization;
mod support;
mod wave_model;
mod wgsl;
mod wrong_outputs;
