//! Finds the waves that did just the same in two traces, bit for bit. They need no comparing thread by thread.

use std::collections::HashMap;

use rayon::prelude::*;

use super::twins::have_same_sites;
use crate::kernel::Site;
use crate::trace::{Trace, WaveId};

/// For each wave of the first trace, whether the second has one with the same threads, steps and values.
pub fn equal_waves(first: &Trace, second: &Trace) -> Vec<bool> {
    let mut by_threads = HashMap::new();
    for (id, wave) in (0..).map(WaveId).zip(&second.steps.waves) {
        by_threads.insert((wave.pass, wave.workgroup, wave.lanes, &wave.threads), id);
    }
    // For each pair of kernels that a pass runs, the words of each site. There are none if their sites differ.
    let mut site_words: HashMap<[usize; 2], Option<Vec<u32>>> = HashMap::new();
    for (pass, twin) in first.passes.iter().zip(&second.passes) {
        let kernel = &first.kernels[pass.kernel];
        site_words.entry([pass.kernel, twin.kernel]).or_insert_with(|| {
            have_same_sites(kernel, &second.kernels[twin.kernel])
                .then(|| kernel.sites.iter().map(Site::words).collect())
        });
    }

    let is_equal = |position: usize| {
        let wave = &first.steps.waves[position];
        let Some(&twin) = by_threads.get(&(wave.pass, wave.workgroup, wave.lanes, &wave.threads)) else { return false };
        let Some(words) = &site_words[&[first.passes[wave.pass].kernel, second.passes[wave.pass].kernel]] else {
            return false;
        };
        let own_steps = first.wave_steps(WaveId::new(position));
        let twin_steps = second.wave_steps(twin);
        own_steps.len() == twin_steps.len()
            && own_steps.iter().zip(twin_steps).all(|(&own, &twin)| {
                let own = first.step(own);
                let twin = second.step(twin);
                let words = words[own.site_id.index()];
                own.site_id == twin.site_id
                    && own.active == twin.active
                    && own.recorded_words(words) == twin.recorded_words(words)
            })
    };
    (0..first.steps.waves.len()).into_par_iter().map(is_equal).collect()
}
