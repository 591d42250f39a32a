//! Writes a scenario that runs a shader just as it runs without one, for the user to edit. `lanescope new` prints it.

mod expectation;

use serde_json::{Map, Value, json};

pub use self::expectation::add_expectation;
use super::format::VERSION;
pub use super::json::pretty;
use super::load::Overrides;
use super::model::{ResourceId, Scenario};
use super::parse::slang_test;
use crate::base::named::Named;
use crate::kernel::ConstantValue;

/// Makes a scenario with one pass for each of `entries`, which are the shader's entry points, loaded one by one. If none
/// could be loaded, the scenario only names the shader.
///
/// `shader` is the shader's path from where the scenario will be saved.
pub fn scenario(shader: &str, entries: &[Scenario], overrides: &Overrides) -> Value {
    let mut buffers = Map::new();
    let mut constants = Map::new();
    let mut passes = Vec::new();
    for loaded in entries {
        let pass = &loaded.passes[0];
        for (index, resource) in loaded.resources.iter().enumerate() {
            let entry = buffer_entry(loaded, ResourceId::new(index));
            let kept = buffers.entry(&resource.name).or_insert_with(|| entry.clone());
            // A buffer that several entry points use must be long enough for each.
            if kept["count"].is_u64() && entry["count"].as_u64() > kept["count"].as_u64() {
                *kept = entry;
            }
        }
        buffers.extend(slang_test::texture_entries(&loaded.about.text));
        let kernel = &loaded.kernels[0];
        for given in &kernel.spec_constants {
            let declared = kernel.declared_constants.iter().find(|declared| declared.id == Some(given.id));
            constants.extend(declared.map(|declared| (declared.name.clone(), given.value.to_json())));
        }
        passes.push(json!({ "entry": kernel.debug_info.entry, "workgroups": pass.workgroups }));
    }

    // A WGSL override is not among a kernel's specialization constants.
    let made_up = entries.iter().flat_map(|loaded| &loaded.made_up_constants);
    for ConstantValue { key, text } in overrides.constants.iter().chain(made_up) {
        constants.entry(key).or_insert_with(|| text.as_str().into());
    }

    let title = entries.first().map_or(shader, |loaded| &loaded.about.title);
    let mut scenario = json!({ "version": VERSION, "title": title, "shader": shader });
    add_compile_options(&mut scenario, overrides);
    if !constants.is_empty() {
        scenario["constants"] = constants.into();
    }
    if overrides.allow_glsl {
        scenario["allow_glsl"] = true.into();
    }
    scenario["buffers"] = buffers.into();
    if !passes.is_empty() {
        scenario["passes"] = passes.into();
    }
    scenario["expect"] = json!({});
    scenario
}

/// Adds the keys that say how a shader is compiled to a scenario or a pass. Its entry and constants are not among them.
pub fn add_compile_options(object: &mut Value, overrides: &Overrides) {
    if !overrides.defines.is_empty() {
        object["defines"] = overrides.defines.iter().map(|define| (define.signature(), define.value())).collect();
    }
    if !overrides.includes.is_empty() {
        object["include"] = overrides.includes.iter().map(|folder| folder.to_string_lossy()).collect();
    }
    if !overrides.forced_includes.is_empty() {
        object["force_include"] = overrides.forced_includes.iter().map(|file| file.to_string_lossy()).collect();
    }
    for (key, name) in overrides.choices() {
        object[key] = name.into();
    }
    if !overrides.hlsl_options.is_empty() {
        object["hlsl"] = overrides.hlsl_options.iter().map(|option| option.name()).collect();
    }
}

/// A buffer with made-up contents keeps their short entry. A Slang test gives data, which is written out.
fn buffer_entry(loaded: &Scenario, id: ResourceId) -> Value {
    if let Some(made_up) = loaded.made_up_buffer(id) {
        return made_up.entry.clone();
    }
    let numbers = loaded.resources[id].layout.numbers(&loaded.contents[id.index()]);
    let data: Value = numbers.into_iter().map(|number| number.to_json()).collect();
    json!({ "data": data })
}
