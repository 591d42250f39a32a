//! The worker process. It answers the parent's requests one at a time, and is the only code that calls the driver.
//!
//! Its standard error goes to a file. The parent quotes the end of that if the worker dies, and copies it to its own
//! debug log when the worker has ended.

mod adapters;
mod device;
mod dispatch;
mod pipeline;
mod readback;
mod resources;
mod textures;
#[cfg_attr(target_vendor = "apple", path = "no_vulkan.rs")]
mod vulkan;

use std::fs::File;
use std::io;
use std::sync::{Arc, mpsc};

use lanescope_core::run::GpuPath;

use self::device::Device;
use self::pipeline::{Compiled, PipelineCache};
use crate::protocol::{self, Blob, Failure, Message, Reply, Request, Submission};

/// Makes this process a worker, until its standard input is closed.
pub fn serve() -> io::Result<()> {
    let (sender, requests) = mpsc::channel();
    // The pipe closes when the parent ends, however it ends. That must end this process even in a kernel that hangs.
    std::thread::spawn(move || {
        protocol::forward(&mut io::stdin().lock(), &sender);
        std::process::exit(0);
    });

    let mut worker = Worker { replies: take_stdout()?, device: None, pipelines: PipelineCache::default() };
    for request in requests {
        if let Err(failure) = worker.answer(request) {
            worker.reply(&Reply::Failed(failure), &[])?;
        }
    }
    Ok(())
}

struct Worker {
    /// The pipe to the parent.
    replies: File,
    device: Option<Arc<Device>>,
    /// The pipelines of that device.
    pipelines: PipelineCache,
}

impl Worker {
    fn reply(&self, reply: &Reply, blobs: &[&[u8]]) -> io::Result<()> {
        protocol::send(&mut &self.replies, reply, blobs)
    }

    /// Does what a request asks and replies to it. After a failure, no reply has been sent.
    fn answer(&mut self, request: Message<Request>) -> Result<(), Failure> {
        match request.body {
            Request::ListDevices => {
                let devices = adapters::list().into_iter().map(|adapter| adapter.capabilities).collect();
                Ok(self.reply(&Reply::Devices(devices), &[])?)
            }
            Request::Open { name, path } => self.open(name.as_deref(), path),
            Request::Run(submission) => self.run(&submission, &request.blobs),
        }
    }

    fn open(&mut self, name: Option<&str>, path: GpuPath) -> Result<(), Failure> {
        let device = Device::open(adapters::choose(name)?, path)?;
        let replies = self.replies.try_clone()?;
        device.raw.set_device_lost_callback(move |reason, cause| exit_if_lost(&replies, reason, cause));

        self.reply(&Reply::Opened(Box::new(device.capabilities.clone())), &[])?;
        self.pipelines = PipelineCache::default();
        self.device = Some(Arc::new(device));
        Ok(())
    }

    fn run(&mut self, submission: &Submission, contents: &[Blob]) -> Result<(), Failure> {
        let Some(device) = &self.device else {
            return Err(Failure::Other("no device is open".into()));
        };
        if let Some(upcoming) = &submission.upcoming {
            self.pipelines.compile_ahead(device, upcoming);
        }
        let Compiled { pipeline, seconds: compile_seconds } =
            self.pipelines.get_or_create(device, &submission.pipeline)?;
        let finished = dispatch::run(device, &pipeline, submission, contents)?;

        let mut packed_steps = Vec::new();
        if let Some(recording) = &submission.recording
            && let [.., Some(control), _] = finished.contents.as_slice()
            && let [.., record_buffer] = finished.buffers.as_slice()
        {
            packed_steps = readback::read_steps(device, recording, bytemuck::cast_slice(control), record_buffer)?;
        }

        let mut blobs: Vec<&[u8]> = finished.contents.iter().map(|view| view.as_deref().unwrap_or_default()).collect();
        blobs.extend(packed_steps.iter().map(Vec::as_slice));
        let relocations = finished.relocations;
        Ok(self.reply(&Reply::Done { gpu_seconds: finished.gpu_seconds, compile_seconds, relocations }, &blobs)?)
    }
}

/// Takes the pipe to the parent as a plain file, which does not search what is written for line ends.
///
/// Vulkan's validation layer prints to standard output, and would do so in the middle of a reply. So on Unix, standard
/// output goes to the log from here on.
fn take_stdout() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(unix)]
    rustix::stdio::dup2_stdout(io::stderr())?;
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    Ok(handle.into())
}

/// Ends the process from within the call that lost the device, since wgpu would panic on its way out of some calls.
fn exit_if_lost(mut replies: &File, reason: wgpu::DeviceLostReason, cause: String) {
    if reason == wgpu::DeviceLostReason::Destroyed {
        return;
    }
    if let Err(error) = protocol::send(&mut replies, &Reply::Failed(Failure::DeviceLost(cause)), &[]) {
        log::warn!("cannot report that the device was lost: {error}");
    }
    std::process::exit(1);
}
