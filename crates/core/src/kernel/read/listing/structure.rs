//! Puts the blocks of a function into `if`, `loop` and `switch` statements.
//!
//! The blocks come in structured order, so each construct is a run of them, and one pass with a stack of the open
//! constructs is enough. A branch to where the text leads anyway is left out. Any other is a `break`, a `continue`, or
//! failing those a `goto`.
//!
//! A condition is never negated, since its step shows the value that the module branches on. So a branch that is taken
//! when the condition is false reads `break unless c1;` or `if c1 {} else {`.

use std::collections::HashMap;

use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

use super::plan::{Block, Plan};
use super::statements::Statements;
use super::terms::Terms;
use super::types::number_text;
use crate::kernel::read::operands::Operands;

const LOOP: &str = "loop {";
const ELSE: &str = "} else {";
const CONTINUING: &str = "continuing {";
const BREAK: &str = "break";
const CONTINUE: &str = "continue";

/// A line of a function's body.
pub struct Line {
    pub depth: usize,
    pub text: String,
    /// The item that it stands for.
    pub item: Option<usize>,
}

impl Line {
    /// Whether a statement starts here, as opposed to a further part of one.
    pub fn starts_statement(&self) -> bool {
        !["}", "case ", "default:"].iter().any(|start| self.text.starts_with(start))
    }
}

/// A construct whose header has been written, and whose merge block has not.
struct Open {
    kind: Kind,
    merge: Word,
    /// The index of its first line.
    line: usize,
    /// The depth of the lines inside it.
    depth: usize,
    /// The places on the stack of the innermost loop, and of the innermost loop or switch. They may be its own.
    innermost_loop: Option<usize>,
    innermost_breakable: Option<usize>,
}

enum Kind {
    If {
        condition: String,
        /// The first block of the `else`, until that starts.
        otherwise: Option<Word>,
        /// The side for a true condition is empty, and the lines inside are the other.
        is_reversed: bool,
    },
    /// A selection that has no braces, since it has only one side that does more than jump away.
    Flat,
    Switch {
        /// The heading of each case that is still to come, by its first block.
        cases: HashMap<Word, String>,
        is_in_case: bool,
    },
    Loop(Loop),
}

struct Loop {
    header: Word,
    continue_target: Word,
    has_continue: bool,
    is_continuing: bool,
    /// Without a `continue`, the body runs on into the continue target, and no `continuing` block is needed.
    has_continuing_block: bool,
}

/// The lines of a function after its signature, with its closing brace.
pub fn arrange(plan: &Plan, statements: &Statements, terms: &Terms) -> Vec<Line> {
    let mut writer = Writer { terms, plan, lines: Vec::new(), stack: Vec::new(), labels: HashMap::new(), next: None };
    for (index, block) in plan.blocks.iter().enumerate() {
        writer.arrive_at(block.raw.label);
        writer.next = plan.blocks.get(index + 1).map(|next| next.raw.label);
        writer.open_loop(block);
        for item in block.items.clone() {
            if let Some(text) = statements.texts.get(&item) {
                writer.write(text.clone(), Some(item));
            } else if item + 1 == block.items.end
                && let Some(terminator) = plan.items[item].instruction()
            {
                writer.write_terminator(block, terminator, item);
            }
        }
    }
    while !writer.stack.is_empty() {
        writer.close();
    }
    let last_return = writer.lines.pop_if(|last| last.text == "return;" && last.depth == 1);
    let item = last_return.and_then(|line| line.item);
    writer.lines.push(Line { depth: 0, text: "}".into(), item });
    writer.lines
}

struct Writer<'w, 'm> {
    terms: &'w Terms<'m>,
    plan: &'w Plan<'m>,
    lines: Vec<Line>,
    stack: Vec<Open>,
    /// The number of the label of each block that a `goto` leads to.
    labels: HashMap<Word, usize>,
    /// The block after the present one.
    next: Option<Word>,
}

impl Writer<'_, '_> {
    fn depth(&self) -> usize {
        self.stack.last().map_or(1, |open| open.depth)
    }

    fn write(&mut self, text: String, item: Option<usize>) {
        self.write_at(self.depth(), text, item);
    }

    fn write_at(&mut self, depth: usize, text: String, item: Option<usize>) {
        self.lines.push(Line { depth, text, item });
    }

    /// Opens a construct whose first line has just been written.
    fn open(&mut self, kind: Kind, merge: Word) {
        let own = Some(self.stack.len());
        let mut open = Open {
            merge,
            line: self.lines.len().saturating_sub(1),
            depth: self.depth() + 1,
            innermost_loop: self.stack.last().and_then(|outer| outer.innermost_loop),
            innermost_breakable: self.stack.last().and_then(|outer| outer.innermost_breakable),
            kind,
        };
        match open.kind {
            Kind::If { .. } => {}
            Kind::Flat => open.depth -= 1,
            Kind::Switch { .. } => {
                open.depth += 1;
                open.innermost_breakable = own;
            }
            Kind::Loop(_) => {
                open.innermost_loop = own;
                open.innermost_breakable = own;
            }
        }
        self.stack.push(open);
    }

    fn open_loop(&mut self, block: &Block) {
        let raw = &block.raw;
        if let (true, Some(merge), Some(continue_target)) = (raw.is_reachable, raw.merge, raw.continue_target) {
            self.write(LOOP.into(), None);
            let header = raw.label;
            let is_continuing = continue_target == header;
            let state =
                Loop { header, continue_target, has_continue: false, is_continuing, has_continuing_block: false };
            self.open(Kind::Loop(state), merge);
        }
    }

    /// Ends the constructs that end before a block, and starts the part of a construct that starts with it.
    fn arrive_at(&mut self, label: Word) {
        while self.stack.last().is_some_and(|open| open.merge == label) {
            self.close();
        }
        self.start_part(label);
        if let Some(number) = self.labels.get(&label) {
            self.write(format!("label{number}:"), None);
        }
    }

    fn start_part(&mut self, label: Word) {
        let line_count = self.lines.len();
        let Some(open) = self.stack.last_mut() else { return };
        let depth = open.depth;
        match &mut open.kind {
            Kind::If { condition, otherwise, is_reversed } if *otherwise == Some(label) => {
                *otherwise = None;
                if open.line + 1 == line_count {
                    *is_reversed = true;
                    self.lines[open.line].text = format!("if {condition} {{{ELSE}");
                } else {
                    self.write_at(depth - 1, ELSE.into(), None);
                }
            }
            Kind::Switch { cases, is_in_case } => {
                let Some(heading) = cases.remove(&label) else { return };
                if std::mem::replace(is_in_case, true) {
                    self.write_at(depth - 1, "}".into(), None);
                }
                self.write_at(depth - 1, format!("{heading}: {{"), None);
            }
            Kind::Loop(state) if state.continue_target == label && !state.is_continuing => {
                state.is_continuing = true;
                if state.has_continue {
                    state.has_continuing_block = true;
                    open.depth += 1;
                    self.write_at(depth, CONTINUING.into(), None);
                }
            }
            _ => {}
        }
    }

    fn close(&mut self) {
        let Some(open) = self.stack.pop() else { return };
        match open.kind {
            Kind::Flat => return,
            Kind::If { condition, is_reversed, .. } => {
                self.lines.pop_if(|last| last.text == ELSE);
                if let [header, only] = &self.lines[open.line..]
                    && let Some(jump @ (BREAK | CONTINUE)) = only.text.strip_suffix(';')
                {
                    let jump = jump.to_owned();
                    let item = header.item;
                    self.lines.truncate(open.line);
                    return self.write_conditional_jump(&jump, &condition, !is_reversed, item);
                }
                if open.line + 1 == self.lines.len() {
                    self.lines[open.line].text = format!("if {condition} {{}}");
                    return;
                }
            }
            Kind::Switch { is_in_case: true, .. } => self.write_at(open.depth - 1, "}".into(), None),
            Kind::Loop(Loop { has_continuing_block: true, .. }) => {
                if self.lines.pop_if(|last| last.text == CONTINUING).is_none() {
                    self.write_at(open.depth - 1, "}".into(), None);
                }
            }
            Kind::Switch { .. } | Kind::Loop(_) => {}
        }
        self.write("}".into(), None);
    }

    fn write_terminator(&mut self, block: &Block, terminator: &Instruction, item: usize) {
        let id = |position: usize| terminator.optional_id(position).unwrap_or(0);
        let merge = if block.raw.is_loop_header() { None } else { block.raw.merge };
        let text = match terminator.op() {
            Op::Branch => return self.write_jump(id(0)),
            Op::BranchConditional => return self.write_branch(self.terms.value(id(0)), id(1), id(2), merge, item),
            // Compilers wrap code in a switch with no cases in order to break out of it, and often nothing does.
            Op::Switch
                if let (Some(merge), [_, _]) = (merge, &terminator.operands[..])
                    && self.terms.constant(id(0)).is_some()
                    && self.plan.branches_to(merge) <= 1 =>
            {
                self.open(Kind::Flat, merge);
                return self.write_jump(id(1));
            }
            Op::Switch => return self.write_switch(terminator, merge, item),
            Op::Return => "return;".into(),
            Op::ReturnValue => format!("return {};", self.terms.value(id(0))),
            Op::Unreachable => "unreachable;".into(),
            _ => format!("{};", self.terms.call(terminator)),
        };
        self.write(text, Some(item));
    }

    fn write_branch(&mut self, condition: String, then: Word, otherwise: Word, merge: Option<Word>, item: usize) {
        let is_inside = |target: Word| merge.is_some() && (Some(target) == merge || self.exit_to(target).is_none());
        if let Some(merge) = merge
            && is_inside(then)
            && is_inside(otherwise)
        {
            let is_reversed = then == merge && otherwise != merge;
            let ending = if is_reversed { ELSE } else { "" };
            self.write(format!("if {condition} {{{ending}"), Some(item));
            let has_else = ![then, merge].contains(&otherwise) && !is_reversed;
            self.open(Kind::If { condition, otherwise: has_else.then_some(otherwise), is_reversed }, merge);
            return self.write_jump(if is_reversed { otherwise } else { then });
        }

        // One side leaves with a jump, and the text goes on with the other.
        let stays_if_true = if merge.is_some() { is_inside(then) } else { self.falls_to() == Some(then) };
        let (leaving, staying) = if stays_if_true { (otherwise, then) } else { (then, otherwise) };
        if leaving == staying {
            self.write(format!("if {condition} {{}}"), Some(item));
        } else {
            let jump = self.jump_to(leaving);
            self.write_conditional_jump(&jump, &condition, !stays_if_true, Some(item));
        }
        if let Some(merge) = merge {
            self.open(Kind::Flat, merge);
        }
        self.write_jump(staying);
    }

    fn write_conditional_jump(&mut self, jump: &str, condition: &str, if_true: bool, item: Option<usize>) {
        if !if_true
            && jump == BREAK
            && let Some(first) = self.lines.last_mut()
            && first.text == LOOP
        {
            first.text = format!("while {condition} {{");
            first.item = item;
        } else if if_true {
            self.write(format!("if {condition} {{ {jump}; }}"), item);
        } else {
            self.write(format!("{jump} unless {condition};"), item);
        }
    }

    fn write_switch(&mut self, switch: &Instruction, merge: Option<Word>, item: usize) {
        let selector = switch.optional_id(0).unwrap_or(0);
        let scalar = self.terms.type_of(selector).and_then(|declared| self.terms.scalar_of(declared));
        let mut targets = Vec::new();
        let mut values: HashMap<Word, Vec<String>> = HashMap::new();
        // After the selector and the default, the operands are pairs of a literal and a label.
        for position in (3..switch.operands.len()).step_by(2).chain([1]) {
            let target = switch.optional_id(position).unwrap_or(0);
            let value = match (switch.wide_literal(position - 1), scalar) {
                (Ok(bits), Some(scalar)) => number_text(scalar.with_bits(bits)),
                _ => "default".into(),
            };
            if !values.contains_key(&target) {
                targets.push(target);
            }
            values.entry(target).or_default().push(value);
        }

        self.write(format!("switch {} {{", self.terms.value(selector)), Some(item));
        self.open(Kind::Switch { cases: HashMap::new(), is_in_case: false }, merge.unwrap_or(0));
        let depth = self.depth() - 1;
        let mut headings = HashMap::new();
        for target in targets {
            let heading = match values[&target].join(", ") {
                only if only == "default" => only,
                list => format!("case {list}"),
            };
            if Some(target) == merge {
                if heading != "default" {
                    self.write_at(depth, format!("{heading}: {{}}"), None);
                }
            } else if merge.is_none() || self.exit_to(target).is_some() {
                let jump = self.jump_to(target);
                self.write_at(depth, format!("{heading}: {{ {jump}; }}"), None);
            } else {
                headings.insert(target, heading);
            }
        }
        if merge.is_none() {
            self.close();
        } else if let Some(Open { kind: Kind::Switch { cases, .. }, .. }) = self.stack.last_mut() {
            *cases = headings;
        }
    }

    fn write_jump(&mut self, target: Word) {
        if self.falls_to() != Some(target) {
            let jump = self.jump_to(target);
            self.write(format!("{jump};"), None);
        }
    }

    /// The block that the text leads to after the present one, if no jump is written.
    fn falls_to(&self) -> Option<Word> {
        let next = self.next?;
        let Some(open) = self.stack.last() else { return Some(next) };
        Some(match &open.kind {
            Kind::If { otherwise, .. } if *otherwise == Some(next) => open.merge,
            Kind::Switch { cases, .. } if cases.contains_key(&next) => open.merge,
            Kind::Loop(state) if open.merge == next => state.header,
            _ => next,
        })
    }

    /// The statement that leaves the constructs inside a loop or a switch for a block, if one does.
    fn exit_to(&self, target: Word) -> Option<&'static str> {
        let top = self.stack.last()?;
        if self.stack[top.innermost_breakable?].merge == target {
            return Some(BREAK);
        }
        let Open { kind: Kind::Loop(state), merge, .. } = &self.stack[top.innermost_loop?] else { return None };
        if *merge == target {
            return Some("break loop");
        }
        [state.continue_target, state.header].contains(&target).then_some(CONTINUE)
    }

    /// The statement that goes to a block.
    fn jump_to(&mut self, target: Word) -> String {
        if let Some(exit) = self.exit_to(target) {
            if exit == CONTINUE
                && let Some(innermost) = self.stack.last().and_then(|top| top.innermost_loop)
                && let Kind::Loop(state) = &mut self.stack[innermost].kind
            {
                state.has_continue = true;
            }
            return exit.into();
        }
        if let Some(switch) = self.stack.last().and_then(|top| top.innermost_breakable)
            && let Kind::Switch { cases, .. } = &self.stack[switch].kind
            && cases.contains_key(&target)
        {
            return "fallthrough".into();
        }
        let count = self.labels.len();
        format!("goto label{}", self.labels.entry(target).or_insert(count + 1))
    }
}
