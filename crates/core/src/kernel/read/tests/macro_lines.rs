//! Which line the code from a macro is shown on.

use rspirv::dr::Operand;
use rspirv::spirv::Op;

use crate::files::SourceFile;
use crate::kernel::read::debug_set::DebugOp;
use crate::kernel::test_module::{TestModule, plain_input};
use crate::kernel::{ReadRequest, read};

/// The line that is shown for each piece of code, where the compiler marked the pieces with `marks`.
///
/// The marks are written `line:column`, with spaces between them. Each piece is one barrier, since that is one site.
fn shown_lines(source: &[&str], marks: &str) -> Vec<u32> {
    let module = TestModule::new(4);
    declare_debug_local(&module);
    // The function starts at the first mark, and not on line 1, where the macros are.
    module.builder().pop_instruction().unwrap();
    for mark in marks.split(' ') {
        let (line, column) = mark.split_once(':').unwrap();
        module.line_and_column(line.parse().unwrap(), column.parse().unwrap());
        module.barrier();
    }

    let find_source = |name: &str, _| Some(SourceFile { name: name.into(), text: source.join("\n") });
    let kernel = read(&ReadRequest { find_source: &find_source, ..plain_input(&module.finish()) }).unwrap();
    kernel.debug_info.sites.iter().map(|site| site.at.line).collect()
}

/// The reader looks for macros only in a module that has a `DebugLocalVariable`. It reads no operand of an unused one.
fn declare_debug_local(module: &TestModule) {
    let set = module.builder().ext_inst_import("NonSemantic.Shader.DebugInfo.100");
    let void = module.builder().type_void();
    let number = Operand::LiteralExtInstInteger(DebugOp::DebugLocalVariable as u32);
    module.emit_global(Op::ExtInst, void, vec![Operand::IdRef(set), number]);
}

const FOLD: &str = "#define FOLD(d) x += WaveReadLaneAt(x, lane ^ d)";

/// This is the example in the documentation of `macros`.
#[test]
fn each_use_of_a_macro_gets_one_copy_of_its_code() {
    let source = [FOLD, "uint x = input[lane];", "FOLD(1);", "FOLD(2);", "output[lane] = x;"];
    assert_eq!(shown_lines(&source, "2:6 1:22 1:19 1:22 1:19 5:14"), [2, 3, 3, 4, 4, 5]);
}

#[test]
fn two_uses_on_one_line_both_count() {
    let source = [FOLD, "uint x = input[lane];", "FOLD(1); FOLD(2);", "FOLD(4);"];
    assert_eq!(shown_lines(&source, "2:6 1:22 1:22 1:22"), [2, 3, 3, 4]);
}

#[test]
fn a_macro_that_uses_another_twice_gets_two_copies_of_its_code() {
    let source = [FOLD, "#define TWICE(d) FOLD(d); FOLD(d)", "uint x = input[lane];", "TWICE(1);", "FOLD(2);"];
    assert_eq!(shown_lines(&source, "3:6 1:22 1:22 1:22"), [3, 4, 4, 5]);
}

#[test]
fn a_definition_goes_on_after_a_backslash() {
    let source = ["#define STEP \\", "    x += 1; \\", "    x *= 2", "uint x = 0;", "STEP;", "STEP;"];
    assert_eq!(shown_lines(&source, "4:6 2:7 3:7 2:7 3:7"), [4, 5, 5, 6, 6]);
}

#[test]
fn a_macro_in_a_comment_is_not_a_use() {
    let source = [FOLD, "uint x = input[lane];", "// FOLD(1);", "/* FOLD(2); */", "FOLD(4);"];
    assert_eq!(shown_lines(&source, "2:6 1:22"), [2, 5]);
}

#[test]
fn a_use_that_made_no_code_is_left_behind() {
    let source = [FOLD, "uint x = input[lane];", "if (false) FOLD(1);", "x += 1;", "FOLD(2);"];
    assert_eq!(shown_lines(&source, "2:6 4:3 1:22"), [2, 4, 5]);
}

#[test]
fn the_last_clause_of_a_for_loop_goes_back_to_its_line() {
    let source = ["#define NEXT i *= 2", "for (uint i = 1; i < 8; NEXT)", "    x += i;", "output[lane] = x;"];
    assert_eq!(shown_lines(&source, "2:11 2:20 3:7 1:16 4:14"), [2, 2, 3, 2, 4]);
}

#[test]
fn a_macro_that_mentions_itself_is_expanded_once() {
    let source = [FOLD, "#define x (x + FOLD(1))", "uint y = 0;", "y = x;"];
    assert_eq!(shown_lines(&source, "3:6 1:22"), [3, 4]);
}

#[test]
fn a_function_that_lies_wholly_in_a_macro_stays_there() {
    let source = ["#define KERNEL(name) void name() { x += 1; }", "KERNEL(main)"];
    assert_eq!(shown_lines(&source, "1:27 1:38"), [1, 1]);
}
