//! Random expressions of a given type.

use super::super::tree::*;
use super::build::{binary, comparison, convert, literal, negate, splat, with_number};
use super::places::{Access, contains};
use super::{Generator, number};

/// An operator and its right side, which together apply to some left side.
pub struct Operation {
    pub operator: Operator,
    pub right: Expression,
}

impl Generator {
    pub(super) fn constant(&mut self, ty: &Type) -> Expression {
        let kind = match ty {
            Type::Scalar(scalar) => ExpressionKind::Literal(number(&mut self.random, *scalar)),
            _ => ExpressionKind::Construct(ty.parts().iter().map(|part| self.constant(part)).collect()),
        };
        Expression { ty: ty.clone(), kind }
    }

    /// Whether a compiler could work the value out. WGSL refuses a constant expression that overflows.
    fn is_constant(&self, expression: &Expression) -> bool {
        match &expression.kind {
            ExpressionKind::Literal(_) => true,
            ExpressionKind::Name(name) => {
                let mut declarations = self.scopes.iter().flatten().map(|visible| &visible.declaration);
                declarations
                    .rfind(|known| known.name == *name)
                    .is_some_and(|found| found.kind == DeclarationKind::Const)
            }
            ExpressionKind::Pointee(_) | ExpressionKind::Call { .. } => false,
            ExpressionKind::Field { base, .. } | ExpressionKind::Swizzle { base, .. } => self.is_constant(base),
            ExpressionKind::Negate(operand) | ExpressionKind::Convert(operand) => self.is_constant(operand),
            ExpressionKind::Index { base, index } => self.is_constant(base) && self.is_constant(index),
            ExpressionKind::Binary { operator: Operator::LogicalAnd | Operator::LogicalOr, left, .. } => {
                self.is_constant(left)
            }
            ExpressionKind::Binary { left, right, .. } | ExpressionKind::Dot(left, right) => {
                self.is_constant(left) && self.is_constant(right)
            }
            ExpressionKind::Construct(parts) => parts.iter().all(|part| self.is_constant(part)),
            ExpressionKind::Select(choice) | ExpressionKind::Conditional(choice) => self.is_constant(&choice.condition),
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
        // After three tries, it falls back on the low bits of a parameter.
        let name = if self.context.in_main { THREAD } else { OPAQUE_PARAMETER };
        let small = with_number(Operator::And, Expression { ty: U32, kind: ExpressionKind::Name(name.into()) }, 7);
        splat(convert(small, ty.first_scalar()), ty)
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

    /// One scalar of a value, as a `u32`.
    pub(super) fn some_scalar_as_u32(&mut self, mut value: Expression) -> Expression {
        while !matches!(value.ty, Type::Scalar(_)) {
            let index = self.random.usize(..value.ty.parts().len());
            value = self.some_part(value, index, 1);
        }
        if self.is_constant(&value) {
            let other = self.varying(&value.ty, 0);
            return convert(comparison(Operator::NotEqual, value, other), Scalar::U32);
        }
        if value.ty == Type::Scalar(Scalar::F32) {
            // Scaling keeps the quarters, which the conversion would drop.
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
            (7, _) if self.one_in(2) => negate(self.varying(ty, depth)),
            _ => {
                let left = self.varying(ty, depth);
                let Operation { operator, right } = self.operation(ty, depth);
                if self.one_in(8) {
                    binary(self.pick(&[Operator::Min, Operator::Max]), left, self.expression(ty, depth))
                } else {
                    binary(operator, left, right)
                }
            }
        }
    }

    /// A part of a variable, or now and then a constant.
    fn leaf(&mut self, ty: &Type, depth: u32) -> Expression {
        if !self.one_in(6)
            && let Some(place) = self.place_among(self.visible(), ty, Access::Direct, depth)
        {
            return place.expression;
        }
        self.constant(ty)
    }

    /// A part of the result of a pure helper, if any helper has a part of this type.
    fn pure_call(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        if self.context.no_calls {
            return None;
        }
        let mut candidates = self.pure_helpers.clone();
        candidates.retain(|&helper| {
            self.helpers[helper].result.as_ref().is_some_and(|own| contains(own, ty, Access::Direct))
        });
        let helper = self.random.choice(candidates)?;
        let parameters = self.helpers[helper].parameters.clone();
        let arguments = parameters.iter().map(|parameter| self.expression(&parameter.ty, depth)).collect();
        let call =
            Expression { ty: self.helpers[helper].result.clone()?, kind: ExpressionKind::Call { helper, arguments } };
        Some(self.narrow(call, ty, Access::Direct, depth))
    }

    /// A `?:` or a `select`.
    fn choice(&mut self, ty: &Type, depth: u32) -> Expression {
        if self.language != Language::Wgsl && self.random.bool() {
            return Expression { ty: ty.clone(), kind: ExpressionKind::Conditional(self.choice_operands(ty, depth)) };
        }
        self.without_calls(|this| Expression {
            ty: ty.clone(),
            kind: ExpressionKind::Select(this.choice_operands(ty, depth)),
        })
    }

    fn choice_operands(&mut self, ty: &Type, depth: u32) -> Box<Choice> {
        let condition = self.deciding_operand(depth + 1);
        let accept = self.expression(ty, depth);
        let reject = self.expression(ty, depth);
        Box::new(Choice { condition, accept, reject })
    }

    /// A vector is sometimes made of one scalar, or has a `vec2` among its parts.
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
        Expression { ty: ty.clone(), kind: ExpressionKind::Construct(parts) }
    }

    /// The first operand of `&&`, `||` or a choice.
    fn deciding_operand(&mut self, depth: u32) -> Expression {
        // For `bool b = a && c;` slangc writes the `DebugLine` of the statement that computed `a` before the
        // `DebugValue` of `b`. So in Slang the operand is computed on the spot.
        if self.language == Language::Slang { self.condition(depth - 1) } else { self.varying(&BOOL, depth) }
    }

    pub(super) fn condition(&mut self, depth: u32) -> Expression {
        match self.random.u32(..8) {
            0 | 1 if depth > 0 => {
                let operator = self.pick(&[Operator::LogicalAnd, Operator::LogicalOr]);
                binary(operator, self.deciding_operand(depth), self.expression(&BOOL, depth))
            }
            2 => negate(self.varying(&BOOL, depth)),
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
            return Expression { ty: Type::Scalar(scalar), kind: ExpressionKind::Dot(vector.into(), other.into()) };
        }
        let index = self.random.usize(..len);
        self.some_part(vector, index, depth)
    }

    /// An integer is masked so that it fits a float exactly, and a float is clamped so that it fits a `u32`.
    fn conversion(&mut self, ty: &Type, depth: u32) -> Expression {
        let to = ty.first_scalar();
        let from = if matches!(ty, Type::Vector(..)) { self.numeric() } else { self.scalar() };
        let value = self.varying(&ty.with_component(from), depth);
        match (from, to) {
            (Scalar::U32 | Scalar::I32, Scalar::F32) => convert(with_number(Operator::And, value, 15), to),
            (Scalar::F32, Scalar::U32) => convert(with_number(Operator::Max, value, 0), to),
            _ => convert(value, to),
        }
    }

    /// An operator for a number or a vector of type `ty`, with a right side that is safe for it.
    pub(super) fn operation(&mut self, ty: &Type, depth: u32) -> Operation {
        use Operator::*;
        let scalar = ty.first_scalar();
        let mut operator = match scalar {
            Scalar::F32 => self.pick(&[Add, Add, Subtract, Multiply]),
            _ => {
                self.pick(&[Add, Add, Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft, ShiftRight])
            }
        };
        // GLSL leaves the remainder of a negative number open.
        if operator == Remainder && scalar == Scalar::I32 && self.language == Language::Glsl {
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
        Operation { operator, right }
    }
}
