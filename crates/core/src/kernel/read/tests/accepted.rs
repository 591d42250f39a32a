//! What the reader makes of valid modules.

use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionModel, GroupOperation, Op, SelectionControl, StorageClass};

use crate::kernel::test_module::{SOURCE_NAME, TestModule, id_operands, plain_input};
use crate::kernel::{
    BindingKind, Bound, DependencyKind, Descriptor, FunctionId, Kernel, Operation, Original, ReadRequest, SiteId,
    Space, Variable, entry_points, read,
};

/// Each site as its line, its kind and its name, such as `3: store out`.
fn sites(kernel: &Kernel) -> Vec<String> {
    let debug_info = &kernel.debug_info;
    let sites = debug_info.sites.iter();
    sites.map(|site| format!("{}: {} {}", site.at.line, site.kind.name(), debug_info.site_name(site))).collect()
}

fn variable<'k>(kernel: &'k Kernel, name: &str) -> &'k Variable {
    kernel.debug_info.variables.iter().find(|variable| variable.name == name).unwrap()
}

#[test]
fn an_empty_kernel_has_its_name_its_size_and_its_own_words() {
    let words = TestModule::new(24).finish();
    let kernel = read(&plain_input(&words)).unwrap();

    assert_eq!(kernel.debug_info.entry, "main");
    assert_eq!(kernel.debug_info.workgroup_size, [24, 1, 1]);
    assert_eq!(kernel.debug_info.files[0].name, SOURCE_NAME);
    assert!(kernel.debug_info.sites.is_empty());
    assert!(matches!(kernel.original, Original::SpirV(original) if original.words == words));
}

#[test]
fn a_constant_for_the_workgroup_size_overrides_the_execution_mode() {
    let module = TestModule::new(24);
    let vector_type = module.builder().type_vector(module.uint_type, 3);
    let sides = [module.uint(2), module.uint(3), module.uint(5)];
    let size = module.builder().constant_composite(vector_type, sides);
    module.builder().decorate(size, Decoration::BuiltIn, [Operand::BuiltIn(BuiltIn::WorkgroupSize)]);

    assert_eq!(module.read().unwrap().debug_info.workgroup_size, [2, 3, 5]);
}

#[test]
fn an_entry_point_is_chosen_by_name_among_those_for_compute() {
    let module = TestModule::new(4);
    let other = module.new_id();
    module.builder().entry_point(ExecutionModel::Fragment, other, "paint", []);
    module.builder().entry_point(ExecutionModel::GLCompute, module.main, "scan", []);
    module.next_function(other, "paint");
    let words = module.finish();

    assert_eq!(entry_points(&words).unwrap(), ["main", "scan"]);
    let kernel = read(&ReadRequest { entry: Some("scan"), ..plain_input(&words) }).unwrap();
    assert_eq!(kernel.debug_info.entry, "scan");
}

#[test]
fn accesses_wave_operations_and_branches_are_sites_and_arithmetic_is_not() {
    let module = TestModule::new(4);
    let tile = module.shared("tile", 4);
    let sum = module.local("sum");
    module.line(2);
    let item = module.load(module.element(module.buffer("items"), module.thread()));
    module.line(3);
    module.store(sum, module.compute(Op::IAdd, &[item, module.uint(1)]));
    module.line(4);
    module.store(module.element(tile, module.thread()), module.load(sum));
    module.line(5);
    module.ballot(module.equals(item, 0));
    module.line(6);
    module.if_then(module.equals(item, 1), || {
        module.line(7);
        module.atomic(Op::AtomicIAdd, module.element(tile, module.uint(0)), &[item]);
    });

    assert_eq!(
        sites(&module.read().unwrap()),
        ["2: load items", "3: assign sum", "4: store tile", "5: wave ballot", "6: branch if", "7: atomic atomic_add"]
    );
}

#[test]
fn a_wave_operation_is_named_after_its_operator_and_its_group_operation() {
    let module = TestModule::new(4);
    let scope = module.subgroup_scope();
    let value = module.thread();
    let cluster = module.uint(2);
    let uint = module.uint_type;
    module.builder().group_non_uniform_i_add(uint, None, scope, GroupOperation::ExclusiveScan, value, None).unwrap();
    module.builder().group_non_uniform_u_min(uint, None, scope, GroupOperation::Reduce, value, None).unwrap();
    let clustered = GroupOperation::ClusteredReduce;
    module.builder().group_non_uniform_bitwise_or(uint, None, scope, clustered, value, Some(cluster)).unwrap();

    assert_eq!(sites(&module.read().unwrap()), ["1: wave exclusive_add", "1: wave min", "1: wave clustered_or"]);
}

#[test]
fn buffers_are_bound_in_the_order_of_their_first_use() {
    let module = TestModule::new(4);
    let out = module.buffer("out");
    let items = module.buffer("items");
    module.buffer("unused");
    let item = module.load(module.element(items, module.thread()));
    module.store(module.element(out, module.thread()), item);
    let kernel = module.read().unwrap();

    let descriptors: Vec<_> = kernel.bindings.iter().map(|binding| binding.descriptor.unwrap()).collect();
    assert_eq!(descriptors, [Descriptor { set: 0, binding: 1 }, Descriptor { set: 0, binding: 0 }]);
    assert_eq!(kernel.bindings[1].kind, BindingKind::Storage);

    let items = variable(&kernel, "items");
    assert_eq!(items.space, Space::Buffer);
    assert_eq!(items.aliases, ["0:1"]);
    assert_eq!(items.layout.to_string(), "array<u32>");
    assert!(items.usage.read && !items.usage.written);
    let out = variable(&kernel, "out");
    assert!(out.usage.written && !out.usage.read);
}

/// The access is `pairs[thread].value`, in `struct { uint key; uint value; } pairs[16]`.
#[test]
fn an_access_chain_becomes_an_offset_and_a_bound_for_each_dynamic_index() {
    let module = TestModule::new(4);
    let len = module.uint(16);
    let pair_type = module.builder().type_struct([module.uint_type, module.uint_type]);
    let array_type = module.builder().type_array(pair_type, len);
    let pairs = module.global_variable(StorageClass::Workgroup, array_type);
    let pointer_type = module.builder().type_pointer(None, StorageClass::Workgroup, module.uint_type);
    module.load(module.emit(Op::AccessChain, pointer_type, id_operands(&[pairs, module.thread(), module.uint(1)])));
    let kernel = module.read().unwrap();

    let access = kernel.debug_info.sites[0].kind.access().unwrap();
    assert_eq!(access.path, [None, Some(1)]);
    assert_eq!(access.offset, 4);
    assert_eq!(access.bounds, [Bound { len: Some(16), stride: 8 }]);
}

#[test]
fn each_call_has_its_own_copy_of_the_callee() {
    let module = TestModule::new(4);
    let helper = module.new_id();
    module.line(2);
    module.call(helper);
    module.line(3);
    module.call(helper);
    module.next_function(helper, "helper");
    module.line(9);
    module.ballot(module.equals(module.thread(), 0));
    let kernel = module.read().unwrap();

    let one_copy = ["9: wave ballot", "9: return helper"];
    assert_eq!(sites(&kernel), [&["2: call helper"][..], &one_copy, &["3: call helper"], &one_copy].concat());
    assert_eq!(kernel.functions.len(), 3);
    let call_sites = kernel.debug_info.frames.iter().filter_map(|frame| frame.caller);
    assert_eq!(call_sites.map(|call_site| call_site.at.line).collect::<Vec<_>>(), [2, 3]);
}

#[test]
fn blocks_are_read_in_structured_order_however_they_were_written() {
    let module = TestModule::new(4);
    let then = module.new_id();
    let merge = module.new_id();
    let end = module.new_id();
    let condition = module.equals(module.thread(), 0);
    module.builder().selection_merge(merge, SelectionControl::NONE).unwrap();
    module.builder().branch_conditional(condition, then, merge, []).unwrap();
    module.begin_block(merge);
    module.line(3);
    module.ballot(condition);
    module.jump(end);
    module.begin_block(then);
    module.line(2);
    module.ballot(condition);
    module.jump(merge);
    module.begin_block(end);

    assert_eq!(sites(&module.read().unwrap()), ["1: branch if", "2: wave ballot", "3: wave ballot"]);
}

#[test]
fn a_phi_becomes_a_store_in_each_predecessor_and_a_load() {
    let module = TestModule::new(4);
    let then = module.new_id();
    let otherwise = module.new_id();
    let merge = module.new_id();
    let condition = module.equals(module.thread(), 0);
    module.builder().selection_merge(merge, SelectionControl::NONE).unwrap();
    module.builder().branch_conditional(condition, then, otherwise, []).unwrap();
    for label in [then, otherwise] {
        module.begin_block(label);
        module.jump(merge);
    }
    module.begin_block(merge);
    module.compute(Op::Phi, &[module.uint(10), then, module.uint(20), otherwise]);
    let kernel = module.read().unwrap();

    let blocks = &kernel.functions[FunctionId::ENTRY_POINT].blocks;
    for (block, expected) in blocks[1..3].iter().zip([10, 20]) {
        let Operation::Store(_, value) = block.instructions[0].operation else { panic!("no store in {block:?}") };
        assert_eq!(kernel.values[value].constant, Some(vec![expected]));
    }
    assert!(matches!(blocks[3].instructions[0].operation, Operation::Load(_)));
    assert_eq!(sites(&kernel), ["1: branch if"]);
}

#[test]
fn an_inner_loop_is_listed_before_the_loop_around_it() {
    let module = TestModule::new(4);
    module.line(2);
    module.for_loop(module.uint(3), |_, _| {
        module.line(3);
        module.for_loop(module.uint(3), |_, _| {});
    });
    let kernel = module.read().unwrap();

    // Each loop has three sites: its counter is set before it, and is tested and advanced inside it.
    let [inner, outer] = &kernel.debug_info.loops[..] else { panic!("there are two loops") };
    assert_eq!(inner.at.line, 3);
    assert_eq!(inner.sites, SiteId(4)..SiteId(6));
    assert_eq!(outer.at.line, 2);
    assert_eq!(outer.sites, SiteId(1)..SiteId(6));
}

/// This is the example in the documentation of a site's dependencies.
#[test]
fn a_use_depends_on_every_assignment_that_may_reach_it() {
    let module = TestModule::new(4);
    let x = module.local("x");
    module.store(x, module.uint(1));
    module.if_then(module.equals(module.thread(), 1), || module.store(x, module.uint(2)));
    module.store(module.local("y"), module.compute(Op::IAdd, &[module.load(x), module.uint(5)]));
    let kernel = module.read().unwrap();

    let [dependency] = &kernel.debug_info.sites[3].dependencies[..] else { panic!("`y` has one input") };
    assert_eq!(dependency.sites, [SiteId(0), SiteId(2)]);
    assert_eq!(dependency.kind, DependencyKind::Strict);
}

#[test]
fn a_module_without_source_is_shown_as_a_listing() {
    let module = TestModule::new(4);
    module.barrier();
    let words = module.finish();
    let kernel = read(&ReadRequest { find_source: &|_, _| None, ..plain_input(&words) }).unwrap();

    let line = kernel.debug_info.sites[0].at.line as usize;
    let text = kernel.debug_info.files[0].text.lines().nth(line - 1).unwrap();
    assert!(text.trim().starts_with("workgroupBarrier("), "{text}");
}

#[test]
fn what_the_entry_point_does_not_use_may_be_unsupported() {
    let module = TestModule::new(4);
    let sampler_type = module.builder().type_sampler();
    let sampler = module.global_variable(StorageClass::UniformConstant, sampler_type);
    module.next_function(module.new_id(), "never_called");
    module.emit(Op::Load, sampler_type, id_operands(&[sampler]));

    assert!(module.read().unwrap().bindings.is_empty());
}
