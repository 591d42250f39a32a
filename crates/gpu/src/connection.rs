//! Keeps a worker with an open device from one run to the next.

use std::path::{Path, PathBuf};
use std::time::Duration;

use lanescope_core::base::error::{Result, bail};
use lanescope_core::base::progress::Progress;
use lanescope_core::run::DeviceChoice;

use crate::capabilities::Capabilities;
use crate::process::{WorkerProcess, unexpected_reply};
use crate::protocol::{Reply, Request};

/// The way to the system's GPUs. It starts a worker when one is first needed, and again when that one has died.
pub struct Gpu {
    /// A binary that becomes a worker when it is given [`crate::WORKER_COMMAND`].
    program: Option<PathBuf>,
    connection: Option<Connection>,
}

impl Gpu {
    /// Without a `program`, every attempt to reach a device fails.
    pub fn new(program: Option<PathBuf>) -> Self {
        Self { program, connection: None }
    }

    fn program(&self) -> Result<&Path> {
        let Some(program) = &self.program else {
            bail!(Device, "the GPU is reached through the `lanescope` binary, which was not found")
        };
        Ok(program)
    }

    /// Lists the devices. The first is the one that is used by default.
    pub fn devices(&self, timeout: Duration) -> Result<Vec<Capabilities>> {
        let mut worker = WorkerProcess::start(self.program()?)?;
        match worker.ask(&Request::ListDevices, &[], timeout, &Progress::default())?.body {
            Reply::Devices(devices) => Ok(devices),
            other => Err(unexpected_reply(&other)),
        }
    }

    /// Opens the chosen device, unless it is open already.
    pub fn open(&mut self, choice: &DeviceChoice, timeout: Duration, progress: &Progress) -> Result<&mut Connection> {
        if let Some(mut connection) = self.connection.take()
            && connection.choice == *choice
            && connection.worker.is_alive()
        {
            return Ok(self.connection.insert(connection));
        }

        progress.report("Opening the device".into());
        let connection = Connection::open(self.program()?, choice, timeout, progress)?;
        Ok(self.connection.insert(connection))
    }
}

/// A worker that has a device open.
pub struct Connection {
    program: PathBuf,
    pub(crate) worker: WorkerProcess,
    pub(crate) choice: DeviceChoice,
    pub capabilities: Capabilities,
}

impl Connection {
    fn open(program: &Path, choice: &DeviceChoice, timeout: Duration, progress: &Progress) -> Result<Self> {
        let mut worker = WorkerProcess::start(program)?;
        let request = Request::Open { name: choice.device.clone(), path: choice.path };
        let capabilities = match worker.ask(&request, &[], timeout, progress)?.body {
            Reply::Opened(capabilities) => *capabilities,
            other => return Err(unexpected_reply(&other)),
        };
        log::debug!("opened {} on the {:?} path", capabilities.summary(), choice.path);
        Ok(Self { program: program.into(), worker, choice: choice.clone(), capabilities })
    }

    /// Opens the same device in a new worker, after a failure has ended the old one.
    pub(crate) fn reopen(&mut self, timeout: Duration, progress: &Progress) -> Result<()> {
        *self = Self::open(&self.program, &self.choice, timeout, progress)?;
        Ok(())
    }
}
