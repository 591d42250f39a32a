//! What a language must spell out for programs to be printed in it.

use super::super::tree::*;

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Global,
    Local,
}

/// What the languages spell differently. The defaults are those of the C family.
pub trait Syntax {
    fn file(&self) -> &'static str;
    fn ty(&self, ty: &Type) -> String;
    /// The buffers and the shared array, all of which hold records.
    fn resources(&self, record: &str) -> String;
    /// All that comes before the body of `main`. The thread's index is declared on its last line.
    fn entry(&self) -> String;
    /// All that comes before the `=` of a declaration.
    fn declaration(&self, declaration: &Declaration, scope: Scope) -> String;
    fn select(&self, ty: &Type, condition: &str, accept: &str, reject: &str) -> String;

    /// The same for a local that takes its type from its initializer, if the language has that.
    fn inferred(&self, _: &Declaration) -> Option<String> {
        None
    }

    fn integer(&self, value: i32) -> String {
        value.to_string()
    }

    fn float(&self, value: f32) -> String {
        format!("{value:?}")
    }

    fn construct(&self, ty: &Type, parts: &str) -> String {
        format!("{}({parts})", self.ty(ty))
    }

    /// What a pointer or an `inout` parameter refers to.
    fn pointee(&self, name: &str) -> String {
        name.into()
    }

    /// A place as it is passed to such a parameter.
    fn address(&self, place: &str) -> String {
        place.into()
    }

    fn structure(&self, declared: &Struct) -> String {
        let fields = declared.fields.iter().zip(FIELDS).map(|(ty, name)| format!("{} {name}; ", self.ty(ty)));
        format!("struct {} {{ {}}};", declared.name, fields.collect::<String>())
    }

    fn signature(&self, function: &Function) -> String {
        let parameter = |parameter: &Declaration| {
            let direction = if parameter.kind == DeclarationKind::Pointer { "inout " } else { "" };
            format!("{direction}{} {}", self.ty(&parameter.ty), parameter.name)
        };
        let parameters: Vec<String> = function.parameters.iter().map(parameter).collect();
        let result = function.result.as_ref().map_or("void".into(), |ty| self.ty(ty));
        format!("{result} {}({})", function.name, parameters.join(", "))
    }

    /// The labels of one case of a `switch`.
    fn labels(&self, labels: &[Option<u32>]) -> String {
        let label = |label: &Option<u32>| label.map_or("default:".into(), |value| format!("case {value}u:"));
        labels.iter().map(label).collect::<Vec<_>>().join(" ")
    }
}
