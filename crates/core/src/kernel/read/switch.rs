//! Emits a choice among several pieces of code, in the middle of a block.
//!
//! A site accesses one variable. Where the variable is known only at run time, as with a pointer, an array of
//! descriptors or a mip level, each candidate gets its own copy of the access, and a hidden switch picks one.

use std::mem::take;
use std::sync::Arc;

use super::reader::Reader;
use super::sites::SiteValues;
use crate::base::error::Result;
use crate::kernel::{
    Block, BlockId, Case, Construct, Function, FunctionId, Operation, SiteKind, Terminator, ValueId, VariableKind,
};
use crate::values::layout::{Layout, List, ListKind};
use crate::values::scalar::{Scalar, WORD_BYTES};

/// Emits the code of one case, and returns its result if the switch has one.
pub(super) type EmitCase<'e, 'm, T> = &'e mut dyn FnMut(&mut Reader<'m>, T) -> Result<Option<ValueId>>;

pub(super) struct Switch {
    /// A `u32`.
    pub selector: ValueId,
    /// The cases are numbered from 0.
    pub case_count: u32,
    /// The type of the result. Where no case applies, it is zero.
    pub result: Option<Arc<Layout>>,
    /// What to report where no case applies.
    pub otherwise: Option<Missing>,
}

/// Something that a kernel asks for and that does not exist.
pub(super) struct Missing {
    pub kind: VariableKind,
    /// What there is instead, for the finding: "`inputs` has 2 elements".
    pub explanation: String,
    /// The number of what is asked for. It is not zero.
    pub index: ValueId,
}

impl<'m> Reader<'m> {
    pub(super) fn emit_switch(&mut self, switch: Switch, emit_case: EmitCase<'_, 'm, u32>) -> Result<Option<ValueId>> {
        if let Some(case) = self.known_word(switch.selector)
            && case < switch.case_count
        {
            return emit_case(self, case);
        }

        let result = switch.result.as_ref().map(|layout| self.new_local(layout.clone(), ""));
        let id = FunctionId::new(self.functions.len());
        self.functions.push(Function { is_inline: true, ..Function::default() });
        let outer_instructions = take(&mut self.body.instructions);

        // The header comes first, and then the cases, the default and the merge block.
        let default = BlockId(switch.case_count + 1);
        let merge = BlockId(default.0 + 1);
        let cases =
            (0..switch.case_count).map(|case| Case { literal: case.into(), target: BlockId(case + 1) }).collect();
        let header = self.end_block(Terminator::Switch { selector: switch.selector, default, cases });
        let mut blocks = vec![Block { construct: Some(Construct::Selection { merge }), ..header }];

        for case in 0..=switch.case_count {
            let value = if case < switch.case_count { emit_case(self, case)? } else { self.emit_default(&switch)? };
            if let (Some(result), Some(value)) = (result, value) {
                self.emit_store_without_site(self.whole_variable(result), value)?;
            }
            blocks.push(self.end_block(Terminator::Jump(merge)));
            self.check_instruction_limit(0)?;
        }
        blocks.push(self.end_block(Terminator::Return(None)));

        self.functions[id].blocks = blocks;
        self.body.instructions = outer_instructions;
        self.emit(Operation::Call(id, Vec::new()), None);
        result.map(|result| self.emit_load(self.whole_variable(result))).transpose()
    }

    fn end_block(&mut self, terminator: Terminator) -> Block {
        let instructions = take(&mut self.body.instructions);
        Block { instructions, construct: None, terminator, at: self.body.at }
    }

    fn emit_default(&mut self, switch: &Switch) -> Result<Option<ValueId>> {
        if let Some(missing) = &switch.otherwise {
            self.emit_missing(missing)?;
        }
        Ok(switch.result.clone().map(|layout| self.zero_constant(layout)))
    }

    /// Emits a step that is out of bounds, so that both engines report it. It reads past the end of an array of one.
    fn emit_missing(&mut self, missing: &Missing) -> Result<()> {
        let word = Arc::new(Layout::Scalar(Scalar::U32));
        let array = List { kind: ListKind::Array, element: word.clone(), len: Some(1), stride: WORD_BYTES };
        let variable = self.new_local(Layout::List(array).into(), &missing.explanation);
        self.debug_info.variables[variable].kind = missing.kind;

        let mut place = self.whole_variable(variable);
        self.index_into(&mut place, missing.index)?;
        self.emit_value(Operation::Load(place.clone()), word);
        self.add_site(SiteKind::Load(place.access), SiteValues { indices: &place.indices, ..SiteValues::default() });
        Ok(())
    }
}
