//! Gives a module that is shown as a [`listing`](super::listing) the names and the steps of that listing.
//!
//! A value with a line of its own is shown as an assignment to a variable of its name. No code stores to that variable
//! or loads from it, so the kernel computes just what it would without the steps.

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::listing::PhiEdge;
use super::operands::Operands;
use super::reader::{Reader, Symbol};
use super::sites::SiteValues;
use crate::base::error::Result;
use crate::base::limits;
use crate::kernel::{Operation, SiteKind, ValueId, Variable, VariableId};

impl Reader<'_> {
    /// The name that the listing has for a function, a parameter, a variable or a constant.
    pub(super) fn listed_name(&self, id: Word) -> Option<String> {
        self.source_map.listing.as_ref()?.name(id).map(String::from)
    }

    /// The same for a variable, or for one element of an array of descriptors.
    pub(super) fn listed_element_name(&self, id: Word, element: Option<u32>) -> Option<String> {
        let name = self.listed_name(id)?;
        Some(element.map_or_else(|| name.clone(), |element| format!("{name}[{element}]")))
    }

    /// Gives a resource or a shared variable the name that it has in the listing. It keeps its own for scenarios.
    pub(super) fn with_listed_name(&self, mut variable: Variable, id: Word, element: Option<u32>) -> Variable {
        if let Some(name) = self.listed_element_name(id, element)
            && name != variable.name
        {
            variable.module_name = Some(std::mem::replace(&mut variable.name, name));
        }
        variable
    }

    /// Shows the result of an instruction that has just been read, if the listing has a name for it.
    pub(super) fn show_result(&mut self, instruction: &Instruction) {
        if self.shows_values
            && let Some(listing) = &self.source_map.listing
            && let Some(id) = instruction.result_id
            && let Some(name) = listing.value_name(id)
            && let Some(&Symbol::Value(value)) = self.body.symbols.get(&id)
        {
            let name = name.to_owned();
            self.value_steps += 1;
            self.show(&name, value);
        }
    }

    /// Shows each built-in that the entry point reads, on the line that declares it.
    pub(super) fn show_built_ins(&mut self) -> Result<()> {
        let start = self.body.at;
        for (position, variable) in self.module.preamble().iter().enumerate() {
            // A built-in that is not supported is refused where it is used.
            if let (Op::Variable, Some(id)) = (variable.op(), variable.result_id)
                && self.referenced_ids.contains(&id)
                && let Some(name) = self.listed_name(id)
                && let Ok(Symbol::BuiltIn { built_in, .. }) = self.built_in_input(id)
            {
                self.follow_debug_info(position)?;
                let value = self.emit_built_in(built_in, None);
                let shown = self.show(&name, value);
                self.debug_info.variables[shown].frame = None;
            }
        }
        self.body.at = start;
        Ok(())
    }

    /// Shows the parameters that the listing writes as values, at the start of a callee.
    pub(super) fn show_parameters(&mut self, parameters: &[Word]) -> Result<()> {
        for &parameter in parameters {
            let Some(name) = self.listed_name(parameter) else { continue };
            let is_value = self.source_map.listing.as_ref().is_some_and(|text| text.is_value_parameter(parameter));
            match self.symbol(parameter)? {
                Symbol::Value(value) => _ = self.show(&name, value),
                // A load with an index could be out of bounds, where the callee itself makes none.
                Symbol::Pointer(place)
                    if is_value
                        && place.indices.is_empty()
                        && place.access.layout.words() <= limits::RECORDED_WORDS =>
                {
                    let value = self.emit_load(place)?;
                    self.show(&name, value);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Moves on to the line on which a block assigns to the variable of a phi, and counts that step.
    pub(super) fn follow_phi_edge(&mut self, edge: PhiEdge) {
        if let Some(line) = self.source_map.listing.as_ref().and_then(|listing| listing.copy_line(edge)) {
            self.body.at.line = line;
            self.value_steps += 1;
        }
    }

    fn show(&mut self, name: &str, value: ValueId) -> VariableId {
        let variable = self.new_local(self.values[value].layout.clone(), "");
        self.name_local(variable, name);
        self.shown_values.insert(variable);
        let place = self.whole_variable(variable);
        self.emit(Operation::Show(place.clone(), value), None);
        self.add_site(SiteKind::Assign(place.access), SiteValues { value: Some(value), ..SiteValues::default() });
        variable
    }
}
