//! Tests what a runner keeps from one run to the next.

use std::sync::Arc;

use lanescope_core::base::progress::Progress;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::kernel::Kernel;
use lanescope_core::run::{EngineChoice, Options};
use tempfile::TempDir;

use crate::run::Runner;

const KERNEL: &str = "@group(0) @binding(0) var<storage, read_write> items: array<u32>;
@group(0) @binding(1) var<storage> mask: vec4u;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
    if ((mask.x >> t) & 1) == 1 { items[t] = subgroupAdd(items[t]); }
}";

/// One runner, and the files that are edited between its runs.
struct Project {
    runner: Runner,
    folder: TempDir,
    last_kernel: Option<Arc<Kernel>>,
}

#[derive(Debug, PartialEq)]
struct Run {
    compiled: bool,
    new_pipelines: u32,
    first_item: u8,
}

impl Project {
    fn new() -> Self {
        // `cargo test` builds the binary beside the folder of the tests.
        let executable = std::env::current_exe().unwrap().parent().unwrap().with_file_name("lanescope");
        Self { runner: Runner::new(Some(executable)), folder: tempfile::tempdir().unwrap(), last_kernel: None }
    }

    fn run(&mut self, source: &str, items: &str, mask: &str, options: &Options) -> Run {
        let scenario = format!(
            r#"{{ "shader": "k.wgsl", "buffers": {{ "items": {{ "data": {items} }}, "mask": {{ "mask": "{mask}" }} }} }}"#
        );
        let path = self.folder.path().join("s.json");
        std::fs::write(&path, scenario).unwrap();
        std::fs::write(self.folder.path().join("k.wgsl"), source).unwrap();

        let progress = Progress::default();
        let scenario = self.runner.load(&FilePath::Disk(path), &Files::default(), options, &progress).unwrap();
        let trace = self.runner.run(&scenario, options, &progress).unwrap();

        let kernel = &scenario.kernels[0];
        let last_kernel = self.last_kernel.replace(kernel.clone());
        let items = trace.resource_ids().find(|&id| trace.resources[id].name == "items").unwrap();
        Run {
            compiled: last_kernel.is_none_or(|last| !Arc::ptr_eq(&last, kernel)),
            new_pipelines: self.runner.timings.drain(..).map(|timing| timing.new_pipelines).sum(),
            first_item: trace.output(items)[0],
        }
    }
}

#[test]
fn only_an_edit_of_the_source_compiles_it_again() {
    let compiled = |first_item| Run { compiled: true, new_pipelines: 2, first_item };
    let reused = |first_item| Run { compiled: false, new_pipelines: 0, first_item };
    let gpu = Options { engine: EngineChoice::Gpu, ..Options::default() };
    let wider = Options { engine: EngineChoice::Sim, wave_size: Some(64), ..Options::default() };
    let mut project = Project::new();

    assert_eq!(project.run(KERNEL, "[1, 2, 3, 4]", "0-3", &gpu), compiled(10));
    assert_eq!(project.run(KERNEL, "[5, 2, 3, 4, 0, 0]", "0-3", &gpu), reused(14));
    assert_eq!(project.run(KERNEL, "[5, 2, 3, 4]", "0,3", &gpu), reused(9));
    assert_eq!(project.run(KERNEL, "[5, 2, 3, 4]", "0,3", &wider), reused(9));
    assert_eq!(project.run(&KERNEL.replace("Add", "Min"), "[5, 2, 3, 4]", "0,3", &gpu), compiled(4));
}
