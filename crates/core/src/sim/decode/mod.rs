//! Turns a [`Kernel`] into a [`Program`]. What the simulator cannot run is refused here, before anything runs.

mod arithmetic;
mod choice;
mod composite;
mod flow;
mod geometry;
mod glsl;

use std::collections::HashMap;

use super::program::*;
use crate::base::error::{Error, Result, bail};
use crate::kernel::{self, FunctionId, Kernel, Location, Operation, Place, SiteId, Space, ValueId};
use crate::values::layout::Layout;

/// Keeps the registers of one workgroup within about a gibibyte.
const MAX_WORDS: u64 = 1 << 28;

struct Decoder<'k> {
    kernel: &'k Kernel,
    program: Program,
    /// For each value, the slot of each of its words. Values that only rearrange others share their slots.
    values: Vec<Option<Vec<Slot>>>,
    homes: Vec<Home>,
    constants: HashMap<u32, Slot>,
    at: Location,
}

fn mislayoutn() -> Error {
    Error::new("the SPIR-V is corrupt: an instruction's operands do not have the types that it needs")
}

pub fn decode(kernel: &Kernel) -> Result<Program> {
    let debug_info = &kernel.debug_info;
    let shared = || debug_info.variables.iter().filter(|variable| variable.space == Space::Shared);
    let shared_shift = (0..2)
        .find(|shift| shared().any(|variable| variable.layout.holds(&|scalar| scalar.bytes() == 1 << shift)))
        .unwrap_or(2);
    let (mut slots, mut shared_bytes) = (0u32, 0u32);
    let take = |end: &mut u32, size: u32| std::mem::replace(end, end.saturating_add(size));
    let home = |variable: &kernel::Variable| match variable.space {
        Space::Local => Home::Local(take(&mut slots, variable.layout.words())),
        Space::Shared => Home::Shared(take(&mut shared_bytes, (variable.layout.size() as u32).next_multiple_of(8))),
        Space::Buffer => Home::Buffer,
    };
    let homes: Vec<Home> = debug_info.variables.iter().map(home).collect();
    let recorded = vec![Vec::new(); debug_info.sites.len()];
    let program = Program {
        instructions: Vec::new(),
        slots,
        constants: Vec::new(),
        built_ins: Vec::new(),
        lengths: Vec::new(),
        locals_end: slots,
        homes: homes.clone(),
        shared_bytes,
        shared_shift,
        recorded,
    };
    let mut decoder = Decoder {
        kernel,
        program,
        values: vec![None; kernel.values.len()],
        homes,
        constants: HashMap::new(),
        at: Location::default(),
    };
    decoder.function(FunctionId(0)).map_err(|error| debug_info.place_error(error, decoder.at))?;
    decoder.emit(Action::End);
    Ok(decoder.program)
}

impl Decoder<'_> {
    fn emit(&mut self, action: Action) {
        self.program.instructions.push(Instruction { action, at: self.at, site: None });
    }

    fn position(&self) -> Position {
        self.program.instructions.len() as Position
    }

    /// Slots above all that are in use, which lets an instruction borrow its output apart from its inputs.
    fn fresh(&mut self, words: u32) -> Vec<Slot> {
        let first = self.program.slots;
        self.program.slots = first.saturating_add(words);
        (first..self.program.slots).collect()
    }

    fn constant(&mut self, word: u32) -> Slot {
        if !self.constants.contains_key(&word) {
            let slot = self.fresh(1)[0];
            self.program.constants.push((slot, word));
            self.constants.insert(word, slot);
        }
        self.constants[&word]
    }

    fn slots(&mut self, value: ValueId) -> Result<Vec<Slot>> {
        match &self.kernel.values[value].constant {
            Some(words) => Ok(words.iter().map(|word| self.constant(*word)).collect()),
            None => self.values[value.index()].clone().ok_or_else(mislayoutn),
        }
    }

    fn cells(&mut self, value: ValueId) -> Result<Vec<Cell>> {
        Ok(cells(&self.kernel.values[value].layout, &self.slots(value)?))
    }

    fn cell(&mut self, value: ValueId) -> Result<Cell> {
        self.cells(value)?.first().copied().ok_or_else(mislayoutn)
    }

    fn instruction(&mut self, instruction: &kernel::Instruction) -> Result<()> {
        self.at = instruction.at;
        let layout = instruction.result.map(|result| &*self.kernel.values[result].layout);
        let slots =
            self.operation(instruction, layout.unwrap_or(&Layout::Struct { name: String::new(), fields: Vec::new() }))?;
        if let Some((result, layout)) = instruction.result.zip(layout) {
            if slots.len() != layout.words() as usize {
                return Err(mislayoutn());
            }
            self.values[result.index()] = Some(slots);
        }
        let threads = u64::from(self.kernel.debug_info.threads()).next_multiple_of(128);
        if u64::from(self.program.slots) * threads + u64::from(self.program.shared_bytes) > MAX_WORDS {
            bail!("the variables of one workgroup take more than the simulator's limit of 1 GiB");
        }
        instruction.site.map_or(Ok(()), |site| self.site(site))
    }

    /// An instruction with a site decodes to just one action.
    fn site(&mut self, site: SiteId) -> Result<()> {
        let columns = self.kernel.recorded[site.index()].iter().map(|&value| self.slots(value));
        self.program.recorded[site.index()] = columns.collect::<Result<Vec<_>>>()?.concat();
        self.program.instructions.last_mut().into_iter().for_each(|last| last.site = Some(site));
        Ok(())
    }

    /// Returns the slots of the result.
    fn operation(&mut self, instruction: &kernel::Instruction, layout: &Layout) -> Result<Vec<Slot>> {
        let mut out = Vec::new();
        let action = match &instruction.operation {
            Operation::Compute { op, arguments, literals } => return self.compute(*op, arguments, literals, layout),
            Operation::Glsl(function, arguments) => return self.glsl(*function, arguments, layout),
            Operation::BuiltIn(built_in) => {
                let known = self.program.built_ins.iter().find(|(known, _)| known == built_in).map(|(_, slot)| *slot);
                let first = known.unwrap_or_else(|| self.fresh(layout.words())[0]);
                self.program.built_ins.extend(known.is_none().then_some((*built_in, first)));
                return Ok((first..first + layout.words()).collect());
            }
            Operation::Length(variable) => {
                let slots = self.fresh(1);
                self.program.lengths.push((variable.index(), slots[0]));
                return Ok(slots);
            }
            Operation::Call(callee, arguments) => {
                for (parameter, &argument) in self.kernel.functions[*callee].parameters.iter().zip(arguments) {
                    self.values[parameter.index()] = Some(self.slots(argument)?);
                }
                out = self.fresh(layout.words());
                instruction.result.into_iter().for_each(|result| self.values[result.index()] = Some(out.clone()));
                return self.function(*callee).map(|()| out);
            }
            Operation::Undefined => {
                out = self.fresh(layout.words());
                Action::Forget { slots: self.program.slots - layout.words()..self.program.slots, arises: true }
            }
            Operation::Declare(variable) => {
                let Home::Local(first) = self.homes[variable.index()] else { return Err(mislayoutn()) };
                Action::Forget {
                    slots: first..first + self.kernel.debug_info.variables[*variable].layout.words(),
                    arises: false,
                }
            }
            Operation::Load(place) => {
                out = self.fresh(layout.words());
                let transfer = self.transfer(place, cells(layout, &out))?;
                let pairs = transfer.fixed_slots().map(Iterator::collect);
                pairs.map_or(Action::Load(transfer), |pairs| Action::Recall(pairs, place.access.variable))
            }
            Operation::Store(place, value) => {
                let transfer = self.cells(*value).and_then(|cells| self.transfer(place, cells))?;
                let pairs = transfer.fixed_slots().map(|pairs| pairs.map(|(value, local)| (local, value)).collect());
                pairs.map_or(Action::Store(transfer), Action::Copy)
            }
            Operation::Atomic { atomic, place, operand, comparator } => {
                let inputs = [
                    operand.map(|value| self.cell(value)).transpose()?,
                    comparator.map(|value| self.cell(value)).transpose()?,
                ];
                let old = self.fresh(place.access.layout.words());
                out.extend(old.iter().filter(|_| instruction.result.is_some()));
                Action::Atomic(self.transfer(place, cells(&place.access.layout, &old))?, atomic.op, inputs)
            }
            Operation::Wave { op, operand, argument } => {
                let operand = operand.map(|value| self.cells(value)).transpose()?.unwrap_or_default();
                let argument = argument.map(|value| self.slots(value)).transpose()?.unwrap_or_default();
                out = self.fresh(layout.words());
                Action::Wave(Box::new(WaveAction { op: *op, operand, argument, result: cells(layout, &out) }))
            }
            Operation::Barrier(barrier) => Action::Barrier(*barrier),
            Operation::Mark => Action::Nothing,
        };
        self.emit(action);
        Ok(out)
    }

    fn transfer(&mut self, place: &Place, held: Vec<Cell>) -> Result<Box<Transfer>> {
        let access = place.access.clone();
        let indices = place.indices.iter().map(|&index| Ok(self.cell(index)?.low)).collect::<Result<_>>()?;
        let cells = access.layout.leaves(0).into_iter().map(|(offset, _)| offset).zip(held).collect();
        Ok(Box::new(Transfer { home: self.homes[access.variable.index()], access, indices, cells }))
    }
}

/// The scalars of a value that lies in `slots`.
fn cells(layout: &Layout, slots: &[Slot]) -> Vec<Cell> {
    let mut slots = slots.iter().copied();
    let cell = |(_, scalar): (u32, crate::values::scalar::Scalar)| {
        let low = slots.next()?;
        Some(Cell { low, high: if scalar.words() == 2 { slots.next()? } else { low }, scalar })
    };
    layout.leaves(0).into_iter().map_while(cell).collect()
}
