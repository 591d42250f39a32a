//! Makes up inputs for a bare shader, so that one workgroup does a little of the work that the kernel is meant for.
//!
//! Each field of a uniform is a [`Parameter`]. `uses` follows it through the kernel's code, `names` reads its name, and
//! from those two `parameter` gives it a role and a first value. The other buffers are [`DataBuffer`]s.
//!
//! This module runs nothing. `run::fit` tries a [`Guess`] on the simulator, and improves it.

mod facts;
mod names;
mod parameter;
mod uses;

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};

pub use self::parameter::{Parameter, Role};
pub use super::contents::defaults::Filling;
use super::contents::defaults::{DefaultContents, MAX_PARAMETER_BYTES};
use super::contents::{self, BufferBudget, BuildContext};
use super::model::{MadeUpBuffer, ResourceId, Scenario};
use super::pattern::pattern;
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::files::{FilePath, Files};
use crate::kernel::{Variable, device_address};
use crate::values::layout::{Layout, List, ListKind};
use crate::values::scalar::{Scalar, ScalarKind};

/// A remark lists this many of a buffer's parameters.
const MAX_LISTED_PARAMETERS: usize = 16;

/// A choice of all the inputs of a bare shader.
#[derive(Clone)]
pub struct Guess {
    pub parameters: Vec<Parameter>,
    pub buffers: Vec<DataBuffer>,
    /// The buffers that hold the parameters.
    blocks: Vec<ResourceId>,
    /// For each scalar of those, the index of its parameter.
    places: Arc<HashMap<ScalarPlace, usize>>,
}

/// A buffer that holds data, and not parameters.
#[derive(Clone)]
pub struct DataBuffer {
    pub resource: ResourceId,
    pub filling: Filling,
    /// The length of its runtime array, if it has one.
    pub len: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ScalarPlace {
    resource: ResourceId,
    offset: u32,
}

impl Guess {
    /// What can be told from the code alone. The scenario is that of a bare shader, so it has one pass.
    pub fn first(scenario: &Scenario) -> Self {
        let pass = &scenario.passes[0];
        let kernel = &scenario.kernels[pass.kernel];
        let threads = kernel.debug_info.threads();

        let mut guess =
            Self { parameters: Vec::new(), buffers: Vec::new(), blocks: Vec::new(), places: Arc::default() };
        for made_up in &scenario.made_up {
            let resource = made_up.resource;
            let bound = pass.resources.iter().filter(|bound| bound.resource == resource);
            let mut variables = bound.map(|bound| &kernel.debug_info.variables[bound.variable]);
            let Some(variable) =
                variables.find(|variable| variable.scenario_name() == scenario.resources[resource].name)
            else {
                continue;
            };
            if scenario.resources[resource].texture().is_some() {
                continue;
            }
            if holds_parameters(variable) && !scenario.resources[resource].is_output {
                guess.add_block(made_up, variable);
            } else {
                guess.buffers.push(DataBuffer { resource, filling: Filling::usual(variable), len: threads });
            }
        }

        let parameter_at = |variable, offset| {
            let resource = pass.resource(variable)?;
            guess.places.get(&ScalarPlace { resource, offset }).copied()
        };
        let all_uses = uses::find(kernel, guess.parameters.len(), &parameter_at);
        for (parameter, uses) in guess.parameters.iter_mut().zip(&all_uses) {
            parameter.choose(uses, threads);
        }
        guess
    }

    /// The elements of an array share one parameter. A pointer is none.
    fn add_block(&mut self, block: &MadeUpBuffer, variable: &Variable) {
        let resource = block.resource;
        self.blocks.push(resource);
        let mut by_name = HashMap::new();
        for placed in variable.layout.fixed_scalars() {
            if block.addresses.iter().any(|address| address.offset == placed.offset) {
                continue;
            }
            let full_name = variable.layout.scalar_name(variable.scenario_name(), placed.offset);
            let name = pattern!(r"\[\d+\]").replace_all(&full_name, "").into_owned();
            let index = *by_name.entry(name.clone()).or_insert(self.parameters.len());
            if index == self.parameters.len() {
                self.parameters.push(Parameter::new(name, resource, placed.scalar));
            }
            Arc::make_mut(&mut self.places).insert(ScalarPlace { resource, offset: placed.offset }, index);
        }
    }

    /// Gives the scenario these inputs, and describes them in its remarks. `file` is the shader.
    pub fn apply(&self, scenario: &mut Scenario, file: &FilePath, files: &Files, limits: &Limits) -> Result<()> {
        let context = BuildContext { files, scenario: file, budget: BufferBudget::new(limits) };
        for &block in &self.blocks {
            let contents = self.block_contents(block, scenario);
            replace_contents(scenario, block, contents, &context)?;
        }
        let threads = scenario.kernels[0].debug_info.threads();
        for buffer in &self.buffers {
            let layout = &scenario.resources[buffer.resource].layout;
            let mut contents = buffer.filling.contents(layout, buffer.len);
            if layout.runtime_array().is_some() {
                let reason = if buffer.len == threads { "one for each thread" } else { "as far as the kernel reaches" };
                contents.description += &format!(", {reason}");
            }
            replace_contents(scenario, buffer.resource, contents, &context)?;
        }
        Ok(())
    }

    fn block_contents(&self, block: ResourceId, scenario: &Scenario) -> DefaultContents {
        let resource = &scenario.resources[block];
        let mut offsets = resource.layout.fixed_scalars().into_iter().map(|placed| placed.offset);
        let addresses = scenario.made_up_buffer(block).map_or(&[][..], |made_up| &made_up.addresses);
        let mut next_value = |_| {
            let offset = offsets.next().unwrap_or(0);
            if let Some(address) = addresses.iter().find(|address| address.offset == offset) {
                return json!(format!("&{}", scenario.resources[address.target].name));
            }
            let index = self.places.get(&ScalarPlace { resource: block, offset });
            json!(index.map_or(0, |&index| self.parameters[index].value))
        };
        let data = resource.layout.nest(&mut next_value, &with_identity_matrices);
        DefaultContents { entry: json!({ "data": data }), description: self.describe_block(block, &resource.name) }
    }

    /// For example, "rows = 8, offset = 0, and 1 in every other number".
    fn describe_block(&self, block: ResourceId, block_name: &str) -> String {
        let mut parts = Vec::new();
        let mut has_plain_floats = false;
        for parameter in self.parameters.iter().filter(|parameter| parameter.resource == block) {
            if parameter.scalar.kind == ScalarKind::Float && parameter.value == 1 {
                has_plain_floats = true;
                continue;
            }
            parts.push(match parameter.name.strip_prefix(block_name).and_then(|path| path.strip_prefix('.')) {
                Some(field) => format!("{field} = {}", parameter.value),
                None => parameter.value.to_string(),
            });
        }
        if parts.is_empty() && !has_plain_floats {
            parts.push("the addresses of made-up buffers".into());
        }
        if parts.len() > MAX_LISTED_PARAMETERS {
            parts.truncate(MAX_LISTED_PARAMETERS);
            parts.push("… (`lanescope new` prints them all)".into());
        } else if has_plain_floats {
            parts.push("1 in floats and the identity in matrices".into());
        }
        parts.join(", ")
    }
}

/// Some projects pass their parameters in a storage buffer, which is then no array.
fn holds_parameters(variable: &Variable) -> bool {
    let layout = &variable.layout;
    (variable.usage.uniform || layout.main_array().is_none()) && layout.size() <= MAX_PARAMETER_BYTES
}

/// Joins members as JSON. A matrix of ones would map every point onto one line, so it becomes the identity.
fn with_identity_matrices(layout: &Layout, members: Vec<Value>) -> Value {
    let Layout::List(List { kind: ListKind::Matrix, element, .. }) = layout else { return layout.json_group(members) };
    let column = |index: u32| (0..element.member_count()).map(|row| u32::from(row == index)).collect::<Value>();
    (0..layout.member_count()).map(column).collect()
}

fn replace_contents(
    scenario: &mut Scenario,
    resource: ResourceId,
    contents: DefaultContents,
    context: &BuildContext,
) -> Result<()> {
    let made_up = scenario.made_up.iter_mut().find(|buffer| buffer.resource == resource);
    let Some(made_up) = made_up.filter(|buffer| buffer.entry != contents.entry) else { return Ok(()) };

    let layout = &scenario.resources[resource].layout;
    let mut bytes = contents::build(&contents.entry_node()?, layout, None, context).map_err(Error::unplaced)?.bytes;
    // Another declaration of the binding may have a fixed size that is larger.
    let variables = &scenario.kernels[0].debug_info.variables;
    for bound in scenario.passes[0].resources.iter().filter(|bound| bound.resource == resource) {
        bytes.resize(bytes.len().max(variables[bound.variable].layout.size() as usize), 0);
    }
    for address in &made_up.addresses {
        Scalar::U64.with_bits(device_address(address.target.index())).write(&mut bytes, address.offset as usize);
    }
    scenario.contents[resource.index()] = bytes;

    let remark = contents.remark(&scenario.resources[resource].name);
    if let Some(old) = scenario.about.remarks.iter_mut().find(|old| **old == made_up.remark) {
        old.clone_from(&remark);
    }
    made_up.remark = remark;
    made_up.entry = contents.entry;
    Ok(())
}
