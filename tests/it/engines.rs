//! Runs the kernels of `tests/kernels` on either engine.

use std::process::Command;

use serde_json::Value;

use crate::support::{Folder, Output, project};

#[derive(Clone, Copy, Debug)]
pub enum Machine {
    /// With its wave size and its `--gpu-path`.
    Lavapipe(u32, &'static str),
    Simulator(u32),
}

pub const GPU: Machine = Machine::Lavapipe(8, "native");
pub const PORTABLE: Machine = Machine::Lavapipe(8, "portable");
pub const SIMULATOR: Machine = Machine::Simulator(8);
pub const BOTH: [Machine; 2] = [SIMULATOR, GPU];

/// What `run --json` and `steps --json` print for one run.
pub struct Recorded {
    pub report: Value,
    pub steps: Vec<Value>,
}

impl Machine {
    pub fn wave_size(self) -> u32 {
        let (Self::Lavapipe(size, _) | Self::Simulator(size)) = self;
        size
    }

    pub fn run(self, folder: &Folder, arguments: &str) -> Output {
        match self {
            Self::Lavapipe(size, path) => folder.on_lavapipe(size, &format!("{arguments} --gpu-path {path}")),
            Self::Simulator(size) => folder.run(&format!("{arguments} --engine sim --wave-size {size}")),
        }
    }

    /// Runs a file once, and gives its report and its steps. Each module that Lanescope wrote must be valid.
    pub fn capture(self, folder: &Folder, file: &str) -> (Value, Vec<Value>) {
        let output = self.run(folder, &format!("run {file} --json --save last.lanes --dump-spirv modules"));
        if let Self::Lavapipe(..) = self {
            let modules: Vec<_> = std::fs::read_dir(folder.path("modules")).unwrap().collect();
            let paths = modules.iter().map(|entry| entry.as_ref().unwrap().path());
            for module in paths.filter(|path| !path.to_string_lossy().ends_with("untouched.spv")) {
                tool(folder, &format!("spirv-val --target-env vulkan1.2 {}", module.display()));
            }
            assert!(modules.len() >= 2, "a plain and a probed module: {}", output.stderr);
        }
        (output.json(), folder.run("steps last.lanes --json").json_lines())
    }

    pub fn record(self, folder: &Folder, file: &str) -> Recorded {
        let (report, steps) = self.capture(folder, file);
        Recorded { report, steps }
    }

    /// The same, for a file whose expectations must hold, with no findings.
    pub fn passes(self, folder: &Folder, file: &str) -> Vec<Value> {
        let Recorded { report, steps } = self.record(folder, file);
        assert!(report["expect"] == "pass" && report["findings"][0].is_null(), "{file} on {self:?}: {report}");
        steps
    }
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

pub fn source(name: &str) -> String {
    std::fs::read_to_string(project("tests/kernels").join(name)).unwrap()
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

/// How the last trace that [`Machine::capture`] made differs from the simulator's, in values or in the order of steps.
pub fn disagreement(folder: &Folder, file: &str) -> Option<String> {
    let output = folder.run(&format!("diff last.lanes {file} --engine sim"));
    if output.status != 0 {
        return Some(format!("{file}: {}{}", output.stdout, output.stderr));
    }
    let captured = folder.run("steps last.lanes --json").json_lines();
    let simulator = Machine::Simulator(captured[0]["active"].as_array().unwrap().len() as u32);
    let simulated = simulator.run(folder, &format!("steps {file} --json")).json_lines();
    let differ = |(a, b): &(&Value, &Value)| ["wave", "line", "name", "active"].iter().any(|key| a[key] != b[key]);
    captured.iter().zip(&simulated).find(differ).map(|(a, b)| format!("{file}: the order differs:\n{a}\n{b}"))
}

pub fn assert_simulator_agrees(folder: &Folder, file: &str) {
    assert_eq!(disagreement(folder, file), None);
}
