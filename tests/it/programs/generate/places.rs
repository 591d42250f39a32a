//! Picks random parts of variables and values: fields, elements, components and swizzles.

use super::super::tree::*;
use super::Generator;
use super::build::{named, part};
use super::scopes::Visible;

/// How a place will be used. A pointer cannot point to components of a vector.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Direct,
    ByPointer,
}

/// A part of a variable, or the whole of it.
pub struct Place {
    pub expression: Expression,
    pub variable: String,
}

/// Whether a value of type `wanted` can be taken out of one of type `whole`.
pub fn contains(whole: &Type, wanted: &Type, access: Access) -> bool {
    match (whole, wanted) {
        _ if whole == wanted => true,
        (Type::Vector(own, len), Type::Vector(scalar, wanted_len)) => {
            access == Access::Direct && own == scalar && wanted_len <= len
        }
        _ => whole.parts().iter().any(|part| contains(part, wanted, access)),
    }
}

impl Generator {
    /// One part of a value. An array or a vector may get an index that is worked out at run time.
    pub(super) fn some_part(&mut self, base: Expression, index: usize, depth: u32) -> Expression {
        let parts = base.ty.parts();
        let odds = if matches!(base.ty, Type::Vector(..)) { 5 } else { 2 };
        if matches!(base.ty, Type::Struct(_)) || depth == 0 || !self.one_in(odds) {
            return part(base, index);
        }
        let chosen = self.without_calls(|this| this.below(parts.len(), depth - 1));
        Expression { ty: parts[index].clone(), kind: ExpressionKind::Index { base: base.into(), index: chosen.into() } }
    }

    /// Distinct components of a vector, in any order.
    fn swizzle(&mut self, base: Expression, len: usize) -> Expression {
        let mut components: Vec<usize> = (0..base.ty.parts().len()).collect();
        self.random.shuffle(&mut components);
        components.truncate(len);
        Expression {
            ty: Type::Vector(base.ty.first_scalar(), len),
            kind: ExpressionKind::Swizzle { base: base.into(), components },
        }
    }

    /// Takes a value of type `wanted` out of one that contains it.
    pub(super) fn narrow(&mut self, base: Expression, wanted: &Type, access: Access, depth: u32) -> Expression {
        if let (Type::Vector(..), Type::Vector(_, len)) = (&base.ty, wanted)
            && access == Access::Direct
            && (base.ty != *wanted || self.one_in(3))
        {
            return self.swizzle(base, *len);
        }
        if base.ty == *wanted {
            return base;
        }
        let parts = base.ty.parts();
        let fitting: Vec<usize> = (0..parts.len()).filter(|&index| contains(&parts[index], wanted, access)).collect();
        let index = self.pick(&fitting);
        let inner = self.some_part(base, index, depth);
        self.narrow(inner, wanted, access, depth)
    }

    /// A place of the given type in one of `candidates`.
    pub(super) fn place_among(
        &mut self,
        mut candidates: Vec<Visible>,
        ty: &Type,
        access: Access,
        depth: u32,
    ) -> Option<Place> {
        candidates.retain(|visible| contains(&visible.declaration.ty, ty, access));
        let chosen = self.random.choice(candidates)?.declaration;
        Some(Place { expression: self.narrow(named(&chosen), ty, access, depth), variable: chosen.name })
    }

    /// A place that may be written.
    pub(super) fn target(&mut self, access: Access) -> Option<Expression> {
        let mut candidates = self.visible();
        candidates.retain(|visible| visible.writable);
        let variable = named(&self.random.choice(candidates)?.declaration);
        Some(self.some_place_in(variable, access))
    }

    /// Descends into `target` for a random number of levels.
    pub(super) fn some_place_in(&mut self, mut target: Expression, access: Access) -> Expression {
        while !matches!(target.ty, Type::Scalar(_)) && !self.one_in(4) {
            let parts = target.ty.parts().len();
            if let Type::Vector(..) = target.ty {
                if access == Access::ByPointer {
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
}
