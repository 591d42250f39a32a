//! How version 1 stores the scenario of a run, and the verdict on its output.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Mistake, Number, Rule, Scalar, Shape};

#[derive(Serialize, Deserialize)]
pub struct About {
    pub file: String,
    pub text: String,
    pub title: String,
    pub wave_sizes: Vec<u32>,
    pub radix: Option<Radix>,
    pub guide: Guide,
    pub remarks: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub compilers: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mistaken_comments: Vec<Mistake>,
}

#[derive(Serialize, Deserialize)]
pub struct Radix {
    pub keys: Vec<u32>,
    pub key_offset: u32,
    pub key: Scalar,
    pub bits: u32,
    pub shift: Shift,
    pub counts: Option<String>,
    pub offsets: Option<String>,
    #[serde(default)]
    pub length: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub enum Shift {
    Fixed(u32),
    Field { buffer: u32, offset: u32, scalar: Scalar },
}

#[derive(Serialize, Deserialize)]
pub struct Guide {
    pub about: String,
    pub notes: Vec<Note>,
    pub exercise: String,
    pub choices: Vec<Choice>,
    pub view: Option<String>,
    /// This is the name of a file and a line in it.
    pub highlight: Option<(String, u32)>,
    pub wave_size: Option<u32>,
    #[serde(default, skip_serializing_if = "PictureOptions::is_empty")]
    pub picture_options: PictureOptions,
}

/// The arguments are those of `lanescope render`.
#[derive(Default, Serialize, Deserialize)]
pub struct PictureOptions {
    pub arguments: Vec<String>,
    pub written_at: String,
}

impl PictureOptions {
    fn is_empty(&self) -> bool {
        self.arguments.is_empty()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Term {
    pub name: String,
    pub meaning: String,
    pub spellings: Vec<Spelling>,
}

#[derive(Serialize, Deserialize)]
pub struct Spelling {
    pub language: String,
    pub name: String,
}

#[derive(Serialize, Deserialize)]
pub struct Note {
    pub file: String,
    pub lines: Vec<u32>,
    pub title: String,
    pub text: String,
    #[serde(default, skip_serializing_if = "PictureOptions::is_empty")]
    pub show: PictureOptions,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub term: Option<Term>,
}

#[derive(Serialize, Deserialize)]
pub struct Choice {
    pub constant: String,
    pub labels: Vec<String>,
    pub chosen: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Buffer {
    pub name: String,
    pub shape: Rc<Shape>,
    pub output: bool,
    #[serde(default)]
    pub declarations: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub texture: Option<Texture>,
}

/// The dimension and the format have the names that scenarios use.
#[derive(Serialize, Deserialize)]
pub struct Texture {
    pub dimension: String,
    pub size: [u32; 3],
    pub levels: u32,
    pub format: String,
}

#[derive(Serialize, Deserialize)]
pub struct Pass {
    pub kernel: usize,
    pub workgroups: [u32; 3],
    /// Each is a variable of the kernel and the buffer that is bound to it.
    pub bindings: Vec<(u32, u32)>,
    /// Each is a buffer, a byte offset, and the value that is written there before the pass.
    pub settings: Vec<(u32, u32, Number)>,
    /// This is the buffer and the byte offset that `workgroups` was read from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub indirect: Option<(u32, u32)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub transfers: Vec<Transfer>,
}

#[derive(Serialize, Deserialize)]
pub struct Transfer {
    pub buffer: u32,
    pub offset: u32,
    pub bytes: u32,
    pub source: TransferSource,
}

#[derive(Serialize, Deserialize)]
pub enum TransferSource {
    Copy {
        buffer: u32,
        offset: u32,
    },
    Fill(u32),
    /// The number of the file. Its bytes are only in the contents of the buffer.
    File(usize),
}

#[derive(Serialize, Deserialize)]
pub struct Verdict {
    pub outcome: Outcome,
    pub compared: usize,
    pub wrong: usize,
    pub mismatches: Vec<Mismatch>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Pass,
    Fail,
    None,
}

#[derive(Serialize, Deserialize)]
pub struct Mismatch {
    pub buffer: u32,
    pub offset: u32,
    pub expected: String,
    pub actual: String,
}
