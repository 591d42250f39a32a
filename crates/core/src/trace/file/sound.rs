//! Checks every index and size in a trace that was read, so that all other code can trust them.

use crate::base::limits;
use crate::kernel::{Access, DebugInfo, Group, Location, Role, Shuffle, Site, SiteKind, Space, WaveOp};
use crate::scenario::Shift;
use crate::trace::Trace;
use crate::values::lanes::{LaneMask, MAX_LANES};
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

fn scalar_is_sound(scalar: Scalar) -> bool {
    [8, 16, 32, 64].contains(&scalar.bits) && (scalar.kind, scalar.bits) != (ScalarKind::Float, 8)
}

fn layout_is_sound(layout: &Layout) -> bool {
    let parts_are = match layout {
        Layout::Scalar(scalar) => scalar_is_sound(*scalar),
        Layout::List(list) => {
            let apart =
                list.kind != crate::values::layout::ListKind::Array || u64::from(list.stride) >= list.element.size();
            let short = list.kind == crate::values::layout::ListKind::Array || matches!(list.len, Some(2..=4));
            layout_is_sound(&list.element)
                && (1..1 << 31).contains(&list.stride)
                && list.len != Some(0)
                && apart
                && short
                && list.element.tail().is_none()
        }
        Layout::Struct { fields, .. } => {
            fields.iter().all(|field| field.offset < 1 << 30 && layout_is_sound(&field.layout))
        }
    };
    parts_are && layout.size() <= 1 << 31
}

fn fits_registers(layout: &Layout, max_words: u32) -> bool {
    let in_place = |(offset, scalar): &(u32, Scalar)| offset / 4 + scalar.words() <= layout.words();
    layout_is_sound(layout)
        && layout.tail().is_none()
        && layout.words() <= max_words
        && layout.leaves(0).iter().all(in_place)
}

/// Its offset, bounds and shape must be what its path gives.
fn access_is_sound(debug_info: &DebugInfo, access: &Access) -> Option<()> {
    let (mut layout, mut offset, mut bounds) =
        (&debug_info.variables.get(access.variable.index())?.layout, 0u32, access.bounds.iter());
    for part in &access.path {
        if part.is_none() {
            let (Layout::List(list), bound) = (&**layout, bounds.next()?) else { return None };
            ((bound.len, bound.stride) == (list.len, list.stride)).then_some(())?;
        }
        let (start, inner) = layout.part(part.unwrap_or(0))?;
        (offset, layout) = (offset.checked_add(start)?, inner);
    }
    (offset == access.offset
        && *layout == access.layout
        && bounds.next().is_none()
        && u64::from(layout.words()) * 4 <= limits::VARIABLE_BYTES)
        .then_some(())
}

fn site_is_sound(debug_info: &DebugInfo, site: &Site) -> bool {
    let mut words = 0;
    let columns_are = site.columns.iter().all(|column| {
        let sound = column.word == words && fits_registers(&column.layout, limits::RECORDED_WORDS);
        words += if sound { column.layout.words() } else { 0 };
        sound && (column.role == Role::Value || column.layout.components().is_some())
    });
    let indices =
        site.columns.iter().take_while(|column| column.role == Role::Index && column.layout.words() == 1).count();
    let kind_is = match &site.kind {
        SiteKind::Call(frame) => frame.index() < debug_info.frames.len(),
        SiteKind::Wave(
            WaveOp::Arithmetic(_, _, Group::Cluster(size)) | WaveOp::Shuffle(Shuffle::Rotate { cluster: Some(size) }),
        ) => size.is_power_of_two() && *size as usize <= MAX_LANES,
        kind => kind
            .access()
            .is_none_or(|access| access_is_sound(debug_info, access).is_some() && access.bounds.len() == indices),
    };
    let feeds_are = site.feeds.iter().flat_map(|feed| &feed.sites).all(|site| site.index() < debug_info.sites.len());
    columns_are && kind_is && feeds_are && site.frame.index() < debug_info.frames.len()
}

fn outline_is_sound(debug_info: &DebugInfo) -> bool {
    let placed = |at: Location| at.file.index() < debug_info.files.len();
    let threads = debug_info.workgroup_size.iter().fold(1u32, |product, side| product.saturating_mul(*side));
    let variables_are = debug_info.variables.iter().all(|variable| {
        let small = variable.space == Space::Buffer
            || variable.layout.size() <= limits::VARIABLE_BYTES && variable.layout.tail().is_none();
        layout_is_sound(&variable.layout)
            && small
            && variable.frame.is_none_or(|frame| frame.index() < debug_info.frames.len())
    });
    (1..=limits::THREADS_PER_WORKGROUP).contains(&threads)
        && !debug_info.files.is_empty()
        && variables_are
        && debug_info.dataflow.is_well_formed(debug_info, scalar_is_sound)
        && debug_info
            .frames
            .iter()
            .enumerate()
            .all(|(index, frame)| frame.caller.is_none_or(|(caller, at)| caller.index() < index && placed(at)))
        && debug_info.loops.iter().all(|found| placed(found.at) && found.sites.end.index() <= debug_info.sites.len())
        && debug_info.sites.iter().all(|site| placed(site.at) && site_is_sound(debug_info, site))
}

fn scenario_is_sound(trace: &Trace) -> bool {
    let known = |buffer: crate::scenario::ResourceId| buffer.index() < trace.buffers.len();
    let buffers_are = trace.buffers.iter().zip(&trace.history).all(|(buffer, history)| {
        let size = history.first().map(|(_, bytes)| bytes.len());
        layout_is_sound(&buffer.layout)
            && size.is_some_and(|size| {
                buffer.layout.size() <= size as u64 && history.iter().all(|(_, bytes)| bytes.len() == size)
            })
    });
    let passes_are = trace.passes.iter().all(|pass| {
        let variables = trace.kernels.get(pass.kernel).map(|debug_info| debug_info.variables.len());
        let count: u64 = pass.workgroups.iter().fold(1, |count, side| count.saturating_mul((*side).into()));
        (1..=limits::WORKGROUPS).contains(&count)
            && variables.is_some_and(|variables| {
                pass.bindings.iter().all(|(variable, buffer)| variable.index() < variables && known(*buffer))
            })
    });
    let radix_is = trace.about.radix.iter().all(|radix| {
        let shift_is = match radix.shift {
            Shift::Fixed(_) => true,
            Shift::Field { buffer, scalar, .. } => known(buffer) && scalar_is_sound(scalar),
        };
        shift_is
            && radix.keys.iter().all(|keys| known(*keys))
            && scalar_is_sound(radix.key)
            && (1..=8).contains(&radix.bits)
            && radix.key_offset < 1 << 30
    });
    let moments = trace.findings.iter().flat_map(|finding| &finding.witnesses).filter_map(|witness| witness.moment);
    buffers_are
        && passes_are
        && radix_is
        && !trace.passes.is_empty()
        && trace.verdict.mismatches.iter().all(|mismatch| known(mismatch.buffer))
        && moments.into_iter().all(|moment| moment.pass.index() < trace.passes.len())
}

/// Where each step's words start, if all is sound.
pub fn check(trace: &Trace) -> Option<Vec<usize>> {
    let (steps, wave_size) = (&trace.steps, trace.machine.wave_size);
    let within = |lanes: LaneMask, outer: LaneMask| !lanes.is_empty() && (lanes & !outer).is_empty();
    let waves_are = || {
        steps.waves.iter().all(|wave| {
            wave.pass.index() < trace.passes.len()
                && within(wave.lanes, LaneMask::first(wave_size))
                && wave.threads.len() == wave.lanes.count() as usize
                && wave.threads.iter().all(|thread| u32::from(*thread) < trace.debug_info(wave.pass).threads())
        })
    };
    let sound = wave_size.is_power_of_two()
        && wave_size as usize <= MAX_LANES
        && trace.kernels.iter().all(|debug_info| outline_is_sound(debug_info))
        && scenario_is_sound(trace)
        && waves_are()
        && [steps.wave.len(), steps.active.len()] == [steps.len(); 2]
        && steps.undefined.is_sorted_by_key(|mark| mark.step);
    sound.then_some(())?;
    let widths: Vec<Vec<u32>> =
        trace.kernels.iter().map(|debug_info| debug_info.sites.iter().map(Site::words).collect()).collect();
    let (mut starts, mut end, mut pass) = (Vec::with_capacity(steps.len()), 0, crate::scenario::PassId(0));
    for ((site, wave), &active) in steps.site.iter().zip(&steps.wave).zip(&steps.active) {
        let wave = steps.waves.get(wave.index()).filter(|wave| wave.pass >= pass && within(active, wave.lanes))?;
        pass = wave.pass;
        starts.push(end);
        end += (widths[trace.passes[pass].kernel].get(site.index())? * active.count()) as usize;
    }
    (end == steps.words.len()).then_some(starts)
}
