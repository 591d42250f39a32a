//! How specialization constants get their values.

use rspirv::dr::Operand;
use rspirv::spirv::{Decoration, Op};

use crate::base::error::{ErrorKind, Result};
use crate::kernel::test_module::{TestModule, id_operands, plain_input};
use crate::kernel::{ConstantValue, Kernel, ReadRequest, read};

fn given(key: &str, text: &str) -> ConstantValue {
    ConstantValue { key: key.into(), text: text.into() }
}

/// Reads `layout(constant_id = 7) const uint BLOCK = 4; uint tripled = BLOCK * 3;`.
fn read_tripled(constants: &[ConstantValue]) -> Result<Kernel> {
    let module = TestModule::new(4);
    let block = module.builder().spec_constant_bit32(module.uint_type, 4);
    module.builder().name(block, "BLOCK");
    module.builder().decorate(block, Decoration::SpecId, [Operand::LiteralBit32(7)]);

    let mut operands = vec![Operand::LiteralSpecConstantOpInteger(Op::IMul)];
    operands.extend(id_operands(&[block, module.uint(3)]));
    module.store(module.local("tripled"), module.emit_global(Op::SpecConstantOp, module.uint_type, operands));
    read(&ReadRequest { constants, ..plain_input(&module.finish()) })
}

/// The constant that the kernel's first site assigns.
fn assigned_constant(kernel: &Kernel) -> u32 {
    let value = kernel.site_values[0][0];
    kernel.values[value].constant.as_ref().unwrap()[0]
}

#[test]
fn a_constant_that_is_given_no_value_keeps_its_default() {
    let kernel = read_tripled(&[given("OTHER", "5")]).unwrap();
    assert_eq!(assigned_constant(&kernel), 12);
    assert!(kernel.specialized_keys.is_empty());
    let [declared] = kernel.declared_constants.as_slice() else { panic!("there is not one constant") };
    assert_eq!((declared.name.as_str(), declared.id, declared.default.unwrap().bits), ("BLOCK", Some(7), 4));
}

#[test]
fn a_value_is_given_by_name_or_by_id_before_operations_are_folded() {
    for key in ["BLOCK", "7"] {
        let kernel = read_tripled(&[given(key, "0x10")]).unwrap();
        assert_eq!(assigned_constant(&kernel), 48);
        assert_eq!(kernel.specialized_keys, [key]);
        assert_eq!(kernel.spec_constants[0].id, 7);
        assert_eq!(kernel.spec_constants[0].value.bits, 16);
    }
}

#[test]
fn a_value_that_does_not_fit_or_contradicts_another_is_invalid() {
    let negative = read_tripled(&[given("BLOCK", "-1")]).unwrap_err();
    assert_eq!(negative.kind(), ErrorKind::Invalid);
    assert!(negative.message().contains("-1 does not fit u32"), "{}", negative.message());

    let contradictory = read_tripled(&[given("BLOCK", "1"), given("7", "2")]).unwrap_err();
    assert_eq!(contradictory.kind(), ErrorKind::Invalid);
    assert!(contradictory.message().contains("are the same constant"), "{}", contradictory.message());
}
