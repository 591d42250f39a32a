//! Reads the label and the values of one line of the table of variables.

use super::lines::{EntryLine, Line, LocalPart};
use super::masks::MaskRow;
use super::part::Part;
use super::watches::watch_cells;
use crate::figure::cells::{Cell, local_cells};
use crate::figure::hit::Hit;
use crate::figure::scene::{Scene, ViewOptions};
use crate::kernel::VariableId;
use crate::trace::{Base, Local};

const PLAIN: &str = "  ";
const FOLDED: &str = "▶ ";
const UNFOLDED: &str = "▼ ";
const INDENTED: &str = "    ";

/// What stands at the left of a line.
pub struct Label {
    /// A sign for what a click does, or an indent.
    pub prefix: &'static str,
    pub name: String,
    /// Such as `: u32`. It is left out if the name needs the space.
    pub suffix: String,
    pub hit: Option<Hit>,
}

/// What stands to the right of a line's label.
pub enum Content<'l> {
    /// A cell for each lane of the grid.
    Cells(Vec<Cell>),
    Entries(&'l EntryLine<'l>),
    /// Why there are no cells, such as a name in a watch that is not in scope.
    Message(String),
    Nothing,
}

pub struct ReadLine<'l> {
    pub label: Label,
    pub content: Content<'l>,
}

/// Reads lines from top to bottom. It rebuilds a local once for all of its lines.
pub struct LineReader<'s> {
    scene: &'s Scene<'s>,
    last: Option<RebuiltLocal>,
}

struct RebuiltLocal {
    variable: VariableId,
    local: Local,
    mask: Option<MaskRow>,
}

impl<'s> LineReader<'s> {
    pub fn new(scene: &'s Scene<'s>) -> Self {
        Self { scene, last: None }
    }

    pub fn read<'l>(&mut self, line: &'l Line<'l>) -> ReadLine<'l> {
        let scene = self.scene;
        match *line {
            Line::Watch(index) => {
                let name = scene.options.watches[index].clone();
                let label = Label { prefix: "× ", name, suffix: String::new(), hit: Some(Hit::Watch(index)) };
                ReadLine { label, content: watch_cells(scene, index).map_or_else(Content::Message, Content::Cells) }
            }
            Line::Entries(ref entries) => ReadLine { label: group_label(entries), content: Content::Entries(entries) },
            Line::Local { variable, part, .. } => {
                self.last.take_if(|last| last.variable != variable);
                self.last.get_or_insert_with(|| RebuiltLocal::new(scene, variable)).read(scene, part)
            }
        }
    }
}

/// Only the first line of a group has its title, and only a group of several lines can be folded.
fn group_label(line: &EntryLine) -> Label {
    let can_fold = line.first == 0 && line.following > 0;
    let sign = if line.is_unfolded { UNFOLDED } else { FOLDED };
    Label {
        prefix: if can_fold { sign } else { PLAIN },
        name: if line.first == 0 { line.group.title().into() } else { String::new() },
        suffix: String::new(),
        hit: can_fold.then_some(Hit::VariablesPart(Part::Group(line.group))),
    }
}

impl RebuiltLocal {
    fn new(scene: &Scene, variable: VariableId) -> Self {
        let local = scene.trace.local_at(&scene.step, variable);
        Self { variable, mask: MaskRow::of(scene, scene.step.wave, &local), local }
    }

    /// The line with a variable's name shows a mask as bits or parts, and of any other folded variable the first scalar.
    fn read(&self, scene: &Scene, part: LocalPart) -> ReadLine<'static> {
        let variable = &scene.step.debug_info.variables[self.variable];
        let mut label =
            Label { prefix: PLAIN, name: variable.name.clone(), suffix: format!(": {}", variable.layout), hit: None };
        if matches!(part, LocalPart::Folded | LocalPart::Unfolded) {
            label.prefix = if part == LocalPart::Folded { FOLDED } else { UNFOLDED };
            label.hit = Some(Hit::Unfold(self.variable));
        }

        let content = match (part, &self.mask) {
            (LocalPart::Member(index), _) => {
                let placed = self.local.scalars[index];
                let name = variable.layout.path_to(placed.offset);
                label = Label { prefix: INDENTED, name, suffix: format!(": {}", placed.scalar), hit: None };
                self.scalar_cells(scene, index)
            }
            (LocalPart::Omitted(count), _) => {
                label = Label { prefix: INDENTED, name: "…".into(), suffix: String::new(), hit: None };
                Content::Message(format!("and {count} more scalars"))
            }
            (_, Some(MaskRow { cells, suffix })) => {
                if let Some(suffix) = *suffix {
                    label.suffix = suffix.into();
                }
                Content::Cells(cells.clone())
            }
            (LocalPart::Unfolded, None) => Content::Nothing,
            (LocalPart::Folded, None) => {
                label.name += &variable.layout.path_to(0);
                label.suffix.clear();
                self.scalar_cells(scene, 0)
            }
            (LocalPart::Scalar, None) => self.scalar_cells(scene, 0),
        };
        ReadLine { label, content }
    }

    /// The words of a mask are never written in decimal.
    fn scalar_cells(&self, scene: &Scene, index: usize) -> Content<'static> {
        let scalars = index..self.local.scalars.len().min(index + 1);
        let is_mask = self.mask.is_some() || scene.step.debug_info.variables[self.variable].is_named_as_mask();
        if is_mask && scene.options.base == Base::Decimal {
            let options = ViewOptions { base: Base::Hexadecimal, ..ViewOptions::default() };
            let mut cells = local_cells(&Scene { options: &options, ..*scene }, scene.step.wave, &self.local, scalars);
            for text in cells.iter_mut().filter(|cell| cell.value.is_some()).flat_map(|cell| &mut cell.lines) {
                text.insert_str(0, "0x");
            }
            return Content::Cells(cells);
        }
        Content::Cells(local_cells(scene, scene.step.wave, &self.local, scalars))
    }
}
