//! Random statements, other than loops.

use std::ops::Range;

use super::super::tree::*;
use super::Generator;
use super::expressions::{named, part};

impl Generator {
    /// Some statements in the current scope. Those with blocks nest at most `depth` deep.
    pub(super) fn statements(&mut self, count: Range<u32>, depth: u32) -> Block {
        let mut block = Vec::new();
        for _ in 0..self.random.u32(count) {
            self.statement(&mut block, depth);
        }
        block
    }

    /// Some statements in a scope of their own.
    pub(super) fn block(&mut self, depth: u32) -> Block {
        self.scopes.push(Vec::new());
        let block = self.statements(1..4, depth);
        self.scopes.pop();
        block
    }

    fn statement(&mut self, block: &mut Block, depth: u32) {
        let action = match self.random.u32(..if depth == 0 { 14 } else { 21 }) {
            0..5 => None,
            5..10 => self.assignment(),
            10 | 11 => return self.call(block),
            12 | 13 => self.guarded_exit(),
            14 | 15 => {
                let condition = self.condition(1);
                let accept = self.block(depth - 1);
                let reject = if self.random.bool() { self.block(depth - 1) } else { Vec::new() };
                Some(Action::If { condition, accept, reject })
            }
            16 => Some(self.switch(depth - 1)),
            17 => Some(Action::Block(self.block(depth - 1))),
            _ => return self.repetition(block, depth - 1),
        };
        match action {
            Some(action) => block.push(self.statement_of(action)),
            None => self.declaration(block),
        }
    }

    /// A new name, or one of an outer scope, which it then hides.
    fn local_name(&mut self) -> String {
        let mut outer = self.visible();
        let own = self.scopes.last().unwrap();
        outer.retain(|visible| {
            visible.shadowable && own.iter().all(|taken| taken.declaration.name != visible.declaration.name)
        });
        if !outer.is_empty() && self.one_in(4) { self.pick(&outer).declaration.name } else { self.fresh_name("v") }
    }

    /// Runs `make` as if no variable had this name.
    fn hiding<T>(&mut self, name: &str, make: impl FnOnce(&mut Self) -> T) -> T {
        let scopes = self.scopes.clone();
        for scope in &mut self.scopes {
            scope.retain(|visible| visible.declaration.name != name);
        }
        let made = make(self);
        self.scopes = scopes;
        made
    }

    pub(super) fn declaration(&mut self, block: &mut Block) {
        let name = self.local_name();
        let mut declaration = Declaration { binding: Binding::Var, name: name.clone(), ty: self.ty(2) };
        let ty = declaration.ty.clone();
        let value = match self.random.u32(..12) {
            0 => {
                declaration.binding = Binding::Const;
                Some(self.constant(&ty))
            }
            1 | 2 => None,
            3 if self.language == Language::Wgsl
                && let Some(target) = self.target(false) =>
            {
                declaration = Declaration { binding: Binding::Pointer, name, ty: target.ty.clone() };
                Some(target)
            }
            kind => {
                declaration.binding = self.pick(&[Binding::Let, Binding::Var, Binding::Var]);
                Some(match self.language {
                    _ if kind < 6 => self.constant(&ty),
                    // In Slang a name is in scope in its own initializer.
                    Language::Slang => self.hiding(&name, |this| this.expression(&ty, 2)),
                    _ => self.expression(&ty, 2),
                })
            }
        };
        let unset = value.is_none() && self.language != Language::Wgsl;
        block.push(self.statement_of(Action::Declare(declaration.clone(), value)));
        if unset {
            self.hiding(&declaration.name, |this| this.first_assignments(block, named(&declaration)));
        }
        // Two pointer arguments must not reach one variable, which is hard to see through a pointer with its own name.
        self.introduce(&declaration).passable = declaration.binding == Binding::Var;
        // A variable is often changed right after it is declared.
        if declaration.binding == Binding::Var && self.one_in(3) {
            let target = self.some_place_in(named(&declaration), true);
            let assignment = self.assignment_to(target);
            block.push(self.statement_of(assignment));
        }
    }

    /// Sets a variable that has no initializer: at once, on both sides of a branch, or part by part.
    fn first_assignments(&mut self, block: &mut Block, target: Expression) {
        let parts = target.ty.parts().len();
        let action = match self.random.u32(..4) {
            0 => {
                let condition = self.condition(1);
                let mut sides = [Vec::new(), Vec::new()];
                for side in &mut sides {
                    let value = self.expression(&target.ty, 1);
                    side.push(self.statement_of(Action::Assign { target: target.clone(), operator: None, value }));
                }
                let [accept, reject] = sides;
                Action::If { condition, accept, reject }
            }
            1 if parts > 0 => {
                for index in 0..parts {
                    self.first_assignments(block, part(target.clone(), index));
                }
                return;
            }
            _ => Action::Assign { value: self.expression(&target.ty, 2), target, operator: None },
        };
        block.push(self.statement_of(action));
    }

    /// A place that may be written. A pointer cannot point to `components` of a vector.
    fn target(&mut self, components: bool) -> Option<Expression> {
        let mut candidates = self.visible();
        candidates.retain(|visible| visible.writable);
        let variable = named(&self.random.choice(candidates)?.declaration);
        Some(self.some_place_in(variable, components))
    }

    fn some_place_in(&mut self, mut target: Expression, components: bool) -> Expression {
        while !matches!(target.ty, Type::Scalar(_)) && !self.one_in(4) {
            let parts = target.ty.parts().len();
            if let Type::Vector(..) = target.ty {
                if !components {
                    break;
                }
                // WGSL cannot assign to several components at once.
                if self.language != Language::Wgsl && self.one_in(3) {
                    let len = self.random.usize(2..=parts);
                    return self.swizzle(target, len);
                }
            }
            let index = self.random.usize(..parts);
            target = self.some_part(target, index, 2);
        }
        target
    }

    fn assignment(&mut self) -> Option<Action> {
        let target = self.target(true)?;
        Some(self.assignment_to(target))
    }

    fn assignment_to(&mut self, target: Expression) -> Action {
        let is_number = target.ty.component().is_some_and(|scalar| scalar != Scalar::Bool);
        match self.random.u32(..6) {
            0 if matches!(target.ty, Type::Scalar(Scalar::U32 | Scalar::I32)) => {
                Action::Count { target, up: self.random.bool() }
            }
            1..4 if is_number => {
                let (operator, value) = self.operation(&target.ty, 2);
                Action::Assign { target, operator: Some(operator), value }
            }
            _ => Action::Assign { value: self.expression(&target.ty, 3), target, operator: None },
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
            if parameter.binding != Binding::Pointer {
                arguments.push(self.expression(&parameter.ty, 1));
                continue;
            }
            // naga lacks WGSL's `unrestricted_pointer_parameters`: its SPIR-V writer panics on `f(&a[1])`.
            let mut candidates = free.clone();
            candidates.retain(|visible| self.language != Language::Wgsl || visible.declaration.ty == parameter.ty);
            match self.place_among(candidates, &parameter.ty, false, 1) {
                Some((place, name)) if !is_component(&place) => {
                    free.retain(|visible| visible.declaration.name != name);
                    arguments.push(place);
                }
                _ => {
                    let spare = Declaration { name: self.fresh_name("v"), binding: Binding::Var, ..parameter };
                    let value = self.expression(&spare.ty, 1);
                    arguments.push(named(&spare));
                    self.introduce(&spare);
                    block.push(self.statement_of(Action::Declare(spare, Some(value))));
                }
            }
        }
        let result = self.helpers[helper].result.clone();
        let call = Expression { ty: result.clone().unwrap_or(BOOL), form: Form::Call(helper, arguments) };
        let action = match result {
            Some(ty) => {
                let binding = self.pick(&[Binding::Let, Binding::Var]);
                let declaration = Declaration { binding, name: self.fresh_name("v"), ty };
                self.introduce(&declaration);
                Action::Declare(declaration, Some(call))
            }
            None => Action::Call(call),
        };
        block.push(self.statement_of(action));
    }

    /// `if` with a `break`, a `continue` or a `return`, perhaps after another statement.
    fn guarded_exit(&mut self) -> Option<Action> {
        let exit = match self.random.u32(..5) {
            0 | 1 if self.context.can_break => Action::Break,
            2 | 3 if self.context.can_continue => Action::Continue,
            // Most threads should reach the end of `main`.
            _ if self.context.in_continuing || self.context.in_main && !self.one_in(5) => return None,
            _ => Action::Return(self.context.result.clone().map(|ty| self.expression(&ty, 1))),
        };
        let condition = self.condition(1);
        let mut accept = Vec::new();
        if self.one_in(3)
            && let Some(assignment) = self.assignment()
        {
            accept.push(self.statement_of(assignment));
        }
        accept.push(self.statement_of(exit));
        Some(Action::If { condition, accept, reject: Vec::new() })
    }

    fn switch(&mut self, depth: u32) -> Action {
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
            let own = labels.drain(..count).collect();
            // WGSL has no fall-through. For some, slangc writes a branch into the middle of the next case, which
            // spirv-val refuses and which makes lavapipe lose the device.
            let falls_through = self.language == Language::Glsl && self.one_in(5);
            cases.push(Case { labels: own, body: self.block(depth), falls_through });
        }
        self.context.can_break = could_break;
        Action::Switch { selector, cases }
    }
}

fn is_component(place: &Expression) -> bool {
    matches!(&place.form, Form::Swizzle(base, _) | Form::Index(base, _) if matches!(base.ty, Type::Vector(..)))
}
