//! The JSON of version 1 of the window's settings and drafts, as structs.
//!
//! Every field and variant here is spelled as it is in saved files, so none may be renamed or removed. A field may be
//! added if it has a default. Nothing here may use a type from the rest of the program.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The contents of `settings.json`. Any field may be missing.
#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub version: u32,
    pub dark: bool,
    /// Playback shows this many steps a second.
    pub speed: f32,
    pub recent: Vec<PathBuf>,
    /// An [`Arrangement`], or null for the default. It is read separately, so that a bad one costs no other setting.
    #[serde(skip_serializing_if = "serde_json::Value::is_null")]
    pub layout: serde_json::Value,
    pub record: RecordForm,
    /// The name of the lesson or the exercise that was open last.
    pub last_lesson: Option<String>,
    /// The names of those that are done.
    pub done_lessons: Vec<String>,
    /// The style of the last picture in the Export dialog, as arguments of `lanescope render`.
    pub export_style: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: 1,
            dark: true,
            speed: 2.0,
            recent: Vec::new(),
            layout: serde_json::Value::Null,
            record: RecordForm::default(),
            last_lesson: None,
            done_lessons: Vec::new(),
            export_style: Vec::new(),
        }
    }
}

/// What was typed in the Record dialog. Any field may be missing.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordForm {
    pub program: String,
    pub arguments: String,
    pub working_folder: String,
    pub folder: String,
    pub choice: Choice,
    pub numbers: String,
    pub kernel: String,
    pub label: String,
    pub starts_paused: bool,
    pub count: String,
    pub max_mib: String,
}

#[derive(Default, Serialize, Deserialize)]
pub enum Choice {
    #[default]
    All,
    Numbers,
    Kernel,
    Label,
}

/// The contents of a `draft-*.json` file, which holds the unsaved edits of one document.
#[derive(Serialize, Deserialize)]
pub struct Draft {
    pub origin: Origin,
    /// Each is a file and its edited text. They are pairs because a key in JSON must be a string.
    pub edits: Vec<(Origin, String)>,
    /// Each is a file and the text on disk that its edit was made from. The earliest drafts have none.
    #[serde(default)]
    pub bases: Vec<(Origin, String)>,
}

#[derive(Serialize, Deserialize)]
pub enum Origin {
    Disk(PathBuf),
    BuiltIn(String),
}

/// How the panes are arranged.
#[derive(Serialize, Deserialize)]
pub enum Arrangement {
    Pane(Vec<Tab>),
    Row(Vec<Part>),
    Column(Vec<Part>),
}

#[derive(Serialize, Deserialize)]
pub struct Part {
    pub share: f32,
    pub contents: Arrangement,
}

#[derive(Serialize, Deserialize)]
pub enum Tab {
    Source,
    View,
    Variables,
    Value,
    Findings,
    Inputs,
    Watch,
    Passes,
    Cost,
}
