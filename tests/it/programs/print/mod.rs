//! Writes a program as source text, in a random layout, and records the line of each statement.

mod expressions;
mod glsl;
mod slang;
mod statements;
mod syntax;
mod wgsl;

use std::collections::HashMap;

use fastrand::Rng;
use serde_json::json;

use self::syntax::{Scope, Syntax};
use super::tree::*;

/// A program as text.
pub struct Source {
    pub file: &'static str,
    pub text: String,
    /// The line of each statement and function, counted from 1.
    pub lines: HashMap<Id, u32>,
}

impl Source {
    /// A scenario that runs it on the program's inputs.
    pub fn scenario(&self, program: &Program) -> String {
        let inputs: Vec<f64> = program.inputs.iter().flatten().map(|number| number.to_f64()).collect();
        json!({ "shader": self.file, "buffers": { "inputs": inputs, "outputs": { "count": THREADS } } }).to_string()
    }

    pub fn with_line_numbers(&self) -> String {
        (1..).zip(self.text.lines()).map(|(line, text)| format!("{line:4} {text}\n")).collect()
    }
}

struct Printer<'p> {
    program: &'p Program,
    syntax: &'static dyn Syntax,
    random: Rng,
    source: Source,
    line: u32,
    indent: usize,
    /// Whether the current statement goes on one line, with all that is in it.
    one_line: bool,
}

/// The seed decides the layout.
pub fn source(program: &Program, seed: u64) -> Source {
    let syntax: &dyn Syntax = match program.language {
        Language::Wgsl => &wgsl::Wgsl,
        Language::Glsl => &glsl::Glsl,
        Language::Slang => &slang::Slang,
    };
    let source = Source { file: syntax.file(), text: String::new(), lines: HashMap::new() };
    let mut printer =
        Printer { program, syntax, random: Rng::with_seed(seed), source, line: 1, indent: 0, one_line: false };
    printer.program();
    printer.source
}

impl Printer<'_> {
    fn write(&mut self, text: &str) {
        self.line += text.matches('\n').count() as u32;
        self.source.text += text;
    }

    /// Records that a statement or a function is on the current line.
    fn mark(&mut self, id: Id) {
        self.source.lines.insert(id, self.line);
    }

    fn program(&mut self) {
        let program = self.program;
        if program.language == Language::Glsl {
            self.write("#version 450\n");
        }
        for declared in &program.structs {
            self.write(&(self.syntax.structure(declared) + "\n"));
        }
        self.write(&self.syntax.resources(&self.syntax.ty(&program.record)));
        for global in &program.globals {
            self.mark(global.id);
            self.write(&(self.simple(global, Scope::Global) + ";\n"));
        }
        for helper in &program.helpers {
            self.mark(helper.id);
            self.write(&self.syntax.signature(helper));
            self.block(&helper.body);
            self.write("\n");
        }
        self.write(&self.syntax.entry());
        self.mark(program.main.id);
        self.contents(&program.main.body);
        self.close();
        self.write("\n");
    }
}
