//! A field of a uniform, and the choice of its first value.

use super::names::Name;
use super::uses::Uses;
use crate::scenario::model::ResourceId;
use crate::values::scalar::{Scalar, ScalarKind};

/// No first value is larger than this, however far the code scales a thread's index.
const MAX_FIRST_VALUE: u32 = 1 << 16;

/// A scalar field of a uniform, or all the elements of an array of them.
#[derive(Clone)]
pub struct Parameter {
    /// The path to it, without indices: `params.lights.count`.
    pub name: String,
    pub resource: ResourceId,
    pub scalar: Scalar,
    pub role: Role,
    pub value: u32,
}

/// What a parameter is for. That decides which other values are worth trying.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The index of a thread is compared with it or divided by it. It gets the value that gives every thread work.
    Size,
    /// It ends a loop, or nothing is known about it. It gets the number of threads.
    Count,
    /// It multiplies an index, or is the step of a loop.
    Stride,
    /// It is a further dimension of something whose first dimension holds all the work, so it gets 1.
    Factor,
    /// It is an offset, an index, the amount of a shift or a choice of mode, so it gets 0.
    Offset,
    /// It is a float that only takes part in arithmetic, so it gets 1.
    Real,
}

impl Parameter {
    pub(super) fn new(name: String, resource: ResourceId, scalar: Scalar) -> Self {
        Self { name, resource, scalar, role: Role::Real, value: 1 }
    }

    /// Sets the value, or the largest that the type has.
    pub fn set(&mut self, value: u32) {
        self.value = if self.scalar.bits < 32 { value.min(self.scalar.max_value() as u32) } else { value };
    }

    /// Whether `path` names this parameter, or a struct that it is in.
    pub fn is_within(&self, path: &str) -> bool {
        self.name.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    pub(super) fn choose(&mut self, uses: &Uses, threads: u32) {
        let name = Name::new(&self.name);
        self.role = self.role_for(uses, &name);
        let value = match self.role {
            Role::Size => uses.thread_extent,
            Role::Count => threads.next_multiple_of(uses.granule.clamp(1, MAX_FIRST_VALUE)),
            Role::Stride if name.is_innermost() && !uses.is_loop_step => 1,
            Role::Stride => threads,
            Role::Factor | Role::Real => 1,
            Role::Offset => 0,
        };
        self.set(value.min(MAX_FIRST_VALUE));
    }

    fn role_for(&self, uses: &Uses, name: &Name) -> Role {
        match self.scalar.kind {
            ScalarKind::Float if uses.thread_extent > 1 && !name.suggests_zero() => return Role::Size,
            ScalarKind::Float | ScalarKind::Bool => return Role::Real,
            ScalarKind::Int | ScalarKind::Uint => {}
        }

        if name.suggests_zero() && !uses.is_divisor && !uses.is_loop_step {
            Role::Offset
        } else if uses.thread_extent > 1 {
            Role::Size
        } else if uses.is_bound {
            Role::Count
        } else if uses.thread_extent == 1 {
            Role::Size
        } else if uses.is_stride || uses.is_loop_step || name.is_stride() {
            Role::Stride
        } else if uses.is_factor {
            Role::Factor
        } else if uses.is_offset && !uses.is_divisor && !name.is_count() {
            Role::Offset
        } else {
            Role::Count
        }
    }
}
