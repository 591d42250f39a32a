//! What wave operations must give, worked out from the Vulkan specification with none of the engines' code.
//!
//! A test says which operations each thread reaches, and when. Threads of one wave that reach one at the same time
//! make a step.

use std::collections::BTreeMap;

use serde_json::Value;

/// The scalars of a value. Floats in these tests are whole numbers.
pub type Numbers = Vec<i128>;

/// One thread at one wave operation.
#[derive(Clone)]
pub struct Visit {
    /// Text that only the operation's line holds.
    pub text: String,
    /// As `steps` names it, with any cluster size after a space.
    pub name: &'static str,
    /// The counters of the loops around it, outermost first.
    pub when: Vec<u32>,
    pub operand: Numbers,
    /// The result is cut to so many bits; a negative number makes it signed.
    pub bits: i32,
    pub argument: Numbers,
}

type Lanes = BTreeMap<usize, Visit>;

pub fn numbers(value: &Value) -> Option<Numbers> {
    match value {
        Value::Null => None,
        Value::Bool(truth) => Some(vec![(*truth).into()]),
        Value::Array(parts) => Some(parts.iter().map(numbers).collect::<Option<Vec<_>>>()?.concat()),
        other => Some(vec![other.to_string().trim_matches('"').trim_end_matches(".0").parse().expect("whole")]),
    }
}

pub fn mask(lanes: impl Iterator<Item = usize>) -> Numbers {
    let bits = lanes.fold(0u128, |bits, lane| bits | 1 << lane);
    (0..4).map(|word| i128::from((bits >> (32 * word)) as u32)).collect()
}

fn has(mask: &[i128], lane: usize) -> bool {
    mask[lane / 32] >> (lane % 32) & 1 == 1
}

fn name_and_cluster(visit: &Visit, size: usize) -> (&'static str, usize) {
    visit.name.split_once(' ').map_or((visit.name, size), |(name, cluster)| (name, cluster.parse().unwrap()))
}

/// For a shuffle, the lane that is asked for.
fn wanted(lanes: &Lanes, lane: usize, size: usize) -> Option<usize> {
    let (name, cluster) = name_and_cluster(&lanes[&lane], size);
    let by = lanes[&lane].argument.first().map_or(0, |by| *by as usize);
    Some(match name {
        "broadcast_first" => *lanes.keys().next().unwrap(),
        "broadcast" | "shuffle" => by,
        "shuffle_up" => lane.wrapping_sub(by),
        "shuffle_down" => lane + by,
        "shuffle_xor" => lane ^ by,
        "quad_broadcast" => lane / 4 * 4 + by,
        "quad_swap" => lane / 4 * 4 + [[1, 0, 3, 2], [2, 3, 0, 1], [3, 2, 1, 0]][by][lane % 4],
        "rotate" | "clustered_rotate" => lane / cluster * cluster + (lane + by) % cluster,
        _ => return None,
    })
}

fn arithmetic(lanes: &Lanes, lane: usize, size: usize) -> Numbers {
    let (own, (name, cluster)) = (&lanes[&lane], name_and_cluster(&lanes[&lane], size));
    let counts = |other: usize| {
        other / cluster == lane / cluster
            && (!name.contains("partitioned") || has(&own.argument, other))
            && (!name.contains("inclusive") || other <= lane)
            && (!name.contains("exclusive") || other < lane)
    };
    let span = 1i128 << own.bits.abs();
    let least = if own.bits < 0 { -span / 2 } else { 0 };
    let (identity, apply): (i128, fn(i128, i128) -> i128) = match name.rsplit('_').next().unwrap() {
        "add" => (0, |a, b| a + b),
        "mul" => (1, i128::wrapping_mul),
        "min" => (least + span - 1, i128::min),
        "max" => (least, i128::max),
        "and" => (-1, |a, b| a & b),
        "or" => (0, |a, b| a | b),
        "xor" => (0, |a, b| a ^ b),
        other => panic!("no such operation: {other}"),
    };
    let component = |index: usize| {
        let operands = lanes.iter().filter(|(other, _)| counts(**other)).map(|(_, visit)| visit.operand[index]);
        operands.fold(identity, apply).wrapping_sub(least).rem_euclid(span) + least
    };
    (0..own.operand.len()).map(component).collect()
}

fn result(lanes: &Lanes, lane: usize, size: usize) -> Option<Numbers> {
    if let Some(source) = wanted(lanes, lane, size) {
        return lanes.get(&source).map(|visit| visit.operand.clone());
    }
    let own = &lanes[&lane];
    let holding = |operand: Numbers| lanes.keys().copied().filter(move |other| lanes[other].operand == operand);
    let set_below = |end: usize| (0..end).filter(|&bit| has(&own.operand, bit));
    let scalar = match own.name {
        "ballot" => return Some(mask(holding(vec![1]))),
        "match" => return Some(mask(holding(own.operand.clone()))),
        "elect" => (lanes.keys().next() == Some(&lane)).into(),
        "all" => (holding(vec![0]).count() == 0).into(),
        "any" => (holding(vec![1]).count() > 0).into(),
        "quad_all" => holding(vec![0]).all(|other| other / 4 != lane / 4).into(),
        "quad_any" => holding(vec![1]).any(|other| other / 4 == lane / 4).into(),
        "all_equal" => (holding(own.operand.clone()).count() == lanes.len()).into(),
        "inverse_ballot" => has(&own.operand, lane).into(),
        "ballot_bit_extract" => has(&own.operand, own.argument[0] as usize).into(),
        "ballot_bit_count" => set_below(size).count(),
        "ballot_inclusive_bit_count" => set_below(lane + 1).count(),
        "ballot_exclusive_bit_count" => set_below(lane).count(),
        "ballot_find_lsb" => set_below(size).next().unwrap(),
        "ballot_find_msb" => set_below(size).next_back().unwrap(),
        _ => return Some(arithmetic(lanes, lane, size)),
    };
    Some(vec![scalar as i128])
}

/// The number of the one line that holds `text`.
pub fn line_of(source: &str, text: &str) -> u32 {
    let lines: Vec<u32> = source.lines().zip(1..).filter(|(line, _)| line.contains(text)).map(|(_, n)| n).collect();
    assert_eq!(lines.len(), 1, "the lines with `{text}`");
    lines[0]
}

/// Compares the wave steps of `steps --json` with what `visits` gives for each thread and the threads of its wave.
/// Waves take `threads` threads in order. Returns what differs.
pub fn differences(
    steps: &[Value],
    source: &str,
    (threads, size): (usize, usize),
    visits: impl Fn(usize, &[usize]) -> Vec<Visit>,
) -> Vec<String> {
    type Place = (usize, u32, &'static str);
    let mut expected: BTreeMap<Place, BTreeMap<Vec<u32>, Lanes>> = BTreeMap::new();
    let mut lines: BTreeMap<String, u32> = BTreeMap::new();
    for (wave, members) in (0..threads).collect::<Vec<_>>().chunks(size).enumerate() {
        for (lane, &thread) in members.iter().enumerate() {
            for visit in visits(thread, members) {
                let line = *lines.entry(visit.text.clone()).or_insert_with(|| line_of(source, &visit.text));
                let times = expected.entry((wave, line, name_and_cluster(&visit, size).0)).or_default();
                times.entry(visit.when.clone()).or_default().insert(lane, visit);
            }
        }
    }
    let mut found = Vec::new();
    for step in steps.iter().filter(|step| step["kind"] == "wave") {
        let (wave, line) = (step["wave"].as_u64().unwrap() as usize, step["line"].as_u64().unwrap() as u32);
        let here = format!("wave {wave} of {size} lanes, line {line}, {}", step["name"]);
        let on_line = expected.range_mut((wave, line, "")..(wave, line + 1, ""));
        let mut named = on_line.filter(|((.., name), _)| step["name"] == *name);
        let Some((_, lanes)) = named.next().and_then(|(_, times)| times.pop_first()) else {
            found.push(format!("{here}: a step too many"));
            continue;
        };
        let mut compare = |key: &str, of_lane: &dyn Fn(usize) -> Option<Numbers>| {
            let wanted: Vec<_> = (0..size).map(of_lane).collect();
            let actual: Vec<_> = (0..size).map(|lane| numbers(&step[key][lane])).collect();
            found.extend((wanted != actual).then(|| format!("{here}: {key} are {}, not {wanted:?}", step[key])));
        };
        let given = |numbers: &Numbers| Some(numbers.clone()).filter(|numbers| !numbers.is_empty());
        compare("active", &|lane| Some(vec![lanes.contains_key(&lane).into()]));
        compare("threads", &|lane| Some(vec![(wave * size + lane) as i128]).filter(|own| own[0] < threads as i128));
        compare("operands", &|lane| given(&lanes.get(&lane)?.operand));
        compare("arguments", &|lane| given(&lanes.get(&lane)?.argument));
        compare("values", &|lane| lanes.get(&lane).and_then(|_| result(&lanes, lane, size)));
        compare("source_lanes", &|lane| {
            let source = lanes.get(&lane).and_then(|_| wanted(&lanes, lane, size))?;
            lanes.contains_key(&source).then(|| vec![source as i128])
        });
    }
    let missing = expected.iter().filter(|(_, times)| !times.is_empty());
    found.extend(missing.map(|(place, _)| format!("a step is missing at {place:?}, with {size} lanes")));
    found
}
