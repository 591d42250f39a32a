//! What a scenario says to its reader: notes on lines, choices of constants, and its best picture.

use std::sync::Arc;

use super::json::{Kind, Node};
use crate::base::error::Result;
use crate::base::named::Named;
use crate::files::SourceFile;
use crate::kernel::Kernel;
use crate::values::scalar::Scalar;

#[derive(Clone, Debug, Default)]
pub struct Guide {
    // RENAME summary
    pub about: String,
    pub notes: Vec<Note>,
    /// One thing to try.
    pub exercise: String,
    pub choices: Vec<Choice>,
    pub picture: Picture,
    /// Superseded by `picture`.
    pub view: Option<String>,
    /// Superseded by `picture`.
    pub highlight: Option<(String, u32)>,
    pub wave_size: Option<u32>,
}

/// The view and the step that show a scenario best. The window opens on them, and pictures default to them.
#[derive(Clone, Debug, Default)]
pub struct Picture {
    pub view: Option<PictureView>,
    pub highlight: Option<Highlight>,
}

/// The views that a scenario can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureView {
    Flow,
    Lanes,
    Memory,
    Radix,
}

impl Named for PictureView {
    const NAMES: &[(Self, &str)] =
        &[(Self::Flow, "flow"), (Self::Lanes, "lanes"), (Self::Memory, "memory"), (Self::Radix, "radix")];
}

/// The line of a shader whose last step a picture shows.
#[derive(Clone, Debug)]
pub struct Highlight {
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub struct Note {
    pub file: String,
    pub lines: Vec<u32>,
    pub title: String,
    pub text: String,
}

/// A constant that offers several values.
#[derive(Clone, Debug)]
// RENAME ConstantChoices
pub struct Choice {
    pub constant: String,
    pub labels: Vec<String>,
    pub chosen: Option<usize>,
}

/// Labels and values.
fn choices(node: &Node) -> Result<Vec<(&str, &str)>> {
    match node.get("choices") {
        Some(Node { kind: Kind::Object(entries), .. }) => {
            entries.iter().map(|(label, value)| Ok((label.key(), value.spelling()?))).collect()
        }
        _ => node.items_of("choices").iter().map(|value| Ok((value.spelling()?, value.spelling()?))).collect(),
    }
}

/// The value of a constant, which may be given as one of several choices.
pub fn constant(node: &Node) -> Result<String> {
    if node.is_scalar() {
        return Ok(node.spelling()?.into());
    }
    let choices = choices(node)?;
    let value = match (node.get("value"), choices.first()) {
        (None, Some((_, first))) => first,
        _ => node.required("value")?.spelling()?,
    };
    match choices.iter().find(|(label, _)| *label == value) {
        Some((_, chosen)) => Ok((*chosen).into()),
        None if choices.is_empty() || Scalar::F64.parse(value).is_ok() => Ok(value.into()),
        None => {
            let error = node.required("value")?.error(format!("there is no choice `{value}`"));
            Err(error.suggest(value, choices.iter().map(|(label, _)| label)))
        }
    }
}

/// Lines by number, or those that contain a piece of text, in the first file that has any.
fn lines(node: &Node, file: Option<&Node>, kernels: &[Arc<Kernel>]) -> Result<(String, Vec<u32>)> {
    let wanted = file.map(Node::text).transpose()?.map(|name| name.rsplit(['/', '\\']).next().unwrap_or(name));
    let files = kernels
        .iter()
        .flat_map(|kernel| &kernel.debug_info.files)
        .filter(|file| wanted.is_none_or(|name| file.short_name() == name));
    let numbers: Result<Vec<u32>> = node.items().iter().map(Node::u32).collect();
    let matching = |file: &SourceFile| {
        let matches = |(text, number): &(&str, u32)| {
            numbers.as_ref().map_or_else(|_| text.contains(node.key()), |numbers| numbers.contains(number))
        };
        let lines: Vec<u32> = file.text.lines().zip(1..).filter(matches).map(|(_, number)| number).collect();
        (!lines.is_empty()).then(|| (file.name.clone(), lines))
    };
    node.text().map(drop).or(numbers.as_ref().map(drop).map_err(Clone::clone))?;
    Ok(files.into_iter().find_map(matching).unwrap_or_default())
}

/// A note whose line is gone is kept with no lines, so that editing a lesson's shader does not break its scenario.
pub fn read(root: &Node, kernels: &[Arc<Kernel>], remarks: &mut Vec<String>) -> Result<Guide> {
    let mut lines = |node: &Node, file| {
        let found = lines(node, file, kernels)?;
        remarks
            .extend(found.1.is_empty().then(|| format!("the `line` at {} matches no line of a shader", node.place())));
        Result::<_>::Ok(found)
    };
    let text = |node: &Node, key| node.text_of(key).map(Option::unwrap_or_default);
    let mut guide = Guide { about: text(root, "about")?, exercise: text(root, "try")?, ..Guide::default() };
    for note in root.items_of("notes") {
        let (file, lines) = lines(note.required("line")?, note.get("file"))?;
        guide.notes.push(Note {
            file,
            lines,
            title: text(note, "title")?,
            text: note.required("text")?.text()?.into(),
        });
    }
    for (name, node) in root.entries_of("constants")?.iter().filter(|(_, node)| node.get("choices").is_some()) {
        let (choices, value) = (choices(node)?, constant(node)?);
        let chosen = choices.iter().position(|(_, choice)| *choice == value);
        guide.choices.push(Choice {
            constant: name.key().into(),
            labels: choices.iter().map(|(label, _)| (*label).into()).collect(),
            chosen,
        });
    }
    if let Some(picture) = root.get("picture") {
        guide.view = picture.text_of("view")?;
        guide.wave_size = picture.get("wave_size").map(Node::u32).transpose()?;
        let found = picture.get("line").map(|line| lines(line, None)).transpose()?;
        guide.highlight = found.and_then(|(file, lines)| Some((file, *lines.first()?)));
        guide.picture.view = guide.view.as_deref().and_then(PictureView::from_name);
        guide.picture.highlight = guide.highlight.clone().map(|(file, line)| Highlight { file, line });
    }
    Ok(guide)
}
