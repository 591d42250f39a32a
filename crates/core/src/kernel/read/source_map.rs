//! Finds a module's source files, and the line that each instruction came from.
//!
//! Lines come from `OpLine` or from `DebugLine`, which are both called *line instructions* here. A module that has no
//! source is shown as a [`Listing`], whose lines and names stand in for all its debug information.

use std::collections::{HashMap, HashSet};
use std::mem::take;

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::debug_set::{
    DebugOp, debug_function, debug_line, debug_op, debug_scope, debug_source, debug_source_continued,
};
use super::input::ReadRequest;
use super::listing::Listing;
use super::macros::{LineMark, Macros, SourcePoint};
use super::module::{Module, RawFunction};
use super::names;
use super::operands::Operands;
use crate::base::error::Result;
use crate::files::SourceFile;
use crate::kernel::{FileId, Location};

/// The operands of an `OpSource` that follow its language and version.
mod op_source {
    pub const FILE: usize = 2;
    pub const TEXT: usize = 3;
}

const FIRST_FILE: FileId = FileId(0);

/// How the instructions of a module relate to its source.
pub(super) struct SourceMap<'m> {
    module: &'m Module,
    pub files: Vec<SourceFile>,
    /// The file for each id that line instructions name one by. A file whose text cannot be found is not the user's,
    /// and is left out.
    file_ids: HashMap<Word, FileId>,
    /// For the position of each line instruction that points into a macro's definition, the line that uses the macro.
    macro_uses: HashMap<usize, Location>,
    /// Debug instructions name the locals. An `OpName` then names none, because the hidden twins of locals have one too.
    pub has_debug_locals: bool,
    /// If there is no source, the listing whose text is the only file.
    pub listing: Option<Listing>,
    /// DXC wrote the module, and has not inlined its calls.
    pub is_draft_of_dxc: bool,
    /// The variables that are none in the source, although the compiler gave them names.
    pub temporaries: HashSet<Word>,
}

impl<'m> SourceMap<'m> {
    pub fn read(module: &'m Module, input: &ReadRequest) -> Result<Self> {
        let mut declared = DeclaredSources::read(module)?;
        let mut ops = module.instructions.iter().filter_map(|instruction| debug_op(module, instruction));
        let mut map = Self {
            module,
            files: Vec::new(),
            file_ids: HashMap::new(),
            macro_uses: HashMap::new(),
            has_debug_locals: ops.any(|op| op == DebugOp::DebugLocalVariable),
            listing: None,
            is_draft_of_dxc: module.functions.keys().any(|&id| names::is_wrapped_entry_point(module, id)),
            temporaries: HashSet::new(),
        };
        map.find_files(&mut declared, input);
        map.temporaries = names::temporaries(module, &map.files);
        if map.is_draft_of_dxc {
            map.temporaries.extend(names::constant_globals(module));
        }

        if map.files.is_empty() {
            log::debug!("{} has no source, so a listing is shown", input.name);
            let mut listing = Listing::of(module);
            map.files.push(SourceFile { name: input.name.into(), text: take(&mut listing.text) });
            map.listing = Some(listing);
            map.is_draft_of_dxc = false;
        } else if map.has_debug_locals {
            map.macro_uses = map.find_macro_uses(&declared);
        }
        Ok(map)
    }

    /// Finds the text of each file that a line instruction names, in the order of their first mention.
    fn find_files(&mut self, declared: &mut DeclaredSources, input: &ReadRequest) {
        let module = self.module;
        let mut by_name: HashMap<&str, Option<FileId>> = HashMap::new();
        for id in module.instructions.iter().filter_map(|instruction| file_named_by(module, instruction)) {
            let Some(&name) = declared.names.get(&id) else { continue };
            let file = by_name.entry(name).or_insert_with(|| self.add_file(name, declared.take_text(name), input));
            if let Some(file) = *file {
                self.file_ids.insert(id, file);
            }
        }
    }

    fn add_file(&mut self, name: &str, embedded_text: Option<String>, input: &ReadRequest) -> Option<FileId> {
        let Some(file) = (input.find_source)(name, embedded_text) else {
            log::debug!("the source file {name} was not found, so its lines are ignored");
            return None;
        };
        self.files.push(file);
        Some(FileId::new(self.files.len() - 1))
    }

    fn find_macro_uses(&self, declared: &DeclaredSources) -> HashMap<usize, Location> {
        // A header that has no line of its own may still define a macro that uses others.
        let texts = self.files.iter().map(|file| &file.text).chain(declared.texts.values());
        let macros = Macros::scan(texts.map(String::as_str));

        let mut uses = HashMap::new();
        for function in self.module.functions.values() {
            for marks in self.line_marks(function) {
                uses.extend(macros.find_uses(&marks));
            }
        }
        uses
    }

    /// The line instructions of a function: one list for its own code, and one for each call that was inlined into it.
    fn line_marks(&self, function: &RawFunction) -> Vec<Vec<LineMark>> {
        let mut lists: HashMap<Option<Word>, Vec<LineMark>> = HashMap::new();
        let mut inlined_at = None;
        let mut saw_code = false;
        for position in function.positions() {
            let instruction = &self.module.instructions[position];
            if let Some(point) = self.point_named_by(instruction) {
                let mark = LineMark { position, point, follows_code: take(&mut saw_code) };
                lists.entry(inlined_at).or_default().push(mark);
                continue;
            }
            match debug_op(self.module, instruction) {
                Some(DebugOp::DebugScope | DebugOp::DebugNoScope) => {
                    inlined_at = instruction.optional_id(debug_scope::INLINED_AT);
                    lists.entry(inlined_at).or_insert_with(|| self.first_marks_of_scope(position));
                }
                Some(_) => {}
                None => saw_code |= instruction.op() != Op::Branch,
            }
        }
        lists.into_values().collect()
    }

    /// Starts a list of marks with the first line of the function that the `DebugScope` at this position enters.
    fn first_marks_of_scope(&self, position: usize) -> Vec<LineMark> {
        match self.start_of_scope(&self.module.instructions[position]) {
            Some(at) => vec![LineMark { position, point: SourcePoint { at, column: 0 }, follows_code: false }],
            None => Vec::new(),
        }
    }

    /// The line and column that a line instruction names. Line 0 names nothing.
    pub fn point_named_by(&self, instruction: &Instruction) -> Option<SourcePoint> {
        let file = *self.file_ids.get(&file_named_by(self.module, instruction)?)?;
        let line;
        let column;
        if instruction.op() == Op::Line {
            line = instruction.optional_literal(1)?;
            column = instruction.optional_literal(2);
        } else {
            line = self.number_operand(instruction, debug_line::LINE_START)?;
            column = self.number_operand(instruction, debug_line::COLUMN_START);
        }
        if line == 0 {
            return None;
        }
        Some(SourcePoint { at: Location { file, line }, column: column.unwrap_or(0) })
    }

    /// The number in the `OpConstant` that an operand of a debug instruction refers to.
    fn number_operand(&self, instruction: &Instruction, position: usize) -> Option<u32> {
        self.module.find_definition(instruction.optional_id(position)?)?.optional_literal(0)
    }

    /// The first line of the function that a `DebugScope` enters, or `None` if it enters a block within a function.
    pub fn start_of_scope(&self, scope: &Instruction) -> Option<Location> {
        let function = self.module.find_definition(scope.optional_id(debug_scope::SCOPE)?)?;
        if debug_op(self.module, function) != Some(DebugOp::DebugFunction) {
            return None;
        }
        let file = *self.file_ids.get(&function.optional_id(debug_function::SOURCE)?)?;
        Some(Location { file, line: self.number_operand(function, debug_function::LINE)? })
    }

    /// The line that starts with the instruction at this position, if one does.
    pub fn line_at(&self, position: usize) -> Option<Location> {
        if let Some(listing) = &self.listing {
            return Some(Location { file: FIRST_FILE, line: listing.line_at(position)? });
        }
        let named = self.point_named_by(&self.module.instructions[position])?;
        Some(self.macro_uses.get(&position).copied().unwrap_or(named.at))
    }

    /// The line on which a function starts. A compiler's own helper has no lines.
    pub fn first_line(&self, function: &RawFunction) -> Option<Location> {
        if self.listing.is_some() {
            return self.line_at(function.start);
        }
        let just_before = function.start.checked_sub(1);
        just_before.into_iter().chain(function.positions()).find_map(|position| self.line_at(position))
    }

    /// The line on which the entry point starts, or else the top of the first file.
    pub fn entry_line(&self, function: Word) -> Location {
        let function = if self.is_draft_of_dxc { names::unwrapped(self.module, function) } else { function };
        let first_line = self.module.functions.get(&function).and_then(|function| self.first_line(function));
        first_line.unwrap_or(Location { file: FIRST_FILE, line: 1 })
    }
}

/// The id by which a line instruction names its file. Other instructions give `None`.
fn file_named_by(module: &Module, instruction: &Instruction) -> Option<Word> {
    if instruction.op() == Op::Line {
        instruction.optional_id(0)
    } else if debug_op(module, instruction) == Some(DebugOp::DebugLine) {
        instruction.optional_id(debug_line::SOURCE)
    } else {
        None
    }
}

/// What the preamble of a module says about source files.
#[derive(Default)]
struct DeclaredSources<'m> {
    /// The text of each `OpString`, and the file name of each `DebugSource`, by id.
    names: HashMap<Word, &'m str>,
    /// The source text that the module embeds, by file name.
    texts: HashMap<&'m str, String>,
}

impl<'m> DeclaredSources<'m> {
    fn read(module: &'m Module) -> Result<Self> {
        let mut sources = Self::default();
        // A long text is split over several instructions, of which only the first names the file.
        let mut file = "";
        for instruction in module.preamble() {
            match (instruction.op(), debug_op(module, instruction)) {
                (Op::String, _) => {
                    sources.names.insert(instruction.result()?, instruction.text(0)?);
                }
                (Op::Source, _) if instruction.operands.len() > op_source::TEXT => {
                    file = module.string(instruction.id(op_source::FILE)?)?;
                    sources.texts.insert(file, instruction.text(op_source::TEXT)?.into());
                }
                (Op::SourceContinued, _) => sources.append_text(file, instruction.text(0)?),
                (_, Some(DebugOp::DebugSource)) => {
                    file = module.string(instruction.id(debug_source::FILE)?)?;
                    sources.names.insert(instruction.result()?, file);
                    if let Some(text) = instruction.optional_id(debug_source::TEXT) {
                        sources.texts.insert(file, module.string(text)?.into());
                    }
                }
                (_, Some(DebugOp::DebugSourceContinued)) => {
                    sources.append_text(file, module.string(instruction.id(debug_source_continued::TEXT)?)?);
                }
                _ => {}
            }
        }
        Ok(sources)
    }

    fn append_text(&mut self, file: &'m str, text: &str) {
        self.texts.entry(file).or_default().push_str(text);
    }

    /// Takes the embedded text of a file. An empty one counts as none.
    fn take_text(&mut self, file: &str) -> Option<String> {
        self.texts.remove(file).filter(|text| !text.is_empty())
    }
}
