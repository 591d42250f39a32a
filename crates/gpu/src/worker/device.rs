//! An open device, and the small operations on it that the rest of the worker shares.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use lanescope_core::run::GpuPath;
use wgpu::{BufferUsages, Features};

use super::adapters::{Adapter, SHADER_FEATURES};
use super::vulkan;
use crate::capabilities::{Capabilities, Feature};
use crate::protocol::Failure;

/// The features that are enabled wherever a device has them, beside [`SHADER_FEATURES`].
const OTHER_FEATURES: [Features; 16] = [
    Features::SUBGROUP,
    Features::SUBGROUP_BARRIER,
    Features::PASSTHROUGH_SHADERS,
    Features::TIMESTAMP_QUERY,
    Features::SHADER_INT64_ATOMIC_MIN_MAX,
    Features::MEMORY_DECORATION_COHERENT,
    Features::MEMORY_DECORATION_VOLATILE,
    Features::IMMEDIATES,
    Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES,
    Features::TEXTURE_FORMAT_16BIT_NORM,
    Features::TEXTURE_ATOMIC,
    Features::TEXTURE_INT64_ATOMIC,
    Features::BGRA8UNORM_STORAGE,
    Features::FLOAT32_FILTERABLE,
    Features::ADDRESS_MODE_CLAMP_TO_BORDER,
    Features::EXPERIMENTAL_COOPERATIVE_MATRIX,
];

pub struct Device {
    pub raw: wgpu::Device,
    pub queue: wgpu::Queue,
    /// What the device can do on the path that was chosen.
    pub capabilities: Capabilities,
    /// wgpu reports most errors through a callback, which keeps the first one here.
    first_error: Arc<OnceLock<String>>,
}

impl Device {
    pub fn open(adapter: Adapter, path: GpuPath) -> Result<Self, Failure> {
        let Adapter { raw: adapter, mut capabilities } = adapter;
        if capabilities.wave_size_range.is_none() {
            return Err(Failure::Other(format!("{} has no wave operations", capabilities.name)));
        }

        let flags = SHADER_FEATURES.iter().map(|&(flag, _)| flag).chain(OTHER_FEATURES);
        let wanted = flags.fold(Features::empty(), Features::union);
        let descriptor = wgpu::DeviceDescriptor {
            required_features: wanted & adapter.features(),
            required_limits: adapter.limits(),
            experimental_features: allow_experimental_features(),
            ..Default::default()
        };
        let opened = if capabilities.has(Feature::Passthrough) {
            vulkan::open(&adapter, &descriptor)
        } else {
            pollster::block_on(adapter.request_device(&descriptor)).map_err(Into::into)
        };
        let (raw, queue) =
            opened.map_err(|cause| Failure::Other(format!("cannot open {}: {cause}", capabilities.name)))?;
        capabilities.restrict(path);

        let first_error = Arc::new(OnceLock::new());
        let error_slot = first_error.clone();
        raw.on_uncaptured_error(Arc::new(move |error| {
            log::warn!("wgpu reported an error: {error}");
            error_slot.get_or_init(|| error.to_string());
        }));
        Ok(Self { raw, queue, capabilities, first_error })
    }

    /// Fails with the first error that wgpu has reported, if there was one.
    pub fn check_errors(&self) -> Result<(), Failure> {
        match self.first_error.get() {
            Some(error) => Err(Failure::Other(format!("the device refused the kernel: {error}"))),
            None => Ok(()),
        }
    }

    pub fn create_buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.raw.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    pub fn create_encoder(&self) -> wgpu::CommandEncoder {
        self.raw.create_command_encoder(&wgpu::CommandEncoderDescriptor::default())
    }

    pub fn submit_and_wait(&self, encoder: wgpu::CommandEncoder) -> Result<(), Failure> {
        self.queue.submit([encoder.finish()]);
        let waited = self.raw.poll(wgpu::PollType::wait_indefinitely());
        self.check_errors()?;
        waited.map_err(lost)?;
        Ok(())
    }
}

/// A buffer that the host can map, through which it reads the device's own buffers.
pub struct StagingBuffer(wgpu::Buffer);

impl StagingBuffer {
    pub fn new(device: &Device, size: u64) -> Self {
        Self(device.create_buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST))
    }

    /// A new staging buffer that will hold all of `source` once the encoder's work is done.
    pub fn copy_of(device: &Device, encoder: &mut wgpu::CommandEncoder, source: &wgpu::Buffer) -> Self {
        let staging = Self::new(device, source.size());
        staging.fill(encoder, source, 0);
        staging
    }

    /// Has the encoder copy as much of `source` as fits, starting at a byte offset, and then map this buffer.
    /// Returns the number of bytes that are copied.
    pub fn fill(&self, encoder: &mut wgpu::CommandEncoder, source: &wgpu::Buffer, offset: u64) -> u64 {
        let bytes = self.0.size().min(source.size().saturating_sub(offset));
        encoder.copy_buffer_to_buffer(source, offset, &self.0, 0, bytes);
        encoder.map_buffer_on_submit(&self.0, wgpu::MapMode::Read, .., |mapped| {
            if let Err(cause) = mapped {
                log::warn!("cannot map a staging buffer: {cause}");
            }
        });
        bytes
    }

    /// The contents, once the work that fills the buffer is done.
    pub fn view(&self) -> Result<wgpu::BufferView, Failure> {
        self.0.get_mapped_range(..).map_err(lost)
    }

    /// Lets the buffer be filled again. No view of it may be left.
    pub fn unmap(&self) {
        self.0.unmap();
    }
}

#[expect(unsafe_code, reason = "wgpu has cooperative matrices only behind this call")]
fn allow_experimental_features() -> wgpu::ExperimentalFeatures {
    // SAFETY: a fault in that code can reach no further than the worker process.
    unsafe { wgpu::ExperimentalFeatures::enabled() }
}

fn lost(cause: impl Display) -> Failure {
    Failure::Other(format!("the device was lost: {cause}"))
}
