//! Turns an address into a place, so that an access through it has a name, and is checked like any other.
//!
//! A *route* is a path from a variable to a part of the accessed type. For a load of a `float` from
//! `struct Node { uint key; float weight; } nodes[]` there is one, `nodes[i].weight`, and the load takes it if its byte
//! offset is `8 * i + 4`. An access that takes no route goes scalar by scalar through a view such as `nodes<f32>`.

use std::sync::Arc;

use rspirv::spirv::{Decoration, GlslStd450Op, Op, StorageClass};

use super::addresses::{Address, variable_address};
use super::operands::Operands;
use super::pointers::MemoryOp;
use super::reader::{Reader, Symbol};
use super::switch::{Missing, Switch};
use crate::base::error::Result;
use crate::kernel::{
    Place, PointerAccess, PointerTarget, Space, Usage, ValueId, Variable, VariableId, VariableKind, device_address,
};
use crate::values::layout::{Layout, ListKind};
use crate::values::scalar::Scalar;

/// The most routes into one buffer that an access through a device address tries.
const MAX_ROUTES: usize = 4;

/// For each level, the index of a field, or `None` for any element.
#[derive(Clone, Default)]
struct Route {
    steps: Vec<Option<u32>>,
    /// The name of the last field on the way.
    field: Option<String>,
}

/// One way in which an access can go, and the condition under which it does.
struct Way {
    condition: ValueId,
    destination: Destination,
}

enum Destination {
    Place(Place),
    /// A place for each scalar of the accessed value.
    Scalars(Vec<Place>),
}

/// Where an address is in relation to one variable.
#[derive(Clone, Copy)]
struct RelativeAddress {
    /// Whether it is within 2 GiB of the variable's start, on either side.
    is_near: ValueId,
    /// Its distance from there in bytes, as an `i32`.
    offset: ValueId,
}

/// A variable through which pointers reach a buffer of the scenario.
pub(super) struct AddressedView {
    pub resource: usize,
    pub variable: VariableId,
}

impl Reader<'_> {
    pub(super) fn access_address(
        &mut self,
        address: &Address,
        op: MemoryOp,
        result: Option<Arc<Layout>>,
    ) -> Result<Option<ValueId>> {
        let is_device_address = address.class == StorageClass::PhysicalStorageBuffer;
        let ways =
            if is_device_address { self.ways_into_buffers(address)? } else { self.ways_into_variables(address, op)? };

        let case_count = ways.len() as u32;
        let mut selector = self.index_constant(case_count);
        for (case, way) in ways.iter().enumerate().rev() {
            let case = self.index_constant(case as u32);
            selector = self.emit_select(way.condition, case, selector);
        }
        let low_word = self.convert(address.value, Scalar::U32)?;
        let one = self.index_constant(1);
        let index = self.emit_function(GlslStd450Op::UMax, &[low_word, one]);
        let otherwise = Some(Missing { kind: VariableKind::NoBuffer, explanation: String::new(), index });

        let switch = Switch { selector, case_count, result: result.clone(), otherwise };
        let value = self.emit_switch(switch, &mut |reader, case| match &ways[case as usize].destination {
            Destination::Place(place) => reader.access_place(place.clone(), op),
            Destination::Scalars(places) => reader.access_scalars(places, op, result.as_ref()),
        })?;
        if is_device_address {
            let Address { buffer_layout, pointee, position, .. } = address.clone();
            let writes = op.writes();
            let access =
                PointerAccess { address: address.value, result: value, buffer_layout, pointee, position, writes };
            self.pointer_accesses.push(access);
        }
        Ok(value)
    }

    fn access_scalars(
        &mut self,
        places: &[Place],
        op: MemoryOp,
        result: Option<&Arc<Layout>>,
    ) -> Result<Option<ValueId>> {
        let mut ops = vec![op; places.len()];
        if let MemoryOp::Store(instruction, value) = op {
            ops = self.disassemble(value).into_iter().map(|scalar| MemoryOp::Store(instruction, scalar)).collect();
        }
        let mut loaded = Vec::new();
        for (place, op) in places.iter().zip(ops) {
            loaded.extend(self.access_place(place.clone(), op)?);
        }
        Ok(result.map(|layout| self.assemble(layout, &mut loaded.into_iter())))
    }

    /// The ways into the buffers that the scenario says the next pointer access may reach.
    fn ways_into_buffers(&mut self, address: &Address) -> Result<Vec<Way>> {
        let input = self.input;
        let mut ways = Vec::new();
        for target in input.resources.pointer_targets.get(self.pointer_accesses.len()).into_iter().flatten() {
            let position = self.position_from(address.value, device_address(target.resource))?;
            let variable = self.addressed_view(target, target.name.clone(), target.layout.clone());
            let mut routes = routes_to(&address.pointee, &target.layout);

            // In a buffer of one type of scalar, every access to such a scalar has a route.
            let mut covers_all =
                routes.len() == 1 && !target.layout.any_scalar(&|scalar| *address.pointee != Layout::Scalar(scalar));
            if routes.iter().any(|route| route.field == address.field) {
                routes.retain(|route| route.field == address.field);
            }
            covers_all &= target.layout.runtime_array().is_some();
            for route in routes.iter().take(MAX_ROUTES) {
                ways.push(self.way_along(route, variable, position)?);
            }
            if !covers_all {
                ways.push(self.way_by_scalars(&address.pointee, target, position)?);
            }
        }
        Ok(ways)
    }

    /// The ways of a variable pointer, which may lead into any variable of its storage class.
    fn ways_into_variables(&mut self, address: &Address, op: MemoryOp) -> Result<Vec<Way>> {
        let module = self.module;
        let mut ways = Vec::new();
        for declaration in module.globals(Op::Variable) {
            let id = declaration.result()?;
            let is_candidate = declaration.storage_class() == Some(address.class) && self.referenced_ids.contains(&id);
            if !is_candidate || (op.writes() && module.has_decoration(id, Decoration::NonWritable)) {
                continue;
            }
            let Symbol::Pointer(whole) = self.symbol(id)? else { continue };
            let variable = whole.access.variable;
            let position = self.position_from(address.value, variable_address(variable))?;
            for route in routes_to(&address.pointee, &whole.access.layout) {
                ways.push(self.way_along(&route, variable, position)?);
                self.check_instruction_limit(0)?;
            }
        }
        Ok(ways)
    }

    fn position_from(&mut self, address: ValueId, start: u64) -> Result<RelativeAddress> {
        let distance = self.emit_with_constant(Op::ISub, address, start);
        let offset = self.convert(distance, Scalar::I32)?;
        let extended = self.convert(offset, Scalar::U64)?;
        Ok(RelativeAddress { is_near: self.emit_test(Op::IEqual, extended, distance), offset })
    }

    /// Divides an offset into the indices of a route. It takes the route if nothing is left over.
    fn way_along(&mut self, route: &Route, variable: VariableId, position: RelativeAddress) -> Result<Way> {
        let mut place = self.whole_variable(variable);
        let mut conditions = Vec::new();
        let mut rest = position.offset;
        for step in &route.steps {
            let layout = place.access.layout.clone();
            let index = if let Layout::List(list) = &*layout {
                let index = self.emit_with_constant(Op::SDiv, rest, list.stride.into());
                let start = self.emit_with_constant(Op::IMul, index, list.stride.into());
                rest = self.emit_binary(Op::ISub, rest, start);
                // An index past the end of the buffer is left to the bounds check. Any other could mean another member.
                if list.len.is_some() || place.access.offset > 0 {
                    let end = self.int_constant(list.len.unwrap_or(i32::MAX as u32).into());
                    conditions.push(self.emit_test(Op::ULessThan, index, end));
                }
                index
            } else {
                let field = step.unwrap_or(0);
                rest = self.emit_with_constant(
                    Op::ISub,
                    rest,
                    layout.member(field).map_or(0, |member| member.offset).into(),
                );
                self.index_constant(field)
            };
            self.index_into(&mut place, index)?;
        }

        let zero = self.int_constant(0);
        conditions.push(self.emit_test(Op::IEqual, rest, zero));
        let condition =
            conditions.into_iter().fold(position.is_near, |all, next| self.emit_test(Op::LogicalAnd, all, next));
        Ok(Way { condition, destination: Destination::Place(place) })
    }

    /// The way that takes each scalar from a view of the buffer as an array of such scalars. All must be aligned.
    fn way_by_scalars(&mut self, accessed: &Layout, target: &PointerTarget, position: RelativeAddress) -> Result<Way> {
        let mut condition = position.is_near;
        let mut places = Vec::new();
        for placed in accessed.fixed_scalars() {
            let scalar = placed.scalar;
            let layout = Layout::buffer_of(Layout::Scalar(scalar).into(), scalar.bytes());
            let view = self.addressed_view(target, format!("{}<{scalar}>", target.name), layout.into());
            let offset = self.emit_with_constant(Op::IAdd, position.offset, placed.offset.into());
            let route = Route { steps: vec![Some(0), None], field: None };
            let way = self.way_along(&route, view, RelativeAddress { is_near: condition, offset })?;
            condition = way.condition;
            if let Destination::Place(place) = way.destination {
                places.push(place);
            }
            self.check_instruction_limit(0)?;
        }
        Ok(Way { condition, destination: Destination::Scalars(places) })
    }

    /// Finds or declares the variable through which a buffer is seen as a type.
    fn addressed_view(&mut self, target: &PointerTarget, name: String, layout: Arc<Layout>) -> VariableId {
        let mut of_buffer = self.addressed_views.iter().filter(|view| view.resource == target.resource);
        if let Some(view) = of_buffer.find(|view| self.debug_info.variables[view.variable].layout == layout) {
            return view.variable;
        }
        // A pointer may be coherent, which only the access says.
        let usage = Usage { coherent: self.module.uses_vulkan_memory_model(), ..Usage::default() };
        let variable = self.add_variable(Variable { usage, ..Variable::new(name, Space::Buffer, layout) }, "");
        self.addressed_views.push(AddressedView { resource: target.resource, variable });
        variable
    }
}

/// Every route from a type to a part of it that is laid out like `wanted`.
fn routes_to(wanted: &Layout, from: &Layout) -> Vec<Route> {
    if are_laid_out_alike(wanted, from) {
        return vec![Route::default()];
    }
    let mut routes = Vec::new();
    match from {
        // The columns of a row-major matrix interleave, so no division finds one.
        Layout::List(list) if list.kind != ListKind::Matrix || u64::from(list.stride) >= list.element.size() => {
            for mut route in routes_to(wanted, &list.element) {
                route.steps.insert(0, None);
                routes.push(route);
            }
        }
        Layout::Struct { fields, .. } => {
            for (index, field) in (0..).zip(fields) {
                for mut route in routes_to(wanted, &field.layout) {
                    route.steps.insert(0, Some(index));
                    route.field.get_or_insert_with(|| field.name.clone());
                    routes.push(route);
                }
            }
        }
        _ => {}
    }
    routes
}

/// Whether two types differ only in their names.
fn are_laid_out_alike(left: &Layout, right: &Layout) -> bool {
    match (left, right) {
        (Layout::List(left), Layout::List(right)) => {
            (left.kind, left.len, left.stride) == (right.kind, right.len, right.stride)
                && are_laid_out_alike(&left.element, &right.element)
        }
        (Layout::Struct { .. }, Layout::Struct { .. }) => {
            let mut pairs = left.members().zip(right.members());
            left.member_count() == right.member_count()
                && pairs
                    .all(|(left, right)| left.offset == right.offset && are_laid_out_alike(left.layout, right.layout))
        }
        _ => left == right,
    }
}
