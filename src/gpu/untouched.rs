//! Decides whether a device can run the user's own module, and makes a pipeline of it.
//!
//! WGSL goes to wgpu as text. SPIR-V goes to the driver word for word, but for two things that wgpu cannot pass
//! beside it: the values of specialization constants, and binding numbers that collide or lie too far apart.

use std::collections::{HashMap, HashSet};

use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, Word};

use super::control::Hazards;
use super::protocol::{Code, Pipeline, Slot};
use super::{Abilities, Feature, Path};
use crate::engine::Work;
use crate::kernel::{
    Binding, BindingKind, Descriptor, Group, Kernel, Operation, Original, Shuffle, Space, SpirVModule, VariableId,
    WaveOp, WgslModule,
};
use crate::scalar::{Number, ScalarKind};
use crate::scenario::BufferId;

const HEADER_WORDS: usize = 5;

pub struct Untouched {
    pub pipeline: Pipeline,
    /// What goes into each slot of the pipeline.
    pub sources: Vec<Source>,
    pub push_constants: Option<VariableId>,
}

#[derive(Clone, Copy)]
pub struct Source {
    /// `None` for a slot that the kernel never touches, which gets zeros.
    pub variable: Option<VariableId>,
    /// The fewest bytes that can be bound.
    pub least_bytes: u64,
}

impl Source {
    pub fn buffer(self, work: &Work) -> Option<BufferId> {
        work.pass().buffer(self.variable?)
    }

    /// How much is bound. Vulkan binds whole words.
    pub fn bytes(self, work: &Work) -> u64 {
        let given = self.buffer(work).map_or(0, |buffer| work.contents[buffer.index()].len() as u64);
        given.max(self.least_bytes).max(1).next_multiple_of(4)
    }
}

fn operations(kernel: &Kernel) -> impl Iterator<Item = &Operation> {
    let blocks = kernel.functions.iter().flat_map(|function| &function.blocks);
    blocks.flat_map(|block| &block.instructions).map(|instruction| &instruction.operation)
}

fn uses_waves(kernel: &Kernel) -> bool {
    use BuiltIn::{GlobalInvocationId, LocalInvocationId, LocalInvocationIndex, NumWorkgroups, WorkgroupId};
    operations(kernel).any(|operation| match operation {
        Operation::BuiltIn(NumWorkgroups | WorkgroupId | LocalInvocationId | GlobalInvocationId) => false,
        Operation::BuiltIn(LocalInvocationIndex) => false,
        Operation::BuiltIn(_) | Operation::Wave { .. } => true,
        _ => false,
    })
}

impl Untouched {
    /// The error says why the device cannot run the module, in words that follow "since".
    pub fn new(kernel: &Kernel, device: &Abilities, path: Path) -> Result<Self, String> {
        let [_, height, depth] = kernel.outline.workgroup_size;
        if device.is_old_lavapipe() && height * depth > 1 && uses_waves(kernel) {
            return Err("this version of lavapipe forms wrong waves in a workgroup of several dimensions".into());
        }
        let untouched = match &kernel.original {
            Original::Unfit(reason) => return Err(reason.clone()),
            Original::Wgsl(module) => Self::of_wgsl(kernel, module),
            Original::SpirV(module) => {
                check_support(kernel, module, device, path)?;
                Self::of_spirv(kernel, module, device)
            }
        };
        untouched.check_limits(device)?;
        Ok(untouched)
    }

    fn without_bindings(kernel: &Kernel, code: Code, entry: &str) -> Self {
        let workgroup_size = kernel.outline.workgroup_size;
        let pipeline =
            Pipeline { code, entry: entry.into(), workgroup_size, slots: Vec::new(), push_constant_bytes: 0 };
        Self { pipeline, sources: Vec::new(), push_constants: None }
    }

    fn bind(&mut self, descriptor: Option<Descriptor>, kind: BindingKind, source: Source) {
        match descriptor.filter(|_| kind != BindingKind::PushConstants) {
            Some(descriptor) => {
                self.pipeline.slots.push(Slot { descriptor, kind });
                self.sources.push(source);
            }
            None => {
                self.pipeline.push_constant_bytes = source.least_bytes.next_multiple_of(4) as u32;
                self.push_constants = source.variable;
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
            untouched.bind(declared.descriptor, declared.kind, Source { variable, least_bytes: declared.least_bytes });
        }
        untouched
    }

    fn of_spirv(kernel: &Kernel, module: &SpirVModule, device: &Abilities) -> Self {
        let mut untouched = Self::without_bindings(kernel, Code::SpirV(Vec::new()), &module.entry);
        let gaps = gaps(kernel, device);
        let mut renumbered: HashMap<Word, Descriptor> = HashMap::new();
        for binding in &kernel.bindings {
            let mut descriptor = binding.descriptor;
            if gaps.is_none() && binding.kind != BindingKind::PushConstants {
                let next = Descriptor { set: 0, binding: untouched.sources.len() as u32 };
                renumbered.extend(binding.ids.iter().map(|&id| (id, next)));
                descriptor = Some(next);
            }
            let kind = if binding.kind == BindingKind::ReadOnlyStorage { BindingKind::Storage } else { binding.kind };
            untouched.bind(descriptor, kind, source_of(kernel, binding));
        }
        for descriptor in gaps.into_iter().flatten() {
            untouched.bind(Some(descriptor), BindingKind::Storage, Source { variable: None, least_bytes: 0 });
        }
        untouched.pipeline.code = Code::SpirV(patched(&module.words, &renumbered, &kernel.specialization));
        untouched
    }

    fn check_limits(&self, device: &Abilities) -> Result<(), String> {
        let slots = &self.pipeline.slots;
        let uniforms = slots.iter().filter(|slot| slot.kind == BindingKind::Uniform).count() as u32;
        let limits = &device.binding_limits;
        let sets = slots.iter().map(|slot| slot.descriptor.set.saturating_add(1)).max().unwrap_or(0);
        let passed = [
            ("uniform buffers", uniforms, limits.uniforms),
            ("storage buffers", slots.len() as u32 - uniforms, device.buffers),
            ("descriptor sets", sets, limits.sets),
            ("bytes of push constants", self.pipeline.push_constant_bytes, limits.push_constant_bytes),
        ];
        match passed.into_iter().find(|(_, needed, most)| needed > most) {
            Some((what, needed, most)) => Err(format!("it has {needed} {what}, and the device takes {most}")),
            None => Ok(()),
        }
    }

    /// Why the module cannot run this pass, given what the run with probes met, and whether the kernel races.
    pub fn obstacle(&self, work: &Work, hazards: &Hazards, races: bool, device: &Abilities) -> Option<String> {
        let kernel = work.kernel();
        let name = |variable: VariableId| match kernel.outline.variables[variable].name.as_str() {
            "" => "a local array".into(),
            name => format!("`{name}`"),
        };
        if hazards.stray_shuffle && device.is_old_lavapipe() {
            return Some("this version of lavapipe can crash on a shuffle from outside the wave".into());
        }
        // wgpu keeps every index of WGSL in bounds.
        if matches!(self.pipeline.code, Code::SpirV(_)) {
            // Where a kernel races, what the probes saw it index tells little of a run without them. A GPU keeps shared
            // memory apart and at worst ends the dispatch, so there the module is tried. A CPU has no such fence.
            let shared_overrun = hazards.shared_overrun.filter(|_| !races || device.on_cpu);
            if let Some(variable) = hazards.private_overrun.or(shared_overrun) {
                let name = name(variable);
                return Some(format!("it overruns {name}, which robust buffer access does not cover"));
            }
            if let Some(variable) = hazards.buffer_overrun.filter(|_| !device.has(Feature::RobustBuffers)) {
                return Some(format!("it overruns {}, and the device has no robust buffer access", name(variable)));
            }
        }
        for (slot, source) in self.pipeline.slots.iter().zip(&self.sources) {
            let Some(buffer) = source.buffer(work) else { continue };
            let buffer_name = &work.scenario.buffers[buffer].name;
            if slot.kind == BindingKind::Uniform && source.bytes(work) > device.binding_limits.uniform_bytes {
                return Some(format!("`{buffer_name}` is larger than a uniform buffer of the device can be"));
            }
            let mut others = self.pipeline.slots.iter().zip(&self.sources);
            let written =
                others.any(|(other, its)| other.kind == BindingKind::Storage && its.buffer(work) == Some(buffer));
            if written && slot.kind != BindingKind::Storage {
                return Some(format!("wgpu does not bind `{buffer_name}` as read-only and as writable at once"));
            }
            if would_see_padding(work, buffer, source.bytes(work), hazards) {
                return Some(format!(
                    "`{buffer_name}` cannot be bound at its exact length, which the kernel depends on"
                ));
            }
        }
        None
    }
}

/// Whether the kernel could tell that a buffer's array got longer by being bound as so many bytes.
fn would_see_padding(work: &Work, buffer: BufferId, bytes: u64, hazards: &Hazards) -> bool {
    let kernel = work.kernel();
    let mut views = work.pass().bindings.iter().filter(|(_, own)| *own == buffer);
    views.any(|&(variable, _)| {
        let shape = &kernel.outline.variables[variable].shape;
        let grows = shape.tail_len(bytes as usize) != shape.tail_len(work.contents[buffer.index()].len());
        let asks_length = |operation: &Operation| matches!(operation, Operation::Length(of) if *of == variable);
        grows && (hazards.buffer_overrun.is_some() || operations(kernel).any(asks_length))
    })
}

fn source_of(kernel: &Kernel, binding: &Binding) -> Source {
    let sizes = binding.variables.iter().map(|&variable| kernel.outline.variables[variable].shape.size());
    let size = sizes.max().unwrap_or(0);
    // A device may read a uniform buffer 16 bytes at a time.
    let least_bytes = if binding.kind == BindingKind::Uniform { size.next_multiple_of(16) } else { size };
    Source { variable: binding.variables.first().copied(), least_bytes }
}

fn check_support(kernel: &Kernel, module: &SpirVModule, device: &Abilities, path: Path) -> Result<(), String> {
    let lacks = |what: &str| Err(format!("the device does not have {what}"));
    for binding in &kernel.bindings {
        if matches!(binding.kind, BindingKind::Texels | BindingKind::ReadOnlyTexels) {
            return Err("wgpu cannot bind typed buffers".into());
        }
        if binding.descriptor.is_none() && binding.kind != BindingKind::PushConstants {
            return Err("a buffer of the module has no binding".into());
        }
    }
    let minor_version = module.words[1] >> 8 & 0xff;
    if minor_version > device.spirv.minor_version {
        return lacks(&format!("SPIR-V 1.{minor_version}"));
    }
    if let Some(missing) = kernel.demands.capabilities.iter().find(|wanted| !device.takes(**wanted)) {
        let operations = match missing {
            Capability::GroupNonUniformPartitionedEXT => Feature::Partitioned,
            Capability::GroupNonUniformClustered => Feature::Clustered,
            Capability::GroupNonUniformRotateKHR => Feature::Rotate,
            _ => return Err(format!("the capability {missing:?} is not enabled on the device")),
        };
        if path == Path::Rebuilt {
            return Err(format!("`--gpu-path rebuilt` does without the device's {}", operations.name()));
        }
        return lacks(operations.name());
    }
    if let Some(missing) = module.extensions.iter().find(|wanted| !device.spirv.extensions.contains(wanted)) {
        return Err(format!("the extension {missing} is not enabled on the device"));
    }
    let variables = &kernel.outline.variables;
    let zeroes_shared = variables.iter().any(|variable| variable.space == Space::Shared && variable.usage.zeroed);
    for (needed, feature) in [(zeroes_shared, Feature::ZeroedShared), (module.size_by_id, Feature::SizeById)] {
        if needed && !device.has(feature) {
            return lacks(feature.name());
        }
    }
    let narrowest = device.wave_sizes.map_or(0, |(least, _)| least);
    for operation in operations(kernel) {
        if let Operation::Wave { op, .. } = operation
            && let WaveOp::Arithmetic(_, _, Group::Cluster(size))
            | WaveOp::Shuffle(Shuffle::Rotate { cluster: Some(size) }) = op
            && *size > narrowest
        {
            return lacks(&format!("clusters of {size} lanes"));
        }
    }
    if module.copies_logically && device.is_old_lavapipe() {
        return Err("this version of lavapipe loses the device on OpCopyLogical".into());
    }
    Ok(())
}

/// wgpu numbers the bindings of a set 0, 1, 2…, so a module keeps its numbers if every gap gets a buffer too.
/// `None` where it cannot keep them.
fn gaps(kernel: &Kernel, device: &Abilities) -> Option<Vec<Descriptor>> {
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

/// The module with new places for some variables, and with values as the defaults of specialization constants.
/// Every instruction keeps its length. The reader has checked that they are whole.
fn patched(words: &[u32], renumbered: &HashMap<Word, Descriptor>, values: &[(u32, Number)]) -> Vec<u32> {
    let mut words = words.to_vec();
    let mut specialized: HashMap<Word, Number> = HashMap::new();
    let mut rest = &mut words[HEADER_WORDS..];
    while let Some(&first) = rest.first()
        && let Some([head, operands @ ..]) = rest.split_off_mut(..(first >> 16) as usize)
    {
        match (Op::from_u32(first & 0xffff), operands) {
            (Some(Op::Decorate), [target, decoration, number]) => {
                match (Decoration::from_u32(*decoration), renumbered.get(target)) {
                    (Some(Decoration::DescriptorSet), Some(place)) => *number = place.set,
                    (Some(Decoration::Binding), Some(place)) => *number = place.binding,
                    (Some(Decoration::SpecId), _) => {
                        let given = values.iter().find(|(id, _)| id == number);
                        specialized.extend(given.map(|(_, value)| (*target, *value)));
                    }
                    _ => {}
                }
            }
            (Some(Op::SpecConstantTrue | Op::SpecConstantFalse), [_, id]) => {
                if let Some(value) = specialized.get(id) {
                    let op = if value.bits == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue };
                    *head = first & !0xffff | op as u32;
                }
            }
            (Some(Op::SpecConstant), [_, id, literal @ ..]) => {
                if let Some(value) = specialized.get(id) {
                    // A narrow signed constant fills its word with its sign.
                    let signed = value.scalar.kind == ScalarKind::Int;
                    let bits = if signed { value.to_integer() as u64 } else { value.bits };
                    for (word, half) in literal.iter_mut().zip([bits as u32, (bits >> 32) as u32]) {
                        *word = half;
                    }
                }
            }
            _ => {}
        }
    }
    words
}
