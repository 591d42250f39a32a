//! The fields for a buffer's values: one for a scalar, a row for a vector, rows for a matrix, and a list for an array.

use egui::{Align, Layout, RichText, Ui, vec2};
use lanescope_core::base::error::{Result, bail, counted};
use lanescope_core::scenario::COMPONENT_NAMES;
use lanescope_core::scenario::edit::{self, Contents, Entry, Member, Section};
use lanescope_core::values::layout::{self, ListKind};

use super::buffer::edit_of;
use super::field::Field;
use crate::app::panels::Panels;

/// The part of a row that the name of a scalar takes.
const NAME_FRACTION: f32 = 0.6;

impl Panels<'_> {
    pub(super) fn members(&mut self, ui: &mut Ui, entry: &Entry) {
        for member in &entry.members {
            let name: String = member.path.iter().map(|field| format!(".{field}")).collect();
            let remark = self.faint_remark(self.member_remark(entry, member));
            let is_scalar = matches!(member.layout.unwrapped(), layout::Layout::Scalar(_));
            if is_scalar && !name.is_empty() {
                self.component_row(ui, entry, member, 0, |panels, ui| panels.name_column(ui, &name, remark));
                continue;
            }
            if !name.is_empty() {
                self.name_line(ui, &name, remark);
            }
            if member.array().is_some() {
                self.list_field(ui, entry, member);
                continue;
            }
            for row in 0..row_count(member) {
                self.component_row(ui, entry, member, row, |_, _| {});
            }
        }
    }

    /// The member's type, and a warning if a pass writes over what is typed here.
    fn member_remark(&self, entry: &Entry, member: &Member) -> String {
        let name = full_name(entry, member);
        if entry.section == Section::Buffers && self.app.form.writes.iter().any(|write| write.target == name) {
            return "per pass".into();
        }
        if row_count(member) > 1 { format!("{}, by columns", member.layout) } else { member.layout.to_string() }
    }

    /// A name in the left part of a row, before its field.
    pub(super) fn name_column(&self, ui: &mut Ui, name: &str, remark: RichText) {
        let size = vec2((ui.available_width() * NAME_FRACTION).floor(), ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(size.x);
            self.name_line(ui, name, remark);
        });
    }

    /// A field for a scalar, for each component of a vector, or for each component of one column of a matrix.
    fn component_row(
        &mut self,
        ui: &mut Ui,
        entry: &Entry,
        member: &Member,
        row: usize,
        lead: impl FnOnce(&mut Self, &mut Ui),
    ) {
        let scalars = member.layout.fixed_scalars();
        let mut values = member.values.clone().unwrap_or_default();
        values.resize(scalars.len(), String::new());
        let per_row = scalars.len() / row_count(member);
        let first = row * per_row;
        let is_vector = per_row > 1 && per_row == scalars.len();
        let hint = entry.filler().unwrap_or_else(|| "any".into());

        let mut fields = Vec::new();
        for index in first..first + per_row {
            let name =
                field_name(entry, "Value", &(full_name(entry, member) + &member.layout.path_to(scalars[index].offset)));
            let label = match COMPONENT_NAMES.get(index) {
                Some(component) if is_vector => component,
                _ => "",
            };
            fields.push(Field::new(name, &values[index]).label(label).hint(&hint));
        }
        self.fields_after(ui, lead, &fields, |typed| {
            let mut values = values.clone();
            spread(&mut values, first, typed, edit::words)?;
            Ok(edit_of(entry, entry.set_values(member, &values)?))
        });
    }

    /// Values that are not listed are shown faintly, and whatever is typed takes their place.
    fn list_field(&mut self, ui: &mut Ui, entry: &Entry, member: &Member) {
        let columns = member.columns();
        if !columns.is_empty() {
            ui.label(self.faint_remark(format_args!("each element: {}", columns.join(", "))));
        }
        let is_hidden = entry.contents == Contents::Values && member.values.is_none();
        let hint = if member.preview.is_empty() { "type or paste values" } else { &member.preview };
        let field = Field::new(field_name(entry, "Data", &full_name(entry, member)), &member.text).hint(hint).list();
        self.fields(ui, &[field], |typed| Ok(edit_of(entry, entry.set_values(member, &edit::words(&typed[0]))?)));
        if is_hidden {
            ui.label(self.caption("This list cannot be shown. Typing replaces it."));
        }
    }
}

/// A matrix has a row of fields for each of its columns, which is the order in which a scenario lists it.
fn row_count(member: &Member) -> usize {
    match member.layout.unwrapped() {
        layout::Layout::List(list) if list.kind == ListKind::Matrix => list.len.unwrap_or(1) as usize,
        _ => 1,
    }
}

fn full_name(entry: &Entry, member: &Member) -> String {
    member.path.iter().fold(entry.name.clone(), |name, field| format!("{name}.{field}"))
}

/// For example, "Seed of keys", or "Expected seed of keys".
pub(super) fn field_name(entry: &Entry, what: &str, of: &str) -> String {
    match entry.section {
        Section::Buffers => format!("{what} of {of}"),
        Section::Expect => format!("Expected {} of {of}", what.to_lowercase()),
    }
}

/// Puts the texts of a row of fields into `values`, from the index `first` on. Several values that were typed in one
/// field go on into those after it.
pub(super) fn spread(
    values: &mut [String],
    first: usize,
    typed: &[String],
    split: fn(&str) -> Vec<String>,
) -> Result<()> {
    for (index, text) in typed.iter().enumerate().rev() {
        let pieces = split(text);
        if values.len() == 1 && pieces.len() > 1 {
            bail!("this takes one number, with a point for decimals");
        }
        let rest = &mut values[first + index..];
        if pieces.len() > rest.len() {
            bail!("there is room for {} here, and these are {}", counted(rest.len(), "value"), pieces.len());
        }
        rest[0].clear();
        rest[..pieces.len()].clone_from_slice(&pieces);
    }
    Ok(())
}
