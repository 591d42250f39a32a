//! GLSL, through glslang.

use std::path::{Path, PathBuf};

use super::external::{Complaint, Invocation, Tool};
use super::{Compiled, Context, Request, not_compute};
use lanescope_core::base::error::{Error, Result};
use lanescope_core::files::syntax::{self, Token, TokenKind};
use lanescope_core::files::{FilePath, SourceFile};

pub fn compile(
    source: &SourceFile,
    request: &Request,
    context: &Context,
    supervisor: Option<&Path>,
) -> Result<Compiled> {
    let tokens = syntax::code(&source.text, false);
    if let Some(token) =
        tokens.iter().find(|token| ["gl_FragCoord", "gl_FragColor", "gl_Position"].contains(&token.text))
    {
        return Err(not_compute().at_offset(source, token.span.start));
    }
    let mut glslang = Invocation::new(Tool::Glslang, source, request, "comp", supervisor)?;
    let mut copies = Copies { glslang: &glslang, context, folders: request.includes.clone(), files: Vec::new() };
    copies.folders.reverse();
    let text = allowing_includes(source, &tokens).unwrap_or_else(|| source.text.clone());
    glslang.write(&glslang.input, &copies.redirect(&request.shader, &text)?)?;
    let copied = copies.files.into_iter().map(|(_, origin)| origin).collect::<Vec<_>>();
    glslang.command.args(["-V", "--target-env", "vulkan1.2", "-g", "-Od", "--auto-map-bindings"]);
    glslang.command.arg("-o").arg(&glslang.output).arg("--depfile").arg(&glslang.dependencies).arg(&glslang.input);
    let mut compiled = glslang.run(context, complaint).map_err(|error| match error.message() {
        message if message.contains("Missing entry point") => {
            Error::new(format!("{} has no entry point", source.name)).help("add `void main() { … }`")
        }
        message if message.contains("qualifier cannot be used in a compute shader") => {
            not_compute().at(source, error.place().map_or(1, |(_, line)| line), None)
        }
        _ => error,
    })?;
    compiled.included.extend(copied);
    Ok(compiled)
}

/// glslang takes no byte-order mark in an included file, so it gets a clean copy of each, under the original's name.
struct Copies<'a> {
    glslang: &'a Invocation<'a>,
    context: &'a Context<'a>,
    /// Searched from the last, as glslang does: those of the including files, then those of `-I`.
    folders: Vec<PathBuf>,
    /// Each with its canonical path. Its copy is named after its place here.
    files: Vec<(PathBuf, FilePath)>,
}

impl Copies<'_> {
    /// The text of `file`, with the copies included in place of the files. What is not found is left to glslang.
    fn redirect(&mut self, file: &FilePath, text: &str) -> Result<String> {
        let FilePath::Disk(path) = file else { return Ok(text.into()) };
        self.folders.push(path.parent().unwrap_or(path).into());
        let (mut redirected, mut done) = (String::new(), 0);
        for directive in syntax::code(text, false).windows(3) {
            if let [Token { text: "#", .. }, Token { text: "include", .. }, name] = directive
                && name.kind == TokenKind::String
                && let Some(copy) = self.copy(&name.text.trim_matches('"').replace('\\', "/"))?
            {
                redirected += &format!("{}\"{}\"", &text[done..name.span.start], copy_name(copy));
                done = name.span.end;
            }
        }
        self.folders.pop();
        Ok(redirected + &text[done..])
    }

    fn copy(&mut self, name: &str) -> Result<Option<usize>> {
        let found = self.folders.iter().rev().map(|folder| folder.join(name)).find(|path| path.is_file());
        // `#line` has no way to spell a quotation mark.
        let found = found.filter(|path| !path.to_string_lossy().contains('"'));
        let Some((real, path)) = found.and_then(|path| Some((path.canonicalize().ok()?, path))) else {
            return Ok(None);
        };
        let index = self.files.iter().position(|(known, _)| *known == real).unwrap_or(self.files.len());
        if index == self.files.len() {
            let origin = FilePath::Disk(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into());
            self.files.push((real, origin.clone()));
            let text = self.redirect(&origin, &self.context.files.text(&origin)?.text)?;
            self.glslang.write(copy_name(index).as_ref(), &format!("#line 1 \"{}\"\n{text}", origin.name()))?;
        }
        Ok(Some(index))
    }
}

fn copy_name(index: usize) -> String {
    format!("lanescope_included_{index}.h")
}

/// glslc allows `#include` without an extension, and most GLSL is written for it. No line changes its number.
fn allowing_includes(source: &SourceFile, tokens: &[Token]) -> Option<String> {
    let directive = |name: &str| tokens.windows(2).find(|pair| pair[0].text == "#" && pair[1].text == name);
    let version = directive("include").and(directive("version"))?[1].span.start;
    let (before, after) = source.text.split_at(version + source.text[version..].find('\n')?);
    let next = source.position(version).0 + 1;
    Some(format!("{before}\n#extension GL_GOOGLE_include_directive : enable\n#line {next}{after}"))
}

/// `ERROR: FILE:LINE: MESSAGE`
fn complaint(log: &str) -> Option<Complaint<'_>> {
    log.lines().find_map(|line| {
        let (place, message) = line.strip_prefix("ERROR: ")?.split_once(": ")?;
        let (file, line) = place.rsplit_once(':')?;
        Some(Complaint {
            message: message.trim().trim_start_matches("'' : ").trim().into(),
            file,
            line: line.parse().ok()?,
            column: None,
        })
    })
}
