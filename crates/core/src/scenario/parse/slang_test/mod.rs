//! Parses a shader that carries its own test in comments, as those of Slang's test suite do.
//!
//! ```text
//! //TEST:COMPARE_COMPUTE(filecheck-buffer=CHECK):-vk -compute-dispatch 2,1,1
//! //TEST_INPUT:ubuffer(data=[1 2], stride=4):out,name values
//! // CHECK: 2
//! // CHECK-NEXT: 4
//! ```
//!
//! The `TEST` line has the `options`, and each `TEST_INPUT` gives one of the `inputs`. The `expected` output is in
//! FileCheck comments, as here, or else in a file beside the shader.

mod comment;
pub mod expected;
mod inputs;
mod options;
mod textures;

use std::sync::Arc;

use self::comment::Comment;
pub use self::inputs::texture_entries;
use super::unbound::{FileKind, GivenBuffer, UnboundPass, UnboundScenario};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::files::{FilePath, Files};
use crate::scenario::model::{Description, ExpectedPrintout};
use crate::shader::{HlslCompiler, Language};

/// Returns `None` if the shader has no test directives.
pub fn parse(path: &FilePath, files: &Files, limits: &Limits) -> Result<Option<UnboundScenario>> {
    let Ok(language @ (Language::Slang | Language::Hlsl | Language::Glsl)) = Language::of(path) else {
        return Ok(None);
    };
    let file = Arc::new(files.text(path)?);
    let comments = Comment::all_in(&file);
    let test_line = options::find_test_line(&comments);
    let buffers = inputs::parse_all(&comments, limits)?;
    if test_line.is_none() && buffers.is_empty() {
        return Ok(None);
    }

    let mut about = Description { text: file.text.as_str().into(), ..Description::default() };
    let mut pass = UnboundPass::new(path);
    if language == Language::Hlsl {
        pass.request.compiler = Some(HlslCompiler::Slangc);
    }
    let mut printout = ExpectedPrintout::default();
    if let Some(test_line) = test_line {
        about.remarks = options::apply(test_line, &mut pass, &mut printout)?;
    }

    if let Some(test_line) = test_line
        && let Some(prefix) = options::filecheck_prefix(test_line)
    {
        printout.lines = expected::from_comments(&comments, prefix, test_line)?;
    } else if let Some(expected_file) = expected::find_file(path) {
        printout.lines = expected::from_file(&files.text(&expected_file)?)?;
        printout.is_exhaustive = true;
    }
    if !printout.lines.is_empty() && !buffers.iter().any(GivenBuffer::is_printed) {
        let message = format!("{} expects output, but no TEST_INPUT is marked `out`", file.name);
        let error = match test_line {
            Some(test_line) => test_line.error(message),
            None => Error::new(message),
        };
        return Err(error.help("write `//TEST_INPUT:ubuffer(data=[0 0], stride=4):out,name BUFFER`"));
    }

    Ok(Some(UnboundScenario {
        about,
        file_kind: FileKind::SlangTest(printout),
        buffers,
        passes: vec![pass],
        reference: Vec::new(),
        cases: Vec::new(),
    }))
}
