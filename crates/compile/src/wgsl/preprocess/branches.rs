//! Follows `#if`, `#else` and `#endif` through one file.

use std::ops::Range;

use lanescope_core::base::error::{Result, bail};
use lanescope_core::files::syntax::Token;

use super::directive::Directive;
use crate::wgsl::scan::text_at;

/// What decides whether a branch is taken.
pub enum Test<'a, 't> {
    Expression(&'a [Token<'t>]),
    Defined(&'a [Token<'t>]),
    NotDefined(&'a [Token<'t>]),
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The current branch is compiled.
    Taking,
    /// No branch has been taken so far.
    Waiting,
    /// An earlier branch was taken, or the whole conditional is left out.
    Done,
}

struct Conditional {
    state: State,
    has_else: bool,
    /// Where its first directive is.
    opening: Range<usize>,
    /// Where the directive is that would have to hold for the current branch to be compiled.
    unmet: Option<Range<usize>>,
}

/// The conditionals that are open, outermost first.
#[derive(Default)]
pub struct Branches(Vec<Conditional>);

impl Branches {
    pub fn is_taking(&self) -> bool {
        self.0.last().is_none_or(|innermost| innermost.state == State::Taking)
    }

    /// The directive that leaves the current code out, unless that is because another branch was taken.
    pub fn unmet_directive(&self) -> Option<Range<usize>> {
        self.0.last()?.unmet.clone()
    }

    /// The first directive of a conditional that has no `#endif` yet.
    pub fn unclosed(&self) -> Option<&Range<usize>> {
        Some(&self.0.last()?.opening)
    }

    /// Returns false if the directive has nothing to do with branches. `holds` is asked only where the answer matters.
    pub fn follow(&mut self, directive: &Directive, holds: impl FnOnce(Test) -> Result<bool>) -> Result<bool> {
        let operands = &directive.operands[..];
        let test = match directive.keyword {
            "if" | "ifdef" | "ifndef" => {
                let state = if self.is_taking() { State::Waiting } else { State::Done };
                let unmet = self.unmet_directive();
                self.0.push(Conditional { state, has_else: false, opening: directive.span.clone(), unmet });
                test_of(directive.keyword, operands)
            }
            "elif" | "elifdef" | "elifndef" => test_of(&directive.keyword["el".len()..], operands),
            "elseif" => test_of("if", operands),
            // naga_oil writes `#else ifdef NAME`.
            "else" => test_of(text_at(operands, 0), operands.get(1..).unwrap_or_default()),
            "endif" if self.0.pop().is_some() => return Ok(true),
            "endif" => None,
            _ => return Ok(false),
        };
        let Some(conditional) = self.0.last_mut() else {
            bail!("this `#{}` has no `#if` before it", directive.keyword);
        };
        if conditional.has_else {
            bail!("this `#{}` comes after the `#else` of its `#if`", directive.keyword);
        }
        conditional.has_else = test.is_none();
        match conditional.state {
            State::Waiting if test.map_or(Ok(true), holds)? => {
                conditional.state = State::Taking;
                conditional.unmet = None;
            }
            State::Waiting => conditional.unmet = Some(directive.span.clone()),
            State::Taking | State::Done => conditional.state = State::Done,
        }
        Ok(true)
    }
}

fn test_of<'a, 't>(keyword: &str, operands: &'a [Token<'t>]) -> Option<Test<'a, 't>> {
    match keyword {
        "if" => Some(Test::Expression(operands)),
        "ifdef" => Some(Test::Defined(operands)),
        "ifndef" => Some(Test::NotDefined(operands)),
        _ => None,
    }
}
