//! Works out which sites each site depends on, by following its inputs back through the code between them.
//!
//! This is a coarse relation between whole values, which the checks and the views use. The [`dataflow`] has the exact
//! one, scalar by scalar.
//!
//! [`dataflow`]: super::dataflow

use std::collections::{HashMap, HashSet};

use rspirv::spirv::Op;

use super::Kernel;
use super::code::{Block, Instruction, Operation, Place, Terminator, ValueId};
use super::debug_info::{Dependency, DependencyKind, Role, SiteId, SiteKind, VariableId};

/// For each site of the kernel, its dependencies.
pub(super) fn of_sites(kernel: &Kernel) -> Vec<Vec<Dependency>> {
    let definitions = Definitions::of(kernel);
    (0..kernel.debug_info.sites.len()).map(|site| Search::new(&definitions, SiteId::new(site)).run()).collect()
}

/// Where each value and each variable of a kernel is defined.
struct Definitions<'k> {
    kernel: &'k Kernel,
    /// The instruction that computes each value.
    instructions: HashMap<ValueId, &'k Instruction>,
    /// The values that cross a call: the argument of each parameter, and what a call returns without a site.
    passed: HashMap<ValueId, Vec<ValueId>>,
    /// For the result of each call, the sites that return it.
    returns: HashMap<ValueId, Vec<SiteId>>,
    /// The first assignment of each value, if that is in the block which computes the value.
    first_assignments: HashMap<ValueId, SiteId>,
    stores: HashMap<VariableId, Vec<Store<'k>>>,
    /// The variables that have been loaded or assigned in the blocks that were added so far.
    used: HashSet<VariableId>,
}

/// A store to a variable.
struct Store<'k> {
    place: &'k Place,
    value: ValueId,
    /// Its site, or else that of an assignment of the same value in the same block. Slang keeps two copies of each
    /// local, and only the stores to one of them have sites.
    site: Option<SiteId>,
}

/// A store to a named local.
#[derive(Clone, Copy)]
struct Assignment {
    value: ValueId,
    site: SiteId,
}

/// The stores that may have written what a load from a local reads.
struct ReachingStores {
    sites: Vec<SiteId>,
    /// The values that are stored without a site.
    unrecorded_values: Vec<ValueId>,
    /// Whichever of the sites ran last is sure to have written exactly the place that is read.
    is_exact: bool,
}

impl<'k> Definitions<'k> {
    fn of(kernel: &'k Kernel) -> Self {
        let mut definitions = Self {
            kernel,
            instructions: HashMap::new(),
            passed: HashMap::new(),
            returns: HashMap::new(),
            first_assignments: HashMap::new(),
            stores: HashMap::new(),
            used: HashSet::new(),
        };
        for function in &kernel.functions {
            for (position, block) in function.blocks.iter().enumerate() {
                let parameters = if position == 0 { function.parameters.as_slice() } else { &[] };
                definitions.add_block(block, parameters);
                if let Terminator::Return(Some(value)) = block.terminator
                    && let Some(result) = function.result
                {
                    definitions.add_return(block, value, result);
                }
            }
        }
        definitions
    }

    /// Adds the instructions of a block. The `parameters` count as computed in it.
    fn add_block(&mut self, block: &'k Block, parameters: &[ValueId]) {
        let assignments = block.instructions.iter().filter_map(|instruction| self.as_assignment(instruction));
        let last_assignments: HashMap<ValueId, SiteId> = assignments.map(|found| (found.value, found.site)).collect();

        let mut computed_here: HashSet<ValueId> = parameters.iter().copied().collect();
        for instruction in &block.instructions {
            if let Some(result) = instruction.result {
                self.instructions.insert(result, instruction);
                computed_here.insert(result);
            }
            match &instruction.operation {
                Operation::Load(place) => {
                    self.used.insert(place.access.variable);
                }
                Operation::Store(place, value) | Operation::Show(place, value) => {
                    if let Some(assignment) = self.as_assignment(instruction) {
                        if computed_here.contains(value) {
                            self.first_assignments.entry(*value).or_insert(assignment.site);
                        }
                        self.kill_unread_initializer(place);
                    }
                    let site = instruction.site.or(last_assignments.get(value).copied());
                    self.stores.entry(place.access.variable).or_default().push(Store { place, value: *value, site });
                }
                Operation::Call(callee, arguments) => {
                    for (&parameter, &argument) in self.kernel.functions[*callee].parameters.iter().zip(arguments) {
                        self.passed.insert(parameter, vec![argument]);
                    }
                }
                _ => {}
            }
        }
    }

    fn as_assignment(&self, instruction: &Instruction) -> Option<Assignment> {
        let (Operation::Store(_, value) | Operation::Show(_, value)) = instruction.operation else { return None };
        let site = instruction.site?;
        matches!(self.kernel.debug_info.sites[site].kind, SiteKind::Assign(_)).then_some(Assignment { value, site })
    }

    /// If the first use of a variable assigns the whole of it, then its initializer reaches no load.
    fn kill_unread_initializer(&mut self, assigned: &Place) {
        let is_first_use = self.used.insert(assigned.access.variable);
        if is_first_use && assigned.access.path.is_empty() {
            self.stores.remove(&assigned.access.variable);
        }
    }

    /// Adds a block that returns `value`, which the caller receives as `result`.
    fn add_return(&mut self, block: &Block, value: ValueId, result: ValueId) {
        if let Some(site) = block.instructions.last().and_then(|instruction| instruction.site)
            && matches!(self.kernel.debug_info.sites[site].kind, SiteKind::Return)
            && self.kernel.site_values[site.index()] == [value]
        {
            self.returns.entry(result).or_default().push(site);
        } else {
            self.passed.entry(result).or_default().push(value);
        }
    }

    /// Finds the stores for a load from a local. It takes no account of control flow, so any store may reach any load.
    fn reaching_stores(&self, loaded: &Place) -> ReachingStores {
        let variable = loaded.access.variable;
        let twins = self.named_twins(variable);

        let all_stores = twins.iter().chain([&variable]).flat_map(|&copy| self.overlapping_stores(copy, loaded));
        let mut sites: Vec<SiteId> = all_stores.filter_map(|store| store.site).collect();
        sites.sort_unstable();
        sites.dedup();

        let mut unrecorded_values = Vec::new();
        let mut is_exact = loaded.indices.is_empty() && twins.len() <= 1;
        for store in self.overlapping_stores(variable, loaded) {
            if store.site.is_none() && twins.is_empty() {
                unrecorded_values.push(store.value);
            }
            is_exact &= store.site.is_some() && store.place.access.path == loaded.access.path;
        }
        ReachingStores { sites, unrecorded_values, is_exact }
    }

    /// The named locals that a hidden one may be Slang's other copy of. The `OpName` of the hidden copy ties the two.
    fn named_twins(&self, variable: VariableId) -> Vec<VariableId> {
        let debug_info = &self.kernel.debug_info;
        let hidden = &debug_info.variables[variable];
        let op_name = &self.kernel.op_names[variable.index()];
        if !hidden.name.is_empty() || op_name.is_empty() {
            return Vec::new();
        }
        let twins = debug_info.variables().filter(|(_, other)| other.name == *op_name && other.frame == hidden.frame);
        twins.map(|(id, _)| id).collect()
    }

    fn overlapping_stores(&self, variable: VariableId, place: &Place) -> impl Iterator<Item = &Store<'k>> {
        self.stores.get(&variable).into_iter().flatten().filter(move |store| may_overlap(store.place, place))
    }
}

/// Whether two places in a variable can have a scalar in common. A dynamic index may equal any other.
fn may_overlap(a: &Place, b: &Place) -> bool {
    a.access.path.iter().zip(&b.access.path).all(|(a, b)| a.is_none() || b.is_none() || a == b)
}

/// A value that the search has reached, and how the site depends on it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Use {
    value: ValueId,
    kind: DependencyKind,
}

/// A search back from the inputs of one site, which stops wherever it meets another site.
struct Search<'d> {
    definitions: &'d Definitions<'d>,
    site: SiteId,
    pending: Vec<Use>,
    found: Vec<Dependency>,
}

impl<'d> Search<'d> {
    fn new(definitions: &'d Definitions<'d>, id: SiteId) -> Self {
        let site = &definitions.kernel.debug_info.sites[id];
        let mut pending = Vec::new();
        for (column, &value) in site.columns.iter().zip(&definitions.kernel.site_values[id.index()]) {
            if site.produces(column) {
                continue;
            }
            let kind = match column.role {
                Role::Index | Role::Argument => DependencyKind::Steering,
                Role::Value | Role::Operand => DependencyKind::Copy,
            };
            pending.push(Use { value, kind });
        }
        Self { definitions, site: id, pending, found: Vec::new() }
    }

    fn run(mut self) -> Vec<Dependency> {
        let mut seen = HashSet::new();
        while let Some(used) = self.pending.pop() {
            if seen.insert(used) {
                self.visit(used);
            }
        }
        self.found
    }

    /// Depends on the sites that record a value, or else goes on to the values that it is made from.
    fn visit(&mut self, Use { value, kind }: Use) {
        let definitions = self.definitions;
        let instruction = definitions.instructions.get(&value);
        if let Some(&assignment) = definitions.first_assignments.get(&value)
            && assignment < self.site
        {
            self.depend_on(vec![assignment], kind);
        } else if let Some(site) = instruction.and_then(|instruction| instruction.site) {
            self.depend_on(vec![site], kind);
        } else if let Some(sites) = definitions.returns.get(&value) {
            self.depend_on(sites.clone(), kind);
        } else if let Some(values) = definitions.passed.get(&value) {
            let through_call = if values.len() == 1 { DependencyKind::Copy } else { DependencyKind::NonStrict };
            self.follow(values, kind.max(through_call));
        } else if let Some(instruction) = instruction {
            self.follow_operands(&instruction.operation, kind);
        }
    }

    fn follow_operands(&mut self, operation: &Operation, kind: DependencyKind) {
        match operation {
            Operation::Compute { op, arguments, .. } => self.follow(arguments, kind.max(kind_through(*op))),
            Operation::Glsl(_, arguments) => self.follow(arguments, kind.max(DependencyKind::Strict)),
            Operation::Sample(sample) => self.follow(&[sample.computed], kind.max(DependencyKind::Strict)),
            Operation::Load(place) => {
                let stores = self.definitions.reaching_stores(place);
                let through_load = if stores.is_exact { DependencyKind::Copy } else { DependencyKind::NonStrict };
                self.depend_on(stores.sites, kind.max(through_load));
                self.follow(&stores.unrecorded_values, kind.max(DependencyKind::NonStrict));
                self.follow(&place.indices, DependencyKind::Steering);
            }
            _ => {}
        }
    }

    fn follow(&mut self, values: &[ValueId], kind: DependencyKind) {
        self.pending.extend(values.iter().map(|&value| Use { value, kind }));
    }

    fn depend_on(&mut self, sites: Vec<SiteId>, kind: DependencyKind) {
        let dependency = Dependency { sites, kind };
        if !dependency.sites.is_empty() && !self.found.contains(&dependency) {
            self.found.push(dependency);
        }
    }
}

/// How the result of an instruction depends on each of its operands.
fn kind_through(op: Op) -> DependencyKind {
    match op {
        // These take some scalars from one operand and some from another.
        Op::Select | Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle | Op::VectorInsertDynamic => {
            DependencyKind::NonStrict
        }
        // One operand can decide these by itself, as a zero decides a product.
        Op::LogicalAnd | Op::LogicalOr | Op::BitwiseAnd | Op::BitwiseOr | Op::IMul | Op::FMul => {
            DependencyKind::NonStrict
        }
        _ => DependencyKind::Strict,
    }
}
