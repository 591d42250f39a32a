//! What wave operations must give, worked out from the Vulkan specification with none of the engines' code.
//!
//! A test says which operations each thread reaches, and when. The threads of one wave that reach an operation at the
//! same time make a step. [`differences`] compares those steps with the ones that an engine recorded.

use std::collections::BTreeMap;

use serde_json::Value;

/// The scalars of a value. Floats in these tests are whole numbers.
pub type Numbers = Vec<i128>;

const BALLOT_WORDS: usize = 4;
const QUAD_LANES: usize = 4;
/// For the horizontal, vertical and diagonal swap, the lane of the quad that each of its lanes reads.
const QUAD_SWAPS: [[usize; QUAD_LANES]; 3] = [[1, 0, 3, 2], [2, 3, 0, 1], [3, 2, 1, 0]];

/// One thread at one wave operation.
#[derive(Clone)]
pub struct Visit {
    /// Text that only the operation's line holds.
    pub text: String,
    /// The name that `lanescope steps` gives the operation. A cluster size may follow, as in `clustered_add 4`.
    pub name: &'static str,
    /// The counters of the loops around it, outermost first.
    pub when: Vec<u32>,
    pub operand: Numbers,
    /// The width of the result. It is negated for a signed type, so -16 stands for `i16`.
    pub bits: i32,
    pub argument: Numbers,
}

impl Visit {
    /// The name without its cluster size.
    fn operation(&self) -> &'static str {
        self.name.split_once(' ').map_or(self.name, |(operation, _)| operation)
    }

    fn cluster_size(&self) -> Option<usize> {
        let (_, size) = self.name.split_once(' ')?;
        Some(size.parse().unwrap())
    }
}

/// The ballot that has these lanes.
pub fn mask(lanes: impl Iterator<Item = usize>) -> Numbers {
    let mut words = vec![0; BALLOT_WORDS];
    for lane in lanes {
        words[lane / 32] |= 1 << (lane % 32);
    }
    words
}

fn mask_has(mask: &[i128], lane: usize) -> bool {
    mask[lane / 32] & (1 << (lane % 32)) != 0
}

/// One wave operation, run once by one wave.
struct Step {
    wave_size: usize,
    /// The visit of each active lane, by lane number.
    lanes: BTreeMap<usize, Visit>,
}

impl Step {
    fn lowest_lane(&self) -> usize {
        *self.lanes.keys().next().unwrap()
    }

    /// The active lanes that have this operand.
    fn lanes_with(&self, operand: &[i128]) -> impl Iterator<Item = usize> {
        self.lanes.keys().copied().filter(move |lane| self.lanes[lane].operand == operand)
    }

    /// For a shuffle, the lane that `lane` asks for. That may be inactive, or outside the wave.
    fn requested_lane(&self, lane: usize) -> Option<usize> {
        let visit = &self.lanes[&lane];
        let argument = visit.argument.first().map_or(0, |&argument| argument as usize);
        let cluster_size = visit.cluster_size().unwrap_or(self.wave_size);
        let quad_start = lane / QUAD_LANES * QUAD_LANES;
        let requested = match visit.operation() {
            "broadcast_first" => self.lowest_lane(),
            "broadcast" | "shuffle" => argument,
            "shuffle_up" => lane.wrapping_sub(argument),
            "shuffle_down" => lane + argument,
            "shuffle_xor" => lane ^ argument,
            "quad_broadcast" => quad_start + argument,
            "quad_swap" => quad_start + QUAD_SWAPS[argument][lane % QUAD_LANES],
            "rotate" | "clustered_rotate" => lane / cluster_size * cluster_size + (lane + argument) % cluster_size,
            _ => return None,
        };
        Some(requested)
    }

    /// The result in an active lane, or `None` if it is undefined.
    fn result(&self, lane: usize) -> Option<Numbers> {
        if let Some(requested) = self.requested_lane(lane) {
            return self.lanes.get(&requested).map(|source| source.operand.clone());
        }

        let visit = &self.lanes[&lane];
        let in_own_quad = |other: usize| other / QUAD_LANES == lane / QUAD_LANES;
        let set_bits_below = |end: usize| (0..end).filter(|&bit| mask_has(&visit.operand, bit));
        let scalar = match visit.operation() {
            "ballot" => return Some(mask(self.lanes_with(&[1]))),
            "match" => return Some(mask(self.lanes_with(&visit.operand))),
            "elect" => usize::from(lane == self.lowest_lane()),
            "all" => usize::from(self.lanes_with(&[0]).count() == 0),
            "any" => usize::from(self.lanes_with(&[1]).count() > 0),
            "quad_all" => usize::from(!self.lanes_with(&[0]).any(in_own_quad)),
            "quad_any" => usize::from(self.lanes_with(&[1]).any(in_own_quad)),
            "all_equal" => usize::from(self.lanes_with(&visit.operand).count() == self.lanes.len()),
            "inverse_ballot" => usize::from(mask_has(&visit.operand, lane)),
            "ballot_bit_extract" => usize::from(mask_has(&visit.operand, visit.argument[0] as usize)),
            "ballot_bit_count" => set_bits_below(self.wave_size).count(),
            "ballot_inclusive_bit_count" => set_bits_below(lane + 1).count(),
            "ballot_exclusive_bit_count" => set_bits_below(lane).count(),
            "ballot_find_lsb" => set_bits_below(self.wave_size).min().unwrap(),
            "ballot_find_msb" => set_bits_below(self.wave_size).max().unwrap(),
            _ => return Some(self.arithmetic_result(lane)),
        };
        Some(vec![scalar as i128])
    }

    /// The result of a reduction or a scan, whose name ends with that of its operator.
    fn arithmetic_result(&self, lane: usize) -> Numbers {
        let visit = &self.lanes[&lane];
        let operator = visit.operation().rsplit('_').next().unwrap();
        let value_count = 1i128 << visit.bits.abs();
        let min = if visit.bits < 0 { -value_count / 2 } else { 0 };
        let max = min + value_count - 1;

        let contributors = self.contributors(lane);
        let mut components = Vec::new();
        for component in 0..visit.operand.len() {
            let operands = contributors.iter().map(|other| self.lanes[other].operand[component]);
            let total = match operator {
                "add" => operands.sum(),
                "mul" => operands.fold(1, i128::wrapping_mul),
                "min" => operands.fold(max, i128::min),
                "max" => operands.fold(min, i128::max),
                "and" => operands.fold(-1, |a, b| a & b),
                "or" => operands.fold(0, |a, b| a | b),
                "xor" => operands.fold(0, |a, b| a ^ b),
                other => panic!("no such operator: {other}"),
            };
            // The total wraps around into the range of the result's type.
            components.push(total.wrapping_sub(min).rem_euclid(value_count) + min);
        }
        components
    }

    /// The lanes whose operands go into the result of a reduction or a scan in `lane`.
    fn contributors(&self, lane: usize) -> Vec<usize> {
        let visit = &self.lanes[&lane];
        let mut lanes: Vec<usize> = self.lanes.keys().copied().collect();
        if let Some(size) = visit.cluster_size() {
            lanes.retain(|other| other / size == lane / size);
        }
        if visit.name.contains("partitioned") {
            lanes.retain(|&other| mask_has(&visit.argument, other));
        }
        if visit.name.contains("inclusive") {
            lanes.retain(|&other| other <= lane);
        }
        if visit.name.contains("exclusive") {
            lanes.retain(|&other| other < lane);
        }
        lanes
    }

    /// What `lanescope steps --json` must give for a lane under each key. `thread` is the one that the lane holds.
    fn expected_json(&self, lane: usize, thread: Option<usize>) -> BTreeMap<&'static str, Numbers> {
        let mut json = BTreeMap::new();
        json.insert("active", vec![self.lanes.contains_key(&lane).into()]);
        if let Some(thread) = thread {
            json.insert("threads", vec![thread as i128]);
        }
        let Some(visit) = self.lanes.get(&lane) else { return json };

        json.insert("operands", visit.operand.clone());
        json.insert("arguments", visit.argument.clone());
        if let Some(result) = self.result(lane) {
            json.insert("values", result);
        }
        if let Some(source) = self.requested_lane(lane)
            && self.lanes.contains_key(&source)
        {
            json.insert("source_lanes", vec![source as i128]);
        }
        json
    }
}

/// The keys of a recorded step that have an entry for each lane.
const LANE_KEYS: [&str; 6] = ["active", "threads", "operands", "arguments", "values", "source_lanes"];

/// The scalars of a value in JSON. There are none if it is null, or has a part that is.
fn numbers(value: &Value) -> Numbers {
    match value {
        Value::Null => Vec::new(),
        Value::Bool(truth) => vec![(*truth).into()],
        Value::Array(parts) => {
            let parts: Vec<Numbers> = parts.iter().map(numbers).collect();
            if parts.iter().any(Vec::is_empty) { Vec::new() } else { parts.concat() }
        }
        other => vec![other.to_string().trim_matches('"').trim_end_matches(".0").parse().expect("a whole number")],
    }
}

/// The number of the one line that holds `text`.
pub fn line_of(source: &str, text: &str) -> u32 {
    let mut found = Vec::new();
    for (number, line) in (1..).zip(source.lines()) {
        if line.contains(text) {
            found.push(number);
        }
    }
    assert_eq!(found.len(), 1, "the lines with `{text}`");
    found[0]
}

/// A workgroup whose waves take its threads in order.
#[derive(Clone, Copy)]
pub struct Workgroup {
    pub threads: usize,
    pub wave_size: usize,
}

impl Workgroup {
    fn threads_of_wave(self, wave: usize) -> Vec<usize> {
        (wave * self.wave_size..self.threads).take(self.wave_size).collect()
    }
}

/// One wave at one operation of the source.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    wave: usize,
    line: u32,
    operation: String,
}

/// The steps at one place, by [`Visit::when`]. That is also the order in which they run.
type StepsInOrder = BTreeMap<Vec<u32>, Step>;

fn expected_steps(
    source: &str,
    workgroup: Workgroup,
    visits: impl Fn(usize, &[usize]) -> Vec<Visit>,
) -> BTreeMap<Place, StepsInOrder> {
    let wave_size = workgroup.wave_size;
    let mut expected: BTreeMap<Place, StepsInOrder> = BTreeMap::new();
    let mut known_lines = BTreeMap::new();
    for thread in 0..workgroup.threads {
        let wave = thread / wave_size;
        for visit in visits(thread, &workgroup.threads_of_wave(wave)) {
            let line = *known_lines.entry(visit.text.clone()).or_insert_with(|| line_of(source, &visit.text));
            let steps = expected.entry(Place { wave, line, operation: visit.operation().into() }).or_default();
            let step = steps.entry(visit.when.clone()).or_insert(Step { wave_size, lanes: BTreeMap::new() });
            step.lanes.insert(thread % wave_size, visit);
        }
    }
    expected
}

/// Compares the wave operations among the `recorded` steps with the model, and describes each difference.
///
/// `visits` is given a thread and all threads of its wave, and returns the operations that the thread reaches.
pub fn differences(
    recorded: &[Value],
    source: &str,
    workgroup: Workgroup,
    visits: impl Fn(usize, &[usize]) -> Vec<Visit>,
) -> Vec<String> {
    let mut expected = expected_steps(source, workgroup, visits);
    let mut found = Vec::new();
    for actual in recorded.iter().filter(|step| step["kind"] == "wave") {
        let place = Place {
            wave: actual["wave"].as_u64().unwrap() as usize,
            line: actual["line"].as_u64().unwrap() as u32,
            operation: actual["name"].as_str().unwrap().into(),
        };
        let Some((_, step)) = expected.get_mut(&place).and_then(StepsInOrder::pop_first) else {
            found.push(format!("{place:?}: there is a step too many"));
            continue;
        };

        let threads = workgroup.threads_of_wave(place.wave);
        for lane in 0..workgroup.wave_size {
            let mut json = step.expected_json(lane, threads.get(lane).copied());
            for key in LANE_KEYS {
                let wanted = json.remove(key).unwrap_or_default();
                if numbers(&actual[key][lane]) != wanted {
                    found.push(format!("{place:?}: lane {lane} of {key} {} is not {wanted:?}", actual[key]));
                }
            }
        }
    }

    for (place, steps) in expected {
        if !steps.is_empty() {
            found.push(format!("{place:?}: a step is missing"));
        }
    }
    found
}
