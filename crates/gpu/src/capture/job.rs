//! Turns a pass and a module into a request for the worker, and takes the reply apart.

use std::borrow::Cow;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::kernel::{BindingKind, Descriptor, device_address};
use lanescope_core::scenario::{Dispatch, ResourceId};
use lanescope_core::texture::Texture;
use lanescope_core::trace::Steps;

use super::capacity::Capacities;
use crate::build::{ENTRY_POINT_NAME, Rewritten};
use crate::control::{self, StreamHeader};
use crate::packing;
use crate::process::{WorkerProcess, unexpected_reply};
use crate::protocol::{
    Allocation, AllocationKind, Blob, BufferRange, Code, Message, Pipeline, Reply, Request, Slot, Submission,
};
use crate::record::{self, BAND_THREADS, CHUNK_BYTES, Recording};
use crate::relocation::Relocation;
use crate::texture_rows;
use crate::untouched::Untouched;

/// The largest alignment of a struct, up to which wgpu may expect a buffer to be padded.
const MAX_STRUCT_ALIGNMENT: u64 = 16;

/// One dispatch that is ready to be sent.
pub struct Job<'d> {
    submission: Submission,
    /// The resources of the pass, sorted. They are the first buffers of the submission.
    resources: Vec<ResourceId>,
    /// The initial contents of the buffers, as far as they have any.
    contents: Vec<Cow<'d, [u8]>>,
    /// The initial contents of the control buffer, which follows those. It is empty for the user's own module.
    control: Vec<u32>,
}

/// What a dispatch gave back.
pub struct JobOutput {
    /// The resources that the pass may have changed, sorted.
    pub written: Vec<WrittenResource>,
    /// The final contents of the control buffer.
    pub control: Blob,
    pub steps: Steps,
    pub gpu_seconds: Option<f64>,
    /// How long it took to create the pipeline, if that was new.
    pub compile_seconds: Option<f64>,
    /// From the scenario's device addresses to those that `written` has.
    pub relocations: Vec<Relocation>,
}

pub struct WrittenResource {
    pub resource: ResourceId,
    pub contents: Blob,
}

impl WrittenResource {
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.contents)
    }
}

impl<'d> Job<'d> {
    /// A job that has a buffer for each resource of the pass, and nothing bound yet.
    fn new(dispatch: &'d Dispatch, pipeline: Pipeline) -> Self {
        let mut resources: Vec<ResourceId> = dispatch.pass().resources.iter().map(|bound| bound.resource).collect();
        resources.sort_unstable();
        resources.dedup();

        let contents: Vec<Cow<[u8]>> =
            resources.iter().map(|id| dispatch.contents[id.index()].as_slice().into()).collect();
        let allocation =
            |(&id, bytes): (&ResourceId, &Cow<[u8]>)| Allocation::buffer(bytes.len() as u64, dispatch.writes(id));
        let submission = Submission {
            pipeline,
            upcoming: None,
            workgroups: dispatch.pass().workgroups,
            buffers: resources.iter().zip(&contents).map(allocation).collect(),
            bindings: Vec::new(),
            push_constants: Vec::new(),
            repeats: 1,
            recording: None,
        };
        Self { submission, resources, contents, control: Vec::new() }
    }

    /// Has the worker compile a later job's pipeline meanwhile.
    pub fn followed_by(mut self, upcoming: Option<Pipeline>) -> Self {
        self.submission.upcoming = upcoming;
        self
    }

    /// The position of a resource among the buffers.
    fn buffer_of(&self, resource: ResourceId) -> usize {
        self.resources.partition_point(|&other| other < resource)
    }

    /// Makes a buffer that holds the contents of a texture carry it to a real one.
    fn make_texture(&mut self, buffer: usize, texture: Texture) -> BufferRange {
        let allocation = &mut self.submission.buffers[buffer];
        if let AllocationKind::Buffer = allocation.kind {
            self.contents[buffer] = texture_rows::to_rows(&texture, &self.contents[buffer]).into();
            allocation.bytes = self.contents[buffer].len() as u64;
            allocation.kind = AllocationKind::Texture(texture);
        }
        BufferRange { buffer, bytes: allocation.bytes }
    }

    /// Binds a resource to the next slot, with a size of `bytes`. If its buffer is smaller, it grows.
    fn bind_resource(&mut self, resource: ResourceId, bytes: u64) {
        let buffer = self.buffer_of(resource);
        let allocation = &mut self.submission.buffers[buffer];
        allocation.bytes = allocation.bytes.max(bytes);
        self.submission.bindings.push(Some(BufferRange { buffer, bytes }));
    }

    /// Binds a new buffer to the next slot.
    fn bind_new_buffer(&mut self, allocation: Allocation) {
        let buffer = self.submission.buffers.len();
        self.submission.bindings.push(Some(BufferRange { buffer, bytes: allocation.bytes }));
        self.submission.buffers.push(allocation);
    }

    /// A job for the user's own module.
    pub fn untouched(dispatch: &'d Dispatch, module: &Untouched) -> Self {
        let mut job = Self::new(dispatch, module.pipeline.clone());
        for (slot, contents) in module.pipeline.slots.iter().zip(&module.slot_contents) {
            let bytes = contents.bound_bytes(dispatch);
            match (slot.kind, contents.resource(dispatch)) {
                (BindingKind::Sampler(_), _) => job.submission.bindings.push(None),
                (BindingKind::Texture(binding), Some(resource)) => {
                    let range = job.make_texture(job.buffer_of(resource), binding.view.texture);
                    job.submission.bindings.push(Some(range));
                }
                (BindingKind::Addressed(_), Some(resource)) => {
                    let buffer = job.buffer_of(resource);
                    job.submission.buffers[buffer].kind = AllocationKind::Addressed(device_address(resource.index()));
                    job.bind_resource(resource, bytes);
                }
                (_, Some(resource)) => job.bind_resource(resource, bytes),
                (_, None) => job.bind_new_buffer(Allocation::buffer(bytes, false)),
            }
        }

        let mut push_constants = Vec::new();
        if let Some(variable) = module.push_constants
            && let Some(resource) = dispatch.pass().resource(variable)
        {
            push_constants = dispatch.contents[resource.index()].clone();
        }
        push_constants.resize(module.pipeline.push_constant_bytes as usize, 0);
        job.submission.push_constants = bytemuck::pod_collect_to_vec(&push_constants);
        job
    }

    /// A job for a rewritten module. `budget` is the number of loop iterations that each thread may run.
    pub fn rewritten(dispatch: &'d Dispatch, module: &Rewritten, budget: u32, capacities: &Capacities) -> Self {
        let debug_info = &dispatch.kernel().debug_info;
        let mut job = Self::new(dispatch, rewritten_pipeline(dispatch, module));
        job.control = vec![0; control::ARRAY_LENGTHS as usize];
        job.control[control::BUDGET as usize] = budget;
        job.control[control::FIRST_RECORDED as usize] = dispatch.recorded.start;
        job.control[control::RECORDED_COUNT as usize] = dispatch.recorded.len() as u32;

        for bound in &dispatch.pass().resources {
            let layout = &debug_info.variables[bound.variable].layout;
            let size = dispatch.contents[bound.resource.index()].len();
            job.control.push(layout.runtime_array_len(size));
            // wgpu wants space for one element even in an empty array.
            let min_bytes = layout.runtime_array().map_or(1, |array| u64::from(array.offset + array.list.stride));
            job.bind_resource(bound.resource, min_bytes.max(size as u64).next_multiple_of(MAX_STRUCT_ALIGNMENT));
        }

        let record_chunks = job.add_streams(capacities, record::spare_chunks(debug_info, module.mask_words));
        let sampled = job.add_sampled_textures(dispatch, module);
        job.bind_new_buffer(Allocation::buffer(size_of_val(job.control.as_slice()) as u64, true));
        job.bind_new_buffer(Allocation::buffer(u64::from(record_chunks.max(1)) * CHUNK_BYTES, false));
        job.submission.bindings.extend(sampled);
        if record_chunks > 0 {
            job.submission.recording = Some(Recording {
                debug_info: debug_info.clone(),
                pass: dispatch.pass_id,
                workgroups: dispatch.recorded.clone(),
                mask_words: module.mask_words,
            });
        }
        job
    }

    /// Adds a real texture for each that a rewritten module samples. Returns what to bind to each of its sampling slots.
    fn add_sampled_textures(&mut self, dispatch: &'d Dispatch, module: &Rewritten) -> Vec<Option<BufferRange>> {
        let mut bindings = Vec::new();
        for slot in &module.sampling_slots {
            let resource = slot.texels.and_then(|variable| dispatch.pass().resource(variable));
            let (BindingKind::Texture(binding), Some(resource)) = (slot.kind, resource) else {
                bindings.push(None);
                continue;
            };
            self.contents.push(dispatch.contents[resource.index()].as_slice().into());
            self.submission.buffers.push(Allocation::buffer(0, false));
            bindings.push(Some(self.make_texture(self.contents.len() - 1, binding.view.texture)));
        }
        bindings
    }

    /// Places the bands one after another, and appends the headers of their streams to the control buffer. Returns the
    /// length of the record buffer in chunks.
    fn add_streams(&mut self, capacities: &Capacities, spare_chunks: u32) -> u32 {
        let mut band_start = 0;
        for capacity in &capacities.0 {
            for start in band_start..band_start + BAND_THREADS {
                let limit = start + capacity * BAND_THREADS;
                let header = StreamHeader { start, limit, end: start, ..StreamHeader::default() };
                self.control.extend_from_slice(bytemuck::cast_slice(&[header]));
            }
            band_start += (capacity + spare_chunks) * BAND_THREADS;
        }
        band_start
    }

    /// Has the worker run the job `repeats` times, each from the same contents, and waits for the result.
    pub fn run(self, worker: &mut WorkerProcess, dispatch: &Dispatch, repeats: u32) -> Result<JobOutput> {
        let Self { submission, resources, contents, control } = self;
        let buffer_count = submission.buffers.len();
        let control_position = contents.len();
        let mut contents: Vec<&[u8]> = contents.iter().map(Cow::as_ref).collect();
        contents.push(bytemuck::cast_slice(&control));
        let are_textures: Vec<bool> =
            submission.buffers.iter().map(|buffer| matches!(buffer.kind, AllocationKind::Texture(_))).collect();

        let request = Request::Run(Box::new(Submission { repeats, ..submission }));
        let Message { body, mut blobs } =
            worker.ask(&request, &contents, dispatch.limits.timeout, dispatch.progress)?;
        let Reply::Done { gpu_seconds, compile_seconds, relocations } = body else {
            return Err(unexpected_reply(&body));
        };

        let packed_steps = blobs.split_off(buffer_count.min(blobs.len()));
        let steps = packing::unpack(&packed_steps).map_err(|cause| {
            Error::of_kind(ErrorKind::Device, format!("the GPU process sent steps that cannot be read: {cause}"))
        })?;
        let control = blobs.get_mut(control_position).map(std::mem::take).unwrap_or_default();
        let mut written = Vec::new();
        for ((resource, mut contents), is_texture) in resources.into_iter().zip(blobs).zip(are_textures) {
            if !dispatch.writes(resource) {
                continue;
            }
            if let Some(texture) = dispatch.scenario.resources[resource].texture() {
                // A device's division may miss the values of a format by a last bit, so those from a buffer are rounded.
                let bytes = bytemuck::cast_slice(&contents);
                let texels = if is_texture {
                    texture_rows::from_rows(&texture, bytes)
                } else {
                    texture.quantize(&bytes[..bytes.len().min(texture.bytes() as usize)])
                };
                contents = bytemuck::pod_collect_to_vec(&texels);
            }
            written.push(WrittenResource { resource, contents });
        }
        Ok(JobOutput { written, control, steps, gpu_seconds, compile_seconds, relocations })
    }
}

fn rewritten_pipeline(dispatch: &Dispatch, module: &Rewritten) -> Pipeline {
    let buffer_count = dispatch.pass().resources.len() + control::EXTRA_BUFFERS as usize;
    let kinds = std::iter::repeat_n(BindingKind::Storage, buffer_count)
        .chain(module.sampling_slots.iter().map(|slot| slot.kind));
    let slot = |(binding, kind)| Slot { descriptor: Descriptor { set: 0, binding }, kind };
    Pipeline {
        code: Code::SpirV(module.spirv.clone()),
        entry: ENTRY_POINT_NAME.into(),
        workgroup_size: module.workgroup_size,
        slots: (0..).zip(kinds).map(slot).collect(),
        push_constant_bytes: 0,
    }
}
