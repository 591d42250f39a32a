//! The keys that give sets of lanes, `mask` and `partition`. Each set becomes 128 bits, as a ballot is.

use super::data::{BufferData, Payload};
use crate::base::error::{Result, counted};
use crate::scenario::json::{JsonKind, JsonNode};
use crate::scenario::model::PlacedNumber;
use crate::values::lanes::LaneMask;
use crate::values::layout::{Layout, PlacedScalar};
use crate::values::scalar::ScalarKind;

/// Reads text such as `"0-8,12"` or `"0x1FF"`, or a list of lanes and ranges.
pub fn parse_mask(node: &JsonNode) -> Result<LaneMask> {
    // A number in hexadecimal does not parse as a float, and is allowed.
    if let JsonKind::Number(number) = &node.kind
        && number.parse::<f64>().is_ok()
    {
        let error = node.error("a bare number could mean a lane or bits");
        return Err(error.help("write lanes as \"0-8,12\", and bits as \"0x1FF\""));
    }
    let mut mask = LaneMask::NONE;
    for item in node.items() {
        mask |= item.literal()?.parse::<LaneMask>().map_err(|cause| item.error(cause))?;
    }
    Ok(mask)
}

/// Reads the parts of a partition, which may not overlap.
pub fn parse_partition(node: &JsonNode) -> Result<Vec<LaneMask>> {
    let mut parts = Vec::new();
    let mut taken = LaneMask::NONE;
    for item in node.items() {
        let part = parse_mask(item)?;
        let overlap = part & taken;
        if !overlap.is_empty() {
            return Err(item.error(format!("the parts overlap: an earlier one has {} too", overlap.in_words())));
        }
        taken |= part;
        parts.push(part);
    }
    Ok(parts)
}

/// The data of a buffer that holds one mask.
pub(super) fn mask_data(node: &JsonNode, layout: &Layout) -> Result<BufferData> {
    place_masks(node, &[parse_mask(node)?], layout)
}

/// The data of a buffer that holds, for each lane up to the last one named, the mask of that lane's part.
///
/// So `["0,2", "1"]` gives the masks `0b101`, `0b010` and `0b101`. A lane that is in no part gets an empty mask.
pub(super) fn partition_data(node: &JsonNode, layout: &Layout) -> Result<BufferData> {
    let mut mask_of_lane = Vec::new();
    for part in parse_partition(node)? {
        for lane in part.lanes() {
            if mask_of_lane.len() <= lane.index() {
                mask_of_lane.resize(lane.index() + 1, LaneMask::NONE);
            }
            mask_of_lane[lane.index()] = part;
        }
    }
    place_masks(node, &mask_of_lane, layout)
}

/// Spreads the bits of the masks over the buffer's integers, lowest lane first, and skips any padding.
///
/// The type may be too small for the masks, as long as the bits that do not fit are all zero. So a `u32` can hold a
/// mask of the first 32 lanes.
fn place_masks(node: &JsonNode, masks: &[LaneMask], layout: &Layout) -> Result<BufferData> {
    if layout.any_scalar(&|scalar| matches!(scalar.kind, ScalarKind::Float | ScalarKind::Bool)) {
        let error = node.error(format!("masks are integers, but the shader declares `{layout}`"));
        return Err(error.help("declare them as `vec4<u32>` or `uint4`"));
    }
    let bytes: Vec<u8> = masks.iter().flat_map(|mask| mask.0.to_le_bytes()).collect();
    let runtime_len = match layout.runtime_array() {
        Some(array) => {
            let bytes_for_array = (bytes.len() as u32).saturating_sub(unpadded_size(layout));
            bytes_for_array.div_ceil(unpadded_size(&array.list.element).max(1))
        }
        None => 0,
    };

    let mut numbers = Vec::new();
    let mut placed_bytes = 0;
    layout.for_each_scalar(runtime_len, &mut |PlacedScalar { offset, scalar }| {
        if placed_bytes < bytes.len() {
            numbers.push(PlacedNumber { offset, number: scalar.read(&bytes, placed_bytes) });
            placed_bytes += scalar.bytes() as usize;
        }
    });
    if bytes.iter().skip(placed_bytes).any(|&byte| byte != 0) {
        return Err(node.error(format!("`{layout}` is too small for {} of 128 bits", counted(masks.len(), "mask"))));
    }
    Ok(BufferData::new(Payload::Numbers(numbers), runtime_len))
}

/// The bytes of all the scalars of a type, without padding and without its runtime array.
fn unpadded_size(layout: &Layout) -> u32 {
    let mut size = 0u32;
    layout.for_each_fixed_scalar(&mut |placed| size = size.saturating_add(placed.scalar.bytes()));
    size
}
