//! Compresses steps for their way from the worker to the parent.
//!
//! The pipe is one slow stream, while all cores can pack and unpack. Each workgroup becomes one blob, which has a
//! [`Header`] and then the compressed values of its steps.

use std::io;

use lanescope_core::trace::{SplitSteps, StepHeaders, Steps};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::protocol::Blob;

/// At a negative level zstd does no entropy coding, which makes it much faster.
const COMPRESSION_LEVEL: i32 = -1;

#[derive(Serialize, Deserialize)]
struct Header {
    steps: StepHeaders,
    /// The length of the compressed values. The blob may have padding after them.
    compressed_bytes: usize,
}

/// A workgroup whose header has been read.
struct PackedWorkgroup<'a> {
    steps: StepHeaders,
    compressed: &'a [u8],
}

/// Packs the steps of one workgroup.
pub fn pack(steps: Steps) -> io::Result<Vec<u8>> {
    let SplitSteps { headers, words } = steps.split();
    let compressed = zstd::bulk::compress(bytemuck::cast_slice(&words), COMPRESSION_LEVEL)?;
    let header = Header { steps: headers, compressed_bytes: compressed.len() };
    let mut packed = postcard::to_stdvec(&header).map_err(io::Error::other)?;
    packed.extend_from_slice(&compressed);
    Ok(packed)
}

/// Unpacks the steps of several workgroups, and joins them in order.
pub fn unpack(blobs: &[Blob]) -> io::Result<Steps> {
    let workgroups: Vec<PackedWorkgroup> = blobs.par_iter().map(read_header).collect::<io::Result<_>>()?;

    // Each workgroup is decompressed straight into its own part of one vector.
    let mut words = vec![0; workgroups.iter().map(|workgroup| workgroup.steps.word_count()).sum()];
    let mut destinations = Vec::new();
    let mut rest = words.as_mut_slice();
    for workgroup in &workgroups {
        let (destination, after) = rest.split_at_mut(workgroup.steps.word_count());
        destinations.push(destination);
        rest = after;
    }
    let pairs = workgroups.par_iter().zip(destinations);
    pairs.try_for_each(|(workgroup, destination)| decompress(workgroup.compressed, destination))?;

    Ok(Steps::from_parts(workgroups.into_iter().map(|workgroup| workgroup.steps), words))
}

fn read_header(blob: &Blob) -> io::Result<PackedWorkgroup<'_>> {
    let (header, rest) = postcard::take_from_bytes::<Header>(bytemuck::cast_slice(blob)).map_err(io::Error::other)?;
    let compressed = rest.get(..header.compressed_bytes).ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok(PackedWorkgroup { steps: header.steps, compressed })
}

fn decompress(compressed: &[u8], destination: &mut [u32]) -> io::Result<()> {
    let destination: &mut [u8] = bytemuck::cast_slice_mut(destination);
    if zstd::bulk::decompress_to_buffer(compressed, destination)? != destination.len() {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(())
}
