//! What a trace needs to know about a kernel: its source, variables and sites, and how values move between the sites.

mod sites;
mod source;
mod variables;

use serde::{Deserialize, Serialize};

pub use self::sites::{Column, Dependency, DependencyKind, Loop, LoopId, Role, Site, SiteId, SiteKind};
pub use self::source::{CallSite, FileId, Frame, FrameId, Location};
pub use self::variables::{Access, Bound, NamedConstant, Space, Usage, Variable, VariableId, VariableKind};
use super::dataflow::Dataflow;
use crate::base::error::Error;
use crate::files::SourceFile;
use crate::values::layout::join_path;

/// Everything about a kernel except its code. It is all that the checks, views and reports know of the kernel.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DebugInfo {
    /// The name of the entry point in the source.
    pub entry: String,
    pub workgroup_size: [u32; 3],
    pub rules: LanguageRules,
    /// The files that have code in the kernel. A module without source has a listing as its only file.
    pub files: Vec<SourceFile>,
    pub variables: Vec<Variable>,
    /// The constants outside functions whose names and values are known.
    pub constants: Vec<NamedConstant>,
    pub frames: Vec<Frame>,
    pub sites: Vec<Site>,
    /// An inner loop comes before the loop around it.
    pub loops: Vec<Loop>,
    pub dataflow: Dataflow,
}

/// What the source language promises beyond SPIR-V. WGSL makes all of these promises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LanguageRules {
    /// Locals and shared memory start as zeros.
    pub zeroed_memory: bool,
    /// A shift takes its amount modulo the width.
    pub shifts_wrap: bool,
    /// A write to one component of a vector may touch them all.
    pub whole_vector_writes: bool,
    /// Packing a normalized float rounds a tie up. SPIR-V leaves the direction open.
    pub packs_round_up: bool,
    pub standard: Standard,
}

/// Whose specification says which operands of arithmetic and of wave operations are allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Standard {
    /// Slang is held to this too, since it takes the rules of its target.
    #[default]
    SpirV,
    Glsl,
    Hlsl,
    Wgsl,
}

impl DebugInfo {
    /// The number of threads in a workgroup.
    pub fn threads(&self) -> u32 {
        self.workgroup_size.iter().product()
    }

    /// Every variable, with its id.
    pub fn variables(&self) -> impl Iterator<Item = (VariableId, &Variable)> {
        (0..).map(VariableId).zip(&self.variables)
    }

    /// Every buffer, with its id.
    pub fn buffers(&self) -> impl Iterator<Item = (VariableId, &Variable)> {
        self.variables().filter(|(_, variable)| variable.space == Space::Buffer)
    }

    /// Whether a shared variable holds zeros before anything is written to it.
    pub fn starts_as_zeros(&self, variable: VariableId) -> bool {
        self.rules.zeroed_memory || self.variables[variable].usage.zeroed
    }

    /// The call stack from `frame` out to the entry point.
    pub fn stack(&self, frame: FrameId) -> impl Iterator<Item = FrameId> {
        std::iter::successors(Some(frame), |&frame| Some(self.frames[frame].caller?.frame))
    }

    /// The loops that a site is in, innermost first.
    pub fn enclosing_loops(&self, site: SiteId) -> impl Iterator<Item = LoopId> {
        (0..self.loops.len()).map(LoopId::new).filter(move |&id| self.loops[id].sites.contains(&site))
    }

    /// Makes an error point to a line of the kernel's source, unless it already points somewhere.
    pub fn place_error(&self, error: Error, at: Location) -> Error {
        error.at(&self.files[at.file], at.line, None)
    }

    /// The short name of a site: that of its variable, its operation or its function.
    pub fn site_name(&self, site: &Site) -> String {
        match &site.kind {
            SiteKind::Assign(access) => self.access_text(access, |_| "i".into()),
            SiteKind::Load(access) | SiteKind::Store(access) => self.variables[access.variable].name.clone(),
            SiteKind::Atomic(atomic, _) => format!("atomic_{}", atomic.op.name()),
            SiteKind::Wave(op) => op.name(),
            SiteKind::Barrier(barrier) => barrier.name().into(),
            SiteKind::Branch => "if".into(),
            SiteKind::Switch => "switch".into(),
            SiteKind::Call(callee) => self.frames[*callee].function.clone(),
            SiteKind::Return => self.frames[site.frame].function.clone(),
        }
    }

    /// An access as source code, such as `pairs[7].key`. `index_text(n)` gives the text for the n-th dynamic index.
    pub fn access_text(&self, access: &Access, mut index_text: impl FnMut(usize) -> String) -> String {
        let variable = &self.variables[access.variable];
        match variable.kind {
            VariableKind::NoBuffer => return "(no buffer)".into(),
            VariableKind::NoDescriptor => return format!("(no descriptor {})", index_text(0)),
            VariableKind::NoMipLevel => return format!("(no mip level {})", index_text(0)),
            VariableKind::Ordinary | VariableKind::Overlay(_) => {}
        }
        let mut layout = &variable.layout;
        let mut text = String::new();
        let mut dynamic_indices = 0;
        for &index in &access.path {
            if let Some(constant) = index {
                text += &layout.member_name(constant);
            } else {
                text += &format!("[{}]", index_text(dynamic_indices));
                dynamic_indices += 1;
            }
            // All elements of an array have one type, so the first stands for any that is chosen at run time.
            if let Some(member) = layout.member(index.unwrap_or(0)) {
                layout = member.layout;
            }
        }
        join_path(&variable.name, &text)
    }
}
