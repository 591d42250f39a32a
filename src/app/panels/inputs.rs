//! Controls that change the scenario: masks, partitions, data, constants and dispatch sizes.

use egui::{Align2, Rect, Sense, Ui, vec2};
use lanescope_core::scenario::PassId;
use serde_json::{Value, json};

use super::{Panels, tinted};
use crate::app::action::Edit;
use crate::app::shown::Shown;
use crate::app::style::{color, font};
use lanescope_core::figure::{Font, letter};
use lanescope_core::scenario::{Outcome, edit};
use lanescope_core::values::lanes::{Lane, LaneMask};

/// A longer buffer is not written out in its field.
const MAX_SHOWN: usize = 2048;

fn path(keys: &[&str]) -> edit::Path {
    keys.iter().map(|key| String::from(*key)).collect()
}

impl Panels<'_> {
    fn set(&mut self, path: edit::Path, value: Value, input: bool) {
        self.queue(Edit::Set { path, value, input });
    }

    /// A square for each lane, in the colour of its part. Gives the lane that is being pressed, and whether the
    /// press began just now.
    fn lane_strip(
        &mut self,
        ui: &mut Ui,
        name: &str,
        lanes: u32,
        parts: &[LaneMask],
        lettered: bool,
    ) -> Option<(Lane, bool)> {
        let (theme, columns) = (self.theme, lanes.min(16));
        let side = (ui.available_width() / columns as f32).min(26.0);
        let (rect, response) = ui.allocate_exact_size(
            vec2(side * columns as f32, side.min(22.0) * lanes.div_ceil(columns) as f32),
            Sense::click_and_drag(),
        );
        response
            .widget_info(|| egui::WidgetInfo::labeled(egui::accesskit::Role::Grid, true, format!("Lanes of {name}")));
        let square = |lane: u32| {
            Rect::from_min_size(
                rect.min + vec2((lane % columns) as f32 * side, (lane / columns) as f32 * side.min(22.0)),
                vec2(side, side.min(22.0)),
            )
        };
        for lane in (0..lanes).map(Lane) {
            let (part, cell) = (parts.iter().position(|part| part.has(lane)), square(lane.0).shrink(1.5));
            let (fill, text, ink) = match part {
                Some(part) if lettered => (theme.group_fill(part), letter(part), theme.text),
                Some(_) => (theme.accent, lane.to_string(), theme.canvas),
                None => (theme.control, lane.to_string(), theme.text_faint),
            };
            let lit =
                egui::Stroke::new(1.5, color(if self.fields.hovered[0] == Some(lane) { theme.text } else { fill }));
            ui.painter().rect(cell, 3.0, color(fill), lit, egui::StrokeKind::Inside);
            ui.painter().text(cell.center(), Align2::CENTER_CENTER, text, font(Font::Mono, 9.0), color(ink));
        }
        let lane_at = |pointer: egui::Pos2| (0..lanes).find(|&lane| square(lane).contains(pointer)).map(Lane);
        self.fields.hovered[1] = response.hover_pos().and_then(lane_at).or(self.fields.hovered[1]);
        let began = ui.input(|input| input.pointer.any_pressed());
        response.interact_pointer_pos().and_then(lane_at).map(|lane| (lane, began))
    }

    fn painters(&mut self, ui: &mut Ui, shown: &Shown) {
        let (dim, trace) = (self.theme.text_dim, &shown.trace);
        let least = trace.machine.wave_size.max(trace.kernels[0].threads().min(32));
        let lanes = |parts: &[LaneMask]| {
            parts
                .iter()
                .filter_map(|part| part.highest())
                .map(|last| (last.0 + 1).next_power_of_two())
                .fold(least, u32::max)
        };
        for (name, mask) in &shown.controls.masks {
            ui.label(tinted(format!("{name} · click or drag to change"), dim).size(12.0));
            let Some((lane, began)) = self.lane_strip(ui, name, lanes(&[*mask]), &[*mask], false) else { continue };
            self.fields.brush = if began { Some(usize::from(!mask.has(lane))) } else { self.fields.brush };
            let painted =
                if self.fields.brush == Some(1) { *mask | LaneMask::only(lane) } else { *mask & !LaneMask::only(lane) };
            if painted != *mask {
                self.set(path(&["buffers", name, "mask"]), painted.to_string().into(), true);
            }
        }
        for (name, parts) in &shown.controls.partitions {
            ui.label(tinted(format!("{name} · drag to spread a part, Shift-click to start one"), dim).size(12.0));
            let Some((lane, began)) = self.lane_strip(ui, name, lanes(parts), parts, true) else { continue };
            // The brush is the lane that the drag began on, since parts are renumbered as they empty.
            self.fields.brush = if began { Some(lane.index()) } else { self.fields.brush };
            let source =
                self.fields.brush.map(Lane::new).filter(|_| !(began && ui.input(|input| input.modifiers.shift)));
            let (own, spread) =
                (LaneMask::only(lane), parts.iter().position(|part| source.is_some_and(|source| part.has(source))));
            let mut painted: Vec<LaneMask> = parts
                .iter()
                .enumerate()
                .map(|(index, part)| if Some(index) == spread { *part | own } else { *part & !own })
                .collect();
            painted.extend(spread.is_none().then_some(own));
            painted.retain(|part| !part.is_empty());
            if painted != *parts {
                self.set(
                    path(&["buffers", name, "partition"]),
                    painted.iter().map(ToString::to_string).collect(),
                    true,
                );
            }
        }
    }

    fn labelled_field(&mut self, ui: &mut Ui, name: &str, label: &str, current: &str, hint: &str) -> Option<String> {
        let row = ui.horizontal(|ui| {
            ui.allocate_ui_with_layout(vec2(104.0, 22.0), egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.set_min_width(104.0);
                ui.add(egui::Label::new(tinted(name, self.theme.text_dim).size(12.0)).truncate());
            });
            self.field(ui, label, current, hint, ui.available_width())
        });
        row.inner
    }

    fn data_fields(&mut self, ui: &mut Ui, shown: &Shown) {
        let (trace, controls) = (&shown.trace, &shown.controls);
        for (id, buffer) in trace.resource_ids().map(|id| (id, &trace.buffers[id])) {
            let painted = controls
                .masks
                .iter()
                .map(|(name, _)| name)
                .chain(controls.partitions.iter().map(|(name, _)| name))
                .any(|name| *name == buffer.name);
            let bytes = shown
                .scenario
                .as_ref()
                .map_or(trace.contents(id, PassId(0)), |scenario| &scenario.contents[id.index()]);
            let blank = buffer.output && bytes.iter().take(MAX_SHOWN).all(|byte| *byte == 0);
            if painted || blank {
                continue;
            }
            let numbers = (bytes.len() <= MAX_SHOWN)
                .then(|| buffer.layout.numbers(bytes).iter().map(ToString::to_string).collect::<Vec<_>>().join(" "));
            let Some(typed) = self.labelled_field(
                ui,
                &buffer.name,
                &format!("Data of {}", buffer.name),
                &numbers.unwrap_or_default(),
                "too many to show; paste to replace",
            ) else {
                continue;
            };
            let mut entry = json!({ "data": edit::numbers(&typed) });
            let fits = |count: &u32| {
                entry["data"].as_array().is_some_and(|typed| typed.len() as u64 <= buffer.layout.scalar_count(*count))
            };
            if let Some(count) =
                controls.counts.iter().find(|(name, _)| *name == buffer.name).map(|(_, count)| *count).filter(fits)
            {
                entry["count"] = count.into();
            }
            self.set(path(&["buffers", &buffer.name]), entry, true);
        }
    }

    pub(super) fn inputs(&mut self, ui: &mut Ui, shown: &Shown) {
        let (trace, controls) = (&shown.trace, &shown.controls);
        for choice in &trace.about.guide.choices {
            ui.horizontal_wrapped(|ui| {
                ui.label(tinted(&choice.constant, self.theme.text_dim).size(12.0));
                for (index, label) in choice.labels.iter().enumerate() {
                    if ui.selectable_label(choice.chosen == Some(index), label).clicked() {
                        self.set(path(&["constants", &choice.constant, "value"]), label.as_str().into(), true);
                    }
                }
            });
        }
        self.painters(ui, shown);
        self.data_fields(ui, shown);
        let number = |text: &str| edit::numbers(text).get(0).cloned().unwrap_or_default();
        for (name, value) in &controls.constants {
            let typed = self.labelled_field(ui, name, &format!("Value of {name}"), value, "");
            typed.into_iter().for_each(|typed| self.set(path(&["constants", name]), number(&typed), true));
        }
        let bare = [(path(&["passes", "0", "workgroups"]), String::new(), trace.passes[0].workgroups)];
        for (index, (place, name, counts)) in
            if controls.dispatches.is_empty() { &bare[..] } else { &controls.dispatches }.iter().enumerate()
        {
            let (name, current) = (
                if name.is_empty() || controls.dispatches.len() < 2 {
                    "workgroups".into()
                } else {
                    format!("{name} groups")
                },
                counts.map(|count| count.to_string()).join(" "),
            );
            let typed = self.labelled_field(ui, &name, &format!("Workgroups of pass {}", index + 1), &current, "x y z");
            typed.into_iter().for_each(|typed| self.set(place.clone(), edit::numbers(&typed), true));
        }
        if let Some(typed) = self.labelled_field(ui, "new constant", "New constant", "", "NAME = VALUE") {
            let (name, value) = typed.split_once('=').unwrap_or((&typed, "1"));
            self.set(path(&["constants", name.trim()]), number(value), true);
        }
        if trace.verdict.outcome == Outcome::None && shown.scenario.is_some() {
            self.button(ui, "Expect this output", Edit::ExpectOutput);
        }
    }
}
