//! Runs one dispatch on an open device.

use std::num::NonZero;

use wgpu::BufferUsages;

use super::device::Device;
use crate::protocol::{Blob, Submission};

pub struct Ran {
    /// The shortest time on the device.
    pub seconds: Option<f64>,
    pub buffers: Vec<wgpu::Buffer>,
    /// Of those that were asked for.
    pub views: Vec<Option<wgpu::BufferView>>,
}

impl Device {
    pub fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// A buffer that will hold a copy of `source`, mapped, once the encoder's work is done.
    fn read_back(&self, encoder: &mut wgpu::CommandEncoder, source: &wgpu::Buffer) -> wgpu::Buffer {
        let copy = self.buffer(source.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        encoder.copy_buffer_to_buffer(source, 0, &copy, 0, source.size());
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., drop);
        copy
    }

    /// Submits the encoder's work, and waits for it.
    pub fn finish(&self, encoder: wgpu::CommandEncoder) -> Result<(), String> {
        self.queue.submit([encoder.finish()]);
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check()?;
        waited.map(drop).map_err(|cause| format!("the device was lost: {cause}"))
    }

    pub fn view(mapped: &wgpu::Buffer) -> Result<wgpu::BufferView, String> {
        mapped.get_mapped_range(..).map_err(|cause| format!("the device was lost: {cause}"))
    }

    /// Each with the number of its set.
    fn bind_groups(
        &self,
        job: &Submission,
        pipeline: &wgpu::ComputePipeline,
        buffers: &[wgpu::Buffer],
    ) -> Vec<(u32, wgpu::BindGroup)> {
        let mut groups = Vec::new();
        for set in 0..job.pipeline.set_count() {
            let mut entries = Vec::new();
            for (slot, bound) in job.pipeline.slots.iter().zip(&job.bindings) {
                if slot.descriptor.set == set {
                    let size = NonZero::new(bound.bytes);
                    let range = wgpu::BufferBinding { buffer: &buffers[bound.buffer], offset: 0, size };
                    let resource = wgpu::BindingResource::Buffer(range);
                    entries.push(wgpu::BindGroupEntry { binding: slot.descriptor.binding, resource });
                }
            }
            let layout = &pipeline.get_bind_group_layout(set);
            let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
            groups.push((set, self.device.create_bind_group(&descriptor)));
        }
        groups
    }

    pub fn run(&mut self, job: &Submission, contents: &[Blob]) -> Result<Ran, String> {
        let pipeline = self.pipeline(&job.pipeline)?;
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffers: Vec<wgpu::Buffer> = job
            .buffers
            .iter()
            .map(|allocation| self.buffer(allocation.size.max(4).next_multiple_of(16), usage))
            .collect();
        self.check()?;
        let groups = self.bind_groups(job, &pipeline, &buffers);
        self.check()?;
        let timed = job.repeats > 1 && self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let clock = timed.then(|| {
            self.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: job.repeats * 2,
            })
        });

        for repeat in 0..job.repeats {
            for (buffer, words) in buffers.iter().zip(contents).filter(|(_, words)| !words.is_empty()) {
                self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(words));
            }
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let timestamp_writes = clock.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(repeat * 2),
                end_of_pass_write_index: Some(repeat * 2 + 1),
            });
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            pass.set_pipeline(&pipeline);
            for (set, group) in &groups {
                pass.set_bind_group(*set, group, &[]);
            }
            if !job.push_constants.is_empty() {
                pass.set_immediates(0, &job.push_constants);
            }
            pass.dispatch_workgroups(job.workgroups[0], job.workgroups[1], job.workgroups[2]);
            drop(pass);
            self.queue.submit([encoder.finish()]);
        }

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let copies: Vec<_> = job
            .buffers
            .iter()
            .zip(&buffers)
            .map(|(wish, buffer)| wish.read_back.then(|| self.read_back(&mut encoder, buffer)))
            .collect();
        let times = clock.map(|clock| {
            let resolved =
                self.buffer(u64::from(job.repeats) * 16, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
            encoder.resolve_query_set(&clock, 0..job.repeats * 2, &resolved, 0);
            self.read_back(&mut encoder, &resolved)
        });
        self.finish(encoder)?;
        let view = |copy: Option<wgpu::Buffer>| copy.as_ref().map(Self::view).transpose();
        let ticks = view(times)?.and_then(|times| {
            bytemuck::pod_collect_to_vec::<u8, [u64; 2]>(&times)
                .iter()
                .map(|[start, end]| end.wrapping_sub(*start))
                .min()
        });
        let seconds = ticks.map(|ticks| ticks as f64 * f64::from(self.queue.get_timestamp_period()) * 1e-9);
        Ok(Ran { seconds, views: copies.into_iter().map(view).collect::<Result<_, _>>()?, buffers })
    }
}
