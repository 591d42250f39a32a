//! The child process. It alone touches the driver, so a crash or a hang there costs nothing else.

mod device;
mod dispatch;
mod pipeline;
mod records;
#[cfg_attr(target_vendor = "apple", path = "no_vulkan.rs")]
mod vulkan;

use std::fs::File;
use std::io;
use std::sync::mpsc;

use self::device::Device;
use super::protocol::{self, Blob, Reply, Request};

pub fn serve() -> io::Result<()> {
    let (sender, requests) = mpsc::channel();
    // The pipe closes when the parent ends, however it ends. That must end this process even in a kernel that hangs.
    std::thread::spawn(move || {
        while protocol::receive::<Request>(&mut io::stdin().lock()).is_ok_and(|request| sender.send(request).is_ok()) {}
        std::process::exit(0);
    });
    let mut device = None;
    let out = take_stdout()?;
    for (request, blobs) in requests {
        if let Err(cause) = answer(request, &blobs, &mut device, &out) {
            protocol::send(&mut &out, &Reply::Failed(cause), &[])?;
        }
    }
    Ok(())
}

/// The pipe to the parent, without standard output's search for line ends.
///
/// Vulkan's validation layer prints to standard output, in the middle of a reply. So that goes to the log from here on.
fn take_stdout() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(unix)]
    rustix::stdio::dup2_stdout(io::stderr())?;
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    Ok(handle.into())
}

/// Ends the process from within the call that lost the device, since wgpu would panic on its way out of some.
fn on_loss(mut out: &File, reason: wgpu::DeviceLostReason, cause: String) {
    if reason != wgpu::DeviceLostReason::Destroyed {
        let _ = protocol::send(&mut out, &Reply::Lost(cause), &[]);
        std::process::exit(1);
    }
}

fn answer(request: Request, blobs: &[Blob], device: &mut Option<Device>, mut pipe: &File) -> Result<(), String> {
    let out = &mut pipe;
    let sent = match request {
        Request::List => protocol::send(
            out,
            &Reply::Devices(device::adapters().into_iter().map(|(_, capabilities)| capabilities).collect()),
            &[],
        ),
        Request::Open(name, path) => {
            let opened = device.insert(Device::open(name.as_deref(), path)?);
            let pipe = out.try_clone().map_err(|cause| cause.to_string())?;
            opened.device.set_device_lost_callback(move |reason, cause| on_loss(&pipe, reason, cause));
            protocol::send(out, &Reply::Opened(opened.capabilities.clone().into()), &[])
        }
        Request::Run(job) => {
            let device = device.as_mut().ok_or("no device is open")?;
            let new_pipeline = !device.pipelines.contains_key(&job.pipeline);
            let ran = device.run(&job, blobs)?;
            let mut read: Vec<&[u8]> = ran.views.iter().map(|view| view.as_deref().unwrap_or_default()).collect();
            let steps = match (&job.recording, &read[..], ran.buffers.last()) {
                (Some(recording), [.., control, _], Some(records)) => {
                    device.steps(recording, bytemuck::cast_slice(control), records)?
                }
                _ => Some(Vec::new()),
            };
            read.extend(steps.iter().flatten().map(Vec::as_slice));
            protocol::send(
                out,
                &Reply::Done { gpu_seconds: ran.seconds, new_pipeline, decoded: steps.is_some() },
                &read,
            )
        }
    };
    sent.map_err(|cause| cause.to_string())
}
