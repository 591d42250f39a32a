//! The extensions, defines and includes of real builds.

use std::fs::File;

use serde_json::json;

use super::{COMPILERS, has_note, kernel, output, simulate, steps, with_kernel};
use crate::support::{Folder, finish};

/// GLSL for four threads, whose number is `t`, with the output `o`. `globals` is on line 3, and `body` on line 5.
fn glsl(globals: &str, body: &str) -> String {
    format!(
        "#version 450\nlayout(local_size_x = 4) in; layout(binding = 0) buffer O {{ uint o[]; }};\n{globals}\n\
         void main() {{ uint t = gl_LocalInvocationIndex;\n{body}\n}}\n"
    )
}

/// A folder with the same kernel in each language that has a preprocessor, and the arguments that run each.
fn in_every_language(globals: &str, body: &str) -> (Folder, [&'static str; 4]) {
    let folder = with_kernel(globals, body);
    folder.write("k.slang", kernel(globals, body));
    folder.write("k.comp", glsl(globals, body));
    (folder, ["k.hlsl --compiler dxc", "k.hlsl --compiler slangc", "k.slang", "k.comp"])
}

#[test]
fn the_extension_or_the_option_gives_the_language() {
    let folder = Folder::with(&[("glsl.csh", &glsl("", "o[t] = t;")), ("k.txt", &glsl("", "o[t] = t;"))]);
    for extension in ["hlsli", "fx", "usf", "csh"] {
        folder.write(&format!("k.{extension}"), kernel("", "o[t] = t;"));
        assert_eq!(output(&folder, &format!("k.{extension}")), json!([0, 1, 2, 3]));
    }
    folder.write("k.json", r#"{ "shader": "k.txt", "language": "glsl" }"#);
    for arguments in ["glsl.csh", "k.txt --language glsl", "k.json"] {
        assert_eq!(output(&folder, arguments), json!([0, 1, 2, 3]));
    }
    folder.write("k.json", r#"{ "shader": "k.txt", "language": "gsl" }"#);
    assert!(folder.run("run k.json").refusal().contains("did you mean `glsl`"));
}

#[test]
fn a_shader_or_a_scenario_can_come_from_standard_input() {
    let folder = Folder::with(&[("k.comp", &glsl("#include \"h.h\"", "o[t] = t * K;")), ("h.h", "#define K 5")]);
    folder.write("k.json", r#"{ "shader": "k.comp" }"#);
    let piped = |file, arguments| finish(folder.command(arguments).stdin(File::open(folder.path(file)).unwrap()));
    assert_eq!(piped("k.comp", "run - --language glsl --json").json()["buffers"]["o"], json!([0, 5, 10, 15]));
    assert_eq!(piped("k.json", "check - --json").json()["passed"], true);
    assert!(piped("k.comp", "run -").refusal().contains("--language"));
}

#[test]
fn defines_with_arguments_and_forced_includes_move_no_line() {
    let (folder, shaders) = in_every_language("", "o[t] = MIX(t, 3) + BIAS;");
    folder.write("config/first.h", "#define BIAS (MIX(10, 10))");
    for shader in shaders {
        let arguments = format!("{shader} -D MIX(a,b)=((a)*(b)) --force-include config/first.h");
        assert_eq!(output(&folder, &arguments), json!([100, 103, 106, 109]));
        let line = if shader == "k.comp" { 5 } else { 4 };
        assert_eq!(steps(&folder, &arguments).last().unwrap(), &format!("{line} store o"));
    }
    assert!(folder.run("run k.comp -D MIX(a,a)=1").refusal().contains("two parameters named `a`"));
}

#[test]
fn a_new_scenario_keeps_the_options_of_the_build() {
    let folder = Folder::with(&[("k.txt", &kernel("", "o[t] = TWICE(t) + BIAS;")), ("first.h", "#define BIAS 1")]);
    folder.write("out/keep", "");
    let options = "--language hlsl --compiler slangc --layout d3d -D TWICE(x)=2*x --force-include first.h";
    assert_eq!(folder.run(&format!("new k.txt {options} -o out/k.json")).status, 0);
    let report = simulate(&folder, "out/k.json");
    assert_eq!(report["compiler"], "slangc");
    assert_eq!(report["buffers"]["o"], json!([1, 3, 5, 7]));
}

#[test]
fn a_missing_define_is_asked_for_by_name() {
    let (folder, shaders) = in_every_language("", "ITEM item = MIX(t, f(1, 2)); o[t] = item;");
    for shader in shaders {
        let refused = folder.run(&format!("run {shader}"));
        assert!(refused.refusal().contains("give -D ITEM=VALUE -D 'MIX(a,b)=VALUE'"), "{}", refused.stderr);
    }
    let misspelt = with_kernel("static const uint SIZE = 4;", "o[t] = SIZE + szie;");
    assert!(!misspelt.run("run k.hlsl").refusal().contains("-D"));
}

#[test]
fn includes_that_were_saved_on_windows_are_found_and_read() {
    let (folder, shaders) = in_every_language(r#"#include "common\größe.H""#, "o[t] = next(t);");
    // The comment has a letter of Latin-1, and ends in one of Shift JIS whose second byte is a backslash.
    folder.write("Common/Größe.h", b"// caf\xe9 \x95\x5c\r\nuint next(uint x) {\r\n    return x + 1;\r\n}\r\n");
    for shader in shaders {
        assert_eq!(output(&folder, shader), json!([1, 2, 3, 4]));
        let steps = folder.run(&format!("steps {shader} --engine sim --json")).json_lines();
        let returned = steps.iter().find(|step| step["kind"] == "return").unwrap();
        assert!(returned["file"].as_str().unwrap().ends_with("Common/Größe.h"), "{returned}");
        assert_eq!(returned["line"], 3);
    }
}

#[test]
fn the_shaders_folder_is_searched_before_the_include_folders_and_those_before_the_rest() {
    let folder = with_kernel("#include <near.h>\n#include \"a/first.h\"", "o[t] = NEAR + FAR;");
    folder.write("a/first.h", "#include \"b/second.h\"");
    folder.write("a/b/second.h", "#include \"far.h\"");
    for (file, text) in [("near.h", "NEAR 1"), ("inc/near.h", "NEAR 2"), ("inc/far.h", "FAR 10"), ("a/far.h", "FAR 20")]
    {
        folder.write(file, format!("#define {text}"));
    }
    assert_eq!(output(&folder, "k.hlsl -I inc")[0], 11);
}

#[test]
fn a_chain_of_includes_has_a_limit() {
    let folder = with_kernel("#include \"0.h\"", "");
    for depth in 0..300 {
        folder.write(&format!("{depth}.h"), format!("#include \"{}.h\"", depth + 1));
    }
    assert!(folder.run("run k.hlsl --engine sim").refusal().contains("a depth of more than 200"));
}

#[test]
fn engines_name_included_files_from_the_top_of_a_project() {
    let globals = "#include \"Assets/Lib/a.hlsl\"\n#include \"/Engine/Public/B.ush\"";
    let folder = Folder::with(&[
        ("Assets/Shaders/k.usf", &kernel(globals, "o[t] = A + B;")),
        ("Assets/Lib/a.hlsl", "#define A 1"),
        ("Shaders/Public/B.ush", "#define B 20"),
    ]);
    assert_eq!(output(&folder, "Assets/Shaders/k.usf -I Shaders"), json!([21, 21, 21, 21]));
}

#[test]
fn unity_kernels_have_their_own_defines_and_keywords() {
    let shader = "#pragma kernel Small NAME=Small SCALE=2 // The first.
        #pragma kernel Large NAME=Large SCALE=100
        #pragma multi_compile_local PLAIN SHIFTED
        #pragma multi_compile _ NEVER
        #pragma use_dxc
        RWStructuredBuffer<uint> o;
        CBUFFER_START(Unused) uint unused; CBUFFER_END
        [numthreads(4, 1, 1)] void NAME(uint t : SV_GroupIndex) {
        #if defined(PLAIN) && !defined(NEVER)
            o[t] = t * SCALE;
        #else
            o[t] = t * SCALE + 1;
        #endif
        }";
    let folder = Folder::with(&[("k.compute", shader)]);
    assert!(folder.run("run k.compute").refusal().contains("2 entry points: `Small`, `Large`"));
    for compiler in COMPILERS {
        let small = simulate(&folder, &format!("k.compute --entry Small --compiler {compiler}"));
        assert_eq!(small["buffers"]["o"], json!([0, 2, 4, 6]));
        assert!(has_note(&small, "`PLAIN`, `SHIFTED`"));
    }
    assert_eq!(output(&folder, "k.compute --entry Large -D SHIFTED"), json!([1, 101, 201, 301]));
}

#[test]
fn godot_files_have_sections_and_versions() {
    let versions = "#[versions]\nplain = \"#define K 1\";\ndoubled = \"#define J 2\\n#define K J\";\n#[compute]\n";
    let shader = format!("{versions}{}", glsl("#VERSION_DEFINES", "o[t] = t * K;"));
    let folder = Folder::with(&[("k.glsl", &shader), ("drawn.glsl", "\n#[vertex]\n#version 450\nvoid main() {}")]);
    assert_eq!(output(&folder, "k.glsl --entry doubled"), json!([0, 2, 4, 6]));
    assert_eq!(steps(&folder, "k.glsl --entry plain"), ["8 assign t", "9 store o"]);
    let refused = folder.run("run drawn.glsl");
    assert!(refused.refusal().contains("only compute shaders") && refused.stderr.contains("drawn.glsl:2"));
}

#[test]
fn assembly_has_steps_on_its_own_lines() {
    let assembly = r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %o DescriptorSet 0
        OpDecorate %o Binding 0
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %seven = OpConstant %uint 7
        %block = OpTypeStruct %uint
        %to_block = OpTypePointer StorageBuffer %block
        %to_uint = OpTypePointer StorageBuffer %uint
        %o = OpVariable %to_block StorageBuffer
        %main = OpFunction %void None %signature
        %start = OpLabel
        ; A comment takes a line too.
        %place = OpAccessChain %to_uint %o %zero
        OpStore %place %seven
        OpReturn
        OpFunctionEnd"#;
    let folder = Folder::with(&[("k.spvasm", assembly), ("bad.spvasm", &assembly.replace("OpStore", "OpStor"))]);
    assert_eq!(steps(&folder, "k.spvasm"), ["22 store o"]);
    assert_eq!(folder.on_lavapipe(8, "run k.spvasm --json").json()["buffers"]["o"], json!([7]));
    assert!(folder.run("run bad.spvasm").refusal().contains("bad.spvasm:22"));
}
