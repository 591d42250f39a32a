//! The specialization constants and WGSL overrides of a scenario: those that it gives, and those that it could give.

use super::passes::pass_objects;
use super::text::{Change, KeyPath, extended};
use super::typed;
use crate::base::error::{Result, bail};
use crate::kernel::DeclaredConstant;
use crate::scenario::Loaded;
use crate::scenario::json::JsonNode;
use crate::scenario::parse::constants;
use crate::shader::is_identifier;
use crate::values::scalar::Scalar;

#[derive(Debug)]
pub struct Constant {
    /// Where the constant's value is, or would be.
    key_path: KeyPath,
    pub name: String,
    /// The pass that gives the value, such as `passes.1`, unless it is for the whole scenario.
    pub pass: Option<String>,
    /// The value that the scenario gives. It is empty if the shader's default holds.
    pub value: String,
    /// The labels of the values that the scenario offers, if it offers any.
    pub choices: Vec<String>,
    pub chosen: Option<usize>,
    /// It is `None` if no kernel is known to have the constant.
    pub declared: Option<DeclaredConstant>,
}

impl Constant {
    pub(super) fn all(root: &JsonNode, loaded: Option<&Loaded>) -> Vec<Self> {
        let kernels = loaded.map_or(&[][..], |loaded| &loaded.scenario.kernels);
        let declarations = || kernels.iter().flat_map(|kernel| &kernel.declared_constants);

        let mut found = Vec::new();
        for pass in pass_objects(root) {
            for property in pass.node.properties_of("constants").unwrap_or_default() {
                let mut constant = Self::without_value(&pass.key_path, property.name());
                constant.declared = declarations().find(|declared| is_called(declared, property.name())).cloned();
                constant.read_value(&property.value);
                found.push(constant);
            }
        }
        for declared in declarations() {
            if !found.iter().any(|constant| is_called(declared, &constant.name)) {
                found.push(Self { declared: Some(declared.clone()), ..Self::without_value(&[], &declared.name) });
            }
        }

        // A constant keeps its place in the list when it gets a value.
        found.sort_by_key(|constant| declarations().position(|declared| is_called(declared, &constant.name)));
        found
    }

    fn without_value(pass: &[String], name: &str) -> Self {
        Self {
            key_path: extended(pass, &["constants", name]),
            name: name.into(),
            pass: (!pass.is_empty()).then(|| pass.join(".")),
            value: String::new(),
            choices: Vec::new(),
            chosen: None,
            declared: None,
        }
    }

    fn read_value(&mut self, node: &JsonNode) {
        self.value = constants::value(node).unwrap_or_default().into();
        let choices = constants::choices(node).unwrap_or_default();
        self.chosen = choices.iter().position(|choice| choice.value == self.value);
        self.choices = choices.iter().map(|choice| choice.label.into()).collect();
        if !choices.is_empty() {
            self.key_path.push("value".into());
        }
    }

    /// With nothing typed, the constant goes back to the shader's default.
    pub fn set(&self, typed: &str) -> Result<Vec<Change>> {
        let Some(value) = typed::single(typed)? else { return Ok(vec![Change::Remove(self.key_path.clone())]) };
        let scalar = self.declared.as_ref().map_or(Scalar::F64, |declared| declared.scalar);
        typed::node(&value)?.number(scalar)?;
        Ok(vec![Change::Set(self.key_path.clone(), value)])
    }

    pub fn choose(&self, label: &str) -> Vec<Change> {
        vec![Change::Set(self.key_path.clone(), label.into())]
    }

    /// Reads `NAME = VALUE`. A name with no value gets the value 1, as with `-D`.
    pub fn add(typed: &str) -> Result<Vec<Change>> {
        let (name, value) = typed.split_once('=').unwrap_or((typed, "1"));
        let name = name.trim();
        if !is_identifier(name) && name.parse::<u32>().is_err() {
            bail!("`{name}` cannot be the name or the id of a constant");
        }
        Self::without_value(&[], name).set(value)
    }
}

fn is_called(declared: &DeclaredConstant, key: &str) -> bool {
    declared.name == key || declared.id.is_some_and(|id| key.parse() == Ok(id))
}
