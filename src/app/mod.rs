//! The window.
//!
//! All of its state is in [`App`], and each frame goes round one loop:
//!
//! 1. The results of background work are taken in (`jobs`).
//! 2. The panels and dialogs draw the state. They cannot change it, so they queue actions (`action`), as keys do.
//! 3. The handlers in `act` carry out the actions. They hand anything that can be slow to `jobs`.

mod act;
mod action;
mod arrangement;
mod bars;
mod charts;
mod course;
mod dialogs;
mod document;
mod drafts;
mod input_ranges;
mod jobs;
mod keys;
mod line_map;
mod native;
mod numerals;
mod paint;
mod panels;
mod pass_marks;
mod pose;
mod recording;
mod screenshot;
mod shown;
#[cfg(feature = "stopwatch")]
mod stopwatch;
mod store;
mod stored;
mod style;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use lanescope_core::analysis::Alignment;
use lanescope_core::analysis::cost::FilePair;
use lanescope_core::base::error::Error;
use lanescope_core::base::progress::Progress;
use lanescope_core::debugger::{Breakpoint, Follow};
use lanescope_core::figure::{Theme, View, ViewOptions};
use lanescope_core::files::FilePath;
use lanescope_core::run::Options;
use lanescope_core::scenario::edit::Form;
use lanescope_core::trace::{StepIndex, Trace};

use self::act::CommandLine;
use self::action::{Action, Dialog, File, Purpose, Question, Topic};
use self::arrangement::{HiddenVariables, TabOrder};
use self::charts::Charts;
use self::course::{OpenExercise, TurnedPage};
use self::dialogs::Dialogs;
use self::document::Document;
use self::drafts::DraftFiles;
use self::jobs::{CostJob, Goal, Jobs};
use self::keys::{Binding, Command};
pub use self::native::run;
use self::panels::{PanelState, Panels};
use self::recording::ProgramRun;
pub use self::screenshot::screenshot;
use self::shown::Shown;
#[cfg(feature = "stopwatch")]
pub use self::stopwatch::stopwatch;
use self::store::{Settings, Store};

/// The size of a new window, in points.
const DEFAULT_SIZE: egui::Vec2 = egui::vec2(1440.0, 900.0);

/// A second trace, which is shown beside the first.
struct Comparison {
    trace: Arc<Trace>,
    /// Which steps of the two traces correspond, once a background job has worked that out.
    alignment: Option<Arc<Alignment>>,
    cost: Arc<CostJob>,
    /// The lines whose costs differ, once another job has worked that out. The second trace is the first of each pair.
    differing_lines: Option<Vec<FilePair>>,
    /// The handle of those two jobs.
    aligning: Progress,
}

struct App {
    ctx: egui::Context,
    store: Store,
    settings: Settings,
    bindings: Vec<Binding>,
    jobs: Jobs,
    /// Asks the user for a file, and blocks until there is an answer. Tests replace it.
    file_dialog: fn(&Purpose, &FilePath) -> Option<PathBuf>,

    // The open file.
    document: Document,
    draft_files: DraftFiles,
    /// The store has other drafts of the document, which no window has open.
    more_drafts: bool,
    /// A change to any of these files starts a run.
    watched: BTreeSet<PathBuf>,
    /// What the Inputs pane can change in the scenario.
    form: Form,

    // Its runs.
    command_line: CommandLine,
    options: Options,
    /// Where to go once the run that is under way is done.
    goal: Goal,
    /// The trace of the last run that succeeded. It stays when a later run fails.
    shown: Option<Shown>,
    /// The inputs or the options may have changed since that run.
    is_stale: bool,
    /// It is there while the trace on show is a simulation that stands in for a capture.
    previewed: Option<act::PlaceOnShow>,
    last_capture: Option<jobs::LastCapture>,
    /// All workgroups are recorded only because Dataflow wants them. That ends if they become too many.
    records_all_unasked: bool,
    /// Why the last run failed, if it did.
    error: Option<Error>,
    /// The entry points to choose from, if the shader has several.
    entries: Vec<String>,
    comparison: Option<Comparison>,

    // Learning. The progress is in the settings.
    turned_page: Option<TurnedPage>,
    exercise: Option<OpenExercise>,

    // Recording. The form is in the settings.
    program: Option<ProgramRun>,
    /// Where the next recording goes if the form names no folder.
    default_record_folder: PathBuf,

    // What the user is told and asked.
    /// A remark that stays until the next move.
    notice: Option<String>,
    /// Failures, each of which stays until it is dismissed or put right.
    alerts: BTreeMap<Topic, String>,
    /// The banner about a rewritten kernel that the user has dismissed. One with another reason is still shown.
    dismissed_fallback: Option<String>,
    question: Option<Question>,
    dialog: Option<Dialog>,
    /// The user has chosen to close the window, whatever is lost.
    closing: bool,

    // How the trace is shown.
    view: View,
    view_options: ViewOptions,
    charts: Charts,
    /// The width of the lanes, as a multiple of the width at which they fit the window.
    zoom: f32,
    /// How many rows Flow is scrolled away from the current step.
    scroll: i32,
    /// Which waves stepping goes through, in this trace and in those of later files.
    follow: Follow,
    /// While the trace plays, this is how much of the current step has passed, from 0 to 1.
    playing: Option<f32>,
    /// The name of the file in the source panel, unless that is the current step's.
    source: Option<String>,
    /// The source panel is an editor.
    editing: bool,
    tab_order: TabOrder,
    hidden_variables: HiddenVariables,
    panel_state: PanelState,
    dialogs: Dialogs,
}

impl App {
    /// `helper` is the `lanescope` binary, which runs the compilers and the GPU in child processes.
    fn new(ctx: &egui::Context, store: Store, helper: Option<PathBuf>, options: Options) -> Self {
        style::install(ctx);
        let mut app = Self {
            ctx: ctx.clone(),
            store,
            settings: Settings::default(),
            bindings: keys::bindings(),
            jobs: Jobs::new(ctx, helper),
            file_dialog: native::file_dialog,
            document: Document::new(FilePath::BuiltIn(String::new())),
            draft_files: DraftFiles::default(),
            more_drafts: false,
            watched: BTreeSet::new(),
            form: Form::default(),
            command_line: CommandLine::default(),
            options,
            goal: Goal::Opening,
            shown: None,
            is_stale: false,
            previewed: None,
            last_capture: None,
            records_all_unasked: false,
            error: None,
            entries: Vec::new(),
            comparison: None,
            turned_page: None,
            exercise: None,
            program: None,
            default_record_folder: PathBuf::new(),
            notice: None,
            alerts: BTreeMap::new(),
            dismissed_fallback: None,
            question: None,
            dialog: None,
            closing: false,
            view: View::Flow,
            view_options: ViewOptions::default(),
            charts: Charts::default(),
            zoom: 1.0,
            scroll: 0,
            follow: Follow::Wave,
            playing: None,
            source: None,
            editing: false,
            tab_order: TabOrder::default(),
            hidden_variables: HiddenVariables::default(),
            panel_state: PanelState::default(),
            dialogs: Dialogs::default(),
        };
        match app.store.settings() {
            Ok(settings) => app.settings = settings,
            Err(error) => app.alert(Topic::Settings, format!("The settings cannot be read: {}.", error.message())),
        }
        app.apply_theme();
        app
    }

    fn theme(&self) -> &'static Theme {
        Theme::of(self.settings.dark)
    }

    /// Gives egui's own widgets the theme of the settings.
    fn apply_theme(&self) {
        self.ctx.set_theme(if self.settings.dark { egui::Theme::Dark } else { egui::Theme::Light });
    }

    fn binding(&self, command: Command) -> &Binding {
        self.bindings.iter().find(|binding| binding.command == command).expect("every command has a binding")
    }

    /// There is none without a trace, or if that is empty.
    fn current_step_index(&self) -> Option<StepIndex> {
        Some(self.shown.as_ref()?.step()?.index)
    }

    fn breakpoints(&self) -> &[Breakpoint] {
        self.shown.as_ref().map_or(&[], |shown| &shown.session.breakpoints)
    }

    fn frame(&mut self, ui: &mut egui::Ui) {
        self.take_messages();
        let file_actions = self.handle_keys();
        self.open_dropped_file(ui);
        self.play(ui.input(|input| input.stable_dt));
        for action in self.draw(ui).into_iter().chain(file_actions) {
            self.act(action);
            ui.ctx().request_repaint();
        }
    }

    /// Returns the actions on files. They wait until the panels are drawn, so that Save has what is being typed.
    fn handle_keys(&mut self) -> Vec<Action> {
        let mut file_actions = Vec::new();
        let bindings = match self.dialog {
            _ if self.question.is_some() => return file_actions,
            None => &self.bindings,
            Some(Dialog::Record) => std::slice::from_ref(self.binding(Command::RecordOrPause)),
            Some(Dialog::Welcome) => std::slice::from_ref(self.binding(Command::Open)),
            Some(_) => return file_actions,
        };
        for action in keys::take_pressed(&self.ctx, bindings, self.focus()) {
            if matches!(action, Action::File(_)) {
                self.leave_text_field();
                file_actions.push(action);
            } else {
                self.act(action);
            }
        }
        file_actions
    }

    fn focus(&self) -> keys::Focus {
        keys::Focus::of(&self.ctx, self.panel_state.is_typing_in_source())
    }

    /// A field that is left enters its text when it is next drawn. The source editor has nothing to enter.
    fn leave_text_field(&self) {
        if matches!(self.focus(), keys::Focus::TextField) {
            self.ctx.memory_mut(egui::Memory::stop_text_input);
        }
    }

    fn open_dropped_file(&mut self, ui: &egui::Ui) {
        let dropped: Vec<PathBuf> =
            ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
        if let Some(first) = dropped.first() {
            self.act(File::Open(FilePath::Disk(first.clone())).into());
        }
        if dropped.len() > 1 {
            self.add_to_notice("Of several files that are dropped, only the first is opened.");
        }
    }

    /// Draws the panels, and returns the actions that they queued.
    fn draw(&mut self, ui: &mut egui::Ui) -> Vec<Action> {
        // The panels borrow all of the app, and may change only their own state, so that is lent separately.
        let mut state = std::mem::take(&mut self.panel_state);
        let mut dialogs = std::mem::take(&mut self.dialogs);
        let mut panels = Panels::new(self, &mut state);
        panels.window(ui);
        dialogs.show(&mut panels, ui);
        let actions = panels.into_actions();
        self.panel_state = state;
        self.dialogs = dialogs;
        actions
    }
}

impl eframe::App for App {
    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        style::color(self.theme().canvas).to_normalized_gamma_f32()
    }

    /// Unlike `ui`, this is also called while the window is hidden.
    fn logic(&mut self, _: &egui::Context, _: &mut eframe::Frame) {
        self.handle_close_request();
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.frame(ui);
    }
}
