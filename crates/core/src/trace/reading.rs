//! Recorded values, and how they are written as text.

use crate::base::named::Named;
use crate::kernel::is_device_address;
use crate::values::layout::{Layout, ListKind};
use crate::values::scalar::{Number, Scalar};

/// One scalar that was recorded in one lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// If the value is not defined, this is whatever the engine happened to give.
    pub number: Number,
    /// Whether the kernel may rely on the value.
    pub defined: bool,
}

/// The base in which numbers are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Base {
    #[default]
    Decimal,
    Hexadecimal,
    Binary,
}

impl Named for Base {
    const NAMES: &[(Self, &str)] = &[(Self::Decimal, "dec"), (Self::Hexadecimal, "hex"), (Self::Binary, "bin")];
}

impl Reading {
    /// The value as text, or `?` if it is undefined. In hexadecimal and binary, a number shows its bits.
    /// An address is never decimal, so that its buffer can be told from its offset.
    pub fn text(self, base: Base) -> String {
        if !self.defined {
            return "?".into();
        }
        if self.number.scalar == Scalar::BOOL {
            return self.number.to_string();
        }
        match base {
            Base::Decimal if !is_device_address(self.number) => self.number.to_string(),
            Base::Decimal | Base::Hexadecimal => format!("0x{:X}", self.number.bits),
            Base::Binary => format!("{:b}", self.number.bits),
        }
    }
}

/// Writes a whole value from its scalars, which are in declaration order: `3`, `(1, 2)` or `{key: 1, value: 2}`.
pub fn format_value(layout: &Layout, readings: &[Reading], base: Base) -> String {
    let mut texts = readings.iter().map(|reading| reading.text(base));
    layout.nest(&mut |_| texts.next().unwrap_or_default(), &format_composite)
}

/// Puts a struct's members in braces, a vector's in parentheses, and those of an array or a matrix in brackets.
fn format_composite(layout: &Layout, members: Vec<String>) -> String {
    match layout {
        Layout::Struct { fields, .. } => {
            let named: Vec<String> =
                fields.iter().zip(members).map(|(field, member)| format!("{}: {member}", field.name)).collect();
            format!("{{{}}}", named.join(", "))
        }
        Layout::List(list) if list.kind == ListKind::Vector => format!("({})", members.join(", ")),
        _ => format!("[{}]", members.join(", ")),
    }
}
