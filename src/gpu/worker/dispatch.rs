//! Runs one dispatch on an open device.

use wgpu::{BufferUsages, ComputePipeline};

use super::device::Device;
use crate::gpu::Feature;
use crate::gpu::build::ENTRY;
use crate::gpu::protocol::{Blob, Dispatch};

/// More pipelines than this mean that a source is being edited, and the old ones are of no use.
const KEPT_PIPELINES: usize = 64;

pub struct Ran {
    /// The shortest time on the device.
    pub seconds: Option<f64>,
    pub buffers: Vec<wgpu::Buffer>,
    /// Of those that were asked for.
    pub views: Vec<Option<wgpu::BufferView>>,
}

impl Device {
    #[allow(unsafe_code, reason = "wgpu calls a module unsafe when it adds no checks of its own")]
    fn module(&self, job: &Dispatch) -> wgpu::ShaderModule {
        if !self.abilities.has(Feature::Passthrough) {
            let descriptor = wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::SpirV(job.spirv.as_slice().into()),
            };
            return self.device.create_shader_module(descriptor);
        }
        let [x, y, z] = job.workgroup_size;
        let entry_points =
            vec![wgpu::PassthroughShaderEntryPoint { name: ENTRY.into(), workgroup_size: (x, y, z) }].into();
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            spirv: Some(job.spirv.as_slice().into()),
            entry_points,
            ..Default::default()
        };
        // SAFETY: `gpu::build` wrote the module, and keeps every index in bounds. Should the driver crash on it all
        // the same, only this child process is lost.
        unsafe { self.device.create_shader_module_passthrough(descriptor) }
    }

    fn pipeline(&mut self, job: &Dispatch) -> Result<ComputePipeline, String> {
        if let Some(pipeline) = self.pipelines.get(&job.spirv) {
            return Ok(pipeline.clone());
        }
        let ty = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: false },
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let entry = |binding: usize| wgpu::BindGroupLayoutEntry {
            binding: binding as u32,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty,
            count: None,
        };
        let entries: Vec<_> = (0..job.bindings.len()).map(entry).collect();
        let group =
            self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&group)],
            ..Default::default()
        });
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module: &self.module(job),
            entry_point: Some(ENTRY),
            compilation_options: Default::default(),
            cache: None,
        });
        self.check()?;
        if self.pipelines.len() == KEPT_PIPELINES {
            self.pipelines.clear();
        }
        self.pipelines.insert(job.spirv.clone(), pipeline.clone());
        Ok(pipeline)
    }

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

    pub fn run(&mut self, job: &Dispatch, contents: &[Blob]) -> Result<Ran, String> {
        let pipeline = self.pipeline(job)?;
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffers: Vec<wgpu::Buffer> = job
            .buffers
            .iter()
            .map(|allocation| self.buffer(allocation.size.max(4).next_multiple_of(16), usage))
            .collect();
        let entry = |(binding, &buffer): (usize, &usize)| wgpu::BindGroupEntry {
            binding: binding as u32,
            resource: buffers[buffer].as_entire_binding(),
        };
        let entries: Vec<_> = job.bindings.iter().enumerate().map(entry).collect();
        self.check()?;
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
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
            pass.set_bind_group(0, &group, &[]);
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
