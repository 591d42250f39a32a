//! Puts a figure in the window, with its tooltips, its clicks and its labels for screen readers.

use egui::accesskit::Role;
use egui::{CursorIcon, Frame, Panel, Response, RichText, ScrollArea, Sense, TextWrapMode, Ui, vec2};
use lanescope_core::debugger::{Trigger, WatchedAddress};
use lanescope_core::figure::{self, Figure, Hit, LegendEntry, Scene, marks, tooltip};
use lanescope_core::trace::Region;

use super::Panels;
use super::widgets::describe_widget;
use crate::app::action::{Inspect, Show};
use crate::app::paint::{Placement, paint};

/// A screen reader gets no more cells of memory than this.
const MAX_SPOKEN_MEMORY_CELLS: usize = 64;
const MAX_TOOLTIP_CHARACTERS: usize = 120;
const LEGEND_BOTTOM_MARGIN: f32 = 4.0;

/// A place in the window that shows a figure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pane {
    /// The view of the current step.
    Main,
    /// A second view, of the other wave that a finding involves.
    OtherWave,
    /// A second view, of the trace that is compared with. It takes no clicks, since actions refer to the first trace.
    OtherTrace,
    Variables,
}

/// A figure that is on the screen.
pub struct Painted {
    pub response: Response,
    pub placement: Placement,
    /// What the pointer is over.
    pub hit: Option<Hit>,
}

/// A scroll area that fills its pane.
pub fn figure_scroll_area(pane_name: &str) -> ScrollArea {
    ScrollArea::both().id_salt(pane_name).auto_shrink(false).min_scrolled_height(0.0)
}

impl Panels<'_> {
    /// What screen readers call a pane, such as "Other Flow". It also tells egui's state for each pane apart.
    pub(super) fn pane_name(&self, pane: Pane) -> String {
        let view = self.app.view.title();
        match pane {
            Pane::Main => view.into(),
            Pane::OtherWave | Pane::OtherTrace => format!("Other {view}"),
            Pane::Variables => "Variables".into(),
        }
    }

    /// Shows a figure that has a column for each lane. All such figures scroll sideways together.
    pub(super) fn lane_figure(&mut self, ui: &mut Ui, area: ScrollArea, pane: Pane, scene: &Scene, figure: &Figure) {
        let before = self.state.lane_scroll;
        let output = area.horizontal_scroll_offset(before).show(ui, |ui| self.figure(ui, pane, scene, figure));
        let after = output.state.clamped_offset().x;
        if after != before {
            self.state.lane_scroll = after;
            ui.ctx().request_repaint();
        }
    }

    /// Pins a legend to the bottom of a pane, where it does not scroll away, and returns its height. Call it before
    /// filling the rest of the pane.
    pub(super) fn pinned_legend(&self, ui: &mut Ui, pane: Pane, entries: &[LegendEntry]) -> f32 {
        let legend = figure::legend(entries, ui.available_width(), self.theme);
        let height = legend.height + LEGEND_BOTTOM_MARGIN;
        let panel = Panel::bottom(ui.scope_id().with((self.pane_name(pane), "legend"))).exact_size(height);
        panel.resizable(false).show_separator_line(false).frame(Frame::new()).show(ui, |ui| {
            paint(ui.painter(), &legend, Placement { origin: ui.max_rect().min, scale: 1.0 });
            ui.take_available_space();
        });
        height
    }

    pub(super) fn figure(&mut self, ui: &mut Ui, pane: Pane, scene: &Scene, figure: &Figure) -> Painted {
        let (rect, response) = ui.allocate_exact_size(vec2(figure.width, figure.height), Sense::CLICK);
        let placement = Placement { origin: rect.min, scale: 1.0 };
        paint(&ui.painter_at(rect), figure, placement);
        if pane == Pane::Main {
            paint(&ui.painter_at(rect), &marks::highlights(scene, figure, &scene.options.highlights), placement);
        }

        describe_widget(&response, Role::Figure, self.pane_name(pane));
        let has_screen_reader = ui.ctx().accesskit_node_builder(response.id, |_| ()).is_some();
        if has_screen_reader {
            self.describe_targets(ui, pane, scene, figure, placement);
        }

        self.lens(ui, figure, &response, placement);
        let hit = self.point_at(ui, pane, scene, figure, &response, placement);
        Painted { response, placement, hit }
    }

    /// Reacts to the pointer, and returns what it is over.
    fn point_at(
        &mut self,
        ui: &Ui,
        pane: Pane,
        scene: &Scene,
        figure: &Figure,
        response: &Response,
        placement: Placement,
    ) -> Option<Hit> {
        let pointer = response.hover_pos().or(response.interact_pointer_pos())?;
        let zoom = ui.input(|input| input.zoom_delta());
        if zoom != 1.0 {
            self.queue(Show::Zoom(Some(zoom)));
        }

        // Later targets lie on top. A lane's column only gives the highlight, so it hides nothing.
        let mut topmost = None;
        self.state.next_hovered_lane = None;
        for target in figure.targets().filter(|target| placement.rect(target.area).contains(pointer)) {
            match target.hit {
                Hit::Lane(lane) => self.state.next_hovered_lane = Some(lane),
                hit => topmost = Some(hit),
            }
        }
        let hit = topmost?;
        // A staggered cell reaches into the next lane's column.
        if let Hit::Value(spot) | Hit::Operand(spot) = hit
            && self.state.next_hovered_lane.is_some()
        {
            self.state.next_hovered_lane = Some(spot.lane);
        }

        if pane != Pane::OtherTrace {
            if response.clicked() {
                self.queue(match hit {
                    // The same click may end an edit of the watches, which changes their indices.
                    Hit::Watch(index) => Inspect::RemoveWatch(scene.options.watches[index].clone()),
                    _ => Inspect::Click(hit),
                });
            }
            if response.secondary_clicked()
                && let Hit::Memory(region, offset) = hit
            {
                self.break_on_writes(scene, region, offset);
            }
        }
        let response = response.clone().on_hover_cursor(CursorIcon::PointingHand);
        response.on_hover_ui_at_pointer(|ui| self.tooltip(ui, scene, hit));
        Some(hit)
    }

    fn break_on_writes(&mut self, scene: &Scene, region: Region, offset: u32) {
        let info = scene.trace.region_info(scene.step.wave.pass, region);
        let label = info.layout.scalar_name(info.name, offset);
        self.queue(Show::Notice(Some(format!("Continue now stops at each write to {label}."))));

        let mut breakpoints = self.app.breakpoints().to_vec();
        breakpoints.push(Trigger::Write(WatchedAddress { region: info.name.into(), offset, label }).into());
        self.queue(Inspect::Breakpoints(breakpoints));
    }

    fn tooltip(&self, ui: &mut Ui, scene: &Scene, hit: Hit) {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        let mut lines = tooltip::describe(scene, hit);
        lines.extend(tooltip::mouse_hint(scene, hit));
        for (index, line) in lines.iter().enumerate() {
            let line: String = line.chars().take(MAX_TOOLTIP_CHARACTERS).collect();
            ui.label(if index == 0 { RichText::new(line).monospace() } else { self.caption(line) });
        }
    }

    /// Gives a screen reader a widget for each visible target that is worth reading out. A view has thousands of
    /// values, so only those of the current step and its two neighbours are.
    fn describe_targets(&self, ui: &Ui, pane: Pane, scene: &Scene, figure: &Figure, placement: Placement) {
        let mut memory_cells = 0;
        let spoken = figure.targets().filter(|target| match target.hit {
            Hit::Value(spot) => pane == Pane::Variables || scene.step.index.0.abs_diff(spot.step.0) <= 1,
            Hit::Memory(..) | Hit::DataflowPart(_) => {
                memory_cells += 1;
                memory_cells <= MAX_SPOKEN_MEMORY_CELLS
            }
            Hit::Lane(_) | Hit::Operand(_) => false,
            _ => true,
        });

        let name = self.pane_name(pane);
        for (index, target) in spoken.enumerate() {
            let rect = placement.rect(target.area);
            if !ui.clip_rect().intersects(rect) {
                continue;
            }
            let label = match target.hit {
                Hit::Value(spot) => tooltip::value_summary(scene.trace, spot),
                hit => tooltip::describe(scene, hit).into_iter().next().unwrap_or_default(),
            };
            let response = ui.interact(rect, ui.scope_id().with((name.as_str(), index)), Sense::hover());
            describe_widget(&response, Role::Cell, format_args!("{name}: {label}"));
        }
    }
}
