//! Gives egui the fonts, the colours and the spacing of the window.

use std::sync::Arc;

use egui::style::{ScrollStyle, WidgetVisuals};
use egui::{Color32, FontData, FontDefinitions, FontFamily, FontId, Stroke, TextStyle, Visuals, vec2};
use lanescope_core::figure::{Color, Font, Theme};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg;

use crate::export::fonts;

/// The font size of source code.
pub const CODE_SIZE: f32 = 12.0;

/// How far the background of a selection is from the accent colour towards that of the panel.
const SELECTION_FADE: f32 = 0.68;
const WIDGET_RADIUS: u8 = 5;
const ICON_PIXELS: u32 = 128;

// The names under which egui knows the built-in fonts.
const SANS: &str = "sans";
const BOLD: &str = "bold";
const MONO: &str = "mono";

pub fn color(color: Color) -> Color32 {
    Color32::from_rgba_unmultiplied(color.red, color.green, color.blue, color.alpha)
}

pub fn font(font: Font, size: f32) -> FontId {
    FontId::new(size, family(font))
}

fn family(font: Font) -> FontFamily {
    match font {
        Font::Mono => FontFamily::Monospace,
        Font::Sans => FontFamily::Proportional,
        Font::Bold => FontFamily::Name(BOLD.into()),
    }
}

/// Sets up both the light and the dark theme, so that egui can switch between them.
pub fn install(ctx: &egui::Context) {
    ctx.set_fonts(font_definitions());
    ctx.set_visuals_of(egui::Theme::Dark, visuals(&Theme::DARK));
    ctx.set_visuals_of(egui::Theme::Light, visuals(&Theme::LIGHT));
    ctx.all_styles_mut(|style| {
        style.text_styles = [
            (TextStyle::Body, font(Font::Sans, 13.0)),
            (TextStyle::Button, font(Font::Sans, 12.5)),
            (TextStyle::Small, font(Font::Sans, 11.0)),
            (TextStyle::Heading, font(Font::Bold, 15.0)),
            (TextStyle::Monospace, font(Font::Mono, 12.0)),
        ]
        .into();
        style.spacing.button_padding = vec2(9.0, 4.0);
        style.spacing.item_spacing = vec2(6.0, 6.0);
        style.spacing.interact_size.y = 24.0;
        style.spacing.scroll = ScrollStyle::thin();
        // egui would take a jump into content that has just grown for an overshoot, and spring back from it.
        style.spacing.scroll.kinetic.rubber_band = false;
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.15;
    });
}

/// A character that a family's own font lacks comes from another built-in font, or else from egui's default fonts.
fn font_definitions() -> FontDefinitions {
    let mut definitions = FontDefinitions::default();
    for (name, bytes) in [(SANS, fonts::SANS), (BOLD, fonts::BOLD), (MONO, fonts::MONO)] {
        definitions.font_data.insert(name.into(), Arc::new(FontData::from_static(bytes)));
    }

    let default_fonts = definitions.families[&FontFamily::Proportional].clone();
    for (font, built_in) in [(Font::Sans, [SANS, MONO]), (Font::Bold, [BOLD, MONO]), (Font::Mono, [MONO, SANS])] {
        let names = built_in.into_iter().map(String::from).chain(default_fonts.clone());
        definitions.families.insert(family(font), names.collect());
    }
    definitions
}

fn visuals(theme: &Theme) -> Visuals {
    let hairline = |line_color| Stroke::new(1.0, color(line_color));

    let mut visuals = if theme.dark { Visuals::dark() } else { Visuals::light() };
    visuals.panel_fill = color(theme.panel);
    visuals.window_fill = color(theme.panel);
    visuals.window_stroke = hairline(theme.border);
    visuals.extreme_bg_color = color(theme.canvas);
    visuals.weak_text_color = Some(color(theme.text_dim));
    visuals.hyperlink_color = color(theme.accent);
    visuals.selection.bg_fill = color(theme.accent.towards(theme.panel, SELECTION_FADE));
    visuals.selection.stroke = hairline(theme.text);

    let widgets = &mut visuals.widgets;
    flatten(&mut widgets.noninteractive, theme.panel, theme);
    flatten(&mut widgets.inactive, theme.control, theme);
    flatten(&mut widgets.hovered, theme.control_hovered, theme);
    flatten(&mut widgets.active, theme.control_hovered, theme);
    flatten(&mut widgets.open, theme.control_hovered, theme);
    widgets.noninteractive.bg_stroke = hairline(theme.border);
    widgets.active.bg_stroke = hairline(theme.accent);
    visuals
}

/// Makes widgets in one state plain rounded boxes, which have no outline and do not grow under the pointer.
fn flatten(widget: &mut WidgetVisuals, fill: Color, theme: &Theme) {
    widget.bg_fill = color(fill);
    widget.weak_bg_fill = color(fill);
    widget.bg_stroke = Stroke::NONE;
    widget.fg_stroke.color = color(theme.text);
    widget.corner_radius = WIDGET_RADIUS.into();
    widget.expansion = 0.0;
}

/// The window's icon, which shows a shuffle between two rows of four lanes.
pub fn icon() -> egui::IconData {
    let svg = include_str!("../../assets/icon.svg");
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default()).expect("the icon is valid SVG");
    let mut pixmap = Pixmap::new(ICON_PIXELS, ICON_PIXELS).expect("the size is not zero");
    resvg::render(&tree, Transform::identity(), &mut pixmap.as_mut());
    egui::IconData { width: ICON_PIXELS, height: ICON_PIXELS, rgba: pixmap.take_demultiplied() }
}
