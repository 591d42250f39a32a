//! How Slang spells things.

use super::super::tree::*;
use super::syntax::{Scope, Syntax};

pub struct Slang;

impl Syntax for Slang {
    fn file(&self) -> &'static str {
        "program.slang"
    }

    fn ty(&self, ty: &Type) -> String {
        match ty {
            Type::Scalar(Scalar::Bool) => "bool".into(),
            Type::Scalar(Scalar::U32) => "uint".into(),
            Type::Scalar(Scalar::I32) => "int".into(),
            Type::Scalar(Scalar::F32) => "float".into(),
            Type::Vector(scalar, len) => format!("{}{len}", self.ty(&Type::Scalar(*scalar))),
            Type::Array(element, len) => format!("Array<{}, {len}>", self.ty(element)),
            Type::Struct(declared) => declared.name.clone(),
        }
    }

    fn resources(&self, record: &str) -> String {
        format!(
            "StructuredBuffer<{record}> inputs;\n\
             RWStructuredBuffer<{record}> outputs;\n\
             groupshared {record} tile[{THREADS}];\n"
        )
    }

    fn entry(&self) -> String {
        format!("[numthreads({THREADS}, 1, 1)]\nvoid main(uint {THREAD} : SV_GroupIndex) {{")
    }

    fn declaration(&self, declaration: &Declaration, scope: Scope) -> String {
        let Declaration { kind, name, ty } = declaration;
        let storage = if scope == Scope::Global { "static " } else { "" };
        match kind {
            DeclarationKind::Const => format!("{storage}const {} {name}", self.ty(ty)),
            DeclarationKind::Let => format!("let {name}: {}", self.ty(ty)),
            DeclarationKind::Var | DeclarationKind::Pointer => format!("{storage}{} {name}", self.ty(ty)),
        }
    }

    /// In the initializer of a `var`, slangc can take a global for a local of the same name that is declared further
    /// down, and refuse the program. It accepts the same program with the type written out.
    fn inferred(&self, _: &Declaration) -> Option<String> {
        None
    }

    fn select(&self, _: &Type, condition: &str, accept: &str, reject: &str) -> String {
        format!("select({condition}, {accept}, {reject})")
    }

    fn construct(&self, ty: &Type, parts: &str) -> String {
        match ty {
            Type::Array(..) => format!("{{{parts}}}"),
            _ => format!("{}({parts})", self.ty(ty)),
        }
    }
}
