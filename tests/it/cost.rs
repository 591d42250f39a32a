//! What `lanescope cost` counts.
