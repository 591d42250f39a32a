//! The list of all checks. To add one, add its line at the end of this file.
//!
//! The checks run for every memory access of the simulator, so they are the fields of a struct and not a list of trait
//! objects. The compiler inlines each call, and an event that a check ignores costs nothing.

use super::bounds::BoundsCheck;
use super::divergent_barrier::DivergentBarrierCheck;
use super::partition::PartitionCheck;
use super::undefined_value::UndefinedValueCheck;
use super::wave_operands::WaveOperandsCheck;
use super::workgroup_wait::WorkgroupWaitCheck;
use crate::analysis::observer::{
    BarrierArrival, Context, LaneMasks, MemoryAccess, Observer, OutOfBounds, PassInfo, TaintedUse, Wait, WaveOperation,
};
use crate::analysis::races::{RaceCheck, StepOrder};

/// Implements one method of [`Observer`] by calling it on each of the named checks.
macro_rules! forward {
    ($method:ident() to $($name:ident)*) => {
        #[inline]
        fn $method(&mut self, context: &mut Context, states: &mut AllStates) {
            $(self.$name.$method(context, &mut states.$name);)*
        }
    };
    ($method:ident($event:ty) to $($name:ident)*) => {
        #[inline]
        fn $method(&mut self, context: &mut Context, states: &mut AllStates, event: &$event) {
            $(self.$name.$method(context, &mut states.$name, event);)*
        }
    };
}

/// Declares [`AllChecks`] and [`AllStates`] from lines of the form `name: Type = value at the start of a pass`.
macro_rules! check_set {
    (fn new($($parameter:ident: $type:ty),*) { $($name:ident: $check:ty = $new:expr,)* }) => {
        /// An observer that passes each event on to every check, in the order of the list.
        pub struct AllChecks {
            $(pub $name: $check,)*
        }

        /// What each check remembers about one running workgroup.
        #[derive(Default)]
        pub struct AllStates {
            $($name: <$check as Observer>::State,)*
        }

        impl AllChecks {
            pub fn new($($parameter: $type),*) -> Self {
                Self { $($name: $new,)* }
            }
        }

        impl Observer for AllChecks {
            type State = AllStates;

            forward!(workgroup_start() to $($name)*);
            forward!(workgroup_end() to $($name)*);
            forward!(memory_access(MemoryAccess) to $($name)*);
            forward!(out_of_bounds(OutOfBounds) to $($name)*);
            forward!(barrier(BarrierArrival) to $($name)*);
            forward!(barrier_complete(BarrierArrival) to $($name)*);
            forward!(wave_operation(WaveOperation<impl LaneMasks>) to $($name)*);
            forward!(tainted_use(TaintedUse) to $($name)*);
            forward!(wait(Wait) to $($name)*);
        }
    };
}

check_set! {
    fn new(pass: &PassInfo, order: StepOrder) {
        bounds: BoundsCheck = BoundsCheck,
        divergent_barrier: DivergentBarrierCheck = DivergentBarrierCheck,
        partition: PartitionCheck = PartitionCheck,
        races: RaceCheck = RaceCheck::new(pass, order),
        undefined_value: UndefinedValueCheck = UndefinedValueCheck,
        wave_operands: WaveOperandsCheck = WaveOperandsCheck,
        workgroup_wait: WorkgroupWaitCheck = WorkgroupWaitCheck,
    }
}
