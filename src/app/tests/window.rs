//! A window with no display, in a temporary folder that holds its files and its store.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use lanescope_core::files::FilePath;
use lanescope_core::run::{EngineChoice, Options};
use lanescope_core::scenario::ResourceId;
use lanescope_core::trace::Step;
use tempfile::TempDir;

use super::kernels::{SCAN, SCAN_SCENARIO};
use crate::app::App;
use crate::app::action::{Action, Edit, File, Purpose};
use crate::app::shown::Shown;
use crate::app::store::Store;

/// A test that waits this long has hung.
const TIMEOUT: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// An input takes effect in one frame, and the work that it starts can start more work. This many rounds cover both.
const SETTLING_ROUNDS: usize = 3;

pub struct Window {
    pub harness: Harness<'static, App>,
    pub folder: Rc<TempDir>,
}

pub fn simulated(wave_size: u32) -> Options {
    Options { engine: EngineChoice::Sim, wave_size: Some(wave_size), ..Options::default() }
}

pub fn captured() -> Options {
    Options { engine: EngineChoice::Gpu, ..Options::default() }
}

pub fn lesson(name: &str) -> FilePath {
    crate::lessons::path(name).unwrap()
}

/// `cargo test` builds the binary beside the folder of the tests.
pub fn lanescope_binary() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().with_file_name("lanescope")
}

/// Opening and closing.
impl Window {
    pub fn in_folder(folder: Rc<TempDir>, file: FilePath, options: Options) -> Self {
        Self::start(folder, Some(file), options)
    }

    /// Starts the program as its command line would.
    pub fn start(folder: Rc<TempDir>, file: Option<FilePath>, options: Options) -> Self {
        let store = Store { folder: Some(folder.path().join("store")) };
        let builder =
            Harness::builder().with_size([1280.0, 720.0]).with_accessibility_check(false).with_render_cursor(false);
        let harness = builder.build_eframe(|context| {
            let mut app = App::new(&context.egui_ctx, store, Some(lanescope_binary()), options);
            // No test may open a dialog of the system's. `choose` gives its answer.
            app.file_dialog = |_, _| None;
            app.start(file);
            app
        });
        let mut window = Self { harness, folder };
        window.settle();
        window
    }

    /// Opens a file that is not in the window's folder, such as a lesson.
    pub fn open(file: FilePath, options: Options) -> Self {
        Self::in_folder(Rc::new(TempDir::new().unwrap()), file, options)
    }

    /// Writes files, each given as its name and its text, and opens the first.
    pub fn with(files: &[(&str, &str)], options: Options) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let (first, _) = files[0];
        let file = FilePath::Disk(folder.path().join(first));
        Self::in_folder(Rc::new(folder), file, options)
    }

    pub fn scan() -> Self {
        Self::with(&[("scan.json", SCAN_SCENARIO), ("scan.wgsl", SCAN)], simulated(8))
    }

    /// A second window on the same file and the same store.
    pub fn another(&self) -> Self {
        Self::in_folder(self.folder.clone(), self.app().document.opened.clone(), simulated(8))
    }

    /// Closes the window, calls `meanwhile` with its folder, and opens the file again.
    pub fn reopen_after(self, meanwhile: impl FnOnce(&Path)) -> Self {
        let folder = self.folder.clone();
        let file = self.app().document.opened.clone();
        drop(self);
        meanwhile(folder.path());
        Self::in_folder(folder, file, simulated(8))
    }

    pub fn reopen(self) -> Self {
        self.reopen_after(|_| {})
    }

    /// Makes the system ask the window to close, at its next frame.
    pub fn request_close(&mut self) {
        let viewport = self.harness.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default();
        viewport.events.push(egui::ViewportEvent::Close);
    }
}

/// The files in the window's folder.
impl Window {
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn file(&self, name: &str) -> FilePath {
        FilePath::Disk(self.path(name))
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Changes a file on disk, as another editor would.
    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }
}

/// What the user does. Each of these returns when the window has come to rest.
impl Window {
    /// Draws frames until something holds.
    pub fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < TIMEOUT, "the window never got there");
            std::thread::sleep(POLL_INTERVAL);
            self.harness.step();
        }
    }

    /// Lets the window take in what it was given, and all the work that follows from it.
    pub fn settle(&mut self) {
        for _ in 0..SETTLING_ROUNDS {
            self.harness.step();
            self.until(|window| window.app().jobs.is_idle());
        }
        self.harness.step();
    }

    pub fn act(&mut self, action: impl Into<Action>) {
        self.app_mut().act(action.into());
        self.settle();
    }

    /// Changes a file in the window, and leaves it unsaved.
    pub fn edit(&mut self, name: &str, text: &str) {
        self.act(Edit::Text(self.file(name), text.into()));
    }

    /// Stands in for the system's file dialog.
    pub fn choose(&mut self, purpose: Purpose, name: &str) {
        self.act(File::Chosen(purpose, self.path(name)));
    }

    pub fn press_with(&mut self, held: Modifiers, key: Key) {
        self.harness.key_press_modifiers(held, key);
        self.settle();
    }

    pub fn press(&mut self, keys: &[Key]) {
        for &key in keys {
            self.press_with(Modifiers::NONE, key);
        }
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.node(label).scroll_to_me();
        self.harness.run_steps(SETTLING_ROUNDS);
        self.node(label).click();
        self.settle();
    }

    /// Presses the mouse button at one point, and lets go of it at another.
    pub fn drag(&mut self, from: egui::Pos2, to: egui::Pos2) {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        for point in [from.lerp(to, 0.5), to] {
            self.harness.hover_at(point);
            self.settle();
        }
        // The pointer stays where it is, as a real one does.
        let button = egui::PointerButton::Primary;
        self.harness.event(egui::Event::PointerButton { pos: to, button, pressed: false, modifiers: Modifiers::NONE });
        self.settle();
    }

    /// Replaces the text of a field.
    #[track_caller]
    pub fn type_in(&mut self, label: &str, text: &str) {
        self.node(label).focus();
        self.settle();
        self.press_with(Modifiers::COMMAND, Key::A);
        self.node(label).type_text(text);
        self.settle();
    }

    /// Replaces the text of a field, and presses Enter.
    #[track_caller]
    pub fn enter(&mut self, label: &str, text: &str) {
        self.type_in(label, text);
        self.press(&[Key::Enter]);
    }
}

/// What the window shows.
impl Window {
    pub fn app(&self) -> &App {
        self.harness.state()
    }

    pub fn app_mut(&mut self) -> &mut App {
        self.harness.state_mut()
    }

    pub fn labels(&self) -> Vec<String> {
        let nodes = self.harness.query_all_by(|_| true).map(|node| node.accesskit_node());
        nodes.filter_map(|node| node.label().or(node.value())).collect()
    }

    pub fn shows(&self, text: &str) -> bool {
        self.labels().iter().any(|label| label.contains(text))
    }

    #[track_caller]
    pub fn assert_shows(&self, text: &str) {
        assert!(self.shows(text), "no `{text}` among {:#?}", self.labels());
    }

    /// The last widget with just this label, or else the last whose label starts with it.
    #[track_caller]
    pub fn node<'w>(&'w self, label: &'w str) -> Node<'w> {
        if let Some(exact) = self.harness.query_all_by_label(label).last() {
            return exact;
        }
        let starting = self.harness.query_all_by(move |node| {
            let text = node.label().or(node.value());
            text.is_some_and(|text| text.starts_with(label))
        });
        let Some(last) = starting.last() else { panic!("no `{label}` among {:#?}", self.labels()) };
        last
    }

    /// What the last frame painted.
    pub fn shapes(&self) -> impl Iterator<Item = &egui::Shape> {
        self.harness.output().shapes.iter().map(|clipped| &clipped.shape)
    }

    #[track_caller]
    pub fn shown(&self) -> &Shown {
        self.app().shown.as_ref().expect("there is a trace")
    }

    #[track_caller]
    pub fn step(&self) -> Step<'_> {
        self.shown().step().expect("there is a step")
    }

    pub fn line(&self) -> u32 {
        self.step().site.at.line
    }

    /// Checks the line and the name of the current step.
    #[track_caller]
    pub fn assert_at(&self, line: u32, name: &str) {
        assert_eq!((self.line(), self.step().name().as_str()), (line, name));
    }

    pub fn buffer(&self, name: &str) -> ResourceId {
        let trace = &self.shown().trace;
        trace.resource_ids().find(|&id| trace.resources[id].name == name).unwrap()
    }

    /// The numbers in a buffer after the last pass.
    pub fn output(&self, name: &str) -> Vec<i128> {
        let trace = &self.shown().trace;
        let id = self.buffer(name);
        trace.resources[id].layout.numbers(trace.output(id)).iter().map(|number| number.to_integer()).collect()
    }

    /// Clicks a button, and returns what that tells the system to do, such as to copy a text.
    pub fn commands_after_click(&mut self, label: &str) -> Vec<egui::OutputCommand> {
        self.node(label).click();
        let mut commands = Vec::new();
        let start = Instant::now();
        while commands.is_empty() {
            assert!(start.elapsed() < TIMEOUT, "`{label}` sent no command");
            self.harness.step();
            commands.clone_from(&self.harness.output().platform_output.commands);
        }
        self.settle();
        commands
    }
}
