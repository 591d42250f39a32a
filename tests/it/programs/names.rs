//! Which variables and calls the steps show, in cases that the random programs seldom or never reach.

use lanescope::{Scenario, Trace};

use crate::support::Folder;

fn simulate(file: &str, text: &str) -> Trace {
    let folder = Folder::with(&[(file, text)]);
    Scenario::load(folder.path(file)).unwrap().simulate(4, 0..1).unwrap()
}

/// The names of the assignments and calls of one wave.
fn shown(file: &str, text: &str) -> Vec<String> {
    let trace = simulate(file, text);
    trace.steps().filter(|step| matches!(step.kind(), "assign" | "call")).map(|step| step.name()).collect()
}

fn shown_in_glsl(code: &str) -> Vec<String> {
    shown("k.comp", &format!("#version 450\nlayout(binding = 0) buffer B {{ uint o[4]; }};\n{code}"))
}

#[test]
fn glslangs_copy_of_a_constant_array_is_no_variable() {
    assert_eq!(shown_in_glsl("const uint c[2] = uint[2](3, 4);\nvoid main() { uint x = c[o[0] & 1]; }"), ["x"]);
}

#[test]
fn an_author_may_use_the_names_of_glslangs_temporaries() {
    let glsl = "uint f(uint a) { return a; }\nvoid main() { uint param = o[0]; uint indexable = f(param); }";
    assert_eq!(shown_in_glsl(glsl), ["param", "f", "a", "indexable"]);
    let wgsl = "fn f(p: ptr<function, u32>) { *p = 2u; }
        @compute @workgroup_size(1) fn main() { var param = 1u; f(&param); }";
    assert_eq!(shown("k.wgsl", wgsl), ["param", "f", "param"]);
}

#[test]
fn a_call_of_an_empty_function_is_shown() {
    assert_eq!(shown_in_glsl("void f(uint a) {}\nvoid main() { f(o[0]); }"), ["f", "a"]);
}

#[test]
fn the_parameters_of_an_inlined_function_are_on_its_first_line() {
    let text = "RWStructuredBuffer<uint> o;
        [ForceInline] void twice(uint n) {
            o[0] = n * 2;
        }
        [numthreads(1, 1, 1)] void main() {
            twice(o[0]);
        }";
    let trace = simulate("k.slang", text);
    assert_eq!(trace.steps().find(|step| step.name() == "n").unwrap().line(), 2);
}
