//! Finds the version of HLSL, the shader model and the types that a shader is written for.
//!
//! Only its build says these. So the commonest are tried first, and DXC's errors tell what else the shader needs.

use std::sync::LazyLock;

use lanescope_core::base::error::Result;
use lanescope_core::shader::HlslOption;
use regex::Regex;

use super::{DRAFT, Dxc, Outcome, Refusal};
use crate::external::Sources;
use crate::front_end::{Job, Module};
use crate::hlsl::is_half;
use crate::hlsl::summary;

/// Shader Model 6.6 has every wave operation and 64-bit atomics, and any DXC since 2021 knows it.
const FIRST_MINOR_MODEL: u32 = 6;

static NEEDED_MODEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)shader model 6\.(?<minor>\d+) or (?:greater|higher|above)").expect("the pattern is valid")
});

static NEEDS_16_BITS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"error: .*(?:int16_t|float16_t|asu?int16|asfloat16|enable-16bit-types)").expect("the pattern is valid")
});

#[derive(Clone, Copy, PartialEq)]
pub struct Dialect {
    /// The year of the language.
    version: u32,
    /// The shader model is 6 and this.
    minor_model: u32,
    has_16_bit_types: bool,
}

impl Dialect {
    pub fn options(self) -> Vec<String> {
        let mut options =
            vec!["-T".into(), format!("cs_6_{}", self.minor_model), "-HV".into(), self.version.to_string()];
        if self.has_16_bit_types {
            options.push("-enable-16bit-types".into());
        }
        options
    }

    /// Whether `?:`, `&&` and `||` skip the operand that they do not need.
    pub fn short_circuits(self) -> bool {
        self.version >= 2021
    }

    /// This dialect, with whatever more DXC's errors ask for.
    fn widened(mut self, log: &str) -> Self {
        self.has_16_bit_types |= NEEDS_16_BITS.is_match(log);
        for found in NEEDED_MODEL.captures_iter(log) {
            self.minor_model = self.minor_model.max(found["minor"].parse().unwrap_or(0));
        }
        self
    }
}

/// A dialect in which DXC takes the shader.
pub struct Accepted {
    pub dialect: Dialect,
    pub draft: Module,
    /// What the user should know about how the dialect was chosen.
    pub remarks: Vec<String>,
}

pub fn find(job: &Job, sources: &Sources) -> Result<Accepted> {
    let options = &job.request.hlsl_options;
    let shader = sources.original.short_name();
    let versions: &[u32] = if options.contains(&HlslOption::Version2018) { &[2018] } else { &[2021, 2018] };
    let asks_for_16_bits = options.contains(&HlslOption::SixteenBitTypes);

    let mut refusals: Vec<Refusal> = Vec::new();
    for &version in versions {
        let first = Dialect { version, minor_model: FIRST_MINOR_MODEL, has_16_bit_types: asks_for_16_bits };
        let (dialect, outcome) = compile_draft(Dxc { job, sources, dialect: first })?;
        let draft = match outcome {
            Outcome::Compiled(draft) => draft,
            Outcome::Refused(refusal) => {
                refusals.push(refusal);
                continue;
            }
        };

        let mut remarks = Vec::new();
        if let Some(refusal) = refusals.first() {
            remarks.push(format!("{shader} is read as HLSL 2018, since 2021 refuses it: {}", summary(&refusal.error)));
        }
        if dialect.has_16_bit_types && !asks_for_16_bits {
            remarks.push(format!("{shader} needs DXC's 16-bit types, with which `half` has 16 bits too"));
        }
        if !dialect.has_16_bit_types && sources.tokens().iter().any(|token| is_half(token.text)) {
            remarks.push(format!("DXC gives `half` 32 bits in {shader}; with --hlsl 16bit-types it has 16"));
        }
        return Ok(Accepted { dialect, draft, remarks });
    }

    // The version in which the shader has fewest errors is likeliest to be its own.
    let closest = refusals.into_iter().min_by_key(|refusal| refusal.log.matches("error: ").count());
    Err(closest.expect("a version was tried").error)
}

/// Widens the dialect until DXC takes the shader or asks for nothing more. Returns the last dialect that was tried.
fn compile_draft(mut dxc: Dxc) -> Result<(Dialect, Outcome)> {
    loop {
        let outcome = dxc.run(DRAFT)?;
        match &outcome {
            Outcome::Refused(refusal) if dxc.dialect.widened(&refusal.log) != dxc.dialect => {
                dxc.dialect = dxc.dialect.widened(&refusal.log);
            }
            _ => return Ok((dxc.dialect, outcome)),
        }
    }
}
