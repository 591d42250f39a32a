//! The tabs of the views, the view on show, and the variables under it.

use egui::{Align, Frame, Layout, Margin, Panel, ScrollArea, Ui};

use super::{Panels, bold, tinted};
use crate::app::action::{File, Inspect, Move, Show};
use crate::app::shown::Shown;
use crate::app::style::color;
use lanescope_core::debugger::Direction;
use lanescope_core::figure::{self, Extent, Grid, Scene, View, ViewOptions};
use lanescope_core::trace::{Base, Reference, Step, StepIndex};
use lanescope_core::values::lanes::LaneMask;

/// The height that the variables leave to the view.
const MIN_VIEW: f32 = 250.0;
/// The scroll that moves Flow by one row.
const WHEEL_ROW: f32 = 34.0;
/// With less room beside the tabs, the view's options go into a menu.
const OPTIONS_WIDTH: f32 = 370.0;

/// The columns that hold threads. A workgroup smaller than a wave needs no more.
fn columns(step: &Step) -> u32 {
    step.wave_size
        .min(step.debug_info.threads().next_power_of_two().max(4))
        .max(step.wave.lanes.highest().map_or(0, |last| last.0 + 1))
}

impl Panels<'_> {
    pub(super) fn views(&mut self, ui: &mut Ui) {
        let app = self.app;
        let Some((shown, step)) = app.shown.as_ref().and_then(|shown| Some((shown, shown.step()?))) else {
            let text = match (&app.shown, app.jobs.running) {
                (Some(_), _) => "The kernel made no steps in the recorded workgroups.".into(),
                (None, true) => format!("{}…", app.jobs.progress.activity()),
                (None, false) => "Open or drop a shader, a scenario or a trace, or pick a lesson.".into(),
            };
            ui.centered_and_justified(|ui| ui.weak(text));
            return;
        };
        let differences = app
            .comparison
            .as_ref()
            .and_then(|other| other.alignment.as_ref())
            .map(|alignment| &alignment.differences[0]);
        let marked = |step: StepIndex| {
            shown.marked(step) | differences.and_then(|lanes| lanes.get(step.index())).copied().unwrap_or_default()
        };
        let Some(scene) = app.scene(shown, Grid::fit(ui.available_width() - 8.0, columns(&step), app.zoom), &marked)
        else {
            return;
        };
        let scene = Scene { hovered: self.fields.hovered[0], ..scene };

        Frame::new()
            .inner_margin(Margin { left: 10, right: 14, top: 6, bottom: 2 })
            .show(ui, |ui| ui.horizontal(|ui| self.tabs(ui, &step)));
        let (height, panel) = (ui.available_height(), Frame::new().fill(color(self.theme.panel)));
        let variables = Panel::bottom("variables")
            .resizable(true)
            .default_size((height * 0.23).round())
            .size_range(34.0..=(height - MIN_VIEW).max(34.0));
        variables.frame(panel).show(ui, |ui| self.variables(ui, shown, &scene));
        match self.second_scene(shown, &step) {
            Some((title, trace, step)) => self.side_by_side(ui, shown, &scene, &title, trace.step(step), trace),
            None => self.view(ui, &scene, "", true),
        }
    }

    /// What stands beside the view: the other trace of a comparison, or the other wave of a finding.
    fn second_scene<'s>(
        &self,
        shown: &'s Shown,
        step: &Step,
    ) -> Option<(String, &'s lanescope_core::trace::Trace, StepIndex)>
    where
        Self: 's,
    {
        if let Some(other) = &self.app.comparison {
            let twins = other.alignment.as_ref().map_or(&[][..], |alignment| &alignment.twins);
            let twin = shown.session.track()[..=shown.session.position()]
                .iter()
                .rev()
                .take(1000)
                .find_map(|step| *twins.get(step.index())?);
            let rewritten = if other.trace.reference() == Some(Reference::Rewritten) { " · rewritten" } else { "" };
            return Some((
                format!("{} · {}{rewritten}", other.trace.about.title, other.trace.machine),
                &other.trace,
                twin.or(other.trace.last_step().and(Some(StepIndex(0))))?,
            ));
        }
        let chosen = || shown.chosen_moments().map(|moment| moment.step);
        let other = chosen()
            .find(|&other| shown.trace.step(other).wave_id != step.wave_id)
            .filter(|_| chosen().any(|own| own == step.index) && self.app.view == View::Flow)?;
        Some((format!("The other side, in wave {}", shown.trace.step(other).wave.number), &shown.trace, other))
    }

    /// One above the other, so that their lanes share columns.
    fn side_by_side(
        &mut self,
        ui: &mut Ui,
        shown: &Shown,
        scene: &Scene,
        title: &str,
        step: Step,
        trace: &lanescope_core::trace::Trace,
    ) {
        let (comparison, size) = (self.app.comparison.as_ref(), ui.available_size());
        let differences =
            comparison.and_then(|other| other.alignment.as_ref()).map(|alignment| &alignment.differences[1]);
        let marked = |step: StepIndex| {
            comparison.map_or(shown.marked(step), |_| {
                differences.and_then(|lanes| lanes.get(step.index())).copied().unwrap_or(LaneMask::NONE)
            })
        };
        let abreast = columns(&step).max(scene.grid.count) <= 8 && size.x > 800.0;
        let width = if abreast { size.x / 2.0 } else { size.x } - 8.0;
        let look = ViewOptions { folds: Default::default(), frame: None, ..scene.look.clone() };
        let other = Scene {
            trace,
            step,
            look: &look,
            origins: None,
            marked: &marked,
            travel: None,
            grid: Grid::fit(width, columns(&step), self.app.zoom),
            ..*scene
        };
        let panel = if abreast {
            Panel::right("other beside").exact_size(size.x / 2.0)
        } else {
            Panel::bottom("other below").exact_size(size.y / 2.0)
        };
        panel.resizable(false).frame(Frame::new()).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.add_space(16.0);
                if comparison.is_some() {
                    self.bound(ui, "Next difference", false);
                    self.button(ui, "Stop comparing", File::Compare(None));
                }
                ui.add(egui::Label::new(tinted(title, self.theme.text_dim)).truncate());
            });
            self.view(ui, &other, "Other ", comparison.is_none());
        });
        ui.add_space(if abreast { 25.0 } else { 0.0 });
        self.view(ui, &Scene { grid: Grid::fit(width, scene.grid.count, self.app.zoom), ..*scene }, "", true);
    }

    fn view(&mut self, ui: &mut Ui, scene: &Scene, prefix: &str, clickable: bool) {
        let (name, area) = (
            format!("{prefix}{:?}", self.app.view),
            ScrollArea::both().id_salt((prefix, self.app.view as u8)).auto_shrink(false).min_scrolled_height(0.0),
        );
        match self.app.view {
            View::Flow => {
                let figure = figure::flow(
                    scene,
                    &Extent::Window { height: ui.available_height() - 10.0, scroll: self.app.scroll },
                );
                if ui.rect_contains_pointer(ui.available_rect_before_wrap()) {
                    self.fields.wheel -= ui.input(|input| input.smooth_scroll_delta.y);
                    let (rows, wave) = (
                        (self.fields.wheel / WHEEL_ROW) as i32,
                        scene.trace.wave_steps(scene.step.wave_id).len() as i32,
                    );
                    let done = scene.trace.steps_until(scene.step.wave_id, scene.step.index) as i32;
                    self.fields.wheel %= WHEEL_ROW;
                    self.actions.extend((rows != 0).then(|| {
                        Show::Scroll((self.app.scroll + rows).clamp(-done.min(300), (wave - done).min(300))).into()
                    }));
                }
                self.sideways(ui, area.vscroll(false), |panels, ui| {
                    panels.figure(ui, &name, scene, &figure, clickable)
                });
            }
            View::Lanes => _ = area.show(ui, |ui| self.figure(ui, &name, scene, &figure::lanes(scene), clickable)),
            View::Memory => _ = area.show(ui, |ui| self.figure(ui, &name, scene, &figure::memory(scene), clickable)),
            View::Radix => self.radix(ui, scene, &name, clickable),
        }
    }

    /// Flow and the variables scroll sideways together.
    fn sideways(&mut self, ui: &mut Ui, area: ScrollArea, body: impl FnOnce(&mut Self, &mut Ui)) {
        let before = self.fields.sideways;
        let after = area.horizontal_scroll_offset(before).show(ui, |ui| body(self, ui)).state.clamped_offset().x;
        if after != before {
            self.fields.sideways = after;
            ui.ctx().request_repaint();
        }
    }

    fn tabs(&mut self, ui: &mut Ui, step: &Step) {
        let (app, theme, mut look) = (self.app, self.theme, self.app.look.clone());
        ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
        ui.spacing_mut().item_spacing.x = 2.0;
        for view in [View::Flow, View::Lanes, View::Memory, View::Radix] {
            let text = if app.view == view {
                bold(format!("{view:?}"))
            } else {
                tinted(format!("{view:?}"), theme.text_dim).size(13.0)
            };
            let rect = self.button(ui, text, Show::View(view)).rect;
            ui.painter().hline(
                rect.x_range().shrink(8.0),
                rect.bottom(),
                egui::Stroke::new(2.0, color(if app.view == view { theme.accent } else { theme.canvas })),
            );
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| match ui.available_width() > OPTIONS_WIDTH {
            true => self.view_options(ui, step, &mut look),
            false => _ = ui.menu_button("Options ▾", |ui| self.view_options(ui, step, &mut look)),
        });
        // The Lanes view's choice of a variable does not thin out the other views.
        look.variables.retain(|_| app.view == View::Lanes);
        self.actions.extend((look != app.look).then(|| look.into()));
    }

    fn view_options(&mut self, ui: &mut Ui, step: &Step, look: &mut ViewOptions) {
        let app = self.app;
        ui.spacing_mut().button_padding.x = 6.0;
        for (base, name) in [(Base::Binary, "bin"), (Base::Hexadecimal, "hex"), (Base::Decimal, "dec")] {
            ui.selectable_value(&mut look.base, base, name);
        }
        ui.separator();
        for (sign, name, factor) in
            [("+", "Wider lanes", Some(1.4)), ("−", "Narrower lanes", Some(1.0 / 1.4)), ("fit", "Fit the lanes", None)]
                .into_iter()
                .take(if app.zoom == 1.0 { 2 } else { 3 })
        {
            let response = self.button(ui, sign, Show::Zoom(factor)).on_hover_text(name);
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
        }
        if app.view != View::Radix {
            ui.separator();
        }
        match app.view {
            View::Flow => _ = ui.toggle_value(&mut look.every_step, "Every step"),
            View::Memory => _ = ui.toggle_value(&mut look.at_end, "At the end"),
            View::Lanes => {
                ui.menu_button(
                    format!("{} ▾", look.variables.first().map_or("This step's value", String::as_str)),
                    |ui| {
                        ui.selectable_value(&mut look.variables, Vec::new(), "This step's value");
                        for name in step
                            .debug_info
                            .locals(step.site.frame)
                            .into_iter()
                            .map(|id| &step.debug_info.variables[id].name)
                        {
                            ui.selectable_value(&mut look.variables, vec![name.clone()], name);
                        }
                    },
                );
            }
            View::Radix => {}
        }
        let waves = app.shown.as_ref().map_or(1, |shown| shown.trace.siblings(step.wave_id).count());
        if waves > 1 && ui.available_width() > 150.0 {
            ui.separator();
            self.button(ui, "▸", Move::Wave(Direction::Forward)).on_hover_text("Next wave");
            ui.weak(format!("wave {} of 0-{}", step.wave.number, waves - 1));
            self.button(ui, "◂", Move::Wave(Direction::Back)).on_hover_text("Previous wave");
        }
    }

    fn variables(&mut self, ui: &mut Ui, shown: &Shown, scene: &Scene) {
        let (step, mut look) = (&scene.step, self.app.look.clone());
        Frame::new().inner_margin(Margin { left: 16, right: 14, top: 5, bottom: 1 }).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(bold("Variables"));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    if let Some(typed) = self.field(ui, "New watch", "", "watch, such as sum - 1", 170.0)
                        && !typed.trim().is_empty()
                    {
                        self.queue(Inspect::AddWatch(typed));
                    }
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding) =
                            (1.0, egui::vec2(5.0, 2.0));
                        ui.set_clip_rect(ui.max_rect().intersect(ui.clip_rect()));
                        let stack: Vec<_> = step.debug_info.stack(step.site.frame).collect();
                        for (depth, &frame) in stack.iter().rev().enumerate() {
                            ui.weak(if depth == 0 { " " } else { "›" });
                            let (own, chosen) = (
                                &step.debug_info.frames[frame],
                                stack.len() > 1 && look.frame.unwrap_or(step.site.frame) == frame,
                            );
                            let about = own
                                .caller
                                .map_or("The entry point".into(), |(_, at)| format!("Called on line {}", at.line));
                            if ui
                                .selectable_label(chosen, tinted(&own.function, self.theme.text_dim))
                                .on_hover_text(about)
                                .clicked()
                            {
                                look.frame = Some(frame);
                            }
                        }
                    });
                });
            });
        });
        let all = ViewOptions { variables: Vec::new(), ..shown.with_watches(scene.look) };
        let scene = &Scene { look: &all, ..*scene };
        let area = ScrollArea::both().id_salt("variables").auto_shrink(false).min_scrolled_height(0.0);
        self.sideways(ui, area, |panels, ui| panels.figure(ui, "Variables", scene, &figure::variables(scene), true));
        self.actions.extend((look != self.app.look).then(|| look.into()));
    }
}
