//! Converts the rules that allow and deny findings.

use super::stored;
use crate::scenario::policy::{Comment, Effect, Mistake, Rule, RuleSource};

impl From<&Rule> for stored::Rule {
    fn from(rule: &Rule) -> Self {
        let effect = match rule.effect {
            Effect::Allow(kind) => stored::Effect::Allow(kind.into()),
            Effect::Deny(kind) => stored::Effect::Deny(kind.into()),
            Effect::DenyWarnings => stored::Effect::DenyWarnings,
        };
        let source = match &rule.source {
            RuleSource::Comment(comment) => stored::RuleSource::Comment(comment.into()),
            RuleSource::Option => stored::RuleSource::Option,
            RuleSource::Scenario { file, line } => stored::RuleSource::Scenario { file: file.clone(), line: *line },
        };
        Self { effect, source }
    }
}

impl From<stored::Rule> for Rule {
    fn from(rule: stored::Rule) -> Self {
        let effect = match rule.effect {
            stored::Effect::Allow(kind) => Effect::Allow(kind.into()),
            stored::Effect::Deny(kind) => Effect::Deny(kind.into()),
            stored::Effect::DenyWarnings => Effect::DenyWarnings,
        };
        let source = match rule.source {
            stored::RuleSource::Comment(comment) => RuleSource::Comment(comment.into()),
            stored::RuleSource::Option => RuleSource::Option,
            stored::RuleSource::Scenario { file, line } => RuleSource::Scenario { file, line },
        };
        Self { effect, source }
    }
}

impl From<&Comment> for stored::Comment {
    fn from(comment: &Comment) -> Self {
        Self {
            file: comment.file.clone(),
            line: comment.line,
            covered_lines: comment.covered_lines.clone(),
            reason: comment.reason.clone(),
            is_in_unused_function: comment.is_in_unused_function,
        }
    }
}

impl From<stored::Comment> for Comment {
    fn from(comment: stored::Comment) -> Self {
        Self {
            file: comment.file,
            line: comment.line,
            covered_lines: comment.covered_lines,
            reason: comment.reason,
            is_in_unused_function: comment.is_in_unused_function,
        }
    }
}

impl From<&Mistake> for stored::Mistake {
    fn from(mistake: &Mistake) -> Self {
        Self { comment: stored::Comment::from(&mistake.comment), message: mistake.message.clone() }
    }
}

impl From<stored::Mistake> for Mistake {
    fn from(mistake: stored::Mistake) -> Self {
        Self { comment: mistake.comment.into(), message: mistake.message }
    }
}
