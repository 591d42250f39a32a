//! Works out the pipeline layout of the user's own module, and what is bound to each of its slots.

use std::collections::{BTreeMap, HashMap, HashSet};

use lanescope_core::kernel::{
    Binding, BindingKind, Descriptor, Kernel, SpirVModule, TextureAccess, VariableId, WgslModule,
};
use lanescope_core::scenario::{Dispatch, ResourceId};
use rspirv::spirv::Word;

use super::patch;
use crate::capabilities::Capabilities;
use crate::protocol::{Code, Override, Pipeline, Slot};

/// Vulkan binds whole words, and pushes whole words of constants.
const WORD_BYTES: u64 = size_of::<u32>() as u64;

/// A device may read a uniform buffer this many bytes at a time.
const UNIFORM_READ_BYTES: u64 = 16;

/// The user's own module, ready to be dispatched.
pub struct Untouched {
    pub pipeline: Pipeline,
    /// For each slot of the pipeline, what is bound to it.
    pub slot_contents: Vec<SlotContents>,
    /// The variable that holds the push constants, if the kernel uses any.
    pub push_constants: Option<VariableId>,
}

#[derive(Clone, Copy)]
pub struct SlotContents {
    /// It is `None` for a slot that the kernel never touches, which gets zeros.
    variable: Option<VariableId>,
    /// The fewest bytes that can be bound.
    min_bytes: u64,
}

impl SlotContents {
    fn of_binding(kernel: &Kernel, binding: &Binding) -> Self {
        let sizes = binding.variables.iter().map(|&variable| kernel.debug_info.variables[variable].layout.size());
        let mut min_bytes = sizes.max().unwrap_or(0);
        if binding.kind == BindingKind::Uniform {
            min_bytes = min_bytes.next_multiple_of(UNIFORM_READ_BYTES);
        }
        Self { variable: binding.variables.first().copied(), min_bytes }
    }

    /// The resource that a pass binds to the slot.
    pub fn resource(self, dispatch: &Dispatch) -> Option<ResourceId> {
        dispatch.pass().resource(self.variable?)
    }

    /// How much is bound in a pass, which may be more than the resource has.
    pub fn bound_bytes(self, dispatch: &Dispatch) -> u64 {
        let size = self.resource(dispatch).map_or(0, |resource| dispatch.contents[resource.index()].len() as u64);
        size.max(self.min_bytes).max(1).next_multiple_of(WORD_BYTES)
    }
}

impl Untouched {
    pub(super) fn of_wgsl(kernel: &Kernel, module: &WgslModule) -> Self {
        let mut overrides = Vec::new();
        for (key, value) in &module.overrides {
            overrides.push(Override { key: key.clone(), value_bits: value.to_bits() });
        }
        let code = Code::Wgsl { text: module.text.clone(), overrides };

        let mut untouched = Self::without_bindings(kernel, code, &module.entry);
        for declared in &module.bindings {
            let used = kernel.bindings.iter().find(|binding| binding.descriptor == declared.descriptor);
            let variable = used.and_then(|binding| binding.variables.first().copied());
            let contents = SlotContents { variable, min_bytes: declared.min_bytes };
            untouched.add_binding(declared.descriptor, declared.kind, contents);
        }
        for binding in &kernel.bindings {
            if let BindingKind::Texture(_) | BindingKind::Sampler(_) = binding.kind {
                untouched.add_binding(binding.descriptor, binding.kind, SlotContents::of_binding(kernel, binding));
            }
        }
        untouched
    }

    pub(super) fn of_spirv(kernel: &Kernel, module: &SpirVModule, device: &Capabilities) -> Self {
        let mut untouched = Self::without_bindings(kernel, Code::SpirV(Vec::new()), &module.entry);
        let gaps = gaps_to_fill(kernel, device);
        let must_renumber = gaps.is_none();

        let mut new_descriptors: HashMap<Word, Descriptor> = HashMap::new();
        let is_addressed = |binding: &&Binding| matches!(binding.kind, BindingKind::Addressed(_));
        for binding in kernel.bindings.iter().filter(|binding| !is_addressed(binding)) {
            let mut descriptor = binding.descriptor;
            if must_renumber && binding.kind != BindingKind::PushConstants {
                let next = Descriptor { set: 0, binding: untouched.pipeline.slots.len() as u32 };
                new_descriptors.extend(binding.ids.iter().map(|&id| (id, next)));
                descriptor = Some(next);
            }
            untouched.add_binding(descriptor, for_passthrough(binding.kind), SlotContents::of_binding(kernel, binding));
        }
        for gap in gaps.unwrap_or_default() {
            untouched.add_binding(Some(gap), BindingKind::Storage, SlotContents { variable: None, min_bytes: 0 });
        }
        // The module has no slot for these, but wgpu puts barriers only around what is bound.
        for binding in kernel.bindings.iter().filter(is_addressed) {
            let next = untouched.pipeline.slots.iter().filter(|slot| slot.descriptor.set == 0).count() as u32;
            let contents = SlotContents::of_binding(kernel, binding);
            untouched.add_binding(Some(Descriptor { set: 0, binding: next }), binding.kind, contents);
        }

        untouched.pipeline.code = Code::SpirV(patch::patched(&module.words, &new_descriptors, &kernel.spec_constants));
        untouched
    }

    fn without_bindings(kernel: &Kernel, code: Code, entry: &str) -> Self {
        let pipeline = Pipeline {
            code,
            entry: entry.into(),
            workgroup_size: kernel.debug_info.workgroup_size,
            slots: Vec::new(),
            push_constant_bytes: 0,
        };
        Self { pipeline, slot_contents: Vec::new(), push_constants: None }
    }

    /// Adds a slot for a resource, or else sets the push constants.
    fn add_binding(&mut self, descriptor: Option<Descriptor>, kind: BindingKind, contents: SlotContents) {
        if let Some(descriptor) = descriptor
            && kind != BindingKind::PushConstants
        {
            self.pipeline.slots.push(Slot { descriptor, kind });
            self.slot_contents.push(contents);
        } else {
            self.pipeline.push_constant_bytes = contents.min_bytes.next_multiple_of(WORD_BYTES) as u32;
            self.push_constants = contents.variable;
        }
    }
}

/// Vulkan has one type of descriptor for all storage buffers, and one for all storage images. Each is bound as the
/// kind that wgpu has the fewest rules for.
fn for_passthrough(kind: BindingKind) -> BindingKind {
    match kind {
        BindingKind::ReadOnlyStorage => BindingKind::Storage,
        BindingKind::Texture(mut texture) if texture.access != TextureAccess::Sampled => {
            texture.access = TextureAccess::Write;
            BindingKind::Texture(texture)
        }
        kind => kind,
    }
}

/// The descriptors that need a dummy buffer for a module to keep its binding numbers, in order.
///
/// wgpu numbers the bindings of a set 0, 1, 2 and so on, whatever it is told. A module with the bindings 0 and 3
/// therefore needs buffers at 1 and 2 as well. The result is `None` if two bindings collide, or if the device has too
/// few sets or bindings for that.
fn gaps_to_fill(kernel: &Kernel, device: &Capabilities) -> Option<Vec<Descriptor>> {
    let mut taken = HashSet::new();
    let mut last_binding_by_set: BTreeMap<u32, u32> = BTreeMap::new();
    for descriptor in kernel.bindings.iter().filter_map(|binding| binding.descriptor) {
        let collides = !taken.insert(descriptor);
        if collides || descriptor.set >= device.binding_limits.sets {
            return None;
        }
        let last = last_binding_by_set.entry(descriptor.set).or_default();
        *last = descriptor.binding.max(*last);
    }

    let slot_count: u64 = last_binding_by_set.values().map(|&last| u64::from(last) + 1).sum();
    if slot_count > u64::from(device.max_buffers.min(device.binding_limits.bindings_per_set)) {
        return None;
    }

    let mut gaps = Vec::new();
    for (set, last) in last_binding_by_set {
        let descriptors = (0..last).map(|binding| Descriptor { set, binding });
        gaps.extend(descriptors.filter(|descriptor| !taken.contains(descriptor)));
    }
    Some(gaps)
}
