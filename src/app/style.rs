//! egui's look, from the theme.

use std::sync::Arc;

use egui::{Color32, FontData, FontFamily, FontId, Stroke, TextStyle, vec2};

use crate::export::fonts;
use lanescope_core::figure::{Color, Font, Theme};

pub const CODE: f32 = 12.5;

pub fn color(Color([red, green, blue, opacity]): Color) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, opacity)
}

pub fn font(font: Font, size: f32) -> FontId {
    FontId::new(
        size,
        [FontFamily::Monospace, FontFamily::Proportional, FontFamily::Name("bold".into())][font as usize].clone(),
    )
}

fn visuals(theme: &Theme) -> egui::Visuals {
    let mut visuals = if theme.dark { egui::Visuals::dark() } else { egui::Visuals::light() };
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
        (color(theme.panel), color(theme.panel), color(theme.canvas));
    (visuals.weak_text_color, visuals.hyperlink_color, visuals.window_stroke) =
        (Some(color(theme.text_dim)), color(theme.accent), Stroke::new(1.0, color(theme.border)));
    (visuals.selection.bg_fill, visuals.selection.stroke) =
        (color(theme.accent.towards(theme.panel, 0.68)), Stroke::new(1.0, color(theme.text)));
    let widgets = &mut visuals.widgets;
    let fills = [theme.panel, theme.control, theme.control_hovered, theme.control_hovered, theme.control_hovered];
    for (widget, fill) in [
        &mut widgets.noninteractive,
        &mut widgets.inactive,
        &mut widgets.hovered,
        &mut widgets.active,
        &mut widgets.open,
    ]
    .into_iter()
    .zip(fills)
    {
        (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (color(fill), color(fill), color(theme.text));
        (widget.corner_radius, widget.expansion, widget.bg_stroke) = (5.into(), 0.0, Stroke::NONE);
    }
    (widgets.noninteractive.bg_stroke, widgets.active.bg_stroke) =
        (Stroke::new(1.0, color(theme.border)), Stroke::new(1.0, color(theme.accent)));
    visuals
}

pub fn install(ctx: &egui::Context) {
    let mut definitions = egui::FontDefinitions::default();
    let fallback = definitions.families[&FontFamily::Proportional].clone();
    for (name, bytes) in [("sans", fonts::SANS), ("bold", fonts::BOLD), ("mono", fonts::MONO)] {
        definitions.font_data.insert(name.into(), Arc::new(FontData::from_static(bytes)));
    }
    for (family, own) in
        [(Font::Sans, ["sans", "mono"]), (Font::Bold, ["bold", "mono"]), (Font::Mono, ["mono", "sans"])]
    {
        definitions
            .families
            .insert(font(family, 0.0).family, own.map(String::from).into_iter().chain(fallback.clone()).collect());
    }
    ctx.set_fonts(definitions);
    ctx.set_visuals_of(egui::Theme::Dark, visuals(&Theme::DARK));
    ctx.set_visuals_of(egui::Theme::Light, visuals(&Theme::LIGHT));
    ctx.all_styles_mut(|style| {
        let sizes = [
            (TextStyle::Body, Font::Sans, 13.0),
            (TextStyle::Button, Font::Sans, 12.5),
            (TextStyle::Small, Font::Sans, 11.0),
            (TextStyle::Heading, Font::Bold, 15.0),
            (TextStyle::Monospace, Font::Mono, 12.0),
        ];
        style.text_styles = sizes.into_iter().map(|(name, family, size)| (name, font(family, size))).collect();
        (style.spacing.button_padding, style.spacing.item_spacing, style.spacing.interact_size.y) =
            (vec2(9.0, 4.0), vec2(6.0, 6.0), 24.0);
        (style.interaction.selectable_labels, style.interaction.tooltip_delay) = (false, 0.15);
        style.spacing.scroll = egui::style::ScrollStyle::thin();
    });
}

/// Four lanes, and a shuffle between two rows of them.
pub fn icon() -> egui::IconData {
    let tree = resvg::usvg::Tree::from_str(include_str!("../../assets/icon.svg"), &Default::default())
        .expect("the icon is valid SVG");
    let mut pixmap = resvg::tiny_skia::Pixmap::new(128, 128).expect("the size is not zero");
    resvg::render(&tree, Default::default(), &mut pixmap.as_mut());
    egui::IconData { width: 128, height: 128, rgba: pixmap.take_demultiplied() }
}
