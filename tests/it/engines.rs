//! Runs kernels on either engine, and compares a capture with a simulation.

use std::process::Command;

use lanescope_core::base::named::Named;
use lanescope_core::run::GpuPath;
use lanescope_core::trace::Trace;
use serde_json::Value;

use crate::support::{Folder, Output, project};

/// The wave sizes that lavapipe can be set to.
pub const LAVAPIPE_SIZES: [u32; 3] = [4, 8, 16];

#[derive(Clone, Copy, Debug)]
pub enum Machine {
    Lavapipe {
        wave_size: u32,
        path: GpuPath,
    },
    /// The simulator, with waves of this size.
    Simulator(u32),
}

pub const GPU: Machine = Machine::Lavapipe { wave_size: 8, path: GpuPath::Native };
pub const PORTABLE: Machine = Machine::Lavapipe { wave_size: 8, path: GpuPath::Portable };
pub const SIMULATOR: Machine = Machine::Simulator(8);
pub const BOTH: [Machine; 2] = [SIMULATOR, GPU];

/// What `run --json` and `steps --json` print for one run.
pub struct Recorded {
    pub report: Value,
    pub steps: Vec<Value>,
}

impl Machine {
    pub fn wave_size(self) -> u32 {
        let (Self::Lavapipe { wave_size, .. } | Self::Simulator(wave_size)) = self;
        wave_size
    }

    /// Runs a command of `lanescope` with the options that choose this machine.
    pub fn run(self, folder: &Folder, arguments: &str) -> Output {
        match self {
            Self::Lavapipe { wave_size, path } => {
                folder.on_lavapipe(wave_size, &format!("{arguments} --gpu-path {}", path.name()))
            }
            Self::Simulator(wave_size) => folder.run(&format!("{arguments} --engine sim --wave-size {wave_size}")),
        }
    }

    /// Runs a file once, and saves the trace as `last.lanes`. Each module that Lanescope wrote must be valid SPIR-V.
    pub fn record(self, folder: &Folder, file: &str) -> Recorded {
        let report = self.run(folder, &format!("run {file} --json --save last.lanes --dump-spirv modules")).json();
        if let Self::Lavapipe { .. } = self {
            validate_rewritten_modules(folder);
        }
        Recorded { report, steps: folder.run("steps last.lanes --json").json_lines() }
    }

    /// Records a file whose expectations must hold with no findings, and returns its steps.
    pub fn passes(self, folder: &Folder, file: &str) -> Vec<Value> {
        let Recorded { report, steps } = self.record(folder, file);
        assert!(report["expect"] == "pass" && report["findings"][0].is_null(), "{file} on {self:?}: {report}");
        steps
    }
}

fn validate_rewritten_modules(folder: &Folder) {
    let mut count = 0;
    for entry in std::fs::read_dir(folder.path("modules")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if !name.ends_with("untouched.spv") {
            tool(folder, &format!("spirv-val --target-env vulkan1.2 modules/{name}"));
            count += 1;
        }
    }
    assert!(count >= 2, "there must be a plain and a probed module");
}

/// A folder with a copy of `tests/kernels`.
pub fn kernels() -> Folder {
    let folder = Folder::with(&[]);
    for entry in std::fs::read_dir(project("tests/kernels")).unwrap().map(Result::unwrap) {
        if entry.path().is_file() {
            folder.write(&entry.file_name().to_string_lossy(), std::fs::read(entry.path()).unwrap());
        }
    }
    folder
}

/// The text of a file in `tests/kernels`.
pub fn source(name: &str) -> String {
    std::fs::read_to_string(project("tests/kernels").join(name)).unwrap()
}

/// The text that the last trace of [`Machine::record`] shows as its source.
pub fn shown_source(folder: &Folder) -> String {
    Trace::open(&folder.path("last.lanes"), u64::MAX).unwrap().main_file().text.clone()
}

/// Runs another program in the folder. It must succeed.
pub fn tool(folder: &Folder, command: &str) {
    let words: Vec<&str> = command.split_whitespace().collect();
    let output = Command::new(words[0]).args(&words[1..]).current_dir(folder.path("")).output().expect(words[0]);
    assert!(
        output.status.success(),
        "{command}: {}",
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
    );
}

/// How the last trace that [`Machine::record`] made differs from the simulator's, in values or in the order of steps.
pub fn disagreement(folder: &Folder, file: &str) -> Option<String> {
    let output = folder.run(&format!("diff last.lanes {file} --engine sim"));
    if output.status != 0 {
        return Some(format!("{file}: {}{}", output.stdout, output.stderr));
    }
    let captured = folder.run("steps last.lanes --json").json_lines();
    let simulator = Machine::Simulator(captured[0]["active"].as_array().unwrap().len() as u32);
    let simulated = simulator.run(folder, &format!("steps {file} --json")).json_lines();
    for (on_gpu, in_simulator) in captured.iter().zip(&simulated) {
        if ["wave", "line", "name", "active"].iter().any(|key| on_gpu[key] != in_simulator[key]) {
            return Some(format!("{file}: the order differs:\n{on_gpu}\n{in_simulator}"));
        }
    }
    None
}

pub fn assert_simulator_agrees(folder: &Folder, file: &str) {
    assert_eq!(disagreement(folder, file), None);
}
