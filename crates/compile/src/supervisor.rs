//! A process between Lanescope and a compiler. It ends the compiler, and all that the compiler started, when Lanescope
//! ends, however that happens.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, TryRecvError};

use wait_timeout::ChildExt;

use lanescope_core::base::progress::POLL;

/// The hidden command that makes the binary a keeper.
pub const COMMAND: &str = "keep";

/// How the names of compilers' folders start.
pub const FOLDER_PREFIX: &str = "lanescope-compile-";

/// In a process group of its own, it gets no Ctrl-C from the terminal.
pub fn set_apart(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
    }
    command
}

/// It is no failure if none of them is left.
fn end_with_descendants(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    #[cfg(windows)]
    if child.try_wait()?.is_none() {
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
    }
    child.kill().and_then(|()| child.wait()).map(drop)
}

/// Runs a program until it ends or standard input closes. Returns whether it succeeded.
///
/// Once the input is closed, Lanescope may not be there to remove the compiler's `folder`, so that is done here.
pub fn keep(folder: &Path, program: &OsString, arguments: &[OsString]) -> io::Result<bool> {
    let mut child = set_apart(Command::new(program).args(arguments).stdin(Stdio::null())).spawn()?;
    let (alive, parent) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        let _ = io::stdin().read(&mut [0]);
        drop(alive);
    });
    let mut status = None;
    while status.is_none() && parent.try_recv() == Err(TryRecvError::Empty) {
        status = child.wait_timeout(POLL)?;
    }
    end_with_descendants(&mut child)?;
    if status.is_none() && folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(FOLDER_PREFIX)) {
        std::fs::remove_dir_all(folder)?;
    }
    Ok(status.is_some_and(|status| status.success()))
}
