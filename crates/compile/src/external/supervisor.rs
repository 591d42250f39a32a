//! A process that stands between Lanescope and an external compiler, so that no compiler is left running.
//!
//! Lanescope holds the supervisor's standard input open. The system closes that pipe when Lanescope ends, even if it
//! is killed. The supervisor then kills the compiler and every process that the compiler started.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;

use lanescope_core::base::progress::POLL;
use wait_timeout::ChildExt;

/// The hidden command that makes the `lanescope` binary a supervisor.
pub const COMMAND: &str = "keep";

/// How the names of the compilers' temporary folders start. The supervisor removes no other folder.
pub(super) const FOLDER_PREFIX: &str = "lanescope-compile-";

/// The command that has `supervisor` run `program`. Further arguments go to `program`.
pub(super) fn command(supervisor: &Path, folder: &Path, program: &Path) -> Command {
    let mut command = Command::new(supervisor);
    command.args([COMMAND, "--"]).args([folder, program]);
    use_new_process_group(&mut command);
    command
}

/// Runs a program until it ends or standard input closes. Returns whether it succeeded.
///
/// Once the input is closed, Lanescope may not be there to remove the compiler's `folder`, so that is done here.
pub fn supervise(folder: &Path, program: &OsString, arguments: &[OsString]) -> io::Result<bool> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null());
    use_new_process_group(&mut command);
    let mut child = command.spawn()?;

    // Nothing is ever written to the pipe, so this read returns only when it closes.
    let pipe_watcher = thread::spawn(|| io::stdin().read(&mut [0]));
    let mut status = None;
    while status.is_none() && !pipe_watcher.is_finished() {
        status = child.wait_timeout(POLL)?;
    }
    kill_with_descendants(&mut child)?;

    if let Some(status) = status {
        return Ok(status.success());
    }
    if folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(FOLDER_PREFIX)) {
        std::fs::remove_dir_all(folder)?;
    }
    Ok(false)
}

/// In a process group of its own, a process gets no Ctrl-C from the terminal, and can be killed with its descendants.
fn use_new_process_group(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
    }
}

/// Killing the group fails if all of its processes have ended, which is the usual case and no error.
fn kill_with_descendants(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    #[cfg(windows)]
    if child.try_wait()?.is_none() {
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
    }
    child.kill()?;
    child.wait()?;
    Ok(())
}
