//! Changes to a scenario's text that leave the rest of it, comments too, as it was.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::{Value, json};

use super::json::{self, Kind, Node};
use super::{contents, read, template};
use crate::base::error::{Error, Result};
use crate::files::SourceFile;
use crate::values::lanes::LaneMask;

/// Keys, and the numbers of list items, from the top of a scenario.
// RENAME KeyPath
pub type Path = Vec<String>;

fn parse(text: &str) -> Result<ast::Value<'_>> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &json::options()).ok();
    parsed
        .and_then(|parsed| parsed.value)
        .ok_or_else(|| Error::new("the scenario must be valid JSON before it can be changed here"))
}

/// Gives the place at `path` a new value, adding whatever leads to it.
pub fn set(text: &str, path: &[String], value: &Value) -> Result<String> {
    let (root, mut depth) = (parse(text)?, 0);
    let mut node = &root;
    let child = |node: &'_ ast::Value<'_>, key: &str| -> Option<usize> {
        match node {
            ast::Value::Object(object) => object.properties.iter().position(|property| property.name.as_str() == key),
            ast::Value::Array(list) => key.parse().ok().filter(|index| *index < list.elements.len()),
            _ => None,
        }
    };
    while let Some(index) = path.get(depth).and_then(|key| child(node, key)) {
        node = match node {
            ast::Value::Object(object) => &object.properties[index].value,
            ast::Value::Array(list) => &list.elements[index],
            _ => node,
        };
        depth += 1;
    }
    let nested = |keys: &[String]| {
        template::pretty(&keys.iter().rev().fold(value.clone(), |inner, key| json!({ key: inner })), 4)
    };
    let (range, new) = match (node, &path[depth..]) {
        (ast::Value::Object(object), [key, rest @ ..]) => match object.properties.last() {
            Some(last) => {
                let before = &text[object.start()..last.start()];
                let gap = before
                    .rfind('\n')
                    .map_or(" ", |line| &before[line..before.len() - before[line..].trim_start().len()]);
                (last.end()..last.end(), format!(",{gap}{}: {}", json!(key), nested(rest)))
            }
            None => (object.end() - 1..object.end() - 1, format!(" {}: {} ", json!(key), nested(rest))),
        },
        (_, rest) => (node.start()..node.end(), nested(rest)),
    };
    Ok([&text[..range.start], &new, &text[range.end..]].concat())
}

/// What the window can change without the text being opened.
#[derive(Debug, Default)]
pub struct Controls {
    pub buffers: Vec<BufferControl>,
    pub plain_constants: Vec<ConstantControl>,
    pub passes: Vec<PassControl>,
    pub named_files: Vec<NamedFile>,
    // The fields below are superseded by those above.
    pub masks: Vec<(String, LaneMask)>,
    pub partitions: Vec<(String, Vec<LaneMask>)>,
    /// The buffers that have a `count`, with it.
    pub counts: Vec<(String, u32)>,
    /// Those with a plain value.
    pub constants: Vec<(String, String)>,
    /// Each pass as written: where its workgroups are given, its name, and their counts.
    pub dispatches: Vec<(Path, String, [u32; 3])>,
    /// Where files and folders are named, and their names.
    pub files: Vec<(Path, String)>,
}

/// What can be changed about one entry of `buffers`.
#[derive(Debug)]
pub struct BufferControl {
    pub name: String,
    pub mask: Option<LaneMask>,
    pub partition: Option<Vec<LaneMask>>,
    pub count: Option<u32>,
}

/// A constant that has a plain value, and no choices.
#[derive(Debug)]
pub struct ConstantControl {
    pub name: String,
    pub value: String,
}

/// A pass as it is written, so that one inside a `for` counts once.
#[derive(Debug)]
pub struct PassControl {
    /// Where its `workgroups` key is, or would be.
    pub key_path: Path,
    /// Its entry point or shader, if it names either. Otherwise this is empty.
    pub name: String,
    pub workgroups: [u32; 3],
}

/// A file or folder that the scenario names.
#[derive(Debug)]
pub struct NamedFile {
    pub key_path: Path,
    /// The path as it is written, which is relative to the scenario.
    pub name: String,
}

impl Controls {
    /// Of a scenario that has been loaded, so that nothing in it is amiss.
    pub fn of(text: &str) -> Self {
        let (mut controls, root) =
            (Self::default(), Node::parse(SourceFile { name: String::new(), text: text.into() }));
        let Ok(root) = root else { return controls };
        for (name, entry) in root.entries_of("buffers").unwrap_or_default() {
            let name = || String::from(name.key());
            controls.buffers.push(BufferControl {
                name: name(),
                mask: entry.get("mask").and_then(|mask| contents::mask(mask).ok()),
                partition: entry.get("partition").and_then(|parts| contents::parts(parts).ok()),
                count: entry.get("count").and_then(|count| count.u32().ok()),
            });
            controls.masks.extend(entry.get("mask").and_then(|mask| Some((name(), contents::mask(mask).ok()?))));
            controls
                .partitions
                .extend(entry.get("partition").and_then(|parts| Some((name(), contents::parts(parts).ok()?))));
            controls.counts.extend(entry.get("count").and_then(|count| Some((name(), count.u32().ok()?))));
        }
        for section in ["buffers", "expect"] {
            let files = root
                .entries_of(section)
                .unwrap_or_default()
                .iter()
                .filter_map(|(name, entry)| Some((name, entry.text_of("file").ok()??)));
            controls
                .files
                .extend(files.map(|(name, file)| ([section, name.key(), "file"].map(String::from).into(), file)));
        }
        let plain = root
            .entries_of("constants")
            .unwrap_or_default()
            .iter()
            .filter_map(|(name, value)| Some((name.key().into(), value.spelling().ok()?.into())));
        controls.constants.extend(plain);
        controls.add_pass(&root, &Path::new(), [1; 3]);
        controls.plain_constants =
            controls.constants.iter().cloned().map(|(name, value)| ConstantControl { name, value }).collect();
        controls.passes = controls
            .dispatches
            .iter()
            .cloned()
            .map(|(key_path, name, workgroups)| PassControl { key_path, name, workgroups })
            .collect();
        controls.named_files =
            controls.files.iter().cloned().map(|(key_path, name)| NamedFile { key_path, name }).collect();
        controls
    }

    fn add_pass(&mut self, node: &Node, path: &Path, inherited: [u32; 3]) {
        let under = |key: &str| [path.clone(), vec![key.into()]].concat();
        let items = |key: &str| {
            let (listed, base) = (matches!(node.get(key).map(|value| &value.kind), Some(Kind::List(_))), under(key));
            node.items_of(key).iter().enumerate().map(move |(index, item)| {
                (base.iter().cloned().chain(listed.then(|| index.to_string())).collect::<Path>(), item)
            })
        };
        self.files.extend(items("shader").chain(items("include")).map(|(path, name)| (path, name.key().into())));
        let workgroups = node.get("workgroups").and_then(|counts| read::workgroups(counts).ok()).unwrap_or(inherited);
        if node.get("passes").is_none() {
            let name = node.get("entry").or(node.get("shader").filter(|_| !path.is_empty())).map_or("", Node::key);
            self.dispatches.push((under("workgroups"), name.rsplit('/').next().unwrap_or(name).into(), workgroups));
        }
        items("passes").for_each(|(path, pass)| self.add_pass(pass, &path, workgroups));
    }
}

/// Numbers as people type or paste them. Those that JSON would round or cannot spell stay text.
// RENAME parse_numbers
pub fn numbers(typed: &str) -> Value {
    let words = typed.split(|c: char| c.is_whitespace() || ",;[]()".contains(c)).filter(|word| !word.is_empty());
    words
        .map(|word| {
            word.parse::<serde_json::Number>()
                .ok()
                .filter(|number| number.to_string() == word)
                .map_or(word.into(), Value::Number)
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_leaves_the_rest_as_it_was() {
        let text = "{\n  // kept\n  \"a\": { \"b\": [1, {}] }, // too\n}";
        let change =
            |path: &str, value| set(text, &path.split('/').map(String::from).collect::<Path>(), &value).unwrap();
        assert_eq!(change("a/b/0", json!(5)), "{\n  // kept\n  \"a\": { \"b\": [5, {}] }, // too\n}");
        assert_eq!(
            change("a/b/1/c", json!("\"")),
            "{\n  // kept\n  \"a\": { \"b\": [1, { \"c\": \"\\\"\" }] }, // too\n}"
        );
        assert_eq!(
            change("x/y", json!([1, 2])),
            "{\n  // kept\n  \"a\": { \"b\": [1, {}] },\n  \"x\": { \"y\": [1, 2] }, // too\n}"
        );
        assert_eq!(numbers("[1, -2.5; 0xFF\t18446744073709551615 nan]"), json!([1, -2.5, "0xFF", u64::MAX, "nan"]));
    }
}
