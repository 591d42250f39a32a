//! Prints expressions. Every operation gets brackets, so the languages' rules of precedence do not matter.

use super::super::tree::*;
use super::Printer;

pub fn symbol(operator: Operator) -> &'static str {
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
        Operator::LogicalAnd => "&&",
        Operator::LogicalOr => "||",
        Operator::Min => "min",
        Operator::Max => "max",
    }
}

impl Printer<'_> {
    fn list(&self, expressions: &[Expression]) -> String {
        expressions.iter().map(|expression| self.expression(expression)).collect::<Vec<_>>().join(", ")
    }

    /// An expression that needs no brackets around it, wherever it stands.
    pub(super) fn expression(&self, expression: &Expression) -> String {
        let text = |inner: &Expression| self.expression(inner);
        match &expression.kind {
            ExpressionKind::Literal(Number::Bool(value)) => value.to_string(),
            ExpressionKind::Literal(Number::U32(value)) => format!("{value}u"),
            ExpressionKind::Literal(Number::I32(value)) => self.syntax.integer(*value),
            ExpressionKind::Literal(Number::F32(value)) => self.syntax.float(*value),
            ExpressionKind::Name(name) => name.clone(),
            ExpressionKind::Pointee(name) => self.syntax.pointee(name),
            ExpressionKind::Field { base, field } => format!("{}.{}", text(base), FIELDS[*field]),
            ExpressionKind::Index { base, index } => format!("{}[{}]", text(base), text(index)),
            ExpressionKind::Swizzle { base, components } => {
                format!("{}.{}", text(base), components.iter().map(|&index| COMPONENTS[index]).collect::<String>())
            }
            ExpressionKind::Negate(operand) => match operand.ty.first_scalar() {
                Scalar::Bool => format!("(!{})", text(operand)),
                Scalar::U32 => format!("(~{})", text(operand)),
                Scalar::I32 | Scalar::F32 => format!("(-{})", text(operand)),
            },
            ExpressionKind::Binary { operator: operator @ (Operator::Min | Operator::Max), left, right } => {
                format!("{}({}, {})", symbol(*operator), text(left), text(right))
            }
            ExpressionKind::Binary { operator, left, right } => {
                format!("({} {} {})", text(left), symbol(*operator), text(right))
            }
            ExpressionKind::Dot(left, right) => format!("dot({}, {})", text(left), text(right)),
            ExpressionKind::Convert(operand) => self.syntax.construct(&expression.ty, &text(operand)),
            ExpressionKind::Construct(parts) => self.syntax.construct(&expression.ty, &self.list(parts)),
            ExpressionKind::Select(choice) => self.syntax.select(
                &expression.ty,
                &text(&choice.condition),
                &text(&choice.accept),
                &text(&choice.reject),
            ),
            ExpressionKind::Conditional(choice) => {
                format!("({} ? {} : {})", text(&choice.condition), text(&choice.accept), text(&choice.reject))
            }
            ExpressionKind::Call { helper, arguments } => self.call(&self.program.helpers[*helper], arguments),
        }
    }

    fn call(&self, helper: &Function, arguments: &[Expression]) -> String {
        let mut texts = Vec::new();
        for (parameter, argument) in helper.parameters.iter().zip(arguments) {
            let text = self.expression(argument);
            texts.push(if parameter.kind == DeclarationKind::Pointer { self.syntax.address(&text) } else { text });
        }
        format!("{}({})", helper.name, texts.join(", "))
    }
}
