//! Reads lengths and counts of workgroups, which may be typed as expressions of the parameters, such as `m * k`.

use lanescope_core::base::error::{Error, Result, bail};
use lanescope_core::debugger::{Expression, Value};
use lanescope_core::scenario::edit::{Form, Member};
use lanescope_core::values::scalar::Scalar;

/// Works out one size. The scenario keeps only the result.
pub fn evaluate(typed: &str, form: &Form) -> Result<u32> {
    if typed.trim().is_empty() {
        bail!("this needs a number");
    }
    if let Ok(number) = Scalar::U32.parse(typed) {
        return Ok(number.bits as u32);
    }
    if typed.chars().all(|character| character.is_ascii_digit() || ", '".contains(character)) {
        bail!("this takes a whole number up to {}, with no mark between thousands", u32::MAX);
    }
    let expression: Expression = typed.parse().map_err(Error::new)?;
    let Some(value) = expression.constant(&|name| look_up(name, form)).map_err(Error::new)? else {
        bail!("`{}` has no value", typed.trim());
    };
    Ok(Scalar::U32.float(value.float()).map_err(Error::new)?.bits as u32)
}

/// Cuts text such as `4 4`, `[4, 4]`, `4x4` or `n / 16, n / 16` into its sizes.
pub fn split(typed: &str) -> Vec<String> {
    if typed.parse::<Expression>().is_ok() {
        return vec![typed.into()];
    }
    let typed = typed.trim();
    let in_parentheses = typed.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let list = in_parentheses.filter(|inner| !inner.contains('(')).unwrap_or(typed).trim_matches(['[', ']']);
    let pieces: Vec<&str> = if list.contains([',', ';', '×']) {
        list.split([',', ';', '×']).collect()
    } else if list.split('x').all(|piece| piece.trim().parse::<u32>().is_ok()) {
        list.split('x').collect()
    } else {
        list.split_whitespace().collect()
    };
    pieces.into_iter().map(|piece| piece.trim().into()).collect()
}

/// The value of a member of a struct, of a constant, or of `threads`, which counts those of the first dispatch.
fn look_up(name: &str, form: &Form) -> Result<Value, String> {
    let mut found = Vec::new();
    for entry in &form.buffers {
        for member in entry.members.iter().filter(|member| member.array().is_none()) {
            for (index, path) in scalar_paths(member).iter().enumerate() {
                let full_name = format!("{}{path}", entry.name);
                if full_name == name || path.strip_prefix('.') == Some(name) {
                    let given = member.values.iter().flatten().nth(index).filter(|text| !text.is_empty());
                    found.push((full_name, given.cloned().or_else(|| entry.filler()).unwrap_or_default()));
                }
            }
        }
    }
    match found.as_slice() {
        [] => look_up_outside_buffers(name, form),
        [(_, text)] => parse(text),
        [(first, _), (second, _), ..] => Err(format!("`{name}` could be `{first}` or `{second}`")),
    }
}

fn look_up_outside_buffers(name: &str, form: &Form) -> Result<Value, String> {
    if let Some(constant) = form.constants.iter().find(|constant| constant.name == name) {
        return match constant.declared.as_ref().and_then(|declared| declared.default) {
            Some(default) if constant.value.is_empty() => Ok(default.into()),
            _ if constant.value.is_empty() => Err(format!("give `{name}` a value first")),
            _ => parse(&constant.value),
        };
    }
    match form.passes.first().and_then(|pass| pass.threads()) {
        Some(threads) if name == "threads" => Ok(Value::Integer(threads.into_iter().map(i128::from).product())),
        _ => Err(format!("`{name}` is not a parameter, a constant or `threads`")),
    }
}

/// What selects each scalar of a member from its buffer: `.size.x` and `.size.y`.
fn scalar_paths(member: &Member) -> Vec<String> {
    let own_path: String = member.path.iter().map(|field| format!(".{field}")).collect();
    let layout = &member.layout;
    layout.fixed_scalars().iter().map(|placed| format!("{own_path}{}", layout.path_to(placed.offset))).collect()
}

fn parse(text: &str) -> Result<Value, String> {
    let value = Scalar::F64.parse(text)?.to_f64();
    Ok(if value.fract() == 0.0 { Value::Integer(value as i128) } else { Value::Float(value) })
}
