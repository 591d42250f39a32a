//! Notes what would make the user's own module unsafe to run. Every thread does so, also where it records no steps.

use rspirv::spirv::{Op, Word};

use super::{Builder, Variant};
use crate::control::{BUFFER_OVERRUN, PRIVATE_OVERRUN, SHARED_OVERRUN, STRAY_SHUFFLE};
use lanescope_core::kernel::{BindingKind, Space, VariableId};

/// Each is a word of the control buffer, which a thread keeps in a variable of its own until it ends.
const HAZARDS: [u32; 4] = [PRIVATE_OVERRUN, SHARED_OVERRUN, BUFFER_OVERRUN, STRAY_SHUFFLE];

fn variable_name(hazard: u32) -> String {
    format!("hazard {hazard}")
}

impl Builder<'_> {
    pub(super) fn start_hazards(&mut self) {
        let zero = self.out.uint(0);
        for hazard in HAZARDS {
            self.set(&variable_name(hazard), zero);
        }
    }

    fn note_unless(&mut self, safe: Word, hazard: u32, value: u32) {
        if self.variant == Variant::Plain {
            return;
        }
        let before = self.get(&variable_name(hazard));
        let value = self.out.uint(value);
        let after = self.out.number(Op::Select, &[safe, before, value]);
        self.set(&variable_name(hazard), after);
    }

    pub(super) fn note_overrun_unless(&mut self, inside: Word, variable: VariableId) {
        let mut push_constants =
            self.kernel.bindings.iter().filter(|binding| binding.kind == BindingKind::PushConstants);
        let is_pushed = push_constants.any(|binding| binding.variables.contains(&variable));
        let hazard = match self.kernel.debug_info.variables[variable].space {
            Space::Buffer if !is_pushed => BUFFER_OVERRUN,
            Space::Shared => SHARED_OVERRUN,
            Space::Buffer | Space::Local => PRIVATE_OVERRUN,
        };
        self.note_unless(inside, hazard, variable.0 + 1);
    }

    pub(super) fn note_stray_shuffle_unless(&mut self, inside: Word) {
        self.note_unless(inside, STRAY_SHUFFLE, 1);
    }

    pub(super) fn report_hazards(&mut self) {
        let zero = self.out.uint(0);
        for hazard in HAZARDS {
            let value = self.get(&variable_name(hazard));
            let met = self.out.test(Op::INotEqual, &[value, zero]);
            self.when(met, |builder| builder.write_control(None, hazard, value));
        }
    }
}
