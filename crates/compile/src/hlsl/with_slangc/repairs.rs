//! Rewrites HLSL that `slangc` refuses into Slang that means the same. No line or column moves.

use lanescope_core::files::syntax::{self, Dialect, Token};

use crate::slang::Input;

/// HLSL's other names for scalar types. Those of minimum precision have 32 bits, as they have under DXC.
const SCALAR_TYPES: [(&str, &str); 6] = [
    ("min16float", "float"),
    ("min10float", "float"),
    ("min16int", "int"),
    ("min12int", "int"),
    ("min16uint", "uint"),
    ("dword", "uint"),
];

/// The words that start the blocks of an effect file which tell the host how to draw.
const TECHNIQUE_WORDS: [&str; 3] = ["technique", "technique10", "technique11"];

/// The scalar types between whose vectors [`allow_truncation`] adds conversions.
const TRUNCATED_TYPES: [&str; 3] = ["uint", "int", "float"];

/// The cost of a truncation when Slang chooses among overloads. It is high, so that any exact fit comes first.
const TRUNCATION_COST: u32 = 850;

/// Lets a vector stand where a shorter one or a scalar is wanted. HLSL then takes its first components.
pub fn allow_truncation(input: &mut Input) {
    // Code in a file that does not exist has no steps.
    let mut text = String::from("\n#line 1 \"<truncation>\"\n");
    for target in TRUNCATED_TYPES {
        for (count, suffix) in [(1, ""), (2, "2"), (3, "3")] {
            text += &format!("extension {target}{suffix} {{\n");
            for source in TRUNCATED_TYPES {
                for longer in count + 1..=4 {
                    let body = format!("this = {target}{suffix}(longer.{});", &"xyz"[..count]);
                    text += &format!(
                        "__implicit_conversion({TRUNCATION_COST}) __init({source}{longer} longer) {{ {body} }}\n"
                    );
                }
            }
            text += "}\n";
        }
    }
    input.sources.main += &text;
}

/// Replaces the spellings that Slang lacks.
pub fn respell(input: &mut Input) {
    // In Slang the variable of a `for` ends with its loop, as in HLSL 2021. So two loops can declare the same one.
    input.extension = "slang";
    for text in input.sources.texts_mut() {
        *text = repaired(text);
    }
}

fn repaired(text: &str) -> String {
    let mut repaired = text.to_owned();
    // A replacement is never longer than what it replaces, and is padded to the same length.
    let mut replace = |token: &Token, new: &str| {
        repaired.replace_range(token.span.clone(), &format!("{new:width$}", width = token.span.len()));
    };

    let tokens = syntax::code(text, Dialect::C);
    let mut rest = tokens.as_slice();
    while let [token, after @ ..] = rest {
        rest = after;
        if token.text == "unsigned" {
            // `unsigned int2` is `uint2`, and `unsigned` alone is `uint`.
            match after.first().and_then(|next| Some((next, dimensions_after("int", next.text)?))) {
                Some((next, dimensions)) => {
                    replace(token, &format!("uint{dimensions}"));
                    replace(next, "");
                }
                None => replace(token, "uint"),
            }
        } else if let Some(length) = technique_length(token, after) {
            for token in [token].into_iter().chain(&after[..length]) {
                replace(token, "");
            }
            rest = &after[length..];
        }
        for (name, slang_name) in SCALAR_TYPES {
            if let Some(dimensions) = dimensions_after(name, token.text) {
                replace(token, &format!("{slang_name}{dimensions}"));
            }
        }
    }
    repaired
}

/// If `word` is a type of `scalar`, what follows that in its name: nothing, `3` or `3x4`.
fn dimensions_after<'w>(scalar: &str, word: &'w str) -> Option<&'w str> {
    let rest = word.strip_prefix(scalar)?;
    matches!(rest.as_bytes(), [] | [b'1'..=b'4'] | [b'1'..=b'4', b'x', b'1'..=b'4']).then_some(rest)
}

/// If `first` starts a technique, the number of tokens after it that belong to that.
fn technique_length(first: &Token, after: &[Token]) -> Option<usize> {
    if !TECHNIQUE_WORDS.contains(&first.text) || after.iter().take(2).all(|token| token.text != "{") {
        return None;
    }
    let mut depth = 0;
    for (index, token) in after.iter().enumerate() {
        match token.text {
            "{" => depth += 1,
            "}" if depth == 1 => return Some(index + 1),
            "}" => depth -= 1,
            _ => {}
        }
    }
    None
}
