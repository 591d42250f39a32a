//! Converts a kernel's sources, variables, frames and loops.

use super::sites::store_site;
use super::types::{Layouts, load_layout};
use super::{load_all, store_all, stored};
use crate::files::SourceFile;
use crate::kernel::{
    CallSite, DebugInfo, FileId, Frame, FrameId, LanguageRules, Location, Loop, NamedConstant, SiteId, Space, Standard,
    Usage, Variable, VariableId, VariableKind,
};

convert_enum! {
    stored::Space = Space;
    stored::Space::Local = Space::Local,
    stored::Space::Shared = Space::Shared,
    stored::Space::Buffer = Space::Buffer,
}

pub fn store_outline(debug_info: &DebugInfo, layouts: &mut Layouts) -> stored::Outline {
    stored::Outline {
        entry: debug_info.entry.clone(),
        workgroup_size: debug_info.workgroup_size,
        rules: debug_info.rules.into(),
        files: store_all(&debug_info.files),
        variables: debug_info.variables.iter().map(|variable| store_variable(variable, layouts)).collect(),
        frames: store_all(&debug_info.frames),
        sites: debug_info.sites.iter().map(|site| store_site(site, layouts)).collect(),
        loops: store_all(&debug_info.loops),
        dataflow: stored::Dataflow::from(&debug_info.dataflow),
        constants: debug_info.constants.iter().map(|constant| store_constant(constant, layouts)).collect(),
    }
}

impl From<stored::Outline> for DebugInfo {
    fn from(debug_info: stored::Outline) -> Self {
        Self {
            entry: debug_info.entry,
            workgroup_size: debug_info.workgroup_size,
            rules: debug_info.rules.into(),
            files: load_all(debug_info.files),
            variables: load_all(debug_info.variables),
            frames: load_all(debug_info.frames),
            sites: load_all(debug_info.sites),
            loops: load_all(debug_info.loops),
            dataflow: debug_info.dataflow.into(),
            constants: load_all(debug_info.constants),
        }
    }
}

impl From<LanguageRules> for stored::Rules {
    fn from(rules: LanguageRules) -> Self {
        Self {
            zeroed_memory: rules.zeroed_memory,
            shifts_wrap: rules.shifts_wrap,
            whole_vector_writes: rules.whole_vector_writes,
            packs_round_up: rules.packs_round_up,
        }
    }
}

impl From<stored::Rules> for LanguageRules {
    fn from(rules: stored::Rules) -> Self {
        Self {
            zeroed_memory: rules.zeroed_memory,
            shifts_wrap: rules.shifts_wrap,
            whole_vector_writes: rules.whole_vector_writes,
            packs_round_up: rules.packs_round_up,
            // It matters only while a kernel runs.
            standard: Standard::default(),
        }
    }
}

impl From<&SourceFile> for stored::SourceFile {
    fn from(file: &SourceFile) -> Self {
        Self { name: file.name.clone(), text: file.text.clone() }
    }
}

impl From<stored::SourceFile> for SourceFile {
    fn from(file: stored::SourceFile) -> Self {
        Self { name: file.name, text: file.text }
    }
}

impl From<Location> for stored::Location {
    fn from(location: Location) -> Self {
        Self { file: location.file.0, line: location.line }
    }
}

impl From<stored::Location> for Location {
    fn from(location: stored::Location) -> Self {
        Self { file: FileId(location.file), line: location.line }
    }
}

fn store_variable(variable: &Variable, layouts: &mut Layouts) -> stored::Variable {
    stored::Variable {
        name: variable.name.clone(),
        aliases: variable.aliases.clone(),
        space: variable.space.into(),
        shape: layouts.store(&variable.layout),
        frame: variable.frame.map(|frame| frame.0),
        usage: variable.usage.into(),
        kind: match variable.kind {
            VariableKind::Ordinary => None,
            VariableKind::Overlay(owner) => Some(stored::VariableKind::Overlay(owner.0)),
            VariableKind::NoBuffer => Some(stored::VariableKind::NoBuffer),
            VariableKind::NoDescriptor => Some(stored::VariableKind::NoDescriptor),
            VariableKind::NoMipLevel => Some(stored::VariableKind::NoMipLevel),
        },
    }
}

impl From<stored::Variable> for Variable {
    fn from(variable: stored::Variable) -> Self {
        Self {
            name: variable.name,
            module_name: None,
            aliases: variable.aliases,
            space: variable.space.into(),
            layout: load_layout(&variable.shape),
            frame: variable.frame.map(FrameId),
            usage: variable.usage.into(),
            kind: match variable.kind {
                None => VariableKind::Ordinary,
                Some(stored::VariableKind::Overlay(owner)) => VariableKind::Overlay(VariableId(owner)),
                Some(stored::VariableKind::NoBuffer) => VariableKind::NoBuffer,
                Some(stored::VariableKind::NoDescriptor) => VariableKind::NoDescriptor,
                Some(stored::VariableKind::NoMipLevel) => VariableKind::NoMipLevel,
            },
        }
    }
}

fn store_constant(constant: &NamedConstant, layouts: &mut Layouts) -> stored::Constant {
    stored::Constant {
        name: constant.name.clone(),
        shape: layouts.store(&constant.layout),
        words: constant.words.clone(),
    }
}

impl From<stored::Constant> for NamedConstant {
    fn from(constant: stored::Constant) -> Self {
        Self { name: constant.name, layout: load_layout(&constant.shape), words: constant.words }
    }
}

impl From<Usage> for stored::Usage {
    fn from(usage: Usage) -> Self {
        Self {
            read: usage.read,
            written: usage.written,
            atomic: usage.atomic,
            uniform: usage.uniform,
            coherent: usage.coherent,
            image: usage.image,
            zeroed: usage.zeroed,
        }
    }
}

impl From<stored::Usage> for Usage {
    fn from(usage: stored::Usage) -> Self {
        Self {
            read: usage.read,
            written: usage.written,
            atomic: usage.atomic,
            uniform: usage.uniform,
            coherent: usage.coherent,
            image: usage.image,
            zeroed: usage.zeroed,
        }
    }
}

impl From<&Frame> for stored::Frame {
    fn from(frame: &Frame) -> Self {
        let caller = frame.caller.map(|caller| (caller.frame.0, caller.at.into()));
        Self { function: frame.function.clone(), caller }
    }
}

impl From<stored::Frame> for Frame {
    fn from(frame: stored::Frame) -> Self {
        let caller = frame.caller.map(|(caller, at)| CallSite { frame: FrameId(caller), at: at.into() });
        Self { function: frame.function, caller }
    }
}

impl From<&Loop> for stored::Loop {
    fn from(source_loop: &Loop) -> Self {
        let first = source_loop.sites.start;
        let end = source_loop.sites.end;
        Self { at: source_loop.at.into(), sites: first.0..end.0 }
    }
}

impl From<stored::Loop> for Loop {
    fn from(source_loop: stored::Loop) -> Self {
        let first = SiteId(source_loop.sites.start);
        let end = SiteId(source_loop.sites.end);
        Self { at: source_loop.at.into(), sites: first..end }
    }
}
