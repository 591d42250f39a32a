//! Reads the cooperative matrices of `SPV_KHR_cooperative_matrix`, which are *tiles* here.
//!
//! SPIR-V leaves open which lane holds which element. Here lane `c` holds column `c`, so a tile is an array of its rows
//! in each lane, and the wave must be as wide as the tile. Lanes past the last column load zeros, and store nothing.
//! A load or a store becomes one step for each row, and a product one wave operation.

use std::sync::Arc;

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{self, BuiltIn, CooperativeMatrixOperands, Op};

use super::errors::wrong_operands;
use super::operands::Operands;
use super::packing::{PackedType, Packing, struct_in_registers};
use super::pointers::{MemoryOp, Pointer};
use super::reader::{Reader, Symbol};
use super::sites::SiteValues;
use super::switch::Switch;
use crate::base::error::{Result, bail};
use crate::base::limits;
use crate::kernel::{MatrixProduct, MatrixType, MatrixUse, Operation, SiteKind, ValueId, WaveOp};
use crate::values::layout::{Field, Layout, List, ListKind, Tile};
use crate::values::scalar::{Scalar, ScalarKind};

/// The operands of an `OpTypeCooperativeMatrixKHR`.
mod matrix_type {
    pub const COMPONENT: usize = 0;
    pub const SCOPE: usize = 1;
    pub const ROWS: usize = 2;
    pub const COLUMNS: usize = 3;
    pub const USE: usize = 4;
}

/// Where a tile lies in memory.
struct TileInMemory {
    /// The element of an array at which it starts.
    start: Pointer,
    /// The elements of that array from one row to the next, or from one column to the next.
    stride: ValueId,
    is_row_major: bool,
    scalar: Scalar,
}

/// The scalar in memory that holds one element of a tile.
struct Holder {
    pointer: Pointer,
    /// If it is wider than the element, the lowest bit of the element in it.
    shift: Option<ValueId>,
}

impl Reader<'_> {
    pub(super) fn read_tile_type(&mut self, definition: &Instruction, packing: Packing) -> Result<PackedType> {
        let component = self.module.definition(definition.id(matrix_type::COMPONENT)?)?;
        if packing != Packing::Registers || !matches!(component.op(), Op::TypeInt | Op::TypeFloat) {
            return Err(wrong_operands(definition.op()));
        }
        if self.constant_u32(definition.id(matrix_type::SCOPE)?)? != spirv::Scope::Subgroup as u32 {
            bail!(Unsupported, "cooperative matrices that belong to a whole workgroup are not supported");
        }
        let rows = self.constant_u32(definition.id(matrix_type::ROWS)?)?;
        let columns = self.constant_u32(definition.id(matrix_type::COLUMNS)?)?;
        let max = limits::TILE_SIDE;
        if !(1..=max).contains(&rows) || !(1..=max).contains(&columns) {
            bail!(Limit, "a cooperative matrix of {rows}×{columns} is outside the limit of 1 to {max} each way");
        }

        let element = self.pack(component.result()?, packing)?;
        let list =
            List { kind: ListKind::Tile { columns }, element: element.layout, len: Some(rows), stride: element.size };
        let layout = Arc::new(Layout::List(list));
        let usage = match self.constant_u32(definition.id(matrix_type::USE)?)? {
            0 => MatrixUse::A,
            1 => MatrixUse::B,
            _ => MatrixUse::Accumulator,
        };
        self.requirements.matrix_types.extend(layout.as_tile().map(|tile| MatrixType { tile, usage }));
        Ok(PackedType { layout, size: rows * element.size, node_count: 2, height: 1, ..element })
    }

    /// The result of an `OpCooperativeMatrixLengthKHR`: how many elements a lane holds.
    pub(super) fn tile_length(&mut self, instruction: &Instruction) -> Result<ValueId> {
        let rows = self.layout(instruction.id(0)?, Packing::Registers)?.member_count();
        let Layout::Scalar(scalar) = *self.result_layout(instruction)? else {
            return Err(wrong_operands(instruction.op()));
        };
        Ok(self.scalar_constant(scalar.with_bits(rows.into())))
    }

    /// Spreads the scalar of a constructor, or of a product with a scalar, over a tile. Returns `None` for the other
    /// instructions on tiles, which work element by element as they do on a vector.
    pub(super) fn emit_tile_splat(&mut self, op: Op, arguments: &[ValueId], layout: &Arc<Layout>) -> Option<ValueId> {
        let tile = layout.as_tile()?;
        let mut splat =
            |scalar| self.emit_compute(Op::CompositeConstruct, vec![scalar; tile.rows as usize], layout.clone());
        match (op, arguments) {
            (Op::CompositeConstruct, &[scalar]) => Some(splat(scalar)),
            (Op::MatrixTimesScalar, &[matrix, scalar]) => {
                let factors = splat(scalar);
                let multiply = if tile.scalar.kind == ScalarKind::Float { Op::FMul } else { Op::IMul };
                Some(self.emit_binary(multiply, matrix, factors))
            }
            _ => None,
        }
    }

    pub(super) fn read_tile_load(&mut self, instruction: &Instruction) -> Result<()> {
        let layout = self.result_layout(instruction)?;
        let tile = layout.as_tile().ok_or_else(|| wrong_operands(instruction.op()))?;
        let memory = self.tile_in_memory(instruction, 1, tile)?;
        let lane = self.emit_value(Operation::BuiltIn(BuiltIn::SubgroupLocalInvocationId), Layout::Scalar(Scalar::U32));

        let selector = self.emit_with_constant(Op::UDiv, lane, tile.columns.into());
        let switch = Switch { selector, case_count: 1, result: Some(layout.clone()), otherwise: None };
        let loaded = self.emit_switch(switch, &mut |reader, _| {
            let mut elements = Vec::new();
            for row in 0..tile.rows {
                let holder = reader.holder_of(&memory, row, lane)?;
                elements.push(reader.load_element(&holder, tile.scalar, instruction)?);
            }
            Ok(Some(reader.emit_compute(Op::CompositeConstruct, elements, layout.clone())))
        })?;
        loaded.map_or(Ok(()), |loaded| self.define(instruction, Symbol::Value(loaded)))
    }

    fn load_element(&mut self, holder: &Holder, scalar: Scalar, instruction: &Instruction) -> Result<ValueId> {
        let mut value = self.load_through(&holder.pointer, instruction)?;
        if let Some(shift) = holder.shift {
            let bits = self.convert(value, Scalar { kind: ScalarKind::Uint, ..self.scalar_type_of(value)? })?;
            let shifted = self.emit_binary(Op::ShiftRightLogical, bits, shift);
            value = self.convert(shifted, Scalar { kind: ScalarKind::Uint, ..scalar })?;
        }
        self.convert(value, scalar)
    }

    pub(super) fn read_tile_store(&mut self, instruction: &Instruction) -> Result<()> {
        let value = self.value(instruction.id(1)?)?;
        let tile = self.values[value].layout.as_tile().ok_or_else(|| wrong_operands(instruction.op()))?;
        let memory = self.tile_in_memory(instruction, 2, tile)?;
        let lane = self.emit_value(Operation::BuiltIn(BuiltIn::SubgroupLocalInvocationId), Layout::Scalar(Scalar::U32));

        let selector = self.emit_with_constant(Op::UDiv, lane, tile.columns.into());
        self.emit_switch(Switch { selector, case_count: 1, result: None, otherwise: None }, &mut |reader, _| {
            for (row, element) in (0..).zip(reader.split(value)) {
                let holder = reader.holder_of(&memory, row, lane)?;
                let (None, Some(&Layout::Scalar(scalar))) = (holder.shift, holder.pointer.pointee().map(Arc::as_ref))
                else {
                    bail!(
                        Unsupported,
                        "storing a cooperative matrix of `{}` to an array of wider numbers is not supported",
                        tile.scalar
                    );
                };
                let stored = reader.convert(element, scalar)?;
                reader.access(&holder.pointer, MemoryOp::Store(instruction, stored))?;
            }
            Ok(None)
        })?;
        Ok(())
    }

    /// Reads the pointer of a load or a store, and the layout and the stride that start at the operand `layout_at`.
    fn tile_in_memory(&mut self, instruction: &Instruction, layout_at: usize, tile: Tile) -> Result<TileInMemory> {
        let is_row_major = match self.constant_u32(instruction.id(layout_at)?)? {
            0 => true,
            1 => false,
            other => bail!(Unsupported, "the cooperative matrix layout {other} is not supported"),
        };
        let stride = self.value(instruction.id(layout_at + 1)?)?;
        let stride = self.convert(stride, Scalar::U32)?;
        Ok(TileInMemory { start: self.pointer(instruction.id(0)?)?, stride, is_row_major, scalar: tile.scalar })
    }

    /// The array may have another type than the tile, such as `f16vec4` or `uint` for a tile of `float16_t`.
    fn holder_of(&mut self, memory: &TileInMemory, row: u32, column: ValueId) -> Result<Holder> {
        let element = memory.start.pointee().and_then(|pointee| pointee.as_components());
        let element = element.ok_or_else(|| wrong_operands(Op::CooperativeMatrixLoadKHR))?;
        if element.scalar.bits < memory.scalar.bits {
            bail!(
                Unsupported,
                "a cooperative matrix of `{}` in an array of `{}` is not supported",
                memory.scalar,
                element.scalar
            );
        }
        let per_scalar = u64::from(element.scalar.bits / memory.scalar.bits);
        let per_element = per_scalar * u64::from(element.count);

        let row = self.index_constant(row);
        let (line, along_line) = if memory.is_row_major { (row, column) } else { (column, row) };
        let line_start = self.emit_binary(Op::IMul, line, memory.stride);
        let elements_along = self.emit_with_constant(Op::UDiv, along_line, per_element);
        let elements = self.emit_binary(Op::IAdd, line_start, elements_along);
        let mut pointer = memory.start.clone();
        self.advance_pointer(&mut pointer, elements)?;

        if element.count > 1 {
            let scalars_along = self.emit_with_constant(Op::UDiv, along_line, per_scalar);
            let component = self.emit_with_constant(Op::UMod, scalars_along, element.count.into());
            self.index_pointer(&mut pointer, component)?;
        }
        let mut shift = None;
        if per_scalar > 1 {
            let within = self.emit_with_constant(Op::UMod, along_line, per_scalar);
            shift = Some(self.emit_with_constant(Op::IMul, within, memory.scalar.bits.into()));
        }
        Ok(Holder { pointer, shift })
    }

    /// Reads an `OpCooperativeMatrixMulAddKHR`. Its operand is a struct of the three tiles of `a × b + c`.
    pub(super) fn read_tile_product(&mut self, instruction: &Instruction) -> Result<()> {
        let flags = match instruction.operands.last() {
            Some(&Operand::CooperativeMatrixOperands(flags)) => flags,
            _ => CooperativeMatrixOperands::empty(),
        };
        if flags.contains(CooperativeMatrixOperands::SATURATING_ACCUMULATION_KHR) {
            bail!(Unsupported, "a product of cooperative matrices that saturates is not supported");
        }
        let signs = [
            ("a", CooperativeMatrixOperands::MATRIX_A_SIGNED_COMPONENTS_KHR),
            ("b", CooperativeMatrixOperands::MATRIX_B_SIGNED_COMPONENTS_KHR),
            ("c", CooperativeMatrixOperands::MATRIX_C_SIGNED_COMPONENTS_KHR),
        ];
        let mut tiles = Vec::new();
        let mut fields = Vec::new();
        for (position, (name, flag)) in signs.into_iter().enumerate() {
            let tile = self.value(instruction.id(position)?)?;
            let tile = self.with_signedness(tile, flags.contains(flag));
            fields.push(Field { name: name.into(), offset: 0, layout: self.values[tile].layout.clone() });
            tiles.push(tile);
        }

        let operand_layout = struct_in_registers("", &fields);
        let result_layout = self.result_layout(instruction)?;
        let product =
            MatrixProduct::of(&operand_layout, &result_layout).ok_or_else(|| wrong_operands(instruction.op()))?;
        self.requirements.matrix_products.push(product);

        let operand = Some(self.emit_compute(Op::CompositeConstruct, tiles, operand_layout));
        let op = WaveOp::MatrixMultiplyAdd;
        let value = self.emit_value(Operation::Wave { op, operand, argument: None }, result_layout);
        self.add_site(SiteKind::Wave(op), SiteValues { operand, value: Some(value), ..SiteValues::default() });
        self.define(instruction, Symbol::Value(value))
    }

    /// The instruction says whether integers are signed, whatever their type says.
    fn with_signedness(&mut self, value: ValueId, is_signed: bool) -> ValueId {
        let layout = self.values[value].layout.clone();
        let kind = if is_signed { ScalarKind::Int } else { ScalarKind::Uint };
        match (&*layout, layout.as_tile()) {
            (Layout::List(list), Some(Tile { scalar, .. })) if ![ScalarKind::Float, kind].contains(&scalar.kind) => {
                let element = Layout::Scalar(Scalar { kind, ..scalar }).into();
                self.emit_compute(Op::Bitcast, vec![value], Layout::List(List { element, ..*list }))
            }
            _ => value,
        }
    }
}
