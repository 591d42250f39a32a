//! Builds expressions from their parts, and works out their types. Nothing here is random.

use super::super::tree::*;

pub fn literal(scalar: Scalar, value: u32) -> Expression {
    Expression { ty: Type::Scalar(scalar), kind: ExpressionKind::Literal(Number::of(scalar, value)) }
}

/// The whole of a declared variable, or of what a pointer points to.
pub fn named(declaration: &Declaration) -> Expression {
    let name = declaration.name.clone();
    let kind = if declaration.kind == DeclarationKind::Pointer {
        ExpressionKind::Pointee(name)
    } else {
        ExpressionKind::Name(name)
    };
    Expression { ty: declaration.ty.clone(), kind }
}

/// A fixed component, element or field.
pub fn part(base: Expression, index: usize) -> Expression {
    let ty = base.ty.parts().swap_remove(index);
    let kind = match base.ty {
        Type::Struct(_) => ExpressionKind::Field { base: base.into(), field: index },
        Type::Vector(..) => ExpressionKind::Swizzle { base: base.into(), components: vec![index] },
        _ => ExpressionKind::Index { base: base.into(), index: literal(Scalar::U32, index as u32).into() },
    };
    Expression { ty, kind }
}

/// An operation whose result has the type of its left side.
pub fn binary(operator: Operator, left: Expression, right: Expression) -> Expression {
    Expression {
        ty: left.ty.clone(),
        kind: ExpressionKind::Binary { operator, left: left.into(), right: right.into() },
    }
}

pub fn comparison(operator: Operator, left: Expression, right: Expression) -> Expression {
    Expression { ty: BOOL, ..binary(operator, left, right) }
}

pub fn convert(value: Expression, scalar: Scalar) -> Expression {
    let ty = value.ty.with_component(scalar);
    if ty == value.ty { value } else { Expression { ty, kind: ExpressionKind::Convert(value.into()) } }
}

/// A scalar, or a vector with that scalar in every component.
pub fn splat(value: Expression, like: &Type) -> Expression {
    let ty = like.with_component(value.ty.first_scalar());
    if ty == value.ty { value } else { Expression { ty, kind: ExpressionKind::Construct(vec![value]) } }
}

/// Applies an operator whose right side is a small number.
pub fn with_number(operator: Operator, left: Expression, value: u32) -> Expression {
    let right = splat(literal(left.ty.first_scalar(), value), &left.ty);
    binary(operator, left, right)
}

/// `!` of a bool, `~` of a `u32`, and `-` of the others.
pub fn negate(operand: Expression) -> Expression {
    Expression { ty: operand.ty.clone(), kind: ExpressionKind::Negate(operand.into()) }
}
