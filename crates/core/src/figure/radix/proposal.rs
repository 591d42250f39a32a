//! Guesses a scenario's `radix` from a trace, for the reader to confirm.

use super::sort::{Key, KeyArray, Stable, Time, receives_keys, same_keys};
use crate::figure::arrays::MainArray;
use crate::figure::digit::Digit;
use crate::kernel::Space;
use crate::scenario::{HostWrite, PassId, ResourceId};
use crate::trace::{Region, Trace};
use crate::values::layout::{Layout, PlacedScalar};
use crate::values::scalar::ScalarKind;

const DEFAULT_BITS: u32 = 4;
/// The digit is found by trial only if there are no more keys than this.
const MAX_TRIED_KEYS: usize = 1 << 12;

/// The values of the keys of `radix`, as a user would type them. Those that are empty are best left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Proposal {
    pub keys: Vec<String>,
    pub field: String,
    pub bits: String,
    pub shift: String,
    pub counts: String,
    pub offsets: String,
}

impl Proposal {
    /// Returns `None` if no buffer could hold keys.
    pub fn of(trace: &Trace) -> Option<Self> {
        let arrays: Vec<KeyArray> = trace.resource_ids().filter_map(|buffer| integer_array(trace, buffer)).collect();
        let at_start = |array: &KeyArray| array.keys(trace, Time::start_of(PassId(0)));
        let at_end = |array: &KeyArray| array.keys(trace, Time::start_of(trace.end()));
        // Of equals, the last is taken, so the buffers go in backwards.
        let first = arrays.iter().rev().max_by_key(|array| {
            let is_varied = at_start(array).windows(2).any(|pair| pair[0].bits != pair[1].bits);
            (is_varied, mentions(&array.name, &["key"]), array.count())
        })?;
        let input = at_start(first);

        let is_destination = |array: &&KeyArray| {
            array.region != first.region && array.count() == first.count() && receives_keys(trace, array, first)
        };
        let mut holders = vec![first];
        holders.extend(arrays.iter().filter(is_destination).filter(|array| !mentions(&array.name, &["val"])));
        let keys: Vec<String> = holders.iter().map(|array| array.name.clone()).collect();

        let varying = varying_field(trace);
        let tried = holders.iter().find_map(|array| digit_that_sorts(&input, &at_end(array)));
        let by_step = varying.as_ref().and_then(|field| field.step).filter(|step| (1..=Digit::MAX_BITS).contains(step));
        let bits = by_step.or(tried.map(|digit| digit.bits)).unwrap_or(DEFAULT_BITS);
        let shift = varying.map_or_else(|| tried.map_or(0, |digit| digit.shift).to_string(), |field| field.path);

        let mut others = array_names(trace);
        others.retain(|name| !keys.contains(name));
        let named = |words: &[&str]| others.iter().find(|name| mentions(name, words)).cloned();
        let sums_up = |array: &&KeyArray| !keys.contains(&array.name) && adds_up_to(trace, array, first.count());
        let counts = arrays.iter().find(sums_up).map(|array| array.name.clone());
        Some(Self {
            field: field_name(trace, first.region).unwrap_or_default(),
            bits: bits.to_string(),
            shift,
            counts: counts.or_else(|| named(&["count", "hist"])).unwrap_or_default(),
            offsets: named(&["offset", "start"]).unwrap_or_default(),
            keys,
        })
    }
}

fn mentions(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.to_lowercase().contains(word))
}

/// The integer of an element that is most likely the key: one that is named so, or else the first.
fn likely_key(element: &Layout) -> Option<PlacedScalar> {
    let mut integers = element.fixed_scalars();
    integers.retain(|placed| placed.scalar.kind != ScalarKind::Float);
    integers.iter().find(|placed| mentions(&element.path_to(placed.offset), &["key"])).or(integers.first()).copied()
}

fn integer_array(trace: &Trace, buffer: ResourceId) -> Option<KeyArray> {
    let region = Region::Buffer(buffer);
    let key = likely_key(MainArray::of(&trace.region_info(PassId(0), region))?.element)?;
    KeyArray::new(trace, PassId(0), region, key).map(KeyArray::without_payload)
}

fn field_name(trace: &Trace, region: Region) -> Option<String> {
    let element = MainArray::of(&trace.region_info(PassId(0), region))?.element;
    Some(element.path_to(likely_key(element)?.offset).trim_start_matches('.').into())
}

/// The names of all buffers and shared arrays.
fn array_names(trace: &Trace) -> Vec<String> {
    let buffers = trace.resources.iter().map(|buffer| (&buffer.name, &buffer.layout));
    let variables = trace.kernels.iter().flat_map(|kernel| &kernel.variables);
    let shared = variables.filter(|variable| variable.space == Space::Shared);
    let all = buffers.chain(shared.map(|variable| (&variable.name, &variable.layout)));
    all.filter(|(_, layout)| layout.main_array().is_some()).map(|(name, _)| name.clone()).collect()
}

/// Whether some pass leaves numbers in an array that add up to the number of keys, as a histogram does.
fn adds_up_to(trace: &Trace, array: &KeyArray, keys: u32) -> bool {
    (0..trace.end().0).any(|pass| {
        let numbers = array.keys(trace, Time::end_of(PassId(pass)));
        numbers.iter().map(|number| u128::from(number.bits)).sum::<u128>() == keys.into()
    })
}

/// A field that the scenario sets to different values for different passes.
struct VaryingField {
    path: String,
    /// How much it rises from its first value to its second.
    step: Option<u32>,
}

fn varying_field(trace: &Trace) -> Option<VaryingField> {
    let writes: Vec<&HostWrite> = trace.passes.iter().flat_map(|pass| pass.host_writes.iter()).collect();
    writes.iter().filter(|write| write.value.scalar.kind != ScalarKind::Float).find_map(|first| {
        let is_same_field = |other: &&&HostWrite| other.resource == first.resource && other.offset == first.offset;
        let second = writes.iter().filter(is_same_field).find(|other| other.value != first.value)?;
        let buffer = &trace.resources[first.resource];
        Some(VaryingField {
            path: buffer.layout.scalar_name(&buffer.name, first.offset),
            step: u32::try_from(second.value.bits.abs_diff(first.value.bits)).ok(),
        })
    })
}

/// The narrowest digit by which a stable sort turns `input` into a different `output`. One that starts at a multiple of
/// its width is preferred.
fn digit_that_sorts(input: &[Key], output: &[Key]) -> Option<Digit> {
    if input.len() > MAX_TRIED_KEYS || input == output || !same_keys(input, output) {
        return None;
    }
    let digits = (1..=Digit::MAX_BITS).flat_map(|bits| (0..u64::BITS).map(move |shift| Digit { shift, bits }));
    let in_order = digits.filter(|digit| output.iter().map(|key| digit.of(key.bits)).is_sorted());
    let sorting = in_order.filter(|&digit| Stable::sort(input, digit).wrong_places(input, output).is_empty());
    sorting.min_by_key(|digit| !digit.shift.is_multiple_of(digit.bits))
}
