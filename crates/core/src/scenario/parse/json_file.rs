//! Parses a scenario's JSON, and unrolls its nested and repeated passes into one list.

use std::collections::HashMap;
use std::sync::Arc;

use super::repetition::Repetition;
use super::unbound::{FileKind, GivenBuffer, GivenContents, UnboundPass, UnboundScenario};
use super::{cases, constants, teaching, workgroups};
use crate::base::error::{ErrorKind, Result};
use crate::base::limits::Limits;
use crate::base::named::Named;
use crate::files::{FilePath, SourceFile};
use crate::kernel::ConstantValue;
use crate::scenario::format::{self, paths};
use crate::scenario::json::{self, JsonKind, JsonNode, Property};
use crate::scenario::model::Description;
use crate::scenario::policy::Policy;
use crate::shader::{BufferLayout, Define, HlslCompiler, HlslOption, Language, Request};

/// Reads the JSON, and holds it to the format.
pub fn validated(file: SourceFile) -> Result<JsonNode> {
    let root = json::parse(file)?;
    format::validate_scenario(&root)?;
    if let Some(exercise) = root.get("exercise") {
        teaching::exercise_shader(&root, exercise)?;
    }
    Ok(root)
}

/// Parses `file`, which was read from `path`.
pub fn parse(path: &FilePath, file: SourceFile, case: Option<u32>, limits: &Limits) -> Result<UnboundScenario> {
    let text = file.text.as_str().into();
    let mut root = validated(file)?;
    if let Some(number) = case {
        root = cases::apply(&root, number)?;
    }

    let about = Description {
        text,
        title: root.text_of("title")?.unwrap_or_default().into(),
        wave_sizes: root.items_of("wave_size").iter().map(JsonNode::u32).collect::<Result<_>>()?,
        policy: Policy::of_scenario(&root)?,
        remarks: root.items_of("remarks").iter().map(|remark| remark.text_or_empty().into()).collect(),
        ..Description::default()
    };

    let mut buffers = Vec::new();
    for Property { key, value } in root.properties_of("buffers")? {
        buffers.push(GivenBuffer { key: key.clone(), contents: GivenContents::Json(value.clone()) });
    }

    let mut unroller = Unroller::new(path, limits);
    // The scenario's own path is a placeholder until a `shader` replaces it. A pass that names none is refused.
    unroller.unroll(&root, UnboundPass::new(path))?;

    Ok(UnboundScenario {
        about,
        buffers,
        passes: unroller.passes,
        reference: reference_passes(&root, path, limits)?,
        cases: cases::titles(&root),
        file_kind: FileKind::Json { root },
    })
}

/// A reference inherits the scenario's shader, constants and defines. It has one workgroup unless it says otherwise.
fn reference_passes(root: &JsonNode, path: &FilePath, limits: &Limits) -> Result<Vec<UnboundPass>> {
    let Some(node) = root.get("reference") else { return Ok(Vec::new()) };
    let node = if node.is_object() { node } else { &node.wrapped_in("shader") };
    let is_inherited = |key: &str| match key {
        "entry" | "workgroups" => false,
        "language" | "force_include" => !node.has("shader"),
        _ => true,
    };
    let mut unroller = Unroller::new(path, limits);
    let outer = unroller.inherit(&root.with_only_keys(is_inherited), UnboundPass::new(path))?;
    unroller.unroll(node, outer)?;
    Ok(unroller.passes)
}

/// Flattens the tree of passes, whose root is the scenario itself. Only an object without `passes` is dispatched.
///
/// For example, this becomes the four passes `count`, `scatter`, `count` and `scatter`. The first writes 0 to
/// `params.shift` before it starts, and the third writes 4.
///
/// ```json
/// { "for": { "params.shift": [0, 4] }, "passes": [{ "entry": "count" }, { "entry": "scatter" }] }
/// ```
struct Unroller<'a> {
    scenario: &'a FilePath,
    max_passes: u32,
    passes: Vec<UnboundPass>,
    /// The items of `transfers` that come before the next pass.
    pending_transfers: Vec<JsonNode>,
    /// The values of `set` and `for` that the next pass must write.
    pending_writes: Vec<Property>,
    /// How many objects with a `for` are being unrolled.
    loop_depth: usize,
    /// How often each object has run so far, by where it starts in the file.
    turns: HashMap<usize, usize>,
}

impl<'a> Unroller<'a> {
    fn new(scenario: &'a FilePath, limits: &Limits) -> Self {
        Self {
            scenario,
            max_passes: limits.passes,
            passes: Vec::new(),
            pending_transfers: Vec::new(),
            pending_writes: Vec::new(),
            loop_depth: 0,
            turns: HashMap::new(),
        }
    }

    /// Adds the passes that `node` stands for. `outer` has the settings of the object that it is nested in.
    fn unroll(&mut self, node: &JsonNode, outer: UnboundPass) -> Result<()> {
        if let Some(label) = node.get("label")
            && node.has("passes")
        {
            return Err(label.error("inner passes do not inherit a `label`").help("give each of them its own"));
        }
        let pass = self.inherit(node, outer)?;
        self.pending_transfers.extend_from_slice(node.items_of("transfers"));
        self.pending_writes.extend_from_slice(node.properties_of("set")?);

        let Repetition { rounds, variables } = Repetition::of(node)?;
        let outer_depth = self.loop_depth;
        self.loop_depth += usize::from(node.has("for"));
        for round in 0..rounds {
            for Property { key, value: values } in variables {
                self.pending_writes.push(Property { key: key.clone(), value: values.items()[round].clone() });
            }
            let mut pass = pass.clone();
            pass.bind.splice(0..0, self.next_bindings(node)?);
            if let Some(inner_passes) = node.get("passes") {
                for inner in inner_passes.items() {
                    self.unroll(inner, pass.clone())?;
                }
            } else {
                self.add_pass(node, pass)?;
            }
        }
        self.loop_depth = outer_depth;
        Ok(())
    }

    /// The `bind` of an object for its next run. Of a list of buffers, each run takes the next, and then the first again.
    ///
    /// The turns go on when an outer `for` starts an inner one anew, so a pass always reads what the last one wrote.
    fn next_bindings(&mut self, node: &JsonNode) -> Result<Vec<Property>> {
        let turn = self.turns.entry(node.start()).or_default();
        let mut bindings = Vec::new();
        for Property { key, value } in node.properties_of("bind")? {
            let names = value.items();
            if names.len() > 1 && self.loop_depth == 0 {
                let error = value.error("these buffers take turns, but no `for` repeats this pass");
                return Err(error.help("put `bind` beside a `for`, or inside its passes"));
            }
            bindings.push(Property { key: key.clone(), value: names[*turn % names.len()].clone() });
        }
        *turn += 1;
        Ok(bindings)
    }

    /// Lays the settings of `node` over the inherited ones in `pass`.
    fn inherit(&self, node: &JsonNode, mut pass: UnboundPass) -> Result<UnboundPass> {
        let request = &mut pass.request;
        if let Some(shader) = node.get("shader") {
            request.shader = paths::existing_file(self.scenario, shader)?;
            pass.shader_node = Some(shader.clone());
            // An inherited entry point belongs to the other shader.
            request.entry = None;
        }
        if let Some(entry) = node.get("entry") {
            request.entry = Some(entry.text()?.into());
            pass.entry_node = Some(entry.clone());
        }

        if let Some(defines) = node.get("defines") {
            for define in parse_defines(defines)? {
                request.defines.retain(|inherited| inherited.name() != define.name());
                request.defines.push(define);
            }
        }
        for constant in node.properties_of("constants")? {
            request.constants.retain(|inherited| inherited.key != constant.name());
            let text = constants::value(&constant.value)?.into();
            request.constants.push(ConstantValue { key: constant.name().into(), text });
            pass.constant_keys.push(constant.key.clone());
        }
        for folder in node.items_of("include") {
            if let FilePath::Disk(path) = paths::existing_folder(self.scenario, folder)? {
                request.includes.push(path);
            }
        }
        for file in node.items_of("force_include") {
            request.forced_includes.push(paths::existing_file(self.scenario, file)?);
        }
        inherit_dialect(node, request)?;

        if let Some(flag) = node.get("allow_glsl") {
            request.allow_glsl = flag.flag()?;
        }

        if let Some(counts) = node.get("workgroups") {
            pass.indirect = counts.is_object().then(|| counts.clone());
            pass.workgroups = if counts.is_object() { [1; 3] } else { workgroups::parse(counts)? };
        }
        Ok(pass)
    }

    fn add_pass(&mut self, node: &JsonNode, mut pass: UnboundPass) -> Result<()> {
        if pass.shader_node.is_none() {
            return Err(node.error("no shader is named").help("add \"shader\": \"FILE\""));
        }
        if self.passes.len() == self.max_passes as usize {
            let message = format!("there are more passes than the limit of {}", self.max_passes);
            return Err(node.error_of_kind(ErrorKind::Limit, message).help("--max-passes raises it"));
        }
        pass.label = node.text_of("label")?.filter(|label| !label.trim().is_empty()).map(Arc::from);
        pass.transfers = std::mem::take(&mut self.pending_transfers);
        pass.writes = std::mem::take(&mut self.pending_writes);
        self.passes.push(pass);
        Ok(())
    }
}

/// Lays the keys that say how the shader's text is to be understood over the inherited ones.
fn inherit_dialect(node: &JsonNode, request: &mut Request) -> Result<()> {
    if let Some(name) = node.text_of("language")? {
        request.language = Language::from_name(name);
    }
    if let Some(name) = node.text_of("compiler")? {
        request.compiler = HlslCompiler::from_name(name);
    }
    if let Some(name) = node.text_of("layout")? {
        request.layout = BufferLayout::from_name(name).unwrap_or_default();
    }
    for option in node.items_of("hlsl") {
        request.hlsl_options.extend(HlslOption::from_name(option.text()?));
    }
    Ok(())
}

/// Reads `{ "NAME": VALUE }` or `["NAME=VALUE"]`.
fn parse_defines(node: &JsonNode) -> Result<Vec<Define>> {
    if !node.is_object() {
        return node.items().iter().map(|item| parse_define(item.text()?, item)).collect();
    }
    let mut defines = Vec::new();
    for property in node.properties()? {
        let name = property.name();
        let text = match property.value.kind {
            JsonKind::Null => name.into(),
            JsonKind::Bool(truth) => format!("{name}={}", u8::from(truth)),
            _ => format!("{name}={}", property.value.literal()?),
        };
        defines.push(parse_define(&text, &property.key)?);
    }
    Ok(defines)
}

fn parse_define(text: &str, written_at: &JsonNode) -> Result<Define> {
    text.parse().map_err(|cause: String| written_at.error(cause))
}
