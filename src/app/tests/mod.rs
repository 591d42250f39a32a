//! Tests of the window, which is driven by keys and by the labels that a screen reader gets.

mod allowances;
mod background;
mod breakpoints;
mod cost;
mod course;
mod dataflow;
mod debugging;
mod desktop;
mod docking;
mod drafts;
mod editing;
mod engines;
mod explanation;
mod export;
mod failures;
mod flow;
mod inputs;
mod kernels;
mod memory;
mod palette;
mod passes;
#[cfg(unix)]
mod preview;
mod radix;
#[cfg(unix)]
mod recording;
mod saving;
mod source;
mod stepping;
mod timeline;
mod value;
mod variables;
mod window;

use egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};
use lanescope_core::files::FilePath;
use lanescope_core::run::Options;

use self::kernels::{SCAN, SCAN_SCENARIO, scan_storing, scan_with_products, scan_without_guard, scenario_with};
use self::window::{Window, captured, lanescope_binary, lesson, simulated};
use super::action::{Edit, File, Inspect, Move, Purpose, Show};
