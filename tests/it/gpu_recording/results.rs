//! Reads the results that a program prints, such as `u32 totals: 1 2 3`, and looks for them in files of raw bytes.

use std::path::Path;

/// What a device may be off by, where it filters a texture or computes with 16 bits.
const TOLERANCE: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scalar {
    U32,
    F32,
    F16,
}

impl Scalar {
    fn decode(self, bytes: &[u8]) -> Vec<f64> {
        let (words, _) = bytes.as_chunks();
        let (halves, _) = bytes.as_chunks();
        match self {
            Self::U32 => words.iter().map(|&word| u32::from_le_bytes(word).into()).collect(),
            Self::F32 => words.iter().map(|&word| f32::from_le_bytes(word).into()).collect(),
            Self::F16 => halves.iter().map(|&half| finite_half(u16::from_le_bytes(half))).collect(),
        }
    }

    fn matches(self, actual: f64, expected: f64) -> bool {
        match self {
            Self::U32 => actual == expected,
            Self::F32 | Self::F16 => (actual - expected).abs() <= TOLERANCE * expected.abs().max(1.0),
        }
    }
}

fn finite_half(bits: u16) -> f64 {
    let exponent = i32::from(bits >> 10 & 31);
    let significand = bits & 1023 | if exponent > 0 { 1024 } else { 0 };
    let magnitude = f64::from(significand) * 2f64.powi(exponent.max(1) - 25);
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

/// Values that the host calculated.
#[derive(Debug)]
pub struct Values {
    pub name: String,
    scalar: Scalar,
    numbers: Vec<f64>,
}

impl Values {
    pub fn words(name: &str, words: impl IntoIterator<Item = u32>) -> Self {
        Self { name: name.into(), scalar: Scalar::U32, numbers: words.into_iter().map(f64::from).collect() }
    }

    fn parse(line: &str) -> Option<Self> {
        let (heading, numbers) = line.split_once(": ")?;
        let (scalar, name) = heading.split_once(' ')?;
        let scalar = match scalar {
            "u32" => Scalar::U32,
            "f32" => Scalar::F32,
            "f16" => Scalar::F16,
            _ => return None,
        };
        let numbers = numbers.split_whitespace().map(|number| number.parse().unwrap()).collect();
        Some(Self { name: name.into(), scalar, numbers })
    }

    /// Whether the values stand in a row in one of a folder's `.bin` files. A recording chooses its own names and ranges.
    pub fn are_in(&self, folder: &Path) -> bool {
        for entry in std::fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "bin") {
                let numbers = self.scalar.decode(&std::fs::read(path).unwrap());
                if numbers.windows(self.numbers.len()).any(|window| self.equal(window)) {
                    return true;
                }
            }
        }
        false
    }

    fn equal(&self, actual: &[f64]) -> bool {
        actual.iter().zip(&self.numbers).all(|(&actual, &expected)| self.scalar.matches(actual, expected))
    }
}

/// Every result in a program's output. Fails if there is none.
pub fn printed(output: &str) -> Vec<Values> {
    let results: Vec<Values> = output.lines().filter_map(Values::parse).collect();
    assert!(!results.is_empty(), "no results in: {output}");
    results
}
