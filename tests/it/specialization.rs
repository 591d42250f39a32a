//! Specialization constants: one id is one constant, and operations on them are folded.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Folder, Output, finish};

/// The workgroup's size and `BLOCK` are two constants of different types with one id.
const SHARED_ID: &str = "#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const int BLOCK = 4;
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer O { int o[]; };
void main() { o[gl_LocalInvocationIndex] = BLOCK; }
";

fn with_constants(shader: &str, constants: Value) -> Folder {
    let scenario = json!({ "shader": shader, "constants": constants, "buffers": { "0:0": { "count": 4 } } });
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
        let folder = with_constants("k.comp", constants.clone());
        for output in [simulate(&folder), folder.on_lavapipe(8, "run s.json --json")] {
            assert_eq!(only_buffer(&output), json!([3, 3, 3, 0]), "{constants}");
        }
        assert_eq!(simulate(&folder).json()["notes"], json!([]), "{constants}");
    }
}

#[test]
fn two_values_for_one_id_are_refused() {
    let output = simulate(&with_constants("k.comp", json!({ "BLOCK": 3, "0": 2 })));
    let message = output.refusal();
    assert!(message.contains("`BLOCK` and `0` are the same constant (id 0), but are given 3 and 2"), "{message}");
}

/// That is what Vulkan does, and is seldom meant.
#[test]
fn without_a_value_each_keeps_its_default_and_a_note_says_so() {
    let output = simulate(&with_constants("k.comp", json!({})));
    assert_eq!(only_buffer(&output), json!([4, 0, 0, 0]));
    let notes = output.json()["notes"].to_string();
    assert!(notes.contains("id 0") && notes.contains("4 for `BLOCK`") && notes.contains("1 for"), "{notes}");
}

/// Runs a module that stores the four words of the constant `%result`.
fn assembled(decorations: &str, constants: &str, given: Value) -> Output {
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
        %mixed = OpSpecConstantComposite %Mixed %v12 %wide %c4 %rows %v1234
        {constants}
        %Out = OpTypeStruct {ty}
        %OutPointer = OpTypePointer StorageBuffer %Out
        %Pointer = OpTypePointer StorageBuffer {ty}
        %out = OpVariable %OutPointer StorageBuffer
        %main = OpFunction %void None %function
        %start = OpLabel
        %place = OpAccessChain %Pointer %out %c0
        OpStore %place %result
        OpReturn
        OpFunctionEnd",
        ty = constants.rsplit_once("%result = ").unwrap().1.split_whitespace().nth(1).unwrap(),
    );
    let scenario = json!({ "shader": "k.spv", "constants": given });
    let folder = Folder::with(&[("k.spvasm", &text), ("s.json", &scenario.to_string())]);
    let mut assembler = Command::new("spirv-as");
    assembler.current_dir(folder.path("")).args(["--target-env", "vulkan1.2", "k.spvasm", "-o", "k.spv"]);
    let output = finish(&mut assembler);
    assert_eq!(output.status, 0, "{}", output.stderr);
    simulate(&folder)
}

#[test]
fn constants_of_different_types_share_the_bits_of_one_value() {
    let decorations = "OpName %f \"SCALE\"\nOpDecorate %f SpecId 7\nOpDecorate %c1 SpecId 7\nOpDecorate %no SpecId 7";
    let constants = "%f = OpSpecConstant %float 1
        %truth = OpSpecConstantOp %uint Select %no %c4 %c3
        %result = OpSpecConstantComposite %uint2 %c1 %truth";
    let by_name = assembled(decorations, constants, json!({ "SCALE": 2 }));
    assert_eq!(only_buffer(&by_name), json!([0x4000_0000, 4]));
    let by_number = assembled(decorations, constants, json!({ "7": 2 }));
    assert!(by_number.refusal().contains("id 7 belongs to constants of the types u32 and f32"), "{}", by_number.stderr);

    let sizes = "OpDecorate %wide SpecId 7\nOpDecorate %c1 SpecId 7";
    let two_sizes = assembled(sizes, "%result = OpSpecConstantComposite %uint2 %c1 %c1", json!({ "7": 2 }));
    assert!(two_sizes.refusal().contains("differ in size"), "{}", two_sizes.stderr);
}

#[track_caller]
fn check_folding(cases: &[(&str, Value)]) {
    let mut wrong = Vec::new();
    for (constants, expected) in cases {
        let output = assembled("", constants, json!({}));
        if output.status == 2 || only_buffer(&output) != *expected {
            wrong.push(format!("{constants}\nshould give {expected}: {}{}", output.stdout, output.stderr));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn parts_of_composites_are_taken_and_replaced() {
    check_folding(&[
        ("%result = OpSpecConstantOp %uint CompositeExtract %mixed 2", json!([4])),
        ("%result = OpSpecConstantOp %ulong CompositeExtract %mixed 1", json!([0x7_0000_0009u64])),
        ("%result = OpSpecConstantOp %uint4 CompositeExtract %mixed 4", json!([1, 2, 3, 4])),
        ("%result = OpSpecConstantOp %uint CompositeExtract %mixed 3 1 0", json!([1])),
        (
            "%array = OpSpecConstantOp %Rows CompositeExtract %mixed 3
            %result = OpSpecConstantOp %uint2 CompositeExtract %array 0",
            json!([3, 4]),
        ),
        ("%result = OpSpecConstantOp %uint4 CompositeInsert %c0 %v1234 2", json!([1, 2, 0, 4])),
        (
            "%changed = OpSpecConstantOp %Mixed CompositeInsert %c0 %mixed 3 1 1
            %result = OpSpecConstantOp %uint2 CompositeExtract %changed 3 1",
            json!([1, 0]),
        ),
        ("%result = OpSpecConstantOp %uint4 VectorShuffle %v34 %v1234 5 0 2 1", json!([4, 3, 1, 4])),
        (
            "%other = OpSpecConstantComposite %Rows %v12 %v34
            %picked = OpSpecConstantOp %Rows Select %no %rows %other
            %result = OpSpecConstantOp %uint2 CompositeExtract %picked 1",
            json!([3, 4]),
        ),
        (
            "%which = OpSpecConstantComposite %bool4 %yes %no %no %yes
            %zeros = OpConstantNull %uint4
            %result = OpSpecConstantOp %uint4 Select %which %v1234 %zeros",
            json!([1, 0, 0, 4]),
        ),
    ]);
}

#[test]
fn floats_are_converted_and_quantized() {
    check_folding(&[
        // 2049 and 2051 are ties, 1e-5 is below the least normal f16, and 65520 rounds to infinity.
        (
            "%a = OpSpecConstant %float 2049
            %b = OpSpecConstant %float 2051
            %c = OpSpecConstant %float 1e-5
            %d = OpSpecConstant %float -65520
            %all = OpSpecConstantComposite %float4 %a %b %c %d
            %result = OpSpecConstantOp %float4 QuantizeToF16 %all",
            json!([2048.0, 2052.0, 0.0, "-inf"]),
        ),
        (
            "%a = OpSpecConstant %double 2049.0000001
            %narrow = OpSpecConstantOp %half FConvert %a
            %result = OpSpecConstantOp %float FConvert %narrow",
            json!([2050.0]),
        ),
    ]);
}

#[test]
fn every_integer_operation_that_vulkan_allows_is_folded() {
    let minus_seven = "%n = OpSpecConstant %int -7";
    let mut cases = Vec::new();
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
        cases.push((format!("{minus_seven}\n%result = OpSpecConstantOp {operation}"), json!([expected])));
    }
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
        let select = "%result = OpSpecConstantOp %uint Select %test %c1 %c0";
        cases.push((format!("{minus_seven}\n%test = OpSpecConstantOp %bool {test}\n{select}"), json!([expected])));
    }
    let cases: Vec<(&str, Value)> = cases.iter().map(|(text, expected)| (text.as_str(), expected.clone())).collect();
    check_folding(&cases);
}

#[test]
fn other_operations_are_refused_by_name() {
    for (constants, name) in [
        ("%a = OpSpecConstant %float 1\n%result = OpSpecConstantOp %float FAdd %a %a", "OpFAdd"),
        ("%result = OpSpecConstantOp %uint AccessChain %c1 %c1", "OpAccessChain"),
        ("%result = OpSpecConstantOp %uint CompositeExtract %mixed 5", "OpCompositeExtract"),
        ("%result = OpSpecConstantOp %uint2 VectorShuffle %v12 %v34 0 4", "OpVectorShuffle"),
    ] {
        let output = assembled("", constants, json!({}));
        assert!(output.refusal().contains(name), "{}", output.stderr);
    }
}
