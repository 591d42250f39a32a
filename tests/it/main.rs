//! Tests that drive the `lanescope` binary as a user would. They are one program, since each takes a while to link.

mod support;
