//! Runs one dispatch on an open device, and reads back the buffers that were asked for.

use std::num::NonZero;

use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline};

use super::device::{Device, StagingBuffer};
use crate::protocol::{Blob, Failure, Submission};

/// The size of every buffer is a multiple of this, and never zero.
const BUFFER_GRANULARITY: u64 = 16;

/// A run is timed from a timestamp at its start to one at its end.
const TIMESTAMPS_PER_RUN: u32 = 2;
const SECONDS_PER_NANOSECOND: f64 = 1e-9;

/// A dispatch that has run.
pub struct Finished {
    /// The time of the fastest run, if the runs were timed.
    pub gpu_seconds: Option<f64>,
    pub buffers: Vec<Buffer>,
    /// For each buffer, its final contents if they were asked for.
    pub contents: Vec<Option<wgpu::BufferView>>,
}

/// Runs a submission as often as it asks, each time from the same initial `contents`.
pub fn run(
    device: &Device,
    pipeline: &ComputePipeline,
    submission: &Submission,
    contents: &[Blob],
) -> Result<Finished, Failure> {
    let buffers = create_buffers(device, submission);
    device.check_errors()?;
    let bind_groups = create_bind_groups(device, pipeline, submission, &buffers);
    device.check_errors()?;
    let timer = Timer::new(device, submission.repeats);

    for repeat in 0..submission.repeats {
        for (buffer, words) in buffers.iter().zip(contents) {
            if !words.is_empty() {
                device.queue.write_buffer(buffer, 0, bytemuck::cast_slice(words));
            }
        }
        let mut encoder = device.create_encoder();
        let timestamp_writes = timer.as_ref().map(|timer| timer.timestamp_writes(repeat));
        let pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        encode_dispatch(pass, pipeline, &bind_groups, submission);
        device.queue.submit([encoder.finish()]);
    }

    let mut encoder = device.create_encoder();
    let mut copies = Vec::new();
    for (allocation, buffer) in submission.buffers.iter().zip(&buffers) {
        copies.push(allocation.read_back.then(|| StagingBuffer::copy_of(device, &mut encoder, buffer)));
    }
    let timestamps = timer.map(|timer| timer.resolve(device, &mut encoder));
    device.submit_and_wait(encoder)?;

    let mut contents = Vec::new();
    for copy in &copies {
        contents.push(copy.as_ref().map(StagingBuffer::view).transpose()?);
    }
    let gpu_seconds = match timestamps {
        Some(timestamps) => fastest_run_seconds(device, &timestamps.view()?),
        None => None,
    };
    Ok(Finished { gpu_seconds, buffers, contents })
}

fn create_buffers(device: &Device, submission: &Submission) -> Vec<Buffer> {
    let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    let sizes = submission.buffers.iter().map(|allocation| allocation.bytes.max(1));
    sizes.map(|size| device.create_buffer(size.next_multiple_of(BUFFER_GRANULARITY), usage)).collect()
}

/// Creates a bind group for each descriptor set, in order.
fn create_bind_groups(
    device: &Device,
    pipeline: &ComputePipeline,
    submission: &Submission,
    buffers: &[Buffer],
) -> Vec<BindGroup> {
    let mut groups = Vec::new();
    for set in 0..submission.pipeline.set_count() {
        let mut entries = Vec::new();
        for (slot, range) in submission.pipeline.slots.iter().zip(&submission.bindings) {
            if slot.descriptor.set == set {
                let size = NonZero::new(range.bytes);
                let binding = wgpu::BufferBinding { buffer: &buffers[range.buffer], offset: 0, size };
                let resource = wgpu::BindingResource::Buffer(binding);
                entries.push(wgpu::BindGroupEntry { binding: slot.descriptor.binding, resource });
            }
        }
        let layout = &pipeline.get_bind_group_layout(set);
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
        groups.push(device.raw.create_bind_group(&descriptor));
    }
    groups
}

/// Fills a compute pass with the dispatch, and ends it.
fn encode_dispatch(
    mut pass: wgpu::ComputePass,
    pipeline: &ComputePipeline,
    bind_groups: &[BindGroup],
    submission: &Submission,
) {
    pass.set_pipeline(pipeline);
    for (set, group) in (0..).zip(bind_groups) {
        pass.set_bind_group(set, group, &[]);
    }
    if !submission.push_constants.is_empty() {
        pass.set_immediates(0, &submission.push_constants);
    }
    let [x, y, z] = submission.workgroups;
    pass.dispatch_workgroups(x, y, z);
}

/// The timestamps of all runs of a dispatch.
struct Timer {
    queries: wgpu::QuerySet,
    count: u32,
}

impl Timer {
    /// There is no timer for a single run, or on a device without timestamps.
    fn new(device: &Device, runs: u32) -> Option<Self> {
        if runs <= 1 || !device.raw.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return None;
        }
        let count = runs * TIMESTAMPS_PER_RUN;
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
        Some(Self { queries: device.raw.create_query_set(&descriptor), count })
    }

    fn timestamp_writes(&self, run: u32) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(run * TIMESTAMPS_PER_RUN),
            end_of_pass_write_index: Some(run * TIMESTAMPS_PER_RUN + 1),
        }
    }

    /// A buffer that will hold the timestamps once the encoder's work is done.
    fn resolve(&self, device: &Device, encoder: &mut wgpu::CommandEncoder) -> StagingBuffer {
        let size = u64::from(self.count * wgpu::QUERY_SIZE);
        let resolved = device.create_buffer(size, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        encoder.resolve_query_set(&self.queries, 0..self.count, &resolved, 0);
        StagingBuffer::copy_of(device, encoder, &resolved)
    }
}

fn fastest_run_seconds(device: &Device, timestamps: &[u8]) -> Option<f64> {
    let runs: Vec<[u64; TIMESTAMPS_PER_RUN as usize]> = bytemuck::pod_collect_to_vec(timestamps);
    let ticks = runs.iter().map(|[start, end]| end.wrapping_sub(*start)).min()?;
    let nanoseconds_per_tick = f64::from(device.queue.get_timestamp_period());
    Some(ticks as f64 * nanoseconds_per_tick * SECONDS_PER_NANOSECOND)
}
