//! A process between Lanescope and a compiler. It ends the compiler when Lanescope ends, however that happens.

use std::ffi::OsString;
use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, TryRecvError};

use wait_timeout::ChildExt;

use crate::progress::POLL;

/// The hidden command that makes the binary a keeper.
pub const COMMAND: &str = "keep";

/// Runs a program until it ends or standard input closes. Returns whether it succeeded.
pub fn keep(program: &OsString, arguments: &[OsString]) -> io::Result<bool> {
    let mut child = Command::new(program).args(arguments).stdin(Stdio::null()).spawn()?;
    let (alive, parent) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        let _ = io::stdin().read(&mut [0]);
        drop(alive);
    });
    while parent.try_recv() == Err(TryRecvError::Empty) {
        if let Some(status) = child.wait_timeout(POLL)? {
            return Ok(status.success());
        }
    }
    child.kill()?;
    child.wait().map(|_| false)
}
