//! Which findings make a run fail: the rules that options, a scenario's keys and comments in the source give.

mod comments;

use std::fmt;
use std::ops::RangeInclusive;

use super::json::JsonNode;
use crate::base::error::Result;
use crate::base::finding_kind::FindingKind;
use crate::base::named::Named;
use crate::base::source_file::without_folders;

/// What `deny` takes in place of a kind, to deny every warning.
const WARNINGS: &str = "warnings";

/// All the rules of one scenario.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub rules: Vec<Rule>,
    pub mistakes: Vec<Mistake>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub effect: Effect,
    pub source: RuleSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Findings of this kind do not make the run fail.
    Allow(FindingKind),
    /// Warnings of this kind are errors.
    Deny(FindingKind),
    /// All warnings are errors.
    DenyWarnings,
}

/// Where a rule is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RuleSource {
    Comment(Comment),
    /// It is a value of `--allow` or `--deny`.
    Option,
    /// It is under a scenario's `allow` or `deny`.
    Scenario {
        file: String,
        line: u32,
    },
}

/// A comment such as `// lanescope: allow(data-race) Every thread stores the same flag.`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    pub file: String,
    pub line: u32,
    /// The lines of the statement that it stands on or above.
    pub covered_lines: RangeInclusive<u32>,
    /// The words after the closing bracket. There may be none.
    pub reason: String,
    /// No kernel of the scenario has code from the function that it is in.
    pub is_in_unused_function: bool,
}

/// A comment that is addressed to Lanescope, and that cannot be followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    pub comment: Comment,
    pub message: String,
}

impl Policy {
    /// Reads the keys `allow` and `deny` of a scenario that has been validated.
    pub(super) fn of_scenario(root: &JsonNode) -> Result<Self> {
        let mut policy = Self::default();
        for item in root.items_of("allow") {
            policy.add_from_scenario(Effect::allowing(item.text()?), item);
        }
        for item in root.items_of("deny") {
            policy.add_from_scenario(Effect::denying(item.text()?), item);
        }
        Ok(policy)
    }

    fn add_from_scenario(&mut self, effect: Option<Effect>, item: &JsonNode) {
        if let Some(effect) = effect {
            self.add(Rule {
                effect,
                source: RuleSource::Scenario { file: item.file_name().into(), line: item.line() },
            });
        }
    }

    /// Adds values of `--allow` and `--deny`. They replace earlier values for the same kinds, which a saved trace has.
    pub fn add_options(&mut self, effects: &[Effect]) {
        let is_replaced = |rule: &Rule| effects.iter().any(|effect| effect.kind() == rule.effect.kind());
        self.rules.retain(|rule| rule.source != RuleSource::Option || !is_replaced(rule));
        for &effect in effects {
            self.add(Rule { effect, source: RuleSource::Option });
        }
    }

    fn add(&mut self, rule: Rule) {
        if !self.rules.contains(&rule) {
            self.rules.push(rule);
        }
    }

    /// Of the rules that match a finding, the one that takes precedence.
    pub fn deciding_rule(&self, matches: impl Fn(&Rule) -> bool) -> Option<&Rule> {
        self.rules.iter().filter(|rule| matches(rule)).min_by_key(|rule| rule.precedence())
    }
}

/// The order in which rules are tried. A narrow rule comes before a broad one, and an option before the scenario.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Comment,
    DeniedByOption,
    AllowedByOption,
    DeniedByScenario,
    AllowedByScenario,
    DeniedWarnings,
}

impl Rule {
    fn precedence(&self) -> Precedence {
        match (&self.source, self.effect) {
            (_, Effect::DenyWarnings) => Precedence::DeniedWarnings,
            (RuleSource::Comment(_), _) => Precedence::Comment,
            (RuleSource::Option, Effect::Deny(_)) => Precedence::DeniedByOption,
            (RuleSource::Option, Effect::Allow(_)) => Precedence::AllowedByOption,
            (RuleSource::Scenario { .. }, Effect::Deny(_)) => Precedence::DeniedByScenario,
            (RuleSource::Scenario { .. }, Effect::Allow(_)) => Precedence::AllowedByScenario,
        }
    }

    /// The kind that it allows, unless it is a rule that denies.
    pub fn allowed_kind(&self) -> Option<FindingKind> {
        if let Effect::Allow(kind) = self.effect { Some(kind) } else { None }
    }

    /// The rule in the syntax of its source: `--allow data-race`, `"allow": "data-race"` or `allow(data-race)`.
    pub fn as_written(&self) -> String {
        let verb = if self.allowed_kind().is_some() { "allow" } else { "deny" };
        let subject = self.effect.kind().map_or(WARNINGS, FindingKind::name);
        match self.source {
            RuleSource::Comment(_) => format!("{verb}({subject})"),
            RuleSource::Option => format!("--{verb} {subject}"),
            RuleSource::Scenario { .. } => format!("\"{verb}\": \"{subject}\""),
        }
    }

    /// The reason that its comment gives, if it has one.
    pub fn reason(&self) -> Option<&str> {
        match &self.source {
            RuleSource::Comment(comment) if !comment.reason.is_empty() => Some(&comment.reason),
            _ => None,
        }
    }
}

/// Names a rule in a sentence: "`--deny warnings`", "the comment at k.wgsl:7" or "the scenario at s.json:3".
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.source {
            RuleSource::Comment(Comment { file, line, .. }) => {
                write!(f, "the comment at {}:{line}", without_folders(file))
            }
            RuleSource::Option => write!(f, "`{}`", self.as_written()),
            RuleSource::Scenario { file, line } => write!(f, "the scenario at {}:{line}", without_folders(file)),
        }
    }
}

impl RuleSource {
    /// The file and the line. An option has neither.
    pub fn place(&self) -> Option<(&str, u32)> {
        match self {
            Self::Comment(Comment { file, line, .. }) | Self::Scenario { file, line } => Some((file, *line)),
            Self::Option => None,
        }
    }
}

impl Effect {
    /// The effect of a value of `allow`, unless it is no kind.
    pub fn allowing(name: &str) -> Option<Self> {
        FindingKind::from_name(name).map(Self::Allow)
    }

    /// The effect of a value of `deny`, unless it is none of the [`deniable_names`](Self::deniable_names).
    pub fn denying(name: &str) -> Option<Self> {
        if name == WARNINGS { Some(Self::DenyWarnings) } else { FindingKind::from_name(name).map(Self::Deny) }
    }

    pub fn deniable_names() -> Vec<&'static str> {
        let mut names = vec![WARNINGS];
        names.extend(FindingKind::names());
        names
    }

    fn kind(self) -> Option<FindingKind> {
        match self {
            Self::Allow(kind) | Self::Deny(kind) => Some(kind),
            Self::DenyWarnings => None,
        }
    }
}
