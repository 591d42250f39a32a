//! A capture follows undefined values through variables and calls.

use lanescope::{Trace, Value};

use crate::support::Folder;

/// The name of the variable in each assignment that gives lane 0 an undefined value.
fn undefined_assignments(file: &str, text: &str) -> Vec<String> {
    let folder = Folder::with(&[(file, text)]);
    let output = folder.on_lavapipe(4, &format!("run {file} --save t.lanes"));
    assert!(output.status < 2, "{}", output.stderr);
    let trace = Trace::open(folder.path("t.lanes")).unwrap();
    let assignments = trace.steps().filter(|step| step.kind() == "assign");
    assignments.filter(|step| step.values(0) == Some(vec![Value::Undefined])).map(|step| step.name()).collect()
}

#[test]
fn a_missing_lane_is_followed_through_a_variable_with_an_initializer() {
    let text = "@group(0) @binding(0) var<storage, read_write> o: array<u32, 4>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
            var x = 7u;
            x = subgroupShuffleUp(t, 1u);
            var other = 7u;
            let follows = x + 1u;
            x = 2u;
            let fine = x + other;
            o[t] = fine;
        }";
    assert_eq!(undefined_assignments("k.wgsl", text), ["x", "follows"]);
}

#[test]
fn a_parameter_does_not_stay_undefined_for_the_next_call() {
    let text = "#version 450
        #extension GL_KHR_shader_subgroup_shuffle_relative : enable
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer B { uint o[4]; };
        void f(uint p) { uint before = p; p = subgroupShuffleUp(p, 1); }
        void main() { for (int i = 0; i < 2; i++) { f(3); } o[gl_LocalInvocationIndex] = 1; }";
    assert_eq!(undefined_assignments("k.comp", text), ["p", "p"]);
}
