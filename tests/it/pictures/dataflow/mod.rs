//! What pictures of the Dataflow view say. Each test works the rows and arrows out from the algorithm, in Rust.

mod chart;
mod passes;
mod waves;
mod workgroups;

use std::collections::BTreeSet;

use serde_json::Value;

use self::chart::{Arrow, Chart};
use super::drawing::Drawing;
use super::svg;
use crate::support::Folder;

fn draw_lesson(arguments: &str) -> Chart {
    Chart::read(Drawing::parse(&svg(&Folder::with(&[]), &format!("{arguments} --view dataflow"))))
}

fn draw(kernel: &str, mut scenario: Value, options: &str) -> Chart {
    scenario["shader"] = "kernel.wgsl".into();
    let folder = Folder::with(&[("kernel.wgsl", kernel), ("kernel.json", &scenario.to_string())]);
    Chart::read(Drawing::parse(&svg(&folder, &format!("kernel.json --view dataflow {options}"))))
}

/// The arrows from one row to another that take the value at `sources[i]` to position `i`.
fn moves(from: usize, to: usize, sources: &[usize]) -> BTreeSet<Arrow> {
    sources.iter().enumerate().map(|(place, &source)| ((from, source), (to, place))).collect()
}

/// The positions of some keys, in the order that a stable sort by `digit` gives them.
fn stable_order(keys: &[i64], digit: impl Fn(i64) -> i64) -> Vec<usize> {
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_by_key(|&position| digit(keys[position]));
    order
}
