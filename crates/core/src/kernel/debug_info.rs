//! What a trace needs to know of a kernel: its source, variables and sites, and how values move between those.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::dataflow::Dataflow;
use super::{AtomicOp, WaveOp};
use crate::base::error::Error;
use crate::base::index::index;
use crate::files::SourceFile;
use crate::values::layout::Layout;

index!(FileId => SourceFile);
index!(VariableId => Variable);
index!(FrameId => Frame);
index!(
    /// Sites are numbered in program order, a callee's between those of its caller.
    SiteId => Site
);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DebugInfo {
    pub entry: String,
    pub workgroup_size: [u32; 3],
    pub rules: Rules,
    pub files: Vec<SourceFile>,
    pub variables: Vec<Variable>,
    pub frames: Vec<Frame>,
    pub sites: Vec<Site>,
    /// An inner loop comes before the loop around it.
    pub loops: Vec<Loop>,
    pub dataflow: Dataflow,
}

impl DebugInfo {
    pub fn threads(&self) -> u32 {
        self.workgroup_size.iter().product()
    }

    pub fn variables(&self) -> impl Iterator<Item = (VariableId, &Variable)> {
        (0..).map(VariableId).zip(&self.variables)
    }

    pub fn buffers(&self) -> impl Iterator<Item = (VariableId, &Variable)> {
        self.variables().filter(|(_, variable)| variable.space == Space::Buffer)
    }

    /// Whether a shared variable holds zeros before anything is written to it.
    pub fn starts_as_zeros(&self, variable: VariableId) -> bool {
        self.rules.zeroed_memory || self.variables[variable].usage.zeroed
    }

    /// The frames of the call stack, innermost first.
    pub fn stack(&self, frame: FrameId) -> impl Iterator<Item = FrameId> {
        std::iter::successors(Some(frame), |&frame| self.frames[frame].caller.map(|(caller, _)| caller))
    }

    /// The loops that a site is in, innermost first, each with its position in `loops`.
    pub fn loops_around(&self, site: SiteId) -> impl Iterator<Item = (usize, &Loop)> {
        self.loops.iter().enumerate().filter(move |(_, found)| found.sites.contains(&site))
    }

    pub fn place_error(&self, error: Error, at: Location) -> Error {
        error.at(&self.files[at.file], at.line, None)
    }

    /// The short name of a site: its variable, operation or function.
    pub fn site_name(&self, site: &Site) -> String {
        match &site.kind {
            SiteKind::Assign(access) => self.spell(access, |_| "i".into()),
            SiteKind::Load(access) | SiteKind::Store(access) => self.variables[access.variable].name.clone(),
            SiteKind::Atomic(atomic, _) => format!("atomic_{}", atomic.op.name()),
            SiteKind::Wave(op) => op.name(),
            SiteKind::Barrier(barrier) => barrier.name().into(),
            SiteKind::Branch => "if".into(),
            SiteKind::Switch => "switch".into(),
            SiteKind::Call(frame) => self.frames[*frame].function.clone(),
            SiteKind::Return => self.frames[site.frame].function.clone(),
        }
    }

    /// An access as source code, such as `pairs[7].key`. `index` spells the n-th run-time index.
    pub fn spell(&self, access: &Access, mut index: impl FnMut(usize) -> String) -> String {
        let variable = &self.variables[access.variable];
        let (mut text, mut layout, mut indices) = (String::new(), &variable.layout, 0);
        for part in &access.path {
            match part {
                Some(fixed) => text += &layout.part_name(*fixed),
                None => {
                    text += &format!("[{}]", index(indices));
                    indices += 1;
                }
            }
            layout = layout.part(part.unwrap_or(0)).map_or(layout, |(_, inner)| inner);
        }
        crate::values::layout::join_path(&variable.name, &text)
    }
}

/// What the source language promises beyond SPIR-V.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rules {
    /// Memory starts as zeros.
    pub zeroed_memory: bool,
    /// A shift takes its amount modulo the width.
    pub shifts_wrap: bool,
    /// A write to one component of a vector may touch them all.
    pub whole_vector_writes: bool,
    /// Packing a normalized float rounds a tie up. SPIR-V leaves the direction open.
    pub packs_round_up: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    pub file: FileId,
    /// From 1.
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    /// One for each thread.
    Local,
    /// One for each workgroup.
    Shared,
    /// Given by the scenario: storage and typed buffers, uniforms and push constants.
    Buffer,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    /// Empty for a compiler's temporary.
    pub name: String,
    /// Other names that a scenario may use for a buffer: its block's, and `SET:BINDING`.
    pub aliases: Vec<String>,
    pub space: Space,
    pub layout: Arc<Layout>,
    /// The function call that a local belongs to.
    pub frame: Option<FrameId>,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub read: bool,
    pub written: bool,
    pub atomic: bool,
    /// Declared as a uniform or as push constants.
    pub uniform: bool,
    /// Declared coherent or volatile.
    pub coherent: bool,
    /// Declared as a typed buffer. That is image memory, which has fences of its own.
    pub image: bool,
    /// Shared memory that is declared to start as zeros.
    pub zeroed: bool,
}

/// One call of a function, as it stands in the source. The entry point is the first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    pub function: String,
    pub caller: Option<(FrameId, Location)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loop {
    pub at: Location,
    /// Those of the functions that it calls among them.
    pub sites: std::ops::Range<SiteId>,
}

/// A place in the kernel worth seeing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    pub kind: SiteKind,
    pub at: Location,
    pub frame: FrameId,
    /// What each active lane records. Run-time indices come first.
    pub columns: Vec<Column>,
    /// Where what goes into the site comes from.
    pub feeds: Vec<Feed>,
    pub coherence: Coherence,
}

/// What the memory operands of a load or store say about other threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Coherence {
    /// The module does not use the Vulkan memory model, or the site is not a load or store of memory.
    #[default]
    Implicit,
    /// No barrier or atomic orders it with the accesses of other threads.
    Private,
    /// It makes its write available, or the writes of others visible, within this scope. Beyond that, it needs a
    /// barrier or an atomic that does so.
    NonPrivate(Scope),
}

impl Site {
    pub fn column(&self, role: Role) -> Option<&Column> {
        self.columns.iter().find(|column| column.role == role)
    }

    /// Words that each active lane records.
    pub fn words(&self) -> u32 {
        self.columns.last().map_or(0, |column| column.word + column.layout.words())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SiteKind {
    Assign(Access),
    Wave(WaveOp),
    Load(Access),
    Store(Access),
    Atomic(Atomic, Access),
    Barrier(Barrier),
    Branch,
    Switch,
    Call(FrameId),
    Return,
}

impl SiteKind {
    /// As reports spell it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Assign(_) => "assign",
            Self::Wave(_) => "wave",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::Atomic(..) => "atomic",
            Self::Barrier(_) => "barrier",
            Self::Branch | Self::Switch => "branch",
            Self::Call(_) => "call",
            Self::Return => "return",
        }
    }

    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Assign(access) | Self::Load(access) | Self::Store(access) | Self::Atomic(_, access) => Some(access),
            _ => None,
        }
    }

    /// Its access, if that may change shared memory or a buffer.
    pub fn writes(&self) -> Option<&Access> {
        match self {
            Self::Atomic(Atomic { op: AtomicOp::Load, .. }, _) => None,
            Self::Store(access) | Self::Atomic(_, access) => Some(access),
            _ => None,
        }
    }

    pub fn is_workgroup_barrier(&self) -> bool {
        matches!(self, Self::Barrier(Barrier { waits_for: Some(Scope::Workgroup), .. }))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column {
    pub role: Role,
    pub layout: Arc<Layout>,
    /// Its first word among those of the site.
    pub word: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// A run-time index of an access.
    Index,
    /// The data that goes into a wave operation or an atomic.
    Operand,
    /// What steers it: a lane number, a distance, a partition mask or a value to compare with.
    Argument,
    /// What is assigned, loaded, stored, returned or branched on, or an operation's result.
    Value,
}

/// One input of a site: whichever of `sites` the same lane ran last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Feed {
    pub sites: Vec<SiteId>,
    pub link: Link,
}

/// How closely a value follows its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Link {
    /// It is the same value.
    Copy,
    /// It is undefined whenever the input is.
    Strict,
    /// It may depend on the input.
    Loose,
    /// The input picks the address or the lane that the value comes from or goes to.
    Steers,
}

/// A part of a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    pub variable: VariableId,
    /// Fields and elements, outermost first. `None` stands for a run-time index.
    pub path: Vec<Option<u32>>,
    /// One for each run-time index.
    pub bounds: Vec<Bound>,
    /// In bytes, where every run-time index is zero.
    pub offset: u32,
    /// Of the part, laid out as in the variable.
    pub layout: Arc<Layout>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bound {
    /// `None` for the open-ended array of a buffer.
    pub len: Option<u32>,
    pub stride: u32,
}

impl Access {
    /// The byte offset for these indices, unless one is past its end.
    pub fn locate(&self, tail_len: u32, index: impl Fn(usize) -> u32) -> Option<u32> {
        self.bounds.iter().enumerate().try_fold(self.offset, |offset, (nth, bound)| {
            let index = index(nth);
            (index < bound.len.unwrap_or(tail_len)).then(|| offset + index * bound.stride)
        })
    }
}

/// A group of threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Scope {
    Thread,
    Wave,
    Workgroup,
    Device,
}

/// The order that a barrier or an atomic puts on other memory accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Ordering {
    pub scope: Scope,
    pub acquire: bool,
    pub release: bool,
    pub shared: bool,
    pub buffers: bool,
    pub images: bool,
    /// The release has `MakeAvailable`.
    pub makes_available: bool,
    /// The acquire has `MakeVisible`.
    pub makes_visible: bool,
}

impl Ordering {
    /// It orders nothing, and reaches no other thread.
    pub const NONE: Self = Self {
        scope: Scope::Thread,
        acquire: false,
        release: false,
        shared: false,
        buffers: false,
        images: false,
        makes_available: false,
        makes_visible: false,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Atomic {
    pub op: AtomicOp,
    pub ordering: Ordering,
    /// What a compare-exchange orders when the comparison fails.
    pub on_failure: Option<Ordering>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Barrier {
    /// `None` for a memory barrier, at which nobody waits.
    pub waits_for: Option<Scope>,
    pub ordering: Ordering,
}

impl Barrier {
    pub fn name(self) -> &'static str {
        match self.waits_for {
            None => "memory_barrier",
            Some(Scope::Wave) => "wave_barrier",
            Some(_) if (self.ordering.buffers || self.ordering.images) && !self.ordering.shared => "storage_barrier",
            Some(_) => "workgroup_barrier",
        }
    }
}
