//! Gives specialization constants their values.
//!
//! Vulkan specializes by `SpecId`, and several constants may have the same one. In GLSL, `local_size_x_id = 0` declares
//! a constant with no name beside `layout(constant_id = 0) const int BLOCK`. A value goes to all of them, bit for bit.

use std::collections::{BTreeMap, HashMap};

use rspirv::spirv::{Decoration, Op, Word};

use super::Reader;
use super::module::Operands;
use crate::base::error::{Error, Result, bail};
use crate::values::layout::Layout;
use crate::values::scalar::{Number, Scalar, ScalarKind};

/// A constant that has a `SpecId`.
struct Declared<'m> {
    result: Word,
    name: Option<&'m str>,
    default: Number,
}

/// The value that `key` gives to the constants of one id. `None` if it means none of them.
fn value_for(spec_id: u32, constants: &[Declared], key: &str, text: &str) -> Result<Option<Number>> {
    let by_number = key.parse() == Ok(spec_id);
    let meant = constants.iter().filter(|constant| by_number || constant.name == Some(key));
    // Of a signed and an unsigned constant, only one may be able to hold the value.
    let mut value: Option<Number> = None;
    let mut failure = None;
    for constant in meant {
        match (constant.default.scalar.parse(text), value) {
            (Ok(number), Some(earlier)) if number.bits != earlier.bits => {
                let types = format!("{} and {}", earlier.scalar, number.scalar);
                let error = Error::new(format!(
                    "constant `{key}`: id {spec_id} belongs to constants of the types {types}, in which {text} has different bits"
                ));
                return Err(error.help("give it by the name of one of them, or give them different ids"));
            }
            (Ok(number), _) => value = value.or(Some(number)),
            (Err(cause), _) => failure = failure.or(Some(cause)),
        }
    }
    match (value, failure) {
        (None, Some(cause)) => bail!("constant `{key}`: {cause}"),
        _ => Ok(value),
    }
}

/// The same bits in another type of that size.
fn reinterpret(value: Number, scalar: Scalar) -> Number {
    if scalar.kind == ScalarKind::Bool { scalar.with((value.bits != 0).into()) } else { scalar.with(value.bits) }
}

fn remark_on_defaults(spec_id: u32, constants: &[Declared]) -> Option<String> {
    if constants.iter().all(|constant| constant.default.bits == constants[0].default.bits) {
        return None;
    }
    let describe = |constant: &Declared| match constant.name {
        Some(name) => format!("{} for `{name}`", constant.default),
        None => format!("{} for one with no name, such as a workgroup's size", constant.default),
    };
    let defaults = constants.iter().map(describe).collect::<Vec<_>>().join("; ");
    Some(format!(
        "the constants with id {spec_id} were given no value, so each keeps its own default ({defaults}); \
         a value under \"constants\" goes to all of them"
    ))
}

impl<'m> Reader<'m> {
    /// The values of the constants that are given one, by their result ids.
    pub(super) fn specialize(&mut self) -> Result<HashMap<Word, Number>> {
        let mut values = HashMap::new();
        for (spec_id, constants) in self.declared_constants()? {
            let Some(value) = self.given_value(spec_id, &constants)? else {
                self.remarks.extend(remark_on_defaults(spec_id, &constants));
                continue;
            };
            for constant in constants {
                let scalar = constant.default.scalar;
                if scalar.bits != value.scalar.bits {
                    let types = format!("{} and {scalar}", value.scalar);
                    let error = Error::new(format!("the constants with id {spec_id} differ in size: they are {types}"));
                    return Err(error.help("no one value fits both, so give them different ids"));
                }
                values.insert(constant.result, reinterpret(value, scalar));
            }
            self.specialization.push((spec_id, value));
        }
        Ok(values)
    }

    /// The constants of each `SpecId`. One whose type is not supported is left to fail where it is used.
    fn declared_constants(&mut self) -> Result<BTreeMap<u32, Vec<Declared<'m>>>> {
        let module = self.module;
        let mut declared: BTreeMap<u32, Vec<Declared>> = BTreeMap::new();
        for instruction in &module.instructions[..module.preamble] {
            let bits = match instruction.op() {
                Op::SpecConstant => instruction.wide_literal(0)?,
                Op::SpecConstantTrue => 1,
                Op::SpecConstantFalse => 0,
                _ => continue,
            };
            let result = instruction.result()?;
            let Some(spec_id) = module.decorated_number(result, None, Decoration::SpecId) else { continue };
            let ty = instruction.ty()?;
            // The shape of any other type could depend on constants, which are not read yet.
            let is_scalar = matches!(module.definition(ty)?.op(), Op::TypeBool | Op::TypeInt | Op::TypeFloat);
            if is_scalar && let Ok(Layout::Scalar(scalar)) = self.layout(ty).as_deref() {
                let constant = Declared { result, name: module.name(result, None), default: scalar.with(bits) };
                declared.entry(spec_id).or_default().push(constant);
            }
        }
        Ok(declared)
    }

    fn given_value(&mut self, spec_id: u32, constants: &[Declared]) -> Result<Option<Number>> {
        let mut given: Option<(&str, Number)> = None;
        for (key, text) in self.input.constants {
            let Some(value) = value_for(spec_id, constants, key, text)? else { continue };
            if let Some((earlier_key, earlier)) = given
                && earlier.bits != value.bits
            {
                let error = Error::new(format!(
                    "`{earlier_key}` and `{key}` are the same constant (id {spec_id}), but are given {earlier} and {value}"
                ));
                return Err(error.help("give it one value, under one name"));
            }
            given = Some((key, value));
            self.specialized.push(key.clone());
        }
        Ok(given.map(|(_, value)| value))
    }
}
