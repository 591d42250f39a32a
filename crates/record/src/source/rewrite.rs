//! Makes the passes of a module name its source instead.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use lanescope_core::base::error::Result;
use lanescope_core::files::relative_path;
use lanescope_core::kernel::ConstantValue;
use lanescope_core::scenario::template;
use serde_json::{Map, Value, json};

use super::choice::Choice;
use super::constants::{Compiled, SourceCompiler, defaulted};
use super::interface::{Pairing, array_name};
use super::{Written, parameters};

/// The keys of a pass that say how its shader is compiled.
const COMPILE_KEYS: [&str; 10] =
    ["shader", "entry", "constants", "defines", "include", "force_include", "language", "compiler", "layout", "hlsl"];

/// What replaces one recorded kernel, which is a module with one set of constants.
struct Replacement {
    /// The new values of the [`COMPILE_KEYS`].
    keys: Map<String, Value>,
    pairing: Pairing,
}

/// Changes the JSON of the scenarios, which must then be loaded again. Adds what to tell the user to `messages`.
pub fn replace_module(
    scenarios: &mut [Written],
    choice: &Choice,
    compiler: &mut SourceCompiler,
    messages: &mut Vec<String>,
) -> Result<()> {
    let module = &choice.module;
    let file = compiler.file.display();
    let entry = choice.entry.as_ref().map(|entry| format!("`{entry}` of ")).unwrap_or_default();
    let passes = match module.passes.len() {
        1 => "1 pass".to_owned(),
        count => format!("{count} passes"),
    };
    messages.push(format!("{entry}{file} replaces {} in {passes}", module.name()));
    messages.extend(choice.differences.iter().map(|difference| format!("they differ: {difference}")));

    let mut replacements = HashMap::new();
    for &place in &module.passes {
        let written = &scenarios[place.scenario];
        let replacement = match replacements.entry((place.scenario, written.loaded.passes[place.pass].kernel)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let pass = module.pass(scenarios, place);
                let compiled = compiler.compile_for(choice.entry.as_deref(), pass)?;
                if compiler.is_wgsl() && !module.facts.has_names {
                    messages.extend(remark_on_overrides(&compiled).filter(|remark| !messages.contains(remark)));
                }
                let pairing = Pairing::find(pass.kernel, module.facts.has_names, &compiled.kernel);
                new.insert(Replacement { keys: compile_keys(written, &compiled, compiler)?, pairing })
            }
        };

        let written = &mut scenarios[place.scenario];
        parameters::retype(written, place.pass, &replacement.pairing);
        let pass = &mut written.json["passes"][place.pass];
        *pass = replacement.apply(pass).into();
    }
    Ok(())
}

fn remark_on_overrides(compiled: &Compiled) -> Option<String> {
    let names = defaulted(&compiled.kernel);
    let first = names.first()?;
    Some(format!(
        "the module does not say what the program gave `{}`, so the default holds; `--constant {first}=VALUE` sets another",
        names.join("`, `")
    ))
}

fn compile_keys(written: &Written, compiled: &Compiled, compiler: &SourceCompiler) -> Result<Map<String, Value>> {
    let shader = relative_path(&written.path, compiler.file)?.to_string_lossy().replace('\\', "/");
    let mut keys = json!({ "shader": shader, "entry": compiled.kernel.debug_info.entry });
    template::add_compile_options(&mut keys, &compiler.options.clone().with_paths_from(&written.path)?);
    for ConstantValue { key, text } in &compiled.constants {
        keys["constants"][key] = text.parse().unwrap_or_else(|_| text.as_str().into());
    }
    Ok(keys.as_object().cloned().unwrap_or_default())
}

impl Replacement {
    /// The new keys stand where `shader` did.
    fn apply(&self, pass: &Value) -> Map<String, Value> {
        let mut rewritten = Map::new();
        for (key, value) in pass.as_object().into_iter().flatten() {
            if key == "shader" {
                rewritten.extend(self.keys.clone());
            } else if let ("bind", Some(bind)) = (key.as_str(), value.as_object()) {
                rewritten.insert(key.clone(), self.rebind(bind).into());
            } else if !COMPILE_KEYS.contains(&key.as_str()) {
                rewritten.insert(key.clone(), value.clone());
            }
        }
        rewritten
    }

    /// A key with no partner stays, unless the source has something else there. Its buffer is then no stray.
    fn rebind(&self, bind: &Map<String, Value>) -> Map<String, Value> {
        let mut rebound = Map::new();
        for (key, buffer) in bind {
            let name = array_name(key);
            let element = &key[name.len()..];
            let mut pairs = self.pairing.pairs().filter(|(recorded, _)| recorded.is_called(name)).peekable();
            if pairs.peek().is_none() && !self.pairing.source.iter().any(|slot| slot.is_called(name)) {
                rebound.insert(key.clone(), buffer.clone());
            }
            rebound.extend(pairs.map(|(_, source)| (format!("{}{element}", source.key), buffer.clone())));
        }
        rebound
    }
}
