//! Makes a pass of a dispatch.

use std::collections::BTreeMap;

use lanescope_core::kernel::{BindingKind, Variable};
use serde_json::{Map, Value, json};

use super::bindings::Used;
use super::buffers::Transfer;
use super::data::Data;
use super::precision::{Precision, float_widths};
use super::scenario::Draft;
use super::usage::Usage;
use super::{addresses, parameters};
use crate::keys::USUAL_ENTRY;
use crate::summary::ListedDispatch;

/// A pass whose transfers have no files yet.
#[derive(Default)]
pub struct Pass {
    pub keys: Map<String, Value>,
    pub transfers: Vec<Transfer>,
    pub set: Map<String, Value>,
}

/// Brings the draft's buffers and textures to where they are after the dispatch, and returns the pass that does so.
pub fn build<'j>(draft: &mut Draft<'j>, usage: &Usage<'_, 'j>) -> Pass {
    let mut builder =
        PassBuilder { draft, usage, buffers: BTreeMap::new(), textures: BTreeMap::new(), pass: Pass::default() };
    builder.prepare_buffers();
    builder.write_keys();
    builder.take_outputs();
    builder.pass
}

/// A *resource* is one of the dispatch's, and a *buffer* or a *texture* is one of the scenario's.
struct PassBuilder<'b, 'j> {
    draft: &'b mut Draft<'j>,
    usage: &'b Usage<'b, 'j>,
    /// The buffer or the texture for each resource that has one.
    buffers: BTreeMap<usize, usize>,
    textures: BTreeMap<usize, usize>,
    pass: Pass,
}

impl PassBuilder<'_, '_> {
    fn write_keys(&mut self) {
        let mut bind = Map::new();
        for used in &self.usage.bindings {
            if let Some(name) = self.bind(used) {
                bind.insert(used.key.clone(), name.into());
            }
        }
        let read = &self.usage.usable.read;
        let dispatch = &self.usage.usable.recorded.dispatch;
        let workgroups = match dispatch.indirect {
            Some(resource) => json!({ "indirect": self.buffer_name(resource) }),
            None => json!(dispatch.heading.workgroups),
        };

        let keys = &mut self.pass.keys;
        keys.insert("label".into(), label(&ListedDispatch::from(&dispatch.heading)).into());
        keys.insert("shader".into(), read.file.as_str().into());
        keys.insert("entry".into(), dispatch.kernel.entry.as_str().into());
        if !read.constants.is_empty() {
            keys.insert("constants".into(), read.constants.clone().into());
        }
        keys.insert("workgroups".into(), workgroups);
        if !bind.is_empty() {
            keys.insert("bind".into(), bind.into());
        }
    }

    fn buffer_name(&self, resource: usize) -> &str {
        &self.draft.buffers.list[self.buffers[&resource]].name
    }

    /// Finds or adds a buffer for each range of device memory that is not just parameters, and brings it up to date.
    fn prepare_buffers(&mut self) {
        let usage = self.usage;
        for (resource, seen) in usage.seen.iter().enumerate().filter(|(_, seen)| seen.span().is_some()) {
            let is_data = usage.is_bound_as_bytes(resource)
                && (!usage.is_only_uniform(resource) || self.draft.buffers.has_source_for(seen));
            if is_data || usage.is_reached_otherwise(resource) {
                let buffer = self.find_or_add_buffer(resource);
                self.buffers.insert(resource, buffer);
            }
        }

        let transfers = &mut self.pass.transfers;
        let mut copied = Vec::new();
        for (&resource, &buffer) in &self.buffers {
            copied.push(self.draft.buffers.copy_into(buffer, &usage.seen[resource], transfers));
        }
        for ((&resource, &buffer), copied) in self.buffers.iter().zip(copied) {
            self.draft.buffers.write_into(buffer, &usage.seen[resource], &copied, transfers);
            if usage.is_read(resource) {
                self.draft.buffers.list[buffer].unread.clear();
            }
        }
    }

    fn find_or_add_buffer(&mut self, resource: usize) -> usize {
        let usage = self.usage;
        let seen = &usage.seen[resource];
        let index = self.draft.buffers.find(seen, usage.is_read(resource)).unwrap_or_else(|| {
            let role = if usage.holds_counts(resource) { "indirect_counts" } else { "" };
            let declared_name = usage.declaration(resource).map_or("", |variable| &variable.name);
            let name = self.draft.names.new_name([role, seen.name.as_deref().unwrap_or_default(), declared_name]);
            self.draft.buffers.add_for(seen, name, usage.first_type(resource))
        });
        let buffer = &mut self.draft.buffers.list[index];
        buffer.holds_addresses |= usage.pointers.holders.contains(&resource);
        if usage.pointers.targets.contains(&resource) {
            buffer.address = seen.address;
        }
        index
    }

    /// The name of what the pass binds there.
    fn bind(&mut self, used: &Used) -> Option<String> {
        let usable = self.usage.usable;
        let resource = match (used.declared.kind, used.resource) {
            (BindingKind::Sampler(_), _) => {
                let declared = usable.read.kernel.samplers.iter().find(|sampler| sampler.names.contains(&used.key))?;
                return Some(self.draft.textures.add_sampler(used.sampler?, &declared.names[0], &mut self.draft.names));
            }
            (BindingKind::Texture(_), _) => return Some(self.bind_texture(used)),
            (BindingKind::PushConstants, _) => {
                return Some(self.bind_constants(&used.variables, &usable.recorded.dispatch.push_constants));
            }
            (_, None) => return Some(self.draft.constant_buffer("null_buffer", &[], false)),
            (_, Some(resource)) => resource,
        };

        let contents = &self.usage.seen[resource].before;
        if let Some(texels) = used.texels()
            && !texels.are_plain()
        {
            let elements = texels.to_elements(&contents.to_vec());
            return Some(self.draft.constant_buffer(&used.variables[0].name, &elements, false));
        }
        if !self.buffers.contains_key(&resource) {
            return Some(self.bind_constants(&used.variables, &contents.to_vec()));
        }
        let name = self.buffer_name(resource);
        match &used.range {
            Some(range) => Some(format!("{name}@{}..{}", range.start, range.end)),
            None => Some(name.into()),
        }
    }

    /// How a scenario spells a 64-bit value, if it is the address of a buffer of this pass.
    fn address_text(&self, address: u64) -> Option<String> {
        let targets = self.usage.pointers.targets.iter().copied();
        let target = addresses::target_of(&self.usage.seen, targets, address)?;
        let name = self.buffer_name(target);
        match address - self.usage.seen[target].address? {
            0 => Some(format!("&{name}")),
            offset => Some(format!("&{name}+{offset}")),
        }
    }

    /// Binds bytes that come from the host alone.
    fn bind_constants(&mut self, variables: &[&Variable], bytes: &[u8]) -> String {
        if let [variable] = variables
            && let Some(value) = parameters::to_json(&variable.layout, bytes, |address| self.address_text(address))
        {
            return self.draft.parameters.bind(variable, value, &mut self.draft.names, &mut self.pass.set);
        }
        let holds_addresses = Data::of_bytes(bytes).wide_values().any(|value| self.address_text(value).is_some());
        self.draft.constant_buffer(&variables[0].name, bytes, holds_addresses)
    }

    fn bind_texture(&mut self, used: &Used) -> String {
        let usable = self.usage.usable;
        let (Some(resource), Some(view)) = (used.resource, usable.image(used)) else {
            let name = self.draft.names.new_name(["null_texture"]);
            self.draft.textures.add_null(name.clone());
            return name;
        };
        let sampler = if usable.samples_with(used) { used.sampler } else { None };
        let seen = &self.usage.seen[resource];
        let texture = self.draft.textures.find(view, &seen.before, sampler).unwrap_or_else(|| {
            let candidates = [seen.name.as_deref().unwrap_or_default(), &used.variables[0].name, "texture"];
            self.draft.textures.add(self.draft.names.new_name(candidates), view, &seen.before, sampler)
        });
        if used.is_written() || !self.textures.contains_key(&resource) {
            self.textures.insert(resource, texture);
        }
        self.draft.textures.list[texture].name.clone()
    }

    /// The precision of whatever the pass writes.
    fn precision(&self) -> Precision {
        let mut precision = self.usage.usable.read.precision.clone();
        for resource in (0..self.usage.seen.len()).filter(|&resource| self.usage.is_read(resource)) {
            if let Some(&buffer) = self.buffers.get(&resource) {
                precision.include(&self.draft.buffers.list[buffer].precision);
            }
            if let Some(&texture) = self.textures.get(&resource) {
                precision.include(&self.draft.textures.list[texture].precision);
            }
        }
        precision
    }

    fn take_outputs(&mut self) {
        let usage = self.usage;
        let precision = self.precision();
        for (&resource, &texture) in self.textures.iter().filter(|(resource, _)| usage.is_written(**resource)) {
            let texture = &mut self.draft.textures.list[texture];
            texture.is_output = true;
            texture.current = usage.seen[resource].after.clone();
            texture.precision.include(&precision);
        }
        for (&resource, &buffer) in self.buffers.iter().filter(|(resource, _)| usage.is_written(**resource)) {
            let mut precision = precision.clone();
            let first_type = self.draft.buffers.list[buffer].layout.as_ref();
            for layout in usage.types_of(resource).into_iter().filter(|&layout| Some(layout) != first_type) {
                precision.hidden_floats.extend(float_widths(layout));
            }
            self.draft.buffers.take_output(buffer, usage.seen[resource].after.clone(), &precision);
        }
    }
}

/// A kernel with no better name than `main` also gets the id of its module.
fn label(ListedDispatch { number, kernel, module, labels, .. }: &ListedDispatch) -> String {
    let mut label = format!("dispatch {number}: {kernel}");
    if kernel == USUAL_ENTRY {
        label += &format!(" {module}");
    }
    if let Some(innermost) = labels.last()
        && innermost != kernel
        && !innermost.is_empty()
    {
        label += &format!(" in {innermost}");
    }
    label
}
