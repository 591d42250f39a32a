//! Goes to the worst access of a line, and draws it over the banks or the cache lines.

use lanescope_core::analysis::cost::WorstAccess;
use lanescope_core::figure::View;
use lanescope_core::run::{EngineChoice, Options, Recorded};
use lanescope_core::trace::EngineKind;

use crate::app::App;
use crate::app::jobs::Goal;

impl App {
    /// If the trace lacks the access, this first makes a simulated run that has it.
    pub(super) fn choose_access(&mut self, access: WorstAccess) {
        if self.draw_access(access) {
            return;
        }
        let Some(shown) = &self.shown else { return };
        if self.is_stale {
            return self
                .tell("That access is in a workgroup that is not recorded, and the counts are of an earlier run.");
        }
        let was_captured = shown.trace.machine.engine == EngineKind::Gpu;
        let workgroup = access.moment.workgroup;
        let options = Options {
            engine: EngineChoice::Sim,
            wave_size: Some(shown.trace.machine.wave_size),
            recorded: Recorded::Indices(workgroup..workgroup + 1),
            ..self.options.clone()
        };
        self.rerun_with(options, Goal::Access(access));
        if was_captured {
            self.tell("The capture does not have that access, so this is the simulated run that was counted.");
        }
    }

    /// Returns whether the trace has the access.
    pub(super) fn draw_access(&mut self, access: WorstAccess) -> bool {
        let Some(shown) = &mut self.shown else { return false };
        let Some(step) = access.find_in(&shown.trace) else { return false };
        shown.selection = None;
        self.view_options.memory.forget_places();
        self.view_options.memory.shows_banks = true;
        self.show_view(View::Memory);
        self.go_to(step);
        true
    }
}
