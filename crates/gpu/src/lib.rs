//! The GPU engine: adds probes, rebuilds what the device lacks, runs on wgpu in a child process, decodes the records.
//!
//! This module knows nothing of egui or of the simulator.

mod build;
mod capabilities;
mod capture;
mod child;
mod control;
mod decode;
mod packing;
mod protocol;
mod requests;
mod untouched;
mod worker;

use std::path::PathBuf;
use std::time::Duration;

pub use self::build::{Variant, build};
pub use self::capabilities::{BindingLimits, Capabilities, Feature, SpirVSupport, WaveSizeRange};
pub use self::capture::{Capture, Timing};
use self::child::Child;
pub use self::protocol::COMMAND as WORKER_COMMAND;
use self::protocol::{Reply, Request};
pub use self::worker::serve;
use lanescope_core::base::error::{Result, bail};
use lanescope_core::base::progress::Progress;
use lanescope_core::run::{DeviceChoice, GpuPath};

/// A long-lived child process with an open device. It is started again when it has died.
pub struct Gpu {
    /// A binary that takes [`WORKER_COMMAND`].
    program: Option<PathBuf>,
    open: Option<Open>,
}

pub struct Open {
    program: PathBuf,
    child: Child,
    choice: DeviceChoice,
    pub capabilities: Capabilities,
}

impl Open {
    fn new(program: PathBuf, choice: DeviceChoice, timeout: Duration, progress: &Progress) -> Result<Self> {
        let mut child = Child::start(&program)?;
        match child.ask(&Request::Open(choice.device.clone(), choice.path), &[], timeout, progress)?.0 {
            Reply::Opened(capabilities) => Ok(Self { program, child, choice, capabilities: *capabilities }),
            other => bail!("the GPU process answered out of turn: {other:?}"),
        }
    }

    /// Opens the same device in a new child, after a failure has ended the old one.
    fn reopen(&mut self, timeout: Duration, progress: &Progress) -> Result<()> {
        *self = Self::new(self.program.clone(), self.choice.clone(), timeout, progress)?;
        Ok(())
    }
}

impl Gpu {
    pub fn new(program: Option<PathBuf>) -> Self {
        Self { program, open: None }
    }

    fn program(&self) -> Result<&PathBuf> {
        let Some(program) = &self.program else {
            bail!("the GPU is reached through the `lanescope` binary, which was not found")
        };
        Ok(program)
    }

    /// The best comes first.
    pub fn devices(&self, timeout: Duration) -> Result<Vec<Capabilities>> {
        match Child::start(self.program()?)?.ask(&Request::List, &[], timeout, &Progress::default())?.0 {
            Reply::Devices(devices) => Ok(devices),
            other => bail!("the GPU process answered out of turn: {other:?}"),
        }
    }

    pub fn open(&mut self, choice: &DeviceChoice, timeout: Duration, progress: &Progress) -> Result<&mut Open> {
        let usable =
            self.open.take().and_then(|mut open| (open.choice == *choice && open.child.is_alive()).then_some(open));
        if let Some(open) = usable {
            return Ok(self.open.insert(open));
        }
        progress.report("Opening the device".into());
        let open = Open::new(self.program()?.clone(), choice.clone(), timeout, progress)?;
        Ok(self.open.insert(open))
    }
}
