//! Small tables with an entry for each class of memory or for each scope.
//!
//! A barrier or an atomic orders only the classes of memory that it names, and only among the threads in its scope. So
//! nearly everything that the race check remembers about order is kept by class, by scope, or by both.

use std::ops::{Index, IndexMut};

use crate::kernel::{MemoryOrder, Scope};

/// A kind of memory that barriers and atomics order separately: a storage class in SPIR-V's memory semantics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryClass {
    Shared,
    Buffer,
    /// A typed buffer, which Vulkan treats as an image.
    Image,
}

impl MemoryClass {
    pub const ALL: [Self; 3] = [Self::Shared, Self::Buffer, Self::Image];
}

/// A value for each [`MemoryClass`].
#[derive(Clone, Copy, Default)]
pub struct PerClass<T>([T; MemoryClass::ALL.len()]);

impl<T> Index<MemoryClass> for PerClass<T> {
    type Output = T;

    #[inline]
    fn index(&self, class: MemoryClass) -> &T {
        &self.0[class as usize]
    }
}

impl<T> IndexMut<MemoryClass> for PerClass<T> {
    #[inline]
    fn index_mut(&mut self, class: MemoryClass) -> &mut T {
        &mut self.0[class as usize]
    }
}

/// A set of classes of memory.
pub type ClassSet = PerClass<bool>;

impl ClassSet {
    /// The classes that an ordering names.
    #[inline]
    pub fn named_by(ordering: MemoryOrder) -> Self {
        Self([ordering.shared, ordering.buffers, ordering.images])
    }

    /// The classes whose earlier accesses an ordering releases to all the threads in a scope.
    #[inline]
    pub fn released_by(ordering: MemoryOrder, scope: Scope) -> Self {
        if ordering.release && ordering.scope >= scope { Self::named_by(ordering) } else { Self::default() }
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = MemoryClass> {
        MemoryClass::ALL.into_iter().filter(move |&class| self[class])
    }

    pub fn is_empty(self) -> bool {
        self.iter().next().is_none()
    }
}

/// A value for each scope that holds more than one thread. A single thread has the entry of its wave.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PerScope<T> {
    pub wave: T,
    pub workgroup: T,
    pub device: T,
}

impl<T: Copy> PerScope<T> {
    /// The same value for every scope.
    pub fn splat(value: T) -> Self {
        Self { wave: value, workgroup: value, device: value }
    }
}

impl<T> Index<Scope> for PerScope<T> {
    type Output = T;

    #[inline]
    fn index(&self, scope: Scope) -> &T {
        match scope {
            Scope::Thread | Scope::Wave => &self.wave,
            Scope::Workgroup => &self.workgroup,
            Scope::Device => &self.device,
        }
    }
}

impl<T> IndexMut<Scope> for PerScope<T> {
    #[inline]
    fn index_mut(&mut self, scope: Scope) -> &mut T {
        match scope {
            Scope::Thread | Scope::Wave => &mut self.wave,
            Scope::Workgroup => &mut self.workgroup,
            Scope::Device => &mut self.device,
        }
    }
}

/// The scopes of a [`PerScope`] that are no wider than `widest`, narrowest first.
#[inline]
pub fn scopes_within(widest: Scope) -> impl Iterator<Item = Scope> {
    [Scope::Wave, Scope::Workgroup, Scope::Device].into_iter().filter(move |&scope| scope <= widest)
}
