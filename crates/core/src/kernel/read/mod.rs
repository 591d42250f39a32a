//! Turns a SPIR-V binary into a [`Kernel`].

mod bindings;
mod compute;
mod constants;
mod debug;
mod flow;
mod fold;
mod framing;
mod macros;
mod memory;
mod memory_model;
mod modes;
mod module;
mod names;
mod order;
mod sites;
mod specialization;
mod texel;
mod types;
mod variables;
mod wave;

use std::collections::HashMap;
use std::sync::Arc;

use rspirv::spirv::{BuiltIn, ExecutionMode, ExecutionModel, Op, Word};

use self::debug::SourceMap;
use self::module::{EntryPoint, Module, Operands};
use self::types::{Laid, Packing};
use super::{
    DebugInfo, FileId, FrameId, Function, Instruction, Kernel, Location, Operation, Original, Place, Requirements,
    Rules, Space, SpirVModule, Value, ValueId, VariableId,
};
use crate::base::error::{Error, Result, bail};
use crate::base::limits;
use crate::files::SourceFile;
use crate::values::layout::Layout;
use crate::values::scalar::Number;

/// A value for a specialization constant, as the user wrote it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantValue {
    /// The name of the constant, or its `SpecId`.
    pub key: String,
    /// The value. It is parsed once the type of the constant is known.
    pub text: String,
}

/// The number of components in each texel of a typed buffer.
#[derive(Clone, Debug)]
pub struct TexelWidth {
    /// The name of the buffer.
    pub buffer: String,
    pub components: u32,
}

// RENAME ReadRequest
pub struct Input<'a> {
    pub words: &'a [u32],
    /// The module as its compiler wrote it. It differs from `words` at most in its debug strings.
    pub original_words: &'a [u32],
    /// Of the file that the module came from.
    pub name: &'a str,
    /// May be left out if there is only one.
    pub entry: Option<&'a str>,
    pub rules: Rules,
    /// A local's initializer is stored again where the source declares it, so it needs no step of its own.
    pub repeats_initializers: bool,
    /// Specialization constants by name or number, with their values as text.
    pub constants: &'a [(String, String)],
    /// The components of typed buffers by name, where the compiler knows more than the module says.
    pub texel_widths: &'a [(String, u32)],
    pub max_instructions: u32,
    /// Finds the source file that the module names, given the text that it embeds.
    pub source: &'a dyn Fn(&str, Option<String>) -> Option<SourceFile>,
}

/// What an id stands for.
#[derive(Clone)]
enum Entry {
    Value(ValueId),
    Undefined(Arc<Layout>),
    Pointer(Place),
    /// A pointer to a built-in input, or to one component of it.
    BuiltIn(BuiltIn, Option<ValueId>),
    /// A typed buffer, or a pointer to one.
    Texels(VariableId),
    Refused(Error),
}

struct Reader<'m> {
    module: &'m Module,
    input: &'m Input<'m>,
    map: SourceMap,
    layouts: HashMap<(Word, Packing), Laid>,
    globals: HashMap<Word, Entry>,
    body: Body,
    /// Stores that give private globals their first values.
    initializers: Vec<(VariableId, Word)>,
    /// For each variable, its `OpName`.
    labels: Vec<String>,
    instruction_count: u64,
    /// Of functions, with their calls unfolded.
    lengths: HashMap<Word, u64>,
    debug_info: DebugInfo,
    requirements: Requirements,
    values: Vec<Value>,
    functions: Vec<Function>,
    recorded: Vec<Vec<ValueId>>,
    specialized: Vec<String>,
    specialization: Vec<(u32, Number)>,
    remarks: Vec<String>,
}

/// The state of reading one call of one function.
#[derive(Default)]
struct Body {
    ids: HashMap<Word, Entry>,
    /// Of the current block.
    code: Vec<Instruction>,
    at: Location,
    /// The line of a macro's definition, if `at` stands for that.
    macro_line: Option<Location>,
    /// Differs from `own_frame` inside inlined code.
    frame: FrameId,
    own_frame: FrameId,
    inlined: HashMap<Word, FrameId>,
    /// The function is the compiler's. Its wave operations and accesses belong to the caller's line.
    hidden: bool,
    depth: usize,
    /// Debug locals, with a variable of ours if the module has none for them.
    declared: HashMap<Word, Option<VariableId>>,
}

fn entry_name(module: &Module, entry: &EntryPoint) -> String {
    module.name(entry.function, None).filter(|_| entry.name == "main").unwrap_or(entry.name).into()
}

/// The names of a module's compute entry points.
pub fn entry_points(words: &[u32]) -> Result<Vec<String>> {
    let module = Module::parse(words)?;
    let compute = module.entry_points().filter(|entry| entry.model == ExecutionModel::GLCompute);
    Ok(compute.map(|entry| entry_name(&module, &entry)).collect())
}

/// An error names the file, if it has no line to point to.
pub fn read(input: &Input) -> Result<Kernel> {
    read_module(input).map_err(|error| if error.place().is_some() { error } else { error.about(input.name) })
}

fn read_module(input: &Input) -> Result<Kernel> {
    let module = &Module::parse(input.words)?;
    let named =
        |entry: &EntryPoint| input.entry.is_none_or(|name| name == entry.name || name == entry_name(module, entry));
    let candidates: Vec<EntryPoint> = module.entry_points().filter(named).collect();
    let Some(entry) = candidates.iter().find(|entry| entry.model == ExecutionModel::GLCompute) else {
        match candidates.first() {
            Some(other) => {
                bail!("`{}` is a {:?} shader, and only compute shaders are supported", other.name, other.model)
            }
            None => bail!("there is no such entry point"),
        }
    };
    let (map, files) = SourceMap::read(module, input)?;
    let mut reader = Reader {
        module,
        input,
        map,
        layouts: HashMap::new(),
        globals: HashMap::new(),
        body: Body::default(),
        initializers: Vec::new(),
        labels: Vec::new(),
        instruction_count: 0,
        lengths: HashMap::new(),
        debug_info: DebugInfo { entry: entry_name(module, entry), rules: input.rules, files, ..DebugInfo::default() },
        requirements: Requirements::default(),
        values: Vec::new(),
        functions: Vec::new(),
        recorded: Vec::new(),
        specialized: Vec::new(),
        specialization: Vec::new(),
        remarks: Vec::new(),
    };
    reader.read_constants()?;
    reader.debug_info.workgroup_size = reader.workgroup_size(entry.function)?;
    let start = module.functions.get(&entry.function).and_then(|function| reader.first_line(function));
    let entry_at = start.unwrap_or(Location { file: FileId(0), line: 1 });
    reader.requirements.entry_at = entry_at;
    reader.read_modes(entry.function).map_err(|error| reader.debug_info.place_error(error, entry_at))?;
    reader.read_entry(entry.function)?;
    reader.check_memory()?;
    let bindings = reader.read_bindings(entry.function)?;
    let original = reader.original(entry)?;
    let Reader {
        mut debug_info,
        values,
        functions,
        recorded,
        specialized,
        specialization,
        remarks,
        labels,
        requirements,
        ..
    } = reader;
    super::feeds::link(&mut debug_info, &functions, &recorded, &labels);
    debug_info.dataflow = super::dataflow::build(&debug_info, &values, &functions, &recorded, &labels);
    Ok(Kernel {
        debug_info: Arc::new(debug_info),
        values,
        functions,
        recorded,
        requirements,
        bindings,
        original,
        labels,
        specialized,
        spec_constants: specialization.iter().map(|&(id, value)| super::SpecConstant { id, value }).collect(),
        specialization,
        remarks,
    })
}

impl Reader<'_> {
    /// Arrays count also where they are passed around as values.
    fn check_memory(&self) -> Result<()> {
        let threads = u64::from(self.debug_info.threads());
        let variables = self.debug_info.variables.iter().map(|variable| match variable.space {
            Space::Buffer => 0,
            Space::Shared => variable.layout.size(),
            _ => variable.layout.size() * threads,
        });
        let arrays = self.values.iter().filter(|value| value.layout.words() > limits::RECORDED_WORDS);
        let bytes: u64 = variables.chain(arrays.map(|value| value.layout.size() * threads)).sum();
        if bytes > limits::WORKGROUP_BYTES {
            let [needed, most] = [bytes, limits::WORKGROUP_BYTES].map(|bytes| bytes.div_ceil(limits::MIB));
            let error = Error::new(format!("a workgroup's variables take {needed} MiB, past the limit of {most} MiB"));
            return Err(error.help("keep large arrays in a buffer"));
        }
        Ok(())
    }

    fn original(&self, entry: &EntryPoint) -> Result<Original> {
        let extensions = self.module.globals(Op::Extension).map(|extension| extension.text(0).map(String::from));
        Ok(Original::SpirV(SpirVModule {
            words: self.input.original_words.into(),
            entry: entry.name.into(),
            extensions: extensions.collect::<Result<_>>()?,
            copies_logically: self.module.instructions.iter().any(|instruction| instruction.op() == Op::CopyLogical),
            size_by_id: self.execution_mode(entry.function, ExecutionMode::LocalSizeId).is_some(),
        }))
    }

    fn entry(&mut self, id: Word) -> Result<Entry> {
        let entry = match self.body.ids.get(&id).or_else(|| self.globals.get(&id)) {
            Some(entry) => entry.clone(),
            None => {
                let entry = self.global_variable(id)?;
                self.globals.insert(id, entry.clone());
                entry
            }
        };
        if let Entry::Refused(error) = entry { Err(error) } else { Ok(entry) }
    }

    fn value(&mut self, id: Word) -> Result<ValueId> {
        match self.entry(id)? {
            Entry::Value(value) => Ok(value),
            Entry::Undefined(layout) => Ok(self.emit_value(Operation::Undefined, layout)),
            _ => bail!("using a pointer or a resource as a value is not supported"),
        }
    }

    fn values(&mut self, ids: Vec<Word>) -> Result<Vec<ValueId>> {
        ids.into_iter().map(|id| self.value(id)).collect()
    }

    fn new_value(&mut self, layout: Arc<Layout>) -> ValueId {
        self.values.push(Value { layout, constant: None, precise: false });
        ValueId::new(self.values.len() - 1)
    }

    fn emit(&mut self, operation: Operation, result: Option<ValueId>) {
        self.instruction_count += 1;
        self.body.code.push(Instruction { operation, result, at: self.body.at, site: None });
    }

    fn emit_value(&mut self, operation: Operation, layout: Arc<Layout>) -> ValueId {
        let result = self.new_value(layout);
        self.emit(operation, Some(result));
        result
    }

    fn define(&mut self, instruction: &rspirv::dr::Instruction, entry: Entry) -> Result<()> {
        self.body.ids.insert(instruction.result()?, entry);
        Ok(())
    }
}
