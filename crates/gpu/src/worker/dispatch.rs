//! Runs one dispatch on an open device, and reads back the buffers that were asked for.

use wgpu::{BindGroup, Buffer, BufferUsages, ComputePipeline};

use super::device::{Device, StagingBuffer};
use super::resources::Resources;
use super::textures::Transfer;
use crate::protocol::{Blob, Failure, Submission};
use crate::relocation::Relocation;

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
    pub relocations: Vec<Relocation>,
}

/// Runs a submission as often as it asks, each time from the same initial `contents`.
pub fn run(
    device: &Device,
    pipeline: &ComputePipeline,
    submission: &Submission,
    contents: &[Blob],
) -> Result<Finished, Failure> {
    let resources = Resources::create(device, submission)?;
    let bind_groups = resources.bind_groups(device, pipeline);
    let push_constants = resources.with_device_addresses(&submission.push_constants);
    device.check_errors()?;
    let timer = Timer::new(device, submission.repeats);

    for repeat in 0..submission.repeats {
        let mut encoder = device.create_encoder();
        resources.upload(device, &mut encoder, contents);
        let timestamp_writes = timer.as_ref().map(|timer| timer.timestamp_writes(repeat));
        let pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        encode_dispatch(pass, pipeline, &bind_groups, &push_constants, submission.workgroups);
        device.queue.submit([encoder.finish()]);
    }

    let mut encoder = device.create_encoder();
    resources.copy_textures(&mut encoder, Transfer::ToBuffer);
    let Resources { buffers, relocations, .. } = resources;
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
    Ok(Finished { gpu_seconds, buffers, contents, relocations })
}

/// Fills a compute pass with the dispatch, and ends it.
fn encode_dispatch(
    mut pass: wgpu::ComputePass,
    pipeline: &ComputePipeline,
    bind_groups: &[BindGroup],
    push_constants: &[u32],
    [x, y, z]: [u32; 3],
) {
    pass.set_pipeline(pipeline);
    for (set, group) in (0..).zip(bind_groups) {
        pass.set_bind_group(set, group, &[]);
    }
    if !push_constants.is_empty() {
        pass.set_immediates(0, bytemuck::cast_slice(push_constants));
    }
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
