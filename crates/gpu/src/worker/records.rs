//! Brings the records back through one small buffer, since a driver takes long to allocate memory that can be mapped.

use std::ops::Range;

use rayon::prelude::*;
use wgpu::BufferUsages;

use super::device::Device;
use crate::control::{self, QUAD_BYTES, Row, row};
use crate::decode::Decoder;
use crate::packing::pack;
use crate::protocol::Recording;
use lanescope_core::base::limits::MIB;

/// In quads. A workgroup with more comes back alone.
const BATCH: u64 = 32 * MIB / QUAD_BYTES;

/// The quads that hold a workgroup's streams.
fn extent(rows: &[Row]) -> Range<u64> {
    let field = |field: u32| rows.iter().map(move |row| u64::from(row[field as usize]));
    field(row::START).min().unwrap_or(0)..field(row::LIMIT).max().unwrap_or(0)
}

impl Device {
    /// The packed steps of each workgroup, or `None` if the records contradict each other.
    pub fn steps(
        &self,
        recording: &Recording,
        control: &[u32],
        records: &wgpu::Buffer,
    ) -> Result<Option<Vec<Vec<u8>>>, String> {
        let Recording { debug_info, workgroups, .. } = recording;
        let rows = control::rows_in(control, debug_info, workgroups.len()).chunks(debug_info.threads() as usize);
        let all: Vec<_> = workgroups.clone().zip(rows).map(|(index, rows)| (index, rows, extent(rows))).collect();
        let room = all.iter().map(|(.., quads)| quads.end.saturating_sub(quads.start)).fold(BATCH, u64::max);
        let copy = self.buffer(records.size().min(room * QUAD_BYTES), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let (mut packed, mut rest) = (Vec::new(), &all[..]);
        while let Some((.., Range { start, .. })) = rest.first() {
            let batch;
            (batch, rest) = rest.split_at(rest.partition_point(|(.., quads)| quads.end <= start + room).max(1));
            let bytes = copy.size().min(records.size().saturating_sub(start * QUAD_BYTES));
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(records, start * QUAD_BYTES, &copy, 0, bytes);
            encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., drop);
            self.finish(encoder)?;
            let view = Self::view(&copy)?;
            let decoder = Decoder::new(recording, bytemuck::cast_slice(&view[..bytes as usize]), *start as usize);
            let steps =
                batch.par_iter().map(|(index, rows, _)| pack(decoder.workgroup(recording.pass, *index, rows)?));
            let Some(steps) = steps.collect::<Option<Vec<_>>>() else { return Ok(None) };
            packed.extend(steps);
            drop(view);
            copy.unmap();
        }
        Ok(Some(packed))
    }
}
