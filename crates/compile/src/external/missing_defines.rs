//! Tells when a compiler's error comes from a macro that the shader expects its build to define.
//!
//! Such a macro is known by its name, which is in capitals, and by the lack of anything in the source that declares it.

use std::collections::HashSet;

use lanescope_core::base::error::Error;
use lanescope_core::files::syntax::{self, Dialect, Token, TokenKind};
use lanescope_core::shader::Define;

use super::sources::Sources;

/// A name that follows one of these words is used there. After any other word, it is being declared.
const BEFORE_USES: &str = "return else case if ifdef ifndef elif defined undef const static in out inout uniform \
    shared groupshared readonly writeonly restrict coherent typedef";

/// How the names start that compilers declare themselves.
const BUILT_IN_PREFIXES: [&str; 3] = ["GL_", "SV_", "__"];

/// The compilers' words for a name that nothing declares.
const UNDECLARED: [&str; 4] = ["undeclared", "undefined", "unknown type", "no matching overloaded function"];

/// Adds help that asks for the macros which are missing from `line`, the text of the line that has the error.
pub fn ask_for(error: Error, line: &str, sources: &Sources, given: &[Define]) -> Error {
    let tokens = sources.tokens();
    let mut names = missing_names(error.message(), line, &tokens);
    names.retain(|name| given.iter().all(|define| define.name() != *name));
    if names.is_empty() {
        return error;
    }

    let options: Vec<String> = names.iter().map(|name| option_for(name, &tokens)).collect();
    let names = names.join("`, `");
    error.help(format!("if your build defines `{names}`, give {}, or \"defines\" in a scenario", options.join(" ")))
}

/// The option that defines a macro, with as many parameters as its first use has arguments.
fn option_for(name: &str, tokens: &[Token]) -> String {
    // A type is called too, to make a value of it.
    let is_type = tokens.windows(2).any(|pair| pair[0].text == name && pair[1].kind == TokenKind::Word);
    let call = tokens.windows(2).position(|pair| pair[0].text == name && pair[1].text == "(");
    let (Some(call), false) = (call, is_type) else { return format!("-D {name}=VALUE") };

    let mut count = 0;
    let mut depth = 0;
    for token in &tokens[call + 2..] {
        match token.text {
            ")" if depth == 0 => break,
            "(" => depth += 1,
            ")" => depth -= 1,
            "," if depth == 0 => count += 1,
            _ => count = count.max(1),
        }
    }
    let parameters: Vec<String> = ('a'..='z').take(count).map(String::from).collect();
    format!("-D '{name}({})=VALUE'", parameters.join(","))
}

fn missing_names<'t>(message: &str, line: &str, tokens: &[Token<'t>]) -> Vec<&'t str> {
    let in_source: HashSet<&str> =
        tokens.iter().map(|token| token.text).filter(|name| looks_like_macro(name)).collect();
    let find_in_source = |text: &str| -> Vec<&'t str> {
        let mut names = Vec::new();
        for token in syntax::code(text, Dialect::C) {
            if let Some(&name) = in_source.get(token.text)
                && !names.contains(&name)
            {
                names.push(name);
            }
        }
        names
    };

    // The compiler's own word counts for more than a `#define` that may be under a false `#if`.
    let mut names = Vec::new();
    if UNDECLARED.iter().any(|words| message.contains(words)) {
        names = find_in_source(message);
    }
    if line.trim_start().starts_with("#error") {
        return names;
    }
    let on_line = find_in_source(line);
    for &name in &on_line {
        if !names.contains(&name) && !is_declared(name, tokens) {
            names.push(name);
        }
    }

    // For a type that it does not know, glslang only says that the name after it is unexpected.
    if names.is_empty() && message.contains("unexpected IDENTIFIER") {
        let line_tokens = syntax::code(line, Dialect::C);
        let is_type =
            |name: &&str| line_tokens.windows(2).any(|pair| pair[0].text == *name && pair[1].kind == TokenKind::Word);
        names.extend(on_line.into_iter().find(is_type));
    }
    names
}

fn looks_like_macro(name: &str) -> bool {
    name.len() > 1
        && name.starts_with(|first: char| first.is_ascii_uppercase() || first == '_')
        && !name.contains(char::is_lowercase)
        && !BUILT_IN_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

fn is_declared(name: &str, tokens: &[Token]) -> bool {
    for [before, token, after] in tokens.array_windows() {
        if token.text != name {
            continue;
        }
        // A word before it may end a directive on the line above, but then a declarator follows.
        let follows_type = before.kind == TokenKind::Word
            && after.kind != TokenKind::Word
            && !BEFORE_USES.split_whitespace().any(|word| word == before.text);
        if before.text == "define" || follows_type || before.text == "." {
            return true;
        }
    }
    false
}
