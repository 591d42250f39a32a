//! The source panel.
