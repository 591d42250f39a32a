//! Checks every index and size in a trace that was read, so that all other code can trust them.

use crate::kernel::{Access, Group, Location, Outline, Role, Shuffle, Site, SiteKind, Space, WaveOp};
use crate::lanes::{LaneMask, MAX_LANES};
use crate::limits;
use crate::scalar::{Scalar, ScalarKind};
use crate::scenario::Shift;
use crate::shape::Shape;
use crate::trace::Trace;

fn scalar_is_sound(scalar: Scalar) -> bool {
    [8, 16, 32, 64].contains(&scalar.bits) && (scalar.kind, scalar.bits) != (ScalarKind::Float, 8)
}

fn shape_is_sound(shape: &Shape) -> bool {
    let parts_are = match shape {
        Shape::Scalar(scalar) => scalar_is_sound(*scalar),
        Shape::List(list) => {
            let apart = list.kind != crate::shape::ListKind::Array || u64::from(list.stride) >= list.element.size();
            let short = list.kind == crate::shape::ListKind::Array || matches!(list.len, Some(2..=4));
            shape_is_sound(&list.element)
                && (1..1 << 31).contains(&list.stride)
                && list.len != Some(0)
                && apart
                && short
                && list.element.tail().is_none()
        }
        Shape::Struct { fields, .. } => {
            fields.iter().all(|field| field.offset < 1 << 30 && shape_is_sound(&field.shape))
        }
    };
    parts_are && shape.size() <= 1 << 31
}

fn fits_registers(shape: &Shape, most_words: u32) -> bool {
    let in_place = |(offset, scalar): &(u32, Scalar)| offset / 4 + scalar.words() <= shape.words();
    shape_is_sound(shape)
        && shape.tail().is_none()
        && shape.words() <= most_words
        && shape.leaves(0).iter().all(in_place)
}

/// Its offset, bounds and shape must be what its path gives.
fn access_is_sound(outline: &Outline, access: &Access) -> Option<()> {
    let (mut shape, mut offset, mut bounds) =
        (&outline.variables.get(access.variable.index())?.shape, 0u32, access.bounds.iter());
    for part in &access.path {
        if part.is_none() {
            let (Shape::List(list), bound) = (&**shape, bounds.next()?) else { return None };
            ((bound.len, bound.stride) == (list.len, list.stride)).then_some(())?;
        }
        let (start, inner) = shape.part(part.unwrap_or(0))?;
        (offset, shape) = (offset.checked_add(start)?, inner);
    }
    (offset == access.offset
        && *shape == access.shape
        && bounds.next().is_none()
        && u64::from(shape.words()) * 4 <= limits::VARIABLE_BYTES)
        .then_some(())
}

fn site_is_sound(outline: &Outline, site: &Site) -> bool {
    let mut words = 0;
    let columns_are = site.columns.iter().all(|column| {
        let sound = column.word == words && fits_registers(&column.shape, limits::RECORDED_WORDS);
        words += if sound { column.shape.words() } else { 0 };
        sound && (column.role == Role::Value || column.shape.components().is_some())
    });
    let indices =
        site.columns.iter().take_while(|column| column.role == Role::Index && column.shape.words() == 1).count();
    let kind_is = match &site.kind {
        SiteKind::Call(frame) => frame.index() < outline.frames.len(),
        SiteKind::Wave(
            WaveOp::Arithmetic(_, _, Group::Cluster(size)) | WaveOp::Shuffle(Shuffle::Rotate { cluster: Some(size) }),
        ) => size.is_power_of_two() && *size as usize <= MAX_LANES,
        kind => kind
            .access()
            .is_none_or(|access| access_is_sound(outline, access).is_some() && access.bounds.len() == indices),
    };
    let feeds_are = site.feeds.iter().flat_map(|feed| &feed.sites).all(|site| site.index() < outline.sites.len());
    columns_are && kind_is && feeds_are && site.frame.index() < outline.frames.len()
}

fn outline_is_sound(outline: &Outline) -> bool {
    let placed = |at: Location| at.file.index() < outline.files.len();
    let threads = outline.workgroup_size.iter().fold(1u32, |product, side| product.saturating_mul(*side));
    let variables_are = outline.variables.iter().all(|variable| {
        let small = variable.space == Space::Buffer
            || variable.shape.size() <= limits::VARIABLE_BYTES && variable.shape.tail().is_none();
        shape_is_sound(&variable.shape)
            && small
            && variable.frame.is_none_or(|frame| frame.index() < outline.frames.len())
    });
    (1..=limits::THREADS_PER_WORKGROUP).contains(&threads)
        && !outline.files.is_empty()
        && variables_are
        && outline.dataflow.is_well_formed(outline, scalar_is_sound)
        && outline
            .frames
            .iter()
            .enumerate()
            .all(|(index, frame)| frame.caller.is_none_or(|(caller, at)| caller.index() < index && placed(at)))
        && outline.loops.iter().all(|found| placed(found.at) && found.sites.end.index() <= outline.sites.len())
        && outline.sites.iter().all(|site| placed(site.at) && site_is_sound(outline, site))
}

fn scenario_is_sound(trace: &Trace) -> bool {
    let known = |buffer: crate::scenario::BufferId| buffer.index() < trace.buffers.len();
    let buffers_are = trace.buffers.iter().zip(&trace.history).all(|(buffer, history)| {
        let size = history.first().map(|(_, bytes)| bytes.len());
        shape_is_sound(&buffer.shape)
            && size.is_some_and(|size| {
                buffer.shape.size() <= size as u64 && history.iter().all(|(_, bytes)| bytes.len() == size)
            })
    });
    let passes_are = trace.passes.iter().all(|pass| {
        let variables = trace.kernels.get(pass.kernel).map(|outline| outline.variables.len());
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
        && moments.into_iter().all(|moment| (moment.pass as usize) < trace.passes.len())
}

/// Where each step's words start, if all is sound.
pub fn check(trace: &Trace) -> Option<Vec<usize>> {
    let (steps, wave_size) = (&trace.steps, trace.machine.wave_size);
    let within = |lanes: LaneMask, outer: LaneMask| !lanes.is_empty() && (lanes & !outer).is_empty();
    let waves_are = || {
        steps.waves.iter().all(|wave| {
            (wave.pass as usize) < trace.passes.len()
                && within(wave.lanes, LaneMask::first(wave_size))
                && wave.threads.len() == wave.lanes.count() as usize
                && wave.threads.iter().all(|thread| u32::from(*thread) < trace.outline(wave.pass).threads())
        })
    };
    let sound = wave_size.is_power_of_two()
        && wave_size as usize <= MAX_LANES
        && trace.kernels.iter().all(|outline| outline_is_sound(outline))
        && scenario_is_sound(trace)
        && waves_are()
        && [steps.wave.len(), steps.active.len()] == [steps.len(); 2]
        && steps.undefined.is_sorted_by_key(|mark| mark.step);
    sound.then_some(())?;
    let widths: Vec<Vec<u32>> =
        trace.kernels.iter().map(|outline| outline.sites.iter().map(Site::words).collect()).collect();
    let (mut starts, mut end, mut pass) = (Vec::with_capacity(steps.len()), 0, 0);
    for ((site, wave), &active) in steps.site.iter().zip(&steps.wave).zip(&steps.active) {
        let wave = steps.waves.get(wave.index()).filter(|wave| wave.pass >= pass && within(active, wave.lanes))?;
        pass = wave.pass;
        starts.push(end);
        end += (widths[trace.passes[pass as usize].kernel].get(site.index())? * active.count()) as usize;
    }
    (end == steps.words.len()).then_some(starts)
}
