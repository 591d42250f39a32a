//! A module for each of the larger commands. Its `Arguments` are what clap parses, and their doc comments are its help.

pub mod check;
pub mod cost;
pub mod course;
pub mod diff;
pub mod doctor;
pub mod exercise;
pub mod figures;
pub mod install_desktop;
pub mod new;
pub mod record;
pub mod render;
pub mod run;
pub mod steps;
