//! The menu that chooses what runs the kernel: the GPU, or the simulator with a wave size and a schedule.

use egui::{Button, Ui};
use lanescope_core::run::{EngineChoice, Options};
use lanescope_core::sim::{LaneOrder, Schedule};
use lanescope_core::trace::{EngineKind, Machine};
use lanescope_core::values::lanes::WAVE_SIZES;

use super::Width;
use crate::app::App;
use crate::app::panels::Panels;

const SCHEDULES: [Schedule; 3] = [Schedule::Forward, Schedule::Reverse, Schedule::Random(1)];

/// An item of the menu. A click on it runs the kernel again with its options.
pub struct Item {
    pub label: String,
    selected: bool,
    pub options: Options,
}

impl Panels<'_> {
    pub(super) fn engine_button(&mut self, ui: &mut Ui, width: Width) {
        let Some(shown) = &self.app.shown else {
            ui.menu_button("Engine ▾", |ui| self.engine_menu(ui, None));
            return;
        };
        let machine = &shown.trace.machine;
        let Some(badge) = self.reference_badge(&shown.trace) else {
            let name = match (self.app.previewed.is_some() && self.app.jobs.running, width) {
                (true, Width::Wide) => format!("{machine} · until the capture is in ▾"),
                (true, Width::Narrow) => "Simulated for now ▾".into(),
                (false, _) => format!("{machine} ▾"),
            };
            ui.menu_button(name, |ui| self.engine_menu(ui, Some(machine)));
            return;
        };
        let name = match width {
            Width::Wide => machine.to_string(),
            Width::Narrow => format!("GPU · wave {}", machine.wave_size),
        };
        ui.menu_button((name, badge, "▾"), |ui| {
            self.explain_reference(ui, &shown.trace);
            self.engine_menu(ui, Some(machine));
        });
    }

    /// `machine` is what made the trace on show, if there is one.
    fn engine_menu(&mut self, ui: &mut Ui, machine: Option<&Machine>) {
        let app = self.app;
        self.engine_item(ui, capture_item(&app.options, machine));
        ui.separator();
        for size in WAVE_SIZES {
            let item = wave_size_item(&app.options, machine, size);
            ui.add_enabled_ui(can_run(app, size), |ui| self.engine_item(ui, item));
        }
        ui.separator();
        for item in simulator_items(&app.options, machine) {
            self.engine_item(ui, item);
        }
        self.entry_point_buttons(ui);
    }

    fn engine_item(&mut self, ui: &mut Ui, item: Item) {
        if ui.selectable_label(item.selected, item.label).clicked() {
            self.queue(item.options);
        }
    }

    /// A button for each entry point, if the shader has several.
    pub(in crate::app::panels) fn entry_point_buttons(&mut self, ui: &mut Ui) {
        for item in entry_point_items(self.app) {
            if ui.add(Button::new(item.label).selected(item.selected)).clicked() {
                self.queue(item.options);
            }
        }
    }
}

/// The items of the menu, for the palette. Wave sizes that the kernel does not allow are left out.
pub fn engine_choices(app: &App) -> Vec<Item> {
    let machine = app.shown.as_ref().map(|shown| &shown.trace.machine);
    let mut items = vec![capture_item(&app.options, machine)];
    for size in WAVE_SIZES.into_iter().filter(|&size| can_run(app, size)) {
        items.push(wave_size_item(&app.options, machine, size));
    }
    items.extend(simulator_items(&app.options, machine));
    items.extend(entry_point_items(app));
    items
}

fn can_run(app: &App, wave_size: u32) -> bool {
    app.shown.as_ref().is_none_or(|shown| shown.check_wave_size(wave_size).is_ok())
}

fn entry_point_items(app: &App) -> Vec<Item> {
    let mut items = Vec::new();
    for entry in &app.entries {
        let mut options = app.options.clone();
        let selected = options.overrides.entry.replace(entry.clone()).as_ref() == Some(entry);
        items.push(Item { label: format!("Run {entry}"), selected, options });
    }
    items
}

fn capture_item(current: &Options, machine: Option<&Machine>) -> Item {
    Item {
        label: "Capture on the GPU".into(),
        selected: machine.is_some_and(|machine| machine.engine == EngineKind::Gpu),
        options: Options {
            engine: EngineChoice::Gpu,
            wave_size: None,
            live_lanes: None,
            lane_order: None,
            schedule: None,
            ..current.clone()
        },
    }
}

fn wave_size_item(current: &Options, machine: Option<&Machine>, size: u32) -> Item {
    Item {
        label: format!("Simulate wave {size}"),
        selected: machine.is_some_and(|machine| machine.engine == EngineKind::Sim && machine.wave_size == size),
        options: Options { engine: EngineChoice::Sim, wave_size: Some(size), live_lanes: None, ..current.clone() },
    }
}

/// The choices that only the simulator has. Each switches to the simulator, at the wave size on show.
fn simulator_items(current: &Options, machine: Option<&Machine>) -> Vec<Item> {
    let is_simulated = machine.is_some_and(|machine| machine.engine == EngineKind::Sim);
    let wave_size = machine.map(|machine| machine.wave_size);
    let simulated = Options { engine: EngineChoice::Sim, wave_size, ..current.clone() };

    let mut items = Vec::new();
    for schedule in SCHEDULES {
        items.push(Item {
            label: format!("Schedule: {schedule}"),
            selected: is_simulated && current.schedule.unwrap_or_default() == schedule,
            options: Options { schedule: Some(schedule), ..simulated.clone() },
        });
    }

    // The last two are switches: a click on a selected one turns it off.
    let is_interleaved = current.lane_order == Some(LaneOrder::Interleaved);
    let lane_order = if is_interleaved { None } else { Some(LaneOrder::Interleaved) };
    items.push(Item {
        label: "Interleaved lanes".into(),
        selected: is_interleaved,
        options: Options { lane_order, ..simulated.clone() },
    });

    let is_short = current.live_lanes.is_some();
    let live_lanes = if is_short { None } else { wave_size.map(|size| size / 2) };
    items.push(Item { label: "Short waves".into(), selected: is_short, options: Options { live_lanes, ..simulated } });
    items
}
