//! Respells the casts between a word and two `f16`.
//!
//! naga's `bitcast` keeps the number of components, whatever type is asked for. The packing functions convert between
//! `f16` and `f32`, which is exact for every number, so they give the same bits:
//!
//! ```text
//! bitcast<vec2<f16>>(word)     vec2<f16>(unpack2x16float(bitcast<u32>(word)))
//! bitcast<u32>(vec2h(a, b))    bitcast<u32>(pack2x16float(vec2<f32>(vec2h(a, b))))
//! ```

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::files::syntax::Token;

use super::mapped::{Edit, MappedText};
use super::scan::{after_group, list_items, span_of, text_at};

const PAIRS: [&str; 2] = ["vec2<f16>", "vec2h"];
const QUADRUPLES: [&str; 2] = ["vec4<f16>", "vec4h"];
const WORDS: [&str; 3] = ["u32", "i32", "f32"];

pub fn translate(source: &MappedText) -> Result<MappedText> {
    let tokens = source.tokens();
    let mut edits = Vec::new();
    for (index, cast) in tokens.iter().enumerate() {
        if cast.text != "bitcast" || text_at(&tokens, index + 1) != "<" {
            continue;
        }
        let open = after_group(&tokens, index + 1);
        let [target] = list_items(&tokens, index + 1)[..] else { continue };
        let [operand @ [_, ..]] = list_items(&tokens, open)[..] else { continue };
        let target = spelling(target);
        let span = span_of(operand);
        if PAIRS.contains(&&*target) && !constructs_pair(operand) {
            edits.push(Edit::new(cast.span.start..span.start, "vec2<f16>(unpack2x16float(bitcast<u32>("));
        } else if WORDS.contains(&&*target) && constructs_pair(operand) {
            edits.push(Edit::new(span.start..span.start, "pack2x16float(vec2<f32>("));
        } else if QUADRUPLES.contains(&&*target) {
            let error = Error::of_kind(ErrorKind::Unsupported, "`bitcast` to four `f16` is not supported");
            return Err(source.place(error, &cast.span).help("cast each word to a `vec2<f16>`"));
        } else {
            continue;
        }
        edits.push(Edit::new(span.end..span.end, "))"));
    }
    Ok(source.edited(edits))
}

fn spelling(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text).collect()
}

/// Whether an expression is just a call of the constructor of two `f16`.
fn constructs_pair(expression: &[Token]) -> bool {
    let Some(open) = expression.iter().position(|token| token.text == "(") else { return false };
    PAIRS.contains(&&*spelling(&expression[..open])) && after_group(expression, open) == expression.len()
}
