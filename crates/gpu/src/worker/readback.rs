//! Reads the record buffer back and decodes it, one batch of workgroups at a time.
//!
//! A driver takes long to allocate memory that can be mapped, so all batches go through one small staging buffer.

use std::ops::Range;

use lanescope_core::base::limits::MIB;
use rayon::prelude::*;

use super::device::{Device, StagingBuffer};
use crate::control::{self, StreamHeader};
use crate::decode::{Decoder, Records};
use crate::packing;
use crate::protocol::Failure;
use crate::record::{CHUNK_BYTES, Recording};

/// The capacity of the staging buffer, unless one workgroup needs more.
const BATCH_CHUNKS: u32 = (32 * MIB / CHUNK_BYTES) as u32;

struct RecordedWorkgroup<'a> {
    index: u32,
    headers: &'a [StreamHeader],
    /// The part of the record buffer that holds its streams.
    chunks: Range<u32>,
}

/// Returns the packed steps of each recorded workgroup. `control` is the final contents of the control buffer.
pub fn read_steps(
    device: &Device,
    recording: &Recording,
    control: &[u32],
    record_buffer: &wgpu::Buffer,
) -> Result<Vec<Vec<u8>>, Failure> {
    let workgroups = recorded_workgroups(recording, control);
    let capacity = workgroups.iter().map(|workgroup| workgroup.chunks.len() as u32).fold(BATCH_CHUNKS, u32::max);
    let staging = StagingBuffer::new(device, record_buffer.size().min(u64::from(capacity) * CHUNK_BYTES));
    let decoder = Decoder::new(recording);

    let mut packed = Vec::new();
    let mut remaining = workgroups.as_slice();
    while let Some(first) = remaining.first() {
        let start = first.chunks.start;
        let end = start.saturating_add(capacity);
        let batch_size = remaining.partition_point(|workgroup| workgroup.chunks.end <= end).max(1);
        let (batch, later) = remaining.split_at(batch_size);
        remaining = later;

        let mut encoder = device.create_encoder();
        let copied_bytes = staging.fill(&mut encoder, record_buffer, u64::from(start) * CHUNK_BYTES);
        device.submit_and_wait(encoder)?;

        let view = staging.view()?;
        let records = Records { chunks: bytemuck::cast_slice(&view[..copied_bytes as usize]), start };
        packed.extend(decode_batch(&decoder, batch, records)?);
        drop(view);
        staging.unmap();
    }
    Ok(packed)
}

fn recorded_workgroups<'a>(recording: &Recording, control: &'a [u32]) -> Vec<RecordedWorkgroup<'a>> {
    let threads = recording.debug_info.threads() as usize;
    let all_headers = control::stream_headers(control, &recording.debug_info, recording.workgroups.len());

    let mut workgroups = Vec::new();
    for (index, headers) in recording.workgroups.clone().zip(all_headers.chunks(threads)) {
        let start = headers.iter().map(|header| header.start).min().unwrap_or(0);
        let end = headers.iter().map(|header| header.limit).max().unwrap_or(0);
        workgroups.push(RecordedWorkgroup { index, headers, chunks: start..end });
    }
    workgroups
}

/// Decodes and packs some workgroups, on all cores.
fn decode_batch(decoder: &Decoder, batch: &[RecordedWorkgroup], records: Records) -> Result<Vec<Vec<u8>>, Failure> {
    let decode_and_pack =
        |workgroup: &RecordedWorkgroup| match decoder.decode(workgroup.index, workgroup.headers, records) {
            Ok(steps) => Ok(packing::pack(steps)?),
            Err(cause) => Err(Failure::Contradiction { workgroup: workgroup.index, cause }),
        };
    batch.par_iter().map(decode_and_pack).collect()
}
