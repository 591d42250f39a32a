//! Small buttons whose icons are drawn as shapes, so that they need no font.

use egui::accesskit::Role;
use egui::{Color32, Painter, Pos2, Response, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, vec2};

use super::Panels;
use crate::app::keys::Command;
use crate::app::style::color;

const BUTTON_SIZE: Vec2 = vec2(28.0, 24.0);
const ROUND_BUTTON_SIZE: Vec2 = vec2(38.0, 38.0);
const LINE_WIDTH: f32 = 1.6;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Start,
    Back,
    Play,
    Pause,
    Forward,
    End,
    Over,
    Out,
    Continue,
    More,
    Find,
    Up,
    Down,
    Close,
}

impl Panels<'_> {
    /// A button with an icon that does what a key does.
    pub(super) fn command_icon(&mut self, ui: &mut Ui, icon: Icon, command: Command) {
        let binding = self.app.binding(command);
        let name = if icon == Icon::Pause { "Pause" } else { binding.name };
        if self.icon_button(ui, icon, name, &binding.keys_text(ui.ctx())).clicked() {
            self.queue(binding.action.clone());
        }
    }

    /// A button with an icon. Screen readers say its `name`, and its tooltip has that and its `keys`.
    pub(super) fn icon_button(&self, ui: &mut Ui, icon: Icon, name: &str, keys: &str) -> Response {
        let theme = self.theme;
        let is_round = matches!(icon, Icon::Play | Icon::Pause);
        let size = if is_round { ROUND_BUTTON_SIZE } else { BUTTON_SIZE };
        let (rect, response) = ui.allocate_exact_size(size, Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));

        let is_lit = response.hovered() || response.has_focus();
        let mut ink = if is_lit || matches!(icon, Icon::Back | Icon::Forward) { theme.text } else { theme.text_dim };
        if is_round {
            let fill = if is_lit { theme.accent.towards(theme.text, 0.25) } else { theme.accent };
            ui.painter().circle_filled(rect.center(), rect.width() / 2.0, color(fill));
            ink = theme.canvas;
        } else if is_lit {
            ui.painter().rect_filled(rect, 5.0, color(theme.control_hovered));
        }
        Pen { painter: ui.painter(), center: rect.center(), ink: color(ink) }.draw(icon);

        response.on_hover_ui(|ui| {
            ui.horizontal(|ui| {
                ui.label(name);
                if !keys.is_empty() {
                    ui.label(self.dim(keys));
                }
            });
        })
    }
}

/// Draws in one colour. Its points are offsets from the middle of the icon.
struct Pen<'p> {
    painter: &'p Painter,
    center: Pos2,
    ink: Color32,
}

impl Pen<'_> {
    fn draw(&self, icon: Icon) {
        match icon {
            Icon::Start => {
                self.line(&[[-6.0, -6.0], [-6.0, 6.0]]);
                self.triangle(6.0, -4.0, 6.0);
            }
            Icon::Back => self.triangle(4.5, -5.5, 6.0),
            Icon::Play => self.triangle(-4.5, 8.0, 7.5),
            Icon::Pause => {
                self.polygon(&[[-5.5, -6.5], [-1.5, -6.5], [-1.5, 6.5], [-5.5, 6.5]]);
                self.polygon(&[[1.5, -6.5], [5.5, -6.5], [5.5, 6.5], [1.5, 6.5]]);
            }
            Icon::Forward => self.triangle(-4.5, 5.5, 6.0),
            Icon::End => {
                self.line(&[[6.0, -6.0], [6.0, 6.0]]);
                self.triangle(-6.0, 4.0, 6.0);
            }
            Icon::Over => {
                self.line(&[[-7.0, 2.0], [-6.0, -1.5], [-3.5, -4.3], [0.0, -5.3], [3.5, -4.3], [6.5, 0.5]]);
                self.line(&[[1.8, 0.0], [6.7, 1.0], [7.5, -4.0]]);
                self.dot(0.0, 5.0, 2.0);
            }
            Icon::Out => {
                self.line(&[[0.0, 1.5], [0.0, -6.5]]);
                self.line(&[[-4.0, -2.8], [0.0, -6.8], [4.0, -2.8]]);
                self.dot(0.0, 5.5, 2.0);
            }
            Icon::Continue => {
                self.triangle(-7.0, 2.0, 5.5);
                self.dot(5.5, 0.0, 2.6);
            }
            Icon::More => {
                for x in [-5.0, 0.0, 5.0] {
                    self.dot(x, 0.0, 1.4);
                }
            }
            Icon::Find => {
                self.painter.circle_stroke(self.center - vec2(1.0, 1.0), 4.2, Stroke::new(LINE_WIDTH, self.ink));
                self.line(&[[2.2, 2.2], [6.0, 6.0]]);
            }
            Icon::Up => self.line(&[[-4.5, 2.3], [0.0, -2.3], [4.5, 2.3]]),
            Icon::Down => self.line(&[[-4.5, -2.3], [0.0, 2.3], [4.5, -2.3]]),
            Icon::Close => {
                self.line(&[[-4.0, -4.0], [4.0, 4.0]]);
                self.line(&[[-4.0, 4.0], [4.0, -4.0]]);
            }
        }
    }

    /// A triangle that points left or right, from an upright base to its tip.
    fn triangle(&self, base: f32, tip: f32, half_height: f32) {
        // egui smooths the edges of a polygon only if its corners go clockwise.
        let first = half_height.copysign(base - tip);
        self.polygon(&[[base, first], [tip, 0.0], [base, -first]]);
    }

    fn polygon(&self, corners: &[[f32; 2]]) {
        self.painter.add(Shape::convex_polygon(self.placed(corners), self.ink, Stroke::NONE));
    }

    fn line(&self, points: &[[f32; 2]]) {
        self.painter.add(Shape::line(self.placed(points), Stroke::new(LINE_WIDTH, self.ink)));
    }

    fn dot(&self, x: f32, y: f32, radius: f32) {
        self.painter.circle_filled(self.center + vec2(x, y), radius, self.ink);
    }

    fn placed(&self, points: &[[f32; 2]]) -> Vec<Pos2> {
        points.iter().map(|&[x, y]| self.center + vec2(x, y)).collect()
    }
}
