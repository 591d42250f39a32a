//! The window, driven by keys and by the labels that a screen reader gets.

mod breakpoints;
mod debugging;
mod desktop;
mod editing;
mod engines;
mod failures;
mod keeping;
mod stepping;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

use super::App;
use super::action::{Action, File, Purpose};
use super::store::Store;
use crate::run::{EngineChoice, Options};
use lanescope_core::files::FilePath;
use lanescope_core::trace::Step;

/// Line 7 calls, line 10 shuffles, and line 14 stores. The sums are those of 1 to 8.
const SCAN: &str = "@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
fn twice(x: u32) -> u32 { let doubled = x * 2u; return doubled; }
@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(subgroup_invocation_id) lane: u32) {
  var sum = items[id.x];
  let pair = vec2(twice(sum), 7u);
  workgroupBarrier();
  for (var d = 1u; d < 8u; d *= 2u) {
    let below = subgroupShuffleUp(sum, d);
    if lane >= d { sum += below; }
  }
  let root = sqrt(f32(sum) - 2.0);
  sums[id.x] = sum;
}
";

const SCAN_SCENARIO: &str = r#"{ // eight items
  "shader": "scan.wgsl",
  "buffers": { "items": { "iota": 1, "count": 16 }, "sums": { "count": 16 } },
  "expect": { "sums": [1, 3, 6, 10, 15, 21, 28, 36] }
}"#;

struct Window {
    harness: Harness<'static, App>,
    folder: std::rc::Rc<tempfile::TempDir>,
}

fn simulated(wave_size: u32) -> Options {
    Options { engine: EngineChoice::Sim, wave_size: Some(wave_size), ..Options::default() }
}

/// `cargo test` builds the binary beside the folder of the tests.
fn helper() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().with_file_name("lanescope")
}

impl Window {
    fn in_folder(folder: std::rc::Rc<tempfile::TempDir>, origin: FilePath, options: Options) -> Self {
        let store = Store(Some(folder.path().join("store")));
        let builder =
            Harness::builder().with_size([1280.0, 720.0]).with_accessibility_check(false).with_render_cursor(false);
        let harness = builder.build_eframe(|context| {
            let mut app = App::new(&context.egui_ctx, store, Some(helper()), options);
            // No test may open a dialog of the system's. `choose` gives its answer.
            app.file_dialog = |_, _| None;
            app.open_first(origin);
            app
        });
        let mut window = Self { harness, folder };
        window.settle();
        window
    }

    /// Opens the first of the files.
    fn with(files: &[(&str, &str)], options: Options) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let origin = FilePath::Disk(folder.path().join(files[0].0));
        Self::in_folder(folder.into(), origin, options)
    }

    fn scan() -> Self {
        Self::with(&[("scan.json", SCAN_SCENARIO), ("scan.wgsl", SCAN)], simulated(8))
    }

    fn lesson(name: &str, options: Options) -> Self {
        Self::in_folder(tempfile::tempdir().unwrap().into(), crate::lessons::origin(name).unwrap(), options)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn app(&self) -> &App {
        self.harness.state()
    }

    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !done(self) {
            assert!(start.elapsed() < Duration::from_secs(120), "the window never got there");
            std::thread::sleep(Duration::from_millis(5));
            self.harness.step();
        }
    }

    /// Lets the window take in what it was given, and all the work that follows from it.
    fn settle(&mut self) {
        for _ in 0..3 {
            self.harness.step();
            self.until(|window| window.app().jobs.is_idle());
        }
        self.harness.step();
    }

    fn act(&mut self, action: impl Into<Action>) {
        self.harness.state_mut().act(action.into());
        self.settle();
    }

    /// Stands in for the system's file dialog.
    fn choose(&mut self, purpose: Purpose, name: &str) {
        self.act(File::Chosen(purpose, self.path(name)));
    }

    fn press_with(&mut self, held: Modifiers, key: Key) {
        self.harness.key_press_modifiers(held, key);
        self.settle();
    }

    fn press(&mut self, keys: &[Key]) {
        keys.iter().for_each(|key| self.press_with(Modifiers::NONE, *key));
    }

    fn labels(&self) -> Vec<String> {
        let nodes = self.harness.query_all_by(|_| true).map(|node| node.accesskit_node());
        nodes.filter_map(|node| node.label().or(node.value())).collect()
    }

    fn shows(&self, text: &str) -> bool {
        self.labels().iter().any(|label| label.contains(text))
    }

    #[track_caller]
    fn assert_shows(&self, text: &str) {
        assert!(self.shows(text), "no `{text}` among {:#?}", self.labels());
    }

    /// The last widget with just this label, or else the last whose label starts so.
    #[track_caller]
    fn node<'w>(&'w self, label: &'w str) -> egui_kittest::Node<'w> {
        let starting = || {
            self.harness
                .query_all_by(move |node| node.label().or(node.value()).is_some_and(|own| own.starts_with(label)))
                .last()
        };
        self.harness
            .query_all_by_label(label)
            .last()
            .or_else(starting)
            .unwrap_or_else(|| panic!("no `{label}` among {:#?}", self.labels()))
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.node(label).scroll_to_me();
        self.harness.run_steps(3);
        self.node(label).click();
        self.settle();
    }

    #[track_caller]
    fn type_in(&mut self, label: &str, text: &str) {
        self.node(label).focus();
        self.settle();
        self.press_with(Modifiers::COMMAND, Key::A);
        self.node(label).type_text(text);
        self.settle();
    }

    #[track_caller]
    fn enter(&mut self, label: &str, text: &str) {
        self.type_in(label, text);
        self.press(&[Key::Enter]);
    }

    fn step(&self) -> Step<'_> {
        self.app().shown.as_ref().unwrap().step().unwrap()
    }

    /// The line and name of the current step.
    fn place(&self) -> (u32, String) {
        (self.step().site.at.line, self.step().name())
    }

    fn output(&self, name: &str) -> Vec<i128> {
        let trace = &self.app().shown.as_ref().unwrap().trace;
        let id = trace.resource_ids().find(|&id| trace.buffers[id].name == name).unwrap();
        trace.buffers[id].layout.numbers(trace.output(id)).iter().map(|number| number.to_integer()).collect()
    }
}
