//! Prints JSON as people write scenarios, with small lists and objects on one line.

use serde_json::{Value, json};

/// The spaces for each level of nesting.
const INDENT_STEP: usize = 2;

/// A list or an object is broken into lines if it would be wider than this with its indentation.
const MAX_WIDTH: usize = 90;

/// Prints a value that starts on a line which is indented by `indent` spaces. For a whole file that is 0.
///
/// A list of numbers always stays on one line. The two outer levels of a file are otherwise always broken, so that
/// each buffer and each pass has a line of its own.
pub fn pretty(value: &Value, indent: usize) -> String {
    let inner_indent = indent + INDENT_STEP;
    match value {
        Value::Array(items) => {
            let parts: Vec<String> = items.iter().map(|item| pretty(item, inner_indent)).collect();
            let line = format!("[{}]", parts.join(", "));
            let is_flat = items.iter().all(|item| !item.is_array() && !item.is_object());
            if is_flat || fits(&line, indent) { line } else { format!("[{}]", one_to_a_line(&parts, indent)) }
        }
        Value::Object(properties) => {
            let mut parts = Vec::new();
            for (key, value) in properties {
                parts.push(format!("{}: {}", json!(key), pretty(value, inner_indent)));
            }
            let line = format!("{{ {} }}", parts.join(", "));
            if parts.is_empty() || fits(&line, indent) {
                line
            } else {
                format!("{{{}}}", one_to_a_line(&parts, indent))
            }
        }
        scalar => scalar.to_string(),
    }
}

fn fits(line: &str, indent: usize) -> bool {
    indent > INDENT_STEP && indent + line.len() <= MAX_WIDTH && !line.contains('\n')
}

/// What goes between the brackets of a list or an object that is broken into lines.
fn one_to_a_line(parts: &[String], indent: usize) -> String {
    let margin = " ".repeat(indent);
    let inner_margin = " ".repeat(indent + INDENT_STEP);
    let separator = format!(",\n{inner_margin}");
    format!("\n{inner_margin}{}\n{margin}", parts.join(&separator))
}
