//! What a first start offers: the course, a kernel of one's own, or a running program.

use egui::accesskit::Role;
use egui::{Align, CursorIcon, Label, Layout, RichText, Sense, Stroke, StrokeKind, Ui, UiBuilder, vec2};
use lanescope_core::figure::Font;

use crate::app::action::{Action, File, Purpose, Record};
use crate::app::panels::{DETAIL_TEXT, Panels, describe_widget};
use crate::app::style::{color, font};
use crate::lessons;

pub const MAX_WIDTH: f32 = 760.0;
const CARD_HEIGHT: f32 = 132.0;
const CARD_RADIUS: f32 = 8.0;
const CARD_PADDING: f32 = 14.0;
const GAP: f32 = 12.0;
const TITLE_TEXT: f32 = 15.0;

struct Choice {
    title: &'static str,
    text: String,
    action: Action,
}

pub fn show(panels: &mut Panels, ui: &mut Ui) {
    ui.label("See what every lane of a GPU wave does in a compute kernel, one step at a time.");
    ui.add_space(GAP);

    let lesson_count: usize = lessons::CHAPTERS.iter().map(|chapter| chapter.lessons.len()).sum();
    let exercise_count = lessons::names().count() - lesson_count;
    let choices = [
        Choice {
            title: "Take the course",
            text: format!(
                "{lesson_count} guided lessons and {exercise_count} exercises, from what a wave is to a radix sort. It needs no GPU."
            ),
            action: File::Open(panels.app.document.opened.clone()).into(),
        },
        Choice {
            title: "Open a kernel",
            text:
                "A shader in WGSL, HLSL, GLSL, Slang or SPIR-V, just as it is. You can also drop a file on the window."
                    .into(),
            action: File::Ask(Purpose::Open).into(),
        },
        Choice {
            title: "Record a program",
            text: "Run a program that uses Vulkan or wgpu, and step through its dispatches on their real data.".into(),
            action: Record::OpenDialog.into(),
        },
    ];
    let width = (ui.available_width() + GAP) / choices.len() as f32 - GAP;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = GAP;
        for (index, choice) in choices.into_iter().enumerate() {
            card(panels, ui, choice, width, index == 0);
        }
    });
}

fn card(panels: &mut Panels, ui: &mut Ui, choice: Choice, width: f32, is_first: bool) {
    let theme = panels.theme;
    let (rect, response) = ui.allocate_exact_size(vec2(width, CARD_HEIGHT), Sense::click());
    describe_widget(&response, Role::Button, choice.title);
    let fill = if response.hovered() || response.has_focus() { theme.control_hovered } else { theme.control };
    let outline = Stroke::new(1.5, color(if is_first { theme.accent } else { fill }));
    ui.painter().rect(rect, CARD_RADIUS, color(fill), outline, StrokeKind::Inside);

    let mut inner =
        ui.new_child(UiBuilder::new().max_rect(rect.shrink(CARD_PADDING)).layout(Layout::top_down(Align::Min)));
    inner.add(Label::new(RichText::new(choice.title).font(font(Font::Bold, TITLE_TEXT))).selectable(false));
    inner.add(Label::new(panels.dim(choice.text).size(DETAIL_TEXT)).wrap().selectable(false));
    if response.on_hover_cursor(CursorIcon::PointingHand).clicked() {
        panels.queue(choice.action);
    }
}
