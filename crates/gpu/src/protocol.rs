//! What passes between Lanescope and its child process.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Capabilities, GpuPath};
use lanescope_core::kernel::{BindingKind, DebugInfo, Descriptor};
use lanescope_core::scenario::PassId;

/// The hidden command that makes the binary a child.
pub const COMMAND: &str = "gpu-worker";

#[derive(Serialize, Deserialize)]
pub enum Request {
    List,
    /// The device whose name contains this text, or else the best one.
    Open(Option<String>, GpuPath),
    Run(Submission),
}

#[derive(Serialize, Deserialize)]
pub struct Submission {
    pub pipeline: Pipeline,
    pub workgroups: [u32; 3],
    pub buffers: Vec<Allocation>,
    /// For each slot of the pipeline.
    pub bindings: Vec<Bound>,
    pub push_constants: Vec<u8>,
    /// How many times to run it, for timing.
    pub repeats: u32,
    /// The last two buffers are for control and for records. The child decodes the records, and sends steps.
    pub recording: Option<Recording>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pipeline {
    pub code: Code,
    pub entry: String,
    pub workgroup_size: [u32; 3],
    pub slots: Vec<Slot>,
    pub push_constant_bytes: u32,
}

impl Pipeline {
    /// How many descriptor sets it has, counting the empty ones before the last.
    pub fn set_count(&self) -> u32 {
        self.slots.iter().map(|slot| slot.descriptor.set.saturating_add(1)).max().unwrap_or(0)
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Code {
    SpirV(Vec<u32>),
    /// Each override's value is the bits of an `f64`.
    Wgsl {
        text: String,
        overrides: Vec<(String, u64)>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub descriptor: Descriptor,
    pub kind: BindingKind,
}

/// The start of a buffer.
#[derive(Serialize, Deserialize)]
pub struct Bound {
    pub buffer: usize,
    pub bytes: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Recording {
    pub debug_info: Arc<DebugInfo>,
    pub pass: PassId,
    pub workgroups: Range<u32>,
    pub mask_words: u32,
}

/// Its first contents travel as the message's blob of the same position.
#[derive(Serialize, Deserialize)]
pub struct Allocation {
    pub size: u64,
    pub read_back: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Devices(Vec<Capabilities>),
    Opened(Box<Capabilities>),
    /// With a blob for each buffer, empty unless it was read back. The time is the shortest, where the device has a clock.
    Done {
        gpu_seconds: Option<f64>,
        new_pipeline: bool,
        /// The packed steps of each recorded workgroup follow as further blobs, unless the records contradict each other.
        decoded: bool,
    },
    Failed(String),
    /// The device is gone, and the child ends.
    Lost(String),
}

/// Bytes, held as words so that they can be read as either.
pub type Blob = Vec<u32>;

fn write_blob(out: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    out.write_all(&(bytes.len() as u64).to_le_bytes())?;
    out.write_all(bytes)
}

fn read_blob(input: &mut impl Read) -> io::Result<Blob> {
    let mut length = [0; 8];
    input.read_exact(&mut length)?;
    let length = u32::try_from(u64::from_le_bytes(length))
        .map_err(|_| io::Error::other("something else wrote to the pipe"))? as usize;
    let mut blob = vec![0; length.div_ceil(4)];
    input.read_exact(&mut bytemuck::cast_slice_mut(&mut blob)[..length])?;
    Ok(blob)
}

/// Large buffers go as blobs after the message, so that they are never copied to be encoded.
pub fn send(out: &mut impl Write, message: &impl Serialize, blobs: &[&[u8]]) -> io::Result<()> {
    write_blob(out, &postcard::to_stdvec(&(message, blobs.len())).map_err(io::Error::other)?)?;
    blobs.iter().try_for_each(|blob| write_blob(out, blob))?;
    out.flush()
}

pub fn receive<T: DeserializeOwned>(input: &mut impl Read) -> io::Result<(T, Vec<Blob>)> {
    let (message, blobs): (T, usize) =
        postcard::from_bytes(bytemuck::cast_slice(&read_blob(input)?)).map_err(io::Error::other)?;
    Ok((message, (0..blobs).map(|_| read_blob(input)).collect::<io::Result<_>>()?))
}
