//! The front end for SPIR-V assembly, which runs `spirv-as`.

use std::sync::LazyLock;

use lanescope_core::base::error::Result;
use lanescope_core::files::{FilePath, Files, SourceFile};
use lanescope_core::shader::Request;
use regex::Regex;
use rspirv::spirv::MAGIC_NUMBER;

use crate::external::{Failure, Invocation, LoggedError, Sources, Tool};
use crate::front_end::{Compiled, FrontEnd, Job};

/// The version of a module whose text does not give one.
const DEFAULT_VERSION: &str = "1.3";

/// The id under which the added `OpLine`s name the assembly file.
const FILE_ID: &str = "%lanescope_file";

/// The instructions that come before any `OpString`, by how their names start.
const BEFORE_STRINGS: [&str; 6] =
    ["OpCapability", "OpExtension", "OpExtInstImport", "OpMemoryModel", "OpEntryPoint", "OpExecutionMode"];
/// The instructions that come after those, and before any `OpName`.
const BEFORE_NAMES: [&str; 2] = ["OpString", "OpSource"];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static ENTRY_POINT: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?m)^\s*OpEntryPoint\s+GLCompute\s+%\S+\s+"(?<name>[^"]*)""#));
/// The comment with which a disassembler starts.
static VERSION: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^; Version: (?<version>1\.\d)"));
/// The start of an instruction, and its first operand if that is an id.
static INSTRUCTION: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^\s*(?:%(?<result>\w+)\s*=\s*)?(?<op>Op[A-Z]\w*)(?:\s+%(?<first>\w+))?"));
static ERROR: LazyLock<Regex> = LazyLock::new(|| regex(r"error: (?<line>\d+): \d+: (?<message>.*)"));

/// Whether a file of SPIR-V is text. Where the extension does not tell, the magic number of a binary module does.
pub fn is_assembly(shader: &FilePath, files: &Files) -> bool {
    let is_binary = |bytes: Vec<u8>| {
        bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
    };
    match shader.extension().as_str() {
        "spv" => false,
        "spvasm" => true,
        _ => !files.bytes(shader).is_ok_and(is_binary),
    }
}

pub struct Assembly;

impl FrontEnd for Assembly {
    fn entry_points(&self, request: &Request, files: &Files) -> Result<Vec<String>> {
        let source = files.text(&request.shader)?;
        Ok(ENTRY_POINT.captures_iter(&source.text).map(|found| found["name"].into()).collect())
    }

    /// An entry point also goes by the name of its function.
    fn may_miss_entry_points(&self) -> bool {
        true
    }

    fn compile(&self, job: &Job) -> Result<Compiled> {
        let source = job.source()?;
        let version = VERSION.captures(&source.text).and_then(|found| found.name("version"));
        let version = version.map_or(DEFAULT_VERSION, |found| found.as_str());

        let sources = Sources::alone(source.clone(), with_debug_info(&source, &job.request.shader.short_name()));
        let mut assembler = Invocation::new(Tool::SpirvAs, job, &sources, "spvasm")?;
        assembler.command.args(["--target-env", &format!("spv{version}"), "-o"]);
        assembler.command.arg(&assembler.output).arg(&assembler.input);
        if let Some(failure) = assembler.run()? {
            return Err(match first_error(&failure) {
                Some(logged) => assembler.placed_error(logged),
                None => assembler.unplaced_error(&failure),
            });
        }
        super::read(job, &assembler.module()?.words)
    }
}

fn first_error(failure: &Failure) -> Option<LoggedError<'_>> {
    let found = ERROR.captures(&failure.log)?;
    Some(LoggedError { message: found["message"].into(), file: "", line: found["line"].parse().ok()?, column: None })
}

/// Makes the assembly its own source, unless it has lines from another: each instruction of a function gets an
/// `OpLine`, and each variable and function the name of its id. They go on existing lines, so no line moves.
fn with_debug_info(source: &SourceFile, file_name: &str) -> String {
    if source.text.contains("OpLine ") || source.text.contains(" DebugLine ") {
        return source.text.clone();
    }
    let escaped_name = file_name.replace('\\', r"\\").replace('"', "\\\"");
    let mut file_string = Some(format!("{FILE_ID} = OpString \"{escaped_name}\" "));
    let mut names = Some(missing_names(&source.text));
    let mut is_in_function = false;
    let mut follows_merge = false;

    let mut text = String::new();
    for (index, line) in source.text.lines().enumerate() {
        if let Some(instruction) = INSTRUCTION.captures(line) {
            let op = &instruction["op"];
            if !BEFORE_STRINGS.iter().any(|start| op.starts_with(start)) {
                text.extend(file_string.take());
                if !BEFORE_NAMES.iter().any(|start| op.starts_with(start)) {
                    text.extend(names.take());
                }
            }
            is_in_function = op == "OpFunction" || is_in_function && op != "OpFunctionEnd";
            // Nothing may stand between a merge instruction and its branch.
            if is_in_function && !follows_merge && !matches!(op, "OpLabel" | "OpFunctionParameter") {
                text += &format!("OpLine {FILE_ID} {} 0 ", index + 1);
            }
            follows_merge = op.ends_with("Merge");
        }
        text += line;
        text.push('\n');
    }
    text
}

/// An `OpName` for each variable and function that has none, but whose id is a word.
fn missing_names(text: &str) -> String {
    let mut named = Vec::new();
    let mut names = String::new();
    for instruction in text.lines().filter_map(|line| INSTRUCTION.captures(line)) {
        let part = |name: &str| instruction.name(name).map(|found| found.as_str());
        match (&instruction["op"], part("result")) {
            ("OpName", _) => named.extend(part("first")),
            ("OpVariable" | "OpFunction" | "OpFunctionParameter", Some(id))
                if !named.contains(&id) && id.parse::<u32>().is_err() =>
            {
                names += &format!("OpName %{id} \"{id}\" ");
            }
            _ => {}
        }
    }
    names
}
