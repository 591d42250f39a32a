//! Built-in inputs, such as the index of a thread.
//!
//! On some devices a workgroup is dispatched as one row of threads, whatever its real size: see
//! [`crate::Capabilities::dispatched_size`]. The ids that the kernel expects are then computed from the position in
//! that row.

use lanescope_core::kernel::built_in_components;
use lanescope_core::values::layout::Layout;
use lanescope_core::values::scalar::Scalar;
use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, StorageClass, Word};

use super::builder::{Builder, BuiltInInput};
use super::wave::{BALLOT_WORDS, QUAD_LANES};

// The components of a three-dimensional id.
const X: u32 = 0;
const Y: u32 = 1;
const Z: u32 = 2;

impl Builder<'_> {
    /// Loads a built-in as the device gives it.
    pub fn device_built_in(&mut self, built_in: BuiltIn) -> Word {
        let components = built_in_components(built_in);
        self.asm.add_capability(Capability::GroupNonUniform);
        let is_lane_mask = components == BALLOT_WORDS;
        if is_lane_mask {
            self.asm.add_capability(Capability::GroupNonUniformBallot);
        }

        let ty = self.asm.uint_vector_type(components);
        let variable = self.input_variable(built_in, ty);
        self.asm.op(Op::Load, ty, &[variable])
    }

    /// Finds or declares the variable of a built-in.
    fn input_variable(&mut self, built_in: BuiltIn, ty: Word) -> Word {
        if let Some(input) = self.inputs.iter().find(|input| input.built_in == built_in) {
            return input.variable;
        }
        let variable = self.asm.variable(StorageClass::Input, ty);
        self.asm.decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
        self.inputs.push(BuiltInInput { built_in, variable });
        variable
    }

    /// The value that the kernel expects of a built-in, even if its workgroup is dispatched as one row.
    pub fn kernel_built_in(&mut self, built_in: BuiltIn) -> Word {
        let is_one_row = self.device.dispatched_size(self.kernel) != self.kernel.debug_info.workgroup_size;
        match built_in {
            BuiltIn::LocalInvocationIndex => self.thread_index(),
            BuiltIn::LocalInvocationId | BuiltIn::GlobalInvocationId if is_one_row => self.invocation_id(built_in),
            _ => self.device_built_in(built_in),
        }
    }

    /// The thread's local index, as the kernel sees it.
    ///
    /// A kernel may need each quad to be a 2×2 square of its workgroup. If the device cannot arrange that, this
    /// computes on the device what [`lanescope_core::kernel::QuadLayout::thread`] computes on the host. In a workgroup
    /// that is 4 wide and 2 high:
    ///
    /// ```text
    ///   the device's index     the kernel's index
    ///       0 1 | 4 5              0 1 | 2 3
    ///       2 3 | 6 7              4 5 | 6 7
    /// ```
    pub fn thread_index(&mut self) -> Word {
        let device_index = self.device_built_in(BuiltIn::LocalInvocationIndex);
        if !self.device.needs_square_quads(self.kernel) {
            return device_index;
        }

        let [width, _, _] = self.kernel.debug_info.workgroup_size;
        let quads_per_row = width / 2;
        let quad = self.asm.uint_op_imm(Op::UDiv, device_index, QUAD_LANES);
        let quad_x = self.asm.uint_op_imm(Op::UMod, quad, quads_per_row);
        let quad_y = self.asm.uint_op_imm(Op::UDiv, quad, quads_per_row);
        let x_in_quad = self.asm.uint_op_imm(Op::BitwiseAnd, device_index, 0b01);
        let twice_y_in_quad = self.asm.uint_op_imm(Op::BitwiseAnd, device_index, 0b10);

        // The index is `x + y * width`, where `x = x_in_quad + 2 * quad_x` and `y = y_in_quad + 2 * quad_y`.
        let x = self.add_product(x_in_quad, quad_x, 2);
        let index_in_top_row = self.add_product(x, quad_y, 2 * width);
        self.add_product(index_in_top_row, twice_y_in_quad, width / 2)
    }

    /// Computes `sum + value * factor`.
    fn add_product(&mut self, sum: Word, value: Word, factor: u32) -> Word {
        let product = self.asm.uint_op_imm(Op::IMul, value, factor);
        self.asm.uint_op(Op::IAdd, &[sum, product])
    }

    /// Computes `LocalInvocationId` or `GlobalInvocationId` from the thread's local index.
    fn invocation_id(&mut self, built_in: BuiltIn) -> Word {
        let thread = self.thread_index();
        let workgroup_id = self.device_built_in(BuiltIn::WorkgroupId);

        let mut coordinates = Vec::new();
        let mut stride = 1;
        for (axis, side) in [X, Y, Z].into_iter().zip(self.kernel.debug_info.workgroup_size) {
            let quotient = self.asm.uint_op_imm(Op::UDiv, thread, stride);
            let mut coordinate = self.asm.uint_op_imm(Op::UMod, quotient, side);
            if built_in == BuiltIn::GlobalInvocationId {
                let workgroups_before = self.asm.uint_op(Op::CompositeExtract, &[workgroup_id, axis]);
                let threads_before = self.asm.uint_op_imm(Op::IMul, workgroups_before, side);
                coordinate = self.asm.uint_op(Op::IAdd, &[threads_before, coordinate]);
            }
            coordinates.push(coordinate);
            stride *= side;
        }
        self.compose(&coordinates, &Layout::vector(Scalar::U32, 3))
    }

    /// The workgroup's index in the dispatch, counted along x, then y, then z.
    pub fn workgroup_index(&mut self) -> Word {
        let id = self.device_built_in(BuiltIn::WorkgroupId);
        let counts = self.device_built_in(BuiltIn::NumWorkgroups);

        // The index is `(id.z * counts.y + id.y) * counts.x + id.x`.
        let mut index = self.asm.uint_op(Op::CompositeExtract, &[id, Z]);
        for axis in [Y, X] {
            let coordinate = self.asm.uint_op(Op::CompositeExtract, &[id, axis]);
            let count = self.asm.uint_op(Op::CompositeExtract, &[counts, axis]);
            let scaled = self.asm.uint_op(Op::IMul, &[index, count]);
            index = self.asm.uint_op(Op::IAdd, &[scaled, coordinate]);
        }
        index
    }
}
