//! What a buffer holds when the user gives it nothing.

use serde_json::{Value, json};

use crate::base::error::{Result, counted};
use crate::files::SourceFile;
use crate::kernel::Variable;
use crate::scenario::json::{self, JsonNode};
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

/// A uniform above this size is taken for a table, and not for a set of parameters.
const MAX_PARAMETER_BYTES: u64 = 1 << 16;

/// Rising numbers in an 8-bit or 16-bit type stay this many times below its largest integer, so that a kernel can add
/// some of them up.
const NARROW_TYPE_HEADROOM: i128 = 32;

/// The contents that were chosen for a buffer.
pub struct DefaultContents {
    /// The buffer's entry, as a scenario would have it.
    pub entry: Value,
    /// The same in words, to follow "it holds".
    pub description: String,
}

impl DefaultContents {
    /// The entry in the form that contents are built from.
    pub fn entry_node(&self) -> Result<JsonNode> {
        json::parse(SourceFile { name: String::new(), text: self.entry.to_string() })
    }
}

/// Chooses contents from how the kernel uses the buffer. `threads` is the number of threads in the whole dispatch.
pub fn choose(variable: &Variable, threads: u32) -> DefaultContents {
    let layout = &variable.layout;
    if variable.usage.uniform && layout.size() <= MAX_PARAMETER_BYTES {
        let data = layout.nest(&mut |scalar| parameter(scalar, threads), &Layout::json_group);
        return DefaultContents {
            entry: json!({ "data": data }),
            description: format!("the number of threads, {threads}, in every integer, and 1 in every float"),
        };
    }

    let is_input = variable.usage.read && !variable.usage.atomic;
    let mut contents = if !is_input {
        DefaultContents { entry: json!({ "fill": 0 }), description: "zeros".into() }
    } else if is_too_narrow_to_count(layout, threads) {
        DefaultContents { entry: json!({ "fill": 1 }), description: "ones".into() }
    } else {
        DefaultContents { entry: json!({ "iota": 1 }), description: "1, 2, 3, …".into() }
    };
    if layout.runtime_array().is_some() {
        contents.entry["count"] = threads.into();
        contents.description += &format!(" in {}, one for each thread", counted(threads, "element"));
    }
    contents
}

/// An integer among the parameters is most often a count of items, so it gets the number of threads.
fn parameter(scalar: Scalar, threads: u32) -> Value {
    match scalar.kind {
        ScalarKind::Float | ScalarKind::Bool => json!(1),
        ScalarKind::Int | ScalarKind::Uint => json!(i128::from(threads).min(scalar.max_value()) as u32),
    }
}

/// Whether numbering every scalar of the buffer would come too near the limit of one of its types.
fn is_too_narrow_to_count(layout: &Layout, runtime_len: u32) -> bool {
    let last_number = i128::from(layout.scalar_count(runtime_len));
    layout.any_scalar(&|scalar| scalar.bits < 32 && last_number > scalar.max_value() / NARROW_TYPE_HEADROOM)
}
