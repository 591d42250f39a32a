//! Lays JSON values over a type: flat scalars in declaration order, nested lists, or objects by field.

use std::iter::Peekable;
use std::slice::Iter;

use super::json::{Kind, Node};
use crate::base::error::{Error, Result, counted};
use crate::values::layout::{Field, Layout, ListKind};
use crate::values::scalar::Number;

/// Numbers with their byte offsets.
pub type Cells = Vec<(u32, Number)>;

#[derive(Default)]
pub struct Laid {
    pub cells: Cells,
    /// How many elements of an open-ended array were given.
    pub tail_len: u32,
    /// In place of cells: the start of the buffer, byte for byte.
    pub raw: Option<Vec<u8>>,
    /// What the user should know of how a data file was read.
    pub remarks: Vec<String>,
}

pub fn lay(node: &Node, layout: &Layout, offset: u32) -> Result<Laid> {
    let mut laid = Laid::default();
    laid.whole(node, layout, offset)?;
    Ok(laid)
}

type Items<'n> = Peekable<Iter<'n, Node>>;

impl Laid {
    /// `node` is all that is given for `layout`.
    fn whole(&mut self, node: &Node, layout: &Layout, offset: u32) -> Result<()> {
        let layout = layout.unwrapped();
        match (&node.kind, layout) {
            (Kind::Object(entries), Layout::Struct { fields, .. }) => {
                node.allow(fields.iter().map(|field| &field.name))?;
                let given =
                    |field: &crate::values::layout::Field| entries.iter().find(|(key, _)| key.key() == field.name);
                fields.iter().try_for_each(|field| {
                    given(field).map_or(Ok(()), |(_, value)| self.whole(value, &field.layout, offset + field.offset))
                })
            }
            (Kind::Object(_), Layout::List(list)) if list.kind == ListKind::Vector => {
                node.allow(&["x", "y", "z", "w"][..layout.parts().count()])?;
                let mut components = layout.parts().zip(["x", "y", "z", "w"]);
                components.try_for_each(|((start, part), name)| {
                    node.get(name).map_or(Ok(()), |value| self.whole(value, part, offset + start))
                })
            }
            (Kind::Object(_), _) => Err(node.error(format!("`{layout}` has no fields, so it takes a list of values"))),
            _ => {
                let mut items = node.items().iter().peekable();
                self.flat(&mut items, node, layout, offset, true)?;
                match items.next() {
                    Some(extra) => Err(extra.error(format!("there are more values than `{layout}` holds"))),
                    None => Ok(()),
                }
            }
        }
    }

    /// Takes what `layout` needs from `items`. An array may end early if it is `last`: nothing follows it in `owner`.
    fn flat(&mut self, items: &mut Items, owner: &Node, layout: &Layout, offset: u32, last: bool) -> Result<()> {
        match layout.unwrapped() {
            Layout::Scalar(scalar) => {
                let node = items.next().ok_or_else(|| owner.error(format!("a value of type `{scalar}` is missing")))?;
                self.cells.push((offset, node.number(*scalar)?));
            }
            // A block that holds just an array takes that array's elements.
            Layout::Struct { fields, .. }
                if fields.len() == 1
                    && last
                    && items.peek().is_some_and(|item| item.get(&fields[0].name).is_none()) =>
            {
                self.flat(items, owner, &fields[0].layout, offset + fields[0].offset, last)?;
            }
            Layout::List(list) if list.kind == ListKind::Array && (last || list.len.is_none()) => {
                let mut index = 0;
                while items.peek().is_some() && list.len.is_none_or(|len| index < len) {
                    let start = index
                        .checked_mul(list.stride)
                        .and_then(|start| start.checked_add(offset))
                        .filter(|start| *start < 1 << 31);
                    self.part(
                        items,
                        owner,
                        &list.element,
                        start.ok_or_else(|| owner.error("this is larger than the limit of 2 GiB"))?,
                        false,
                    )?;
                    index += 1;
                }
                self.tail_len = if list.len.is_none() { index } else { self.tail_len };
            }
            layout => {
                let (count, before) = (layout.parts().count(), self.cells.len());
                for (index, (start, part)) in layout.parts().enumerate() {
                    if items.peek().is_none() && part.tail().is_none() {
                        let (given, needed) = (self.cells.len() - before, layout.leaves(0).len());
                        let error = owner.error(format!(
                            "the last `{layout}` is cut short: it has {given} of its {}",
                            counted(needed, "value")
                        ));
                        return Err(error.help("complete it, or give it as an object, whose missing fields are zero"));
                    }
                    self.part(items, owner, part, offset + start, last && index + 1 == count)?;
                }
            }
        }
        Ok(())
    }

    /// A list or an object stands for one whole part; scalars run on from part to part.
    fn part(&mut self, items: &mut Items, owner: &Node, layout: &Layout, offset: u32, last: bool) -> Result<()> {
        let is_array = matches!(layout.unwrapped(), Layout::List(list) if list.kind == ListKind::Array);
        match items.next_if(|item| matches!(item.kind, Kind::List(_)) || !item.is_scalar() && !is_array) {
            Some(row) if matches!((layout, &row.kind), (Layout::Scalar(_), Kind::List(cells)) if cells.len() != 1) => {
                Err(row
                    .error(format!("expected one `{layout}`, found a list"))
                    .help("write the values as one flat list"))
            }
            Some(node) => self.whole(node, layout, offset),
            None => self.flat(items, owner, layout, offset, last),
        }
    }
}

/// The part of `layout` that a path such as `.params.shift` or `[3]` leads to, and its byte offset.
pub fn follow<'s>(node: &Node, mut layout: &'s Layout, path: &str) -> Result<(u32, &'s Layout)> {
    let mut offset = 0u32;
    for name in path.split(['.', '[', ']']).filter(|name| !name.is_empty()) {
        let outer = layout.unwrapped();
        let names: Vec<String> =
            (0..outer.parts().take(64).count() as u32).map(|index| outer.part_name(index).replace('.', "")).collect();
        let index = match outer {
            Layout::List(_) if name.parse::<u32>().is_ok() => name.parse().ok(),
            Layout::Struct { fields, .. } => {
                fields.iter().position(|field| field.name == name).map(|index| index as u32)
            }
            _ => names.iter().position(|known| known == name).map(|index| index as u32),
        };
        let missing = || {
            node.error(format!("`{outer}` has no part `{name}`"))
                .suggest(name, names.iter().filter(|known| !known.starts_with('[')))
        };
        let (start, part) = index.and_then(|index| outer.part(index)).ok_or_else(missing)?;
        (offset, layout) = (offset.saturating_add(start), part);
        if offset >= 1 << 31 {
            return Err(node.error("this is past the limit of 2 GiB for one buffer"));
        }
    }
    Ok((offset, layout))
}

/// What a buffer is an array of, or else its whole type.
pub fn element(layout: &Layout) -> &Layout {
    layout.array().map_or(layout.unwrapped(), |(_, list)| &list.element)
}

/// Values are read in row order, whatever the `sides` of their table. That deserves a remark where a row is neither
/// one element of the buffer nor one vector in it, since the table may be the wrong way round.
pub fn remark_on_shape(sides: &[u64], layout: &Layout) -> Option<String> {
    let long_sides: Vec<u64> = sides.iter().copied().filter(|side| *side != 1).collect();
    let [_, .., row] = long_sides[..] else { return None };
    let element = element(layout);
    let each = element.scalar_count(0);
    if each <= 1 {
        return None;
    }
    let mut part = element;
    while part.scalar_count(0) != row {
        let Layout::List(list) = part.unwrapped() else {
            let sides = sides.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
            return Some(format!(
                "its shape is ({sides}), and a `{element}` has {each} values; they are read row by row, {each} at a time"
            ));
        };
        part = &list.element;
    }
    None
}

/// Columns that do not name every field are taken in order. None may then land in a field other than the one it names.
pub fn check_order<'n>(names: impl Iterator<Item = &'n str>, fields: &[Field]) -> Result<()> {
    let names: Vec<&str> = names.collect();
    let has = |field: &Field, name: &str| field.name.eq_ignore_ascii_case(name);
    let misplaced =
        |(nth, name): (usize, &&str)| fields.iter().position(|field| has(field, name)).is_some_and(|own| own != nth);
    match fields.iter().find(|field| !names.iter().any(|name| has(field, name))) {
        Some(missing) if names.iter().enumerate().any(misplaced) => Err(Error::new(format!(
            "there is no column `{}`, and the others are not in the struct's order",
            missing.name
        ))
        .help(format!("rename one of `{}`", names.join("`, `")))),
        _ => Ok(()),
    }
}
