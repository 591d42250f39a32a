//! The errors that several parts of the reader report.

use std::fmt::Display;

use rspirv::spirv::Op;

use crate::base::error::{Error, ErrorKind};

/// The module is not valid SPIR-V.
pub(super) fn malformed(what: impl Display) -> Error {
    Error::new(format!("the SPIR-V is cut short or corrupt: {what}"))
}

/// An instruction lacks an operand, or has one of the wrong kind or type.
pub(super) fn wrong_operands(op: Op) -> Error {
    malformed(format_args!("Op{op:?} has the wrong operands"))
}

pub(super) fn unsupported_op(op: Op) -> Error {
    Error::of_kind(ErrorKind::Unsupported, format!("Op{op:?} is not supported"))
}

pub(super) fn unsupported_constant_op(op: Op) -> Error {
    Error::of_kind(ErrorKind::Unsupported, format!("Op{op:?} on specialization constants is not supported"))
}
