//! Specialization constants: one id is one constant, and operations on them are folded.

use serde_json::{Value, json};

use crate::engines::tool;
use crate::support::{Folder, Output};

/// The workgroup's size and `BLOCK` are two constants of different types with one id.
const SHARED_ID: &str = "#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const int BLOCK = 4;
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer O { int o[]; };
void main() { o[gl_LocalInvocationIndex] = BLOCK; }
";

/// A folder whose `s.json` runs [`SHARED_ID`] with these values.
fn with_constants(constants: Value) -> Folder {
    let scenario = json!({ "shader": "k.comp", "constants": constants, "buffers": { "0:0": { "count": 4 } } });
    Folder::with(&[("k.comp", SHARED_ID), ("s.json", &scenario.to_string())])
}

fn simulate(folder: &Folder) -> Output {
    folder.run("run s.json --engine sim --json")
}

fn only_buffer(output: &Output) -> Value {
    output.json()["buffers"].as_object().unwrap().values().next().unwrap().clone()
}

#[test]
fn a_value_goes_to_every_constant_with_the_id() {
    for constants in [json!({ "BLOCK": 3 }), json!({ "0": 3 }), json!({ "BLOCK": 3, "0": "0x3" })] {
        let folder = with_constants(constants.clone());
        for output in [simulate(&folder), folder.on_lavapipe(8, "run s.json --json")] {
            assert_eq!(only_buffer(&output), json!([3, 3, 3, 0]), "{constants}");
        }
        assert_eq!(simulate(&folder).json()["notes"], json!([]), "{constants}");
    }
}

#[test]
fn two_values_for_one_id_are_refused() {
    let output = simulate(&with_constants(json!({ "BLOCK": 3, "0": 2 })));
    let message = output.refusal();
    assert!(message.contains("`BLOCK` and `0` are the same constant (id 0), but are given 3 and 2"), "{message}");
}

/// That is what Vulkan does, and is seldom meant.
#[test]
fn without_a_value_each_keeps_its_default_and_a_note_says_so() {
    let output = simulate(&with_constants(json!({})));
    assert_eq!(only_buffer(&output), json!([4, 0, 0, 0]));
    let notes = output.json()["notes"].to_string();
    assert!(notes.contains("id 0") && notes.contains("4 for `BLOCK`") && notes.contains("1 for"), "{notes}");
}

/// The types and constants that every assembled module has, in SPIR-V assembly.
const DECLARATIONS: &str = "\
%void = OpTypeVoid
%function = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%int = OpTypeInt 32 1
%ulong = OpTypeInt 64 0
%half = OpTypeFloat 16
%float = OpTypeFloat 32
%double = OpTypeFloat 64
%uint2 = OpTypeVector %uint 2
%uint4 = OpTypeVector %uint 4
%float4 = OpTypeVector %float 4
%bool4 = OpTypeVector %bool 4
%c0 = OpConstant %uint 0
%c1 = OpSpecConstant %uint 1
%c2 = OpConstant %uint 2
%c3 = OpSpecConstant %uint 3
%c4 = OpSpecConstant %uint 4
%wide = OpSpecConstant %ulong 0x700000009
%yes = OpSpecConstantTrue %bool
%no = OpSpecConstantFalse %bool
%v12 = OpSpecConstantComposite %uint2 %c1 %c2
%v34 = OpSpecConstantComposite %uint2 %c3 %c4
%v1234 = OpSpecConstantComposite %uint4 %c1 %c2 %c3 %c4
%Rows = OpTypeArray %uint2 %c2
%Mixed = OpTypeStruct %uint2 %ulong %uint %Rows %uint4
%rows = OpSpecConstantComposite %Rows %v34 %v12
%mixed = OpSpecConstantComposite %Mixed %v12 %wide %c4 %rows %v1234";

/// Assembles and runs a module that stores the constant `%result`, which `constants` must define.
///
/// `given` has the values that the scenario gives to specialization constants.
fn run_assembled(decorations: &str, constants: &str, given: Value) -> Output {
    let (_, definition) = constants.rsplit_once("%result = ").unwrap();
    let result_type = definition.split_whitespace().nth(1).unwrap();
    let text = format!(
        "OpCapability Shader
        OpCapability Int64
        OpCapability Float16
        OpCapability Float64
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main \"main\" %out
        OpExecutionMode %main LocalSize 1 1 1
        {decorations}
        OpDecorate %Out Block
        OpMemberDecorate %Out 0 Offset 0
        OpDecorate %out DescriptorSet 0
        OpDecorate %out Binding 0
        {DECLARATIONS}
        {constants}
        %Out = OpTypeStruct {result_type}
        %OutPointer = OpTypePointer StorageBuffer %Out
        %Pointer = OpTypePointer StorageBuffer {result_type}
        %out = OpVariable %OutPointer StorageBuffer
        %main = OpFunction %void None %function
        %start = OpLabel
        %place = OpAccessChain %Pointer %out %c0
        OpStore %place %result
        OpReturn
        OpFunctionEnd"
    );
    let scenario = json!({ "shader": "k.spv", "constants": given });
    let folder = Folder::with(&[("k.spvasm", &text), ("s.json", &scenario.to_string())]);
    tool(&folder, "spirv-as --target-env vulkan1.2 k.spvasm -o k.spv");
    simulate(&folder)
}

#[test]
fn constants_of_different_types_share_the_bits_of_one_value() {
    let decorations = "OpName %f \"SCALE\"\nOpDecorate %f SpecId 7\nOpDecorate %c1 SpecId 7\nOpDecorate %no SpecId 7";
    let constants = "%f = OpSpecConstant %float 1
        %truth = OpSpecConstantOp %uint Select %no %c4 %c3
        %result = OpSpecConstantComposite %uint2 %c1 %truth";
    let by_name = run_assembled(decorations, constants, json!({ "SCALE": 2 }));
    assert_eq!(only_buffer(&by_name), json!([0x4000_0000, 4]));
    let by_number = run_assembled(decorations, constants, json!({ "7": 2 }));
    assert!(by_number.refusal().contains("id 7 belongs to constants of the types u32 and f32"), "{}", by_number.stderr);
}

#[test]
fn constants_of_different_sizes_cannot_share_a_value() {
    let sizes = "OpDecorate %wide SpecId 7\nOpDecorate %c1 SpecId 7";
    let two_sizes = run_assembled(sizes, "%result = OpSpecConstantComposite %uint2 %c1 %c1", json!({ "7": 2 }));
    assert!(two_sizes.refusal().contains("differ in size"), "{}", two_sizes.stderr);
}

#[track_caller]
fn assert_folds_to(constants: &str, expected: Value) {
    let output = run_assembled("", constants, json!({}));
    assert_eq!(only_buffer(&output), expected, "{constants}");
}

#[test]
fn parts_of_composites_are_extracted() {
    assert_folds_to("%result = OpSpecConstantOp %uint CompositeExtract %mixed 2", json!([4]));
    assert_folds_to("%result = OpSpecConstantOp %ulong CompositeExtract %mixed 1", json!([0x7_0000_0009u64]));
    assert_folds_to("%result = OpSpecConstantOp %uint4 CompositeExtract %mixed 4", json!([1, 2, 3, 4]));
    assert_folds_to("%result = OpSpecConstantOp %uint CompositeExtract %mixed 3 1 0", json!([1]));
    assert_folds_to("%result = OpSpecConstantOp %uint4 VectorShuffle %v34 %v1234 5 0 2 1", json!([4, 3, 1, 4]));

    let in_two_steps = "%array = OpSpecConstantOp %Rows CompositeExtract %mixed 3
        %result = OpSpecConstantOp %uint2 CompositeExtract %array 0";
    assert_folds_to(in_two_steps, json!([3, 4]));
}

#[test]
fn parts_of_composites_are_replaced() {
    assert_folds_to("%result = OpSpecConstantOp %uint4 CompositeInsert %c0 %v1234 2", json!([1, 2, 0, 4]));

    let nested = "%changed = OpSpecConstantOp %Mixed CompositeInsert %c0 %mixed 3 1 1
        %result = OpSpecConstantOp %uint2 CompositeExtract %changed 3 1";
    assert_folds_to(nested, json!([1, 0]));
}

#[test]
fn a_select_picks_a_whole_composite_or_each_component() {
    let whole = "%other = OpSpecConstantComposite %Rows %v12 %v34
        %picked = OpSpecConstantOp %Rows Select %no %rows %other
        %result = OpSpecConstantOp %uint2 CompositeExtract %picked 1";
    assert_folds_to(whole, json!([3, 4]));

    let by_component = "%which = OpSpecConstantComposite %bool4 %yes %no %no %yes
        %zeros = OpConstantNull %uint4
        %result = OpSpecConstantOp %uint4 Select %which %v1234 %zeros";
    assert_folds_to(by_component, json!([1, 0, 0, 4]));
}

#[test]
fn floats_are_converted_and_quantized() {
    // 2049 and 2051 are ties, 1e-5 is below the smallest normal f16, and 65520 rounds to infinity.
    let quantized = "%a = OpSpecConstant %float 2049
        %b = OpSpecConstant %float 2051
        %c = OpSpecConstant %float 1e-5
        %d = OpSpecConstant %float -65520
        %all = OpSpecConstantComposite %float4 %a %b %c %d
        %result = OpSpecConstantOp %float4 QuantizeToF16 %all";
    assert_folds_to(quantized, json!([2048.0, 2052.0, 0.0, "-inf"]));

    let converted = "%a = OpSpecConstant %double 2049.0000001
        %narrow = OpSpecConstantOp %half FConvert %a
        %result = OpSpecConstantOp %float FConvert %narrow";
    assert_folds_to(converted, json!([2050.0]));
}

const MINUS_SEVEN: &str = "%n = OpSpecConstant %int -7";

#[test]
fn every_integer_operation_that_vulkan_allows_is_folded() {
    for (operation, expected) in [
        ("%int SNegate %n", 7i64),
        ("%int Not %n", 6),
        ("%int IAdd %n %c3", -4),
        ("%int ISub %n %c3", -10),
        ("%int IMul %n %c3", -21),
        ("%int SDiv %n %c3", -2),
        ("%int SRem %n %c3", -1),
        ("%int SMod %n %c3", 2),
        ("%uint UDiv %c4 %c3", 1),
        ("%uint UMod %c3 %c2", 1),
        ("%int ShiftRightArithmetic %n %c1", -4),
        ("%int ShiftRightLogical %n %c1", 0x7FFF_FFFC),
        ("%ulong ShiftLeftLogical %wide %c4", 0x70_0000_0090),
        ("%int BitwiseOr %n %c3", -5),
        ("%int BitwiseXor %n %c3", -6),
        ("%int BitwiseAnd %n %c3", 1),
        ("%uint UConvert %wide", 9),
        ("%ulong UConvert %n", 0xFFFF_FFF9),
        ("%int SConvert %wide", 9),
    ] {
        assert_folds_to(&format!("{MINUS_SEVEN}\n%result = OpSpecConstantOp {operation}"), json!([expected]));
    }
}

#[test]
fn every_comparison_and_logical_operation_that_vulkan_allows_is_folded() {
    for (test, expected) in [
        ("LogicalOr %yes %no", 1),
        ("LogicalAnd %yes %no", 0),
        ("LogicalNot %no", 1),
        ("LogicalEqual %yes %no", 0),
        ("LogicalNotEqual %yes %no", 1),
        ("IEqual %n %c3", 0),
        ("INotEqual %n %c3", 1),
        ("ULessThan %n %c3", 0),
        ("SLessThan %n %c3", 1),
        ("UGreaterThan %n %c3", 1),
        ("SGreaterThan %n %c3", 0),
        ("ULessThanEqual %n %c3", 0),
        ("SLessThanEqual %n %n", 1),
        ("UGreaterThanEqual %n %n", 1),
        ("SGreaterThanEqual %n %c3", 0),
    ] {
        let constants = format!(
            "{MINUS_SEVEN}
            %test = OpSpecConstantOp %bool {test}
            %result = OpSpecConstantOp %uint Select %test %c1 %c0"
        );
        assert_folds_to(&constants, json!([expected]));
    }
}

#[test]
fn other_operations_are_refused_by_name() {
    for (constants, name) in [
        ("%a = OpSpecConstant %float 1\n%result = OpSpecConstantOp %float FAdd %a %a", "OpFAdd"),
        ("%result = OpSpecConstantOp %uint AccessChain %c1 %c1", "OpAccessChain"),
        ("%result = OpSpecConstantOp %uint CompositeExtract %mixed 5", "OpCompositeExtract"),
        ("%result = OpSpecConstantOp %uint2 VectorShuffle %v12 %v34 0 4", "OpVectorShuffle"),
    ] {
        let output = run_assembled("", constants, json!({}));
        assert!(output.refusal().contains(name), "{}", output.stderr);
    }
}
