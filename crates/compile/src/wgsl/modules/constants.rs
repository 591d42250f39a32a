//! The package `constants`, in which a WESL host puts the values that it gives to a shader.

use std::collections::BTreeMap;

use lanescope_core::shader::{Request, is_identifier};
use wesl::syntax::GlobalDeclaration;

use crate::wgsl::mapped::MappedText;

pub const PACKAGE: &str = "constants";

/// The values of the request's constants and defines, by name. A define replaces a constant, as it does for overrides.
pub fn given(request: &Request) -> BTreeMap<&str, &str> {
    let constants = request.constants.iter().map(|constant| (constant.key.as_str(), constant.text.as_str()));
    constants.chain(request.defines.iter().map(|define| (define.name(), define.value()))).collect()
}

/// The line break ends any comment in the value.
pub fn declaration(name: &str, value: &str) -> String {
    format!("const {name} = {value}\n;")
}

/// The text of the package. It leaves out the defines that are no expressions, which are meant for something else.
pub fn text(request: &Request) -> MappedText {
    let mut text = MappedText::empty(&request.shader.name());
    for (name, value) in given(request) {
        let declaration = declaration(name, value);
        if is_identifier(name) && declaration.parse::<GlobalDeclaration>().is_ok() {
            text.write(&declaration, None);
        }
    }
    text
}
