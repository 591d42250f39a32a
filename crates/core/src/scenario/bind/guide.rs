//! Reads what a scenario says to its reader, and finds the lines of the shaders that it refers to.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::named::Named;
use crate::kernel::Kernel;
use crate::scenario::format::LANGUAGES;
use crate::scenario::json::{JsonNode, Property};
use crate::scenario::model::{
    ConstantChoices, FoundLines, Guide, Highlight, LinePattern, LineQuery, Note, PictureView, Spelling, Term,
};
use crate::scenario::parse::{constants, picture_options};

/// Reads the guide from the top level of a scenario.
pub fn resolve(root: &JsonNode, kernels: &[Arc<Kernel>], remarks: &mut Vec<String>) -> Result<Guide> {
    let mut guide = Guide {
        summary: root.text_of("about")?.unwrap_or_default().into(),
        suggestion: root.text_of("try")?.unwrap_or_default().into(),
        ..Guide::default()
    };

    for note in root.items_of("notes") {
        let FoundLines { file, lines } = find_lines(note.required("line")?, note.text_of("file")?, kernels, remarks)?;
        let title = note.text_of("title")?.unwrap_or_default().into();
        let text = note.required("text")?.text()?.into();
        let show = note.get("show").map(picture_options).transpose()?.unwrap_or_default();
        let term = note.get("term").map(read_term).transpose()?;
        guide.notes.push(Note { file, lines, title, text, show, term });
    }

    for constant in root.properties_of("constants")? {
        if constant.value.has("choices") {
            guide.choices.push(read_choices(constant)?);
        }
    }

    if let Some(picture) = root.get("picture") {
        guide.picture.view = picture.text_of("view")?.and_then(PictureView::from_name);
        guide.wave_size = picture.u32_of("wave_size")?;
        let others = picture.with_only_keys(|key| !["view", "line", "wave_size"].contains(&key));
        guide.picture.options = picture_options(&others)?;
        if let Some(node) = picture.get("line") {
            let FoundLines { file, lines } = find_lines(node, None, kernels, remarks)?;
            guide.picture.highlight = lines.first().map(|&line| Highlight { file, line });
        }
    }
    Ok(guide)
}

fn read_term(term: &JsonNode) -> Result<Term> {
    let mut spellings = Vec::new();
    for language in LANGUAGES {
        if let Some(name) = term.text_of(language.name)? {
            spellings.push(Spelling { language: language.name.into(), name: name.into() });
        }
    }
    Ok(Term {
        name: term.required("name")?.text()?.into(),
        meaning: term.required("meaning")?.text()?.into(),
        spellings,
    })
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
    let file = only_file.and_then(|path| path.rsplit(['/', '\\']).next()).map(String::from);
    let query = LineQuery { file, pattern: line_pattern(node)? };
    if let Some(found) = query.find(kernels.iter().flat_map(|kernel| &kernel.debug_info.files)) {
        return Ok(found);
    }
    remarks.push(format!("the `line` at {} matches no line of a shader", node.file_and_line()));
    Ok(FoundLines::default())
}

/// Text that holds a number, such as `"12"`, is that number.
fn line_pattern(node: &JsonNode) -> Result<LinePattern> {
    let numbers: Result<Vec<u32>> = node.items().iter().map(JsonNode::u32).collect();
    match (numbers, node.text()) {
        (Ok(numbers), _) => Ok(LinePattern::Numbered(numbers)),
        (Err(_), Ok(text)) => Ok(LinePattern::Containing(text.into())),
        (Err(not_a_number), Err(_)) => Err(not_a_number),
    }
}
