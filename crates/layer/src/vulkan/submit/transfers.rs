//! Notes the copies, fills and updates of buffers, from which a scenario learns where a dispatch's inputs came from.

use ash::vk;

use crate::journal::Transfer;
use crate::session::Session;
use crate::vulkan::commands::Effect;
use crate::vulkan::device::Device;
use crate::vulkan::raw;

pub unsafe fn note(session: &Session, device: &Device, effect: &Effect) {
    let span = |buffer, offset, range| device.buffers.lock().span(vk::DescriptorBufferInfo { buffer, offset, range });
    let add = |from, to| {
        if let Some(to) = to {
            session.add_transfer(Transfer { from, to });
        }
    };
    match *effect {
        Effect::Copy { from, to, regions } => {
            for &vk::BufferCopy { src_offset, dst_offset, size } in regions {
                add(span(from, src_offset, size), span(to, dst_offset, size));
            }
        }
        Effect::Copy2(info) => {
            for &vk::BufferCopy2 { src_offset, dst_offset, size, .. } in
                unsafe { raw::slice(info.p_regions, info.region_count) }
            {
                add(span(info.src_buffer, src_offset, size), span(info.dst_buffer, dst_offset, size));
            }
        }
        Effect::Overwrite(to) => add(None, span(to.buffer, to.offset, to.range)),
        _ => {}
    }
}
