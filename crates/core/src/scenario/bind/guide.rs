//! Reads what a scenario says to its reader, and finds the lines of the shaders that it refers to.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::named::Named;
use crate::files::SourceFile;
use crate::kernel::Kernel;
use crate::scenario::json::{JsonNode, Property};
use crate::scenario::model::{ConstantChoices, Guide, Highlight, Note, PictureView};
use crate::scenario::parse::constants;

/// How a scenario refers to lines of a shader.
enum LineQuery<'n> {
    Numbered(Vec<u32>),
    /// Every line that contains this text. Such a reference still holds after the shader is edited.
    Containing(&'n str),
}

/// Lines of one file.
#[derive(Default)]
struct FoundLines {
    file: String,
    lines: Vec<u32>,
}

/// Reads the guide from the top level of a scenario.
pub fn resolve(root: &JsonNode, kernels: &[Arc<Kernel>], remarks: &mut Vec<String>) -> Result<Guide> {
    let mut guide = Guide {
        summary: root.text_of("about")?.unwrap_or_default().into(),
        exercise: root.text_of("try")?.unwrap_or_default().into(),
        ..Guide::default()
    };

    for note in root.items_of("notes") {
        let FoundLines { file, lines } = find_lines(note.required("line")?, note.text_of("file")?, kernels, remarks)?;
        let title = note.text_of("title")?.unwrap_or_default().into();
        let text = note.required("text")?.text()?.into();
        guide.notes.push(Note { file, lines, title, text });
    }

    for constant in root.properties_of("constants")? {
        if constant.value.has("choices") {
            guide.choices.push(read_choices(constant)?);
        }
    }

    if let Some(picture) = root.get("picture") {
        guide.picture.view = picture.text_of("view")?.and_then(PictureView::from_name);
        guide.wave_size = picture.u32_of("wave_size")?;
        if let Some(node) = picture.get("line") {
            let FoundLines { file, lines } = find_lines(node, None, kernels, remarks)?;
            guide.picture.highlight = lines.first().map(|&line| Highlight { file, line });
        }
    }
    Ok(guide)
}

fn read_choices(constant: &Property) -> Result<ConstantChoices> {
    let choices = constants::choices(&constant.value)?;
    let current = constants::value(&constant.value)?;
    Ok(ConstantChoices {
        constant: constant.name().into(),
        labels: choices.iter().map(|choice| choice.label.into()).collect(),
        chosen: choices.iter().position(|choice| choice.value == current),
    })
}

/// Finds the lines that `node` refers to, in the first file that has any. `only_file` limits the search to one name.
///
/// Finding none is only worth a remark, so that editing a lesson's shader does not break its scenario.
fn find_lines(
    node: &JsonNode,
    only_file: Option<&str>,
    kernels: &[Arc<Kernel>],
    remarks: &mut Vec<String>,
) -> Result<FoundLines> {
    let query = LineQuery::parse(node)?;
    let only_name = only_file.and_then(|path| path.rsplit(['/', '\\']).next());

    for file in kernels.iter().flat_map(|kernel| &kernel.debug_info.files) {
        if only_name.is_some_and(|name| file.short_name() != name) {
            continue;
        }
        let lines = query.lines_in(file);
        if !lines.is_empty() {
            return Ok(FoundLines { file: file.name.clone(), lines });
        }
    }
    remarks.push(format!("the `line` at {} matches no line of a shader", node.file_and_line()));
    Ok(FoundLines::default())
}

impl<'n> LineQuery<'n> {
    /// Text that holds a number, such as `"12"`, is that number.
    fn parse(node: &'n JsonNode) -> Result<Self> {
        let numbers: Result<Vec<u32>> = node.items().iter().map(JsonNode::u32).collect();
        match (numbers, node.text()) {
            (Ok(numbers), _) => Ok(Self::Numbered(numbers)),
            (Err(_), Ok(text)) => Ok(Self::Containing(text)),
            (Err(not_a_number), Err(_)) => Err(not_a_number),
        }
    }

    fn lines_in(&self, file: &SourceFile) -> Vec<u32> {
        let mut lines = Vec::new();
        for (number, text) in (1..).zip(file.text.lines()) {
            let is_match = match self {
                Self::Numbered(numbers) => numbers.contains(&number),
                Self::Containing(piece) => text.contains(piece),
            };
            if is_match {
                lines.push(number);
            }
        }
        lines
    }
}
