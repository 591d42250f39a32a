//! Pairs the bindings of a recorded module with those of its source.
//!
//! Their numbers need not agree. wgpu numbers the bindings of each set 0, 1, 2 and so on, and HLSL's compilers shift
//! registers as they are told. Both keep the order. An optimizer drops the bindings and the fields that have no effect.

use std::collections::HashSet;
use std::sync::Arc;

use lanescope_core::kernel::{Binding, BindingKind, Descriptor, Kernel, Standard, TextureAccess};
use lanescope_core::values::layout::{Layout, PlacedScalar};
use lanescope_core::values::scalar::ScalarKind;

use crate::keys::place_of;

/// The kinds of binding that never stand for one another.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Storage,
    Uniform,
    PushConstants,
    Texels,
    SampledTexture,
    StorageTexture,
    Sampler,
}

/// One binding of a kernel. An array of descriptors is one too.
pub struct Slot {
    descriptor: Option<Descriptor>,
    class: Class,
    is_written: bool,
    /// Its own name comes first. `SET:BINDING` is not among them.
    names: Vec<String>,
    /// The types of its declarations, if it is a buffer.
    pub layouts: Vec<Arc<Layout>>,
    /// What `bind` calls it.
    pub key: String,
}

/// A key of `bind` or a name, without the index of an element.
pub fn array_name(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

impl Slot {
    /// The bindings that a kernel uses, in the order of their numbers.
    pub fn all(kernel: &Kernel) -> Vec<Self> {
        let mut slots: Vec<Self> = Vec::new();
        for binding in &kernel.bindings {
            let is_later_element = |slot: &Self| binding.element.is_some() && slot.descriptor == binding.descriptor;
            if !slots.iter().any(is_later_element) {
                slots.extend(Self::of(binding, kernel));
            }
        }
        slots.sort_by_key(|slot| slot.descriptor);

        // HLSL's registers `t0` and `u0` have one number, so only their names tell them apart.
        let places: Vec<String> = slots.iter().map(|slot| slot.key.clone()).collect();
        for slot in &mut slots {
            if places.iter().filter(|&place| *place == slot.key).count() > 1
                && let Some(name) = slot.names.first()
            {
                slot.key = name.clone();
            }
        }
        slots
    }

    fn of(binding: &Binding, kernel: &Kernel) -> Option<Self> {
        let class = match binding.kind {
            BindingKind::Storage | BindingKind::ReadOnlyStorage => Class::Storage,
            BindingKind::Uniform => Class::Uniform,
            BindingKind::PushConstants => Class::PushConstants,
            BindingKind::Texels | BindingKind::ReadOnlyTexels => Class::Texels,
            BindingKind::Texture(texture) if texture.access == TextureAccess::Sampled => Class::SampledTexture,
            BindingKind::Texture(_) => Class::StorageTexture,
            BindingKind::Sampler(_) => Class::Sampler,
            BindingKind::Addressed(_) => return None,
        };
        if binding.variables.is_empty() && class != Class::Sampler {
            return None;
        }

        let key = place_of(binding.descriptor);
        let variables = binding.variables.iter().map(|&id| &kernel.debug_info.variables[id]);
        let mut names: Vec<&String> = Vec::new();
        let mut layouts = Vec::new();
        for variable in variables.clone() {
            names.extend([&variable.name].into_iter().chain(&variable.aliases));
            if !matches!(binding.kind, BindingKind::Texture(_)) {
                layouts.push(variable.layout.clone());
            }
        }
        if class == Class::Sampler {
            let mut samplers = kernel.samplers.iter().filter(|sampler| !sampler.is_combined);
            names.extend(&samplers.find(|sampler| sampler.names.iter().any(|name| array_name(name) == key))?.names);
        }
        let names = names.into_iter().map(|name| array_name(name).to_owned()).filter(|name| *name != key).collect();
        let is_written = variables.into_iter().any(|variable| variable.usage.written);
        Some(Self { descriptor: binding.descriptor, class, is_written, names, layouts, key })
    }

    pub fn is_called(&self, name: &str) -> bool {
        name == place_of(self.descriptor) || self.names.iter().any(|own| own == name)
    }

    /// How a message names it.
    pub fn in_words(&self) -> String {
        match self.names.first() {
            Some(name) => format!("`{name}`"),
            None => format!("binding {}", self.key),
        }
    }

    /// Whether each scalar of this recorded slot is in the same place in `source`.
    fn has_type_of(&self, source: &Self) -> bool {
        let fits = |recorded: &Arc<Layout>| source.layouts.iter().any(|whole| is_part_of(recorded, whole));
        self.layouts.iter().all(fits)
    }
}

fn is_part_of(part: &Layout, whole: &Layout) -> bool {
    let stride = |layout: &Layout| layout.runtime_array().map(|array| array.list.stride);
    // Compilers differ in the integers that they store a bool or an atomic as.
    let describe = |PlacedScalar { offset, scalar }| (offset, scalar.bits, scalar.kind == ScalarKind::Float);
    let scalars: HashSet<_> = whole.scalars(1).into_iter().map(describe).collect();
    stride(part).is_none_or(|own| Some(own) == stride(whole))
        && part.scalars(1).into_iter().all(|placed| scalars.contains(&describe(placed)))
}

/// What a pairing goes by. The later ones are the stronger sign that a file is the source of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    Order,
    Numbers,
    Names,
}

pub struct Pairing {
    pub recorded: Vec<Slot>,
    pub source: Vec<Slot>,
    /// For each recorded slot, the index of its partner among the source's.
    partners: Vec<Option<usize>>,
    pub basis: Basis,
}

impl Pairing {
    /// The first pairing in which the two agree, or else the one that comes nearest.
    pub fn find(recorded: &Kernel, has_names: bool, source: &Kernel) -> Self {
        let mut bases = vec![Basis::Numbers, Basis::Order];
        if source.debug_info.rules.standard == Standard::Wgsl {
            bases.reverse();
        }
        if has_names {
            bases.insert(0, Basis::Names);
        }
        let mut best = Self::by(bases[0], recorded, source);
        for &basis in &bases[1..] {
            let other = Self::by(basis, recorded, source);
            if other.differences().len() < best.differences().len() {
                best = other;
            }
        }
        best
    }

    fn by(basis: Basis, recorded: &Kernel, source: &Kernel) -> Self {
        let mut pairing =
            Self { recorded: Slot::all(recorded), source: Slot::all(source), partners: Vec::new(), basis };
        for slot in &pairing.recorded {
            let is_partner = |other: &Slot| {
                let set = |slot: &Slot| slot.descriptor.map(|descriptor| descriptor.set);
                match basis {
                    _ if other.class != slot.class => false,
                    _ if slot.class == Class::PushConstants => true,
                    Basis::Names => slot.names.first().is_some_and(|name| other.names.contains(name)),
                    Basis::Numbers => other.descriptor == slot.descriptor,
                    Basis::Order => set(other) == set(slot) && other.is_written == slot.is_written,
                }
            };
            let free = (0..pairing.source.len()).filter(|&index| !pairing.partners.contains(&Some(index)));
            let candidates: Vec<usize> = free.filter(|&index| is_partner(&pairing.source[index])).collect();
            let is_alike = |&&index: &&usize| {
                let other = &pairing.source[index];
                other.is_written == slot.is_written && slot.has_type_of(other)
            };
            pairing.partners.push(candidates.iter().find(is_alike).or(candidates.first()).copied());
        }
        pairing
    }

    /// Each recorded slot that has a partner, with that partner.
    pub fn pairs(&self) -> impl Iterator<Item = (&Slot, &Slot)> {
        let pairs = self.recorded.iter().zip(&self.partners);
        pairs.filter_map(|(recorded, &partner)| Some((recorded, &self.source[partner?])))
    }

    /// What speaks against the source being that of the module.
    pub fn differences(&self) -> Vec<String> {
        let mut differences = Vec::new();
        for (recorded, partner) in self.recorded.iter().zip(&self.partners) {
            let Some(source) = partner.map(|index| &self.source[index]) else {
                differences.push(format!("the source has nothing like the module's {}", recorded.in_words()));
                continue;
            };
            if !recorded.has_type_of(source) {
                differences.push(format!("{} has another type or layout in the module", source.in_words()));
            } else if recorded.is_written && !source.is_written {
                differences.push(format!("only the module writes {}", source.in_words()));
            }
        }
        for (index, source) in self.source.iter().enumerate() {
            // In the order alone, nothing tells which of several bindings was dropped.
            if !self.partners.contains(&Some(index)) && (source.is_written || self.basis == Basis::Order) {
                differences.push(format!("the module has nothing like the source's {}", source.in_words()));
            }
        }
        differences
    }
}
