//! Starts and stops the program that is recorded, and opens its recording.

use std::path::{Path, PathBuf};

use lanescope_core::base::error::Result;
use lanescope_core::files::FilePath;
use lanescope_record::Request;

use crate::app::App;
use crate::app::action::{Dialog, Record};
use crate::app::jobs::{Goal, RecordEvent};
use crate::app::recording::{Ending, PathField, ProgramRun, RecordForm};

/// The folder in the store that takes recordings, unless the user chooses another.
const RECORDINGS_FOLDER: &str = "recordings";

impl App {
    pub(super) fn record(&mut self, action: Record) {
        match action {
            Record::OpenDialog => {
                if self.running_program().is_none() {
                    self.choose_default_folder();
                }
                self.dialog = Some(Dialog::Record);
            }
            Record::Form(form) => self.set_record_form(*form),
            Record::Start => self.start_program(self.settings.record.recording_request(&self.default_record_folder)),
            Record::List => self.start_program(self.settings.record.listing_request()),
            Record::Toggle => match self.running_program() {
                Some(run @ ProgramRun { remote: Some(remote), .. }) if run.is_paused().is_some() => remote.toggle(),
                _ => self.tell("No program is being recorded. Choose Record a program from the File menu."),
            },
            Record::Stop => {
                if let Some(run) = self.running_program() {
                    run.job.stop();
                }
            }
        }
    }

    pub(in crate::app) fn running_program(&self) -> Option<&ProgramRun> {
        self.program.as_ref().filter(|run| run.is_running())
    }

    pub(super) fn choose_record_path(&mut self, field: PathField, path: &Path) {
        let mut form = self.settings.record.clone();
        *form.path_mut(field) = path.display().to_string();
        self.set_record_form(form);
    }

    fn set_record_form(&mut self, form: RecordForm) {
        let earlier = std::mem::replace(&mut self.settings.record, form);
        if earlier.program != self.settings.record.program {
            self.choose_default_folder();
        }
    }

    pub(super) fn store_record_form(&mut self) {
        let form = self.settings.record.clone();
        self.change_settings(|settings| settings.record.clone_from(&form));
    }

    /// Each recording gets a new folder, which is named after its program.
    fn choose_default_folder(&mut self) {
        let parent = self.store.folder.clone().unwrap_or_else(std::env::temp_dir).join(RECORDINGS_FOLDER);
        let name = self.settings.record.program_name().unwrap_or_else(|| "program".into());
        let mut folders = (1u32..).map(|number| parent.join(format!("{name}-{number}")));
        let has_files = |folder: &Path| folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        self.default_record_folder = folders.find(|folder| !has_files(folder)).unwrap_or_default();
    }

    fn start_program(&mut self, request: Result<Request>) {
        if self.running_program().is_some() {
            return;
        }
        let request = match request {
            Ok(request) => request,
            Err(error) => return self.report(&error),
        };
        self.store_record_form();
        self.program = Some(ProgramRun {
            name: FilePath::Disk(PathBuf::from(&request.program)).short_name(),
            folder: request.folder.clone(),
            remote: None,
            output: String::new(),
            ending: None,
            job: self.jobs.start_program(request),
        });
    }

    pub(super) fn take_record_event(&mut self, event: RecordEvent) {
        let Some(run) = &mut self.program else { return };
        match event {
            RecordEvent::Started(remote) => run.remote = Some(remote),
            RecordEvent::Output(output) => run.output = output,
            RecordEvent::Ended(ending) => self.end_program(ending),
        }
    }

    /// Opens the recording, if there is one. The dialog is shown over it only if it has more to say than the notice.
    fn end_program(&mut self, ending: Result<Ending>) {
        let may_have_changed_open_file = self.is_recording_over_open_file();
        let Some(mut run) = self.program.take() else { return };
        if let Ok(ending) = &ending
            && let Some(scenario) = ending.summary.scenarios.first()
        {
            self.notice = None;
            self.open_unless_edits_are_lost(FilePath::Disk(scenario.clone()));
            self.add_to_notice(&format!("{} {}", run.fate(ending), run.result(ending)));
        } else if may_have_changed_open_file {
            self.start_run(Goal::SamePlace);
        }
        if ending.as_ref().map_or(true, Ending::needs_attention) {
            self.dialog = Some(Dialog::Record);
        }
        run.ending = Some(ending);
        self.program = Some(run);
        self.choose_default_folder();
    }

    pub(super) fn is_recording_over_open_file(&self) -> bool {
        let folder = self.running_program().and_then(|run| run.folder.as_deref());
        matches!(&self.document.opened, FilePath::Disk(path) if folder.is_some() && path.parent() == folder)
    }
}
