//! Reads the value of a WGSL override or a specialization constant.
//!
//! A constant is either a plain value, or an object that offers choices:
//!
//! ```json
//! "constants": {
//!   "TILE": 64,
//!   "PADDING": { "value": "on", "choices": { "off": 0, "on": 1 } }
//! }
//! ```

use crate::base::error::Result;
use crate::scenario::json::JsonNode;
use crate::values::scalar::Scalar;

/// One of the values that a constant offers.
pub struct LabelledValue<'n> {
    pub label: &'n str,
    pub value: &'n str,
}

/// The choices of a constant. If they are a list and not an object, each value is its own label.
pub fn choices(constant: &JsonNode) -> Result<Vec<LabelledValue<'_>>> {
    let Some(node) = constant.get("choices") else { return Ok(Vec::new()) };
    let mut choices = Vec::new();
    if node.is_object() {
        for property in node.properties()? {
            choices.push(LabelledValue { label: property.name(), value: property.value.literal()? });
        }
    } else {
        for item in node.items() {
            let value = item.literal()?;
            choices.push(LabelledValue { label: value, value });
        }
    }
    Ok(choices)
}

/// The value of a constant, as text. Its `value` is a label or a number, and defaults to the first choice.
pub fn value(constant: &JsonNode) -> Result<&str> {
    if constant.is_scalar() {
        return constant.literal();
    }
    let choices = choices(constant)?;
    if !constant.has("value")
        && let Some(first) = choices.first()
    {
        return Ok(first.value);
    }

    let node = constant.required("value")?;
    let written = node.literal()?;
    if let Some(chosen) = choices.iter().find(|choice| choice.label == written) {
        return Ok(chosen.value);
    }
    if choices.is_empty() || Scalar::F64.parse(written).is_ok() {
        return Ok(written);
    }
    let labels = choices.iter().map(|choice| choice.label);
    Err(node.error(format!("there is no choice `{written}`")).suggest(written, labels))
}
