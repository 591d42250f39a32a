//! Makes `#include` work in glslang as GLSL authors expect it to.

use std::path::{MAIN_SEPARATOR, PathBuf};

use lanescope_core::base::error::Result;
use lanescope_core::files::syntax::{self, Dialect, Token, TokenKind};
use lanescope_core::files::{FilePath, Files, SourceFile};

use crate::external::Invocation;
use crate::front_end::Job;

/// Returns the source with the extension that `#include` needs, or `None` if it includes nothing.
///
/// glslc allows `#include` without the extension, and most GLSL is written for glslc. A `#line` directive keeps the
/// numbers of the lines that follow.
pub fn enable_includes(source: &SourceFile, tokens: &[Token]) -> Option<String> {
    find_directive(tokens, "include")?;
    let version = find_directive(tokens, "version")?;
    let end_of_line = version + source.text[version..].find('\n')?;
    let (before, after) = source.text.split_at(end_of_line);
    let next_line = source.line_number(version) + 1;
    Some(format!("{before}\n#extension GL_GOOGLE_include_directive : enable\n#line {next_line}{after}"))
}

/// The byte offset of the first directive with this name.
fn find_directive(tokens: &[Token], name: &str) -> Option<usize> {
    let pair = tokens.windows(2).find(|pair| pair[0].text == "#" && pair[1].text == name)?;
    Some(pair[1].span.start)
}

/// Gives glslang a clean copy of each included file, since it rejects one that starts with a byte-order mark.
///
/// Each copy starts with a `#line` directive, so errors and debug information still name the original.
pub struct IncludeCopier<'a> {
    glslang: &'a Invocation<'a>,
    files: &'a Files,
    /// The folders to search, from the last to the first as glslang does: those of the files that are being included,
    /// and then those given with `-I`.
    search_stack: Vec<PathBuf>,
    copies: Vec<CopiedFile>,
}

struct CopiedFile {
    /// It tells whether two `#include`s mean the same file.
    canonical_path: PathBuf,
    original: FilePath,
}

impl<'a> IncludeCopier<'a> {
    pub fn new(glslang: &'a Invocation<'a>, job: &'a Job<'a>) -> Self {
        let search_stack = job.request.includes.iter().rev().cloned().collect();
        Self { glslang, files: job.context.files, search_stack, copies: Vec::new() }
    }

    /// The files of which copies were made.
    pub fn into_originals(self) -> Vec<FilePath> {
        self.copies.into_iter().map(|copy| copy.original).collect()
    }

    /// Returns the text of `file` with each `#include` naming a copy. A file that is not found is left to glslang.
    pub fn redirect_includes(&mut self, file: &FilePath, text: &str) -> Result<String> {
        let FilePath::Disk(path) = file else {
            return Ok(text.into());
        };
        self.search_stack.push(path.parent().unwrap_or(path).into());
        let mut redirected = String::new();
        let mut copied_up_to = 0;
        for directive in syntax::code(text, Dialect::C).windows(3) {
            if let [Token { text: "#", .. }, Token { text: "include", .. }, name] = directive
                && name.kind == TokenKind::String
                && let Some(copy) = self.copy(&name.text.trim_matches('"').replace('\\', "/"))?
            {
                redirected += &text[copied_up_to..name.span.start];
                redirected += &format!("\"{copy}\"");
                copied_up_to = name.span.end;
            }
        }
        self.search_stack.pop();
        Ok(redirected + &text[copied_up_to..])
    }

    /// Copies the file that an `#include` names, unless that was done before. Returns the name of the copy.
    fn copy(&mut self, name: &str) -> Result<Option<String>> {
        let mut candidates = self.search_stack.iter().rev().map(|folder| folder.join(name));
        let Some(path) = candidates.find(|path| path.is_file()) else {
            return Ok(None);
        };
        let Ok(canonical_path) = path.canonicalize() else {
            return Ok(None);
        };
        // `#line` has no way to write a quotation mark in a file name.
        if path.to_string_lossy().contains('"') {
            return Ok(None);
        }
        if let Some(index) = self.copies.iter().position(|copy| copy.canonical_path == canonical_path) {
            return Ok(Some(copy_name(index)));
        }

        // The file is listed before its own includes are followed, since they may lead back to it.
        let copy = copy_name(self.copies.len());
        let original = FilePath::Disk(path.to_string_lossy().replace(MAIN_SEPARATOR, "/").into());
        self.copies.push(CopiedFile { canonical_path, original: original.clone() });
        let text = self.redirect_includes(&original, &self.files.text(&original)?.text)?;
        self.glslang.write(&copy, &format!("#line 1 \"{}\"\n{text}", original.name()))?;
        Ok(Some(copy))
    }
}

fn copy_name(index: usize) -> String {
    format!("lanescope_included_{index}.h")
}
