//! Tests that drive the `lanescope` binary as a user would. They are one program, since each takes a while to link.

mod compile_errors;
mod engines;
mod gpu_functions;
mod gpu_languages;
mod gpu_limits;
mod gpu_random;
mod gpu_waves;
mod simulator;
mod support;
mod wave_model;
mod findings;
mod gpu_lessons;
mod lesson_files;
mod mutation;
mod pictures;
mod input;
