//! Chooses the words of a row's label from the source.
//!
//! A step that ends a statement gets the statement, and a step on the way there gets its own expression. So
//! `tree[t] += tree[t - d]` has rows for `load tree[t - d]`, for `load tree[t]`, and for the whole. Where the line does
//! not tell which words are a step's, the label says what the step does instead.

use super::syntax::Phrase;
use crate::analysis::{is_stored_back, is_wave_call};
use crate::kernel::dataflow::Node;
use crate::kernel::{Access, DebugInfo, Site, SiteId, SiteKind};
use crate::report;
use crate::trace::{Step, Trace};

/// Functions that are named like wave operations, but are none, have one of these in their names.
const NOT_WAVE_OPERATIONS: [&str; 3] = ["GetLane", "Barrier", "Sync"];

/// The words for one entry.
#[derive(Default)]
pub struct Wording {
    pub label: String,
    /// The field that the step sets, if its statement has a step for each field.
    pub field: String,
    /// The label of a wave operation's operand.
    pub operand: String,
}

/// A step, and the line that it ran.
pub struct Line<'l> {
    pub trace: &'l Trace,
    pub step: Step<'l>,
    pub whole: Phrase<'l>,
    pub statements: Vec<Phrase<'l>>,
}

impl<'l> Line<'l> {
    pub fn wording(&self) -> Wording {
        let site = self.step.site;
        let label = match &site.kind {
            SiteKind::Assign(access) | SiteKind::Store(access) => return self.assignment(access),
            SiteKind::Load(access) => self.loaded(access).map(|place| format!("load {}", place.text())),
            SiteKind::Wave(_) => self.wave_call().map(Phrase::text),
            SiteKind::Atomic(..) => {
                let calls =
                    self.whole.expressions(|name| name.starts_with("atomic") || name.starts_with("Interlocked"));
                self.own(&calls, |other| matches!(other.kind, SiteKind::Atomic(..))).map(Phrase::text)
            }
            SiteKind::Call(_) => {
                let name = self.step.name();
                let calls = self.whole.expressions(|word| word == name);
                let is_same_call = |other: &Site| {
                    matches!(other.kind, SiteKind::Call(_)) && self.step.debug_info.site_name(other) == name
                };
                self.own(&calls, is_same_call).map(|call| format!("call {}", call.text()))
            }
            SiteKind::Branch | SiteKind::Switch => self.header(),
            SiteKind::Return => self.statement(|phrase| phrase.starts_with("return")).map(Phrase::text),
            SiteKind::Barrier(_) => self.statement(|_| true).map(Phrase::text),
        };
        let label = label.or_else(|| self.sole_statement()).unwrap_or_else(|| report::label(&self.step));
        Wording { label, ..Wording::default() }
    }

    /// The sites of this line and call that pass a test, in program order.
    fn sites(&self, test: impl Fn(&Site) -> bool) -> Vec<SiteId> {
        let Step { site: own, debug_info, .. } = self.step;
        let is_alike = |site: &Site| site.at == own.at && site.frame == own.frame && test(site);
        (0..).map(SiteId).zip(&debug_info.sites).filter(|(_, site)| is_alike(site)).map(|(id, _)| id).collect()
    }

    /// The step's own among some phrases, if the line has one of them for each site that is like the step's.
    fn own(&self, phrases: &[Phrase<'l>], is_alike: impl Fn(&Site) -> bool) -> Option<Phrase<'l>> {
        let sites = self.sites(is_alike);
        let nth = sites.iter().position(|&site| site == self.step.site_id)?;
        (sites.len() == phrases.len()).then(|| phrases[nth])
    }

    fn statements(&self, test: impl Fn(Phrase) -> bool) -> Vec<Phrase<'l>> {
        self.statements.iter().copied().filter(|&phrase| test(phrase)).collect()
    }

    /// The only statement that passes a test.
    fn statement(&self, test: impl Fn(Phrase) -> bool) -> Option<Phrase<'l>> {
        if let [only] = self.statements(test)[..] { Some(only) } else { None }
    }

    /// The line's statement, if the step is all that it does. That covers macros, which hide the names of operations.
    fn sole_statement(&self) -> Option<String> {
        let statement = self.statement(|_| true)?;
        let is_whole_step = !matches!(self.step.site.kind, SiteKind::Assign(_) | SiteKind::Return);
        (is_whole_step && self.sites(|_| true).len() == 1).then(|| statement.text())
    }

    fn assignment(&self, access: &Access) -> Wording {
        let name = &self.step.debug_info.variables[access.variable].name;
        let written = |site: &Site| match &site.kind {
            SiteKind::Assign(access) | SiteKind::Store(access) => Some(access.variable),
            _ => None,
        };
        let is_alike = |site: &Site| written(site) == Some(access.variable);

        let mut field = String::new();
        let writers = self.statements(|phrase| phrase.target().is_some_and(|to| to.position_of(name).is_some()));
        let statement = match writers[..] {
            // The variable has another name here, as behind a pointer.
            [] if self.sites(|site| written(site).is_some()).len() == 1 => {
                self.statement(|phrase| phrase.target().is_some())
            }
            [only] => {
                if self.sites(is_alike).len() > 1 {
                    let place = report::place(&self.step);
                    field = place.rfind(['.', '[']).map_or_else(String::new, |start| place[start..].into());
                }
                Some(only)
            }
            _ => self.own(&writers, is_alike),
        };
        let label = statement.map(|statement| statement.undeclared(name)).or_else(|| self.sole_statement());
        Wording { label: label.unwrap_or_else(|| report::label(&self.step)), field, ..Wording::default() }
    }

    /// The expression that a load reads.
    fn loaded(&self, access: &Access) -> Option<Phrase<'l>> {
        let name = &self.step.debug_info.variables[access.variable].name;
        let mut reads = Vec::new();
        let mut updated = None;
        for statement in &self.statements {
            for mention in statement.expressions(|word| word == name) {
                let is_target = statement.target().is_some() && mention.tokens[0].span == statement.tokens[0].span;
                if !is_target {
                    reads.push(mention);
                } else if statement.updates() {
                    updated = Some(mention);
                }
            }
        }
        match (updated, &reads[..]) {
            (Some(target), _) if is_stored_back(self.trace, &self.step, access) => Some(target),
            (_, [only]) => Some(*only),
            (Some(_), _) => None,
            (None, _) => {
                self.own(&reads, |site| matches!(&site.kind, SiteKind::Load(from) if from.variable == access.variable))
            }
        }
    }

    fn wave_call(&self) -> Option<Phrase<'l>> {
        let mut calls = self
            .whole
            .expressions(|name| is_wave_call(name) && !NOT_WAVE_OPERATIONS.iter().any(|part| name.contains(part)));
        calls.retain(|call| !call.arguments().is_empty());
        if calls.is_empty() {
            // A macro for an operation is usually named after it, as `MY_SHUFFLE` is.
            let operation = self.step.name();
            let family = operation.split('_').next()?;
            calls = self.whole.expressions(|name| name.to_lowercase().contains(family));
            calls.retain(|call| !call.arguments().is_empty());
        }
        self.own(&calls, |site| matches!(site.kind, SiteKind::Wave(_)))
    }

    /// The argument that a wave operation works on. It is the first, except that Slang's `WaveMask…` start with a mask.
    pub fn wave_operand(&self) -> Option<String> {
        let call = self.wave_call()?;
        let nth = usize::from(call.tokens[0].text.starts_with("WaveMask"));
        Some(call.arguments().get(nth)?.text())
    }

    fn header(&self) -> Option<String> {
        let is_branch = |site: &Site| matches!(site.kind, SiteKind::Branch | SiteKind::Switch);
        let headers = self.statements(|phrase| phrase.is_header());
        let header = self.own(&headers, is_branch)?;
        if header.starts_with("while") && leaves_loop_if_true(&self.step) {
            return Some(format!("break unless {}", Phrase::of(&header.tokens[1..]).text()));
        }
        Some(if header.is_loop_test { format!("for …; {}; …", header.text()) } else { header.text() })
    }
}

/// Whether a branch records the opposite of its loop's condition, as Slang makes it do at the end of a `do`.
fn leaves_loop_if_true(step: &Step) -> bool {
    let DebugInfo { dataflow, loops, .. } = step.debug_info;
    let Some(innermost) = step.debug_info.enclosing_loops(step.site_id).next() else { return false };
    let Some(&branch) = dataflow.control().steps.get(&step.site_id) else { return false };
    let Some(Node::Fork { default, .. }) = dataflow.nodes.get(branch.index() + 1) else { return false };

    // Follow the true side to its first step.
    let mut at = default.index();
    for _ in 0..dataflow.nodes.len() {
        match dataflow.nodes.get(at) {
            Some(Node::Step { site, .. }) => return !loops[innermost].sites.contains(site),
            Some(Node::Jump(target)) => at = target.index(),
            Some(Node::Fork { .. }) => return false,
            Some(Node::End) | None => return true,
            Some(_) => at += 1,
        }
    }
    false
}
