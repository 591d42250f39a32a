//! What the reader refuses, and with which kind of error.

use rspirv::dr::Operand;
use rspirv::spirv::{
    BuiltIn, Decoration, ExecutionMode, ExecutionModel, GroupOperation, MAGIC_NUMBER, Op, StorageClass,
};

use crate::base::error::{ErrorKind, Result};
use crate::kernel::test_module::{SOURCE_NAME, TestModule, id_operands, plain_input};
use crate::kernel::{HEADER_WORDS, Kernel, ReadRequest, read};

/// Fails unless there is an error of this kind, with these words in its message.
#[track_caller]
fn assert_refused(result: Result<Kernel>, kind: ErrorKind, words: &str) {
    let Err(error) = result else { panic!("the module was accepted") };
    assert_eq!(error.kind(), kind, "{}", error.message());
    assert!(error.message().contains(words), "no `{words}` in: {}", error.message());
}

/// Reads a module that has what `add_code` adds to it.
fn read_with(add_code: impl FnOnce(&TestModule)) -> Result<Kernel> {
    let module = TestModule::new(4);
    add_code(&module);
    module.read()
}

/// A valid module with a loop, a branch, a call and each kind of memory.
fn varied_module() -> Vec<u32> {
    let module = TestModule::new(4);
    let helper = module.new_id();
    let tile = module.shared("tile", 4);
    module.for_loop(module.thread(), |iteration, _| {
        module.if_then(module.equals(iteration, 1), || module.store(module.element(tile, iteration), iteration));
    });
    module.call(helper);
    module.next_function(helper, "helper");
    module.barrier();
    let old = module.atomic(Op::AtomicIAdd, module.element(module.buffer("out"), module.uint(0)), &[module.uint(1)]);
    module.ballot(module.equals(old, 0));
    module.finish()
}

#[test]
fn words_that_are_not_spirv_are_invalid() {
    assert_refused(read(&plain_input(&[])), ErrorKind::Invalid, "magic number");
    assert_refused(read(&plain_input(&[1, 2, 3, 4, 5])), ErrorKind::Invalid, "magic number");
    assert_refused(read(&plain_input(&[MAGIC_NUMBER, 0])), ErrorKind::Invalid, "no header");
}

#[test]
fn a_capability_that_is_too_new_is_unsupported_and_not_corrupt() {
    let mut words = varied_module();
    let capability = [2 << 16 | Op::Capability as u32, 59_999];
    let extension = [3 << 16 | Op::Extension as u32, u32::from_le_bytes(*b"SPV_"), u32::from_le_bytes(*b"NEW\0")];
    words.splice(HEADER_WORDS..HEADER_WORDS, capability.into_iter().chain(extension));
    assert_refused(
        read(&plain_input(&words)),
        ErrorKind::Unsupported,
        "59999 is not supported; the module uses SPV_NEW",
    );
}

#[test]
fn a_module_that_is_cut_short_anywhere_is_refused() {
    let words = varied_module();
    assert!(read(&plain_input(&words)).is_ok());
    for len in 0..words.len() {
        assert!(read(&plain_input(&words[..len])).is_err(), "the first {len} of {} words were accepted", words.len());
    }
}

/// Many such changes leave a valid module, so the test asks only for no panic, and for an error that says where.
#[test]
fn a_changed_word_gives_a_kernel_or_an_error_that_names_a_file() {
    let original = varied_module();
    for position in HEADER_WORDS..original.len() {
        for replacement in [0, original[position].wrapping_add(1), u32::MAX] {
            let mut words = original.clone();
            words[position] = replacement;
            if let Err(error) = read(&plain_input(&words)) {
                assert!(error.place().is_some() || error.message().contains("k.spv"), "{}", error.message());
            }
        }
    }
}

#[test]
fn an_entry_point_that_is_missing_differs_from_one_of_another_stage() {
    let module = TestModule::new(4);
    module.builder().entry_point(ExecutionModel::Fragment, module.main, "paint", []);
    let words = module.finish();
    let read_entry = |name| read(&ReadRequest { entry: Some(name), ..plain_input(&words) });

    assert_refused(read_entry("scan"), ErrorKind::NoEntryPoint, "no such entry point");
    assert_refused(read_entry("paint"), ErrorKind::Unsupported, "`paint` is a Fragment shader");
}

#[test]
fn an_unsupported_instruction_is_refused_by_name_on_its_line() {
    let result = read_with(|module| {
        module.line(7);
        module.compute(Op::ReadClockKHR, &[module.subgroup_scope()]);
    });
    assert_eq!(result.as_ref().unwrap_err().place(), Some((SOURCE_NAME, 7)));
    assert_refused(result, ErrorKind::Unsupported, "OpReadClockKHR");
}

#[test]
fn an_instruction_of_another_extended_set_is_unsupported() {
    let result = read_with(|module| {
        let set = module.builder().ext_inst_import("SPV_AMD_shader_ballot");
        module.builder().ext_inst(module.uint_type, None, set, 4, []).unwrap();
    });
    assert_refused(result, ErrorKind::Unsupported, "instruction 4 of SPV_AMD_shader_ballot");
}

#[test]
fn a_pointer_to_a_local_that_is_chosen_at_run_time_is_unsupported() {
    let result = read_with(|module| {
        let pointer_type = module.builder().type_pointer(None, StorageClass::Function, module.uint_type);
        let operands = [module.equals(module.thread(), 0), module.local("a"), module.local("b")];
        module.load(module.emit(Op::Select, pointer_type, id_operands(&operands)));
    });
    assert_refused(result, ErrorKind::Unsupported, "pointer");
}

#[test]
fn an_unknown_built_in_mode_or_decoration_is_refused_by_name() {
    let built_in = read_with(|module| {
        module.built_in(BuiltIn::DeviceIndex, module.uint_type);
    });
    assert_refused(built_in, ErrorKind::Unsupported, "the built-in DeviceIndex");

    let mode = read_with(|module| module.builder().execution_mode(module.main, ExecutionMode::SubgroupSize, [8]));
    assert_refused(mode, ErrorKind::Unsupported, "the execution mode SubgroupSize");

    let decoration = read_with(|module| {
        let thread = module.thread();
        module.builder().decorate(thread, Decoration::SaturatedConversion, []);
    });
    assert_refused(decoration, ErrorKind::Unsupported, "the decoration SaturatedConversion");
}

#[test]
fn an_atomic_on_a_local_is_unsupported() {
    let result = read_with(|module| {
        module.atomic(Op::AtomicIIncrement, module.local("count"), &[]);
    });
    assert_refused(result, ErrorKind::Unsupported, "only on scalars in shared memory and buffers");
}

#[test]
fn a_workgroup_may_have_1_to_1024_threads() {
    assert!(TestModule::new(1).read().is_ok());
    assert!(TestModule::new(1024).read().is_ok());
    assert_refused(TestModule::new(0).read(), ErrorKind::Limit, "0×1×1");
    assert_refused(TestModule::new(1025).read(), ErrorKind::Limit, "1025×1×1");
}

#[test]
fn a_variable_may_take_one_mebibyte() {
    let read_array = |len| {
        read_with(|module| {
            module.load(module.element(module.shared("tile", len), module.thread()));
        })
    };
    assert!(read_array(262_144).is_ok());
    assert_refused(read_array(262_145), ErrorKind::Limit, "1 MiB");
}

#[test]
fn recursion_is_past_the_limit_on_nested_calls() {
    assert_refused(read_with(|module| module.call(module.main)), ErrorKind::Limit, "recursion is not supported");
}

/// Each of 40 functions calls the next one twice, which would make 2⁴⁰ copies of the last.
#[test]
fn calls_that_would_unfold_into_too_much_code_are_past_a_limit() {
    let result = read_with(|module| {
        for _ in 0..40 {
            let next = module.new_id();
            module.call(next);
            module.call(next);
            module.next_function(next, "twice");
        }
    });
    assert_refused(result, ErrorKind::Limit, "with its calls unfolded");
}

#[test]
fn an_id_that_nothing_defines_is_invalid() {
    let result = read_with(|module| {
        module.compute(Op::Not, &[module.new_id()]);
    });
    assert_refused(result, ErrorKind::Invalid, "corrupt");
}

#[test]
fn a_jump_backwards_without_a_loop_header_is_invalid() {
    let result = read_with(|module| {
        let again = module.new_id();
        let done = module.new_id();
        module.jump(again);
        module.begin_block(again);
        let condition = module.equals(module.thread(), 0);
        module.builder().branch_conditional(condition, again, done, []).unwrap();
        module.begin_block(done);
    });
    assert_refused(result, ErrorKind::Invalid, "not structured");
}

#[test]
fn operands_of_the_wrong_type_are_invalid() {
    let ballot_of_a_number = read_with(|module| {
        module.ballot(module.thread());
    });
    assert_refused(ballot_of_a_number, ErrorKind::Invalid, "OpGroupNonUniformBallot has the wrong operands");

    let atomic_add_of_a_bool = read_with(|module| {
        let pointer = module.element(module.buffer("out"), module.uint(0));
        module.atomic(Op::AtomicIAdd, pointer, &[module.equals(module.thread(), 0)]);
    });
    assert_refused(atomic_add_of_a_bool, ErrorKind::Invalid, "OpAtomicIAdd has the wrong operands");
}

#[test]
fn a_cluster_that_is_not_a_power_of_two_is_invalid() {
    let result = read_with(|module| {
        let mut operands = id_operands(&[module.subgroup_scope(), module.thread(), module.uint(3)]);
        operands.insert(1, Operand::GroupOperation(GroupOperation::ClusteredReduce));
        module.emit(Op::GroupNonUniformIAdd, module.uint_type, operands);
    });
    assert_refused(result, ErrorKind::Invalid, "a cluster of 3 lanes");
}
