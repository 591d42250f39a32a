//! The source, with the current line, breakpoints and findings in its margin. It can be edited in place.

use egui::{Align2, Frame, Margin, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::{Panels, tinted};
use crate::app::action::{Edit, Inspect, Move, Show};
use crate::app::line_map::LineMap;
use crate::app::style::{color, font};
use lanescope_core::debugger::{Direction, SourceLine, Stop, Trigger};
use lanescope_core::figure::Font;

const GUTTER: f32 = 56.0;

fn short(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

impl Panels<'_> {
    /// Every file that there is to see, by name.
    fn source_names(&self) -> Vec<String> {
        let traced = self
            .app
            .shown
            .iter()
            .flat_map(|shown| &shown.trace.kernels)
            .flat_map(|debug_info| &debug_info.files)
            .map(|file| file.name.clone());
        traced.chain(self.app.document.files().map(|origin| origin.name())).fold(Vec::new(), |mut names, name| {
            names.extend((!names.contains(&name)).then_some(name));
            names
        })
    }

    pub(super) fn source(&mut self, ui: &mut Ui) {
        let (app, names) = (self.app, self.source_names());
        let current = app.shown.as_ref().and_then(|shown| shown.step()).map(|step| &step.file().name);
        let Some(name) = app.source.as_ref().filter(|name| names.contains(name)).or(current).or(names.first()) else {
            return;
        };
        let (origin, traced) =
            (app.document.named(name), app.shown.as_ref().and_then(|shown| shown.trace.source(name)));
        // The external compilers read included files from disk, where an unsaved edit is not.
        let is_main = |name: &str| {
            app.shown.as_ref().is_none_or(|shown| {
                shown.trace.kernels.iter().any(|debug_info| {
                    debug_info.files[debug_info.sites.first().map_or(0, |site| site.at.file.index())].name == name
                })
            })
        };
        let editable = origin.filter(|origin| origin.is_scenario() || is_main(name));
        Frame::new().inner_margin(Margin { left: 8, right: 10, top: 6, bottom: 0 }).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
                ui.menu_button(tinted(format!("{} ▾", short(name)), self.theme.text_dim), |ui| {
                    names.iter().for_each(|name| _ = self.button(ui, short(name), Show::Source(name.clone())));
                });
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    let toggle = ui.add_enabled(
                        editable.is_some(),
                        egui::Button::new(if app.editing { "Done" } else { "Edit" }).selected(app.editing),
                    );
                    if toggle
                        .on_disabled_hover_text("Edit this file in your own editor; it is read again when you save")
                        .clicked()
                    {
                        self.queue(Show::Editing(!app.editing));
                    }
                    if !app.document.draft.edits.is_empty() {
                        self.bound(ui, "Save", false);
                    }
                });
            });
        });
        let Some(text) = origin.and_then(|origin| app.document.text(origin)).or(traced.map(|file| file.text.as_str()))
        else {
            return;
        };
        let edited = editable.filter(|_| app.editing);
        egui::ScrollArea::both().id_salt(name).animated(false).auto_shrink(false).show(ui, |ui| {
            let (behind, theme, nested) =
                (ui.painter().add(Shape::Noop), self.theme, name.to_lowercase().ends_with(".wgsl"));
            let (galley, corner) = match edited {
                Some(origin) => {
                    let mut text = String::from(text);
                    let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, _| {
                        self.fields.highlighted.galley(ui, text.as_str(), nested, theme)
                    };
                    let frame = Frame::new().inner_margin(Margin { left: GUTTER as i8, right: 12, top: 0, bottom: 12 });
                    let output = egui::TextEdit::multiline(&mut text)
                        .id_salt("source")
                        .code_editor()
                        .frame(frame)
                        .desired_width(f32::INFINITY)
                        .layouter(&mut layouter)
                        .show(ui);
                    ui.ctx().accesskit_node_builder(output.response.id, |node| node.set_label("Source"));
                    if std::mem::take(&mut self.fields.focus_source) {
                        output.response.request_focus();
                    }
                    self.fields.in_source = output.response.has_focus();
                    if output.response.changed() {
                        self.queue(Edit::Text(origin.clone(), text));
                    }
                    (output.galley, output.galley_pos)
                }
                None => {
                    let galley = self.fields.highlighted.galley(ui, text, nested, theme);
                    let corner = ui.allocate_space(galley.size() + vec2(GUTTER + 12.0, 12.0)).1.min + vec2(GUTTER, 0.0);
                    ui.painter().galley(corner, galley.clone(), color(theme.text));
                    self.fields.in_source = false;
                    (galley, corner)
                }
            };
            let (clip, last) = (ui.clip_rect(), galley.rows.len().saturating_sub(1));
            let row = |line: u32| {
                Rect::from_x_y_ranges(
                    clip.x_range(),
                    galley.rows[(line.max(1) as usize - 1).min(last)].rect().translate(corner.to_vec2()).y_range(),
                )
            };
            // The trace may be of an older text than the one on show.
            let moved = traced.map(|file| LineMap::new(&file.text, text)).unwrap_or_default();
            let shifted = |line: u32| moved.map(line);
            let here = app
                .shown
                .as_ref()
                .and_then(|shown| shown.step())
                .filter(|step| step.file().name == *name)
                .map(|step| shifted(step.site.at.line));
            let wrong = app
                .error
                .as_ref()
                .and_then(|error| error.place())
                .filter(|(file, _)| file == name)
                .map(|(_, line)| line);
            let bands = [(here, theme.current_line), (wrong, theme.panel.towards(theme.bad, 0.28))];
            ui.painter().set(
                behind,
                Shape::Vec(
                    bands
                        .into_iter()
                        .filter_map(|(line, fill)| Some(Shape::rect_filled(row(line?), 0.0, color(fill))))
                        .collect(),
                ),
            );
            let focus = wrong.or(here).map(|line| (name.clone(), line, clip.height().round()));
            if std::mem::replace(&mut self.fields.scrolled_to, focus.clone()) != focus && !self.fields.in_source {
                let wanted = focus
                    .map(|(_, line, _)| row(line).expand2(vec2(-1.0, 30.0)))
                    .filter(|wanted| !clip.contains_rect(*wanted));
                wanted.into_iter().for_each(|wanted| {
                    ui.scroll_to_rect_animation(
                        wanted.expand2(vec2(0.0, clip.height() * 0.25)),
                        None,
                        egui::style::ScrollAnimation::none(),
                    )
                });
            }
            let line_at =
                |y: f32| galley.rows.partition_point(|row| corner.y + row.rect().bottom() < y).min(last) as u32 + 1;
            self.margin(ui, name, line_at(clip.top())..=line_at(clip.bottom()), &row, &shifted, here);
            let unshifted = |y: f32| traced.map_or(line_at(y), |file| LineMap::new(text, &file.text).map(line_at(y)));
            self.line_clicks(
                ui,
                name,
                if edited.is_some() {
                    clip.with_max_x(clip.left() + GUTTER - 6.0)
                } else {
                    clip.shrink(8.0).with_min_x(clip.left())
                },
                &unshifted,
            );
        });
    }

    fn margin(
        &self,
        ui: &Ui,
        name: &str,
        lines: std::ops::RangeInclusive<u32>,
        row: &dyn Fn(u32) -> Rect,
        shifted: &dyn Fn(u32) -> u32,
        here: Option<u32>,
    ) {
        let (theme, painter, left) = (self.theme, ui.painter(), ui.clip_rect().left());
        for line in lines {
            let current = here == Some(line);
            painter.rect_filled(
                row(line).with_max_x(left + GUTTER - 6.0),
                0.0,
                color(if current { theme.current_line } else { theme.panel }),
            );
            let ink = if current { theme.text } else { theme.text_faint };
            painter.text(
                pos2(left + GUTTER - 14.0, row(line).center().y),
                Align2::RIGHT_CENTER,
                line,
                font(Font::Mono, 11.0),
                color(ink),
            );
        }
        for breakpoint in self.app.breakpoints() {
            if let Trigger::Line(SourceLine { file, line }) = &breakpoint.trigger
                && file == name
            {
                let (center, plain) = (
                    pos2(left + 10.0, row(shifted(*line)).center().y),
                    breakpoint.condition.is_empty() && breakpoint.from_hit <= 1,
                );
                painter.circle(
                    center,
                    4.0,
                    color(if plain { theme.bad } else { theme.panel }),
                    Stroke::new(1.5, color(theme.bad)),
                );
            }
        }
        for finding in self.app.shown.iter().flat_map(|shown| &shown.findings).rev() {
            for (_, line) in finding.lines.iter().filter(|(file, _)| file == name) {
                let tip = pos2(left + GUTTER - 4.0, row(shifted(*line)).center().y);
                painter.add(Shape::convex_polygon(
                    vec![tip, tip + vec2(-7.0, 5.0), tip + vec2(-7.0, -5.0)],
                    color(self.severity(finding.severity)),
                    Stroke::NONE,
                ));
            }
        }
    }

    fn line_clicks(&mut self, ui: &mut Ui, name: &str, area: Rect, line_at: &dyn Fn(f32) -> u32) {
        let response = ui.interact(area, ui.scope_id().with("lines"), Sense::CLICK);
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::accesskit::Role::Code, true, format!("Source of {}", short(name)))
        });
        let run_to = |line: u32| Move::Next(Direction::Forward, Stop::Line(SourceLine { file: name.into(), line }));
        if let Some(pointer) = response.interact_pointer_pos() {
            self.fields.menu_line = line_at(pointer.y);
            match pointer.x < area.left() + GUTTER - 6.0 {
                true if response.clicked() => self.queue(Inspect::ToggleBreakpoint(Trigger::Line(SourceLine {
                    file: name.into(),
                    line: line_at(pointer.y),
                }))),
                false if response.double_clicked() => self.queue(run_to(line_at(pointer.y))),
                _ => {}
            }
        }
        response.context_menu(|ui| {
            let line = self.fields.menu_line;
            self.button(ui, format!("Run to line {line}"), run_to(line));
            self.button(
                ui,
                format!("Toggle the breakpoint on line {line}"),
                Inspect::ToggleBreakpoint(Trigger::Line(SourceLine { file: name.into(), line })),
            );
        });
    }
}
