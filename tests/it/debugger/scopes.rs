//! Which locals are in scope at a step, in each language.

use super::*;

/// The three texts have the same statements on the same lines.
const WGSL: &str = "@group(0) @binding(0) var<storage, read_write> o: array<u32, 4>;

fn twice(v: u32) -> u32 { let doubled = v * 2u;
  return doubled; }
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) id: u32) {
  let t = id;
  var x = t + 10u;
  for (var i = 0u; i < 2u; i++) {
    o[t] += x;
    let x = i + 100u;
    if t % 2u == i {
      let picked = t + x;
      o[t] += picked;
    } else if t > 0u {
      o[t] += 1u;
    }
  }
  o[t] += twice(x);
  {
    let inner = x + 1u;
    o[t] += inner;
  }
  o[t] += x;
  let late = t + 1u;
  o[t] += late;
}";

const C_BODY: &str = "
  uint t = ID;
  uint x = t + 10u;
  for (uint i = 0u; i < 2u; i++) {
    o[t] += x;
    uint x = i + 100u;
    if (t % 2u == i) {
      uint picked = t + x;
      o[t] += picked;
    } else if (t > 0u) {
      o[t] += 1u;
    }
  }
  o[t] += twice(x);
  {
    uint inner = x + 1u;
    o[t] += inner;
  }
  o[t] += x;
  uint late = t + 1u;
  o[t] += late;
}";
const C_TWICE: &str = "uint twice(uint v) { uint doubled = v * 2u;\n  return doubled; }\n";
const GLSL_START: &str = "#version 450\nlayout(local_size_x = 4) in; layout(binding = 0) buffer O { uint o[4]; };\n";

fn traces() -> Vec<(&'static str, Arc<Trace>)> {
    let glsl = format!("{GLSL_START}{C_TWICE}void main() {{{}", C_BODY.replace("ID", "gl_LocalInvocationIndex"));
    let main = "[numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {";
    let hlsl = format!("RWStructuredBuffer<uint> o;\n\n{C_TWICE}{main}{}", C_BODY.replace("ID", "id"));
    let shaders = [("k.wgsl", WGSL), ("k.comp", &glsl), ("k.hlsl", &hlsl), ("k.slang", &hlsl)];
    shaders.into_iter().map(|shader| (shader.0, Arc::new(trace_of(&[shader], &at_wave(4))))).collect()
}

/// GLSL has no parameter `id`, so that is left out.
fn names(session: &Session) -> Vec<String> {
    let step = session.step().unwrap();
    let locals = session.trace().locals_in_scope(&step, step.site.frame);
    let names = locals.iter().map(|local| step.debug_info.variables[local.variable].name.clone());
    let mut names: Vec<String> = names.filter(|name| name != "id").collect();
    names.sort();
    names
}

#[test]
fn a_local_is_in_scope_from_its_declaration_to_the_end_of_its_block() {
    for (file, trace) in traces() {
        for (line, expected) in [
            (3, "doubled v"),
            (7, "t x"),
            (8, "i t x"),
            (9, "i t x"),
            (13, "i picked t x"),
            (14, "i t x"),
            (15, "i t x"),
            (18, "t x"),
            (21, "inner t x"),
            (23, "t x"),
            (25, "late t x"),
        ] {
            assert_eq!(names(&at_line(&trace, line)).join(" "), expected, "{file}, line {line}");
        }

        // The inner `x` hides the outer only after its declaration, even in the second iteration.
        for (line, expected) in [(9, "12"), (13, "101"), (8, "12"), (23, "12")] {
            assert_eq!(values(&at_line(&trace, line), "x")[2], expected, "{file}, line {line}");
        }
        // The even lanes set `picked` in the first iteration, and that variable is gone.
        assert_eq!(values(&at_line(&trace, 13), "picked"), ["not set", "102", "not set", "104"], "{file}");
        for name in ["i", "doubled", "late"] {
            assert_eq!(at_line(&trace, 23).evaluate(name), Err(format!("`{name}` is not in scope here")), "{file}");
        }
        assert_eq!(values(&at_line(&trace, 3), "x")[1], "11", "{file}: a watch also sees the caller");
    }
}

#[test]
fn a_local_that_is_declared_without_a_value_outlives_the_block_that_sets_it() {
    let source = "RWStructuredBuffer<uint> o;
        [numthreads(4, 1, 1)] void main(uint t : SV_GroupIndex) {
            uint count = 2, previous;
            for (uint i = 0; i < count; i++)
            {
                o[t] += 1;
                previous = t + i + 5;
            }
            o[t] += previous;
        }";
    let trace = Arc::new(trace_of(&[("k.hlsl", source)], &at_wave(4)));
    assert_eq!(values(&at_line(&trace, 6), "previous"), ["5", "6", "7", "8"]);
    assert_eq!(names(&at_line(&trace, 9)), ["count", "previous", "t"]);
}

#[test]
fn a_condition_on_a_name_that_is_out_of_scope_is_refused() {
    let session = debug(SCAN, 8);
    let check = |at: u32, condition: &str| {
        let breakpoint = Breakpoint { condition: condition.into(), ..Trigger::Line(line(at)).into() };
        breakpoint.checked_condition(session.trace()).err()
    };
    assert_eq!(check(10, "sums[d] < below"), None);
    assert_eq!(check(13, "sums[d] > 0").as_deref(), Some("`d` is not in scope here"));
}

#[test]
fn a_trace_of_the_first_release_has_scopes() {
    let trace = Trace::open(&crate::support::project("tests/fixtures/version_1/simulated.lanes"), u64::MAX).unwrap();
    let mut assignments = 0;
    for step in trace.all_steps().filter(|step| step.site.kind.name() == "assign") {
        let assigned = step.site.kind.access().unwrap().variable;
        assert!(trace.locals_in_scope(&step, step.site.frame).iter().any(|local| local.variable == assigned));
        assignments += 1;
    }
    assert!(assignments > 0);
}
