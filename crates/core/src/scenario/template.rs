//! Writes a scenario for a shader.

use serde_json::{Map, Value, json};

use super::{Overrides, Scenario, VERSION, defaults};

/// JSON with small lists and objects on one line, as people write scenarios.
pub fn pretty(value: &Value, indent: usize) -> String {
    let inner = |value: &Value| pretty(value, indent + 2);
    let (open, close, parts): (_, _, Vec<String>) = match value {
        Value::Array(items) => ("[", "]", items.iter().map(inner).collect()),
        Value::Object(entries) => {
            ("{ ", " }", entries.iter().map(|(key, value)| format!("{}: {}", json!(key), inner(value))).collect())
        }
        scalar => return scalar.to_string(),
    };
    let line = format!("{open}{}{close}", parts.join(", "));
    let flat_list =
        value.as_array().is_some_and(|items| items.iter().all(|item| !item.is_array() && !item.is_object()));
    if flat_list || parts.is_empty() || indent > 2 && indent + line.len() <= 90 && !line.contains('\n') {
        return line;
    }
    let margin = " ".repeat(indent);
    format!("{}\n{margin}  {}\n{margin}{}", open.trim(), parts.join(&format!(",\n{margin}  ")), close.trim())
}

/// A scenario that runs each of `entries`, which are the shader's entry points loaded one by one.
pub fn scenario(shader: &str, entries: &[Scenario], overrides: &Overrides) -> Value {
    let (mut buffers, mut passes) = (Map::new(), Vec::new());
    for scenario in entries {
        let (pass, debug_info) = (&scenario.passes[0], &scenario.kernels[0].debug_info);
        for &(variable, id) in &pass.bindings {
            let (buffer, bytes) = (&scenario.buffers[id], &scenario.contents[id.index()]);
            let given = !scenario.about.text.is_empty();
            let entry = match given {
                true => {
                    json!({ "data": buffer.layout.numbers(bytes).into_iter().map(|number| number.to_json()).collect::<Value>() })
                }
                false => defaults::choose(&debug_info.variables[variable], debug_info.threads()).json,
            };
            buffers.entry(&buffer.name).or_insert(entry);
        }
        passes.push(json!({ "entry": debug_info.entry, "workgroups": pass.workgroups }));
    }
    let title = entries.first().map(|scenario| &scenario.about.title);
    let mut scenario = json!({ "version": VERSION, "title": title, "shader": shader });
    if !overrides.defines.is_empty() {
        scenario["defines"] = overrides.defines.iter().map(|define| (define.name(), define.value())).collect();
    }
    if !overrides.includes.is_empty() {
        scenario["include"] = overrides.includes.iter().map(|folder| folder.to_string_lossy()).collect();
    }
    (scenario["buffers"], scenario["passes"], scenario["expect"]) = (buffers.into(), passes.into(), json!({}));
    scenario
}
