//! Turns the subgroup matrices of browsers into naga's cooperative matrices.
//!
//! ```text
//! subgroup_matrix_left<f16, 8, 8>                    coop_mat8x8<f16, A>
//! subgroupMatrixLoad<M>(p, offset, false, stride)    coopLoadT<M>(&(*p)[offset], stride)
//! subgroupMatrixStore(p, offset, m, true, stride)    coopStore(m, &(*p)[offset], stride)
//! subgroupMatrixMultiplyAccumulate(a, b, c)          coopMultiplyAdd(a, b, c)
//! ```

use lanescope_core::base::error::{Error, ErrorKind, Result};
use lanescope_core::files::syntax::{Token, TokenKind};

use super::condition;
use super::mapped::{Edit, MappedText};
use super::modules::names;
use super::scan::{self, after_group, list_items, span_of, text_at};

/// Each type of the browsers, with the role that naga gives it.
const ROLES: [(&str, &str); 3] =
    [("subgroup_matrix_left", "A"), ("subgroup_matrix_right", "B"), ("subgroup_matrix_result", "C")];
const LOAD: &str = "subgroupMatrixLoad";
const STORE: &str = "subgroupMatrixStore";
/// Under this rule naga refuses a matrix operation in any loop that has a variable, which browsers allow.
const UNIFORMITY_RULE: &str = "derivative_uniformity";
/// naga has no counterpart of these.
const UNSUPPORTED: [&str; 4] = [
    "subgroupMatrixMultiply",
    "subgroupMatrixScalarAdd",
    "subgroupMatrixScalarSubtract",
    "subgroupMatrixScalarMultiply",
];
/// naga's matrices are square, with one of these sizes.
const SIZES: [i64; 2] = [8, 16];
/// The most constants that are looked up to work out one size.
const MAX_LOOKUPS: u32 = 16;

/// How the names start that are given to the operands of a store. They are not the author's, so they get no steps.
pub const OPERAND: &str = "lanescope_operand";

pub fn translate(mut source: MappedText) -> Result<MappedText> {
    if source.tokens().iter().any(|token| role_of(token.text).is_some()) {
        source = translate_stores(&translate_loads(&translate_names(&source)?)?)?;
    }
    Ok(name_operands_of_stores(&source))
}

fn role_of(type_name: &str) -> Option<&'static str> {
    ROLES.iter().find(|(name, _)| *name == type_name).map(|(_, role)| *role)
}

fn unsupported(source: &MappedText, token: &Token, message: String) -> Error {
    source.place(Error::of_kind(ErrorKind::Unsupported, message), &token.span)
}

fn translate_names(source: &MappedText) -> Result<MappedText> {
    let tokens = source.tokens();
    let mut edits = Vec::new();
    if tokens.iter().all(|token| token.text != UNIFORMITY_RULE) {
        edits.push(Edit::new(0..0, format!("diagnostic(off, {UNIFORMITY_RULE});")));
    }
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        index += 1;
        if let Some(role) = role_of(token.text) {
            let list = if text_at(&tokens, index) == "<" { list_items(&tokens, index) } else { Vec::new() };
            let [component @ [_, ..], columns, rows] = list[..] else {
                let error = Error::new(format!("`{}` needs a component type and two sizes", token.text));
                return Err(source.place(error, &token.span));
            };
            let size = square_size(source, &tokens, columns, rows).map_err(|error| source.place(error, &token.span))?;
            index = after_group(&tokens, index);
            edits.push(Edit::new(token.span.clone(), format!("coop_mat{size}x{size}")));
            edits.push(Edit::new(span_of(component).end..tokens[index - 1].span.start, format!(", {role}")));
        } else if token.text == "subgroupMatrixMultiplyAccumulate" {
            edits.push(Edit::new(token.span.clone(), "coopMultiplyAdd"));
        } else if UNSUPPORTED.contains(&token.text) {
            return Err(unsupported(source, token, format!("`{}` is not supported", token.text)));
        } else if ROLES.iter().any(|(_, role)| *role == token.text) {
            // The author's own `A` would hide the role of that name.
            edits.push(Edit::new(token.span.clone(), names::mangle(token.text, 0)));
        }
    }
    Ok(source.edited(edits))
}

fn square_size(source: &MappedText, tokens: &[Token], columns: &[Token], rows: &[Token]) -> Result<i64> {
    let mut sizes = Vec::new();
    for expression in [columns, rows] {
        let mut lookups_left = MAX_LOOKUPS;
        let Some(size) = constant_value(tokens, expression, &mut lookups_left) else {
            let written = &source.text[span_of(expression)];
            let error = Error::new(format!("cannot work out `{written}`, the size of this matrix"));
            return Err(error.help("use a number or a `const`"));
        };
        sizes.push(size);
    }
    if sizes[0] != sizes[1] || !SIZES.contains(&sizes[0]) {
        let message = format!("subgroup matrices of {} by {} are not supported", sizes[0], sizes[1]);
        return Err(Error::of_kind(ErrorKind::Unsupported, message).help("naga has only 8 by 8 and 16 by 16"));
    }
    Ok(sizes[0])
}

/// The value of integer arithmetic on numbers and on constants that are declared once.
fn constant_value(tokens: &[Token], expression: &[Token], lookups_left: &mut u32) -> Option<i64> {
    let mut text = String::new();
    for token in expression {
        if token.kind != TokenKind::Word {
            text += token.text;
            continue;
        }
        *lookups_left = lookups_left.checked_sub(1)?;
        let declares = |index: &usize| tokens[*index].text == "const" && text_at(tokens, index + 1) == token.text;
        let [declaration] = (0..tokens.len()).filter(declares).collect::<Vec<_>>()[..] else { return None };
        let value = tokens.get(scan::find(tokens, declaration, "=") + 1..scan::find(tokens, declaration, ";"))?;
        text += &format!("({})", constant_value(tokens, value, lookups_left)?);
    }
    condition::evaluate(&text).ok()
}

/// The end of the name of naga's function, which is `T` for rows.
fn layout_suffix(source: &MappedText, call: &Token, column_major: &[Token]) -> Result<&'static str> {
    match column_major {
        [Token { text: "true", .. }] => Ok(""),
        [Token { text: "false", .. }] => Ok("T"),
        _ => Err(unsupported(
            source,
            call,
            format!("`{}` is supported only with `true` or `false` as its layout", call.text),
        )),
    }
}

fn wrong_arguments(source: &MappedText, call: &Token, wanted: &str) -> Error {
    unsupported(source, call, format!("`{}` is supported only with the arguments {wanted}", call.text))
}

/// The arguments of the call whose `(` should be at `open`. There are none if one of them is empty.
fn arguments<'a, 't>(tokens: &'a [Token<'t>], open: usize) -> Vec<&'a [Token<'t>]> {
    let items = list_items(tokens, open);
    if text_at(tokens, open) == "(" && items.iter().all(|item| !item.is_empty()) { items } else { Vec::new() }
}

fn translate_loads(source: &MappedText) -> Result<MappedText> {
    let tokens = source.tokens();
    let mut edits = Vec::new();
    for (index, call) in tokens.iter().enumerate().filter(|(_, token)| token.text == LOAD) {
        let [pointer, offset, column_major, stride] = arguments(&tokens, after_group(&tokens, index + 1))[..] else {
            return Err(wrong_arguments(source, call, "(pointer, offset, column_major, stride)"));
        };
        let [pointer, offset, stride] = [pointer, offset, stride].map(span_of);
        edits.push(Edit::new(call.span.clone(), format!("coopLoad{}", layout_suffix(source, call, column_major)?)));
        edits.push(Edit::new(pointer.start..pointer.start, "&(*"));
        edits.push(Edit::new(pointer.end..offset.start, ")["));
        edits.push(Edit::new(offset.end..stride.start, "], u32("));
        edits.push(Edit::new(stride.end..stride.end, ")"));
    }
    Ok(source.edited(edits))
}

fn translate_stores(source: &MappedText) -> Result<MappedText> {
    let tokens = source.tokens();
    let mut result = MappedText::empty(&source.name);
    let mut copied = 0;
    for (index, call) in tokens.iter().enumerate() {
        if call.text != STORE || call.span.start < copied {
            continue;
        }
        let [pointer, offset, matrix, column_major, stride] = arguments(&tokens, index + 1)[..] else {
            return Err(wrong_arguments(source, call, "(pointer, offset, matrix, column_major, stride)"));
        };
        let name = format!("coopStore{}(", layout_suffix(source, call, column_major)?);
        result.copy(source, copied..call.span.start);
        for (before, argument) in [(name.as_str(), matrix), (", &(*", pointer), (")[", offset), ("], u32(", stride)] {
            result.write(before, source.origin(&call.span));
            result.copy(source, span_of(argument));
        }
        result.write(")", source.origin(&call.span));
        copied = span_of(stride).end;
    }
    result.copy(source, copied..source.text.len());
    Ok(result)
}

/// Turns `coopStore(a, b)` into `{ let x = a; let y = b; coopStore(x, y); }`. naga puts the store before the code that
/// computes its operands, and then panics on any but the simplest.
fn name_operands_of_stores(source: &MappedText) -> MappedText {
    let tokens = source.tokens();
    let mut edits = Vec::new();
    let mut index = 0;
    while let Some(call) = tokens.get(index) {
        let starts_statement = index > 0 && ["{", "}", ";"].contains(&tokens[index - 1].text);
        index += 1;
        if !starts_statement || !["coopStore", "coopStoreT"].contains(&call.text) {
            continue;
        }
        let operands = arguments(&tokens, index);
        index = after_group(&tokens, index);
        if operands.is_empty() || text_at(&tokens, index) != ";" {
            continue;
        }
        let mut names = Vec::new();
        let mut end_of_previous = call.span.start;
        for operand in operands.into_iter().map(span_of) {
            let before = if names.is_empty() { "{" } else { ";" };
            let name = format!("{OPERAND}{}", names.len());
            edits.push(Edit::new(end_of_previous..operand.start, format!("{before} let {name} = ")));
            names.push(name);
            end_of_previous = operand.end;
        }
        let store = format!("; {}({}); }}", call.text, names.join(", "));
        edits.push(Edit::new(end_of_previous..tokens[index].span.end, store));
    }
    source.edited(edits)
}
