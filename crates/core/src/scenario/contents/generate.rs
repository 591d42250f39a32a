//! The keys that make a value for every scalar of a buffer: `fill`, `iota` and `random`.

use super::data::try_for_each_scalar;
use crate::base::error::{Error, Result};
use crate::base::random::Random;
use crate::scenario::json::{JsonKind, JsonNode};
use crate::values::layout::Layout;
use crate::values::scalar::{Number, Scalar, ScalarKind};

const I64: Scalar = Scalar { kind: ScalarKind::Int, bits: 64 };
const U64: Scalar = Scalar { kind: ScalarKind::Uint, bits: 64 };

/// Makes one number after another. Each may be of another type, since a struct can mix them.
pub trait Generator: Sized {
    fn next(&mut self, scalar: Scalar) -> Result<Number>;

    /// Writes every scalar of a buffer, in declaration order.
    fn write_all(mut self, layout: &Layout, runtime_len: u32, bytes: &mut [u8]) -> Result<()> {
        self.write_each(layout, runtime_len, bytes)
    }

    fn write_each(&mut self, layout: &Layout, runtime_len: u32, bytes: &mut [u8]) -> Result<()> {
        try_for_each_scalar(layout, runtime_len, |placed| {
            self.next(placed.scalar)?.write(bytes, placed.offset as usize);
            Ok(())
        })
    }
}

/// The same value everywhere.
pub struct Fill<'n> {
    node: &'n JsonNode,
    /// Parsing is slow, so it is done again only when the type changes.
    cached: Option<Number>,
}

impl<'n> Fill<'n> {
    pub fn new(node: &'n JsonNode) -> Self {
        Self { node, cached: None }
    }
}

impl Generator for Fill<'_> {
    /// Only the first element of a runtime array is made. The others are copies.
    fn write_all(mut self, layout: &Layout, runtime_len: u32, bytes: &mut [u8]) -> Result<()> {
        self.write_each(layout, runtime_len.min(1), bytes)?;
        if let Some(array) = layout.runtime_array().filter(|array| runtime_len > 1 && array.list.stride > 0) {
            let stride = array.list.stride as usize;
            let (first, others) = bytes[array.offset as usize..].split_at_mut(stride);
            for element in others.chunks_mut(stride).take(runtime_len as usize - 1) {
                element.copy_from_slice(&first[..element.len()]);
            }
        }
        Ok(())
    }

    fn next(&mut self, scalar: Scalar) -> Result<Number> {
        match self.cached {
            Some(number) if number.scalar == scalar => Ok(number),
            _ => Ok(*self.cached.insert(self.node.number(scalar)?)),
        }
    }
}

/// Numbers that rise by a fixed step.
pub struct Iota<'n> {
    node: &'n JsonNode,
    /// The first value, in whichever type is needed. Without it, the numbers start at 0.
    start: Option<Fill<'n>>,
    step: f64,
    /// The step again, if it is a whole number. An `f64` would round a step above 2^53.
    exact_step: Option<i128>,
    /// How many numbers have been made.
    index: u64,
}

impl<'n> Iota<'n> {
    /// Reads `true`, a first value, or `{ "start": 0, "step": 1 }`.
    pub fn parse(node: &'n JsonNode) -> Result<Self> {
        let start = shorthand_or_key(node, "iota", "start")?.map(Fill::new);
        let mut iota = Self { node, start, step: 1.0, exact_step: Some(1), index: 0 };
        if let Some(step) = node.get("step") {
            iota.step = step.f64()?;
            iota.exact_step = step.number(I64).or_else(|_| step.number(U64)).ok().map(Number::to_integer);
        }
        Ok(iota)
    }
}

impl Generator for Iota<'_> {
    fn next(&mut self, scalar: Scalar) -> Result<Number> {
        let index = self.index;
        self.index += 1;
        let start = match &mut self.start {
            Some(start) => start.next(scalar)?,
            None => scalar.with_bits(0),
        };

        let distance = index as f64 * self.step;
        let number = if scalar.kind != ScalarKind::Float && distance.fract() == 0.0 {
            let exact_distance = match self.exact_step {
                Some(step) => step.saturating_mul(index.into()),
                None => distance as i128,
            };
            scalar.integer(start.to_integer().saturating_add(exact_distance))
        } else {
            scalar.float(start.to_f64() + distance)
        };
        number.map_err(|cause| self.node.error(cause))
    }
}

/// Seeded random numbers, spread evenly from `min` to `max`.
pub struct RandomNumbers<'n> {
    node: &'n JsonNode,
    random: Random,
    /// Parsing is slow, so it is done again only when the type changes.
    cached: Option<Bounds>,
}

/// A range of numbers of one type. Both ends are included.
#[derive(Clone, Copy)]
struct Bounds {
    min: Number,
    max: Number,
}

impl<'n> RandomNumbers<'n> {
    /// Reads `true`, a seed, or `{ "seed": 0, "min": 0, "max": 9 }`.
    pub fn parse(node: &'n JsonNode) -> Result<Self> {
        let seed = match shorthand_or_key(node, "random", "seed")? {
            Some(seed) => seed.number(U64)?.bits,
            None => 0,
        };
        Ok(Self { node, random: Random(seed), cached: None })
    }

    /// By default, floats lie from 0 to 1, and integers from 0 to the largest of their type.
    fn parse_bounds(&self, scalar: Scalar) -> Result<Bounds> {
        let is_float = scalar.kind == ScalarKind::Float;
        let min = self.parse_bound("min", scalar, 0)?;
        let max = self.parse_bound("max", scalar, if is_float { 1 } else { scalar.max_value() })?;

        if is_float && !(max.to_f64() - min.to_f64()).is_finite() {
            return Err(self.node.error("`min` and `max` must be finite"));
        }
        let is_ordered = if is_float { min.to_f64() <= max.to_f64() } else { min.to_integer() <= max.to_integer() };
        if !is_ordered {
            return Err(self.node.error(format!("`min` is {min}, above `max`, which is {max}")));
        }
        Ok(Bounds { min, max })
    }

    fn parse_bound(&self, key: &str, scalar: Scalar, default: i128) -> Result<Number> {
        match self.node.get(key) {
            Some(bound) => bound.number(scalar),
            None => scalar.integer(default).map_err(Error::new),
        }
    }
}

impl Generator for RandomNumbers<'_> {
    fn next(&mut self, scalar: Scalar) -> Result<Number> {
        let Bounds { min, max } = match self.cached {
            Some(bounds) if bounds.min.scalar == scalar => bounds,
            _ => *self.cached.insert(self.parse_bounds(scalar)?),
        };
        let bits = if scalar.kind == ScalarKind::Float {
            scalar.encode_float(min.to_f64() + self.random.fraction() * (max.to_f64() - min.to_f64()))
        } else {
            let count = (max.to_integer() - min.to_integer()) as u128 + 1;
            min.bits.wrapping_add(self.random.below(count))
        };
        Ok(scalar.with_bits(bits))
    }
}

/// Finds a generator's main setting. `"iota": 5` is short for `"iota": { "start": 5 }`, and `true` for `{}`.
fn shorthand_or_key<'n>(node: &'n JsonNode, generator: &str, key: &str) -> Result<Option<&'n JsonNode>> {
    match node.kind {
        JsonKind::Bool(true) => Ok(None),
        JsonKind::Bool(false) => {
            Err(node.error(format!("`{generator}` cannot be false")).help(format!("leave `{generator}` out")))
        }
        JsonKind::Object(_) => Ok(node.get(key)),
        _ => Ok(Some(node)),
    }
}
