//! Random loops. Each has a counter that nothing else changes, so it ends.

use super::super::tree::*;
use super::build::{binary, comparison, literal, named, negate};
use super::{Context, Generator};

impl Generator {
    /// Adds a loop of any kind that the language has, with the declaration of its counter.
    pub(super) fn any_loop(&mut self, block: &mut Block, depth: u32) {
        let counter = Declaration { kind: DeclarationKind::Var, name: self.fresh_name("k"), ty: U32 };
        let first = match self.random.u32(..4) {
            0 => Some(self.below(3, 1)),
            1 if self.language == Language::Wgsl => None,
            _ => Some(literal(Scalar::U32, self.random.u32(..2))),
        };
        let start = self.statement_of(StatementKind::Declare { declaration: counter.clone(), value: first });
        let outer = self.context.clone();
        self.context = Context { can_break: true, can_continue: true, ..outer.clone() };
        let kind = if self.random.bool() {
            self.for_loop(start, &counter, depth)
        } else {
            block.push(start);
            self.introduce_reserved(&counter.name, &U32);
            if self.one_in(3) {
                self.while_loop(&counter, depth)
            } else if self.language == Language::Wgsl {
                self.wgsl_loop(&counter, depth)
            } else {
                self.do_while_loop(&counter, depth)
            }
        };
        self.context = outer;
        block.push(self.statement_of(kind));
    }

    /// The counter is below a small bound, and perhaps a further condition holds.
    fn loop_condition(&mut self, counter: &Declaration) -> Expression {
        let bound = if self.one_in(3) { self.below(5, 0) } else { literal(Scalar::U32, self.random.u32(2..5)) };
        let within = comparison(Operator::Less, named(counter), bound);
        if self.one_in(5) { binary(Operator::LogicalAnd, within, self.condition(1)) } else { within }
    }

    fn advance_counter(&mut self, counter: &Declaration) -> Statement {
        let target = named(counter);
        let stride = literal(Scalar::U32, self.random.u32(1..3));
        let kind = match self.random.u32(..4) {
            0 => StatementKind::Assign { target, operator: Some(Operator::Add), value: stride },
            1 => StatementKind::Assign { value: binary(Operator::Add, target.clone(), stride), target, operator: None },
            _ => StatementKind::Increment { target, operator: Operator::Add },
        };
        self.statement_of(kind)
    }

    fn for_loop(&mut self, start: Statement, counter: &Declaration, depth: u32) -> StatementKind {
        self.scopes.push(Vec::new());
        self.introduce_reserved(&counter.name, &U32);
        let condition = self.loop_condition(counter);
        let update = self.advance_counter(counter).into();
        let body = self.block(depth);
        self.scopes.pop();
        StatementKind::For { start: start.into(), condition, update, body }
    }

    /// The counter advances first, so that no `continue` can skip that.
    fn counted_body(&mut self, counter: &Declaration, depth: u32) -> Block {
        let mut body = vec![self.advance_counter(counter)];
        body.extend(self.block(depth));
        body
    }

    fn while_loop(&mut self, counter: &Declaration, depth: u32) -> StatementKind {
        StatementKind::While { condition: self.loop_condition(counter), body: self.counted_body(counter, depth) }
    }

    fn do_while_loop(&mut self, counter: &Declaration, depth: u32) -> StatementKind {
        StatementKind::DoWhile { body: self.counted_body(counter, depth), condition: self.loop_condition(counter) }
    }

    /// WGSL's `loop`, which is left by a `break` at its top or by a `break if` at its end.
    fn wgsl_loop(&mut self, counter: &Declaration, depth: u32) -> StatementKind {
        let ends_at_top = self.random.bool();
        let mut body = Vec::new();
        if ends_at_top {
            let condition = negate(self.loop_condition(counter));
            let accept = vec![self.statement_of(StatementKind::Break)];
            body.push(self.statement_of(StatementKind::If { condition, accept, reject: Vec::new() }));
        }
        self.scopes.push(Vec::new());
        let mut continuing = Vec::new();
        if ends_at_top && self.one_in(3) {
            body.extend(self.counted_body(counter, depth));
            self.scopes.pop();
            return StatementKind::Loop { body, continuing, break_if: None };
        }
        // The `continuing` block may use only those declarations of the body that no `continue` skips.
        if self.random.bool() {
            self.declaration(&mut body);
        }
        let rest = StatementKind::Block(self.block(depth));
        body.push(self.statement_of(rest));
        self.context = Context { can_break: false, can_continue: false, in_continuing: true, ..self.context.clone() };
        // naga takes the body and the `continuing` block for one scope, so the second hides no name of the first.
        continuing.push(self.advance_counter(counter));
        continuing.extend(self.statements(0..3, 0));
        let break_if = if ends_at_top { None } else { Some(negate(self.loop_condition(counter))) };
        self.scopes.pop();
        StatementKind::Loop { body, continuing, break_if }
    }
}
