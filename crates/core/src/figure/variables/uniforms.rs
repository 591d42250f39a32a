//! The values that are the same in every thread of a pass: uniforms, push constants and constants.

use super::watches::shown_frame;
use crate::figure::scene::Scene;
use crate::trace::{Base, Reading, format_value};
use crate::values::layout::{Layout, List, ListKind, PlacedScalar};
use crate::values::scalar::Number;

/// Of an array, only this many elements are listed. A watch can read the others.
const MAX_ELEMENTS: u32 = 16;
/// Arrays of structs are listed only until a group has this many entries.
const MAX_ENTRIES: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// Uniforms and push constants.
    Uniforms,
    Constants,
}

/// A scalar, a vector, a matrix or an array of numbers, with its whole name: `params.size`.
#[derive(Clone)]
pub struct Entry<'t> {
    pub name: String,
    pub layout: &'t Layout,
    pub value: String,
}

impl Group {
    pub const ALL: [Self; 2] = [Self::Uniforms, Self::Constants];

    pub fn title(self) -> &'static str {
        match self {
            Self::Uniforms => "uniforms",
            Self::Constants => "constants",
        }
    }

    /// What stands for the group in [`ViewOptions::unfolded`](crate::figure::ViewOptions::unfolded). No variable can
    /// have this name.
    pub(super) fn fold_key(self) -> String {
        format!("all {}", self.title())
    }

    /// The group's values in the current pass, without those that are named in `hidden`.
    pub(super) fn entries<'t>(self, scene: &Scene<'t>, hidden: &[&str]) -> Vec<Entry<'t>> {
        let Scene { trace, step, options, .. } = *scene;
        let mut entries = Vec::new();
        let mut add = |name: &str, layout: &'t Layout, offset, read: &dyn Fn(PlacedScalar) -> Number| {
            if !hidden.contains(&name) {
                Lister { entries: &mut entries, read, base: options.base }.add(name.into(), layout, offset);
            }
        };
        match self {
            Self::Uniforms => {
                for global in &trace.scopes_of(step.wave_id).globals {
                    if step.debug_info.variables[global.variable].usage.uniform
                        && !global.is_open_block
                        && let Some(buffer) = trace.passes[step.wave.pass].resource(global.variable)
                    {
                        let bytes = trace.contents(buffer, step.wave.pass);
                        let read = |placed: PlacedScalar| placed.scalar.read(bytes, placed.offset as usize);
                        add(&global.name, &global.layout, global.offset, &read);
                    }
                }
            }
            Self::Constants => {
                let scopes = trace.scopes_of(step.wave_id);
                let frame = shown_frame(&step, options);
                for constant in &step.debug_info.constants {
                    if !scopes.hides_constant(step.debug_info, step.site_id, frame, &constant.name) {
                        add(&constant.name, &constant.layout, 0, &|placed| constant.number(placed));
                    }
                }
            }
        }
        entries
    }
}

/// Splits a value into entries.
struct Lister<'l, 't> {
    entries: &'l mut Vec<Entry<'t>>,
    read: &'l dyn Fn(PlacedScalar) -> Number,
    base: Base,
}

impl<'t> Lister<'_, 't> {
    fn add(&mut self, name: String, layout: &'t Layout, offset: u32) {
        let layout = layout.unwrapped();
        let count = layout.member_count();
        let value = match layout {
            Layout::Struct { .. } => {
                for index in 0..count {
                    self.add_member(&name, layout, offset, index);
                }
                return;
            }
            Layout::List(List { kind: ListKind::Array, element, .. })
                if element.unwrapped().as_components().is_some() =>
            {
                let members = layout.members().take(MAX_ELEMENTS as usize);
                let mut texts: Vec<String> =
                    members.map(|member| self.text(member.layout, offset.saturating_add(member.offset))).collect();
                if count > MAX_ELEMENTS {
                    texts.push(format!("and {} more", count - MAX_ELEMENTS));
                }
                format!("[{}]", texts.join(", "))
            }
            Layout::List(List { kind: ListKind::Array, .. }) => return self.add_elements(name, layout, offset),
            _ => self.text(layout, offset),
        };
        self.entries.push(Entry { name, layout, value });
    }

    /// Adds the first elements of an array of structs or arrays, and then says how many are left.
    fn add_elements(&mut self, name: String, array: &'t Layout, offset: u32) {
        let count = array.member_count();
        for index in 0..count {
            if index >= MAX_ELEMENTS || self.entries.len() >= MAX_ENTRIES {
                let value = format!("{} more", count - index);
                return self.entries.push(Entry { name: format!("{name}[{index}…]"), layout: array, value });
            }
            self.add_member(&name, array, offset, index);
        }
    }

    fn add_member(&mut self, name: &str, layout: &'t Layout, offset: u32, index: u32) {
        if let Some(member) = layout.member(index) {
            self.add(
                format!("{name}{}", layout.member_name(index)),
                member.layout,
                offset.saturating_add(member.offset),
            );
        }
    }

    fn text(&self, layout: &Layout, offset: u32) -> String {
        let mut readings = Vec::new();
        layout.for_each_fixed_scalar(&mut |placed| {
            let number = (self.read)(PlacedScalar { offset: offset.saturating_add(placed.offset), ..placed });
            readings.push(Reading { number, defined: true });
        });
        format_value(layout, &readings, self.base)
    }
}
