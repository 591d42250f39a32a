//! A scenario as its file gives it, before its shaders are compiled and its names are resolved.
//!
//! Much of it is still JSON, so that an error that only binding can find is placed where the user wrote it.

use std::sync::Arc;

use crate::base::error::Error;
use crate::files::FilePath;
use crate::kernel::Kernel;
use crate::scenario::json::{JsonNode, Property};
use crate::scenario::model::{Description, ExpectedPrintout};
use crate::shader::Request;

/// What parsing hands to binding.
pub struct UnboundScenario {
    pub about: Description,
    pub file_kind: FileKind,
    pub buffers: Vec<GivenBuffer>,
    /// The passes in the order in which they run, with every `for` unrolled.
    pub passes: Vec<UnboundPass>,
    /// The passes of the `reference`, if there is one.
    pub reference: Vec<UnboundPass>,
    /// The title of each of the `cases`.
    pub cases: Vec<String>,
}

impl UnboundScenario {
    /// One pass of one workgroup, with no buffer given.
    pub fn bare_shader(shader: &FilePath) -> Self {
        Self {
            about: Description::default(),
            file_kind: FileKind::BareShader,
            buffers: Vec::new(),
            passes: vec![UnboundPass::new(shader)],
            reference: Vec::new(),
            cases: Vec::new(),
        }
    }
}

/// The kinds of file that can be run, each with what binding still needs of it.
pub enum FileKind {
    Json { root: JsonNode },
    SlangTest(ExpectedPrintout),
    BareShader,
}

/// A buffer whose contents the file gives.
pub struct GivenBuffer {
    /// The place where the buffer is named.
    pub key: JsonNode,
    pub contents: GivenContents,
}

impl GivenBuffer {
    pub fn name(&self) -> &str {
        self.key.text_or_empty()
    }

    /// The value under a key of its entry. Before the buffer has a type, that may yet turn out to be a field's.
    pub fn get(&self, key: &str) -> Option<&JsonNode> {
        match &self.contents {
            GivenContents::Json(node) => node.get(key),
            GivenContents::TestInput { .. } => None,
        }
    }

    /// Whether it is an output of a Slang test.
    pub fn is_printed(&self) -> bool {
        matches!(self.contents, GivenContents::TestInput { is_printed: true, .. })
    }
}

/// How a file gives the contents of a buffer.
pub enum GivenContents {
    /// An entry of a scenario's `buffers`. It can be read only when the buffer's type is known.
    Json(JsonNode),
    /// A Slang test's `TEST_INPUT`, which gives bytes whatever the buffer's type.
    TestInput { bytes: Vec<u8>, is_printed: bool },
}

/// One pass, with all that it inherits from the passes that it is nested in.
#[derive(Clone)]
pub struct UnboundPass {
    pub label: Option<Arc<str>>,
    pub request: Request,
    pub workgroups: [u32; 3],
    /// The object under `workgroups`, if the counts are read from a buffer.
    pub indirect: Option<JsonNode>,
    /// Where a scenario names the shader.
    pub shader_node: Option<JsonNode>,
    /// Where a scenario names the entry point.
    pub entry_node: Option<JsonNode>,
    /// Where a scenario names each of the constants.
    pub constant_keys: Vec<JsonNode>,
    /// The properties of `bind`, from the shader's name for a buffer to the scenario's. The innermost come first,
    /// and each has only the name whose turn it is.
    pub bind: Vec<Property>,
    /// The items of `transfers`, which come before the writes.
    pub transfers: Vec<JsonNode>,
    /// What `set` and `for` write before this pass, in order. Each key is a path such as `params.shift`.
    pub writes: Vec<Property>,
}

impl UnboundPass {
    /// A pass of one workgroup that compiles the shader with no options.
    pub fn new(shader: &FilePath) -> Self {
        Self {
            label: None,
            request: Request::new(shader.clone()),
            workgroups: [1; 3],
            indirect: None,
            shader_node: None,
            entry_node: None,
            constant_keys: Vec::new(),
            bind: Vec::new(),
            transfers: Vec::new(),
            writes: Vec::new(),
        }
    }

    /// The number of threads in the dispatch.
    pub fn threads(&self, kernel: &Kernel) -> u32 {
        self.workgroups.iter().product::<u32>().saturating_mul(kernel.debug_info.threads())
    }

    /// Places an error where the scenario names this pass's shader, if there is a scenario.
    pub fn locate_at_shader(&self, error: Error) -> Error {
        match &self.shader_node {
            Some(node) => node.locate(error),
            None => error,
        }
    }
}
