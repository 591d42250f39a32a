//! The actions of the File menu. Comparing and exporting are done here.

use std::path::{Path, PathBuf};

use crate::app::action::{Answer, File, Other, Purpose, Question};
use crate::app::drafts::Draft;
use crate::app::jobs::Message;
use crate::app::{App, portrait};
use crate::export::{self, Format, Picture};
use crate::run::{EngineChoice, Options};
use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::progress::Progress;
use lanescope_core::figure::{self, Grid};
use lanescope_core::files::{FilePath, write_whole};
use lanescope_core::trace;

/// The path with the extension that its purpose needs, if it lacks that.
fn completed(purpose: &Purpose, path: &Path) -> Option<PathBuf> {
    let extension = purpose.written_extension()?;
    let has_it = path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    (!has_it).then(|| path.with_added_extension(extension))
}

impl App {
    pub(super) fn file(&mut self, action: File) -> Result<()> {
        if let File::Chosen(purpose, path) = &action
            && let Some(path) = completed(purpose, path)
        {
            let chosen = File::Chosen(purpose.clone(), path.clone());
            if !path.exists() {
                return self.file(chosen);
            }
            // The system's dialog knew the name without its extension, so it did not ask.
            self.question = Some(Question {
                title: format!("{} is there already", FilePath::Disk(path.clone()).short_name()),
                text: format!("Saving replaces {}.", path.display()),
                answers: vec![Answer::new("Overwrite", chosen)],
            });
            return Ok(());
        }
        let trace = self.shown.as_ref().map(|shown| shown.trace.clone());
        match (action, trace) {
            (File::Open(origin), _) => self.open_unless_edits_are_lost(origin),
            (File::Chosen(Purpose::Open, path), _) => self.open_unless_edits_are_lost(FilePath::Disk(path)),
            (File::OpenAnyway(origin), _) => self.open(origin),
            (File::Close, _) => {
                self.closing = true;
                self.ctx.send_viewport_cmd(egui::ViewportCommand::Close);
            }
            (File::SwitchDraft, _) => self.switch_draft(),
            (File::Ask(purpose), _) => self.ask(purpose),
            (File::Save, _) => self.save(None, Vec::new()),
            (File::Chosen(Purpose::SaveScenario, path), _) => self.save(Some(path), Vec::new()),
            (File::Overwrite { path, agreed }, _) => self.save(path, agreed),
            (File::WriteAgain(file), _) => self.write_again(&file),
            (File::Compare(None), _) => self.comparison.take().into_iter().for_each(|other| other.aligning.cancel()),
            (_, None) => return self.tell("There is no trace yet."),
            (File::Chosen(Purpose::Compare, path), _) => {
                return self.file(File::Compare(Some(Other::File(FilePath::Disk(path)))));
            }
            (File::Compare(Some(Other::Pinned)), Some(trace)) => self.compare_with(trace),
            (File::Compare(Some(Other::Simulation)), Some(trace)) => {
                self.jobs.run_other(
                    self.document.draft.clone(),
                    Options { engine: EngineChoice::Sim, ..self.options.clone() }.like(&trace),
                );
            }
            (File::Compare(Some(Other::File(origin))), Some(trace)) => {
                self.jobs.run_other(Draft::unedited(origin), self.options.clone().like(&trace))
            }
            (File::Chosen(Purpose::SaveTrace, path), Some(trace)) => {
                self.write_in_background(path, move |path, progress| {
                    write_whole(path, |out| {
                        trace.write(out).and_then(|()| progress.check().map_err(std::io::Error::other))
                    })
                })
            }
            (File::Chosen(Purpose::Export(picture, _), path), Some(trace)) => {
                self.write_in_background(path, move |path, progress| {
                    let frames = picture.frames(
                        &trace,
                        Format::of(path)? == Format::Gif,
                        &mut portrait(trace.clone(), &picture),
                    )?;
                    export::write(&frames, picture.scale, path, progress)
                })
            }
            (File::CopyImage(picture), Some(trace)) => return self.copy_image(&picture, trace),
            (File::CopyTable, Some(trace)) => {
                let scene = self.shown.as_ref().and_then(|shown| {
                    self.scene(shown, Grid::fit(0.0, trace.machine.wave_size, 1.0), &|_| Default::default())
                        .map(|scene| figure::markdown(&scene))
                });
                let Some(table) = scene else {
                    return self.tell("There is no step, so there are no variables to copy.");
                };
                self.ctx.copy_text(table);
                return self.tell("The variables are on the clipboard, as a Markdown table.");
            }
        }
        Ok(())
    }

    fn copy_image(&mut self, picture: &Picture, trace: std::sync::Arc<trace::Trace>) -> Result<()> {
        let (figure, _) = picture
            .frames(&trace, false, &mut portrait(trace.clone(), picture))?
            .pop()
            .ok_or_else(|| Error::new("there is no step to draw"))?;
        let pixmap = export::pixels(&figure, picture.scale)?;
        self.ctx.copy_image(egui::ColorImage::from_rgba_premultiplied(
            [pixmap.width() as usize, pixmap.height() as usize],
            pixmap.data(),
        ));
        self.tell("The picture is on the clipboard.")
    }

    fn write_in_background(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&Path, &Progress) -> Result<()> + Send + 'static,
    ) {
        (self.notice, self.dialog) = (None, None);
        self.jobs.errand(format!("Writing {}", FilePath::Disk(path.clone()).short_name()), move |progress| {
            let result = write(&path, progress);
            Message::Written(path, result)
        });
    }

    /// The system's dialog runs on a thread of its own, so that the window goes on drawing.
    pub(super) fn ask(&self, purpose: Purpose) {
        let opened = self.document.opened.clone();
        let dialog = self.file_dialog;
        self.jobs.background(move || dialog(&purpose, &opened).map(|path| File::Chosen(purpose, path).into()));
    }
}
