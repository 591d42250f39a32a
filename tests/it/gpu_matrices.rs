//! Cooperative matrices on both engines, against a product that is computed here.

use serde_json::{Value, json};

use crate::engines::{BOTH, GPU, Machine, PORTABLE, SIMULATOR, assert_simulator_agrees};
use crate::support::Folder;

const SIDE: usize = 8;
const PRODUCT: &str = "sum = coopMatMulAdd(left, right, sum);";

/// A kernel that loads `a` by rows and `b` by columns, starts `sum` at 1, runs `body`, and stores `sum` by rows.
fn glsl(factor: &str, sum: &str, body: &str) -> String {
    format!(
        "#version 450
        #extension GL_KHR_cooperative_matrix : require
        #extension GL_KHR_memory_scope_semantics : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        #define TILE(T, USE) coopmat<T, gl_ScopeSubgroup, 8, 8, USE>
        layout(local_size_x = 8) in;
        layout(binding = 0) buffer A {{ {factor} a[]; }};
        layout(binding = 1) buffer B {{ {factor} b[]; }};
        layout(binding = 2) buffer C {{ {sum} c[]; }};
        void main() {{
            TILE({factor}, gl_MatrixUseA) left;
            TILE({factor}, gl_MatrixUseB) right;
            TILE({sum}, gl_MatrixUseAccumulator) sum = TILE({sum}, gl_MatrixUseAccumulator)(1);
            coopMatLoad(left, a, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
            coopMatLoad(right, b, 0, 8, gl_CooperativeMatrixLayoutColumnMajor);
            {body}
            coopMatStore(sum, c, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
        }}"
    )
}

/// Small integers, whose product is exact in every type. `finish` is applied to each element of `a × b + 1`.
fn scenario(finish: fn(i32) -> i32) -> Value {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut matrix = || (0..SIDE * SIDE).map(|_| rng.i32(-4..=4)).collect::<Vec<_>>();
    let a = matrix();
    let b = matrix();
    let mut c = Vec::new();
    for row in a.chunks(SIDE) {
        for column in b.chunks(SIDE) {
            c.push(finish(1 + row.iter().zip(column).map(|(left, right)| left * right).sum::<i32>()));
        }
    }
    json!({ "buffers": { "a": a, "b": b, "c": { "count": SIDE * SIDE } }, "expect": { "c": c } })
}

#[test]
fn a_product_is_one_step_of_the_wave_in_each_type() {
    for (factor, sum) in [("float16_t", "float"), ("float16_t", "float16_t"), ("int8_t", "int")] {
        let folder = Folder::with_scenario("k.comp", &glsl(factor, sum, PRODUCT), scenario(|value| value));
        for machine in [Machine::Simulator(128), SIMULATOR, GPU] {
            let steps = machine.passes(&folder, "s.json");
            assert_eq!(steps.iter().filter(|step| step["kind"] == "wave").count(), 1, "{factor} on {machine:?}");
        }
        assert_simulator_agrees(&folder, "s.json");
    }
}

#[test]
fn arithmetic_and_indexing_reach_every_element() {
    let body =
        format!("{PRODUCT} sum = sum * 2.0 + sum; for (int i = 0; i < sum.length(); i++) sum[i] = max(sum[i], 0);");
    let folder =
        Folder::with_scenario("k.comp", &glsl("float16_t", "float", &body), scenario(|value| (3 * value).max(0)));
    for machine in BOTH {
        machine.passes(&folder, "s.json");
    }
}

#[test]
fn wgsl_multiplies_too() {
    let shader = "enable wgpu_cooperative_matrix;
        @group(0) @binding(0) var<storage> a: array<f32>;
        @group(0) @binding(1) var<storage> b: array<f32>;
        @group(0) @binding(2) var<storage, read_write> c: array<f32>;
        var<workgroup> staged: array<f32, 64>;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {
            for (var i = 0u; i < 8; i++) { staged[8 * t + i] = a[8 * t + i]; }
            workgroupBarrier();
            let left = coopLoadT<coop_mat8x8<f32, A>>(&staged[0], 8);
            let right = coopLoad<coop_mat8x8<f32, B>>(&b[0], 8);
            let sum = coopLoadT<coop_mat8x8<f32, C>>(&c[0], 8);
            coopStoreT(coopMultiplyAdd(left, right, sum), &c[0], 8);
        }";
    let mut given = scenario(|value| value);
    given["buffers"]["c"]["fill"] = 1.into();
    let folder = Folder::with_scenario("k.wgsl", shader, given);
    for machine in [SIMULATOR, GPU, PORTABLE] {
        machine.passes(&folder, "s.json");
    }

    // The lanes past the last column read nothing, so they do not race with the store.
    folder.write("k.wgsl", shader.replace("size(8)", "size(32)").replace("i < 8;", "i < 8 && t < 8;"));
    Machine::Simulator(32).passes(&folder, "s.json");
}

#[test]
fn a_tile_past_its_buffer_and_a_divergent_product_are_found() {
    let mut short = scenario(|value| value);
    short["buffers"]["b"] = json!({ "count": SIDE * SIDE - 1 });
    let folder = Folder::with_scenario("k.comp", &glsl("float16_t", "float", PRODUCT), short);
    let finding = &SIMULATOR.record(&folder, "s.json").report["findings"][0];
    assert!(finding["kind"] == "out-of-bounds" && finding["lines"] == json!([15]), "{finding}");

    let body = format!("if (gl_LocalInvocationIndex < 5) {PRODUCT}");
    let folder = Folder::with_scenario("k.comp", &glsl("float16_t", "float", &body), scenario(|value| value));
    let finding = &SIMULATOR.record(&folder, "s.json").report["findings"][0];
    assert!(finding["severity"] == "error" && finding["lines"].to_string().contains("16"), "{finding}");
}

#[test]
fn a_wave_that_is_narrower_than_a_tile_is_refused() {
    let folder = Folder::with_scenario("k.comp", &glsl("float16_t", "float", PRODUCT), scenario(|value| value));
    let output = Machine::Simulator(4).run(&folder, "run s.json");
    assert!(output.refusal().contains("cooperative matri"), "{}", output.stderr);

    let shader = "using namespace linalg; RWStructuredBuffer<float> c;
        [shader(\"compute\")] [numthreads(16, 1, 1)] void main() {
            CoopMat<float, MemoryScope.Subgroup, 16, 16, CoopMatMatrixUse.MatrixAccumulator>(1)
                .Store<CoopMatMatrixLayout.RowMajor>(c, 0, 16);
        }";
    let output = SIMULATOR.run(&Folder::with(&[("k.slang", shader)]), "run k.slang");
    assert!(output.refusal().contains("cooperative matri"), "{}", output.stderr);
}
