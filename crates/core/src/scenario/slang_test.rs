//! The directives in the comments of Slang's test files.

use std::sync::Arc;

use regex::Regex;

use super::expect::{Check, Placement, Printout};
use super::json::{Kind, Node};
use super::{About, Draft, DraftPass, Source, contents, pattern, read};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::files::{FilePath, Files, SourceFile};
use crate::shader::Request;
use crate::values::scalar::{Scalar, ScalarKind};

/// More expected values than this are a slip of the pen.
const MAX_CHECKS: usize = 1 << 20;

/// A comment that fills its line, without the slashes.
struct Directive<'t> {
    text: &'t str,
    file: &'t Arc<SourceFile>,
}

impl Directive<'_> {
    /// A node that stands where `part`, a slice of the file, does.
    fn node(&self, kind: Kind, part: &str) -> Node {
        Node::at(kind, self.file, part.as_ptr() as usize - self.file.text.as_ptr() as usize)
    }

    fn number(&self, part: &str) -> Node {
        self.node(Kind::Number(part.into()), part)
    }

    fn error(&self, message: impl Into<String>) -> Error {
        self.node(Kind::Null, self.text).error(message)
    }
}

/// `None` if the file has no directives.
pub fn read(origin: &FilePath, files: &Files, limits: &Limits) -> Result<Option<Draft>> {
    let (file, mut room) = (Arc::new(files.text(origin)?), limits.buffer_bytes);
    let comments = file.text.lines().filter_map(|line| line.split_once("//"));
    let directives: Vec<Directive> =
        comments.map(|(_, text)| Directive { text: text.trim_start_matches('/').trim(), file: &file }).collect();
    let tests =
        || directives.iter().filter(|line| pattern!(r"^TEST(\([^)]*\))?\s*:\s*COMPARE_COMPUTE").is_match(line.text));
    let test = tests().find(|line| line.text.split([' ', '\t', ':']).any(|word| word == "-vk")).or(tests().next());
    let inputs = directives.iter().filter(|line| pattern!(r"^TEST_INPUT\s*:").is_match(line.text));
    let mut buffers: Vec<(Node, Source)> = Vec::new();
    for line in inputs {
        let (name, source) = input(line, &mut room)?;
        if buffers.iter().any(|(earlier, _)| earlier.key() == name.key()) {
            return Err(name.error(format!("`{}` is given twice", name.key())));
        }
        buffers.push((name, source));
    }
    if test.is_none() && buffers.is_empty() {
        return Ok(None);
    }

    let (mut pass, mut printout) = (DraftPass::new(Request::new(origin.clone())), Printout::default());
    let mut about = About { text: file.text.clone(), ..About::default() };
    if let Some(test) = test {
        pass.request.entry = Some("computeMain".into());
        let unused = options(test, &mut pass, &mut printout)?;
        about.remarks.extend(unused.iter().map(|option| format!("the test's option `{option}` has no effect")));
    }
    let prefix = test.and_then(|test| pattern!(r"filecheck-buffer\s*=\s*([\w-]+)").captures(test.text));
    if let Some((test, prefix)) = test.zip(prefix) {
        for line in &directives {
            printout.checks.extend(checks(line, &prefix[1], MAX_CHECKS - printout.checks.len())?);
        }
        if printout.checks.is_empty() {
            let error = test.error(format!("the test expects the comments `{}:`, and there are none", &prefix[1]));
            return Err(error.help(format!("add `// {}: VALUE` for each value", &prefix[1])));
        }
    } else if let Some(expected) = expected_file(origin) {
        let expected = files.text(&expected)?;
        let values = expected.text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("type:"));
        printout.checks = values.map(|value| check(value, Placement::Next)).collect::<Result<_>>()?;
        printout.exhaustive = true;
    }
    if !printout.checks.is_empty() && !buffers.iter().any(|(_, source)| matches!(source, Source::Test(_, true))) {
        let error = Error::new(format!("{} expects output, but no TEST_INPUT is marked `out`", file.name));
        return Err(error.help("write `//TEST_INPUT:ubuffer(data=[0 0], stride=4):out,name BUFFER`"));
    }
    Ok(Some(Draft { about, root: None, buffers, passes: vec![pass], test: Some(printout) }))
}

/// `FILE.expected.txt`, in any case.
fn expected_file(test: &FilePath) -> Option<FilePath> {
    let FilePath::Disk(path) = test else { return None };
    let wanted = format!("{}.expected.txt", test.short_name());
    if path.with_file_name(&wanted).exists() {
        return Some(FilePath::Disk(path.with_file_name(wanted)));
    }
    let mut names = path.with_file_name(".").read_dir().ok()?.flatten().map(|entry| entry.file_name());
    names.find(|name| name.eq_ignore_ascii_case(&wanted)).map(|name| FilePath::Disk(path.with_file_name(name)))
}

/// Returns the options that it does not follow, other than those that only steer Slang's test runner.
fn options<'t>(test: &Directive<'t>, pass: &mut DraftPass, printout: &mut Printout) -> Result<Vec<&'t str>> {
    const FOR_THE_RUNNER: &str = "-vk -dx11 -dx12 -d3d11 -d3d12 -cpu -cuda -mtl -metal -wgpu -slang -hlsl -compute \
        -shaderobj -xslang -Xslang -render-feature -render-features -emit-spirv-directly -emit-spirv-via-glsl \
        -use-dxil -profile -capability -skip-spirv-validation";
    let (mut words, mut unused) = (test.text.split([' ', '\t', ':']).filter(|word| !word.is_empty()), Vec::new());
    while let Some(word) = words.next() {
        let mut value = || words.next().ok_or_else(|| test.error(format!("`{word}` needs a value")));
        match word {
            "-entry" => pass.request.entry = Some(value()?.into()),
            "-allow-glsl" => pass.request.allow_glsl = true,
            "-output-using-type" => printout.typed = true,
            "-compute-dispatch" => {
                let counts = value()?;
                pass.workgroups = read::workgroups(
                    &test.node(Kind::List(counts.split(',').map(|count| test.number(count)).collect()), counts),
                )?;
            }
            _ if word.starts_with("-D") => {
                let define = if word == "-D" { value()? } else { &word[2..] };
                pass.request.defines.push(define.parse().map_err(|cause: String| test.error(cause))?);
            }
            _ if word.starts_with('-') && FOR_THE_RUNNER.split(' ').all(|known| known != word) => unused.push(word),
            _ => {}
        }
    }
    Ok(unused)
}

/// `ubuffer(data=[1 2], stride=4):out,name N`, or `set N = out ubuffer(...)`.
fn input(line: &Directive, room: &mut u64) -> Result<(Node, Source)> {
    let call = pattern!(
        r"^TEST_INPUT\s*:\s*(?:set\s+(?<name>[\w.]+)\s*=\s*)?(?<out>out\s+)?(?<kind>\w+)\s*(?:\((?<arguments>.*)\))?(?<rest>.*)"
    );
    let found = call.captures(line.text).ok_or_else(|| line.error("cannot read this TEST_INPUT"))?;
    let part = |name: &str| found.name(name).map(|part| part.as_str());
    if !["ubuffer", "cbuffer", "uniform", "root_constants"].contains(&&found["kind"]) {
        return Err(line
            .error(format!("the test input `{}` is not supported", &found["kind"]))
            .help("`ubuffer` and `cbuffer` are"));
    }
    let (arguments, rest) = (
        part("arguments").ok_or_else(|| line.error("this TEST_INPUT has no closing bracket"))?,
        part("rest").unwrap_or_default(),
    );
    let capture =
        |pattern: &Regex, text| pattern.captures(text).and_then(|found| found.get(1)).map(|part| part.as_str());
    let name = part("name").or(capture(pattern!(r"\bname\s*[=\s]\s*([\w.]+)"), rest));
    let name = name.ok_or_else(|| line.error("this TEST_INPUT has no name").help("add `:name BUFFER`"))?;
    let keys = pattern!(r"(\w+)\s*=").captures_iter(arguments).map(|found| found[1].to_owned());
    if let Some(key) = keys.into_iter().find(|key| !["data", "stride", "count", "format"].contains(&key.as_str())) {
        return Err(line.error(format!("`{key}` in a TEST_INPUT is not supported")));
    }

    let items = capture(pattern!(r"data\s*=\s*\[([^\]]*)\]"), arguments);
    if items.is_none() && arguments.contains("data") {
        return Err(line.error("the data of this TEST_INPUT is not a list in square brackets"));
    }
    let items = items.unwrap_or_default().split([' ', '\t', ',']).filter(|item| !item.is_empty());
    let mut bytes = items.map(|item| word(line, item).map(u32::to_le_bytes)).collect::<Result<Vec<_>>>()?.concat();
    let number = |pattern: &Regex| capture(pattern, arguments).map(|text| line.number(text).u32()).transpose();
    let (stride, count) = (number(pattern!(r"stride\s*=\s*([^,\s]*)"))?, number(pattern!(r"count\s*=\s*([^,\s]*)"))?);
    let size = u64::from(count.unwrap_or(0)) * u64::from(stride.unwrap_or(4));
    contents::check_room(size, *room).map_err(|error| line.node(Kind::Null, arguments).blame(error))?;
    bytes.resize(bytes.len().max(size as usize), 0);
    *room = room.saturating_sub(bytes.len() as u64);
    let printed = part("out").is_some() || pattern!(r"[:,]\s*out\b").is_match(rest);
    Ok((line.node(Kind::Text(name.into()), name), Source::Test(bytes, printed)))
}

/// An item is a float if it is written as one, whatever the buffer's type.
fn word(line: &Directive, item: &str) -> Result<u32> {
    let hexadecimal = item.to_lowercase().contains("0x");
    let (kind, digits) = match item {
        _ if !hexadecimal && item.contains(['.', 'e', 'E']) => (ScalarKind::Float, item.trim_end_matches(['f', 'F'])),
        _ if item.starts_with('-') => (ScalarKind::Int, item),
        _ => (ScalarKind::Uint, item.trim_end_matches(['u', 'U'])),
    };
    line.number(digits).number(Scalar { kind, bits: 32 }).map(|number| number.bits as u32)
}

/// `PREFIX: 1`, `PREFIX-NEXT: 1`, `PREFIX-COUNT-4: 1` and their kin.
fn checks(line: &Directive, prefix: &str, room: usize) -> Result<Vec<Check>> {
    let Some((suffix, text)) = line.text.strip_prefix(prefix).and_then(|rest| rest.split_once(':')) else {
        return Ok(Vec::new());
    };
    let (place, count) = match (suffix, suffix.strip_prefix("-COUNT-")) {
        // The printout's first line names the type, which the shader has settled already.
        _ if text.trim().starts_with("type:") => return Ok(Vec::new()),
        ("", _) => (Placement::Later, 1),
        ("-NEXT", _) => (Placement::Next, 1),
        ("-DAG", _) => (Placement::Anywhere, 1),
        ("-NOT", _) => (Placement::Nowhere, 1),
        (_, Some(count)) => (Placement::Later, line.number(count).u32()? as usize),
        ("-SAME" | "-EMPTY" | "-LABEL", _) => return Err(line.error(format!("`{prefix}{suffix}` is not supported"))),
        _ => return Ok(Vec::new()),
    };
    if count > room {
        return Err(line.error(format!("this is past the limit of {MAX_CHECKS} expected values")));
    }
    Ok(vec![check(text.trim(), place).map_err(|error| line.error(error.message()))?; count])
}

/// `{{...}}` is a regular expression.
fn check(text: &str, place: Placement) -> Result<Check> {
    let pieces = text.split("{{").flat_map(|piece| piece.splitn(2, "}}")).enumerate();
    let pattern = || {
        let body: String = pieces
            .map(|(index, piece)| if index % 2 == 0 { regex::escape(piece) } else { format!("(?:{piece})") })
            .collect();
        let decimals = if text.contains('.') { r"\d*" } else { r"(?:\.0*)?" };
        let pattern = Regex::new(&format!("(?i)^0*{body}{decimals}$"));
        pattern.map(Arc::new).map_err(|_| Error::new(format!("`{text}` is not a valid pattern")))
    };
    Ok(Check { text: text.into(), pattern: text.contains("{{").then(pattern).transpose()?, place })
}
