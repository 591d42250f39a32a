//! The small type language in which the keys of the format are described.

/// One key that an object may have.
pub struct Key {
    pub name: &'static str,
    pub form: Form,
    pub is_required: bool,
    /// The text that an editor shows for the key.
    pub description: &'static str,
}

impl Key {
    pub const fn optional(name: &'static str, form: Form, description: &'static str) -> Self {
        Self { name, form, is_required: false, description }
    }

    pub const fn required(name: &'static str, form: Form, description: &'static str) -> Self {
        Self { name, form, is_required: true, description }
    }
}

/// The values that a key takes.
#[derive(Clone, Copy)]
pub enum Form {
    /// Values for a buffer or a part of one. Only the shader can tell what form they must have.
    Data,
    /// Either such values, or an object with the keys of a buffer, such as `count` and `iota`.
    Contents,
    /// A number, a bool or text.
    Scalar,
    ScalarOrNull,
    /// `true` or `false`.
    Flag,
    Text,
    /// The path of a file or folder on this machine.
    Path,
    /// One of the names that the function lists.
    Choice(fn() -> Vec<&'static str>),
    /// The name of a view.
    View,
    /// A number, or text that holds one, such as `"0xFF"`.
    Number,
    /// A whole number from `min` to `max`, both included. It too may be written as text.
    Integer {
        min: u32,
        max: u32,
    },
    WaveSize,
    /// An object with no keys but these.
    Object(&'static [Key]),
    /// An object with the keys of several tables.
    Joined(&'static [&'static [Key]]),
    /// An object that describes a pass. It has a form of its own because passes nest, and a constant cannot refer to
    /// itself.
    Pass,
    /// An object whose keys the user chooses, and whose values all have one form.
    Map(&'static Form),
    /// A list. A list of one may be written as just its item.
    List(&'static Form),
    /// Such a list with at least one item.
    NonEmptyList {
        item: &'static Form,
        max_len: Option<usize>,
    },
    /// A value whose form depends on whether it is an object.
    Either {
        object: &'static Form,
        other: &'static Form,
    },
}
