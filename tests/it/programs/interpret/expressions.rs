//! Works out the values of expressions, and the places that they name.

use super::super::numbers::{self, Unsuitable};
use super::super::tree::*;
use super::{Cause, Cell, Flow, Interpreter, Reference};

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

fn is_place(expression: &Expression) -> bool {
    match &expression.form {
        Form::Name(_) | Form::Pointee(_) => true,
        Form::Field(base, _) | Form::Index(base, _) | Form::Swizzle(base, _) => is_place(base),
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
        Ok(match &part.form {
            Form::Field(base, field) => base.ty.range_of(*field).collect(),
            Form::Index(base, index) => base.ty.range_of(self.decide(index)?.widened() as usize).collect(),
            Form::Swizzle(_, components) => components.clone(),
            other => panic!("{other:?} is no part"),
        })
    }

    pub(super) fn reference(&mut self, place: &'p Expression) -> Result<Reference, Unsuitable> {
        match &place.form {
            Form::Name(name) | Form::Pointee(name) => {
                let (_, found) = self.names.iter().rfind(|(known, _)| known == name).expect("the name is in scope");
                Ok(found.clone())
            }
            Form::Field(base, _) | Form::Index(base, _) | Form::Swizzle(base, _) => {
                let whole = self.reference(base)?;
                let scalars = self.selection(place)?.into_iter().map(|scalar| whole.scalars[scalar]).collect();
                Ok(Reference { variable: whole.variable, scalars })
            }
            other => panic!("{other:?} is no place"),
        }
    }

    pub(super) fn evaluate(&mut self, expression: &'p Expression) -> Result<Vec<Cell>, Unsuitable> {
        match &expression.form {
            Form::Literal(number) => Ok(vec![Cell::constant(*number)]),
            Form::Field(base, _) | Form::Index(base, _) | Form::Swizzle(base, _) if !is_place(base) => {
                let whole = self.evaluate(base)?;
                Ok(self.selection(expression)?.into_iter().map(|scalar| whole[scalar]).collect())
            }
            Form::Name(_) | Form::Pointee(_) | Form::Field(..) | Form::Index(..) | Form::Swizzle(..) => {
                let place = self.reference(expression)?;
                Ok(self.read(&place))
            }
            Form::Invert(operand) => {
                let cells = self.evaluate(operand)?;
                Ok(cells
                    .into_iter()
                    .map(|cell| Cell { number: numbers::invert(cell.number), computed: true, ..cell })
                    .collect())
            }
            Form::Binary(operator, left, right) => {
                let left = self.evaluate(left)?;
                if matches!(operator, Operator::AndThen | Operator::OrElse) {
                    self.decisions.push(left[0].number);
                }
                match (operator, left[0].number) {
                    (Operator::AndThen, Number::Bool(false)) | (Operator::OrElse, Number::Bool(true)) => {
                        Ok(vec![Cell { computed: true, ..left[0] }])
                    }
                    _ => combine(*operator, &left, &self.evaluate(right)?),
                }
            }
            Form::Dot(left, right) => {
                let products = combine(Operator::Multiply, &self.evaluate(left)?, &self.evaluate(right)?)?;
                let mut sum = vec![products[0]];
                for product in &products[1..] {
                    sum = combine(Operator::Add, &sum, &[*product])?;
                }
                Ok(sum)
            }
            Form::Convert(operand) => {
                let mut cells = self.evaluate(operand)?;
                for (cell, scalar) in cells.iter_mut().zip(expression.ty.scalars()) {
                    cell.number = numbers::convert(cell.number, scalar)?;
                    cell.computed = true;
                }
                Ok(cells)
            }
            Form::Construct(parts) => {
                let mut cells = Vec::new();
                for part in parts {
                    cells.extend(self.evaluate(part)?);
                }
                cells.resize(expression.ty.scalars().len(), cells[0]);
                Ok(cells)
            }
            Form::Select(choice) => {
                let reject = self.evaluate(&choice.reject)?;
                let accept = self.evaluate(&choice.accept)?;
                let condition = self.evaluate(&choice.condition)?[0];
                self.decisions.push(condition.number);
                let choose = |(accept, reject): (Cell, Cell)| {
                    let chosen = if condition.number == Number::Bool(true) { accept } else { reject };
                    // A choice between 1 and 0 is the condition itself, converted.
                    if accept.number.widened() == 1.0 && reject.number.widened() == 0.0 {
                        return Cell { sources: chosen.sources | condition.sources, computed: true, ..chosen };
                    }
                    chosen
                };
                Ok(accept.into_iter().zip(reject).map(choose).collect())
            }
            Form::Conditional(choice) => {
                let side = if self.holds(&choice.condition)? { &choice.accept } else { &choice.reject };
                self.evaluate(side)
            }
            Form::Call(function, arguments) => {
                // Its address tells a call from the others of its statement.
                self.occasion.push(std::ptr::from_ref(expression).addr());
                let result = self.call(&self.program.helpers[*function], arguments);
                self.occasion.pop();
                result
            }
        }
    }

    /// WGSL passes a pointer. The other languages copy an `inout` argument in, and out again at the end.
    fn call(&mut self, function: &'p Function, arguments: &'p [Expression]) -> Result<Vec<Cell>, Unsuitable> {
        let mut passed = Vec::new();
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            if parameter.binding == Binding::Pointer {
                let place = self.reference(argument)?;
                passed.push((self.read(&place), Some(place)));
            } else {
                passed.push((self.evaluate(argument)?, None));
            }
        }
        let caller_names = self.names.split_off(self.globals);
        let caller_statement = std::mem::replace(&mut self.statement, function.id);
        let mut copies = Vec::new();
        for (parameter, (value, place)) in function.parameters.iter().zip(passed) {
            match place {
                Some(place) if self.program.language == Language::Wgsl => self.names.push((&parameter.name, place)),
                _ => {
                    let own = self.declare(&parameter.name, &parameter.ty);
                    self.write(&own, &value, Cause::Parameter);
                    copies.extend(place.map(|place| (own, place)));
                }
            }
        }
        let flow = self.block(&function.body)?;
        self.names.truncate(self.globals);
        self.names.extend(caller_names);
        self.statement = caller_statement;
        for (own, place) in copies {
            self.write(&place, &self.read(&own), Cause::CopyOut);
        }
        Ok(if let Flow::Return(value) = flow { value } else { Vec::new() })
    }
}
