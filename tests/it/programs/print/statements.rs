//! Prints statements. Most get a line of their own, but now and then several share one, or a whole loop does.

use super::super::tree::*;
use super::Printer;
use super::expressions::symbol;
use super::syntax::Scope;

impl Printer<'_> {
    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    /// Starts a new line, or now and then stays on this one.
    fn separate(&mut self) {
        if self.one_line || self.one_in(6) {
            return self.write(" ");
        }
        if self.one_in(20) {
            // A comment that looks like code must not mislead anything that scans the text.
            self.write(" // var x = 1; }\n");
        }
        self.write(&format!("\n{}", "    ".repeat(self.indent)));
    }

    /// The statements of a block, without its braces.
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
            [Statement {
                kind: StatementKind::Assign { .. }
                    | StatementKind::Break
                    | StatementKind::Continue
                    | StatementKind::Return(_),
                ..
            }]
        );
        if is_lone && self.program.language != Language::Wgsl && self.random.bool() {
            self.contents(block);
        } else {
            self.block(block);
        }
    }

    /// A statement that has no block, without its semicolon.
    pub(super) fn simple(&self, statement: &Statement, scope: Scope) -> String {
        // Every other statement leaves its type to be inferred, or has `++` in front, where the language allows it.
        let uses_other_spelling = statement.id.is_multiple_of(2) && scope == Scope::Local;
        match &statement.kind {
            StatementKind::Declare { declaration, value: None } => self.syntax.declaration(declaration, scope),
            StatementKind::Declare { declaration, value: Some(value) } => {
                let mut value = self.expression(value);
                if declaration.kind == DeclarationKind::Pointer {
                    value = self.syntax.address(&value);
                }
                let left_side = match self.syntax.inferred(declaration) {
                    Some(inferred) if uses_other_spelling => inferred,
                    _ => self.syntax.declaration(declaration, scope),
                };
                format!("{left_side} = {value}")
            }
            StatementKind::Assign { target, operator, value } => {
                format!("{} {}= {}", self.expression(target), operator.map_or("", symbol), self.expression(value))
            }
            StatementKind::Increment { target, operator } => {
                let symbol = symbol(*operator).repeat(2);
                let target = self.expression(target);
                if uses_other_spelling && self.program.language != Language::Wgsl {
                    format!("{symbol}{target}")
                } else {
                    format!("{target}{symbol}")
                }
            }
            StatementKind::Call(call) => self.expression(call),
            StatementKind::Break => "break".into(),
            StatementKind::Continue => "continue".into(),
            StatementKind::Return(None) => "return".into(),
            StatementKind::Return(Some(value)) => format!("return {}", self.expression(value)),
            other => panic!("{other:?} has a block"),
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let was_one_line = self.one_line;
        self.one_line |= self.one_in(6);
        self.mark(statement.id);
        match &statement.kind {
            StatementKind::Block(block) => self.block(block),
            StatementKind::If { condition, accept, reject } => {
                self.write(&format!("if ({})", self.expression(condition)));
                self.body(accept);
                match reject.as_slice() {
                    [] => {}
                    [chained @ Statement { kind: StatementKind::If { .. }, .. }] => {
                        self.write(" else ");
                        self.statement(chained);
                    }
                    _ => {
                        self.write(" else");
                        self.block(reject);
                    }
                }
            }
            StatementKind::Switch { selector, cases } => self.switch(selector, cases),
            StatementKind::For { start, condition, update, body } => {
                let gap = if !self.one_line && self.one_in(6) { "\n        " } else { " " };
                self.mark(start.id);
                self.write(&format!(
                    "for ({};{gap}{};{gap}",
                    self.simple(start, Scope::Local),
                    self.expression(condition)
                ));
                self.mark(update.id);
                self.write(&format!("{})", self.simple(update, Scope::Local)));
                self.body(body);
            }
            StatementKind::While { condition, body } => {
                self.write(&format!("while ({})", self.expression(condition)));
                self.block(body);
            }
            StatementKind::DoWhile { body, condition } => {
                self.write("do");
                self.block(body);
                self.write(&format!(" while ({});", self.expression(condition)));
            }
            StatementKind::Loop { body, continuing, break_if } => self.wgsl_loop(body, continuing, break_if.as_ref()),
            _ => self.write(&(self.simple(statement, Scope::Local) + ";")),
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

    fn wgsl_loop(&mut self, body: &[Statement], continuing: &[Statement], break_if: Option<&Expression>) {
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
