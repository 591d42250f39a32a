//! The state of the reader, and the means by which its parts look up ids and emit code.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use rspirv::dr;
use rspirv::spirv::{BuiltIn, Op, SourceLanguage, Word};

use super::descriptors::{DescriptorId, Opaque};
use super::images::Image;
use super::input::{ConstantValue, ReadRequest};
use super::module::{EntryPoint, Module};
use super::names;
use super::operands::Operands;
use super::packing::{PackedType, TypeKey};
use super::pointers::Pointer;
use super::routes::AddressedView;
use super::source_map::SourceMap;
use crate::base::error::{Error, Result, bail};
use crate::kernel::{
    DebugInfo, DeclaredConstant, DeclaredSampler, FrameId, Function, Instruction, LanguageRules, Location, Operation,
    Place, PointerAccess, Requirements, SpecConstant, Standard, Value, ValueId, VariableId,
};
use crate::texture::Sampler;
use crate::values::layout::Layout;

/// Reads one entry point of a module.
pub(super) struct Reader<'m> {
    pub module: &'m Module,
    pub input: &'m ReadRequest<'m>,
    pub source_map: SourceMap<'m>,

    /// The types that have been laid out so far.
    pub types: HashMap<TypeKey, PackedType>,
    /// All constants, and the global variables that have been used so far.
    pub globals: HashMap<Word, Symbol>,
    /// Every id that the entry point and its callees name, even in unreachable blocks.
    pub referenced_ids: HashSet<Word>,
    /// The resources that have been used so far. A typed buffer is among both the buffers and the images.
    pub buffers: BTreeMap<DescriptorId, VariableId>,
    pub images: BTreeMap<DescriptorId, Image>,
    pub samplers: BTreeMap<DescriptorId, Sampler>,
    pub addressed_views: Vec<AddressedView>,
    pub body: Body,
    /// The `Private` variables that must get their first values at the start of the entry point.
    pub initializers: Vec<PendingStore>,
    /// The number of instructions and terminators that have been emitted, without those that only show a value.
    pub instruction_count: u64,
    /// The values and the phis of a listing get steps.
    pub shows_values: bool,
    /// The number of sites that they have got.
    pub value_steps: u32,
    /// The estimated length of each function, counting a copy of the callee for each of its calls.
    pub unfolded_lengths: HashMap<Word, u64>,

    // The rest become the fields of the kernel, and are described there.
    pub debug_info: DebugInfo,
    pub requirements: Requirements,
    pub values: Vec<Value>,
    pub functions: Vec<Function>,
    pub site_values: Vec<Vec<ValueId>>,
    pub op_names: Vec<String>,
    pub shown_values: HashSet<VariableId>,
    pub named_temporaries: HashSet<VariableId>,
    pub declared_constants: Vec<DeclaredConstant>,
    pub specialized_keys: Vec<String>,
    pub spec_constants: Vec<SpecConstant>,
    pub suggested_constants: Vec<ConstantValue>,
    pub declared_samplers: Vec<DeclaredSampler>,
    pub pointer_accesses: Vec<PointerAccess>,
    pub remarks: Vec<String>,
    pub unquantized: HashMap<ValueId, ValueId>,
}

/// What an id of the module stands for. Pointers are resolved here, while reading, so the kernel's code has none.
#[derive(Clone)]
pub(super) enum Symbol {
    Value(ValueId),
    /// An `OpUndef` outside functions. Each use of it emits an undefined value of this type.
    Undefined(Arc<Layout>),
    Pointer(Place),
    /// A pointer to a built-in input, or to one component of it.
    BuiltIn {
        built_in: BuiltIn,
        component: Option<ValueId>,
    },
    /// A pointer whose variable is known only at run time.
    Indirect(Pointer),
    /// An array of buffers, by the id of its `OpVariable`.
    BufferArray(Word),
    Opaque(Opaque),
    /// A variable that holds a resource, with that resource once it is assigned.
    Alias(Option<Box<Symbol>>),
    /// A constant that could not be read. The error is reported only if the kernel uses it.
    Refused(Error),
}

impl Symbol {
    /// The values that it depends on. They exist only in the function that computed them.
    pub fn values(&mut self) -> Vec<&mut ValueId> {
        match self {
            Self::Value(value) | Self::BuiltIn { component: Some(value), .. } => vec![value],
            Self::Pointer(place) => place.indices.iter_mut().collect(),
            Self::Indirect(pointer) => pointer.values(),
            Self::Opaque(opaque) => opaque.handles().filter_map(|handle| handle.index.as_mut()).collect(),
            Self::Alias(Some(resource)) => resource.values(),
            _ => Vec::new(),
        }
    }
}

/// A store that is emitted at another point than where the module implies it.
#[derive(Clone, Copy)]
pub(super) struct PendingStore {
    pub variable: VariableId,
    /// The id of the value.
    pub value: Word,
}

/// The state of reading the body of a function, for one call of it.
#[derive(Default)]
pub(super) struct Body {
    /// What the ids that the function defines stand for.
    pub symbols: HashMap<Word, Symbol>,
    /// The instructions of the current block so far.
    pub instructions: Vec<Instruction>,
    /// The current source line.
    pub at: Location,
    /// If the current code came from a macro, the line in the macro's definition. `at` is then where it is used.
    pub macro_line: Option<Location>,
    /// The frame of the function itself.
    pub function_frame: FrameId,
    /// The frame of the current code. It differs from `function_frame` inside code that the compiler inlined.
    pub frame: FrameId,
    /// The frame of each call that the compiler inlined, by the id of its `DebugInlinedAt`.
    pub inlined_frames: HashMap<Word, FrameId>,
    /// The function is a helper that the compiler made up. Its wave operations and accesses belong to the caller's
    /// line, and its branches and locals are not shown.
    pub is_hidden: bool,
    /// It is the entry point of the source, which DXC calls from an entry point of its own.
    pub is_wrapped_entry_point: bool,
    /// The number of calls between the entry point and this function.
    pub call_depth: usize,
    /// The locals of the source that have been met, by the id of their `DebugLocalVariable`.
    pub debug_locals: HashMap<Word, DebugLocal>,
}

impl Body {
    pub fn is_entry_point(&self) -> bool {
        self.call_depth == 0
    }
}

/// Where a local of the source is kept.
#[derive(Clone, Copy)]
pub(super) enum DebugLocal {
    /// A `DebugDeclare` ties it to a variable of the module.
    Declared,
    /// The module has no variable for it, so the reader made this one for what each `DebugValue` reports.
    Shadow(VariableId),
}

impl<'m> Reader<'m> {
    pub fn new(module: &'m Module, input: &'m ReadRequest<'m>, entry: &EntryPoint) -> Result<Self> {
        let source_map = SourceMap::read(module, input)?;
        let debug_info = DebugInfo {
            entry: names::entry_point(module, entry).into(),
            rules: language_rules(module, input.rules),
            files: source_map.files.clone(),
            ..DebugInfo::default()
        };
        let requirements = Requirements { entry_at: source_map.entry_line(entry.function), ..Requirements::default() };
        Ok(Self {
            module,
            input,
            source_map,
            types: HashMap::new(),
            globals: HashMap::new(),
            referenced_ids: module.ids_referenced_from(entry.function),
            buffers: BTreeMap::new(),
            images: BTreeMap::new(),
            samplers: BTreeMap::new(),
            addressed_views: Vec::new(),
            body: Body::default(),
            initializers: Vec::new(),
            instruction_count: 0,
            shows_values: true,
            value_steps: 0,
            unfolded_lengths: HashMap::new(),
            debug_info,
            requirements,
            values: Vec::new(),
            functions: Vec::new(),
            site_values: Vec::new(),
            op_names: Vec::new(),
            shown_values: HashSet::new(),
            named_temporaries: HashSet::new(),
            declared_constants: Vec::new(),
            specialized_keys: Vec::new(),
            spec_constants: Vec::new(),
            suggested_constants: Vec::new(),
            declared_samplers: Vec::new(),
            pointer_accesses: Vec::new(),
            unquantized: HashMap::new(),
            remarks: Vec::new(),
        })
    }

    /// What an id stands for. An id that is not known yet must be a global variable, which is declared now.
    pub fn symbol(&mut self, id: Word) -> Result<Symbol> {
        match self.body.symbols.get(&id).or_else(|| self.globals.get(&id)) {
            Some(Symbol::Refused(error)) => Err(error.clone()),
            Some(symbol) => Ok(symbol.clone()),
            None => {
                let symbol = self.declare_global(id)?;
                self.globals.insert(id, symbol.clone());
                Ok(symbol)
            }
        }
    }

    /// The value that an id stands for.
    pub fn value(&mut self, id: Word) -> Result<ValueId> {
        match self.symbol(id)? {
            Symbol::Value(value) => Ok(value),
            Symbol::Undefined(layout) => Ok(self.emit_value(Operation::Undefined, layout)),
            Symbol::Pointer(place) => self.address_of(&place),
            Symbol::Indirect(Pointer::Address(address)) => Ok(address.value),
            _ => {
                bail!(Unsupported, "using a resource, or a pointer into an array of them, as a value is not supported")
            }
        }
    }

    pub fn values(&mut self, ids: &[Word]) -> Result<Vec<ValueId>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// Makes the result id of an instruction stand for a symbol.
    pub fn define(&mut self, instruction: &dr::Instruction, symbol: Symbol) -> Result<()> {
        self.body.symbols.insert(instruction.result()?, symbol);
        Ok(())
    }

    pub fn new_value(&mut self, layout: Arc<Layout>) -> ValueId {
        self.values.push(Value { layout, constant: None, precise: false });
        ValueId::new(self.values.len() - 1)
    }

    /// Adds an instruction to the current block, on the current line.
    pub fn emit(&mut self, operation: Operation, result: Option<ValueId>) {
        self.instruction_count += u64::from(!matches!(operation, Operation::Show(..)));
        self.body.instructions.push(Instruction { operation, result, at: self.body.at, site: None });
    }

    /// Adds an instruction that has a result of this type, and returns the result.
    pub fn emit_value(&mut self, operation: Operation, layout: impl Into<Arc<Layout>>) -> ValueId {
        let result = self.new_value(layout.into());
        self.emit(operation, Some(result));
        result
    }

    /// Adds a core instruction that has no side effects and no literal operands.
    pub fn emit_compute(&mut self, op: Op, arguments: Vec<ValueId>, layout: impl Into<Arc<Layout>>) -> ValueId {
        self.emit_value(Operation::Compute { op, arguments, literals: Vec::new() }, layout)
    }

    /// Adds an instruction that extracts one element or field of a composite.
    pub fn emit_extract(&mut self, composite: ValueId, index: u32, layout: impl Into<Arc<Layout>>) -> ValueId {
        let extract =
            Operation::Compute { op: Op::CompositeExtract, arguments: vec![composite], literals: vec![index] };
        self.emit_value(extract, layout)
    }
}

/// Unless the front end has named a standard, the module's `OpSource` does.
fn language_rules(module: &Module, given: LanguageRules) -> LanguageRules {
    let standard = match given.standard {
        Standard::SpirV if module.is_written_in(SourceLanguage::HLSL) => Standard::Hlsl,
        Standard::SpirV if module.is_written_in(SourceLanguage::GLSL) => Standard::Glsl,
        Standard::SpirV if module.is_written_in(SourceLanguage::ESSL) => Standard::Glsl,
        named => named,
    };
    LanguageRules { standard, ..given }
}
