//! How WGSL spells things.

use super::super::tree::*;
use super::syntax::{Scope, Syntax};

pub struct Wgsl;

impl Syntax for Wgsl {
    fn file(&self) -> &'static str {
        "program.wgsl"
    }

    fn ty(&self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) => format!("{scalar:?}").to_lowercase(),
            Type::Vector(scalar, len) => format!("vec{len}<{}>", self.ty(&Type::Scalar(*scalar))),
            Type::Array(element, len) => format!("array<{}, {len}>", self.ty(element)),
            Type::Struct(declared) => declared.name.clone(),
        }
    }

    fn resources(&self, record: &str) -> String {
        format!(
            "@group(0) @binding(0) var<storage, read> inputs: array<{record}>;\n\
             @group(0) @binding(1) var<storage, read_write> outputs: array<{record}>;\n\
             var<workgroup> tile: array<{record}, {THREADS}>;\n"
        )
    }

    fn entry(&self) -> String {
        format!("@compute @workgroup_size({THREADS})\nfn main(@builtin(local_invocation_index) {THREAD}: u32) {{")
    }

    fn declaration(&self, declaration: &Declaration, scope: Scope) -> String {
        let Declaration { kind, name, ty } = declaration;
        match kind {
            DeclarationKind::Const => format!("const {name}"),
            DeclarationKind::Let | DeclarationKind::Pointer => format!("let {name}"),
            DeclarationKind::Var if scope == Scope::Global => format!("var<private> {name}: {}", self.ty(ty)),
            DeclarationKind::Var => format!("var {name}: {}", self.ty(ty)),
        }
    }

    fn inferred(&self, declaration: &Declaration) -> Option<String> {
        match declaration.kind {
            DeclarationKind::Var => Some(format!("var {}", declaration.name)),
            _ => None,
        }
    }

    fn select(&self, _: &Type, condition: &str, accept: &str, reject: &str) -> String {
        format!("select({reject}, {accept}, {condition})")
    }

    fn integer(&self, value: i32) -> String {
        format!("{value}i")
    }

    fn float(&self, value: f32) -> String {
        format!("{value:?}f")
    }

    fn pointee(&self, name: &str) -> String {
        format!("(*{name})")
    }

    fn address(&self, place: &str) -> String {
        format!("&{place}")
    }

    fn structure(&self, declared: &Struct) -> String {
        let fields = declared.fields.iter().zip(FIELDS).map(|(ty, name)| format!("{name}: {}, ", self.ty(ty)));
        format!("struct {} {{ {}}}", declared.name, fields.collect::<String>())
    }

    fn signature(&self, function: &Function) -> String {
        let parameter = |parameter: &Declaration| match parameter.kind {
            DeclarationKind::Pointer => format!("{}: ptr<function, {}>", parameter.name, self.ty(&parameter.ty)),
            _ => format!("{}: {}", parameter.name, self.ty(&parameter.ty)),
        };
        let parameters: Vec<String> = function.parameters.iter().map(parameter).collect();
        let result = function.result.as_ref().map_or(String::new(), |ty| format!(" -> {}", self.ty(ty)));
        format!("fn {}({}){result}", function.name, parameters.join(", "))
    }

    fn labels(&self, labels: &[Option<u32>]) -> String {
        let label = |label: &Option<u32>| label.map_or("default".into(), |value| format!("{value}u"));
        format!("case {}:", labels.iter().map(label).collect::<Vec<_>>().join(", "))
    }
}
