//! Opening, saving, comparing and exporting.

use std::path::{Path, PathBuf};

use crate::app::action::{File, Other, Purpose, Show};
use crate::app::jobs::Message;
use crate::app::store::Draft;
use crate::app::{App, portrait};
use crate::compile::Language;
use crate::error::{Error, Result};
use crate::export::{self, Format, Picture};
use crate::figure::{self, Grid};
use crate::progress::Progress;
use crate::run::{EngineChoice, Options};
use crate::source::{Origin, write_whole};
use crate::trace;

fn with_extension(path: PathBuf, extension: &str) -> PathBuf {
    if path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension)) {
        path
    } else {
        path.with_added_extension(extension)
    }
}

impl App {
    pub(super) fn file(&mut self, action: File) -> Result<()> {
        let trace = self.shown.as_ref().map(|shown| shown.trace.clone());
        match (action, trace) {
            (File::Open(origin), _) => self.open(origin, false),
            (File::Chosen(Purpose::Open, path), _) => self.open(Origin::Disk(path), false),
            (File::Ask(purpose), _) => self.ask(purpose),
            (File::Save, _) if !self.document.can_save_in_place() => self.ask(Purpose::SaveScenario),
            (File::Save, _) => {
                return self
                    .document
                    .save_in_place()
                    .and(self.store.keep_draft(&self.document.opened, &self.document.draft));
            }
            (File::Chosen(Purpose::SaveScenario, path), _) => return self.save_scenario(&with_extension(path, "json")),
            (File::Compare(None), _) => self.comparison.take().into_iter().for_each(|other| other.aligning.cancel()),
            (_, None) => return self.tell("There is no trace yet."),
            (File::Chosen(Purpose::Compare, path), _) => {
                return self.file(File::Compare(Some(Other::File(Origin::Disk(path)))));
            }
            (File::Compare(Some(Other::Pinned)), Some(trace)) => self.compare_with(trace),
            (File::Compare(Some(Other::Simulation)), Some(trace)) => {
                self.jobs.run_other(
                    self.document.draft.clone(),
                    Options { engine: EngineChoice::Sim, ..self.options.clone() }.like(&trace),
                );
            }
            (File::Compare(Some(Other::File(origin))), Some(trace)) => {
                self.jobs.run_other(Draft { origin, edits: Default::default() }, self.options.clone().like(&trace))
            }
            (File::Chosen(Purpose::SaveTrace, path), Some(trace)) => {
                self.write_in_background(with_extension(path, trace::EXTENSION), move |path, progress| {
                    write_whole(path, |out| {
                        trace.write(out).and_then(|()| progress.check().map_err(std::io::Error::other))
                    })
                })
            }
            (File::Chosen(Purpose::Export(picture, extension), path), Some(trace)) => {
                self.write_in_background(with_extension(path, extension), move |path, progress| {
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
                self.ctx.copy_text(scene.unwrap_or_default());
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
        self.jobs.errand(format!("Writing {}", Origin::Disk(path.clone()).short_name()), move |progress| {
            let told =
                write(&path, progress).map_or_else(|error| error.to_string(), |()| format!("Wrote {}", path.display()));
            Message::Act(Show::Notice(Some(told)).into())
        });
    }

    fn save_scenario(&mut self, path: &Path) -> Result<()> {
        let (origin, text) = self.scenario_text()?;
        self.document.save_as(&origin, text, path)?;
        self.store.keep_draft(&self.document.opened, &Draft { origin, edits: Default::default() })?;
        self.open(Origin::Disk(path.into()), true);
        Ok(())
    }

    /// The system's dialog runs on a thread of its own, so that the window goes on drawing.
    fn ask(&self, purpose: Purpose) {
        let (opened, mut dialog) = (&self.document.opened, rfd::AsyncFileDialog::new());
        if let Origin::Disk(path) = opened {
            dialog = dialog.set_directory(path.parent().unwrap_or(path));
        }
        let saved_as = match &purpose {
            Purpose::Open | Purpose::Compare => None,
            Purpose::SaveScenario => Some("json"),
            Purpose::SaveTrace => Some(trace::EXTENSION),
            Purpose::Export(_, extension) => Some(*extension),
        };
        let readable: Vec<&str> =
            Language::EXTENSIONS.iter().map(|(extension, _)| *extension).chain(["json", trace::EXTENSION]).collect();
        let stem = Path::new(&opened.short_name()).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let dialog = match saved_as {
            Some(extension) => {
                dialog.add_filter(extension.to_uppercase(), &[extension]).set_file_name(format!("{stem}.{extension}"))
            }
            None => dialog.add_filter("Scenarios, shaders and traces", &readable).add_filter("All files", &["*"]),
        };
        self.jobs.background(move || {
            let chosen = if saved_as.is_some() {
                pollster::block_on(dialog.save_file())
            } else {
                pollster::block_on(dialog.pick_file())
            };
            chosen.map(|file| File::Chosen(purpose, file.path().into()).into())
        });
    }
}
