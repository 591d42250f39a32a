//! Gives specialization constants the values that the user asked for.
//!
//! Vulkan specializes by `SpecId`, and several constants may have the same one. In GLSL, `local_size_x_id = 0` declares
//! a constant with no name beside `layout(constant_id = 0) const int BLOCK`. A value goes to all of them, bit for bit.

use std::collections::{BTreeMap, HashMap};

use rspirv::spirv::{Decoration, Op, Word};

use super::operands::Operands;
use super::reader::Reader;
use crate::base::error::{Error, Result, bail};
use crate::kernel::{ConstantValue, DeclaredConstant, SpecConstant};
use crate::values::layout::Layout;
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// A constant that has a `SpecId`.
struct Declaration<'m> {
    id: Word,
    name: Option<&'m str>,
    /// The name that it has in a listing.
    listed_name: Option<String>,
    default: Number,
}

impl Declaration<'_> {
    fn is_called(&self, key: &str) -> bool {
        self.name == Some(key) || self.listed_name.as_deref() == Some(key)
    }
}

/// A value that the user gave, and the name or number that they gave it under.
struct GivenValue<'m> {
    key: &'m str,
    value: Number,
}

impl<'m> Reader<'m> {
    /// The values of the constants that are given one, by their result ids.
    pub(super) fn specialize(&mut self) -> Result<HashMap<Word, Number>> {
        let mut values = HashMap::new();
        for (spec_id, declarations) in self.declarations_by_spec_id()? {
            self.declared_constants.push(declared_constant(spec_id, &declarations));
            let Some(value) = self.given_value(spec_id, &declarations)? else {
                if let Some(remark) = remark_on_different_defaults(spec_id, &declarations) {
                    self.remarks.push(remark);
                }
                continue;
            };
            for declaration in declarations {
                values.insert(declaration.id, reinterpret(spec_id, value, declaration.default.scalar)?);
            }
            self.spec_constants.push(SpecConstant { id: spec_id, value });
        }
        Ok(values)
    }

    /// The constants of each `SpecId`. One whose type is not supported is left out, and fails where it is used.
    fn declarations_by_spec_id(&mut self) -> Result<BTreeMap<u32, Vec<Declaration<'m>>>> {
        let module = self.module;
        let mut declarations: BTreeMap<u32, Vec<Declaration>> = BTreeMap::new();
        for instruction in module.preamble() {
            let default_bits = match instruction.op() {
                Op::SpecConstant => instruction.wide_literal(0)?,
                Op::SpecConstantTrue => 1,
                Op::SpecConstantFalse => 0,
                _ => continue,
            };
            let id = instruction.result()?;
            let Some(spec_id) = module.decorated_number(id, Decoration::SpecId) else { continue };

            // The layout of any other type could depend on constants, which have not been read yet.
            let type_op = module.definition(instruction.result_type()?)?.op();
            if matches!(type_op, Op::TypeBool | Op::TypeInt | Op::TypeFloat)
                && let Ok(Layout::Scalar(scalar)) = self.result_layout(instruction).as_deref()
            {
                let declaration = Declaration {
                    id,
                    name: module.name(id),
                    listed_name: self.listed_name(id),
                    default: scalar.with_bits(default_bits),
                };
                declarations.entry(spec_id).or_default().push(declaration);
            }
        }
        Ok(declarations)
    }

    /// The value that the user gave to one `SpecId`. They may give it under several keys, if the values agree.
    fn given_value(&mut self, spec_id: u32, declarations: &[Declaration]) -> Result<Option<Number>> {
        let mut given: Option<GivenValue> = None;
        for ConstantValue { key, text } in self.input.constants {
            let Some(value) = parse_value(spec_id, declarations, key, text)? else { continue };
            if let Some(earlier) = &given
                && earlier.value.bits != value.bits
            {
                let message = format!(
                    "`{}` and `{key}` are the same constant (id {spec_id}), but are given {} and {value}",
                    earlier.key, earlier.value
                );
                return Err(Error::new(message).help("give it one value, under one name"));
            }
            given = Some(GivenValue { key, value });
            self.specialized_keys.push(key.clone());
        }
        Ok(given.map(|given| given.value))
    }
}

/// The constants of one `SpecId` go by the first of them that has a name.
fn declared_constant(spec_id: u32, declarations: &[Declaration]) -> DeclaredConstant {
    let Declaration { name, default, .. } =
        declarations.iter().find(|declaration| declaration.name.is_some()).unwrap_or(&declarations[0]);
    let name = name.map_or_else(|| spec_id.to_string(), String::from);
    DeclaredConstant { name, id: Some(spec_id), scalar: default.scalar, default: Some(*default) }
}

/// Parses `text` in the type of each declaration that `key` names. Returns `None` if it names none of them.
///
/// It is enough that one type can hold the value: of a signed and an unsigned constant, only one can hold -1.
fn parse_value(spec_id: u32, declarations: &[Declaration], key: &str, text: &str) -> Result<Option<Number>> {
    let names_all = key.parse() == Ok(spec_id);
    let mut value: Option<Number> = None;
    let mut first_failure = None;
    for declaration in declarations.iter().filter(|declaration| names_all || declaration.is_called(key)) {
        let number = match declaration.default.scalar.parse(text) {
            Ok(number) => number,
            Err(cause) => {
                first_failure.get_or_insert(cause);
                continue;
            }
        };
        let first = value.get_or_insert(number);
        if first.bits != number.bits {
            let message = format!(
                "constant `{key}`: id {spec_id} belongs to constants of the types {} and {}, in which {text} has \
                 different bits",
                first.scalar, number.scalar
            );
            return Err(Error::new(message).help("give it by the name of one of them, or give them different ids"));
        }
    }

    if value.is_none()
        && let Some(cause) = first_failure
    {
        bail!("constant `{key}`: {cause}");
    }
    Ok(value)
}

/// The bits of a value in the type of another constant with the same `SpecId`.
fn reinterpret(spec_id: u32, value: Number, scalar: Scalar) -> Result<Number> {
    if scalar.bits != value.scalar.bits {
        let message = format!("the constants with id {spec_id} differ in size: they are {} and {scalar}", value.scalar);
        return Err(Error::new(message).help("no one value fits both, so give them different ids"));
    }
    let bits = if scalar.kind == ScalarKind::Bool { u64::from(value.bits != 0) } else { value.bits };
    Ok(scalar.with_bits(bits))
}

/// Constants with one `SpecId` that get no value keep their own defaults. If those differ, that is seldom meant.
fn remark_on_different_defaults(spec_id: u32, declarations: &[Declaration]) -> Option<String> {
    let first = declarations.first()?;
    if declarations.iter().all(|declaration| declaration.default.bits == first.default.bits) {
        return None;
    }
    let defaults = declarations.iter().map(describe_default).collect::<Vec<_>>().join("; ");
    Some(format!(
        "the constants with id {spec_id} were given no value, so each keeps its own default ({defaults}); \
         a value under \"constants\" goes to all of them"
    ))
}

fn describe_default(declaration: &Declaration) -> String {
    match declaration.name {
        Some(name) => format!("{} for `{name}`", declaration.default),
        None => format!("{} for one with no name, such as a workgroup's size", declaration.default),
    }
}
