//! Reads a sort's histogram from the trace: how many keys have each digit, and where each digit's bucket starts.

use super::sort::Sort;
use crate::figure::cells::brief;
use crate::figure::scene::Scene;
use crate::kernel::{AtomicOp, Operator, Site, SiteKind};
use crate::trace::{Base, Memory, Reading, Region, StepIndex};

/// The most elements of a runtime array that are read as counters.
const MAX_COUNTERS: u32 = 1 << 16;

/// The counts as they stand after the current step. Each list has an element for each digit.
pub struct Histogram {
    /// The name of the buffer or shared array that holds the counts.
    pub name: String,
    pub counts: Vec<f64>,
    /// What the step's atomics added to each count.
    pub added: Vec<f64>,
    /// Where each bucket starts in the output, as text. It is empty if the trace does not tell.
    pub offsets: Vec<String>,
    /// The count of a bar of full height: the largest when the workgroup ends, so that bars grow against a fixed scale.
    pub max_count: f64,
}

impl Histogram {
    /// Returns `None` if the scenario describes no sort, or no array is known to hold its counts.
    pub fn of(scene: &Scene) -> Option<Self> {
        let sort = Sort::new(scene)?;
        let counters = Counters { sort: &sort, region: counts_region(&sort)? };
        match counters.scanned_boundaries() {
            Some(boundaries) => Some(Self::from_boundaries(counters.name(), &boundaries)),
            None => Some(Self::from_counts(&counters)),
        }
    }

    /// The histogram whose buckets lie between these boundaries. `[0, 3, 3, 8]` gives the counts 3, 0 and 5.
    fn from_boundaries(name: String, boundaries: &[f64]) -> Self {
        let counts: Vec<f64> = boundaries.windows(2).map(|pair| pair[1] - pair[0]).collect();
        Self {
            name,
            added: vec![0.0; counts.len()],
            offsets: boundaries[..counts.len()].iter().map(f64::to_string).collect(),
            max_count: max_count(&counts),
            counts,
        }
    }

    fn from_counts(counters: &Counters) -> Self {
        let scene = counters.sort.scene;
        let Scene { trace, step, .. } = scene;
        let counts = counters.totals(&counters.after(step.index));

        let mut added = vec![0.0; counts.len()];
        if atomic_add_target(scene, step.site) == Some(counters.region) {
            let before = counters.totals(&trace.memory(counters.region, step.wave_id, step.index));
            added = counts.iter().zip(before).map(|(now, before)| (now - before).max(0.0)).collect();
        }

        let final_counts = counters.totals(&counters.after(last_step_of_workgroup(scene)));
        Self {
            name: counters.name(),
            added,
            offsets: bucket_offsets(counters.sort),
            max_count: max_count(&final_counts).max(max_count(&counts)),
            counts,
        }
    }
}

/// The largest count, or 1 if all are smaller, so that it can be divided by.
fn max_count(counts: &[f64]) -> f64 {
    counts.iter().copied().fold(1.0, f64::max)
}

fn last_step_of_workgroup(scene: &Scene) -> StepIndex {
    let Scene { trace, step, .. } = scene;
    let last_steps = trace.workgroup_waves(step.wave_id).filter_map(|wave| trace.wave_steps(wave).last().copied());
    last_steps.max().unwrap_or(step.index)
}

/// The first number of each bucket in the array that the scenario names as `offsets`.
fn bucket_offsets(sort: &Sort) -> Vec<String> {
    let Some(name) = &sort.radix.offsets else { return Vec::new() };
    let Some(region) = sort.region_named(name) else { return Vec::new() };

    let offsets = Counters { sort, region };
    let text = |bucket: &Bucket| match bucket[0] {
        Some(start) => brief(start, Base::Decimal),
        None => "?".into(),
    };
    offsets.buckets(&offsets.after(sort.scene.step.index)).iter().map(text).collect()
}

/// The array to show as the histogram.
///
/// That is the one that the scenario names as `counts`. But a pass often counts with atomics in shared memory first, and
/// then copies the totals out. Once such a pass has reached its first atomic add, that atomic's array is the one to watch.
fn counts_region(sort: &Sort) -> Option<Region> {
    let scene = sort.scene;
    let named = sort.radix.counts.as_deref().and_then(|name| sort.region_named(name));
    if named.is_some_and(|named| !is_filled_without_atomic_adds(scene, named)) {
        return named;
    }
    let sites_so_far = &scene.step.debug_info.sites[..=scene.step.site_id.index()];
    sites_so_far.iter().find_map(|site| atomic_add_target(scene, site)).or(named)
}

/// Whether the current kernel writes a region, but never with an atomic add.
fn is_filled_without_atomic_adds(scene: &Scene, region: Region) -> bool {
    let sites = &scene.step.debug_info.sites;
    sites.iter().any(|site| written_region(scene, site) == Some(region))
        && sites.iter().all(|site| atomic_add_target(scene, site) != Some(region))
}

fn written_region(scene: &Scene, site: &Site) -> Option<Region> {
    scene.trace.region(scene.step.wave.pass, site.kind.writes()?.variable)
}

/// The region that a site adds to, if it is an atomic add.
fn atomic_add_target(scene: &Scene, site: &Site) -> Option<Region> {
    match &site.kind {
        SiteKind::Atomic(atomic, _) if atomic.op == AtomicOp::Apply(Operator::Add) => written_region(scene, site),
        _ => None,
    }
}

/// The counters of one digit. A counter in shared memory is `None` until it is written.
type Bucket = Vec<Option<Reading>>;

/// A buffer or shared array with one or more counters for each digit.
struct Counters<'s> {
    sort: &'s Sort<'s>,
    region: Region,
}

impl<'s> Counters<'s> {
    fn name(&self) -> String {
        self.sort.scene.region_info(self.region).name.into()
    }

    fn after(&self, step: StepIndex) -> Memory<'s> {
        self.sort.scene.memory_after(self.region, step)
    }

    /// Divides the counters among the digits.
    ///
    /// A buffer whose length is a multiple of the number of digits is taken as digit-major: with 4 digits and 8 counters,
    /// counters 0 and 1 belong to digit 0. Any other array gives one counter to each digit, and the rest is ignored.
    fn buckets(&self, memory: &Memory) -> Vec<Bucket> {
        let info = self.sort.scene.region_info(self.region);
        let counters = info.layout.scalars(info.layout.runtime_array_len(info.size).min(MAX_COUNTERS));
        let bucket_count = self.sort.bucket_count();
        let is_digit_major = matches!(self.region, Region::Buffer(_)) && counters.len().is_multiple_of(bucket_count);
        let per_bucket = if is_digit_major { (counters.len() / bucket_count).max(1) } else { 1 };

        let mut buckets = Vec::new();
        for bucket in counters.chunks(per_bucket).take(bucket_count) {
            buckets.push(bucket.iter().map(|counter| memory.read(counter.offset, counter.scalar)).collect());
        }
        buckets
    }

    /// The sum of each digit's counters.
    fn totals(&self, memory: &Memory) -> Vec<f64> {
        let total = |bucket: &Bucket| bucket.iter().flatten().map(|counter| counter.number.to_f64()).sum();
        self.buckets(memory).iter().map(total).collect()
    }

    /// If the counts have been scanned in place, returns where each bucket starts, and then where the last one ends.
    ///
    /// Scanned counters rise from zero, and add up to more than there are keys, which true counts cannot. With 8 keys,
    /// `[0, 3, 3, 7]` is a scan, and `[0, 1, 3, 4]` is taken as counts.
    fn scanned_boundaries(&self) -> Option<Vec<f64>> {
        let key_count = f64::from(self.sort.key_count()?);
        let mut counters = Vec::new();
        let mut boundaries = Vec::new();
        for bucket in self.buckets(&self.after(self.sort.scene.step.index)) {
            boundaries.push(bucket[0]?.number.to_f64());
            for counter in bucket {
                counters.push(counter?.number.to_f64());
            }
        }
        boundaries.push(key_count);

        let rises_from_zero = counters.first() == Some(&0.0) && counters.iter().chain([&key_count]).is_sorted();
        let is_scanned = rises_from_zero && counters.iter().sum::<f64>() > key_count;
        is_scanned.then_some(boundaries)
    }
}
