//! Decides whether a device can run the user's own module, and makes a pipeline of it.
//!
//! WGSL goes to wgpu as text. SPIR-V goes to the driver word for word, but for two things that wgpu cannot pass
//! beside it: the values of specialization constants, and binding numbers that collide or lie too far apart.

mod obstacles;
mod patch;

use std::collections::{HashMap, HashSet};

use rspirv::spirv::Word;

use super::protocol::{Code, Pipeline, Slot};
use super::{Capabilities, GpuPath};
use lanescope_core::kernel::{Binding, BindingKind, Descriptor, Kernel, Original, SpirVModule, VariableId, WgslModule};
use lanescope_core::scenario::Dispatch;
use lanescope_core::scenario::ResourceId;

pub struct Untouched {
    pub pipeline: Pipeline,
    /// What goes into each slot of the pipeline.
    pub contents: Vec<SlotContents>,
    pub push_constants: Option<VariableId>,
}

#[derive(Clone, Copy)]
pub struct SlotContents {
    /// `None` for a slot that the kernel never touches, which gets zeros.
    pub variable: Option<VariableId>,
    /// The fewest bytes that can be bound.
    pub least_bytes: u64,
}

impl SlotContents {
    pub fn buffer(self, dispatch: &Dispatch) -> Option<ResourceId> {
        dispatch.pass().buffer(self.variable?)
    }

    /// How much is bound. Vulkan binds whole words.
    pub fn bytes(self, dispatch: &Dispatch) -> u64 {
        let given = self.buffer(dispatch).map_or(0, |buffer| dispatch.contents[buffer.index()].len() as u64);
        given.max(self.least_bytes).max(1).next_multiple_of(4)
    }
}

impl Untouched {
    /// The error says why the device cannot run the module, in words that follow "since".
    pub fn new(kernel: &Kernel, device: &Capabilities, path: GpuPath) -> Result<Self, String> {
        obstacles::check_waves(kernel, device)?;
        let untouched = match &kernel.original {
            Original::Unusable(reason) => return Err(reason.clone()),
            Original::Wgsl(module) => Self::of_wgsl(kernel, module),
            Original::SpirV(module) => {
                obstacles::check_support(kernel, module, device, path)?;
                Self::of_spirv(kernel, module, device)
            }
        };
        untouched.check_limits(device)?;
        Ok(untouched)
    }

    fn without_bindings(kernel: &Kernel, code: Code, entry: &str) -> Self {
        let workgroup_size = kernel.debug_info.workgroup_size;
        let pipeline =
            Pipeline { code, entry: entry.into(), workgroup_size, slots: Vec::new(), push_constant_bytes: 0 };
        Self { pipeline, contents: Vec::new(), push_constants: None }
    }

    fn bind(&mut self, descriptor: Option<Descriptor>, kind: BindingKind, contents: SlotContents) {
        match descriptor {
            Some(descriptor) if kind != BindingKind::PushConstants => {
                self.pipeline.slots.push(Slot { descriptor, kind });
                self.contents.push(contents);
            }
            _ => {
                self.pipeline.push_constant_bytes = contents.least_bytes.next_multiple_of(4) as u32;
                self.push_constants = contents.variable;
            }
        }
    }

    fn of_wgsl(kernel: &Kernel, module: &WgslModule) -> Self {
        let overrides = module.overrides.iter().map(|(name, value)| (name.clone(), value.to_bits())).collect();
        let mut untouched =
            Self::without_bindings(kernel, Code::Wgsl { text: module.text.clone(), overrides }, &module.entry);
        for declared in &module.bindings {
            let used = kernel.bindings.iter().find(|binding| binding.descriptor == declared.descriptor);
            let variable = used.and_then(|binding| binding.variables.first().copied());
            untouched.bind(
                declared.descriptor,
                declared.kind,
                SlotContents { variable, least_bytes: declared.least_bytes },
            );
        }
        untouched
    }

    fn of_spirv(kernel: &Kernel, module: &SpirVModule, device: &Capabilities) -> Self {
        let mut untouched = Self::without_bindings(kernel, Code::SpirV(Vec::new()), &module.entry);
        let gaps = gaps(kernel, device);
        let mut renumbered: HashMap<Word, Descriptor> = HashMap::new();
        for binding in &kernel.bindings {
            let mut descriptor = binding.descriptor;
            if gaps.is_none() && binding.kind != BindingKind::PushConstants {
                let next = Descriptor { set: 0, binding: untouched.contents.len() as u32 };
                renumbered.extend(binding.ids.iter().map(|&id| (id, next)));
                descriptor = Some(next);
            }
            let kind = if binding.kind == BindingKind::ReadOnlyStorage { BindingKind::Storage } else { binding.kind };
            untouched.bind(descriptor, kind, contents_of(kernel, binding));
        }
        for descriptor in gaps.into_iter().flatten() {
            untouched.bind(Some(descriptor), BindingKind::Storage, SlotContents { variable: None, least_bytes: 0 });
        }
        untouched.pipeline.code = Code::SpirV(patch::patched(&module.words, &renumbered, &kernel.specialization));
        untouched
    }
}

fn contents_of(kernel: &Kernel, binding: &Binding) -> SlotContents {
    let sizes = binding.variables.iter().map(|&variable| kernel.debug_info.variables[variable].layout.size());
    let size = sizes.max().unwrap_or(0);
    // A device may read a uniform buffer 16 bytes at a time.
    let least_bytes = if binding.kind == BindingKind::Uniform { size.next_multiple_of(16) } else { size };
    SlotContents { variable: binding.variables.first().copied(), least_bytes }
}

/// wgpu numbers the bindings of a set 0, 1, 2…, so a module keeps its numbers if every gap gets a buffer too.
/// `None` where it cannot keep them.
fn gaps(kernel: &Kernel, device: &Capabilities) -> Option<Vec<Descriptor>> {
    let mut taken = HashSet::new();
    let mut highest: HashMap<u32, u32> = HashMap::new();
    for descriptor in kernel.bindings.iter().filter_map(|binding| binding.descriptor) {
        if !taken.insert(descriptor) || descriptor.set >= device.binding_limits.sets {
            return None;
        }
        let last = highest.entry(descriptor.set).or_default();
        *last = descriptor.binding.max(*last);
    }
    let slots: u64 = highest.values().map(|last| u64::from(*last) + 1).sum();
    if slots > device.buffers.min(device.binding_limits.per_set).into() {
        return None;
    }
    let all = highest.into_iter().flat_map(|(set, last)| (0..last).map(move |binding| Descriptor { set, binding }));
    let mut gaps: Vec<Descriptor> = all.filter(|descriptor| !taken.contains(descriptor)).collect();
    gaps.sort_unstable();
    Some(gaps)
}
