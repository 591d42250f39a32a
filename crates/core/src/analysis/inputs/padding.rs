//! Warns of a raw file that has data where the shader's layout has padding.
//!
//! A host that packs three floats to a point puts the second point at byte 12, and `array<vec3f>` looks for it at
//! byte 16. The first float of that point then lies in padding, where a correct file has zeros.

use super::declarations::Declarations;
use crate::analysis::findings::Description;
use crate::kernel::{Kernel, VariableId};
use crate::scenario::{RawFile, Scenario};
use crate::trace::Severity;
use crate::values::layout::{Layout, List, ListKind, PlacedScalar, join_path};

const WHY: &str = "The shader never reads padding, and a host normally leaves it zero. Data there most likely means that \
    the host and the shader disagree on the layout, so that the later values are read from the wrong places.";
const FIX: &str = "Pad the data on the host as the shader's layout does, or declare a type with no padding, such as an \
    array of scalars. If the bytes are meant to be ignored, declare a field for them.";

/// A variable that a pass binds to the buffer of a file.
#[derive(Clone, Copy)]
struct Declaration<'s> {
    kernel: &'s Kernel,
    variable: VariableId,
}

pub(super) fn check(scenario: &Scenario) -> Vec<Description> {
    if scenario.raw_files.is_empty() {
        return Vec::new();
    }
    let mut uses = vec![Vec::new(); scenario.resources.len()];
    for pass in &scenario.passes {
        for bound in &pass.resources {
            let kernel = &scenario.kernels[pass.kernel];
            uses[bound.resource.index()].push(Declaration { kernel, variable: bound.variable });
        }
    }
    scenario.raw_files.iter().filter_map(|file| check_file(scenario, file, &uses[file.resource.index()])).collect()
}

fn check_file(scenario: &Scenario, file: &RawFile, declarations: &[Declaration]) -> Option<Description> {
    let resource = &scenario.resources[file.resource];
    let contents = &scenario.contents[file.resource.index()];
    let mut len = file.len.min(contents.len());
    // The part of an element at the end of a file is no padding.
    if let Some(array) = resource.layout.runtime_array() {
        len -= len.saturating_sub(array.offset as usize) % array.list.stride as usize;
    }
    let bytes = &contents[..len];

    let mut layouts: Vec<&Layout> = vec![&resource.layout];
    for &Declaration { kernel, variable } in declarations {
        let bindings = kernel.bindings.iter().filter(|binding| binding.variables.contains(&variable));
        let unused = bindings.flat_map(|binding| &binding.unused);
        for variable in unused.chain([&kernel.debug_info.variables[variable]]) {
            if !layouts.contains(&&*variable.layout) {
                layouts.push(&variable.layout);
            }
        }
    }

    let stray = stray_bytes(bytes, &layouts)?;
    let first = stray.iter().position(|&byte| byte != 0)?;
    let &Declaration { kernel, variable } = declarations.first()?;
    let variable = &kernel.debug_info.variables[variable];
    let gap = Gap::at(&resource.name, &resource.layout, first as u32);
    let explanation = gap.explain(&resource.layout, bytes, &stray);
    let headline = format!("`{}` has data at byte {first}, which is padding: {explanation}", file.name);

    let label = format!("byte {first} is {:#04x}, and lies in the padding {}", bytes[first], gap.position);
    Some(Description {
        severity: Severity::Warning,
        subject: resource.name.clone(),
        headline,
        message: None,
        why: WHY.into(),
        fix: FIX.into(),
        witnesses: Declarations::of(kernel).of_global(&variable.name, &variable.aliases, &label),
    })
}

/// A copy of a file in which only the bytes that are padding in every layout are kept. The rest are zero.
///
/// It is `None` if a layout covers the whole file, which spares most files the copy.
fn stray_bytes(bytes: &[u8], layouts: &[&Layout]) -> Option<Vec<u8>> {
    let covers_all = |layout: &&Layout| data_bytes(layout, layout.runtime_array_len(bytes.len())) >= bytes.len() as u64;
    if layouts.iter().any(covers_all) {
        return None;
    }
    // What follows the end of every type is no padding: the host may know of more fields than the shader.
    let extent = |layout: &&Layout| match layout.runtime_array() {
        Some(_) => bytes.len(),
        None => padded_size(layout) as usize,
    };
    let mut stray = bytes[..layouts.iter().map(extent).max()?.min(bytes.len())].to_vec();
    for layout in layouts {
        layout.for_each_scalar(layout.runtime_array_len(bytes.len()), &mut |PlacedScalar { offset, scalar }| {
            for byte in stray.iter_mut().skip(offset as usize).take(scalar.bytes() as usize) {
                *byte = 0;
            }
        });
    }
    Some(stray)
}

/// The bytes of all scalars together.
fn data_bytes(layout: &Layout, runtime_len: u32) -> u64 {
    match layout {
        Layout::Scalar(scalar) => scalar.bytes().into(),
        Layout::List(list) => data_bytes(&list.element, 0) * u64::from(list.len.unwrap_or(runtime_len)),
        Layout::Struct { fields, .. } => fields.iter().map(|field| data_bytes(&field.layout, runtime_len)).sum(),
    }
}

/// The size of a type with the padding at its end.
fn padded_size(layout: &Layout) -> u64 {
    layout.size().next_multiple_of(base_alignment(layout))
}

/// The alignment that WGSL and std430 give a type, in which a vector of three is aligned as one of four.
fn base_alignment(layout: &Layout) -> u64 {
    match layout {
        Layout::Scalar(scalar) => scalar.bytes().into(),
        Layout::List(List { kind: ListKind::Vector, element, len, .. }) => {
            base_alignment(element) * u64::from(len.unwrap_or(1).next_power_of_two())
        }
        Layout::List(list) => base_alignment(&list.element),
        Layout::Struct { fields, .. } => fields.iter().map(|field| base_alignment(&field.layout)).fold(1, u64::max),
    }
}

/// The size and the alignment that a type has in C, where a vector is aligned as its components are.
struct Packed {
    size: u64,
    alignment: u64,
}

impl Packed {
    /// A runtime array counts as empty.
    fn of(layout: &Layout) -> Self {
        match layout {
            Layout::Scalar(scalar) => Self { size: scalar.bytes().into(), alignment: scalar.bytes().into() },
            Layout::List(list) => {
                let element = Self::of(&list.element);
                Self { size: element.size * u64::from(list.len.unwrap_or(0)), ..element }
            }
            Layout::Struct { fields, .. } => {
                let mut end: u64 = 0;
                let mut alignment = 1;
                for field in fields.iter().map(|field| Self::of(&field.layout)) {
                    end = end.next_multiple_of(field.alignment) + field.size;
                    alignment = alignment.max(field.alignment);
                }
                Self { size: end.next_multiple_of(alignment), alignment }
            }
        }
    }
}

/// Where in a buffer a byte of padding lies.
struct Gap<'l> {
    /// It completes the words "in the padding", as in "after `points[0].z`".
    position: String,
    /// Says where the next scalar is, if there is one: "`params.origin.x` is at byte 16".
    next: Option<String>,
    /// The outermost array or matrix around the byte whose elements have padding.
    list: Option<PaddedList<'l>>,
}

struct PaddedList<'l> {
    name: String,
    offset: u32,
    list: &'l List,
}

impl<'l> Gap<'l> {
    fn at(name: &str, layout: &'l Layout, byte: u32) -> Self {
        let mut before = None;
        let mut after: Option<u32> = None;
        // The elements up to the byte's own, and one more, hold both of its neighbours.
        layout.for_each_scalar(layout.runtime_array_len(byte as usize) + 2, &mut |PlacedScalar { offset, .. }| {
            if offset < byte {
                before = before.max(Some(offset));
            } else if after.is_none_or(|nearest| offset < nearest) {
                after = Some(offset);
            }
        });
        Self {
            position: match before {
                Some(offset) => format!("after `{}`", layout.scalar_name(name, offset)),
                None => "at the start".into(),
            },
            next: after.map(|offset| format!("`{}` is at byte {offset}", layout.scalar_name(name, offset))),
            list: before.and_then(|offset| padded_list(name, layout, offset, byte)),
        }
    }

    /// Gives the shader's stride, and the file's if that can be told. `stray` are the file's [`stray_bytes`].
    fn explain(&self, layout: &Layout, bytes: &[u8], stray: &[u8]) -> String {
        let packed_end = Packed::of(layout).size as usize;
        let ends_as_packed = layout.runtime_array().is_none() && bytes.iter().skip(packed_end).all(|&byte| byte == 0);
        let Some(PaddedList { name, offset, list }) = &self.list else {
            let place = self.next.clone().unwrap_or_else(|| format!("its last field ends at byte {}", layout.size()));
            return if ends_as_packed { format!("{place}, and the file seems to have no gaps") } else { place };
        };

        let (parts, stride, packed_stride) = match &*list.element {
            Layout::List(column) if list.kind == ListKind::Matrix && column.stride > list.stride => {
                ("rows", column.stride, list.stride * list.len.unwrap_or(0))
            }
            column if list.kind == ListKind::Matrix => ("columns", list.stride, Packed::of(column).size as u32),
            element => ("elements", list.stride, Packed::of(element).size as u32),
        };
        let mut text = format!("the {parts} of `{name}` are {stride} bytes apart");

        let mut elements = stray[(*offset as usize).min(stray.len())..].chunks_exact(stride as usize);
        let first = elements.next();
        let is_runtime_array = list.len.is_none();
        let divides = is_runtime_array && bytes.len().saturating_sub(packed_end).is_multiple_of(packed_stride as usize);
        if is_runtime_array && elements.len() > 0 && elements.all(|element| Some(element) == first) {
            text += ", and the file has the same bytes in the padding of each";
        } else if packed_stride < stride && (divides || ends_as_packed) {
            text += &format!(", and the file seems to have them {packed_stride} apart");
        }
        text
    }
}

/// Follows the way to the scalar at `scalar_offset`, as far as a list that has padding and that holds `byte`.
fn padded_list<'l>(name: &str, mut layout: &'l Layout, scalar_offset: u32, byte: u32) -> Option<PaddedList<'l>> {
    let mut path = String::new();
    let mut offset = 0;
    loop {
        if let Layout::List(list) = layout
            && list.kind != ListKind::Vector
        {
            let is_row_major = list.element.size() > u64::from(list.stride);
            let has_padding = is_row_major || data_bytes(&list.element, 0) < u64::from(list.stride);
            let end = list.len.map(|len| u64::from(offset) + padded_size(layout).max(u64::from(len * list.stride)));
            if has_padding && end.is_none_or(|end| u64::from(byte) < end) {
                return Some(PaddedList { name: join_path(name, &path), offset, list });
            }
        }
        let index = layout.member_index_at(scalar_offset - offset)?;
        let member = layout.member(index)?;
        path += &layout.member_name(index);
        offset += member.offset;
        layout = member.layout;
    }
}
