//! Lets `record` outlive its program by just long enough to write the scenario, and then end as the program did.

pub use self::system::{Signals, exit_as};

#[cfg(unix)]
mod system {
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    use lanescope_core::base::error::Result;
    use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, setrlimit};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1};
    use signal_hook::iterator::SignalsInfo;
    use signal_hook::iterator::exfiltrator::WithRawSiginfo;

    /// A shell gives a command that a signal has ended this status, plus the signal's number.
    const SIGNALLED: i32 = 128;

    pub struct Signals {
        caught: SignalsInfo<WithRawSiginfo>,
        is_usr1_ours: bool,
    }

    impl Signals {
        pub fn catch(is_usr1_ours: bool) -> Result<Self> {
            Ok(Self { caught: SignalsInfo::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1])?, is_usr1_ours })
        }

        /// Sends the program the signals that were meant for it. Returns how many were meant to start or pause recording.
        pub fn pass_on(&mut self, program: u32) -> usize {
            let mut toggles = 0;
            for info in self.caught.pending() {
                // The kernel sends a terminal's Ctrl-C to the program too. Only what it sends has a positive code.
                let is_from_terminal = info.si_code > 0 && info.si_signo != SIGHUP;
                if info.si_signo == SIGUSR1 && self.is_usr1_ours {
                    toggles += 1;
                } else if !is_from_terminal
                    && let Some(process) = Pid::from_raw(program.cast_signed())
                    && let Some(signal) = Signal::from_named_raw(info.si_signo)
                    && let Err(cause) = kill_process(process, signal)
                {
                    log::warn!("cannot pass a signal on to the program: {cause}");
                }
            }
            toggles
        }
    }

    pub fn exit_as(status: ExitStatus) -> ! {
        let Some(signal) = status.signal() else { std::process::exit(status.code().unwrap_or(1)) };
        // A core dump of this process could overwrite the program's.
        let raised = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })
            .map_err(std::io::Error::from)
            .and_then(|()| signal_hook::low_level::emulate_default_handler(signal));
        log::debug!("raising signal {signal} gave {raised:?}");
        std::process::exit(SIGNALLED + signal)
    }
}

#[cfg(not(unix))]
mod system {
    use std::process::ExitStatus;
    use std::sync::Arc;

    use lanescope_core::base::error::Result;

    pub struct Signals;

    impl Signals {
        /// The console sends Ctrl-C to the program too, so here it is only kept from ending this process.
        pub fn catch(_is_usr1_ours: bool) -> Result<Self> {
            signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default())?;
            Ok(Self)
        }

        pub fn pass_on(&mut self, _program: u32) -> usize {
            0
        }
    }

    pub fn exit_as(status: ExitStatus) -> ! {
        std::process::exit(status.code().unwrap_or(1))
    }
}
