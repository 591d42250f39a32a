//! Lays one of a scenario's `cases` over its own inputs.

use crate::base::error::{Error, Result, counted};
use crate::scenario::json::{JsonNode, Property};

/// The title of each case. It is empty for one that has none.
pub fn titles(root: &JsonNode) -> Vec<String> {
    let title = |case: &JsonNode| case.get("title").map(JsonNode::text_or_empty).unwrap_or_default().into();
    root.items_of("cases").iter().map(title).collect()
}

/// The scenario as it is in a case. They are counted from 1.
pub fn apply(root: &JsonNode, number: u32) -> Result<JsonNode> {
    let cases = root.items_of("cases");
    let Some(case) = (number as usize).checked_sub(1).and_then(|index| cases.get(index)) else {
        return Err(missing(number, cases.len()).about(root.file_name()));
    };

    let mut replacements = Vec::new();
    for Property { key, value } in case.properties()? {
        let value = match (key.text_or_empty(), root.get(key.text_or_empty())) {
            ("title", _) => continue,
            ("buffers" | "constants", Some(own)) => own.with_properties(value.properties()?),
            _ => value.clone(),
        };
        replacements.push(Property { key: key.clone(), value });
    }
    // What the scenario expects is for its own inputs.
    Ok(root.with_only_keys(|key| key != "expect" && key != "printout").with_properties(&replacements))
}

pub fn missing(number: u32, count: usize) -> Error {
    Error::new(format!("there is no case {number}: the file has {}, counted from 1", counted(count, "case")))
}
