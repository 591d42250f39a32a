//! The lessons, each with a small picture drawn from its own trace.

use std::sync::{Arc, OnceLock};

use egui::{Sense, Ui, vec2};

use crate::app::action::File;
use crate::app::paint::{Placement, paint};
use crate::app::panels::{Panels, bold, tinted};
use crate::app::style::color;
use crate::export::{Picture, ThemeChoice};
use crate::lessons;
use crate::run::{EngineChoice, Options, Runner};
use lanescope_core::base::error::{Result, bail};
use lanescope_core::figure::Figure;

const CARD: egui::Vec2 = vec2(270.0, 205.0);
const THUMBNAIL: f32 = 128.0;

/// One for each lesson, set as it is drawn.
pub(super) type Thumbnails = Arc<Vec<OnceLock<Result<Figure>>>>;

/// It fails for a lesson whose compiler is missing.
fn thumbnail(name: &str, theme: ThemeChoice, runner: &mut Runner) -> Result<Figure> {
    let options = Options { engine: EngineChoice::Sim, ..Options::default() };
    let Some(origin) = lessons::origin(name) else { bail!("there is no lesson `{name}`") };
    let trace = runner.open(&origin, &Default::default(), &options, &Default::default())?;
    let picture = Picture { theme, transparent: true, ..Picture::default() };
    let mut frames = picture.frames(&trace, false, &mut |_, _| Ok(Figure::default()))?;
    Ok(frames.pop().map(|(figure, _)| figure).unwrap_or_default())
}

impl Panels<'_> {
    fn thumbnails(&mut self) -> Thumbnails {
        let (app, theme) = (self.app, if self.theme.dark { ThemeChoice::Dark } else { ThemeChoice::Light });
        let start = || {
            let slots: Thumbnails = Arc::new(lessons::names().map(|_| OnceLock::new()).collect());
            let (filled, ctx) = (slots.clone(), app.ctx.clone());
            app.jobs.background(move || {
                let mut runner = Runner::new(None);
                for (name, slot) in lessons::names().zip(filled.iter()) {
                    slot.get_or_init(|| thumbnail(name, theme, &mut runner));
                    ctx.request_repaint();
                }
                None
            });
            slots
        };
        self.fields.caches.thumbnails[usize::from(self.theme.dark)].get_or_insert_with(start).clone()
    }

    fn card(&mut self, ui: &mut Ui, name: &str, figure: Option<&Result<Figure>>) {
        let (rect, response) = ui.allocate_exact_size(CARD, Sense::click());
        let (title, about) = lessons::describe(name);
        response
            .widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, format!("Open {title}")));
        if !ui.is_rect_visible(rect) {
            return;
        }
        let (theme, picture) = (self.theme, rect.shrink(5.0).with_max_y(rect.top() + THUMBNAIL));
        ui.painter().rect_filled(
            rect,
            7.0,
            color(if response.hovered() || response.has_focus() { theme.control_hovered } else { theme.control }),
        );
        ui.painter().rect_filled(picture, 4.0, color(theme.canvas));
        if let Some(Err(error)) = figure {
            let cause =
                egui::Label::new(tinted(format!("No picture: {}.", error.message()), theme.text_dim).size(11.5));
            ui.place(picture.shrink(10.0), cause.wrap());
        }
        if let Some(Ok(figure)) = figure
            && figure.width > 0.0
        {
            // A flow's end is what it shows best, and its labels are too small to read here.
            let flows = figure.targets().any(|target| matches!(target.hit, lanescope_core::figure::Hit::Operand(_)));
            let (left, scale) = if flows {
                (255.0, picture.width() / (figure.width - 255.0))
            } else {
                (0.0, picture.width() / figure.width)
            };
            let above = if flows { ((figure.height - 30.0) * scale - picture.height()).max(0.0) } else { 0.0 };
            paint(
                &ui.painter_at(picture),
                figure,
                Placement { origin: picture.min - vec2(left * scale, above), scale },
            );
        }
        let mut text = ui.new_child(
            egui::UiBuilder::new()
                .max_rect(rect.shrink(9.0).with_min_y(picture.bottom() + 6.0))
                .layout(egui::Layout::top_down(egui::Align::Min)),
        );
        text.spacing_mut().item_spacing.y = 3.0;
        text.add(egui::Label::new(bold(title)).truncate());
        let mut job = egui::text::LayoutJob::simple(
            about.clone(),
            egui::FontId::proportional(11.5),
            color(theme.text_dim),
            text.available_width(),
        );
        job.wrap.max_rows = 3;
        text.add(egui::Label::new(job).show_tooltip_when_elided(false));
        if response.on_hover_text(tinted(about, theme.text)).clicked() {
            self.actions.extend(lessons::origin(name).map(|origin| File::Open(origin).into()));
        }
    }

    pub(super) fn gallery(&mut self, ui: &mut Ui, height: f32) {
        let thumbnails = self.thumbnails();
        let mut figures = thumbnails.iter();
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(12.0, 10.0);
            for (chapter, names) in lessons::CHAPTERS {
                ui.label(bold(*chapter));
                ui.horizontal_wrapped(|ui| {
                    names.iter().for_each(|name| self.card(ui, name, figures.next().and_then(OnceLock::get)))
                });
            }
        });
    }
}
