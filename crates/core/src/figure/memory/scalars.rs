//! Numbers the scalars of a buffer or a shared variable, without listing them all. There can be millions.

use crate::figure::arrays::MainArray;
use crate::trace::RegionInfo;
use crate::values::layout::PlacedScalar;

/// The scalars of a region, in declaration order.
///
/// For `struct { count: u32, pairs: array<vec2u> }`, scalar 0 is `count`, which is the header. Scalars 1 and 2 are
/// `pairs[0].x` and `pairs[0].y`, scalar 3 is `pairs[1].x`, and so on.
pub struct Scalars<'t> {
    /// The scalars before the main array, or all of them if there is no such array.
    header: Vec<PlacedScalar>,
    array: Option<MainArray<'t>>,
    /// The scalars of one element of the array, with offsets from the start of the element.
    element: Vec<PlacedScalar>,
}

impl<'t> Scalars<'t> {
    pub fn new(region: &RegionInfo<'t>) -> Self {
        let Some(array) = MainArray::of(region) else {
            return Self { header: region.layout.fixed_scalars(), array: None, element: Vec::new() };
        };
        // Only a runtime array has fields before it. An array of a fixed length is the main array only if it is alone.
        let header = if region.layout.runtime_array().is_some() { region.layout.fixed_scalars() } else { Vec::new() };
        Self { header, array: Some(array), element: array.element.fixed_scalars() }
    }

    pub fn len(&self) -> usize {
        let elements = self.array.map_or(0, |array| array.len as usize);
        self.header.len() + self.element.len() * elements
    }

    /// The byte offset and the type of a scalar.
    pub fn get(&self, index: usize) -> PlacedScalar {
        match self.array {
            Some(array) if index >= self.header.len() => {
                let index_in_array = index - self.header.len();
                let element_offset = array.offset_of((index_in_array / self.element.len()) as u32);
                let PlacedScalar { offset, scalar } = self.element[index_in_array % self.element.len()];
                PlacedScalar { offset: element_offset + offset, scalar }
            }
            _ => self.header[index],
        }
    }

    /// The index of the scalar at a byte offset. Within the array, it is that of the first scalar of the same element.
    pub fn index_near(&self, offset: u32) -> usize {
        match self.array.and_then(|array| array.index_at(offset)) {
            Some(element) => self.header.len() + element as usize * self.element.len(),
            None => self.header.iter().position(|scalar| scalar.offset == offset).unwrap_or(0),
        }
    }
}
