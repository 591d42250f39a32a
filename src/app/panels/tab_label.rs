//! The title of a tab, which is underlined while the tab is in front. The views and the panes both have these.

use egui::accesskit::Role;
use egui::{Align2, Id, Rect, Response, Sense, Ui, WidgetInfo, pos2, vec2};
use lanescope_core::figure::{Color, Font, Theme};

use super::widgets::BODY_TEXT;
use crate::app::style::{color, font};

pub const TAB_HEIGHT: f32 = 36.0;
/// The distance from the middle of the title to the line under it.
const UNDERLINE_OFFSET: f32 = 12.0;
const UNDERLINE_HEIGHT: f32 = 2.0;

const BADGE_TEXT: f32 = 10.5;
const BADGE_HEIGHT: f32 = 15.0;
const BADGE_PADDING: f32 = 4.0;
const BADGE_GAP: f32 = 3.0;
const BADGE_OPACITY: f32 = 0.2;

pub struct TabLabel<'a> {
    pub title: &'a str,
    pub is_chosen: bool,
    pub badge: Option<Badge>,
}

/// A number after the title.
pub struct Badge {
    pub count: usize,
    pub tint: Color,
}

impl Badge {
    fn width(&self, ui: &Ui) -> f32 {
        bold_width(ui, self.count.to_string(), BADGE_TEXT) + 2.0 * BADGE_PADDING
    }
}

impl TabLabel<'_> {
    /// The width of the title and the badge, without the space around them.
    pub fn width(&self, ui: &Ui) -> f32 {
        self.title_width(ui) + self.badge.as_ref().map_or(0.0, |badge| BADGE_GAP + badge.width(ui))
    }

    /// A title always has the width of its bold form, so that choosing a tab moves no other.
    fn title_width(&self, ui: &Ui) -> f32 {
        bold_width(ui, self.title.into(), BODY_TEXT)
    }

    /// `padding` is the space at each side.
    pub fn show(&self, ui: &mut Ui, id: Id, sense: Sense, padding: f32, theme: &Theme) -> Response {
        let title_width = self.title_width(ui);
        let (_, rect) = ui.allocate_space(vec2(self.width(ui) + 2.0 * padding, TAB_HEIGHT));
        let response = ui.interact(rect, id, sense);
        response.widget_info(|| WidgetInfo::selected(Role::Tab, true, self.is_chosen, self.title));

        let painter = ui.painter();
        let center = pos2(rect.left() + padding + title_width / 2.0, rect.center().y);
        let is_lit = self.is_chosen || response.hovered() || response.has_focus();
        let title_font = font(if self.is_chosen { Font::Bold } else { Font::Sans }, BODY_TEXT);
        let tint = if is_lit { theme.text } else { theme.text_dim };
        painter.text(center, Align2::CENTER_CENTER, self.title, title_font, color(tint));
        if self.is_chosen {
            let size = vec2(title_width, UNDERLINE_HEIGHT);
            let underline = Rect::from_center_size(center + vec2(0.0, UNDERLINE_OFFSET), size);
            painter.rect_filled(underline, 1.0, color(theme.accent));
        }

        if let Some(badge @ &Badge { count, tint }) = self.badge.as_ref() {
            let badge_width = badge.width(ui);
            let center = pos2(rect.right() - padding - badge_width / 2.0, center.y);
            let pill = Rect::from_center_size(center, vec2(badge_width, BADGE_HEIGHT));
            painter.rect_filled(pill, BADGE_HEIGHT / 2.0, color(tint.faded(BADGE_OPACITY)));
            painter.text(center, Align2::CENTER_CENTER, count, font(Font::Bold, BADGE_TEXT), color(tint));
        }
        response
    }
}

fn bold_width(ui: &Ui, text: String, size: f32) -> f32 {
    ui.painter().layout_no_wrap(text, font(Font::Bold, size), egui::Color32::PLACEHOLDER).size().x.round()
}
