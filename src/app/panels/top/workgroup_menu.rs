//! The menu that goes to the same place in another workgroup.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{PopupCloseBehavior, Ui};
use lanescope_core::run::{Options, Recorded};
use lanescope_core::scenario::Pass;
use lanescope_core::trace::{Moment, Step, Trace};

use crate::app::action::{Move, Show};
use crate::app::panels::{Panels, TextField};
use crate::app::shown::Shown;

/// The menu lists this many workgroups. It has a field for the others.
const MAX_LISTED: u32 = 12;

impl Panels<'_> {
    pub(super) fn workgroup_button(&mut self, ui: &mut Ui, shown: &Shown) {
        let Some(step) = shown.step() else { return };
        let pass = &shown.trace.passes[step.wave.pass];
        if pass.workgroup_count() == 1 {
            return;
        }
        let label = format!("Workgroup {} ▾", pass.workgroup_name(step.wave.workgroup));
        // By default a click in the field would close the menu.
        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        MenuButton::new(label).config(config).ui(ui, |ui| {
            if let Some(workgroup) = self.workgroup_menu(ui, pass, step.wave.workgroup) {
                ui.close();
                self.go_to_workgroup(&shown.trace, &step, workgroup);
            }
        });
    }

    /// Returns the index of the workgroup that the user chooses.
    fn workgroup_menu(&mut self, ui: &mut Ui, pass: &Pass, current: u32) -> Option<u32> {
        let count = pass.workgroup_count();
        let mut clicked = None;
        for index in 0..count.min(MAX_LISTED) {
            if ui.selectable_label(index == current, format!("Workgroup {}", pass.workgroup_name(index))).clicked() {
                clicked = Some(index);
            }
        }
        if count <= MAX_LISTED {
            return clicked;
        }

        let hint = format!("0 to {}, or x,y,z", count - 1);
        let Some(typed) = self.text_field(ui, TextField::new("Workgroup number", "").hint(&hint)) else {
            return clicked;
        };
        let chosen = clicked.or(parse_workgroup(typed.trim(), pass));
        if chosen.is_none() {
            let [x, y, z] = pass.workgroups;
            let notice = format!("There is no workgroup `{typed}`: the pass has {x}×{y}×{z}, counted from 0.");
            self.queue(Show::Notice(Some(notice)));
            ui.close();
        }
        chosen
    }

    /// If the trace lacks the step in that workgroup, the kernel is run again to record it.
    fn go_to_workgroup(&mut self, trace: &Trace, step: &Step, workgroup: u32) {
        let same_place = Moment { workgroup, ..trace.moment(step, step.active) };
        if let Some(found) = trace.find_step(&same_place) {
            self.queue(Move::To(found));
        } else {
            let recorded = Recorded::Indices(workgroup..workgroup + 1);
            self.queue(Options { recorded, ..self.app.options.clone() });
        }
    }
}

/// Reads an index, such as `40`, or coordinates, such as `4,3,0`. It returns `None` if the pass has no such workgroup.
fn parse_workgroup(text: &str, pass: &Pass) -> Option<u32> {
    let index = match text.parse() {
        Ok(index) => index,
        Err(_) => text.parse::<Recorded>().ok()?.in_pass(pass).next()?,
    };
    (index < pass.workgroup_count()).then_some(index)
}
