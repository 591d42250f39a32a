//! The text that an external compiler is given: the shader, and a clean copy of each file that it includes.
//!
//! A copy is plain UTF-8 with any unsaved edits, and each `#include` in it names another copy. So every compiler finds
//! the same files, however they were saved. Errors and debug information name the copy, which has the same lines.

use std::ops::Range;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use lanescope_core::base::error::{Result, bail};
use lanescope_core::files::syntax::{self, Dialect, Token, TokenKind};
use lanescope_core::files::{FilePath, Files, SourceFile};
use lanescope_core::shader::{Language, Request};

use super::include_search;

/// The limit of the C compilers that DXC descends from.
const MAX_INCLUDE_DEPTH: usize = 200;

#[derive(Clone)]
pub struct Sources {
    /// The shader as the user sees it.
    pub original: SourceFile,
    /// What goes before everything else, as GLSL's `#version` must.
    pub first_lines: String,
    /// The defines that have parameters, and the forced includes.
    pub prelude: String,
    /// The text of the shader. Its lines are those of the original.
    pub main: String,
    pub headers: Vec<Header>,
}

/// A file that the shader may include. Macros are not expanded, so it may be under an `#if` that is false.
#[derive(Clone)]
pub struct Header {
    pub path: FilePath,
    pub text: String,
    /// It tells whether two `#include`s mean the same file.
    canonical_path: FilePath,
}

impl Sources {
    /// Follows the includes of `text`, which is `original` or has the same lines.
    pub fn gather(request: &Request, files: &Files, original: SourceFile, text: &str) -> Result<Self> {
        let is_glsl = request.language()? == Language::Glsl;
        let mut gatherer = Gatherer { request, files, is_glsl, open_folders: Vec::new(), headers: Vec::new() };

        let mut prelude = String::new();
        // Not every compiler takes these on its command line. The empty line ends a value that ends in a backslash.
        for define in request.defines.iter().filter(|define| define.parameters().is_some()) {
            prelude += &format!("#define {} {}\n\n", define.signature(), define.value());
        }
        for path in &request.forced_includes {
            prelude += &format!("#include \"{}\"\n", gatherer.copy(path.clone())?);
        }
        let main = gatherer.redirect_includes(&request.shader, text)?;
        Ok(Self { original, first_lines: String::new(), prelude, main, headers: gatherer.headers })
    }

    /// For a language that has no preprocessor.
    pub fn alone(original: SourceFile, main: String) -> Self {
        Self { original, first_lines: String::new(), prelude: String::new(), main, headers: Vec::new() }
    }

    /// The texts of the shader and its headers.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        [self.main.as_str()].into_iter().chain(self.headers.iter().map(|header| header.text.as_str()))
    }

    /// The same texts, to be changed in a way that moves no line.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.main].into_iter().chain(self.headers.iter_mut().map(|header| &mut header.text))
    }

    /// The tokens of the prelude and all the texts.
    pub fn tokens(&self) -> Vec<Token<'_>> {
        self.texts().chain([self.prelude.as_str()]).flat_map(|text| syntax::code(text, Dialect::C)).collect()
    }

    /// What the file that the compiler starts from holds.
    pub fn input_text(&self) -> String {
        if self.first_lines.is_empty() && self.prelude.is_empty() {
            return self.main.clone();
        }
        format!("{}{}#line 1\n{}", self.first_lines, self.prelude, self.main)
    }

    /// Each header, with the name of its copy, which belongs in the same folder as the input.
    pub(super) fn copies(&self) -> impl Iterator<Item = (String, &Header)> {
        self.headers.iter().enumerate().map(|(index, header)| (copy_name(index), header))
    }
}

fn copy_name(index: usize) -> String {
    format!("lanescope_included_{index}.h")
}

struct Gatherer<'a> {
    request: &'a Request,
    files: &'a Files,
    is_glsl: bool,
    /// The folders of the files that are being included, outermost first.
    open_folders: Vec<PathBuf>,
    headers: Vec<Header>,
}

impl Gatherer<'_> {
    /// Returns the text of `file` with each `#include` naming a copy. A file that is not found is left to the compiler.
    fn redirect_includes(&mut self, file: &FilePath, text: &str) -> Result<String> {
        // In Shift JIS, GBK and Big5, the second byte of a letter can be that of a backslash. At the end of a comment,
        // it would make the next line a part of the comment.
        let text = text.replace("\u{fffd}\\\n", "\u{fffd}\n");
        let FilePath::Disk(path) = file else { return Ok(text) };

        if self.open_folders.len() >= MAX_INCLUDE_DEPTH {
            bail!(Limit, "{} is included at a depth of more than {MAX_INCLUDE_DEPTH}", file.name());
        }
        self.open_folders.push(path.parent().unwrap_or(path).into());
        let mut redirected = String::new();
        let mut copied_up_to = 0;
        for span in included_names(&text) {
            if let Some(path) = self.find(&text[span.clone()]) {
                redirected += &text[copied_up_to..span.start];
                redirected += &format!("\"{}\"", self.copy(path)?);
                copied_up_to = span.end;
            }
        }
        self.open_folders.pop();
        Ok(redirected + &text[copied_up_to..])
    }

    /// The file that `"NAME"` or `<NAME>` means. Only the first is looked for beside the including file first.
    fn find(&self, written: &str) -> Option<FilePath> {
        let mut folders: Vec<&Path> = Vec::new();
        if written.starts_with('"') {
            folders.extend(self.open_folders.last().map(PathBuf::as_path));
        }
        if let FilePath::Disk(shader) = &self.request.shader {
            folders.extend(shader.parent());
        }
        folders.extend(self.request.includes.iter().chain(self.open_folders.iter().rev()).map(PathBuf::as_path));
        let name = written.trim_matches(['"', '<', '>']);
        let path = FilePath::Disk(include_search::find(name, &folders)?);
        // The compilers for HLSL and Slang read more encodings than we do, and say so if they cannot read a file.
        (self.is_glsl || self.files.text(&path).is_ok()).then_some(path)
    }

    /// Copies a file, unless that was done before. Returns the name of the copy.
    fn copy(&mut self, found: FilePath) -> Result<String> {
        let canonical_path = found.canonical();
        if let Some(index) = self.headers.iter().position(|header| header.canonical_path == canonical_path) {
            return Ok(copy_name(index));
        }

        // Each language names its files as its compiler would: glslang as they were found, and the others in full.
        let path = match if self.is_glsl { found } else { canonical_path.clone() } {
            FilePath::Disk(path) => FilePath::Disk(path.to_string_lossy().replace(MAIN_SEPARATOR, "/").into()),
            built_in => built_in,
        };
        // The file is listed before its own includes are followed, since they may lead back to it.
        let index = self.headers.len();
        self.headers.push(Header { path: path.clone(), text: String::new(), canonical_path });
        self.headers[index].text = self.redirect_includes(&path, &self.files.text(&path)?.text)?;
        Ok(copy_name(index))
    }
}

/// Where each `#include` of a text has its `"NAME"` or `<NAME>`.
fn included_names(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for line in syntax::logical_lines(text, Dialect::C) {
        let [Token { text: "#", .. }, Token { text: "include", .. }, first, rest @ ..] = &line.tokens[..] else {
            continue;
        };
        if first.kind == TokenKind::String {
            spans.push(first.span.clone());
        } else if first.text == "<"
            && let Some(last) = rest.iter().find(|token| token.text == ">")
        {
            spans.push(first.span.start..last.span.end);
        }
    }
    spans
}
