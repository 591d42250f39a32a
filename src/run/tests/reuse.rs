//! What a runner keeps from one run to the next.

use std::sync::Arc;

use crate::run::*;

const KERNEL: &str = "@group(0) @binding(0) var<storage, read_write> items: array<u32>;
@group(0) @binding(1) var<storage> mask: vec4u;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
    if ((mask.x >> t) & 1) == 1 { items[t] = subgroupAdd(items[t]); }
}";

#[test]
fn only_an_edit_of_the_source_compiles_it_again() {
    // `cargo test` builds the binary beside the folder of the tests.
    let mut runner = Runner::new(Some(std::env::current_exe().unwrap().parent().unwrap().with_file_name("lanescope")));
    let gpu = Options { engine: EngineChoice::Gpu, ..Options::default() };
    let (folder, mut last) = (tempfile::tempdir().unwrap(), None);
    // Whether the kernel is the last one, the new pipelines, and the first item.
    let mut run = |source: &str, items: &str, mask: &str, options: &Options| {
        let scenario = format!(
            r#"{{ "shader": "k.wgsl", "buffers": {{ "items": {{ "data": {items} }}, "mask": {{ "mask": "{mask}" }} }} }}"#
        );
        std::fs::write(folder.path().join("k.wgsl"), source).unwrap();
        std::fs::write(folder.path().join("s.json"), scenario).unwrap();
        let (origin, progress) = (FilePath::Disk(folder.path().join("s.json")), Progress::default());
        let scenario = runner.load(&origin, &Files::default(), options, &progress).unwrap();
        let trace = runner.run(&scenario, options, &progress).unwrap();
        let same =
            last.replace(scenario.kernels[0].clone()).is_some_and(|last| Arc::ptr_eq(&last, &scenario.kernels[0]));
        let items = trace.resource_ids().find(|&id| trace.buffers[id].name == "items").unwrap();
        (same, runner.timings.drain(..).map(|timing| timing.new_pipelines).sum::<u32>(), trace.output(items)[0])
    };
    assert_eq!(run(KERNEL, "[1, 2, 3, 4]", "0-3", &gpu), (false, 2, 10));
    assert_eq!(run(KERNEL, "[5, 2, 3, 4, 0, 0]", "0-3", &gpu), (true, 0, 14));
    assert_eq!(run(KERNEL, "[5, 2, 3, 4]", "0,3", &gpu), (true, 0, 9));
    let wider = Options { engine: EngineChoice::Sim, wave_size: Some(64), ..Options::default() };
    assert_eq!(run(KERNEL, "[5, 2, 3, 4]", "0,3", &wider), (true, 0, 9));
    assert_eq!(run(&KERNEL.replace("Add", "Min"), "[5, 2, 3, 4]", "0,3", &gpu), (false, 2, 4));
}
