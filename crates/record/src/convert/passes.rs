//! Makes a pass of a dispatch.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lanescope_core::kernel::{BindingKind, Variable};
use lanescope_core::texture::Format;
use lanescope_layer::journal::{Contents, Dispatch, View};
use serde_json::{Map, Value, json};

use super::addresses::{self, Pointers};
use super::bindings::{Usable, Used};
use super::buffers::{Sighting, Transfer};
use super::data::Data;
use super::parameters;
use super::precision::{Precision, float_widths};
use super::scenario::Draft;
use crate::summary::ListedDispatch;

/// A pass whose transfers have no files yet.
pub struct Pass {
    pub keys: Map<String, Value>,
    pub transfers: Vec<Transfer>,
    pub set: Map<String, Value>,
}

/// The making of one pass. A *resource* is one of the dispatch's, and a *buffer* or a *texture* one of the scenario's.
pub struct PassBuilder<'b, 'j> {
    draft: &'b mut Draft<'j>,
    usable: &'b Usable<'j>,
    dispatch: &'j Dispatch,
    bindings: Vec<Used<'b>>,
    pointers: Pointers,
    /// For each resource, its contents before the dispatch, and after it if those are known.
    inputs: Vec<Data<'j>>,
    outputs: Vec<Option<Data<'j>>>,
    /// The buffer or the texture for each resource that has one.
    buffers: BTreeMap<usize, usize>,
    textures: BTreeMap<usize, usize>,
    transfers: Vec<Transfer>,
    set: Map<String, Value>,
}

impl<'b, 'j> PassBuilder<'b, 'j> {
    pub fn new(draft: &'b mut Draft<'j>, usable: &'b Usable<'j>) -> Self {
        let dispatch = &usable.recorded.dispatch;
        let data = |contents: &Contents| Data::new(contents, &draft.journal.chunks);
        let inputs: Vec<Data> = dispatch.resources.iter().map(|resource| data(&resource.contents)).collect();
        let mut outputs = vec![None; inputs.len()];
        for (index, contents) in usable.recorded.outputs.iter().flatten().enumerate() {
            outputs[index] = Some(contents.as_ref().map_or_else(|| inputs[index].clone(), data));
        }
        let bindings = usable.bindings();
        let pointers = addresses::follow(usable, &bindings, &inputs);
        Self {
            draft,
            usable,
            dispatch,
            bindings,
            pointers,
            inputs,
            outputs,
            buffers: BTreeMap::new(),
            textures: BTreeMap::new(),
            transfers: Vec::new(),
            set: Map::new(),
        }
    }

    pub fn build(mut self) -> Pass {
        self.prepare_buffers();
        let mut bind = Map::new();
        for used in self.usable.bindings() {
            if let Some(name) = self.bind(&used) {
                bind.insert(used.key, name.into());
            }
        }

        let read = &self.usable.read;
        let mut keys = Map::new();
        keys.insert("label".into(), label(&ListedDispatch::from(&self.dispatch.heading)).into());
        keys.insert("shader".into(), read.file.as_str().into());
        keys.insert("entry".into(), self.dispatch.kernel.entry.as_str().into());
        if !read.constants.is_empty() {
            keys.insert("constants".into(), read.constants.clone().into());
        }
        let workgroups = match self.dispatch.indirect {
            Some(resource) => json!({ "indirect": self.buffer_name(resource) }),
            None => json!(self.dispatch.heading.workgroups),
        };
        keys.insert("workgroups".into(), workgroups);
        if !bind.is_empty() {
            keys.insert("bind".into(), bind.into());
        }

        self.take_outputs();
        Pass { keys, transfers: self.transfers, set: self.set }
    }

    fn uses_of(&self, resource: usize) -> impl Iterator<Item = &Used<'b>> {
        self.bindings.iter().filter(move |used| used.resource == Some(resource))
    }

    fn is_read(&self, resource: usize) -> bool {
        self.uses_of(resource).any(Used::is_read)
            || self.pointers.targets.contains(&resource)
            || self.dispatch.indirect == Some(resource)
    }

    /// Which of its targets a pointer is written through is known only from what has changed.
    fn is_written(&self, resource: usize) -> bool {
        let writes_through_pointers = self.usable.read.kernel.pointer_accesses.iter().any(|access| access.writes);
        let has_changed = self.outputs[resource].as_ref() != Some(&self.inputs[resource]);
        self.uses_of(resource).any(Used::is_written)
            || (self.pointers.targets.contains(&resource) && writes_through_pointers && has_changed)
    }

    fn buffer_name(&self, resource: usize) -> String {
        self.draft.buffers.list[self.buffers[&resource]].name.clone()
    }

    /// Finds or adds a buffer for each range of device memory that is not just parameters, and brings it up to date.
    fn prepare_buffers(&mut self) {
        let mut sightings = Vec::new();
        for (resource, recorded) in self.dispatch.resources.iter().enumerate() {
            let View::Buffer { span, .. } = recorded.view else { continue };
            let is_read = self.is_read(resource);
            let after = self.outputs[resource].as_ref();
            let sighting = Sighting { view: &recorded.view, span, before: &self.inputs[resource], after, is_read };

            let is_only_uniform = self.uses_of(resource).all(|used| used.declared.kind == BindingKind::Uniform);
            let is_reached_otherwise =
                self.pointers.targets.contains(&resource) || self.dispatch.indirect == Some(resource);
            let is_bound = self.uses_of(resource).any(|used| used.texels().is_none_or(|texels| texels.are_plain()));
            if is_reached_otherwise || (is_bound && (!is_only_uniform || self.draft.buffers.has_source_for(&sighting)))
            {
                sightings.push((resource, sighting));
            }
        }

        for (resource, sighting) in &sightings {
            let recorded = &self.dispatch.resources[*resource];
            let declaration = self.uses_of(*resource).next().map(|used| used.variables[0]);
            let buffer = self.draft.buffers.find(sighting).unwrap_or_else(|| {
                let fallback = if self.dispatch.indirect == Some(*resource) { "workgroups" } else { "" };
                let declared_name = declaration.map_or(fallback, |variable| &variable.name);
                let name = self.draft.names.new_name([recorded.name.as_deref().unwrap_or_default(), declared_name]);
                self.draft.buffers.add_for(sighting, name, declaration.map(|variable| variable.layout.clone()))
            });
            self.buffers.insert(*resource, buffer);
            let buffer = &mut self.draft.buffers.list[buffer];
            buffer.holds_addresses |= self.pointers.holders.contains(resource);
            if self.pointers.targets.contains(resource) {
                buffer.address = recorded.address;
            }
        }

        let mut copied = Vec::new();
        for (resource, sighting) in &sightings {
            copied.push(self.draft.buffers.copy_into(self.buffers[resource], sighting, &mut self.transfers));
        }
        for ((resource, sighting), copied) in sightings.iter().zip(copied) {
            self.draft.buffers.write_into(self.buffers[resource], sighting, &copied, &mut self.transfers);
        }
    }

    /// The name of what the pass binds there.
    fn bind(&mut self, used: &Used) -> Option<String> {
        match (used.declared.kind, used.resource) {
            (BindingKind::Sampler(_), _) => {
                let samplers = &self.usable.read.kernel.samplers;
                let declared = samplers.iter().find(|sampler| sampler.names.contains(&used.key))?;
                Some(self.draft.textures.add_sampler(used.sampler?, &declared.names[0], &mut self.draft.names))
            }
            (BindingKind::Texture(_), _) => Some(self.bind_texture(used)),
            (BindingKind::PushConstants, _) => {
                Some(self.bind_constants(&used.variables, &self.dispatch.push_constants))
            }
            (_, Some(resource))
                if let Some(texels) = used.texels()
                    && !texels.are_plain() =>
            {
                let elements = texels.to_elements(&self.inputs[resource].to_vec());
                Some(self.draft.constant_buffer(&used.variables[0].name, &elements, false))
            }
            (_, Some(resource)) if self.buffers.contains_key(&resource) => Some(self.buffer_name(resource)),
            (_, Some(resource)) => Some(self.bind_constants(&used.variables, &self.inputs[resource].to_vec())),
            (_, None) => Some(self.draft.constant_buffer("null_buffer", &[], false)),
        }
    }

    /// Binds bytes that come from the host alone.
    fn bind_constants(&mut self, variables: &[&Variable], bytes: &[u8]) -> String {
        let resources = &self.dispatch.resources;
        let address_text = |address: u64| {
            let target = addresses::target_of(resources, address)?;
            let name = &self.draft.buffers.list[*self.buffers.get(&target)?].name;
            match address - resources[target].address? {
                _ if !self.pointers.targets.contains(&target) => None,
                0 => Some(format!("&{name}")),
                offset => Some(format!("&{name}+{offset}")),
            }
        };
        if let [variable] = variables
            && let Some(value) = parameters::to_json(&variable.layout, bytes, address_text)
        {
            return self.draft.parameters.bind(variable, value, &mut self.draft.names, &mut self.set);
        }
        let holds_addresses = Data::of_bytes(bytes).wide_values().any(|value| address_text(value).is_some());
        self.draft.constant_buffer(&variables[0].name, bytes, holds_addresses)
    }

    fn bind_texture(&mut self, used: &Used) -> String {
        let declared_name = used.variables[0].name.as_str();
        let (Some(resource), Some(view)) = (used.resource, self.usable.image(used)) else {
            let name = self.draft.names.new_name(["null_texture"]);
            self.draft.textures.add_null(name.clone());
            return name;
        };
        let sampler = if self.usable.samples_with(used) { used.sampler } else { None };
        let contents = &self.inputs[resource];
        let texture = self.draft.textures.find(view, contents, sampler).unwrap_or_else(|| {
            let own_name = self.dispatch.resources[resource].name.as_deref().unwrap_or_default();
            let name = self.draft.names.new_name([own_name, declared_name, "texture"]);
            self.draft.textures.add(name, view, contents, sampler)
        });
        if used.is_written() || !self.textures.contains_key(&resource) {
            self.textures.insert(resource, texture);
        }
        self.draft.textures.list[texture].name.clone()
    }

    /// The precision of whatever the pass writes.
    fn precision(&self) -> Precision {
        let mut precision = self.usable.read.precision.clone();
        for (_, &buffer) in self.buffers.iter().filter(|&(&resource, _)| self.is_read(resource)) {
            precision.include(&self.draft.buffers.list[buffer].precision);
        }
        for (_, &texture) in self.textures.iter().filter(|&(&resource, _)| self.is_read(resource)) {
            precision.include(&self.draft.textures.list[texture].precision);
        }
        precision
    }

    fn take_outputs(&mut self) {
        let precision = self.precision();
        for (&resource, &texture) in &self.textures {
            if self.is_written(resource) {
                let texture = &mut self.draft.textures.list[texture];
                texture.is_output = true;
                texture.current = self.outputs[resource].clone();
                texture.precision.include(&precision);
                texture
                    .precision
                    .include(&Format::from_name(&texture.view.format).map(Precision::of_format).unwrap_or_default());
            }
        }

        let mut written: Vec<usize> =
            self.buffers.keys().copied().filter(|&resource| self.is_written(resource)).collect();
        let span_of = |resource: usize| self.draft.buffers.list[self.buffers[&resource]].span;
        written.sort_by_key(|&resource| span_of(resource).map(|span| (span.start, Reverse(span.bytes))));
        for (nth, &resource) in written.iter().enumerate() {
            let after = self.own_output(resource, &written[nth + 1..]);
            let mut precision = precision.clone();
            let buffer = self.buffers[&resource];
            let first_type = self.draft.buffers.list[buffer].layout.as_ref();
            for layout in self.types_of(resource).into_iter().filter(|&layout| Some(layout) != first_type) {
                precision.hidden_floats.extend(float_widths(layout));
            }
            self.draft.buffers.take_output(buffer, after, &precision);
        }
    }

    /// The types in which the kernel sees a resource.
    fn types_of(&self, resource: usize) -> Vec<&'b std::sync::Arc<lanescope_core::values::layout::Layout>> {
        let mut types: Vec<_> =
            self.uses_of(resource).flat_map(|used| &used.variables).map(|variable| &variable.layout).collect();
        if self.pointers.targets.contains(&resource) {
            types.extend(self.usable.read.kernel.pointer_accesses.iter().map(|access| &access.buffer_layout));
        }
        types
    }

    /// What the dispatch has left in a resource, apart from what it has written through the `inner` ones.
    ///
    /// Ranges that overlap are separate buffers in a scenario. That is common with `VK_WHOLE_SIZE`, where each binding
    /// is used only up to the start of the next. So a change counts for the range that starts last.
    fn own_output(&mut self, resource: usize, inner: &[usize]) -> Option<Data<'j>> {
        let mut after = self.outputs[resource].clone()?;
        let list = &self.draft.buffers.list;
        let outer = &list[self.buffers[&resource]];
        let span = outer.span?;
        let mut remarks = Vec::new();
        for other in inner.iter().map(|other| &list[self.buffers[other]]) {
            let Some(overlap) = other.span.and_then(|other| span.overlap(other)) else { continue };
            let start = (overlap.start - span.start) as usize;
            after.take_from(&self.inputs[resource], start..start + overlap.bytes as usize);
            let remark = format!(
                "`{}` and `{}` overlap in the device's memory, and a dispatch writes both; here they are apart, and what \
                 changed in the overlap is expected of `{1}`",
                outer.name, other.name
            );
            remarks.push(remark);
        }
        for remark in remarks {
            self.draft.add_remark(remark);
        }
        Some(after)
    }
}

fn label(dispatch: &ListedDispatch) -> String {
    let ListedDispatch { number, kernel, labels, .. } = dispatch;
    match labels.last() {
        Some(innermost) if innermost != kernel && !innermost.is_empty() => {
            format!("dispatch {number}: {kernel} in {innermost}")
        }
        _ => format!("dispatch {number}: {kernel}"),
    }
}
