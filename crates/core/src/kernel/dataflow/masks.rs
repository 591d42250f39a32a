//! Works out which recorded values are lane masks, so that they can be shown as lanes and not as numbers.
//!
//! A mask starts at a ballot, a match or a built-in such as `gl_SubgroupLtMask`. It stays one through variables,
//! shuffles, selects and bitwise operations. Whatever is combined with a mask, or given to an operation that takes one,
//! is a mask too:
//!
//! ```text
//! let below = (1u << lane) - 1u;              // a mask, since the next line combines it with one
//! let peers = subgroupBallot(odd).x & below;  // a mask
//! let rank = countOneBits(peers);             // a number
//! ```

use std::collections::HashMap;

use rspirv::spirv::{BuiltIn, Op};

use super::nodes::{CellId, CellSlice, Computation, Node, NodeId, Opcode};
use crate::kernel::{Group, Role, Site, SiteId, SiteKind, WaveOp};

/// A whole mask has this many words. A value with more scalars is never taken for one.
const WORDS: usize = 4;

/// What one scalar holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// A constant, or nothing yet. It can stand in a mask as well as in a number.
    Either,
    /// A word of a mask. Word 1 has the bits of lanes 32 to 63.
    Word(u32),
    Number,
}

impl Kind {
    /// The kind of a place that may hold either of two values.
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Either, kind) | (kind, Self::Either) => kind,
            _ if self == other => self,
            _ => Self::Number,
        }
    }

    fn is_word(self) -> bool {
        matches!(self, Self::Word(_))
    }
}

/// The kinds of the first scalars of a value.
type Kinds = [Kind; WORDS];

const WHOLE_MASK: Kinds = [Kind::Word(0), Kind::Word(1), Kind::Word(2), Kind::Word(3)];
const NUMBERS: Kinds = [Kind::Number; WORDS];

/// The columns of a kernel's sites that hold masks.
#[derive(Clone, Debug, Default)]
pub struct Masks {
    /// For each such column of a site, which word of a mask it starts with.
    first_words: HashMap<SiteId, Vec<Option<u32>>>,
}

impl Masks {
    pub(super) fn of(nodes: &[Node], sites: &[Site]) -> Self {
        let mut analysis = Analysis { sites, kinds: vec![[Kind::Either; WORDS]; nodes.len()], cells: HashMap::new() };
        // The second round sees what a loop writes after a read.
        for _ in 0..2 {
            for (index, node) in nodes.iter().enumerate() {
                analysis.kinds[index] = analysis.forward(node);
            }
        }
        analysis.cells.clear();
        for (index, node) in nodes.iter().enumerate().rev() {
            analysis.backward(NodeId::new(index), node);
        }

        let mut first_words = HashMap::new();
        for (index, node) in nodes.iter().enumerate() {
            let Node::Step { site, inputs, .. } = node else { continue };
            let words = sites[site.index()].columns.iter().zip(inputs).map(|(column, input)| {
                let node = input.filter(|_| column.role != Role::Value).map_or(index, NodeId::index);
                first_word(analysis.kinds[node].get(..column.layout.fixed_scalar_count() as usize)?)
            });
            first_words.insert(*site, words.collect());
        }
        Self { first_words }
    }

    /// If the `nth` column of a site holds a mask or some consecutive words of one, the number of its first word.
    pub fn first_word(&self, site: SiteId, nth: usize) -> Option<u32> {
        *self.first_words.get(&site)?.get(nth)?
    }
}

/// The word that a value starts with, if its scalars are consecutive words of a mask or constants between those.
fn first_word(kinds: &[Kind]) -> Option<u32> {
    let mut first = None;
    for (position, kind) in (0..).zip(kinds) {
        match *kind {
            Kind::Either => {}
            Kind::Word(word) if *first.get_or_insert(word.checked_sub(position)?) + position == word => {}
            Kind::Word(_) | Kind::Number => return None,
        }
    }
    first
}

struct Analysis<'k> {
    sites: &'k [Site],
    /// An element for each node.
    kinds: Vec<Kinds>,
    /// Going forward, what has been written to each scalar of a cell. Going back, what later reads take it for.
    cells: HashMap<CellScalar, Kind>,
}

/// All elements that a dynamic index can choose count as the first.
#[derive(PartialEq, Eq, Hash)]
struct CellScalar {
    cell: CellId,
    scalar: u32,
}

fn scalars_of(part: &CellSlice) -> impl Iterator<Item = CellScalar> {
    (0..part.count.min(WORDS as u32)).map(|nth| CellScalar { cell: part.cell, scalar: part.first.saturating_add(nth) })
}

impl Analysis<'_> {
    fn kind(&self, node: NodeId, scalar: u32) -> Kind {
        self.kinds[node.index()].get(scalar as usize).copied().unwrap_or(Kind::Number)
    }

    /// What a node's value is, judging by its inputs.
    fn forward(&mut self, node: &Node) -> Kinds {
        let mut kinds = NUMBERS;
        match node {
            Node::Constant(_) | Node::Opaque => return [Kind::Either; WORDS],
            Node::BuiltIn(number) if is_mask_built_in(*number) => return WHOLE_MASK,
            Node::Gather(_) | Node::Compute(_) => {
                for (scalar, kind) in (0..).zip(&mut kinds) {
                    let sources = sources(node, scalar);
                    let inputs = sources.iter().map(|source| self.kind(source.node, source.scalar));
                    let word = inputs.clone().find(|input| input.is_word());
                    *kind = word.or(inputs.reduce(Kind::join)).unwrap_or(Kind::Number);
                }
            }
            Node::Read(part) => {
                for (scalar, kind) in scalars_of(part).zip(&mut kinds) {
                    *kind = self.cells.get(&scalar).copied().unwrap_or(Kind::Either);
                }
            }
            Node::Write { part, value: Some(value) } => {
                for (scalar, written) in scalars_of(part).zip(self.kinds[value.index()]) {
                    let held = self.cells.entry(scalar).or_insert(Kind::Either);
                    *held = held.join(written);
                }
            }
            Node::Step { site, inputs, .. } => {
                let site = &self.sites[site.index()];
                if matches!(site.kind, SiteKind::Wave(WaveOp::Ballot | WaveOp::Match)) {
                    return WHOLE_MASK;
                }
                if let Some(input) = passed_through(site, inputs) {
                    return self.kinds[input.index()];
                }
            }
            _ => {}
        }
        kinds
    }

    /// Tells a node's inputs that they are masks, if the node uses them as such.
    fn backward(&mut self, id: NodeId, node: &Node) {
        let kinds = self.kinds[id.index()];
        match node {
            Node::Gather(_) | Node::Compute(_) => {
                for (scalar, kind) in (0..).zip(kinds).filter(|(_, kind)| kind.is_word()) {
                    for source in sources(node, scalar) {
                        self.take_for(source, kind);
                    }
                }
            }
            Node::Read(part) => self.cells.extend(scalars_of(part).zip(kinds).filter(|(_, kind)| kind.is_word())),
            Node::Write { part, value: Some(value) } => {
                for (scalar, place) in (0..).zip(scalars_of(part)) {
                    if let Some(&kind) = self.cells.get(&place) {
                        self.take_for(Source { node: *value, scalar }, kind);
                    }
                }
            }
            Node::Step { site, inputs, .. } => {
                let site = &self.sites[site.index()];
                if let Some(input) = passed_through(site, inputs) {
                    self.take_all_for(input, kinds);
                }
                if let Some(input) = mask_role(site).and_then(|role| input_with(site, inputs, role)) {
                    self.take_all_for(input, WHOLE_MASK);
                }
            }
            _ => {}
        }
    }

    fn take_for(&mut self, source: Source, kind: Kind) {
        if let Some(known) = self.kinds[source.node.index()].get_mut(source.scalar as usize)
            && kind.is_word()
            && !known.is_word()
        {
            *known = kind;
        }
    }

    fn take_all_for(&mut self, node: NodeId, kinds: Kinds) {
        for (scalar, kind) in (0..).zip(kinds) {
            self.take_for(Source { node, scalar }, kind);
        }
    }
}

/// One scalar of a node's value.
#[derive(Clone, Copy)]
struct Source {
    node: NodeId,
    scalar: u32,
}

/// The scalars whose bits keep their positions in one scalar of a gather or a computation.
fn sources(node: &Node, mut scalar: u32) -> Vec<Source> {
    match node {
        Node::Gather(slices) => {
            for slice in slices {
                if scalar < slice.count {
                    return vec![Source { node: slice.node, scalar: slice.first.saturating_add(scalar) }];
                }
                scalar -= slice.count;
            }
            Vec::new()
        }
        Node::Compute(Computation { opcode: Opcode::Core(opcode), operands, count, .. }) if scalar < *count => {
            let skipped = match Op::from_u32(*opcode) {
                Some(Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor | Op::Not | Op::Bitcast | Op::UConvert) => 0,
                // The first operand is the condition.
                Some(Op::Select) => 1,
                _ => return Vec::new(),
            };
            // A cast that splits a scalar moves its high bits.
            let operands = operands.iter().skip(skipped).filter(|operand| operand.count >= *count);
            operands.map(|operand| Source { node: operand.node, scalar: scalar * operand.count / count }).collect()
        }
        _ => Vec::new(),
    }
}

/// The input that becomes a step's value unchanged, in the same lane or in another.
fn passed_through(site: &Site, inputs: &[Option<NodeId>]) -> Option<NodeId> {
    let is_shuffle = matches!(site.kind, SiteKind::Wave(WaveOp::Shuffle(_)));
    input_with(site, inputs, if is_shuffle { Role::Operand } else { Role::Value })
}

fn input_with(site: &Site, inputs: &[Option<NodeId>], role: Role) -> Option<NodeId> {
    *inputs.get(site.columns.iter().position(|column| column.role == role)?)?
}

/// The column in which an operation takes a mask.
fn mask_role(site: &Site) -> Option<Role> {
    let SiteKind::Wave(operation) = site.kind else { return None };
    match operation {
        WaveOp::Arithmetic(_, _, Group::Partition) => Some(Role::Argument),
        WaveOp::InverseBallot
        | WaveOp::BallotBitExtract
        | WaveOp::BallotBitCount(_)
        | WaveOp::BallotFindLsb
        | WaveOp::BallotFindMsb => Some(Role::Operand),
        _ => None,
    }
}

fn is_mask_built_in(number: u32) -> bool {
    (BuiltIn::SubgroupEqMask as u32..=BuiltIn::SubgroupLtMask as u32).contains(&number)
}
