//! The window. Panels read the [`App`] and queue actions; only the handlers in `act` change it.

mod act;
mod action;
mod bars;
mod breakpoints;
mod dialogs;
mod document;
mod drafts;
mod jobs;
mod keys;
mod native;
mod numerals;
mod paint;
mod panels;
mod pose;
mod screenshot;
mod shown;
#[cfg(feature = "stopwatch")]
mod stopwatch;
mod store;
mod stored;
mod style;
#[cfg(test)]
mod tests;
mod tooltip;
mod watcher;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use self::act::{CommandLine, Goal};
use self::action::{Action, Dialog, File, Purpose, Question, Topic};
use self::breakpoints::Breakpoint;
use self::document::Document;
use self::drafts::Drafts;
use self::jobs::Jobs;
pub use self::native::run;
use self::panels::{Fields, Panels};
pub use self::screenshot::portrait;
use self::shown::Shown;
#[cfg(feature = "stopwatch")]
pub use self::stopwatch::stopwatch;
use self::store::{Settings, Store};
use crate::run::Options;
use lanescope_core::analysis::Alignment;
use lanescope_core::base::error::Error;
use lanescope_core::base::progress::Progress;
use lanescope_core::figure::{Theme, View, ViewOptions};
use lanescope_core::files::FilePath;
use lanescope_core::trace::Trace;

/// Of a new window.
const SIZE: egui::Vec2 = egui::vec2(1440.0, 900.0);

/// A second trace, shown beside the first.
struct Comparison {
    trace: Arc<Trace>,
    alignment: Option<Alignment>,
    aligning: Progress,
}

struct App {
    ctx: egui::Context,
    store: Store,
    settings: Settings,
    bindings: Vec<keys::Binding>,
    jobs: Jobs,
    /// Asks the user for a file, and blocks until there is an answer.
    file_dialog: fn(&Purpose, &FilePath) -> Option<PathBuf>,
    document: Document,
    drafts: Drafts,
    /// The store has other drafts of the document, which no window has open.
    more_drafts: bool,
    /// The files whose change starts a run.
    watched: BTreeSet<PathBuf>,
    command_line: CommandLine,
    options: Options,
    /// Where to go once the run that is under way is done.
    goal: Goal,
    /// The last trace that was made. It stays while a later run fails.
    shown: Option<Shown>,
    error: Option<Error>,
    /// The entry points to choose from, where a shader has several.
    entries: Vec<String>,
    /// It goes with the next step.
    notice: Option<String>,
    /// Failures, each of which stays until it is dismissed or put right.
    alerts: BTreeMap<Topic, String>,
    /// The reason for a rewritten kernel that the user has read. Another gets its banner.
    dismissed_stand_in: Option<String>,
    question: Option<Question>,
    /// The user has chosen to close the window, whatever is lost.
    closing: bool,
    comparison: Option<Comparison>,
    breakpoints: Vec<Breakpoint>,
    view: View,
    look: ViewOptions,
    zoom: f32,
    /// Flow's rows, away from the current one.
    scroll: i32,
    follow_wave: bool,
    /// While playing: how far the current step has got, from 0 to 1.
    playing: Option<f32>,
    /// The file in the source panel, if not the current step's.
    source: Option<String>,
    editing: bool,
    dialog: Option<Dialog>,
    fields: Fields,
}

impl App {
    fn new(ctx: &egui::Context, store: Store, helper: Option<PathBuf>, options: Options) -> Self {
        style::install(ctx);
        let mut alerts = BTreeMap::new();
        let settings = store.settings().unwrap_or_else(|error| {
            alerts.insert(Topic::Settings, format!("The settings cannot be read: {}.", error.message()));
            Settings::default()
        });
        ctx.set_theme(if settings.dark { egui::Theme::Dark } else { egui::Theme::Light });
        Self {
            ctx: ctx.clone(),
            store,
            settings,
            bindings: keys::bindings(),
            jobs: Jobs::new(ctx, helper),
            document: Document::new(FilePath::BuiltIn(String::new()), None),
            file_dialog: native::file_dialog,
            drafts: Drafts::default(),
            more_drafts: false,
            watched: BTreeSet::new(),
            command_line: CommandLine::default(),
            options,
            goal: Goal::Opening,
            shown: None,
            error: None,
            entries: Vec::new(),
            notice: None,
            alerts,
            dismissed_stand_in: None,
            question: None,
            closing: false,
            comparison: None,
            breakpoints: Vec::new(),
            view: View::Flow,
            look: ViewOptions::default(),
            zoom: 1.0,
            scroll: 0,
            follow_wave: true,
            playing: None,
            source: None,
            editing: false,
            dialog: None,
            fields: Fields::default(),
        }
    }

    fn theme(&self) -> &'static Theme {
        Theme::of(self.settings.dark)
    }

    fn draw(&mut self, ui: &mut egui::Ui) -> Vec<Action> {
        let (mut fields, mut actions) = (std::mem::take(&mut self.fields), Vec::new());
        Panels { app: self, theme: self.theme(), fields: &mut fields, actions: &mut actions }.window(ui);
        self.fields = fields;
        actions
    }

    fn frame(&mut self, ui: &mut egui::Ui) {
        self.take_messages();
        let keys = if self.dialog.is_some() || self.question.is_some() {
            Vec::new()
        } else {
            keys::pressed(ui.ctx(), &self.bindings, self.fields.in_source)
        };
        for action in keys {
            self.act(action);
        }
        let dropped: Vec<PathBuf> =
            ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
        if let Some(first) = dropped.first() {
            self.act(File::Open(FilePath::Disk(first.clone())).into());
        }
        if dropped.len() > 1 {
            self.add_to_notice("Of several files that are dropped, only the first is opened.");
        }
        self.play(ui.input(|input| input.stable_dt));
        for action in self.draw(ui) {
            self.act(action);
            ui.ctx().request_repaint();
        }
    }
}

impl eframe::App for App {
    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        style::color(self.theme().canvas).to_normalized_gamma_f32()
    }

    /// Unlike `ui`, this is also called while the window is hidden.
    fn logic(&mut self, _: &egui::Context, _: &mut eframe::Frame) {
        self.heed_close_request();
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.frame(ui);
    }
}
