//! Spells a picture's options as a command line, which the window's Export dialog shows, or as a scenario's JSON.

use clap::ValueEnum;
use lanescope_core::base::named::Named;
use lanescope_core::trace::Base;
use serde_json::{Map, Value};

use super::picture::Picture;
use super::style::Style;

impl Picture {
    /// Those options of `lanescope render` that draw this picture and are not the default.
    pub fn arguments(&self) -> Arguments {
        let mut arguments = Arguments::default();
        arguments.option("view", self.view.map(value_name));
        arguments.option("step", self.step);
        arguments.option("line", self.line.as_ref());
        arguments.option("pass", self.pass);
        arguments.option("in-workgroup", self.in_workgroup);
        arguments.option("wave", self.wave);
        arguments.option("turn", self.turn);
        arguments.option("steps", self.steps);
        arguments.option("lanes", self.lanes);
        arguments.list("variables", &self.variables);
        arguments.list("rows", &self.rows);
        arguments.option("origins", self.origins);
        arguments.list("highlight", &self.highlight);
        arguments.pairs("label", self.label.as_chunks().0);
        if self.base != Base::Decimal {
            arguments.option("base", Some(self.base.name()));
        }
        arguments.option("across", self.across.map(Named::name));
        arguments.list("arrays", &self.arrays);
        arguments.option("color", self.color.map(value_name));
        arguments.option("digit", self.digit);
        arguments.option("go-to", self.go_to.as_ref());
        arguments.list("row-width", &self.row_width);
        arguments.flag("every-step", self.every_step);
        arguments.flag("at-end", self.at_end);
        arguments.flag("banks", self.banks);
        arguments.flag("by-wave", self.by_wave);
        arguments.options.extend(self.style.arguments().options);
        arguments
    }
}

impl Style {
    pub fn arguments(&self) -> Arguments {
        let mut arguments = Arguments::default();
        arguments.option("theme", self.theme.map(value_name));
        arguments.option("caption", self.caption.as_ref());
        arguments.option("source-lines", self.source_lines);
        arguments.option("fit", self.fit.map(value_name));
        arguments.option("size", self.size);
        arguments.option("scale", self.scale);
        arguments.flag("clean", self.clean);
        arguments.flag("transparent", self.transparent);
        arguments.flag("legend", self.legend);
        arguments.flag("source", self.source);
        arguments.flag("outlines", self.outlines);
        arguments
    }
}

/// What the command line calls a value.
fn value_name(value: impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden from the command line").get_name().into()
}

/// Options by their names, in order.
#[derive(Default)]
pub struct Arguments {
    options: Vec<(&'static str, Given)>,
}

enum Given {
    Flag,
    One(String),
    /// The option is repeated for each.
    List(Vec<String>),
    Pairs(Vec<[String; 2]>),
}

impl Arguments {
    pub fn option(&mut self, name: &'static str, value: Option<impl ToString>) {
        self.options.extend(value.map(|value| (name, Given::One(value.to_string()))));
    }

    fn flag(&mut self, name: &'static str, is_set: bool) {
        if is_set {
            self.options.push((name, Given::Flag));
        }
    }

    fn list(&mut self, name: &'static str, values: &[impl ToString]) {
        if !values.is_empty() {
            self.options.push((name, Given::List(values.iter().map(ToString::to_string).collect())));
        }
    }

    fn pairs(&mut self, name: &'static str, pairs: &[[String; 2]]) {
        if !pairs.is_empty() {
            self.options.push((name, Given::Pairs(pairs.to_vec())));
        }
    }

    /// The words of a command line.
    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        for (name, given) in &self.options {
            let option = format!("--{name}");
            match given {
                Given::Flag => words.push(option),
                Given::One(value) => words.extend([option, value.clone()]),
                Given::List(values) => words.extend(values.iter().flat_map(|value| [option.clone(), value.clone()])),
                Given::Pairs(pairs) => {
                    words.extend(pairs.iter().cloned().flat_map(|[key, value]| [option.clone(), key, value]));
                }
            }
        }
        words
    }

    /// An entry of a scenario's `figures`.
    pub fn to_json(&self) -> Value {
        let mut object = Map::new();
        for (name, given) in &self.options {
            let value = match given {
                Given::Flag => true.into(),
                // The keys that take any text are left as text, even if it is a number.
                Given::One(text) if ["caption", "go-to"].contains(name) => text.as_str().into(),
                Given::One(text) => text.parse().map_or_else(|_| text.as_str().into(), Value::Number),
                Given::List(values) => values.as_slice().into(),
                Given::Pairs(pairs) => pairs.iter().cloned().map(|[key, value]| (key, value)).collect(),
            };
            object.insert(name.replace('-', "_"), value);
        }
        object.into()
    }
}
