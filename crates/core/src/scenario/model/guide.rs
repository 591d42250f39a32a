//! What a scenario says to its reader: a tour of notes, choices of constants, and its best picture.

use crate::base::named::Named;

/// The parts of a scenario that teach. None of them changes what a kernel computes.
#[derive(Clone, Debug, Default)]
pub struct Guide {
    /// What the scenario shows, in a sentence or two.
    pub summary: String,
    pub notes: Vec<Note>,
    /// One thing for the reader to try.
    pub suggestion: String,
    pub choices: Vec<ConstantChoices>,
    pub picture: Picture,
    /// The wave size that the simulator takes unless the user asks for another.
    pub wave_size: Option<u32>,
}

/// A stop of the tour. The window also shows its text while the current step is on one of its lines.
#[derive(Clone, Debug)]
pub struct Note {
    pub file: String,
    /// The list is empty if the shader no longer has the line that the note was written for.
    pub lines: Vec<u32>,
    pub title: String,
    pub text: String,
    /// What to show with it, and what to light.
    pub show: PictureOptions,
    pub term: Option<Term>,
}

/// A word that a note brings in.
#[derive(Clone, Debug)]
pub struct Term {
    pub name: String,
    pub meaning: String,
    pub spellings: Vec<Spelling>,
}

/// What one language calls a term.
#[derive(Clone, Debug)]
pub struct Spelling {
    pub language: String,
    pub name: String,
}

/// Options of a picture, spelled as the arguments of `lanescope render`, which is where they get their meaning.
#[derive(Clone, Debug, Default)]
pub struct PictureOptions {
    pub arguments: Vec<String>,
    /// Where the scenario has them, as `FILE:LINE`.
    pub written_at: String,
}

/// A constant for which the window offers several values.
#[derive(Clone, Debug)]
pub struct ConstantChoices {
    pub constant: String,
    pub labels: Vec<String>,
    /// The index of the label whose value the constant has now, unless it has a value that is not offered.
    pub chosen: Option<usize>,
}

/// The view and the step that show a scenario best. Pictures default to them.
#[derive(Clone, Debug, Default)]
pub struct Picture {
    pub view: Option<PictureView>,
    pub highlight: Option<Highlight>,
    /// All its other options.
    pub options: PictureOptions,
}

/// The views that a scenario can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PictureView {
    Flow,
    Dataflow,
    Lanes,
    Memory,
    Radix,
}

impl Named for PictureView {
    const NAMES: &[(Self, &str)] = &[
        (Self::Flow, "flow"),
        (Self::Dataflow, "dataflow"),
        (Self::Lanes, "lanes"),
        (Self::Memory, "memory"),
        (Self::Radix, "radix"),
    ];
}

/// The line of a shader whose last step a picture shows.
#[derive(Clone, Debug)]
pub struct Highlight {
    pub file: String,
    pub line: u32,
}
