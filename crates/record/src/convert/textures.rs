//! The textures and samplers of a scenario.
//!
//! A scenario cannot write to a texture between passes. So whenever a dispatch finds a view changed, it gets a new texture.

use lanescope_core::texture::Format;
use lanescope_layer::journal::{ImageView, Sampler};
use serde_json::{Map, Value, json};

use super::data::Data;
use super::names::Names;
use super::precision::Precision;

pub struct Texture<'j> {
    pub name: String,
    pub view: &'j ImageView,
    /// The sampler that it is combined with.
    pub sampler: Option<Sampler>,
    pub initial: Data<'j>,
    /// What it holds after the passes so far. It is `None` if a dispatch that writes it never ended.
    pub current: Option<Data<'j>>,
    pub is_output: bool,
    pub precision: Precision,
}

#[derive(Default)]
pub struct Textures<'j> {
    pub list: Vec<Texture<'j>>,
    /// The entries that have no data: samplers, and the textures that stand in for null descriptors.
    pub others: Map<String, Value>,
}

impl<'j> Textures<'j> {
    /// The latest texture of a view that has these contents, and no other sampler than this.
    pub fn find(&mut self, view: &ImageView, contents: &Data<'j>, sampler: Option<&Sampler>) -> Option<usize> {
        let index = self.list.iter().rposition(|texture| {
            let suits_sampler = sampler.is_none() || texture.sampler.is_none() || texture.sampler.as_ref() == sampler;
            texture.view == view && suits_sampler && texture.current.as_ref() == Some(contents)
        })?;
        if sampler.is_some() {
            self.list[index].sampler = sampler.cloned();
        }
        Some(index)
    }

    pub fn add(&mut self, name: String, view: &'j ImageView, contents: &Data<'j>, sampler: Option<&Sampler>) -> usize {
        self.list.push(Texture {
            name,
            view,
            sampler: sampler.cloned(),
            initial: contents.clone(),
            current: Some(contents.clone()),
            is_output: false,
            precision: Format::from_name(&view.format).map(Precision::of_format).unwrap_or_default(),
        });
        self.list.len() - 1
    }

    /// Returns the name of the sampler's entry. Equal samplers share one.
    pub fn add_sampler(&mut self, sampler: &Sampler, declared_name: &str, names: &mut Names) -> String {
        let entry = Value::Object(sampler_keys(sampler));
        if let Some((name, _)) = self.others.iter().find(|(_, known)| **known == entry) {
            return name.clone();
        }
        let name = names.new_name([declared_name, "sampler"]);
        self.others.insert(name.clone(), entry);
        name
    }

    /// A null descriptor reads as zeros.
    pub fn add_null(&mut self, name: String) {
        self.others.insert(name, json!({ "size": [1], "fill": 0 }));
    }
}

pub fn sampler_keys(sampler: &Sampler) -> Map<String, Value> {
    let mut keys = Map::new();
    keys.insert("filter".into(), json!(sampler.filter));
    if sampler.mip_filter != sampler.filter {
        keys.insert("mip_filter".into(), json!(sampler.mip_filter));
    }
    let [first, others @ ..] = &sampler.address;
    keys.insert(
        "address".into(),
        if others.iter().all(|mode| mode == first) { json!(first) } else { json!(sampler.address) },
    );
    if sampler.address.iter().any(|mode| mode == "border") {
        keys.insert("border".into(), json!(sampler.border));
    }
    if let Some(comparison) = &sampler.compare {
        keys.insert("compare".into(), json!(comparison));
    }
    keys
}
