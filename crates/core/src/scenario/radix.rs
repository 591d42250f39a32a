//! Where the Radix view looks.

use std::sync::Arc;

use super::bind::Binder;
use super::json::Node;
use super::{ResourceId, data};
use crate::base::error::Result;
use crate::kernel::{Kernel, Space};
use crate::values::layout::Layout;
use crate::values::scalar::{Scalar, ScalarKind};

#[derive(Clone, Debug)]
pub struct Radix {
    pub keys: Vec<ResourceId>,
    /// The key's byte offset in an element.
    pub key_offset: u32,
    pub key: Scalar,
    pub bits: u32,
    pub shift: Shift,
    /// The names of buffers or shared arrays.
    pub counts: Option<String>,
    pub offsets: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum Shift {
    Fixed(u32),
    Field { buffer: ResourceId, offset: u32, scalar: Scalar },
}

fn integer(node: &Node, layout: &Layout, what: &str) -> Result<Scalar> {
    match layout.unwrapped() {
        Layout::Scalar(scalar) if scalar.kind != ScalarKind::Float => Ok(*scalar),
        _ => Err(node.error(format!("{what} must be an integer, not `{layout}`"))),
    }
}

pub fn read(node: &Node, binder: &Binder, kernels: &[Arc<Kernel>]) -> Result<Radix> {
    let names = node.required("keys")?;
    let keys: Vec<ResourceId> =
        names.items().iter().map(|name| binder.find(name, name.text()?)).collect::<Result<_>>()?;
    let array = keys.first().and_then(|&buffer| binder.buffers[buffer].layout.array());
    let (_, array) = array.ok_or_else(|| names.error("`keys` must name an array"))?;
    let field = node.get("field");
    let (key_offset, layout) = data::follow(field.unwrap_or(node), &array.element, field.map_or(Ok(""), Node::text)?)?;
    let key =
        integer(field.unwrap_or(names), layout, "a key").map_err(|error| error.help("name the key's \"field\""))?;
    let bits = node.get("bits").map_or(Ok(4), Node::u32)?;
    let shift = match node.get("shift") {
        Some(path) if path.u32().is_err() && path.text().is_ok() => {
            let (buffer, offset, layout) = binder.follow(path)?;
            Shift::Field { buffer, offset, scalar: integer(path, layout, "the shift")? }
        }
        number => Shift::Fixed(number.map_or(Ok(0), Node::u32)?),
    };
    if matches!(shift, Shift::Fixed(shift) if shift >= key.bits.into()) {
        return Err(node.required("shift")?.error(format!("the shift is past the {} bits of a key", key.bits)));
    }
    let memory = |name: &Node| {
        let mut variables = kernels.iter().flat_map(|kernel| &kernel.debug_info.variables);
        match variables.find(|variable| variable.space == Space::Shared && variable.name == name.key()) {
            Some(shared) => Ok(shared.name.clone()),
            None => binder.find(name, name.text()?).map(|buffer| binder.buffers[buffer].name.clone()),
        }
    };
    let (counts, offsets) = (node.get("counts").map(memory).transpose()?, node.get("offsets").map(memory).transpose()?);
    Ok(Radix { keys, key_offset, key, bits, shift, counts, offsets })
}
