//! Works out the values of expressions, and the places that they name.

use super::super::numbers::{self, Unsuitable};
use super::super::tree::*;
use super::{Cause, Cell, Flow, Interpreter, Name, Reference};

/// What a call passes for one parameter.
struct Argument {
    value: Vec<Cell>,
    /// Where the value is, if it is passed by pointer or as `inout`.
    place: Option<Reference>,
}

/// An `inout` parameter, and the place that it is copied back to.
struct CopyOut {
    parameter: Reference,
    place: Reference,
}

/// Applies an operator to each pair of components. A lone scalar goes with every component of the other side.
pub fn combine(operator: Operator, left: &[Cell], right: &[Cell]) -> Result<Vec<Cell>, Unsuitable> {
    let mut result = Vec::new();
    for index in 0..left.len().max(right.len()) {
        let a = left[index % left.len()];
        let b = right[index % right.len()];
        result.push(Cell {
            number: numbers::apply(operator, a.number, b.number)?,
            sources: a.sources | b.sources,
            computed: true,
        });
    }
    Ok(result)
}

fn dot(left: &[Cell], right: &[Cell]) -> Result<Vec<Cell>, Unsuitable> {
    let products = combine(Operator::Multiply, left, right)?;
    let mut sum = vec![products[0]];
    for &product in &products[1..] {
        sum = combine(Operator::Add, &sum, &[product])?;
    }
    Ok(sum)
}

/// Whether the expression is a variable or a part of one, and not a part of a computed value.
fn is_place(expression: &Expression) -> bool {
    match &expression.kind {
        ExpressionKind::Name(_) | ExpressionKind::Pointee(_) => true,
        ExpressionKind::Field { base, .. }
        | ExpressionKind::Index { base, .. }
        | ExpressionKind::Swizzle { base, .. } => is_place(base),
        _ => false,
    }
}

impl<'p> Interpreter<'p> {
    pub(super) fn holds(&mut self, condition: &'p Expression) -> Result<bool, Unsuitable> {
        Ok(self.decide(condition)? == Number::Bool(true))
    }

    /// Evaluates a condition, a selector or an index.
    pub(super) fn decide(&mut self, expression: &'p Expression) -> Result<Number, Unsuitable> {
        let number = self.evaluate(expression)?[0].number;
        self.decisions.push(number);
        Ok(number)
    }

    /// Which scalars of its base a field, an element or a swizzle takes.
    fn selection(&mut self, part: &'p Expression) -> Result<Vec<usize>, Unsuitable> {
        Ok(match &part.kind {
            ExpressionKind::Field { base, field } => base.ty.range_of(*field).collect(),
            ExpressionKind::Index { base, index } => base.ty.range_of(self.decide(index)?.to_f64() as usize).collect(),
            ExpressionKind::Swizzle { components, .. } => components.clone(),
            other => panic!("{other:?} is no part"),
        })
    }

    pub(super) fn reference(&mut self, place: &'p Expression) -> Result<Reference, Unsuitable> {
        match &place.kind {
            ExpressionKind::Name(name) | ExpressionKind::Pointee(name) => {
                let found = self.names.iter().rfind(|known| known.name == name).expect("the name is in scope");
                Ok(found.reference.clone())
            }
            ExpressionKind::Field { base, .. }
            | ExpressionKind::Index { base, .. }
            | ExpressionKind::Swizzle { base, .. } => {
                let whole = self.reference(base)?;
                let scalars = self.selection(place)?.into_iter().map(|scalar| whole.scalars[scalar]).collect();
                Ok(Reference { variable: whole.variable, scalars })
            }
            other => panic!("{other:?} is no place"),
        }
    }

    pub(super) fn evaluate(&mut self, expression: &'p Expression) -> Result<Vec<Cell>, Unsuitable> {
        match &expression.kind {
            ExpressionKind::Literal(number) => Ok(vec![Cell::constant(*number)]),
            ExpressionKind::Field { base, .. }
            | ExpressionKind::Index { base, .. }
            | ExpressionKind::Swizzle { base, .. }
                if !is_place(base) =>
            {
                let whole = self.evaluate(base)?;
                Ok(self.selection(expression)?.into_iter().map(|scalar| whole[scalar]).collect())
            }
            ExpressionKind::Name(_)
            | ExpressionKind::Pointee(_)
            | ExpressionKind::Field { .. }
            | ExpressionKind::Index { .. }
            | ExpressionKind::Swizzle { .. } => {
                let place = self.reference(expression)?;
                Ok(self.read(&place))
            }
            ExpressionKind::Negate(operand) => {
                let mut cells = self.evaluate(operand)?;
                for cell in &mut cells {
                    cell.number = numbers::negate(cell.number);
                    cell.computed = true;
                }
                Ok(cells)
            }
            ExpressionKind::Binary { operator, left, right } => self.binary(*operator, left, right),
            ExpressionKind::Dot(left, right) => dot(&self.evaluate(left)?, &self.evaluate(right)?),
            ExpressionKind::Convert(operand) => {
                let mut cells = self.evaluate(operand)?;
                for (cell, scalar) in cells.iter_mut().zip(expression.ty.scalars()) {
                    cell.number = numbers::convert(cell.number, scalar)?;
                    cell.computed = true;
                }
                Ok(cells)
            }
            ExpressionKind::Construct(parts) => {
                let mut cells = Vec::new();
                for part in parts {
                    cells.extend(self.evaluate(part)?);
                }
                // A vector that is made of one scalar has it in every component.
                cells.resize(expression.ty.scalars().len(), cells[0]);
                Ok(cells)
            }
            ExpressionKind::Select(choice) => self.select(choice),
            ExpressionKind::Conditional(choice) => {
                let side = if self.holds(&choice.condition)? { &choice.accept } else { &choice.reject };
                self.evaluate(side)
            }
            ExpressionKind::Call { helper, arguments } => {
                // Its address tells a call from the others of its statement.
                self.occasion.push(std::ptr::from_ref(expression).addr());
                let result = self.call(&self.program.helpers[*helper], arguments);
                self.occasion.pop();
                result
            }
        }
    }

    fn binary(
        &mut self,
        operator: Operator,
        left: &'p Expression,
        right: &'p Expression,
    ) -> Result<Vec<Cell>, Unsuitable> {
        let left = self.evaluate(left)?;
        if matches!(operator, Operator::LogicalAnd | Operator::LogicalOr) {
            self.decisions.push(left[0].number);
            let short_circuits = left[0].number == Number::Bool(operator == Operator::LogicalOr);
            if short_circuits {
                return Ok(vec![Cell { computed: true, ..left[0] }]);
            }
        }
        combine(operator, &left, &self.evaluate(right)?)
    }

    fn select(&mut self, choice: &'p Choice) -> Result<Vec<Cell>, Unsuitable> {
        let reject = self.evaluate(&choice.reject)?;
        let accept = self.evaluate(&choice.accept)?;
        let condition = self.evaluate(&choice.condition)?[0];
        self.decisions.push(condition.number);

        let mut cells = Vec::new();
        for (accept, reject) in accept.into_iter().zip(reject) {
            let mut chosen = if condition.number == Number::Bool(true) { accept } else { reject };
            // A choice between 1 and 0 is the condition itself, converted.
            if accept.number.to_f64() == 1.0 && reject.number.to_f64() == 0.0 {
                chosen.sources |= condition.sources;
                chosen.computed = true;
            }
            cells.push(chosen);
        }
        Ok(cells)
    }

    /// WGSL passes a pointer. The other languages copy an `inout` argument in, and out again at the end.
    fn call(&mut self, function: &'p Function, arguments: &'p [Expression]) -> Result<Vec<Cell>, Unsuitable> {
        let mut passed = Vec::new();
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            if parameter.kind == DeclarationKind::Pointer {
                let place = self.reference(argument)?;
                passed.push(Argument { value: self.read(&place), place: Some(place) });
            } else {
                passed.push(Argument { value: self.evaluate(argument)?, place: None });
            }
        }

        let caller_names = self.names.split_off(self.globals);
        let caller_statement = std::mem::replace(&mut self.statement, function.id);
        let mut copies = Vec::new();
        for (parameter, Argument { value, place }) in function.parameters.iter().zip(passed) {
            match place {
                Some(place) if self.program.language == Language::Wgsl => {
                    self.names.push(Name { name: &parameter.name, reference: place });
                }
                _ => {
                    let local = self.declare(&parameter.name, &parameter.ty);
                    self.write(&local, &value, Cause::Parameter);
                    if let Some(place) = place {
                        copies.push(CopyOut { parameter: local, place });
                    }
                }
            }
        }
        let flow = self.block(&function.body)?;

        self.names.truncate(self.globals);
        self.names.extend(caller_names);
        self.statement = caller_statement;
        for CopyOut { parameter, place } in copies {
            self.write(&place, &self.read(&parameter), Cause::CopyOut);
        }
        Ok(if let Flow::Return(value) = flow { value } else { Vec::new() })
    }
}
