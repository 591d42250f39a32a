//! How version 1 stores a kernel's sources, variables and sites.

use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Atomic, Barrier, Coherence, Dataflow, Shape, WaveOp};

#[derive(Serialize, Deserialize)]
pub struct Outline {
    pub entry: String,
    pub workgroup_size: [u32; 3],
    pub rules: Rules,
    pub files: Vec<SourceFile>,
    pub variables: Vec<Variable>,
    pub frames: Vec<Frame>,
    pub sites: Vec<Site>,
    pub loops: Vec<Loop>,
    #[serde(default)]
    pub dataflow: Dataflow,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constants: Vec<Constant>,
}

#[derive(Serialize, Deserialize)]
pub struct Constant {
    pub name: String,
    pub shape: Rc<Shape>,
    pub words: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct Rules {
    pub zeroed_memory: bool,
    pub shifts_wrap: bool,
    pub whole_vector_writes: bool,
    #[serde(default)]
    pub packs_round_up: bool,
}

#[derive(Serialize, Deserialize)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

#[derive(Serialize, Deserialize)]
pub struct Location {
    pub file: u32,
    pub line: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub aliases: Vec<String>,
    pub space: Space,
    pub shape: Rc<Shape>,
    pub frame: Option<u32>,
    pub usage: Usage,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<VariableKind>,
}

#[derive(Serialize, Deserialize)]
pub enum VariableKind {
    /// This holds the variable that owns the memory.
    Overlay(u32),
    NoBuffer,
    NoDescriptor,
    NoMipLevel,
}

#[derive(Serialize, Deserialize)]
pub enum Space {
    Local,
    Shared,
    Buffer,
}

#[derive(Serialize, Deserialize)]
pub struct Usage {
    pub read: bool,
    pub written: bool,
    pub atomic: bool,
    pub uniform: bool,
    pub coherent: bool,
    #[serde(default)]
    pub image: bool,
    #[serde(default)]
    pub zeroed: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Frame {
    pub function: String,
    /// This is the calling frame and the place of the call.
    pub caller: Option<(u32, Location)>,
}

#[derive(Serialize, Deserialize)]
pub struct Loop {
    pub at: Location,
    pub sites: Range<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct Site {
    pub kind: SiteKind,
    pub at: Location,
    pub frame: u32,
    pub columns: Vec<Column>,
    pub feeds: Vec<Feed>,
    #[serde(default)]
    pub coherence: Coherence,
}

#[derive(Serialize, Deserialize)]
pub enum SiteKind {
    Assign(Access),
    Wave(WaveOp),
    Load(Access),
    Store(Access),
    Atomic(Atomic, Access),
    Barrier(Barrier),
    Branch,
    Switch,
    /// This holds the frame of the function that is called.
    Call(u32),
    Return,
}

#[derive(Serialize, Deserialize)]
pub struct Column {
    pub role: Role,
    pub shape: Rc<Shape>,
    pub word: u32,
}

#[derive(Serialize, Deserialize)]
pub enum Role {
    Index,
    Operand,
    Argument,
    Value,
}

#[derive(Serialize, Deserialize)]
pub struct Feed {
    pub sites: Vec<u32>,
    pub link: Link,
}

#[derive(Serialize, Deserialize)]
pub enum Link {
    Copy,
    Strict,
    Loose,
    Steers,
}

#[derive(Serialize, Deserialize)]
pub struct Access {
    pub variable: u32,
    pub path: Vec<Option<u32>>,
    pub bounds: Vec<Bound>,
    pub offset: u32,
    pub shape: Rc<Shape>,
}

#[derive(Serialize, Deserialize)]
pub struct Bound {
    pub len: Option<u32>,
    pub stride: u32,
}
