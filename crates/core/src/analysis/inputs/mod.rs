//! The faults that show in a scenario before it runs.
