//! Findings: each kind with its fix, the correct idioms that must raise none, and the words in which they are reported.
//!
//! Most tests write a few lines of a kernel, and end each line that the finding must name with `// !`. Then they fix
//! the kernel, and expect no finding:
//!
//! ```text
//! wgsl(WGSL_TILE, "tile[t + 1u] = t; // !").fails("out-of-bounds").replace("t + 1u", "t").is_clean();
//! ```

mod arithmetic;
mod check;
mod definedness;
mod device_limits;
mod gpu;
mod harmless;
mod idioms;
mod iterations;
mod kinds;
mod memory_model;
mod non_finite;
mod overflow;
mod padding;
mod release_acquire;
mod sarif;
mod shader;
mod uninitialized_buffers;
mod views;
mod waits;
mod wave_operands;
mod wording;
