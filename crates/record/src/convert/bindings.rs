//! Pairs what a kernel declares with what its dispatch bound, and refuses what a scenario cannot say.

use std::ops::Range;
use std::rc::Rc;

use lanescope_core::base::limits::{WORKGROUPS, WORKGROUPS_PER_AXIS};
use lanescope_core::kernel::{Binding, BindingKind, Descriptor, Variable};
use lanescope_core::texture::Format;
use lanescope_layer::journal::{self, ImageView, Sampler, View};

use super::kernels::ReadKernel;
use super::texels::Texels;
use crate::journal::Recorded;
use crate::keys::place_of;

/// A dispatch that can be a pass.
pub struct Usable<'j> {
    pub recorded: &'j Recorded,
    /// Its place among the journal's dispatches.
    pub position: usize,
    pub read: Rc<ReadKernel>,
}

/// A binding that the kernel uses.
pub struct Used<'k> {
    /// Its name in `bind`.
    pub key: String,
    pub declared: &'k Binding,
    /// The declarations that the kernel uses. A sampler has none.
    pub variables: Vec<&'k Variable>,
    /// The index of what is bound among the dispatch's resources. Push constants and null descriptors have none.
    pub resource: Option<usize>,
    /// The bytes of the resource that it sees, if the resource is a union of ranges.
    pub range: Option<Range<usize>>,
    pub sampler: Option<&'k Sampler>,
    texel_format: Option<&'k str>,
}

impl<'k> Used<'k> {
    pub fn texels(&self) -> Option<Texels<'k>> {
        Texels::new(self.texel_format?, self.variables.first()?)
    }

    pub fn is_read(&self) -> bool {
        self.variables.iter().any(|variable| variable.usage.read)
    }

    pub fn is_written(&self) -> bool {
        self.variables.iter().any(|variable| variable.usage.written)
    }
}

impl<'j> Usable<'j> {
    /// An error says why the dispatch is left out.
    pub fn new(recorded: &'j Recorded, position: usize, read: Rc<ReadKernel>) -> Result<Self, String> {
        if let Some(counts @ [x, y, z]) = recorded.dispatch.heading.workgroups {
            let total: u128 = counts.into_iter().map(u128::from).product();
            if total == 0 {
                return Err("it has no workgroups, and so does nothing".into());
            }
            if counts.iter().any(|&count| count > WORKGROUPS_PER_AXIS) || total > WORKGROUPS.into() {
                let limit = format!("{WORKGROUPS_PER_AXIS} along an axis and {WORKGROUPS} in all");
                return Err(format!("it has {x}×{y}×{z} workgroups, which is past the limit of {limit}"));
            }
        }
        let usable = Self { recorded, position, read };
        for used in usable.bindings() {
            if let Some(what) = usable.unsupported(&used) {
                return Err(format!("binding {} is {what}, which is not supported", used.key));
            }
        }
        Ok(usable)
    }

    pub fn number(&self) -> u64 {
        self.recorded.dispatch.heading.number
    }

    /// The size that it ran at, if its result may depend on that.
    pub fn wave_size(&self) -> Option<u32> {
        let kernel = &self.recorded.dispatch.kernel;
        if self.read.uses_waves || kernel.is_wave_size_required { kernel.wave_size } else { None }
    }

    /// They are in the order of their numbers, with push constants last.
    pub fn bindings(&self) -> Vec<Used<'_>> {
        let kernel = &self.read.kernel;
        let mut list = Vec::new();
        for declared in &kernel.bindings {
            if declared.variables.is_empty() && !matches!(declared.kind, BindingKind::Sampler(_)) {
                continue;
            }
            if declared.descriptor.is_none() && declared.kind != BindingKind::PushConstants {
                continue;
            }
            let mut key = place_of(declared.descriptor);
            if let Some(element) = declared.element {
                key += &format!("[{element}]");
            }
            let is_bound_there = |bound: &&journal::Binding| {
                let descriptor = Descriptor { set: bound.set, binding: bound.binding };
                Some(descriptor) == declared.descriptor && bound.element == declared.element.unwrap_or(0)
            };
            let bound = self.recorded.dispatch.bindings.iter().find(is_bound_there);
            list.push(Used {
                key,
                declared,
                variables: declared.variables.iter().map(|&id| &kernel.debug_info.variables[id]).collect(),
                resource: bound.and_then(|bound| bound.resource),
                range: None,
                sampler: bound.and_then(|bound| bound.sampler.as_ref()),
                texel_format: bound.and_then(|bound| bound.texel_format.as_deref()),
            });
        }
        list.sort_by_key(|used| (used.declared.descriptor.is_none(), used.declared.descriptor, used.declared.element));
        list
    }

    pub fn image(&self, used: &Used) -> Option<&'j ImageView> {
        if let View::Image(image) = &self.recorded.dispatch.resources[used.resource?].view { Some(image) } else { None }
    }

    /// Whether the kernel samples with the sampler of this binding. It may only fetch from a combined one.
    pub fn samples_with(&self, used: &Used) -> bool {
        let mut samplers = self.read.kernel.samplers.iter();
        samplers.any(|sampler| sampler.names.contains(&used.key))
    }

    fn unsupported(&self, used: &Used) -> Option<String> {
        if let Some(image) = self.image(used)
            && Format::from_name(&image.format).is_none()
        {
            return Some(format!("an image of the format {}", image.format));
        }
        if let Some(format) = used.texel_format {
            match used.texels() {
                None => return Some(format!("a texel buffer of the format {format}")),
                Some(texels) if !texels.are_plain() && used.is_written() => {
                    return Some(format!("a texel buffer whose stores are converted to {format}"));
                }
                Some(_) => {}
            }
        }
        let sampler = used.sampler?;
        if !self.samples_with(used) {
            return None;
        }
        let mut what = sampler.unsupported.clone();
        let levels = self.bindings().iter().filter_map(|other| Some(self.image(other)?.levels)).max().unwrap_or(1);
        if levels > 1 {
            what = what.or(sampler.unsupported_with_levels.clone());
        }
        if levels > sampler.highest_level + 1 {
            what = what.or(Some("an upper limit on the mip level".into()));
        }
        what.map(|what| format!("a sampler with {what}"))
    }
}
