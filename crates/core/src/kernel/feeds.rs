//! Works out which sites feed each site, by following values back through the code between them.

use std::collections::{HashMap, HashSet};

use rspirv::spirv::Op;

use super::*;

/// What the walk needs to know of the code.
#[derive(Default)]
struct Graph<'k> {
    definitions: HashMap<ValueId, &'k Instruction>,
    /// Parameters are their arguments, and a call's result is what its callee returns.
    passed: HashMap<ValueId, Vec<ValueId>>,
    /// The sites that return a call's result.
    returns: HashMap<ValueId, Vec<SiteId>>,
    /// The first assignment of a value, in the block that computes it.
    named: HashMap<ValueId, SiteId>,
    stores: HashMap<VariableId, Vec<Store<'k>>>,
    /// The variables that the code has loaded or assigned so far.
    used: HashSet<VariableId>,
}

struct Store<'k> {
    place: &'k Place,
    value: ValueId,
    /// Its own site, or that of the same value's assignment beside it: Slang keeps two copies of each local.
    site: Option<SiteId>,
}

/// `labels` has each variable's `OpName`, which ties Slang's two copies together.
pub fn link(debug_info: &mut DebugInfo, functions: &[Function], recorded: &[Vec<ValueId>], labels: &[String]) {
    let graph = Graph::of(debug_info, functions, recorded);
    let feeds = |(id, site): (usize, &Site)| {
        let produces_value = matches!(site.kind, SiteKind::Wave(_) | SiteKind::Load(_) | SiteKind::Atomic(..));
        let inputs = site.columns.iter().zip(&recorded[id]).filter_map(|(column, &value)| match column.role {
            Role::Index | Role::Argument => Some((value, Link::Steers)),
            Role::Value if produces_value => None,
            Role::Value | Role::Operand => Some((value, Link::Copy)),
        });
        graph.walk(debug_info, labels, SiteId::new(id), inputs.collect())
    };
    let feeds: Vec<Vec<Feed>> = debug_info.sites.iter().enumerate().map(feeds).collect();
    debug_info.sites.iter_mut().zip(feeds).for_each(|(site, feeds)| site.feeds = feeds);
}

impl<'k> Graph<'k> {
    fn of(debug_info: &DebugInfo, functions: &'k [Function], recorded: &[Vec<ValueId>]) -> Self {
        let mut graph = Self::default();
        for function in functions {
            for (index, block) in function.blocks.iter().enumerate() {
                let fresh = if index == 0 { function.parameters.as_slice() } else { &[] };
                graph.add_block(debug_info, functions, block, fresh.iter().copied().collect());
                if let (Exit::Return(Some(value)), Some(result)) = (&block.exit, function.result) {
                    let last_site = block.instructions.last().and_then(|instruction| instruction.site);
                    match last_site.filter(|&site| {
                        matches!(debug_info.sites[site].kind, SiteKind::Return) && recorded[site.index()] == [*value]
                    }) {
                        Some(site) => graph.returns.entry(result).or_default().push(site),
                        None => graph.passed.entry(result).or_default().push(*value),
                    }
                }
            }
        }
        graph
    }

    fn add_block(
        &mut self,
        debug_info: &DebugInfo,
        functions: &'k [Function],
        block: &'k Block,
        mut fresh: HashSet<ValueId>,
    ) {
        let assignment = |instruction: &Instruction| match (&instruction.operation, instruction.site) {
            (Operation::Store(_, value), Some(site)) if matches!(debug_info.sites[site].kind, SiteKind::Assign(_)) => {
                Some((*value, site))
            }
            _ => None,
        };
        let assigned: HashMap<ValueId, SiteId> = block.instructions.iter().filter_map(assignment).collect();
        for instruction in &block.instructions {
            if let Some(result) = instruction.result {
                self.definitions.insert(result, instruction);
                fresh.insert(result);
            }
            if let Some((value, site)) = assignment(instruction).filter(|(value, _)| fresh.contains(value)) {
                self.named.entry(value).or_insert(site);
            }
            match &instruction.operation {
                Operation::Load(place) => _ = self.used.insert(place.access.variable),
                Operation::Store(place, value) => {
                    // A first assignment of the whole hides an initializer that nothing has read.
                    if assignment(instruction).is_some()
                        && self.used.insert(place.access.variable)
                        && place.access.path.is_empty()
                    {
                        self.stores.remove(&place.access.variable);
                    }
                    let site = instruction.site.or(assigned.get(value).copied());
                    self.stores.entry(place.access.variable).or_default().push(Store { place, value: *value, site });
                }
                Operation::Call(callee, arguments) => {
                    let pairs = functions[callee.index()].parameters.iter().zip(arguments);
                    self.passed.extend(pairs.map(|(parameter, argument)| (*parameter, vec![*argument])));
                }
                _ => {}
            }
        }
    }

    fn walk(
        &self,
        debug_info: &DebugInfo,
        labels: &[String],
        consumer: SiteId,
        mut pending: Vec<(ValueId, Link)>,
    ) -> Vec<Feed> {
        let (mut feeds, mut seen) = (Vec::new(), HashSet::new());
        while let Some((value, link)) = pending.pop() {
            if !seen.insert((value, link)) {
                continue;
            }
            let mut feed = |sites: Vec<SiteId>, link: Link| {
                let feed = Feed { sites, link };
                if !feed.sites.is_empty() && !feeds.contains(&feed) {
                    feeds.push(feed);
                }
            };
            let mut follow = |values: &[ValueId], at_least: Link| {
                pending.extend(values.iter().map(|&value| (value, link.max(at_least))))
            };
            let definition = self.definitions.get(&value);
            if let Some(&site) = self.named.get(&value).filter(|&&site| site < consumer) {
                feed(vec![site], link);
            } else if let Some(site) = definition.and_then(|instruction| instruction.site) {
                feed(vec![site], link);
            } else if let Some(sites) = self.returns.get(&value) {
                feed(sites.clone(), link);
            } else if let Some(values) = self.passed.get(&value) {
                follow(values, if values.len() == 1 { Link::Copy } else { Link::Loose });
            } else {
                match definition.map(|instruction| &instruction.operation) {
                    Some(Operation::Compute { op, arguments, .. }) => follow(arguments, link_through(*op)),
                    Some(Operation::Glsl(_, arguments)) => follow(arguments, Link::Strict),
                    Some(Operation::Load(place)) => {
                        let (sites, unseen, exact) = self.writers(debug_info, labels, place);
                        feed(sites, link.max(if exact { Link::Copy } else { Link::Loose }));
                        follow(&unseen, Link::Loose);
                        follow(&place.indices, Link::Steers);
                    }
                    _ => {}
                }
            }
        }
        feeds
    }

    /// The sites that may have written a local place, the values that reach it by no site, and whether the last of
    /// those sites is sure to have written just that place.
    fn writers(&self, debug_info: &DebugInfo, labels: &[String], place: &Place) -> (Vec<SiteId>, Vec<ValueId>, bool) {
        let (id, label) = (place.access.variable, &labels[place.access.variable.index()]);
        let declared = &debug_info.variables[id];
        let twins: Vec<VariableId> = debug_info
            .variables()
            .filter(|(_, other)| {
                declared.name.is_empty() && !label.is_empty() && other.name == *label && other.frame == declared.frame
            })
            .map(|(twin, _)| twin)
            .collect();
        let overlaps = |store: &&Store| {
            store.place.access.path.iter().zip(&place.access.path).all(|(a, b)| a.is_none() || b.is_none() || a == b)
        };
        let stores_to = |variable: &VariableId| self.stores.get(variable).into_iter().flatten().filter(overlaps);
        let mut sites: Vec<SiteId> =
            twins.iter().chain([&id]).flat_map(stores_to).filter_map(|store| store.site).collect();
        sites.sort_unstable();
        sites.dedup();
        let unseen =
            stores_to(&id).filter(|store| store.site.is_none() && twins.is_empty()).map(|store| store.value).collect();
        let exact = place.indices.is_empty()
            && stores_to(&id).all(|store| store.site.is_some() && store.place.access.path == place.access.path);
        (sites, unseen, exact && twins.len() <= 1)
    }
}

fn link_through(op: Op) -> Link {
    match op {
        Op::Select | Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle | Op::VectorInsertDynamic => {
            Link::Loose
        }
        Op::LogicalAnd | Op::LogicalOr | Op::BitwiseAnd | Op::BitwiseOr | Op::IMul | Op::FMul => Link::Loose,
        _ => Link::Strict,
    }
}
