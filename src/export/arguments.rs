//! Spells a picture's options as a command line, which the window's Export dialog shows.

use clap::ValueEnum;
use lanescope_core::base::named::Named;
use lanescope_core::trace::Base;

use super::picture::Picture;

impl Picture {
    /// The arguments with which `lanescope render` draws this picture. Of the defaults, only the theme is spelled out.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = Arguments::default();
        arguments.option("view", self.view.map(value_name));
        arguments.option("step", self.step);
        arguments.option("steps", self.steps);
        arguments.option("lanes", self.lanes);
        if !self.variables.is_empty() {
            arguments.option("variables", Some(self.variables.join(",")));
        }
        arguments.option("origins", self.origins);
        arguments.option("theme", Some(value_name(self.theme)));
        if self.base != Base::Decimal {
            arguments.option("base", Some(self.base.name()));
        }
        arguments.option("across", self.across.map(Named::name));
        if !self.arrays.is_empty() {
            arguments.option("arrays", Some(self.arrays.join(",")));
        }
        arguments.option("color", self.color.map(value_name));
        arguments.option("digit", self.digit);
        arguments.option("go-to", self.go_to.as_ref());
        for row_width in &self.row_width {
            arguments.option("row-width", Some(row_width));
        }
        arguments.option("caption", self.caption.as_ref());
        arguments.option("size", self.size);
        if self.scale != 1.0 {
            arguments.option("scale", Some(self.scale));
        }
        arguments.flag("every-step", self.every_step);
        arguments.flag("at-end", self.at_end);
        arguments.flag("banks", self.banks);
        arguments.flag("by-wave", self.by_wave);
        arguments.flag("transparent", self.transparent);
        arguments.flag("legend", self.legend);
        arguments.words
    }
}

/// What the command line calls a value.
fn value_name(value: impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden from the command line").get_name().into()
}

/// A command line that is being built.
#[derive(Default)]
struct Arguments {
    words: Vec<String>,
}

impl Arguments {
    fn option(&mut self, name: &str, value: Option<impl ToString>) {
        if let Some(value) = value {
            self.words.extend([format!("--{name}"), value.to_string()]);
        }
    }

    fn flag(&mut self, name: &str, is_set: bool) {
        if is_set {
            self.words.push(format!("--{name}"));
        }
    }
}
