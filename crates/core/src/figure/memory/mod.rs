//! The Memory view: shared arrays and buffers after the current step, or the outputs against what is expected.
//!
//! At the top, `access` shows which place each lane of the step reads or writes. Below it, `page` shows a few rows of
//! each buffer and shared array.

mod access;
mod banks;
mod options;
mod page;
mod part;
mod scalars;

use std::collections::BTreeSet;

pub use self::options::Options;
use self::page::Page;
pub use self::part::Part;
use super::drawing::Figure;
use super::scene::Scene;
use crate::scenario::ResourceId;
use crate::trace::{Region, Trace};

/// Draws the Memory view.
pub fn memory(scene: &Scene) -> Figure {
    let mut figure = Figure::new(scene.grid.width(), 0.0);
    if scene.options.at_end {
        stack_final_buffers(&mut figure, scene);
    } else {
        stack_current_regions(&mut figure, scene);
    }
    figure
}

/// Adds every buffer as the run left it: first those with wrong values, each at its first one, and then the outputs.
fn stack_final_buffers(figure: &mut Figure, scene: &Scene) {
    let trace = scene.trace;
    let mut buffers: Vec<ResourceId> = trace.resource_ids().collect();
    buffers.sort_by_key(|&buffer| (first_wrong_offset(trace, buffer).is_none(), !trace.resources[buffer].is_output));

    for buffer in buffers {
        let page = Page::new(scene, Region::Buffer(buffer), first_wrong_offset(trace, buffer));
        figure.stack(page.draw(&BTreeSet::new()));
    }
}

fn first_wrong_offset(trace: &Trace, buffer: ResourceId) -> Option<u32> {
    let mismatch = trace.verdict.mismatches.iter().find(|mismatch| mismatch.resource == buffer)?;
    Some(mismatch.offset)
}

/// Adds the step's access, if it has one, and then the shared arrays and the buffers of the current pass.
fn stack_current_regions(figure: &mut Figure, scene: &Scene) {
    let Scene { trace, step, .. } = scene;
    let accessed = trace.accessed_region(step);
    if let Some(region) = accessed {
        figure.stack(access::draw(scene, region));
    }

    let variables = step.debug_info.variables();
    let mut regions: Vec<Region> = variables.filter_map(|(id, _)| trace.region(step.wave.pass, id)).collect();
    regions.sort_by_key(|region| matches!(region, Region::Buffer(_)));
    regions.dedup();
    if regions.is_empty() {
        figure.heading("", "This kernel has no shared memory and no buffers.", scene.theme);
    }

    for region in regions {
        let offsets = if accessed == Some(region) { accessed_offsets(scene) } else { BTreeSet::new() };
        let page = Page::new(scene, region, offsets.first().copied());
        figure.stack(page.draw(&offsets));
    }
}

/// The byte offset of every scalar that the current step reads or writes.
fn accessed_offsets(scene: &Scene) -> BTreeSet<u32> {
    let Scene { trace, step, .. } = scene;
    let mut offsets = BTreeSet::new();
    let Some(access) = step.site.kind.access() else { return offsets };

    let scalars = access.layout.fixed_scalars();
    for lane in step.active.lanes() {
        if let Some(address) = trace.address(step, lane) {
            offsets.extend(scalars.iter().map(|scalar| address + scalar.offset));
        }
    }
    offsets
}
