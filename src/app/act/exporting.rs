//! Writes the trace, or a picture of it, to a file or to the clipboard.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lanescope_core::base::error::{Result, bail};
use lanescope_core::base::named::Named;
use lanescope_core::base::progress::Progress;
use lanescope_core::base::span::Span;
use lanescope_core::figure::flow::{self, Coloring};
use lanescope_core::figure::{self, Digit, Grid, Scene, View};
use lanescope_core::files::{FilePath, write_whole};
use lanescope_core::run::{Options, Recorded};
use lanescope_core::scenario::PictureOptions;
use lanescope_core::scenario::edit::Change;
use lanescope_core::trace::{EngineKind, Trace};

use crate::app::document::UndoStep;
use crate::app::jobs::Message;
use crate::app::{App, screenshot};
use crate::export::{self, ColorChoice, Format, Picture, RowWidth, Style, ThemeChoice, parse_options};

impl App {
    /// The picture of what is on show, with which the Export dialog opens.
    pub(super) fn picture(&self) -> Option<Picture> {
        let shown = self.shown.as_ref()?;
        let current = shown.step()?.index;
        // A picture can light the origins of a value only at its own step.
        let origins = match shown.selection.as_ref().map(|selection| selection.spot) {
            Some(spot) if spot.step == current => Some(spot.lane.0),
            _ => None,
        };
        let flow::Options { coloring, digit, .. } = self.view_options.flow;
        let digit = if coloring == Coloring::Digit && self.view == View::Flow { digit } else { None };
        let scene = Scene::new(&shown.trace, current, &self.view_options, Grid::fit(0.0, 1, 1.0));
        let memory = figure::memory::options_in_effect(&scene);
        Some(Picture {
            color: ColorChoice::of(self.view, &self.view_options),
            digit: digit.map(|Digit { shift, bits }| Span { start: shift, end: shift + bits }),
            view: Some(self.view.into()),
            step: Some(current.0),
            variables: self.view_options.variables.clone(),
            origins,
            highlight: self.view_options.highlights.clone(),
            style: self.export_style(),
            base: self.view_options.base,
            every_step: self.view_options.every_step,
            at_end: self.view_options.at_end,
            banks: memory.shows_banks && self.view == View::Memory,
            go_to: memory.focus,
            row_width: memory.row_widths.into_iter().map(|(array, width)| RowWidth { array, width }).collect(),
            by_wave: self.view_options.lanes.by_wave,
            across: self.view_options.dataflow.across,
            arrays: self.dataflow_arrays(shown),
            ..Picture::default()
        })
    }

    /// The style of the last export. Until there has been one, it has the window's theme.
    fn export_style(&self) -> Style {
        let saved = PictureOptions { arguments: self.settings.export_style.clone(), written_at: "the settings".into() };
        let mut style: Style =
            parse_options(&saved).inspect_err(|error| log::warn!("{}", error.message())).unwrap_or_default();
        style.theme.get_or_insert(if self.settings.dark { ThemeChoice::Dark } else { ThemeChoice::Light });
        style
    }

    /// A caption and a range of lines are for one picture, so they are not kept.
    pub(super) fn remember_export_style(&mut self, style: &Style) {
        let words = Style { caption: None, source_lines: None, source: style.has_source(), ..style.clone() }
            .arguments()
            .words();
        if words != self.settings.export_style {
            self.change_settings(|settings| settings.export_style.clone_from(&words));
        }
    }

    /// Puts a picture under the scenario's `figures`, with the settings of the run that it is of.
    pub(super) fn save_figure(&mut self, name: &str, picture: &Picture) -> Result<()> {
        let Some(shown) = &self.shown else { return Ok(()) };
        Format::of(Path::new(name))?;
        if Path::new(name).file_name().is_none_or(|file_name| file_name != name) {
            bail!("name the figure by a file name alone, without folders");
        }
        if picture.view.is_some_and(|subject| subject.view().is_none()) {
            bail!("a scenario keeps figures of its views, and not of the whole window");
        }
        let machine = &shown.trace.machine;
        let Options { recorded, overrides, .. } = &self.options;
        let mut arguments = picture.arguments();
        arguments.option("wave-size", Some(machine.wave_size));
        arguments.option("live-lanes", machine.unusual_live_lanes());
        arguments.option("lane-order", machine.unusual_lane_order().map(Named::name));
        arguments.option("schedule", machine.unusual_schedule());
        arguments.option("workgroup", Some(recorded).filter(|&recorded| *recorded != Recorded::default()));
        arguments.option("case", overrides.case);

        let mut notice =
            format!("{name} is now among the scenario's figures. Save it, and `lanescope figures` draws them.");
        if machine.engine == EngineKind::Gpu {
            notice += " It does so from a simulation, whose steps may have other numbers than this capture's.";
        }
        self.change_scenario(&[Change::Set(vec!["figures".into(), name.into()], arguments.to_json())], UndoStep::Own)?;
        self.dialog = None;
        self.tell(notice);
        Ok(())
    }

    pub(super) fn save_trace(&mut self, path: PathBuf) {
        let Some(trace) = self.require_trace() else { return };
        self.write_in_background(path, move |path, progress| {
            write_whole(path, |out| {
                trace.write(out)?;
                // Failing here leaves the file as it was.
                progress.check().map_err(std::io::Error::other)
            })?;
            Ok(Vec::new())
        });
    }

    pub(super) fn save_picture(&mut self, picture: Picture, path: PathBuf) {
        let Some(trace) = self.require_trace() else { return };
        self.write_in_background(path, move |path, progress| {
            picture.save(&trace, Some(&mut screenshot(trace.clone(), &picture)), path, progress)
        });
    }

    fn write_in_background(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&Path, &Progress) -> Result<Vec<String>> + Send + 'static,
    ) {
        self.notice = None;
        self.dialog = None;
        let activity = format!("Writing {}", FilePath::Disk(path.clone()).short_name());
        self.jobs.start_task(activity, move |progress| {
            let result = write(&path, progress);
            Message::Written { path, result }
        });
    }

    pub(super) fn copy_image(&mut self, picture: Picture) {
        let Some(trace) = self.require_trace() else { return };
        self.jobs.start_task("Drawing the picture".into(), move |_| Message::Image(draw_image(&picture, &trace)));
    }

    pub(super) fn copy_table(&mut self) {
        let Some(shown) = &self.shown else { return self.tell_there_is_no_trace() };
        let Some(step) = shown.step() else { return self.tell("There is no step, so there are no variables to copy.") };
        let options = shown.with_watches(&self.view_options);
        // A table has a column for each lane, and no width.
        let grid = Grid::fit(0.0, shown.trace.machine.wave_size, 1.0);
        self.ctx.copy_text(figure::markdown(&Scene::new(&shown.trace, step.index, &options, grid)));
        self.tell("The variables are on the clipboard, as a Markdown table.");
    }

    /// The trace on show. If there is none, the user is told so.
    pub(super) fn require_trace(&mut self) -> Option<Arc<Trace>> {
        if self.shown.is_none() {
            self.tell_there_is_no_trace();
        }
        self.shown.as_ref().map(|shown| shown.trace.clone())
    }

    fn tell_there_is_no_trace(&mut self) {
        self.tell("There is no trace yet.");
    }
}

fn draw_image(picture: &Picture, trace: &Arc<Trace>) -> Result<egui::ColorImage> {
    let figure = picture.still(trace, Some(&mut screenshot(trace.clone(), picture)))?;
    let pixmap = export::pixels(&figure, picture.style.pixel_scale(&figure, Format::Png))?;
    let size = [pixmap.width() as usize, pixmap.height() as usize];
    Ok(egui::ColorImage::from_rgba_premultiplied(size, pixmap.data()))
}
