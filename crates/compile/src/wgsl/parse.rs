//! Runs naga's parser and validator, and turns their errors into ours.

use std::ops::Range;
use std::thread;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::base::limits;
use lanescope_core::files::SourceFile;
use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::valid::{
    Capabilities, ExpressionError, ModuleInfo, ShaderStages, SubgroupOperationSet, ValidationFlags, Validator,
};
use naga::{Module, Span, TypeInner};

use super::mapped::MappedText;
use super::modules::names::unmangle;
use super::text;

/// Enough for naga to recurse through the longest chain that the limits allow.
const STACK_BYTES: usize = 128 << 20;

/// Places an error at one of naga's spans, or just names the file if there is none.
pub fn at_span(error: Error, source: &MappedText, span: Option<Span>) -> Error {
    match span.and_then(Span::to_range) {
        Some(range) => source.place(error, &range),
        None => error.about(&source.name),
    }
}

pub fn parse(source: &MappedText) -> Result<Module> {
    naga::front::wgsl::parse_str(&source.text).map_err(|cause| {
        let (span, label) = cause.labels().next().unzip();
        let error = at_span(Error::new(unmangle(cause.message())), source, span);
        // naga's label often just repeats a part of its message.
        match cause.notes().next().or(label) {
            Some(help) if !cause.message().contains(help) => error.help(unmangle(help)),
            _ => error,
        }
    })
}

/// Parses a text that is no file of the user's, and hands the module to `inspect`.
pub fn parse_unmapped<T: Send>(text: &str, inspect: impl FnOnce(Module) -> T + Send) -> Result<T> {
    let source = MappedText::of(SourceFile { name: "the embedded WGSL".into(), text: text.into() });
    refuse_long_chains(&source)?;
    on_large_stack(&source.name, || parse(&source).map(inspect))
}

/// The name at which naga's parser stops because nothing declares it. Its errors have no codes, so this goes by a text.
pub fn find_unknown_name(source: &MappedText) -> Option<Range<usize>> {
    let cause = naga::front::wgsl::parse_str(&source.text).err()?;
    let (span, _) = cause.labels().find(|(_, label)| *label == "unknown identifier")?;
    span.to_range()
}

/// Validates with every capability allowed. What a device lacks is found later.
pub fn validate(module: &Module, source: &MappedText) -> Result<ModuleInfo> {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    validator.subgroup_stages(ShaderStages::all()).subgroup_operations(SubgroupOperationSet::all());
    validator.validate(module).map_err(|error| {
        // The outer errors only say which function is invalid. The innermost one says why.
        let mut cause: &dyn std::error::Error = error.as_inner();
        while let Some(inner) = cause.source() {
            cause = inner;
        }
        let innermost_span = error.spans().last().map(|(span, _label)| *span);
        at_span(Error::new(unmangle(&describe(cause, module))), source, innermost_span)
    })
}

/// For a mistake with an operator, naga's own text is a dump of its IR.
fn describe(cause: &(dyn std::error::Error + 'static), module: &Module) -> String {
    let spell = |ty: &TypeInner| match ty {
        TypeInner::Struct { .. } => "a struct".into(),
        _ => format!("`{}`", module.to_ctx().type_resolution_to_string(&TypeResolution::Value(ty.clone()))),
    };
    match cause.downcast_ref() {
        Some(ExpressionError::InvalidBinaryOperandTypes { lhs_type, rhs_type, .. }) => {
            format!("this operator cannot take {} and {}", spell(lhs_type), spell(rhs_type))
        }
        Some(ExpressionError::InvalidUnaryOperandType(..)) => "this operator cannot take a value of this type".into(),
        _ => cause.to_string(),
    }
}

/// Parsers recurse once for each link in a chain of operators or of `else if`, so its length has a limit.
pub fn refuse_long_chains(source: &MappedText) -> Result<()> {
    let Some(offset) = text::find_long_chain(&source.text, limits::WGSL_CHAIN) else {
        return Ok(());
    };
    let message = format!("this chains more than the limit of {} operators or branches", limits::WGSL_CHAIN);
    let error = Error::of_kind(ErrorKind::Limit, message);
    Err(source.place(error, &(offset..offset + 1)).help("split it into several statements"))
}

/// Runs `task` on a thread whose stack is large enough for the longest chain. A panic there becomes an error.
pub fn on_large_stack<T: Send>(shader: &str, task: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, task);
        let compiler =
            spawned.map_err(|cause| Error::of_kind(ErrorKind::Tool, format!("cannot start the compiler: {cause}")))?;
        compiler.join().unwrap_or_else(|_panic| {
            let error = Error::of_kind(ErrorKind::Tool, "the WGSL compiler crashed on this shader");
            Err(error.about(shader).help("please report it, with the shader"))
        })
    })
}
