//! The parts of Lanescope that need no GPU, window or child process.
//!
//! This crate is an inner part of the `lanescope` package, and changes with every release. The stable API is there.
//!
//! A module uses only those that come before it in this list: [`base`], [`values`], [`texture`], [`files`], [`kernel`],
//! [`shader`], [`scenario`], [`trace`], [`analysis`], [`debugger`], [`engine`], [`sim`], [`run`], [`report`], [`figure`].

pub mod analysis;
pub mod base;
pub mod debugger;
pub mod engine;
pub mod figure;
pub mod files;
pub mod kernel;
pub mod report;
pub mod run;
pub mod scenario;
pub mod shader;
pub mod sim;
pub mod texture;
pub mod trace;
pub mod values;
