//! Zeroes the shared memory that the kernel expects to start as zeros, as all of it does in WGSL.

use lanescope_core::kernel::{Barrier, MemoryOrder, Scope, Space};
use lanescope_core::values::layout::{Layout, List};
use rspirv::spirv::BuiltIn;

use super::builder::Builder;
use super::memory::AccessChain;

/// The threads that run the code which zeroes a part of a variable.
#[derive(Clone, Copy)]
enum Writers {
    /// All threads of the workgroup run it, so they can divide an array among themselves.
    Workgroup,
    /// The part is inside an array element that one thread has to itself.
    OneThread,
}

impl Builder<'_> {
    /// Writes the zeros, and then a barrier that makes them visible to the whole workgroup.
    pub fn zero_shared_memory(&mut self) {
        let debug_info = &self.kernel.debug_info;
        let mut needs_barrier = false;
        for (variable, declared) in debug_info.variables() {
            if declared.space == Space::Shared && debug_info.starts_as_zeros(variable) {
                let whole = AccessChain { variable, indices: Vec::new() };
                self.zero_part(&whole, &declared.layout, Writers::Workgroup);
                needs_barrier = true;
            }
        }

        if needs_barrier {
            let ordering = MemoryOrder {
                scope: Scope::Workgroup,
                acquire: true,
                release: true,
                shared: true,
                ..MemoryOrder::NONE
            };
            self.barrier(Barrier { waits_for: Some(Scope::Workgroup), ordering });
        }
    }

    fn zero_part(&mut self, chain: &AccessChain, layout: &Layout, writers: Writers) {
        match layout {
            Layout::List(array) if layout.as_components().is_none() => self.zero_array(chain, array, writers),
            Layout::Struct { fields, .. } => {
                for (index, field) in fields.iter().enumerate() {
                    let field_chain = chain.extended(self.asm.uint_constant(index as u32));
                    self.zero_part(&field_chain, &field.layout, writers);
                }
            }
            _ => {
                let zero = self.zero_constant(layout);
                self.store_to(chain, layout, zero);
            }
        }
    }

    /// With a workgroup of 64 as the writers, thread 5 zeroes the elements 5, 69, 133 and so on.
    fn zero_array(&mut self, chain: &AccessChain, array: &List, writers: Writers) {
        let start = match writers {
            Writers::Workgroup => self.device_built_in(BuiltIn::LocalInvocationIndex),
            Writers::OneThread => self.asm.uint_constant(0),
        };
        let step = match writers {
            Writers::Workgroup => self.kernel.debug_info.threads(),
            Writers::OneThread => 1,
        };
        let end = self.asm.uint_constant(array.len.unwrap_or(0));
        self.for_loop(start, end, step, |builder, index| {
            builder.zero_part(&chain.extended(index), &array.element, Writers::OneThread);
        });
    }
}
