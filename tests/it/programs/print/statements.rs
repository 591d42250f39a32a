//! Lays statements out: mostly one to a line, but also several, and whole loops.

use super::super::tree::*;
use super::{Printer, symbol};

impl Printer<'_> {
    /// Starts a new line, or now and then stays on this one.
    fn separate(&mut self) {
        if self.one_line || self.random.u32(..6) == 0 {
            return self.write(" ");
        }
        if self.random.u32(..20) == 0 {
            self.write(" // var x = 1; }\n");
        }
        self.write(&format!("\n{}", "    ".repeat(self.indent)));
    }

    pub(super) fn contents(&mut self, block: &[Statement]) {
        self.indent += 1;
        for statement in block {
            self.separate();
            self.statement(statement);
        }
        self.indent -= 1;
    }

    pub(super) fn close(&mut self) {
        self.separate();
        self.write("}");
    }

    pub(super) fn block(&mut self, block: &[Statement]) {
        self.write(" {");
        self.contents(block);
        self.close();
    }

    /// The block of an `if` or a `for`. Outside WGSL, a lone statement may go without braces.
    fn body(&mut self, block: &[Statement]) {
        let is_lone = matches!(
            block,
            [Statement { action: Action::Assign { .. } | Action::Break | Action::Continue | Action::Return(_), .. }]
        );
        if is_lone && self.program.language != Language::Wgsl && self.random.bool() {
            self.contents(block);
        } else {
            self.block(block);
        }
    }

    /// A statement that has no block, without its semicolon.
    pub(super) fn simple(&self, statement: &Statement, global: bool) -> String {
        // Every other statement takes the second of two spellings.
        let second = statement.id.is_multiple_of(2) && !global;
        match &statement.action {
            Action::Declare(declaration, None) => self.syntax.declaration(declaration, global),
            Action::Declare(declaration, Some(value)) => {
                let mut value = self.expression(value);
                if declaration.binding == Binding::Pointer {
                    value = self.syntax.address(&value);
                }
                let inferred = self.syntax.inferred(declaration).filter(|_| second);
                format!("{} = {value}", inferred.unwrap_or_else(|| self.syntax.declaration(declaration, global)))
            }
            Action::Assign { target, operator, value } => {
                format!("{} {}= {}", self.expression(target), operator.map_or("", symbol), self.expression(value))
            }
            Action::Count { target, up } => {
                let symbol = if *up { "++" } else { "--" };
                let target = self.expression(target);
                if second && self.program.language != Language::Wgsl {
                    format!("{symbol}{target}")
                } else {
                    target + symbol
                }
            }
            Action::Call(call) => self.expression(call),
            Action::Break => "break".into(),
            Action::Continue => "continue".into(),
            Action::Return(None) => "return".into(),
            Action::Return(Some(value)) => format!("return {}", self.expression(value)),
            other => panic!("{other:?} has a block"),
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let was_one_line = self.one_line;
        self.one_line |= self.random.u32(..6) == 0;
        self.mark(statement.id);
        match &statement.action {
            Action::Block(block) => self.block(block),
            Action::If { condition, accept, reject } => {
                self.write(&format!("if ({})", self.expression(condition)));
                self.body(accept);
                match reject.as_slice() {
                    [] => {}
                    [chained @ Statement { action: Action::If { .. }, .. }] => {
                        self.write(" else ");
                        self.statement(chained);
                    }
                    _ => {
                        self.write(" else");
                        self.block(reject);
                    }
                }
            }
            Action::Switch { selector, cases } => self.switch(selector, cases),
            Action::For { start, condition, update, body } => {
                let gap = if !self.one_line && self.random.u32(..6) == 0 { "\n        " } else { " " };
                self.mark(start.id);
                self.write(&format!("for ({};{gap}{};{gap}", self.simple(start, false), self.expression(condition)));
                self.mark(update.id);
                self.write(&format!("{})", self.simple(update, false)));
                self.body(body);
            }
            Action::While { condition, body } => {
                self.write(&format!("while ({})", self.expression(condition)));
                self.block(body);
            }
            Action::DoWhile { body, condition } => {
                self.write("do");
                self.block(body);
                self.write(&format!(" while ({});", self.expression(condition)));
            }
            Action::Loop { body, continuing, break_if } => self.bare_loop(body, continuing, break_if.as_ref()),
            _ => self.write(&(self.simple(statement, false) + ";")),
        }
        self.one_line = was_one_line;
    }

    fn switch(&mut self, selector: &Expression, cases: &[Case]) {
        self.write(&format!("switch ({}) {{", self.expression(selector)));
        self.indent += 1;
        for case in cases {
            self.separate();
            self.write(&self.syntax.labels(&case.labels));
            self.block(&case.body);
            if !case.falls_through && self.program.language != Language::Wgsl {
                self.write(" break;");
            }
        }
        self.indent -= 1;
        self.close();
    }

    fn bare_loop(&mut self, body: &[Statement], continuing: &[Statement], break_if: Option<&Expression>) {
        self.write("loop {");
        self.contents(body);
        if !continuing.is_empty() {
            self.indent += 1;
            self.separate();
            self.write("continuing {");
            self.contents(continuing);
            if let Some(condition) = break_if {
                self.separate();
                self.write(&format!("break if {};", self.expression(condition)));
            }
            self.close();
            self.indent -= 1;
        }
        self.close();
    }
}
