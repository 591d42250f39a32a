//! Source text, lines and variable names, from `OpLine` or from `NonSemantic.Shader.DebugInfo.100`.

use std::collections::{HashMap, HashSet};

use rspirv::binary::Disassemble;
use rspirv::dr::Instruction;
use rspirv::spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op, Word};

use super::macros::{Macros, Spelled};
use super::module::{Module, Operands, RawFunction};
use super::{Entry, Input, Reader, names};
use crate::base::error::Result;
use crate::base::limits;
use crate::files::SourceFile;
use crate::kernel::{FileId, Frame, FrameId, Location, Space};

#[derive(Default)]
pub struct SourceMap {
    /// By the id that line instructions use. A file whose text cannot be had is not the user's, and is left out.
    files: HashMap<Word, FileId>,
    /// By position, the line instructions that name a macro's definition, with the place where it is used.
    moved: HashMap<usize, Location>,
    /// Locals are named by debug instructions, and `OpName` also covers their hidden twins.
    pub declares_locals: bool,
    /// There is no source, so each instruction is a line of its own.
    pub disassembled: bool,
    /// The locals whose names the compiler made up.
    pub temporaries: HashSet<Word>,
}

fn debug_op(module: &Module, instruction: &Instruction) -> Option<Debug> {
    let (set, number) = module.extended(instruction)?;
    Debug::from_u32(number).filter(|_| set == "NonSemantic.Shader.DebugInfo.100")
}

/// The id by which an instruction names a file, if it marks a line.
fn line_file(module: &Module, instruction: &Instruction) -> Option<Word> {
    match instruction.op() {
        Op::Line => instruction.id(0).ok(),
        _ => instruction.id(2).ok().filter(|_| debug_op(module, instruction) == Some(Debug::DebugLine)),
    }
}

impl SourceMap {
    pub fn read(module: &Module, input: &Input) -> Result<(Self, Vec<SourceFile>)> {
        let mut names: HashMap<Word, &str> = HashMap::new();
        let (mut embedded, mut last): (HashMap<&str, String>, &str) = Default::default();
        for instruction in &module.instructions[..module.preamble] {
            let text = match (instruction.op(), debug_op(module, instruction)) {
                (Op::String, _) => {
                    names.insert(instruction.result()?, instruction.text(0)?);
                    continue;
                }
                (Op::Source, _) if instruction.operands.len() > 3 => {
                    last = module.string(instruction.id(2)?)?;
                    embedded.remove(last);
                    instruction.text(3)?
                }
                (_, Some(Debug::DebugSource)) => {
                    last = module.string(instruction.id(2)?)?;
                    names.insert(instruction.result()?, last);
                    let Ok(text) = instruction.id(3) else { continue };
                    embedded.remove(last);
                    module.string(text)?
                }
                (Op::SourceContinued, _) => instruction.text(0)?,
                (_, Some(Debug::DebugSourceContinued)) => module.string(instruction.id(2)?)?,
                _ => continue,
            };
            embedded.entry(last).or_default().push_str(text);
        }

        let (mut map, mut files) = (Self::default(), Vec::new());
        let mut by_name: HashMap<&str, Option<FileId>> = HashMap::new();
        for id in module.instructions.iter().filter_map(|instruction| line_file(module, instruction)) {
            let Some(&name) = names.get(&id) else { continue };
            let file = *by_name.entry(name).or_insert_with(|| {
                files.push((input.source)(name, embedded.remove(name).filter(|text| !text.is_empty()))?);
                Some(FileId::new(files.len() - 1))
            });
            map.files.extend(file.map(|file| (id, file)));
        }
        map.declares_locals =
            module.instructions.iter().any(|i| debug_op(module, i) == Some(Debug::DebugLocalVariable));
        map.temporaries = names::temporaries(module, &files);
        if files.is_empty() {
            map.disassembled = true;
            let lines: Vec<String> =
                module.instructions.iter().map(|i| i.disassemble().replace(['\n', '\r'], " ")).collect();
            files.push(SourceFile { name: input.name.into(), text: lines.join("\n") });
        } else if map.declares_locals {
            let texts = files.iter().map(|file| &file.text).chain(embedded.values());
            let macros = Macros::of(texts.map(String::as_str));
            let functions = module.functions.values().flat_map(|function| map.line_marks(module, function));
            map.moved = functions.flat_map(|marks| macros.relocate(&marks)).collect();
        }
        Ok((map, files))
    }

    /// The place and column that an instruction names, if it marks a line.
    fn spelled(&self, module: &Module, instruction: &Instruction) -> Option<(Location, u32)> {
        let file = *self.files.get(&line_file(module, instruction)?)?;
        let constant = |index| module.definition(instruction.id(index)?)?.literal(0);
        let (line, column) = match instruction.op() {
            Op::Line => (instruction.literal(1), instruction.literal(2)),
            _ => (constant(3), constant(5)),
        };
        line.ok().filter(|line| *line > 0).map(|line| (Location { file, line }, column.unwrap_or(0)))
    }

    /// Where the function starts that a `DebugScope` enters.
    fn start(&self, module: &Module, scope: &Instruction) -> Option<Location> {
        let function = module.definition(scope.id(2).ok()?).ok();
        let function = function.filter(|found| debug_op(module, found) == Some(Debug::DebugFunction))?;
        let line = module.definition(function.id(5).ok()?).ok()?.literal(0).ok()?;
        Some(Location { file: *self.files.get(&function.id(4).ok()?)?, line })
    }

    /// A list for the function's own code, and one for each call that was inlined into it.
    fn line_marks(&self, module: &Module, function: &RawFunction) -> Vec<Vec<Spelled>> {
        let (mut marks, mut inlined_at, mut after_code) = (HashMap::new(), None, false);
        for position in function.blocks.iter().flat_map(|(_, range)| range.clone()) {
            let instruction = &module.instructions[position];
            match (self.spelled(module, instruction), debug_op(module, instruction)) {
                (Some((at, column)), _) => {
                    let mark = Spelled { position, at, column, after_code: std::mem::take(&mut after_code) };
                    marks.entry(inlined_at).or_insert_with(Vec::new).push(mark);
                }
                (_, Some(Debug::DebugScope | Debug::DebugNoScope)) => {
                    inlined_at = instruction.id(3).ok();
                    let start = |at| Spelled { position, at, column: 0, after_code: false };
                    marks
                        .entry(inlined_at)
                        .or_insert_with(|| Vec::from_iter(self.start(module, instruction).map(start)));
                }
                (_, op) => after_code |= op.is_none() && instruction.op() != Op::Branch,
            }
        }
        marks.into_values().collect()
    }
}

impl Reader<'_> {
    fn line_of(&self, position: usize) -> Option<Location> {
        if self.map.disassembled {
            return Some(Location { file: FileId(0), line: position as u32 + 1 });
        }
        let (at, _) = self.map.spelled(self.module, &self.module.instructions[position])?;
        Some(self.map.moved.get(&position).copied().unwrap_or(at))
    }

    /// Where a function starts. A compiler's own helper has no lines.
    pub(super) fn first_line(&self, function: &RawFunction) -> Option<Location> {
        let before = function.start.checked_sub(1).and_then(|before| self.line_of(before));
        let mut inside = function.blocks.iter().flat_map(|(_, range)| range.clone());
        before.or_else(|| inside.find_map(|position| self.line_of(position)))
    }

    /// Follows the debug information at an instruction. Returns whether that is all the instruction holds.
    pub(super) fn follow_debug(&mut self, position: usize) -> Result<bool> {
        let module = self.module;
        let instruction = &module.instructions[position];
        if let Some(at) = self.line_of(position) {
            self.body.at = at;
            self.body.macro_line = self.map.spelled(module, instruction).map(|(at, _)| at).filter(|named| *named != at);
        }
        match debug_op(module, instruction) {
            _ if self.body.hidden => {}
            Some(Debug::DebugDeclare) => {
                if let Ok(Entry::Pointer(place)) = self.entry(instruction.id(3)?) {
                    let name = self.local_name(instruction.id(2)?)?;
                    self.name_local(place.access.variable, name);
                    self.body.declared.insert(instruction.id(2)?, None);
                }
            }
            Some(Debug::DebugValue) => self.debug_value(instruction)?,
            Some(Debug::DebugScope) => {
                let frames = self.debug_info.frames.len();
                self.enter_scope(instruction.id(2)?, instruction.id(3).ok())?;
                // The parameters of an inlined function have no line mark, and belong on its first line.
                if self.debug_info.frames.len() > frames
                    && let Some(start) = self.map.start(module, instruction)
                {
                    self.body.at = start;
                }
            }
            Some(Debug::DebugNoScope) => {
                if let Some((_, at)) =
                    self.debug_info.frames[self.body.frame].caller.filter(|_| self.body.frame != self.body.own_frame)
                {
                    self.body.at = at;
                }
                self.body.frame = self.body.own_frame;
            }
            _ => {}
        }
        let non_semantic = module.extended(instruction).is_some_and(|(set, _)| set.starts_with("NonSemantic."));
        Ok(non_semantic || matches!(instruction.op(), Op::Line | Op::NoLine | Op::Nop))
    }

    fn local_name(&self, local: Word) -> Result<String> {
        Ok(self.module.string(self.module.definition(local)?.id(2)?)?.into())
    }

    /// Optimised code tells of a variable's new value without storing it anywhere.
    fn debug_value(&mut self, instruction: &Instruction) -> Result<()> {
        let local = instruction.id(2)?;
        let whole = instruction.operands.len() == 5;
        let (true, Ok(Entry::Value(value))) = (whole, self.entry(instruction.id(3)?)) else { return Ok(()) };
        let layout = self.values[value].layout.clone();
        let variable = match self.body.declared.get(&local) {
            Some(&Some(variable)) if self.debug_info.variables[variable].layout == layout => variable,
            Some(_) => return Ok(()),
            None => {
                let variable = self.new_variable(Space::Local, layout, "");
                self.name_local(variable, self.local_name(local)?);
                self.body.declared.insert(local, Some(variable));
                variable
            }
        };
        self.store(self.whole(variable), value)
    }

    /// Code that the compiler inlined keeps its place in the call stack.
    fn enter_scope(&mut self, scope: Word, inlined_at: Option<Word>) -> Result<()> {
        let mut calls = Vec::new();
        let (mut scope, mut inlined_at) = (scope, inlined_at);
        while let Some(id) = inlined_at.filter(|_| calls.len() < limits::NESTING) {
            let call = self.module.definition(id)?;
            calls.push((id, self.scope_name(scope)?, self.constant_u32(call.id(2)?)?));
            (scope, inlined_at) = (call.id(3)?, call.id(4).ok());
        }
        let mut frame = self.body.own_frame;
        for (id, function, line) in calls.into_iter().rev() {
            let in_macro = self.body.macro_line.is_some_and(|named| named.line == line);
            let caller = Some((frame, if in_macro { self.body.at } else { Location { line, ..self.body.at } }));
            let frames = &mut self.debug_info.frames;
            frame = *self.body.inlined.entry(id).or_insert_with(|| {
                frames.push(Frame { function, caller });
                FrameId::new(frames.len() - 1)
            });
        }
        self.body.frame = frame;
        Ok(())
    }

    fn scope_name(&self, mut scope: Word) -> Result<String> {
        for _ in 0..limits::NESTING {
            let definition = self.module.definition(scope)?;
            match debug_op(self.module, definition) {
                Some(Debug::DebugLexicalBlock) => scope = definition.id(5)?,
                _ => break,
            }
        }
        Ok(self.local_name(scope).unwrap_or_default())
    }
}
