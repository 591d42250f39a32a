//! Gives a kernel that was read from DXC's first draft of a module the finished module as its original.
//!
//! The draft has every variable and call of the source, but no device takes it: it keeps resources in variables, and
//! declares capabilities that it may not need. DXC *legalizes* it, by inlining all calls and removing most variables.

use std::collections::HashMap;

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op, Word};

use super::module::Module;
use super::{find_entry_point, original_module};
use crate::base::error::Result;
use crate::kernel::Kernel;

/// What tells a resource from all others, in both modules. Its id does not, since legalizing renumbers them.
#[derive(PartialEq, Eq, Hash)]
struct ResourceKey<'m> {
    name: Option<&'m str>,
    set: Option<u32>,
    binding: Option<u32>,
}

impl<'m> ResourceKey<'m> {
    fn of(module: &'m Module, id: Word) -> Self {
        Self {
            name: module.name(id),
            set: module.decorated_number(id, Decoration::DescriptorSet),
            binding: module.decorated_number(id, Decoration::Binding),
        }
    }
}

/// `kernel` was read from `draft_words`, and `legalized_words` were compiled from the same source.
pub fn adopt_legalized(kernel: &mut Kernel, draft_words: &[u32], legalized_words: &[u32]) -> Result<()> {
    let draft = Module::parse(draft_words)?;
    let legalized = Module::parse(legalized_words)?;
    kernel.original = original_module(&legalized, legalized_words, &find_entry_point(&legalized, None)?)?;

    kernel.requirements.capabilities.clear();
    for instruction in legalized.globals(Op::Capability) {
        if let Some(&Operand::Capability(capability)) = instruction.operands.first() {
            kernel.requirements.capabilities.push(capability);
        }
    }

    let mut new_ids = HashMap::new();
    for id in legalized.globals(Op::Variable).filter_map(|variable| variable.result_id) {
        new_ids.insert(ResourceKey::of(&legalized, id), id);
    }
    for binding in &mut kernel.bindings {
        binding.ids = binding.ids.iter().filter_map(|&id| new_ids.get(&ResourceKey::of(&draft, id))).copied().collect();
    }
    kernel.bindings.retain(|binding| !binding.ids.is_empty() || !binding.variables.is_empty());
    Ok(())
}
