//! Steps on their way through the pipe. That is one slow stream, so all cores shrink what goes in and unpack what comes out.

use rayon::prelude::*;

use super::protocol::Blob;
use lanescope_core::trace::Steps;

/// Below zero, zstd does no entropy coding, and is at its fastest.
const LEVEL: i32 = -1;

/// The steps without their words, the number of those, and their packed length. The packed words follow.
type Head = (Steps, usize, usize);

/// Those of one workgroup.
pub fn pack(mut steps: Steps) -> Option<Vec<u8>> {
    let words = steps.swap_words(Vec::new());
    let packed = zstd::bulk::compress(bytemuck::cast_slice(&words), LEVEL).ok()?;
    let head: Head = (steps, words.len(), packed.len());
    Some([postcard::to_stdvec(&head).ok()?, packed].concat())
}

/// Those of all workgroups, in order.
pub fn unpack(workgroups: &[Blob]) -> Option<Steps> {
    let heads = workgroups.par_iter().map(|blob| postcard::take_from_bytes::<Head>(bytemuck::cast_slice(blob)).ok());
    let parts: Vec<(Head, &[u8])> = heads.collect::<Option<_>>()?;
    let mut words = vec![0u32; parts.iter().map(|((_, count, _), _)| count).sum()];
    let mut rest = &mut words[..];
    let places = parts.iter().map(|((_, count, len), bytes)| Some((bytes.get(..*len)?, rest.split_off_mut(..*count)?)));
    places.collect::<Option<Vec<_>>>()?.into_par_iter().try_for_each(|(packed, place)| {
        let filled = zstd::bulk::decompress_to_buffer(packed, bytemuck::cast_slice_mut::<u32, u8>(place)).ok()?;
        (filled == size_of_val(place)).then_some(())
    })?;
    let mut steps = Steps::join(parts.into_iter().map(|((steps, count, _), _)| (steps, count)));
    steps.swap_words(words);
    Some(steps)
}
