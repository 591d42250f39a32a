//! Recovers the named constants that a compiler folded away, so that the debugger can show them.
//!
//! SPIR-V keeps the names of specialization constants, and naga those of some others. The rest are read from the source,
//! if their values are beyond doubt: each is defined once, under no `#if` that could be false, as plain arithmetic on
//! scalars. Any other constant is left out. Nothing here changes what a kernel computes.

mod definitions;

use std::collections::HashMap;
use std::sync::Arc;

use lanescope_core::debugger::{Expression, Value};
use lanescope_core::files::syntax::{self, Dialect, Token, TokenKind, logical_lines};
use lanescope_core::files::{FilePath, SourceFile};
use lanescope_core::kernel::{Kernel, NamedConstant};
use lanescope_core::shader::Language;
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::{Number, Scalar, ScalarKind};

use self::definitions::{Condition, Definition, Kind, definitions};
use crate::front_end::Job;

const I32: Scalar = Scalar { kind: ScalarKind::Int, bits: 32 };
const F32: Scalar = Scalar { kind: ScalarKind::Float, bits: 32 };
/// The most names that are replaced to work out one constant. That also ends a macro that refers to itself.
const MAX_EXPANSIONS: u32 = 64;

/// Adds the constants of a shader and of the files that it includes, if the source uses them and the kernel lacks them.
pub fn add_from_source(kernel: &mut Kernel, job: &Job, source: &SourceFile, included: &[FilePath]) {
    let Ok(language) = job.request.language() else { return };
    let dialect = if language == Language::Wgsl { Dialect::Wgsl } else { Dialect::C };
    let mut headers: Vec<SourceFile> = Vec::new();
    for header in included.iter().filter_map(|path| job.context.files.text(path).ok()) {
        if header.name != source.name && headers.iter().all(|known| known.name != header.name) {
            headers.push(header);
        }
    }

    let mut found = Vec::new();
    for define in &job.request.defines {
        let value = syntax::code(define.value(), dialect);
        let kind = if define.parameters().is_some() { Kind::Unusable } else { Kind::Macro };
        found.push(Definition { name: define.name(), kind, value, conditions: Vec::new() });
    }
    let given: Vec<&str> = found.iter().map(|definition| definition.name).collect();
    let is_skipped = |condition: &Condition| matches!(condition, Condition::NotDefined(name) if given.contains(name));

    let mut mentions: HashMap<&str, u32> = given.iter().map(|&name| (name, 1)).collect();
    for file in headers.iter().chain([source]) {
        let lines = logical_lines(&file.text, dialect);
        for token in lines.iter().flat_map(|line| &line.tokens) {
            *mentions.entry(token.text).or_default() += 1;
        }
        found
            .extend(definitions(&lines, language).into_iter().filter(|found| !found.conditions.iter().any(is_skipped)));
    }

    let table = Table::new(&found, &kernel.debug_info.constants);
    let mut recovered = Vec::new();
    for Definition { name, .. } in found.iter().filter(|definition| mentions[definition.name] > 1) {
        let mut budget = MAX_EXPANSIONS;
        if table.compiled(name).is_none()
            && let Some(number) = table.number(name, &mut budget)
        {
            recovered.push(NamedConstant::scalar(name, number));
        }
    }
    Arc::make_mut(&mut kernel.debug_info).constants.extend(recovered);
}

/// What the names outside functions stand for.
struct Table<'d, 't> {
    by_name: HashMap<&'t str, Vec<&'d Definition<'t>>>,
    /// The constants that the module names.
    compiled: &'d [NamedConstant],
}

/// The text of an expression, with its names replaced.
#[derive(Default)]
struct Expansion {
    text: String,
    has_unsigned: bool,
}

impl<'d, 't> Table<'d, 't> {
    fn new(definitions: &'d [Definition<'t>], compiled: &'d [NamedConstant]) -> Self {
        let mut by_name: HashMap<&str, Vec<&Definition>> = HashMap::new();
        for definition in definitions {
            by_name.entry(definition.name).or_default().push(definition);
        }
        Self { by_name, compiled }
    }

    fn compiled(&self, name: &str) -> Option<&NamedConstant> {
        self.compiled.iter().find(|constant| constant.name == name)
    }

    fn only_definition(&self, name: &str) -> Option<&'d Definition<'t>> {
        if let [only] = self.by_name.get(name)?[..] { Some(only) } else { None }
    }

    /// The definition of a name, if there is no doubt that it takes effect. An `#ifndef` leaves none if the only
    /// definition of its macro is under it, as with an include guard or a default.
    fn certain_definition(&self, name: &str) -> Option<&'d Definition<'t>> {
        let holds = |condition: &Condition| match condition {
            Condition::NotDefined(guard) => {
                self.only_definition(guard).is_some_and(|definition| definition.conditions.contains(condition))
            }
            Condition::Other => false,
        };
        self.only_definition(name).filter(|definition| definition.conditions.iter().all(holds))
    }

    fn number(&self, name: &str, budget: &mut u32) -> Option<Number> {
        if let Some(constant) = self.compiled(name) {
            let Layout::Scalar(_) = *constant.layout else { return None };
            return Some(constant.number(*constant.layout.fixed_scalars().first()?));
        }
        let definition = self.certain_definition(name)?;
        let mut expansion = Expansion::default();
        self.expand(&definition.value, &mut expansion, budget)?;
        let value = expansion.text.parse::<Expression>().ok()?.plain_arithmetic()?;

        let scalar = match (definition.kind, value) {
            (Kind::Unusable, _) => return None,
            (Kind::Constant(Some(type_name)), _) => scalar_named(type_name)?,
            (_, Value::Bool(_)) => Scalar::BOOL,
            (_, Value::Float(_)) => F32,
            (_, Value::Integer(integer)) if expansion.has_unsigned || integer > i32::MAX.into() => Scalar::U32,
            (_, Value::Integer(_)) => I32,
        };
        match value {
            Value::Bool(truth) => scalar.integer(truth.into()).ok(),
            Value::Integer(integer) => scalar.integer(integer).ok(),
            Value::Float(float) => scalar.float(float).ok(),
        }
    }

    /// A macro is replaced by its text, as the preprocessor does it, and a constant by its value.
    fn expand(&self, tokens: &[Token], expansion: &mut Expansion, budget: &mut u32) -> Option<()> {
        let mut previous_end = None;
        for token in tokens {
            if previous_end.replace(token.span.end) != Some(token.span.start) {
                expansion.text.push(' ');
            }
            if token.kind == TokenKind::Number {
                expansion.push_literal(token.text)?;
            } else if token.kind != TokenKind::Word || matches!(token.text, "true" | "false") {
                expansion.text += token.text;
            } else {
                *budget = budget.checked_sub(1)?;
                match self.certain_definition(token.text) {
                    Some(Definition { kind: Kind::Macro, value, .. }) => self.expand(value, expansion, budget)?,
                    _ => expansion.push_number(self.number(token.text, budget)?),
                }
            }
        }
        Some(())
    }
}

impl Expansion {
    /// Returns `None` for an octal number, which an [`Expression`] would read as decimal.
    fn push_literal(&mut self, text: &str) -> Option<()> {
        let text = text.to_lowercase();
        let is_decimal_integer = !text.contains(['x', '.']);
        if is_decimal_integer && text.starts_with('0') && text[1..].starts_with(|next: char| next.is_ascii_digit()) {
            return None;
        }
        self.has_unsigned |= text.ends_with('u');
        // `1e3` is a float in a shader, and an integer in an expression.
        self.text += &if is_decimal_integer { text.replace('e', ".0e") } else { text };
        Some(())
    }

    fn push_number(&mut self, number: Number) {
        self.has_unsigned |= number.scalar.kind == ScalarKind::Uint;
        self.text += &match number.scalar.kind {
            ScalarKind::Float => format!("({:.17e})", number.to_f64()),
            _ => format!("({number})"),
        };
    }
}

fn scalar_named(type_name: &str) -> Option<Scalar> {
    match type_name {
        "bool" => Some(Scalar::BOOL),
        "uint" | "uint32_t" | "u32" => Some(Scalar::U32),
        "int" | "int32_t" | "i32" => Some(I32),
        "float" | "float32_t" | "f32" => Some(F32),
        _ => None,
    }
}
