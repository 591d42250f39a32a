//! Reports what would make the user's own module unsafe to run: see [`crate::control::Hazards`].
//!
//! Every thread does this, even in a workgroup that is not recorded. A thread keeps each hazard in a private variable,
//! which it updates without a branch, and writes it to the control buffer only when it ends.

use lanescope_core::kernel::{BindingKind, Space, VariableId};
use rspirv::spirv::{Op, Word};

use super::bindings::BufferIndex;
use super::builder::Builder;
use super::generated::Private;
use crate::control::{BUFFER_OVERRUN, PRIVATE_OVERRUN, SHARED_OVERRUN, STRAY_SHUFFLE};

/// The words of the control buffer that report hazards.
const HAZARD_WORDS: [u32; 4] = [PRIVATE_OVERRUN, SHARED_OVERRUN, BUFFER_OVERRUN, STRAY_SHUFFLE];

impl Builder<'_> {
    pub fn clear_hazards(&mut self) {
        let zero = self.asm.uint_constant(0);
        for control_word in HAZARD_WORDS {
            self.store_private(Private::Hazard { control_word }, zero);
        }
    }

    /// Flags an out-of-bounds access to a variable, unless the condition `in_bounds` holds.
    pub fn flag_overrun_unless(&mut self, in_bounds: Word, variable: VariableId) {
        let control_word = match self.kernel.debug_info.variables[variable].space {
            Space::Local => PRIVATE_OVERRUN,
            Space::Shared => SHARED_OVERRUN,
            Space::Buffer => match self.kernel.binding_kind(variable) {
                // Robust buffer access does not cover these.
                Some(BindingKind::PushConstants | BindingKind::Addressed(_)) => PRIVATE_OVERRUN,
                _ => BUFFER_OVERRUN,
            },
        };
        self.flag_unless(in_bounds, control_word, variable.index() as u32 + 1);
    }

    /// Flags a shuffle from a lane outside the wave, unless the condition `in_wave` holds.
    pub fn flag_stray_shuffle_unless(&mut self, in_wave: Word) {
        self.flag_unless(in_wave, STRAY_SHUFFLE, 1);
    }

    fn flag_unless(&mut self, is_safe: Word, control_word: u32, flag: u32) {
        if !self.variant.is_instrumented() {
            return;
        }
        let hazard = Private::Hazard { control_word };
        let old_flag = self.load_private(hazard);
        let flag = self.asm.uint_constant(flag);
        let new_flag = self.asm.uint_op(Op::Select, &[is_safe, old_flag, flag]);
        self.store_private(hazard, new_flag);
    }

    /// Writes the hazards that this thread met to the control buffer. If several threads write one word, any may win.
    pub fn report_hazards(&mut self) {
        let zero = self.asm.uint_constant(0);
        for control_word in HAZARD_WORDS {
            let flag = self.load_private(Private::Hazard { control_word });
            let is_set = self.asm.bool_op(Op::INotEqual, &[flag, zero]);
            self.if_then(is_set, |builder| builder.write_control(BufferIndex::Constant(control_word), flag));
        }
    }
}
