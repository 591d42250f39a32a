//! What is open: a lesson with its chapter, or the title and the name of a file.

use egui::accesskit::Role;
use egui::{CursorIcon, Label, RichText, Sense, Stroke, Ui, vec2};
use lanescope_core::figure::Font;

use crate::app::action::File;
use crate::app::panels::Panels;
use crate::app::panels::widgets::{describe_widget, file_name};
use crate::app::style::{color, font};
use crate::lessons;

const TITLE_TEXT: f32 = 14.0;
/// A part of the breadcrumb is left out if it would get no more than this.
const MIN_PART_WIDTH: f32 = 40.0;
/// With less width than this, a lesson's chapter is left out.
const CHAPTER_WIDTH: f32 = 290.0;
/// The width that "2 of 4" needs after the dots.
const COUNT_WIDTH: f32 = 52.0;
const DOT_SPACING: f32 = 13.0;
const DOT_RADIUS: f32 = 3.5;

impl Panels<'_> {
    pub(super) fn breadcrumb(&mut self, ui: &mut Ui) {
        let app = self.app;
        let about = app.shown.as_ref().map(|shown| &shown.trace.about);
        let path = about.map_or_else(|| app.document.opened.name(), |about| about.file.clone());
        let file = file_name(&path);
        let title = about.map_or(file, |about| &about.title);
        let open_name = lessons::name_of(&app.document.opened);
        let is_open = |name: &str| Some(name) == open_name;
        let chapter = lessons::CHAPTERS.iter().find(|chapter| chapter.names().any(is_open));

        if let Some(chapter) = chapter
            && chapter.title != title
            && ui.available_width() > CHAPTER_WIDTH
        {
            ui.label(self.dim(format!("{}  ›", chapter.title)));
        }
        part(ui, RichText::new(title).font(font(Font::Bold, TITLE_TEXT)));
        if app.document.has_edits() {
            part(ui, self.caption("unsaved edits"));
        }
        match chapter {
            Some(chapter) if ui.available_width() > DOT_SPACING * (chapter.names().count() + 1) as f32 => {
                ui.spacing_mut().item_spacing.x = 0.0;
                ui.add_space(DOT_RADIUS);
                for lesson in chapter.names() {
                    self.lesson_dot(ui, lesson, is_open(lesson));
                }
                if let Some(index) = chapter.names().position(is_open)
                    && ui.available_width() > COUNT_WIDTH
                {
                    ui.add_space(DOT_RADIUS);
                    ui.label(self.caption(format!("{} of {}", index + 1, chapter.names().count())));
                }
            }
            None if !file.starts_with(title) => part(ui, self.dim(file)),
            _ => {}
        }
    }

    /// A dot that opens a lesson or an exercise of the same chapter. It is green if that is done.
    fn lesson_dot(&mut self, ui: &mut Ui, lesson: &str, is_open: bool) {
        let (rect, response) = ui.allocate_exact_size(vec2(DOT_SPACING, ui.available_height()), Sense::CLICK);
        describe_widget(&response, Role::Link, format_args!("Lesson {lesson}"));
        if is_open {
            ui.painter().circle_filled(rect.center(), DOT_RADIUS + 0.5, color(self.theme.accent));
        } else if self.app.settings.course.done.contains(lesson) {
            ui.painter().circle_filled(rect.center(), DOT_RADIUS, color(self.theme.good));
        } else {
            let tint = if response.hovered() { self.theme.text } else { self.theme.text_faint };
            ui.painter().circle_stroke(rect.center(), DOT_RADIUS - 0.5, Stroke::new(1.2, color(tint)));
        }
        let response = response.on_hover_cursor(CursorIcon::PointingHand);
        if response.on_hover_ui(|ui| _ = ui.label(lessons::title(lesson))).clicked()
            && let Some(path) = lessons::path(lesson)
        {
            self.queue(File::Open(path));
        }
    }
}

fn part(ui: &mut Ui, text: RichText) {
    if ui.available_width() > MIN_PART_WIDTH {
        ui.add(Label::new(text).truncate());
    }
}
