//! The current key, which the view follows from the input through its count and its offset to its place.

use super::options::{Pick, Side};
use super::sort::{Key, KeyArray, OutputAt, OutputPlace, Round, Time};
use crate::figure::scene::Scene;
use crate::kernel::{Role, SiteKind};
use crate::trace::{Step, Trace};
use crate::values::lanes::Lane;

/// How many of the wave's steps are searched for the last key that it loaded or stored.
const MAX_STEPS_BACK: usize = 256;

pub struct Current {
    /// The index in the input. It is `None` if the kernel wrote something that is not one of the keys.
    pub index: Option<u32>,
    pub key: u64,
    /// Where the kernel has written the key, or else where a stable sort puts it.
    pub place: u32,
    /// That place as it is now. It holds another key, or none, unless `is_written`.
    pub slot: OutputPlace,
    pub is_written: bool,
}

/// The keys that one step loads from the input, or stores to the output.
pub struct Touched {
    pub side: Side,
    pub keys: Vec<TouchedKey>,
}

pub struct TouchedKey {
    pub lane: Lane,
    pub index: u32,
}

impl Touched {
    pub fn by(trace: &Trace, step: &Step, round: &Round) -> Option<Self> {
        let region = trace.accessed_region(step)?;
        let time = Time::after(step);
        let touch = |side, array: &KeyArray, is_key: &dyn Fn(&TouchedKey) -> bool| {
            let key = |lane| Some(TouchedKey { lane, index: array.accessed(trace, step, lane)? });
            let keys: Vec<TouchedKey> = step.active.lanes().filter_map(key).filter(is_key).collect();
            (!keys.is_empty()).then_some(Self { side, keys })
        };
        match (&step.site.kind, &round.output) {
            (SiteKind::Store(_), Some(output)) if output.array.region == region => {
                touch(Side::Output, &output.array, &|_| output.from <= time && time <= output.end)
            }
            // A shared array may hold other things in between, so a load must really give the key.
            (SiteKind::Load(_), _) if round.source.region == region => touch(Side::Input, &round.source, &|key| {
                let bits = round.input[key.index as usize].bits;
                step.values(Role::Value, key.lane).iter().any(|reading| reading.number.bits == bits)
            }),
            _ => None,
        }
    }
}

impl Current {
    /// The key under the pointer, or else the one that was clicked, or else the last that the wave has touched.
    pub fn choose(scene: &Scene, round: &Round, output: Option<&OutputAt>, hovered: Option<Pick>) -> Option<Self> {
        let is_here = |pick: &Pick| pick.round == round.id && pick.index < round.key_count();
        let first = Pick { round: round.id, side: Side::Input, index: 0 };
        let chosen = hovered.filter(is_here).or(scene.options.radix.key.filter(is_here));
        let pick = chosen.or_else(|| last_touched(scene, round, output)).or(Some(first).filter(is_here))?;

        let slot = |place: u32| slot_at(round, output, place);
        Some(match pick.side {
            Side::Input => Self::from_input(round, pick.index, slot),
            Side::Output => match slot(pick.index).key {
                Some(key) => {
                    let index = source_of(round, pick.index, key);
                    Self { index, key, place: pick.index, slot: slot(pick.index), is_written: true }
                }
                None => Self::from_input(round, round.stable.sources[pick.index as usize], slot),
            },
        })
    }

    fn from_input(round: &Round, index: u32, slot: impl Fn(u32) -> OutputPlace) -> Self {
        let key = round.input[index as usize];
        let due = round.stable.places[index as usize];
        let ends_at = |place: &u32| round.output.as_ref().is_some_and(|output| output.keys[*place as usize] == key);
        let is_there = |place: &u32| slot(*place).key == Some(key.bits);

        let is_in_place = is_there(&due) && !slot(due).is_wrong;
        let mut elsewhere = round.wrong_places().iter().copied().filter(ends_at).filter(is_there);
        let written = if is_in_place { Some(due) } else { elsewhere.next() };
        let place = written.unwrap_or(due);
        Self { index: Some(index), key: key.bits, place, slot: slot(place), is_written: written.is_some() }
    }
}

fn slot_at(round: &Round, output: Option<&OutputAt>, place: u32) -> OutputPlace {
    output.map(|output| output.slot(place, round.expected(place).bits)).unwrap_or_default()
}

/// The index in the input of the key that is now at a place. Of equal keys, it is the one that belongs nearest.
fn source_of(round: &Round, place: u32, bits: u64) -> Option<u32> {
    let last = round.output.as_ref()?.keys[place as usize];
    if last.bits == bits && last == round.expected(place) {
        return Some(round.stable.sources[place as usize]);
    }
    let indices = (0..round.key_count()).filter(|&index| round.input[index as usize].bits == bits);
    indices.min_by_key(|&index| {
        let key: Key = round.input[index as usize];
        (key != last, round.stable.places[index as usize].abs_diff(place))
    })
}

fn last_touched(scene: &Scene, round: &Round, output: Option<&OutputAt>) -> Option<Pick> {
    let Scene { trace, step, .. } = scene;
    let steps = &trace.wave_steps(step.wave_id)[..trace.count_steps_until(step.wave_id, step.index)];
    let mut recent = steps.iter().rev().take(MAX_STEPS_BACK).map(|&index| trace.step(index));
    let Touched { side, keys } = recent.find_map(|step| Touched::by(trace, &step, round))?;

    // The reader's own lane comes first, then a key that went wrong, and then one from the middle of the wave.
    let is_chosen = |key: &&TouchedKey| scene.hovered == Some(key.lane) || scene.is_lit(step.index, key.lane);
    let is_wrong = |key: &&TouchedKey| side == Side::Output && slot_at(round, output, key.index).is_wrong;
    let key = keys.iter().find(is_chosen).or_else(|| keys.iter().find(is_wrong)).or(keys.get(keys.len() / 2))?;
    Some(Pick { round: round.id, side, index: key.index })
}
