//! Validates the waves and steps of a saved trace. Its kernels and passes must be valid already.

use super::rule::{BrokenRule, Validity, require};
use crate::kernel::Site;
use crate::scenario::PassId;
use crate::trace::Trace;
use crate::values::lanes::{LaneMask, MAX_LANES};

pub fn validate_waves(trace: &Trace) -> Validity {
    let wave_size = trace.machine.wave_size;
    require(wave_size.is_power_of_two() && wave_size as usize <= MAX_LANES, "the wave size is one that exists")?;

    for wave in &trace.steps.waves {
        require(wave.pass < trace.end(), "a wave's pass exists")?;
        require(trace.passes[wave.pass].workgroup_count() > 0, "a wave's pass has workgroups")?;
        require(is_nonempty_subset(wave.lanes, LaneMask::first(wave_size)), "a wave's lanes fit the wave size")?;
        require(wave.threads.len() == wave.lanes.count() as usize, "a wave has a thread for each lane")?;
        let threads = trace.debug_info(wave.pass).threads();
        require(wave.threads.iter().all(|&thread| u32::from(thread) < threads), "a thread is in its workgroup")?;
    }
    Ok(())
}

/// Returns where each step's words start, so that one walk over millions of steps does both jobs.
pub fn validate_steps(trace: &Trace) -> Result<Vec<usize>, BrokenRule> {
    let steps = &trace.steps;
    require(steps.wave.len() == steps.len() && steps.active.len() == steps.len(), "the columns have one length")?;
    require(steps.undefined.is_sorted_by_key(|mark| mark.step), "undefined words are in order of step")?;

    let words_per_site: Vec<Vec<u32>> =
        trace.kernels.iter().map(|debug_info| debug_info.sites.iter().map(Site::words).collect()).collect();
    let mut starts = Vec::with_capacity(steps.len());
    let mut next_word = 0;
    let mut pass = PassId::new(0);
    for ((site, wave), &active) in steps.site.iter().zip(&steps.wave).zip(&steps.active) {
        let wave = steps.waves.get(wave.index()).ok_or(BrokenRule { rule: "a step's wave exists" })?;
        require(wave.pass >= pass, "steps are in order of pass")?;
        require(is_nonempty_subset(active, wave.lanes), "a step's active lanes are in its wave")?;
        pass = wave.pass;

        let kernel_sites = &words_per_site[trace.passes[pass].kernel];
        let words_per_lane = kernel_sites.get(site.index()).ok_or(BrokenRule { rule: "a step's site exists" })?;
        starts.push(next_word);
        next_word += (words_per_lane * active.count()) as usize;
    }

    require(next_word == steps.words.len(), "the steps account for every recorded word")?;
    Ok(starts)
}

fn is_nonempty_subset(lanes: LaneMask, of: LaneMask) -> bool {
    !lanes.is_empty() && (lanes & !of).is_empty()
}
