//! The bar at the top: the file, what ran it, and the verdict.

use egui::{Align, Layout, Ui};

use super::{Panels, tinted};
use crate::app::action::{Action, Edit, File, Inspect, Move, Other, Purpose, Show};
use crate::app::shown::Shown;
use crate::run::{EngineChoice, Options, Recorded};
use lanescope_core::files::FilePath;
use lanescope_core::scenario::{Outcome, Overrides};
use lanescope_core::sim::{LaneOrder, Schedule};
use lanescope_core::values::lanes::WAVE_SIZES;

impl Panels<'_> {
    pub(super) fn top(&mut self, ui: &mut Ui) {
        let (app, wide) = (self.app, ui.available_width() > 1000.0);
        ui.horizontal(|ui| {
            ui.menu_button("File", |ui| self.file_menu(ui));
            self.bound(ui, "Lessons", false);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if let Some(shown) = &app.shown {
                    if wide {
                        self.bound(ui, "Export…", false);
                    }
                    self.verdict(ui, shown, wide);
                    self.workgroup_menu(ui, shown);
                }
                self.machine_button(ui, wide);
                if let Some(activity) = app.jobs.activity() {
                    self.button(ui, "Cancel", Action::Cancel);
                    ui.spinner();
                    ui.add(egui::Label::new(tinted(activity, self.theme.text_dim)).truncate());
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    let file = app
                        .shown
                        .as_ref()
                        .map_or_else(|| app.document.opened.name(), |shown| shown.trace.about.file.clone());
                    let file = file.rsplit(['/', '\\']).next().unwrap_or_default();
                    let title = app.shown.as_ref().map_or(file, |shown| &shown.trace.about.title);
                    let details = [
                        Some(file).filter(|file| *file != title),
                        (!app.document.draft.edits.is_empty()).then_some("unsaved edits"),
                    ];
                    ui.add_space(8.0);
                    for text in [
                        egui::RichText::new(title).heading(),
                        tinted(details.into_iter().flatten().collect::<Vec<_>>().join(" · "), self.theme.text_dim),
                    ] {
                        if ui.available_width() > 40.0 {
                            ui.add(egui::Label::new(text).truncate());
                        }
                    }
                });
            });
        });
    }

    fn file_menu(&mut self, ui: &mut Ui) {
        self.bound(ui, "Open…", true);
        ui.menu_button("Recent", |ui| {
            self.app.settings.recent.iter().for_each(|path| {
                _ = self.button(ui, path.display().to_string(), File::Open(FilePath::Disk(path.clone())))
            });
            if self.app.settings.recent.is_empty() {
                ui.weak("No files yet");
            }
        });
        ui.separator();
        ["Save", "Save as scenario…"].into_iter().for_each(|name| self.bound(ui, name, true));
        self.button(ui, "Save trace…", File::Ask(Purpose::SaveTrace));
        self.bound(ui, "Export…", true);
        self.button(ui, "Copy variables as Markdown", File::CopyTable);
        ui.separator();
        ["Undo", "Redo"].into_iter().for_each(|name| self.bound(ui, name, true));
        self.button(ui, "Discard edits", Edit::Discard(None));
        ui.separator();
        self.button(ui, "Compare later runs with this one", File::Compare(Some(Other::Pinned)));
        self.button(ui, "Compare with the simulator", File::Compare(Some(Other::Simulation)));
        self.button(ui, "Compare with a file…", File::Ask(Purpose::Compare));
        ui.separator();
        ["Switch theme", "Shortcuts"].into_iter().for_each(|name| self.bound(ui, name, true));
    }

    fn verdict(&mut self, ui: &mut Ui, shown: &Shown, wide: bool) {
        let verdict = &shown.trace.verdict;
        let text = match verdict.outcome {
            Outcome::Pass => tinted(if wide { "✓ Output as expected" } else { "✓ Output" }, self.theme.good),
            Outcome::Fail if !wide => tinted(format!("✗ {} wrong", verdict.wrong), self.theme.bad),
            Outcome::Fail => tinted(format!("✗ {} wrong in the output", verdict.wrong), self.theme.bad),
            Outcome::None => "Output".into(),
        };
        self.button(ui, text, Inspect::Output).on_hover_text("Show the buffers at the end");
    }

    fn machine_button(&mut self, ui: &mut Ui, wide: bool) {
        let trace = self.app.shown.as_ref().map(|shown| &shown.trace);
        let name = match trace {
            None => "Engine".into(),
            Some(trace) if !wide && trace.reference().is_some() => format!("GPU · wave {}", trace.machine.wave_size),
            Some(trace) => trace.machine.to_string(),
        };
        match trace.and_then(|trace| self.reference_word(trace)) {
            Some(word) => ui.menu_button((name, word, "▾"), |ui| self.machine_menu(ui)),
            None => ui.menu_button(format!("{name} ▾"), |ui| self.machine_menu(ui)),
        };
    }

    fn choice(&mut self, ui: &mut Ui, chosen: bool, label: impl Into<String>, options: Options) {
        if ui.selectable_label(chosen, label.into()).clicked() {
            self.queue(options);
        }
    }

    pub(super) fn entry_buttons(&mut self, ui: &mut Ui) {
        let options = &self.app.options;
        for entry in &self.app.entries {
            let overrides = Overrides { entry: Some(entry.clone()), ..options.overrides.clone() };
            let chosen = overrides == options.overrides;
            if ui.add(egui::Button::new(format!("Run {entry}")).selected(chosen)).clicked() {
                self.queue(Options { overrides, ..options.clone() });
            }
        }
    }

    fn machine_menu(&mut self, ui: &mut Ui) {
        let (options, machine) = (&self.app.options, self.app.shown.as_ref().map(|shown| &shown.trace.machine));
        let simulated = machine.filter(|machine| machine.engine == lanescope_core::trace::EngineKind::Sim);
        let on_gpu = Options {
            engine: EngineChoice::Gpu,
            wave_size: None,
            live_lanes: None,
            lane_order: None,
            schedule: None,
            ..options.clone()
        };
        if let Some(shown) = &self.app.shown {
            self.explain_reference(ui, &shown.trace);
        }
        self.choice(ui, machine.is_some() && simulated.is_none(), "Capture on the GPU", on_gpu);
        ui.separator();
        for size in WAVE_SIZES {
            let options =
                Options { engine: EngineChoice::Sim, wave_size: Some(size), live_lanes: None, ..options.clone() };
            let chosen = simulated.is_some_and(|machine| machine.wave_size == size);
            let possible = self.app.shown.as_ref().is_none_or(|shown| shown.check_wave_size(size).is_ok());
            ui.add_enabled_ui(possible, |ui| self.choice(ui, chosen, format!("Simulate wave {size}"), options));
        }
        ui.separator();
        let base = Options {
            engine: EngineChoice::Sim,
            wave_size: machine.map(|machine| machine.wave_size),
            ..options.clone()
        };
        for schedule in [Schedule::Forward, Schedule::Reverse, Schedule::Random(1)] {
            let chosen = simulated.is_some() && options.schedule.unwrap_or_default() == schedule;
            self.choice(
                ui,
                chosen,
                format!("Schedule: {schedule}"),
                Options { schedule: Some(schedule), ..base.clone() },
            );
        }
        let (interleaved, short) = (options.lane_order == Some(LaneOrder::Interleaved), options.live_lanes.is_some());
        self.choice(
            ui,
            interleaved,
            "Interleaved lanes",
            Options { lane_order: (!interleaved).then_some(LaneOrder::Interleaved), ..base.clone() },
        );
        self.choice(
            ui,
            short,
            "Short waves",
            Options { live_lanes: base.wave_size.filter(|_| !short).map(|size| size / 2), ..base },
        );
        self.entry_buttons(ui);
    }

    fn workgroup_menu(&mut self, ui: &mut Ui, shown: &Shown) {
        const LISTED: u32 = 12;
        let Some(step) = shown.step() else { return };
        let (pass, mut chosen) = (&shown.trace.passes[step.wave.pass], None);
        let config =
            egui::containers::menu::MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        egui::containers::menu::MenuButton::new(format!("Workgroup {} ▾", pass.workgroup_name(step.wave.workgroup)))
            .config(config)
            .ui(ui, |ui| {
                for index in 0..pass.workgroup_count().min(LISTED) {
                    if ui
                        .selectable_label(
                            index == step.wave.workgroup,
                            format!("Workgroup {}", pass.workgroup_name(index)),
                        )
                        .clicked()
                    {
                        chosen = Some(index);
                    }
                }
                if pass.workgroup_count() > LISTED {
                    let typed = self.field(
                        ui,
                        "Workgroup number",
                        "",
                        &format!("0 to {}, or x,y,z", pass.workgroup_count() - 1),
                        170.0,
                    );
                    let index = |text: &str| {
                        let index = text.parse().ok().or_else(|| text.parse::<Recorded>().ok()?.of(pass).next());
                        index.filter(|index| *index < pass.workgroup_count())
                    };
                    if let Some(typed) = typed {
                        chosen = chosen.or(index(typed.trim()));
                        if chosen.is_none() {
                            let [x, y, z] = pass.workgroups;
                            let notice =
                                format!("There is no workgroup `{typed}`: the pass has {x}×{y}×{z}, counted from 0.");
                            self.queue(Show::Notice(Some(notice)));
                            ui.close();
                        }
                    }
                }
                if chosen.is_some() {
                    ui.close();
                }
            });
        let Some(index) = chosen else { return };
        match shown
            .trace
            .find(&lanescope_core::trace::Moment { workgroup: index, ..shown.trace.moment(&step, step.active) })
        {
            Some(step) => self.queue(Move::To(step)),
            None => self.queue(Options { recorded: Recorded::Indices(index..index + 1), ..self.app.options.clone() }),
        }
    }
}
