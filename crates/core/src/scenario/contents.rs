//! A buffer's entry in a scenario becomes bytes.

use super::data::{self, Cells, Laid};
use super::form::Form;
use super::json::{Kind, Node};
use super::{keys, tables};
use crate::base::error::{Error, Result, counted};
use crate::base::limits::MIB;
use crate::base::random::Random;
use crate::files::{FilePath, Files};
use crate::values::lanes::LaneMask;
use crate::values::layout::Layout;
use crate::values::scalar::{Number, Scalar, ScalarKind};

pub struct Context<'a> {
    pub files: &'a Files,
    pub scenario: &'a FilePath,
    /// The most bytes that the buffer may have.
    pub room: u64,
}

pub struct Contents {
    pub bytes: Vec<u8>,
    /// The values that were spelled out, unless all were generated or came as raw bytes.
    pub given: Option<Cells>,
    /// What the user should know of how a data file was read.
    pub remarks: Vec<String>,
}

const SOURCES: [&str; 6] = ["data", "iota", "random", "file", "mask", "partition"];

/// Whether an object gives the fields of a struct, as against being a buffer's entry. A key that could be either
/// belongs to the entry, unless it is `count` and there is no array to count.
pub fn is_data(node: &Node, layout: &Layout) -> Result<bool> {
    let (Layout::Struct { fields, .. }, Ok(entries)) = (layout.unwrapped(), node.entries()) else { return Ok(false) };
    let is_field = |key: &str| fields.iter().any(|field| field.name == key);
    let for_entry = |key| keys::BUFFER.iter().any(|own| own.name == key) && (key != "count" || layout.tail().is_some());
    if entries.iter().any(|(key, _)| is_field(key.key()) && !for_entry(key.key())) {
        return Ok(true);
    }
    if is_field("data")
        && is_field("count")
        && node.get("count").is_some()
        && node.get("data").is_some_and(|data| matches!(data.kind, Kind::List(_)))
    {
        let error = node.error(format!("`count` and `data` could be the fields of `{layout}`, or describe the buffer"));
        return Err(error.help("name the fields inside \"data\": { \"data\": { \"count\": …, \"data\": […] } }"));
    }
    Ok(false)
}

/// Zeros for a buffer with `tail_len` elements in its open-ended array.
fn zeroed(layout: &Layout, tail_len: u32, room: u64) -> Result<Vec<u8>> {
    let size = match layout.tail() {
        Some((offset, list)) => u64::from(offset) + u64::from(tail_len) * u64::from(list.stride),
        None => layout.size(),
    };
    check_room(size, room)?;
    Ok(vec![0; size as usize])
}

pub fn check_room(size: u64, room: u64) -> Result<()> {
    if size >= 1 << 31 {
        return Err(Error::new(format!("a buffer of {} MiB is past the limit of 2 GiB for one buffer", size / MIB)));
    }
    if size > room {
        let error = Error::new(format!("a buffer of {} MiB takes the buffers past their limit", size.div_ceil(MIB)));
        return Err(error.help("--max-buffer-mib raises it"));
    }
    Ok(())
}

/// `default_len` is the length of an open-ended array that nothing else gives one.
pub fn build(entry: &Node, layout: &Layout, default_len: Option<u32>, context: &Context) -> Result<Contents> {
    Form::Object(keys::BUFFER).check(entry, "")?;
    check_room(layout.size(), context.room).map_err(|error| entry.blame(error))?;
    let mut sources = SOURCES.iter().filter_map(|key| Some((*key, entry.get(key)?)));
    let source = sources.next();
    if let (Some((first, _)), Some((second, node))) = (source, sources.next()) {
        return Err(node.error(format!("a buffer cannot have both `{first}` and `{second}`")));
    }
    let laid = match source {
        Some(("data", node)) => Some(data::lay(node, layout, 0)?),
        Some(("mask", node)) => Some(masks(node, &[mask(node)?], layout)?),
        Some(("partition", node)) => Some(masks(node, &partition(node)?, layout)?),
        Some(("file", node)) => Some(tables::load(node, entry.get("column"), layout, context)?),
        _ => None,
    };
    if let Some(column) = entry.get("column").filter(|_| entry.get("file").is_none()) {
        return Err(column.error("`column` goes with `file`"));
    }

    let tail_len = length(entry, layout, laid.as_ref(), default_len)?;
    let mut bytes =
        zeroed(layout, tail_len, context.room).map_err(|error| entry.get("count").unwrap_or(entry).blame(error))?;
    let mut generate = |next: &mut dyn FnMut(Scalar) -> Result<Number>| {
        let mut result = Ok(());
        layout.for_each_leaf(0, tail_len, &mut |(offset, scalar)| {
            if result.is_ok() {
                result = next(scalar).map(|number| number.write(&mut bytes, offset as usize));
            }
        });
        result
    };
    match (source, entry.get("fill")) {
        (Some((key @ ("iota" | "random"), _)), Some(fill)) => {
            return Err(fill.error(format!("a buffer cannot have both `{key}` and `fill`")));
        }
        (Some(("iota", node)), _) => generate(&mut iota(node)?)?,
        (Some(("random", node)), _) => generate(&mut random(node)?)?,
        (_, Some(fill)) => generate(&mut remembering(|scalar| fill.number(scalar)))?,
        _ => {}
    }
    if let Some(raw) = laid.as_ref().and_then(|laid| laid.raw.as_ref()) {
        bytes.iter_mut().zip(raw).for_each(|(byte, given)| *byte = *given);
    }
    let remarks = laid.as_ref().map(|laid| laid.remarks.clone()).unwrap_or_default();
    let given = laid.filter(|laid| laid.raw.is_none()).map(|laid| laid.cells);
    given.iter().flatten().for_each(|(offset, number)| number.write(&mut bytes, *offset as usize));
    Ok(Contents { bytes, given, remarks })
}

fn length(entry: &Node, layout: &Layout, laid: Option<&Laid>, default_len: Option<u32>) -> Result<u32> {
    let given = laid.map(|laid| laid.tail_len);
    let Some(node) = entry.get("count") else {
        let missing = || {
            entry.error(format!("`{layout}` has no length of its own")).help("give the buffer a \"count\" of elements")
        };
        return given.or(default_len).or(layout.tail().is_none().then_some(0)).ok_or_else(missing);
    };
    let count = node.u32()?;
    match (layout.array().map_or(Some(1), |(_, list)| list.len), given) {
        (Some(len), _) if count > len => {
            Err(node.error(format!("the shader declares `{layout}`, which cannot hold {}", counted(count, "element"))))
        }
        (None, Some(given)) if given > count => {
            Err(node.error(format!("`count` is {count}, but {given} elements are given")))
        }
        _ => Ok(count),
    }
}

/// Works a value out once for each run of scalars of one type.
fn remembering<T: Copy>(make: impl Fn(Scalar) -> Result<T>) -> impl FnMut(Scalar) -> Result<T> {
    let mut last: Option<(Scalar, T)> = None;
    move |scalar| match last {
        Some((before, value)) if before == scalar => Ok(value),
        _ => Ok(last.insert((scalar, make(scalar)?)).1),
    }
}

/// `true`, a first value, or `{"start": 0, "step": 1}`.
fn iota(node: &Node) -> Result<impl FnMut(Scalar) -> Result<Number>> {
    let (start, step) = match node.kind {
        Kind::Bool(true) => (None, None),
        Kind::Bool(false) => return Err(node.error("`iota` cannot be false").help("leave `iota` out")),
        Kind::Object(_) => (node.get("start"), node.get("step")),
        _ => (Some(node), None),
    };
    let whole_step = step.map_or(Some(1), |step| {
        [ScalarKind::Int, ScalarKind::Uint]
            .into_iter()
            .find_map(|kind| step.number(Scalar { kind, bits: 64 }).ok())
            .map(Number::to_integer)
    });
    let step = step.map_or(Ok(1.0), Node::f64)?;
    let mut first = remembering(move |scalar| start.map_or(Ok(scalar.with(0)), |start| start.number(scalar)));
    let mut index = -1i64;
    Ok(move |scalar: Scalar| {
        index += 1;
        let (first, advance) = (first(scalar)?, index as f64 * step);
        let exact = scalar.kind != ScalarKind::Float && advance.fract() == 0.0;
        let number = if exact {
            let advance = whole_step.map_or(advance as i128, |step| step.saturating_mul(index.into()));
            scalar.integer(first.to_integer().saturating_add(advance))
        } else {
            scalar.float(first.to_f64() + advance)
        };
        number.map_err(|cause| node.error(cause))
    })
}

/// Values lie from `min` to `max`, both included.
fn random(node: &Node) -> Result<impl FnMut(Scalar) -> Result<Number>> {
    let seed = match node.kind {
        Kind::Bool(true) => None,
        Kind::Bool(false) => return Err(node.error("`random` cannot be false").help("leave `random` out")),
        Kind::Object(_) => node.get("seed"),
        _ => Some(node),
    };
    let mut random =
        Random(seed.map_or(Ok(0), |seed| seed.number(Scalar { bits: 64, ..Scalar::U32 }).map(|seed| seed.bits))?);
    let mut bounds = remembering(move |scalar: Scalar| {
        let (least, most) = if scalar.kind == ScalarKind::Float { (0, 1) } else { scalar.range() };
        let bound = |key, default| {
            node.get(key).map_or_else(|| scalar.integer(default).map_err(Error::new), |bound| bound.number(scalar))
        };
        let (min, max) = (bound("min", least.max(0))?, bound("max", most)?);
        let ordered = if scalar.kind == ScalarKind::Float {
            if !(max.to_f64() - min.to_f64()).is_finite() {
                return Err(node.error("`min` and `max` must be finite"));
            }
            min.to_f64() <= max.to_f64()
        } else {
            min.to_integer() <= max.to_integer()
        };
        if ordered { Ok((min, max)) } else { Err(node.error(format!("`min` is {min}, above `max`, which is {max}"))) }
    });
    Ok(move |scalar: Scalar| {
        let (min, max) = bounds(scalar)?;
        Ok(scalar.with(match scalar.kind {
            ScalarKind::Float => scalar.encode_float(min.to_f64() + random.fraction() * (max.to_f64() - min.to_f64())),
            _ => min.bits.wrapping_add(random.below((max.to_integer() - min.to_integer()) as u128 + 1)),
        }))
    })
}

/// Text such as `"0-8,12"` or `"0x1FF"`, or a list of lanes and ranges.
pub fn mask(node: &Node) -> Result<LaneMask> {
    if matches!(&node.kind, Kind::Number(number) if number.parse::<f64>().is_ok()) {
        return Err(node
            .error("a bare number could mean a lane or bits")
            .help("write lanes as \"0-8,12\", and bits as \"0x1FF\""));
    }
    let read = |mask: LaneMask, item: &Node| {
        Ok(mask | item.spelling()?.parse::<LaneMask>().map_err(|cause| item.error(cause))?)
    };
    node.items().iter().try_fold(LaneMask::NONE, read)
}

/// The parts of a partition, none of which overlap.
pub fn parts(node: &Node) -> Result<Vec<LaneMask>> {
    let mut taken = LaneMask::NONE;
    let read = |item: &Node| {
        let part = mask(item)?;
        if !(part & taken).is_empty() {
            return Err(item.error(format!("the parts overlap: an earlier one has {} too", (part & taken).in_words())));
        }
        taken |= part;
        Ok(part)
    };
    node.items().iter().map(read).collect()
}

/// For each lane up to the last one named, the mask of its part.
fn partition(node: &Node) -> Result<Vec<LaneMask>> {
    let parts = parts(node)?;
    let lanes =
        parts.iter().filter_map(|part| part.highest()).max().map_or(LaneMask::NONE, |last| LaneMask::first(last.0 + 1));
    Ok(lanes.lanes().map(|lane| parts.iter().copied().find(|part| part.has(lane)).unwrap_or_default()).collect())
}

/// Each mask takes 128 bits. A type too small for that will do for a single mask that has no higher lanes.
fn masks(node: &Node, masks: &[LaneMask], layout: &Layout) -> Result<Laid> {
    if layout.holds(&|scalar| matches!(scalar.kind, ScalarKind::Float | ScalarKind::Bool)) {
        return Err(node
            .error(format!("masks are integers, but the shader declares `{layout}`"))
            .help("declare them as `vec4<u32>` or `uint4`"));
    }
    let mut bytes = masks.iter().flat_map(|mask| mask.0.to_le_bytes()).peekable();
    let bytes_of = |layout: &Layout| {
        let mut bytes = 0u32;
        layout.for_each_leaf(0, 0, &mut |(_, scalar)| bytes = bytes.saturating_add(scalar.bytes()));
        bytes
    };
    let missing = (masks.len() as u32 * 16).saturating_sub(bytes_of(layout));
    let tail_len = layout.tail().map_or(0, |(_, list)| missing.div_ceil(bytes_of(&list.element).max(1)));
    let mut cells = Cells::new();
    layout.for_each_leaf(0, tail_len, &mut |(offset, scalar)| {
        if bytes.peek().is_some() {
            let own: Vec<u8> = bytes.by_ref().take(scalar.bytes() as usize).collect();
            cells.push((offset, scalar.read(&own, 0)));
        }
    });
    if bytes.any(|byte| byte != 0) {
        return Err(node.error(format!("`{layout}` is too small for {} of 128 bits", counted(masks.len(), "mask"))));
    }
    Ok(Laid { cells, tail_len, ..Laid::default() })
}
