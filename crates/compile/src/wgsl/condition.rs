//! Evaluates the integer expression of an `#if` or an `@if`, by the rules of C.

use lanescope_core::base::error::{Result, bail};
use lanescope_core::base::limits;
use lanescope_core::files::syntax::{self, Dialect, Token, TokenKind};

/// The binary operators, from those that bind most loosely to those that bind most tightly.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// `None` is what a division by zero gives. That is a mistake only if the result depends on it, as it does not in
/// `N != 0 && 64 / N > 2`.
type Value = Option<i64>;

/// `true` is 1, and any other name is 0.
pub fn evaluate(text: &str) -> Result<i64> {
    let tokens = syntax::code(text, Dialect::Wgsl);
    let mut parser = Parser { text, rest: &tokens };
    let value = parser.choice(0)?;
    if let Some(extra) = parser.rest.first() {
        bail!("unexpected `{}` in this condition", extra.text);
    }
    match value {
        Some(value) => Ok(value),
        None => bail!("this condition divides by zero"),
    }
}

struct Parser<'a, 't> {
    text: &'t str,
    rest: &'a [Token<'t>],
}

impl<'t> Parser<'_, 't> {
    /// The next operator. Each of its characters is a token.
    fn operator(&self) -> &'t str {
        let Some(first) = self.rest.first() else { return "" };
        match self.text.get(first.span.start..first.span.start + 2) {
            Some(pair) if OPERATORS.iter().any(|level| level.contains(&pair)) => pair,
            _ => first.text,
        }
    }

    fn take(&mut self, symbol: &str) -> bool {
        let is_next = self.operator() == symbol;
        if is_next {
            self.rest = &self.rest[symbol.len()..];
        }
        is_next
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        if !self.take(symbol) {
            bail!("this condition lacks a `{symbol}`");
        }
        Ok(())
    }

    /// Reads `a ? b : c`, or anything that binds more tightly.
    fn choice(&mut self, depth: usize) -> Result<Value> {
        let condition = self.binary(0, depth)?;
        if !self.take("?") {
            return Ok(condition);
        }
        let if_true = self.choice(depth + 1)?;
        self.expect(":")?;
        let if_false = self.choice(depth + 1)?;
        Ok(condition.and_then(|condition| if condition != 0 { if_true } else { if_false }))
    }

    fn binary(&mut self, level: usize, depth: usize) -> Result<Value> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.operand(depth);
        };
        let mut left = self.binary(level + 1, depth)?;
        while let Some(operator) = operators.iter().find(|operator| self.take(operator)) {
            let right = self.binary(level + 1, depth)?;
            left = left.and_then(|left| apply(operator, left, right));
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Value> {
        if depth > limits::WGSL_NESTING {
            bail!(Limit, "this condition is nested more deeply than the limit of {}", limits::WGSL_NESTING);
        }
        let Some(token) = self.rest.split_off_first() else {
            bail!("this condition ends where a value should be");
        };
        Ok(match token.text {
            "(" => {
                let value = self.choice(depth + 1)?;
                self.expect(")")?;
                value
            }
            "+" => self.operand(depth + 1)?,
            "-" => self.operand(depth + 1)?.map(i64::wrapping_neg),
            "~" => self.operand(depth + 1)?.map(|value| !value),
            "!" => self.operand(depth + 1)?.map(|value| (value == 0).into()),
            name if token.kind == TokenKind::Word => Some((name == "true").into()),
            number if token.kind == TokenKind::Number => Some(integer(number)?),
            other => bail!("unexpected `{other}` in this condition"),
        })
    }
}

fn integer(literal: &str) -> Result<i64> {
    let lower_case = literal.to_lowercase();
    let digits = lower_case.trim_end_matches(['u', 'i', 'l']);
    let parsed = match digits.strip_prefix("0x") {
        Some(hexadecimal) => i64::from_str_radix(hexadecimal, 16),
        None if digits.starts_with('0') => i64::from_str_radix(digits, 8),
        None => digits.parse(),
    };
    match parsed {
        Ok(value) => Ok(value),
        Err(_) => bail!("a condition takes only integers of up to 64 bits, and `{literal}` is not one"),
    }
}

fn apply(operator: &str, left: i64, right: Value) -> Value {
    Some(match operator {
        "||" => (left != 0 || right? != 0).into(),
        "&&" => (left != 0 && right? != 0).into(),
        "|" => left | right?,
        "^" => left ^ right?,
        "&" => left & right?,
        "==" => (left == right?).into(),
        "!=" => (left != right?).into(),
        "<" => (left < right?).into(),
        "<=" => (left <= right?).into(),
        ">" => (left > right?).into(),
        ">=" => (left >= right?).into(),
        "<<" => left.wrapping_shl(right? as u32),
        ">>" => left.wrapping_shr(right? as u32),
        "+" => left.wrapping_add(right?),
        "-" => left.wrapping_sub(right?),
        "*" => left.wrapping_mul(right?),
        "/" => left.checked_div(right?)?,
        _ => left.checked_rem(right?)?,
    })
}
