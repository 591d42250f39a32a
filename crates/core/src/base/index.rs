//! Typed indices, so that one kind of number cannot stand in for another.

/// Declares a type for a `u32` index.
///
/// `index!(PassId => Pass)` declares `PassId`, and lets it index a `Vec<Pass>`. The arrow and its type are optional.
macro_rules! index {
    ($(#[$doc:meta])* $name:ident $(=> $element:ty)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        $(
            impl std::ops::Index<$name> for Vec<$element> {
                type Output = $element;
                fn index(&self, id: $name) -> &$element {
                    &self[id.index()]
                }
            }

            impl std::ops::IndexMut<$name> for Vec<$element> {
                fn index_mut(&mut self, id: $name) -> &mut $element {
                    &mut self[id.index()]
                }
            }
        )?
    };
}

pub(crate) use index;
