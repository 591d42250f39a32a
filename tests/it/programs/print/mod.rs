//! Writes a program as source text, in a random layout, and tells the line of each statement.

mod glsl;
mod slang;
mod statements;
mod wgsl;

use std::collections::HashMap;

use fastrand::Rng;
use serde_json::json;

use super::tree::*;

pub struct Source {
    pub file: &'static str,
    pub text: String,
    /// From 1.
    pub lines: HashMap<Id, u32>,
}

impl Source {
    /// A scenario that runs it on the program's inputs.
    pub fn scenario(&self, program: &Program) -> String {
        let inputs: Vec<f64> = program.inputs.iter().flatten().map(|number| number.widened()).collect();
        json!({ "shader": self.file, "buffers": { "inputs": inputs, "outputs": { "count": THREADS } } }).to_string()
    }

    pub fn with_line_numbers(&self) -> String {
        (1..).zip(self.text.lines()).map(|(line, text)| format!("{line:4} {text}\n")).collect()
    }
}

/// What the languages spell differently. The defaults are those of the C family.
trait Syntax {
    fn file(&self) -> &'static str;
    fn ty(&self, ty: &Type) -> String;
    /// The buffers and the shared array, all of which hold records.
    fn resources(&self, record: &str) -> String;
    /// All that comes before the body of `main`. The thread's index is declared on its last line.
    fn entry(&self) -> String;
    /// All that comes before the `=`.
    fn declaration(&self, declaration: &Declaration, global: bool) -> String;
    fn select(&self, ty: &Type, condition: &str, accept: &str, reject: &str) -> String;

    /// The same for a local that takes its type from its initializer, if the language has that.
    fn inferred(&self, _: &Declaration) -> Option<String> {
        None
    }

    fn integer(&self, value: i32) -> String {
        value.to_string()
    }

    fn float(&self, value: f32) -> String {
        format!("{value:?}")
    }

    fn construct(&self, ty: &Type, parts: &str) -> String {
        format!("{}({parts})", self.ty(ty))
    }

    fn pointee(&self, name: &str) -> String {
        name.into()
    }

    fn address(&self, place: &str) -> String {
        place.into()
    }

    fn structure(&self, declared: &Struct) -> String {
        let fields = declared.fields.iter().zip(FIELDS).map(|(ty, name)| format!("{} {name}; ", self.ty(ty)));
        format!("struct {} {{ {}}};", declared.name, fields.collect::<String>())
    }

    fn signature(&self, function: &Function) -> String {
        let parameter = |parameter: &Declaration| {
            let direction = if parameter.binding == Binding::Pointer { "inout " } else { "" };
            format!("{direction}{} {}", self.ty(&parameter.ty), parameter.name)
        };
        let parameters: Vec<String> = function.parameters.iter().map(parameter).collect();
        let result = function.result.as_ref().map_or("void".into(), |ty| self.ty(ty));
        format!("{result} {}({})", function.name, parameters.join(", "))
    }

    fn labels(&self, labels: &[Option<u32>]) -> String {
        let label = |label: &Option<u32>| label.map_or("default:".into(), |value| format!("case {value}u:"));
        labels.iter().map(label).collect::<Vec<_>>().join(" ")
    }
}

struct Printer<'p> {
    program: &'p Program,
    syntax: &'static dyn Syntax,
    random: Rng,
    source: Source,
    line: u32,
    indent: usize,
    /// The current statement goes on one line, with all that is in it.
    one_line: bool,
}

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

fn symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "*",
        Operator::Divide => "/",
        Operator::Remainder => "%",
        Operator::And => "&",
        Operator::Or => "|",
        Operator::Xor => "^",
        Operator::ShiftLeft => "<<",
        Operator::ShiftRight => ">>",
        Operator::Less => "<",
        Operator::LessOrEqual => "<=",
        Operator::Greater => ">",
        Operator::Equal => "==",
        Operator::NotEqual => "!=",
        Operator::AndThen => "&&",
        Operator::OrElse => "||",
        Operator::Min => "min",
        Operator::Max => "max",
    }
}

impl Printer<'_> {
    fn write(&mut self, text: &str) {
        self.line += text.matches('\n').count() as u32;
        self.source.text += text;
    }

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
            self.write(&(self.simple(global, true) + ";\n"));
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

    fn list(&self, expressions: &[Expression]) -> String {
        expressions.iter().map(|expression| self.expression(expression)).collect::<Vec<_>>().join(", ")
    }

    /// An expression that needs no brackets around it, wherever it stands.
    fn expression(&self, expression: &Expression) -> String {
        let text = |inner: &Expression| self.expression(inner);
        match &expression.form {
            Form::Literal(Number::Bool(value)) => value.to_string(),
            Form::Literal(Number::U32(value)) => format!("{value}u"),
            Form::Literal(Number::I32(value)) => self.syntax.integer(*value),
            Form::Literal(Number::F32(value)) => self.syntax.float(*value),
            Form::Name(name) => name.clone(),
            Form::Pointee(name) => self.syntax.pointee(name),
            Form::Field(base, field) => format!("{}.{}", text(base), FIELDS[*field]),
            Form::Index(base, index) => format!("{}[{}]", text(base), text(index)),
            Form::Swizzle(base, components) => {
                format!("{}.{}", text(base), components.iter().map(|&index| COMPONENTS[index]).collect::<String>())
            }
            Form::Invert(operand) => match operand.ty.scalars()[0] {
                Scalar::Bool => format!("(!{})", text(operand)),
                Scalar::U32 => format!("(~{})", text(operand)),
                Scalar::I32 | Scalar::F32 => format!("(-{})", text(operand)),
            },
            Form::Binary(operator @ (Operator::Min | Operator::Max), left, right) => {
                format!("{}({}, {})", symbol(*operator), text(left), text(right))
            }
            Form::Binary(operator, left, right) => format!("({} {} {})", text(left), symbol(*operator), text(right)),
            Form::Dot(left, right) => format!("dot({}, {})", text(left), text(right)),
            Form::Convert(operand) => self.syntax.construct(&expression.ty, &text(operand)),
            Form::Construct(parts) => self.syntax.construct(&expression.ty, &self.list(parts)),
            Form::Select(choice) => self.syntax.select(
                &expression.ty,
                &text(&choice.condition),
                &text(&choice.accept),
                &text(&choice.reject),
            ),
            Form::Conditional(choice) => {
                format!("({} ? {} : {})", text(&choice.condition), text(&choice.accept), text(&choice.reject))
            }
            Form::Call(helper, arguments) => {
                let helper = &self.program.helpers[*helper];
                let pass = |(parameter, argument): (&Declaration, &Expression)| match parameter.binding {
                    Binding::Pointer => self.syntax.address(&text(argument)),
                    _ => text(argument),
                };
                let arguments: Vec<String> = helper.parameters.iter().zip(arguments).map(pass).collect();
                format!("{}({})", helper.name, arguments.join(", "))
            }
        }
    }
}
