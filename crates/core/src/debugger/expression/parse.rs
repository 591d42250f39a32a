//! A recursive descent parser for expressions.
//!
//! ```text
//! binary  = unary { operator unary }
//! unary   = ("-" | "!") unary | primary
//! primary = "(" binary ")" | number | "true" | "false" | call | name
//! call    = identifier "(" binary [ "," binary ] ")"
//! name    = identifier { "." identifier | "[" binary "]" }
//! ```

use std::str::FromStr;

use super::operator::{BinaryOp, UnaryOp};
use super::tree::{Expression, Name, Selector, SelectorKind};
use super::value::Value;
use crate::values::scalar::Scalar;

/// These two limits bound the depth of the recursion.
const MAX_LENGTH: usize = 400;
const MAX_BRACKETS: usize = 32;

/// The binary operators by precedence, loosest first. Unlike in C, `&` binds tighter than `==`.
const PRECEDENCE: &[&[(&str, BinaryOp)]] = &[
    &[("||", BinaryOp::Or)],
    &[("&&", BinaryOp::And)],
    &[("==", BinaryOp::Equal), ("!=", BinaryOp::NotEqual)],
    &[("<=", BinaryOp::LessOrEqual), (">=", BinaryOp::GreaterOrEqual), ("<", BinaryOp::Less), (">", BinaryOp::Greater)],
    &[("|", BinaryOp::BitOr)],
    &[("^", BinaryOp::BitXor)],
    &[("&", BinaryOp::BitAnd)],
    &[("<<", BinaryOp::ShiftLeft), (">>", BinaryOp::ShiftRight)],
    &[("+", BinaryOp::Add), ("-", BinaryOp::Subtract)],
    &[("*", BinaryOp::Multiply), ("/", BinaryOp::Divide), ("%", BinaryOp::Remainder)],
];

impl FromStr for Expression {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.len() > MAX_LENGTH || text.matches(['(', '[']).count() > MAX_BRACKETS {
            return Err(format!("an expression has at most {MAX_LENGTH} characters and {MAX_BRACKETS} brackets"));
        }
        let mut parser = Parser { rest: text };
        let expression = parser.expression()?;
        match parser.rest.trim() {
            "" => Ok(expression),
            rest if rest.starts_with('=') => Err("write `==` to compare".into()),
            rest => Err(format!("expected an operator, found `{rest}`")),
        }
    }
}

struct Parser<'t> {
    /// The text that has not been consumed yet.
    rest: &'t str,
}

impl<'t> Parser<'t> {
    fn expression(&mut self) -> Result<Expression, String> {
        self.binary(0)
    }

    /// Parses operands that are joined by the operators of one level of [`PRECEDENCE`], from left to right.
    fn binary(&mut self, level: usize) -> Result<Expression, String> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while let Some(&(_, op)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            let right = self.binary(level + 1)?;
            left = Expression::Binary(op, Box::new(left), Box::new(right));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expression, String> {
        let op = if self.eat("-") {
            UnaryOp::Negate
        } else if self.eat("!") {
            UnaryOp::Not
        } else {
            return self.primary();
        };
        Ok(Expression::Unary(op, Box::new(self.unary()?)))
    }

    fn primary(&mut self) -> Result<Expression, String> {
        if self.eat("(") {
            return self.expression_before(")");
        }

        let word = self.word();
        if word.is_empty() {
            return Err(match self.rest.chars().next() {
                Some(found) => format!("expected a value, found `{found}`"),
                None => "a value is missing at the end".into(),
            });
        }
        if starts_with_digit(word) {
            return Ok(Expression::Constant(number(word)?));
        }
        if let Ok(truth) = word.parse() {
            return Ok(Expression::Constant(Value::Bool(truth)));
        }
        if self.eat("(") {
            return self.call(word);
        }
        Ok(Expression::Name(Name { identifier: word.into(), path: self.path()? }))
    }

    /// Parses the rest of a call, after its opening bracket.
    fn call(&mut self, function: &str) -> Result<Expression, String> {
        match function {
            "abs" => self.one_argument(UnaryOp::Abs),
            "isnan" => self.one_argument(UnaryOp::IsNan),
            "popcount" => self.one_argument(UnaryOp::PopCount),
            "min" => self.two_arguments(BinaryOp::Min),
            "max" => self.two_arguments(BinaryOp::Max),
            _ => Err(format!("there is no function `{function}`; there are abs, min, max, isnan and popcount")),
        }
    }

    fn one_argument(&mut self, op: UnaryOp) -> Result<Expression, String> {
        let argument = self.expression_before(")")?;
        Ok(Expression::Unary(op, Box::new(argument)))
    }

    fn two_arguments(&mut self, op: BinaryOp) -> Result<Expression, String> {
        let first = self.expression_before(",")?;
        let second = self.expression_before(")")?;
        Ok(Expression::Binary(op, Box::new(first), Box::new(second)))
    }

    /// Parses an expression, and then the symbol that has to follow it.
    fn expression_before(&mut self, symbol: &str) -> Result<Expression, String> {
        let expression = self.expression()?;
        self.expect(symbol)?;
        Ok(expression)
    }

    /// Parses the fields and indices after an identifier.
    fn path(&mut self) -> Result<Vec<Selector>, String> {
        let mut path = Vec::new();
        loop {
            let start = self.rest;
            let kind = if self.eat(".") {
                match self.word() {
                    "" => return Err("the name of a member is missing after `.`".into()),
                    field => SelectorKind::Field(field.into()),
                }
            } else if self.eat("[") {
                SelectorKind::Index(self.expression_before("]")?)
            } else {
                return Ok(path);
            };
            let text = start[..start.len() - self.rest.len()].trim().into();
            path.push(Selector { text, kind });
        }
    }

    /// Consumes a symbol if it comes next, and returns whether it did. It never takes half of an operator like `&&`.
    fn eat(&mut self, symbol: &str) -> bool {
        let Some(after) = self.rest.trim_start().strip_prefix(symbol) else { return false };
        if matches!(symbol, "|" | "&" | "<" | ">") && after.starts_with(symbol) {
            return false;
        }
        self.rest = after;
        true
    }

    fn expect(&mut self, symbol: &str) -> Result<(), String> {
        if self.eat(symbol) { Ok(()) } else { Err(format!("`{symbol}` is missing")) }
    }

    /// Consumes an identifier or a number. The result is empty if neither comes next.
    fn word(&mut self) -> &'t str {
        let text = self.rest.trim_start();
        let mut end = 0;
        for next in text.chars() {
            if !continues_word(&text[..end], next) {
                break;
            }
            end += next.len_utf8();
        }
        self.rest = &text[end..];
        &text[..end]
    }
}

fn starts_with_digit(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_digit())
}

/// Whether a character belongs to the word before it. The `-` of `1e-3` does, but that of `0xE-1` is an operator.
fn continues_word(word: &str, next: char) -> bool {
    match next {
        '.' => starts_with_digit(word),
        '+' | '-' => starts_with_digit(word) && word.ends_with(['e', 'E']) && !word.contains(['x', 'X']),
        _ => next.is_alphanumeric() || next == '_',
    }
}

/// Reads a literal, which may have one of WGSL's suffixes `u`, `i` and `f`.
fn number(word: &str) -> Result<Value, String> {
    const U64: Scalar = Scalar { bits: 64, ..Scalar::U32 };

    let digits = word.trim_end_matches(['u', 'i']);
    if !word.contains('.')
        && let Ok(integer) = U64.parse(digits)
    {
        return Ok(integer.into());
    }
    Ok(Scalar::F64.parse(digits.trim_end_matches('f'))?.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::debugger::{LaneValue, Unknown};

    /// Evaluates an expression with every name unknown.
    fn constant(expression: &Expression) -> LaneValue {
        match expression {
            Expression::Constant(value) => Ok(*value),
            Expression::Name(_) => Err(Unknown::Unset),
            Expression::Unary(op, operand) => op.apply(constant(operand)),
            Expression::Binary(op, left, right) => op.apply(constant(left), constant(right)),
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
            ("unset > 0 || 2 > 1", Some(Value::Bool(true))),
            ("unset.x[2] + 1", None),
            ("1.5E+3 + 0XE-1", Some(Value::Float(1513.0))),
            ("0.0 / 0.0 != 0.0 / 0.0", Some(Value::Bool(true))),
            ("popcount(-1)", Some(Value::Integer(32))),
            ("1 / 0", None),
        ] {
            assert_eq!(constant(&text.parse().unwrap()).ok(), expected, "{text}");
        }
    }

    #[test]
    fn a_mistake_is_named() {
        for (text, message) in [
            ("lane = 5", "write `==` to compare"),
            ("min(1)", "`,` is missing"),
            ("1 +", "a value is missing at the end"),
            ("a[i + 1", "`]` is missing"),
            ("a.", "the name of a member is missing after `.`"),
            ("1 2", "expected an operator, found `2`"),
        ] {
            assert_eq!(text.parse::<Expression>(), Err(message.into()), "{text}");
        }
    }
}
