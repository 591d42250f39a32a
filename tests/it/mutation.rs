//! Every barrier and every guard in the lessons is needed, and `check` notices when one is gone.
//!
//! A mutant is a shader with one line changed. It is caught if `check` fails on a lesson that uses the shader, either
//! as that lesson is written or with other values for the constants that it lets the reader choose. A mutant that is
//! not caught must be shown to be equivalent: see [`Shader::is_equivalent`].

use std::collections::BTreeMap;

use lanescope::Scenario;
use serde_json::{Value, json};

use crate::lesson_files::correct_lessons;
use crate::support::Folder;

/// A mutant may loop forever, and this ends it soon.
const MAX_ITERATIONS: u32 = 10_000;

/// Changes a line, or returns `None` if it has nothing to change.
type Mutation = fn(&str) -> Option<String>;

fn remove_barrier(line: &str) -> Option<String> {
    if line.trim().ends_with("Barrier();") { Some(String::new()) } else { None }
}

/// Makes an `if` let every thread through.
fn remove_guard(line: &str) -> Option<String> {
    let condition = condition_of(line)?;
    Some(line.replacen(&format!("if {condition}"), "if true", 1))
}

fn condition_of(line: &str) -> Option<&str> {
    let (condition, _) = line.trim().strip_prefix("if ")?.split_once(" {")?;
    Some(condition)
}

/// A correct shader, and the scenarios that use it.
struct Shader {
    /// Its path from the root of the repository. The scenarios are in a folder beside that of the shader.
    path: String,
    source: String,
    scenarios: Vec<Value>,
}

struct Mutant {
    /// The number of the line that was changed, from 1.
    line: u32,
    /// What that line said before.
    original: String,
    source: String,
}

#[derive(Debug, PartialEq)]
enum Outcome {
    Caught,
    Equivalent,
    Survived,
}

/// What one simulation did.
struct Run {
    /// The line of each step.
    lines: Vec<u32>,
    /// The buffers that the scenario has expectations for, in the form of its `expect`.
    output: Value,
}

impl Run {
    /// Whether two runs went through the same lines, leaving one line out of account.
    fn has_same_path(&self, other: &Self, ignored_line: u32) -> bool {
        let counts = |line: &&u32| **line != ignored_line;
        self.lines.iter().filter(counts).eq(other.lines.iter().filter(counts))
    }
}

impl Shader {
    fn mutants(&self, mutation: Mutation) -> Vec<Mutant> {
        let lines: Vec<&str> = self.source.lines().collect();
        let mut mutants = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            let Some(changed) = mutation(line) else { continue };
            let mut mutated = lines.clone();
            mutated[index] = &changed;
            mutants.push(Mutant { line: index as u32 + 1, original: line.trim().into(), source: mutated.join("\n") });
        }
        mutants
    }

    fn judge(&self, mutant: &Mutant) -> Outcome {
        if !self.passes(&mutant.source, &self.scenarios) {
            return Outcome::Caught;
        }

        // A lesson says what to expect only of its own constants. With others, a mutant is held to the original's output.
        let mut variants: Vec<Value> = self.scenarios.iter().flat_map(with_every_choice).collect();
        for variant in &mut variants {
            variant["expect"] = self.simulate(&self.source, variant).output;
        }
        if !self.passes(&mutant.source, &variants) {
            assert!(self.passes(&self.source, &variants), "{} fails with some of its choices", self.path);
            return Outcome::Caught;
        }

        if self.is_equivalent(mutant) { Outcome::Equivalent } else { Outcome::Survived }
    }

    /// Whether the guard that a mutant lacks only chooses between two ways to compute the same thing.
    ///
    /// The argument uses neither `check` nor the mutant's output:
    ///
    /// 1. The guard is `CONSTANT == value`, and the reader may choose that value. So the guard is the same in all threads.
    /// 2. That choice does not change the output of the original, whatever the other constants are.
    /// 3. The mutant runs the very lines that the original runs, either with that choice or without it.
    ///
    /// So the mutant is a variant that the lesson itself offers as correct, and no check should fail it.
    fn is_equivalent(&self, mutant: &Mutant) -> bool {
        let Some(choice) = condition_of(&mutant.original).and_then(Choice::tested_by) else {
            return false;
        };
        if !self.scenarios.iter().all(|scenario| choice.is_offered_by(scenario)) {
            return false;
        }
        self.scenarios.iter().flat_map(with_every_choice).all(|variant| {
            let original = self.simulate(&self.source, &variant);
            let chosen = self.simulate(&self.source, &choice.applied_to(&variant));
            let mutated = self.simulate(&mutant.source, &variant);
            chosen.output == original.output
                && (mutated.has_same_path(&chosen, mutant.line) || mutated.has_same_path(&original, mutant.line))
        })
    }

    /// Whether `check` passes all these scenarios when the shader has this text.
    fn passes(&self, source: &str, scenarios: &[Value]) -> bool {
        let folder = Folder::with(&[(&self.path, source)]);
        // Without many a guard, all lanes store one value. That is only a warning, but the lessons do without it.
        let mut command = format!("check --json --deny data-race,lockstep-race --max-iterations {MAX_ITERATIONS}");
        for (index, scenario) in scenarios.iter().enumerate() {
            let file = format!("scenarios/{index}.json");
            folder.write(&file, scenario.to_string());
            command += &format!(" {file}");
        }

        // A mutant that does not compile proves nothing, and `json_lines` fails on it.
        let output = folder.run(&command);
        let reports = output.json_lines();
        assert_eq!(reports.len(), scenarios.len());
        let passed = reports.iter().all(|report| report["passed"] == true);
        assert_eq!(passed, output.status == 0);
        passed
    }

    /// Simulates a scenario at the first wave size that it is written for.
    fn simulate(&self, source: &str, scenario: &Value) -> Run {
        let folder = Folder::with(&[(&self.path, source), ("scenarios/run.json", &scenario.to_string())]);
        let wave_size = scenario["wave_size"][0].as_u64().unwrap_or(32) as u32;
        let trace = Scenario::load(folder.path("scenarios/run.json")).unwrap().simulate(wave_size, 0..1).unwrap();

        let mut output = json!({});
        for name in scenario["expect"].as_object().unwrap().keys() {
            output[name] = trace.buffer(name).unwrap().into_iter().map(to_json).collect();
        }
        Run { lines: trace.steps().map(|step| step.line()).collect(), output }
    }
}

fn to_json(value: lanescope::Value) -> Value {
    match value {
        lanescope::Value::Integer(integer) => json!(integer),
        lanescope::Value::Float(float) => json!(float),
        other => panic!("a buffer holds {other:?}"),
    }
}

/// A value for one constant.
struct Choice {
    constant: String,
    value: Value,
}

impl Choice {
    /// Reads a condition such as `NATIVE == 1u`.
    fn tested_by(condition: &str) -> Option<Self> {
        let (constant, literal) = condition.split_once(" == ")?;
        let value: u32 = literal.trim_end_matches('u').parse().ok()?;
        Some(Self { constant: constant.into(), value: value.into() })
    }

    fn is_offered_by(&self, scenario: &Value) -> bool {
        offered_values(&scenario["constants"][&self.constant]).contains(&self.value)
    }

    fn applied_to(&self, scenario: &Value) -> Value {
        let mut changed = scenario.clone();
        changed["constants"][&self.constant] = self.value.clone();
        changed
    }
}

/// The values that an entry of a scenario's `constants` lets the reader choose from.
fn offered_values(constant: &Value) -> Vec<Value> {
    match &constant["choices"] {
        Value::Array(values) => values.clone(),
        Value::Object(labelled) => labelled.values().cloned().collect(),
        _ => Vec::new(),
    }
}

/// A scenario with each combination of the choices that it offers. If it offers none, that is just the scenario.
fn with_every_choice(scenario: &Value) -> Vec<Value> {
    let mut variants = vec![scenario.clone()];
    let Some(constants) = scenario["constants"].as_object() else {
        return variants;
    };
    for (name, constant) in constants {
        let mut extended = Vec::new();
        for value in offered_values(constant) {
            let choice = Choice { constant: name.clone(), value };
            extended.extend(variants.iter().map(|variant| choice.applied_to(variant)));
        }
        if !extended.is_empty() {
            variants = extended;
        }
    }
    variants
}

/// The shaders of the lessons that are not bug hunts.
fn lesson_shaders() -> Vec<Shader> {
    let mut by_path = BTreeMap::new();
    for lesson in correct_lessons() {
        let unused = Shader { path: lesson.shader.clone(), source: lesson.source, scenarios: Vec::new() };
        by_path.entry(lesson.shader).or_insert(unused).scenarios.push(lesson.scenario);
    }
    by_path.into_values().collect()
}

/// Changes one line of a lesson at a time, wherever `mutation` applies.
fn assert_no_mutant_survives(mutation: Mutation, min_caught: usize) {
    let mut caught = 0;
    let mut survivors = Vec::new();
    for shader in lesson_shaders() {
        let mutants = shader.mutants(mutation);
        assert!(
            mutants.is_empty() || shader.passes(&shader.source, &shader.scenarios),
            "{} fails as it is",
            shader.path
        );
        for mutant in mutants {
            let place = format!("{}:{}: {}", shader.path, mutant.line, mutant.original);
            match shader.judge(&mutant) {
                Outcome::Caught => caught += 1,
                Outcome::Equivalent => println!("equivalent: {place}"),
                Outcome::Survived => survivors.push(place),
            }
        }
    }
    println!("{caught} mutants were caught");
    assert!(survivors.is_empty(), "`check` passes without these:\n{}", survivors.join("\n"));
    assert!(caught >= min_caught, "only {caught} mutants were caught");
}

#[test]
fn check_catches_each_removed_barrier() {
    assert_no_mutant_survives(remove_barrier, 12);
}

#[test]
fn check_catches_each_removed_guard() {
    assert_no_mutant_survives(remove_guard, 40);
}

#[test]
fn only_a_guard_between_two_correct_variants_counts_as_equivalent() {
    let source = "override SHIFT: u32 = 0u;
        override PLUS_ONE: u32 = 1u;
        @group(0) @binding(0) var<storage, read_write> out: array<u32, 4>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
            var twice = t + t;
            if SHIFT == 1u {
                twice = t << 1u;
            }
            if PLUS_ONE == 1u { twice += 1u; }
            if t < 4u { out[t] = twice; }
        }";
    let scenario = json!({
        "shader": "../shaders/k.wgsl",
        "constants": { "SHIFT": { "value": 0, "choices": [0, 1] }, "PLUS_ONE": { "value": 1, "choices": [0, 1] } },
        "expect": { "out": [1, 3, 5, 7] },
    });
    let shader = Shader { path: "shaders/k.wgsl".into(), source: source.into(), scenarios: vec![scenario] };
    let [shift, plus_one, needless] = &shader.mutants(remove_guard)[..] else { panic!("there are three guards") };

    assert_eq!(shader.judge(shift), Outcome::Equivalent);
    assert_eq!(shader.judge(plus_one), Outcome::Caught);
    assert!(!shader.is_equivalent(plus_one));
    assert_eq!(shader.judge(needless), Outcome::Survived);
}
