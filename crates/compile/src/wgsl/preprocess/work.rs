//! Counts what the preprocessor produces, since a few lines of macros or includes can ask for terabytes.

use lanescope_core::base::error::{Result, bail};
use lanescope_core::base::limits::{self, MIB};

#[derive(Clone, Copy, Default)]
pub struct Work {
    /// The tokens that macros took as arguments or gave.
    tokens: usize,
    /// The size of those tokens and of the included files.
    bytes: u64,
    includes: usize,
}

impl Work {
    pub fn add_token(&mut self, text: &str) -> Result<()> {
        self.tokens += 1;
        if self.tokens > limits::WGSL_MACRO_TOKENS {
            bail!(Limit, "the macros expand to more than the limit of {} tokens", limits::WGSL_MACRO_TOKENS);
        }
        self.add_bytes(text.len())
    }

    pub fn add_include(&mut self, text: &str) -> Result<()> {
        self.includes += 1;
        if self.includes > limits::WGSL_INCLUDES {
            bail!(Limit, "the shader has more than the limit of {} includes and imports", limits::WGSL_INCLUDES);
        }
        self.add_bytes(text.len())
    }

    pub fn add_bytes(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes as u64;
        if self.bytes > limits::WGSL_ADDED_BYTES {
            bail!(Limit, "macros and includes add more than the limit of {} MiB", limits::WGSL_ADDED_BYTES / MIB);
        }
        Ok(())
    }
}
