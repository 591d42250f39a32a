//! Expressions over the lanes of a wave, for watches and for the conditions of breakpoints.

use std::fmt;

use crate::kernel::{DebugInfo, FrameId, Role, Site, VariableId};
use crate::trace::{MAX_SCALARS, Step, Trace};
use crate::values::lanes::Lane;
use crate::values::layout::Layout;
use crate::values::scalar::{Number, Scalar, ScalarKind};

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Constant(Value),
    /// A variable and the path into it, such as `.key` or `[2]`.
    Name(String, String),
    /// An operator or a function.
    Apply(&'static str, Vec<Expression>),
}

/// Integers are exact, and do not wrap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Integer(i128),
    Float(f64),
}

/// Loosest first.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const FUNCTIONS: [(&str, usize); 5] = [("abs", 1), ("min", 2), ("max", 2), ("isnan", 1), ("popcount", 1)];
const BUILT_IN: [&str; 5] = ["lane", "thread", "wave", "workgroup", "value"];
const MAX_CHARACTERS: usize = 400;

struct Parser<'t>(&'t str);

impl<'t> Parser<'t> {
    fn eat(&mut self, symbol: &str) -> bool {
        let rest = self.0.trim_start();
        let longer = symbol.len() == 1 && "|&<>".contains(symbol) && rest.starts_with(&symbol.repeat(2));
        rest.strip_prefix(symbol).filter(|_| !longer).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, symbol: &str) -> Result<(), String> {
        if self.eat(symbol) { Ok(()) } else { Err(format!("`{symbol}` is missing")) }
    }

    fn word(&mut self) -> &'t str {
        let rest = self.0.trim_start();
        let number = rest.starts_with(|c: char| c.is_ascii_digit());
        let ends = |&(at, c): &(usize, char)| {
            let exponent = "+-".contains(c) && rest[..at].ends_with(['e', 'E']) && !rest[..at].contains(['x', 'X']);
            !(c.is_alphanumeric() || c == '_' || number && (c == '.' || exponent))
        };
        let (word, after) = rest.split_at(rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at));
        self.0 = after;
        word
    }

    fn binary(&mut self, level: usize) -> Result<Expression, String> {
        let Some(operators) = OPERATORS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            left = Expression::Apply(operator, vec![left, self.binary(level + 1)?]);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expression, String> {
        if let Some(operator) = ["-", "!"].into_iter().find(|operator| self.eat(operator)) {
            return Ok(Expression::Apply(operator, vec![self.unary()?]));
        }
        if self.eat("(") {
            return self.binary(0).and_then(|inner| self.expect(")").map(|()| inner));
        }
        let word = self.word();
        if word.is_empty() {
            return Err(self
                .0
                .chars()
                .next()
                .map_or("a value is missing at the end".into(), |c| format!("expected a value, found `{c}`")));
        }
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            let digits = word.trim_end_matches(['u', 'i']);
            let whole = Scalar { bits: 64, ..Scalar::U32 }.parse(digits).ok().filter(|_| !word.contains('.'));
            return whole
                .map_or_else(|| Scalar::F64.parse(digits.trim_end_matches('f')), Ok)
                .map(|number| Expression::Constant(number.into()));
        }
        if let Ok(truth) = word.parse() {
            return Ok(Expression::Constant(Value::Bool(truth)));
        }
        if self.eat("(") {
            let known = FUNCTIONS.iter().find(|(name, _)| *name == word);
            let &(name, count) =
                known.ok_or(format!("there is no function `{word}`; there are abs, min, max, isnan and popcount"))?;
            let argument = |nth: usize| {
                self.binary(0)
                    .and_then(|argument| self.expect(if nth + 1 == count { ")" } else { "," }).map(|()| argument))
            };
            return Ok(Expression::Apply(name, (0..count).map(argument).collect::<Result<_, _>>()?));
        }
        let mut path = String::new();
        loop {
            if self.eat(".") {
                path += &format!(".{}", self.word());
            } else if self.eat("[") {
                path += &format!("[{}]", self.word().parse::<u32>().map_err(|_| "an index must be a plain number")?);
                self.expect("]")?;
            } else {
                return Ok(Expression::Name(word.into(), path));
            }
        }
    }
}

impl std::str::FromStr for Expression {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.len() > MAX_CHARACTERS || text.matches('(').count() > 32 {
            return Err(format!("an expression has at most {MAX_CHARACTERS} characters and 32 brackets"));
        }
        let mut parser = Parser(text);
        let expression = parser.binary(0)?;
        match parser.0.trim() {
            "" => Ok(expression),
            rest if rest.starts_with('=') => Err("write `==` to compare".into()),
            rest => Err(format!("expected an operator, found `{rest}`")),
        }
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        match number.scalar.kind {
            ScalarKind::Bool => Self::Bool(number.bits != 0),
            ScalarKind::Float => Self::Float(number.to_string().parse().unwrap_or(f64::NAN)),
            _ => Self::Integer(number.to_integer()),
        }
    }
}

impl Value {
    fn integer(self) -> Option<i128> {
        match self {
            Self::Bool(truth) => Some(truth.into()),
            Self::Integer(value) => Some(value),
            Self::Float(_) => None,
        }
    }

    pub fn float(self) -> f64 {
        if let Self::Float(value) = self { value } else { self.integer().unwrap_or(0) as f64 }
    }

    pub fn is_true(self) -> bool {
        self.float() != 0.0
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(truth) => truth.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Float(value) if (*value as f32).is_normal() => write!(f, "{:?}", *value as f32),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}

/// `None` where an operand is, or the operation has no result.
fn apply(operator: &str, operands: &[Option<Value>]) -> Option<Value> {
    let settles = |truth: bool| operands.iter().flatten().any(|operand| operand.is_true() == truth);
    match operator {
        "&&" if settles(false) => return Some(Value::Bool(false)),
        "||" if settles(true) => return Some(Value::Bool(true)),
        _ => {}
    }
    let (a, b) = if let [only] = operands { (Value::Integer(0), (*only)?) } else { (operands[0]?, operands[1]?) };
    let integers = a.integer().zip(b.integer());
    let order = integers.map_or_else(|| a.float().partial_cmp(&b.float()), |(a, b)| Some(a.cmp(&b)));
    let is = |test: fn(std::cmp::Ordering) -> bool| Some(Value::Bool(order.is_some_and(test)));
    let arithmetic = |whole: fn(i128, i128) -> Option<i128>, float: fn(f64, f64) -> f64| match integers {
        Some((a, b)) => whole(a, b).map(Value::Integer),
        None => Some(Value::Float(float(a.float(), b.float()))),
    };
    let bits = |whole: fn(i128, i128) -> Option<i128>| integers.and_then(|(a, b)| whole(a, b)).map(Value::Integer);
    match operator {
        "&&" | "||" => Some(Value::Bool(operator == "&&")),
        "!" => Some(Value::Bool(!b.is_true())),
        "isnan" => Some(Value::Bool(b.float().is_nan())),
        "!=" => Some(Value::Bool(order.is_none_or(|order| order.is_ne()))),
        "==" => is(|order| order.is_eq()),
        "<" => is(|order| order.is_lt()),
        "<=" => is(|order| order.is_le()),
        ">" => is(|order| order.is_gt()),
        ">=" => is(|order| order.is_ge()),
        "+" => arithmetic(i128::checked_add, |a, b| a + b),
        "-" => arithmetic(i128::checked_sub, |a, b| a - b),
        "*" => arithmetic(i128::checked_mul, |a, b| a * b),
        "/" => arithmetic(i128::checked_div, |a, b| a / b),
        "%" => arithmetic(i128::checked_rem, |a, b| a % b),
        "abs" => arithmetic(|_, b| b.checked_abs(), |_, b| b.abs()),
        "min" => arithmetic(|a, b| Some(a.min(b)), f64::min),
        "max" => arithmetic(|a, b| Some(a.max(b)), f64::max),
        "popcount" => bits(|_, b| Some(if b < 0 { (b as u32).count_ones() } else { b.count_ones() }.into())),
        "&" => bits(|a, b| Some(a & b)),
        "|" => bits(|a, b| Some(a | b)),
        "^" => bits(|a, b| Some(a ^ b)),
        "<<" => bits(|a, b| a.checked_mul(2i128.checked_pow(b.try_into().ok()?)?)),
        _ => bits(|a, b| a.checked_shr(b.try_into().ok()?)),
    }
}

/// The variables of that name in the innermost call that has any.
fn variables_named(debug_info: &DebugInfo, frame: FrameId, name: &str) -> Vec<VariableId> {
    for frame in debug_info.stack(frame) {
        let mut found = debug_info.locals(frame);
        found.retain(|&id| debug_info.variables[id].name == name);
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

/// The position of the scalar at `path` among those of a shape.
fn leaf_at(layout: &Layout, path: &str) -> Option<usize> {
    layout.leaves(0).iter().position(|(offset, _)| layout.path_to(*offset) == path)
}

fn not_a_scalar(name: &str, layout: &Layout, path: &str) -> String {
    if leaf_at(layout, path).is_some() {
        return format!("only the first {MAX_SCALARS} scalars of `{name}` can be read");
    }
    format!("`{name}` is a `{layout}`: name one scalar, such as `{name}{}`", layout.path_to(0))
}

fn no_such_part(name: &str, path: &str) -> String {
    format!("`{name}` has no part `{path}`")
}

fn no_such_name(debug_info: &DebugInfo, frame: FrameId, name: &str) -> String {
    let mut known = BUILT_IN.to_vec();
    for frame in debug_info.stack(frame) {
        known.extend(debug_info.locals(frame).into_iter().map(|id| debug_info.variables[id].name.as_str()));
    }
    let distance = |other: &&str| strsim::damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
    match known.into_iter().min_by_key(distance).filter(|closest| distance(closest) <= name.len() / 3) {
        Some(likely) => format!("there is no `{name}` here; did you mean `{likely}`?"),
        None => format!("there is no `{name}` here"),
    }
}

impl Expression {
    /// Fails unless each name stands for a scalar at this site.
    pub fn check(&self, debug_info: &DebugInfo, site: &Site) -> Result<(), String> {
        let (name, path) = match self {
            Self::Constant(_) => return Ok(()),
            Self::Apply(_, operands) => return operands.iter().try_for_each(|operand| operand.check(debug_info, site)),
            Self::Name(name, path) => (name, path),
        };
        let variables = variables_named(debug_info, site.frame, name);
        if let Some(&first) = variables.first() {
            let recorded = |&id: &VariableId| {
                leaf_at(&debug_info.variables[id].layout, path).is_some_and(|leaf| leaf < MAX_SCALARS)
            };
            if variables.iter().any(recorded) {
                return Ok(());
            }
            return Err(not_a_scalar(name, &debug_info.variables[first].layout, path));
        }
        if !BUILT_IN.contains(&name.as_str()) {
            return Err(no_such_name(debug_info, site.frame, name));
        }
        let value = site.column(Role::Value).filter(|_| name == "value");
        if path.is_empty() || value.is_some_and(|column| leaf_at(&column.layout, path).is_some()) {
            return Ok(());
        }
        Err(no_such_part(name, path))
    }

    /// For each lane, once `step` is done; `None` where a value is undefined or not set yet. Names are those of `frame`
    /// and its callers, and `lane`, `wave`, `thread`, `workgroup` and `value`.
    pub fn evaluate(&self, trace: &Trace, step: &Step, frame: FrameId) -> Result<Vec<Option<Value>>, String> {
        let each = |value: &dyn Fn(Lane) -> Option<Value>| {
            Ok((0..step.wave_size).map(Lane).map(|lane| step.wave.thread(lane).and_then(|_| value(lane))).collect())
        };
        let (name, path) = match self {
            Self::Constant(value) => return each(&|_| Some(*value)),
            Self::Apply(operator, operands) => {
                let operands = operands
                    .iter()
                    .map(|operand| operand.evaluate(trace, step, frame))
                    .collect::<Result<Vec<_>, _>>()?;
                return each(&|lane| {
                    apply(operator, &operands.iter().map(|values| values[lane.index()]).collect::<Vec<_>>())
                });
            }
            Self::Name(name, path) => (name, path),
        };
        let debug_info = step.debug_info;
        let candidates = variables_named(debug_info, frame, name);
        let locals = candidates.into_iter().map(|id| (id, trace.local(step.wave_id, id, step.index)));
        if let Some((id, local)) = locals.max_by_key(|(_, local)| local.last_set()) {
            let layout = &debug_info.variables[id].layout;
            let leaf = local.leaves.iter().position(|(offset, _)| layout.path_to(*offset) == *path);
            let leaf = leaf.ok_or_else(|| not_a_scalar(name, layout, path))?;
            return each(&|lane| {
                local.get(lane, leaf).filter(|(reading, _)| reading.defined).map(|(reading, _)| reading.number.into())
            });
        }
        let whole = |number: u32| Some(Value::Integer(number.into()));
        match name.as_str() {
            "lane" | "thread" | "wave" | "workgroup" if !path.is_empty() => Err(no_such_part(name, path)),
            "lane" => each(&|lane| whole(lane.0)),
            "thread" => each(&|lane| whole(step.wave.thread(lane)?)),
            "wave" => each(&|_| whole(step.wave.number)),
            "workgroup" => each(&|_| whole(step.wave.workgroup)),
            // Where the step's value has no such part, it is as if undefined.
            "value" => {
                let layout = step.site.column(Role::Value).map(|column| &column.layout);
                let leaf = if path.is_empty() { Some(0) } else { layout.and_then(|layout| leaf_at(layout, path)) };
                each(&|lane| {
                    let readings = step.values(Role::Value, lane);
                    readings.get(leaf?).filter(|reading| reading.defined).map(|reading| reading.number.into())
                })
            }
            _ => Err(no_such_name(debug_info, frame, name)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn constant(expression: &Expression) -> Option<Value> {
        match expression {
            Expression::Constant(value) => Some(*value),
            Expression::Name(..) => None,
            Expression::Apply(operator, operands) => {
                apply(operator, &operands.iter().map(constant).collect::<Vec<_>>())
            }
        }
    }

    #[test]
    fn operators_bind_as_expected() {
        for (text, expected) in [
            ("1 + 2 * 3", Some(Value::Integer(7))),
            ("-7 / 2 - 1", Some(Value::Integer(-4))),
            ("0xF0 >> 4u & 3 == 3", Some(Value::Bool(true))),
            ("1 << 40 > 1e-3 && !false", Some(Value::Bool(true))),
            ("max(1.5, abs(-2)) + popcount(7)", Some(Value::Float(5.0))),
            ("unset > 0 && 1 > 2", Some(Value::Bool(false))),
            ("unset.x[2] + 1", None),
            ("1.5E+3 + 0XE-1", Some(Value::Float(1513.0))),
            ("1 / 0", None),
        ] {
            assert_eq!(constant(&text.parse().unwrap()), expected, "{text}");
        }
        assert_eq!("lane = 5".parse::<Expression>(), Err("write `==` to compare".into()));
    }

    #[test]
    fn floats_past_32_bits_are_not_shown_as_infinite() {
        assert_eq!([1e300, 1e-300, 0.1 + 0.2].map(|value| Value::Float(value).to_string()), ["1e300", "1e-300", "0.3"]);
    }
}
