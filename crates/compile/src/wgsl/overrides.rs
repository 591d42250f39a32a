//! Gives WGSL's `override` constants the values that a scenario or the command line asks for.

use std::collections::HashMap;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::kernel::{ConstantValue, DeclaredConstant};
use lanescope_core::shader::Request;
use lanescope_core::values::scalar::{Number, Scalar, ScalarKind};
use naga::back::PipelineConstants;
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::valid::ModuleInfo;
use naga::{Expression, Handle, Literal, Module, Override, ShaderStage};

use super::mapped::MappedText;
use super::missing::quoted_list;
use super::parse::at_span;

/// The most overrides with no value that one error names.
const MAX_ASKED_FOR: usize = 12;
/// The threads along each axis of a made-up workgroup, if one, two or three overrides decide its size.
const USUAL_SIDES: [u32; 3] = [64, 8, 4];

/// The overrides of a module, and the values that a request gives to them.
#[derive(Default)]
pub struct Overrides {
    pub declared: Vec<DeclaredConstant>,
    /// The values, under the keys that naga and wgpu expect: an override's `@id` if it has one, or else its name.
    pub values: PipelineConstants,
    /// The names or numbers that the request used.
    pub names: Vec<String>,
    /// Notes for the user, about overrides that were given two values.
    pub remarks: Vec<String>,
    /// The values that were made up.
    pub guessed: Vec<ConstantValue>,
}

/// A module with one entry point, whose overrides have become constants.
pub struct Specialized {
    pub module: Module,
    pub info: ModuleInfo,
}

/// A value that the request gives to an override.
#[derive(Clone)]
struct Assignment<'r> {
    /// What the request calls the override.
    name: &'r str,
    /// What naga calls it.
    key: String,
    value: Number,
}

impl Overrides {
    /// Collects the request's constants, and then its defines, since `-D` sets an override too.
    pub fn of(module: &Module, request: &Request) -> Result<Self> {
        let declared = module.overrides.iter().filter_map(|(_, declared)| describe(module, declared)).collect();
        let mut overrides = Self { declared, ..Self::default() };
        let mut by_key: HashMap<String, Assignment> = HashMap::new();
        for ConstantValue { key: name, text } in &request.constants {
            let Some(assignment) = parse_assignment(module, name, text)? else { continue };
            if let Some(earlier) = by_key.insert(assignment.key.clone(), assignment.clone())
                && earlier.name != assignment.name
                && earlier.value.bits != assignment.value.bits
            {
                overrides.remarks.push(format!(
                    "`{}` and `{name}` are the same override (id {}), so {} replaces {}",
                    earlier.name, assignment.key, assignment.value, earlier.value
                ));
            }
            overrides.add(assignment);
        }
        // A define is meant to replace the scenario's value, so that needs no remark.
        for define in &request.defines {
            if let Some(assignment) = parse_assignment(module, define.name(), define.value())? {
                overrides.add(assignment);
            }
        }
        Ok(overrides)
    }

    fn add(&mut self, assignment: Assignment) {
        self.values.insert(assignment.key, assignment.value.to_f64());
        self.names.push(assignment.name.into());
    }

    /// The keys of the overrides that the entry point needs in a module, and that have no value.
    pub fn missing(&self, module: &Module, info: &ModuleInfo, entry: &str) -> Vec<String> {
        let mut values = self.values.clone();
        let mut missing = Vec::new();
        // naga names one at a time, so each is given a value in order to learn of the next.
        while module.overrides.iter().any(|(_, declared)| declared.init.is_none())
            && missing.len() < MAX_ASKED_FOR
            && let Err(PipelineConstantError::MissingValue(key)) =
                process_overrides(module, info, Some((ShaderStage::Compute, entry)), &values)
        {
            values.insert(key.clone(), 1.0);
            missing.push(key);
        }
        missing
    }

    /// Makes up the workgroup's size, and floats, which are 1 as in a uniform. No value suits all other overrides.
    pub fn guess(&mut self, module: &Module, sizes: &[String], others: &[String]) {
        let side = USUAL_SIDES[sizes.len().clamp(1, USUAL_SIDES.len()) - 1];
        for key in sizes.iter().chain(others) {
            let Some(declared) = find_override(module, key).map(|handle| &module.overrides[handle]) else { continue };
            let value = match scalar_of(module, declared).kind {
                ScalarKind::Float => 1,
                _ if sizes.contains(key) => side,
                _ => continue,
            };
            if self.values.insert(key.clone(), value.into()).is_none() {
                let name = declared.name.as_ref().unwrap_or(key);
                self.guessed.push(ConstantValue { key: name.clone(), text: value.to_string() });
            }
        }
    }

    /// Fails, and asks for all of these overrides, unless each has been given a value.
    pub fn require(&self, module: &Module, keys: &[String], source: &MappedText) -> Result<()> {
        if keys.iter().all(|key| self.values.contains_key(key)) {
            return Ok(());
        }
        Err(missing_values(module, keys, source))
    }

    /// Evaluates the overrides that an entry point uses.
    pub fn apply(&self, module: &Module, info: &ModuleInfo, entry: &str, source: &MappedText) -> Result<Specialized> {
        match process_overrides(module, info, Some((ShaderStage::Compute, entry)), &self.values) {
            Ok((module, info)) => Ok(Specialized { module: module.into_owned(), info: info.into_owned() }),
            Err(other) => Err(Error::new(other.to_string()).about(&source.name)),
        }
    }
}

/// The override that has this name, or this number as its `@id`.
fn find_override(module: &Module, name_or_id: &str) -> Option<Handle<Override>> {
    for (handle, declared) in module.overrides.iter() {
        let has_id = declared.id.is_some_and(|id| name_or_id.parse() == Ok(id));
        if has_id || declared.name.as_deref() == Some(name_or_id) {
            return Some(handle);
        }
    }
    None
}

/// Reads `text` in the type of the override `name`. Returns `None` if the module has no such override.
fn parse_assignment<'r>(module: &Module, name: &'r str, text: &str) -> Result<Option<Assignment<'r>>> {
    let Some(handle) = find_override(module, name) else {
        return Ok(None);
    };
    let declared = &module.overrides[handle];
    let scalar = scalar_of(module, declared);
    let value = scalar.parse(text).map_err(|cause| Error::new(format!("constant `{name}`: {cause}")))?;
    let key = match declared.id {
        Some(id) => id.to_string(),
        None => name.into(),
    };
    Ok(Some(Assignment { name, key, value }))
}

/// Gives `None` for an override with no name, which naga makes of an expression such as a workgroup's size.
fn describe(module: &Module, declared: &Override) -> Option<DeclaredConstant> {
    let scalar = scalar_of(module, declared);
    let default = match declared.init.map(|init| &module.global_expressions[init]) {
        Some(&Expression::Literal(Literal::U32(value))) => scalar.integer(value.into()).ok(),
        Some(&Expression::Literal(Literal::I32(value))) => scalar.integer(value.into()).ok(),
        Some(&Expression::Literal(Literal::Bool(value))) => scalar.integer(value.into()).ok(),
        Some(&Expression::Literal(Literal::F16(value))) => scalar.float(value.into()).ok(),
        Some(&Expression::Literal(Literal::F32(value))) => scalar.float(value.into()).ok(),
        _ => None,
    };
    Some(DeclaredConstant { name: declared.name.clone()?, id: declared.id.map(u32::from), scalar, default })
}

fn scalar_of(module: &Module, declared: &Override) -> Scalar {
    module.types[declared.ty].inner.scalar().map_or(Scalar::BOOL, convert_scalar)
}

fn convert_scalar(scalar: naga::Scalar) -> Scalar {
    let kind = match scalar.kind {
        naga::ScalarKind::Float => ScalarKind::Float,
        naga::ScalarKind::Sint => ScalarKind::Int,
        naga::ScalarKind::Uint => ScalarKind::Uint,
        _ => return Scalar::BOOL,
    };
    Scalar { kind, bits: scalar.width * 8 }
}

fn missing_values(module: &Module, keys: &[String], source: &MappedText) -> Error {
    let mut handles: Vec<Handle<Override>> = keys.iter().filter_map(|key| find_override(module, key)).collect();
    handles.sort_by_key(|&handle| module.overrides.get_span(handle).to_range().map(|range| range.start));
    handles.dedup();
    let names: Vec<&str> = handles.iter().filter_map(|&handle| module.overrides[handle].name.as_deref()).collect();
    let message = match names[..] {
        [name] => format!("the override `{name}` has no value"),
        _ => format!("the overrides {} have no values", quoted_list(&names, "and")),
    };
    let options: Vec<String> = names.iter().map(|name| format!("-D {name}=VALUE")).collect();
    let span = handles.first().map(|&handle| module.overrides.get_span(handle));
    at_span(Error::of_kind(ErrorKind::NoOverrideValue, message), source, span)
        .help(format!("give {}, or the same under \"constants\" in a scenario", options.join(" ")))
}
