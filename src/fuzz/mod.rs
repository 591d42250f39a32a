//! Seeded damage to each kind of input that Lanescope parses. Any answer will do, but no panic, crash or hang.
//!
//! As tests they try a few cases each. `scripts/fuzz` runs one for as long as asked, with little memory.

pub mod mutate;
mod spirv;
mod trace;
mod watch;

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::lessons;
use lanescope_core::base::error::Result;
use lanescope_core::base::limits::{Limits, MIB};
use lanescope_core::base::progress::Progress;
use lanescope_core::report;
use crate::run::{EngineChoice, Options, Runner};
use lanescope_core::files::{Files, FilePath};
use lanescope_core::trace::Trace;

/// A case that takes longer than this hangs.
const PATIENCE: Duration = Duration::from_secs(60);
const MAX_PANICS: usize = 40;

/// Writes what `mutant` makes to the file `name`, beside `others`, and gives that to `attempt`.
///
/// `LANESCOPE_FUZZ_SECONDS` takes the place of `cases`, and `LANESCOPE_FUZZ_SEED` is the first seed. After a failure
/// the folder stays: it has each case that panicked under its seed, and one that crashed or hung under `name`.
pub fn fuzz(
    name: &str,
    others: &[(&str, &[u8])],
    cases: u64,
    mutant: impl Fn(&mut Rng) -> Vec<u8>,
    mut attempt: impl FnMut(&Path, &mut Rng) -> Result<()>,
) {
    let setting = |name| std::env::var(name).ok().map(|number| number.parse::<u64>().unwrap());
    let (seconds, first) = (setting("LANESCOPE_FUZZ_SECONDS"), setting("LANESCOPE_FUZZ_SEED").unwrap_or(0));
    let folder = tempfile::Builder::new().prefix("lanescope-fuzz-").tempdir().unwrap().keep();
    others.iter().for_each(|(name, bytes)| std::fs::write(folder.join(name), bytes).unwrap());
    let (path, (alive, watchdog)) = (folder.join(name), mpsc::channel());
    let hangs = format!("{} hangs", path.display());
    println!("the case under way is {}", path.display());
    std::thread::spawn(move || {
        let mut waits = std::iter::repeat_with(|| watchdog.recv_timeout(PATIENCE));
        if waits.find_map(Result::err) == Some(RecvTimeoutError::Timeout) {
            let _ = writeln!(std::io::stderr(), "{hangs}");
            std::process::abort();
        }
    });

    let (start, mut file) = (Instant::now(), std::fs::File::create(&path).unwrap());
    let (mut tried, mut taken, mut panics, mut slowest) = (0, 0, Vec::new(), (Duration::ZERO, 0));
    while seconds.map_or(tried < cases, |seconds| start.elapsed().as_secs() < seconds) && panics.len() < MAX_PANICS {
        let (seed, began) = (first + tried, Instant::now());
        let mut random = Rng::with_seed(seed);
        let bytes = mutant(&mut random);
        std::io::Seek::rewind(&mut file).and_then(|()| file.write_all(&bytes)).unwrap();
        file.set_len(bytes.len() as u64).unwrap();
        match catch_unwind(AssertUnwindSafe(|| attempt(&path, &mut random).map_err(|error| error.to_string()))) {
            Ok(answer) => taken += u64::from(answer.is_ok()),
            Err(_) => {
                std::fs::write(folder.join(format!("{seed}-{name}")), bytes).unwrap();
                println!("that was seed {seed}");
                panics.push(seed);
            }
        }
        (tried, slowest) = (tried + 1, slowest.max((began.elapsed(), seed)));
        alive.send(()).unwrap();
    }
    let (time, seed) = slowest;
    println!("{name}: {tried} cases in {:.0?}, {taken} taken; the slowest, seed {seed}, {time:.0?}", start.elapsed());
    assert!(panics.is_empty(), "the seeds {panics:?} panic; their files are in {}", folder.display());
    std::fs::remove_dir_all(folder).unwrap();
    assert!(0 < taken && taken < tried, "the damage must be such that some cases are taken and some refused");
}

/// The simulator, on a small budget.
pub fn options() -> Options {
    let limits = Limits { iterations: 40, trace_bytes: MIB, buffer_bytes: MIB, passes: 50, ..Limits::default() };
    Options { engine: EngineChoice::Sim, wave_size: Some(8), limits, ..Options::default() }
}

pub fn run(runner: &mut Runner, origin: &FilePath) -> Result<Trace> {
    runner.open(origin, &lessons::files(), &options(), &Progress::default())
}

/// What `lanescope run` does with a trace.
pub fn tell(trace: &Trace) {
    report::text::run(trace, usize::MAX);
    report::json::write_run(&mut std::io::sink(), trace, None).unwrap();
}
