//! What a buffer holds when its scenario gives it nothing.
//!
//! Saved scenarios rely on these rules, so they never change. A bare shader starts from them, and then gets the better
//! inputs of a [`Guess`](crate::scenario::guess::Guess).

use serde_json::{Value, json};

use crate::base::error::{Result, counted};
use crate::files::SourceFile;
use crate::kernel::Variable;
use crate::scenario::json::{self, JsonNode};
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

/// A uniform above this size is taken for a table, and not for a set of parameters.
pub const MAX_PARAMETER_BYTES: u64 = 1 << 16;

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
    /// Tells the user what the buffer of this name holds.
    pub fn remark(&self, name: &str) -> String {
        format!("`{name}` was not given, so it holds {}", self.description)
    }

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

    let mut contents = Filling::usual(variable).contents(layout, threads);
    if layout.runtime_array().is_some() {
        contents.description += ", one for each thread";
    }
    contents
}

/// The numbers in a buffer of data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Filling {
    Zeros,
    /// Numbers that rise from this one. In a type that is too narrow for that, it is in every element.
    RisingFrom(u32),
}

impl Filling {
    pub fn usual(variable: &Variable) -> Self {
        let is_input = variable.usage.read && !variable.usage.atomic;
        if is_input { Self::RisingFrom(1) } else { Self::Zeros }
    }

    /// `runtime_len` is the length of the buffer's runtime array, if it has one.
    pub fn contents(self, layout: &Layout, runtime_len: u32) -> DefaultContents {
        let mut contents = match self {
            Self::RisingFrom(first) if !is_too_narrow_to_count(layout, runtime_len) => {
                let description = format!("{first}, {}, {}, …", first + 1, first + 2);
                DefaultContents { entry: json!({ "iota": first }), description }
            }
            Self::RisingFrom(1..) => DefaultContents { entry: json!({ "fill": 1 }), description: "ones".into() },
            _ => DefaultContents { entry: json!({ "fill": 0 }), description: "zeros".into() },
        };
        if layout.runtime_array().is_some() {
            contents.entry["count"] = runtime_len.into();
            contents.description += &format!(" in {}", counted(runtime_len, "element"));
        }
        contents
    }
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
