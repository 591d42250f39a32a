//! Runs naga's parser and validator, and turns their errors into ours.

use std::thread;

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::base::limits;
use lanescope_core::files::SourceFile;
use naga::valid::{Capabilities, ModuleInfo, ShaderStages, SubgroupOperationSet, ValidationFlags, Validator};
use naga::{Module, Span};

use super::{ir, text};

/// Enough for naga to recurse through the longest chain that the limits allow.
const STACK_BYTES: usize = 128 << 20;

/// Places an error at one of naga's spans, or just names the file if there is none.
pub fn at_span(error: Error, source: &SourceFile, span: Option<Span>) -> Error {
    match span.and_then(Span::to_range) {
        Some(range) => error.at_span(source, range),
        None => error.about(&source.name),
    }
}

/// Parses `text` as a browser would. Its tokens must be at the same offsets as in `source`, which errors quote.
pub fn parse(text: &str, source: &SourceFile) -> Result<Module> {
    let mut module = parse_as_wgpu_does(text, source)?;
    ir::make_lane_indices_unsigned(&mut module);
    Ok(module)
}

/// Like [`parse`], but with none of our changes.
pub fn parse_as_wgpu_does(text: &str, source: &SourceFile) -> Result<Module> {
    naga::front::wgsl::parse_str(text).map_err(|cause| {
        let (span, label) = cause.labels().next().unzip();
        let error = at_span(Error::new(cause.message()), source, span);
        // naga's label often just repeats a part of its message.
        match cause.notes().next().or(label) {
            Some(help) if !cause.message().contains(help) => error.help(help),
            _ => error,
        }
    })
}

/// Validates with every capability allowed. What a device lacks is found later.
pub fn validate(module: &Module, source: &SourceFile) -> Result<ModuleInfo> {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    validator.subgroup_stages(ShaderStages::all()).subgroup_operations(SubgroupOperationSet::all());
    validator.validate(module).map_err(|error| {
        // The outer errors only say which function is invalid. The innermost one says why.
        let mut cause: &dyn std::error::Error = error.as_inner();
        while let Some(inner) = cause.source() {
            cause = inner;
        }
        let innermost_span = error.spans().last().map(|(span, _label)| *span);
        at_span(Error::new(cause.to_string()), source, innermost_span)
    })
}

/// Runs `task` on a thread with a large stack, since naga recurses once for each link in a chain of operators or of
/// `else if`. A chain that is too long even for that is refused, and a panic in naga becomes an error.
pub fn on_large_stack<T: Send>(source: &SourceFile, task: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if let Some(offset) = text::find_long_chain(&source.text, limits::WGSL_CHAIN) {
        let message = format!("this chains more than the limit of {} operators or branches", limits::WGSL_CHAIN);
        let error = Error::of_kind(ErrorKind::Limit, message);
        return Err(error.at_offset(source, offset).help("split it into several statements"));
    }
    thread::scope(|scope| {
        let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, task);
        let compiler =
            spawned.map_err(|cause| Error::of_kind(ErrorKind::Tool, format!("cannot start the compiler: {cause}")))?;
        compiler.join().unwrap_or_else(|_panic| {
            let error = Error::of_kind(ErrorKind::Tool, "naga crashed on this shader");
            Err(error.about(&source.name).help("please report it, with the shader"))
        })
    })
}
