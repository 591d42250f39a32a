//! The messages between Lanescope and its worker, which travel through the worker's standard input and output.
//!
//! Each [`Request`] gets one [`Reply`]. A message is a small body that postcard encodes, followed by any number of
//! *blobs*. The contents of buffers go as blobs, so that they are never copied to be encoded.

use std::io::{self, Read, Write};
use std::sync::mpsc::Sender;

use lanescope_core::kernel::{BindingKind, Descriptor};
use lanescope_core::run::GpuPath;
use lanescope_core::texture::Texture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::capabilities::Capabilities;
use crate::decode::Contradiction;
use crate::record::Recording;
use crate::relocation::Relocation;

/// The hidden command that makes the binary a worker.
pub const WORKER_COMMAND: &str = "gpu-worker";

#[derive(Serialize, Deserialize)]
pub enum Request {
    ListDevices,
    /// Open the best device whose name contains `name`, or the best of all if there is no name.
    Open {
        name: Option<String>,
        path: GpuPath,
    },
    /// Blob `n` has the initial contents of buffer `n`. A buffer without a blob starts as zeros.
    Run(Box<Submission>),
}

/// One dispatch, with all that it needs except the contents of its buffers.
#[derive(Serialize, Deserialize)]
pub struct Submission {
    pub pipeline: Pipeline,
    /// One that a later dispatch will need. It is compiled meanwhile, on another thread.
    pub upcoming: Option<Pipeline>,
    pub workgroups: [u32; 3],
    pub buffers: Vec<Allocation>,
    /// For each slot of the pipeline, what is bound to it. A sampler needs nothing.
    pub bindings: Vec<Option<BufferRange>>,
    pub push_constants: Blob,
    /// How many times to run it. With more than one, the runs are timed.
    pub repeats: u32,
    /// With a recording, the last two buffers are the control buffer and the record buffer.
    pub recording: Option<Recording>,
}

/// The description of a compute pipeline. It is also the key under which the worker caches that pipeline.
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
    Wgsl { text: String, overrides: Vec<Override> },
}

/// The value of an `override` declaration of WGSL.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Override {
    /// Its name or its id.
    pub key: String,
    /// The bits of an `f64`, which can be hashed where the float cannot.
    pub value_bits: u64,
}

/// A place in a pipeline's layout to which a resource is bound.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub descriptor: Descriptor,
    pub kind: BindingKind,
}

/// The first `bytes` of one of a submission's buffers.
#[derive(Serialize, Deserialize)]
pub struct BufferRange {
    pub buffer: usize,
    pub bytes: u64,
}

/// A buffer for the worker to create.
#[derive(Serialize, Deserialize)]
pub struct Allocation {
    pub bytes: u64,
    /// Whether the reply must have its final contents.
    pub read_back: bool,
    pub kind: AllocationKind,
}

impl Allocation {
    pub fn buffer(bytes: u64, read_back: bool) -> Self {
        Self { bytes, read_back, kind: AllocationKind::Buffer }
    }
}

#[derive(Serialize, Deserialize)]
pub enum AllocationKind {
    Buffer,
    /// Pointers lead to it. In the contents of the submission, it has this address.
    Addressed(u64),
    /// It carries the rows of this texture, which is what gets bound.
    Texture(Texture),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Devices(Vec<Capabilities>),
    Opened(Box<Capabilities>),
    /// Blob `n` has the final contents of buffer `n`, or is empty if that was not read back. After those comes a blob
    /// of packed steps for each recorded workgroup.
    Done {
        /// The time of the fastest run, if the runs were timed and the device has timestamps.
        gpu_seconds: Option<f64>,
        /// How long it took to create the pipeline, if that was new.
        compile_seconds: Option<f64>,
        /// The addresses that the device gave to buffers. The blobs have those.
        relocations: Vec<Relocation>,
    },
    Failed(Failure),
}

/// Why the worker could not do what was asked.
#[derive(Debug, Serialize, Deserialize)]
pub enum Failure {
    /// The device is gone, for the reason that wgpu gives.
    DeviceLost(String),
    /// The records of a workgroup cannot be decoded.
    Contradiction { workgroup: u32, cause: Contradiction },
    /// Anything else, as a message for the user.
    Other(String),
}

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        Self::Other(cause.to_string())
    }
}

/// Bytes that are held as words, so that they are aligned to be read as either. The last word is padded with zeros.
pub type Blob = Vec<u32>;

/// A request or a reply as it is received.
pub struct Message<T> {
    pub body: T,
    pub blobs: Vec<Blob>,
}

/// The start of a message in the pipe.
#[derive(Serialize, Deserialize)]
struct Header<T> {
    body: T,
    blob_count: usize,
}

pub fn send(pipe: &mut impl Write, body: &impl Serialize, blobs: &[&[u8]]) -> io::Result<()> {
    let header = postcard::to_stdvec(&Header { body, blob_count: blobs.len() }).map_err(io::Error::other)?;
    write_blob(pipe, &header)?;
    for blob in blobs {
        write_blob(pipe, blob)?;
    }
    pipe.flush()
}

/// Passes the messages of a pipe on to a channel, until either is closed.
pub fn forward<T: DeserializeOwned>(pipe: &mut impl Read, channel: &Sender<Message<T>>) {
    loop {
        let message = match receive(pipe) {
            Ok(message) => message,
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => return,
            Err(cause) => {
                log::warn!("cannot read a message between Lanescope and its GPU process: {cause}");
                return;
            }
        };
        if channel.send(message).is_err() {
            return;
        }
    }
}

fn receive<T: DeserializeOwned>(pipe: &mut impl Read) -> io::Result<Message<T>> {
    let header = read_blob(pipe)?;
    let Header { body, blob_count } = postcard::from_bytes(bytemuck::cast_slice(&header)).map_err(io::Error::other)?;
    let blobs = (0..blob_count).map(|_| read_blob(pipe)).collect::<io::Result<_>>()?;
    Ok(Message { body, blobs })
}

fn write_blob(pipe: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    pipe.write_all(&(bytes.len() as u64).to_le_bytes())?;
    pipe.write_all(bytes)
}

fn read_blob(pipe: &mut impl Read) -> io::Result<Blob> {
    let mut length = [0; size_of::<u64>()];
    pipe.read_exact(&mut length)?;
    // No blob is as large as 4 GiB, but any text that is read as a length is.
    let Ok(length) = u32::try_from(u64::from_le_bytes(length)) else {
        return Err(io::Error::other("something else wrote to the pipe"));
    };

    let length = length as usize;
    let mut blob = vec![0; length.div_ceil(size_of::<u32>())];
    pipe.read_exact(&mut bytemuck::cast_slice_mut(&mut blob)[..length])?;
    Ok(blob)
}
