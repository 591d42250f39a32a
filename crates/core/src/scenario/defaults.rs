//! What a buffer holds when the user gives it nothing.

use serde_json::{Value, json};

use super::json::Node;
use crate::base::error::Result;
use crate::files::SourceFile;
use crate::kernel::Variable;
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

/// A uniform above this size is a table, and not a set of parameters.
const UNIFORM_BYTES: u64 = 1 << 16;

pub struct Default {
    /// As a scenario would write it.
    pub json: Value,
    pub about: String,
}

impl Default {
    pub fn entry(&self) -> Result<Node> {
        Node::parse(SourceFile { name: String::new(), text: self.json.to_string() })
    }
}

/// An integer among the uniforms is most often a count of items.
fn uniform(scalar: Scalar, threads: u32) -> Value {
    match scalar.kind {
        ScalarKind::Float | ScalarKind::Bool => json!(1),
        _ => json!(i128::from(threads).min(scalar.range().1) as u32),
    }
}

/// `threads` is the number in the whole dispatch.
pub fn choose(variable: &Variable, threads: u32) -> Default {
    let (usage, layout) = (variable.usage, &variable.layout);
    if usage.uniform && layout.size() <= UNIFORM_BYTES {
        let data = layout.nest(&mut |scalar| uniform(scalar, threads), &Layout::json_group);
        return Default {
            json: json!({ "data": data }),
            about: format!("the number of threads, {threads}, in every integer, and 1 in every float"),
        };
    }
    let count = layout.tail().map(|_| threads);
    let scalars = layout.scalar_count(threads);
    let overflows = layout.holds(&|scalar| scalar.range().1 / 32 < scalars.into() && scalar.bits < 32);
    let (mut json, values) = match (usage.read && !usage.atomic, overflows) {
        (false, _) => (json!({ "fill": 0 }), "zeros"),
        (true, false) => (json!({ "iota": 1 }), "1, 2, 3, …"),
        (true, true) => (json!({ "fill": 1 }), "ones"),
    };
    let mut about = values.to_owned();
    if let Some(count) = count {
        json["count"] = json!(count);
        about += &format!(" in {}, one for each thread", crate::base::error::counted(count, "element"));
    }
    Default { json, about }
}
