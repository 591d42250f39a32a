//! NaNs and infinities that are stored, and the line where each arose.

use serde_json::json;

use super::shader::{Shader, finding_kinds, glsl, hlsl, wgsl};

const KIND: &str = "non-finite";
const FLOATS: &str = "@group(0) @binding(1) var<storage, read_write> floats: array<f32>;";

fn floats(body: &str) -> Shader {
    wgsl(&format!("{FLOATS}\nvar<workgroup> tile: array<f32, 16>;"), &format!("let x = f32(t);\n{body}"))
}

fn first_input_is(shader: &Shader, value: &str) -> Shader {
    shader.with_keys(json!({ "buffers": { "floats": { "data": [value], "count": 16, "fill": 1 } } }))
}

#[test]
fn a_nan_is_followed_through_variables_shared_memory_and_waves() {
    let body = "let root = sqrt(x - 1.0); // !
        tile[t] = root * 2.0;
        workgroupBarrier();
        let total = subgroupAdd(tile[15u - t]);
        floats[t] = total + 1.0; // !";
    floats(body).warns(KIND).replace("x - 1.0", "x").is_clean();
}

#[test]
fn a_nan_of_two_infinities_names_where_they_arose_too() {
    let body = "let weight = exp(x * 8.0); // !\nlet share = weight / (weight + 1.0); // !\nfloats[t] = share; // !";
    let finding = floats(body).warns(KIND).first_finding();
    assert_eq!(finding["headline"], "a NaN from `inf / inf` is stored to `floats`");
    assert_eq!(finding["witnesses"][1]["label"], "lane 4 of wave 1 gets an infinity from `exp(96.0)`");
}

#[test]
fn a_sum_across_a_wave_can_overflow() {
    let body = "let large = 1e38 + x;\nlet total = subgroupAdd(large); // !\nfloats[t] = total; // !";
    floats(body).warns(KIND).replace("1e38", "1e37").is_clean();
}

#[test]
fn what_does_not_reach_memory_is_no_finding() {
    floats("let inverse = 1.0 / x;\nfloats[t] = select(inverse, 0.0, t == 0u);").is_clean();
    floats("floats[t] = exp(-1.0 / x) + min(1.0 / x, 9.0);").is_clean();
    floats("out[t] = u32(1.0 / x > 0.5);").is_clean();
}

#[test]
fn an_infinity_that_is_given_is_no_finding() {
    first_input_is(&floats("floats[t] = floats[t] * 2.0 - x;"), "-inf").is_clean();
    first_input_is(&floats("floats[t] = floats[t] - floats[t]; // !"), "-inf").warns(KIND);
    glsl("layout(binding = 1) buffer F { float floats[]; };", "floats[t] = -1.0 / 0.0 + float(t);").is_clean();
}

#[test]
fn a_nan_in_the_input_is_named_only_if_an_output_is_wrong() {
    let shader = floats("let given = floats[t]; // !\nfloats[t] = given + 1.0; // !");
    first_input_is(&shader, "nan").is_clean();
    let keys = json!({ "buffers": { "floats": { "data": ["nan"], "count": 16 } }, "expect": { "floats": [1] } });
    let finding = shader.with_keys(keys).warns(KIND).first_finding();
    assert_eq!(finding["headline"], "a NaN from `floats` is stored to `floats`");
}

#[test]
fn a_float_is_followed_into_an_integer_buffer() {
    floats("let inverse = 1.0 / x; // !\nout[t] = bitcast<u32>(inverse); // !").warns(KIND);
    floats("let large = x * 1e4;\nout[t] = pack2x16float(vec2(large, 1.0)); // !")
        .warns(KIND)
        .replace("1e4", "1e3")
        .is_clean();
    hlsl("", "output[t] = f32tof16(t * 1e4) << 16; // !").warns(KIND);
}

#[test]
fn a_texture_does_not_hide_a_nan_or_an_overflow() {
    for (format, value, fixed) in [("rgba8unorm", "sqrt(x - 1.0)", "sqrt(x)"), ("rgba16float", "x * 1e4", "x * 1e3")] {
        let texture = format!("@group(0) @binding(1) var image: texture_storage_2d<{format}, write>;");
        let body = format!("let x = f32(t);\ntextureStore(image, vec2(t, 0u), vec4({value})); // !");
        let shader = wgsl(&texture, &body).with_keys(json!({ "buffers": { "image": { "size": [16, 1] } } }));
        shader.warns(KIND).replace(value, fixed).is_clean();
    }
}

#[test]
fn later_passes_do_not_repeat_the_finding() {
    let body = "if out[t] == 0u { floats[t] = 1.0 / x; } // !\nelse { floats[t] += 1.0; }\nout[t] = 1u;";
    let keys = json!({ "buffers": { "out": { "count": 16 } }, "passes": [{}, {}] });
    floats(body).with_keys(keys).warns(KIND);
}

#[test]
fn a_gpu_run_that_stores_a_nan_gets_its_line_from_a_simulation() {
    let shader = floats("let inverse = 1.0 / x; // !\nfloats[t] = inverse; // !");
    let report = shader.folder().on_lavapipe(8, "run s.json --json").json();
    assert_eq!(finding_kinds(&report), [KIND]);
    assert_eq!(report["findings"][0]["simulated"], true);
    assert_eq!(shader.captured_findings(), [shader.marked(KIND, "warning")]);
}
