//! Finds the constants that tell the passes of a run apart, such as the shift of each round of a radix sort.

use std::collections::HashMap;

use crate::scenario::PassId;
use crate::trace::Trace;
use crate::values::scalar::Number;

/// A uniform with more scalars than this is data, such as a table, and is not looked at.
const MAX_SCALARS: usize = 64;

struct Constant {
    name: String,
    value: Number,
}

/// For each pass, those of its constants that have another value in some other pass, as `shift = 4`.
///
/// The constants of a pass are the scalars of its uniforms and push constants, and those that the host writes for it.
pub fn varying_constants(trace: &Trace) -> Vec<Vec<String>> {
    let passes: Vec<Vec<Constant>> = (0..trace.passes.len()).map(|pass| constants(trace, PassId::new(pass))).collect();

    // A constant that varies has no single value.
    let mut single_values: HashMap<&str, Option<u64>> = HashMap::new();
    for constant in passes.iter().flatten() {
        let bits = constant.value.bits;
        single_values.entry(&constant.name).or_insert(Some(bits)).take_if(|known| *known != bits);
    }
    let varies = |constant: &&Constant| single_values[constant.name.as_str()].is_none();
    let text = |constant: &Constant| format!("{} = {}", constant.name, constant.value);
    passes.iter().map(|constants| constants.iter().filter(varies).map(text).collect()).collect()
}

fn constants(trace: &Trace, id: PassId) -> Vec<Constant> {
    let pass = &trace.passes[id];
    let mut constants = Vec::new();
    for bound in &pass.resources {
        let variable = &trace.debug_info(id).variables[bound.variable];
        let name_at = |offset| {
            // The name of a member says enough, and that of its block is often the compiler's.
            let path = variable.layout.path_to(offset);
            path.strip_prefix('.').map_or_else(|| format!("{}{path}", variable.name), String::from)
        };
        // A pass that has no steps may have no record of its buffers either.
        let is_recorded = !trace.pass_steps(id).is_empty();
        if is_recorded && variable.usage.uniform && variable.layout.fixed_scalar_count() as usize <= MAX_SCALARS {
            let contents = trace.contents(bound.resource, id);
            for placed in variable.layout.fixed_scalars() {
                let value = placed.scalar.read(contents, placed.offset as usize);
                constants.push(Constant { name: name_at(placed.offset), value });
            }
        } else {
            for write in pass.host_writes.iter().filter(|write| write.resource == bound.resource).take(MAX_SCALARS) {
                constants.push(Constant { name: name_at(write.offset), value: write.value });
            }
        }
    }
    constants
}
