//! The macros that a build defines.

/// A preprocessor macro, written `NAME`, `NAME=VALUE` or `NAME(A,B)=VALUE`. Its name is an identifier, so it cannot be
/// taken for one of the compiler's options.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Define {
    name: String,
    parameters: Option<Vec<String>>,
    value: Option<String>,
}

impl Define {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `None` for a macro that is used without parentheses. The last parameter may be `...`.
    pub fn parameters(&self) -> Option<&[String]> {
        self.parameters.as_deref()
    }

    /// The name with its parameters, as `#define` wants them.
    pub fn signature(&self) -> String {
        match &self.parameters {
            Some(parameters) => format!("{}({})", self.name, parameters.join(",")),
            None => self.name.clone(),
        }
    }

    /// A macro that was given no value stands for 1.
    pub fn value(&self) -> &str {
        self.value.as_deref().unwrap_or("1")
    }
}

impl std::str::FromStr for Define {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (signature, value) = match text.split_once('=') {
            Some((signature, value)) => (signature.trim(), Some(value)),
            None => (text, None),
        };
        let (name, parameters) = match signature.strip_suffix(')').and_then(|open| open.split_once('(')) {
            Some((name, list)) => (name, Some(parse_parameters(name, list)?)),
            None => (signature, None),
        };
        if !is_identifier(name) {
            return Err(format!("`{name}` cannot be the name of a define"));
        }
        if value.is_some_and(|value| value.contains(['\n', '\r', '\0'])) {
            return Err(format!("the value of the define `{name}` must stay on one line"));
        }
        Ok(Self { name: name.into(), parameters, value: value.map(Into::into) })
    }
}

/// Reads what stands between the parentheses of the macro `name`.
fn parse_parameters(name: &str, list: &str) -> Result<Vec<String>, String> {
    if list.trim().is_empty() {
        return Ok(Vec::new());
    }
    let parameters: Vec<String> = list.split(',').map(|parameter| parameter.trim().into()).collect();
    for (index, parameter) in parameters.iter().enumerate() {
        let takes_the_rest = parameter == "..." && index + 1 == parameters.len();
        if !is_identifier(parameter) && !takes_the_rest {
            return Err(format!("`{parameter}` cannot be the name of a parameter of the define `{name}`"));
        }
        if parameters[..index].contains(parameter) {
            return Err(format!("the define `{name}` has two parameters named `{parameter}`"));
        }
    }
    Ok(parameters)
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}
