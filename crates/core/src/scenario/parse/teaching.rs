//! Reads the parts of a scenario that are of use even while its shader does not compile: its exercise and its figures.

use std::path::{Component, Path};

use super::json_file;
use crate::base::error::{Result, bail};
use crate::files::{FilePath, Files};
use crate::scenario::json::{JsonKind, JsonNode, Property};
use crate::scenario::model::PictureOptions;

/// A scenario whose kernel is to be completed or fixed.
#[derive(Clone, Debug, PartialEq)]
pub struct Exercise {
    pub title: String,
    /// What the learner is to do, which is the scenario's `about`.
    pub task: String,
    pub hints: Vec<String>,
    /// The file that the learner works in.
    pub shader: FilePath,
    pub solution: Option<FilePath>,
}

/// An entry of a scenario's `figures`.
pub struct SavedFigure {
    /// A relative path that stays within the folder that it starts from.
    pub file: String,
    pub options: PictureOptions,
}

/// The exercise that a file sets, if it sets one.
pub fn read_exercise(path: &FilePath, files: &Files) -> Result<Option<Exercise>> {
    if !path.is_scenario() {
        return Ok(None);
    }
    let root = json_file::validated(files.text(path)?)?;
    let Some(exercise) = root.get("exercise") else { return Ok(None) };
    Ok(Some(Exercise {
        title: root.text_of("title")?.map_or_else(|| path.short_name(), String::from),
        task: root.text_of("about")?.unwrap_or_default().into(),
        hints: exercise.items_of("hints").iter().map(|hint| hint.text_or_empty().into()).collect(),
        shader: path.sibling(exercise_shader(&root, exercise)?.text()?),
        solution: exercise.text_of("solution")?.map(|name| path.sibling(name)),
    }))
}

pub(super) fn exercise_shader<'n>(root: &'n JsonNode, exercise: &JsonNode) -> Result<&'n JsonNode> {
    let error =
        || exercise.error("an exercise needs a `shader` at the top of the scenario, for the learner to work in");
    root.get("shader").ok_or_else(error)
}

pub fn read_figures(path: &FilePath, files: &Files) -> Result<Vec<SavedFigure>> {
    if !path.is_scenario() {
        bail!("{} is not a scenario, so it has no figures", path.name());
    }
    let root = json_file::validated(files.text(path)?)?;
    let mut figures = Vec::new();
    for Property { key, value } in root.properties_of("figures")? {
        let file = key.text()?.replace('\\', "/");
        let stays_within = |part: Component| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(&file).components().all(stays_within) {
            let error = key.error("a figure's file must lie within the folder that the figures go to");
            return Err(error.help("choose that folder with --output"));
        }
        figures.push(SavedFigure { file, options: picture_options(value)? });
    }
    Ok(figures)
}

/// Spells an object as arguments. `{ "every_step": true, "lanes": "0..8" }` gives `--every-step --lanes=0..8`.
pub fn picture_options(object: &JsonNode) -> Result<PictureOptions> {
    let mut arguments = Vec::new();
    for property in object.properties()? {
        let option = format!("--{}", property.name().replace('_', "-"));
        match &property.value.kind {
            JsonKind::Bool(true) => arguments.push(option),
            JsonKind::Bool(false) => {}
            JsonKind::Object(pairs) => {
                for pair in pairs.iter() {
                    arguments.extend([option.clone(), pair.name().into(), pair.value.literal()?.into()]);
                }
            }
            _ => {
                for item in property.value.items() {
                    arguments.push(format!("{option}={}", item.literal()?));
                }
            }
        }
    }
    Ok(PictureOptions { arguments, written_at: object.file_and_line() })
}
