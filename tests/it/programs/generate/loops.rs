//! Random loops. Each has a counter that nothing else changes, so it ends.

use super::super::tree::*;
use super::expressions::{binary, comparison, literal, named};
use super::{Context, Generator};

impl Generator {
    pub(super) fn repetition(&mut self, block: &mut Block, depth: u32) {
        let counter = Declaration { binding: Binding::Var, name: self.fresh_name("k"), ty: U32 };
        let first = match self.random.u32(..4) {
            0 => Some(self.below(3, 1)),
            1 if self.language == Language::Wgsl => None,
            _ => Some(literal(Scalar::U32, self.random.u32(..2))),
        };
        let start = self.statement_of(Action::Declare(counter.clone(), first));
        let outer = self.context.clone();
        self.context = Context { can_break: true, can_continue: true, ..outer.clone() };
        let action = if self.random.bool() {
            self.for_loop(start, &counter, depth)
        } else {
            block.push(start);
            self.introduce_fixed(&counter.name, &U32);
            if self.one_in(3) {
                self.while_loop(&counter, depth)
            } else if self.language == Language::Wgsl {
                self.bare_loop(&counter, depth)
            } else {
                self.do_while_loop(&counter, depth)
            }
        };
        self.context = outer;
        block.push(self.statement_of(action));
    }

    fn goes_on(&mut self, counter: &Declaration) -> Expression {
        let bound = if self.one_in(3) { self.below(5, 0) } else { literal(Scalar::U32, self.random.u32(2..5)) };
        let within = comparison(Operator::Less, named(counter), bound);
        if self.one_in(5) { binary(Operator::AndThen, within, self.condition(1)) } else { within }
    }

    fn count(&mut self, counter: &Declaration) -> Statement {
        let target = named(counter);
        let stride = literal(Scalar::U32, self.random.u32(1..3));
        let action = match self.random.u32(..4) {
            0 => Action::Assign { target, operator: Some(Operator::Add), value: stride },
            1 => Action::Assign { value: binary(Operator::Add, target.clone(), stride), target, operator: None },
            _ => Action::Count { target, up: true },
        };
        self.statement_of(action)
    }

    fn for_loop(&mut self, start: Statement, counter: &Declaration, depth: u32) -> Action {
        self.scopes.push(Vec::new());
        self.introduce_fixed(&counter.name, &U32);
        let condition = self.goes_on(counter);
        let update = self.count(counter).into();
        let body = self.block(depth);
        self.scopes.pop();
        Action::For { start: start.into(), condition, update, body }
    }

    /// The count comes first, where no `continue` can pass it.
    fn counted_body(&mut self, counter: &Declaration, depth: u32) -> Block {
        let mut body = vec![self.count(counter)];
        body.extend(self.block(depth));
        body
    }

    fn while_loop(&mut self, counter: &Declaration, depth: u32) -> Action {
        Action::While { condition: self.goes_on(counter), body: self.counted_body(counter, depth) }
    }

    fn do_while_loop(&mut self, counter: &Declaration, depth: u32) -> Action {
        Action::DoWhile { body: self.counted_body(counter, depth), condition: self.goes_on(counter) }
    }

    /// WGSL's `loop`, which is left by a `break` at its top or by a `break if` at its end.
    fn bare_loop(&mut self, counter: &Declaration, depth: u32) -> Action {
        let ends = |this: &mut Self| Expression { ty: BOOL, form: Form::Invert(this.goes_on(counter).into()) };
        let ends_at_top = self.random.bool();
        let mut body = Vec::new();
        if ends_at_top {
            let condition = ends(self);
            let accept = vec![self.statement_of(Action::Break)];
            body.push(self.statement_of(Action::If { condition, accept, reject: Vec::new() }));
        }
        self.scopes.push(Vec::new());
        let mut continuing = Vec::new();
        if ends_at_top && self.one_in(3) {
            body.extend(self.counted_body(counter, depth));
            self.scopes.pop();
            return Action::Loop { body, continuing, break_if: None };
        }
        // The `continuing` block may use only those declarations of the body that no `continue` passes.
        if self.random.bool() {
            self.declaration(&mut body);
        }
        let rest = Action::Block(self.block(depth));
        body.push(self.statement_of(rest));
        self.context = Context { can_break: false, can_continue: false, in_continuing: true, ..self.context.clone() };
        // naga takes the body and the `continuing` block for one scope, so the second hides no name of the first.
        continuing.push(self.count(counter));
        continuing.extend(self.statements(0..3, 0));
        let break_if = if ends_at_top { None } else { Some(ends(self)) };
        self.scopes.pop();
        Action::Loop { body, continuing, break_if }
    }
}
