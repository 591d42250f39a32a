//! Runs statements, and follows their control flow.

use super::super::numbers::Unsuitable;
use super::super::tree::*;
use super::expressions::combine;
use super::{Cause, Cell, Flow, Interpreter, MAX_STATEMENTS, Name, zeros};

impl<'p> Interpreter<'p> {
    /// Runs statements in a scope of their own.
    pub(super) fn block(&mut self, block: &'p [Statement]) -> Result<Flow, Unsuitable> {
        let outer = self.names.len();
        let flow = self.statements(block)?;
        self.names.truncate(outer);
        Ok(flow)
    }

    pub(super) fn statements(&mut self, block: &'p [Statement]) -> Result<Flow, Unsuitable> {
        for statement in block {
            let flow = self.execute(statement)?;
            if !matches!(flow, Flow::Next) {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn execute(&mut self, statement: &'p Statement) -> Result<Flow, Unsuitable> {
        self.statement = statement.id;
        self.statements_run += 1;
        if self.statements_run > MAX_STATEMENTS {
            return Err(Unsuitable);
        }
        self.occasion.push(statement.id);
        let flow = self.perform(&statement.kind);
        self.occasion.pop();
        flow
    }

    fn perform(&mut self, kind: &'p StatementKind) -> Result<Flow, Unsuitable> {
        match kind {
            StatementKind::Declare { declaration, value } => self.declaration(declaration, value.as_ref())?,
            StatementKind::Assign { target, operator, value } => {
                let target = self.reference(target)?;
                let mut value = self.evaluate(value)?;
                if let Some(operator) = operator {
                    value = combine(*operator, &self.read(&target), &value)?;
                }
                self.write(&target, &value, Cause::Statement);
            }
            StatementKind::Increment { target, operator } => {
                let one = Cell::constant(Number::of(target.ty.first_scalar(), 1));
                let target = self.reference(target)?;
                let value = combine(*operator, &self.read(&target), &[one])?;
                self.write(&target, &value, Cause::Statement);
            }
            StatementKind::Call(call) => {
                self.evaluate(call)?;
            }
            StatementKind::Block(block) => return self.block(block),
            StatementKind::If { condition, accept, reject } => {
                let side = if self.holds(condition)? { accept } else { reject };
                return self.block(side);
            }
            StatementKind::Switch { selector, cases } => return self.switch(selector, cases),
            StatementKind::For { .. }
            | StatementKind::While { .. }
            | StatementKind::DoWhile { .. }
            | StatementKind::Loop { .. } => {
                return self.run_loop(kind);
            }
            StatementKind::Break => return Ok(Flow::Break),
            StatementKind::Continue => return Ok(Flow::Continue),
            StatementKind::Return(None) => return Ok(Flow::Return(Vec::new())),
            StatementKind::Return(Some(value)) => return Ok(Flow::Return(self.evaluate(value)?)),
        }
        Ok(Flow::Next)
    }

    fn declaration(&mut self, declaration: &'p Declaration, value: Option<&'p Expression>) -> Result<(), Unsuitable> {
        let value = match value {
            Some(target) if declaration.kind == DeclarationKind::Pointer => {
                let target = self.reference(target)?;
                self.names.push(Name { name: &declaration.name, reference: target });
                return Ok(());
            }
            Some(value) => Some(self.evaluate(value)?),
            None if self.program.language == Language::Wgsl => Some(zeros(&declaration.ty)),
            None => None,
        };
        let variable = self.declare(&declaration.name, &declaration.ty);
        if let Some(value) = value {
            let cause = if declaration.kind == DeclarationKind::Const { Cause::Constant } else { Cause::Statement };
            self.write(&variable, &value, cause);
        }
        Ok(())
    }

    fn switch(&mut self, selector: &'p Expression, cases: &'p [Case]) -> Result<Flow, Unsuitable> {
        let selector = self.decide(selector)?.to_f64() as u32;
        let labelled = |label: Option<u32>| cases.iter().position(|case| case.labels.contains(&label));
        let first = labelled(Some(selector)).or(labelled(None)).unwrap_or(cases.len());
        for case in &cases[first..] {
            match self.block(&case.body)? {
                Flow::Next if case.falls_through => {}
                Flow::Next | Flow::Break => break,
                exit => return Ok(exit),
            }
        }
        Ok(Flow::Next)
    }

    fn run_loop(&mut self, kind: &'p StatementKind) -> Result<Flow, Unsuitable> {
        let outer = self.names.len();
        if let StatementKind::For { start, .. } = kind {
            self.execute(start)?;
        }
        let around_body = self.names.len();
        let mut flow = Flow::Next;
        let mut iterations = 0;
        while matches!(flow, Flow::Next) {
            iterations += 1;
            self.occasion.push(iterations);
            flow = self.iteration(kind, around_body)?;
            self.occasion.pop();
            self.names.truncate(around_body);
        }
        self.names.truncate(outer);
        Ok(if matches!(flow, Flow::Break) { Flow::Next } else { flow })
    }

    /// Returns `Flow::Next` if the loop goes on. `around_body` is how many names are in scope outside its body.
    fn iteration(&mut self, kind: &'p StatementKind, around_body: usize) -> Result<Flow, Unsuitable> {
        let body = match kind {
            StatementKind::For { condition, body, .. } | StatementKind::While { condition, body } => {
                if !self.holds(condition)? {
                    return Ok(Flow::Break);
                }
                body
            }
            StatementKind::DoWhile { body, .. } | StatementKind::Loop { body, .. } => body,
            _ => panic!("{kind:?} is no loop"),
        };
        if let exit @ (Flow::Break | Flow::Return(_)) = self.statements(body)? {
            return Ok(exit);
        }
        let mut ends = false;
        match kind {
            StatementKind::For { update, .. } => {
                self.names.truncate(around_body);
                self.execute(update)?;
            }
            StatementKind::DoWhile { condition, .. } => {
                self.names.truncate(around_body);
                ends = !self.holds(condition)?;
            }
            // A `continuing` block sees the declarations of the body.
            StatementKind::Loop { continuing, break_if, .. } => {
                self.statements(continuing)?;
                if let Some(condition) = break_if {
                    ends = self.holds(condition)?;
                }
            }
            _ => {}
        }
        Ok(if ends { Flow::Break } else { Flow::Next })
    }
}
