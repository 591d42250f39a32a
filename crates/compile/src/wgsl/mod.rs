//! WGSL, through naga.
//!
//! naga drops the names of `let` values and lacks some of what browsers accept, so the text, the IR and the SPIR-V
//! each get small additions. None of them moves a line, or changes what the kernel computes.

mod declarations;
mod ir;
mod spirv;
mod text;
mod untouched;

use std::collections::HashMap;

use naga::back::{PipelineConstants, pipeline_constants, spv};
use naga::valid::{Capabilities, ModuleInfo, ShaderStages, SubgroupOperationSet, ValidationFlags, Validator};
use naga::{Module, ShaderStage};

use super::{Compiled, Request};
use lanescope_core::base::error::{Error, Result};
use lanescope_core::base::limits;
use lanescope_core::files::SourceFile;
use lanescope_core::kernel::Original;
use lanescope_core::values::scalar::{Number, Scalar, ScalarKind};

fn placed(error: Error, source: &SourceFile, span: Option<naga::Span>) -> Error {
    match span.and_then(naga::Span::to_range) {
        Some(range) => error.at_offset(source, range.start),
        None => error.about(&source.name),
    }
}

fn parse(text: &str, source: &SourceFile) -> Result<Module> {
    let mut module = parse_as_wgpu_does(text, source)?;
    ir::make_lanes_unsigned(&mut module);
    Ok(module)
}

fn parse_as_wgpu_does(text: &str, source: &SourceFile) -> Result<Module> {
    naga::front::wgsl::parse_str(text).map_err(|error| {
        let (span, label) = error.labels().next().unzip();
        let help = error.notes().next().or(label).filter(|help| !help.is_empty() && !error.message().contains(help));
        help.into_iter().fold(placed(Error::new(error.message()), source, span), Error::help)
    })
}

fn validate(module: &Module, source: &SourceFile) -> Result<ModuleInfo> {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    validator.subgroup_stages(ShaderStages::all()).subgroup_operations(SubgroupOperationSet::all());
    validator.validate(module).map_err(|error| {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| cause.source());
        let message = causes.last().map(ToString::to_string).unwrap_or_default();
        placed(Error::new(message), source, error.spans().last().map(|(span, _)| *span))
    })
}

/// naga goes a level deeper for each link of a chain of operators or of `else if`, and so needs a large stack.
fn within_stack<T: Send>(source: &SourceFile, dispatch: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    const STACK_BYTES: usize = 128 << 20;
    if let Some(offset) = text::overlong_chain(&source.text, limits::CHAIN) {
        let error = Error::new(format!("this chains more than the limit of {} operators or branches", limits::CHAIN));
        return Err(error.at_offset(source, offset).help("split it into several statements"));
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, dispatch);
        let thread = thread.map_err(|cause| Error::new(format!("cannot start the compiler: {cause}")))?;
        let crashed =
            || Error::new("naga crashed on this shader").about(&source.name).help("please report it, with the shader");
        thread.join().unwrap_or_else(|_| Err(crashed()))
    })
}

pub fn entry_points(source: &SourceFile) -> Result<Vec<String>> {
    within_stack(source, || compute_entry_points(source))
}

fn compute_entry_points(source: &SourceFile) -> Result<Vec<String>> {
    let module = parse(&text::for_naga(&source.text), source)?;
    let compute = module.entry_points.iter().filter(|entry| entry.stage == ShaderStage::Compute);
    let names: Vec<String> = compute.map(|entry| entry.name.clone()).collect();
    match module.entry_points.first() {
        Some(other) if names.is_empty() => {
            let stage = format!("{:?}", other.stage).to_lowercase();
            let error = super::not_compute();
            Err(error.at_offset(source, source.text.find(&format!("@{stage}")).unwrap_or(0)))
        }
        _ => Ok(names),
    }
}

/// The overrides that a request gives values.
#[derive(Default)]
struct Overrides {
    values: PipelineConstants,
    /// The names that it gives them by.
    names: Vec<String>,
    remarks: Vec<String>,
}

/// WGSL has no macros, so a define sets the override of its name.
fn overrides(module: &Module, request: &Request) -> Result<Overrides> {
    let mut found = Overrides::default();
    let constants = request.constants.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let defines = request.defines.iter().map(|define| (define.name(), define.value()));
    // For each override that the scenario's constants name, the name and the value.
    let mut given: HashMap<String, (&str, Number)> = HashMap::new();
    for (index, (key, text)) in constants.chain(defines).enumerate() {
        let matches = |declared: &&naga::Override| {
            declared.name.as_deref() == Some(key) || declared.id.is_some_and(|id| key.parse() == Ok(id))
        };
        let Some(declared) = module.overrides.iter().map(|(_, declared)| declared).find(matches) else { continue };
        let scalar = match module.types[declared.ty].inner.scalar().map(|scalar| (scalar.kind, scalar.width * 8)) {
            Some((naga::ScalarKind::Float, bits)) => Scalar { kind: ScalarKind::Float, bits },
            Some((naga::ScalarKind::Sint, bits)) => Scalar { kind: ScalarKind::Int, bits },
            Some((naga::ScalarKind::Uint, bits)) => Scalar { kind: ScalarKind::Uint, bits },
            _ => Scalar::BOOL,
        };
        let value = scalar.parse(text).map_err(|cause| Error::new(format!("constant `{key}`: {cause}")))?;
        let identifier = declared.id.map_or_else(|| key.into(), |id| id.to_string());
        // A define is meant to replace the scenario's value.
        if index < request.constants.len()
            && let Some((other, earlier)) = given.insert(identifier.clone(), (key, value))
            && other != key
            && earlier.bits != value.bits
        {
            found.remarks.push(format!(
                "`{other}` and `{key}` are the same override (id {identifier}), so {value} replaces {earlier}"
            ));
        }
        found.values.insert(identifier, value.to_f64());
        found.names.push(key.into());
    }
    Ok(found)
}

/// Gives the overrides their values.
fn specialize(
    module: &Module,
    info: &ModuleInfo,
    entry: &str,
    values: &PipelineConstants,
    source: &SourceFile,
) -> Result<(Module, ModuleInfo)> {
    let key = match pipeline_constants::process_overrides(module, info, Some((ShaderStage::Compute, entry)), values) {
        Ok((module, info)) => return Ok((module.into_owned(), info.into_owned())),
        Err(pipeline_constants::PipelineConstantError::MissingValue(key)) => key,
        Err(error) => return Err(placed(Error::new(error.to_string()), source, None)),
    };
    let has_key = |declared: &naga::Override| {
        declared.name.as_ref() == Some(&key) || declared.id.is_some_and(|id| key.parse() == Ok(id))
    };
    let declared = module.overrides.iter().find(|(_, declared)| has_key(declared));
    let name = declared.and_then(|(_, declared)| declared.name.as_ref()).unwrap_or(&key);
    let span = declared.map(|(handle, _)| module.overrides.get_span(handle));
    Err(placed(Error::new(format!("the override `{name}` has no value")), source, span)
        .help(format!("give it one with -D {name}=VALUE, or under \"constants\" in a scenario")))
}

/// Without the others, naga writes packed bytes out in 32-bit arithmetic, which every device has.
fn portable(capability: &spv::Capability) -> bool {
    use spv::Capability::*;
    ![Int8, DotProduct, DotProductInput4x8BitPacked].contains(capability)
}

pub struct Translated {
    /// With names and lines.
    pub compiled: Compiled,
    /// The kernel as wgpu is to get it.
    pub original: Original,
    pub remarks: Vec<String>,
}

pub fn compile(source: &SourceFile, request: &Request, entry: Option<&str>) -> Result<Translated> {
    let missing = || {
        let error = Error::new(format!("{} has no `@compute` entry point", source.name));
        error.help("put `@compute @workgroup_size(N)` before a function")
    };
    within_stack(source, || translate(source, request, entry.ok_or_else(missing)?))
}

fn translate(source: &SourceFile, request: &Request, entry: &str) -> Result<Translated> {
    let accepted = text::for_naga(&source.text);
    let mut as_written = parse(&accepted, source)?;
    let sizes = ir::take_workgroup_sizes(&mut as_written);
    let info = validate(&as_written, source)?;
    let Overrides { values, names: specialized, remarks } = overrides(&as_written, request)?;
    // Mistakes are found in the text as it was written, since markers shift what follows them.
    let (mut used, _) = specialize(&as_written, &info, entry, &values, source)?;
    if let Some(call) = ir::call_with_partial_pointer(&mut used) {
        let error = Error::new("passing a pointer to an element or a field is not supported");
        return Err(
            placed(error, source, Some(call)).help("pass a pointer to the whole variable, or to a copy of the part")
        );
    }
    let (sized, _) = specialize(&sizes, &validate(&sizes, source)?, entry, &values, source)?;

    let marked = declarations::mark(&accepted);
    let marked_source = &SourceFile { name: source.name.clone(), text: marked.text.clone() };
    let mut module = parse(&marked.text, marked_source)?;
    ir::take_workgroup_sizes(&mut module);
    let uniforms = ir::uniforms_as_storage(&mut module);
    marked.add_stores(&mut module);
    let info = validate(&module, marked_source)?;
    let (mut module, info) = specialize(&module, &info, entry, &values, marked_source)?;
    ir::show_every_return(&mut module);
    for flat in &mut module.entry_points {
        let real = sized.entry_points.iter().find(|real| real.name == flat.name);
        flat.workgroup_size = real.map_or(flat.workgroup_size, |real| real.workgroup_size);
    }

    // The engines keep indices in bounds, zero shared memory and bound loops, in the same way for every language.
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG,
        bounds_check_policies: naga::proc::BoundsCheckPolicies::default(),
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        capabilities: Some((0..u16::MAX.into()).filter_map(spv::Capability::from_u32).filter(portable).collect()),
        debug_info: Some(spv::DebugInfo {
            source_code: &marked.text,
            file_name: &source.name,
            language: spv::SourceLanguage::WGSL,
        }),
        ..spv::Options::default()
    };
    let pipeline = spv::PipelineOptions { shader_stage: ShaderStage::Compute, entry_point: entry.into() };
    let words = spv::write_vec(&module, &info, &options, Some(&pipeline))
        .map_err(|error| placed(Error::new(error.to_string()), source, None))?;
    let words = spirv::as_written(&words, source, &marked, &uniforms)?;
    let compiled = Compiled { words, main_name: source.name.clone(), specialized, ..Compiled::default() };
    Ok(Translated { compiled, original: untouched::describe(source, entry, &values), remarks })
}
