//! The names that generated code may use, and what it may do with each.

use super::super::tree::*;
use super::Generator;

/// A name that is in scope.
#[derive(Clone)]
pub struct Visible {
    pub declaration: Declaration,
    pub writable: bool,
    /// Whether it may be passed by pointer, as the variables and pointer parameters of the current function may.
    pub passable: bool,
    /// Whether an inner scope may declare the name again.
    shadowable: bool,
}

impl Generator {
    /// The names in scope that no inner one hides.
    pub(super) fn visible(&self) -> Vec<Visible> {
        let mut found: Vec<Visible> = Vec::new();
        for candidate in self.scopes.iter().flatten().rev() {
            if found.iter().all(|inner| inner.declaration.name != candidate.declaration.name) {
                found.push(candidate.clone());
            }
        }
        found
    }

    /// Brings an ordinary declaration into scope.
    pub(super) fn introduce(&mut self, declaration: &Declaration) -> &mut Visible {
        let writable = matches!(declaration.kind, DeclarationKind::Var | DeclarationKind::Pointer);
        let visible = Visible { declaration: declaration.clone(), writable, passable: writable, shadowable: true };
        self.scopes.last_mut().unwrap().push_mut(visible)
    }

    /// Brings a name into scope that other code counts on, so that nothing hides or changes it.
    pub(super) fn introduce_reserved(&mut self, name: &str, ty: &Type) -> &mut Visible {
        let visible = self.introduce(&Declaration { kind: DeclarationKind::Let, name: name.into(), ty: ty.clone() });
        visible.shadowable = false;
        visible
    }

    /// A new name, or one of an outer scope, which it then hides.
    pub(super) fn local_name(&mut self) -> String {
        let mut outer = self.visible();
        let own = self.scopes.last().unwrap();
        outer.retain(|visible| {
            visible.shadowable && own.iter().all(|taken| taken.declaration.name != visible.declaration.name)
        });
        if !outer.is_empty() && self.one_in(4) { self.pick(&outer).declaration.name } else { self.fresh_name("v") }
    }

    /// Runs `make` as if no variable had this name.
    pub(super) fn hiding<T>(&mut self, name: &str, make: impl FnOnce(&mut Self) -> T) -> T {
        let scopes = self.scopes.clone();
        for scope in &mut self.scopes {
            scope.retain(|visible| visible.declaration.name != name);
        }
        let made = make(self);
        self.scopes = scopes;
        made
    }
}
