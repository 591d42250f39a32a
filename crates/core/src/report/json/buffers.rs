//! Serializes the output buffers of a run. They can be large, so each scalar is written as it is read.

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};

use crate::trace::Trace;
use crate::values::layout::{Layout, PlacedScalar};

/// An object with a list of scalars under the name of each buffer.
pub struct Buffers<'t> {
    pub trace: &'t Trace,
}

impl Serialize for Buffers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        for view in self.trace.views() {
            let scalars = Scalars { layout: view.layout, bytes: self.trace.output(view.buffer) };
            object.serialize_entry(view.name, &scalars)?;
        }
        object.end()
    }
}

/// The scalars of one buffer as a flat list, in declaration order.
struct Scalars<'t> {
    layout: &'t Layout,
    bytes: &'t [u8],
}

impl Serialize for Scalars<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        // The visit cannot be stopped, so after an error it does nothing.
        let mut written = Ok(());
        let elements = self.layout.runtime_array_len(self.bytes.len());
        self.layout.for_each_scalar(elements, &mut |PlacedScalar { offset, scalar }| {
            if written.is_ok() {
                written = list.serialize_element(&scalar.read(self.bytes, offset as usize).to_json());
            }
        });
        written?;
        list.end()
    }
}
