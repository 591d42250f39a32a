//! Turns a SPIR-V binary into a [`Kernel`].

mod compute;
mod constants;
mod debug;
mod flow;
mod fold;
mod framing;
mod macros;
mod memory;
mod memory_model;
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

use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, Word};

use self::debug::SourceMap;
use self::module::{EntryPoint, Module, Operands, malformed};
use self::types::{Laid, Layout};
use super::{
    Demands, FrameId, Function, Instruction, Kernel, Location, Operation, Outline, Place, Rules, Space, Value, ValueId,
    VariableId,
};
use crate::error::{Error, Result, bail};
use crate::limits;
use crate::scalar::Number;
use crate::shape::Shape;
use crate::source::SourceFile;

pub struct Input<'a> {
    pub words: &'a [u32],
    /// Of the file that the module came from.
    pub name: &'a str,
    /// May be left out if there is only one.
    pub entry: Option<&'a str>,
    pub rules: Rules,
    /// Specialization constants by name or number, with their values as text.
    pub constants: &'a [(String, String)],
    /// The components of typed buffers by name, where the compiler knows more than the module says.
    pub texel_widths: &'a [(String, u32)],
    pub most_instructions: u32,
    /// Finds the source file that the module names, given the text that it embeds.
    pub source: &'a dyn Fn(&str, Option<String>) -> Option<SourceFile>,
}

/// What an id stands for.
#[derive(Clone)]
enum Entry {
    Value(ValueId),
    Undefined(Arc<Shape>),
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
    shapes: HashMap<(Word, Layout), Laid>,
    globals: HashMap<Word, Entry>,
    body: Body,
    /// Stores that give private globals their first values.
    initializers: Vec<(VariableId, Word)>,
    /// For each variable, its `OpName`.
    labels: Vec<String>,
    instruction_count: u64,
    /// Of functions, with their calls unfolded.
    lengths: HashMap<Word, u64>,
    outline: Outline,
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
        shapes: HashMap::new(),
        globals: HashMap::new(),
        body: Body::default(),
        initializers: Vec::new(),
        labels: Vec::new(),
        instruction_count: 0,
        lengths: HashMap::new(),
        outline: Outline { entry: entry_name(module, entry), rules: input.rules, files, ..Outline::default() },
        values: Vec::new(),
        functions: Vec::new(),
        recorded: Vec::new(),
        specialized: Vec::new(),
        specialization: Vec::new(),
        remarks: Vec::new(),
    };
    reader.read_constants()?;
    reader.outline.workgroup_size = reader.workgroup_size(entry.function)?;
    reader.read_entry(entry.function)?;
    reader.check_memory()?;
    reader.drop_ambiguous_aliases();
    let demands = reader.demands(entry.function);
    let Reader { mut outline, values, functions, recorded, specialized, specialization, remarks, labels, .. } = reader;
    super::feeds::link(&mut outline, &functions, &recorded, &labels);
    Ok(Kernel {
        outline: Arc::new(outline),
        values,
        functions,
        recorded,
        demands,
        labels,
        specialized,
        specialization,
        remarks,
    })
}

impl Reader<'_> {
    fn execution_mode(&self, function: Word, mode: ExecutionMode) -> Option<&rspirv::dr::Instruction> {
        let mut modes = self.module.globals(Op::ExecutionMode).chain(self.module.globals(Op::ExecutionModeId));
        modes.find(|instruction| {
            instruction.operands.starts_with(&[Operand::IdRef(function), Operand::ExecutionMode(mode)])
        })
    }

    fn workgroup_size(&self, function: Word) -> Result<[u32; 3]> {
        let decorations = self.module.globals(Op::Decorate);
        let built_in = [Operand::Decoration(Decoration::BuiltIn), Operand::BuiltIn(BuiltIn::WorkgroupSize)];
        let size = if let Some(decoration) = decorations.into_iter().find(|i| i.operands.ends_with(&built_in)) {
            self.constant_words(decoration.id(0)?)?
        } else if let Some(mode) = self.execution_mode(function, ExecutionMode::LocalSizeId) {
            mode.ids(2).into_iter().map(|id| self.constant_u32(id)).collect::<Result<_>>()?
        } else {
            self.execution_mode(function, ExecutionMode::LocalSize).map(|mode| mode.literals(2)).unwrap_or_default()
        };
        let size: [u32; 3] = size.try_into().map_err(|_| malformed("the workgroup size is missing"))?;
        let threads = size.iter().fold(1u32, |product, side| product.saturating_mul(*side));
        if !(1..=limits::THREADS_PER_WORKGROUP).contains(&threads) {
            let ([x, y, z], most) = (size, limits::THREADS_PER_WORKGROUP);
            let error = Error::new(format!("a workgroup of {x}×{y}×{z} threads is outside the limit of 1 to {most}"));
            return Err(error.help("use smaller workgroups, and more of them"));
        }
        Ok(size)
    }

    /// Arrays count also where they are passed around as values.
    fn check_memory(&self) -> Result<()> {
        let threads = u64::from(self.outline.threads());
        let variables = self.outline.variables.iter().map(|variable| match variable.space {
            Space::Buffer => 0,
            Space::Shared => variable.shape.size(),
            _ => variable.shape.size() * threads,
        });
        let arrays = self.values.iter().filter(|value| value.shape.words() > limits::RECORDED_WORDS);
        let bytes: u64 = variables.chain(arrays.map(|value| value.shape.size() * threads)).sum();
        if bytes > limits::WORKGROUP_BYTES {
            let [needed, most] = [bytes, limits::WORKGROUP_BYTES].map(|bytes| bytes.div_ceil(limits::MIB));
            let error = Error::new(format!("a workgroup's variables take {needed} MiB, past the limit of {most} MiB"));
            return Err(error.help("keep large arrays in a buffer"));
        }
        Ok(())
    }

    fn demands(&self, function: Word) -> Demands {
        let capability = |i: &rspirv::dr::Instruction| match i.operands.first() {
            Some(Operand::Capability(capability)) => Some(*capability),
            _ => None,
        };
        Demands {
            portable: false,
            maximal_reconvergence: self.execution_mode(function, ExecutionMode::MaximallyReconvergesKHR).is_some(),
            capabilities: self.module.globals(Op::Capability).filter_map(capability).collect(),
        }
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
            Entry::Undefined(shape) => Ok(self.emit_value(Operation::Undefined, shape)),
            _ => bail!("using a pointer or a resource as a value is not supported"),
        }
    }

    fn values(&mut self, ids: Vec<Word>) -> Result<Vec<ValueId>> {
        ids.into_iter().map(|id| self.value(id)).collect()
    }

    fn new_value(&mut self, shape: Arc<Shape>) -> ValueId {
        self.values.push(Value { shape, constant: None, precise: false });
        ValueId::new(self.values.len() - 1)
    }

    fn emit(&mut self, operation: Operation, result: Option<ValueId>) {
        self.instruction_count += 1;
        self.body.code.push(Instruction { operation, result, at: self.body.at, site: None });
    }

    fn emit_value(&mut self, operation: Operation, shape: Arc<Shape>) -> ValueId {
        let result = self.new_value(shape);
        self.emit(operation, Some(result));
        result
    }

    fn define(&mut self, instruction: &rspirv::dr::Instruction, entry: Entry) -> Result<()> {
        self.body.ids.insert(instruction.result()?, entry);
        Ok(())
    }
}
