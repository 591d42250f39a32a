//! Guesses the rows of a flat array from the way a kernel indexes it, and from those the workgroup that wrote a place.
//!
//! A kernel that reads `a[id.y * n + id.x]` treats `a` as rows of `n`. The trace does not name `n`, but it shows that the
//! thread one further along y accesses the element `n` further on. Neither guess is shown as a fact: the first only
//! arranges cells, and the second only says which workgroup to record first.

use super::table::Table;
use crate::kernel::{SiteId, Usage};
use crate::scenario::{PassId, ResourceId};
use crate::trace::{Region, Trace, WaveId};

/// A stride along x or through a loop is taken for a row only if it is at least this long.
const MIN_STRIDE: usize = 4;

/// How the kernel of a pass uses a region, through each of its declarations.
pub fn usages(trace: &Trace, pass: PassId, region: Region) -> impl Iterator<Item = Usage> {
    let variables = trace.debug_info(pass).variables();
    variables.filter(move |&(id, _)| trace.region(pass, id) == Some(region)).map(|(_, variable)| variable.usage)
}

pub fn is_written_in(trace: &Trace, pass: PassId, region: Region) -> bool {
    let has_run = trace.passes[pass].workgroup_count() > 0;
    has_run && usages(trace, pass, region).any(|usage| usage.written || usage.atomic)
}

/// Whether a region is a texture that kernels write, or a buffer that they write and never read.
pub fn is_result(trace: &Trace, region: Region) -> bool {
    let Region::Buffer(buffer) = region else { return false };
    let mut all_usages = (0..trace.passes.len()).flat_map(|pass| usages(trace, PassId::new(pass), region));
    let resource = &trace.resources[buffer];
    resource.is_output && (resource.texture().is_some() || all_usages.all(|usage| !usage.read && !usage.atomic))
}

/// The number of elements in a row of a table, if its type or the work of a pass suggests one.
pub fn natural_width(trace: &Trace, pass: PassId, table: &Table) -> Option<usize> {
    if !table.is_flat() {
        return table.declared_width();
    }
    let [threads_x, threads_y, _] = trace.debug_info(pass).workgroup_size.map(|size| size as usize);
    let [workgroups_x, workgroups_y, _] = trace.passes[pass].workgroups.map(|count| count as usize);
    let is_buffer = matches!(table.region, Region::Buffer(_));

    let mut candidates = Vec::new();
    if threads_y > 1 && threads_x > 1 {
        candidates = recorded_strides(trace, pass, table, threads_x);
        candidates.push(if is_buffer { threads_x * workgroups_x } else { threads_x });
    } else if workgroups_y > 1 && is_buffer {
        candidates.push(table.len / (workgroups_y * threads_y));
    }
    candidates.into_iter().find(|&width| 1 < width && width < table.len && table.len.is_multiple_of(width))
}

/// How far the accesses to a table are from that of thread 0: those of the next thread along y, and then those of the
/// next along x and of the next round of a loop.
fn recorded_strides(trace: &Trace, pass: PassId, table: &Table, threads_x: usize) -> Vec<usize> {
    let Some(wave) = trace.steps.waves.iter().position(|wave| wave.pass == pass) else { return Vec::new() };
    let mut along_y = Vec::new();
    let mut others = Vec::new();
    for (index, site) in trace.debug_info(pass).sites.iter().enumerate() {
        if site.kind.access().and_then(|access| trace.region(pass, access.variable)) != Some(table.region) {
            continue;
        }
        let element = |thread, nth| accessed_element(trace, table, WaveId::new(wave), SiteId::new(index), thread, nth);
        let Some(first) = element(0, 0) else { continue };
        along_y.extend(element(threads_x, 0).map(|other| other.abs_diff(first)));
        others.extend([element(1, 0), element(0, 1)].into_iter().flatten().map(|other| other.abs_diff(first)));
    }
    others.retain(|&stride| stride >= threads_x.max(MIN_STRIDE));
    [along_y, others].concat()
}

/// The element that a thread of a wave's workgroup accesses in the `nth` run of a site.
fn accessed_element(
    trace: &Trace,
    table: &Table,
    wave: WaveId,
    site: SiteId,
    thread: usize,
    nth: usize,
) -> Option<usize> {
    for id in trace.workgroup_waves(wave) {
        let wave = &trace.steps.waves[id];
        if let Some(lane) = wave.lanes.lanes().find(|&lane| wave.thread(lane) == Some(thread as u32)) {
            let step = trace.step(*trace.runs(id, site).get(nth)?);
            return Some(table.slot_at(trace.address(&step, lane)?)?.element);
        }
    }
    None
}

/// The workgroup that wrote a byte of a buffer before a pass, if the workgroups divide it into equal tiles.
pub fn likely_writer(trace: &Trace, buffer: ResourceId, offset: u32, before: PassId) -> Option<u32> {
    let region = Region::Buffer(buffer);
    let pass = (0..before.index()).rev().map(PassId::new).find(|&pass| is_written_in(trace, pass, region))?;
    let tables = Table::all_of(region, &trace.region_info(pass, region));
    let (table, slot) = tables.iter().find_map(|table| Some((table, table.slot_at(offset)?)))?;

    let [threads_x, threads_y, _] = trace.debug_info(pass).workgroup_size;
    let [workgroups_x, workgroups_y, _] = trace.passes[pass].workgroups;
    if workgroups_y == 1 {
        return Some(tile_of(slot.element, table.len, workgroups_x, threads_x));
    }
    let width = natural_width(trace, pass, table)?;
    let x = tile_of(slot.element % width, width, workgroups_x, threads_x);
    let y = tile_of(slot.element / width, table.len / width, workgroups_y, threads_y);
    Some(y * workgroups_x + x)
}

/// Which of some workgroups has an index, if they share `len` of them in order. Only the last may be partly idle.
fn tile_of(index: usize, len: usize, workgroups: u32, threads: u32) -> u32 {
    let mut tile = len.div_ceil(workgroups.max(1) as usize);
    if 2 * tile > threads as usize {
        tile = tile.next_multiple_of(threads as usize);
    }
    (index / tile) as u32
}
