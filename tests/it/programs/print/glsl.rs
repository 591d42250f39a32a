//! How GLSL spells things.

use super::super::tree::*;
use super::syntax::{Scope, Syntax};

pub struct Glsl;

impl Syntax for Glsl {
    fn file(&self) -> &'static str {
        "program.comp"
    }

    fn ty(&self, ty: &Type) -> String {
        match ty {
            Type::Scalar(Scalar::Bool) => "bool".into(),
            Type::Scalar(Scalar::U32) => "uint".into(),
            Type::Scalar(Scalar::I32) => "int".into(),
            Type::Scalar(Scalar::F32) => "float".into(),
            Type::Vector(Scalar::Bool, len) => format!("bvec{len}"),
            Type::Vector(Scalar::U32, len) => format!("uvec{len}"),
            Type::Vector(Scalar::I32, len) => format!("ivec{len}"),
            Type::Vector(Scalar::F32, len) => format!("vec{len}"),
            Type::Array(element, len) => {
                // The outermost length comes first: `uint[2][3]` is two arrays of three.
                let mut text = self.ty(element);
                text.insert_str(text.find('[').unwrap_or(text.len()), &format!("[{len}]"));
                text
            }
            Type::Struct(declared) => declared.name.clone(),
        }
    }

    fn resources(&self, record: &str) -> String {
        format!(
            "layout(std430, binding = 0) readonly buffer Inputs {{ {record} inputs[]; }};\n\
             layout(std430, binding = 1) buffer Outputs {{ {record} outputs[]; }};\n\
             shared {record} tile[{THREADS}];\n"
        )
    }

    fn entry(&self) -> String {
        format!("layout(local_size_x = {THREADS}) in;\nvoid main() {{\n    uint {THREAD} = gl_LocalInvocationIndex;")
    }

    fn declaration(&self, declaration: &Declaration, _: Scope) -> String {
        let qualifier = if declaration.kind == DeclarationKind::Const { "const " } else { "" };
        format!("{qualifier}{} {}", self.ty(&declaration.ty), declaration.name)
    }

    fn select(&self, ty: &Type, condition: &str, accept: &str, reject: &str) -> String {
        format!("mix({reject}, {accept}, {}({condition}))", self.ty(&ty.with_component(Scalar::Bool)))
    }
}
