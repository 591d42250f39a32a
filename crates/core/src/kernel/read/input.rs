//! What the reader is given: a module, and what its compiler and the user know beyond it.

use serde::{Deserialize, Serialize};

use crate::files::SourceFile;
use crate::kernel::{LanguageRules, ResourceTypes};

/// Finds a source file by the name that a module gives it. It also gets the text that the module embeds, if any.
type FindSource<'a> = &'a dyn Fn(&str, Option<String>) -> Option<SourceFile>;

/// A module to read, and how to read it.
pub struct ReadRequest<'a> {
    pub words: &'a [u32],
    /// The module as its compiler wrote it. It differs from `words` at most in its debug strings.
    pub original_words: &'a [u32],
    /// The name of the file that the module came from, for errors.
    pub name: &'a str,
    /// The name of the entry point. It may be left out if there is only one.
    pub entry: Option<&'a str>,
    pub rules: LanguageRules,
    /// The compiler stores a local's initializer again where the source declares it, so the initializer itself needs no
    /// site.
    pub repeats_initializers: bool,
    /// The values that the user gave to specialization constants.
    pub constants: &'a [ConstantValue],
    /// The widths of typed buffers, where the compiler knows more than the module says.
    pub texel_widths: &'a [TexelWidth],
    /// The files that the source includes. Those that only declare things have no line in the module.
    pub headers: &'a [SourceFile],
    /// What a scenario binds to the kernel, as far as that is known.
    pub resources: &'a ResourceTypes,
    /// The limit on the length of the kernel, once each call has its own copy of the callee.
    pub max_instructions: u32,
    /// If a listing has more computed values than this, they get no steps.
    pub max_value_steps: u32,
    pub find_source: FindSource<'a>,
}

/// A value for a specialization constant or a WGSL override, as the user wrote it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantValue {
    /// The name of the constant, or its `SpecId` or `@id`.
    pub key: String,
    /// The value. It is parsed once the type of the constant is known.
    pub text: String,
}

/// The number of components in each texel of a typed buffer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TexelWidth {
    /// The name of the buffer.
    pub buffer: String,
    pub components: u32,
}

impl std::str::FromStr for ConstantValue {
    type Err = &'static str;

    fn from_str(assignment: &str) -> Result<Self, Self::Err> {
        let (key, text) = assignment.split_once('=').ok_or("expected NAME=VALUE")?;
        Ok(Self { key: key.trim().into(), text: text.trim().into() })
    }
}
