//! Random expressions of a given type.

use super::super::tree::*;
use super::{Generator, Visible, number};

pub fn literal(scalar: Scalar, value: u32) -> Expression {
    Expression { ty: Type::Scalar(scalar), form: Form::Literal(Number::of(scalar, value)) }
}

pub fn named(declaration: &Declaration) -> Expression {
    let name = declaration.name.clone();
    let form = if declaration.binding == Binding::Pointer { Form::Pointee(name) } else { Form::Name(name) };
    Expression { ty: declaration.ty.clone(), form }
}

/// A fixed component, element or field.
pub fn part(base: Expression, index: usize) -> Expression {
    let ty = base.ty.parts().swap_remove(index);
    let form = match base.ty {
        Type::Struct(_) => Form::Field(base.into(), index),
        Type::Vector(..) => Form::Swizzle(base.into(), vec![index]),
        _ => Form::Index(base.into(), literal(Scalar::U32, index as u32).into()),
    };
    Expression { ty, form }
}

/// An operation whose result has the type of its left side.
pub fn binary(operator: Operator, left: Expression, right: Expression) -> Expression {
    Expression { ty: left.ty.clone(), form: Form::Binary(operator, left.into(), right.into()) }
}

pub fn comparison(operator: Operator, left: Expression, right: Expression) -> Expression {
    Expression { ty: BOOL, ..binary(operator, left, right) }
}

fn convert(value: Expression, scalar: Scalar) -> Expression {
    let ty = value.ty.with_component(scalar);
    if ty == value.ty { value } else { Expression { ty, form: Form::Convert(value.into()) } }
}

/// A scalar, or a vector with that scalar in every component.
fn splat(value: Expression, like: &Type) -> Expression {
    let ty = like.with_component(value.ty.scalars()[0]);
    if ty == value.ty { value } else { Expression { ty, form: Form::Construct(vec![value]) } }
}

/// Applies an operator whose right side is a small number.
fn with_number(operator: Operator, left: Expression, value: u32) -> Expression {
    let right = splat(literal(left.ty.scalars()[0], value), &left.ty);
    binary(operator, left, right)
}

/// Whether a value of type `wanted` can be taken out of one of type `whole`.
fn contains(whole: &Type, wanted: &Type, swizzles: bool) -> bool {
    match (whole, wanted) {
        _ if whole == wanted => true,
        (Type::Vector(own, len), Type::Vector(scalar, wanted_len)) => swizzles && own == scalar && wanted_len <= len,
        _ => whole.parts().iter().any(|part| contains(part, wanted, swizzles)),
    }
}

impl Generator {
    pub(super) fn constant(&mut self, ty: &Type) -> Expression {
        let form = match ty {
            Type::Scalar(scalar) => Form::Literal(number(&mut self.random, *scalar)),
            _ => Form::Construct(ty.parts().iter().map(|part| self.constant(part)).collect()),
        };
        Expression { ty: ty.clone(), form }
    }

    /// Whether a compiler could work the value out. WGSL refuses a constant expression that overflows.
    fn is_constant(&self, expression: &Expression) -> bool {
        match &expression.form {
            Form::Literal(_) => true,
            Form::Name(name) => {
                let mut declarations = self.scopes.iter().flatten().map(|visible| &visible.declaration);
                declarations.rfind(|known| known.name == *name).is_some_and(|found| found.binding == Binding::Const)
            }
            Form::Pointee(_) | Form::Call(..) => false,
            Form::Field(inner, _) | Form::Swizzle(inner, _) | Form::Invert(inner) | Form::Convert(inner) => {
                self.is_constant(inner)
            }
            Form::Binary(Operator::AndThen | Operator::OrElse, left, _) => self.is_constant(left),
            Form::Index(left, right) | Form::Binary(_, left, right) | Form::Dot(left, right) => {
                self.is_constant(left) && self.is_constant(right)
            }
            Form::Construct(parts) => parts.iter().all(|part| self.is_constant(part)),
            Form::Select(choice) | Form::Conditional(choice) => self.is_constant(&choice.condition),
        }
    }

    /// A scalar or vector that is not known before the program runs.
    pub(super) fn varying(&mut self, ty: &Type, depth: u32) -> Expression {
        for _ in 0..3 {
            let candidate = self.expression(ty, depth);
            if !self.is_constant(&candidate) {
                return candidate;
            }
        }
        let name = if self.context.in_main { THREAD } else { SEED };
        let small = with_number(Operator::And, Expression { ty: U32, form: Form::Name(name.into()) }, 7);
        splat(convert(small, ty.scalars()[0]), ty)
    }

    /// A `u32` below `bound`, which is not known before the program runs.
    pub(super) fn below(&mut self, bound: usize, depth: u32) -> Expression {
        let value = self.varying(&U32, depth);
        match self.random.u32(..4) {
            0 => with_number(Operator::Min, value, bound as u32 - 1),
            1 if bound.is_power_of_two() => with_number(Operator::And, value, bound as u32 - 1),
            _ => with_number(Operator::Remainder, value, bound as u32),
        }
    }

    pub(super) fn without_calls(&mut self, make: impl FnOnce(&mut Self) -> Expression) -> Expression {
        let before = std::mem::replace(&mut self.context.no_calls, true);
        let expression = make(self);
        self.context.no_calls = before;
        expression
    }

    /// One part of a value. An array or a vector may get an index that is worked out at run time.
    pub(super) fn some_part(&mut self, base: Expression, index: usize, depth: u32) -> Expression {
        let parts = base.ty.parts();
        let odds = if matches!(base.ty, Type::Vector(..)) { 5 } else { 2 };
        if matches!(base.ty, Type::Struct(_)) || depth == 0 || !self.one_in(odds) {
            return part(base, index);
        }
        let chosen = self.without_calls(|this| this.below(parts.len(), depth - 1));
        Expression { ty: parts[index].clone(), form: Form::Index(base.into(), chosen.into()) }
    }

    /// Distinct components of a vector, in any order.
    pub(super) fn swizzle(&mut self, base: Expression, len: usize) -> Expression {
        let mut components: Vec<usize> = (0..base.ty.parts().len()).collect();
        self.random.shuffle(&mut components);
        components.truncate(len);
        Expression { ty: Type::Vector(base.ty.scalars()[0], len), form: Form::Swizzle(base.into(), components) }
    }

    /// Takes a value of type `wanted` out of one that contains it.
    fn narrow(&mut self, base: Expression, wanted: &Type, swizzles: bool, depth: u32) -> Expression {
        if let (Type::Vector(..), Type::Vector(_, len)) = (&base.ty, wanted)
            && swizzles
            && (base.ty != *wanted || self.one_in(3))
        {
            return self.swizzle(base, *len);
        }
        if base.ty == *wanted {
            return base;
        }
        let parts = base.ty.parts();
        let fitting: Vec<usize> = (0..parts.len()).filter(|&index| contains(&parts[index], wanted, swizzles)).collect();
        let index = self.pick(&fitting);
        let inner = self.some_part(base, index, depth);
        self.narrow(inner, wanted, swizzles, depth)
    }

    /// A place of the given type in one of `candidates`, with the name of its variable.
    pub(super) fn place_among(
        &mut self,
        mut candidates: Vec<Visible>,
        ty: &Type,
        swizzles: bool,
        depth: u32,
    ) -> Option<(Expression, String)> {
        candidates.retain(|visible| contains(&visible.declaration.ty, ty, swizzles));
        let chosen = self.random.choice(candidates)?.declaration;
        Some((self.narrow(named(&chosen), ty, swizzles, depth), chosen.name))
    }

    /// One scalar of a value, as a `u32`.
    pub(super) fn digest(&mut self, mut value: Expression) -> Expression {
        while !matches!(value.ty, Type::Scalar(_)) {
            let index = self.random.usize(..value.ty.parts().len());
            value = self.some_part(value, index, 1);
        }
        if self.is_constant(&value) {
            let other = self.varying(&value.ty, 0);
            return convert(comparison(Operator::NotEqual, value, other), Scalar::U32);
        }
        if value.ty == Type::Scalar(Scalar::F32) {
            value = convert(with_number(Operator::Multiply, value, 4), Scalar::I32);
        }
        convert(value, Scalar::U32)
    }

    pub(super) fn expression(&mut self, ty: &Type, depth: u32) -> Expression {
        if depth == 0 || self.one_in(4) {
            return self.leaf(ty, depth);
        }
        let depth = depth - 1;
        match (self.random.u32(..12), ty) {
            (0 | 1, _) => self.pure_call(ty, depth).unwrap_or_else(|| self.leaf(ty, depth)),
            (2, Type::Scalar(_) | Type::Vector(..)) => self.choice(ty, depth),
            (_, Type::Array(..) | Type::Struct(_)) | (3..6, Type::Vector(..)) => self.construct(ty, depth),
            (_, Type::Scalar(Scalar::Bool)) => self.condition(depth),
            (3, Type::Scalar(scalar)) => self.reduced_vector(*scalar, depth),
            (6, _) => self.conversion(ty, depth),
            (7, _) if self.one_in(2) => {
                Expression { ty: ty.clone(), form: Form::Invert(self.varying(ty, depth).into()) }
            }
            _ => {
                let left = self.varying(ty, depth);
                let (operator, right) = self.operation(ty, depth);
                if self.one_in(8) {
                    binary(self.pick(&[Operator::Min, Operator::Max]), left, self.expression(ty, depth))
                } else {
                    binary(operator, left, right)
                }
            }
        }
    }

    fn leaf(&mut self, ty: &Type, depth: u32) -> Expression {
        if !self.one_in(6)
            && let Some((place, _)) = self.place_among(self.visible(), ty, true, depth)
        {
            return place;
        }
        self.constant(ty)
    }

    fn pure_call(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        if self.context.no_calls {
            return None;
        }
        let mut candidates = self.pure_helpers.clone();
        candidates.retain(|&helper| self.helpers[helper].result.as_ref().is_some_and(|own| contains(own, ty, true)));
        let helper = self.random.choice(candidates)?;
        let parameters = self.helpers[helper].parameters.clone();
        let arguments = parameters.iter().map(|parameter| self.expression(&parameter.ty, depth)).collect();
        let call = Expression { ty: self.helpers[helper].result.clone()?, form: Form::Call(helper, arguments) };
        Some(self.narrow(call, ty, true, depth))
    }

    fn choice(&mut self, ty: &Type, depth: u32) -> Expression {
        let sides = |this: &mut Self| {
            Box::new(Choice {
                condition: this.deciding(depth + 1),
                accept: this.expression(ty, depth),
                reject: this.expression(ty, depth),
            })
        };
        if self.language != Language::Wgsl && self.random.bool() {
            return Expression { ty: ty.clone(), form: Form::Conditional(sides(self)) };
        }
        self.without_calls(|this| Expression { ty: ty.clone(), form: Form::Select(sides(this)) })
    }

    fn construct(&mut self, ty: &Type, depth: u32) -> Expression {
        let mut parts = ty.parts();
        if let Type::Vector(scalar, len) = *ty {
            if self.one_in(5) {
                parts.truncate(1);
            } else if len > 2 && self.random.bool() {
                let start = self.random.usize(..len - 1);
                parts.splice(start..start + 2, [Type::Vector(scalar, 2)]);
            }
        }
        let parts = parts.iter().map(|part| self.expression(part, depth)).collect();
        Expression { ty: ty.clone(), form: Form::Construct(parts) }
    }

    /// The first operand of `&&`, `||` or a choice.
    fn deciding(&mut self, depth: u32) -> Expression {
        // For `bool b = a && c;` slangc writes the `DebugLine` of the statement that computed `a` before the
        // `DebugValue` of `b`. So in Slang the operand is computed on the spot.
        if self.language == Language::Slang { self.condition(depth - 1) } else { self.varying(&BOOL, depth) }
    }

    pub(super) fn condition(&mut self, depth: u32) -> Expression {
        match self.random.u32(..8) {
            0 | 1 if depth > 0 => {
                let operator = self.pick(&[Operator::AndThen, Operator::OrElse]);
                binary(operator, self.deciding(depth), self.expression(&BOOL, depth))
            }
            2 => Expression { ty: BOOL, form: Form::Invert(self.varying(&BOOL, depth).into()) },
            3 | 4 => {
                let operator = self.pick(&[Operator::Equal, Operator::NotEqual]);
                comparison(operator, self.below(3, depth), literal(Scalar::U32, self.random.u32(..3)))
            }
            _ => {
                let ty = Type::Scalar(self.numeric());
                let operator = self.pick(&[Operator::Less, Operator::LessOrEqual, Operator::Greater]);
                comparison(operator, self.varying(&ty, depth), self.expression(&ty, depth))
            }
        }
    }

    /// A dot product, or one component of a computed vector.
    fn reduced_vector(&mut self, scalar: Scalar, depth: u32) -> Expression {
        let len = self.random.usize(2..=4);
        let ty = Type::Vector(scalar, len);
        let vector = self.varying(&ty, depth + 1);
        // GLSL has no dot product of integers.
        if self.random.bool() && (scalar == Scalar::F32 || self.language != Language::Glsl) {
            let other = self.expression(&ty, depth);
            return Expression { ty: Type::Scalar(scalar), form: Form::Dot(vector.into(), other.into()) };
        }
        let index = self.random.usize(..len);
        self.some_part(vector, index, depth)
    }

    fn conversion(&mut self, ty: &Type, depth: u32) -> Expression {
        let to = ty.scalars()[0];
        let from = if matches!(ty, Type::Vector(..)) { self.numeric() } else { self.scalar() };
        let value = self.varying(&ty.with_component(from), depth);
        match (from, to) {
            (Scalar::U32 | Scalar::I32, Scalar::F32) => convert(with_number(Operator::And, value, 15), to),
            (Scalar::F32, Scalar::U32) => convert(with_number(Operator::Max, value, 0), to),
            _ => convert(value, to),
        }
    }

    /// An operator for a number or a vector of type `ty`, with a right side that is safe for it.
    pub(super) fn operation(&mut self, ty: &Type, depth: u32) -> (Operator, Expression) {
        use Operator::*;
        let scalar = ty.scalars()[0];
        let mut operator = match scalar {
            Scalar::F32 => self.pick(&[Add, Add, Subtract, Multiply]),
            _ => {
                self.pick(&[Add, Add, Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft, ShiftRight])
            }
        };
        // GLSL leaves the remainder of a negative number open.
        if (operator, scalar, self.language) == (Remainder, Scalar::I32, Language::Glsl) {
            operator = Divide;
        }
        let right = match operator {
            Divide | Remainder if self.random.bool() => splat(literal(scalar, self.random.u32(1..9)), ty),
            Divide | Remainder => with_number(Add, with_number(And, self.varying(ty, depth), 7), 1),
            ShiftLeft | ShiftRight if self.random.bool() => splat(literal(Scalar::U32, self.random.u32(..32)), ty),
            ShiftLeft | ShiftRight => with_number(And, self.varying(&ty.with_component(Scalar::U32), depth), 31),
            Multiply if self.one_in(3) => self.expression(&Type::Scalar(scalar), depth),
            _ => self.expression(ty, depth),
        };
        (operator, right)
    }
}
