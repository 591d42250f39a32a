//! Turns a pass and a module into a request for the worker, and takes the reply apart.

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::kernel::{BindingKind, Descriptor};
use lanescope_core::scenario::{Dispatch, ResourceId};
use lanescope_core::trace::Steps;

use super::capacity::Capacities;
use crate::build::{ENTRY_POINT_NAME, Rewritten};
use crate::control::{self, StreamHeader};
use crate::packing;
use crate::process::{WorkerProcess, unexpected_reply};
use crate::protocol::{Allocation, Blob, BufferRange, Code, Message, Pipeline, Reply, Request, Slot, Submission};
use crate::record::{self, BAND_THREADS, CHUNK_BYTES, Recording};
use crate::untouched::Untouched;

/// The largest alignment of a struct, up to which wgpu may expect a buffer to be padded.
const MAX_STRUCT_ALIGNMENT: u64 = 16;

/// One dispatch that is ready to be sent.
pub struct Job {
    submission: Submission,
    /// The resources of the pass, sorted. They are the first buffers of the submission.
    resources: Vec<ResourceId>,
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
    pub is_new_pipeline: bool,
}

pub struct WrittenResource {
    pub resource: ResourceId,
    contents: Blob,
}

impl WrittenResource {
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.contents)
    }
}

impl Job {
    /// A job that has a buffer for each resource of the pass, and nothing bound yet.
    fn new(dispatch: &Dispatch, pipeline: Pipeline) -> Self {
        let mut resources: Vec<ResourceId> = dispatch.pass().resources.iter().map(|bound| bound.resource).collect();
        resources.sort_unstable();
        resources.dedup();

        let allocation = |&resource: &ResourceId| Allocation {
            bytes: dispatch.contents[resource.index()].len() as u64,
            read_back: dispatch.writes(resource),
        };
        let submission = Submission {
            pipeline,
            workgroups: dispatch.pass().workgroups,
            buffers: resources.iter().map(allocation).collect(),
            bindings: Vec::new(),
            push_constants: Vec::new(),
            repeats: 1,
            recording: None,
        };
        Self { submission, resources, control: Vec::new() }
    }

    /// Binds a resource to the next slot, with a size of `bytes`. If its buffer is smaller, it grows.
    fn bind_resource(&mut self, resource: ResourceId, bytes: u64) {
        let buffer = self.resources.partition_point(|&other| other < resource);
        let allocation = &mut self.submission.buffers[buffer];
        allocation.bytes = allocation.bytes.max(bytes);
        self.submission.bindings.push(BufferRange { buffer, bytes });
    }

    /// Binds a new buffer to the next slot.
    fn bind_new_buffer(&mut self, allocation: Allocation) {
        let buffer = self.submission.buffers.len();
        self.submission.bindings.push(BufferRange { buffer, bytes: allocation.bytes });
        self.submission.buffers.push(allocation);
    }

    /// A job for the user's own module.
    pub fn untouched(dispatch: &Dispatch, module: &Untouched) -> Self {
        let mut job = Self::new(dispatch, module.pipeline.clone());
        for contents in &module.slot_contents {
            let bytes = contents.bound_bytes(dispatch);
            match contents.resource(dispatch) {
                Some(resource) => job.bind_resource(resource, bytes),
                None => job.bind_new_buffer(Allocation { bytes, read_back: false }),
            }
        }

        if let Some(variable) = module.push_constants
            && let Some(resource) = dispatch.pass().resource(variable)
        {
            job.submission.push_constants = dispatch.contents[resource.index()].clone();
        }
        job.submission.push_constants.resize(module.pipeline.push_constant_bytes as usize, 0);
        job
    }

    /// A job for a rewritten module. `budget` is the number of loop iterations that each thread may run.
    pub fn rewritten(dispatch: &Dispatch, module: &Rewritten, budget: u32, capacities: &Capacities) -> Self {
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
        job.bind_new_buffer(Allocation { bytes: size_of_val(job.control.as_slice()) as u64, read_back: true });
        job.bind_new_buffer(Allocation { bytes: u64::from(record_chunks.max(1)) * CHUNK_BYTES, read_back: false });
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
        let Self { submission, resources, control } = self;
        let buffer_count = submission.buffers.len();
        let mut contents: Vec<&[u8]> = resources.iter().map(|id| dispatch.contents[id.index()].as_slice()).collect();
        contents.push(bytemuck::cast_slice(&control));

        let request = Request::Run(Submission { repeats, ..submission });
        let Message { body, mut blobs } =
            worker.ask(&request, &contents, dispatch.limits.timeout, dispatch.progress)?;
        let Reply::Done { gpu_seconds, is_new_pipeline } = body else {
            return Err(unexpected_reply(&body));
        };

        let packed_steps = blobs.split_off(buffer_count.min(blobs.len()));
        let steps = packing::unpack(&packed_steps).map_err(|cause| {
            Error::of_kind(ErrorKind::Device, format!("the GPU process sent steps that cannot be read: {cause}"))
        })?;
        let control = blobs.get_mut(resources.len()).map(std::mem::take).unwrap_or_default();
        let mut written = Vec::new();
        for (resource, contents) in resources.into_iter().zip(blobs) {
            if dispatch.writes(resource) {
                written.push(WrittenResource { resource, contents });
            }
        }
        Ok(JobOutput { written, control, steps, gpu_seconds, is_new_pipeline })
    }
}

fn rewritten_pipeline(dispatch: &Dispatch, module: &Rewritten) -> Pipeline {
    let slot_count = dispatch.pass().resources.len() as u32 + control::EXTRA_BUFFERS;
    let slot = |binding| Slot { descriptor: Descriptor { set: 0, binding }, kind: BindingKind::Storage };
    Pipeline {
        code: Code::SpirV(module.spirv.clone()),
        entry: ENTRY_POINT_NAME.into(),
        workgroup_size: module.workgroup_size,
        slots: (0..slot_count).map(slot).collect(),
        push_constant_bytes: 0,
    }
}
