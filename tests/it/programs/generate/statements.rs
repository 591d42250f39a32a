//! Random statements, other than loops.

use std::ops::Range;

use super::super::tree::*;
use super::Generator;
use super::build::{named, part};
use super::expressions::Operation;
use super::places::Access;
use super::scopes::Visible;

impl Generator {
    /// Some statements in the current scope. Those with blocks nest at most `depth` deep.
    pub(super) fn statements(&mut self, count: Range<u32>, depth: u32) -> Block {
        let mut block = Vec::new();
        for _ in 0..self.random.u32(count) {
            self.statement(&mut block, depth);
        }
        block
    }

    /// Some statements in a scope of their case_labels.
    pub(super) fn block(&mut self, depth: u32) -> Block {
        self.scopes.push(Vec::new());
        let block = self.statements(1..4, depth);
        self.scopes.pop();
        block
    }

    fn statement(&mut self, block: &mut Block, depth: u32) {
        // The choices from 14 on have blocks. A declaration stands in for any choice that is not possible here.
        let choices = if depth == 0 { 14 } else { 21 };
        let kind = match self.random.u32(..choices) {
            0..5 => None,
            5..10 => self.assignment(),
            10 | 11 => return self.call(block),
            12 | 13 => self.guarded_exit(),
            14 | 15 => {
                let condition = self.condition(1);
                let accept = self.block(depth - 1);
                let reject = if self.random.bool() { self.block(depth - 1) } else { Vec::new() };
                Some(StatementKind::If { condition, accept, reject })
            }
            16 => Some(self.switch(depth - 1)),
            17 => Some(StatementKind::Block(self.block(depth - 1))),
            _ => return self.any_loop(block, depth - 1),
        };
        match kind {
            Some(kind) => block.push(self.statement_of(kind)),
            None => self.declaration(block),
        }
    }

    pub(super) fn declaration(&mut self, block: &mut Block) {
        let name = self.local_name();
        let mut declaration = Declaration { kind: DeclarationKind::Var, name: name.clone(), ty: self.ty(2) };
        let ty = declaration.ty.clone();
        let value = match self.random.u32(..12) {
            0 => {
                declaration.kind = DeclarationKind::Const;
                Some(self.constant(&ty))
            }
            1 | 2 => None,
            3 if self.language == Language::Wgsl
                && let Some(target) = self.target(Access::ByPointer) =>
            {
                declaration = Declaration { kind: DeclarationKind::Pointer, name, ty: target.ty.clone() };
                Some(target)
            }
            choice => {
                declaration.kind = self.pick(&[DeclarationKind::Let, DeclarationKind::Var, DeclarationKind::Var]);
                if choice < 6 {
                    Some(self.constant(&ty))
                } else if self.language == Language::Slang {
                    // In Slang a name is in scope in its case_labels initializer.
                    Some(self.hiding(&name, |this| this.expression(&ty, 2)))
                } else {
                    Some(self.expression(&ty, 2))
                }
            }
        };
        // Only WGSL sets a variable without an initializer to zero.
        let unset = value.is_none() && self.language != Language::Wgsl;
        block.push(self.statement_of(StatementKind::Declare { declaration: declaration.clone(), value }));
        if unset {
            self.hiding(&declaration.name, |this| this.first_assignments(block, named(&declaration)));
        }
        // Two pointer arguments must not reach one variable, which is hard to see through a pointer with its case_labels name.
        self.introduce(&declaration).passable = declaration.kind == DeclarationKind::Var;
        // A variable is often changed right after it is declared.
        if declaration.kind == DeclarationKind::Var && self.one_in(3) {
            let target = self.some_place_in(named(&declaration), Access::Direct);
            let assignment = self.assignment_to(target);
            block.push(self.statement_of(assignment));
        }
    }

    /// Sets a variable that has no initializer: at once, on both sides of a branch, or part by part.
    fn first_assignments(&mut self, block: &mut Block, target: Expression) {
        let parts = target.ty.parts().len();
        let kind = match self.random.u32(..4) {
            0 => {
                let condition = self.condition(1);
                let mut sides = [Vec::new(), Vec::new()];
                for side in &mut sides {
                    let value = self.expression(&target.ty, 1);
                    side.push(self.statement_of(StatementKind::Assign {
                        target: target.clone(),
                        operator: None,
                        value,
                    }));
                }
                let [accept, reject] = sides;
                StatementKind::If { condition, accept, reject }
            }
            1 if parts > 0 => {
                for index in 0..parts {
                    self.first_assignments(block, part(target.clone(), index));
                }
                return;
            }
            _ => StatementKind::Assign { value: self.expression(&target.ty, 2), target, operator: None },
        };
        block.push(self.statement_of(kind));
    }

    fn assignment(&mut self) -> Option<StatementKind> {
        let target = self.target(Access::Direct)?;
        Some(self.assignment_to(target))
    }

    fn assignment_to(&mut self, target: Expression) -> StatementKind {
        let is_number = target.ty.component().is_some_and(|scalar| scalar != Scalar::Bool);
        match self.random.u32(..6) {
            0 if matches!(target.ty, Type::Scalar(Scalar::U32 | Scalar::I32)) => {
                let operator = if self.random.bool() { Operator::Add } else { Operator::Subtract };
                StatementKind::Increment { target, operator }
            }
            1..4 if is_number => {
                let Operation { operator, right: value } = self.operation(&target.ty, 2);
                StatementKind::Assign { target, operator: Some(operator), value }
            }
            _ => StatementKind::Assign { value: self.expression(&target.ty, 3), target, operator: None },
        }
    }

    /// A call that may change its pointer arguments and the globals, and so is the only thing that its statement does.
    fn call(&mut self, block: &mut Block) {
        if self.helpers.is_empty() || self.context.pure {
            return self.declaration(block);
        }
        let helper = self.random.usize(..self.helpers.len());
        let mut free = self.visible();
        free.retain(|visible| visible.passable);
        let mut arguments = Vec::new();
        for parameter in self.helpers[helper].parameters.clone() {
            if parameter.kind == DeclarationKind::Pointer {
                arguments.push(self.pointer_argument(block, parameter.ty, &mut free));
            } else {
                arguments.push(self.expression(&parameter.ty, 1));
            }
        }
        let result = self.helpers[helper].result.clone();
        // The tree has no type for "nothing", and the type of such a call is never read.
        let call = Expression { ty: result.clone().unwrap_or(BOOL), kind: ExpressionKind::Call { helper, arguments } };
        let kind = match result {
            Some(ty) => {
                let kind = self.pick(&[DeclarationKind::Let, DeclarationKind::Var]);
                let declaration = Declaration { kind, name: self.fresh_name("v"), ty };
                self.introduce(&declaration);
                StatementKind::Declare { declaration, value: Some(call) }
            }
            None => StatementKind::Call(call),
        };
        block.push(self.statement_of(kind));
    }

    /// A place in one of the `free` variables, which is then no longer free. If none fits, a new one is declared.
    fn pointer_argument(&mut self, block: &mut Block, ty: Type, free: &mut Vec<Visible>) -> Expression {
        // naga lacks WGSL's `unrestricted_pointer_parameters`: its SPIR-V writer panics on `f(&a[1])`.
        let mut candidates = free.clone();
        candidates.retain(|visible| self.language != Language::Wgsl || visible.declaration.ty == ty);
        if let Some(place) = self.place_among(candidates, &ty, Access::ByPointer, 1)
            && !is_component(&place.expression)
        {
            free.retain(|visible| visible.declaration.name != place.variable);
            return place.expression;
        }

        let spare = Declaration { kind: DeclarationKind::Var, name: self.fresh_name("v"), ty };
        let value = self.expression(&spare.ty, 1);
        let argument = named(&spare);
        self.introduce(&spare);
        block.push(self.statement_of(StatementKind::Declare { declaration: spare, value: Some(value) }));
        argument
    }

    /// `if` with a `break`, a `continue` or a `return`, perhaps after another statement.
    fn guarded_exit(&mut self) -> Option<StatementKind> {
        let exit = match self.random.u32(..5) {
            0 | 1 if self.context.can_break => StatementKind::Break,
            2 | 3 if self.context.can_continue => StatementKind::Continue,
            // Most threads should reach the end of `main`.
            _ if self.context.in_continuing || self.context.in_main && !self.one_in(5) => return None,
            _ => StatementKind::Return(self.context.result.clone().map(|ty| self.expression(&ty, 1))),
        };
        let condition = self.condition(1);
        let mut accept = Vec::new();
        if self.one_in(3)
            && let Some(assignment) = self.assignment()
        {
            accept.push(self.statement_of(assignment));
        }
        accept.push(self.statement_of(exit));
        Some(StatementKind::If { condition, accept, reject: Vec::new() })
    }

    fn switch(&mut self, depth: u32) -> StatementKind {
        let selector = self.below(5, 1);
        let mut labels = vec![Some(0), Some(1), Some(2), Some(3)];
        self.random.shuffle(&mut labels);
        labels.truncate(self.random.usize(1..=4));
        if self.language == Language::Wgsl || !self.one_in(4) {
            labels.insert(self.random.usize(..=labels.len()), None);
        }
        let could_break = std::mem::replace(&mut self.context.can_break, true);
        let mut cases = Vec::new();
        while !labels.is_empty() {
            let count = self.random.usize(1..=labels.len().min(2));
            let case_labels = labels.drain(..count).collect();
            // WGSL has no fall-through. For some, slangc writes a branch into the middle of the next case, which
            // spirv-val refuses and which makes lavapipe lose the device.
            let falls_through = self.language == Language::Glsl && self.one_in(5);
            cases.push(Case { labels: case_labels, body: self.block(depth), falls_through });
        }
        self.context.can_break = could_break;
        StatementKind::Switch { selector, cases }
    }
}

fn is_component(place: &Expression) -> bool {
    matches!(&place.kind, ExpressionKind::Swizzle { base, .. } | ExpressionKind::Index { base, .. } if matches!(base.ty, Type::Vector(..)))
}
