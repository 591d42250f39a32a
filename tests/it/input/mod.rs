//! Files as people bring them: the scenario format, Slang's tests, data files, mistakes, limits and faults.

mod byte_lengths;
mod commands;
mod common;
mod contents;
mod corrupt_files;
mod data_files;
mod defaults;
mod exported_data;
mod faults;
mod indirect;
#[cfg(unix)]
mod install;
mod limits;
mod missing_constants;
mod mistakes;
mod one_buffer;
mod passes;
#[cfg(target_os = "linux")]
mod processes;
mod ranges;
mod recorded_addresses;
mod recorded_passes;
mod recorded_sources;
#[cfg(unix)]
mod saving;
#[cfg(unix)]
mod schema;
mod slang_tests;
mod spellings;
mod tolerances;
mod transfers;
mod untrusted_files;

pub use self::common::npy;
