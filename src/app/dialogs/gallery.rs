//! The course's table of contents. Each lesson has a card with a thumbnail of its own trace, and each exercise a button.

use std::sync::{Arc, OnceLock};

use egui::accesskit::Role;
use egui::text::LayoutJob;
use egui::{Align, FontId, Label, Layout, Rect, ScrollArea, Sense, Ui, UiBuilder, Vec2, vec2};
use lanescope_core::base::error::{Result, bail};
use lanescope_core::base::progress::Progress;
use lanescope_core::figure::{Figure, Hit, Theme};
use lanescope_core::run::{EngineChoice, Options, Recorded};

use crate::app::App;
use crate::app::action::{File, Learn};
use crate::app::paint::{Placement, paint};
use crate::app::panels::{Panels, align_right, bold, describe_widget, tinted};
use crate::app::style::color;
use crate::export::{Picture, Style, ThemeChoice};
use crate::lessons;
use crate::run::Runner;

const CARD_SIZE: Vec2 = vec2(270.0, 205.0);
const CARD_SPACING: Vec2 = vec2(12.0, 10.0);
/// The distance from the top of a card to the bottom of its thumbnail.
const THUMBNAIL_BOTTOM: f32 = 128.0;
const SUMMARY_TEXT_SIZE: f32 = 11.5;
const SUMMARY_ROWS: usize = 3;

/// A flow has this much empty space under its last row.
const FLOW_BOTTOM_MARGIN: f32 = 8.0;

/// The cards of all lessons in reading order. Those of a theme are made when the gallery first opens in that theme.
#[derive(Default)]
pub struct Gallery {
    light: Option<Arc<[Card]>>,
    dark: Option<Arc<[Card]>>,
}

struct Card {
    lesson: &'static str,
    title: String,
    summary: String,
    /// A background job sets this. It is an error if the lesson's compiler is missing.
    thumbnail: OnceLock<Result<Figure>>,
}

impl Gallery {
    pub fn show(&mut self, panels: &mut Panels, ui: &mut Ui, height: f32) {
        let cards = if panels.theme.dark {
            self.dark.get_or_insert_with(|| make_cards(panels.app, ThemeChoice::Dark))
        } else {
            self.light.get_or_insert_with(|| make_cards(panels.app, ThemeChoice::Light))
        };
        let mut cards = cards.iter();
        let height = height - progress_row(panels, ui);
        ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing = CARD_SPACING;
            for (number, chapter) in (1..).zip(lessons::CHAPTERS) {
                ui.label(bold(format!("{number}. {}", chapter.title)));
                ui.horizontal_wrapped(|ui| {
                    for card in cards.by_ref().take(chapter.lessons.len()) {
                        card.show(panels, ui);
                    }
                });
                ui.horizontal_wrapped(|ui| {
                    for name in chapter.exercises {
                        exercise_button(panels, ui, name);
                    }
                });
            }
        });
    }
}

/// Says how much is done, and leads to the first thing that is not. Returns its height.
fn progress_row(panels: &mut Panels, ui: &mut Ui) -> f32 {
    let done = &panels.app.settings.course.done;
    let count = |of_exercises: bool| {
        let names: Vec<&str> = lessons::names().filter(|name| lessons::is_exercise(name) == of_exercises).collect();
        format!("{} of {}", names.iter().filter(|&&name| done.contains(name)).count(), names.len())
    };
    let row = ui.horizontal(|ui| {
        if let Some(next) = lessons::names().find(|&name| !done.contains(name))
            && let Some(path) = lessons::path(next)
            && ui.add(panels.main_button(&format!("Continue: {}", lessons::title(next)))).clicked()
        {
            panels.queue(File::Open(path));
        }
        if lessons::names().all(|name| done.contains(name)) {
            ui.label(bold("✓ You have finished the course.").color(color(panels.theme.good)));
        }
        ui.label(panels.dim(format!("{} lessons read, {} exercises solved", count(false), count(true))));
        if !done.is_empty() {
            align_right(ui, |ui| panels.button(ui, "Forget my progress", Learn::ResetProgress));
        }
    });
    row.response.rect.height() + ui.spacing().item_spacing.y
}

fn exercise_button(panels: &mut Panels, ui: &mut Ui, name: &str) {
    let Some(path) = lessons::path(name) else { return };
    let text = format!("Exercise: {}", lessons::title(name));
    let is_done = panels.app.settings.course.done.contains(name);
    let label = if is_done { tinted(format!("✓ {text}"), panels.theme.good) } else { text.into() };
    panels.button(ui, label, File::Open(path)).on_hover_ui(|ui| _ = ui.label(lessons::summary(name)));
}

/// Makes a card for each lesson, and starts the job that draws their thumbnails.
fn make_cards(app: &App, theme: ThemeChoice) -> Arc<[Card]> {
    let cards: Arc<[Card]> = lessons::names().filter(|name| !lessons::is_exercise(name)).map(Card::new).collect();
    let unfinished = cards.clone();
    let ctx = app.ctx.clone();
    app.jobs.background(move || {
        let mut runner = Runner::new(None);
        for card in unfinished.iter() {
            card.thumbnail.get_or_init(|| draw_thumbnail(card.lesson, theme, &mut runner));
            ctx.request_repaint();
        }
        None
    });
    cards
}

fn draw_thumbnail(lesson: &str, theme: ThemeChoice, runner: &mut Runner) -> Result<Figure> {
    let Some(path) = lessons::path(lesson) else { bail!("there is no lesson `{lesson}`") };
    let options = Options { engine: EngineChoice::Sim, recorded: Recorded::ALL, ..Options::default() };
    let trace = runner.open(&path, &lessons::files(), &options, &Progress::default())?;
    let style = Style { theme: Some(theme), transparent: true, clean: true, ..Style::default() };
    Picture { style, label: Vec::new(), ..Picture::of_scenario(&trace)? }.still(&trace, None)
}

impl Card {
    fn new(lesson: &'static str) -> Self {
        Self { lesson, title: lessons::title(lesson), summary: lessons::summary(lesson), thumbnail: OnceLock::new() }
    }

    fn show(&self, panels: &mut Panels, ui: &mut Ui) {
        let (rect, response) = ui.allocate_exact_size(CARD_SIZE, Sense::click());
        describe_widget(&response, Role::Button, format_args!("Open {}", self.title));
        if !ui.is_rect_visible(rect) {
            return;
        }

        let theme = panels.theme;
        let fill = if response.hovered() || response.has_focus() { theme.control_hovered } else { theme.control };
        ui.painter().rect_filled(rect, 7.0, color(fill));
        let thumbnail_area = rect.shrink(5.0).with_max_y(rect.top() + THUMBNAIL_BOTTOM);
        self.show_thumbnail(ui, thumbnail_area, theme);
        self.show_text(ui, rect.shrink(9.0).with_min_y(thumbnail_area.bottom() + 6.0), panels);

        if response.on_hover_text(tinted(&self.summary, theme.text)).clicked()
            && let Some(path) = lessons::path(self.lesson)
        {
            panels.queue(File::Open(path));
        }
    }

    fn show_thumbnail(&self, ui: &mut Ui, area: Rect, theme: &Theme) {
        ui.painter().rect_filled(area, 4.0, color(theme.canvas));
        match self.thumbnail.get() {
            Some(Ok(figure)) if figure.width > 0.0 => paint(&ui.painter_at(area), figure, crop(figure, area)),
            Some(Err(error)) => {
                let text = tinted(format!("No picture: {}.", error.message()), theme.text_dim);
                ui.place(area.shrink(10.0), Label::new(text.size(SUMMARY_TEXT_SIZE)).wrap());
            }
            _ => {}
        }
    }

    fn show_text(&self, ui: &mut Ui, area: Rect, panels: &Panels) {
        let theme = panels.theme;
        let mut ui = ui.new_child(UiBuilder::new().max_rect(area).layout(Layout::top_down(Align::Min)));
        ui.spacing_mut().item_spacing.y = 3.0;
        let is_done = panels.app.settings.course.done.contains(self.lesson);
        let title =
            if is_done { bold(format!("✓ {}", self.title)).color(color(theme.good)) } else { bold(&self.title) };
        ui.add(Label::new(title).truncate());

        let font = FontId::proportional(SUMMARY_TEXT_SIZE);
        let mut summary = LayoutJob::simple(self.summary.clone(), font, color(theme.text_dim), ui.available_width());
        summary.wrap.max_rows = SUMMARY_ROWS;
        ui.add(Label::new(summary).show_tooltip_when_elided(false));
    }
}

/// Scales a figure to the width of `area`. Most figures show their top. A flow of wave operations shows its last rows,
/// which say the most, without their labels.
fn crop(figure: &Figure, area: Rect) -> Placement {
    let has_wave_operations = figure.targets().any(|target| matches!(target.hit, Hit::Operand(_)));
    if !has_wave_operations {
        return Placement { origin: area.min, scale: area.width() / figure.width };
    }
    // The labels end where the first lane's column starts. They would be too small to read.
    let first_column = figure.targets().find(|target| matches!(target.hit, Hit::Lane(_)));
    let label_width = first_column.map_or(0.0, |column| column.area.x);
    let scale = area.width() / (figure.width - label_width);
    let hidden_height = ((figure.height - FLOW_BOTTOM_MARGIN) * scale - area.height()).max(0.0);
    Placement { origin: area.min - vec2(label_width * scale, hidden_height), scale }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lesson_of_shuffles_gets_a_thumbnail_of_its_flow() {
        let thumbnail = draw_thumbnail("shuffle", ThemeChoice::Dark, &mut Runner::new(None)).unwrap();
        assert!(thumbnail.targets().any(|target| matches!(target.hit, Hit::Operand(_))));
    }
}
