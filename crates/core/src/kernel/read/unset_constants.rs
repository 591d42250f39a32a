//! Asks by name for the specialization constants that a kernel cannot do without.
//!
//! GLSL wants a default for every constant, so authors write 0 for one that the host always sets. Left at that, it
//! makes an array of no elements, a workgroup of no threads, or a division by zero.

use std::collections::{BTreeSet, HashSet};

use rspirv::dr::Instruction;
use rspirv::spirv::{Decoration, Op, Word};

use super::operands::Operands;
use super::reader::Reader;
use crate::base::error::Error;
use crate::kernel::{ConstantValue, DeclaredConstant};

/// The threads of a workgroup whose size is left wholly to the host.
const USUAL_THREADS: u64 = 64;

impl Reader<'_> {
    /// The error for a `problem` with the constants `ids`, if they come from specialization constants.
    ///
    /// It names those that were given no value. If there are none, it names those whose values must be wrong.
    pub(super) fn blame_constants(&self, problem: &str, ids: &[Word]) -> Option<Error> {
        let sources = self.specialization_sources(ids);
        if sources.is_empty() {
            return None;
        }
        let unset = self.unset_among(&sources);
        let Some(first) = unset.first() else {
            let error = Error::new(format!("{problem}, with what was given to {}", names(&sources)));
            return Some(error.help("give another value"));
        };

        let help = format!("give it with --constant {}=VALUE, or under \"constants\" in a scenario", first.name);
        Some(Error::new(format!("{problem}, since {}", describe_unset(&unset))).help(help))
    }

    /// Adds a remark if a constant's operation divides by a zero that comes from a constant with no value.
    ///
    /// That is no error, since the kernel may never use the quotient.
    pub(super) fn remark_on_zero_divisor(&mut self, instruction: &Instruction) {
        if matches!(instruction.op(), Op::UDiv | Op::SDiv | Op::UMod | Op::SMod | Op::SRem)
            && let Some(divisor) = instruction.optional_id(1)
            && self.constant_u32(divisor).is_ok_and(|value| value == 0)
        {
            let unset = self.unset_among(&self.specialization_sources(&[divisor]));
            if unset.is_empty() {
                return;
            }
            let cause = describe_unset(&unset);
            let remark = format!("a constant is divided by zero, since {cause}; give it with --constant");
            if !self.remarks.contains(&remark) {
                self.remarks.push(remark);
            }
        }
    }

    /// Finds better values for the workgroup's size, which the constants `ids` give as one vector or as three scalars.
    ///
    /// GLSL's `local_size_x_id` has the default 1, which no host leaves it at. A named constant with the same id most
    /// often has the size that is meant.
    pub(super) fn suggest_workgroup_size(&mut self, ids: &[Word]) {
        let axes = match *ids {
            [vector] => self.module.find_definition(vector).map(|parts| parts.ids_from(0)).unwrap_or_default(),
            _ => ids.to_vec(),
        };
        let mut is_single_thread = self.debug_info.threads() == 1;
        for (id, size) in axes.into_iter().zip(self.debug_info.workgroup_size) {
            let Some(spec_id) = self.module.decorated_number(id, Decoration::SpecId) else { continue };
            let unset = self.unset_among(&self.specialization_sources(&[id]));
            let Some(declared) = unset.first() else { continue };
            let is_named = declared.name != spec_id.to_string();
            let value = match declared.default {
                Some(default) if is_named && default.bits > 0 => default.bits,
                _ if is_single_thread => USUAL_THREADS,
                _ => continue,
            };
            if value != u64::from(size) {
                self.suggested_constants.push(ConstantValue { key: declared.name.clone(), text: value.to_string() });
                is_single_thread = false;
            }
        }
    }

    /// The specialization constants that some constants are computed from, in the order of their ids.
    fn specialization_sources(&self, ids: &[Word]) -> Vec<&DeclaredConstant> {
        let mut spec_ids = BTreeSet::new();
        let mut seen = HashSet::new();
        let mut pending = ids.to_vec();
        while let Some(id) = pending.pop() {
            if seen.insert(id)
                && let Some(definition) = self.module.find_definition(id)
            {
                spec_ids.extend(self.module.decorated_number(id, Decoration::SpecId));
                pending.extend(definition.ids_from(0));
            }
        }
        self.declared_constants.iter().filter(|declared| declared.id.is_some_and(|id| spec_ids.contains(&id))).collect()
    }

    /// Those of some constants that were given no value. If any of them all is zero, only zeros count.
    fn unset_among<'c>(&self, constants: &[&'c DeclaredConstant]) -> Vec<&'c DeclaredConstant> {
        let is_zero = |declared: &&DeclaredConstant| declared.default.is_some_and(|default| default.bits == 0);
        let mut unset = constants.to_vec();
        unset.retain(|declared| self.spec_constants.iter().all(|given| Some(given.id) != declared.id));
        let is_given_zero = |declared: &&DeclaredConstant| {
            self.spec_constants.iter().any(|given| Some(given.id) == declared.id && given.value.bits == 0)
        };
        if constants.iter().any(is_given_zero) || unset.iter().any(is_zero) {
            unset.retain(is_zero);
        }
        unset
    }
}

fn describe_unset(unset: &[&DeclaredConstant]) -> String {
    match unset {
        [_] => format!("the specialization constant {} was given no value", names(unset)),
        _ => format!("the specialization constants {} were given no values", names(unset)),
    }
}

fn names(constants: &[&DeclaredConstant]) -> String {
    let quoted: Vec<String> = constants.iter().map(|declared| format!("`{}`", declared.name)).collect();
    quoted.join(", ")
}
